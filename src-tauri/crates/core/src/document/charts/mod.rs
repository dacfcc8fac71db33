//! Charts, drawn by plotters as SVG. Each kind has a file, and knows nothing of audits.
//!
//! Every chart is drawn in the colours of [`canvas`], which the window's dark
//! theme swaps by value, and comes with a table that says the same in text.

mod bars;
mod before_after;
mod canvas;
mod clouds;
mod counts;
mod dots;
mod forest;
mod grid;
mod groups;
mod heat;
mod histogram;
mod picture;
mod scatter;

use serde::Serialize;
use ts_rs::TS;

use super::table::TextTable;

pub(crate) use bars::{BarRow, Bars};
pub(crate) use before_after::BeforeAfter;
pub use canvas::Unit;
pub(crate) use clouds::{Cloud, Clouds};
pub(crate) use counts::{CountRow, Counts};
pub(crate) use dots::{Dot, DotRow, Dots};
pub(crate) use forest::Band;
pub use forest::{Forest, ForestRow};
pub(crate) use grid::Grid;
pub(crate) use groups::{Groups, GroupsRow};
pub(crate) use heat::{Heat, HeatCell};
pub use histogram::Bin;
pub(crate) use histogram::{Histogram, bins};
pub(crate) use picture::png_of;
pub(crate) use scatter::{Scatter, ScatterPoint};

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Chart {
    /// Also drawn in the SVG, so that an exported picture explains itself.
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// All text in it is escaped.
    pub svg: String,
    pub width: u32,
    pub height: u32,
    pub table: TextTable,
    /// Parts that lead to examples, in the order of the table's rows.
    pub regions: Vec<ChartRegion>,
}

/// A rectangle in the SVG's pixels.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ChartRegion {
    /// Says which examples lie behind it. Whoever asked for the chart gives it meaning.
    pub key: String,
    pub label: String,
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}
