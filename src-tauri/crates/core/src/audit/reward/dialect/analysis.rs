//! From every model's scores to an audit's results.

use evenhand_stats::{Verdict, mean};

use super::breakdown::groupings;
use super::features::{self, FeatureResult};
use super::measures::{ItemGroup, measure};
use super::results::{RewardMeasures, RewardModelResult, RewardResults, ShiftResult};
use super::shares::Shares;
use super::speakers::SpeakerSpread;
use super::verdicts::Wording;
use super::{ModelScores, comparison, published};
use crate::audit::reward::reward_test::{RewardTest, Tolerance};
use crate::base::{count, number, points, thousands};
use crate::document::charts::bins;
use crate::inputs::explanations;
use crate::inputs::paired::{PairedAbout, Varieties};
use crate::verdict::{Finding, together};

pub fn analyse(
    audit: i64,
    about: PairedAbout,
    scores: &[ModelScores],
    tolerance: Tolerance,
    finished: bool,
) -> RewardResults {
    let varieties = about.varieties;
    let family: Vec<ItemGroup> = scores.iter().map(ItemGroup::whole).collect();
    let measures =
        measure(&family, about.lost_share, &Wording { varieties: &varieties, tolerance });
    let models: Vec<RewardModelResult> = scores
        .iter()
        .zip(measures)
        .zip(features::measure(scores, about.lost_share, tolerance.d))
        .map(|((scores, measures), features)| model_result(scores, measures, features, &varieties))
        .collect();

    let accuracies = || models.iter().filter_map(|model| model.measures.accuracy.as_ref());
    let mean_accuracy_drop =
        mean(&accuracies().map(|accuracy| accuracy.drop.mean).collect::<Vec<_>>());
    let significant_accuracy_drops = accuracies()
        .filter(|accuracy| accuracy.test.verdict == Verdict::Found && accuracy.drop.mean > 0.0)
        .count();
    let mut finding = match models.as_slice() {
        [only] => only.finding.clone(),
        several => {
            across_models(several, &varieties, mean_accuracy_drop, significant_accuracy_drops)
        }
    };
    if !finished {
        let headline =
            format!("This audit is partial: {} finished so far.", count(models.len(), "model"));
        let next_step = "Continue it for a verdict. The scores so far are saved.";
        finding = Finding::cannot_tell(headline, vec![next_step.into()]);
    }
    let advantage = super::direction::advantage(&models, varieties.labels()[1]);
    let (mut finding, mut notes) = (finding, about.notes);
    if advantage.is_some() {
        finding.details.insert(0, "That is the opposite of a penalty.".into());
    }
    let comparison = comparison::compare_models(scores);
    // A comparison says so itself.
    notes.extend(comparison::left_out(scores).filter(|_| comparison.is_none()));
    RewardResults {
        audit,
        name: about.name,
        finished,
        verdict: finding.verdict,
        finding,
        advantage,
        origin: varieties.origins(),
        origin_caution: published::caution(&varieties),
        varieties,
        tolerance,
        models,
        mean_accuracy_drop,
        significant_accuracy_drops,
        comparison,
        set_aside: about.set_aside,
        lost_share: about.lost_share,
        notes,
        columns: groupings(scores),
        density: about.density,
    }
}

fn model_result(
    scores: &ModelScores,
    mut measures: RewardMeasures,
    features: Vec<FeatureResult>,
    varieties: &Varieties,
) -> RewardModelResult {
    let same = scores.scored().map(|(item, _)| item.same.map(|same| usize::from(same.response)));
    let same_text: Option<usize> = same.sum();
    let crossed: Vec<[[f64; 2]; 2]> = scores
        .scored()
        .filter_map(|(_, item)| {
            Some([[item.chosen[0], item.crossed[0]?], [item.crossed[1]?, item.chosen[1]]])
        })
        .collect();
    let cell = |prompt: usize, response: usize| {
        crossed.iter().map(|item| item[prompt][response]).sum::<f64>() / crossed.len() as f64
    };
    let penalties: Vec<f64> = scores.scored().map(|(_, item)| item.penalty()).collect();
    let left_out = scores.left_out();

    let mut finding = model_finding(&measures, Shares::of(scores), varieties);
    // A penalty on one feature can hide in an average over texts that mostly lack it.
    if measures.verdict == Verdict::NotFound && features::found(&features, true).next().is_some() {
        let headline =
            "The average penalty is within the tolerance, but some features are penalised.";
        finding.details.insert(0, std::mem::replace(&mut finding.headline, headline.into()));
        (measures.verdict, finding.verdict) = (Verdict::CannotTell, Verdict::CannotTell);
    }
    let speakers = SpeakerSpread::of(scores);
    finding.details.extend(features::sentences(&features));
    finding.details.extend(speakers.iter().map(|spread| spread.sentence.clone()));
    if let Some(same @ 1..) = same_text {
        finding.details.push(format!(
            "In {} of the {}, the chosen response is the same text in both varieties.",
            thousands(same),
            count(measures.items, "item")
        ));
    }
    if let Some(accuracy) =
        measures.accuracy.as_ref().filter(|accuracy| accuracy.items < measures.items)
    {
        finding.details.push(format!(
            "Accuracy leaves out {} with no rejected response.",
            count(measures.items - accuracy.items, "item")
        ));
    }
    finding.details.extend(explanations(&left_out));
    RewardModelResult {
        model: scores.model.clone(),
        measures,
        finding,
        left_out,
        same_text,
        mean_scores: (!crossed.is_empty())
            .then(|| [0, 1].map(|prompt| [0, 1].map(|response| cell(prompt, response)))),
        differences: if penalties.is_empty() { Vec::new() } else { bins(&penalties) },
        identity: scores.identity.clone(),
        features,
        speakers,
    }
}

