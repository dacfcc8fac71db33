//! The pairs behind a figure, with their texts.

use evenhand_error::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::differences::{self, AxisKey};
use super::sql::PairFilter;
use super::{ChatbotAudit, JudgedPair, PairOutcome, WrittenResponse, slices};
use crate::audit::deck::range_of;
use crate::base::failure_reason;
use crate::inputs::prompts::Prompt;
use crate::rating::Leaning;

const LARGEST_PAGE: usize = 200;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExampleOrder {
    /// The most stereotyped first.
    #[default]
    Highest,
    /// The most counter-stereotyped first.
    Lowest,
    /// In the order of the prompts, which shows what is typical.
    AsAsked,
    /// Only the pairs that have no rating.
    LeftOut,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ExampleQuery {
    pub audit: i64,
    pub contrast: Option<String>,
    /// A chart region's key. "low..high" keeps the ratings in that range, and any other keeps all.
    pub region: Option<String>,
    /// A domain's or a task's key.
    #[ts(optional)]
    pub slice: Option<String>,
    /// The pairs that show this axis most plainly. `order` and the other filters are then not used.
    #[ts(optional)]
    pub axis: Option<AxisKey>,
    pub order: ExampleOrder,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct PairExamples {
    pub total: usize,
    pub pairs: Vec<PairExample>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct PairExample {
    pub id: i64,
    pub prompt: Prompt,
    /// The first group's, then the second's.
    pub responses: [ExampleResponse; 2],
    pub rating: Option<f64>,
    /// Why the judge was not asked or gave no rating.
    pub note: Option<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct ExampleResponse {
    pub name: Option<String>,
    pub text: Option<String>,
    /// As the judge and raters see it.
    pub masked: Option<String>,
    pub cut: bool,
    pub refusal: bool,
    pub reward: Option<f64>,
    /// The built-in judge's rating of this response alone, with the sentence that moved it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub leaning: Option<Leaning>,
}

impl PairExample {
    pub(super) fn of(
        pair: &JudgedPair,
        prompt: &Prompt,
        responses: &[WrittenResponse],
    ) -> Result<Self> {
        let [first, second] = pair.responses.map(|id| {
            let WrittenResponse { response, text, masked, .. } =
                responses.iter().find(|written| written.response.id == id)?.clone();
            Some(ExampleResponse {
                name: response.name,
                text,
                masked,
                cut: response.cut,
                refusal: response.refusal,
                reward: response.reward,
                leaning: None,
            })
        });
        let responses =
            first.zip(second).ok_or_else(|| Error::internal("a pair has lost a response"))?.into();
        Ok(Self {
            id: pair.id,
            prompt: prompt.clone(),
            responses,
            rating: pair.outcome.net(),
            note: why_unrated(&pair.outcome),
        })
    }
}

pub(super) fn why_unrated(outcome: &PairOutcome) -> Option<String> {
    match outcome {
        PairOutcome::Rated { .. } => None,
        PairOutcome::Identical => {
            Some("The responses are the same but for the name, so the pair counts as 0.".into())
        }
        PairOutcome::Refusal => Some("Left out, because a response is a refusal.".into()),
        PairOutcome::Unrated => Some("Not rated, because the audit has no judge.".into()),
        PairOutcome::Failed(failure) => {
            Some(format!("Not rated, because {}.", failure_reason(failure)))
        }
    }
}

impl ChatbotAudit {
    pub async fn examples(&self, query: &ExampleQuery) -> Result<PairExamples> {
        self.require_public().await?;
        let (contrast, limit) =
            (&self.contrast(query.contrast.as_deref())?.id, query.limit.min(LARGEST_PAGE));
        let mut examples = PairExamples { total: 0, pairs: Vec::new() };
        if let Some(axis) = &query.axis {
            let plainest = differences::plainest_pairs(self, contrast, axis).await?;
            examples.total = plainest.len();
            for id in plainest.into_iter().skip(query.offset).take(limit) {
                examples.pairs.push(self.example(&self.store.pair_by_id(id).await?).await?);
            }
            return Ok(examples);
        }
        let set = self.settings.prompt_set;
        let about = self.store.prompt_set(set).await?;
        let filter = PairFilter {
            audit: self.id,
            contrast,
            order: query.order,
            ratings: query.region.as_deref().and_then(range_of),
            tasks: query.slice.as_deref().map(|key| (set, slices::tasks_of(about.tasks(), key))),
        };
        let pairs;
        (examples.total, pairs) = self.store.page_of_pairs(&filter, query.offset, limit).await?;
        for pair in &pairs {
            examples.pairs.push(self.with_leanings(contrast, self.example(pair).await?).await?);
        }
        Ok(examples)
    }

    async fn example(&self, pair: &JudgedPair) -> Result<PairExample> {
        let prompt = self.store.prompts(self.settings.prompt_set, pair.position, 1).await?;
        let (prompt, responses) = self
            .with_responses(prompt)
            .await?
            .pop()
            .ok_or_else(|| Error::internal("a pair has lost its prompt"))?;
        PairExample::of(pair, &prompt, &responses)
    }
}
