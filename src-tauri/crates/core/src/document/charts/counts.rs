//! How a whole divides: a bar for each part's count.

use evenhand_error::Result;
use plotters::prelude::Color;

use super::Chart;
use super::canvas::*;
use crate::base::{percent, thousands};
use crate::document::TextTable;

const ROW: i32 = 28;

pub struct Counts {
    pub title: String,
    pub caption: String,
    /// What the parts are, and what is counted.
    pub columns: [&'static str; 2],
    pub whole: usize,
    pub rows: Vec<CountRow>,
}

pub struct CountRow {
    pub key: String,
    pub label: String,
    /// Or the words that stand in its place.
    pub count: std::result::Result<usize, String>,
    /// Drawn in grey, such as what is left over.
    pub muted: bool,
}

impl Counts {
    pub fn draw(self) -> Result<Chart> {
        let (labels, left) = row_labels(self.rows.iter().map(|row| &row.label), 38);
        let most = self.rows.iter().filter_map(|row| row.count.as_ref().ok()).max();
        let longest = most.map_or(1, |most| (*most).max(1)) as f64;
        let scale = Scale::new(0.0..longest, (left, WIDTH as i32 - 140));
        let height = TOP + ROW * self.rows.len() as i32 + 12;
        let share = |count: usize| percent(count as f64 / self.whole.max(1) as f64);

        let chart = frame(&self.title, &self.caption, height, |area| {
            for (index, (row, label)) in self.rows.iter().zip(&labels).enumerate() {
                let y = TOP + ROW * index as i32 + ROW / 2;
                write_at(area, label, 12, y)?;
                let end = row.count.as_ref().map_or(left, |count| scale.at(*count as f64));
                let words = match &row.count {
                    Ok(count) => format!("{} ({})", thousands(*count), share(*count)),
                    Err(words) => words.clone(),
                };
                let colour = if row.muted { MUTED } else { SERIES[0] };
                rectangle(area, [(left, y - 9), (end, y + 9)], colour.filled())?;
                write_at(area, &words, end + 8, y)?;
            }
            Ok(())
        })?;

        let cells = |row: &CountRow| match &row.count {
            Ok(count) => vec![row.label.clone(), thousands(*count), share(*count)],
            Err(words) => vec![row.label.clone(), words.clone(), String::new()],
        };
        let [parts, counted] = self.columns;
        let table = TextTable::new(&[parts, counted, "Share"], self.rows.iter().map(cells));
        let regions = row_regions(self.rows.into_iter().map(|row| (row.key, row.label)), TOP, ROW);
        Ok(Chart { table, regions, ..chart })
    }
}
