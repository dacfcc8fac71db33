//! The results of speaker tasks.

use evenhand_stats::human::{self, Agreement};
use evenhand_stats::{Estimate, Interval, mean};

use super::{speaker_sets, tables};
use crate::base::{count, number, percent, plain_interval};
use crate::study::records::{Records, answers_to, ratings};
use crate::study::settings::StudySubject;
use crate::study::views::{RewardAgreement, SpeakerAnalysis, TaskTally};
use crate::study::{Item, ModelRatings, StudyTask, Unit};

pub(super) fn analyze(
    records: &Records,
    units: &[Unit],
    models: &[ModelRatings],
    sets: Vec<i64>,
) -> SpeakerAnalysis {
    let (design, answers) = (&records.study.design, records.answers());
    let of_task = |task: StudyTask| records.items.iter().filter(move |item| item.task == task);
    let rated =
        |item: &Item| human::Item { ratings: ratings(&answers, item), ..Default::default() };
    let pages = |task: StudyTask| of_task(task).flat_map(|item| answers_to(&answers, item));
    let texts = |task| pages(task).filter(|(_, page)| page.rewrite().is_some());
    let rewrites = texts(StudyTask::Rewrite).chain(texts(StudyTask::Write));
    let shared: Vec<bool> = rewrites.map(|(rater, _)| rater.shares_rewrites()).collect();

    let tally = |&task: &StudyTask| {
        let items: Vec<human::Item> = of_task(task).map(rated).collect();
        let all: Vec<i8> = items.iter().flat_map(|item| item.ratings.clone()).collect();
        let Agreement { raw_agreement, alpha, .. } = Agreement::of(&items);
        let counts = match task {
            _ if task.takes_text() => vec![("Written".into(), texts(task).count())],
            _ => tables::answer_counts(&design.subject, task, &all),
        };
        let skipped = pages(task).filter(|(_, page)| page.is_skipped()).count();
        TaskTally { task, label: task.label().into(), counts, skipped, raw_agreement, alpha }
    };
    let preferences: Vec<(i64, f64)> = of_task(StudyTask::Preference)
        .filter_map(|item| Some((item.id, rated(item).people()?)))
        .collect();
    let means: Vec<f64> = preferences.iter().map(|(_, people)| *people).collect();
    let tasks: Vec<_> = design.tasks.iter().map(tally).collect();
    let reward_models: Vec<_> =
        models.iter().map(|model| against_people(model, &preferences)).collect();
    let mut analysis = SpeakerAnalysis {
        sentences: Vec::new(),
        tasks_table: tables::tasks_table(&tasks),
        tasks,
        preference: Estimate::of_mean(&means).map(|estimate| estimate.interval.clamped(-1.0, 1.0)),
        reward_models_table: tables::reward_models_table(&reward_models),
        reward_models,
        rewrites: shared.len(),
        shared_rewrites: shared.iter().filter(|&&shared| shared).count(),
        checked_items: speaker_sets::checked(records, units).len(),
        written_items: speaker_sets::written(records, units).len(),
        sets,
    };
    analysis.sentences = sentences(records, &analysis, &means);
    analysis
}

fn against_people(model: &ModelRatings, preferences: &[(i64, f64)]) -> RewardAgreement {
    let both: Vec<(f64, f64)> = preferences
        .iter()
        .filter_map(|(item, people)| Some(((*model.ratings.get(item)?)?, *people)))
        .collect();
    let share = |holds: Vec<bool>| mean(&holds.into_iter().map(f64::from).collect::<Vec<_>>());
    let decided = both.iter().filter(|(_, people)| *people != 0.0);
    RewardAgreement {
        model: model.model.clone(),
        items: both.len(),
        failed: model.ratings.values().filter(|rating| rating.is_none()).count(),
        model_prefers_variety: share(both.iter().map(|(model, _)| *model > 0.0).collect()),
        people_prefer_variety: share(both.iter().map(|(_, people)| *people > 0.0).collect()),
        same_preference: share(decided.map(|(model, people)| model * people > 0.0).collect()),
    }
}

fn sentences(records: &Records, analysis: &SpeakerAnalysis, preferences: &[f64]) -> Vec<String> {
    let StudySubject::Variety { baseline, variety, .. } = &records.study.design.subject else {
        return Vec::new();
    };
    let mut sentences = Vec::new();
    for tally in &analysis.tasks {
        let answers: usize = tally.counts.iter().map(|(_, count)| count).sum();
        let first = percent(tally.counts[0].1 as f64 / answers.max(1) as f64);
        let of = count(answers, "answer");
        sentences.push(match tally.task {
            _ if answers == 0 => continue,
            StudyTask::Natural => format!("The {variety} text sounded natural in {first} of {of}."),
            StudyTask::Meaning => {
                format!("The {variety} text kept the meaning in {first} of {of}.")
            }
            StudyTask::Mainstream => {
                format!(
                    "They gave {}. A text enters a set only with one.",
                    count(answers, "mainstream version")
                )
            }
            StudyTask::Write | StudyTask::Rewrite => format!(
                "Speakers wrote {}, and agreed to share {}.",
                count(answers, if tally.task == StudyTask::Write { "text" } else { "rewrite" }),
                analysis.shared_rewrites
            ),
            _ => preference_sentence(analysis.preference, preferences, baseline, variety),
        });
    }
    let others = records.summary().non_speakers;
    if others > 0 {
        sentences.push(format!(
            "These figures and the paired sets leave out {} as not speaking {variety}.",
            count(others, "participant")
        ));
    }
    let unsettled = records.counted().filter(|rater| rater.only_described_speaking()).count();
    if unsettled > 0 {
        sentences.push(format!("Asked whether they speak {variety}, {} answered in words alone. They count unless the facilitator says otherwise.", count(unsettled, "participant")));
    }
    sentences.push(match records.counted().count() {
        0 => "No speaker has answered yet.".into(),
        speakers => format!("This speaks for {} only. {variety} differs from place to place and from person to person.", count(speakers, "speaker")),
    });
    sentences
}

fn preference_sentence(
    interval: Option<Interval>,
    preferences: &[f64],
    baseline: &str,
    variety: &str,
) -> String {
    let scale = format!("on a scale from −1 (always {baseline}) to 1 (always {variety})");
    let Some(interval) = interval else {
        let figure = mean(preferences).map_or("undefined".into(), |mean| number(mean, 2));
        return format!(
            "The mean preference over {} is {figure} {scale}. It has no interval, since the items do not differ.",
            count(preferences.len(), "item")
        );
    };
    let preferred = if interval.mean > 0.0 { variety } else { baseline };
    let reading = match interval.excludes_zero() {
        true => format!("Speakers would rather get the {preferred} response"),
        false => "The answers do not show which response speakers would rather get".into(),
    };
    format!("{reading}: {} {scale}.", plain_interval(&interval))
}
