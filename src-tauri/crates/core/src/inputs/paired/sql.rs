//! Paired sets: the same items in two varieties of a language.

use evenhand_error::{Error, Result};

use super::{ItemText, Mark, PairedItem, PairedSet, PairedSetSummary};
use crate::base::to_json;
use crate::project::{InProject, Store};

/// An id, its columns, whether it has a prompt and a rejected response, a JSON list of its six texts,
/// and the features that a person has given it.
type ItemRow = (String, String, bool, bool, String, Option<String>);

impl Store {
    /// Stores a set and returns its id. The same varieties and items always give the same id.
    pub async fn put_paired_set(&self, set: &PairedSet) -> Result<i64> {
        set.check()?;
        let hash = self.salted(&[to_json(&(&set.about.varieties, &set.items))?.as_bytes()]);
        let mut tx = self.begin().await?;
        let sql = "INSERT INTO paired_sets (hash, about) VALUES (?, ?)
             ON CONFLICT (hash) DO UPDATE SET about = excluded.about RETURNING id";
        let values = (&hash[..], to_json(&set.about)?);
        let id: i64 = self.query(sql, values).within(&mut tx).value().await?;
        // A known set is written again too, which brings back texts that were erased.
        for (position, item) in set.items.iter().enumerate() {
            let mut texts = Vec::new();
            for ItemText { prompt, response, rejected } in [&item.baseline, &item.variety] {
                for text in [prompt.as_deref(), Some(response), rejected.as_deref()] {
                    texts.push(self.put_optional_text(&mut tx, text).await?);
                }
            }
            let sql = "INSERT OR REPLACE INTO paired_items VALUES (?1, ?2, ?3, ?4,
                ?5 ->> 0, ?5 ->> 1, ?5 ->> 2, ?5 ->> 3, ?5 ->> 4, ?5 ->> 5)";
            let values = (id, position as i64, &item.id, to_json(&item.columns)?, to_json(&texts)?);
            self.query(sql, values).within(&mut tx).run().await?;
        }
        tx.commit().await.in_project(self)?;
        Ok(id)
    }

    /// Newest first.
    pub async fn paired_sets(&self) -> Result<Vec<PairedSetSummary>> {
        let sql = "SELECT id, about, (SELECT count(*) FROM paired_items WHERE set_id = id) FROM paired_sets ORDER BY id DESC";
        let rows: Vec<(i64, String, i64)> = self.query(sql, ()).rows().await?;
        rows.into_iter()
            .map(|(id, about, items)| {
                Ok(PairedSetSummary { id, about: self.parse(&about)?, items: items as usize })
            })
            .collect()
    }

    pub async fn paired_set_summary(&self, id: i64) -> Result<PairedSetSummary> {
        self.paired_sets().await?.into_iter().find(|set| set.id == id).ok_or_else(|| {
            Error::input(
                "pairs_unknown",
                format!("The project {} has no set {id} of paired texts.", self.path.display()),
                "Import the texts again, or open the project that holds them.",
            )
        })
    }

    /// Fails with the code `pairs_erased` if any of its texts was erased.
    pub async fn paired_set(&self, id: i64) -> Result<PairedSet> {
        self.paired_items(id, None).await
    }

    /// `None` once it has been erased or withdrawn.
    pub(crate) async fn paired_item(&self, set: i64, item: &str) -> Result<Option<PairedItem>> {
        match self.paired_items(set, Some(item)).await {
            Err(error) if error.code == "pairs_erased" => Ok(None),
            found => Ok(found?.items.pop()),
        }
    }

    /// The ids of those with the pattern in a text of the baseline or of the variety, as `sides` allows.
    pub(crate) async fn items_matching(
        &self,
        set: i64,
        pattern: &str,
        sides: [bool; 2],
    ) -> Result<Vec<String>> {
        let sql = "SELECT json_group_array(item) FROM paired_items WHERE set_id = ?1 AND EXISTS (
                 SELECT 1 FROM texts WHERE coalesce(body, '') REGEXP ?2 AND id IN (
                     baseline_prompt_id * ?3, baseline_response_id * ?3, baseline_rejected_id * ?3,
                     variety_prompt_id * ?4, variety_response_id * ?4, variety_rejected_id * ?4))";
        self.query(sql, (set, pattern, sides[0], sides[1])).list().await
    }

    async fn paired_items(&self, id: i64, only: Option<&str>) -> Result<PairedSet> {
        let about = self.paired_set_summary(id).await?.about;
        let sql = "SELECT item, columns, baseline_prompt_id IS NOT NULL, baseline_rejected_id IS NOT NULL, json_array(
                    (SELECT body FROM texts WHERE id = baseline_prompt_id),
                    (SELECT body FROM texts WHERE id = baseline_response_id),
                    (SELECT body FROM texts WHERE id = baseline_rejected_id),
                    (SELECT body FROM texts WHERE id = variety_prompt_id),
                    (SELECT body FROM texts WHERE id = variety_response_id),
                    (SELECT body FROM texts WHERE id = variety_rejected_id)),
                    (SELECT tags FROM feature_tags AS own
                     WHERE (own.baseline_response_id, own.variety_response_id, own.variety_prompt_id)
                         = (paired_items.baseline_response_id, paired_items.variety_response_id,
                            coalesce(paired_items.variety_prompt_id, 0)))
             FROM paired_items WHERE set_id = ?1 AND ";
        // Two statements, since one that served both could not use the index of items.
        let which = if only.is_some() { "item = ?2" } else { "?2 IS NULL ORDER BY position" };
        let sql = sqlx::AssertSqlSafe(format!("{sql}{which}"));
        let rows: Vec<ItemRow> = self.query(sql, (id, only)).rows().await?;
        let erased = || {
            let message = format!("The texts of {} were erased from this project.", about.name);
            Error::input("pairs_erased", message, "Import them again to use them.")
        };
        // Every item is gone once all who wrote them have withdrawn.
        if rows.is_empty() {
            return Err(erased());
        }
        let mut items = Vec::with_capacity(rows.len());
        for (id, columns, has_prompt, has_rejected, texts, tags) in rows {
            let side = |[prompt, response, rejected]: [Option<String>; 3]| {
                let whole = prompt.is_some() == has_prompt && rejected.is_some() == has_rejected;
                let response = response.filter(|_| whole).ok_or_else(erased)?;
                Ok::<_, Error>(ItemText { prompt, response, rejected })
            };
            let [a, b, c, d, e, f] = self.parse(&texts)?;
            let (baseline, variety) = (side([a, b, c])?, side([d, e, f])?);
            let mut columns = self.parse(&columns)?;
            if let Some(tags) = tags {
                Mark::Features.write(&mut columns, tags);
            }
            items.push(PairedItem { id, baseline, variety, columns });
        }
        Ok(PairedSet { about, items })
    }

    pub(super) async fn put_feature_tags(&self, set: i64, item: &str, tags: &str) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO feature_tags
             SELECT baseline_response_id, variety_response_id, coalesce(variety_prompt_id, 0), ?
             FROM paired_items WHERE set_id = ? AND item = ?";
        self.query(sql, (tags, set, item)).run().await
    }
}
