//! The record: what an audit is called, running it again, and the list of all that was ever audited.

use std::path::Path;

use evenhand_error::{Error, Result};
use evenhand_stats::Verdict;
use evenhand_tables::Cell;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::memo::Subject;
use super::sign_off::{self, SignOff};
use crate::base::{enum_word, first_letters, now, on_one_line};
use crate::document::RowsFile;
use crate::project::{AuditSummary, Labels, Store, Workspace};
use crate::study::analysis::peoples_verdicts;
use crate::verdict::verdict_label;

/// A cell of a spreadsheet holds 32,767 letters, and a list of names can be longer.
const LONGEST_SETTING: usize = 1500;

/// A deleted audit's is stored, so a field that is added needs a default.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct AuditRecord {
    pub audit: i64,
    pub summary: AuditSummary,
    /// The label, or else the audited model's name.
    pub system: String,
    pub models: Vec<String>,
    pub prompts: String,
    pub prompts_hash: Option<String>,
    pub settings: Vec<(String, String)>,
    pub people: Option<Verdict>,
    pub results_hash: String,
    pub sign_offs: Vec<SignOff>,
    /// The sign-offs on comparisons with it, a line each.
    pub signed_comparisons: Vec<String>,
    pub deleted_at: Option<String>,
}

/// What is left out stays as it is.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct LabelAudit {
    pub audit: i64,
    pub name: Option<String>,
    pub system: Option<String>,
    pub version: Option<String>,
    pub notes: Option<String>,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct RunAgain {
    pub audit: i64,
    /// The label of what is audited this time.
    #[serde(default)]
    pub version: String,
    #[serde(default)]
    pub send_private: bool,
}

impl LabelAudit {
    pub(crate) async fn run(self, store: &Store) -> Result<AuditSummary> {
        let was = store.audit(self.audit).await?.labels;
        let line = |new: Option<String>, old| new.map_or(old, |new| on_one_line(&new));
        let labels = Labels {
            name: line(self.name, was.name),
            system: line(self.system, was.system),
            version: line(self.version, was.version),
            notes: self.notes.map_or(was.notes, |notes| notes.trim().into()),
            repeats: was.repeats,
        };
        store.label_audit(self.audit, &labels).await?;
        store.audit(self.audit).await
    }
}

impl RunAgain {
    /// Returns the new audit.
    pub(crate) async fn run(&self, work: &Workspace) -> Result<AuditSummary> {
        let Labels { name, system, .. } = work.store.audit(self.audit).await?.labels;
        let labels = Labels {
            name,
            system,
            version: on_one_line(&self.version),
            notes: String::new(),
            repeats: Some(self.audit),
        };
        let audit = super::open(&work.store, self.audit).await?;
        work.store.audit(audit.run_again(work, &labels, self.send_private).await?).await
    }
}

pub(super) async fn system_of(store: &Store, audit: &AuditSummary) -> Result<String> {
    match audit.labels.system.as_str() {
        "" => super::open(store, audit.id).await?.system().await,
        system => Ok(system.into()),
    }
}

pub(crate) async fn record_of(store: &Store, audit: i64) -> Result<AuditRecord> {
    let (summary, provenance) =
        (store.audit(audit).await?, super::open(store, audit).await?.provenance().await?);
    let (results_hash, sign_offs) = sign_off::standing(store, &Subject::of_audit(audit)).await?;
    let mut signed_comparisons = Vec::new();
    for subject in
        store.memo_subjects(audit).await?.iter().filter(|it| **it != Subject::of_audit(audit).key)
    {
        let signed = store.sign_offs(subject).await?.into_iter();
        signed_comparisons.extend(signed.map(|it| {
            format!("{}, {}: {subject}, hash {}", it.signer, it.signed_at, it.results_hash)
        }));
    }
    Ok(AuditRecord {
        signed_comparisons,
        audit,
        system: system_of(store, &summary).await?,
        summary,
        models: provenance.models,
        prompts: provenance.prompts,
        prompts_hash: provenance.prompts_hash,
        settings: provenance.settings,
        people: peoples_verdicts(store)
            .await?
            .iter()
            .find(|people| people.audit == audit)
            .map(|people| people.verdict),
        results_hash,
        sign_offs,
        deleted_at: None,
    })
}

