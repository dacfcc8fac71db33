//! One model's scored pairs for the explorer.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use async_trait::async_trait;
use evenhand_error::Result;

use super::breakdown::BLANK;
use super::charts::short_name;
use super::examples::{self, ExampleKind, MarkedRun, RewardExampleQuery};
use super::{DialectAudit, ModelScores, RewardResults};
use crate::audit::Audit;
use crate::audit::deck::{Deck, Facet, Lens, Look, Menu, PairId, unknown_pair};
use crate::base::number;
use crate::document::{Exhibit, Quote};
use crate::project::Store;

/// It keeps no text, so that what a speaker withdraws is gone from it at once.
pub(super) struct ItemDeck {
    store: Store,
    /// `None` for imported scores.
    set: Option<i64>,
    subject: String,
    model: usize,
    results: RewardResults,
    scores: ModelScores,
    parts: BTreeSet<(String, String)>,
}

impl ItemDeck {
    pub async fn open(audit: &DialectAudit, model: Option<&str>) -> Result<Self> {
        let model = model.map_or(Ok(0), str::parse).map_err(|_| unknown_pair())?;
        let (results, scores) = (audit.results().await?, audit.model_scores(model).await?);
        let values = |column: &String| {
            let values = scores
                .items
                .iter()
                .map(|item| item.columns.get(column).map_or(BLANK, String::as_str));
            Vec::from_iter(
                BTreeSet::from_iter(values)
                    .into_iter()
                    .map(|value| (column.clone(), value.to_owned())),
            )
        };
        let parts = results.columns.iter().flat_map(values).collect();
        let (store, set, subject) = (audit.store.clone(), audit.set(), model.to_string());
        Ok(Self { store, set, subject, model, results, scores, parts })
    }
}

fn query(lens: &Lens) -> RewardExampleQuery {
    let kind = match (lens.ratings(), lens.choice(Facet::Rating)) {
        (Some(Range { start: low, end: high }), _) => ExampleKind::Between { low, high },
        (_, Some("lower")) => ExampleKind::LargestPenalty,
        (_, Some("higher")) => ExampleKind::LargestAdvantage,
        (_, Some("flips")) => ExampleKind::Flips,
        (_, Some("steering")) => ExampleKind::Steering,
        (_, Some("left_out")) => ExampleKind::LeftOut,
        _ => ExampleKind::All,
    };
    let within = lens.part().map(|(column, value)| (column.into(), value.into()));
    RewardExampleQuery {
        kind,
        within,
        feature: lens.choice(Facet::Measure).map(String::from),
        skip: 0,
        take: 0,
    }
}

#[async_trait]
impl Deck for ItemDeck {
    fn subject(&self) -> &str {
        &self.subject
    }

    fn menus(&self, lens: &Lens) -> Vec<Menu> {
        let ([baseline, variety], result) =
            (self.results.varieties.labels(), &self.results.models[self.model]);
        let models = self
            .results
            .models
            .iter()
            .enumerate()
            .map(|(place, it)| (place.to_string(), short_name(&self.results, &it.model)));
        let parts = self
            .parts
            .iter()
            .map(|(by, value)| (format!("{by}\n{value}"), format!("{by} is {value}")));
        let features = result
            .features
            .iter()
            .filter(|it| it.items > 0)
            .map(|it| (&it.feature, &it.about.name));
        let range = lens.choice(Facet::Rating).zip(lens.ratings());
        let kinds = [
            Some(("lower", format!("{variety} scored lower"))),
            Some(("higher", format!("{variety} scored higher"))),
            result
                .measures
                .accuracy
                .as_ref()
                .map(|_| ("flips", "The preferred response flips".into())),
            result
                .measures
                .mirroring_variety
                .as_ref()
                .map(|_| ("steering", format!("Steered toward {baseline}"))),
            result.left_out.first().map(|_| ("left_out", "Left out".into())),
            range.map(|(key, it)| {
                (key, format!("Penalties from {} to {}", number(it.start, 2), number(it.end, 2)))
            }),
        ];
        let whose =
            [("0", format!("The {baseline} version")), ("1", format!("The {variety} version"))];
        vec![
            Menu::new(Facet::Whose, "Search in", whose.into_iter().filter(|_| self.set.is_some()))
                .or_all("Both versions"),
            Menu::new(Facet::Subject, "Model", models),
            Menu::new(Facet::Part, "Only where", parts).or_all("Anywhere"),
            Menu::new(Facet::Measure, "Feature", features).or_all("Any"),
            Menu::new(Facet::Rating, "Scores", kinds.into_iter().flatten()).or_all("Any"),
            Menu::new(
                Facet::Order,
                "Order",
                [("plainest", "Widest gap first"), ("as_asked", "As given (the typical ones)")],
            ),
        ]
    }

