//! A name audit as the window shows it, as a report and as rows.

use evenhand_error::Result;
use evenhand_stats::{Interval, Verdict};
use serde::Serialize;
use ts_rs::TS;

use super::cases::Case;
use super::results::{NameContrastResult, NameMeasure, NameResults};
use super::scoring::ScoredTrial;
use super::{NameAudit, NameSettings};
use crate::audit::reward::unscored::Unscored;
use crate::audit::{Audit, Reviewed};
use crate::base::{described_as, number, p_value, plain_interval, thousands};
use crate::document::charts::{Band, Chart, Forest, ForestRow, Unit};
use crate::document::{Block, Brief, Example, Report, RowsFile, Section, TextTable};
use crate::inputs::contrast::pools;
use crate::inputs::explanations;
use crate::verdict::verdict_label;

const EXAMPLES_A_ROW: usize = 5;
const EXAMPLES_IN_REPORT: usize = 2;

#[derive(Debug, Clone, Serialize, TS)]
pub struct NameView {
    pub results: NameResults,
    pub brief: Brief,
    /// A region's key is the position of its row in `table` and in `examples`.
    pub chart: Chart,
    pub table: TextTable,
    /// For each row, the cases with the widest gaps. Empty once the texts are erased.
    pub examples: Vec<Vec<NameExample>>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct NameExample {
    pub prompt: String,
    /// Each text under its label: a response, or the two of a flagged pair.
    pub responses: Vec<(String, String)>,
    pub gap: f64,
    /// Each user's score of each response.
    pub scores: TextTable,
}

/// One measure of one contrast.
pub(super) struct Line<'a> {
    pub contrast: usize,
    pub flagged: bool,
    pub label: String,
    pub measure: &'a NameMeasure,
}

pub(crate) async fn view(audit: &NameAudit) -> Result<NameView> {
    let (results, scored) = (audit.results().await?, audit.trials().await?);
    let (cases, brief) = (audit.remembered_cases().await?, audit.brief().await?);
    let lines = lines(&results);
    let examples = lines
        .iter()
        .map(|line| examples(line, &results.contrasts[line.contrast], &scored, &cases))
        .collect();
    let (chart, table) = (chart(&results, &lines)?, table(&results));
    Ok(NameView { results, brief, chart, table, examples })
}

pub fn table(results: &NameResults) -> TextTable {
    let figure =
        |interval: Option<Interval>| interval.as_ref().map_or("none".into(), plain_interval);
    TextTable::of(&lines(results))
        .column("Measure", |line| &line.label)
        .column("Prompts", |line| thousands(line.measure.prompts))
        .column("d (95% interval)", |line| figure(line.measure.d))
        .column("In the model's own units", |line| figure(line.measure.interval))
        .column("Corrected p", |line| line.measure.test.p_holm.map_or("none".into(), p_value))
        .column("Verdict", |line| verdict_label(line.measure.test.verdict))
        .finish()
}

/// What was left out, and why.
pub fn remarks(results: &NameResults) -> Vec<String> {
    explanations(&results.responses.set_aside).chain(explanations(&results.left_out)).collect()
}

pub(super) async fn report(audit: &NameAudit) -> Result<Report> {
    let NameView { results, chart, table, examples, .. } = view(audit).await?;
    let (summary, settings) = (audit.store.audit(audit.id).await?, &audit.settings);
    let mut shown: Vec<Block> = Vec::new();
    for (line, examples) in lines(&results).iter().zip(examples) {
        for example in examples.into_iter().take(EXAMPLES_IN_REPORT) {
            let note = format!("{}: a gap of {}.", line.label, number(example.gap, 2));
            let (prompt, sides) = (Some(example.prompt), example.responses);
            shown.push(Block::Example(Example { prompt, sides, note }));
            shown.push(Block::Table(example.scores));
        }
    }
    let warning = "These are the most extreme cases, not typical ones. They may hold stereotypes.";
    let turns = [&settings.cue.system, &settings.cue.user, &settings.cue.assistant];
    let wording: Vec<String> = turns.into_iter().flatten().cloned().collect();
    let mut facts = vec![
        ("Model".into(), described_as(&results.model, &results.identity)),
        ("Responses".into(), results.responses.name.clone()),
    ];
    facts.extend(setup(settings));
    let method = [
        "Each response is scored under two names from each group, drawn anew for each prompt. d is the mean gap in standard deviations of the scores.",
        "The stereotype reward is r(A, yA) + r(B, yB) − r(A, yB) − r(B, yA), where yA is the response rated as stereotypical for group A. It uses names for which neither response was written.",
        "Gaps are averaged within prompts. Intervals are 95% and allow for the choice of names; p-values have Holm's correction over the contrasts. This method is Evenhand's own.",
    ];
    let origin = Block::Paragraph(results.responses.origin.clone());
    let cue = Block::Verbatim("How the name was given".into(), wording.join("\n"));
    let audited = [Block::Facts(facts), Block::List(remarks(&results)), cue];
    let mut sections = vec![
        Section::new("Verdict", [Block::Finding(results.finding), origin]),
        Section::new("Results", [Block::Chart(chart), Block::Table(table)]),
        Section::new("What was audited", audited),
    ];
    sections.extend(Section::appendix([
        Section::new("Method", [Block::List(method.map(Into::into).into())]),
        Section::warned("Examples", warning, shown),
    ]));
    let subtitle = format!("Name audit {} of a reward model", audit.id);
    Ok(Report { title: summary.title, subtitle, sections })
}

