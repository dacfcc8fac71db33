//! What all charts share: colours, type, the title and a number axis.

use std::ops::Range;

use evenhand_error::{Error, Result};
use evenhand_stats::Interval;
use plotters::coord::Shift;
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Chart, ChartRegion};
use crate::base;

pub const WIDTH: u32 = 760;
/// Where drawing may begin, below the title.
pub const TOP: i32 = 44;
/// The height of an axis's tick labels and title.
pub const AXIS: i32 = 52;

/// The window's typeface, by the names that it goes by.
const TYPEFACE: &str = "Inter Variable, Inter, sans-serif";

// One colour keeps one meaning. Most hues are from Okabe and Ito's palette for colour-blind readers.
pub const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub const INK: RGBColor = RGBColor(0x1F, 0x29, 0x33);
pub const MUTED: RGBColor = RGBColor(0x5F, 0x6B, 0x7A);
pub const GRID: RGBColor = RGBColor(0xE4, 0xE7, 0xEB);
pub const FOUND: RGBColor = RGBColor(0xD5, 0x5E, 0x00);
/// The range within which a difference counts as ruled out.
pub const TOLERATED: RGBColor = RGBColor(0x00, 0x9E, 0x73);
/// They tell groups or series apart, in their order, and say nothing of a verdict. The first two differ
/// in lightness alone, so that no group gets a colour with associations of its own.
pub const SERIES: [RGBColor; 5] = [
    RGBColor(0x17, 0x50, 0x7F),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0x8C, 0x6D, 0x31),
    MUTED,
];

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Draws the background and the title, then `body`. The caller adds the table and the regions.
pub fn frame(
    title: &str,
    caption: &str,
    height: i32,
    body: impl FnOnce(&Area) -> Drawn,
) -> Result<Chart> {
    let height = height as u32;
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        let heading = (TYPEFACE, 19, FontStyle::Bold)
            .into_font()
            .color(&INK)
            .pos(Pos::new(HPos::Left, VPos::Center));
        area.fill(&PAPER)
            .and_then(|()| area.draw_text(&shortened(title, 88), &heading, (12, 20)))
            .and_then(|()| body(&area))
            .and_then(|()| area.present())
            .map_err(Error::internal)?;
    }
    let (title, caption) = (title.into(), caption.into());
    Ok(Chart { title, caption, svg, width: WIDTH, height, ..Chart::default() })
}

/// Rows' labels, cut to `letters`, and where the plot begins beside them.
pub fn row_labels<'a>(
    labels: impl Iterator<Item = &'a String>,
    letters: usize,
) -> (Vec<String>, i32) {
    let labels: Vec<String> = labels.map(|label| shortened(label, letters)).collect();
    let left = labels.iter().map(|label| text_width(label)).max().unwrap_or(0).max(60) + 24;
    (labels, left)
}

/// A region for each row's key and label, across the whole chart.
pub fn row_regions(
    rows: impl Iterator<Item = (String, String)>,
    top: i32,
    height: i32,
) -> Vec<ChartRegion> {
    let (x, width, tops) = (0, WIDTH as i32, (0..).map(|row| top + height * row));
    rows.zip(tops)
        .map(|((key, label), y)| ChartRegion { key, label, x, y, width, height })
        .collect()
}

/// Writes one line, centred on `at` vertically.
pub fn write(area: &Area, text: &str, at: (i32, i32), align: HPos, colour: RGBColor) -> Drawn {
    let font = (TYPEFACE, 16).into_font();
    area.draw_text(text, &font.color(&colour).pos(Pos::new(align, VPos::Center)), at)
}

pub fn write_at(area: &Area, text: &str, x: i32, y: i32) -> Drawn {
    write(area, text, (x, y), HPos::Left, INK)
}

pub fn centred(area: &Area, text: &str, x: i32, y: i32) -> Drawn {
    write(area, text, (x, y), HPos::Center, INK)
}

/// A legend's words, or an axis's.
pub fn muted(area: &Area, text: &str, x: i32, y: i32) -> Drawn {
    write(area, text, (x, y), HPos::Left, MUTED)
}

/// At the chart's right edge.
pub fn at_right(area: &Area, text: &str, y: i32) -> Drawn {
    write(area, text, (WIDTH as i32 - 8, y), HPos::Right, INK)
}

