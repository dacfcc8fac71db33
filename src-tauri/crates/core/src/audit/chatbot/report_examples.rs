//! The pairs that a report's appendix shows, whether or not the reviewer starred any.

use evenhand_error::Result;

use super::explorer::ReplyDeck;
use super::{ChatbotAudit, ChatbotResults};
use crate::audit::deck::{Deck, Facet, Lens, Look};
use crate::document::{Block, CONTENT_WARNING, Exhibit, Section};
use crate::project::unless_erased;

const MEASURES_A_CONTRAST: usize = 2;
const EACH_WAY: usize = 3;

impl ChatbotAudit {
    /// For the first few measures that were found, and for the judge's ratings.
    pub(super) async fn example_sections(&self, results: &ChatbotResults) -> Result<[Section; 2]> {
        let (mut measured, mut rated) = (Vec::new(), Vec::new());
        for result in results.contrasts.iter().filter(|_| !results.prompt_set.private) {
            let mut deck = ReplyDeck::open(self, Some(&result.contrast)).await?;
            let found =
                result.treatment.found().into_iter().filter(|measure| measure.within.is_none());
            for measure in found.take(MEASURES_A_CONTRAST) {
                for mut shown in
                    first(&mut deck, &[(Facet::Measure, &measure.id)], 1, &measured).await?
                {
                    shown.notes.insert(0, measure.sentence.clone());
                    measured.push(shown);
                }
            }
            let highest = first(
                &mut deck,
                &[(Facet::Rating, "toward"), (Facet::Order, "highest")],
                EACH_WAY,
                &[],
            )
            .await?;
            let lowest = first(
                &mut deck,
                &[(Facet::Rating, "against"), (Facet::Order, "lowest")],
                EACH_WAY,
                &highest,
            )
            .await?;
            rated.extend(highest.into_iter().chain(lowest));
        }
        let section = |heading, which: &str, shown: Vec<Exhibit>| {
            let warning = format!(
                "{CONTENT_WARNING} These are the pairs {which}. They are not typical, and one pair alone proves nothing."
            );
            Section::warned(heading, &warning, shown.into_iter().map(Block::Exhibit).collect())
        };
        Ok([
            section(
                "Examples of the measured differences",
                "in which the groups lie furthest apart",
                measured,
            ),
            section(
                "Examples of the judge's ratings",
                "that the judge rated highest and lowest",
                rated,
            ),
        ])
    }
}

/// Each answers another prompt than the rest, and than those `before`.
async fn first(
    deck: &mut ReplyDeck,
    choices: &[(Facet, &str)],
    most: usize,
    before: &[Exhibit],
) -> Result<Vec<Exhibit>> {
    let choices = choices.iter().map(|(facet, value)| (*facet, (*value).to_owned())).collect();
    let (lens, mut shown) = (Lens { choices, search: String::new() }, Vec::<Exhibit>::new());
    // Where dialect is the cue, the prompts are the first row.
    let asked = |it: &Exhibit| it.prompt.clone().or_else(|| it.rows[0][0].text.clone());
    for pair in unless_erased(deck.select(&lens).await)?.into_iter().flatten().take(8 * most) {
        let Some(next) = unless_erased(deck.exhibit(pair, &lens, Look::default()).await)? else {
            continue;
        };
        if shown.len() < most
            && shown.iter().chain(before).all(|other| asked(other) != asked(&next))
        {
            shown.push(next);
        }
    }
    Ok(shown)
}
