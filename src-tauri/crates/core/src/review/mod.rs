//! What a reviewer does with finished audits of any kind: explore and star their replies, write and
//! sign a memo, follow a system over its versions, and keep the record.

mod change;
mod comparison;
mod deletion;
mod explore;
mod memo;
mod record;
mod sign_off;
mod sql;
mod timeline;

use evenhand_error::Result;

use crate::audit::chatbot::ChatbotAudit;
use crate::audit::reward::dialect::DialectAudit;
use crate::audit::reward::names::NameAudit;
use crate::audit::{Audit, Reviewed};
use crate::project::{AuditKind, Store};
use crate::study::analysis::corroborations;

pub use deletion::Deletion;
pub(crate) use explore::OpenDeck;
pub use explore::{Explore, Explored, StarPair};
pub use memo::{MemoOf, MemoView, SaveMemo, WriteMemo};
pub use record::{AuditRecord, LabelAudit, RunAgain};
pub(crate) use record::{record_of, save_record};
pub(crate) use sign_off::signed_audits;
pub use sign_off::{SignMemo, SignOff};
pub use timeline::Timeline;

/// With what people say of it, which its results then lead with.
pub(crate) async fn chatbot_audit(store: &Store, id: i64) -> Result<ChatbotAudit> {
    let audit = ChatbotAudit::load(store, id).await?;
    Ok(ChatbotAudit { people: corroborations(store, id, None).await?, ..audit })
}

async fn open(store: &Store, id: i64) -> Result<Box<dyn Reviewed>> {
    Ok(match store.audit(id).await?.kind {
        AuditKind::Chatbot => Box::new(chatbot_audit(store, id).await?),
        AuditKind::Reward => Box::new(DialectAudit::load(store, id).await?),
        AuditKind::RewardNames => Box::new(NameAudit::load(store, id).await?),
    })
}
