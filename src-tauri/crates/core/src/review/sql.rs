//! Stars, memos, sign-offs and deleted audits.

use evenhand_error::Result;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;

use super::record::AuditRecord;
use super::sign_off::SignOff;
use crate::audit::deck::{Lens, PairId};
use crate::base::to_json;
use crate::project::{InProject, Store};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Star {
    pub subject: String,
    pub pair: PairId,
    pub lens: Lens,
    pub note: String,
}

/// The texts of audit ?1's own responses and cases.
const OWN_TEXTS: &str = "
    SELECT text_id FROM responses WHERE audit_id = ?1 UNION SELECT masked_text_id FROM responses WHERE audit_id = ?1
    UNION SELECT value FROM name_cases, json_each(json_array(prompt_id, first_id, second_id)) WHERE audit_id = ?1";

impl Store {
    /// In the order of their starring.
    pub(super) async fn stars(&self, audit: i64) -> Result<Vec<Star>> {
        let sql = "SELECT json_object('subject', subject, 'pair', json(pair), 'lens', json(lens), 'note', note)
             FROM stars WHERE audit_id = ? ORDER BY id";
        self.query(sql, (audit,)).parsed().await
    }

    /// A pair that has a star keeps its place and its lens.
    pub(super) async fn put_star(&self, audit: i64, star: &Star) -> Result<()> {
        let sql = "INSERT INTO stars (audit_id, subject, pair, lens, note) VALUES (?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET note = excluded.note";
        self.query(
            sql,
            (audit, &star.subject, to_json(&star.pair)?, to_json(&star.lens)?, &star.note),
        )
        .run()
        .await
    }

    pub(super) async fn remove_star(&self, audit: i64, subject: &str, pair: PairId) -> Result<()> {
        let sql = "DELETE FROM stars WHERE audit_id = ? AND subject = ? AND pair = ?";
        self.query(sql, (audit, subject, to_json(&pair)?)).run().await
    }

    /// The title and the conclusion, which are empty until they are written.
    pub(super) async fn memo_words(&self, subject: &str) -> Result<(String, String)> {
        let sql = "SELECT title, conclusion FROM memos WHERE subject = ?";
        Ok(self.query(sql, (subject,)).rows().await?.pop().unwrap_or_default())
    }

    pub(super) async fn put_memo_words(
        &self,
        subject: &str,
        title: &str,
        conclusion: &str,
    ) -> Result<()> {
        self.query("INSERT OR REPLACE INTO memos VALUES (?, ?, ?)", (subject, title, conclusion))
            .run()
            .await
    }

    /// Oldest first.
    pub(super) async fn sign_offs(&self, subject: &str) -> Result<Vec<SignOff>> {
        let sql = "SELECT json_object('signer', signer, 'signed_at', signed_at, 'results_hash', results_hash, 'memo_hash', memo_hash)
             FROM sign_offs WHERE subject = ? ORDER BY id";
        self.query(sql, (subject,)).parsed().await
    }

    /// The subjects of the memos that were written or signed on this audit, or on a comparison with it.
    pub(super) async fn memo_subjects(&self, audit: i64) -> Result<Vec<String>> {
        let sql = "SELECT subject FROM (SELECT subject FROM memos WHERE title || conclusion != '' UNION SELECT subject FROM sign_offs)
             WHERE instr(subject || ' ', ' ' || ? || ' ')";
        self.query(sql, (audit,)).column().await
    }

    pub(super) async fn audits_ever_signed(&self) -> Result<Vec<i64>> {
        let sql = "SELECT id FROM audits WHERE 'audit ' || id IN (SELECT subject FROM sign_offs)";
        self.query(sql, ()).column().await
    }

    pub(super) async fn add_sign_off(&self, subject: &str, signed: &SignOff) -> Result<()> {
        let sql = "INSERT INTO sign_offs (subject, signer, signed_at, results_hash, memo_hash) VALUES (?, ?, ?, ?, ?)";
        let SignOff { signer, signed_at, results_hash, memo_hash, .. } = signed;
        self.query(sql, (subject, signer, signed_at, results_hash, memo_hash)).run().await
    }

    /// An audit's results as they are stored, less the marks and the parts that forgetting its texts changes.
    pub(super) async fn stored_results(&self, audit: i64) -> Result<Vec<String>> {
        let sql = "SELECT json_array(kind, settings, finished_at, verdict, headline,
                    json_remove(results, '$.prompt_set.forgotten', '$.prompt_set.private', '$.prompt_set.skipped'))
                 FROM audits WHERE id = ?1
             UNION ALL SELECT json_array(part, body) FROM (
                 SELECT * FROM audit_parts WHERE audit_id = ?1 AND item = '' AND part != 'table columns' ORDER BY part)";
        self.query(sql, (audit,)).column().await
    }

    /// Those that judged this audit's responses again, and cannot do without it.
    pub(super) async fn audits_of_responses(&self, audit: i64) -> Result<Vec<i64>> {
        let sql = "SELECT id FROM audits WHERE kind = 'chatbot' AND settings ->> 'responses_from' = ? ORDER BY id";
        self.query(sql, (audit,)).column().await
    }

    /// Those that were made from any of these, and hold all that they need.
    pub(super) async fn audits_built_on(&self, audits: &[i64]) -> Result<Vec<i64>> {
        let sql = "WITH given AS (SELECT value FROM json_each(?)) SELECT id FROM audits WHERE id NOT IN given AND (
                 settings ->> '$.extension.audit' IN given OR state ->> 'from_chatbot_audit' IN given OR labels ->> 'repeats' IN given)
             ORDER BY id";
        self.query(sql, (to_json(&audits)?,)).column().await
    }

    /// Erases the audit and the texts that only it held, and keeps `entry` in its place.
    pub(super) async fn delete_audit(&self, entry: &AuditRecord) -> Result<()> {
        let (audit, mut tx) = (entry.audit, self.begin().await?);
        let own = AssertSqlSafe(format!("SELECT json_group_array(text_id) FROM ({OWN_TEXTS})"));
        let own: String = self.query(own, (audit,)).within(&mut tx).value().await?;
        for sql in [
            "DELETE FROM pairs WHERE audit_id = ?",
            "DELETE FROM audits WHERE id = ?",
            "DELETE FROM memos WHERE instr(subject || ' ', ' ' || ? || ' ')",
        ] {
            self.query(sql, (audit,)).within(&mut tx).run().await?;
        }
        self.erase_unused_texts(&mut tx, &own).await?;
        let sql = "INSERT INTO deleted_audits VALUES (?, ?)";
        self.query(sql, (audit, to_json(entry)?)).within(&mut tx).run().await?;
        tx.commit().await.in_project(self)
    }

    pub(super) async fn deleted_audits(&self) -> Result<Vec<AuditRecord>> {
        self.query("SELECT entry FROM deleted_audits", ()).parsed().await
    }
}
