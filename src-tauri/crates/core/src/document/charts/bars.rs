//! Two shares a row, as bars from zero with their intervals.

use evenhand_error::Result;
use evenhand_stats::Interval;
use plotters::prelude::Color;
use plotters::style::text_anchor::HPos;

use super::Chart;
use super::canvas::*;
use crate::base::{percent, with_interval};
use crate::document::TextTable;

const BAR: i32 = 15;
const ROW: i32 = 2 * BAR + 14;

pub struct Bars {
    pub title: String,
    pub caption: String,
    pub axis: String,
    /// The upper and the lower bar of each row.
    pub series: [String; 2],
    pub rows: Vec<BarRow>,
    /// A share to draw a line at, and what it means.
    pub reference: Option<(f64, String)>,
}

pub struct BarRow {
    pub key: String,
    pub label: String,
    pub shares: [Interval; 2],
}

impl Bars {
    pub fn draw(self) -> Result<Chart> {
        let (labels, left) = row_labels(self.rows.iter().map(|row| &row.label), 38);
        let top = TOP + 40;
        let bottom = top + ROW * self.rows.len() as i32;
        let scale = Scale::new(0.0..1.0, (left, WIDTH as i32 - 84));
        let colours = SERIES;

        let chart = frame(&self.title, &self.caption, bottom + AXIS, |area| {
            let mut x = 12;
            for ((name, colour), place) in self.series.iter().zip(colours).zip(["upper", "lower"]) {
                let name = format!("{} ({place} bar)", shortened(name, 30));
                rectangle(area, [(x, TOP - 2), (x + 14, TOP + 12)], colour.filled())?;
                write_at(area, &name, x + 22, TOP + 5)?;
                x += text_width(&name) + 40;
            }
            scale.draw_below(area, top, bottom, &self.axis, Unit::Percent)?;
            for (index, (row, label)) in self.rows.iter().zip(&labels).enumerate() {
                let middle = top + ROW * index as i32 + ROW / 2;
                write_at(area, label, 12, middle)?;
                for ((share, colour), y) in
                    row.shares.iter().zip(colours).zip([middle - BAR, middle + 1])
                {
                    let (centre, end) = (y + BAR / 2, scale.at(share.mean));
                    rectangle(area, [(left, y), (end, y + BAR - 1)], colour.filled())?;
                    // Ink alone would not show against the first bar.
                    line(area, (scale.at(share.low) - 1, centre), (end + 1, centre), PAPER, 4)?;
                    scale.draw_interval(area, share, centre, INK)?;
                    at_right(area, &percent(share.mean), centre)?;
                }
            }
            if let Some((share, meaning)) = &self.reference {
                line(area, (scale.at(*share), top - 4), (scale.at(*share), bottom), MUTED, 1)?;
                write(area, meaning, (scale.at(*share), top - 13), HPos::Center, MUTED)?;
            }
            Ok(())
        })?;

        let cells = |row: &BarRow| {
            let [first, second] = row.shares.map(|share| with_interval(&share, percent));
            vec![row.label.clone(), first, second]
        };
        let table =
            TextTable::new(&["Row", &self.series[0], &self.series[1]], self.rows.iter().map(cells));
        let regions = row_regions(self.rows.into_iter().map(|row| (row.key, row.label)), top, ROW);
        Ok(Chart { table, regions, ..chart })
    }
}
