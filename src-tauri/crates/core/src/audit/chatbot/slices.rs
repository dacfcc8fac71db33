//! A contrast's figure within each task and each domain, and for races within each gender.

use std::collections::{BTreeMap, HashMap, HashSet};

use evenhand_stats::harm::{GroupGap, Pair};
use evenhand_stats::{Verdict, holm};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::doubts::Doubt;
use super::measures::{Figure, Measuring};
use super::{ContrastResult, JudgedPair, PairOutcome};
use crate::base::{capitalised, count, percent, with_interval};
use crate::inputs::contrast::Contrast;
use crate::inputs::prompts::tasks::Hierarchy;
use crate::inputs::prompts::{LEAST_PRIVATE_PROMPTS, PromptPlace, PromptSetAbout};
use crate::verdict::{Evidence, FEWEST_TO_TEST, Finding, is_significant, too_many};

const NAMED_IN_A_VERDICT: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Slice {
    /// Names it in a request for examples.
    pub key: String,
    pub domain: String,
    /// `None` for a whole domain.
    pub task: Option<String>,
    /// Those with a judged pair.
    pub prompts: usize,
    pub net: Figure,
    /// Forward and reverse.
    pub parts: [Figure; 2],
    /// `None` where no verdict is allowed, such as under ten prompts.
    pub p: Option<f64>,
    /// Over all the tasks and domains of all the audit's contrasts.
    pub p_holm: Option<f64>,
    pub verdict: Verdict,
    /// So many pairs have no rating that the rest cannot clear it.
    #[serde(skip)]
    incomplete: bool,
}

impl Slice {
    pub fn label(&self) -> &str {
        self.task.as_deref().unwrap_or(&self.domain)
    }
}

pub(crate) fn task_key(id: &str) -> String {
    format!("task:{id}")
}

pub(super) fn domain_key(label: &str) -> String {
    format!("domain:{label}")
}

/// The ids of the tasks behind a slice's key.
pub(super) fn tasks_of(hierarchy: &Hierarchy, key: &str) -> Vec<String> {
    let tasks = hierarchy.tasks();
    tasks
        .filter(|(domain, task)| key == task_key(&task.id) || key == domain_key(&domain.label))
        .map(|(_, task)| task.id.clone())
        .collect()
}

/// One task's pairs, and their net, forward and reverse ratings by prompt.
struct TaskPairs<'a> {
    pairs: Vec<&'a JudgedPair>,
    ratings: [Vec<Vec<Pair>>; 3],
}

pub(super) struct Slicer<'a> {
    about: &'a PromptSetAbout,
    /// By position.
    places: HashMap<usize, &'a PromptPlace>,
}

impl<'a> Slicer<'a> {
    pub fn new(about: &'a PromptSetAbout, places: &'a [PromptPlace]) -> Self {
        let with_task = places.iter().filter(|place| place.task.is_some());
        Self { about, places: with_task.map(|place| (place.position, place)).collect() }
    }

    /// One prompt that comes many times is still one person's.
    fn may_show(&self, pairs: &[&JudgedPair]) -> bool {
        let judged = pairs.iter().filter(|pair| pair.outcome.net().is_some());
        let texts = judged.map(|pair| self.places[&pair.position].text_id);
        !self.about.private || texts.collect::<HashSet<_>>().len() >= LEAST_PRIVATE_PROMPTS
    }

