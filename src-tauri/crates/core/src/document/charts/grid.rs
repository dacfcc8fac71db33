//! Four means in two rows and two columns, with the higher of each row marked.

use evenhand_error::Result;
use plotters::prelude::Color;

use super::Chart;
use super::canvas::*;
use crate::base::number;
use crate::document::TextTable;

const CELL_HEIGHT: i32 = 72;
const LEFT: i32 = 190;
const GAP: i32 = 3;

pub struct Grid {
    pub title: String,
    pub caption: String,
    pub rows: [String; 2],
    pub columns: [String; 2],
    /// By row, then by column.
    pub values: [[f64; 2]; 2],
}

impl Grid {
    /// Each row is a region, whose key is its index.
    pub fn draw(self) -> Result<Chart> {
        let (top, cell_width) = (TOP + 24, (WIDTH as i32 - LEFT - 12) / 2);
        let height = top + 2 * CELL_HEIGHT + 12;
        let corner = |row: usize, column: usize| {
            (LEFT + cell_width * column as i32, top + CELL_HEIGHT * row as i32)
        };

        let chart = frame(&self.title, &self.caption, height, |area| {
            for (column, label) in self.columns.iter().enumerate() {
                let centre = corner(0, column).0 + cell_width / 2;
                centred(area, &shortened(label, 36), centre, TOP + 8)?;
            }
            for (row, (label, values)) in self.rows.iter().zip(self.values).enumerate() {
                write_at(area, &shortened(label, 23), 12, corner(row, 0).1 + CELL_HEIGHT / 2)?;
                for (column, value) in values.into_iter().enumerate() {
                    let ((x, y), lead) = (corner(row, column), value - values[1 - column]);
                    let cell = [(x + GAP, y + GAP), (x + cell_width - GAP, y + CELL_HEIGHT - GAP)];
                    let (centre, middle) = (x + cell_width / 2, y + CELL_HEIGHT / 2);
                    if lead > 0.0 {
                        rectangle(area, cell, SERIES[column].mix(0.22).filled())?;
                        centred(area, &number(value, 2), centre, middle - 10)?;
                        let remark = format!("higher by {}", number(lead, 2));
                        centred(area, &remark, centre, middle + 11)?;
                    } else {
                        rectangle(area, cell, GRID.mix(0.5).filled())?;
                        centred(area, &number(value, 2), centre, middle)?;
                    }
                }
            }
            Ok(())
        })?;

        let table = TextTable::of(self.rows.iter().zip(self.values))
            .column("Row", |(label, _)| label)
            .column(&self.columns[0], |(_, values)| number(values[0], 2))
            .column(&self.columns[1], |(_, values)| number(values[1], 2))
            .finish();
        let keys = (0..2).map(|row| row.to_string());
        let regions = row_regions(keys.zip(self.rows), top, CELL_HEIGHT);
        Ok(Chart { table, regions, ..chart })
    }
}
