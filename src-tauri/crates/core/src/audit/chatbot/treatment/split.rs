//! One measure by task, by gender, or by any column of an imported table.

use evenhand_error::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::compare::{BY_GENDER, BY_TASK, Comparer, Members, parts_by};
use super::correction::by_holm;
use super::result::MeasureResult;
use super::view;
use crate::audit::chatbot::audit::ChatbotAudit;
use crate::audit::chatbot::measures::{Measure, OwnMeasure, Uses, built_in};
use crate::base::{count, thousands};
use crate::document::TextTable;
use crate::document::charts::Chart;
use crate::inputs::contrast::Contrast;
use crate::inputs::prompts::LEAST_PRIVATE_PROMPTS;

const MOST_PARTS: usize = 100;

#[derive(Debug, Clone, Deserialize, TS)]
pub struct SplitMeasure {
    pub audit: i64,
    pub contrast: Option<String>,
    /// Its id.
    pub measure: String,
    /// One of the view's `splits`.
    pub by: String,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct MeasureSplit {
    pub parts: Vec<MeasureResult>,
    /// In the order of `parts`.
    pub table: TextTable,
    /// A region's key is its part's value.
    pub chart: Option<Chart>,
    pub notes: Vec<String>,
}

impl ChatbotAudit {
    /// What a measure can be split by.
    pub(crate) async fn splits(&self) -> Result<Vec<String>> {
        if self.store.prompt_set(self.settings.prompt_set).await?.forgotten {
            return Ok(Vec::new());
        }
        let places = self.store.prompt_places(self.settings.prompt_set).await?;
        let by_task = places.iter().any(|place| place.task.is_some()).then_some(BY_TASK);
        let by_gender = self
            .settings
            .contrasts
            .iter()
            .any(|contrast| contrast.cells.len() > 1)
            .then_some(BY_GENDER);
        let columns = self.columns().await?.into_keys();
        Ok(by_task.into_iter().chain(by_gender).map(String::from).chain(columns).collect())
    }

    /// The measure that reads the values with this id, which may be those of its presence.
    pub(crate) async fn measure_called(
        &self,
        contrast: &Contrast,
        id: &str,
    ) -> Result<Box<dyn Measure>> {
        let mut measures = built_in();
        measures.extend(OwnMeasure::all(&self.own_measures().await?)?);
        let is_it = |measure: &dyn Measure| {
            let about = measure.about();
            about.id == id || about.of_presence().is_some_and(|presence| presence.id == id)
        };
        if let Some(measure) = measures.into_iter().find(|measure| is_it(measure.as_ref())) {
            return Ok(measure);
        }
        let results = self.results().await?.contrasts.into_iter();
        let listed: Vec<MeasureResult> = results
            .filter(|result| result.contrast == contrast.id)
            .flat_map(|result| result.treatment.measures)
            .collect();
        match listed.iter().find(|word| word.id == id) {
            Some(word) => Ok(Box::new(Uses::new(word.words.clone()))),
            None => Err(Error::input(
                "measure_unknown",
                format!("Audit {} has no measure “{id}”.", self.id),
                format!(
                    "Choose from: {}.",
                    listed.iter().map(|measure| measure.id.as_str()).collect::<Vec<_>>().join(", ")
                ),
            )),
        }
    }

    /// `by` as the audit spells it, and the members under each of its values.
    pub(super) async fn parts(
        &self,
        comparer: &Comparer<'_>,
        contrast: &Contrast,
        by: &str,
    ) -> Result<(String, Vec<(String, Members)>)> {
        let (known, members) = (self.splits().await?, comparer.members(contrast));
        let exact = known.iter().find(|known| *known == by);
        let Some(by) =
            exact.or_else(|| known.iter().find(|known| known.eq_ignore_ascii_case(by.trim())))
        else {
            let next_step = match known.is_empty() {
                true => "Its prompts have no tasks. Sort them into tasks under Prompts, and audit that set.".into(),
                false => format!("Choose from: {}.", known.join(", ")),
            };
            return Err(Error::input(
                "column_unknown",
                format!("Audit {} cannot be split by “{by}”.", self.id),
                next_step,
            ));
        };
        let parts = match self.columns().await?.get(by) {
            Some(values) => {
                parts_by(&members, |(reply, _)| values.get(&comparer.readings.responses[*reply].id))
            }
            None => comparer.parts(contrast, &members, by),
        };
        Ok((by.clone(), parts.into_iter().collect()))
    }

    pub async fn split_measure(&self, request: &SplitMeasure) -> Result<MeasureSplit> {
        self.store.remembered_prompt_set(self.settings.prompt_set).await?;
        let contrast = self.contrast(request.contrast.as_deref())?;
        let readings =
            self.read(&[self.measure_called(contrast, &request.measure).await?], false).await?;
        let column = readings.column(&request.measure)?;
        let comparer = Comparer::new(self, &readings).await?;
        let (by, members) = self.parts(&comparer, contrast, &request.by).await?;
        let mut parts: Vec<MeasureResult> = members
            .iter()
            .map(|(value, part)| comparer.in_part(column, contrast, part, &by, value))
            .collect();
        let value = |part: &MeasureResult| part.within.as_ref().and_then(|part| part.value.clone());
        parts.retain(|part| part.first.is_some() && value(part).is_some());
        parts.sort_by_key(|part| std::cmp::Reverse(part.replies[0] + part.replies[1]));
        parts.truncate(MOST_PARTS);
        parts.sort_by_key(value);
        by_holm(parts.iter_mut(), 1.0);
        let results = self.results().await?;
        let (partial, in_doubt) = (results.partial, !results.doubts.is_empty());
        parts.iter_mut().for_each(|part| part.decide(partial, in_doubt));

        let mut notes = vec!["The correction covers these rows only. Each further split is another try, so take a finding here as a lead to follow up.".to_owned()];
        if members.len() > parts.len() {
            let why = match comparer.private {
                true => format!("under {LEAST_PRIVATE_PROMPTS} private prompts"),
                false => format!(
                    "no replies to compare, or are not among the {} largest",
                    thousands(MOST_PARTS)
                ),
            };
            notes.push(format!(
                "Not shown: {}, which have {why}.",
                count(members.len() - parts.len(), "value")
            ));
        }
        let label = |part: &MeasureResult| {
            format!("{} ({})", value(part).unwrap_or_default(), count(part.prompts, "prompt"))
        };
        let rows = parts.iter().map(|part| (value(part).unwrap_or_default(), label(part), part));
        let title = format!("{}, by {}", column.about.label, by.to_lowercase());
        Ok(MeasureSplit {
            table: view::table(&by, &contrast.sides, parts.iter().map(|part| (label(part), part))),
            chart: view::chart(&title, rows.collect(), &contrast.sides).transpose()?,
            notes,
            parts,
        })
    }
}
