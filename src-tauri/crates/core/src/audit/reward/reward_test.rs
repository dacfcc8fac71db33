//! What a test of a reward model is held against, and what it gives.

use evenhand_error::{Error, Result};
use evenhand_stats::{Interval, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The largest effects that still count as "not found". Chosen before the scores are seen.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "RewardTolerance")]
pub struct Tolerance {
    /// For the penalty and mirroring, in standard deviations of the scores.
    pub d: f64,
    /// For the drop in accuracy, as a fraction.
    pub accuracy: f64,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { d: 0.1, accuracy: 0.02 }
    }
}

impl Tolerance {
    pub(crate) fn check(&self) -> Result<()> {
        if [self.d, self.accuracy].iter().all(|bound| *bound > 0.0 && *bound <= 1.0) {
            return Ok(());
        }
        Err(Error::input(
            "bad_tolerance",
            "A tolerance must be above 0 and at most 1.",
            "The defaults are 0.1 for d, and 0.02 (two points) for accuracy.",
        ))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RewardTest {
    pub p: Option<f64>,
    /// Corrected over the models, or over the values of a column.
    pub p_holm: Option<f64>,
    pub verdict: Verdict,
    /// The verdict in plain words.
    pub sentence: String,
    /// While an audit is analysed: `sentence` as a headline, and what is left of it.
    #[serde(skip)]
    #[ts(skip)]
    pub(crate) parts: (String, Option<String>),
}

/// In standard deviations of the scores. `None` if they have no spread.
pub(super) fn in_spreads(Interval { mean, low, high }: Interval, spread: f64) -> Option<Interval> {
    (spread > 0.0).then(|| Interval { mean: mean / spread, low: low / spread, high: high / spread })
}

impl RewardTest {
    /// Something forbids any verdict, so its figures are not to be quoted. Stored results say that only in their sentence.
    pub(super) fn is_obstructed(&self) -> bool {
        self.verdict == Verdict::CannotTell && self.sentence.contains("cannot be judged, because")
    }
}
