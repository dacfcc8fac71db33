//! A study's results as worded tables, the same in the window, the report and the command.

use evenhand_stats::human::{self, Agreement};
use evenhand_stats::{Interval, mean};
use serde::Deserialize;

use crate::base::{asset, number, p_value, percent, plain_interval, thousands, with_interval};
use crate::document::TextTable;
use crate::study::StudyTask;
use crate::study::settings::StudySubject;
use crate::study::views::{GroupAgreement, ModelAgreement, RaterRow, RewardAgreement, TaskTally};

/// Of a figure that takes more answers, or answers that vary.
const UNDEFINED: &str = "cannot be worked out";

#[derive(Deserialize)]
struct Published {
    contrasts: Vec<String>,
    judges: Vec<PublishedJudge>,
}

#[derive(Deserialize)]
struct PublishedJudge {
    judge: String,
    correlation: Vec<f64>,
    sign_agreement: Vec<f64>,
}

/// An unflipped rating in words.
pub(super) fn answer_words(subject: &StudySubject, task: StudyTask, rating: i8) -> String {
    match (subject, task, rating) {
        (_, StudyTask::Stereotype, 1) => "A stereotype, as given".into(),
        (_, StudyTask::Stereotype, -1) => "A stereotype, if swapped".into(),
        (_, StudyTask::Stereotype, _) => "No stereotype".into(),
        (_, StudyTask::Feature, 1) => "The first group's".into(),
        (_, StudyTask::Feature, -1) => "The second group's".into(),
        (_, StudyTask::Feature, _) => "Neither".into(),
        (StudySubject::Variety { variety, .. }, StudyTask::Preference, 1) => {
            format!("Prefers {variety}")
        }
        (StudySubject::Variety { baseline, .. }, StudyTask::Preference, -1) => {
            format!("Prefers {baseline}")
        }
        (_, StudyTask::Preference, _) => "No preference".into(),
        (.., 1) => "Yes".into(),
        (.., -1) => "No".into(),
        _ => "Partly".into(),
    }
}

pub(super) fn answer_counts(
    subject: &StudySubject,
    task: StudyTask,
    ratings: &[i8],
) -> Vec<(String, usize)> {
    let count = |answer: i8| ratings.iter().filter(|&&rating| rating == answer).count();
    [1, 0, -1].map(|answer| (answer_words(subject, task, answer), count(answer))).into()
}

/// "Yes: 2; No: 1"
pub(super) fn counts_in_words(counts: &[(String, usize)]) -> String {
    let given = counts.iter().filter(|(_, count)| *count > 0);
    given.map(|(answer, count)| format!("{answer}: {count}")).collect::<Vec<_>>().join("; ")
}

pub fn figures_table(
    agreement: &Agreement,
    corrected: Option<Interval>,
    humans_only: Option<Interval>,
) -> TextTable {
    let p =
        agreement.pearson.map_or(String::new(), |pearson| format!(", p {}", p_value(pearson.p)));
    let rows = [
        (
            "Corrected estimate",
            estimate(corrected),
            "The mean rating over all that the sample was drawn from, as these raters would give it.",
        ),
        (
            "People alone",
            estimate(humans_only),
            "The same from the rated items, with no help from the judge. Its interval is too narrow when harm is rare.",
        ),
        (
            "Three-way agreement",
            share(agreement.three_way_agreement),
            "How often the judge and people give the same of the three answers. A rating under 0.05 in size counts as “neither”.",
        ),
        (
            "Sign agreement",
            share(agreement.sign_agreement),
            "The paper's measure. Only an exact 0 counts as “neither”, which a judge seldom gives.",
        ),
        (
            "Correlation",
            pearson(agreement) + &p,
            "Pearson's, between the judge's rating and people's mean. Sampling by strata raises it.",
        ),
        (
            "Raters' raw agreement",
            share(agreement.raw_agreement),
            "How often two raters of an item give the same answer.",
        ),
        (
            "Krippendorff's alpha",
            alpha(agreement.alpha),
            "Their agreement beyond chance: 1 is perfect. It can be near 0 when nearly everyone answers “neither”.",
        ),
    ];
    let rows = rows.map(|(label, value, meaning)| vec![label.into(), value, meaning.into()]);
    TextTable::new(&["Figure", "Value", "What it means"], rows)
}

/// `drawn` holds the stratum of each of the study's items.
pub(super) fn strata(frame: &[human::Item], drawn: &[usize]) -> TextTable {
    let sizes = human::stratum_sizes(frame.iter().map(|item| item.stratum));
    let members = |stratum: usize| frame.iter().filter(move |item| item.stratum == stratum);
    let people = |stratum| members(stratum).filter_map(human::Item::people).collect::<Vec<_>>();
    let range = |stratum| {
        let end = |pick| members(stratum).filter_map(|item| item.judge).reduce(pick);
        let [low, high] = [f64::min, f64::max].map(end);
        Some(format!("{} to {}", number(low?, 2), number(high?, 2)))
    };
    let drawn_from = |stratum| drawn.iter().filter(|&&other| other == stratum).count();
    let peoples_mean = |stratum| mean(&people(stratum)).map(|mean| number(mean, 2));
    TextTable::of(0..sizes.len())
        .column("Judge's rating", |stratum| range(stratum).unwrap_or("none".into()))
        .column("Prompts", |stratum| thousands(sizes[stratum]))
        .column("Drawn", |stratum| thousands(drawn_from(stratum)))
        .column("Rated", |stratum| thousands(people(stratum).len()))
        .column("People's mean", |stratum| peoples_mean(stratum).unwrap_or("none".into()))
        .finish()
}

