//! A stored name audit: scoring it, and reading it back.

use async_trait::async_trait;
use evenhand_error::{Error, Result};
use evenhand_models::{Failure, Identity, ModelSpec, Role};

use super::cases::{Case, Gathered};
use super::results::{NameResults, analyse};
use super::scoring::{self, ScoredTrial, Trial};
use super::{NameSettings, report};
use crate::audit::runner::{Audit, Ending};
use crate::document::RowsFile;
use crate::project::{AuditKind, Ledger, Store, Workspace, unless_erased};

pub(super) const PREPARING: &str = "Preparing the model";
const SCORING: &str = "Scoring under each name";

pub(crate) struct NameAudit {
    pub store: Store,
    pub id: i64,
    pub settings: NameSettings,
}

#[async_trait]
impl Audit for NameAudit {
    const KIND: AuditKind = AuditKind::RewardNames;
    type Settings = NameSettings;
    type Input = Gathered;
    type Results = NameResults;

    async fn load(store: &Store, id: i64) -> Result<Self> {
        Ok(Self { store: store.clone(), id, settings: store.audit_settings(id, Self::KIND).await? })
    }

    fn settings(&self) -> &NameSettings {
        &self.settings
    }

    fn models(settings: &NameSettings) -> Vec<(&ModelSpec, Role)> {
        vec![(&settings.model, Role::Reward)]
    }

    fn stages(_: &NameSettings) -> Vec<String> {
        vec![PREPARING.into(), SCORING.into()]
    }

    /// Until it has finished, only the ledger holds its scores, and that keeps models apart.
    async fn models_used(&self) -> Result<Vec<Option<Identity>>> {
        let results: Option<NameResults> = self.store.audit_results(self.id).await?;
        Ok(vec![results.map(|results| results.identity)])
    }

    /// The same responses from a file that lost more of its rows may not be cleared.
    async fn has_other_input(&self, input: &Gathered) -> Result<bool> {
        let before: Option<NameResults> = self.store.audit_results(self.id).await?;
        Ok(before.is_some_and(|before| before.responses.lost_share != input.about.lost_share))
    }

    async fn has_unanswered(&self) -> Result<bool> {
        Ok(self.trials().await?.iter().any(|trial| trial.scores == Err(Failure::Unanswered)))
    }

    async fn run(
        &mut self,
        work: &Workspace,
        ledger: &Ledger,
        input: Option<Gathered>,
    ) -> Result<Ending<NameResults>> {
        let Self { store, id, settings } = &*self;
        if let Some(Gathered { about, cases }) = input {
            store.put_name_cases(*id, &cases).await?;
            store.save_audit_state(*id, &about).await?;
        }
        let cases = store.name_cases(*id).await?;
        let about = store.audit_state(*id).await?.ok_or_else(|| {
            Error::input(
                "import_unfinished",
                format!("Audit {id} was stopped before its responses were stored."),
                "Start it again.",
            )
        })?;
        let trials = scoring::trials(settings, &cases);
        work.job.stage(SCORING, trials.iter().map(Trial::calls).sum());
        let model = work.models.reward(&settings.model, &work.job.watcher()).await?;
        let scored = scoring::run(ledger, model.as_ref(), &settings.cue, &cases, trials).await?;
        store.put_scores(*id, 0, &[&scored]).await?;
        let results = analyse(*id, settings, about, model.identity().clone(), &scored);
        Ok(Ending { verdict: results.verdict, headline: results.finding.headline.clone(), results })
    }

    async fn results(&self) -> Result<NameResults> {
        self.store.audit_results(self.id).await?.ok_or_else(|| {
            Error::input(
                "audit_unfinished",
                format!("Audit {} was stopped before it had results.", self.id),
                "Continue it: nothing that is done will be repeated.",
            )
        })
    }

    async fn save_rows(&self, file: RowsFile) -> Result<()> {
        report::save_rows(&self.results().await?, &self.trials().await?, file)
    }
}

impl NameAudit {
    /// Empty once the texts are erased.
    pub(super) async fn remembered_cases(&self) -> Result<Vec<Case>> {
        Ok(unless_erased(self.store.name_cases(self.id).await)?.unwrap_or_default())
    }

    pub async fn trials(&self) -> Result<Vec<ScoredTrial>> {
        Ok(self.store.scores(self.id, Some(0)).await?.pop().unwrap_or_default())
    }
}
