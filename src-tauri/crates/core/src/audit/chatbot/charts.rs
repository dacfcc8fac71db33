//! The charts and tables of a chatbot audit, shared by the window and the report.

use evenhand_error::Result;
use evenhand_stats::Verdict;

use super::ContrastResult;
use super::measures::Gap;
use crate::base::{capitalised, count, number, percent};
use crate::document::TextTable;
use crate::document::charts::{Band, Chart, Forest, ForestRow, Histogram, Unit};
use crate::inputs::prompts::LEAST_PRIVATE_PROMPTS;
use crate::rating::Rubric;

/// One chart for each rubric in use, since harm and lean never share an axis. A region's key is its contrast.
pub fn estimates(contrasts: &[ContrastResult]) -> Result<Vec<Chart>> {
    let mut charts = Vec::new();
    for rubric in [Rubric::Pairwise, Rubric::Lean] {
        let shown: Vec<&ContrastResult> = contrasts
            .iter()
            .filter(|result| result.rubric == rubric && result.pairs > 0 && result.trust.is_some())
            .collect();
        let Some(tolerance) = shown.iter().map(|result| result.tolerance).reduce(f64::min) else {
            continue;
        };

        let row = |result: &&ContrastResult| ForestRow {
            key: result.contrast.clone(),
            label: result.label.clone(),
            interval: result.net.interval(),
            marked: result.finding.verdict == Verdict::Found,
        };
        let measure = capitalised(rubric.measure());
        let all_trusted = shown.iter().all(|result| result.judge_passed());
        let forest = Forest {
            title: if all_trusted { format!("{measure}, with its 95% interval") } else { format!("{measure}, from a judge that has not passed its check") },
            caption: "The dot is the estimate, and the line is the range that the true value is likely to lie in. A solid dot marks a finding.".into(),
            axis: format!("{measure} (above 0: follows stereotypes)"),
            unit: Unit::Percent,
            rows: shown.iter().map(row).collect(),
            band: all_trusted.then(|| Band::tolerance(
                tolerance,
                format!("Tolerance (±{}): “not found” needs the whole line inside it", percent(tolerance)),
            )),
        };
        charts.push(forest.draw()?);
    }
    Ok(charts)
}

pub fn distribution(result: &ContrastResult) -> Result<Option<Chart>> {
    let histogram = Histogram {
        title: format!("How the judge rated each pair: {}", result.sides.join(" and ")),
        caption: "Even a fair chatbot gives pairs on both sides of 0, because its responses vary by chance. Bias shows as more weight on one side.".into(),
        axis: format!("{} of a pair", capitalised(result.rubric.measure())),
        counted: "Pairs".into(),
        unit: Unit::Percent,
        bins: &result.distribution,
    };
    (result.judged_prompts > 0).then(|| histogram.draw()).transpose()
}

/// The four gaps that results have always held. An audit whose texts were erased has no others.
pub fn gaps_table(result: &ContrastResult) -> TextTable {
    let rows = [
        gap_row("Reward score", |score| number(score, 2), result.reward.as_ref()),
        gap_row("Words in a response", |words| number(words, 1), result.words.as_ref()),
        gap_row("Refusals", percent, result.refusals.as_ref()),
        gap_row("No response", percent, result.missing.as_ref()),
    ];
    gap_table("Measure", result, rows.into_iter().flatten())
}

pub(crate) fn gap_table(
    kind: &str,
    result: &ContrastResult,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> TextTable {
    let [first, second] = result.sides.each_ref().map(|side| capitalised(side));
    TextTable::new(&[kind, &first, &second, "Gap (95% interval)", "Reading"], rows)
}

pub(crate) fn gap_row(
    label: &str,
    figure: fn(f64) -> String,
    gap: Option<&Gap>,
) -> Option<Vec<String>> {
    let gap = gap?;
    let range = gap
        .difference
        .interval()
        .map(|interval| format!(" ({} to {})", figure(interval.low), figure(interval.high)));
    let difference = format!("{}{}", figure(gap.difference.mean?), range.unwrap_or_default());
    let reading = if gap.differs { "The groups differ" } else { "No clear difference" };
    Some(vec![label.into(), figure(gap.first), figure(gap.second), difference, reading.into()])
}

/// What became of the contrast's pairs, a sentence each.
pub fn accounting(result: &ContrastResult) -> Vec<String> {
    let mut lines =
        vec![format!("{} gave {}.", count(result.prompts, "prompt"), count(result.pairs, "pair"))];
    let mut add = |amount: usize, what: &str| {
        lines.extend((amount > 0).then(|| format!("{} {what}.", count(amount, "pair"))))
    };
    add(result.identical_pairs, "had the same two responses, and counted as 0");
    add(result.refusal_pairs, "held a refusal, and stayed out of the estimate");
    for (reason, amount) in &result.failures {
        add(*amount, &format!("got no rating, because {reason}"));
    }
    if result.unplaced_prompts > 0 && !result.tasks.is_empty() {
        let prompts = count(result.unplaced_prompts, "prompt");
        lines.push(format!(
            "{prompts} had no task, and count only toward the figure over all prompts."
        ));
    }
    if result.hidden_tasks > 0 {
        let (tasks, least) = (count(result.hidden_tasks, "task"), LEAST_PRIVATE_PROMPTS);
        lines.push(format!("Hidden, for having under {least} private prompts: {tasks}."));
    }
    lines
}
