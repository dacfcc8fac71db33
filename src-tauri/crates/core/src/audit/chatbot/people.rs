//! What people say of an audit. Studies work it out, and the API joins it to the results.

use evenhand_stats::human::Agreement;
use evenhand_stats::{Interval, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::document::{Block, Section};
use crate::verdict::Finding;

/// What opens an audit's report, if people have rated any of it.
pub(crate) fn peoples_section(corroborations: &[Corroboration]) -> Option<Section> {
    let blocks = corroborations.iter().flat_map(|people| {
        let source = format!("This is from study {}, which has a report of its own.", people.study);
        [Block::Finding(people.finding.clone()), Block::Paragraph(source)]
    });
    (!corroborations.is_empty()).then(|| Section::new("What people say", blocks))
}

/// What people say of one contrast of an audit. It stands first on the audit's results.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Corroboration {
    pub study: i64,
    pub contrast: String,
    pub label: String,
    /// Until then the verdict is "cannot tell" and the estimate is provisional.
    pub finished: bool,
    pub quick: bool,
    pub verdict: Verdict,
    /// The verdict in words, with whom it speaks for and what more ratings would give.
    pub finding: Finding,
    /// Net harm over the whole audit, as these raters would rate it. `None` until every stratum has two rated items.
    pub corrected: Option<Interval>,
    pub tolerance: f64,
    pub raters: usize,
    pub agreement: Agreement,
    pub further: Option<FurtherRatings>,
    /// Those of the finding's details that limit it, which a memo must keep.
    #[serde(default)]
    pub limits: Vec<String>,
}

/// What it would take to bring the corrected interval's half-width down to `precision`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct FurtherRatings {
    pub precision: f64,
    /// More items to draw; 0 if those already drawn are enough. `None` if the audit has too few prompts for it.
    pub items: Option<usize>,
    pub ratings: Option<usize>,
    /// Items that must be rated too, but are already drawn.
    #[serde(default)]
    pub waiting: usize,
}
