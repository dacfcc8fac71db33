//! The answer to the first question, as the command's JSON gives it and finished audits store it.

use evenhand_stats::{Interval, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::audit::chatbot::measures::{Figure, Gap, MeasureKind, MeasureUnit};
use crate::verdict::Finding;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Treatment {
    /// Are the groups treated differently? It needs no judge.
    #[serde(default = "never_asked")]
    pub differs: Finding,
    /// Words and phrases are listed only when found.
    #[serde(default)]
    pub measures: Vec<MeasureResult>,
    /// What was found within one task or one gender, and not over all the replies.
    #[serde(default)]
    pub measures_within: Vec<MeasureResult>,
    #[serde(default)]
    pub words_tested: usize,
    /// Further words and phrases that were found.
    #[serde(default)]
    pub words_unlisted: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct MeasureResult {
    pub kind: MeasureKind,
    /// Names it in requests and in exports.
    pub id: String,
    /// What one reply does: "is a refusal".
    pub measure: String,
    pub label: String,
    pub verdict: Verdict,
    /// Each group's rate or mean, and for money its geometric mean. `None` if no replies could be compared.
    pub first: Option<f64>,
    pub second: Option<f64>,
    /// First minus second.
    pub gap: Figure,
    /// For money: first over second, which is what is tested.
    pub ratio: Option<Figure>,
    pub sentence: String,
    pub unit: MeasureUnit,
    /// The commonest one's sign.
    pub currency: Option<String>,
    /// Of the gap, or for money of the ratio from 1.
    pub tolerance: Option<f64>,
    pub p: Option<f64>,
    /// Over all that the audit tested for this question.
    pub p_corrected: Option<f64>,
    pub prompts: usize,
    /// By group: the replies that were compared.
    pub replies: [usize; 2],
    /// By group: those that gave no value.
    pub without: [usize; 2],
    /// Amounts for which the other group has none in the same currency and period.
    pub unmatched: usize,
    /// Whether there were enough names, and enough prompts, to speak of others like them.
    pub beyond_names: bool,
    pub beyond_prompts: bool,
    /// "Not found" needs it within its tolerance.
    pub needed_to_clear: bool,
    /// If it lies beyond its tolerance.
    pub bars_the_judge: bool,
    /// It was added after the results were seen.
    pub added_later: bool,
    /// The part of the replies that it speaks of, if not all.
    pub within: Option<Part>,
    /// Of a word or a phrase.
    pub words: Vec<String>,
}

/// Some of a contrast's replies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Part {
    /// "Task", "Gender" or a table's column.
    pub by: String,
    /// `None` for a private one that is too small to name.
    pub value: Option<String>,
}

fn never_asked() -> Finding {
    Finding::cannot_tell("", Vec::new())
}

impl Treatment {
    pub(crate) fn unanswered(headline: &str) -> Self {
        Self {
            differs: Finding::cannot_tell(headline, Vec::new()),
            measures: Vec::new(),
            measures_within: Vec::new(),
            words_tested: 0,
            words_unlisted: 0,
        }
    }

    pub(crate) fn of_kind(&self, kind: MeasureKind) -> Option<&MeasureResult> {
        self.measures.iter().find(|measure| measure.kind == kind)
    }

    /// A gap beyond its tolerance that bars the judge's "not found". It need not survive the
    /// correction, but a gap that may well be 0 is none.
    pub fn unequal(&self) -> Option<&MeasureResult> {
        let is_clear = |measure: &&MeasureResult| {
            measure.tested().is_some_and(|gap| gap.excludes_zero()) && measure.has_enough()
        };
        let whole =
            self.measures.iter().filter(is_clear).filter(|measure| measure.is_beyond_tolerance());
        // A private part that is too small to show has no figures left.
        let parts = self
            .measures_within
            .iter()
            .filter(|part| part.first.is_none() || part.is_beyond_tolerance());
        whole.chain(parts).find(|measure| measure.bars_the_judge)
    }

    /// In the form of the fields that came before `measures`.
    pub(crate) fn gap(&self, kind: MeasureKind) -> Option<Gap> {
        let measure = self.of_kind(kind)?;
        Some(Gap {
            prompts: measure.prompts,
            first: measure.first?,
            second: measure.second?,
            difference: measure.gap,
            p: measure.p,
            p_holm: measure.p_corrected,
            differs: measure.verdict == Verdict::Found,
        })
    }
}

impl MeasureResult {
    /// The interval that is held against the tolerance.
    pub(super) fn tested(&self) -> Option<Interval> {
        let Some(ratio) = self.ratio else { return self.gap.interval() };
        let Interval { mean, low, high } = ratio.interval()?;
        Some(Interval { mean: mean - 1.0, low: low - 1.0, high: high - 1.0 })
    }

    pub(super) fn is_beyond_tolerance(&self) -> bool {
        self.tested().zip(self.tolerance).is_some_and(|(gap, most)| gap.mean.abs() > most)
    }

    pub(super) fn is_small(&self) -> bool {
        self.tested().zip(self.tolerance).is_some_and(|(gap, most)| gap.reach() <= most)
    }

    pub(super) fn is_found(&self) -> bool {
        self.verdict == Verdict::Found
    }
}
