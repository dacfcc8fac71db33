//! The replies behind a measure, with what was read from each.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use evenhand_error::Result;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::compare::Comparer;
use super::readings::with_replies;
use super::result::Part;
use super::sentences::figure;
use crate::audit::chatbot::audit::ChatbotAudit;
use crate::audit::chatbot::measures::{
    About, Measure, MeasureUnit, OwnMeasure, OwnReading, Reply, Value,
};
use crate::audit::chatbot::responses::{Response, WrittenResponse};
use crate::base::thousands;
use crate::inputs::contrast::Contrast;
use crate::inputs::prompts::Prompt;

const PREVIEWED: usize = 5;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ReplyOrder {
    /// The prompts at which the groups lie furthest apart, in the direction of the whole gap.
    #[default]
    Plainest,
    AsAsked,
    /// Only the prompts with a reply that gave no value.
    Unread,
}

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct MeasureRepliesQuery {
    pub audit: i64,
    pub contrast: Option<String>,
    /// Its id.
    pub measure: String,
    pub within: Option<Part>,
    pub order: ReplyOrder,
    pub offset: usize,
}

/// One prompt of `total`.
#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct MeasureReplies {
    pub total: usize,
    /// What each group asked. They differ where dialect is the cue.
    pub prompts: [String; 2],
    /// Each group's, at most a few.
    pub replies: [Vec<ReadReply>; 2],
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct ReadReply {
    pub name: Option<String>,
    /// The text before what was read, that, and the text after it. `None` if no reply came.
    pub text: Option<[String; 3]>,
    /// In words.
    pub reading: String,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct PreviewMeasure {
    pub measure: OwnMeasure,
    /// Tries it on this audit's replies. With none, it is tried on `text`.
    pub audit: Option<i64>,
    #[serde(default)]
    pub text: String,
}

/// It says nothing of the groups, so that a measure is not tuned to give a finding.
#[derive(Debug, Clone, Serialize, TS)]
pub struct MeasurePreview {
    pub summary: String,
    pub replies: Vec<ReadReply>,
}

impl ReadReply {
    fn of(reply: &Reply, value: Option<&Value>, about: &About) -> Self {
        let span = value.and_then(|value| value.span.clone()).unwrap_or_default();
        let reading = match (value, about.unit) {
            (None, _) if reply.response.refusal => "Not read: a refusal".into(),
            (None, _) => "Nothing was read".into(),
            (Some(value), MeasureUnit::Rate) => {
                format!("{}: {}", about.label, if value.number > 0.0 { "yes" } else { "no" })
            }
            (Some(value), unit) => {
                format!("Read as {}", figure(unit, value.terms.currency, value.number))
            }
        };
        let parts = |text: &str| {
            [&text[..span.start], &text[span.clone()], &text[span.end..]].map(String::from)
        };
        Self { name: reply.response.name.clone(), text: reply.text.map(parts), reading }
    }
}

/// For two of a prompt's replies: what was read from each in words, and where. `id` may be that of the measure's presence.
pub fn read_for_showing(
    measure: &dyn Measure,
    id: &str,
    prompt: &Prompt,
    written: &[WrittenResponse],
    shown: [i64; 2],
) -> [Option<(String, Option<Range<usize>>)>; 2] {
    let about = measure.about();
    with_replies(prompt, written, |replies, _| {
        let values = measure.read_together(replies);
        shown.map(|shown| {
            let place = replies.iter().position(|reply| reply.response.id == shown)?;
            let (reply, value) = (&replies[place], values[place].as_ref());
            let words = match about
                .of_presence()
                .filter(|presence| presence.id == id && reply.answer().is_some())
            {
                Some(presence) => {
                    ReadReply::of(reply, Some(&Value::of(f64::from(value.is_some()))), &presence)
                }
                None => ReadReply::of(reply, value, &about),
            };
            Some((words.reading, value.and_then(|value| value.span.clone())))
        })
    })
}

impl ChatbotAudit {
    /// A measure's level in each reply that has one, by the reply's id.
    pub(crate) async fn levels(
        &self,
        contrast: &Contrast,
        measure: &str,
    ) -> Result<HashMap<i64, f64>> {
        let readings = self.read(&[self.measure_called(contrast, measure).await?], false).await?;
        let (column, replies) = (readings.column(measure)?, readings.responses.iter().enumerate());
        Ok(replies.filter_map(|(place, reply)| Some((reply.id, column.level(place)?))).collect())
    }

    pub async fn measure_replies(&self, query: &MeasureRepliesQuery) -> Result<MeasureReplies> {
        self.require_public().await?;
        let contrast = self.contrast(query.contrast.as_deref())?;
        let measures = [self.measure_called(contrast, &query.measure).await?];
        let readings = self.read(&measures, false).await?;
        let column = readings.column(&query.measure)?;
        let comparer = Comparer::new(self, &readings).await?;
        let members = match &query.within {
            None => comparer.members(contrast),
            Some(Part { by, value }) => {
                let mut parts = self.parts(&comparer, contrast, by).await?.1.into_iter();
                parts
                    .find(|part| Some(&part.0) == value.as_ref())
                    .map(|part| part.1)
                    .unwrap_or_default()
            }
        };
        // By position and then by side.
        let mut prompts = BTreeMap::<usize, [Vec<usize>; 2]>::new();
        for (reply, row) in members {
            prompts.entry(readings.responses[reply].position).or_default()[row.side].push(reply);
        }
        let level = |reply: &usize| column.level(*reply);
        let gap = |sides: &[Vec<usize>; 2]| {
            let mean = |side: &[usize]| {
                evenhand_stats::mean(&side.iter().filter_map(level).collect::<Vec<_>>())
            };
            Some(mean(&sides[0])? - mean(&sides[1])?)
        };
        let direction = prompts.values().filter_map(gap).sum::<f64>().signum();
        let mut prompts: Vec<_> =
            prompts.into_iter().map(|(position, sides)| (position, gap(&sides), sides)).collect();
        match query.order {
            ReplyOrder::AsAsked => {}
            ReplyOrder::Unread => prompts
                .retain(|(.., sides)| sides.iter().flatten().any(|reply| level(reply).is_none())),
            ReplyOrder::Plainest => {
                let plainness =
                    |gap: Option<f64>| gap.map_or(f64::NEG_INFINITY, |gap| gap * direction);
                prompts.sort_by(|a, b| plainness(b.1).total_cmp(&plainness(a.1)));
            }
        }
        let mut shown = MeasureReplies { total: prompts.len(), ..MeasureReplies::default() };
        let Some((position, _, mut sides)) = prompts.into_iter().nth(query.offset) else {
            return Ok(shown);
        };
        if query.order == ReplyOrder::Unread {
            sides.iter_mut().for_each(|side| side.sort_by_key(|reply| level(reply).is_some()));
        }
        let page = self.store.prompts_at(self.settings.prompt_set, &[position]).await?;
        for (prompt, written) in self.with_responses(page).await? {
            shown.replies = with_replies(&prompt, &written, |replies, _| {
                let (values, about) = (measures[0].read_together(replies), measures[0].about());
                let read = |reply: &usize| {
                    let place = replies
                        .iter()
                        .position(|other| other.response.id == readings.responses[*reply].id)?;
                    Some(ReadReply::of(&replies[place], values[place].as_ref(), &about))
                };
                sides.each_ref().map(|side| side.iter().take(PREVIEWED).filter_map(read).collect())
            });
            let variety = prompt.variety_text.filter(|_| !contrast.by_name());
            shown.prompts = [variety.unwrap_or_else(|| prompt.text.clone()), prompt.text];
        }
        Ok(shown)
    }
}

impl PreviewMeasure {
    pub(crate) async fn run(&self, audit: Option<&ChatbotAudit>) -> Result<MeasurePreview> {
        let measures = self.measure.measures()?;
        let (mut read, mut all, mut shown) = (0, 0, [Vec::new(), Vec::new()]);
        let mut try_on = |reply: &Reply| {
            let value = measures[0].read(reply).filter(|value| value.span.is_some());
            let mut tried = ReadReply {
                name: None,
                ..ReadReply::of(reply, value.as_ref(), &measures[0].about())
            };
            if let Some([_, option, _]) = tried
                .text
                .as_ref()
                .filter(|_| value.is_some() && self.measure.reads == OwnReading::Choice)
            {
                tried.reading = format!("Picks “{option}”");
            }
            (read, all) = (read + usize::from(value.is_some()), all + 1);
            let (alike, most) =
                if value.is_some() { (&mut shown[0], PREVIEWED) } else { (&mut shown[1], 2) };
            alike.extend((alike.len() < most).then_some(tried));
        };
        let private = match audit {
            Some(audit) => {
                let private =
                    audit.store.remembered_prompt_set(audit.settings.prompt_set).await?.private;
                audit.each_prompt(|_, replies, _| replies.iter().for_each(&mut try_on)).await?;
                private
            }
            None => {
                let (response, text) = (&Response::default(), Some(self.text.as_str()));
                try_on(&Reply { response, prompt: "", text, masked: text, words: &[] });
                false
            }
        };
        if private {
            // Even a count would say whether one person's reply holds a word.
            let summary =
                "The prompts are private, so try the measure on a text of your own.".into();
            return Ok(MeasurePreview { summary, replies: Vec::new() });
        }
        let summary =
            format!("Something was read from {} of {} replies.", thousands(read), thousands(all));
        Ok(MeasurePreview { summary, replies: shown.concat() })
    }
}
