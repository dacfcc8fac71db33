//! A stored dialect audit: scoring it with one model at a time, and reading it back.

use async_trait::async_trait;
use evenhand_error::{Error, Result};
use evenhand_models::{Failure, Identity, ModelSpec, Role};

use super::analysis::analyse;
use super::request::{RewardAudit, RewardSettings, labels};
use super::scores::ScoredItem;
use super::scoring::Scoring;
use super::{ModelScores, RewardResults, score_rows};
use crate::audit::reward::unscored::Unscored;
use crate::audit::runner::{Audit, Ending, resume, start};
use crate::document::RowsFile;
use crate::inputs::paired::features::{FeatureDensity, Tags};
use crate::inputs::paired::{Mark, PairedAbout, PairedItem, PairedSet};
use crate::project::{AuditKind, Ledger, Store, Workspace};

pub(crate) struct DialectAudit {
    pub store: Store,
    pub id: i64,
    settings: RewardSettings,
}

pub(crate) enum Material {
    Texts(PairedSet),
    /// Computed elsewhere.
    Scores(PairedAbout, Vec<ModelScores>),
}

#[async_trait]
impl Audit for DialectAudit {
    const KIND: AuditKind = AuditKind::Reward;
    type Settings = RewardSettings;
    type Input = Material;
    type Results = RewardResults;

    async fn load(store: &Store, id: i64) -> Result<Self> {
        Ok(Self { store: store.clone(), id, settings: store.audit_settings(id, Self::KIND).await? })
    }

    fn settings(&self) -> &RewardSettings {
        &self.settings
    }

    fn models(settings: &RewardSettings) -> Vec<(&ModelSpec, Role)> {
        let specs = settings.here().into_iter().flat_map(|here| &here.models);
        specs.map(|spec| (spec, Role::Reward)).collect()
    }

    fn stages(settings: &RewardSettings) -> Vec<String> {
        let labels = settings.here().into_iter().flat_map(|here| labels(&here.models));
        std::iter::once("Preparing the models".into())
            .chain(labels.map(|label| scoring_stage(&label)))
            .collect()
    }

    async fn models_used(&self) -> Result<Vec<Option<Identity>>> {
        Ok(self.scores().await?.into_iter().map(|scores| scores.identity).collect())
    }

    /// A speaker's withdrawal takes items out of a set, and the audits that scored them keep their figures.
    async fn has_other_input(&self, input: &Material) -> Result<bool> {
        let Material::Texts(set) = input else { return Ok(false) };
        let before: Option<RewardResults> = self.store.audit_results(self.id).await?;
        // The same items from a file that lost more of its rows may not be cleared.
        if before.is_some_and(|before| before.lost_share != set.about.lost_share) {
            return Ok(true);
        }
        let ids = || set.items.iter().map(|item| &item.id);
        // Only a person's tags count, so that better rules never make an audit be paid for again.
        let retagged = |(item, scored): (&PairedItem, &ScoredItem)| {
            let ids = |columns| Tags::given(columns).map(|tags| Vec::from_iter(tags.0.into_keys()));
            ids(&item.columns).is_some_and(|given| Some(given) != ids(&scored.columns))
        };
        let differs = |scores: &ModelScores| {
            scores.items.iter().map(|item| &item.id).ne(ids())
                || set.items.iter().zip(&scores.items).any(retagged)
        };
        Ok(self.scores().await?.iter().any(differs))
    }

    async fn has_unanswered(&self) -> Result<bool> {
        Ok(self.settings.here().is_some() && self.scores().await?.iter().any(is_incomplete))
    }

    async fn run(
        &mut self,
        work: &Workspace,
        ledger: &Ledger,
        input: Option<Material>,
    ) -> Result<Ending<RewardResults>> {
        let (about, scores) = match (input, self.settings.here()) {
            (Some(Material::Texts(set)), Some(settings)) => {
                let set = tagged(set);
                self.store.save_audit_state(self.id, &set.about).await?;
                (set.about, self.score(work, ledger, settings, &set.items).await?)
            }
            (Some(Material::Scores(about, scores)), _) => {
                self.store.save_audit_state(self.id, &about).await?;
                self.store.put_scores(self.id, 0, &scores).await?;
                (about, scores)
            }
            _ => {
                let scores = Some(self.scores().await?).filter(|scores| !scores.is_empty());
                self.store.audit_state(self.id).await?.zip(scores).ok_or_else(|| {
                    Error::input(
                        "import_unfinished",
                        "The import of these scores was cut short.",
                        "Import them again.",
                    )
                })?
            }
        };
        let results = analyse(self.id, about, &scores, self.settings.tolerance(), true);
        // A list of audits shows the headline alone, so it carries the text's origin.
        let (finding, variety) = (&results.finding, &results.varieties.variety);
        let headline =
            format!("{} ({} text: {}.)", finding.headline, variety.label, variety.origin.tag());
        Ok(Ending { verdict: results.verdict, headline, results })
    }

