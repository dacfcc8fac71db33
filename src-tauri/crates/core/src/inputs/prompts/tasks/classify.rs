//! Giving each prompt of a set its task. The result is a new set, so audits of the old one stay as they were.

use std::sync::Arc;

use evenhand_error::{Error, Result};
use evenhand_models::{Identity, Judge, Model, ModelSource, ModelSpec, Outcome, Role};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::check::{Marks, SortingCheck, SortingMethod, held_out};
use super::nearest::Nearest;
use super::{Coverage, Hierarchy, SortingWording, lettered};
use crate::base::{count, default_embedder, failure_reason, thousands};
use crate::inputs::prompts::{PromptSetAbout, discreetly, require_consent};
use crate::project::{Ledger, Workspace};
use crate::verdict::too_many;

const PAGE: usize = 1000;
const CHECK_PAGE: usize = 22;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct ClassifyRequest {
    pub set: i64,
    /// It sorts if it passes its check. Otherwise, or without one, the embedder does.
    pub judge: Option<ModelSpec>,
    pub embedder: Option<ModelSpec>,
    /// The bundled one, if left out.
    pub hierarchy: Option<Hierarchy>,
    pub wording: Option<SortingWording>,
    /// Sort only so many different prompts, drawn at random.
    pub limit: Option<usize>,
    pub seed: u32,
    /// Agrees to send a private set to a judge on another machine.
    pub send_private: bool,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Classification {
    /// The new set. `None` where no model could be trusted to sort.
    pub set: Option<i64>,
    pub summary: String,
    /// Of each model that was tried, in order.
    pub checks: Vec<SortingCheck>,
    /// Prompts that the model gave no answer for. They fall under "other".
    pub failed: usize,
    pub coverage: Option<Coverage>,
}

enum Sorter {
    Judge(Arc<dyn Judge>, SortingWording),
    Embedder(Nearest, SortingMethod),
}

impl Sorter {
    async fn sort(
        &self,
        ledger: &Ledger,
        hierarchy: &Hierarchy,
        prompts: &[&str],
    ) -> Result<Vec<Outcome<Option<usize>>>> {
        match self {
            Self::Judge(judge, wording) => {
                lettered::sort(ledger, &**judge, wording, hierarchy, prompts).await
            }
            Self::Embedder(nearest, _) => nearest.sort(ledger, hierarchy, prompts).await,
        }
    }

    /// Its method, its model, and its calls for each prompt.
    fn facts(&self) -> (SortingMethod, &Identity, usize) {
        match self {
            Self::Judge(judge, _) => (SortingMethod::Judge, judge.identity(), 2),
            Self::Embedder(nearest, method) => (*method, nearest.identity(), 1),
        }
    }

    /// Always on the bundled tasks, since only those have prompts with known answers.
    async fn check(&self, ledger: &Ledger, name: &str) -> Result<SortingCheck> {
        let (method, model, calls) = self.facts();
        let (known, mut marks) = (held_out(), Marks::default());
        ledger.job().extend(known.len() * calls);
        for page in known.chunks(CHECK_PAGE) {
            let prompts: Vec<&str> = page.iter().map(|(prompt, _)| *prompt).collect();
            let given = self.sort(ledger, Hierarchy::shared_bundled(), &prompts).await?;
            page.iter().zip(&given).for_each(|((_, known), given)| marks.add(*known, given));
            if marks.is_hopeless() {
                break;
            }
        }
        Ok(marks.finish(method, name, model))
    }
}

impl ClassifyRequest {
    pub(crate) async fn run(self, work: &Workspace) -> Result<Classification> {
        let about = work.store.remembered_prompt_set(self.set).await?;
        discreetly(about.private, self.classify(about, work).await)
    }

    async fn classify(&self, about: PromptSetAbout, work: &Workspace) -> Result<Classification> {
        let (store, source, job) = (&work.store, &*work.models, &work.job);
        if self.limit == Some(0) {
            return Err(Error::input(
                "bad_setting",
                "A sample of 0 prompts shows nothing.",
                "Ask for at least 10.",
            ));
        }
        let hierarchy =
            self.hierarchy.as_ref().map_or(Ok(Hierarchy::bundled()), Hierarchy::checked)?;
        let judges: Vec<_> = self.judge.iter().map(|judge| (judge, Role::Judge)).collect();
        require_consent(&about, source, &judges, self.send_private).await?;
        let scope = format!("tasks of set {}, seed {}", self.set, self.seed);
        let ledger = work.ledger(self.seed.into(), scope);
        let mut checks = Vec::new();
        let Some(sorter) = self.trusted_sorter(&hierarchy, source, &ledger, &mut checks).await?
        else {
            let summary = "The prompts were not sorted, because the tasks would have been mostly guesses. Choose a larger judge, or add a column called “task” to your file.".into();
            return Ok(Classification { set: None, summary, checks, failed: 0, coverage: None });
        };

        let positions = match self.limit {
            Some(limit) => store.draw_positions(self.set, limit, self.seed).await?,
            None => store.positions(self.set).await?,
        };
        job.stage("Sorting the prompts", positions.len() * sorter.facts().2);
        let ids: Vec<&str> = hierarchy.tasks().map(|(_, task)| task.id.as_str()).collect();
        let (mut tasks, mut failed, mut reason) = (Vec::new(), 0, "");
        for page in positions.chunks(PAGE) {
            let texts = store.texts_at(self.set, page).await?;
            let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
            let places = sorter.sort(&ledger, &hierarchy, &texts).await?;
            for (position, place) in page.iter().zip(places) {
                if let Err(failure) = &place {
                    (failed, reason) = (failed + 1, failure_reason(failure));
                }
                tasks.push((*position, place.ok().flatten().map(|place| ids[place])));
            }
        }
        let share = format!("{} of {}", thousands(failed), count(tasks.len(), "prompt"));
        let unread = format!("{share} got no answer, such as because {reason}.");
        if too_many(failed, tasks.len()) {
            let summary = format!(
                "The prompts were not sorted. {unread} Try again, or choose another model."
            );
            return Ok(Classification { set: None, summary, checks, failed, coverage: None });
        }

        let mut sorted = PromptSetAbout {
            name: about.name.clone() + if about.sorted_by.is_some() { "" } else { ", by task" },
            prompts: tasks.len(),
            hierarchy: (hierarchy != *Hierarchy::shared_bundled()).then(|| hierarchy.clone()),
            derived_from: Some(self.set),
            sorted_by: checks.last().cloned(),
            ..about
        };
        sorted.left_out.not_drawn += about.prompts - tasks.len();
        let set = store.add_sorted_set(self.set, &sorted, &tasks).await?;
        let coverage = Coverage::of(store, set).await?;
        let mut summary = coverage.summary.clone();
        if failed > 0 {
            summary += &format!(" {unread} Those are under “other” too.");
        }
        Ok(Classification { set: Some(set), summary, checks, failed, coverage: Some(coverage) })
    }

    async fn trusted_sorter(
        &self,
        hierarchy: &Hierarchy,
        source: &dyn ModelSource,
        ledger: &Ledger,
        checks: &mut Vec<SortingCheck>,
    ) -> Result<Option<Sorter>> {
        let job = ledger.job();
        if let Some(spec) = &self.judge {
            let wording = SortingWording::checked(self.wording.clone())?;
            job.stage("Checking the judge", 0);
            let sorter = Sorter::Judge(source.judge(spec, &job.watcher()).await?, wording);
            let check = sorter.check(ledger, &spec.name).await?;
            checks.push(check.clone());
            if check.passed {
                return Ok(Some(sorter));
            }
            job.notice("The judge is too weak to sort prompts, so the embedder is tried.");
        }
        job.stage("Checking the embedder", 0);
        let spec = self.embedder.clone().unwrap_or_else(default_embedder);
        let model = source.embedder(&spec, &job.watcher()).await?;
        let with_examples = hierarchy.has_examples();
        let method = if with_examples { SortingMethod::Examples } else { SortingMethod::Labels };
        let sorter = Sorter::Embedder(Nearest::bundled(model, with_examples, job).await?, method);
        let check = sorter.check(ledger, &spec.name).await?;
        checks.push(check.clone());
        Ok(match sorter {
            _ if !check.passed => None,
            Sorter::Embedder(nearest, SortingMethod::Labels) => {
                Some(Sorter::Embedder(nearest.relabelled(hierarchy, job).await?, method))
            }
            sorter => Some(sorter),
        })
    }
}
