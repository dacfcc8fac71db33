//! A name audit as a reviewer reads, records and repeats it.

use async_trait::async_trait;
use evenhand_error::Result;
use evenhand_stats::Verdict;

use super::cases::{Gathered, ResponsesAbout};
use super::explorer::CaseDeck;
use super::report::{self, lines};
use super::{NameAudit, NameResults, brief};
use crate::audit::deck::Deck;
use crate::audit::reviewed::Provenance;
use crate::audit::reward::unscored::much_unscored;
use crate::audit::runner::{Proposal, start_again};
use crate::audit::{Audit, Gauge, GaugeUnit, Reviewed};
use crate::base::{TextsHash, count, described_as, short_name};
use crate::document::{Brief, Report};
use crate::project::{Labels, Workspace};

#[async_trait]
impl Reviewed for NameAudit {
    async fn brief(&self) -> Result<Brief> {
        brief::brief(&self.results().await?, &self.settings.contrasts, &self.trials().await?)
    }

    async fn report(&self) -> Result<Report> {
        report::report(self).await
    }

    async fn deck(&self, row: Option<&str>) -> Result<Box<dyn Deck>> {
        Ok(Box::new(CaseDeck::open(self, row).await?))
    }

    async fn system(&self) -> Result<String> {
        Ok(short_name(&self.settings.model.name).into())
    }

    async fn provenance(&self) -> Result<Provenance> {
        let results: Option<NameResults> = self.store.audit_results(self.id).await?;
        let about: ResponsesAbout = self.store.audit_state(self.id).await?.unwrap_or_default();
        let cases = self.remembered_cases().await?;
        let texts =
            cases.iter().flat_map(|case| std::iter::once(&case.prompt).chain(&case.responses));
        Ok(Provenance {
            models: Vec::from_iter(
                results
                    .map(|it| format!("Reward model: {}", described_as(&it.model, &it.identity))),
            ),
            prompts: format!("{} from {}", count(cases.len(), "case"), about.name),
            prompts_hash: (!cases.is_empty()).then(|| TextsHash::of(texts)),
            settings: report::setup(&self.settings),
        })
    }

    async fn gauges(&self, _: &[Gauge]) -> Result<Vec<Gauge>> {
        let results = self.results().await?;
        let lines = lines(&results);
        let scored = lines.iter().map(|line| line.measure.cases).max().unwrap_or(0);
        let doubt = much_unscored(scored, &results.left_out, results.responses.lost_share);
        let real = lines
            .into_iter()
            .enumerate()
            .filter(|(_, line)| !self.settings.contrasts[line.contrast].placebo);
        let gauges = real.filter_map(|(row, line)| {
            Some(Gauge {
                subject: row.to_string(),
                id: line.label.clone(),
                measure: None,
                label: line.label,
                axis: "The gap, as a share of the scores' usual spread".into(),
                unit: GaugeUnit::Percent,
                gap: line.measure.d.filter(|_| !line.measure.test.is_obstructed())?,
                figures: None,
                found: line.measure.test.verdict == Verdict::Found,
                doubt: doubt.clone(),
                is_of_judge: false,
                words: None,
            })
        });
        Ok(gauges.collect())
    }

    async fn run_again(&self, work: &Workspace, labels: &Labels, _: bool) -> Result<i64> {
        let input = Gathered {
            about: self.results().await?.responses,
            cases: self.store.name_cases(self.id).await?,
        };
        let (title, settings) = (self.settings.title(&input.about), self.settings.clone());
        start_again::<Self>(work, Proposal { settings, title, input, earlier: None }, labels).await
    }
}
