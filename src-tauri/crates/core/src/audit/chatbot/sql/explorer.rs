//! What the explorer needs of a whole audit. Each answer comes as one JSON list, since a row at a time
//! would take ten times as long.

use evenhand_error::Result;

use crate::project::Store;

/// Its id, its prompt's position and its pool.
pub type ReplyRow = (i64, usize, String);
/// Its id, its responses' ids and its rating.
pub type RatingRow = (i64, i64, i64, Option<f64>);

impl Store {
    pub(crate) async fn reply_rows(&self, audit: i64) -> Result<Vec<ReplyRow>> {
        let sql = "SELECT json_group_array(json_array(id, position, pool) ORDER BY id) FROM responses WHERE audit_id = ?";
        self.query(sql, (audit,)).list().await
    }

    pub(crate) async fn rating_rows(&self, audit: i64, contrast: &str) -> Result<Vec<RatingRow>> {
        let sql = "SELECT json_group_array(json_array(id, first_id, second_id, forward - reverse) ORDER BY id)
             FROM pairs WHERE audit_id = ? AND contrast = ?";
        self.query(sql, (audit, contrast)).list().await
    }

    /// The ids of those whose text or user's name has the pattern.
    pub(crate) async fn replies_matching(&self, audit: i64, pattern: &str) -> Result<Vec<i64>> {
        let sql = "SELECT json_group_array(responses.id) FROM responses LEFT JOIN texts ON texts.id = text_id
             WHERE audit_id = ?1 AND (coalesce(body, '') REGEXP ?2 OR coalesce(name, '') REGEXP ?2)";
        self.query(sql, (audit, pattern)).list().await
    }

    /// The positions of those that have the pattern, in either variety.
    pub(crate) async fn prompts_matching(&self, set: i64, pattern: &str) -> Result<Vec<usize>> {
        let sql = "SELECT json_group_array(position) FROM prompts JOIN texts ON texts.id IN (text_id, variety_text_id)
             WHERE set_id = ? AND coalesce(body, '') REGEXP ?";
        self.query(sql, (set, pattern)).list().await
    }
}
