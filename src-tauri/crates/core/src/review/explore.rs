//! The explorer: a page of an audit's pairs through a lens, and the stars on them.

use std::path::PathBuf;

use evenhand_error::Result;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::sql::Star;
use crate::audit::deck::{Deck, Facet, Lens, Look, Menu, PairId};
use crate::document::Exhibit;
use crate::project::{Store, unless_erased};

const PAGE: usize = 20;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct Explore {
    pub audit: i64,
    pub lens: Lens,
    pub look: Look,
    /// Only the audit's starred pairs, each under the lens that it was starred through.
    pub starred: bool,
    pub offset: usize,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Explored {
    pub total: usize,
    /// How many of the total have a reply on one side only.
    pub single: usize,
    pub page_size: usize,
    /// In the whole audit.
    pub stars: usize,
    /// Those that offer a choice.
    pub menus: Vec<Menu>,
    pub pairs: Vec<ExploredPair>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct ExploredPair {
    pub subject: String,
    pub pair: PairId,
    pub starred: bool,
    pub exhibit: Exhibit,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct StarPair {
    pub audit: i64,
    pub subject: String,
    pub pair: PairId,
    /// `None` takes the star away.
    pub note: Option<String>,
    /// What it marks now is marked in the memo too.
    #[serde(default)]
    pub lens: Lens,
}

/// The deck that was last explored, since opening a large one takes longer than searching it.
#[derive(Default)]
pub(crate) struct OpenDeck(Option<(DeckKey, Box<dyn Deck>)>);

#[derive(PartialEq)]
struct DeckKey {
    project: PathBuf,
    audit: i64,
    /// Stands for the results, which an added measure changes.
    results: String,
    subject: Option<String>,
}

impl OpenDeck {
    async fn of(
        &mut self,
        store: &Store,
        audit: i64,
        subject: Option<&str>,
    ) -> Result<&mut dyn Deck> {
        let (project, results) =
            (store.path().into(), super::sign_off::stored_hash(store, audit).await?);
        let key = DeckKey { project, audit, results, subject: subject.map(String::from) };
        // One that is still running gains pairs.
        let is_finished = store.is_finished(audit).await?;
        let kept = self.0.take().filter(|(kept, deck)| {
            is_finished
                && (*kept == key
                    || (&kept.project, kept.audit, &kept.results, Some(deck.subject()))
                        == (&key.project, audit, &key.results, subject))
        });
        let open = match kept {
            Some(kept) => kept,
            None => (key, super::open(store, audit).await?.deck(subject).await?),
        };
        Ok(&mut *self.0.insert(open).1)
    }

    /// From the `skip`th, each with the reviewer's note.
    pub(super) async fn starred(
        &mut self,
        store: &Store,
        audit: i64,
        look: Look,
        skip: usize,
        take: usize,
    ) -> Result<Vec<ExploredPair>> {
        let mut shown = Vec::new();
        for Star { subject, pair, lens, note } in
            store.stars(audit).await?.into_iter().skip(skip).take(take)
        {
            let exhibit = or_erased(
                self.of(store, audit, Some(&subject)).await?.exhibit(pair, &lens, look).await,
            )?;
            shown.push(ExploredPair {
                subject,
                pair,
                starred: true,
                exhibit: Exhibit { comment: note, ..exhibit },
            });
        }
        Ok(shown)
    }
}

/// One pair whose author has withdrawn it must not hide the rest.
fn or_erased(exhibit: Result<Exhibit>) -> Result<Exhibit> {
    let erased =
        || Exhibit { notes: vec!["This pair's texts were erased".into()], ..Exhibit::default() };
    Ok(unless_erased(exhibit)?.unwrap_or_else(erased))
}

impl Explore {
    pub(crate) async fn run(&self, store: &Store, open: &mut OpenDeck) -> Result<Explored> {
        let Self { audit, ref lens, look, starred, offset } = *self;
        let stars = store.stars(audit).await?;
        let mut found = Explored {
            total: stars.len(),
            single: 0,
            page_size: PAGE,
            stars: stars.len(),
            menus: Vec::new(),
            pairs: Vec::new(),
        };
        if starred {
            found.pairs = open.starred(store, audit, look, offset, PAGE).await?;
            return Ok(found);
        }
        let deck = open.of(store, audit, lens.choice(Facet::Subject)).await?;
        let (pairs, subject) = (deck.select(lens).await?, deck.subject().to_owned());
        (found.total, found.menus) = (pairs.len(), deck.menus(lens));
        found.single = pairs.iter().filter(|pair| deck.is_single(**pair)).count();
        found.menus.retain(|menu| menu.options.len() > 1);
        for pair in pairs.into_iter().skip(offset).take(PAGE) {
            let star = stars.iter().find(|star| star.pair == pair && star.subject == subject);
            let comment = star.map(|star| star.note.clone()).unwrap_or_default();
            let exhibit = Exhibit { comment, ..or_erased(deck.exhibit(pair, lens, look).await)? };
            found.pairs.push(ExploredPair {
                subject: subject.clone(),
                pair,
                starred: star.is_some(),
                exhibit,
            });
        }
        Ok(found)
    }
}

impl StarPair {
    pub(crate) async fn run(self, store: &Store, open: &mut OpenDeck) -> Result<()> {
        let Self { audit, subject, pair, note, lens } = self;
        let Some(note) = note else { return store.remove_star(audit, &subject, pair).await };
        // Only what can be shown can be starred, which a private pair cannot.
        open.of(store, audit, Some(&subject)).await?.exhibit(pair, &lens, Look::default()).await?;
        store.put_star(audit, &Star { subject, pair, lens, note: note.trim().into() }).await
    }
}