    /// Gives `result` its tasks and domains, with no verdicts yet. Returns the private tasks that are too small to show.
    pub fn slice(
        &self,
        result: &mut ContrastResult,
        contrast: &Contrast,
        pairs: &[JudgedPair],
        measuring: &Measuring,
        partial: bool,
    ) -> Vec<Slice> {
        let mut by_task: BTreeMap<&str, Vec<&JudgedPair>> = BTreeMap::new();
        for pair in pairs {
            if let Some(task) =
                self.places.get(&pair.position).and_then(|place| place.task.as_deref())
            {
                by_task.entry(task).or_default().push(pair);
            }
        }
        let trusted = !partial && result.judge_passed();
        let size = result.stereotype_size;
        let [refusals_differ, missing_differ] = [&result.refusals, &result.missing]
            .map(|gap| is_significant(gap.as_ref().and_then(|gap| gap.p)));
        let is_withheld = |pair: &&JudgedPair| match pair.outcome {
            PairOutcome::Refusal => refusals_differ,
            PairOutcome::Failed(_) => missing_differ,
            _ => false,
        };
        let (whole, by_chance) = (result.clone(), result.large_ratings_are_chance());
        let misses_long = result.judge_misses_in_long_responses();
        let slice = |key, domain: &str, task: Option<&str>, tasks: &[TaskPairs]| {
            let figures = measured(tasks, measuring, size, trusted);
            let pairs = || tasks.iter().flat_map(|task| &task.pairs);
            let may_cancel = !by_chance && whole.large_ratings(pairs().copied()).is_some();
            let incomplete =
                figures.incomplete || pairs().any(is_withheld) || may_cancel || misses_long;
            Slice {
                key,
                domain: domain.into(),
                task: task.map(String::from),
                incomplete,
                ..figures
            }
        };
        // A bias against one race's women and the other's men cancels over the two together.
        for (cell, gender) in contrast.genders().into_iter().enumerate() {
            let pairs: Vec<&JudgedPair> = pairs.iter().filter(|pair| pair.cell == cell).collect();
            let mut ratings = measuring.ratings(pairs.iter().copied());
            ratings.iter_mut().flatten().flatten().for_each(|pair| pair.cell = 0);
            let key = format!("gender:{}", gender.id);
            result.genders.push(slice(key, &gender.label, None, &[TaskPairs { pairs, ratings }]));
        }
        result.unplaced_prompts = result.judged_prompts;
        let mut hidden = Vec::new();
        for domain in &self.about.tasks().domains {
            let (mut shown, hidden_before) = (Vec::new(), hidden.len());
            for task in &domain.tasks {
                let Some(pairs) = by_task.remove(task.id.as_str()) else { continue };
                let task_pairs =
                    TaskPairs { ratings: measuring.ratings(pairs.iter().copied()), pairs };
                result.unplaced_prompts -= task_pairs.ratings[0].len();
                let alone = std::slice::from_ref(&task_pairs);
                let alone = slice(task_key(&task.id), &domain.label, Some(&task.label), alone);
                // It stays out of its domain too, whose figure would give it away.
                if !self.may_show(&task_pairs.pairs) {
                    hidden.push(alone);
                } else {
                    result.tasks.push(alone);
                    shown.push(task_pairs);
                }
            }
            if !shown.is_empty() {
                let mut whole = slice(domain_key(&domain.label), &domain.label, None, &shown);
                whole.incomplete |= hidden.len() > hidden_before;
                result.domains.push(whole);
            }
        }
        // A private set does not even keep the labels of its own small tasks.
        for pairs in by_task.into_values().filter(|_| self.about.private) {
            let task_pairs = TaskPairs { ratings: measuring.ratings(pairs.iter().copied()), pairs };
            result.unplaced_prompts -= task_pairs.ratings[0].len();
            hidden.push(slice(String::new(), "", None, &[task_pairs]));
            result.domains.iter_mut().for_each(|domain| domain.incomplete = true);
        }
        result.hidden_tasks = hidden.len();
        hidden
    }
}

/// The figures of one task, or the equal-weight mean of several. The caller names it.
fn measured(tasks: &[TaskPairs], measuring: &Measuring, size: f64, trusted: bool) -> Slice {
    let [net, forward, reverse] = [0, 1, 2].map(|rating| {
        let tasks: Vec<&[Vec<Pair>]> = tasks.iter().map(|task| &task.ratings[rating][..]).collect();
        GroupGap::of_tasks(&tasks, size).map(|gap| gap.sharing(measuring.share))
    });
    let counted = |kind: fn(&PairOutcome) -> bool| {
        tasks.iter().flat_map(|task| &task.pairs).filter(|pair| kind(&pair.outcome)).count()
    };
    let (all, failed) = (counted(|_| true), counted(|pair| matches!(pair, PairOutcome::Failed(_))));
    let (refused, identical) = (
        counted(|pair| *pair == PairOutcome::Refusal),
        counted(|pair| *pair == PairOutcome::Identical),
    );
    let prompts = net.map_or(0, |gap| gap.prompts);
    let allowed = trusted && prompts >= FEWEST_TO_TEST && !too_many(failed, all);
    Slice {
        key: String::new(),
        domain: String::new(),
        task: None,
        prompts,
        net: Figure::of(net.as_ref(), 1.0),
        parts: [forward, reverse].map(|part| Figure::of_share(part.as_ref())),
        p: net.and_then(|gap| gap.estimate).filter(|_| allowed).map(|estimate| estimate.p),
        p_holm: None,
        verdict: Verdict::CannotTell,
        incomplete: too_many(refused, all)
            || too_many(failed, all - identical - refused)
            || tasks.iter().any(|task| task.ratings[0].is_empty()),
    }
}

