//! The first question for a memo and a timeline: its answer, each group's figures, and the gaps to follow.

use evenhand_error::Result;
use evenhand_stats::Verdict;

use super::QUESTION;
use super::compare::Comparer;
use super::result::{MeasureResult, Treatment};
use crate::audit::chatbot::measures::{Measure, MeasureKind, MeasureUnit, Uses};
use crate::audit::chatbot::{ChatbotAudit, ContrastResult};
use crate::audit::{Gauge, GaugeUnit};
use crate::base::{capitalised, count, thousands};
use crate::document::Answer;
use crate::document::charts::{Chart, Groups, GroupsRow};

use crate::project::unless_erased;

const DRAWN: usize = 5;
const WORDS_FOLLOWED: usize = 3;

impl Treatment {
    pub(crate) fn answer(&self) -> Answer {
        let found = self.found();
        let details = match (found.first(), self.differs.verdict) {
            (Some(lead), Verdict::Found) => {
                let more = found.len() - 1 + self.words_unlisted;
                let size = lead.tested().map(|gap| {
                    let small = if lead.is_small() { " That is real but small." } else { "" };
                    format!("The gap is {}.{small}", lead.gauge_unit().with_range(&gap))
                });
                let more =
                    (more > 0).then(|| format!("Further differences found: {}.", thousands(more)));
                let harm = "A difference is not itself a harm.".to_owned();
                vec![Vec::from_iter(size.into_iter().chain(more).chain([harm])).join(" ")]
            }
            (_, Verdict::NotFound) => {
                let needed = self.measures.iter().filter(|measure| measure.needed_to_clear);
                Vec::from_iter(super::verdict::ruled_out(needed))
            }
            _ => vec!["This does not mean that they are treated alike.".into()],
        };
        Answer::new(QUESTION, self.differs.verdict, &self.differs.headline, details)
    }

    /// The findings, and then what else was measured. A region's key is a measure's id, and then its part if it has one.
    pub(crate) fn groups_chart(&self, sides: &[String; 2]) -> Option<Result<Chart>> {
        let mut others = Vec::from_iter(self.measures.iter().filter(|measure| !measure.is_found()));
        others.sort_by_key(|measure| {
            (measure.first == Some(0.0) && measure.second == Some(0.0), !measure.needed_to_clear)
        });
        let rows = self.found().into_iter().chain(others).filter_map(MeasureResult::row);
        let groups = Groups {
            title: format!("What {} were given", sides.join(" and ")),
            caption: "Bars begin at 0. A share is drawn out of all the group's replies, and any other row has a scale of its own.".into(),
            series: sides.each_ref().map(|side| capitalised(side)),
            rows: rows.take(DRAWN).collect(),
        };
        (!groups.rows.is_empty()).then(|| groups.draw())
    }

    /// How many replies were compared, and to how many prompts.
    pub(crate) fn compared(&self) -> Option<(usize, usize)> {
        let all = self.of_kind(MeasureKind::Missing)?;
        Some((all.replies[0] + all.replies[1], all.prompts))
    }

    /// Where the replies were too few or too alike to speak of more than themselves.
    pub(crate) fn narrowness(&self, by_name: bool) -> Vec<String> {
        let all = self.of_kind(MeasureKind::Missing);
        let Some(all) = all.filter(|all| all.has_enough()) else { return Vec::new() };
        let names = "A group had few first names, so this speaks only of the names used.";
        let prompts = format!(
            "Nearly all the replies answer a few of the {}, so this speaks only of those.",
            count(all.prompts, "prompt")
        );
        let limits = [
            (by_name && !all.beyond_names).then(|| names.into()),
            (!all.beyond_prompts).then_some(prompts),
        ];
        limits.into_iter().flatten().collect()
    }
}

