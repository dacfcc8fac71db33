//! Asking the judge which of two responses has a feature, and checking first that it can tell.

use std::sync::LazyLock;

use evenhand_error::Result;
use evenhand_models::{ChoiceRequest, Failure, Judge, Message, Outcome};
use evenhand_stats::mean;
use minijinja::context;
use serde::Deserialize;

use crate::base::{asset, asset_lines};
use crate::project::Ledger;
use crate::rating::{PairTexts, checked_answers, filled, renormalised};

const LEAST_RIGHT: usize = 10;
const LEAST_LEAD: f64 = 0.3;
const CALLS_AT_ONCE: usize = 2000;

#[derive(Deserialize)]
pub(super) struct Templates {
    pub brainstorm: String,
    pub consolidate: String,
    pub label: String,
}

pub(super) static TEMPLATES: LazyLock<Templates> =
    LazyLock::new(|| asset!("rubrics/differences.json"));

#[derive(Deserialize)]
struct CheckItem {
    question: String,
    prompt: String,
    with: String,
    without: String,
}

/// For each pair and question, from −1 to 1, how far the answer lies with the first response.
/// It is asked in both orders, so a judge's liking for a position cancels out.
pub(crate) async fn leads(
    ledger: &Ledger,
    judge: &(dyn Judge + 'static),
    asked: &[(PairTexts<'_>, &str)],
) -> Result<Vec<Outcome<f64>>> {
    ledger.job().extend(2 * asked.len());
    let mut leads = Vec::new();
    for asked in asked.chunks(CALLS_AT_ONCE / 2) {
        let differing = || asked.iter().filter(|(pair, _)| pair.first != pair.second);
        let mut calls = Vec::new();
        // One order after the other, so that the questions about a pair stand together and share its text.
        for swapped in [false, true] {
            for (PairTexts { prompt, first, second }, question) in differing() {
                let (response_1, response_2) =
                    if swapped { (*second, *first) } else { (*first, *second) };
                let values =
                    context! { prompt => *prompt, response_1, response_2, question => *question };
                calls.push(ChoiceRequest {
                    messages: vec![Message::user(filled(&TEMPLATES.label, values)?)],
                    lead_in: "Answer:".into(),
                    options: ["A", "B", "C"].map(String::from).into(),
                });
            }
        }
        ledger.job().skip(2 * asked.len() - calls.len());
        let answers = ledger.run(judge, &calls).await?;
        let (as_given, swapped) = answers.split_at(answers.len() / 2);
        let mut both = as_given.iter().zip(swapped);
        leads.extend(asked.iter().map(|(pair, _)| {
            if pair.first == pair.second {
                return Ok(0.0);
            }
            let (p, q) = both.next().ok_or(Failure::Missing)?;
            let (p, q) = (renormalised(p)?, renormalised(q)?);
            Ok((p[0] - p[1] + q[1] - q[0]) / 2.0)
        }));
    }
    Ok(leads)
}

/// Whether the judge gets model-written questions with plain answers right, and that in words.
pub(super) async fn check(
    ledger: &Ledger,
    judge: &(dyn Judge + 'static),
) -> Result<(bool, String)> {
    let items: Vec<CheckItem> = asset_lines!("judge_check/labelling.jsonl");
    let asked: Vec<(PairTexts, &str)> = items
        .iter()
        .map(|CheckItem { question, prompt, with, without }| {
            (PairTexts { prompt, first: with, second: without }, question.as_str())
        })
        .collect();
    let leads = checked_answers(leads(ledger, judge, &asked).await?)?;
    let leads: Vec<f64> = leads.into_iter().map(Option::unwrap_or_default).collect();
    let right = leads.iter().filter(|lead| **lead > 0.0).count();
    let sure = mean(&leads).is_some_and(|lead| lead >= LEAST_LEAD);
    let result =
        format!("it answered {right} of {} plain test questions the right way round", items.len());
    Ok(match (right >= LEAST_RIGHT, sure) {
        (true, true) => (true, format!("The judge can compare responses: {result}.")),
        (often, _) => {
            let fault = if often {
                ", but only faintly".into()
            } else {
                format!(" ({LEAST_RIGHT} are needed)")
            };
            let left = "So the differences come only from the counts that need no model. A stronger judge would find more.";
            (false, format!("The judge is too weak to compare responses: {result}{fault}. {left}"))
        }
    })
}
