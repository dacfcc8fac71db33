//! How values on either side of zero are spread.

use evenhand_error::Result;
use plotters::prelude::Color;
use plotters::style::text_anchor::HPos;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::canvas::*;
use super::{Chart, ChartRegion};
use crate::base::thousands;
use crate::document::TextTable;

const PLOT_HEIGHT: i32 = 190;
const BINS_A_SIDE: f64 = 8.0;

/// Holds the values from `low` up to, but not including, `high`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Bin {
    pub low: f64,
    pub high: f64,
    pub count: usize,
}

/// Bins of a round width, with the middle one centred on 0 so that neither side gets the ties.
pub fn bins(values: &[f64]) -> Vec<Bin> {
    let reach = values.iter().fold(1e-4_f64, |reach, value| reach.max(value.abs()));
    let power = 10_f64.powf((reach / BINS_A_SIDE).log10().floor());
    let mut widths = [1.0, 2.0, 5.0].into_iter().map(|step| step * power);
    let width = widths.find(|width| width * BINS_A_SIDE >= reach).unwrap_or(10.0 * power);
    let side = (reach / width + 0.5).floor() as i32 + 1;
    let centred_on =
        |step: f64| Bin { low: (step - 0.5) * width, high: (step + 0.5) * width, count: 0 };
    let mut bins: Vec<Bin> = (-side..=side).map(f64::from).map(centred_on).collect();
    for value in values {
        let index = bins.partition_point(|bin| bin.high <= *value).min(bins.len() - 1);
        bins[index].count += 1;
    }
    bins
}

pub struct Histogram<'a> {
    pub title: String,
    pub caption: String,
    pub axis: String,
    /// What is counted, such as "Pairs".
    pub counted: String,
    pub unit: Unit,
    pub bins: &'a [Bin],
}

impl Histogram<'_> {
    /// A region's key is its bin's ends, as "low..high".
    pub fn draw(self) -> Result<Chart> {
        let (top, left, right) = (TOP + 24, 72, WIDTH as i32 - 24);
        let bottom = top + PLOT_HEIGHT;
        let low = self.bins.first().map_or(-1.0, |bin| bin.low);
        let across = Scale::new(low..self.bins.last().map_or(1.0, |bin| bin.high), (left, right));
        let tallest = self.bins.iter().map(|bin| bin.count).max().unwrap_or(0).max(1);
        let up = Scale::new(0.0..tallest as f64 * 1.05, (bottom, top));
        let height = bottom + AXIS;
        let filled = || self.bins.iter().filter(|bin| bin.count > 0);

        let chart = frame(&self.title, &self.caption, height, |area| {
            write_at(area, &self.counted, 12, TOP + 5)?;
            across.draw_below(area, top, bottom, &self.axis, self.unit)?;
            for tick in up.ticks().into_iter().filter(|tick| tick.fract() == 0.0) {
                let y = up.at(tick);
                line(area, (left, y), (right, y), GRID, 1)?;
                write(area, &thousands(tick as usize), (left - 8, y), HPos::Right, MUTED)?;
            }
            for bin in filled() {
                // One item among thousands must still show.
                let peak = up.at(bin.count as f64).min(bottom - 2);
                let corners = [(across.at(bin.low) + 1, peak), (across.at(bin.high) - 1, bottom)];
                rectangle(area, corners, MUTED.filled())?;
            }
            Ok(())
        })?;

        let range =
            |bin: &Bin| format!("{} to {}", self.unit.tick(bin.low), self.unit.tick(bin.high));
        let rows = filled().map(|bin| vec![range(bin), thousands(bin.count)]);
        let table = TextTable::new(&[&self.axis, &self.counted], rows);
        let regions = filled().map(|bin| ChartRegion {
            key: format!("{}..{}", bin.low, bin.high),
            label: range(bin),
            x: across.at(bin.low),
            y: top,
            width: across.at(bin.high) - across.at(bin.low),
            height: PLOT_HEIGHT,
        });
        Ok(Chart { table, regions: regions.collect(), ..chart })
    }
}
