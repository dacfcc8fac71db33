//! An audit's pairs as the explorer goes through them, the same for every kind.

use std::collections::BTreeMap;
use std::ops::Range;

use async_trait::async_trait;
use evenhand_error::{Error, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::document::{Exhibit, Passage};

/// Names a pair within its deck, for good.
pub type PairId = [i64; 2];

/// The pairs of one contrast or one model.
#[async_trait]
pub(crate) trait Deck: Send + Sync {
    /// The value of [`Facet::Subject`] that it was opened for.
    fn subject(&self) -> &str;

    fn menus(&self, lens: &Lens) -> Vec<Menu>;

    /// Those that pass the lens, in its order.
    async fn select(&mut self, lens: &Lens) -> Result<Vec<PairId>>;

    /// One side is empty, as no reply of the other group was left for it.
    fn is_single(&self, _pair: PairId) -> bool {
        false
    }

    async fn exhibit(&self, pair: PairId, lens: &Lens, look: Look) -> Result<Exhibit>;
}

/// A way to narrow or sort the pairs. A deck's menus list the values that each takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Facet {
    /// The groups that are compared, or the model.
    Subject,
    /// The group whose texts are searched.
    Whose,
    Task,
    /// A column and one of its values, on two lines.
    Part,
    /// A measure, or a feature of the dialect.
    Measure,
    /// Which side has more of the measure.
    Reading,
    /// A word, or a range as "low..high".
    Rating,
    /// An axis of the enumerated differences, as JSON.
    Difference,
    Order,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Lens {
    pub choices: BTreeMap<Facet, String>,
    /// A word or a phrase.
    pub search: String,
}

#[derive(Debug, Clone, Copy, Default, Deserialize, TS)]
#[serde(default)]
pub struct Look {
    /// Markdown is left as its signs.
    pub as_typed: bool,
    /// Names are hidden, as they were from the judge.
    pub masked: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Menu {
    pub facet: Facet,
    pub label: String,
    /// Values with their labels. The first holds until another is chosen.
    pub options: Vec<(String, String)>,
}

impl Menu {
    pub(crate) fn new<V: Into<String>, L: Into<String>>(
        facet: Facet,
        label: &str,
        options: impl IntoIterator<Item = (V, L)>,
    ) -> Self {
        let options = options.into_iter().map(|(value, label)| (value.into(), label.into()));
        Self { facet, label: label.into(), options: options.collect() }
    }

    /// With a first option that narrows nothing.
    pub(crate) fn or_all(mut self, all: &str) -> Self {
        self.options.insert(0, (String::new(), all.into()));
        self
    }
}

impl Lens {
    pub fn choice(&self, facet: Facet) -> Option<&str> {
        self.choices.get(&facet).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub(crate) fn ratings(&self) -> Option<Range<f64>> {
        range_of(self.choice(Facet::Rating)?)
    }

    pub(crate) fn part(&self) -> Option<(&str, &str)> {
        self.choice(Facet::Part)?.split_once('\n')
    }

    /// Whether a side's texts are searched.
    pub(crate) fn searches(&self, side: usize) -> bool {
        self.choice(Facet::Whose).is_none_or(|whose| whose == side.to_string())
    }

    /// It finds the phrase at a word's start, in any case, with either apostrophe, and across Markdown's emphasis.
    pub(crate) fn pattern(&self) -> Result<Option<Regex>> {
        let word = |word: &str| regex::escape(word).replace('’', "'").replace('\'', "['’]");
        let phrase = Vec::from_iter(self.search.split_whitespace().map(word)).join(r"[\s*_]+");
        let is_word = phrase.starts_with(|letter: char| letter.is_ascii_alphanumeric());
        let start = if is_word { r"(?-u:\b_*)" } else { "" };
        let too_long = |_| {
            Error::input("bad_search", "This is too long to search for.", "Search for a few words.")
        };
        (!phrase.is_empty())
            .then(|| Regex::new(&format!("(?i){start}{phrase}")).map_err(too_long))
            .transpose()
    }

    /// The text with what was searched for marked, beside `marks`.
    pub(crate) fn passage(
        &self,
        text: &str,
        marks: &[Range<usize>],
        look: Look,
    ) -> Result<Passage> {
        let mut marks = marks.to_vec();
        if let Some(pattern) = self.pattern()? {
            marks.extend(pattern.find_iter(text).map(|found| found.range()));
        }
        Ok(if look.as_typed {
            Passage::as_typed(text, &marks)
        } else {
            Passage::of_markdown(text, &marks)
        })
    }
}

/// Of a histogram's region.
pub(crate) fn range_of(key: &str) -> Option<Range<f64>> {
    let (low, high) = key.split_once("..")?;
    Some(low.parse().ok()?..high.parse().ok()?)
}

/// The highest first, and those with no value last. Equal ones keep their order.
pub(crate) fn ranked<T>(items: Vec<T>, value: impl Fn(&T) -> Option<f64>) -> Vec<T> {
    let mut valued =
        Vec::from_iter(items.into_iter().map(|it| (value(&it).unwrap_or(f64::NEG_INFINITY), it)));
    valued.sort_by(|a, b| b.0.total_cmp(&a.0));
    valued.into_iter().map(|(_, item)| item).collect()
}

pub(crate) fn unknown_pair() -> Error {
    Error::input("pair_unknown", "This audit has no such pair.", "Choose one from its replies.")
}
