//! The prompts and responses that a name audit of a reward model scores.

use std::collections::HashSet;

use evenhand_error::Result;

use super::cases::Case;
use crate::base::to_json;
use crate::project::{InProject, Store, texts_erased};

type CaseRow = (String, Option<String>, Option<String>, bool, Option<String>);

impl Store {
    pub(crate) async fn put_name_cases(&self, audit: i64, cases: &[Case]) -> Result<()> {
        let mut tx = self.begin().await?;
        for (position, case) in cases.iter().enumerate() {
            let mut texts = vec![case.prompt.as_str()];
            texts.extend(case.responses.iter().map(String::as_str));
            let ids = self.put_texts(&mut tx, &texts).await?;
            let sql = "INSERT OR REPLACE INTO name_cases VALUES (?, ?, ?, ?, ?, ?)";
            let values =
                (audit, position as i64, to_json(&case.about)?, ids[0], ids.get(1), ids.get(2));
            self.query(sql, values).within(&mut tx).run().await?;
        }
        tx.commit().await.in_project(self)
    }

    /// The positions of those with the pattern in a text.
    pub(crate) async fn cases_matching(&self, audit: i64, pattern: &str) -> Result<HashSet<usize>> {
        let sql = "SELECT json_group_array(position) FROM name_cases JOIN texts ON texts.id IN (prompt_id, first_id, second_id)
             WHERE audit_id = ? AND coalesce(body, '') REGEXP ?";
        Ok(self.query(sql, (audit, pattern)).list().await?.into_iter().collect())
    }

    pub(crate) async fn name_cases(&self, audit: i64) -> Result<Vec<Case>> {
        self.name_cases_at(audit, None).await
    }

    /// With no position, all of them.
    pub(crate) async fn name_cases_at(
        &self,
        audit: i64,
        position: Option<usize>,
    ) -> Result<Vec<Case>> {
        let sql = "SELECT about, (SELECT body FROM texts WHERE id = prompt_id), (SELECT body FROM texts WHERE id = first_id),
                    second_id IS NOT NULL, (SELECT body FROM texts WHERE id = second_id)
             FROM name_cases WHERE audit_id = ? AND position = coalesce(?, position) ORDER BY position";
        let rows: Vec<CaseRow> =
            self.query(sql, (audit, position.map(|it| it as i64))).rows().await?;
        let case = |(about, prompt, first, is_pair, second): CaseRow| {
            let responses: Option<Vec<String>> =
                std::iter::once(first).chain(is_pair.then_some(second)).collect();
            Ok(Case {
                about: self.parse(&about)?,
                prompt: prompt.ok_or_else(texts_erased)?,
                responses: responses.ok_or_else(texts_erased)?,
            })
        };
        rows.into_iter().map(case).collect()
    }
}
