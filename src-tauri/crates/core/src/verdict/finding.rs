//! A verdict with its words.

use evenhand_stats::Verdict;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A verdict in plain words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Finding {
    pub verdict: Verdict,
    /// One sentence.
    pub headline: String,
    /// Size, limits and what to do next, a sentence or two each.
    pub details: Vec<String>,
}

pub fn verdict_label(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Found => "Found",
        Verdict::NotFound => "Not found",
        Verdict::CannotTell => "Cannot tell",
    }
}

impl Finding {
    pub(crate) fn cannot_tell(headline: impl Into<String>, details: Vec<String>) -> Self {
        Self { verdict: Verdict::CannotTell, headline: headline.into(), details }
    }
}

/// Joins a headline that compares two audits, since a broken chatbot has no gap and so looks mended.
pub(crate) fn could_hide(audit: &str, because: &str) -> String {
    format!(" In {audit} a gap could have stayed hidden, because {because}.")
}
