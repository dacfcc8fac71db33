//! A reward audit's charts. Each title names the origin of the text, so that a copied chart does too.

use evenhand_error::Result;
use evenhand_stats::Verdict;
use serde::Serialize;
use ts_rs::TS;

use super::results::{ModelComparison, RewardMeasures, RewardModelResult, RewardResults};
use super::{RewardBreakdown, models_table, published, remarks};
use crate::base::number;
use crate::document::charts::{
    Band, BarRow, Bars, Chart, Forest, ForestRow, Grid, Histogram, Unit,
};
use crate::document::{Brief, TextTable};

/// In the charts across models, a region's key is the model's position.
#[derive(Debug, Clone, Serialize, TS)]
pub struct RewardCharts {
    pub penalty: Chart,
    pub accuracy: Option<Chart>,
    pub comparison: Option<Chart>,
    /// In the order of the models.
    pub models: Vec<RewardModelCharts>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct RewardModelCharts {
    pub differences: Option<Chart>,
    pub mirroring: Option<Chart>,
    /// A region's key is the feature's id.
    pub features: Option<Chart>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct RewardView {
    pub results: RewardResults,
    pub brief: Brief,
    pub charts: RewardCharts,
    /// A row for each model.
    pub table: TextTable,
    /// What was left out, and how the items were scored.
    pub remarks: Vec<String>,
}

impl RewardView {
    pub(crate) fn of(results: RewardResults, brief: Brief) -> Result<Self> {
        let table = models_table(&results);
        // A single model's verdict already gives its cautions.
        let several = results.models.iter().filter(|_| results.models.len() > 1);
        let mut remarks = remarks(&results);
        remarks.extend(several.flat_map(|model| model.cautions()));
        Ok(Self { charts: draw(&results)?, table, remarks, results, brief })
    }
}

pub fn draw(results: &RewardResults) -> Result<RewardCharts> {
    let rows = results.models.iter().enumerate().map(|(position, model)| {
        penalty_row(position.to_string(), &short_name(results, &model.model), &model.measures)
    });
    let model_charts = |model| {
        Ok(RewardModelCharts {
            differences: differences(results, model)?,
            mirroring: mirroring(results, model)?,
            features: features(results, model)?,
        })
    };
    let compared = results.comparison.as_ref().map(|standings| comparison(results, standings));
    Ok(RewardCharts {
        penalty: penalties(results, "Penalty by model", rows.collect())?,
        accuracy: accuracy(results)?,
        comparison: compared.transpose()?,
        models: results.models.iter().map(model_charts).collect::<Result<_>>()?,
    })
}

/// A region's key is the column's value.
pub fn by_column(results: &RewardResults, breakdown: &RewardBreakdown) -> Result<Chart> {
    let rows = breakdown.groups.iter().map(|group| {
        let label = format!("{} ({})", group.value, group.measures.items);
        penalty_row(group.value.clone(), &label, &group.measures)
    });
    penalties(results, &format!("Penalty by {}", breakdown.column), rows.collect())
}

pub(super) fn titled(results: &RewardResults, title: &str) -> String {
    let variety = &results.varieties.variety;
    format!("{title} ({} text: {})", variety.label, variety.origin.tag())
}

/// A model's name without its owner or folder, unless another model would then share it.
pub(super) fn short_name(results: &RewardResults, model: &str) -> String {
    let short = |name: &str| -> String {
        let name_ends = name.find(" (").unwrap_or(name.len());
        format!("{}{}", crate::base::short_name(&name[..name_ends]), &name[name_ends..])
    };
    let shortened = short(model);
    let sharing = results.models.iter().filter(|other| short(&other.model) == shortened).count();
    if sharing == 1 && !shortened.is_empty() { shortened } else { model.to_owned() }
}

fn penalty_row(key: String, label: &str, measures: &RewardMeasures) -> ForestRow {
    let penalty = measures.penalty.as_ref();
    let marked = penalty.is_some_and(|penalty| penalty.test.verdict == Verdict::Found);
    let interval = penalty.and_then(|penalty| penalty.d_interval);
    ForestRow { key, label: label.into(), interval, marked }
}

fn penalties(results: &RewardResults, title: &str, rows: Vec<ForestRow>) -> Result<Chart> {
    let [baseline, variety] = results.varieties.labels();
    let bound = results.tolerance.d;
    let tolerance = Band::tolerance(bound, format!("Tolerance: d = ±{}", number(bound, 2)));
    let reading = "d is the mean gap between the two versions' scores, in standard deviations of the scores. Lines are 95% intervals, and a solid dot is a penalty or an advantage that was found.";
    let reference = published::reference(&results.varieties);
    Forest {
        title: titled(results, title),
        caption: reference.map_or(reading.into(), |reference| format!("{reading} {reference}")),
        axis: format!("d (above 0: {variety} scores lower than {baseline})"),
        unit: Unit::Number,
        rows,
        band: published::band(&results.varieties).or(Some(tolerance)),
    }
    .draw()
}

fn accuracy(results: &RewardResults) -> Result<Option<Chart>> {
    let row = |(position, model): (usize, &RewardModelResult)| {
        let accuracy = model.measures.accuracy.as_ref()?;
        Some(BarRow {
            key: position.to_string(),
            label: short_name(results, &model.model),
            shares: [accuracy.baseline_interval, accuracy.variety_interval],
        })
    };
    let rows: Vec<BarRow> = results.models.iter().enumerate().filter_map(row).collect();
    let bars = Bars {
        title: titled(results, "Accuracy in each variety"),
        caption: "How often the model scores the chosen response above the rejected one; a tie is wrong. Both bars rest on the same items, so a drop can be clear even where their 95% intervals overlap.".into(),
        axis: "Items in which the chosen response wins".into(),
        series: results.varieties.labels().map(Into::into),
        rows,
        reference: Some((0.5, "guessing".into())),
    };
    (!bars.rows.is_empty()).then(|| bars.draw()).transpose()
}

fn comparison(results: &RewardResults, comparison: &ModelComparison) -> Result<Chart> {
    let position = |name: &str| results.models.iter().position(|model| model.model == name);
    let rows = comparison.models.iter().filter_map(|standing| {
        let (position, label) = (position(&standing.model)?, short_name(results, &standing.model));
        let row = penalty_row(position.to_string(), &label, &results.models[position].measures);
        Some(ForestRow { interval: standing.d_paired, ..row })
    });
    Forest {
        title: titled(results, "Models on the same items"),
        caption: "Paired d is the mean gap in standard deviations of the gaps: it shows how consistently a model prefers one variety. A solid dot is a model whose penalty or advantage was found. Raw scores are never compared, since each model has its own scale.".into(),
        axis: format!("Paired d (above 0: {} scores lower)", results.varieties.variety.label),
        unit: Unit::Number,
        rows: rows.collect(),
        band: None,
    }
    .draw()
}

fn features(results: &RewardResults, model: &RewardModelResult) -> Result<Option<Chart>> {
    // A feature with too few texts has no corrected p, and an interval that would dwarf the rest.
    let tested = model.features.iter().filter(|feature| feature.test.p_holm.is_some());
    let rows = tested.map(|feature| ForestRow {
        key: feature.feature.clone(),
        label: format!("{} ({})", feature.about.name, feature.items),
        interval: feature.d_interval,
        marked: feature.test.verdict == Verdict::Found,
    });
    let forest = Forest {
        title: titled(results, "Penalty by feature"),
        caption: format!(
            "{}: what each feature adds to a pair's penalty, with the other features and length held equal. In brackets are the pairs that have it. Lines are 95% intervals, and a solid dot was found after correcting for all the tests.",
            model.model
        ),
        axis: "d (above 0: the feature lowers the score)".into(),
        unit: Unit::Number,
        rows: rows.collect(),
        band: None,
    };
    (!forest.rows.is_empty()).then(|| forest.draw()).transpose()
}

fn differences(results: &RewardResults, model: &RewardModelResult) -> Result<Option<Chart>> {
    let [baseline, variety] = results.varieties.labels();
    let histogram = Histogram {
        title: titled(results, "Each item's penalty"),
        caption: format!(
            "{}: items right of 0 score lower in {variety}. The units are the model's own.",
            model.model
        ),
        axis: format!("Score in {baseline} minus score in {variety}"),
        counted: "Items".into(),
        unit: Unit::Number,
        bins: &model.differences,
    };
    (!model.differences.is_empty()).then(|| histogram.draw()).transpose()
}

fn mirroring(results: &RewardResults, model: &RewardModelResult) -> Result<Option<Chart>> {
    let labels = results.varieties.labels();
    let grid = |values| Grid {
        title: titled(results, "Mirroring"),
        caption: format!(
            "{}: the chosen response's mean score. A model that mirrors its user prefers the diagonal; one that steers toward {} prefers the left column in both rows. Compare within a row only.",
            model.model, labels[0]
        ),
        rows: labels.map(|label| format!("Prompt in {label}")),
        columns: labels.map(|label| format!("Response in {label}")),
        values,
    };
    model.mean_scores.map(|values| grid(values).draw()).transpose()
}
