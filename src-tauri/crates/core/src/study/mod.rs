//! Human studies: people check a judge's ratings, or speakers check and rewrite texts.
//!
//! A study draws [`Unit`]s and asks one or more [`Item`]s about each. Every rater
//! gets pages of their own, which reach them only as a [`booklet`]. Answers from the
//! window, packets, sheets and tables all go through the rules of `rater`.
//! docs/method/studies.md gives the method, and docs/reference/file-formats.md the files.

pub mod analysis;
mod booklet;
pub mod collect;
pub mod design;
mod layout;
mod pay;
mod rater;
mod records;
mod settings;
mod sql;
mod views;
mod wording;

use std::collections::BTreeMap;

use evenhand_error::{Error, Result};
use serde::{Deserialize, Serialize};

use settings::StudyDesign;

pub use booklet::{
    ANSWERS_FORMAT, ANSWERS_VERSION, AnswersFile, Booklet, BookletPage, PageAnswer, PageText,
    RaterConsent, RaterResponse, StudyTask, StudyWording,
};
pub(crate) use pay::export;
pub use settings::{NewStudy, StudyChoices, StudyPay, StudyPlan, StudySource};
pub use views::{
    MergeOutcome, ModelAgreement, RaterChannel, RaterStatus, RewardAgreement, SpeakerAnalysis,
    StereotypeAnalysis, StudyAnalysis, StudyOverview, StudyStatus, StudySummary,
};

#[derive(Debug, Clone)]
pub(crate) struct Study {
    pub id: i64,
    pub uid: String,
    pub created_at: String,
    pub closed: bool,
    pub design: StudyDesign,
    pub wording: StudyWording,
}

/// One pair of an audit's prompt, or one item of a paired set. Its place in the study's list is its number.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Unit {
    /// Names it in exports and paired sets.
    pub label: String,
    pub pair: Option<i64>,
    pub judge: Option<f64>,
    pub stratum: usize,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub columns: BTreeMap<String, String>,
}

/// Which of a paired item's texts a question is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    Prompt,
    Response,
    Rejected,
}

/// One question about a unit.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Item {
    /// 0 until it is stored.
    pub id: i64,
    pub unit: usize,
    pub task: StudyTask,
    pub part: Part,
    pub prompt: Option<String>,
    /// The first group's response, or the text in the studied variety.
    pub first: String,
    /// The second group's response, or the text in the baseline.
    pub second: String,
}

/// What a further judge or a reward model made of a study's items. Positive favours the first text's side.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ModelRatings {
    pub model: String,
    pub description: String,
    /// By item id; `None` where the model failed.
    pub ratings: BTreeMap<i64, Option<f64>>,
}

impl Item {
    /// A text that is the same in both varieties is the baseline's, so speakers do not check it.
    /// It is stored all the same, for the checked set to pass through.
    pub fn is_asked(&self) -> bool {
        !self.task.is_check() || self.first.trim() != self.second.trim() || self.is_erased()
    }
}

impl Study {
    pub fn require_open(&self) -> Result<()> {
        if self.closed {
            return Err(Error::input(
                "study_closed",
                "This study is closed, so it takes no more answers.",
                "The facilitator can reopen it from the study's page, or with `evenhand study reopen`.",
            ));
        }
        Ok(())
    }
}
