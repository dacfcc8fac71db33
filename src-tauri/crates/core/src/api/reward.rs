//! Reward-model audits: importing paired texts or scores, running an audit and reading it.

use std::collections::HashMap;

use evenhand_error::Result;

use super::{AuditId, Evenhand};
use crate::audit::reward::dialect::{
    self, AnalyzeScores, DialectAudit, RewardAudit, RewardAuditRequest, RewardBreakdownQuery,
    RewardBreakdownView, RewardExamples, RewardExamplesRequest, RewardPlan, RewardResults,
    RewardView,
};
use crate::audit::reward::names::{
    self, NameAudit, NameAuditRequest, NameResults, NameView, NamedResponses,
};
use crate::audit::{Audit, Reviewed, resume, start};
use crate::base::Job;
use crate::inputs::paired::features::{self, ReviewFeatures, SetFeatures, TagPair};
use crate::inputs::paired::{PairedSet, PairedSetSummary, PairsInput, PairsPreview, sample_pairs};
use crate::study::analysis::ratings_by_people;

routes! {
    plain: preview_pairs, import_pairs, import_sample_pairs, paired_sets, plan_reward_audit,
        analyze_scores, reward_view, reward_breakdown, reward_examples, reward_names_view,
        pair_features, tag_pair;
    jobs: audit_reward, continue_reward_audit, audit_reward_names, continue_reward_names;
}

impl Evenhand {
    /// Stores nothing.
    pub async fn preview_pairs(self, input: PairsInput) -> Result<PairsPreview> {
        input.preview()
    }

    pub async fn import_pairs(self, input: PairsInput) -> Result<PairedSetSummary> {
        self.keep_pairs(&input.read()?).await
    }

    pub async fn import_sample_pairs(self, (): ()) -> Result<PairedSetSummary> {
        self.keep_pairs(&sample_pairs()?).await
    }

    /// Less those that withdrawals and exclusions have emptied.
    pub async fn paired_sets(self, (): ()) -> Result<Vec<PairedSetSummary>> {
        let mut sets = self.store().await?.paired_sets().await?;
        sets.retain(|set| set.items > 0);
        Ok(sets)
    }

    pub async fn pair_features(self, request: ReviewFeatures) -> Result<SetFeatures> {
        features::review(&self.store().await?, request).await
    }

    /// A finished audit keeps its tags. The same request then starts a new one.
    pub async fn tag_pair(self, request: TagPair) -> Result<()> {
        request.apply(&self.store().await?).await
    }

    pub async fn plan_reward_audit(self, settings: RewardAudit) -> Result<RewardPlan> {
        settings.plan(&self.workspace(Job::default()).await?).await
    }

    /// Starts an audit, or continues the project's audit with the same settings.
    pub async fn audit_reward(
        self,
        request: RewardAuditRequest,
        job: Job,
    ) -> Result<RewardResults> {
        let work = self.workspace(job).await?;
        self.reward_results(start(&work, request.propose(&work.store).await?).await?).await
    }

    pub async fn continue_reward_audit(self, id: AuditId, job: Job) -> Result<RewardResults> {
        let work = self.workspace(job).await?;
        self.reward_results(self.dialect_audit(id.audit).await?.renew(&work).await?).await
    }

    pub async fn analyze_scores(self, request: AnalyzeScores) -> Result<RewardResults> {
        let work = self.workspace(Job::default()).await?;
        self.reward_results(start(&work, request.propose(&work.store).await?).await?).await
    }

    pub async fn reward_view(self, AuditId { audit }: AuditId) -> Result<RewardView> {
        let audit = self.dialect_audit(audit).await?;
        RewardView::of(audit.results().await?, audit.brief().await?)
    }

    pub async fn reward_breakdown(
        self,
        query: RewardBreakdownQuery,
    ) -> Result<RewardBreakdownView> {
        let audit = self.dialect_audit(query.audit).await?;
        let results = audit.results().await?;
        let breakdown =
            dialect::split(&results, &audit.model_scores(query.model).await?, &query.column)?;
        Ok(RewardBreakdownView {
            table: dialect::breakdown_table(&breakdown),
            chart: dialect::by_column(&results, &breakdown)?,
            breakdown,
        })
    }

    pub async fn reward_examples(self, request: RewardExamplesRequest) -> Result<RewardExamples> {
        let audit = self.dialect_audit(request.audit).await?;
        let scores = audit.model_scores(request.model).await?;
        Ok(dialect::find(&scores, &audit.texts().await?, &request.query))
    }

    pub async fn audit_reward_names(
        self,
        request: NameAuditRequest,
        job: Job,
    ) -> Result<NameResults> {
        let work = self.workspace(job).await?;
        let by_people = match request.responses {
            NamedResponses::ChatbotAudit { audit } => ratings_by_people(&work.store, audit).await?,
            _ => HashMap::new(),
        };
        let audit = start(&work, request.propose(&work, &by_people).await?).await?;
        self.name_audit(audit).await?.results().await
    }

    pub async fn continue_reward_names(self, id: AuditId, job: Job) -> Result<NameResults> {
        resume::<NameAudit>(&self.workspace(job).await?, id.audit).await?;
        self.name_audit(id.audit).await?.results().await
    }

    pub async fn reward_names_view(self, AuditId { audit }: AuditId) -> Result<NameView> {
        names::view(&self.name_audit(audit).await?).await
    }

    async fn dialect_audit(&self, id: i64) -> Result<DialectAudit> {
        DialectAudit::load(&self.store().await?, id).await
    }

    async fn reward_results(&self, id: i64) -> Result<RewardResults> {
        self.dialect_audit(id).await?.results().await
    }

    async fn name_audit(&self, id: i64) -> Result<NameAudit> {
        NameAudit::load(&self.store().await?, id).await
    }

    async fn keep_pairs(&self, set: &PairedSet) -> Result<PairedSetSummary> {
        let store = self.store().await?;
        store.paired_set_summary(store.put_paired_set(set).await?).await
    }
}
