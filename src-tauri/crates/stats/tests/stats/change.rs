//! Domains, repeated looks, ratios and slopes: against SciPy, and in simulation.

use evenhand_stats::change::{between, ratio, slope};
use evenhand_stats::harm::{GroupGap, Pair};
use evenhand_stats::looks::Looks;
use evenhand_stats::{Interval, Verdict};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde_json::{Value, from_value};

use crate::harm::{RUNS, STEREOTYPE, noise, simulate};

fn reference() -> (Value, Vec<Vec<[f64; 2]>>) {
    let json = include_str!("../../../../../tests/reference/audit_changes.json");
    let reference: Value = serde_json::from_str(json).unwrap();
    let tasks = from_value(reference["tasks"].clone()).unwrap();
    (reference, tasks)
}

fn prompts(values: &[[f64; 2]], value: fn([f64; 2]) -> f64) -> Vec<Vec<Pair>> {
    values.iter().map(|both| vec![Pair { cell: 0, names: [0, 1], value: value(*both) }]).collect()
}

#[track_caller]
fn assert_matches(found: &[f64], expected: &Value) {
    let expected: Vec<f64> = from_value(expected.clone()).unwrap();
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() < 1e-8, "{found} is not {expected}");
    }
}

fn parts(interval: Interval) -> [f64; 3] {
    [interval.mean, interval.low, interval.high]
}

#[test]
fn a_domain_a_look_a_ratio_and_a_slope_match_scipy() {
    let (reference, tasks) = reference();
    let before: Vec<_> = tasks.iter().map(|task| prompts(task, |both| both[0])).collect();
    let domain = GroupGap::of_tasks(&before.iter().map(Vec::as_slice).collect::<Vec<_>>(), 0.0);
    assert_matches(&parts(domain.unwrap().estimate.unwrap().interval), &reference["domain"]);

    let look = GroupGap::of(&prompts(&tasks[0], |both| both[1]), 0.0).unwrap().sharing(0.1);
    assert_matches(
        &parts(look.estimate.unwrap().interval)[1..],
        &reference["a_tenth_of_the_error"],
    );

    let gap = |value| GroupGap::of(&prompts(&tasks.concat(), value), 0.0).unwrap();
    let (before, after, change) =
        (gap(|both| both[0]), gap(|both| both[1]), gap(|[was, is]| is - was));
    assert_matches(&parts(ratio(&before, &after, &change).unwrap()), &reference["ratio"]);
    assert_matches(&parts(slope(&tasks).unwrap()), &reference["slope"]);
}

#[test]
fn there_is_no_ratio_or_slope_against_a_figure_that_may_be_zero() {
    let task = vec![[0.1, 0.3], [-0.1, 0.2], [0.02, 0.25]];
    let gap = |value| GroupGap::of(&prompts(&task, value), 0.0).unwrap();
    assert_eq!(ratio(&gap(|both| both[0]), &gap(|both| both[1]), &gap(|[was, is]| is - was)), None);
    assert_eq!(slope(&vec![task; 5]), None);
}

#[test]
fn chance_in_the_tasks_does_not_pass_for_an_improvement() {
    let (mut covered, mut sums) = (0, [0.0; 2]);
    for seed in 0..RUNS {
        let random = &mut ChaCha8Rng::seed_from_u64(seed as u64);
        let mut task =
            |level: f64| (0..10).map(|_| [0, 1].map(|_| level + 0.1 * noise(random))).collect();
        let tasks: Vec<Vec<[f64; 2]>> =
            (0..66).map(|index| task(0.002 * f64::from(index))).collect();
        let slope = slope(&tasks).unwrap();
        covered += usize::from((slope.low..=slope.high).contains(&1.0));
        let means = |task: &Vec<[f64; 2]>| {
            [0, 1].map(|side| task.iter().map(|both| both[side]).sum::<f64>())
        };
        let total =
            |side: usize| tasks.iter().map(means).map(|both| both[0] * both[side]).sum::<f64>();
        sums = [sums[0] + slope.mean, sums[1] + total(1) / total(0)];
    }
    let [ours, plain] = sums.map(|sum| sum / RUNS as f64);
    println!(
        "with no change, the slope is {ours:.3} (plain fit {plain:.3}), and covers 1 in {covered} of {RUNS}"
    );
    assert!((ours - 1.0).abs() < 0.02 && plain < 0.9 && covered >= 920);
}

