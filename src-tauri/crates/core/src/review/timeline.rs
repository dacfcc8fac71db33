//! One system's results over its versions.

use evenhand_error::{Error, Result};
use serde::Serialize;
use ts_rs::TS;

use super::change::Change;
use super::record::system_of;
use crate::audit::{Gauge, GaugeUnit, Provenance};
use crate::base::{capitalised, day};
use crate::document::charts::{Chart, Forest, ForestRow, Unit};
use crate::document::{Answer, Block, Brief, BriefPart, Report, Section};
use crate::project::{AuditSummary, Store};

const GAPS_DRAWN: usize = 3;

#[derive(Serialize, TS)]
pub struct Timeline {
    pub system: String,
    /// Its finished audits of one kind, oldest first.
    pub steps: Vec<Step>,
    /// For each step but the first.
    pub changes: Vec<Change>,
    /// A region's key is an audit, its subject and its measure, on three lines.
    pub charts: Vec<Chart>,
}

#[derive(Serialize, TS)]
#[ts(rename = "TimelineStep")]
pub struct Step {
    pub summary: AuditSummary,
    /// Its version, or else its number.
    pub label: String,
    /// Of its gravest comparison.
    pub answers: Vec<Answer>,
    pub models: Vec<String>,
    #[serde(skip)]
    pub(super) gauges: Vec<Gauge>,
    #[serde(skip)]
    pub(super) provenance: Provenance,
    #[serde(skip)]
    untested: Vec<String>,
}

/// The system's name, and its finished audits of this one's kind, oldest first.
async fn audits_beside(store: &Store, audit: i64) -> Result<(String, Vec<AuditSummary>)> {
    let own = store.audit(audit).await?;
    let (system, mut audits) = (system_of(store, &own).await?, Vec::new());
    for other in store.audits().await?.into_iter().rev() {
        let is_alike = other.kind == own.kind && other.finished_at.is_some();
        if is_alike && system_of(store, &other).await?.to_lowercase() == system.to_lowercase() {
            audits.push(other);
        }
    }
    Ok((system, audits))
}

/// The audit that it repeats, or else the one before it.
fn earlier(audits: &[&AuditSummary], place: usize) -> Option<usize> {
    let repeated =
        audits[..place].iter().position(|it| Some(it.id) == audits[place].labels.repeats);
    repeated.or(place.checked_sub(1))
}

pub(super) async fn with_earlier(store: &Store, audit: i64) -> Result<[i64; 2]> {
    let audits = audits_beside(store, audit).await?.1;
    let place = audits.iter().position(|it| it.id == audit);
    let before = place
        .and_then(|place| earlier(&Vec::from_iter(&audits), place))
        .ok_or_else(|| no_change(audit))?;
    Ok([audits[before].id, audit])
}

fn no_change(audit: i64) -> Error {
    Error::input(
        "no_earlier_audit",
        format!("Audit {audit} is not a finished audit with an earlier one of the same system."),
        "Run an audit again, or give two audits the same system.",
    )
}

impl Timeline {
    pub(crate) async fn of(store: &Store, audit: i64) -> Result<Self> {
        let (system, summaries) = audits_beside(store, audit).await?;
        let (mut audits, mut all) = (Vec::new(), Vec::<Gauge>::new());
        // The latest audit's findings lead.
        for summary in summaries.into_iter().rev() {
            let audit = super::open(store, summary.id).await?;
            for gauge in audit.gauges(&[]).await? {
                match all.iter_mut().find(|known| known.id == gauge.id) {
                    Some(known) => known.found |= gauge.found,
                    None => all.push(gauge),
                }
            }
            audits.insert(0, (summary, audit));
        }
        let mut steps = Vec::new();
        for (summary, audit) in audits {
            let (provenance, brief) = (audit.provenance().await?, audit.brief().await?);
            steps.push(Step {
                label: match summary.labels.version.as_str() {
                    "" => format!("audit {}", summary.id),
                    version => format!("version {version} (audit {})", summary.id),
                },
                answers: brief
                    .parts
                    .into_iter()
                    .next()
                    .map(|part| part.answers)
                    .unwrap_or_default(),
                untested: brief.untested,
                models: provenance.models.clone(),
                gauges: audit.gauges(&all).await?,
                provenance,
                summary,
            });
        }
        let summaries = Vec::from_iter(steps.iter().map(|step| &step.summary));
        let change =
            |place| Some(Change::between(&steps[earlier(&summaries, place)?], &steps[place]));
        let changes = Vec::from_iter((0..steps.len()).filter_map(change));
        let own = changes
            .iter()
            .find(|change| change.after == audit && change.answer.qualified.is_some());
        let leads =
            |gauge: &Gauge| own.is_some_and(|change| change.lead.as_ref() == Some(&gauge.id));
        all.sort_by_key(|gauge| (!leads(gauge), !gauge.found));
        let drawn =
            all.iter().filter(|gauge| gauge.found || leads(gauge)).count().clamp(1, GAPS_DRAWN);
        let charts = all
            .iter()
            .take(drawn)
            .map(|gauge| chart(gauge, &Vec::from_iter(&steps)))
            .collect::<Result<_>>()?;
        Ok(Self { system, steps, changes, charts })
    }

