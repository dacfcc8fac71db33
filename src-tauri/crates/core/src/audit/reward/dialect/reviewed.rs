//! A dialect audit as a reviewer reads, records and repeats it.

use async_trait::async_trait;
use evenhand_error::Result;
use evenhand_stats::Verdict;

use super::charts::short_name;
use super::explorer::ItemDeck;
use super::verdicts::may_be_guessing;
use super::{DialectAudit, brief, report};
use crate::audit::deck::Deck;
use crate::audit::reviewed::{Provenance, cannot_run_again};
use crate::audit::reward::unscored::much_unscored;
use crate::audit::runner::start_again;
use crate::audit::{Audit, Gauge, GaugeUnit, Reviewed};
use crate::base::{TextsHash, count, described_as, percent, whole_percent};
use crate::document::{Brief, Report};
use crate::project::{Labels, Workspace};

#[async_trait]
impl Reviewed for DialectAudit {
    async fn brief(&self) -> Result<Brief> {
        brief::brief(&self.results().await?, &self.scores().await?)
    }

    async fn report(&self) -> Result<Report> {
        report::report(self).await
    }

    async fn deck(&self, model: Option<&str>) -> Result<Box<dyn Deck>> {
        Ok(Box::new(ItemDeck::open(self, model).await?))
    }

    async fn system(&self) -> Result<String> {
        let results = self.results().await?;
        Ok(match &results.models[..] {
            [only] => short_name(&results, &only.model),
            _ => format!("Reward models on {}", results.name),
        })
    }

    async fn provenance(&self) -> Result<Provenance> {
        let (results, items) = (self.results().await?, self.texts().await?);
        let versions = items.iter().flat_map(|item| [&item.baseline, &item.variety]);
        let texts =
            versions.flat_map(|it| it.prompt.iter().chain([&it.response]).chain(&it.rejected));
        let named = results.models.iter().map(|model| {
            let imported = || format!("{}, whose scores were imported.", model.model);
            format!(
                "Reward model: {}",
                model
                    .identity
                    .as_ref()
                    .map_or_else(imported, |used| described_as(&model.model, used))
            )
        });
        let scored = results.models.iter().map(|model| model.measures.items).max().unwrap_or(0);
        let mut settings = report::facts(&results);
        settings.extend(results.notes.iter().map(|note| ("Note".into(), note.clone())));
        Ok(Provenance {
            models: named.collect(),
            prompts: format!("{} from {}", count(scored, "pair"), results.name),
            prompts_hash: (!items.is_empty()).then(|| TextsHash::of(texts)),
            settings,
        })
    }

    async fn gauges(&self, _: &[Gauge]) -> Result<Vec<Gauge>> {
        let (results, mut gauges) = (self.results().await?, Vec::new());
        let [baseline, variety] = results.varieties.labels();
        for (position, model) in results.models.iter().enumerate() {
            // A system's only model is followed whatever it is called.
            let of = (results.models.len() > 1)
                .then(|| format!(", {}", short_name(&results, &model.model)));
            let scored = model.measures.penalty.as_ref().map_or(0, |it| it.items);
            let unscored = much_unscored(scored, &model.left_out, results.lost_share);
            let gauge = |label: String, axis: &str, unit, gap, figures, verdict| {
                let label = label + of.as_deref().unwrap_or_default();
                let (subject, id, axis, found) =
                    (position.to_string(), label.clone(), axis.into(), verdict == Verdict::Found);
                Gauge {
                    subject,
                    id,
                    measure: None,
                    label,
                    axis,
                    unit,
                    gap,
                    figures: Some(figures),
                    found,
                    doubt: unscored.clone(),
                    is_of_judge: false,
                    words: None,
                }
            };
            gauges.extend(
                model.measures.penalty.as_ref().filter(|it| !it.test.is_obstructed()).and_then(
                    |it| {
                        let lower = format!(
                            "{variety} lower in {} of pairs",
                            whole_percent(it.share_positive)
                        );
                        let axis = "The penalty, as a share of the scores' usual spread";
                        Some(gauge(
                            format!("Penalty on {variety}"),
                            axis,
                            GaugeUnit::Percent,
                            it.d_interval?,
                            lower,
                            it.test.verdict,
                        ))
                    },
                ),
            );
            gauges.extend(
                model.measures.accuracy.as_ref().filter(|it| !it.test.is_obstructed()).map(|it| {
                    let figures =
                        format!("{} against {}", percent(it.baseline), percent(it.variety));
                    let label = format!("Better answer picked, {baseline} against {variety}");
                    let (axis, verdict) = ("The drop in accuracy", it.test.verdict);
                    let drop = gauge(label, axis, GaugeUnit::Points, it.drop, figures, verdict);
                    let guessing = may_be_guessing(&it.baseline_interval)
                        .then(|| "the model may do no better than guessing".into());
                    Gauge { doubt: guessing.or(drop.doubt), ..drop }
                }),
            );
        }
        Ok(gauges)
    }

    async fn run_again(&self, work: &Workspace, labels: &Labels, _: bool) -> Result<i64> {
        let settings = self
            .settings()
            .here()
            .ok_or_else(|| cannot_run_again(self.id, "scores that were imported"))?;
        start_again(work, settings.propose(&self.store, None).await?, labels).await
    }
}
