//! Saving an audit of any kind as a report or as rows.

use std::path::PathBuf;

use evenhand_error::Result;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Evenhand;
use crate::audit::reward::dialect::DialectAudit;
use crate::audit::reward::names::NameAudit;
use crate::audit::{Audit, Format};
use crate::project::AuditKind;
use crate::review::{MemoOf, SaveMemo};

routes! { plain: save_report; }

#[derive(Debug, Clone, Deserialize, TS)]
pub struct SaveReport {
    pub audit: i64,
    /// Its ending picks the format: .pdf, .html or .docx for the report, .xlsx, .csv or .json for every row.
    pub out: PathBuf,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct SavedFile {
    pub out: PathBuf,
}

impl Evenhand {
    pub async fn save_report(self, SaveReport { audit, out }: SaveReport) -> Result<SavedFile> {
        let (format, store) = (Format::of(&out)?, self.store().await?);
        if matches!(format, Format::Report) {
            return self
                .save_memo(SaveMemo { memo: MemoOf::Audit { audit }, out, full: true })
                .await;
        }
        match store.audit(audit).await?.kind {
            AuditKind::Chatbot => format.save_rows(&self.chatbot_audit(audit).await?, &out).await?,
            AuditKind::Reward => {
                format.save_rows(&DialectAudit::load(&store, audit).await?, &out).await?
            }
            AuditKind::RewardNames => {
                format.save_rows(&NameAudit::load(&store, audit).await?, &out).await?
            }
        }
        Ok(SavedFile { out })
    }
}
