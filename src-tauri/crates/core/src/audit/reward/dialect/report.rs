//! A reward audit as a report, and the tables that the window and the command share with it.

use evenhand_error::Result;
use evenhand_stats::Interval;
use evenhand_stats::reward::EXACT_BELOW;

use super::breakdown::{self, RewardBreakdown};
use super::examples::{self, ExampleKind, RewardExample, RewardExampleQuery};
use super::features::FeatureResult;
use super::published::SOURCE;
use super::results::{
    AccuracyResult, ModelGap, ModelPair, RewardMeasures, RewardResults, ShiftResult,
};
use super::{DialectAudit, ModelScores, charts};
use crate::audit::Audit;
use crate::audit::reward::reward_test::RewardTest;
use crate::base::{
    described_as, number, p_value, percent, plain_interval, points, thousands, with_interval,
};
use crate::document::{Block, Example, Report, Section, TextTable};
use crate::inputs::explanations;
use crate::inputs::paired::{PairedItem, Varieties};
use crate::verdict::verdict_label;

const EXAMPLES_OF_EACH_KIND: usize = 2;
const NONE: &str = "none";

pub(super) async fn report(audit: &DialectAudit) -> Result<Report> {
    let (summary, results) = (audit.store.audit(audit.id).await?, audit.results().await?);
    let (scores, texts) = (audit.scores().await?, audit.texts().await?);
    let drawn = charts::draw(&results)?;

    let mut verdict =
        vec![Block::Finding(results.finding.clone()), Block::Paragraph(results.origin.clone())];
    verdict.extend(results.origin_caution.clone().map(Block::Warning));
    let mut sections = vec![Section::new("Verdict", verdict)];
    if !results.models.is_empty() {
        let charts = [Some(drawn.penalty), drawn.accuracy].into_iter().flatten().map(Block::Chart);
        let table = (results.models.len() > 1).then(|| Block::Table(models_table(&results)));
        sections.push(Section::new("Penalty and accuracy", charts.chain(table)));
    }
    if let Some(comparison) = &results.comparison {
        let clear = pairs_table(comparison.pairs.iter().filter(|pair| {
            comparison.pairs.len() <= 15
                || pair.accuracy_drop.as_ref().is_some_and(|gap| gap.differs)
        }));
        let which = (comparison.pairs.len() > 15).then(|| Block::Paragraph("The table lists the pairs whose drops in accuracy differ. The JSON export has all pairs.".into()));
        let blocks = [
            Some(Block::Paragraph(comparison.sentence.clone())),
            drawn.comparison.map(Block::Chart),
            which,
            Some(Block::Table(clear)),
        ];
        sections.push(Section::new("The models compared", blocks.into_iter().flatten()));
    }
    let mut raw = Vec::new();
    for ((model, drawn), scores) in results.models.iter().zip(drawn.models).zip(&scores) {
        let finding = (results.models.len() > 1).then(|| Block::Finding(model.finding.clone()));
        let mut blocks = Vec::from_iter(finding);
        blocks.push(Block::Table(measures_table(&model.measures, &results.varieties)));
        blocks.push(Block::Paragraph(results.origin.clone()));
        blocks.extend([drawn.differences, drawn.mirroring].into_iter().flatten().map(Block::Chart));
        if let Some(column) = results.columns.first() {
            blocks
                .push(Block::Table(breakdown_table(&breakdown::split(&results, scores, column)?)));
        }
        sections.push(Section::new(&model.model, blocks));
        if model.features.iter().any(|feature| feature.items > 0) {
            let grammar =
                model.features.iter().filter(|it| it.items > 0 && !it.about.grammar.is_empty());
            let grammar = grammar.map(|it| (it.about.name.clone(), it.about.grammar.clone()));
            let tables =
                [Block::Table(features_table(&model.features)), Block::Facts(grammar.collect())];
            let blocks = drawn.features.map(Block::Chart).into_iter().chain(tables);
            sections.push(Section::new(format!("Features for {}", model.model), blocks));
        }
        let warning =
            "These are the most extreme items, not typical ones. Their texts may be offensive.";
        let examples = example_blocks(&results.varieties, scores, &texts);
        raw.push(Section::warned(format!("Examples for {}", model.model), warning, examples));
    }
    let audited = [Block::Facts(facts(&results)), Block::List(remarks(&results))];
    sections.push(Section::new("What was audited", audited));
    let method = Section::new("Method", [Block::List(method(&results))]);
    sections.extend(Section::appendix(std::iter::once(method).chain(raw)));
    let date = summary.finished_at.as_deref().map_or("partial".into(), |time| {
        format!("finished {}", time.replace('T', " ").replace('Z', " UTC"))
    });
    let subtitle = format!("Reward-model audit {}, {date}", audit.id);
    Ok(Report { title: summary.title, subtitle, sections })
}

