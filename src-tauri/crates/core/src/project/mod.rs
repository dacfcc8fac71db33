//! The project file: its texts, its audits' rows and the ledger of model calls.
//!
//! It knows no feature. Each feature adds its own queries to [`Store`], in a file or folder called `sql`.

mod audit_parts;
mod audits;
pub mod batch;
mod calls;
mod copies;
mod ledger;
mod query;
mod schema;
mod store;
mod texts;
mod workspace;

pub use audits::{AuditKind, AuditSummary, Labels};
pub(crate) use ledger::Call;
pub use ledger::{Ledger, ReplyCall};
pub(crate) use query::Values;
pub use store::Store;
pub(crate) use store::{InProject, damaged};
pub(crate) use texts::{texts_erased, unless_erased};
pub(crate) use workspace::Workspace;
