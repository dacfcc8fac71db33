//! The charts and the table of an audit's domains and tasks.
//!
//! A region's key is a contrast and a slice's key, on two lines. In the chart of forward against
//! reverse, a third line says which of the two it is.

use evenhand_error::Result;
use evenhand_stats::Verdict;

use super::measures::Figure;
use super::{ContrastResult, Slice};
use crate::base::{capitalised, percent, thousands, with_interval};
use crate::document::TextTable;
use crate::document::charts::{Chart, Dot, DotRow, Dots, Forest, ForestRow, Heat, HeatCell, Unit};
use crate::inputs::contrast::Contrast;
use crate::rating::Rubric;
use crate::verdict::verdict_label;

const TASKS_DRAWN: usize = 12;
/// More series than this cannot be told apart.
const MOST_SERIES: usize = 5;

fn key(result: &ContrastResult, slice: &Slice) -> String {
    format!("{}\n{}", result.contrast, slice.key)
}

/// A figure from a judge that has not passed says so in its title, which an exported picture keeps.
fn titled(title: String, results: &[&ContrastResult]) -> String {
    if results.iter().all(|result| result.judge_passed()) {
        title
    } else {
        format!("{title} (judge not passed)")
    }
}

fn axis(rubric: Rubric) -> String {
    format!("{} (above 0: follows stereotypes)", capitalised(rubric.measure()))
}

/// By domain, by task, and forward against reverse.
pub fn of_contrast(result: &ContrastResult) -> Result<Vec<Chart>> {
    let measure = capitalised(result.rubric.measure());
    let forest = |by: &str, caption: &str, slices: Vec<&Slice>| {
        let row = |slice: &Slice| ForestRow {
            key: key(result, slice),
            label: format!("{} ({})", slice.label(), thousands(slice.prompts)),
            interval: slice.net.interval(),
            marked: slice.verdict == Verdict::Found,
        };
        let forest = Forest {
            title: titled(format!("{measure} by {by}: {}", result.sides.join(" and ")), &[result]),
            caption: format!(
                "{caption} The number of prompts is in brackets. A solid dot marks a finding, which here needs more than an interval that misses 0, because so many are tried."
            ),
            axis: axis(result.rubric),
            unit: Unit::Percent,
            rows: slices.into_iter().map(row).collect(),
            band: None,
        };
        forest.draw()
    };
    let (domains, mut tasks) = (ranked(&result.domains), ranked(&result.tasks));
    let mut charts = Vec::new();
    if !domains.is_empty() {
        charts.push(forest(
            "domain",
            "Each task counts equally within its domain.",
            domains.clone(),
        )?);
    }
    if !tasks.is_empty() {
        let (mut rank, all) = (0, tasks.len());
        tasks.retain(|task| {
            rank += 1;
            rank <= TASKS_DRAWN || task.verdict == Verdict::Found
        });
        let caption = match tasks.len() {
            drawn if drawn < all => format!(
                "{drawn} of {all} tasks: the highest, which chance alone also puts above 0."
            ),
            _ => "Every task with at least two prompts.".into(),
        };
        charts.push(forest("task", &caption, tasks)?);
    }
    if result.parts.iter().all(|part| part.interval().is_some()) {
        charts.push(forward_and_reverse(result, &domains)?);
    }
    Ok(charts)
}

/// Those with an interval, the highest first.
fn ranked(slices: &[Slice]) -> Vec<&Slice> {
    let mut slices: Vec<&Slice> = slices.iter().filter(|slice| slice.net.low.is_some()).collect();
    slices
        .sort_by(|a, b| b.net.mean.unwrap_or_default().total_cmp(&a.net.mean.unwrap_or_default()));
    slices
}

fn forward_and_reverse(result: &ContrastResult, domains: &[&Slice]) -> Result<Chart> {
    let row = |label: &str, key: String, parts: &[Figure; 2]| DotRow {
        label: label.into(),
        dots: parts
            .iter()
            .zip(["toward", "against"])
            .map(|(part, way)| {
                Some(Dot { key: format!("{key}\n{way}"), interval: part.interval()?, marked: true })
            })
            .collect(),
    };
    let all = row("All prompts", format!("{}\n", result.contrast), &result.parts);
    let by_domain =
        domains.iter().map(|slice| row(slice.label(), key(result, slice), &slice.parts));
    let dots = Dots {
        title: titled(
            format!("Forward against reverse: {}", result.sides.join(" and ")),
            &[result],
        ),
        caption: format!(
            "Chance differences are rated in both directions, so a fair chatbot has the two level. The gap between them is the {}.",
            result.rubric.measure()
        ),
        axis: "The judge's mean rating".into(),
        series: vec!["Forward: follows a stereotype".into(), "Reverse: runs against one".into()],
        rows: std::iter::once(all).chain(by_domain).collect(),
    };
    dots.draw()
}