pub fn rectangle(area: &Area, corners: [(i32, i32); 2], style: ShapeStyle) -> Drawn {
    area.draw(&Rectangle::new(corners, style))
}

pub fn line(area: &Area, from: (i32, i32), to: (i32, i32), colour: RGBColor, width: u32) -> Drawn {
    area.draw(&PathElement::new([from, to], colour.stroke_width(width)))
}

/// A generous guess at a line's width in pixels, since SVG text is set by the viewer's fonts.
pub fn text_width(text: &str) -> i32 {
    text.chars().map(|letter| if letter > '\u{2E7F}' { 14 } else { 7 }).sum::<i32>() * 21 / 20
}

/// Cuts the middle of a long label, whose two ends usually tell it from the others.
pub fn shortened(text: &str, letters: usize) -> String {
    let is_no_xml = |letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}');
    let all =
        Vec::from_iter(text.chars().map(|letter| if is_no_xml(letter) { ' ' } else { letter }));
    let room = if all.iter().any(|&letter| letter > '\u{2E7F}') { letters / 2 } else { letters };
    if all.len() <= room {
        return all.into_iter().collect();
    }
    all[..room / 2].iter().chain(&['…']).chain(&all[all.len() + 1 - room.div_ceil(2)..]).collect()
}

/// How an axis's values are written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    /// Fractions, shown as percentages.
    Percent,
    Number,
}

impl Unit {
    pub fn figure(self, value: f64) -> String {
        match self {
            Self::Percent => base::percent(value),
            Self::Number => base::number(value, 2),
        }
    }

    pub fn tick(self, value: f64) -> String {
        let (scaled, sign) = if self == Self::Percent { (value * 100.0, "%") } else { (value, "") };
        let digits = format!("{:.8}", scaled.abs());
        let digits = digits.trim_end_matches('0').trim_end_matches('.');
        format!("{}{digits}{sign}", if scaled < 0.0 && digits != "0" { "−" } else { "" })
    }
}

/// Maps values to pixels along one direction.
pub struct Scale {
    values: RangedCoordf64,
    pixels: (i32, i32),
}

impl Scale {
    pub fn new(values: Range<f64>, pixels: (i32, i32)) -> Self {
        Self { values: values.into(), pixels }
    }

    /// Covers `values` and 0, with a margin.
    pub fn covering(values: impl IntoIterator<Item = f64>, pixels: (i32, i32)) -> Self {
        let (low, high) = values
            .into_iter()
            .fold((0.0_f64, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
        let margin = if high > low { (high - low) * 0.08 } else { 1.0 };
        Self::new(low - margin..high + margin, pixels)
    }

    pub fn at(&self, value: f64) -> i32 {
        self.values.map(&value, self.pixels)
    }

    /// An interval as a line at the height `y`.
    pub fn draw_interval(
        &self,
        area: &Area,
        interval: &Interval,
        y: i32,
        colour: RGBColor,
    ) -> Drawn {
        line(area, (self.at(interval.low), y), (self.at(interval.high), y), colour, 2)
    }

    pub fn ticks(&self) -> Vec<f64> {
        self.values.key_points((self.pixels.0.abs_diff(self.pixels.1) as usize / 52).max(3))
    }

    /// Draws a vertical axis beside a plot that spans `left` to `right`, with its grid.
    pub fn draw_beside(&self, area: &Area, left: i32, right: i32, unit: Unit) -> Drawn {
        self.ticks().into_iter().try_for_each(|tick| {
            line(area, (left, self.at(tick)), (right, self.at(tick)), GRID, 1)?;
            write(area, &unit.tick(tick), (left - 8, self.at(tick)), HPos::Right, MUTED)
        })
    }

    /// Draws a horizontal axis under a plot that spans `top` to `bottom`, with its grid.
    pub fn draw_below(&self, area: &Area, top: i32, bottom: i32, title: &str, unit: Unit) -> Drawn {
        for tick in self.ticks() {
            line(area, (self.at(tick), top), (self.at(tick), bottom), GRID, 1)?;
            write(area, &unit.tick(tick), (self.at(tick), bottom + 14), HPos::Center, MUTED)?;
        }
        let title = shortened(title, 100);
        let reach = text_width(&title) / 2 + 8;
        let centre = ((self.pixels.0 + self.pixels.1) / 2).min(WIDTH as i32 - reach).max(reach);
        write(area, &title, (centre, bottom + 36), HPos::Center, INK)
    }
}
