//! The same measure at two times, a point for each item, against the line of no change.

use evenhand_error::Result;
use plotters::prelude::Color;

use super::Chart;
use super::canvas::*;
use super::scatter::{RADIUS, ScatterPoint, draw_point};
use crate::base::{number, percent};
use crate::document::TextTable;

const PLOT_HEIGHT: i32 = 360;
const LEFT: i32 = 72;
const MOST_LABELS: usize = 4;

/// Its values are fractions, shown as percentages.
pub struct BeforeAfter {
    pub title: String,
    pub caption: String,
    pub before: String,
    pub after: String,
    /// Of a line through 0.
    pub slope: Option<f64>,
    pub points: Vec<ScatterPoint>,
}

impl BeforeAfter {
    pub fn draw(self) -> Result<Chart> {
        let (top, right) = (TOP + 48, WIDTH as i32 - 24);
        let bottom = top + PLOT_HEIGHT;
        let values = || self.points.iter().flat_map(|point| [point.x, point.y]);
        let (across, up) =
            (Scale::covering(values(), (LEFT, right)), Scale::covering(values(), (bottom, top)));
        let (low, high) = (values().fold(0.0, f64::min), values().fold(0.0, f64::max));
        let place = |x: f64, y: f64| (across.at(x), up.at(y));
        let height = bottom + AXIS;

        let chart = frame(&self.title, &self.caption, height, |area| {
            write_at(area, &shortened(&self.after, 96), 12, TOP + 29)?;
            across.draw_below(area, top, bottom, &self.before, Unit::Percent)?;
            up.draw_beside(area, LEFT, right, Unit::Percent)?;
            line(area, place(low, low), place(high, high), MUTED, 1)?;
            line(area, (12, TOP + 5), (36, TOP + 5), MUTED, 1)?;
            muted(area, "No change", 44, TOP + 5)?;
            if let Some(slope) = self.slope {
                // The line ends where it would leave the plot.
                let end = |x: f64| match (x * slope).clamp(low, high) {
                    y if slope != 0.0 => place(y / slope, y),
                    y => place(x, y),
                };
                line(area, end(low), end(high), INK, 3)?;
                line(area, (140, TOP + 5), (164, TOP + 5), INK, 3)?;
                muted(area, &format!("Slope {}", number(slope, 2)), 172, TOP + 5)?;
            }
            let places: Vec<(i32, i32)> =
                self.points.iter().map(|point| place(point.x, point.y)).collect();
            places.iter().try_for_each(|&at| draw_point(area, at))?;
            self.labels(&places).into_iter().try_for_each(|(label, (x, y))| {
                // Points gather along the lines, which would strike their names through.
                let ground = [(x - 2, y - 8), (x + text_width(&label), y + 8)];
                rectangle(area, ground, PAPER.filled())?;
                write_at(area, &label, x, y)
            })
        })?;

        let cells =
            |point: &ScatterPoint| vec![point.label.clone(), percent(point.x), percent(point.y)];
        let table =
            TextTable::new(&["Task", &self.before, &self.after], self.points.iter().map(cells));
        let region = |point: &ScatterPoint| point.region(place(point.x, point.y));
        let regions = self.points.iter().map(region).collect();
        Ok(Chart { table, regions, ..chart })
    }

    /// The points furthest from 0 get their names, where those cover no point and no other name.
    fn labels(&self, places: &[(i32, i32)]) -> Vec<(String, (i32, i32))> {
        let mut points: Vec<_> = self.points.iter().zip(places).collect();
        points.sort_by(|(a, _), (b, _)| b.x.hypot(b.y).total_cmp(&a.x.hypot(a.y)));
        let mut taken: Vec<(i32, i32, i32)> =
            places.iter().map(|&(x, y)| (x - RADIUS, x + RADIUS, y)).collect();
        let mut labels = Vec::new();
        for (point, &(x, y)) in points.into_iter().take(MOST_LABELS) {
            let label = shortened(&point.label, 30);
            let width = text_width(&label);
            let is_free = |start: &i32| {
                let apart = |&(from, to, line): &(i32, i32, i32)| {
                    to < *start || from > start + width || (line - y).abs() > 14
                };
                *start > LEFT && start + width < WIDTH as i32 && taken.iter().all(apart)
            };
            if let Some(start) = [x + 2 * RADIUS, x - 2 * RADIUS - width].into_iter().find(is_free)
            {
                taken.push((start, start + width, y));
                labels.push((label, (start, y)));
            }
        }
        labels
    }
}
