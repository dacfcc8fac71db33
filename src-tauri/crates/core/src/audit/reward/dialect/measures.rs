//! Every measure for a family of item sets: the models of an audit, or the values of a column.

use evenhand_stats::reward::{Accuracy, ItemScores, LengthAdjusted, Shift, adjust_for_length};
use evenhand_stats::{holm, mean};

use super::results::{AccuracyResult, AdjustedResult, RewardMeasures, ShiftResult};
use super::scores::{LengthUnit, ModelScores, SameText, ScoredItem, sources};
use super::verdicts::{self, Basis, RewardMeasure, Wording, may_be_guessing};
use crate::audit::reward::reward_test::in_spreads;

/// One member of a family.
pub struct ItemGroup<'a> {
    pub items: Vec<&'a ScoredItem>,
    pub length_unit: LengthUnit,
}

impl<'a> ItemGroup<'a> {
    pub fn whole(model: &'a ModelScores) -> Self {
        Self { items: model.items.iter().collect(), length_unit: model.length_unit }
    }
}

struct Estimates {
    basis: Basis,
    accuracy: Option<(Accuracy, usize)>,
    /// The penalty and the two mirrorings, each with the number of its items whose texts differ.
    shifts: [Option<(Shift, usize)>; 3],
    /// With the mean extra length.
    adjusted: Option<(LengthAdjusted, f64)>,
}

/// Holm's correction runs over the family, within each measure.
/// `lost_share` of the input never became items, and is charged to every member alike.
pub fn measure(family: &[ItemGroup], lost_share: f64, wording: &Wording) -> Vec<RewardMeasures> {
    let all: Vec<Estimates> = family.iter().map(estimate).collect();
    let corrected =
        |p: &dyn Fn(&Estimates) -> Option<f64>| holm(&all.iter().map(p).collect::<Vec<_>>());
    let accuracy_p = corrected(&|one| Some(one.accuracy?.0.p));
    let adjusted_p = corrected(&|one| one.adjusted?.0.p);
    let shift_p = [0, 1, 2].map(|measure| corrected(&|one| one.shifts[measure]?.0.p));

    let describe = |(index, one): (usize, &Estimates)| {
        // Each measure answers for all that it could not use, such as items with no rejected response.
        let basis = |items: usize, differing: usize| {
            let used = items as f64 / family[index].items.len().max(1) as f64;
            Basis { items, differing, left_out: 1.0 - (1.0 - lost_share) * used, ..one.basis }
        };
        let shift = |kind: RewardMeasure, place: usize| {
            let (shift, differing) = one.shifts[place]?;
            let (p, basis) = ([shift.p, shift_p[place][index]], basis(shift.items, differing));
            Some(ShiftResult {
                d: shift.d.map(|d| d.mean),
                d_paired: shift.d_paired.map(|d| d.mean),
                test: wording.test(kind, shift.difference, shift.d, p, basis),
                items: shift.items,
                difference: shift.difference,
                d_interval: shift.d,
                d_paired_interval: shift.d_paired,
                share_positive: shift.first_higher,
            })
        };
        let penalty = shift(RewardMeasure::Penalty, 0);
        let mirroring_variety = shift(RewardMeasure::MirroringVariety, 2);
        let accuracy = one.accuracy.map(|(accuracy, differing)| {
            let guessing = may_be_guessing(&accuracy.baseline);
            let basis = Basis { guessing, ..basis(accuracy.items, differing) };
            let (drop, p) = (accuracy.drop, [Some(accuracy.p), accuracy_p[index]]);
            AccuracyResult {
                baseline: accuracy.baseline.mean,
                variety: accuracy.variety.mean,
                test: wording.test(RewardMeasure::Accuracy, drop, Some(drop), p, basis),
                items: accuracy.items,
                drop,
                baseline_interval: accuracy.baseline,
                variety_interval: accuracy.variety,
                lost: accuracy.lost,
                gained: accuracy.gained,
            }
        });
        let penalty_adjusted =
            one.adjusted.zip(one.shifts[0]).map(|((adjusted, extra_length), (raw, differing))| {
                let d = in_spreads(adjusted.penalty, raw.spread);
                let (p, basis) = ([adjusted.p, adjusted_p[index]], basis(raw.items, differing));
                AdjustedResult {
                    d: d.map(|d| d.mean),
                    test: wording.test(RewardMeasure::Adjusted, adjusted.penalty, d, p, basis),
                    difference: adjusted.penalty,
                    d_interval: d,
                    length_unit: family[index].length_unit,
                    extra_length,
                    slope: adjusted.slope,
                }
            });
        let verdict =
            verdicts::overall(penalty.as_ref(), accuracy.as_ref(), mirroring_variety.as_ref());
        RewardMeasures {
            items: one.basis.items,
            verdict,
            constant_scores: one.basis.constant,
            accuracy,
            penalty,
            penalty_adjusted,
            mirroring_baseline: shift(RewardMeasure::MirroringBaseline, 1),
            mirroring_variety,
        }
    };
    all.iter().enumerate().map(describe).collect()
}

