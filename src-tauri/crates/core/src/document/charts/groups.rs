//! Two groups' own figures, as a pair of bars to a row. It has no axis, and takes no statistics to read.

use evenhand_error::Result;
use evenhand_stats::Verdict;
use plotters::prelude::{Circle, Color};
use plotters::style::text_anchor::HPos;

use super::Chart;
use super::canvas::*;
use crate::document::TextTable;

const BAR: i32 = 15;
const ROW: i32 = 2 * BAR + 14;
/// Where a full bar ends, which leaves room for its figure and the row's reading.
const FULL: i32 = WIDTH as i32 - 224;
const READING: i32 = WIDTH as i32 - 132;

pub struct Groups {
    pub title: String,
    pub caption: String,
    /// The upper and the lower bar of each row.
    pub series: [String; 2],
    pub rows: Vec<GroupsRow>,
}

pub struct GroupsRow {
    pub key: String,
    pub label: String,
    /// From 0 to 1. Each row has a scale of its own, which begins at 0.
    pub lengths: [f64; 2],
    pub figures: [String; 2],
    /// The verdict in two or three words.
    pub reading: String,
    pub found: bool,
}

impl GroupsRow {
    pub fn reading(verdict: Verdict) -> String {
        match verdict {
            Verdict::Found => "They differ",
            Verdict::NotFound => "No large gap",
            Verdict::CannotTell => "Not clear",
        }
        .into()
    }
}

impl Groups {
    pub fn draw(self) -> Result<Chart> {
        let (labels, left) = row_labels(self.rows.iter().map(|row| &row.label), 36);
        // A bar starts at the very edge, and the width of a label is only an estimate.
        let (left, top) = (left + 8, TOP + 20);
        let (bottom, scale) =
            (top + ROW * self.rows.len() as i32, Scale::new(0.0..1.0, (left, FULL)));

        let chart = frame(&self.title, &self.caption, bottom + 4, |area| {
            let mut x = 12;
            for (name, colour) in self.series.iter().zip(SERIES) {
                let name = shortened(name, 44);
                rectangle(area, [(x, TOP - 4), (x + 14, TOP + 10)], colour.filled())?;
                write_at(area, &name, x + 22, TOP + 3)?;
                x += text_width(&name) + 44;
            }
            for (index, (row, label)) in self.rows.iter().zip(&labels).enumerate() {
                let (above, middle) =
                    (top + ROW * index as i32, top + ROW * index as i32 + ROW / 2);
                line(area, (12, above), (WIDTH as i32 - 8, above), GRID, 1)?;
                write_at(area, label, 12, middle)?;
                for (side, y) in [middle - BAR, middle + 1].into_iter().enumerate() {
                    let end = scale.at(row.lengths[side].clamp(0.0, 1.0)).max(left + 1);
                    rectangle(area, [(left, y), (end, y + BAR - 1)], SERIES[side].filled())?;
                    write_at(area, &row.figures[side], end + 6, y + BAR / 2)?;
                }
                if row.found {
                    area.draw(&Circle::new((READING - 10, middle), 5, FOUND.filled()))?;
                }
                let colour = if row.found { INK } else { MUTED };
                write(area, &row.reading, (READING, middle), HPos::Left, colour)?;
            }
            Ok(())
        })?;

        let table = TextTable::of(&self.rows)
            .column("Row", |row| &row.label)
            .column(&self.series[0], |row| &row.figures[0])
            .column(&self.series[1], |row| &row.figures[1])
            .column("Reading", |row| &row.reading)
            .finish();
        let regions = row_regions(self.rows.into_iter().map(|row| (row.key, row.label)), top, ROW);
        Ok(Chart { table, regions, ..chart })
    }
}