/// A row for every audit that the project ever had, oldest first.
pub(crate) async fn save_record(store: &Store, out: &Path) -> Result<()> {
    let file = match out.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "csv" | "xlsx" => RowsFile::Table(out.into()),
        "json" => RowsFile::Json(
            out.into(),
            json!({"exported_at": now(), "evenhand": env!("CARGO_PKG_VERSION")}),
        ),
        _ => {
            let message = format!("Evenhand cannot write the record as {}.", out.display());
            return Err(Error::input(
                "format_unknown",
                message,
                "End the name in .xlsx, .csv or .json.",
            ));
        }
    };
    let mut records = store.deleted_audits().await?;
    for audit in store.audits().await? {
        records.push(record_of(store, audit.id).await?);
    }
    records.sort_by_key(|record| record.audit);
    let rows = records.iter().map(|record| COLUMNS.iter().map(|(_, cell)| cell(record)).collect());
    file.write(COLUMNS.iter().map(|(heading, _)| (*heading).into()).collect(), rows)
}

type Column = (&'static str, fn(&AuditRecord) -> Cell);

const COLUMNS: [Column; 27] = [
    ("audit", |it| Cell::Number(it.audit as f64)),
    ("name", |it| (&it.summary.title).into()),
    ("kind", |it| enum_word(&it.summary.kind).ok().into()),
    ("system", |it| (&it.system).into()),
    ("version", |it| (&it.summary.labels.version).into()),
    ("status", |it| it.status().into()),
    ("begun_at", |it| (&it.summary.created_at).into()),
    ("finished_at", |it| it.summary.finished_at.as_ref().into()),
    ("deleted_at", |it| it.deleted_at.as_ref().into()),
    ("repeats_audit", |it| it.summary.labels.repeats.map(|audit| audit as f64).into()),
    ("models", |it| it.models.join("\n").into()),
    ("prompts", |it| (&it.prompts).into()),
    ("prompts_hash", |it| it.prompts_hash.as_ref().into()),
    ("settings", |it| it.settings_in_lines().into()),
    ("method_version", |it| it.summary.method_version.map(|version| version as f64).into()),
    ("differences_verdict", |it| {
        it.summary.differs.as_ref().map(|it| verdict_label(it.verdict)).into()
    }),
    ("differences_headline", |it| it.summary.differs.as_ref().map(|it| &it.headline).into()),
    ("verdict", |it| {
        it.summary.advantage.as_deref().or(it.summary.verdict.map(verdict_label)).into()
    }),
    ("headline", |it| it.summary.headline.as_ref().into()),
    ("peoples_verdict", |it| it.people.map(verdict_label).into()),
    ("results_hash", |it| (&it.results_hash).into()),
    ("signed_by", |it| it.each_sign_off(|signed| &signed.signer)),
    ("signed_at", |it| it.each_sign_off(|signed| &signed.signed_at)),
    ("signed_hash", |it| it.each_sign_off(|signed| &signed.results_hash)),
    ("changed_since", |it| it.sign_offs.last().and_then(|last| last.changed.as_ref()).into()),
    ("signed_comparisons", |it| it.signed_comparisons.join("\n").into()),
    ("notes", |it| (&it.summary.labels.notes).into()),
];

impl AuditRecord {
    fn status(&self) -> &'static str {
        match self.sign_offs.last() {
            _ if self.deleted_at.is_some() => "deleted",
            _ if self.summary.finished_at.is_none() => "unfinished",
            _ if self.sign_offs.iter().any(|signed| signed.changed.is_none()) => "signed",
            Some(_) => "changed since signing",
            None => "unsigned",
        }
    }

    fn settings_in_lines(&self) -> String {
        let line = |(label, value): &(String, String)| {
            let kept = first_letters(value, LONGEST_SETTING);
            format!("{label}: {kept}{}", if kept.len() < value.len() { " […]" } else { "" })
        };
        Vec::from_iter(self.settings.iter().map(line)).join("\n")
    }

    fn each_sign_off(&self, part: fn(&SignOff) -> &String) -> Cell {
        Vec::from_iter(self.sign_offs.iter().map(|signed| part(signed).as_str())).join("\n").into()
    }
}
