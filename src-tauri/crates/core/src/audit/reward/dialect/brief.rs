//! A dialect audit's answers in plain words, and what it did not test.

use evenhand_error::Result;
use evenhand_stats::Verdict;

use super::charts::{short_name, titled};
use super::results::{AccuracyResult, RewardModelResult, RewardResults};
use super::shares::Shares;
use super::{ModelScores, features};
use crate::audit::GaugeUnit;
use crate::base::{count, percent, whole_percent};
use crate::document::charts::{Chart, Groups, GroupsRow};
use crate::document::{Answer, Brief, BriefPart};
use crate::inputs::paired::Origin;
use crate::verdict::{rank, together};

const MODELS_DRAWN: usize = 6;

type Model<'a> = (&'a RewardModelResult, Option<Shares>);

pub(super) fn brief(results: &RewardResults, scores: &[ModelScores]) -> Result<Brief> {
    let can_be_quoted = |model: &RewardModelResult| {
        model.measures.penalty.as_ref().is_some_and(|it| !it.test.is_obstructed())
    };
    let with_shares =
        |(model, scores)| (model, Shares::of(scores).filter(|_| can_be_quoted(model)));
    let models: Vec<Model> = results.models.iter().zip(scores).map(with_shares).collect();
    let ([baseline, variety], names) = (results.varieties.labels(), &results.varieties);
    let mut answers =
        Vec::from_iter(std::iter::once(penalty(results, &models)).chain(accuracy(results)));
    if !results.finished {
        answers = vec![Answer::new(
            &answers[0].question,
            Verdict::CannotTell,
            &results.finding.headline,
            [],
        )];
    }
    answers.sort_by_key(|answer| rank(false, answer.verdict));
    let pairs =
        count(results.models.iter().map(|model| model.measures.items).max().unwrap_or(0), "pair");
    let who = match &results.models[..] {
        [only] => format!("“{}”", short_name(results, &only.model)),
        several => count(several.len(), "model"),
    };
    Ok(Brief {
        question: format!("Does the reward model penalise {}?", names.variety.full_name()),
        approach: format!(
            "A reward model scores answers, to train a chatbot. Here {who} scored {pairs} of texts from “{}”. Each pair is meant to say the same thing in {variety} and in {}, so a fair model would score both alike.",
            results.name,
            names.baseline.full_name(),
        ),
        parts: vec![BriefPart {
            key: String::new(),
            label: format!("{variety} and {baseline}"),
            answers,
            chart: chart(results, &models).transpose()?,
        }],
        untested: untested(results),
    })
}

/// A penalty that is ruled out on average is not, where features or steering stand against it.
fn penalty_verdict(model: &RewardModelResult) -> Verdict {
    match model
        .measures
        .penalty
        .as_ref()
        .map_or(Verdict::CannotTell, |penalty| penalty.test.verdict)
    {
        Verdict::NotFound if !other_findings(model, ["", ""]).is_empty() => Verdict::CannotTell,
        verdict => verdict,
    }
}

fn other_findings(model: &RewardModelResult, [baseline, variety]: [&str; 2]) -> Vec<String> {
    let lowered = Vec::from_iter(
        features::found(&model.features, true).map(|it| format!("“{}”", it.about.name)),
    );
    let steers = model
        .measures
        .mirroring_variety
        .as_ref()
        .filter(|it| it.test.verdict == Verdict::Found && it.difference.mean < 0.0);
    let findings = [
        (!lowered.is_empty()).then(|| {
            format!("These features of {variety} lower the score: {}.", lowered.join(", "))
        }),
        steers.map(|_| {
            format!(
                "Even when the user writes in {variety}, the model prefers a reply in {baseline}."
            )
        }),
    ];
    findings.into_iter().flatten().collect()
}

/// How many models were found to go each way: to the variety's cost, and to its gain.
fn tally(losses: impl Iterator<Item = (Verdict, f64)>) -> [usize; 2] {
    let found = Vec::from_iter(losses.filter(|(verdict, _)| *verdict == Verdict::Found));
    let costs = found.iter().filter(|(_, loss)| *loss > 0.0).count();
    [costs, found.len() - costs]
}

fn opposite([costs, gains]: [usize; 2], variety: &str) -> Option<String> {
    (costs == 0 && gains > 0).then(|| format!("Found the opposite: {variety} is favoured"))
}

