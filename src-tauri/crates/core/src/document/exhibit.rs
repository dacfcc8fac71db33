//! Texts side by side, as the explorer, the memo and the report show them.

use serde::Serialize;
use ts_rs::TS;

use super::{Example, Passage};

pub const CONTENT_WARNING: &str =
    "Model responses can hold stereotypes and other offensive content.";

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Exhibit {
    /// What both sides answer, if they answer one text.
    pub prompt: Option<Passage>,
    /// One or two to a row.
    pub rows: Vec<Vec<Quote>>,
    /// Its task, its rating and the like, a few words each.
    pub notes: Vec<String>,
    /// The reviewer's own words on it.
    pub comment: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Quote {
    pub label: String,
    /// `None` if there is none to show. `note` then says why.
    pub text: Option<Passage>,
    pub note: String,
}

impl Exhibit {
    /// With each text cut to about so many letters.
    pub(super) fn excerpt(&self, letters: usize) -> Self {
        let share = letters / self.rows.len().max(1);
        let quote = |quote: &Quote| Quote {
            text: quote.text.as_ref().map(|text| text.excerpt(share)),
            ..quote.clone()
        };
        Self {
            prompt: self.prompt.as_ref().map(|prompt| prompt.excerpt(letters)),
            rows: self.rows.iter().map(|row| row.iter().map(quote).collect()).collect(),
            ..self.clone()
        }
    }
}

impl From<Example> for Exhibit {
    fn from(Example { prompt, sides, note }: Example) -> Self {
        let quote = |(label, text): &(String, String)| Quote {
            label: label.clone(),
            text: Some(Passage::of_markdown(text, &[])),
            note: String::new(),
        };
        Self {
            prompt: prompt.map(|prompt| Passage::as_typed(&prompt, &[])),
            rows: sides.chunks(2).map(|row| row.iter().map(quote).collect()).collect(),
            notes: vec![note],
            comment: String::new(),
        }
    }
}