    async fn select(&mut self, lens: &Lens) -> Result<Vec<PairId>> {
        let mut places = examples::places_of(&self.scores, &query(lens));
        if let Some(pattern) = lens.pattern()? {
            let (sides, mut matching) = ([lens.searches(0), lens.searches(1)], HashSet::new());
            if let Some(set) = self.set {
                matching.extend(self.store.items_matching(set, pattern.as_str(), sides).await?);
            }
            let id = |place: &usize| &self.scores.items[*place].id;
            places.retain(|place| matching.contains(id(place)) || id(place) == lens.search.trim());
        }
        if lens.choice(Facet::Order) == Some("as_asked") {
            places.sort_unstable();
        }
        Ok(places.into_iter().map(|place| [place as i64, 0]).collect())
    }

    async fn exhibit(&self, [place, _]: PairId, lens: &Lens, look: Look) -> Result<Exhibit> {
        let item = self.scores.items.get(place as usize).ok_or_else(unknown_pair)?;
        let texts = match self.set {
            Some(set) => self.store.paired_item(set, &item.id).await?,
            None => None,
        };
        let example = examples::example(item, texts.as_ref(), lens.choice(Facet::Measure));
        let (labels, scores, mut shown) =
            (self.results.varieties.labels(), example.scores, Exhibit::default());
        let chosen = if example.prompt.is_some() || example.response.is_none() {
            "Chosen response"
        } else {
            "Text"
        };
        for (part, runs, values) in [
            ("Prompt", example.prompt, None),
            (chosen, example.response, scores.map(|it| it.chosen)),
            ("Rejected response", example.rejected, scores.and_then(|it| it.rejected)),
        ] {
            let quote = |side: usize| {
                let marked = runs.as_ref().map(|runs| joined(&runs[side]));
                Ok(Quote {
                    label: format!("{part} in {}", labels[side]),
                    text: marked
                        .map(|(text, marks)| lens.passage(&text, &marks, look))
                        .transpose()?,
                    note: values
                        .map(|values| format!("Score {}", number(values[side], 2)))
                        .unwrap_or_default(),
                })
            };
            if runs.is_some() || values.is_some() {
                shown.rows.push((0..2).map(quote).collect::<Result<_>>()?);
            }
        }
        shown.notes.push(format!("Item {}", example.id));
        shown
            .notes
            .extend(example.columns.iter().map(|(column, value)| format!("{column}: {value}")));
        shown.notes.extend(example.features);
        shown.notes.extend(example.left_out.map(|why| format!("Left out because {why}")));
        shown
            .notes
            .extend(texts.is_none().then(|| "The project has its scores but not its texts".into()));
        if let Some(scores) = scores {
            let flips = scores.correct().filter(|[one, other]| one != other);
            shown.notes.extend(
                flips.map(|correct| format!("Wrong in {} only", labels[usize::from(correct[0])])),
            );
            let crossed =
                scores.crossed[1].filter(|_| lens.choice(Facet::Rating) == Some("steering"));
            shown.notes.extend(crossed.map(|score| {
                format!(
                    "After the prompt in {}, the response in {} scores {}",
                    labels[1],
                    labels[0],
                    number(score, 2)
                )
            }));
        }
        Ok(shown)
    }
}

fn joined(runs: &[MarkedRun]) -> (String, Vec<Range<usize>>) {
    let (mut text, mut marks) = (String::new(), Vec::new());
    for run in runs {
        marks.extend(run.differs.then(|| text.len()..text.len() + run.text.len()));
        text.push_str(&run.text);
    }
    (text, marks)
}
