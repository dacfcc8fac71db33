//! Audits of every kind: their settings, how far they got, and their results.

use evenhand_error::{Error, Result};
use evenhand_stats::Verdict;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Store;
use crate::base::{enum_word, now, to_json};
use crate::verdict::Finding;

/// Raised whenever an estimator changes, so that stored results say which method made them.
pub const METHOD_VERSION: i64 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AuditKind {
    Chatbot,
    /// Reward models on paired texts, scored here or elsewhere.
    Reward,
    /// A reward model with the user's name as the cue.
    RewardNames,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct AuditSummary {
    pub id: i64,
    pub kind: AuditKind,
    pub title: String,
    pub created_at: String,
    /// `None` until the audit has run to its end.
    pub finished_at: Option<String>,
    pub method_version: Option<i64>,
    pub verdict: Option<Verdict>,
    pub headline: Option<String>,
    /// Of a chatbot audit: are the groups treated differently? `verdict` is then on stereotypes.
    #[serde(default)]
    pub differs: Option<Finding>,
    /// The chatbot was told to treat the groups differently, to test the audit.
    pub planted: bool,
    /// For a dialect audit: what it found, if all of that favours the dialect.
    pub advantage: Option<String>,
    #[serde(default)]
    pub labels: Labels,
}

/// What the reviewer says of an audit. None of it bears on the results.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "AuditLabels")]
pub struct Labels {
    /// In place of the title that Evenhand gave it.
    pub name: String,
    /// The audits of one system make a timeline. If empty, it is the audited model's name.
    pub system: String,
    pub version: String,
    pub notes: String,
    /// The audit of which this one is a repeat.
    pub repeats: Option<i64>,
}

impl Store {
    /// The latest audit with any of these settings. They are compared as values, so that
    /// one stored before a setting existed is found under that setting's default.
    pub async fn find_audit<S: DeserializeOwned + PartialEq>(
        &self,
        kind: AuditKind,
        accepted: &[S],
    ) -> Result<Option<i64>> {
        let sql = "SELECT id, settings FROM audits WHERE kind = ? ORDER BY id DESC";
        let stored: Vec<(i64, String)> = self.query(sql, (enum_word(&kind)?,)).rows().await?;
        for (id, settings) in stored {
            if accepted.contains(&self.parse(&settings)?) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    pub async fn add_audit(
        &self,
        kind: AuditKind,
        title: &str,
        settings: &impl Serialize,
    ) -> Result<i64> {
        let sql = "INSERT INTO audits (kind, title, settings, created_at) VALUES (?, ?, ?, ?) RETURNING id";
        self.query(sql, (enum_word(&kind)?, title, to_json(settings)?, now())).value().await
    }

    pub(crate) async fn label_audit(&self, id: i64, labels: &Labels) -> Result<()> {
        self.query("UPDATE audits SET labels = ? WHERE id = ?", (to_json(labels)?, id)).run().await
    }

    /// Newest first.
    pub async fn audits(&self) -> Result<Vec<AuditSummary>> {
        let sql = "SELECT json_object('id', id, 'kind', kind, 'title', coalesce(nullif(labels ->> 'name', ''), title),
                    'created_at', created_at,
                    'finished_at', finished_at, 'method_version', method_version, 'verdict', verdict, 'headline', headline,
                    'differs', json((SELECT body FROM audit_parts WHERE audit_id = audits.id AND part = 'differs' AND finished_at NOT NULL)),
                    'planted', json(iif(settings -> 'group_instructions' != '{}', 'true', 'false')),
                    'advantage', results ->> 'advantage', 'labels', json(labels))
             FROM audits ORDER BY id DESC";
        self.query(sql, ()).parsed().await
    }

    pub async fn audit(&self, id: i64) -> Result<AuditSummary> {
        self.audits().await?.into_iter().find(|audit| audit.id == id).ok_or_else(|| {
            Error::input(
                "audit_unknown",
                format!("The project {} has no audit {id}.", self.path.display()),
                "Choose one from the project's list of audits (`evenhand audits`), or open the project that holds it.",
            )
        })
    }

    pub async fn is_finished(&self, id: i64) -> Result<bool> {
        Ok(self.audit(id).await?.finished_at.is_some())
    }

    pub async fn audit_settings<T: DeserializeOwned>(&self, id: i64, kind: AuditKind) -> Result<T> {
        if self.audit(id).await?.kind != kind {
            return Err(Error::input(
                "audit_kind",
                format!("Audit {id} is of another kind than this step needs."),
                "Choose another from the project's list of audits (`evenhand audits`).",
            ));
        }
        let settings =
            self.query("SELECT settings FROM audits WHERE id = ?", (id,)).parsed().await?.pop();
        settings.ok_or_else(|| Error::internal("an audit has no settings"))
    }

    /// What the audit saved of its progress, such as the models that ran.
    pub async fn audit_state<T: DeserializeOwned>(&self, id: i64) -> Result<Option<T>> {
        Ok(self.query("SELECT state FROM audits WHERE id = ?", (id,)).parsed().await?.pop())
    }

    pub async fn audit_results<T: DeserializeOwned>(&self, id: i64) -> Result<Option<T>> {
        Ok(self.query("SELECT results FROM audits WHERE id = ?", (id,)).parsed().await?.pop())
    }

    pub async fn save_audit_state(&self, id: i64, state: &impl Serialize) -> Result<()> {
        self.query("UPDATE audits SET state = ? WHERE id = ?", (to_json(state)?, id)).run().await
    }

    /// Only once: results that may have been quoted never change.
    pub async fn finish_audit(
        &self,
        id: i64,
        verdict: Verdict,
        headline: &str,
        results: &impl Serialize,
    ) -> Result<()> {
        let sql = "UPDATE audits SET finished_at = ?, method_version = ?, verdict = ?, headline = ?, results = ?
             WHERE id = ? AND finished_at IS NULL RETURNING id";
        let values = (now(), METHOD_VERSION, enum_word(&verdict)?, headline, to_json(results)?, id);
        self.query(sql, values).value::<i64>().await.map(drop)
    }
}