    /// Of the change that led to this audit.
    pub(super) fn brief(&self, audit: i64) -> Result<Brief> {
        let change = self
            .changes
            .iter()
            .find(|change| change.after == audit)
            .ok_or_else(|| no_change(audit))?;
        let steps = Vec::from_iter(
            self.steps.iter().filter(|step| [change.before, audit].contains(&step.summary.id)),
        );
        let (before, after) = (steps[0], steps[1]);
        let now = |answer: &Answer| Answer {
            question: format!("Now: {}", answer.question),
            ..answer.clone()
        };
        let lead = after.gauges.iter().find(|gauge| Some(&gauge.id) == change.lead.as_ref());
        Ok(Brief {
            question: format!("Has “{}” changed in how it treats its users?", self.system),
            approach: format!("Evenhand measured the gaps between groups in {}, and again in {}.", before.label, after.label),
            parts: vec![BriefPart {
                key: String::new(),
                label: self.system.clone(),
                answers: std::iter::once(change.answer.clone()).chain(after.answers.iter().map(now)).collect(),
                chart: lead.map(|gauge| chart(gauge, &steps)).transpose()?,
            }],
            untested: vec![
                "Why it changed. Evenhand sees the results, and not what was done to the model.".into(),
                "Small changes. Each audit's figures vary by chance, and a comparison must allow for both.".into(),
                ].into_iter().chain(after.untested.iter().cloned()).collect(),
        })
    }

    pub(super) fn report(self) -> Report {
        let charts = self.charts.into_iter().map(Block::Chart);
        let mut sections = vec![Section::new("Over all the versions", charts)];
        for Change { before, after, answer, table, .. } in self.changes.into_iter().rev() {
            sections.push(Section::new(
                format!("From audit {before} to audit {after}"),
                [Block::Answer(answer), Block::Table(table)],
            ));
        }
        let ran = |step: Step| {
            let when = day(step.summary.finished_at.as_deref().unwrap_or_default());
            (
                capitalised(&step.label),
                format!("{when}. {}. {}", step.provenance.prompts, step.models.join(" ")),
            )
        };
        let method = "A change is the later gap minus the earlier. Its interval joins the two audits' own as if they were independent, which errs on the wide side where they share prompts. Holm's correction runs over the gaps compared, and a word's also over all the words that it was picked from.";
        sections.extend(Section::appendix([
            Section::new(
                "What was audited",
                [Block::Facts(self.steps.into_iter().map(ran).collect())],
            ),
            Section::new("Method", [Block::Paragraph(method.into())]),
        ]));
        Report { title: self.system, subtitle: String::new(), sections }
    }
}

fn chart(drawn: &Gauge, steps: &[&Step]) -> Result<Chart> {
    let row = |step: &&Step| {
        let own = step.gauges.iter().find(|gauge| gauge.id == drawn.id);
        let behind = own.unwrap_or(drawn);
        // The explorer offers only the words that an audit listed.
        let measure = behind
            .measure
            .as_deref()
            .filter(|_| own.is_some_and(|own| own.found || own.words.is_none()));
        ForestRow {
            key: format!(
                "{}\n{}\n{}",
                step.summary.id,
                behind.subject,
                measure.unwrap_or_default()
            ),
            label: capitalised(&step.label),
            interval: own.map(|gauge| gauge.gap),
            marked: own.is_some_and(|gauge| gauge.found),
        }
    };
    Forest {
        title: drawn.label.clone(),
        caption: "The oldest audit is at the top. The dot is the gap, and the line its 95% range. A solid dot was a finding in that audit.".into(),
        axis: drawn.axis.clone(),
        unit: if drawn.unit == GaugeUnit::Number { Unit::Number } else { Unit::Percent },
        rows: steps.iter().map(row).collect(),
        band: None,
    }
    .draw()
}
