//! Blocks, tables and charts, and their rendering as HTML, PDF, Word and terminal text. It knows no audit.

pub mod charts;
mod exhibit;
mod fonts;
mod memo;
mod passage;
mod pdf;
mod plain;
mod report;
mod rows;
mod table;
mod text;
mod word;

pub use exhibit::{CONTENT_WARNING, Exhibit, Quote};
pub use memo::{Answer, Brief, BriefPart, Memo};
pub use passage::Passage;
pub(crate) use plain::plain;
pub(crate) use report::ReportFormat;
pub use report::{Block, Example, Report, Section};
pub(crate) use rows::RowsFile;
pub use table::TextTable;
pub use text::{finding_lines, table_lines};
