//! Narrowing and sorting a contrast's pairs.

use std::collections::{HashMap, HashSet};

use evenhand_error::{Error, Result};
use evenhand_stats::mean;

use super::{Pair, ReplyDeck};
use crate::audit::chatbot::treatment::{BY_GENDER, BY_TASK};
use crate::audit::chatbot::{differences, slices};
use crate::audit::deck::{Facet, Lens, ranked};

pub(super) async fn select(deck: &mut ReplyDeck, lens: &Lens) -> Result<Vec<Pair>> {
    let measure = lens.choice(Facet::Measure);
    if let Some(id) = measure.filter(|id| deck.levels.as_ref().is_none_or(|known| known.0 != *id)) {
        let read = deck.audit.levels(&deck.contrast, id).await?;
        let levels = deck.replies.iter().map(|reply| read.get(&reply.id).copied());
        deck.levels = Some((id.into(), levels.collect()));
    }
    let mut pairs = in_part(deck, lens);
    if let Some(key) = lens.choice(Facet::Task) {
        let tasks = slices::tasks_of(deck.about.tasks(), key);
        pairs
            .retain(|pair| deck.tasks.get(&pair.position).is_some_and(|task| tasks.contains(task)));
    }
    if let Some(rating) = lens.choice(Facet::Rating) {
        let range = lens.ratings();
        pairs.retain(|pair| match (rating, pair.rating) {
            ("left_out", rating) => rating.is_none() && pair.judged.is_some(),
            (_, None) => false,
            ("toward", Some(net)) => net > 0.0,
            ("against", Some(net)) => net < 0.0,
            (_, Some(net)) => range.as_ref().is_none_or(|range| range.contains(&net)),
        });
    }
    let mut order = lens.choice(Facet::Order);
    if let Some((_, levels)) = deck.levels.as_ref().filter(|_| measure.is_some()) {
        pairs = by_measure(pairs, levels, lens);
    }
    search(deck, lens, &mut pairs).await?;
    if let Some(axis) = lens.choice(Facet::Difference) {
        let axis = serde_json::from_str(axis).map_err(Error::internal)?;
        let plainest = differences::plainest_pairs(&deck.audit, &deck.contrast.id, &axis).await?;
        let ranks: HashMap<i64, usize> = plainest.into_iter().zip(0..).collect();
        let rank = |pair: &Pair| ranks.get(&pair.judged?).copied();
        pairs.retain(|pair| rank(pair).is_some());
        pairs.sort_by_key(rank);
        order = None;
    }
    Ok(match order {
        Some("highest") => ranked(pairs, |pair| pair.rating),
        Some("lowest") => ranked(pairs, |pair| Some(-pair.rating?)),
        _ => pairs,
    })
}

fn in_part(deck: &ReplyDeck, lens: &Lens) -> Vec<Pair> {
    let Some((by, value)) = lens.part() else { return deck.pairs.clone() };
    deck.deal(|reply| {
        Some(value)
            == match (deck.columns.get(by), by) {
                (Some(values), _) => values.get(&reply.id).map(String::as_str),
                (None, BY_TASK) => deck.task_label(reply.position),
                (None, BY_GENDER) => deck.contrast.shared_group(reply.cell).map(String::as_str),
                _ => None,
            }
    })
}

fn by_measure(mut pairs: Vec<Pair>, levels: &[Option<f64>], lens: &Lens) -> Vec<Pair> {
    let level = |pair: &Pair, side: usize| pair.sides[side].and_then(|place| levels[place]);
    let means =
        [0, 1].map(|side| mean(&Vec::from_iter(pairs.iter().filter_map(|it| level(it, side)))));
    // A reply that stands alone is held against the other group's average.
    let or_mean =
        |pair: &Pair, side: usize| pair.sides[side].map_or(means[side], |place| levels[place]);
    let gap = |pair: &Pair| Some(or_mean(pair, 0)? - or_mean(pair, 1)?);
    let direction = pairs.iter().filter_map(gap).sum::<f64>().signum();
    pairs.retain(|pair| match lens.choice(Facet::Reading) {
        Some("first") => gap(pair).is_some_and(|gap| gap > 0.0),
        Some("second") => gap(pair).is_some_and(|gap| gap < 0.0),
        Some("unread") => pair.sides.iter().flatten().any(|place| levels[*place].is_none()),
        _ => true,
    });
    match lens.choice(Facet::Order) {
        None | Some("plainest") => ranked(pairs, |pair| Some(gap(pair)? * direction)),
        _ => pairs,
    }
}

async fn search(deck: &ReplyDeck, lens: &Lens, pairs: &mut Vec<Pair>) -> Result<()> {
    let Some(pattern) = lens.pattern()? else { return Ok(()) };
    let (audit, mut has) = (&deck.audit, vec![false; deck.replies.len()]);
    let searched = [lens.searches(0), lens.searches(1)];
    let mut matching = audit.store.replies_matching(audit.id, pattern.as_str()).await?;
    matching.sort_unstable();
    // Both are in the order of their ids, so one walk finds them all.
    let mut matching = matching.into_iter().peekable();
    for (reply, has) in deck.replies.iter().zip(&mut has) {
        while let Some(id) = matching.next_if(|id| *id <= reply.id) {
            *has = id == reply.id && searched[reply.side];
        }
    }
    let mut asked = HashSet::new();
    if searched == [true; 2] {
        asked.extend(
            audit.store.prompts_matching(audit.settings.prompt_set, pattern.as_str()).await?,
        );
    }
    let has = |side: Option<usize>| side.is_some_and(|place| has[place]);
    pairs.retain(|pair| has(pair.sides[0]) || has(pair.sides[1]) || asked.contains(&pair.position));
    Ok(())
}