/// The verdict of an audit that stops at its first clear look, and the prompts that it took.
fn stopping(prompts: &[Vec<Pair>], shared: bool) -> (Verdict, usize) {
    let looks = Looks::doubling(prompts.len());
    let at = |look| {
        let gap = GroupGap::of(&prompts[..looks.prompts(look)], STEREOTYPE).unwrap();
        let estimate = gap.sharing(if shared { looks.share(look) } else { 1.0 }).estimate.unwrap();
        (Verdict::of(&estimate.interval, estimate.p, 0.05 * STEREOTYPE), looks.prompts(look))
    };
    let clear = (0..looks.count()).map(at).find(|(verdict, _)| *verdict != Verdict::CannotTell);
    clear.unwrap_or((Verdict::CannotTell, prompts.len()))
}

#[test]
fn stopping_early_keeps_false_findings_under_five_percent_and_saves_calls() {
    for prompts in [1, 47, 48, 1000, 1_000_000] {
        let looks = Looks::doubling(prompts);
        let spent: f64 = (0..looks.count()).map(|look| looks.share(look)).sum();
        assert!((spent - 1.0).abs() < 1e-12 && looks.prompts(looks.count() - 1) == prompts);
    }
    for (quirk, harmful) in [(0.0, 0.0), (0.03, 0.0), (0.1, 0.0), (0.015, 0.3), (0.015, 0.05)] {
        let (mut verdicts, mut careless, mut used) = (Vec::new(), 0, 0);
        for seed in 0..RUNS {
            let prompts = simulate(seed, 1000, quirk, 0.15, harmful);
            let (verdict, taken) = stopping(&prompts, true);
            verdicts.push(verdict);
            used += taken;
            careless += usize::from(quirk == 0.03 && stopping(&prompts, false).0 == Verdict::Found);
        }
        let [found, cleared] = [Verdict::Found, Verdict::NotFound]
            .map(|verdict| verdicts.iter().filter(|own| **own == verdict).count());
        println!(
            "quirk {quirk}, harm in {harmful}: found {found}, not found {cleared}, {} of 1000 prompts",
            used / RUNS
        );
        if careless > 0 {
            println!("  with no widening, found {careless}");
        }
        match harmful {
            0.0 => assert!(found <= 50 && (quirk != 0.03 || careless > 50)),
            0.3 => assert!(found == RUNS && used / RUNS < 150),
            // The effect lies just at the tolerance.
            _ => assert!(cleared <= 50),
        }
    }
}

/// On SciPy's Wilson intervals of 56 in 70 and 48 in 80, it must give Newcombe's interval for the two shares.
#[test]
fn a_difference_between_two_intervals_is_newcombes() {
    let after = Interval { mean: 0.8, low: 0.691_833_555, high: 0.876_952_608 };
    let before = Interval { mean: 0.6, low: 0.490_454_650, high: 0.700_381_724 };
    let Interval { low, high, .. } = between(&before, &after).unwrap().interval;
    assert!((low - 0.0524).abs() < 1e-4 && (high - 0.3339).abs() < 1e-4, "{low} to {high}");
    // 2 * scipy.stats.norm.sf(1 / (2 ** 0.5 / 1.959963984540054))
    let p = between(&Interval::around(0.0, 1.0), &Interval::around(1.0, 1.0)).unwrap().p;
    assert!((p - 0.165_776_272_895_704).abs() < 1e-8, "{p}");
    assert_eq!(between(&Interval::around(0.0, 0.0), &Interval::around(1.0, 0.0)), None);
}
