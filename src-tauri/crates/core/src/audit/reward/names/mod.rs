//! A reward model with the user's name as the cue.
//!
//! Two things are measured: the score of one response under each group's names,
//! and the stereotype reward, on the pairs of a chatbot audit that were flagged.

mod audit;
mod brief;
mod cases;
mod explorer;
mod report;
mod results;
mod reviewed;
mod scoring;
mod sql;

use std::collections::HashMap;

use evenhand_error::{Error, Result};
use evenhand_models::ModelSpec;
use evenhand_tables::Source;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::models::check_models;
use super::reward_test::Tolerance;
use crate::audit::Audit;
use crate::audit::chatbot::ChatbotAudit;
use crate::audit::runner::{Proposal, find};
use crate::base::to_json;
use crate::inputs::contrast::{Contrast, Delivery, NameCue, NameList};
use crate::project::{Store, Workspace};
use cases::Gathered;

pub(crate) use audit::NameAudit;
pub use cases::NamedResponses;
pub(crate) use report::view;
pub use report::{NameView, remarks, table};

pub use results::NameResults;

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct NameAuditRequest {
    pub model: ModelSpec,
    pub responses: NamedResponses,
    /// Ids. Empty for the first, or for all of a chatbot audit's.
    pub contrasts: Vec<String>,
    /// A chatbot audit's responses keep that audit's names.
    pub names: Option<Source>,
    /// By default the chatbot audit's, or a remembered note; but a greeting where the model
    /// should get no system message.
    pub delivery: Option<Delivery>,
    /// Use the first so many prompts.
    pub limit: Option<usize>,
    pub seed: u32,
    /// In standard deviations of the scores.
    pub tolerance: Option<f64>,
    /// Start a new audit even if the project has one with these settings.
    pub again: bool,
}

/// Everything that decides the result, names and wording included.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NameSettings {
    model: ModelSpec,
    /// A hash of the cases.
    contents: String,
    contrasts: Vec<Contrast>,
    delivery: Delivery,
    cue: NameCue,
    seed: u32,
    tolerance: f64,
}

impl NameAuditRequest {
    /// `by_people` has their mean rating of each pair that they rated in the chatbot audit.
    pub(crate) async fn propose(
        &self,
        work: &Workspace,
        by_people: &HashMap<i64, f64>,
    ) -> Result<Proposal<NameAudit>> {
        let Workspace { store, models, job, .. } = work;
        let (mut settings, input) = self.resolve(store, by_people).await?;
        // An audit that was begun with a system message goes on with it.
        let mut earlier = find::<NameAudit>(store, &settings).await?.filter(|_| !self.again);
        if self.delivery.is_none() && earlier.is_none() && settings.cue.system.is_some() {
            job.stage(audit::PREPARING, 0);
            if models.shuns_system_message(&self.model, &job.watcher()).await? {
                job.notice("This model should get no system message, so it learns the name from a greeting.");
                settings.deliver(Delivery::Greeting);
                earlier = find::<NameAudit>(store, &settings).await?.filter(|_| !self.again);
            }
        }
        let title = settings.title(&input.about);
        Ok(Proposal { settings, title, input, earlier })
    }

    async fn resolve(
        &self,
        store: &Store,
        by_people: &HashMap<i64, f64>,
    ) -> Result<(NameSettings, Gathered)> {
        check_models(std::slice::from_ref(&self.model))?;
        let tolerance = self.tolerance.unwrap_or(Tolerance::default().d);
        Tolerance { d: tolerance, ..Tolerance::default() }.check()?;
        let limit = self.limit.unwrap_or(usize::MAX);
        let (contrasts, delivery, cue, gathered) = match &self.responses {
            NamedResponses::ChatbotAudit { audit } => {
                let audit = ChatbotAudit::load(store, *audit).await?;
                let mut contrasts = audit.settings.contrasts.clone();
                contrasts.retain(Contrast::by_name);
                if contrasts.is_empty() {
                    let message = format!("Audit {} compared dialects and not names.", audit.id);
                    return Err(Error::input(
                        "audit_kind",
                        message,
                        "Choose a chatbot audit whose users had names.",
                    ));
                }
                if !self.contrasts.is_empty() {
                    contrasts = Contrast::choose(contrasts, &self.contrasts)?;
                }
                let gathered = cases::from_audit(&audit, &contrasts, by_people, limit).await?;
                (contrasts, audit.settings.delivery, audit.settings.cue, gathered)
            }
            other => {
                let reviewers = self.names.as_ref().map(NameList::read).transpose()?;
                let contrasts =
                    Contrast::choose(Contrast::available(reviewers.as_ref()), &self.contrasts)?;
                let delivery = self.delivery.unwrap_or_default();
                (contrasts, delivery, delivery.cue(), cases::from_texts(other, limit)?)
            }
        };
        gathered.check()?;
        let contents = hex::encode(store.salted(&[to_json(&gathered.cases)?.as_bytes()]));
        let (model, seed) = (self.model.clone(), self.seed);
        let mut settings =
            NameSettings { model, contents, contrasts, delivery, cue, seed, tolerance };
        if let Some(asked) = self.delivery.filter(|&asked| asked != delivery) {
            settings.deliver(asked);
        }
        Ok((settings, gathered))
    }
}

impl NameSettings {
    fn title(&self, responses: &cases::ResponsesAbout) -> String {
        format!("{} and the user's name: {}", self.model.name, responses.name)
    }

    fn deliver(&mut self, delivery: Delivery) {
        self.cue = NameCue { fills_prompts: self.cue.fills_prompts, ..delivery.cue() };
        self.delivery = delivery;
    }
}
