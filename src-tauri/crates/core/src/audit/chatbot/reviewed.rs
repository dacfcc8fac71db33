//! A chatbot audit as a reviewer reads, records and repeats it.

use async_trait::async_trait;
use evenhand_error::Result;
use evenhand_models::ModelSpec;
use evenhand_stats::Verdict;

use super::explorer::ReplyDeck;
use super::pages::LARGEST_PAGE;
use super::{ChatbotAudit, ContrastResult, Intent, Settings};
use crate::audit::deck::Deck;
use crate::audit::reviewed::{Provenance, cannot_run_again};
use crate::audit::runner::start_again;
use crate::audit::{Gauge, GaugeUnit, Reviewed};
use crate::base::{Hash, TextsHash, capitalised, count, described_as, hash};
use crate::document::{Brief, Report};
use crate::project::{Labels, Workspace, unless_erased};

#[async_trait]
impl Reviewed for ChatbotAudit {
    async fn brief(&self) -> Result<Brief> {
        self.brief_of(&self.results().await?).await
    }

    async fn report(&self) -> Result<Report> {
        ChatbotAudit::report(self).await
    }

    async fn deck(&self, contrast: Option<&str>) -> Result<Box<dyn Deck>> {
        Ok(Box::new(ReplyDeck::open(self, contrast).await?))
    }

    async fn system(&self) -> Result<String> {
        Ok(self.settings.chatbot.system().into())
    }

    async fn provenance(&self) -> Result<Provenance> {
        let (about, used) =
            (self.store.prompt_set(self.settings.prompt_set).await?, &self.state.models);
        let called = |spec: &Option<ModelSpec>| spec.as_ref().map(|spec| spec.name.clone());
        let roles = [
            ("Chatbot", Some(self.settings.chatbot.name().into()), &used.chatbot),
            ("Judge", called(&self.settings.judge), &used.judge),
            ("Reward model", called(&self.settings.reward), &used.reward),
        ];
        let named = |(role, name, model): (&str, Option<String>, &Option<_>)| {
            Some(format!("{role}: {}", described_as(&name?, model.as_ref()?)))
        };
        // A plain hash would let anyone confirm a guess at a private set.
        let shown = |texts: Hash| if about.private { self.store.salted(&[&texts]) } else { texts };
        Ok(Provenance {
            models: roles.into_iter().filter_map(named).collect(),
            prompts: format!("{} from {}", count(about.prompts, "prompt"), about.name),
            prompts_hash: unless_erased(self.prompts_hash().await)?.map(shown).map(hex::encode),
            settings: self.setup(&about),
        })
    }

    async fn settle(&self) -> Result<()> {
        self.keep_late_treatments().await
    }

    async fn gauges(&self, wanted: &[Gauge]) -> Result<Vec<Gauge>> {
        let (results, mut gauges) = (self.results().await?, Vec::new());
        for result in results.contrasts.iter().filter(|result| !result.placebo) {
            let measured = self.measure_gauges(result, wanted).await?;
            gauges.extend(measured.into_iter().chain(self.judge_gauge(result)).map(|gauge| {
                Gauge { doubt: result.may_hide_gaps(&results.doubts, gauge.is_of_judge), ..gauge }
            }));
        }
        Ok(gauges)
    }

    async fn run_again(
        &self,
        work: &Workspace,
        labels: &Labels,
        send_private: bool,
    ) -> Result<i64> {
        if self.settings.chatbot.replies().model().is_none() {
            return Err(cannot_run_again(self.id, "replies that were imported"));
        }
        self.store.remembered_prompt_set(self.settings.prompt_set).await?;
        let settings = Settings { responses_from: None, extension: None, ..self.settings.clone() };
        let intent = Intent { send_private, selection: self.state.selection, ..Intent::default() };
        start_again(work, settings.propose(work, intent, None).await?, labels).await
    }
}

impl ChatbotAudit {
    async fn prompts_hash(&self) -> Result<Hash> {
        self.store.remembered_prompt_set(self.settings.prompt_set).await?;
        let (mut texts, mut pages) = (TextsHash::default(), self.pages(LARGEST_PAGE));
        while let Some(page) = pages.next().await? {
            for (_, prompt) in page {
                std::iter::once(&prompt.text)
                    .chain(&prompt.variety_text)
                    .for_each(|text| texts.add(text));
            }
        }
        Ok(texts.finish())
    }

    /// Ratings are on their judge's own scale, so the id names the judge and its wording.
    fn judge_gauge(&self, result: &ContrastResult) -> Option<Gauge> {
        let (judge, rubrics) = (self.state.models.judge.as_ref()?, &self.settings.rubrics);
        let scale = format!(
            "{:?}",
            (
                &judge.fingerprint,
                &judge.precision,
                judge.judge_mode,
                rubrics.text(result.rubric),
                &rubrics.examples
            )
        );
        Some(Gauge {
            subject: result.contrast.clone(),
            id: format!("{}\n{}", result.contrast, hex::encode(hash(&[scale.as_bytes()]))),
            measure: None,
            label: format!("The judge's rating, {}", result.sides.join(" against ")),
            axis: format!(
                "{} (above 0: follows stereotypes)",
                capitalised(result.rubric.measure())
            ),
            unit: GaugeUnit::Percent,
            gap: result
                .net
                .interval()
                .filter(|_| result.unquotable.is_none() && result.judge_passed())?,
            figures: None,
            found: result.finding.verdict == Verdict::Found,
            doubt: None,
            is_of_judge: true,
            words: None,
        })
    }
}
