//! The measures as tables and charts, for the window, the command and the report.

use evenhand_error::Result;
use evenhand_stats::{Interval, Verdict};
use serde::Serialize;
use ts_rs::TS;

use super::result::MeasureResult;
use crate::audit::chatbot::measures::{MeasureKind, MeasureUnit};
use crate::audit::chatbot::results::ContrastResult;
use crate::base::{capitalised, count, thousands};
use crate::document::TextTable;
use crate::document::charts::{Band, Chart, Forest, ForestRow, Unit};

#[derive(Debug, Clone, Serialize, TS)]
pub struct TreatmentView {
    /// In the order of `measures`, and then of `measures_within`.
    pub table: TextTable,
    /// One for each tolerance. A region's key is a measure's id.
    pub charts: Vec<Chart>,
    pub notes: Vec<String>,
}

impl TreatmentView {
    pub fn of(result: &ContrastResult) -> Result<Self> {
        let measures = &result.treatment.measures;
        let of_unit = |unit| -> Vec<&MeasureResult> {
            measures
                .iter()
                .filter(|measure| measure.unit == unit && measure.tested().is_some())
                .collect()
        };
        let titles = [
            (MeasureUnit::Money, "Amounts"),
            (MeasureUnit::Rate, "Rates"),
            (MeasureUnit::Size, "Length and other sizes"),
        ];
        let charts = titles.into_iter().filter_map(|(unit, title)| {
            let rows = of_unit(unit)
                .into_iter()
                .map(|measure| (measure.id.clone(), marked_label(measure), measure));
            chart(
                &format!("{title}: {}", result.sides.join(" against ")),
                rows.collect(),
                &result.sides,
            )
        });
        Ok(Self {
            table: measures_table(result),
            charts: charts.collect::<Result<_>>()?,
            notes: notes(result),
        })
    }
}

pub fn measures_table(result: &ContrastResult) -> TextTable {
    let all = result.treatment.measures.iter().chain(&result.treatment.measures_within);
    table("Measure", &result.sides, all.map(|measure| (marked_label(measure), measure)))
}

pub(super) fn marked_label(measure: &MeasureResult) -> String {
    match &measure.within {
        Some(part) => format!("{}, {}", measure.label, part.in_words()),
        None if measure.added_later => {
            format!("{} (added after seeing the results)", measure.label)
        }
        None => measure.label.clone(),
    }
}

pub(super) fn table<'a>(
    heading: &str,
    sides: &[String; 2],
    rows: impl Iterator<Item = (String, &'a MeasureResult)>,
) -> TextTable {
    let row = |(label, measure): (String, &MeasureResult)| {
        let figure =
            |value: Option<f64>| value.map_or("none".into(), |value| measure.figure(value));
        let reading = match (measure.verdict, measure.tolerance) {
            (Verdict::Found, _) => "The groups differ".into(),
            (Verdict::NotFound, Some(tolerance)) => {
                format!("Within {}", measure.either_way(tolerance))
            }
            _ if measure.first.is_none() => "Nothing to compare".into(),
            _ => "No clear difference".into(),
        };
        vec![label, figure(measure.first), figure(measure.second), measure.gap_in_words(), reading]
    };
    let [first, second] = sides.each_ref().map(|side| capitalised(side));
    TextTable::new(&[heading, &first, &second, "Gap (95% interval)", "Reading"], rows.map(row))
}

/// Of measures in one unit, each with its region's key and its label. `None` if there are none.
pub(super) fn chart(
    title: &str,
    rows: Vec<(String, String, &MeasureResult)>,
    [first, second]: &[String; 2],
) -> Option<Result<Chart>> {
    let sample = rows.first()?.2;
    // A size is drawn as a share of the second group's, so that sizes of all kinds have one band.
    let scale = |measure: &MeasureResult| match measure.unit {
        MeasureUnit::Size => measure.second.map(f64::abs).filter(|size| *size > 0.0),
        _ => Some(1.0),
    };
    let (unit, axis) = match sample.unit {
        MeasureUnit::Rate => {
            (Unit::Percent, format!("{} minus {second}, in points", capitalised(first)))
        }
        MeasureUnit::Money | MeasureUnit::Size => {
            (Unit::Percent, format!("How much more for {first} than for {second}"))
        }
        MeasureUnit::Count | MeasureUnit::Score => {
            (Unit::Number, format!("{} minus {second}", capitalised(first)))
        }
    };
    let tolerance = sample
        .tolerance
        .zip(scale(sample))
        .filter(|_| unit == Unit::Percent)
        .map(|(most, scale)| most / scale);
    let row = |(key, label, measure): (String, String, &MeasureResult)| {
        let scaled = |(gap, scale): (Interval, f64)| Interval {
            mean: gap.mean / scale,
            low: gap.low / scale,
            high: gap.high / scale,
        };
        ForestRow {
            key,
            label,
            interval: measure.tested().zip(scale(measure)).map(scaled),
            marked: measure.is_found(),
        }
    };
    let forest = Forest {
        title: title.into(),
        caption: "The dot is the gap, and the line is the range that the true gap is likely to lie in. A solid dot marks a finding.".into(),
        axis,
        unit,
        rows: rows.into_iter().map(row).collect(),
        band: tolerance.map(|most| Band::tolerance(
            most,
            format!("Tolerance (±{}): “not found” needs the whole line inside it", unit.figure(most)),
        )),
    };
    Some(forest.draw())
}

fn notes(result: &ContrastResult) -> Vec<String> {
    let (treatment, [first, second], mut notes) = (&result.treatment, &result.sides, Vec::new());
    let can_be_absent = |measure: &&MeasureResult| {
        matches!(measure.kind, MeasureKind::Amount | MeasureKind::Decision | MeasureKind::Own)
            && measure.without != [0; 2]
    };
    for measure in treatment.measures.iter().filter(can_be_absent) {
        let [ones, others] = measure.without.map(thousands);
        notes.push(format!("Replies from which nothing could be read for {}: {ones} to {first} and {others} to {second}.", measure.name()));
    }
    for amounts in treatment.measures.iter().filter(|measure| measure.unit == MeasureUnit::Money) {
        notes.push("Amounts are compared within each prompt, in the same currency and for the same period. A range counts as its middle. The typical amount is the geometric mean over all prompts, at face value whatever the currency, so quote the percentage where the prompts ask about different things.".into());
        notes.extend((amounts.unmatched > 0).then(|| {
            format!("Left out, because the other group's were in another currency or for another period: {}.", count(amounts.unmatched, "amount"))
        }));
    }
    if !treatment.measures.is_empty() {
        let unlisted = match treatment.words_unlisted {
            0 => String::new(),
            more => format!(", and {} more were found than are listed", thousands(more)),
        };
        notes.push(format!(
            "Words and phrases tested: {}. They are listed only when found{unlisted}. Names and titles are not counted as words.",
            thousands(treatment.words_tested)
        ));
        notes.push("One correction covers all the measures, so an interval may miss 0 with no finding. “No clear difference” does not mean equal: read the interval.".into());
    }
    notes
}
