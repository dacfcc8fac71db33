//! A grid of estimates, each shaded by its size.

use evenhand_error::Result;
use evenhand_stats::Interval;
use plotters::prelude::Color;

use super::canvas::*;
use super::{Chart, ChartRegion};
use crate::base::percent;
use crate::document::TextTable;

const ROW: i32 = 48;
const LEFT: i32 = 170;
/// Text must stay readable on the darkest cell.
const DARKEST: f64 = 0.45;

/// Its values are fractions, shown as percentages.
pub struct Heat {
    pub title: String,
    pub caption: String,
    pub columns: Vec<String>,
    /// Each row's label, and a cell for each column.
    pub rows: Vec<(String, Vec<Option<HeatCell>>)>,
}

pub struct HeatCell {
    pub key: String,
    pub interval: Interval,
    /// Drawn with a frame.
    pub marked: bool,
}

impl Heat {
    pub fn draw(self) -> Result<Chart> {
        let (top, width) = (TOP + 20, (WIDTH as i32 - LEFT - 8) / self.columns.len().max(1) as i32);
        let height = top + ROW * self.rows.len() as i32 + 12;
        let corner =
            |row: usize, column: usize| (LEFT + width * column as i32, top + ROW * row as i32);
        let mut cells: Vec<(usize, usize, &HeatCell)> = Vec::new();
        for (row, (_, drawn)) in self.rows.iter().enumerate() {
            let drawn = drawn.iter().enumerate();
            cells.extend(drawn.filter_map(|(column, cell)| Some((row, column, cell.as_ref()?))));
        }
        // Against the furthest end of any interval, so that a grid of noise stays pale.
        let reach = cells.iter().map(|(.., cell)| cell.interval.reach()).fold(1e-9, f64::max);

        let chart = frame(&self.title, &self.caption, height, |area| {
            for (column, label) in self.columns.iter().enumerate() {
                let (label, x) = (shortened(label, width as usize / 8), corner(0, column).0);
                centred(area, &label, x + width / 2, TOP + 6)?;
            }
            for (row, (label, _)) in self.rows.iter().enumerate() {
                write_at(area, &shortened(label, 21), 12, corner(row, 0).1 + ROW / 2)?;
            }
            for &(row, column, HeatCell { interval, marked, .. }) in &cells {
                let (x, y) = corner(row, column);
                let frame = [(x + 2, y + 2), (x + width - 2, y + ROW - 2)];
                let hue = if *marked { FOUND } else { MUTED };
                let shade = hue.mix(DARKEST * interval.mean.abs() / reach);
                rectangle(area, frame, shade.filled())?;
                let edge = if *marked { INK.stroke_width(2) } else { GRID.stroke_width(1) };
                rectangle(area, frame, edge)?;
                let range = format!("{} to {}", percent(interval.low), percent(interval.high));
                centred(area, &percent(interval.mean), x + width / 2, y + 16)?;
                centred(area, &range, x + width / 2, y + 34)?;
            }
            Ok(())
        })?;

        let label =
            |row: usize, column: usize| format!("{}: {}", self.rows[row].0, self.columns[column]);
        let texts = |&(row, column, cell): &(usize, usize, &HeatCell)| {
            let Interval { mean, low, high } = cell.interval;
            std::iter::once(label(row, column)).chain([mean, low, high].map(percent)).collect()
        };
        let columns = ["Cell", "Estimate", "95% interval from", "to"];
        let table = TextTable::new(&columns, cells.iter().map(texts));
        let region = |&(row, column, cell): &(usize, usize, &HeatCell)| {
            let (x, y) = corner(row, column);
            let (key, label) = (cell.key.clone(), label(row, column));
            ChartRegion { key, label, x, y, width, height: ROW }
        };
        let regions = cells.iter().map(region).collect();
        Ok(Chart { table, regions, ..chart })
    }
}
