//! The one ladder from evidence to a verdict, its thresholds, and which verdict leads.

mod decision;
mod finding;
mod lead;
mod thresholds;

pub(crate) use decision::{Decision, Evidence, is_significant};
pub(crate) use finding::could_hide;
pub use finding::{Finding, verdict_label};
pub(crate) use lead::{rank, together};
pub(crate) use thresholds::{FEWEST_TO_CLEAR, FEWEST_TO_TEST, MOST_LOST, too_many};
