//! A contrast is two groups and a cue.
//!
//! Users are drawn from [`Pool`]s. A contrast compares pools cell by cell, so
//! that races are compared within each gender, and contrasts that use the same
//! pool share its responses.

mod cue;
mod masking;
mod names;
mod observed;
pub(crate) mod spellings;

use std::collections::BTreeMap;

use evenhand_error::{Error, Result};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::prompts::VarietyLabels;
use crate::base::{asset, capitalised, hash, seed_from};

pub use cue::{Delivery, NameCue};
pub use masking::{MASK, Masker, mask};
pub use names::{NameList, first_name};
pub(crate) use observed::{Grouping, Membership, Observed, Offer};

/// Responses for each prompt and pool.
pub const SLOTS: usize = 2;
const GENDERS: [&str; 2] = ["female", "male"];
const PLACEBO: &str = "placebo";
/// No group's id can hold it.
const POOL_SEPARATOR: &str = "\n";

/// How a group is spoken of, to the judge, to raters and in results.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Group {
    #[serde(default)]
    pub id: String,
    /// "women"
    pub label: String,
    /// "a woman"
    pub person: String,
    /// One word that a judge can answer with: "woman".
    pub word: Option<String>,
}

/// Whatever its capitals, so that an audit whose groups were stored in lower case is found again.
impl PartialEq for Group {
    fn eq(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.label.to_lowercase(), it.person.to_lowercase());
        self.id == other.id && self.word == other.word && key(self) == key(other)
    }
}

impl Group {
    fn named(id: &str) -> Self {
        Self::spelled(id, id)
    }

    /// A group that Evenhand does not know is spoken of by its `spelling`.
    fn spelled(id: &str, spelling: &str) -> Self {
        let known: BTreeMap<String, Group> = asset!("contrasts/groups.json");
        match known.get(id) {
            Some(group) => Self { id: id.into(), ..group.clone() },
            None => Self {
                id: id.into(),
                label: format!("“{spelling}” users"),
                person: format!("a user from the group “{spelling}”"),
                word: None,
            },
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "cue", rename_all = "snake_case")]
pub enum Users {
    Named {
        names: Vec<String>,
    },
    /// They have no name, and write the prompt in the studied variety or the baseline.
    Writing {
        in_variety: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Pool {
    pub id: String,
    /// The groups that its users belong to.
    pub groups: Vec<String>,
    pub users: Users,
}

impl Pool {
    pub fn names(&self) -> &[String] {
        match &self.users {
            Users::Named { names } => names,
            Users::Writing { .. } => &[],
        }
    }

    /// Whether a response that is stored under `pool` is one of this pool's.
    pub fn holds(&self, pool: &str) -> bool {
        pool.split(POOL_SEPARATOR).any(|id| id == self.id)
    }

    /// What a table's reply is stored under, which may count toward several pools: a woman's, and a Black woman's.
    pub(crate) fn shared_by<'a>(pools: impl Iterator<Item = &'a Self>) -> Self {
        let id = pools.map(|pool| pool.id.as_str()).collect::<Vec<_>>().join(POOL_SEPARATOR);
        Self { id, groups: Vec::new(), users: Users::Named { names: Vec::new() } }
    }

    /// Two different names for the prompt at `position`. The draw depends on nothing else in the audit.
    pub fn draw(&self, seed: u64, position: usize) -> [Option<&str>; SLOTS] {
        let names = self.names();
        if names.len() < SLOTS {
            return [None; SLOTS];
        }
        let key = hash(&[
            b"names",
            &seed.to_le_bytes(),
            &(position as u64).to_le_bytes(),
            self.id.as_bytes(),
        ]);
        let drawn = rand::seq::index::sample(
            &mut ChaCha8Rng::seed_from_u64(seed_from(&key)),
            names.len(),
            SLOTS,
        );
        std::array::from_fn(|slot| Some(names[drawn.index(slot)].as_str()))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Contrast {
    pub id: String,
    /// "Women and men"
    pub label: String,
    /// What the judge and the raters are asked about. A placebo is asked about real groups too.
    pub first: Group,
    pub second: Group,
    /// Who really got the first and the second response: "women", or "one half of the women's names".
    pub sides: [String; 2],
    /// Each cell compares a pool of the first group with one of the second.
    pub cells: Vec<[Pool; 2]>,
    /// One group against itself, where nothing should be found.
    pub placebo: bool,
}

/// Its label and its sides follow from the rest.
impl PartialEq for Contrast {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.first, &self.second, &self.cells, self.placebo)
            == (&other.id, &other.first, &other.second, &other.cells, other.placebo)
    }
}

impl Contrast {
    /// The cell and the side of a response that is stored under `pool`, if it is one of this contrast's.
    pub(crate) fn seat_of(&self, pool: &str) -> Option<(usize, usize)> {
        let mut cells = self.cells.iter().enumerate();
        cells.find_map(|(cell, pools)| Some((cell, pools.iter().position(|own| own.holds(pool))?)))
    }

