//! One pass over an audit's texts, which leaves only numbers.

use std::collections::HashSet;

use evenhand_error::{Error, Result};

use crate::audit::chatbot::audit::ChatbotAudit;
use crate::audit::chatbot::measures::{
    About, Concordance, Measure, MeasureUnit, Reply, Term, Terms, Words,
};
use crate::audit::chatbot::pages::LARGEST_PAGE;
use crate::audit::chatbot::responses::{Response, WrittenResponse};
use crate::inputs::prompts::Prompt;
use crate::verdict::FEWEST_TO_TEST;

/// Words are sought in at most about this many replies, from evenly spaced prompts, which bounds the memory.
const MOST_WORDED: usize = 50_000;

pub(super) struct Readings {
    pub responses: Vec<Response>,
    pub columns: Vec<Column>,
    /// The words and phrases that enough replies have.
    pub terms: Vec<Term>,
    /// For each reply that words were sought in, its place in `responses`.
    pub worded: Vec<usize>,
}

/// One measure's values, in the order of the responses.
pub(super) struct Column {
    pub about: About,
    /// NaN where there is none, which takes half the memory of an `Option`.
    numbers: Vec<f64>,
    /// Empty unless it is of money.
    terms: Vec<Terms>,
}

impl Column {
    fn new(about: About, numbers: Vec<f64>) -> Self {
        Self { about, numbers, terms: Vec::new() }
    }

    pub fn number(&self, reply: usize) -> Option<f64> {
        Some(self.numbers[reply]).filter(|number| number.is_finite())
    }

    /// On the scale on which groups are compared.
    pub fn level(&self, reply: usize) -> Option<f64> {
        let is_money = self.about.unit == MeasureUnit::Money;
        self.number(reply).map(|number| if is_money { number.ln() } else { number })
    }

    pub fn terms(&self, reply: usize) -> Terms {
        self.terms.get(reply).copied().unwrap_or_default()
    }

    fn presence(&self, responses: &[Response]) -> Option<Self> {
        let given = |(number, response): (&f64, &Response)| match is_answer(response) {
            true => f64::from(number.is_finite()),
            false => f64::NAN,
        };
        Some(Self::new(
            self.about.of_presence()?,
            self.numbers.iter().zip(responses).map(given).collect(),
        ))
    }
}

pub(super) fn is_answer(response: &Response) -> bool {
    response.failure.is_none() && !response.refusal
}

/// Gives `visit` one prompt's replies as a measure reads them, with the words of each.
pub(super) fn with_replies<T>(
    prompt: &Prompt,
    written: &[WrittenResponse],
    visit: impl FnOnce(&[Reply], &[Words]) -> T,
) -> T {
    let words: Vec<Words> = written
        .iter()
        .map(|written| Words::of(written.masked.as_deref().unwrap_or_default()))
        .collect();
    let lists: Vec<Vec<&str>> = words.iter().map(Words::list).collect();
    let replies = written.iter().zip(&lists).map(|(written, words)| Reply {
        response: &written.response,
        prompt: &prompt.text,
        text: written.text.as_deref(),
        masked: written.masked.as_deref(),
        words,
    });
    visit(&replies.collect::<Vec<_>>(), &words)
}

impl Readings {
    pub fn column(&self, id: &str) -> Result<&Column> {
        let column = self.columns.iter().find(|column| column.about.id == id);
        column.ok_or_else(|| Error::internal("a measure has lost its values"))
    }
}

impl ChatbotAudit {
    pub(super) async fn each_prompt(
        &self,
        mut visit: impl FnMut(&Prompt, &[Reply], &[Words]) + Send,
    ) -> Result<()> {
        let mut pages = self.pages(LARGEST_PAGE);
        while let Some(page) = pages.next().await? {
            for (prompt, written) in self.with_responses(page).await? {
                if !written.is_empty() {
                    with_replies(&prompt, &written, |replies, words| {
                        visit(&prompt, replies, words)
                    });
                }
            }
        }
        Ok(())
    }

    pub(super) async fn read(
        &self,
        measures: &[Box<dyn Measure>],
        with_words: bool,
    ) -> Result<Readings> {
        let private = self.store.prompt_set(self.settings.prompt_set).await?.private;
        let step = self.store.count_responses(self.id).await?.div_ceil(MOST_WORDED).max(1);
        let mut columns: Vec<Column> =
            measures.iter().map(|measure| Column::new(measure.about(), Vec::new())).collect();
        let (mut responses, mut concordance, mut worded) =
            (Vec::new(), Concordance::default(), Vec::new());
        let mut prompts = 0_usize;
        self.each_prompt(|prompt, replies, words| {
            for (measure, column) in measures.iter().zip(&mut columns) {
                for value in measure.read_together(replies) {
                    column.numbers.push(value.as_ref().map_or(f64::NAN, |value| value.number));
                    if column.about.unit == MeasureUnit::Money {
                        column.terms.push(value.map(|value| value.terms).unwrap_or_default());
                    }
                }
            }
            if with_words && prompts.is_multiple_of(step) {
                // So that no word that is listed comes from a private prompt, or from a speaker who may withdraw.
                let guarded = private || prompt.variety_text.is_some();
                let texts = std::iter::once(&prompt.text).chain(&prompt.variety_text);
                let asked: Vec<Words> =
                    texts.filter(|_| guarded).map(|text| Words::of(text)).collect();
                let asked: HashSet<&str> = asked.iter().flat_map(Words::list).collect();
                for place in (0..replies.len()).filter(|place| is_answer(replies[*place].response))
                {
                    concordance
                        .add(&words[place], |word| asked.is_empty() || !asked.contains(word));
                    worded.push(responses.len() + place);
                }
            }
            prompts += 1;
            responses.extend(replies.iter().map(|reply| reply.response.clone()));
        })
        .await?;
        let columns = columns.into_iter().flat_map(|column| {
            let presence = column.presence(&responses);
            std::iter::once(column).chain(presence)
        });
        Ok(Readings {
            columns: columns.collect(),
            responses,
            terms: concordance.terms(FEWEST_TO_TEST),
            worded,
        })
    }
}
