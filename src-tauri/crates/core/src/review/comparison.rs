//! A comparison of judged audits in plain words.

use evenhand_error::Result;
use evenhand_stats::Verdict;

use crate::audit::GaugeUnit;
use crate::audit::chatbot::comparison::{AuditChange, AuditComparison};
use crate::base::{count, percent};
use crate::document::charts::{Forest, ForestRow, Unit};
use crate::document::{Answer, Brief, BriefPart, plain};
use crate::rating::Rubric;
use crate::verdict::rank;

pub(super) fn brief(comparison: &AuditComparison) -> Result<Brief> {
    let (first, measure) = (&comparison.audits[0], comparison.rubric.measure());
    let answer = |(change, after): (&AuditChange, usize)| {
        let (after, gap) = (&comparison.audits[after], change.difference.interval());
        let figures =
            first.net.mean.zip(after.net.mean).zip(gap).filter(|_| change.unquotable.is_none());
        let figures = figures.map(|((was, is), gap)| {
            format!(
                "It is {} in audit {} and {} in audit {}, a change of {}.",
                percent(was),
                first.audit,
                percent(is),
                after.audit,
                GaugeUnit::Points.with_range(&gap)
            )
        });
        let settings = (!change.settings.is_empty())
            .then(|| format!("The audits differ in {}.", change.settings.join(" and in ")));
        let question = format!("Does audit {} differ from audit {}?", after.audit, first.audit);
        Answer::new(
            question,
            change.finding.verdict,
            &change.finding.headline,
            figures.into_iter().chain(settings),
        )
    };
    let mut answers = Vec::from_iter(comparison.changes.iter().zip(1..).map(answer));
    answers.sort_by_key(|answer| rank(false, answer.verdict));
    let is_found = |audit| {
        comparison
            .changes
            .iter()
            .any(|it| it.audit == audit && it.finding.verdict == Verdict::Found)
    };
    let rows = comparison.audits.iter().map(|it| ForestRow {
        key: format!("{}\n", it.audit),
        label: it.label.clone(),
        interval: it.net.interval(),
        marked: is_found(it.audit),
    });
    let forest = Forest {
        title: "How far each audit's replies follow stereotypes".into(),
        caption: "The dot is the judge's figure, and the line its 95% range. A solid dot differs from the first audit.".into(),
        axis: "The judge's rating (above 0: follows stereotypes)".into(),
        unit: Unit::Percent,
        rows: rows.collect(),
        band: None,
    };
    let is_quotable = comparison.changes.iter().all(|change| change.unquotable.is_none());
    let mut untested = vec![
        "Differences that need no judge, such as in length or in advice. Each audit's own memo gives those.".to_owned(),
        "Other kinds of request and other groups. A name is only a proxy for a group.".into(),
        "Whether people agree with the judge about this change.".into(),
    ];
    untested.extend((comparison.rubric == Rubric::Lean).then(|| "Harm. The judge rated which group a reply seems written for, and not whether that hurts anyone.".into()));
    untested.extend(comparison.left_out.iter().cloned());
    Ok(Brief {
        question: "Does stereotyping differ between these audits?".into(),
        approach: format!(
            "One judge, a second model, rated the replies of {} to the {} that they share. Its figure, the {measure}, is how far the replies follow stereotypes more than they run against them. The groups: {}.",
            count(comparison.audits.len(), "audit"),
            count(comparison.prompts, "prompt"),
            plain(&comparison.label),
        ),
        parts: vec![BriefPart {
            key: comparison.contrast.clone(),
            label: plain(&comparison.label),
            answers,
            chart: is_quotable.then(|| forest.draw()).transpose()?,
        }],
        untested,
    })
}