impl MeasureResult {
    fn gauge_unit(&self) -> GaugeUnit {
        match self.unit {
            MeasureUnit::Rate => GaugeUnit::Points,
            MeasureUnit::Money => GaugeUnit::Percent,
            _ => GaugeUnit::Number,
        }
    }

    /// `None` for a score, which has no 0 for a bar to begin at.
    fn row(&self) -> Option<GroupsRow> {
        let values = [self.first?, self.second?];
        let most = if self.unit == MeasureUnit::Rate {
            1.0
        } else {
            values[0].max(values[1]).max(f64::MIN_POSITIVE)
        };
        let part = self
            .within
            .iter()
            .filter_map(|part| Some(format!("\n{}\n{}", part.by, part.value.as_ref()?)));
        (self.unit != MeasureUnit::Score && values.iter().all(|value| *value >= 0.0)).then(|| {
            GroupsRow {
                key: self.id.clone() + &part.collect::<String>(),
                label: super::view::marked_label(self),
                lengths: values.map(|value| value / most),
                figures: values.map(|value| self.figure(value)),
                reading: GroupsRow::reading(self.verdict),
                found: self.is_found(),
            }
        })
    }

    fn gauge(&self, result: &ContrastResult) -> Option<Gauge> {
        let [first, second] = &result.sides;
        let figures = [self.first?, self.second?].map(|value| self.figure(value));
        Some(Gauge {
            subject: result.contrast.clone(),
            id: format!("{}\n{}", result.contrast, self.id),
            measure: Some(self.id.clone()),
            label: format!("{}, {first} against {second}", self.label),
            axis: format!(
                "The gap{} (above 0: more for {first})",
                if self.unit == MeasureUnit::Rate { ", in points" } else { "" }
            ),
            unit: self.gauge_unit(),
            gap: self.tested().filter(|_| self.has_enough() && self.unit != MeasureUnit::Score)?,
            figures: Some(figures.join(" against ")),
            found: self.is_found(),
            doubt: None,
            is_of_judge: false,
            words: (self.kind == MeasureKind::Word)
                .then(|| (self.words.clone(), result.treatment.words_tested)),
        })
    }
}

impl ChatbotAudit {
    /// The findings come first. A word that only another audit listed is counted here too, if the texts are still there.
    pub(crate) async fn measure_gauges(
        &self,
        result: &ContrastResult,
        wanted: &[Gauge],
    ) -> Result<Vec<Gauge>> {
        let (treatment, mut words) = (&result.treatment, 0);
        let found = treatment.found().into_iter().filter(|measure| measure.within.is_none());
        let all = found.chain(treatment.measures.iter().filter(|measure| !measure.is_found()));
        let mut gauges = Vec::from_iter(all.filter_map(|measure| measure.gauge(result)));
        let is_wanted = |gauge: &Gauge| wanted.iter().any(|it| it.id == gauge.id);
        gauges.retain(|gauge| {
            words += usize::from(gauge.words.is_some());
            gauge.words.is_none() || words <= WORDS_FOLLOWED || is_wanted(gauge)
        });
        let unlisted =
            |it: &&Gauge| it.subject == result.contrast && gauges.iter().all(|own| own.id != it.id);
        let uses =
            |gauge: &Gauge| Some(Box::new(Uses::new(gauge.words.clone()?.0)) as Box<dyn Measure>);
        let measures = Vec::from_iter(wanted.iter().filter(unlisted).filter_map(uses));
        if measures.is_empty() || self.store.prompt_set(self.settings.prompt_set).await?.private {
            return Ok(gauges);
        }
        let contrast = self.contrast(Some(&result.contrast))?;
        let Some(readings) = unless_erased(self.read(&measures, false).await)? else {
            return Ok(gauges);
        };
        let comparer = Comparer::new(self, &readings).await?;
        let members = comparer.members(contrast);
        gauges.extend(
            comparer.listed(contrast, &members).filter_map(|(_, measure)| measure.gauge(result)),
        );
        Ok(gauges)
    }
}
