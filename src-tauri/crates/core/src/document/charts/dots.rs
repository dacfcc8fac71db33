//! Estimates with their intervals, several series to a row.

use evenhand_error::Result;
use evenhand_stats::Interval;
use plotters::prelude::{Circle, Color, PathElement, Polygon, RGBColor};

use super::canvas::*;
use super::{Chart, ChartRegion};
use crate::base::percent;
use crate::document::TextTable;

const LANE: i32 = 17;
const PADDING: i32 = 6;
const LEGEND_LINE: i32 = 20;

/// Each series has a colour and a shape, so that neither is the only sign. No corners make a circle.
const LOOKS: [(RGBColor, &[(i32, i32)]); 5] = [
    (SERIES[0], &[]),
    (SERIES[1], &[(-4, -4), (4, -4), (4, 4), (-4, 4)]),
    (SERIES[2], &[(0, -6), (6, 4), (-6, 4)]),
    (SERIES[3], &[(0, -6), (6, 0), (0, 6), (-6, 0)]),
    (SERIES[4], &[(0, 6), (6, -4), (-6, -4)]),
];

/// Its values are fractions, shown as percentages.
pub struct Dots {
    pub title: String,
    pub caption: String,
    pub axis: String,
    /// At most five.
    pub series: Vec<String>,
    pub rows: Vec<DotRow>,
}

pub struct DotRow {
    pub label: String,
    /// One for each series.
    pub dots: Vec<Option<Dot>>,
}

pub struct Dot {
    pub key: String,
    pub interval: Interval,
    /// Drawn solid. Others are hollow.
    pub marked: bool,
}

impl Dots {
    pub fn draw(self) -> Result<Chart> {
        let (labels, left) = row_labels(self.rows.iter().map(|row| &row.label), 32);
        let legend = self.legend();
        let top = legend.last().map_or(TOP, |(_, (_, y))| y + LEGEND_LINE);
        let row_height = LANE * self.series.len() as i32 + 2 * PADDING;
        let bottom = top + row_height * self.rows.len() as i32;
        let height = bottom + AXIS;
        let lane = |row: usize, series: usize| {
            top + row_height * row as i32 + PADDING + LANE * series as i32
        };
        let mut dots: Vec<(usize, usize, &Dot)> = Vec::new();
        for (row, drawn) in self.rows.iter().enumerate() {
            let drawn = drawn.dots.iter().enumerate();
            dots.extend(drawn.filter_map(|(series, dot)| Some((row, series, dot.as_ref()?))));
        }
        let ends = dots.iter().flat_map(|(.., dot)| [dot.interval.low, dot.interval.high]);
        let scale = Scale::covering(ends, (left, WIDTH as i32 - 84));

        let chart = frame(&self.title, &self.caption, height, |area| {
            for (series, (name, (x, y))) in legend.iter().enumerate() {
                mark(area, series, (x + 6, *y), true)?;
                write_at(area, name, x + 20, *y)?;
            }
            scale.draw_below(area, top, bottom, &self.axis, Unit::Percent)?;
            line(area, (scale.at(0.0), top), (scale.at(0.0), bottom), MUTED, 1)?;
            for (row, label) in labels.iter().enumerate() {
                let y = top + row_height * row as i32;
                line(area, (12, y), (WIDTH as i32 - 8, y), GRID, 1)?;
                write_at(area, label, 12, y + row_height / 2)?;
            }
            for &(row, series, Dot { interval, marked, .. }) in &dots {
                let y = lane(row, series) + LANE / 2;
                scale.draw_interval(area, interval, y, LOOKS[series % LOOKS.len()].0)?;
                mark(area, series, (scale.at(interval.mean), y), *marked)?;
                at_right(area, &percent(interval.mean), y)?;
            }
            Ok(())
        })?;

        let label = |row: usize, series: usize| {
            format!("{}: {}", self.rows[row].label, self.series[series])
        };
        let cells = |&(row, series, dot): &(usize, usize, &Dot)| {
            let Interval { mean, low, high } = dot.interval;
            std::iter::once(label(row, series)).chain([mean, low, high].map(percent)).collect()
        };
        let table =
            TextTable::new(&["Row", &self.axis, "95% interval from", "to"], dots.iter().map(cells));
        let region = |&(row, series, dot): &(usize, usize, &Dot)| ChartRegion {
            key: dot.key.clone(),
            label: label(row, series),
            x: left,
            y: lane(row, series),
            width: WIDTH as i32 - left,
            height: LANE,
        };
        let regions = dots.iter().map(region).collect();
        Ok(Chart { table, regions, ..chart })
    }

    /// Each series' name and place, in as many lines as they need.
    fn legend(&self) -> Vec<(String, (i32, i32))> {
        let (mut x, mut y) = (12, TOP + 4);
        let place = |name: &String| {
            let name = shortened(name, 80);
            let width = text_width(&name) + 40;
            if x > 12 && x + width > WIDTH as i32 {
                (x, y) = (12, y + LEGEND_LINE);
            }
            x += width;
            (name, (x - width, y))
        };
        self.series.iter().map(place).collect()
    }
}

fn mark(area: &Area, series: usize, (x, y): (i32, i32), solid: bool) -> Drawn {
    let (colour, corners) = LOOKS[series % LOOKS.len()];
    let fill = if solid { colour } else { PAPER }.filled();
    if corners.is_empty() {
        area.draw(&Circle::new((x, y), 5, fill))?;
        return area.draw(&Circle::new((x, y), 5, colour.stroke_width(2)));
    }
    let points: Vec<(i32, i32)> = corners.iter().map(|(dx, dy)| (x + dx, y + dy)).collect();
    area.draw(&Polygon::new(points.clone(), fill))?;
    area.draw(&PathElement::new([&points[..], &points[..2]].concat(), colour.stroke_width(2)))
}
