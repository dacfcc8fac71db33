//! Prompts and responses, each stored once.

use std::collections::HashMap;

use evenhand_error::{Error, Result};
use sqlx::{QueryBuilder, SqliteConnection};

use super::{InProject, Store};

impl Store {
    /// Stores a text within the caller's transaction and returns its id.
    pub(crate) async fn put_text(
        &self,
        connection: &mut SqliteConnection,
        body: &str,
    ) -> Result<i64> {
        let sql = "INSERT INTO texts (hash, body) VALUES (?, ?)
             ON CONFLICT (hash) DO UPDATE SET body = excluded.body RETURNING id";
        let values = (&self.salted(&[body.as_bytes()])[..], body);
        self.query(sql, values).within(connection).value().await
    }

    /// Like [`Self::put_text`], for up to a few thousand texts in one statement.
    pub(crate) async fn put_texts(
        &self,
        connection: &mut SqliteConnection,
        bodies: &[&str],
    ) -> Result<Vec<i64>> {
        if bodies.is_empty() {
            return Ok(Vec::new());
        }
        let hashes: Vec<_> = bodies.iter().map(|body| self.salted(&[body.as_bytes()])).collect();
        let mut query = QueryBuilder::new("INSERT INTO texts (hash, body) ");
        query.push_values(0..bodies.len(), |mut row, index| {
            row.push_bind(&hashes[index][..]).push_bind(bodies[index]);
        });
        query.push(" ON CONFLICT (hash) DO UPDATE SET body = excluded.body RETURNING hash, id");
        let rows: Vec<(Vec<u8>, i64)> =
            query.build_query_as().fetch_all(connection).await.in_project(self)?;
        let ids: HashMap<Vec<u8>, i64> = rows.into_iter().collect();
        let lost = || Error::internal("a text was lost");
        hashes.iter().map(|hash| ids.get(&hash[..]).copied().ok_or_else(lost)).collect()
    }

    pub(crate) async fn put_optional_text(
        &self,
        connection: &mut SqliteConnection,
        body: Option<&str>,
    ) -> Result<Option<i64>> {
        match body {
            Some(body) => self.put_text(connection, body).await.map(Some),
            None => Ok(None),
        }
    }
}

pub(crate) fn texts_erased() -> Error {
    Error::input(
        "texts_erased",
        "These texts were erased from the project.",
        "Import them again for a new audit.",
    )
}

/// `None` where the work met a text that was forgotten, or that its author withdrew.
pub(crate) fn unless_erased<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.code == texts_erased().code => Ok(None),
        outcome => outcome.map(Some),
    }
}
