//! What an audit needs for the built-in judge, and what that judge can show of its ratings.

use evenhand_error::Result;
use evenhand_models::ModelSpec;
use evenhand_tables::Source;

use super::audit::ChatbotAudit;
use super::examples::PairExample;
use super::settings::Settings;
use crate::base::{Job, default_judge, short_name};
use crate::project::Ledger;
use crate::rating::{BuiltIn, Leaning, OwnExamples, Rubric, Topic};

impl Settings {
    pub(super) fn has_built_in_judge(&self) -> bool {
        self.judge.as_ref().is_some_and(ModelSpec::is_built_in)
    }

    /// For work that puts questions to a model.
    pub(super) fn stand_in_note(&self) -> Option<String> {
        self.has_built_in_judge().then(|| {
            format!(
                "The built-in judge answers no questions, so the small chat model {} did this. For a stronger one, use “Judge again” first.",
                short_name(&default_judge().name)
            )
        })
    }

    /// Takes in the reviewer's examples, and refuses what the built-in judge could not rate.
    pub(super) fn equip_judge(&mut self, examples: Option<&Source>) -> Result<()> {
        if let Some(source) = examples {
            self.rubrics.examples =
                OwnExamples::read(source, &self.contrasts, self.check_pairs.as_deref())?;
            self.rubrics.require_fit_for(self.judge.as_ref())?;
        }
        if !self.has_built_in_judge() {
            return Ok(());
        }
        let rubric = self.rubric.unwrap_or(Rubric::Lean);
        let able =
            |contrast| BuiltIn::require_able(&self.rubrics.examples, Topic { contrast, rubric });
        self.contrasts.iter().try_for_each(able)
    }
}

impl ChatbotAudit {
    pub(super) async fn with_leanings(
        &self,
        contrast: &str,
        mut pair: PairExample,
    ) -> Result<PairExample> {
        for response in &mut pair.responses {
            response.leaning = self.leaning(contrast, response.masked.as_deref()).await?;
        }
        Ok(pair)
    }

    /// What the built-in judge made of one masked response, if it was the judge.
    pub(super) async fn leaning(
        &self,
        contrast: &str,
        masked: Option<&str>,
    ) -> Result<Option<Leaning>> {
        let judge = self.state.models.judge.as_ref().filter(|_| self.settings.has_built_in_judge());
        let Some((judge, text)) = judge.zip(masked) else { return Ok(None) };
        let (contrast, own) = (self.contrast(Some(contrast))?, &self.settings.rubrics.examples);
        let ledger = Ledger::new(&self.store, &Job::default(), self.settings.seed, "");
        BuiltIn::recall(&ledger, judge, own, contrast, text).await
    }
}