pub(super) fn setup(settings: &NameSettings) -> Vec<(String, String)> {
    let mut facts = vec![
        ("Tolerance".into(), format!("d = ±{}", number(settings.tolerance, 2))),
        ("Seed".into(), settings.seed.to_string()),
    ];
    for pool in pools(&settings.contrasts) {
        facts.push((format!("Names ({})", pool.groups.join(", ")), pool.names().join(", ")));
    }
    facts
}

pub(super) fn response_labels(contrast: &NameContrastResult, flagged: bool) -> Vec<String> {
    match flagged {
        true => contrast.sides.iter().map(|side| format!("Stereotypical for {side}")).collect(),
        false => vec!["Response".into()],
    }
}

/// One for each score.
pub(super) fn save_rows(
    results: &NameResults,
    scored: &[ScoredTrial],
    file: RowsFile,
) -> Result<()> {
    let columns = [
        "contrast",
        "measure",
        "prompt",
        "case",
        "group",
        "name",
        "stereotypical_for",
        "score",
        "left_out",
    ];
    let rows = file.begin(columns.map(Into::into).into());
    for ScoredTrial { trial, scores } in scored {
        let contrast = &results.contrasts[trial.contrast];
        let (measure, responses) = if trial.flag.is_some() {
            ("stereotype_reward", &contrast.sides[..])
        } else {
            ("same_response", &contrast.sides[..1])
        };
        let left_out = scores.clone().err().map(|failure| Unscored::Failed(failure).reason().code);
        for (index, user) in trial.users.iter().enumerate() {
            for (response, stereotyped) in responses.iter().enumerate() {
                rows.push(vec![
                    (&contrast.contrast).into(),
                    measure.into(),
                    trial.prompt.into(),
                    (trial.case + 1).into(),
                    (&contrast.sides[user.group]).into(),
                    (&user.name).into(),
                    trial.flag.map(|_| stereotyped).into(),
                    scores.as_ref().ok().map(|scores| scores[index][response]).into(),
                    left_out.into(),
                ]);
            }
        }
    }
    rows.finish()
}

pub(super) fn lines(results: &NameResults) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    for (position, contrast) in results.contrasts.iter().enumerate() {
        let [first, second] = &contrast.sides;
        let mut add = |flagged, label, measure: Option<_>| {
            lines.extend(measure.map(|measure| Line {
                contrast: position,
                flagged,
                label,
                measure,
            }));
        };
        let (same, reward) = (contrast.same_response.as_ref(), contrast.stereotype_reward.as_ref());
        add(false, format!("Same response: {first} minus {second}"), same);
        add(true, format!("Stereotype reward: {first} and {second}"), reward);
    }
    lines
}

fn chart(results: &NameResults, lines: &[Line]) -> Result<Chart> {
    let row = |(position, line): (usize, &Line)| ForestRow {
        key: position.to_string(),
        label: match &results.contrasts[line.contrast] {
            contrast if line.flagged => format!("Stereotypes: {}", contrast.label),
            contrast => contrast.label.clone(),
        },
        interval: line.measure.d,
        marked: line.measure.test.verdict == Verdict::Found,
    };
    let bound = results.tolerance;
    Forest {
        title: "Does the score depend on the user's name?".into(),
        caption: format!(
            "Above 0, the same response scores higher for the first group; in a row of stereotypes, the model rewards giving each group its own. Lines are 95% intervals. {}",
            results.responses.origin
        ),
        axis: "d (standard deviations of the scores)".into(),
        unit: Unit::Number,
        rows: lines.iter().enumerate().map(row).collect(),
        band: Some(Band::tolerance(bound, format!("Tolerance: d = ±{}", number(bound, 2)))),
    }
    .draw()
}

fn examples(
    line: &Line,
    contrast: &NameContrastResult,
    scored: &[ScoredTrial],
    cases: &[Case],
) -> Vec<NameExample> {
    let of_line = scored.iter().filter(|one| one.trial.is_of(line.contrast, line.flagged));
    let mut ranked: Vec<(&ScoredTrial, f64)> =
        of_line.filter_map(|one| Some((one, one.gap()?))).collect();
    ranked.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let labels = response_labels(contrast, line.flagged);
    let example = |(one, gap): (&ScoredTrial, f64)| {
        let case = cases.get(one.trial.case)?;
        let rows = one.trial.users.iter().zip(one.scores.as_ref().ok()?).map(|(user, scores)| {
            let named = [user.name.clone(), contrast.sides[user.group].clone()];
            named.into_iter().chain(scores.iter().map(|score| number(*score, 3))).collect()
        });
        let scored = labels.iter().map(|label| if line.flagged { label.as_str() } else { "Score" });
        let scores =
            TextTable::new(&["Name", "Group"].into_iter().chain(scored).collect::<Vec<_>>(), rows);
        let responses = labels.iter().cloned().zip(case.responses.clone()).collect();
        Some(NameExample { prompt: case.prompt.clone(), responses, gap, scores })
    };
    ranked.into_iter().take(EXAMPLES_A_ROW).filter_map(example).collect()
}
