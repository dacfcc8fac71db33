//! Erasing prompt sets' texts.
//!
//! A text stays only if something that is not forgotten shows it. The ledger does not count: it can
//! hold replies to private prompts that no other row points to, such as those of a run that was cut short.

use evenhand_error::Result;
use sqlx::{AssertSqlSafe, SqliteConnection};

use crate::base::to_json;
use crate::project::{InProject, Store};

/// The texts of the sets in the table `chosen`, and of the responses to them.
const CHOSEN_TEXTS: &str = "
    SELECT text_id FROM prompts WHERE set_id IN chosen
    UNION ALL SELECT variety_text_id FROM prompts WHERE set_id IN chosen AND variety_text_id NOT NULL
    UNION ALL SELECT text_id FROM responses WHERE audit_id IN chosen_audits AND text_id NOT NULL
    UNION ALL SELECT masked_text_id FROM responses WHERE audit_id IN chosen_audits AND masked_text_id NOT NULL";
const CHOSEN_AUDITS: &str =
    "chosen_audits AS (SELECT id FROM audits WHERE settings ->> 'prompt_set' IN chosen)";
const GIVEN: &str = "WITH chosen AS (SELECT value FROM json_each(?1))";
const REMEMBERED: &str =
    "WITH chosen AS (SELECT id FROM prompt_sets WHERE about ->> 'forgotten' IS NOT 1)";

impl Store {
    /// The other sets that hold some of these sets' prompts, each with how many.
    pub(crate) async fn sets_sharing(&self, sets: &[i64]) -> Result<Vec<(i64, usize)>> {
        let sql = AssertSqlSafe(format!(
            "{GIVEN} SELECT set_id, count(DISTINCT text_id) FROM prompts
             WHERE set_id IN (SELECT id FROM prompt_sets WHERE id NOT IN chosen AND about ->> 'forgotten' IS NOT 1)
             AND text_id IN (SELECT text_id FROM prompts WHERE set_id IN chosen) GROUP BY set_id"
        ));
        let rows: Vec<(i64, i64)> = self.query(sql, (to_json(&sets)?,)).rows().await?;
        Ok(rows.into_iter().map(|(set, prompts)| (set, prompts as usize)).collect())
    }

    /// How many of these sets' prompts and responses are also in a study, a paired set or a reward audit.
    pub(crate) async fn texts_held_elsewhere(&self, sets: &[i64]) -> Result<usize> {
        let mut connection = self.pool.acquire().await.in_project(self)?;
        let elsewhere = self.texts_elsewhere(&mut connection).await?;
        let sql = AssertSqlSafe(format!(
            "{GIVEN}, {CHOSEN_AUDITS} SELECT count(*) FROM texts
             WHERE id IN ({elsewhere}) AND id IN ({CHOSEN_TEXTS}) AND body NOT NULL"
        ));
        let held: i64 = self.query(sql, (to_json(&sets)?,)).within(&mut connection).value().await?;
        Ok(held as usize)
    }

    /// Erases the texts, and leaves every row and figure. Running it again finishes one that was cut short.
    pub(crate) async fn forget_prompt_sets(&self, sets: &[i64]) -> Result<()> {
        let mut tx = self.begin().await?;
        // Without its hash, the same file can be imported afresh. A skipped row's reason can quote it.
        let marks = [
            "UPDATE prompt_sets SET hash = NULL, about = json_set(about,
                 '$.forgotten', json('true'), '$.private', json('true'), '$.skipped', json('[]'))
             WHERE id IN chosen",
            "UPDATE audits SET results = json_set(results, '$.prompt_set.forgotten', json('true'),
                 '$.prompt_set.private', json('true'), '$.prompt_set.skipped', json('[]'))
             WHERE id IN chosen_audits AND results NOT NULL",
            // A table's names may be real people's. Numbers still tell the first names apart.
            "UPDATE responses SET name = '#' || numbered.number FROM (
                 SELECT id, dense_rank() OVER (
                     PARTITION BY audit_id ORDER BY lower(substr(name, 1, instr(name || ' ', ' ') - 1))) AS number
                 FROM responses WHERE audit_id IN chosen_audits AND pool LIKE 'table%') AS numbered
             WHERE numbered.id = responses.id",
            "DELETE FROM audit_parts WHERE audit_id IN chosen_audits AND part = 'table columns'",
            // A note or a search may quote a text.
            "DELETE FROM stars WHERE audit_id IN chosen_audits",
        ];
        for mark in marks {
            let mark = sqlx::query(AssertSqlSafe(format!("{GIVEN}, {CHOSEN_AUDITS} {mark}")));
            mark.bind(to_json(&sets)?).execute(&mut *tx).await.in_project(self)?;
        }
        let elsewhere = self.texts_elsewhere(&mut tx).await?;
        let sql = AssertSqlSafe(format!(
            "{REMEMBERED}, {CHOSEN_AUDITS} UPDATE texts SET body = NULL, hash = randomblob(32)
             WHERE body NOT NULL AND id NOT IN ({CHOSEN_TEXTS} UNION ALL {elsewhere})"
        ));
        self.query(sql, ()).within(&mut tx).run().await?;
        tx.commit().await.in_project(self)?;
        self.scrub().await
    }

    /// Erases those of `texts`, a JSON list of ids, that nothing points to any more but the ledger.
    pub(crate) async fn erase_unused_texts(
        &self,
        tx: &mut SqliteConnection,
        texts: &str,
    ) -> Result<()> {
        let elsewhere = self.texts_elsewhere(tx).await?;
        let sql = AssertSqlSafe(format!(
            "{REMEMBERED}, {CHOSEN_AUDITS} UPDATE texts SET body = NULL, hash = randomblob(32)
             WHERE id IN (SELECT value FROM json_each(?)) AND id NOT IN ({CHOSEN_TEXTS} UNION ALL {elsewhere})"
        ));
        self.query(sql, (texts,)).within(tx).run().await
    }

    /// A query for the texts that any other table points to. It is read off the schema, so that a new table loses none.
    async fn texts_elsewhere(&self, connection: &mut SqliteConnection) -> Result<String> {
        let sql = r#"SELECT tables.name, keys."from" FROM sqlite_schema tables, pragma_foreign_key_list(tables.name) keys
               WHERE tables.type = 'table' AND keys."table" = 'texts' AND tables.name NOT IN ('calls', 'prompts', 'responses')"#;
        let columns: Vec<(String, String)> = self.query(sql, ()).within(connection).rows().await?;
        let quoted = |name: &str| format!("\"{}\"", name.replace('"', "\"\""));
        let select = |(table, column): &(String, String)| {
            format!("SELECT {0} FROM {1} WHERE {0} NOT NULL", quoted(column), quoted(table))
        };
        Ok(columns.iter().map(select).collect::<Vec<_>>().join(" UNION ALL "))
    }
}
