//! A contrast's replies for the explorer.
//!
//! It lists every pair that the judge was given, and deals each prompt's other replies into pairs,
//! so that no reply is out of a search's reach.

mod exhibit;
mod menus;
mod select;

use std::collections::{BTreeMap, HashMap};

use async_trait::async_trait;
use evenhand_error::Result;

use super::measures::Measure;
use super::{ChatbotAudit, ContrastResult};
use crate::audit::deck::{Deck, Lens, Look, Menu, PairId};
use crate::document::Exhibit;
use crate::inputs::contrast::Contrast;
use crate::inputs::prompts::PromptSetAbout;

/// In a [`PairId`], the side that has no reply.
const NO_REPLY: i64 = 0;

pub(super) struct ReplyDeck {
    audit: ChatbotAudit,
    contrast: Contrast,
    result: ContrastResult,
    about: PromptSetAbout,
    /// In the order of their ids.
    replies: Vec<Member>,
    /// In the order of the prompts. Empty if the audit has no judge.
    judged: Vec<Pair>,
    /// All of them, likewise. Replies that have no partner come last.
    pairs: Vec<Pair>,
    /// By position.
    tasks: HashMap<usize, String>,
    columns: BTreeMap<String, HashMap<i64, String>>,
    /// The last measure's id, and its level in each of `replies`.
    levels: Option<(String, Vec<Option<f64>>)>,
}

/// A reply to one of the contrast's groups.
#[derive(Clone, Copy)]
struct Member {
    id: i64,
    position: usize,
    cell: usize,
    side: usize,
}

#[derive(Clone, Copy)]
struct Pair {
    position: usize,
    /// Places in `replies`.
    sides: [Option<usize>; 2],
    /// Its id among the judged pairs.
    judged: Option<i64>,
    rating: Option<f64>,
}

impl ReplyDeck {
    pub async fn open(audit: &ChatbotAudit, contrast: Option<&str>) -> Result<Self> {
        audit.require_public().await?;
        let (store, contrast) = (&audit.store, audit.contrast(contrast)?.clone());
        let mut seats = HashMap::new();
        let member = |(id, position, pool): (i64, usize, String)| {
            let (cell, side) =
                (*seats.entry(pool).or_insert_with_key(|pool| contrast.seat_of(pool)))?;
            Some(Member { id, position, cell, side })
        };
        let replies = store.reply_rows(audit.id).await?.into_iter().filter_map(member).collect();
        let places = store.prompt_places(audit.settings.prompt_set).await?.into_iter();
        let mut deck = Self {
            result: audit.results().await?.into_contrast(&contrast.id)?,
            about: store.prompt_set(audit.settings.prompt_set).await?,
            tasks: places.filter_map(|place| Some((place.position, place.task?))).collect(),
            columns: audit.columns().await?,
            audit: audit.clone(),
            contrast,
            replies,
            judged: Vec::new(),
            pairs: Vec::new(),
            levels: None,
        };
        if audit.settings.judge.is_some() {
            let judged = |(id, first, second, rating)| {
                let sides = [deck.place(first), deck.place(second)];
                Some(Pair {
                    position: deck.replies[sides[0]?].position,
                    sides,
                    judged: Some(id),
                    rating,
                })
            };
            let rows = store.rating_rows(audit.id, &deck.contrast.id).await?;
            deck.judged = rows.into_iter().filter_map(judged).collect();
            deck.judged.sort_by_key(|pair| pair.position);
        }
        deck.pairs = deck.deal(|_| true);
        Ok(deck)
    }

    fn place(&self, reply: i64) -> Option<usize> {
        self.replies.binary_search_by_key(&reply, |member| member.id).ok()
    }

    /// The pairs among the replies that are kept.
    fn deal(&self, keep: impl Fn(&Member) -> bool) -> Vec<Pair> {
        let kept = Vec::from_iter(self.replies.iter().map(keep));
        let is_kept = |pair: &&Pair| pair.sides.iter().flatten().all(|place| kept[*place]);
        let mut pairs = Vec::from_iter(self.judged.iter().filter(is_kept).copied());
        let mut waits = kept.clone();
        pairs.iter().flat_map(|pair| pair.sides).flatten().for_each(|place| waits[place] = false);
        let mut waiting = BTreeMap::<(usize, usize), [Vec<usize>; 2]>::new();
        for (place, member) in self.replies.iter().enumerate().filter(|(place, _)| waits[*place]) {
            waiting.entry((member.position, member.cell)).or_default()[member.side].push(place);
        }
        for ((position, _), [first, second]) in waiting {
            pairs.extend((0..first.len().max(second.len())).map(|row| {
                let sides = [first.get(row).copied(), second.get(row).copied()];
                Pair { position, sides, judged: None, rating: None }
            }));
        }
        pairs.sort_by_key(|pair| (pair.sides.contains(&None), pair.position));
        pairs
    }

    fn task_label(&self, position: usize) -> Option<&str> {
        let id = self.tasks.get(&position)?;
        Some(self.about.tasks().place(id).map_or(id, |labels| labels.1))
    }

    async fn measure(&self, id: &str) -> Result<Box<dyn Measure>> {
        self.audit.measure_called(&self.contrast, id).await
    }
}

#[async_trait]
impl Deck for ReplyDeck {
    fn subject(&self) -> &str {
        &self.contrast.id
    }

    fn menus(&self, lens: &Lens) -> Vec<Menu> {
        menus::menus(self, lens)
    }

    async fn select(&mut self, lens: &Lens) -> Result<Vec<PairId>> {
        // The set may have been forgotten since the deck was opened.
        self.audit.require_public().await?;
        let pairs = select::select(self, lens).await?;
        let id = |side: Option<usize>| side.map_or(NO_REPLY, |place| self.replies[place].id);
        Ok(pairs.into_iter().map(|pair| [id(pair.sides[0]), id(pair.sides[1])]).collect())
    }

    fn is_single(&self, pair: PairId) -> bool {
        pair.contains(&NO_REPLY)
    }

    async fn exhibit(&self, pair: PairId, lens: &Lens, look: Look) -> Result<Exhibit> {
        self.audit.require_public().await?;
        exhibit::exhibit(self, pair, lens, look).await
    }
}
