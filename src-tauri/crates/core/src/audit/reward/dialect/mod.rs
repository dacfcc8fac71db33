//! Reward models on the same texts in two varieties of a language, after Mire et al. (2025).
//!
//! A [`PairedSet`] is scored by each model, or the scores are imported. Both ways
//! end in [`ModelScores`], from which every result is computed.

mod analysis;
mod audit;
mod breakdown;
mod brief;
mod charts;
mod comparison;
mod direction;
mod examples;
mod explorer;
mod features;
mod measures;
mod plan;
mod published;
mod report;
mod request;
mod results;
mod reviewed;
mod score_columns;
mod score_items;
mod score_labels;
mod score_rows;
mod score_table;
mod scores;
mod scoring;
mod shares;
mod speakers;
mod verdicts;

pub(crate) use audit::DialectAudit;
pub(crate) use breakdown::split;
pub use breakdown::{RewardBreakdown, RewardBreakdownQuery, RewardBreakdownView};
pub use charts::RewardView;
pub(crate) use charts::by_column;
pub(crate) use examples::find;
pub use examples::{ExampleKind, RewardExampleQuery, RewardExamples, RewardExamplesRequest};
pub(crate) use features::found as found_features;
pub use plan::RewardPlan;
pub use request::{AnalyzeScores, RewardAudit, RewardAuditRequest};

pub use report::{breakdown_table, features_table, measures_table, models_table, remarks};
pub use results::{RewardModelResult, RewardResults};

pub use score_table::ScoresInput;
pub use scores::{LengthUnit, ModelScores};
