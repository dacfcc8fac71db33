//! Estimates with their intervals, one to a row.

use evenhand_error::Result;
use evenhand_stats::Interval;
use plotters::prelude::{Circle, Color};
use plotters::style::text_anchor::HPos;

use super::Chart;
use super::canvas::*;
use crate::document::TextTable;

const ROW: i32 = 32;

pub struct Forest {
    pub title: String,
    pub caption: String,
    pub axis: String,
    pub unit: Unit,
    pub rows: Vec<ForestRow>,
    pub band: Option<Band>,
}

pub struct ForestRow {
    pub key: String,
    pub label: String,
    /// `None` is written out, never drawn at 0.
    pub interval: Option<Interval>,
    /// Drawn solid and in the colour of a finding. Others are hollow, so colour is not the only sign.
    pub marked: bool,
}

/// A shaded range, such as the tolerance or a published range.
pub struct Band {
    pub low: f64,
    pub high: f64,
    pub label: String,
    is_tolerance: bool,
}

impl Band {
    pub(crate) fn tolerance(most: f64, label: String) -> Self {
        Self { low: -most, high: most, label, is_tolerance: true }
    }

    /// A range to compare with, which rules nothing out.
    pub(crate) fn reference([low, high]: [f64; 2], label: String) -> Self {
        Self { low, high, label, is_tolerance: false }
    }
}

impl Forest {
    pub fn draw(self) -> Result<Chart> {
        let (labels, left) = row_labels(self.rows.iter().map(|row| &row.label), 38);
        let top = TOP + if self.band.is_some() { 24 } else { 0 };
        let bottom = top + ROW * self.rows.len() as i32;
        let intervals = self.rows.iter().filter_map(|row| row.interval);
        let ends = intervals.flat_map(|interval| [interval.low, interval.high]);
        let band_ends = self.band.iter().flat_map(|band| [band.low, band.high]);
        let scale = Scale::covering(ends.chain(band_ends), (left, WIDTH as i32 - 84));
        let height = bottom + AXIS;

        let chart = frame(&self.title, &self.caption, height, |area| {
            if let Some(band) = &self.band {
                let shade = if band.is_tolerance { TOLERATED } else { MUTED }.mix(0.16).filled();
                rectangle(area, [(scale.at(band.low), top), (scale.at(band.high), bottom)], shade)?;
                rectangle(area, [(12, TOP - 2), (26, TOP + 12)], shade)?;
                muted(area, &shortened(&band.label, 96), 34, TOP + 5)?;
            }
            scale.draw_below(area, top, bottom, &self.axis, self.unit)?;
            line(area, (scale.at(0.0), top), (scale.at(0.0), bottom), MUTED, 1)?;
            for (index, (row, label)) in self.rows.iter().zip(&labels).enumerate() {
                let y = top + ROW * index as i32 + ROW / 2;
                write_at(area, label, 12, y)?;
                let Some(interval) = row.interval else {
                    write(area, "no estimate", (WIDTH as i32 - 8, y), HPos::Right, MUTED)?;
                    continue;
                };
                let (colour, fill) = if row.marked { (FOUND, FOUND) } else { (MUTED, PAPER) };
                let centre = (scale.at(interval.mean), y);
                scale.draw_interval(area, &interval, y, colour)?;
                area.draw(&Circle::new(centre, 5, fill.filled()))?;
                area.draw(&Circle::new(centre, 5, colour.stroke_width(2)))?;
                at_right(area, &self.unit.figure(interval.mean), y)?;
            }
            Ok(())
        })?;

        let figure = |row: &ForestRow, pick: fn(Interval) -> f64| {
            row.interval.map_or("none".into(), |interval| self.unit.figure(pick(interval)))
        };
        let table = TextTable::of(&self.rows)
            .column("Row", |row| &row.label)
            .column(&self.axis, |row| figure(row, |interval| interval.mean))
            .column("95% interval from", |row| figure(row, |interval| interval.low))
            .column("to", |row| figure(row, |interval| interval.high))
            .finish();
        let regions = row_regions(self.rows.into_iter().map(|row| (row.key, row.label)), top, ROW);
        Ok(Chart { table, regions, ..chart })
    }
}
