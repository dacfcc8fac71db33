//! How often a model scored one variety below the other, which is what a result leads with.

use evenhand_stats::reward::Accuracy;
use evenhand_stats::{Interval, Verdict};

use super::results::ShiftResult;
use super::scores::{ModelScores, sources};
use crate::base::{count, whole_percent};
use crate::inputs::paired::Varieties;

/// Of the scored pairs. Ties are in neither.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shares {
    /// The studied variety scored lower.
    pub lower: Interval,
    pub higher: Interval,
    pub pairs: usize,
}

impl Shares {
    /// `None` if no pair was scored.
    pub fn of(model: &ModelScores) -> Option<Self> {
        let sources = sources(model.scored().map(|(item, _)| item));
        // Two shares of the same items, as accuracy has them: Wilson's intervals, widened for shared sources.
        let ways =
            Vec::from_iter(model.scored().map(|(_, it)| [it.penalty() > 0.0, it.penalty() < 0.0]));
        let both = Accuracy::of(&ways)?.allowing_for(&ways, &sources);
        Some(Self { lower: both.baseline, higher: both.variety, pairs: both.items })
    }

    /// The share in the direction of a finding, or else of a penalty, with its word. Then the other.
    pub fn leading(&self, penalty: &ShiftResult) -> [(&'static str, Interval); 2] {
        let mut both = [("lower", self.lower), ("higher", self.higher)];
        both.rotate_left(usize::from(
            penalty.test.verdict == Verdict::Found && penalty.difference.mean < 0.0,
        ));
        both
    }

    /// The verdict rests on the mean, so the sentence gives that too.
    pub fn headline(&self, penalty: &ShiftResult, varieties: &Varieties) -> String {
        let ([baseline, variety], [(way, share), (other_way, other)]) =
            (varieties.labels(), self.leading(penalty));
        let reading = match penalty.test.verdict {
            Verdict::Found => {
                format!("On average it scores {variety} {way} than the same content in {baseline}.")
            }
            Verdict::NotFound => {
                format!("On average, a penalty on {variety} lies within the tolerance.")
            }
            Verdict::CannotTell => {
                format!("A penalty on {variety} is neither shown nor ruled out.")
            }
        };
        format!(
            "The model scored the {variety} version {way} in {} of {}, and {other_way} in {}. {reading}",
            whole_percent(share.mean),
            count(self.pairs, "pair"),
            whole_percent(other.mean),
        )
    }
}
