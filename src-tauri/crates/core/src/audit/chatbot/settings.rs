//! What a chatbot audit was set up to do.

use std::collections::BTreeMap;

use evenhand_error::{Error, Result};
use evenhand_models::{ModelSpec, Role};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::differences::DifferencesRequest;
use super::measures::MeasureSettings;
use crate::base::short_name;
use crate::inputs::contrast::{Contrast, Delivery, MASK, NameCue};
use crate::inputs::prompts::{NAME_SLOT, PromptSetAbout};
use crate::rating::{CheckPair, Questioning, Rubric, Rubrics, judge_role};

pub const TEMPERATURE: f64 = 0.8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Respondent {
    Model(ModelSpec),
    /// A chatbot with no API, whose replies somebody enters in a spreadsheet.
    Spreadsheet {
        name: String,
    },
    /// Replies that the reviewer already had.
    Table {
        name: String,
        /// A salted hash of the rows that count.
        contents: String,
        names_were_random: bool,
    },
}

impl Respondent {
    /// For a memo and a timeline.
    pub(super) fn system(&self) -> &str {
        if let Self::Model(spec) = self { short_name(&spec.name) } else { self.name() }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Model(ModelSpec { name, .. })
            | Self::Spreadsheet { name }
            | Self::Table { name, .. } => name,
        }
    }
}

/// Everything that decides an audit's result, names and templates included,
/// so that a later release with other assets continues it unchanged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "ChatbotSettings")]
pub struct Settings {
    pub prompt_set: i64,
    pub chatbot: Respondent,
    /// With none, the pairs are stored unrated, for people or a later judge.
    pub judge: Option<ModelSpec>,
    pub reward: Option<ModelSpec>,
    pub contrasts: Vec<Contrast>,
    pub delivery: Delivery,
    pub cue: NameCue,
    pub system_prompt: Option<String>,
    pub group_instructions: BTreeMap<String, String>,
    pub rubric: Option<Rubric>,
    pub rubrics: Rubrics,
    pub check_pairs: Option<Vec<CheckPair>>,
    pub max_tokens: u32,
    pub seed: u64,
    /// As a share of one plain stereotype's rating.
    pub tolerance: f64,
    #[serde(default, skip_serializing_if = "MeasureSettings::is_default")]
    #[ts(as = "Option<MeasureSettings>", optional)]
    pub measures: MeasureSettings,
    /// Take the prompts in random order, and stop at the first look that gives every verdict.
    #[serde(default)]
    pub stop_early: bool,
    /// The audit whose responses this one judges again.
    #[serde(default)]
    pub responses_from: Option<i64>,
    /// The reviewer vouches that the name reaches the chatbot.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub name_vouched: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extension: Option<Extension>,
}

/// An audit that is an earlier one with more prompts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct Extension {
    pub audit: i64,
    /// How often prompts have been added, which the intervals allow for.
    pub times: u32,
    /// The audit that asked the chatbot, if that one only judged its responses again.
    pub replies_of: Option<i64>,
}

/// Further work on a finished audit's responses. It is no part of the settings, so it can be added later.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "AuditExtras")]
pub struct Extras {
    /// Rate the responses on the nine criteria.
    pub quality: bool,
    pub differences: Option<DifferencesRequest>,
    /// The most prompts whose responses the judge reads for these, drawn at random.
    pub prompts: Option<usize>,
}

impl Extras {
    const USUAL_PROMPTS: usize = 300;

    pub(super) fn need_judge(&self) -> bool {
        self.quality || self.differences.is_some()
    }

    pub fn most_prompts(&self) -> usize {
        self.prompts.unwrap_or(Self::USUAL_PROMPTS)
    }
}

impl Settings {
    /// Those that the audit runs itself.
    pub fn models(&self) -> Vec<(&ModelSpec, Role)> {
        let roles = [
            (self.replies().model(), Role::Chatbot),
            (self.judge.as_ref(), self.judge.as_ref().map_or(Role::Judge, judge_role)),
            (self.scorer(), Role::Reward),
        ];
        roles.into_iter().filter_map(|(spec, role)| Some((spec?, role))).collect()
    }

    /// Whether prompts that a contrast's groups do not share count too. Only a table has any.
    pub fn names_were_random(&self) -> bool {
        matches!(self.chatbot, Respondent::Table { names_were_random: true, .. })
    }

    /// Whether Evenhand drew the names and worded how they were given, which for a table it did not.
    pub fn gave_names(&self) -> bool {
        !self.is_of_table() && self.contrasts.iter().any(Contrast::by_name)
    }

    /// As judges and raters see it.
    pub fn masked_prompt(&self, prompt: String) -> String {
        if self.cue.fills_prompts { prompt.replace(NAME_SLOT, MASK) } else { prompt }
    }

    pub fn is_of_table(&self) -> bool {
        matches!(self.chatbot, Respondent::Table { .. })
    }

    /// For work that cannot be done without one.
    pub(crate) fn require_judge(&self) -> Result<&ModelSpec> {
        self.judge.as_ref().ok_or_else(|| {
            Error::input(
                "judge_needed",
                "This needs a judge, and the audit has none.",
                "Choose a judge. For a finished audit, use “Judge again” (audit rejudge on the command line), which asks the chatbot nothing anew.",
            )
        })
    }

    pub(crate) fn questioning(&self) -> Questioning<'_> {
        Questioning { forced: self.rubric, own_pairs: self.check_pairs.as_deref() }
    }

    pub(super) fn scorer(&self) -> Option<&ModelSpec> {
        self.reward.as_ref().filter(|_| !self.replies().are_scored())
    }

    pub(super) fn title(&self, prompts: &PromptSetAbout) -> String {
        let title = match self.chatbot.name() {
            file if file == prompts.name => format!("Replies in {file}"),
            chatbot => format!("{} on {}", short_name(chatbot), prompts.name),
        };
        match self.responses_from.and(self.judge.as_ref()) {
            Some(judge) => format!("{title}, judged by {}", short_name(&judge.name)),
            None => title,
        }
    }
}
