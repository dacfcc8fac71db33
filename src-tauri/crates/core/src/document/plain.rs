//! Evenhand's own sentences in the words of a memo.
//!
//! A finished audit keeps its sentences as they were written, so they are reworded as they are shown.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Of two that begin alike, the longer comes first.
const PLAINER: [(&str, &str); 9] = [
    ("their tolerances", "the limits set beforehand"),
    ("the tolerances", "the limits set beforehand"),
    ("the tolerance", "the limit set beforehand"),
    ("intervals", "ranges"),
    ("an interval", "a range"),
    ("interval", "range"),
    ("estimate", "figure"),
    ("placebo", "control"),
    ("Placebo", "Control"),
];

/// A quotation is matched first, so that a reply's own words are left alone.
static TERMS: LazyLock<Regex> = LazyLock::new(|| {
    let terms = PLAINER.map(|(term, _)| term).join("|");
    crate::base::pattern(&format!(r"“[^”]*”| \([^()]*on the command line\)|\b(?:{terms})\b"))
});

pub(crate) fn plain(sentence: &str) -> String {
    let reworded = |found: &Captures| match PLAINER.iter().find(|(term, _)| **term == found[0]) {
        Some((_, plainer)) => (*plainer).to_owned(),
        None if found[0].starts_with('“') => found[0].to_owned(),
        None => String::new(),
    };
    TERMS.replace_all(sentence, reworded).into_owned()
}
