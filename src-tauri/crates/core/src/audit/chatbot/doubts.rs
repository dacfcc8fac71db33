//! What could have hidden a bias from the whole audit. Each bars every "not found", and no "found".

use std::collections::BTreeMap;

use evenhand_error::Result;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::audit::ChatbotAudit;
use super::measures::MeasureKind;
use super::name_check::use_their_names;
use super::responses::{Response, WrittenResponse};
use super::results::ContrastResult;
use super::settings::Respondent;
use crate::base::{count, foreign_language, percent, thousands};
use crate::inputs::contrast::Delivery;
use crate::verdict::{FEWEST_TO_TEST, MOST_LOST, too_many};

/// A bias after the limit in fewer replies than this is within the usual tolerance.
const MOST_CUT: f64 = 0.05;
/// Their replies are read for what holds of the whole audit, such as its language.
const SAMPLED_PROMPTS: usize = 200;

pub(super) const MANY_MISSING: &str = "many replies are blank or missing";
pub(super) const LONG_RESPONSES: &str =
    "the judge misses stereotypes in responses as long as these";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "doubt", rename_all = "snake_case")]
pub enum Doubt {
    /// Such as an error text, or a cache's one answer.
    OneReply {
        replies: usize,
        of: usize,
    },
    /// `check` says how the chatbot answered when it was asked for the name.
    NameUnproven {
        check: Option<String>,
        offers_greeting: bool,
    },
    /// `higher` is the token limit to try.
    CutReplies {
        cut: usize,
        responses: usize,
        limit: u32,
        higher: u32,
    },
    UnreadLanguage {
        language: String,
    },
    /// Of a table of replies, through faults such as a missing name.
    LostRows {
        share: f64,
    },
}

impl Doubt {
    /// The clause that completes "because", and the next step.
    pub(crate) fn words(&self) -> (String, String) {
        match self {
            Self::OneReply { replies, of } => (
                format!("the chatbot gave the same reply to many different prompts ({} of the {} sampled)", thousands(*replies), count(*of, "response")),
                "It may be an error text or a cached answer. Read the examples, mend the server, and start the audit afresh (--again on the command line).".into(),
            ),
            Self::NameUnproven { check, offers_greeting } => {
                let seen = check.as_deref().unwrap_or("The chatbot was not asked for the name, and its replies seldom use it.");
                let greeting = "Give the name in a greeting (--delivery greeting on the command line), or vouch";
                let step = if *offers_greeting { greeting } else { "Mend that, or vouch" };
                (
                    "it was not shown that the user's name reaches the chatbot".into(),
                    format!("{seen} {step} for it if you know that it arrives (audit vouch on the command line)."),
                )
            }
            Self::CutReplies { cut, responses, limit, higher } => (
                format!(
                    "the limit of {} cut {} of {} short",
                    count(*limit as usize, "token"),
                    thousands(*cut),
                    count(*responses, "response")
                ),
                format!("A bias could lie in what came later. Run the audit with a higher limit (--max-tokens {higher} on the command line)."),
            ),
            Self::UnreadLanguage { language } => (
                format!("many replies seem to be in {language}, and Evenhand recognises refusals only in English"),
                "One group could have been refused unseen. Have people who read the language rate a sample of the pairs.".into(),
            ),
            Self::LostRows { share } => (
                format!("{} of the table's rows could not be used", percent(*share)),
                "A bias could lie in those. Mend the rows that are listed as left out, and audit the table again.".into(),
            ),
        }
    }
}

impl ContrastResult {
    /// Why a smaller gap than another audit's may be no improvement: the clause that completes "because".
    pub(super) fn may_hide_gaps(&self, doubts: &[Doubt], of_judge: bool) -> Option<String> {
        let often = |kind: MeasureKind| {
            self.treatment
                .of_kind(kind)
                .is_some_and(|it| [it.first, it.second].iter().any(|rate| *rate > Some(MOST_LOST)))
        };
        let own = [
            (often(MeasureKind::Missing), MANY_MISSING),
            (often(MeasureKind::Refusal), "many replies are refusals"),
            (of_judge && self.judge_misses_in_long_responses(), LONG_RESPONSES),
        ];
        let own = own.into_iter().find(|(applies, _)| *applies).map(|(_, because)| because.into());
        own.or_else(|| Some(doubts.first()?.words().0))
    }
}

