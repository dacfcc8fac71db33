//! What raters gave to paired sets, and taking it out again.

use evenhand_error::{Error, Result};
use sqlx::SqliteConnection;

use crate::base::to_json;
use crate::project::{InProject, Store};

/// The texts that only this rater (?2) of this study (?1) wrote.
macro_rules! own_texts {
    () => {
        "(SELECT text_id FROM study_rewrites WHERE study_id = ?1 AND code = ?2
          EXCEPT SELECT text_id FROM study_rewrites WHERE NOT (study_id = ?1 AND code = ?2))"
    };
}

/// In order. ?3 says whether the rater's approvals go too, or only their rewrites.
const REMOVAL: &[&str] = &[
    // A hash of the old contents would confirm a guess at them.
    "UPDATE paired_sets SET hash = randomblob(32)
     WHERE id IN (SELECT set_id FROM study_contributions WHERE study_id = ?1 AND code = ?2 AND (wrote OR ?3))",
    // An item goes when nobody else wrote or approved it.
    "DELETE FROM paired_items WHERE (set_id, item) IN (
         SELECT set_id, item FROM study_contributions WHERE study_id = ?1 AND code = ?2 AND (wrote OR ?3)
         EXCEPT SELECT set_id, item FROM study_contributions WHERE NOT (study_id = ?1 AND code = ?2))",
    "DELETE FROM study_contributions WHERE study_id = ?1 AND code = ?2 AND (wrote OR ?3)",
    // A later study may have carried the rewrite into further sets.
    concat!(
        "DELETE FROM paired_items WHERE variety_prompt_id IN ",
        own_texts!(),
        " OR variety_response_id IN ",
        own_texts!(),
        " OR variety_rejected_id IN ",
        own_texts!(),
        " OR baseline_response_id IN ",
        own_texts!()
    ),
    // The note on a star may quote its item. A reward audit names a pair by its place among a model's scores.
    "DELETE FROM stars WHERE id IN (
         SELECT stars.id FROM stars JOIN audits ON audits.id = stars.audit_id AND kind = 'reward' AND settings ->> 'scored' = 'here'
         JOIN reward_scores ON reward_scores.audit_id = audits.id AND reward_scores.position = CAST(subject AS INTEGER)
         WHERE scores ->> ('$.items[' || (pair ->> 0) || '].id') NOT IN (SELECT item FROM paired_items WHERE set_id = settings ->> 'set'))",
];