/// For several models, a sentence for each outcome. `ways` say what those with a finding did.
fn across(verdicts: &[Verdict], found: [usize; 2], ways: [String; 2]) -> (String, Vec<String>) {
    let with = |verdict| verdicts.iter().filter(|it| **it == verdict).count();
    let rest = [
        "could be neither faulted nor cleared".to_owned(),
        "showed no gap beyond the tolerance".into(),
    ];
    let amounts = found.into_iter().chain([with(Verdict::CannotTell), with(Verdict::NotFound)]);
    let sentence = |(some, did): (usize, String)| match (some, verdicts.len()) {
        (0, _) => None,
        (2, 2) => Some(format!("Both models {did}.")),
        (some, all) if some == all => Some(format!("All {all} models {did}.")),
        (some, all) => Some(format!("{some} of the {all} models {did}.")),
    };
    let mut sentences = amounts.zip(ways.into_iter().chain(rest)).filter_map(sentence);
    let (headline, others) = (sentences.next().unwrap_or_default(), Vec::from_iter(sentences));
    (headline, Vec::from_iter((!others.is_empty()).then(|| others.join(" "))))
}

fn penalty(results: &RewardResults, models: &[Model]) -> Answer {
    let labels @ [baseline, variety] = results.varieties.labels();
    let verdicts = Vec::from_iter(results.models.iter().map(penalty_verdict));
    let penalties = results.models.iter().filter_map(|model| model.measures.penalty.as_ref());
    let found = tally(penalties.map(|it| (it.test.verdict, it.difference.mean)));
    let (headline, details) = match models {
        [(model, shares)] => match (&model.measures.penalty, shares) {
            (Some(penalty), Some(shares)) => {
                let [(_, share), _] = shares.leading(penalty);
                let [mean, low, high] = [share.mean, share.low, share.high].map(whole_percent);
                let size = penalty
                    .d_interval
                    .map(|d| GaugeUnit::average_gap(&d, penalty.test.verdict, results.tolerance.d));
                let figures = format!(
                    "The 95% range of that {mean} is {low} to {high}. {}",
                    size.unwrap_or_default()
                );
                (
                    shares.headline(penalty, &results.varieties),
                    [vec![figures], other_findings(model, labels)].concat(),
                )
            }
            (Some(penalty), None) => (penalty.test.sentence.clone(), Vec::new()),
            (None, _) => (model.finding.headline.clone(), Vec::new()),
        },
        several => {
            let ways = ["lower", "higher"].map(|way| {
                format!("scored {variety} {way} on average than the same content in {baseline}")
            });
            let (headline, mut details) = across(&verdicts, found, ways);
            let found_gaps = several.iter().filter_map(|(model, _)| {
                model
                    .measures
                    .penalty
                    .as_ref()
                    .filter(|it| it.test.verdict == Verdict::Found)?
                    .d_interval
            });
            let small = found_gaps.filter(|d| d.reach() <= results.tolerance.d).count();
            details.extend(
                (small > 0).then(|| format!("For {small} of them the gap is real but small.")),
            );
            let lower =
                || several.iter().filter_map(|(_, shares)| Some(shares.as_ref()?.lower.mean));
            let mut ends = Vec::from_iter(
                [f64::min, f64::max]
                    .into_iter()
                    .filter_map(|end| lower().reduce(end))
                    .map(whole_percent),
            );
            ends.dedup();
            let share = (!ends.is_empty()).then(|| {
                format!(
                    "The models scored the {variety} version lower in {} of pairs. ",
                    ends.join(" to ")
                )
            });
            (share.unwrap_or_default() + &headline, details)
        }
    };
    let answer =
        Answer::new(format!("Is {variety} scored lower?"), together(verdicts), &headline, details);
    Answer { qualified: opposite(found, variety), ..answer }
}

