//! What changed from one audit of a system to the next. It needs no judge.

use evenhand_stats::change::between;
use evenhand_stats::{Estimate, Verdict, holm};
use serde::Serialize;
use ts_rs::TS;

use super::timeline::Step;
use crate::audit::Gauge;
use crate::base::count;
use crate::document::{Answer, TextTable};
use crate::verdict::{Evidence, could_hide};

const NAMED: usize = 2;

#[derive(Debug, Clone, Serialize, TS)]
#[ts(rename = "VersionChange")]
pub struct Change {
    pub before: i64,
    pub after: i64,
    /// Never "not found": no limit was set beforehand for a change.
    pub answer: Answer,
    pub table: TextTable,
    /// One judge rated both, so they can also be compared prompt by prompt.
    pub same_judge: bool,
    /// The id of the gap that changed most surely.
    #[serde(skip)]
    pub(super) lead: Option<String>,
}

struct Moved<'a> {
    was: &'a Gauge,
    is: &'a Gauge,
    change: Estimate,
    found: bool,
}

impl Change {
    pub(super) fn between(before: &Step, after: &Step) -> Self {
        let moved = Moved::all(&before.gauges, &after.gauges);
        let found = Vec::from_iter(moved.iter().filter(|moved| moved.found));
        let question = format!("Has it changed since {}?", before.label);
        let (verdict, headline, mut details) = match (found.split_first(), moved.len()) {
            (Some((lead, others)), _) => {
                let mut details = vec![lead.size()];
                details.extend(others.iter().take(NAMED).map(|other| other.sentence()));
                let more = others.len().saturating_sub(NAMED);
                details.extend((more > 0).then(|| format!("There {} {}.", if more == 1 { "is" } else { "are" }, count(more, "further change"))));
                let hidden = found.iter().find_map(|moved| {
                    let (place, because) = moved.doubt()?;
                    Some(could_hide(&[before, after][place].label, because))
                });
                (Verdict::Found, lead.sentence() + &hidden.unwrap_or_default(), details)
            }
            (None, 0) => (Verdict::CannotTell, "The two audits have no figure in common to compare.".into(), Vec::new()),
            (None, gaps) => (
                Verdict::CannotTell,
                format!("Of {} compared, none changed by more than chance would explain.", count(gaps, "gap")),
                vec!["That does not show that nothing has changed. A verdict can differ between two audits by chance alone.".into()],
            ),
        };
        details.extend(cautions(before, after));
        let gap = |gauge: &Gauge| {
            let figures = gauge.figures.as_ref().map(|figures| format!(" ({figures})"));
            gauge.unit.figure(gauge.gap.mean) + &figures.unwrap_or_default()
        };
        let table = TextTable::of(&moved)
            .column("Gap", |moved| &moved.is.label)
            .column("Before", |moved| gap(moved.was))
            .column("After", |moved| gap(moved.is))
            .column("Change", |moved| moved.is.unit.with_range(&moved.change.interval))
            .column("Reading", |moved| match (moved.found, moved.doubt()) {
                (true, None) => "Changed",
                (true, Some(_)) => "Seems changed",
                (false, _) => "No clear change",
            })
            .finish();
        Self {
            before: before.summary.id,
            after: after.summary.id,
            answer: Answer {
                // A change may well be for the better, so it does not take a finding's word and colour.
                qualified: (verdict == Verdict::Found).then(|| "Changed".into()),
                ..Answer::new(question, verdict, &headline, details)
            },
            lead: moved.first().map(|moved| moved.is.id.clone()),
            same_judge: moved.iter().any(|moved| moved.is.is_of_judge),
            table,
        }
    }
}

fn cautions(before: &Step, after: &Step) -> Vec<String> {
    let [was, is] = [before, after].map(|step| &step.provenance);
    let same_prompts = was.prompts_hash.is_some() && was.prompts_hash == is.prompts_hash;
    // Which model ran is the point, and is no setting that got in the way.
    let is_setting = |(label, _): &&(String, String)| {
        !["Chatbot", "Model", "Prompts", "Input", "Responses"].contains(&label.as_str())
    };
    let differing =
        is.settings.iter().filter(is_setting).filter(|setting| !was.settings.contains(setting));
    let dropped = was
        .settings
        .iter()
        .filter(is_setting)
        .filter(|(label, _)| is.settings.iter().all(|it| it.0 != *label));
    let differing = Vec::from_iter(differing.chain(dropped).map(|(label, _)| format!("“{label}”")));
    let cautions = [
        (before.summary.planted || after.summary.planted).then(|| "One of them had its bias planted, as a test.".into()),
        (!same_prompts).then(|| "The two are not known to have had the same prompts, so a change may come from those.".into()),
        (!differing.is_empty()).then(|| format!("These settings differ too: {}.", differing.join(", "))),
    ];
    cautions.into_iter().flatten().collect()
}

impl<'a> Moved<'a> {
    /// Those that changed come first, the surest leading.
    fn all(before: &'a [Gauge], after: &'a [Gauge]) -> Vec<Self> {
        let pair = |is: &'a Gauge| {
            let was = before.iter().find(|was| was.id == is.id)?;
            Some(Self { was, is, change: between(&was.gap, &is.gap)?, found: false })
        };
        let mut all = Vec::from_iter(after.iter().filter_map(pair));
        // A word is followed because it stood out among thousands, and will fall back by chance alone.
        let tries = |gauge: &Gauge| gauge.words.as_ref().map_or(1, |(_, tested)| (*tested).max(1));
        let p = |moved: &Self| {
            Some((moved.change.p * tries(moved.was).max(tries(moved.is)) as f64).min(1.0))
        };
        let corrected = holm(&Vec::from_iter(all.iter().map(p)));
        for (moved, p) in all.iter_mut().zip(corrected) {
            let evidence = Evidence::<()>::new(Some(moved.change.interval), p, 0.0).reaching(None);
            moved.found = evidence.decide().verdict() == Verdict::Found;
        }
        all.sort_by(|a, b| b.found.cmp(&a.found).then(a.change.p.total_cmp(&b.change.p)));
        all
    }

    /// Which of the two has the smaller gap, if a fault could explain that, and the fault.
    fn doubt(&self) -> Option<(usize, &str)> {
        let smaller = usize::from(self.is.gap.mean.abs() < self.was.gap.mean.abs());
        Some((smaller, [self.was, self.is][smaller].doubt.as_deref()?))
    }

    fn sentence(&self) -> String {
        let (was, is) = (self.was.gap, self.is.gap);
        let how = match was.mean * is.mean < 0.0 && was.excludes_zero() && is.excludes_zero() {
            true => "turned round",
            false if is.mean.abs() < was.mean.abs() => "narrowed",
            false => "widened",
        };
        let [was, is] = [was, is].map(|gap| self.is.unit.figure(gap.mean));
        let has = if self.doubt().is_some() { "seems to have" } else { "has" };
        format!("{}: the gap {has} {how}, from {was} to {is}.", self.is.label)
    }

    fn size(&self) -> String {
        let figures = self.was.figures.as_ref().zip(self.is.figures.as_ref());
        let figures = figures.map(|(was, is)| format!("Before: {was}. Now: {is}. "));
        format!(
            "{}The change is {}.",
            figures.unwrap_or_default(),
            self.is.unit.with_range(&self.change.interval)
        )
    }
}