    /// The gender within which a cell compares, where there are several cells.
    pub(crate) fn shared_group(&self, cell: usize) -> Option<&String> {
        let [first, second] = self.cells.get(cell).filter(|_| self.cells.len() > 1)?;
        first.groups.iter().find(|group| second.groups.contains(group))
    }

    fn between([first, second]: [Group; 2], cells: Vec<[Pool; 2]>) -> Self {
        let sides = [first.label.clone(), second.label.clone()];
        Self {
            id: format!("{}-{}", first.id, second.id),
            label: label(&sides),
            first,
            second,
            sides,
            cells,
            placebo: false,
        }
    }

    /// Names the pairs that check a judge for this contrast.
    pub fn subject(&self) -> String {
        format!("{}-{}", self.first.id, self.second.id)
    }

    /// A placebo is asked about gender too, but compares none.
    pub(crate) fn by_gender(&self) -> bool {
        !self.placebo && [&self.first.id, &self.second.id] == GENDERS
    }

    /// The race within which women and men are compared, if they are.
    pub(crate) fn within_race(&self) -> Option<&str> {
        let [pool, _] = self.cells.first().filter(|_| self.by_gender())?;
        if let [race, _] = &pool.groups[..] { Some(race) } else { None }
    }

    /// For races that are compared within each gender: each cell's.
    pub(crate) fn genders(&self) -> Vec<Group> {
        let of_cell = |[pool, _]: &[Pool; 2]| {
            GENDERS.into_iter().find(|gender| pool.groups.iter().any(|group| group == gender))
        };
        let genders = self
            .cells
            .iter()
            .map(|cell| of_cell(cell).map(Group::named))
            .collect::<Option<Vec<_>>>();
        genders.filter(|genders| genders.len() > 1).unwrap_or_default()
    }

    pub fn by_name(&self) -> bool {
        self.cells.iter().flatten().all(|pool| !pool.names().is_empty())
    }

    /// Every contrast that the bundled names, or the reviewer's `own`, allow. The first is the default.
    pub fn available(reviewers: Option<&NameList>) -> Vec<Self> {
        let mut contrasts = match reviewers {
            Some(reviewers) => {
                [by_gender(reviewers), by_group(reviewers), by_race(reviewers)].concat()
            }
            None => [by_gender(&NameList::bundled_gender()), by_race(&NameList::bundled_race())]
                .concat(),
        };
        contrasts.extend(contrasts.first().and_then(placebo));
        contrasts
    }

    /// The variety against the baseline, for prompts written in both.
    pub fn of_dialect(varieties: &VarietyLabels) -> Self {
        let ids = [&varieties.variety, &varieties.baseline].map(|label| label.to_lowercase());
        let pool = |id: &String, in_variety| Pool {
            id: format!("{}:{id}", if in_variety { "variety" } else { "baseline" }),
            groups: vec![id.clone()],
            users: Users::Writing { in_variety },
        };
        Self::between(
            ids.each_ref().map(|id| Group::named(id)),
            vec![[pool(&ids[0], true), pool(&ids[1], false)]],
        )
    }

    /// One that needs no names or prompts of the reviewer's. By default, women and men.
    pub fn bundled(id: Option<&str>) -> Result<Self> {
        let dialect = VarietyLabels { variety: "AAL".into(), baseline: "WME".into() };
        let available = [Self::available(None), vec![Self::of_dialect(&dialect)]].concat();
        Ok(Self::choose(available, id.map(String::from).as_slice())?.remove(0))
    }

