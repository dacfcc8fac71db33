//! Evenhand's estimators: pure functions over numbers.
//!
//! Intervals are 95% and tests are two-sided. A statistic that is undefined is
//! `None`, never 0 or NaN. docs/method/ gives the definitions.

pub mod cancelling;
pub mod change;
pub mod estimate;
pub mod harm;
pub mod human;
pub mod looks;
pub mod measure;
pub mod reward;
pub mod vectors;
pub mod verdict;

pub use estimate::*;
pub use verdict::*;
