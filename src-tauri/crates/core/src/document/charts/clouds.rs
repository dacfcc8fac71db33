//! A few clouds of unlabelled points, each with a colour and a shape of its own.

use evenhand_error::Result;
use evenhand_stats::{mean, variance};
use plotters::prelude::{Circle, Color, Cross, RGBColor, TriangleMarker};

use super::Chart;
use super::canvas::*;
use crate::base::{number, thousands};
use crate::document::TextTable;

const COLOURS: [RGBColor; Clouds::MOST] = [SERIES[0], SERIES[1], SERIES[2], SERIES[3]];
const PLOT_HEIGHT: i32 = 400;
const LEFT: i32 = 64;
const KEY_ROW: i32 = 22;

pub struct Clouds {
    pub title: String,
    pub caption: String,
    pub x_axis: String,
    pub y_axis: String,
    pub clouds: Vec<Cloud>,
}

pub struct Cloud {
    pub label: String,
    pub points: Vec<[f64; 2]>,
}

impl Clouds {
    pub const MOST: usize = 4;

    pub fn draw(self) -> Result<Chart> {
        let key_bottom = TOP + KEY_ROW * self.clouds.len().div_ceil(2) as i32;
        let (top, right) = (key_bottom + 28, WIDTH as i32 - 24);
        let bottom = top + PLOT_HEIGHT;
        let all = || self.clouds.iter().flat_map(|cloud| &cloud.points);
        let across = Scale::covering(all().map(|point| point[0]), (LEFT, right));
        let up = Scale::covering(all().map(|point| point[1]), (bottom, top));
        let height = bottom + AXIS;
        // The smallest cloud goes on top, where a larger one cannot bury it.
        let mut layers: Vec<(usize, &Cloud)> = self.clouds.iter().enumerate().collect();
        layers.sort_by_key(|(_, cloud)| std::cmp::Reverse(cloud.points.len()));

        let chart = frame(&self.title, &self.caption, height, |area| {
            for (index, cloud) in self.clouds.iter().enumerate() {
                let (x, y) =
                    (18 + 370 * (index as i32 % 2), TOP + 5 + KEY_ROW * (index as i32 / 2));
                mark(area, index, (x, y), 5, 1.0)?;
                write_at(area, &shortened(&cloud.label, 44), x + 14, y)?;
            }
            muted(area, &self.y_axis, 12, key_bottom + 12)?;
            across.draw_below(area, top, bottom, &self.x_axis, Unit::Number)?;
            up.draw_beside(area, LEFT, right, Unit::Number)?;
            for (index, cloud) in &layers {
                for [x, y] in &cloud.points {
                    mark(area, *index, (across.at(*x), up.at(*y)), 3, 0.8)?;
                }
            }
            Ok(())
        })?;

        let cells = |cloud: &Cloud| {
            let along =
                |axis: usize| cloud.points.iter().map(|point| point[axis]).collect::<Vec<_>>();
            let figures =
                [0, 1].map(along).map(|values| [mean(&values), variance(&values).map(f64::sqrt)]);
            let written =
                |figure: Option<f64>| figure.map_or("none".into(), |figure| number(figure, 2));
            let named = [cloud.label.clone(), thousands(cloud.points.len())];
            named.into_iter().chain(figures.into_iter().flatten().map(written)).collect()
        };
        let columns = ["Set", "Points", "Centre across", "Spread across", "Centre up", "Spread up"];
        let table = TextTable::new(&columns, self.clouds.iter().map(cells));
        Ok(Chart { table, ..chart })
    }
}

fn mark(area: &Area, cloud: usize, (x, y): (i32, i32), size: i32, opacity: f64) -> Drawn {
    let colour = COLOURS[cloud % Clouds::MOST].mix(opacity);
    match cloud % Clouds::MOST {
        0 => area.draw(&Circle::new((x, y), size, colour.filled())),
        1 => area.draw(&TriangleMarker::new((x, y), size + 2, colour.filled())),
        2 => rectangle(area, [(x - size, y - size), (x + size, y + size)], colour.filled()),
        _ => area.draw(&Cross::new((x, y), size, colour.stroke_width(2))),
    }
}