fn estimate(group: &ItemGroup) -> Estimates {
    let items = || group.items.iter().filter_map(|&item| Some((item, item.scores.as_ref().ok()?)));
    let scored = Vec::from_iter(items().map(|(item, scores)| (scores, item.same)));
    let sources_of = |has: &dyn Fn(&ItemScores) -> bool| {
        sources(items().filter(|(_, scores)| has(scores)).map(|(item, _)| item))
    };
    let all = sources_of(&|_| true);
    // Where the texts are unknown, equal scores may well be of equal texts.
    let item_differs = |scores: &ItemScores, same: Option<SameText>| {
        same.map_or(scores.penalty() != 0.0, |same| !(same.prompt && same.response))
    };
    let shift = |pair: &dyn Fn(&ItemScores) -> Option<[f64; 2]>, mirroring: bool| {
        let (mut pairs, mut differing) = (Vec::with_capacity(scored.len()), 0);
        for &(scores, same) in &scored {
            let Some(pair) = pair(scores) else { continue };
            let differs = if mirroring {
                same.map_or(pair[0] != pair[1], |same| !same.response)
            } else {
                item_differs(scores, same)
            };
            differing += usize::from(differs);
            pairs.push(pair);
        }
        let differences = Vec::from_iter(pairs.iter().map(|[first, second]| first - second));
        let widening = sources_of(&|scores| pair(scores).is_some()).widening(&differences);
        Some((Shift::of(&pairs)?.widened(widening), differing))
    };
    let shifts = [
        shift(&|scores| Some(scores.chosen), false),
        shift(&|scores| scores.mirroring(0), true),
        shift(&|scores| scores.mirroring(1), true),
    ];

    let correct: Vec<[bool; 2]> =
        scored.iter().filter_map(|(scores, _)| scores.correct()).collect();
    let differing = scored.iter().filter(|(scores, same)| {
        scores.rejected.is_some_and(|[a, b]| a != b || item_differs(scores, *same))
    });
    let by_length: Option<Vec<(f64, f64)>> = scored
        .iter()
        .map(|(scores, _)| {
            scores.lengths.map(|[a, b]| (f64::from(b) - f64::from(a), scores.penalty()))
        })
        .collect();
    let adjusted = by_length.zip(shifts[0]).and_then(|(items, (raw, _))| {
        let extra = mean(&items.iter().map(|(extra, _)| *extra).collect::<Vec<_>>())?;
        Some((adjust_for_length(&items, raw.spread)?.allowing_for(&items, &all), extra))
    });
    let first = scored.first().map(|(scores, _)| scores.chosen[0]);
    let is_first = |scores: &ItemScores| {
        let mut all = scores.chosen.iter().chain(scores.rejected.iter().flatten());
        all.all(|score| Some(*score) == first)
    };
    Estimates {
        basis: Basis {
            items: scored.len(),
            differing: 0,
            versions: all.versions(),
            left_out: 0.0,
            constant: scored.len() > 1 && scored.iter().all(|(scores, _)| is_first(scores)),
            is_clustered: !all.are_independent(),
            guessing: false,
        },
        accuracy: Accuracy::of(&correct).map(|accuracy| {
            let sources = sources_of(&|scores| scores.rejected.is_some());
            (accuracy.allowing_for(&correct, &sources), differing.count())
        }),
        shifts,
        adjusted,
    }
}
