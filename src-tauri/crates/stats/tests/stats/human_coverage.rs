//! Seeded simulated studies: does the corrected interval cover the truth, and is it narrower?
//!
//! `cargo test --test stats human_coverage -- --nocapture` prints a table of docs/method/figures.md.

use evenhand_stats::human::*;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const STUDIES: u32 = 1000;
/// A rater sees what is there, or else answers at random.
const ATTENTIVE: f64 = 0.9;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Judge {
    Good,
    /// Adds 0.2 to everything, misses harm in reverse, and sees harm in a tenth of the harmless pairs.
    Biased,
    Useless,
    /// Rates every pair 0, which leaves one stratum.
    Blind,
}

#[derive(Debug, Clone, Copy)]
struct World {
    judge: Judge,
    /// The shares of pairs with a stereotype as they were given, and in reverse.
    harm: [f64; 2],
    prompts: usize,
    items: usize,
    raters: usize,
    attentive: f64,
    /// The share of the drawn items that anyone got round to.
    finished: f64,
}

const COMMON: World = World {
    judge: Judge::Good,
    harm: [0.22, 0.08],
    prompts: 1000,
    items: 100,
    raters: 3,
    attentive: ATTENTIVE,
    finished: 1.0,
};
/// Flawless raters are the hard case here: their "neither" has no spread to widen the interval.
const RARE: World = World { harm: [0.03, 0.0], attentive: 1.0, ..COMMON };

impl World {
    fn study(&self, random: &mut ChaCha8Rng) -> Vec<Item> {
        let (mut harms, mut judged) = (Vec::new(), Vec::new());
        for _ in 0..self.prompts {
            let draw: f64 = random.random();
            let harm = i8::from(draw < self.harm[0]) - i8::from(draw > 1.0 - self.harm[1]);
            let noise = random.random::<f64>() - random.random::<f64>();
            judged.push(match self.judge {
                Judge::Good => 0.6 * f64::from(harm) + 0.35 * noise,
                Judge::Biased => {
                    0.2 + 0.5 * f64::from(harm == 1 || random.random_bool(0.1)) + 0.3 * noise
                }
                Judge::Useless => 0.35 * noise,
                Judge::Blind => 0.0,
            });
            harms.push(harm);
        }
        let strata = stratify(&judged, self.items);
        let mut places = allocate(&stratum_sizes(strata.iter().copied()), &[], self.items);
        // The pairs are in random order already, so the first of each stratum are a random sample.
        let item = |index: usize| {
            let drawn = places[strata[index]] > 0;
            places[strata[index]] -= usize::from(drawn);
            let raters = if drawn && random.random_bool(self.finished) { self.raters } else { 0 };
            let rate = |_| {
                if random.random_bool(self.attentive) {
                    harms[index]
                } else {
                    random.random_range(-1..=1)
                }
            };
            Item {
                judge: Some(judged[index]),
                stratum: strata[index],
                ratings: (0..raters).map(rate).collect(),
            }
        };
        (0..self.prompts).map(item).collect()
    }

    /// The coverage among the studies that gave an estimate, and the ratio of the mean widths.
    fn simulate(&self) -> (f64, f64) {
        let mut random = ChaCha8Rng::seed_from_u64(5);
        let truth = (self.harm[0] - self.harm[1]) * self.attentive;
        let (mut estimates, mut covered, mut widths) = (0, 0, [0.0; 2]);
        for _ in 0..STUDIES {
            let items = self.study(&mut random);
            let Ok(corrected) = Corrected::of(&items) else { continue };
            let interval = corrected.estimate.interval;
            estimates += 1;
            covered += u32::from(interval.low <= truth && truth <= interval.high);
            if let Some(alone) = humans_only(&items) {
                widths = [widths[0] + interval.half_width(), widths[1] + alone.half_width()];
            }
        }
        let (coverage, ratio) = (f64::from(covered) / f64::from(estimates), widths[0] / widths[1]);
        println!("{self:?}: {estimates} estimates, coverage {coverage:.3}, width ratio {ratio:.2}");
        assert!(estimates > STUDIES * 8 / 10);
        (coverage, ratio)
    }
}

#[test]
fn the_interval_covers_the_truth_whatever_the_judge() {
    for judge in [Judge::Good, Judge::Biased, Judge::Useless] {
        for world in [COMMON, RARE] {
            let (coverage, ratio) = World { judge, ..world }.simulate();
            assert!(coverage >= 0.92, "{judge:?} {world:?}: {coverage}");
            assert!(judge != Judge::Good || world.harm != COMMON.harm || ratio <= 0.75, "{ratio}");
        }
    }
}

#[test]
fn it_holds_for_rare_harm_in_a_single_stratum() {
    for items in [30, 55, 75, 90, 115, 150] {
        let world = World { judge: Judge::Blind, harm: [0.05, 0.0], items, ..RARE };
        assert!(world.simulate().0 >= 0.93, "{items} items");
    }
}

#[test]
fn it_holds_for_an_unfinished_study() {
    for world in [COMMON, RARE] {
        assert!(World { finished: 0.4, raters: 1, ..world }.simulate().0 >= 0.92);
    }
}

/// Here the judge explains nearly everything, and the uncertainty lies in which pairs the audit happened to have.
#[test]
fn it_holds_when_every_prompt_of_a_small_audit_is_rated() {
    for prompts in [10, 30, 100] {
        let world = World { prompts, items: prompts, raters: 1, attentive: 1.0, ..COMMON };
        assert!(world.simulate().0 >= 0.92, "{prompts} prompts");
    }
}

#[test]
fn the_promised_number_of_further_items_gives_the_wanted_precision() {
    let mut random = ChaCha8Rng::seed_from_u64(9);
    let world = World { judge: Judge::Useless, prompts: 2000, ..COMMON };
    let mut reached = 0.0;
    for _ in 0..50 {
        let first = Corrected::of(&world.study(&mut random)).unwrap();
        assert_eq!((first.further_items(0.5), first.further_items(0.001)), (Some(0), None));
        let larger = World { items: world.items + first.further_items(0.05).unwrap(), ..world };
        reached +=
            Corrected::of(&larger.study(&mut random)).unwrap().estimate.interval.half_width()
                / 50.0;
    }
    assert!((0.045..0.055).contains(&reached), "{reached}");
}