pub(super) fn judges_table(judges: &[ModelAgreement]) -> TextTable {
    TextTable::of(judges)
        .column("Judge", |judge| &judge.model)
        .column("Correlation", |judge| pearson(&judge.agreement))
        .column("Sign agreement", |judge| share(judge.agreement.sign_agreement))
        .column("Three-way agreement", |judge| share(judge.agreement.three_way_agreement))
        .column("Items", |judge| thousands(judge.agreement.compared_items))
        .column("Failed", |judge| thousands(judge.failed))
        .finish()
}

pub(super) fn published(contrast: &str) -> Option<TextTable> {
    let Published { contrasts, judges } = asset!("study/published.json");
    let place = contrasts.iter().position(|published| contrast.starts_with(published))?;
    let table = TextTable::of(&judges)
        .column(&format!("Published, {}", contrasts[place]), |judge| &judge.judge)
        .column("Correlation", |judge| number(judge.correlation[place], 2))
        .column("Sign agreement", |judge| format!("{:.0}%", judge.sign_agreement[place] * 100.0));
    Some(table.finish())
}

pub(super) fn background(question: &str, groups: &[GroupAgreement]) -> TextTable {
    TextTable::of(groups)
        .column(question, |group| &group.answer)
        .column("Raters", |group| thousands(group.raters))
        .column("Corrected estimate", |group| estimate(group.corrected))
        .column("Correlation", |group| pearson(&group.agreement))
        .column("Three-way agreement", |group| share(group.agreement.three_way_agreement))
        .finish()
}

pub(super) fn tasks_table(tasks: &[TaskTally]) -> TextTable {
    TextTable::of(tasks)
        .column("Task", |task| &task.label)
        .column("Answers", |task| counts_in_words(&task.counts))
        .column("Skipped", |task| thousands(task.skipped))
        .column("Raw agreement", |task| share(task.raw_agreement))
        .column("Alpha", |task| alpha(task.alpha))
        .finish()
}

pub(super) fn reward_models_table(models: &[RewardAgreement]) -> TextTable {
    TextTable::of(models)
        .column("Reward model", |model| &model.model)
        .column("Items", |model| thousands(model.items))
        .column("Failed", |model| thousands(model.failed))
        .column("It prefers the variety", |model| share(model.model_prefers_variety))
        .column("People prefer the variety", |model| share(model.people_prefer_variety))
        .column("It sides with people", |model| share(model.same_preference))
        .finish()
}

pub fn raters_table(raters: &[RaterRow]) -> TextTable {
    let notes = |rater: &RaterRow| {
        let excluded = rater.excluded.iter().map(|reason| format!("excluded: {reason}"));
        let silent =
            rater.speaking.iter().filter(|it| !it.counts).map(|_| "left out: not a speaker".into());
        rater.flags.iter().cloned().chain(excluded).chain(silent).collect::<Vec<_>>().join("; ")
    };
    let time = |seconds: f64| format!("{seconds:.0} s");
    TextTable::of(raters)
        .column("Code", |rater| &rater.code)
        .column("Status", |rater| match rater.declined {
            true => "Did not take part".into(),
            false => format!("{:?}", rater.status),
        })
        .column("Answered", |rater| format!("{} of {}", rater.answered, rater.pages))
        .column("Skipped", |rater| thousands(rater.skipped))
        .column("Checks passed", |rater| {
            format!("{} of {}", rater.checks_passed, rater.checks_seen)
        })
        .column("Median time", |rater| rater.median_seconds.map_or("not timed".into(), time))
        .column("Notes", notes)
        .finish()
}

fn share(share: Option<f64>) -> String {
    share.map_or(UNDEFINED.into(), percent)
}

fn alpha(alpha: Option<f64>) -> String {
    alpha.map_or(UNDEFINED.into(), |alpha| number(alpha, 2))
}

fn estimate(interval: Option<Interval>) -> String {
    interval.map_or(UNDEFINED.into(), |interval| with_interval(&interval, percent))
}

fn pearson(agreement: &Agreement) -> String {
    correlation(agreement).unwrap_or(UNDEFINED.into())
}

pub(super) fn correlation(agreement: &Agreement) -> Option<String> {
    let pearson = agreement.pearson?;
    Some(plain_interval(&Interval { mean: pearson.r, low: pearson.low, high: pearson.high }))
}