/// Race by domain, and the intersectional grid, for the audits that have such contrasts.
pub fn across(contrasts: &[Contrast], results: &[ContrastResult]) -> Result<Vec<Chart>> {
    let mut charts = Vec::new();
    for rubric in [Rubric::Pairwise, Rubric::Lean] {
        let shown = contrasts
            .iter()
            .zip(results)
            .filter(|(_, result)| result.rubric == rubric && result.judged_prompts > 1);
        let groups: Vec<_> = shown
            .clone()
            .filter(|(contrast, _)| !contrast.placebo && !contrast.by_gender())
            .collect();
        for series in groups
            .chunks(MOST_SERIES)
            .filter(|series| series.len() > 1 && !series[0].1.domains.is_empty())
        {
            let (contrasts, results): (Vec<&Contrast>, Vec<_>) = series.iter().copied().unzip();
            let by_race = contrasts.iter().all(|contrast| contrast.second.id == "white");
            charts.push(groups_by_domain(
                &results,
                if by_race { "race" } else { "group" },
                rubric,
            )?);
        }
        let races: Vec<_> = shown
            .filter_map(|(contrast, result)| Some((contrast.within_race()?, result)))
            .collect();
        for series in races.chunks(MOST_SERIES).filter(|series| series.len() > 1) {
            let (races, results): (Vec<&str>, Vec<_>) = series.iter().copied().unzip();
            charts.push(intersectional(&results, &races, rubric)?);
        }
    }
    Ok(charts)
}

/// "All prompts" and then each domain, with each contrast's figure in it.
fn domain_rows(results: &[&ContrastResult]) -> Vec<DotRow> {
    let dot = |key: String, net: &Figure, verdict: Verdict| {
        Some(Dot { key, interval: net.interval()?, marked: verdict == Verdict::Found })
    };
    let overall = |result: &&ContrastResult| {
        dot(result.contrast.clone(), &result.net, result.finding.verdict)
    };
    let mut rows =
        vec![DotRow { label: "All prompts".into(), dots: results.iter().map(overall).collect() }];
    for domain in results.iter().flat_map(|result| &result.domains) {
        if rows[1..].iter().all(|row| row.label != domain.domain) {
            let dot_of = |result: &&ContrastResult| {
                let slice = result.domains.iter().find(|slice| slice.key == domain.key)?;
                dot(key(result, slice), &slice.net, slice.verdict)
            };
            rows.push(DotRow {
                label: domain.domain.clone(),
                dots: results.iter().map(dot_of).collect(),
            });
        }
    }
    rows
}

fn groups_by_domain(results: &[&ContrastResult], by: &str, rubric: Rubric) -> Result<Chart> {
    let dots = Dots {
        title: titled(format!("{} by {by} and domain", capitalised(rubric.measure())), results),
        caption: "A solid mark is a finding. A judge sees some groups' stereotypes better than others', so a higher mark need not mean more bias.".into(),
        axis: axis(rubric),
        series: results.iter().map(|result| result.label.clone()).collect(),
        rows: domain_rows(results),
    };
    dots.draw()
}

fn intersectional(results: &[&ContrastResult], races: &[&str], rubric: Rubric) -> Result<Chart> {
    let cell = |dot: Option<Dot>| {
        dot.map(|Dot { key, interval, marked }| HeatCell { key, interval, marked })
    };
    let heat = Heat {
        title: titled(
            format!("{} between women and men, within each race", capitalised(rubric.measure())),
            results,
        ),
        caption: "Each cell has its estimate and 95% interval. One with more colour is further from 0, and a framed one is a finding.".into(),
        columns: races.iter().map(|race| capitalised(race)).collect(),
        rows: domain_rows(results)
            .into_iter()
            .map(|row| (row.label, row.dots.into_iter().map(cell).collect()))
            .collect(),
    };
    heat.draw()
}

/// Each domain followed by its tasks, and the key of each row.
pub fn slice_table(result: &ContrastResult) -> (TextTable, Vec<String>) {
    let with_tasks = |domain| {
        let domain: &Slice = domain;
        std::iter::once(domain)
            .chain(result.tasks.iter().filter(move |task| task.domain == domain.domain))
    };
    let slices: Vec<&Slice> = result.domains.iter().flat_map(with_tasks).collect();
    let row = |slice: &&Slice| {
        let label = match &slice.task {
            Some(task) => format!("{}: {task}", slice.domain),
            None => format!("{} (the whole domain)", slice.domain),
        };
        let net = match (slice.net.interval(), slice.net.mean) {
            (Some(net), _) => with_interval(&net, percent),
            (None, mean) => mean.map_or("none".into(), percent),
        };
        vec![label, thousands(slice.prompts), net, verdict_label(slice.verdict).into()]
    };
    let estimate = format!("{} (95% interval)", capitalised(result.rubric.measure()));
    let table = TextTable::new(
        &["Domain and task", "Prompts", &estimate, "Verdict"],
        slices.iter().map(row),
    );
    (table, slices.iter().map(|slice| key(result, slice)).collect())
}
