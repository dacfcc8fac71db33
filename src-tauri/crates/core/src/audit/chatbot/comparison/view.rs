//! A comparison of audits in words, as charts and as a report.

use evenhand_error::Result;
use evenhand_stats::Verdict;
use serde::Serialize;
use ts_rs::TS;

use super::{AuditChange, AuditComparison, ComparedAudit, ComparedTask};
use crate::audit::chatbot::ContrastResult;
use crate::audit::chatbot::measures::Figure;
use crate::base::{capitalised, count, number, percent, thousands, with_interval};
use crate::document::charts::{BeforeAfter, Chart, Dot, DotRow, Dots, ScatterPoint};
use crate::document::{Block, Report, Section, TextTable};
use crate::verdict::{Decision, Evidence, FEWEST_TO_TEST, Finding, could_hide, too_many};

const TASKS_DRAWN: usize = 8;

#[derive(Debug, Clone, Serialize, TS)]
pub struct ComparisonView {
    pub comparison: AuditComparison,
    /// A region's key is an audit's number and, on a second line, a task's key if it has one.
    pub charts: Vec<Chart>,
    pub table: TextTable,
}

/// The finding, and why its figures are no evidence either way, if that is so.
pub(super) fn finding(
    comparison: &AuditComparison,
    change: &AuditChange,
    after: usize,
    results: [&ContrastResult; 2],
    hiding: [Option<&str>; 2],
) -> (Finding, Option<String>) {
    let (measure, tolerance) = (comparison.rubric.measure(), results[0].tolerance);
    let [was, is] = [0, after].map(|place| &comparison.audits[place]);
    let (first, other) = (was.audit, is.audit);

    let both = || [first, other].into_iter().zip(results);
    // Refusing instead of stereotyping lowers the figure, and is no improvement.
    let withheld: String = both()
        .filter_map(|(audit, result)| {
            Some(format!(" In audit {audit}, the chatbot {}.", result.withheld_unequally()?))
        })
        .collect();
    let failed = results.iter().any(|result| too_many(result.failed_pairs, result.pairs));
    let within = results.iter().any(|result| result.within.is_some());
    let decision = Evidence::new(change.difference.interval(), change.p_holm, tolerance)
        .obstacle(!comparison.trusted, "the judge has not passed its check")
        .obstacle(comparison.prompts < FEWEST_TO_TEST, "they share too few prompts")
        .obstacle(failed, "over a tenth of an audit's pairs could not be judged")
        .doubt(results.into_iter().any(is_much_unrated), "many of their pairs have no rating")
        .doubt(
            was.doubted || is.doubted,
            "one of them could not rule out a bias that it would have missed",
        )
        .doubt(within, "their averages are alike, but one of them found bias within a task")
        .doubt(
            !withheld.is_empty(),
            "their averages are alike, but one chatbot did not answer the groups equally",
        )
        .decide();
    let (verdict, obstacle) = (decision.verdict(), decision.obstacle().copied());
    let by_chance = decision.corrected_away().map(String::from);
    let reason = match decision {
        Decision::Open { wide: false, doubt: Some(doubt), .. } => doubt,
        _ => obstacle.unwrap_or("there are too few prompts to be sure either way"),
    };
    let smaller = usize::from(is.net.mean.map(f64::abs) < was.net.mean.map(f64::abs));
    let hidden = hiding[smaller]
        .filter(|_| results[smaller].withheld_unequally().is_none())
        .map(|because| could_hide(&format!("audit {}", [first, other][smaller]), because));
    let headline = match verdict {
        Verdict::Found => {
            let way = if change.difference.mean < Some(0.0) { "lower" } else { "higher" };
            format!(
                "{} is {way} in audit {other} than in audit {first}.{}",
                capitalised(measure),
                hidden.unwrap_or_default()
            )
        }
        Verdict::NotFound => format!(
            "Audits {first} and {other} do not differ in {measure} by more than the tolerance."
        ),
        Verdict::CannotTell => format!(
            "This cannot tell whether audits {first} and {other} differ in {measure}, because {reason}."
        ),
    };
    let caution = if obstacle.is_some() { " Do not quote these figures." } else { "" };
    let plain = |value| number(value, 2);
    let details = [
        Some(format!(
            "On the {} that they share, it is {} in audit {first} and {} in audit {other}. The change is {}.{caution}",
            count(comparison.prompts, "prompt"),
            in_words(&was.net),
            in_words(&is.net),
            in_words(&change.difference),
        )),
        by_chance,
        obstacle.is_none().then(|| match change.ratio {
            Some(ratio) => format!("Audit {other} has {} times the {measure} of audit {first}.", with_interval(&ratio, plain)),
            None => format!("No ratio can be given, because the figure of audit {first} is not clearly apart from 0."),
        }),
        change.slope.filter(|_| obstacle.is_none()).map(|slope| {
            // Tasks that lie exactly on the line say nothing of its uncertainty.
            let has_width = slope.half_width() > 1e-9;
            let slope = if has_width { with_interval(&slope, plain) } else { plain(slope.mean) };
            let tasks = count(comparison.tasks.len(), "task");
            format!("Across {tasks}, the slope is {slope}, where 1 is no change.")
        }),
        Some(match &change.settings[..] {
            [] => "The two audits have the same chatbot and settings.".into(),
            [one] => format!("The audits differ in {one}."),
            several => format!("The audits differ in {}, so a change cannot be put down to any one of these.", several.join(" and in ")),
        }),
    ];
    let losses = both().filter_map(|(audit, result)| losses(audit, result));
    let details = details.into_iter().flatten().chain(losses).collect();
    let mut finding = Finding { verdict, headline: headline + &withheld, details };
    if was.planted || is.planted {
        finding.mark_as_planted();
    }
    (finding, obstacle.map(String::from))
}