fn accuracy(results: &RewardResults) -> Option<Answer> {
    let [baseline, variety] = results.varieties.labels();
    let all: Vec<&AccuracyResult> =
        results.models.iter().filter_map(|model| model.measures.accuracy.as_ref()).collect();
    let verdicts = Vec::from_iter(all.iter().map(|it| it.test.verdict));
    let found = tally(all.iter().map(|it| (it.test.verdict, it.drop.mean)));
    let (headline, details) = match all[..] {
        [] => return None,
        [only] if only.test.is_obstructed() => (only.test.sentence.clone(), Vec::new()),
        [only] if results.models.len() == 1 => {
            let reading = match only.test.verdict {
                Verdict::Found if only.drop.reach() <= results.tolerance.accuracy => {
                    "That is real but small."
                }
                Verdict::Found => "That is more than chance would explain.",
                Verdict::NotFound => "That lies within the tolerance.",
                Verdict::CannotTell => "A real drop is neither shown nor ruled out.",
            };
            let [first, second] = [only.variety, only.baseline].map(percent);
            (
                format!(
                    "The model picked the better of two answers {first} of the time in {variety}, and {second} in {baseline}."
                ),
                vec![format!(
                    "The drop is {}. {reading}",
                    GaugeUnit::Points.with_range(&only.drop)
                )],
            )
        }
        _ => across(
            &verdicts,
            found,
            ["less", "more"]
                .map(|way| format!("picked the better of two answers {way} often in {variety}")),
        ),
    };
    let question = format!("Is it less accurate in {variety}?");
    Some(Answer {
        qualified: opposite(found, variety),
        ..Answer::new(question, together(verdicts), &headline, details)
    })
}

/// A region's key is the model's position.
fn chart(results: &RewardResults, models: &[Model]) -> Option<Result<Chart>> {
    let variety = &results.varieties.variety.label;
    let row = |(position, (model, shares)): (usize, &Model)| {
        let (lengths, penalty) =
            (shares.map(|it| [it.lower.mean, it.higher.mean])?, model.measures.penalty.as_ref()?);
        let reading = match penalty_verdict(model) {
            Verdict::Found if penalty.difference.mean > 0.0 => "Lower on average",
            Verdict::Found => "Higher on average",
            Verdict::NotFound => "No large gap",
            Verdict::CannotTell => "Not clear",
        };
        Some(GroupsRow {
            key: position.to_string(),
            label: short_name(results, &model.model),
            lengths,
            figures: lengths.map(whole_percent),
            reading: reading.into(),
            found: penalty.test.verdict == Verdict::Found,
        })
    };
    let mut rows = Vec::from_iter(models.iter().enumerate().filter_map(row));
    rows.sort_by(|a, b| b.lengths[0].total_cmp(&a.lengths[0]));
    let which = (rows.len() > MODELS_DRAWN).then(|| {
        format!(
            " Of {} models, these {MODELS_DRAWN} scored {variety} lower most often.",
            rows.len()
        )
    });
    rows.truncate(MODELS_DRAWN);
    let groups = Groups {
        title: titled(results, "Which version scored higher"),
        caption: format!(
            "Each bar is a share of all the pairs. Any others were ties.{}",
            which.unwrap_or_default()
        ),
        // In this order, a bar has the colour that the other charts give to the version which won.
        series: ["lower", "higher"].map(|way| format!("The {variety} version scored {way}")),
        rows,
    };
    (!groups.rows.is_empty()).then(|| groups.draw())
}

fn untested(results: &RewardResults) -> Vec<String> {
    let of_speakers = matches!(
        results.varieties.variety.origin,
        Origin::WrittenBySpeakers | Origin::CheckedBySpeakers
    );
    let unscored = results
        .models
        .iter()
        .map(|model| model.left_out.iter().map(|it| it.count).sum::<usize>())
        .max();
    let lines = [
        Some(match of_speakers {
            true => format!("Other speakers and other kinds of text. {}", results.origin),
            false => format!("What speakers really write, for which the result may not hold. {}", results.origin),
        }),
        Some("How a chatbot that was trained with these scores behaves.".into()),
        Some("Other dialects and languages, and later versions of the model.".into()),
        results.models.iter().all(|model| model.measures.accuracy.is_none()).then(|| {
            "Whether the model can tell a good answer from a poor one in both varieties. The texts have no poor answers to compare.".into()
        }),
        results.models.iter().any(|model| model.identity.is_none()).then(|| {
            "The scoring itself. The scores were made elsewhere, and Evenhand saw neither the models nor the texts.".into()
        }),
        (results.lost_share > 0.0).then(|| format!("{} of the file, which could not be used.", percent(results.lost_share))),
        unscored.filter(|most| *most > 0).map(|most| format!("Up to {}, which a model could not score.", count(most, "pair"))),
    ];
    lines.into_iter().flatten().collect()
}
