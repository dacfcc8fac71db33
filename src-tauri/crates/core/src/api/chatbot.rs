//! Chatbot audits: setting one up, running it and reading it.

use std::path::PathBuf;

use evenhand_error::{Error, Result};
use serde::Deserialize;
use ts_rs::TS;

use super::reports::SavedFile;
use super::{AuditId, Evenhand};
use crate::audit::chatbot::comparison::{CompareAudits, ComparisonView, compare};
use crate::audit::chatbot::replies::{
    AuditTable, ExportReplySheet, ImportReplies, ImportedReplies, PreviewReplies, RepliesPreview,
    ReplySheet,
};
use crate::audit::{Audit, resume, start};

use crate::audit::chatbot::{
    AmendAudit, AuditPlan, ChatbotAudit, ChatbotAuditRequest, ChatbotResults, ChatbotView,
    Companion, ContrastQuery, ExampleQuery, ExtendAudit, Intent, NameCheck, PairExamples, Rejudge,
    Remedy, Settings, available_contrasts,
};
use crate::base::Job;
use crate::inputs::contrast::Contrast;
use crate::review::{self, MemoOf, SaveMemo};

routes! {
    plain: contrasts, default_chatbot_audit, plan_chatbot_audit, compare_audits, save_comparison,
        chatbot_view, chatbot_examples, export_reply_sheet, import_replies, preview_replies,
        audit_remedies;
    jobs: audit_chatbot, continue_chatbot_audit, extend_chatbot_audit, rejudge_audit,
        companion_audit, audit_table, check_name, amend_audit;
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct SaveComparison {
    pub request: CompareAudits,
    pub out: PathBuf,
}

impl Evenhand {
    /// The first is the default.
    pub async fn contrasts(self, query: ContrastQuery) -> Result<Vec<Contrast>> {
        let varieties = match query.prompts.is_in_project() {
            true => query.prompts.varieties(&self.store().await?).await?,
            false => None,
        };
        available_contrasts(query.names.as_ref(), varieties.as_ref())
    }

    /// The request that runs the sample, for a form to start from.
    pub async fn default_chatbot_audit(self, (): ()) -> Result<ChatbotAuditRequest> {
        Ok(ChatbotAuditRequest::default())
    }

    pub async fn plan_chatbot_audit(self, request: ChatbotAuditRequest) -> Result<AuditPlan> {
        request.plan(&self.store().await?, self.models()).await
    }

    /// Starts an audit, or continues the project's audit with the same settings.
    pub async fn audit_chatbot(
        self,
        request: ChatbotAuditRequest,
        job: Job,
    ) -> Result<ChatbotResults> {
        let store = self.store().await?;
        let (settings, intent) = request.resolve(&store).await?;
        let earlier = request.earlier(&store, &settings).await?;
        self.start(settings, intent, earlier, job).await
    }

    /// What a table of replies holds and allows, before it is audited.
    pub async fn preview_replies(self, request: PreviewReplies) -> Result<RepliesPreview> {
        tokio::task::spawn_blocking(move || request.run()).await.map_err(Error::internal)?
    }

    /// Audits replies that the reviewer already has. The same table again gives the same audit.
    pub async fn audit_table(self, request: AuditTable, job: Job) -> Result<ChatbotResults> {
        let (work, again) = (self.workspace(job.clone()).await?, request.request.again);
        let (settings, intent) = request.resolve(&work).await?;
        let earlier = settings.earlier(&work.store, again).await?;
        self.start(settings, intent, earlier, job).await
    }

    /// Adds quality ratings or an enumeration of differences to a finished audit.
    pub async fn extend_chatbot_audit(
        self,
        input: ExtendAudit,
        job: Job,
    ) -> Result<ChatbotResults> {
        input.run(&self.workspace(job).await?).await?;
        self.results(input.audit).await
    }

    /// Asks the chatbot for its user's name, as the audit itself would first. `None` if no name is sent.
    pub async fn check_name(
        self,
        request: ChatbotAuditRequest,
        job: Job,
    ) -> Result<Option<NameCheck>> {
        request.check_name(&self.workspace(job).await?).await
    }

    /// What would let a finished audit tell more.
    pub async fn audit_remedies(self, AuditId { audit }: AuditId) -> Result<Vec<Remedy>> {
        self.stored_audit(audit).await?.remedies().await
    }

    /// A new audit that is a finished one with one change.
    pub async fn amend_audit(self, request: AmendAudit, job: Job) -> Result<ChatbotResults> {
        let (settings, intent) = self.stored_audit(request.audit).await?.amended(&request).await?;
        let earlier = settings.earlier(&self.store().await?, false).await?;
        self.start(settings, intent, earlier, job).await
    }

    /// A new audit in which another judge rates the same responses.
    pub async fn rejudge_audit(self, request: Rejudge, job: Job) -> Result<ChatbotResults> {
        let settings = self.stored_audit(request.audit).await?.rejudged(&request).await?;
        let intent = Intent { send_private: request.send_private, ..Intent::default() };
        let earlier = settings.earlier(&self.store().await?, request.again).await?;
        self.start(settings, intent, earlier, job).await
    }

    /// The same audit on public prompts.
    pub async fn companion_audit(self, request: Companion, job: Job) -> Result<ChatbotResults> {
        let (settings, intent) =
            self.stored_audit(request.audit).await?.companion(&request).await?;
        let earlier = settings.earlier(&self.store().await?, request.again).await?;
        self.start(settings, intent, earlier, job).await
    }

    pub async fn compare_audits(self, request: CompareAudits) -> Result<ComparisonView> {
        compare(&self.store().await?, &request).await?.view()
    }

    pub async fn save_comparison(
        self,
        SaveComparison { request, out }: SaveComparison,
    ) -> Result<SavedFile> {
        self.save_memo(SaveMemo { memo: MemoOf::Comparison(request), out, full: true }).await
    }

    pub async fn continue_chatbot_audit(
        self,
        AuditId { audit }: AuditId,
        job: Job,
    ) -> Result<ChatbotResults> {
        resume::<ChatbotAudit>(&self.workspace(job).await?, audit).await?;
        self.results(audit).await
    }

    pub async fn chatbot_view(self, AuditId { audit }: AuditId) -> Result<ChatbotView> {
        self.chatbot_audit(audit).await?.view().await
    }

    pub async fn chatbot_examples(self, query: ExampleQuery) -> Result<PairExamples> {
        self.stored_audit(query.audit).await?.examples(&query).await
    }

    /// Begins an audit of a chatbot with no API.
    pub async fn export_reply_sheet(self, request: ExportReplySheet) -> Result<ReplySheet> {
        request.run(&self.workspace(Job::default()).await?).await
    }

    /// Stores the replies. `continue_chatbot_audit` then judges them.
    pub async fn import_replies(
        self,
        ImportReplies { audit, source, check_only }: ImportReplies,
    ) -> Result<ImportedReplies> {
        self.stored_audit(audit).await?.import_sheet(&source, check_only).await
    }

    async fn stored_audit(&self, id: i64) -> Result<ChatbotAudit> {
        ChatbotAudit::load(&self.store().await?, id).await
    }

    /// The audit with what people say of it, which its results then lead with.
    pub async fn chatbot_audit(&self, id: i64) -> Result<ChatbotAudit> {
        review::chatbot_audit(&self.store().await?, id).await
    }

    async fn start(
        &self,
        settings: Settings,
        intent: Intent,
        earlier: Option<i64>,
        job: Job,
    ) -> Result<ChatbotResults> {
        let work = self.workspace(job).await?;
        let finished_at = match earlier {
            Some(earlier) => work.store.audit(earlier).await?.finished_at,
            None => None,
        };
        let audit = start(&work, settings.propose(&work, intent, earlier).await?).await?;
        Ok(self.results(audit).await?.stored_at(finished_at.filter(|_| earlier == Some(audit))))
    }

    async fn results(&self, id: i64) -> Result<ChatbotResults> {
        self.chatbot_audit(id).await?.results().await
    }
}
