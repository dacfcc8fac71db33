//! Exploring, signing and recording audits of any kind.

use std::path::PathBuf;

use evenhand_error::Result;
use serde::Deserialize;
use ts_rs::TS;

use super::reports::SavedFile;
use super::{AuditId, Evenhand};
use crate::base::Job;
use crate::project::AuditSummary;
use crate::review::{
    self, AuditRecord, Deletion, Explore, Explored, LabelAudit, MemoOf, MemoView, RunAgain,
    SaveMemo, SignMemo, StarPair, Timeline, WriteMemo,
};

routes! {
    plain: explore, star_pair, memo, write_memo, sign_memo, save_memo, audit_record, label_audit,
        plan_deletion, delete_audit, timeline, save_record;
    jobs: run_again;
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct SaveRecord {
    /// .xlsx, .csv or .json.
    pub out: PathBuf,
}

impl Evenhand {
    pub async fn explore(self, request: Explore) -> Result<Explored> {
        request.run(&self.store().await?, &mut *self.deck.lock().await).await
    }

    pub async fn star_pair(self, request: StarPair) -> Result<()> {
        request.run(&self.store().await?, &mut *self.deck.lock().await).await
    }

    pub async fn memo(self, memo: MemoOf) -> Result<MemoView> {
        memo.view(&self.store().await?).await
    }

    pub async fn write_memo(self, request: WriteMemo) -> Result<()> {
        request.run(&self.store().await?).await
    }

    pub async fn sign_memo(self, request: SignMemo) -> Result<MemoView> {
        request.run(&self.store().await?).await?;
        self.memo(request.memo).await
    }

    pub async fn save_memo(self, request: SaveMemo) -> Result<SavedFile> {
        request.run(&self.store().await?).await?;
        Ok(SavedFile { out: request.out })
    }

    pub async fn audit_record(self, AuditId { audit }: AuditId) -> Result<AuditRecord> {
        review::record_of(&self.store().await?, audit).await
    }

    pub async fn label_audit(self, request: LabelAudit) -> Result<AuditSummary> {
        request.run(&self.store().await?).await
    }

    /// What deleting the audit would take with it.
    pub async fn plan_deletion(self, AuditId { audit }: AuditId) -> Result<Deletion> {
        Deletion::plan(&self.store().await?, audit).await
    }

    pub async fn delete_audit(self, AuditId { audit }: AuditId) -> Result<Deletion> {
        let store = self.store().await?;
        let deletion = Deletion::plan(&store, audit).await?;
        deletion.carry_out(&store, &self.home).await.map(|()| deletion)
    }

    /// A new audit with the same settings, on the models as they are now.
    pub async fn run_again(self, request: RunAgain, job: Job) -> Result<AuditSummary> {
        request.run(&self.workspace(job).await?).await
    }

    /// Of the system that this audit is of.
    pub async fn timeline(self, AuditId { audit }: AuditId) -> Result<Timeline> {
        Timeline::of(&self.store().await?, audit).await
    }

    /// Lists every audit that the project ever had.
    pub async fn save_record(self, SaveRecord { out }: SaveRecord) -> Result<SavedFile> {
        review::save_record(&self.store().await?, &out).await.map(|()| SavedFile { out })
    }
}
