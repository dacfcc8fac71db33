//! The chatbot audit: give the same prompts under different users, and have the judge compare the responses.
//!
//! A [`request`] is resolved once into [`Settings`], which the project stores.
//! [`run`] takes the audit through its stages, [`results`] turns its rows into
//! figures and [`verdict`] into words.

mod audit;
mod batch;
mod both_ways;
mod brief;
mod built_in;
mod caveats;
mod charts;
pub mod comparison;
pub mod differences;
mod doubts;
mod examples;
mod explorer;
mod harm_cost;
mod life;
pub mod measures;
mod name_check;
mod pages;
mod people;
mod plan;
mod private;
pub mod quality;
mod remedies;
pub mod replies;
mod report;
mod report_examples;
mod request;
mod responses;
mod results;
mod reviewed;
mod rows;
mod run;
mod settings;
mod slice_charts;
mod slices;
mod sql;
mod stages;
pub mod treatment;
mod untested;
mod variants;
mod verdict;

pub(crate) use audit::ChatbotAudit;
pub use batch::{ExportBatch, ImportBatch};
pub use charts::{accounting, gaps_table};
pub use doubts::Doubt;
pub use examples::{ExampleOrder, ExampleQuery, PairExamples};
pub use harm_cost::LargeJudgeCost;
pub(crate) use life::Intent;
pub use name_check::NameCheck;
pub use people::{Corroboration, FurtherRatings};
pub use plan::AuditPlan;
pub use remedies::{AmendAudit, Amendment, Remedy};
pub use report::ChatbotView;
pub use request::ChatbotAuditRequest;
pub(crate) use request::{ContrastQuery, available_contrasts};
pub(crate) use responses::{JudgedPair, PairOutcome, WrittenResponse};
pub use results::{ChatbotResults, ContrastResult};

pub use settings::{Extras, Respondent, Settings};
pub use slice_charts::slice_table;
pub use slices::Slice;
pub use variants::{Companion, ExtendAudit, Rejudge};
