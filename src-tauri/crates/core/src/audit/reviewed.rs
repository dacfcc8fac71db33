//! A stored audit of any kind, as a reviewer reads, records and repeats it.

use async_trait::async_trait;
use evenhand_error::{Error, Result};
use evenhand_stats::{Interval, Verdict};

use super::deck::Deck;
use crate::base::{number, percent, points};
use crate::document::{Brief, Report};
use crate::project::{Labels, Workspace};

#[async_trait]
pub(crate) trait Reviewed: Send + Sync {
    async fn brief(&self) -> Result<Brief>;

    /// What follows the memo in the full report.
    async fn report(&self) -> Result<Report>;

    /// With no subject, its first.
    async fn deck(&self, subject: Option<&str>) -> Result<Box<dyn Deck>>;

    /// What it audited, until the reviewer calls that something else.
    async fn system(&self) -> Result<String>;

    async fn provenance(&self) -> Result<Provenance>;

    /// Stores whatever of its results is still worked out on each reading, so that a sign-off covers it.
    async fn settle(&self) -> Result<()> {
        Ok(())
    }

    /// Its figures, with those of `wanted` that it can read from its texts but did not list.
    async fn gauges(&self, wanted: &[Gauge]) -> Result<Vec<Gauge>>;

    /// Runs a new audit with the same settings on the models as they are now, and returns its number.
    async fn run_again(&self, work: &Workspace, labels: &Labels, send_private: bool)
    -> Result<i64>;
}

/// What an outside auditor needs to know of how a result came about.
pub(crate) struct Provenance {
    /// Each under its role, as its server or its files named it.
    pub models: Vec<String>,
    pub prompts: String,
    /// `None` once the texts are erased.
    pub prompts_hash: Option<String>,
    pub settings: Vec<(String, String)>,
}

/// A gap that can be followed from one audit of a system to the next.
#[derive(Debug, Clone)]
pub(crate) struct Gauge {
    /// The contrast or the model, as the explorer names it.
    pub subject: String,
    /// Equal in two audits only if the figures are on one scale.
    pub id: String,
    /// The explorer's measure, if it has one for this.
    pub measure: Option<String>,
    pub label: String,
    /// Says which way is above 0.
    pub axis: String,
    pub unit: GaugeUnit,
    pub gap: Interval,
    /// Each group's own figure, in words.
    pub figures: Option<String>,
    pub found: bool,
    /// What could have made the gap look smaller than it is: the clause that completes "because".
    pub doubt: Option<String>,
    pub is_of_judge: bool,
    /// Of a word or a phrase, with the number that it was picked from.
    pub words: Option<(Vec<String>, usize)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum GaugeUnit {
    Points,
    Percent,
    Number,
}

impl GaugeUnit {
    pub fn figure(self, value: f64) -> String {
        match self {
            Self::Points => format!("{} points", points(value)),
            Self::Percent => percent(value),
            Self::Number => number(value, 2),
        }
    }

    /// A reward model's average gap in words. It is given in spreads of the scores, as is the tolerance.
    pub fn average_gap(gap: &Interval, verdict: Verdict, tolerance: f64) -> String {
        let size = if gap.mean < 0.0 {
            Interval { mean: -gap.mean, low: -gap.high, high: -gap.low }
        } else {
            *gap
        };
        let small = verdict == Verdict::Found && gap.reach() <= tolerance;
        format!(
            "Against the usual spread of the model's scores, the average gap is {}.{}",
            Self::Percent.with_range(&size),
            if small { " That is real but small." } else { "" }
        )
    }

    /// "17.7 points (95% range: 13.0 to 22.0)"
    pub fn with_range(self, gap: &Interval) -> String {
        let end = |value| if self == Self::Points { points(value) } else { self.figure(value) };
        format!("{} (95% range: {} to {})", self.figure(gap.mean), end(gap.low), end(gap.high))
    }
}

/// `brought` completes "was made from".
pub(crate) fn cannot_run_again(audit: i64, brought: &str) -> Error {
    Error::input(
        "audit_kind",
        format!("Audit {audit} was made from {brought}, so Evenhand has no model to ask again."),
        "Import the new ones, and give that audit the same system as this one. The timeline then compares them.",
    )
}