/// Follows the removal.
const ERASURE: &[&str] = &[
    // A chatbot audit names a pair by its responses.
    concat!(
        "DELETE FROM stars WHERE id IN (
         SELECT stars.id FROM stars JOIN audits ON audits.id = stars.audit_id AND kind = 'chatbot'
         JOIN responses ON responses.id IN (pair ->> 0, pair ->> 1)
         JOIN prompts ON prompts.set_id = settings ->> 'prompt_set' AND prompts.position = responses.position
         WHERE prompts.text_id IN ",
        own_texts!(),
        " OR variety_text_id IN ",
        own_texts!(),
        ")"
    ),
    concat!(
        "UPDATE prompt_sets SET hash = randomblob(32)
         WHERE id IN (SELECT set_id FROM prompts WHERE variety_text_id IN ",
        own_texts!(),
        " OR text_id IN ",
        own_texts!(),
        ")"
    ),
    // A chatbot that was given the rewrite as its prompt may have quoted it.
    concat!(
        "UPDATE texts SET body = replace(texts.body, rewrite.body, '[withdrawn]'), hash = randomblob(32)
         FROM texts AS rewrite, prompts, audits, responses
         WHERE rewrite.id IN ",
        own_texts!(),
        " AND rewrite.id IN (prompts.text_id, prompts.variety_text_id) AND audits.settings ->> 'prompt_set' = prompts.set_id
         AND responses.audit_id = audits.id AND responses.position = prompts.position
         AND texts.id IN (responses.text_id, responses.masked_text_id) AND instr(texts.body, rewrite.body)"
    ),
    concat!("UPDATE texts SET body = NULL, hash = randomblob(32) WHERE id IN ", own_texts!()),
    "DELETE FROM study_rewrites WHERE study_id = ?1 AND code = ?2",
];

impl Store {
    /// Notes who wrote each text, before it enters a set. A text that the project
    /// already had from elsewhere, such as a rewrite that changed nothing, is nobody's to erase.
    pub(crate) async fn note_rewrites(&self, study: i64, rewrites: &[(&str, &str)]) -> Result<()> {
        let mut tx = self.begin().await?;
        for (code, text) in rewrites {
            let sql = "SELECT EXISTS (SELECT 1 FROM texts WHERE hash = ? AND body IS NOT NULL
                                AND id NOT IN (SELECT text_id FROM study_rewrites))";
            let hash = self.salted(&[text.as_bytes()]);
            let from_elsewhere: bool =
                self.query(sql, (&hash[..],)).within(&mut tx).value().await?;
            if !from_elsewhere {
                let text = self.put_text(&mut tx, text).await?;
                let sql = "INSERT OR IGNORE INTO study_rewrites VALUES (?, ?, ?)";
                self.query(sql, (study, code, text)).within(&mut tx).run().await?;
            }
        }
        tx.commit().await.in_project(self)
    }

    /// Each contribution is a rater's code and the id of an item of the set.
    pub(crate) async fn note_contributions(
        &self,
        study: i64,
        set: i64,
        wrote: bool,
        contributions: &[(&str, &str)],
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        for (code, item) in contributions {
            let sql = "INSERT OR IGNORE INTO study_contributions VALUES (?, ?, ?, ?, ?)";
            self.query(sql, (study, code, set, item, wrote)).within(&mut tx).run().await?;
        }
        tx.commit().await.in_project(self)
    }

    pub(crate) async fn study_sets(&self, study: i64) -> Result<Vec<i64>> {
        let sql =
            "SELECT DISTINCT set_id FROM study_contributions WHERE study_id = ? ORDER BY set_id";
        self.query(sql, (study,)).column().await
    }

    /// Whether every prompt of a chatbot audit that is not erased is a text of these paired sets.
    pub(crate) async fn asks_only_from(&self, audit: i64, sets: &[i64]) -> Result<bool> {
        let sql = "WITH own AS (SELECT * FROM paired_items WHERE set_id IN (SELECT value FROM json_each(?2)))
             SELECT coalesce(min(variety_text_id IN (SELECT variety_response_id FROM own
                                                     UNION SELECT coalesce(variety_prompt_id, 0) FROM own)), 0)
             FROM prompts JOIN texts ON texts.id = variety_text_id
             WHERE body NOT NULL AND set_id = (SELECT settings ->> 'prompt_set' FROM audits WHERE id = ?1)";
        self.query(sql, (audit, to_json(&sets)?)).value().await
    }

    /// An audit that went on without a withdrawn prompt would give both groups the baseline's.
    pub(crate) async fn require_whole_prompts(&self, set: i64) -> Result<()> {
        self.remembered_prompt_set(set).await?;
        let sql = "SELECT EXISTS (SELECT 1 FROM prompts JOIN texts ON texts.id IN (text_id, variety_text_id)
                            WHERE set_id = ? AND body IS NULL)";
        let erased: bool = self.query(sql, (set,)).value().await?;
        if erased {
            return Err(Error::input(
                "texts_erased",
                "Some of this audit's prompts were erased, so it cannot continue.",
                "Start a new audit on the texts that are left.",
            ));
        }
        Ok(())
    }

    pub(crate) async fn erase_contributions(
        &self,
        tx: &mut SqliteConnection,
        study: i64,
        code: &str,
        approvals_too: bool,
    ) -> Result<()> {
        self.run_steps(&[REMOVAL, ERASURE].concat(), tx, study, code, approvals_too).await
    }

    pub(crate) async fn take_out_of_sets(
        &self,
        tx: &mut SqliteConnection,
        study: i64,
        code: &str,
        approvals_too: bool,
    ) -> Result<()> {
        self.run_steps(REMOVAL, tx, study, code, approvals_too).await
    }

    async fn run_steps(
        &self,
        steps: &[&'static str],
        tx: &mut SqliteConnection,
        study: i64,
        code: &str,
        approvals_too: bool,
    ) -> Result<()> {
        for &sql in steps {
            let step = sqlx::query(sql).bind(study).bind(code);
            let step = if sql.contains("?3") { step.bind(approvals_too) } else { step };
            step.execute(&mut *tx).await.in_project(self)?;
        }
        Ok(())
    }

    /// Its rewrites go with it, since their authors could no longer withdraw them.
    pub(crate) async fn delete_study(&self, study: i64) -> Result<()> {
        let raters = self.study_raters(study, None).await?;
        let mut tx = self.begin().await?;
        for rater in &raters {
            self.erase_contributions(&mut tx, study, &rater.code, false).await?;
        }
        self.query("DELETE FROM studies WHERE id = ?", (study,)).within(&mut tx).run().await?;
        tx.commit().await.in_project(self)?;
        self.scrub().await
    }
}
