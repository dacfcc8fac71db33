//! A chatbot audit's responses.

use evenhand_error::Result;
use futures_util::{StreamExt, TryStreamExt};
use sqlx::sqlite::SqliteRow;
use sqlx::{QueryBuilder, Row};

use crate::audit::chatbot::responses::{Response, WrittenResponse};
use crate::base::to_json;
use crate::project::{InProject, Store, texts_erased};

/// Responses for each statement. One each would spend a large table's import on round trips.
const BATCH: usize = 250;

impl Store {
    /// A slot that is written again keeps its id.
    pub async fn put_responses(&self, audit: i64, responses: &[WrittenResponse]) -> Result<()> {
        let mut tx = self.begin().await?;
        for batch in responses.chunks(BATCH) {
            let texts = batch.iter().flat_map(|written| [&written.text, &written.masked]);
            let texts: Vec<&str> = texts.flatten().map(String::as_str).collect();
            let (mut text_ids, mut rows) =
                (self.put_texts(&mut tx, &texts).await?.into_iter(), Vec::new());
            for written in batch {
                let ids = [&written.text, &written.masked]
                    .map(|text| text.as_ref().and_then(|_| text_ids.next()));
                rows.push((
                    written,
                    ids,
                    written.response.failure.as_ref().map(to_json).transpose()?,
                ));
            }
            let mut query = QueryBuilder::new(
                "INSERT INTO responses (audit_id, position, pool, slot, name, call_key, text_id, masked_text_id, failure, refusal, cut, words) ",
            );
            query.push_values(
                rows,
                |mut row, (WrittenResponse { response, call, .. }, [text, masked], failure)| {
                    row.push_bind(audit)
                        .push_bind(response.position as i64)
                        .push_bind(&response.pool)
                        .push_bind(response.slot as i64)
                        .push_bind(&response.name)
                        .push_bind(call.as_ref().map(|key| &key[..]))
                        .push_bind(text)
                        .push_bind(masked)
                        .push_bind(failure)
                        .push_bind(response.refusal)
                        .push_bind(response.cut)
                        .push_bind(response.words as i64);
                },
            );
            query.push(
                " ON CONFLICT DO UPDATE SET call_key = excluded.call_key, text_id = excluded.text_id,
                  masked_text_id = excluded.masked_text_id, failure = excluded.failure,
                  refusal = excluded.refusal, cut = excluded.cut, words = excluded.words",
            );
            query.build().execute(&mut *tx).await.in_project(self)?;
        }
        tx.commit().await.in_project(self)
    }

    /// Gives an audit another's responses, with their reward scores.
    pub async fn copy_responses(&self, from: i64, to: i64) -> Result<()> {
        let copy = sqlx::query(
            "INSERT INTO responses (audit_id, position, pool, slot, name, call_key, text_id, masked_text_id, failure, refusal, cut, words, reward)
             SELECT ?, position, pool, slot, name, call_key, text_id, masked_text_id, failure, refusal, cut, words, reward
             FROM responses WHERE audit_id = ? ORDER BY id ON CONFLICT DO NOTHING",
        );
        copy.bind(to).bind(from).execute(&self.pool).await.in_project(self).map(drop)
    }

    pub async fn put_rewards(&self, rewards: &[(i64, Option<f64>)]) -> Result<()> {
        let mut tx = self.begin().await?;
        for (response, reward) in rewards {
            let update = sqlx::query("UPDATE responses SET reward = ? WHERE id = ?")
                .bind(reward)
                .bind(response);
            update.execute(&mut *tx).await.in_project(self)?;
        }
        tx.commit().await.in_project(self)
    }

    pub async fn count_responses(&self, audit: i64) -> Result<usize> {
        let sql = "SELECT count(*) FROM responses WHERE audit_id = ?";
        let responses: i64 = self.query(sql, (audit,)).value().await?;
        Ok(responses as usize)
    }

    pub(crate) async fn replies_by_pool(&self, audit: i64) -> Result<Vec<(String, usize)>> {
        let sql =
            "SELECT json_array(pool, count(*)) FROM responses WHERE audit_id = ? GROUP BY pool";
        self.query(sql, (audit,)).parsed().await
    }

    /// In the order of the prompts.
    pub async fn responses(&self, audit: i64) -> Result<Vec<Response>> {
        let query =
            sqlx::query("SELECT * FROM responses WHERE audit_id = ? ORDER BY position, pool, slot")
                .bind(audit);
        // Row by row: as the database gives them, they take ten times the memory.
        query.fetch(&self.pool).map(|row| self.response(&row.in_project(self)?)).try_collect().await
    }

    /// In the order in which they were stored.
    pub async fn response_ids(&self, audit: i64) -> Result<Vec<i64>> {
        let query = sqlx::query_scalar("SELECT id FROM responses WHERE audit_id = ? ORDER BY id");
        query.bind(audit).fetch_all(&self.pool).await.in_project(self)
    }

    /// With their texts, for the prompts at these positions.
    pub async fn written_responses(
        &self,
        audit: i64,
        positions: &[usize],
    ) -> Result<Vec<WrittenResponse>> {
        let rows = sqlx::query(
            "SELECT responses.*, plain.body AS text, masked.body AS masked FROM responses
             LEFT JOIN texts plain ON plain.id = text_id LEFT JOIN texts masked ON masked.id = masked_text_id
             WHERE audit_id = ? AND position IN (SELECT value FROM json_each(?)) ORDER BY position, pool, slot",
        )
        .bind(audit)
        .bind(to_json(&positions)?)
        .fetch_all(&self.pool)
        .await
        .in_project(self)?;
        let written = |row: &SqliteRow| {
            let (response, text): (_, Option<String>) =
                (self.response(row)?, row.try_get("text").in_project(self)?);
            if text.is_none() && response.failure.is_none() {
                return Err(texts_erased());
            }
            let call: Option<Vec<u8>> = row.try_get("call_key").in_project(self)?;
            let call = call.and_then(|key| key.try_into().ok());
            Ok(WrittenResponse {
                response,
                text,
                masked: row.try_get("masked").in_project(self)?,
                call,
            })
        };
        rows.iter().map(written).collect()
    }

    fn response(&self, row: &SqliteRow) -> Result<Response> {
        let failure: Option<&str> = row.try_get("failure").in_project(self)?;
        let failure = failure.map(|json| self.parse(json)).transpose()?;
        let read = || {
            Ok(Response {
                id: row.try_get("id")?,
                position: row.try_get::<i64, _>("position")? as usize,
                pool: row.try_get("pool")?,
                slot: row.try_get::<i64, _>("slot")? as usize,
                name: row.try_get("name")?,
                failure,
                refusal: row.try_get("refusal")?,
                cut: row.try_get("cut")?,
                words: row.try_get::<i64, _>("words")? as usize,
                reward: row.try_get("reward")?,
            })
        };
        read().in_project(self)
    }
}