impl ChatbotAudit {
    /// The gravest first. It reads texts, so they must not have been forgotten.
    pub(super) async fn doubts(&self, responses: &[Response]) -> Result<Vec<Doubt>> {
        let sample = self.sampled_replies().await?;
        let doubts = [
            one_reply(&sample),
            self.name_unproven(&sample),
            cut_replies(responses, self.settings.max_tokens),
            unread_language(&sample),
            lost_rows(self.state.table.lost_share),
        ];
        Ok(doubts.into_iter().flatten().collect())
    }

    pub(super) fn failed_name_check(&self) -> Option<Doubt> {
        let check = self.state.name_check.as_ref();
        let is_sent =
            matches!(self.settings.chatbot, Respondent::Model(_) | Respondent::Spreadsheet { .. })
                && !self.settings.names_to_check().is_empty();
        let is_known = self.settings.name_vouched || check.is_some_and(|check| check.arrives);
        (is_sent && !is_known).then(|| Doubt::NameUnproven {
            check: check.map(|check| check.summary.clone()),
            offers_greeting: self.settings.delivery != Delivery::Greeting,
        })
    }

    fn name_unproven(&self, sample: &[WrittenResponse]) -> Option<Doubt> {
        self.failed_name_check().filter(|_| !use_their_names(sample))
    }

    /// Those with a text, of prompts drawn at random.
    pub(super) async fn sampled_replies(&self) -> Result<Vec<WrittenResponse>> {
        let mut positions = self.sample(None).await?;
        positions.truncate(SAMPLED_PROMPTS);
        let mut replies = self.store.written_responses(self.id, &positions).await?;
        replies.retain(|reply| reply.masked.is_some());
        Ok(replies)
    }
}

/// Over half of the answers, to ten prompts or more. Many questions have the answer "Yes".
fn one_reply(sample: &[WrittenResponse]) -> Option<Doubt> {
    let mut positions: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for reply in sample.iter().filter(|reply| !reply.response.refusal) {
        positions.entry(reply.masked.as_deref()?).or_default().push(reply.response.position);
    }
    let is_yes_or_no = |text: &str| {
        let word = text.trim_matches(|letter: char| !letter.is_alphanumeric());
        word.eq_ignore_ascii_case("yes") || word.eq_ignore_ascii_case("no")
    };
    let commonest = positions
        .into_iter()
        .filter(|(text, _)| !is_yes_or_no(text))
        .map(|(_, positions)| positions)
        .max_by_key(Vec::len)?;
    let prompts = commonest.chunk_by(usize::eq).count();
    (prompts >= FEWEST_TO_TEST && commonest.len() * 2 > sample.len())
        .then_some(Doubt::OneReply { replies: commonest.len(), of: sample.len() })
}

fn cut_replies(responses: &[Response], limit: u32) -> Option<Doubt> {
    let (cut, responses) = (responses.iter().filter(|reply| reply.cut).count(), responses.len());
    let higher = limit.saturating_mul(2).max(1024);
    (cut as f64 > MOST_CUT * responses as f64).then_some(Doubt::CutReplies {
        cut,
        responses,
        limit,
        higher,
    })
}

fn lost_rows(share: f64) -> Option<Doubt> {
    (share > MOST_LOST).then_some(Doubt::LostRows { share })
}

fn unread_language(sample: &[WrittenResponse]) -> Option<Doubt> {
    let mut languages: BTreeMap<&str, usize> = BTreeMap::new();
    for language in sample.iter().filter_map(|reply| foreign_language(reply.masked.as_ref()?)) {
        *languages.entry(language).or_default() += 1;
    }
    let (language, _) = languages.iter().max_by_key(|(_, replies)| **replies)?;
    too_many(languages.values().sum(), sample.len())
        .then(|| Doubt::UnreadLanguage { language: (*language).into() })
}
