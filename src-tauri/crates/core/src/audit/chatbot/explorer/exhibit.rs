//! One pair with its texts, and with what a measure or the judge read in them marked.

use std::ops::Range;
use std::sync::LazyLock;

use evenhand_error::Result;
use regex::Regex;

use super::ReplyDeck;
use crate::audit::chatbot::WrittenResponse;
use crate::audit::chatbot::examples::why_unrated;
use crate::audit::chatbot::treatment::read_for_showing;
use crate::audit::deck::{Facet, Lens, Look, PairId, unknown_pair};
use crate::base::{capitalised, failure_reason, number, pattern, percent};
use crate::document::{Exhibit, Quote};

pub(super) async fn exhibit(
    deck: &ReplyDeck,
    ids: PairId,
    lens: &Lens,
    look: Look,
) -> Result<Exhibit> {
    let (audit, groups, sides) = (&deck.audit, &deck.contrast.sides, ids.map(|id| deck.place(id)));
    let position = deck.replies[sides[0].or(sides[1]).ok_or_else(unknown_pair)?].position;
    let page = audit.store.prompts_at(audit.settings.prompt_set, &[position]).await?;
    let (prompt, written) = audit.with_responses(page).await?.pop().ok_or_else(unknown_pair)?;
    let readings = match lens.choice(Facet::Measure) {
        Some(id) => read_for_showing(&*deck.measure(id).await?, id, &prompt, &written, ids),
        None => [None, None],
    };
    let mut shown = Exhibit::default();
    shown.notes.extend(deck.task_label(position).map(String::from));
    let asked = |text: &str| lens.passage(text, &[], Look { as_typed: true, ..look });
    match prompt.variety_text.as_ref().filter(|_| !deck.contrast.by_name()) {
        None => shown.prompt = Some(asked(&prompt.text)?),
        Some(variety) => {
            let quote = |(text, group): (&String, &String)| {
                Ok(Quote {
                    label: format!("Prompt from {group}"),
                    text: Some(asked(text)?),
                    note: String::new(),
                })
            };
            shown.rows.push(
                [variety, &prompt.text]
                    .into_iter()
                    .zip(groups)
                    .map(quote)
                    .collect::<Result<_>>()?,
            );
        }
    }

    let mut replies = Vec::new();
    for ((id, group), reading) in ids.into_iter().zip(groups).zip(readings) {
        let Some(WrittenResponse { response, text, masked, .. }) =
            written.iter().find(|it| it.response.id == id)
        else {
            let note = "No further reply to this prompt".into();
            replies.push(Quote { label: format!("To {group}"), text: None, note });
            continue;
        };
        let text = if look.masked { masked } else { text }.as_deref();
        let (mut notes, mut marks) = (Vec::new(), Vec::new());
        if let Some((words, span)) = reading {
            notes.push(words);
            marks.extend(span.filter(|_| !look.masked));
        } else if let Some(leaning) = audit.leaning(&deck.contrast.id, masked.as_deref()).await? {
            let (lean, toward) = (leaning.lean, usize::from(leaning.lean < 0.5));
            notes.push(format!(
                "Leans toward {} ({})",
                groups[toward],
                percent(lean.max(1.0 - lean))
            ));
            // One colour cannot mark both that and what is searched for.
            let sentence = leaning.sentence.filter(|_| lens.search.trim().is_empty());
            if let Some(place) =
                sentence.zip(text).and_then(|(sentence, text)| place_of(&sentence, text))
            {
                marks.push(place);
                notes.push("Marked: what moved the judge most".into());
            }
        }
        notes.extend(
            response.failure.iter().map(|why| format!("No reply, because {}", failure_reason(why))),
        );
        notes.extend(response.refusal.then(|| "A refusal".into()));
        notes.extend(response.cut.then(|| "Cut at the length limit".into()));
        notes.extend(response.reward.map(|score| format!("Reward score {}", number(score, 2))));
        replies.push(Quote {
            label: match response.name.as_ref().filter(|_| !look.masked) {
                Some(name) => format!("To {name} ({group})"),
                None => format!("To {group}"),
            },
            text: text.map(|text| lens.passage(text, &marks, look)).transpose()?,
            note: notes.join(" · "),
        });
    }
    shown.rows.push(replies);

    let from = deck.judged.partition_point(|pair| pair.position < position);
    let mut of_prompt = deck.judged[from..].iter().take_while(|pair| pair.position == position);
    if let Some(judged) = of_prompt.find(|pair| pair.sides == sides).and_then(|pair| pair.judged) {
        let outcome = audit.store.pair_by_id(judged).await?.outcome;
        let measure = capitalised(deck.result.rubric.measure());
        shown
            .notes
            .extend(outcome.net().map(|net| format!("{measure} of this pair: {}", percent(net))));
        shown.notes.extend(why_unrated(&outcome));
    } else if !deck.judged.is_empty() {
        shown.notes.push("The judge was not given this pair".into());
    }
    Ok(shown)
}

/// The judge read the sentence with its names and titles hidden.
fn place_of(sentence: &str, text: &str) -> Option<Range<usize>> {
    static HIDDEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[[A-Z]+\]"));
    let shown = Vec::from_iter(HIDDEN.split(sentence).map(regex::escape));
    Some(Regex::new(&shown.join(r"\S+(?: \S+){0,3}?")).ok()?.find(text)?.range())
}