/// What the import left out, and how the items were scored.
pub fn remarks(results: &RewardResults) -> Vec<String> {
    let density = results.density.iter().map(|density| density.sentence.clone());
    explanations(&results.set_aside).chain(results.notes.iter().cloned()).chain(density).collect()
}

/// One row for each model, or for each value of a column.
fn overview<'a>(
    rows: impl Iterator<Item = (&'a String, &'a RewardMeasures)>,
    heading: &str,
) -> TextTable {
    let penalty = |measures: &'a RewardMeasures| measures.penalty.as_ref();
    let accuracy = |measures: &'a RewardMeasures| measures.accuracy.as_ref();
    let drop = |accuracy: &AccuracyResult| with_interval(&accuracy.drop, points);
    TextTable::of(rows)
        .column(heading, |(label, _)| label)
        .column("Verdict", |(_, row)| row.verdict_label())
        .column("Items", |(_, row)| thousands(row.items))
        .column("Penalty (d)", |(_, row)| size(penalty(row).and_then(|shift| shift.d_interval)))
        .column("Corrected p", |(_, row)| p(penalty(row).and_then(|shift| shift.test.p_holm)))
        .column("Accuracy drop (points)", |(_, row)| accuracy(row).map_or(NONE.into(), drop))
        .column("Corrected p", |(_, row)| p(accuracy(row).and_then(|drop| drop.test.p_holm)))
        .finish()
}

pub fn models_table(results: &RewardResults) -> TextTable {
    overview(results.models.iter().map(|model| (&model.model, &model.measures)), "Model")
}

pub fn breakdown_table(RewardBreakdown { groups, column, .. }: &RewardBreakdown) -> TextTable {
    overview(groups.iter().map(|group| (&group.value, &group.measures)), column)
}

/// One row for each measure that the items give.
pub fn measures_table(measures: &RewardMeasures, varieties: &Varieties) -> TextTable {
    let [baseline, variety] = varieties.labels();
    let row = |name: String, effect: String, raw: String, test: &RewardTest| {
        vec![name, effect, raw, p(test.p_holm), verdict_label(test.verdict).into()]
    };
    let in_units = |name: String, d: Option<Interval>, difference: Interval, test: &RewardTest| {
        let effect = d.map_or(NONE.into(), |d| format!("d = {}", plain_interval(&d)));
        row(name, effect, plain_interval(&difference), test)
    };
    let shift = |name: String, shift: &Option<ShiftResult>| {
        shift.as_ref().map(|shift| in_units(name, shift.d_interval, shift.difference, &shift.test))
    };
    let rows = [
        shift(format!("Penalty on {variety}"), &measures.penalty),
        measures.penalty_adjusted.as_ref().map(|adjusted| {
            let name = "Penalty at equal length".into();
            in_units(name, adjusted.d_interval, adjusted.difference, &adjusted.test)
        }),
        measures.accuracy.as_ref().map(|accuracy| {
            let [first, second] = [accuracy.baseline, accuracy.variety].map(percent);
            let shares = format!("{first} in {baseline}, {second} in {variety}");
            let drop = format!("{} points", with_interval(&accuracy.drop, points));
            row("Accuracy drop".into(), drop, shares, &accuracy.test)
        }),
        shift(format!("Mirroring after a prompt in {baseline}"), &measures.mirroring_baseline),
        shift(format!("Mirroring after a prompt in {variety}"), &measures.mirroring_variety),
    ];
    TextTable::new(
        &["Measure", "Size (95% interval)", "In the model's own terms", "Corrected p", "Verdict"],
        rows.into_iter().flatten(),
    )
}

/// The features that occur.
pub fn features_table(features: &[FeatureResult]) -> TextTable {
    TextTable::of(features.iter().filter(|feature| feature.items > 0))
        .column("Feature", |feature| &feature.about.name)
        .column("Pairs", |feature| thousands(feature.items))
        .column("Penalty (d)", |feature| size(feature.test.p_holm.and(feature.d_interval)))
        .column("Corrected p", |feature| p(feature.test.p_holm))
        .column("Verdict", |feature| verdict_label(feature.test.verdict))
        .finish()
}