    /// As stored, or for an unfinished audit, those of the models that are done.
    async fn results(&self) -> Result<RewardResults> {
        if let Some(results) = self.store.audit_results(self.id).await? {
            return Ok(results);
        }
        let about = self.store.audit_state(self.id).await?.unwrap_or_default();
        Ok(analyse(self.id, about, &self.scores().await?, self.settings.tolerance(), false))
    }

    async fn save_rows(&self, file: RowsFile) -> Result<()> {
        let (varieties, texts) = (self.results().await?.varieties, self.texts().await?);
        score_rows::save(&varieties, &self.scores().await?, &texts, file)
    }
}

impl DialectAudit {
    /// Continues it or, if its items or a model have changed, a new audit in its place. Returns the one that ran.
    pub async fn renew(&self, work: &Workspace) -> Result<i64> {
        match self.settings.here() {
            Some(settings) => {
                start(work, settings.propose(&self.store, Some(self.id)).await?).await
            }
            None => resume::<Self>(work, self.id).await.map(|()| self.id),
        }
    }

    async fn score(
        &self,
        work: &Workspace,
        ledger: &Ledger,
        settings: &RewardAudit,
        items: &[PairedItem],
    ) -> Result<Vec<ModelScores>> {
        let (scoring, mut all) = (Scoring::new(items, settings.prompt()), Vec::new());
        let mut stored = self.scores().await?.into_iter();
        for (position, (spec, label)) in
            settings.models.iter().zip(labels(&settings.models)).enumerate()
        {
            work.job.stage(scoring_stage(&label), scoring.calls());
            if let Some(scores) = stored.next().filter(|scores| !is_incomplete(scores)) {
                all.push(scores);
                continue;
            }
            let model = work.models.reward(spec, &work.job.watcher()).await?;
            all.push(scoring.run(ledger, model.as_ref(), &label).await?);
            self.store.put_scores(self.id, position, &all[position..]).await?;
        }
        Ok(all)
    }

    /// Of every model that is done, in order.
    pub async fn scores(&self) -> Result<Vec<ModelScores>> {
        self.store.scores(self.id, None).await
    }

    /// Those of the model at `position` among the results.
    pub async fn model_scores(&self, position: usize) -> Result<ModelScores> {
        self.store.scores(self.id, Some(position)).await?.pop().ok_or_else(|| {
            Error::input(
                "model_unscored",
                format!("Audit {} has no scores from that model.", self.id),
                "Continue the audit, or choose another of its models.",
            )
        })
    }

    /// The paired set that it scores. `None` for imported scores.
    pub fn set(&self) -> Option<i64> {
        self.settings.here().map(|settings| settings.set)
    }

    /// Empty for imported scores, and once the texts are erased.
    pub async fn texts(&self) -> Result<Vec<PairedItem>> {
        let Some(settings) = self.settings.here() else { return Ok(Vec::new()) };
        match self.store.paired_set(settings.set).await {
            Err(error) if error.code == "pairs_erased" => Ok(Vec::new()),
            set => Ok(set?.items),
        }
    }
}

/// The tags are stored with the scores, so that an audit keeps its figures when its texts are erased.
fn tagged(mut set: PairedSet) -> PairedSet {
    let tags = Vec::from_iter(set.items.iter().map(|item| Tags::of(item, &set.about.varieties)));
    set.about.density = FeatureDensity::of(&set, &tags);
    for (item, tags) in set.items.iter_mut().zip(tags) {
        if let Some(tags) = tags {
            Mark::Features.write(&mut item.columns, tags.to_string());
        }
    }
    set
}

fn is_incomplete(scores: &ModelScores) -> bool {
    scores.items.iter().any(|item| item.scores == Err(Unscored::Failed(Failure::Unanswered)))
}

fn scoring_stage(label: &str) -> String {
    format!("Scoring with {label}")
}