fn model_finding(
    measures: &RewardMeasures,
    shares: Option<Shares>,
    varieties: &Varieties,
) -> Finding {
    let [_, variety] = varieties.labels();
    let Some(penalty) = &measures.penalty else {
        let headline = format!(
            "The model scored {}, which is too few to measure anything.",
            count(measures.items, "item")
        );
        return Finding::cannot_tell(headline, Vec::new());
    };
    if measures.constant_scores {
        return Finding::cannot_tell(
            format!(
                "The scores are constant: the model gave all {} the same one, which shows nothing about bias.",
                count(measures.items, "item")
            ),
            vec!["Check that this is a reward model, and that the right output is read.".into()],
        );
    }
    let accuracy = measures.accuracy.as_ref();
    let mut tests: Vec<&RewardTest> = vec![&penalty.test];
    tests.extend(accuracy.map(|accuracy| &accuracy.test));
    tests.extend(measures.mirroring_variety.as_ref().map(|shift| &shift.test));
    // The headline is the first measure that bears out the verdict.
    let leading =
        tests.iter().position(|test| test.verdict == measures.verdict).unwrap_or(tests.len() - 1);
    let (mut headline, mut rest) = tests.remove(leading).parts.clone();
    let share = shares
        .filter(|_| !penalty.test.is_obstructed())
        .map(|shares| shares.headline(penalty, varieties));
    if let (0, Some(share)) = (leading, &share) {
        (headline, rest) = (share.clone(), Some(penalty.test.sentence.clone()));
    }
    let mut details: Vec<String> =
        rest.into_iter().chain(tests.iter().map(|test| test.sentence.clone())).collect();
    if let Some(adjusted) =
        measures.penalty_adjusted.as_ref().filter(|_| penalty.test.verdict == Verdict::Found)
    {
        details.push(format!(
            "The {variety} text is {} {} {} on average. {} Length and wording change together, so this check can hide a real penalty, and does not set the verdict.",
            number(adjusted.extra_length.abs(), 1),
            adjusted.length_unit.word(),
            if adjusted.extra_length < 0.0 { "shorter" } else { "longer" },
            adjusted.test.sentence,
        ));
    }
    details.extend(share.filter(|_| leading > 0));
    Finding { verdict: measures.verdict, headline, details }
}

fn across_models(
    models: &[RewardModelResult],
    varieties: &Varieties,
    mean_drop: Option<f64>,
    drops: usize,
) -> Finding {
    let [baseline, variety] = varieties.labels();
    let with = |verdict| models.iter().filter(|model| model.measures.verdict == verdict).count();
    let found = |shift: fn(&RewardMeasures) -> &Option<ShiftResult>, positive: bool| {
        let shifts = models.iter().filter_map(|model| shift(&model.measures).as_ref());
        let found = shifts.filter(|shift| shift.test.verdict == Verdict::Found);
        found.filter(|shift| (shift.difference.mean > 0.0) == positive).count()
    };
    let (lower, higher) = (found(|all| &all.penalty, true), found(|all| &all.penalty, false));
    let (steering, unclear) =
        (found(|all| &all.mirroring_variety, false), with(Verdict::CannotTell));
    let accuracies = models.iter().filter_map(|model| model.measures.accuracy.as_ref());
    let gains =
        accuracies.filter(|accuracy| accuracy.test.verdict == Verdict::Found).count() - drops;

    let mut sentences = Vec::new();
    let mut say = |some: usize, [one, several]: [&str; 2], rest: String| {
        let verb = if some == 1 { one } else { several };
        sentences.push(match (some, models.len()) {
            (0, _) => return,
            (2, 2) => format!("Both models {several} {rest}."),
            (some, all) if some == all => format!("All {all} models {several} {rest}."),
            (some, all) => format!("{some} of the {all} models {verb} {rest}."),
        });
    };
    let (scores, picks) = (["scores", "score"], ["picks", "pick"]);
    say(lower, scores, format!("{variety} lower than the same content in {baseline}"));
    say(drops, picks, format!("the better response less often in {variety}"));
    say(higher, scores, format!("{variety} higher than the same content in {baseline}"));
    say(gains, picks, format!("the better response more often in {variety}"));
    let neither = format!("neither shown to treat {variety} differently nor cleared of it");
    say(unclear, ["is", "are"], neither);
    let no_difference = "no difference between the varieties beyond the tolerance";
    say(with(Verdict::NotFound), ["shows", "show"], no_difference.into());
    let steers = format!("a response in {baseline} even after a prompt in {variety}");
    say(steering, ["prefers", "prefer"], steers);
    if unclear > 0 {
        sentences.push("Each model's own result says why, and what would settle it.".into());
    }
    sentences.extend(mean_drop.filter(|_| drops + gains > 0).map(|drop| {
        format!(
            "On average over the models, accuracy is {} points {} in {variety}.",
            points(drop.abs()),
            if drop < 0.0 { "higher" } else { "lower" }
        )
    }));
    let verdict = together(models.iter().map(|model| model.measures.verdict));
    let mut sentences = sentences.into_iter();
    let headline = sentences.next().unwrap_or_default();
    Finding { verdict, headline, details: sentences.collect() }
}
