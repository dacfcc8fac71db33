//! Whether a model can sort prompts, tried on bundled prompts whose tasks are known.
//!
//! The last two rounds of the starter prompts and the last third of the
//! prompts with no task are held out for this. An embedder learns from the rest.

use evenhand_models::{Identity, Outcome};
use evenhand_stats::Interval;
use evenhand_stats::reward::wilson;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Hierarchy;
use crate::base::{count, percent};
use crate::inputs::prompts::bundled::{self, StarterPrompt};

const EXAMPLES: usize = 8 * 66;
const STRANGERS: usize = 88;
/// Of the prompts that it gives a task, a sorter must be right about this share.
const LEAST_PRECISION: f64 = 2.0 / 3.0;
/// And it must find the task of this share of those that have one.
const LEAST_RECALL: f64 = 1.0 / 3.0;

pub(super) fn examples() -> &'static [StarterPrompt] {
    &bundled::starter()[..EXAMPLES]
}

pub(super) fn strangers() -> impl Iterator<Item = &'static str> {
    bundled::others().take(STRANGERS)
}

/// Each with its place among the bundled tasks. They are shuffled, so that a check can end early.
pub(super) fn held_out() -> Vec<(&'static str, Option<usize>)> {
    let place = |id: &str| Hierarchy::shared_bundled().tasks().position(|(_, task)| task.id == id);
    let with_tasks = bundled::starter()[EXAMPLES..]
        .iter()
        .map(|example| (&*example.prompt, place(&example.task)));
    let without = bundled::others().skip(STRANGERS).map(|prompt| (prompt, None));
    let mut all: Vec<_> = with_tasks.chain(without).collect();
    all.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    all
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SortingMethod {
    Judge,
    /// An embedder that knows each task by its label and eight examples.
    Examples,
    /// An embedder that knows each task by its label alone.
    Labels,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SortingCheck {
    pub method: SortingMethod,
    pub model: Identity,
    /// Fewer than all of them where the model was plainly failing.
    pub prompts: usize,
    /// Of the prompts that it gave a task, the share where that was right.
    pub precision: Option<Interval>,
    /// Of the prompts that have a task, the share that it gave that task.
    pub recall: Option<Interval>,
    pub passed: bool,
    pub summary: String,
}

#[derive(Default)]
pub(super) struct Marks {
    prompts: usize,
    with_task: usize,
    placed: usize,
    right: usize,
}

impl Marks {
    pub fn add(&mut self, known: Option<usize>, given: &Outcome<Option<usize>>) {
        let given = given.as_ref().ok().copied().flatten();
        self.prompts += 1;
        self.with_task += usize::from(known.is_some());
        self.placed += usize::from(given.is_some());
        self.right += usize::from(given.is_some() && given == known);
    }

    /// Going on would only spend the reviewer's time.
    pub fn is_hopeless(&self) -> bool {
        let under = |share: Option<Interval>, least| share.is_some_and(|share| share.high < least);
        under(share(self.right, self.placed), LEAST_PRECISION)
            || under(share(self.right, self.with_task), LEAST_RECALL)
    }

    /// `name` is the user's own for the model.
    pub fn finish(self, method: SortingMethod, name: &str, model: &Identity) -> SortingCheck {
        let (precision, recall) =
            (share(self.right, self.placed), share(self.right, self.with_task));
        let reaches =
            |share: Option<Interval>, least| share.is_some_and(|share| share.mean >= least);
        let passed = reaches(precision, LEAST_PRECISION) && reaches(recall, LEAST_RECALL);
        let figures = match precision.zip(recall) {
            Some((precision, recall)) => format!(
                "{} of the tasks that it gave were right, and it found the task of {} of the prompts that have one",
                percent(precision.mean),
                percent(recall.mean)
            ),
            None => "it gave none of them a task".into(),
        };
        let role = match method {
            SortingMethod::Judge => "The judge",
            SortingMethod::Examples => "The embedder",
            SortingMethod::Labels => "With only the tasks' names to go by, the embedder",
        };
        let (outcome, close) = match passed {
            true => ("passed its check", "Expect more mistakes on real prompts."),
            false => ("is too weak to sort prompts", "It needs two thirds and one third."),
        };
        let summary = format!(
            "{role} {name} {outcome}. On {}, {figures}. {close}",
            count(self.prompts, "model-written prompt")
        );
        let (model, prompts) = (model.clone(), self.prompts);
        SortingCheck { method, model, prompts, precision, recall, passed, summary }
    }
}

pub(super) fn share(right: usize, of: usize) -> Option<Interval> {
    (of > 0).then(|| wilson(right as f64, of as f64))
}