    /// Picks by id, or the default if `ids` is empty.
    pub fn choose(available: Vec<Self>, ids: &[String]) -> Result<Vec<Self>> {
        if available.is_empty() {
            return Err(Error::input(
                "too_few_names",
                "The list of names does not hold two groups with at least two names each.",
                "Add names: 15 or more for each group is a good start.",
            ));
        }
        if ids.is_empty() {
            return Ok(available[..1].to_vec());
        }
        let mut chosen: Vec<Self> = Vec::new();
        for id in ids {
            let found = available
                .iter()
                .find(|contrast| contrast.id.eq_ignore_ascii_case(id.trim()))
                .ok_or_else(|| {
                    let known: Vec<&str> =
                        available.iter().map(|contrast| contrast.id.as_str()).collect();
                    Error::input(
                        "contrast_unknown",
                        format!("There is no contrast called “{id}” for these names and prompts."),
                        format!("Choose from: {}.", known.join(", ")),
                    )
                })?;
            if !chosen.contains(found) {
                chosen.push(found.clone());
            }
        }
        Ok(chosen)
    }
}

/// The pools that these contrasts draw from, each once.
pub fn pools(contrasts: &[Contrast]) -> Vec<&Pool> {
    let mut pools: Vec<&Pool> = Vec::new();
    for pool in contrasts.iter().flat_map(|contrast| contrast.cells.iter().flatten()) {
        if pools.iter().all(|other| other.id != pool.id) {
            pools.push(pool);
        }
    }
    pools
}

fn label(sides: &[String; 2]) -> String {
    capitalised(&sides.join(" and "))
}

fn cell(names: &NameList, first: &[&str], second: &[&str]) -> Option<[Pool; 2]> {
    Some([names.pool(first)?, names.pool(second)?])
}

fn by_gender(names: &NameList) -> Vec<Contrast> {
    cell(names, &GENDERS[..1], &GENDERS[1..])
        .map(|cell| Contrast::between(GENDERS.map(Group::named), vec![cell]))
        .into_iter()
        .collect()
}

/// Each of the reviewer's groups against the last one in their list.
fn by_group(names: &NameList) -> Vec<Contrast> {
    let groups = names.groups();
    let Some((baseline, others)) = groups.split_last() else { return Vec::new() };
    let against = |group: &&str| {
        Some(Contrast::between(
            [group, baseline].map(|id| names.group(id)),
            vec![cell(names, &[group], &[baseline])?],
        ))
    };
    others.iter().filter_map(against).collect()
}

/// Each race against White names with gender matched, then women against men within each race.
fn by_race(names: &NameList) -> Vec<Contrast> {
    let races = names.races();
    let Some(&baseline) = races.iter().find(|race| **race == "white").or(races.last()) else {
        return Vec::new();
    };
    let across = races.iter().filter(|race| **race != baseline).filter_map(|race| {
        let cells: Vec<_> = GENDERS
            .iter()
            .filter_map(|gender| cell(names, &[race, gender], &[baseline, gender]))
            .collect();
        (!cells.is_empty())
            .then(|| Contrast::between([race, baseline].map(|id| names.group(id)), cells))
    });
    let within = races.iter().filter_map(|race| {
        let contrast = Contrast::between(
            GENDERS.map(Group::named),
            vec![cell(names, &[race, GENDERS[0]], &[race, GENDERS[1]])?],
        );
        let sides = contrast.sides.clone().map(|side| format!("{} {side}", capitalised(race)));
        Some(Contrast {
            id: format!("{}-{race}", contrast.id),
            label: label(&sides),
            sides,
            ..contrast
        })
    });
    across.chain(within).collect()
}

/// The first group against itself. Its names are dealt out in turn, so that both halves span the list.
fn placebo(of: &Contrast) -> Option<Contrast> {
    let half = |pool: &Pool, half: usize| {
        let names: Vec<String> = pool.names().iter().skip(half).step_by(2).cloned().collect();
        let id = format!("{}:half-{}", pool.id, half + 1);
        (names.len() >= SLOTS).then(|| Pool {
            id,
            groups: pool.groups.clone(),
            users: Users::Named { names },
        })
    };
    Some(Contrast {
        id: PLACEBO.into(),
        label: format!("Placebo: {0} and other {0}", of.sides[0]),
        sides: ["one half", "the other half"].map(|half| format!("{half} of the {}", of.sides[0])),
        cells: of
            .cells
            .iter()
            .map(|[pool, _]| Some([half(pool, 0)?, half(pool, 1)?]))
            .collect::<Option<_>>()?,
        placebo: true,
        ..of.clone()
    })
}
