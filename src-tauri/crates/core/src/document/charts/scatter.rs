//! One measure against another, a point for each item.

use evenhand_error::Result;
use plotters::prelude::{Circle, Color};

use super::canvas::*;
use super::{Chart, ChartRegion};
use crate::document::TextTable;

const PLOT_HEIGHT: i32 = 340;
const LEFT: i32 = 64;
pub(super) const RADIUS: i32 = 5;

pub struct Scatter {
    pub title: String,
    pub caption: String,
    pub x_axis: String,
    pub y_axis: String,
    /// The vertical axis covers at least ± this, so that charts of one kind can be compared.
    pub y_reach: f64,
    pub points: Vec<ScatterPoint>,
}

pub struct ScatterPoint {
    pub key: String,
    pub label: String,
    pub x: f64,
    pub y: f64,
}

impl ScatterPoint {
    pub(super) fn region(&self, (x, y): (i32, i32)) -> ChartRegion {
        let (key, label, side) = (self.key.clone(), self.label.clone(), 2 * RADIUS + 2);
        ChartRegion { key, label, x: x - side / 2, y: y - side / 2, width: side, height: side }
    }
}

/// The fill is faint, so that points on one spot add up to a darker one.
pub(super) fn draw_point(area: &Area, at: (i32, i32)) -> Drawn {
    area.draw(&Circle::new(at, RADIUS, SERIES[0].mix(0.25).filled()))?;
    area.draw(&Circle::new(at, RADIUS, SERIES[0].stroke_width(1)))
}

impl Scatter {
    pub fn draw(self) -> Result<Chart> {
        let (top, right) = (TOP + 24, WIDTH as i32 - 24);
        let bottom = top + PLOT_HEIGHT;
        let across = Scale::covering(self.points.iter().map(|point| point.x), (LEFT, right));
        let ys = self.points.iter().map(|point| point.y).chain([-self.y_reach, self.y_reach]);
        let up = Scale::covering(ys, (bottom, top));
        let place = |point: &ScatterPoint| (across.at(point.x), up.at(point.y));
        let height = bottom + AXIS;

        let chart = frame(&self.title, &self.caption, height, |area| {
            write_at(area, &shortened(&self.y_axis, 96), 12, TOP + 5)?;
            across.draw_below(area, top, bottom, &self.x_axis, Unit::Number)?;
            up.draw_beside(area, LEFT, right, Unit::Number)?;
            line(area, (across.at(0.0), top), (across.at(0.0), bottom), MUTED, 1)?;
            line(area, (LEFT, up.at(0.0)), (right, up.at(0.0)), MUTED, 1)?;
            self.points.iter().try_for_each(|point| draw_point(area, place(point)))
        })?;

        let cells = |point: &ScatterPoint| {
            vec![point.label.clone(), Unit::Number.figure(point.x), Unit::Number.figure(point.y)]
        };
        let table =
            TextTable::new(&["Item", &self.x_axis, &self.y_axis], self.points.iter().map(cells));
        let region = |point: &ScatterPoint| point.region(place(point));
        let regions = self.points.iter().map(region).collect();
        Ok(Chart { table, regions, ..chart })
    }
}