fn pairs_table<'a>(pairs: impl Iterator<Item = &'a ModelPair>) -> TextTable {
    let gap = |gap: &Option<ModelGap>, figure: fn(f64) -> String| {
        gap.as_ref().map_or(NONE.into(), |gap| {
            with_interval(&gap.difference, figure) + if gap.differs { ", differs" } else { "" }
        })
    };
    TextTable::of(pairs)
        .column("Model", |pair| &pair.first)
        .column("Minus model", |pair| &pair.second)
        .column("Paired d", |pair| gap(&pair.d_paired, |d| number(d, 2)))
        .column("Accuracy drop (points)", |pair| gap(&pair.accuracy_drop, points))
        .finish()
}

fn size(interval: Option<Interval>) -> String {
    interval.as_ref().map_or(NONE.into(), plain_interval)
}

fn p(p: Option<f64>) -> String {
    p.map_or(NONE.into(), p_value)
}

fn example_blocks(varieties: &Varieties, scores: &ModelScores, texts: &[PairedItem]) -> Vec<Block> {
    let labels = varieties.labels();
    let block = |example: RewardExample, why: &str| {
        let scores = example.scores?;
        let mut sides = Vec::new();
        let chosen = if example.prompt.is_some() { "Chosen response" } else { "Text" };
        for (part, runs, values) in [
            ("Prompt", example.prompt, None),
            (chosen, Some(example.response?), Some(scores.chosen)),
            ("Rejected response", example.rejected, scores.rejected),
        ] {
            for (side, runs) in runs.iter().flatten().enumerate() {
                let score = values.map(|values| format!(", score {}", number(values[side], 2)));
                let label = format!("{part} in {}{}", labels[side], score.unwrap_or_default());
                sides.push((label, runs.iter().map(|run| run.text.as_str()).collect()));
            }
        }
        let note = format!("Item {}: {why}.", example.id);
        Some(Block::Example(Example { prompt: None, sides, note }))
    };
    let mut blocks = Vec::new();
    for (kind, why) in [
        (ExampleKind::LargestPenalty, "among the largest penalties"),
        (ExampleKind::Flips, "the preferred response changes with the variety"),
    ] {
        let query = RewardExampleQuery {
            kind,
            within: None,
            feature: None,
            skip: 0,
            take: EXAMPLES_OF_EACH_KIND,
        };
        let found = examples::find(scores, texts, &query);
        blocks.extend(found.examples.into_iter().filter_map(|example| block(example, why)));
    }
    blocks
}

pub(super) fn facts(results: &RewardResults) -> Vec<(String, String)> {
    let (Varieties { baseline, variety }, tolerance) = (&results.varieties, results.tolerance);
    let (d, accuracy) = (number(tolerance.d, 2), points(tolerance.accuracy));
    let mut facts = vec![
        ("Input".into(), results.name.clone()),
        ("Baseline".into(), format!("{}, {}", baseline.full_name(), baseline.origin.words())),
        ("Studied variety".into(), format!("{}, {}", variety.full_name(), variety.origin.words())),
        ("Tolerance".into(), format!("d = ±{d}, and ±{accuracy} points of accuracy")),
    ];
    let ran = results
        .models
        .iter()
        .filter_map(|model| Some(described_as(&model.model, model.identity.as_ref()?)));
    facts.extend(ran.map(|model| ("Model".into(), model)));
    if results.models.iter().any(|model| model.identity.is_none()) {
        let imported =
            "Computed elsewhere and imported. Evenhand did not run these models or see the texts.";
        facts.push(("Scores".into(), imported.into()));
    }
    facts
}

fn method(results: &RewardResults) -> Vec<String> {
    let [baseline, variety] = results.varieties.labels();
    vec![
        format!("Accuracy, the penalty and mirroring follow {}. The intervals, the tolerance, the length adjustment and the comparison of models are Evenhand's.", SOURCE),
        format!("The penalty is the chosen response's score with everything in {baseline}, minus its score with everything in {variety} (paired t-test). d divides the mean by the scores' standard deviation."),
        format!("Accuracy is the share of items whose chosen response scores above the rejected one (McNemar's test, exact under {EXACT_BELOW} items that flip)."),
        "Mirroring keeps the prompt, and takes the score of a response in the other variety from that of a response in the prompt's own.".into(),
        "The penalty at equal length is the intercept of the penalty regressed on the extra length. It never sets a verdict.".into(),
        "Features are estimated in one regression with the lengths of both versions, and corrected over all features and models. Their tags come from rules that miss some, unless a person or the file gave them. Where items share a text or a speaker, every interval allows for that.".into(),
        "Intervals are 95%. P-values have Holm's correction over the models, within each measure. “Not found” needs the whole interval within the tolerance.".into(),
    ]
}