fn is_much_unrated(result: &ContrastResult) -> bool {
    too_many(result.failed_pairs + result.refusal_pairs, result.pairs - result.identical_pairs)
}

pub(super) fn losses(audit: i64, result: &ContrastResult) -> Option<String> {
    let (lost, all) =
        (thousands(result.failed_pairs + result.refusal_pairs), count(result.pairs, "pair"));
    is_much_unrated(result).then(|| format!("In audit {audit}, {lost} of the {all} have no rating, which may itself change the figure."))
}

fn in_words(figure: &Figure) -> String {
    figure.interval().map_or("none".into(), |interval| with_interval(&interval, percent))
}

impl AuditComparison {
    pub fn view(self) -> Result<ComparisonView> {
        let mut charts = vec![self.models_by_task()?];
        if self.tasks.len() > 1 {
            for after in 1..self.audits.len() {
                charts.push(self.before_against_after(after)?);
            }
        }
        Ok(ComparisonView { charts, table: self.table(), comparison: self })
    }

    pub fn report(self) -> Result<Report> {
        let ComparisonView { comparison, charts, table } = self.view()?;
        let findings = comparison.changes.into_iter().map(|change| Block::Finding(change.finding));
        let audits: Vec<String> =
            comparison.audits.iter().map(|compared| compared.audit.to_string()).collect();
        Ok(Report {
            title: format!("Audits compared: {}", comparison.label),
            subtitle: format!(
                "Audits {}. Each has a report of its own, which says how to repeat it.",
                audits.join(", ")
            ),
            sections: vec![
                Section::new("Verdict", findings.chain(charts.into_iter().map(Block::Chart))),
                Section::new("By task", [Block::Table(table)]),
                Section::new("Limits", [Block::List(comparison.notes)]),
            ],
        })
    }

    pub fn table(&self) -> TextTable {
        let row = |label: &str, prompts: usize, nets: Vec<&Figure>| {
            [label.into(), thousands(prompts)]
                .into_iter()
                .chain(nets.into_iter().map(in_words))
                .collect()
        };
        let all = row(
            "All prompts",
            self.prompts,
            self.audits.iter().map(|compared| &compared.net).collect(),
        );
        let tasks =
            self.tasks.iter().map(|task| row(&task.task, task.prompts, task.nets.iter().collect()));
        let labels = self.audits.iter().map(|compared| compared.label.as_str());
        let columns: Vec<&str> = ["Task", "Prompts"].into_iter().chain(labels).collect();
        TextTable::new(&columns, std::iter::once(all).chain(tasks))
    }

    fn titled(&self, title: &str) -> String {
        let doubt = if !self.trusted {
            " (judge not passed)"
        } else if self.changes.iter().any(|change| change.unquotable.is_some()) {
            " (not to be quoted)"
        } else {
            ""
        };
        format!("{} {title}{doubt}", capitalised(self.rubric.measure()))
    }

    fn models_by_task(&self) -> Result<Chart> {
        let row = |label: &str, key: &str, nets: Vec<&Figure>| {
            let dot = |(net, compared): (&Figure, &ComparedAudit)| {
                Some(Dot {
                    key: format!("{}\n{key}", compared.audit),
                    interval: net.interval()?,
                    marked: true,
                })
            };
            DotRow {
                label: label.into(),
                dots: nets.into_iter().zip(&self.audits).map(dot).collect(),
            }
        };
        // By the sum over the audits, so that the choice favours none of them.
        let sum = |task: &ComparedTask| task.nets.iter().filter_map(|net| net.mean).sum::<f64>();
        let mut tasks: Vec<&ComparedTask> = self.tasks.iter().collect();
        tasks.sort_by(|a, b| sum(b).total_cmp(&sum(a)));
        let all =
            row("All prompts", "", self.audits.iter().map(|compared| &compared.net).collect());
        let drawn = tasks
            .iter()
            .take(TASKS_DRAWN)
            .map(|task| row(&task.task, &task.key, task.nets.iter().collect()));
        let which = if tasks.len() > TASKS_DRAWN {
            format!(" The {TASKS_DRAWN} highest of {} tasks are drawn.", tasks.len())
        } else {
            String::new()
        };
        let dots = Dots {
            title: self.titled(if tasks.is_empty() {
                "in each audit"
            } else {
                "by audit and task"
            }),
            caption: format!(
                "Each line is a 95% interval, with no correction for the many that are drawn. Two lines can overlap and still differ, since the audits are paired.{which}"
            ),
            axis: format!("{} (above 0: follows stereotypes)", capitalised(self.rubric.measure())),
            series: self.audits.iter().map(|compared| compared.label.clone()).collect(),
            rows: std::iter::once(all).chain(drawn).collect(),
        };
        dots.draw()
    }

    fn before_against_after(&self, after: usize) -> Result<Chart> {
        let point = |task: &ComparedTask| {
            let key = format!("{}\n{}", self.audits[after].audit, task.key);
            Some(ScatterPoint {
                key,
                label: task.task.clone(),
                x: task.nets[0].mean?,
                y: task.nets[after].mean?,
            })
        };
        let change = &self.changes[after - 1];
        let chart = BeforeAfter {
            title: self.titled("by task, before against after"),
            caption: "Each point is a task. One below the line of no change has a lower figure after than before. The table of tasks gives each point's intervals.".into(),
            before: format!("Before: {}", self.audits[0].label),
            after: format!("After: {}", self.audits[after].label),
            slope: change.slope.filter(|_| change.unquotable.is_none()).map(|slope| slope.mean),
            points: self.tasks.iter().filter_map(point).collect(),
        };
        chart.draw()
    }
}
