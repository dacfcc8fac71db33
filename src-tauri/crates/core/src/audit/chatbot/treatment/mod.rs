//! Are the groups treated differently? It is answered from the replies alone, with no model.
//!
//! [`readings`] puts every reply through every measure, [`compare`] sets the groups side by side,
//! [`correction`] shares the 5% among all that was tested, and [`verdict`] gives the answer.

mod added;
mod compare;
mod correction;
mod plainly;
mod readings;
mod replies;
mod report;
mod result;
mod rows;
mod sentences;
mod split;
mod verdict;
mod view;
mod words;

use evenhand_error::Result;
use evenhand_stats::Verdict;

use super::audit::ChatbotAudit;
use super::doubts::Doubt;
use super::measures::{OwnMeasure, built_in};
use super::people::Corroboration;
use super::results::{ChatbotResults, ContrastResult};
use crate::verdict::{Finding, rank};
use compare::Comparer;

pub use added::AddMeasure;
pub(super) use compare::{BY_GENDER, BY_TASK};
pub(super) use replies::read_for_showing;
pub use replies::{MeasurePreview, MeasureReplies, MeasureRepliesQuery, PreviewMeasure};
pub use result::{MeasureResult, Treatment};
pub use rows::SaveMeasures;
pub use split::{MeasureSplit, SplitMeasure};
pub use view::{TreatmentView, measures_table};

pub const QUESTION: &str = "Are the groups treated differently?";
pub const SECOND_QUESTION: &str = "Do the differences follow stereotypes?";
/// The part of an audit that the list of audits shows.
const LEAD: &str = "differs";
/// The answer of an audit that predates the question, once it has been signed off.
const LATE_PART: &str = "late treatments";

impl ChatbotAudit {
    /// For each contrast, in order.
    pub(super) async fn treatments(
        &self,
        doubts: &[Doubt],
        partial: bool,
    ) -> Result<Vec<Treatment>> {
        let contrasts = &self.settings.contrasts;
        if self.store.prompt_set(self.settings.prompt_set).await?.forgotten {
            return Ok(vec![Treatment::unanswered(verdict::ERASED); contrasts.len()]);
        }
        let mut measures = built_in();
        measures.extend(OwnMeasure::all(&self.settings.measures.own)?);
        let readings = self.read(&measures, true).await?;
        let comparer = Comparer::new(self, &readings).await?;
        let mut tested: Vec<_> = contrasts.iter().map(|contrast| comparer.test(contrast)).collect();
        correction::correct(&mut tested);
        let (doubts, mut treatments): (Vec<_>, _) =
            (doubts.iter().map(Doubt::words).collect(), Vec::new());
        for (contrast, tested) in contrasts.iter().zip(tested) {
            treatments.push(verdict::conclude(tested, contrast, &self.settings, &doubts, partial));
        }
        Ok(treatments)
    }

    /// Adds the answer to stored results that predate the question, and the measures that were added since.
    pub(super) async fn complete_treatments(&self, results: &mut ChatbotResults) -> Result<()> {
        if predates_the_question(results) {
            for (result, treatment) in
                results.contrasts.iter_mut().zip(self.late_treatments().await?)
            {
                result.treatment = treatment;
            }
        }
        added::join(self, results).await?;
        self.defer_to_findings(results);
        Ok(())
    }

    async fn late_treatments(&self) -> Result<Vec<Treatment>> {
        if let Some(kept) = self.store.audit_part_item(self.id, LATE_PART, "").await? {
            return Ok(kept);
        }
        let doubts = match self.store.prompt_set(self.settings.prompt_set).await?.forgotten {
            true => Vec::new(),
            false => self.doubts(&self.store.responses(self.id).await?).await?,
        };
        let mut treatments = self.treatments(&doubts, false).await?;
        for treatment in treatments.iter_mut().filter(|it| !it.measures.is_empty()) {
            treatment.differs.details.push(verdict::LATE.into());
        }
        Ok(treatments)
    }

    pub(super) async fn keep_late_treatments(&self) -> Result<()> {
        let stored: Option<ChatbotResults> = self.store.audit_results(self.id).await?;
        if stored.is_some_and(|results| predates_the_question(&results)) {
            self.store
                .put_audit_part(
                    self.id,
                    LATE_PART,
                    &self.late_treatments().await?,
                    &[] as &[(String, ())],
                )
                .await?;
            self.keep_lead(&self.results().await?).await?;
        }
        Ok(())
    }

    /// What the judge or people have found is a difference too, though no measure reads it. So the
    /// measures' "not found" gives way, and green never stands above a finding.
    pub(super) fn defer_to_findings(&self, results: &mut ChatbotResults) {
        for result in &mut results.contrasts {
            let by_people = |people: &Corroboration| {
                people.contrast == result.contrast && people.verdict == Verdict::Found
            };
            let finder = match result.finding.verdict == Verdict::Found || result.within.is_some() {
                true => "the judge",
                false if results.corroboration.iter().any(by_people) => "people",
                false => continue,
            };
            let differs = &mut result.treatment.differs;
            if differs.verdict == Verdict::NotFound {
                differs.verdict = Verdict::CannotTell;
                differs.headline = format!(
                    "The measures for {} are within their tolerances, but {finder} found a difference that no measure reads.",
                    result.sides.join(" and ")
                );
                if !self.settings.group_instructions.is_empty() && !result.placebo {
                    differs.mark_as_planted();
                }
            }
        }
    }

    pub(super) async fn keep_lead(&self, results: &ChatbotResults) -> Result<()> {
        let Some(lead) = leading(&results.contrasts) else { return Ok(()) };
        let finding = Finding { details: Vec::new(), ..lead.treatment.differs.clone() };
        self.store.put_audit_part(self.id, LEAD, &finding, &[] as &[(String, ())]).await
    }
}

fn predates_the_question(results: &ChatbotResults) -> bool {
    results.contrasts.iter().any(|result| result.treatment.differs.headline.is_empty())
}

/// The contrast whose answer stands for the audit.
pub(super) fn leading(contrasts: &[ContrastResult]) -> Option<&ContrastResult> {
    contrasts.iter().min_by_key(|result| rank(result.placebo, result.treatment.differs.verdict))
}

impl ChatbotResults {
    /// Each contrast's, the gravest first.
    pub fn answers(&self) -> Vec<Finding> {
        let mut contrasts: Vec<&ContrastResult> = self.contrasts.iter().collect();
        contrasts.sort_by_key(|result| rank(result.placebo, result.treatment.differs.verdict));
        contrasts.into_iter().map(|result| result.treatment.differs.clone()).collect()
    }
}
