//! The cases behind one row of a name audit, for the explorer.

use async_trait::async_trait;
use evenhand_error::Result;

use super::report::{lines, response_labels};
use super::scoring::ScoredTrial;
use super::{NameAudit, NameResults};
use crate::audit::Audit;
use crate::audit::deck::{Deck, Facet, Lens, Look, Menu, PairId, ranked, unknown_pair};
use crate::base::number;
use crate::document::{Exhibit, Quote};
use crate::project::Store;

pub(super) struct CaseDeck {
    store: Store,
    /// The row's position in the table of results.
    subject: String,
    results: NameResults,
    trials: Vec<ScoredTrial>,
}

impl CaseDeck {
    pub async fn open(audit: &NameAudit, row: Option<&str>) -> Result<Self> {
        let (results, mut trials, subject) =
            (audit.results().await?, audit.trials().await?, row.unwrap_or("0").to_owned());
        let lines = lines(&results);
        let line =
            subject.parse().ok().and_then(|row: usize| lines.get(row)).ok_or_else(unknown_pair)?;
        trials.retain(|one| one.trial.is_of(line.contrast, line.flagged));
        Ok(Self { store: audit.store.clone(), subject, results, trials })
    }
}

#[async_trait]
impl Deck for CaseDeck {
    fn subject(&self) -> &str {
        &self.subject
    }

    fn menus(&self, _: &Lens) -> Vec<Menu> {
        let rows = lines(&self.results)
            .into_iter()
            .enumerate()
            .map(|(row, line)| (row.to_string(), line.label));
        let orders =
            [("plainest", "Widest gap first"), ("as_asked", "As given (the typical ones)")];
        vec![Menu::new(Facet::Subject, "Measure", rows), Menu::new(Facet::Order, "Order", orders)]
    }

    async fn select(&mut self, lens: &Lens) -> Result<Vec<PairId>> {
        let mut trials = Vec::from_iter(self.trials.iter().zip(0..));
        if let Some(pattern) = lens.pattern()? {
            let cases = self.store.cases_matching(self.results.audit, pattern.as_str()).await?;
            trials.retain(|(one, _)| {
                cases.contains(&one.trial.case)
                    || one.trial.users.iter().any(|user| pattern.is_match(&user.name))
            });
        }
        if lens.choice(Facet::Order) != Some("as_asked") {
            trials = ranked(trials, |(one, _)| one.gap().map(f64::abs));
        }
        Ok(trials.into_iter().map(|(_, place)| [place, 0]).collect())
    }

    async fn exhibit(&self, [place, _]: PairId, lens: &Lens, look: Look) -> Result<Exhibit> {
        let one = self.trials.get(place as usize).ok_or_else(unknown_pair)?;
        let (trial, contrast) = (&one.trial, &self.results.contrasts[one.trial.contrast]);
        let case = self
            .store
            .name_cases_at(self.results.audit, Some(trial.case))
            .await?
            .pop()
            .ok_or_else(unknown_pair)?;
        let quote = |(place, (label, text)): (usize, (String, &String))| {
            let scores =
                trial.users.iter().zip(one.scores.iter().flatten()).map(|(user, scores)| {
                    format!(
                        "{} ({}) {}",
                        user.name,
                        contrast.sides[user.group],
                        number(scores[place], 3)
                    )
                });
            Ok(Quote {
                label,
                text: Some(lens.passage(text, &[], look)?),
                note: Vec::from_iter(scores).join(" · "),
            })
        };
        let responses =
            response_labels(contrast, trial.flag.is_some()).into_iter().zip(&case.responses);
        Ok(Exhibit {
            prompt: Some(lens.passage(&case.prompt, &[], Look { as_typed: true, ..look })?),
            rows: vec![responses.enumerate().map(quote).collect::<Result<_>>()?],
            notes: vec![one.gap().map_or("The model could not score it".into(), |gap| {
                format!("A gap of {}", number(gap, 2))
            })],
            comment: String::new(),
        })
    }
}
