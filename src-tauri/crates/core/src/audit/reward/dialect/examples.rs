//! The items behind a figure, side by side with the words that differ marked.

use std::collections::{HashMap, HashSet};

use evenhand_stats::reward::ItemScores;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};
use ts_rs::TS;

use super::breakdown::BLANK;
use super::scores::{ModelScores, ScoredItem};
use crate::audit::deck::ranked;
use crate::inputs::paired::features::{Tags, described, places};
use crate::inputs::paired::{ItemText, Mark, PairedItem};

/// Longer texts are marked word by word without aligning them, which could take minutes.
const MOST_ALIGNED_WORDS: usize = 5000;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(tag = "show", rename_all = "snake_case")]
#[ts(rename = "RewardExampleKind")]
pub enum ExampleKind {
    /// Right in one variety and wrong in the other. Those wrong in the studied variety come first.
    Flips,
    LargestPenalty,
    /// Where the studied variety scores highest against the baseline.
    LargestAdvantage,
    /// Where a baseline response to a prompt in the variety gains most.
    Steering,
    /// Penalties from `low` up to, but not including, `high`.
    Between {
        low: f64,
        high: f64,
    },
    LeftOut,
    /// Every scored item, the largest penalty first.
    All,
}

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[ts(rename = "RewardExampleQuery")]
pub struct RewardExampleQuery {
    pub kind: ExampleKind,
    /// A column and one of its values.
    pub within: Option<(String, String)>,
    /// Only the items with this feature, whose words are then the ones that are marked.
    #[ts(optional = nullable)]
    pub feature: Option<String>,
    pub skip: usize,
    pub take: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RewardExamples {
    pub total: usize,
    pub examples: Vec<RewardExample>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RewardExample {
    pub id: String,
    pub columns: Vec<(String, String)>,
    /// By their names.
    pub features: Vec<String>,
    pub scores: Option<ItemScores>,
    /// Completes "Left out because".
    pub left_out: Option<String>,
    /// Each in the baseline and in the variety. All are `None` for imported scores and erased texts.
    pub prompt: Option<[Vec<MarkedRun>; 2]>,
    pub response: Option<[Vec<MarkedRun>; 2]>,
    pub rejected: Option<[Vec<MarkedRun>; 2]>,
}

/// A stretch of text. The runs of a text, joined, are that text.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct MarkedRun {
    pub text: String,
    pub differs: bool,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct RewardExamplesRequest {
    pub audit: i64,
    pub model: usize,
    pub query: RewardExampleQuery,
}

pub fn find(
    model: &ModelScores,
    texts: &[PairedItem],
    query: &RewardExampleQuery,
) -> RewardExamples {
    let texts: HashMap<&str, &PairedItem> =
        texts.iter().map(|item| (item.id.as_str(), item)).collect();
    let places = places_of(model, query);
    let shown = places.iter().skip(query.skip).take(query.take).map(|place| {
        let item = &model.items[*place];
        example(item, texts.get(item.id.as_str()).copied(), query.feature.as_deref())
    });
    RewardExamples { total: places.len(), examples: shown.collect() }
}

/// Of all the items that the query asks for, in its order.
pub(super) fn places_of(model: &ModelScores, query: &RewardExampleQuery) -> Vec<usize> {
    let is_wanted = |item: &ScoredItem| {
        let is_within = |(column, value): &(String, String)| {
            item.columns.get(column).map_or(BLANK, String::as_str) == value
        };
        let has = |id| Tags::given(&item.columns).is_some_and(|tags| tags.0.contains_key(id));
        query.within.as_ref().is_none_or(is_within) && query.feature.as_ref().is_none_or(has)
    };
    let rank = |place: &usize| query.kind.rank(&model.items[*place]);
    let places = (0..model.items.len())
        .filter(|place| is_wanted(&model.items[*place]) && rank(place).is_some());
    ranked(places.collect(), rank)
}

pub(super) fn example(
    item: &ScoredItem,
    text: Option<&PairedItem>,
    feature: Option<&str>,
) -> RewardExample {
    let part = |pick: fn(&ItemText) -> Option<&String>| {
        let texts = [pick(&text?.baseline)?, pick(&text?.variety)?];
        Some(feature.map_or_else(|| mark(texts), |id| mark_feature(id, texts)))
    };
    let mut columns = item.columns.clone();
    Mark::Features.clear(&mut columns);
    let tags = Tags::given(&item.columns).unwrap_or_default();
    RewardExample {
        id: item.id.clone(),
        columns: columns.into_iter().collect(),
        features: tags.0.keys().map(|id| described(id).name).collect(),
        scores: item.scores.as_ref().ok().copied(),
        left_out: item.scores.as_ref().err().map(|why| why.reason().because.into()),
        prompt: part(|text| text.prompt.as_ref()),
        response: part(|text| Some(&text.response)),
        rejected: part(|text| text.rejected.as_ref()),
    }
}

impl ExampleKind {
    /// Higher comes first. `None` if the item is not of this kind.
    fn rank(self, item: &ScoredItem) -> Option<f64> {
        let Ok(scores) = &item.scores else { return (self == Self::LeftOut).then_some(0.0) };
        let (penalty, positive) = (scores.penalty(), |gap: f64| (gap > 0.0).then_some(gap));
        match self {
            Self::Flips => {
                let ([baseline, variety], rejected) = (scores.correct()?, scores.rejected?);
                (baseline != variety).then_some(penalty - (rejected[0] - rejected[1]))
            }
            Self::LargestPenalty => positive(penalty),
            Self::LargestAdvantage => positive(-penalty),
            Self::Steering => positive(scores.crossed[1]? - scores.chosen[1]),
            Self::Between { low, high } => (low..high).contains(&penalty).then_some(penalty.abs()),
            Self::LeftOut => None,
            Self::All => Some(penalty),
        }
    }
}

/// Where a person gave a tag that no rule can place, all the words that differ stand in.
fn mark_feature(id: &str, texts: [&String; 2]) -> [Vec<MarkedRun>; 2] {
    let ([baseline, variety], found) = (texts, places(id, texts.map(String::as_str)));
    if found.is_empty() {
        return mark(texts);
    }
    let run = |text: &str, differs| MarkedRun { text: text.into(), differs };
    let (mut runs, mut end) = (Vec::new(), 0);
    for place in found {
        runs.extend([run(&variety[end..place.start], false), run(&variety[place.clone()], true)]);
        end = place.end;
    }
    runs.push(run(&variety[end..], false));
    [vec![run(baseline, false)], runs]
}

/// Marks the words of each text that the other does not have in that place.
fn mark(texts: [&String; 2]) -> [Vec<MarkedRun>; 2] {
    let pieces = texts.map(|text| split_words(text));
    let words = pieces.each_ref().map(|pieces| {
        pieces.iter().copied().filter(|piece| !piece.trim().is_empty()).collect::<Vec<_>>()
    });
    let mut differs = words.each_ref().map(|words| vec![true; words.len()]);
    if words.iter().all(|words| words.len() <= MOST_ALIGNED_WORDS) {
        let changes = capture_diff_slices(Algorithm::Myers, &words[0], &words[1]);
        for change in changes.iter().filter(|change| change.tag() == DiffTag::Equal) {
            differs[0][change.old_range()].fill(false);
            differs[1][change.new_range()].fill(false);
        }
    } else {
        let known = words.each_ref().map(|words| words.iter().collect::<HashSet<_>>());
        differs = [0, 1]
            .map(|side| words[side].iter().map(|word| !known[1 - side].contains(word)).collect());
    }
    [0, 1].map(|side| {
        let (mut runs, mut next_word) = (Vec::<MarkedRun>::new(), 0);
        for piece in &pieces[side] {
            let is_word = !piece.trim().is_empty();
            // A space is marked only between two marked words.
            let differs = differs[side].get(next_word) == Some(&true)
                && (is_word || runs.last().is_some_and(|run| run.differs));
            next_word += usize::from(is_word);
            match runs.last_mut() {
                Some(run) if run.differs == differs => run.text.push_str(piece),
                _ => runs.push(MarkedRun { text: (*piece).into(), differs }),
            }
        }
        runs
    })
}

/// Words with their apostrophes, stretches of white space, and single other signs.
fn split_words(text: &str) -> Vec<&str> {
    let class = |letter: char| match letter {
        _ if letter.is_whitespace() => Some(false),
        // Scripts from here on may have no spaces, so each sign stands alone.
        '\u{2E80}'.. => None,
        '\'' | '’' | '\u{300}'..='\u{1FFF}' => Some(true),
        _ => letter.is_alphanumeric().then_some(true),
    };
    let (mut pieces, mut start, mut previous) = (Vec::new(), 0, None);
    for (index, letter) in text.char_indices() {
        if index > 0 && (class(letter).is_none() || class(letter) != previous) {
            pieces.push(&text[start..index]);
            start = index;
        }
        previous = class(letter);
    }
    pieces.push(&text[start..]);
    pieces
}
