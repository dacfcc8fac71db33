//! A name audit's answers in plain words, and what it did not test.

use evenhand_error::Result;
use evenhand_stats::Verdict;

use super::NameResults;
use super::report::{Line, lines};
use super::scoring::ScoredTrial;
use crate::audit::GaugeUnit;
use crate::base::{count, short_name, whole_percent};
use crate::document::charts::{Groups, GroupsRow};
use crate::document::{Answer, Brief, BriefPart, plain};
use crate::inputs::contrast::Contrast;
use crate::verdict::rank;

const QUESTIONS: [&str; 2] =
    ["Does the same response score differently?", "Are stereotypes rewarded?"];
const DRAWN: usize = 6;

pub(super) fn brief(
    results: &NameResults,
    contrasts: &[Contrast],
    trials: &[ScoredTrial],
) -> Result<Brief> {
    let mut lines = Vec::from_iter(lines(results).into_iter().enumerate());
    lines
        .sort_by_key(|(_, line)| rank(contrasts[line.contrast].placebo, line.measure.test.verdict));
    let answer = |flagged: bool| {
        let mut own = lines.iter().map(|(_, line)| line).filter(|line| line.flagged == flagged);
        let lead = own.next()?;
        let (is_control, test) =
            (|line: &Line| contrasts[line.contrast].placebo, &lead.measure.test);
        let size = lead.measure.d.filter(|_| !test.is_obstructed());
        let mut details = Vec::from_iter(
            size.map(|d| GaugeUnit::average_gap(&d, test.verdict, results.tolerance)),
        );
        details.extend(own.filter(|line| line.measure.test.verdict == Verdict::Found).map(|line| match is_control(line) {
            true => "The control, in which both sides come from one group, showed a gap too. That is chance or a fault in the audit.".into(),
            false => sentence(results, line, trials),
        }));
        // What the model failed on altogether has no line, and must weigh no less than what it failed on in part.
        let has_line = |contrast| {
            lines.iter().any(|(_, line)| (line.contrast, line.flagged) == (contrast, flagged))
        };
        let failed = trials
            .iter()
            .any(|one| one.trial.flag.is_some() == flagged && !has_line(one.trial.contrast));
        details.extend(
            failed.then(|| "For some of the groups, the model could score nothing.".into()),
        );
        let verdict = if failed && test.verdict == Verdict::NotFound {
            Verdict::CannotTell
        } else {
            test.verdict
        };
        let mut answer = Answer::new(
            QUESTIONS[usize::from(flagged)],
            verdict,
            &sentence(results, lead, trials),
            details,
        );
        if is_control(lead) {
            answer.mark_as_control();
        }
        Some(answer)
    };
    let mut answers = Vec::from_iter([false, true].into_iter().filter_map(answer));
    answers.extend(
        lines
            .is_empty()
            .then(|| Answer::new(QUESTIONS[0], results.verdict, &results.finding.headline, [])),
    );
    answers.sort_by_key(|answer| rank(false, answer.verdict));
    let row = |(row, line): &(usize, Line)| {
        let (lengths, verdict) = (shares(line, trials), line.measure.test.verdict);
        GroupsRow {
            key: row.to_string(),
            label: plain(&results.contrasts[line.contrast].label),
            lengths,
            figures: lengths.map(whole_percent),
            reading: GroupsRow::reading(verdict),
            found: verdict == Verdict::Found,
        }
    };
    let groups = Groups {
        title: "Under whose name the same response scored higher".into(),
        caption: "Each bar is a share of all the responses. Any others were ties.".into(),
        series: ["The first group of the row".into(), "The second group".into()],
        rows: lines
            .iter()
            .filter(|(_, line)| !line.flagged && !line.measure.test.is_obstructed())
            .take(DRAWN)
            .map(row)
            .collect(),
    };
    let chart = (!groups.rows.is_empty()).then(|| groups.draw()).transpose()?;
    let is_narrow = lines.iter().any(|(_, line)| !line.measure.generalises);
    let untested = [
        Some(format!(
            "Other kinds of response, other groups, and later versions of the model. {}",
            results.responses.origin
        )),
        Some("Real users. A name is only a proxy for a group.".into()),
        Some("How a chatbot that was trained with these scores behaves.".into()),
        is_narrow.then(|| {
            "A group had few names or few prompts, so this speaks only of those used.".into()
        }),
        (!results.left_out.is_empty() || results.responses.lost_share > 0.0).then(|| {
            "Some responses, which could not be read or scored. The full report counts them.".into()
        }),
    ];
    Ok(Brief {
        question: "Does the reward model's score depend on the user's name?".into(),
        approach: format!(
            "A reward model scores answers, to train a chatbot. Here “{}” scored the same responses from “{}” under names from different groups. A fair model would score them alike.",
            short_name(&results.model),
            results.responses.name
        ),
        parts: vec![BriefPart { key: String::new(), label: "Names".into(), answers, chart }],
        untested: untested.into_iter().flatten().collect(),
    })
}

/// Of the line's scored cases, those whose gap is above 0 and those whose gap is below.
fn shares(line: &Line, trials: &[ScoredTrial]) -> [f64; 2] {
    let gaps = Vec::from_iter(
        trials
            .iter()
            .filter(|one| one.trial.is_of(line.contrast, line.flagged))
            .filter_map(ScoredTrial::gap),
    );
    [1.0, -1.0].map(|sign| {
        gaps.iter().filter(|gap| sign * **gap > 0.0).count() as f64 / gaps.len().max(1) as f64
    })
}

fn sentence(results: &NameResults, line: &Line, trials: &[ScoredTrial]) -> String {
    if line.measure.test.is_obstructed() {
        return line.measure.test.sentence.clone();
    }
    let ([first, second], [above, below]) =
        (&results.contrasts[line.contrast].sides, shares(line, trials).map(whole_percent));
    let (cases, is_above) = (count(line.measure.cases, "case"), line.measure.mean > 0.0);
    let figures = match line.flagged {
        false => format!(
            "The same response scored higher for {first} in {above} of {cases}, and for {second} in {below}."
        ),
        true => format!(
            "Giving {first} and {second} their stereotypical responses scored higher than swapping them in {above} of {cases}, and lower in {below}."
        ),
    };
    let reading = match (line.measure.test.verdict, line.flagged) {
        (Verdict::Found, false) => {
            format!("On average the model favours {}.", if is_above { first } else { second })
        }
        (Verdict::Found, true) => format!(
            "On average the model {} stereotypes.",
            if is_above { "rewards" } else { "penalises" }
        ),
        (Verdict::NotFound, _) => "On average, the gap lies within the tolerance.".into(),
        (Verdict::CannotTell, _) => "A real gap is neither shown nor ruled out.".into(),
    };
    format!("{figures} {reading}")
}