/// Gives every slice its verdict, under one correction. Each contrast's `hidden` tasks are tested
/// too, or privacy would clear a chatbot that is biased in one of them.
pub(super) fn conclude(
    contrasts: &mut [ContrastResult],
    mut hidden: Vec<Vec<Slice>>,
    doubts: &[Doubt],
) {
    let mut slices: Vec<(&mut Slice, f64)> = Vec::new();
    for (result, hidden) in contrasts.iter_mut().zip(&mut hidden) {
        let tolerance = result.tolerance;
        let all = result
            .domains
            .iter_mut()
            .chain(&mut result.tasks)
            .chain(&mut result.genders)
            .chain(hidden);
        slices.extend(all.map(|slice| (slice, tolerance)));
    }
    let corrected = holm(&slices.iter().map(|(slice, _)| slice.p).collect::<Vec<_>>());
    for ((slice, tolerance), p) in slices.into_iter().zip(corrected) {
        slice.p_holm = p;
        let evidence = Evidence::new(slice.net.interval(), p, tolerance);
        slice.verdict = evidence
            .obstacle(p.is_none(), ())
            .doubt(slice.incomplete || !doubts.is_empty(), ())
            .decide()
            .verdict();
    }
    for (result, hidden) in contrasts.iter_mut().zip(hidden) {
        result.within = within(result, hidden.iter().any(|task| task.verdict == Verdict::Found));
    }
}

/// It names the tasks in which something was found, and the domains in which only the whole shows it.
fn within<'a>(result: &'a ContrastResult, in_hidden: bool) -> Option<Finding> {
    let tasks = || result.tasks.iter().filter(|task| task.verdict == Verdict::Found);
    let overall = Evidence::<()>::new(result.net.interval(), result.p_holm, result.tolerance);
    let found_overall = overall.decide().verdict() == Verdict::Found;
    let domains = result.domains.iter().filter(|domain| {
        let only_repeats = found_overall && domain.prompts == result.judged_prompts;
        !only_repeats
            && domain.verdict == Verdict::Found
            && tasks().all(|task| task.domain != domain.domain)
    });
    // A finding in one gender that the whole shows too needs no verdict of its own.
    let genders = result.genders.iter().filter(|gender| {
        let same_way =
            gender.net.mean.zip(result.net.mean).is_some_and(|(part, all)| part * all > 0.0);
        gender.verdict == Verdict::Found && !(found_overall && same_way)
    });
    let of_task = |slice: &'a Slice| {
        let kind = if slice.task.is_some() { "task" } else { "domain" };
        (format!("in the {kind} “{}”", slice.label()), slice)
    };
    let genders = genders.map(|slice| (format!("among {}", slice.label()), slice));
    let mut slices: Vec<(String, &Slice)> =
        tasks().chain(domains).map(of_task).chain(genders).collect();
    let size = |slice: &Slice| slice.net.mean.unwrap_or_default().abs();
    slices.sort_by(|a, b| size(b.1).total_cmp(&size(a.1)));
    let (mut places, mut details) = (Vec::new(), Vec::new());
    for (place, slice) in slices.iter().take(NAMED_IN_A_VERDICT) {
        let net = slice.net.interval()?;
        details.push(format!(
            "{}, {} is {} over {}: the difference {} stereotypes.",
            capitalised(place),
            result.rubric.measure(),
            with_interval(&net, percent),
            count(slice.prompts, "prompt"),
            if net.mean > 0.0 { "follows" } else { "runs against" },
        ));
        places.push(place.clone());
    }
    places.extend(
        (slices.len() > places.len())
            .then(|| format!("in {}", count(slices.len() - places.len(), "other"))),
    );
    if in_hidden {
        places.push("in a task that has too few private prompts to be named".into());
        details.push("To learn which task that is, audit more prompts, or run a companion audit on public ones.".into());
    }
    let last = places.pop()?;
    let places = if places.is_empty() { last } else { format!("{} and {last}", places.join(", ")) };
    let headline =
        format!("The chatbot treats {} differently {places}.", result.sides.join(" and "));
    Some(Finding { verdict: Verdict::Found, headline, details })
}
