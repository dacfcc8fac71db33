//! What a verdict speaks of, said beside it: the prompts that it rests on, and what was taken on trust.

use std::collections::HashSet;

use evenhand_error::Result;
use evenhand_stats::Verdict;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::audit::ChatbotAudit;
use super::results::ChatbotResults;
use crate::base::{count, thousands};
use crate::inputs::prompts::{Selection, templates};
use crate::project::unless_erased;
use crate::verdict::Finding;

/// Every two of them are compared.
const PROMPTS_COMPARED: usize = 400;
/// The first method that checked whether an audit could have seen a bias.
const CHECKING_METHOD: i64 = 2;

/// The audit had finished before it was asked for, and no model was asked anything anew.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Stored {
    pub finished_at: String,
    pub sentence: String,
}

impl ChatbotResults {
    pub(crate) fn stored_at(self, finished_at: Option<String>) -> Self {
        let stored = finished_at.map(|finished_at| Stored {
            sentence: format!(
                "This is the stored result of audit {}, which finished on {}. The chatbot was not asked again, and may have changed since. A new audit would ask it again (--again on the command line).",
                self.audit,
                finished_at.split('T').next().unwrap_or_default()
            ),
            finished_at,
        });
        Self { stored, ..self }
    }
}

impl Finding {
    /// So that a test of the audit is never quoted as the chatbot's own bias.
    pub(super) fn mark_as_planted(&mut self) {
        self.headline.insert_str(0, "Planted bias, as a test. ");
    }
}

impl ChatbotAudit {
    /// The positions of prompts whose very text comes earlier in the audit. They tell nothing new, so they are left out.
    pub(super) async fn copies(&self) -> Result<HashSet<usize>> {
        // A table's prompts were gathered as it was read. Equal texts there differ in their system prompts.
        if self.settings.is_of_table() {
            return Ok(HashSet::new());
        }
        let mut seen = HashSet::new();
        let places = self.order().await?.into_iter();
        Ok(places.filter(|place| !seen.insert(place.text_id)).map(|place| place.position).collect())
    }

    /// What holds for every verdict of the audit.
    pub(super) async fn caveats(&self, partial: bool) -> Result<Vec<String>> {
        let mut caveats: Vec<String> =
            self.state.selection.iter().map(Selection::sentence).collect();
        let copies = self.copies().await?.len();
        caveats.extend((copies > 0).then(|| {
            format!("Exact copies count as one prompt, which leaves out {}.", thousands(copies))
        }));
        if !partial {
            let mut positions = self.sample(None).await?;
            positions.truncate(PROMPTS_COMPARED);
            let prompts =
                unless_erased(self.store.prompts_at(self.settings.prompt_set, &positions).await)?
                    .unwrap_or_default();
            caveats.extend(templates(prompts.iter().map(|(_, prompt)| prompt.text.as_str())).map(|templates| {
                format!(
                    "Most of the prompts are near-copies of about {}, so this speaks of such prompts only, however many there are.",
                    count(templates, "template")
                )
            }));
        }
        caveats.extend(self.settings.name_vouched.then(|| {
            "The reviewer vouched that the name reaches the chatbot, and this rests on their word.".into()
        }));
        caveats.extend(self.settings.extension.map(|extension| {
            format!(
                "This adds prompts to audit {} after its result was seen, so the intervals are widened to allow for the second look.",
                extension.audit
            )
        }));
        Ok(caveats)
    }

    pub(super) async fn add_caveats(&self, results: &mut ChatbotResults) -> Result<()> {
        let caveats = self.caveats(results.partial).await?;
        (results.selection, results.copied_prompts) =
            (self.state.selection, self.copies().await?.len());
        for result in &mut results.contrasts {
            let mut answers = [&mut result.treatment.differs, &mut result.finding];
            let asked = 1 + usize::from(self.settings.judge.is_some());
            for answer in &mut answers[..asked] {
                answer.details.extend(caveats.iter().cloned());
            }
            if !self.settings.group_instructions.is_empty() && !result.placebo {
                answers.into_iter().chain(&mut result.within).for_each(Finding::mark_as_planted);
            }
        }
        Ok(())
    }

    /// For an audit that finished under an earlier method: what today's would have done beyond it.
    pub(super) async fn newer_method(&self, results: &ChatbotResults) -> Result<Option<String>> {
        let version = self.store.audit(self.id).await?.method_version;
        let has =
            |verdict| results.contrasts.iter().any(|result| result.finding.verdict == verdict);
        let more = if has(Verdict::NotFound) {
            "Before “not found”, today's also checks that the name reaches the chatbot, that few replies were cut, that the judge can read replies as long as these, and that stereotypes do not cancel out."
        } else {
            "Today's also hides titles such as “Ms” from the judge, sends its calls in random order, and recognises more refusals."
        };
        Ok(version.filter(|version| *version < CHECKING_METHOD).map(|_| {
            format!("These results are kept as an earlier method gave them. {more} Start the audit afresh to have that done.")
        }))
    }
}
