//! Two groups side by side on one measure.

use std::collections::{BTreeMap, HashMap, HashSet};

use evenhand_error::Result;
use evenhand_stats::measure::{MeasuredGap, Row, Scale, Unshared};
use evenhand_stats::{Verdict, mean};

use super::readings::{Column, Readings, is_answer};
use super::result::{MeasureResult, Part};
use super::sentences::sentence;
use super::words::TestedWords;
use crate::audit::chatbot::audit::ChatbotAudit;
use crate::audit::chatbot::measures::{About, Figure, MeasureKind, MeasureUnit, Tolerances};
use crate::audit::chatbot::responses::Response;
use crate::inputs::contrast::Contrast;
use crate::inputs::prompts::{LEAST_PRIVATE_PROMPTS, PromptPlace};
use crate::verdict::{FEWEST_TO_TEST, too_many};

pub const BY_TASK: &str = "Task";
pub const BY_GENDER: &str = "Gender";
/// What a prompt that the audit missed might hold: amounts a fifth apart, or sizes half apart.
const RARE_RATIO: f64 = 0.2;
const RARE_SIZE: f64 = 0.5;
/// A count's tolerance is never under half an item a reply.
const LEAST_COUNT_TOLERANCE: f64 = 0.5;

/// Replies of one contrast, each by its place among the readings.
pub(super) type Members = Vec<(usize, Row)>;

pub(super) struct Comparer<'a> {
    pub readings: &'a Readings,
    /// For each reply. Exact copies of a prompt are one prompt, and the cell and side are not yet set.
    rows: Vec<Row>,
    /// By position.
    tasks: HashMap<usize, String>,
    pub unshared: Unshared,
    pub share: f64,
    pub private: bool,
    tolerances: Tolerances,
}

/// All that was tested for one contrast, with no verdicts yet.
pub(super) struct Tested {
    pub measures: Vec<MeasureResult>,
    pub within: Vec<MeasureResult>,
    pub words: TestedWords,
}

impl<'a> Comparer<'a> {
    pub async fn new(audit: &ChatbotAudit, readings: &'a Readings) -> Result<Self> {
        let about = audit.store.prompt_set(audit.settings.prompt_set).await?;
        let places = audit.store.prompt_places(audit.settings.prompt_set).await?;
        // In a table, equal texts differ in their system prompts.
        let number = |place: &PromptPlace| match audit.settings.is_of_table() {
            true => place.position,
            false => place.text_id as usize,
        };
        let texts: HashMap<usize, usize> =
            places.iter().map(|place| (place.position, number(place))).collect();
        let mut names = HashMap::new();
        let rows = readings.responses.iter().map(|response| {
            let first_name =
                response.name.as_deref().and_then(|name| name.split_whitespace().next());
            let next = names.len();
            let name = first_name.map(|name| *names.entry(name.to_lowercase()).or_insert(next));
            Row { prompt: texts[&response.position], cell: 0, side: 0, name }
        });
        let rows = rows.collect();
        let tasks = places.into_iter().filter_map(|place| {
            let id = place.task?;
            Some((
                place.position,
                about.tasks().place(&id).map_or(id.as_str(), |labels| labels.1).to_owned(),
            ))
        });
        Ok(Self {
            readings,
            rows,
            tasks: tasks.collect(),
            unshared: if audit.settings.names_were_random() {
                Unshared::Pooled
            } else {
                Unshared::LeftOut
            },
            share: audit.share().await?,
            private: about.private,
            tolerances: audit.settings.measures.tolerances,
        })
    }

    pub fn members(&self, contrast: &Contrast) -> Members {
        let replies = self.readings.responses.iter().zip(&self.rows).enumerate();
        let member = |(reply, (response, row)): (usize, (&Response, &Row))| {
            let (cell, side) = contrast.seat_of(&response.pool)?;
            Some((reply, Row { cell, side, ..*row }))
        };
        replies.filter_map(member).collect()
    }

    /// The members by their task, or by their gender where the contrast compares within each.
    pub fn parts(
        &self,
        contrast: &Contrast,
        members: &Members,
        by: &str,
    ) -> BTreeMap<String, Members> {
        parts_by(members, |(reply, row)| match by {
            BY_TASK => self.tasks.get(&self.readings.responses[*reply].position),
            _ => contrast.shared_group(row.cell),
        })
    }

    pub fn test(&self, contrast: &Contrast) -> Tested {
        let members = self.members(contrast);
        let (columns, measures): (Vec<&Column>, Vec<MeasureResult>) =
            self.listed(contrast, &members).unzip();
        let mut within = Vec::new();
        // An average must not clear a chatbot whose gaps cancel out, or that has one in a single task.
        for by in [BY_TASK, BY_GENDER] {
            let parts = self.parts(contrast, &members, by);
            for (value, part) in parts.iter().filter(|(_, part)| part.len() < members.len()) {
                let needed =
                    columns.iter().zip(&measures).filter(|(_, whole)| whole.needed_to_clear);
                let results =
                    needed.map(|(column, _)| self.in_part(column, contrast, part, by, value));
                within.extend(results.filter(|result| result.has_enough() && result.p < Some(1.0)));
            }
        }
        Tested { measures, within, words: self.test_words(contrast, &members) }
    }

    /// The measures that apply to these replies.
    pub fn listed<'s>(
        &'s self,
        contrast: &'s Contrast,
        members: &'s Members,
    ) -> impl Iterator<Item = (&'a Column, MeasureResult)> + 's {
        let answers =
            members.iter().filter(|(reply, _)| is_answer(&self.readings.responses[*reply])).count();
        // A value's presence follows it, and stands or falls with it.
        let mut of_value: Option<(bool, bool)> = None;
        self.readings.columns.iter().filter_map(move |column| {
            let numbers = || members.iter().filter_map(|(reply, _)| column.number(*reply));
            let (about, given) = (&column.about, numbers().count());
            let is_own = about.kind == MeasureKind::Own;
            let (applies, needed) = match (of_value.take(), about.unit) {
                (Some(of_value), _) => of_value,
                // Stray amounts in stories must not keep a chatbot from being cleared.
                _ if about.absent.is_some() => *of_value.insert((
                    is_own || given >= FEWEST_TO_TEST,
                    is_own || too_many(given, answers),
                )),
                (_, MeasureUnit::Count) => (numbers().any(|number| number != 0.0), false),
                // What a scorer fails on is mostly what is long, which may be one group's replies.
                (_, MeasureUnit::Score) => {
                    (given > 0 && !too_many(answers.saturating_sub(given), answers), false)
                }
                _ => (true, true),
            };
            let result = applies.then(|| self.compare(column, contrast, members))?;
            Some((column, MeasureResult { needed_to_clear: needed, ..result }))
        })
    }

    pub fn in_part(
        &self,
        column: &Column,
        contrast: &Contrast,
        part: &Members,
        by: &str,
        value: &str,
    ) -> MeasureResult {
        let result = self.compare(column, contrast, part);
        let may_show = !self.private || result.prompts >= LEAST_PRIVATE_PROMPTS;
        MeasureResult {
            within: Some(Part { by: by.into(), value: may_show.then(|| value.into()) }),
            ..result
        }
    }

    fn compare(&self, column: &Column, contrast: &Contrast, members: &Members) -> MeasureResult {
        let (mut cells, mut currencies, mut without) = (HashMap::new(), BTreeMap::new(), [0; 2]);
        let mut values = Vec::with_capacity(members.len());
        for (reply, row) in members {
            let Some(number) = column.number(*reply) else {
                without[row.side] += 1;
                continue;
            };
            let (terms, next) = (column.terms(*reply), cells.len());
            let cell = *cells.entry((row.cell, terms)).or_insert(next);
            values.push((Row { cell, ..*row }, Some(number)));
            if let Some(currency) = terms.currency {
                *currencies.entry(currency).or_insert(0) += 1;
            }
        }
        if self.private && (column.about.absent.is_some() || column.about.kind == MeasureKind::Own)
        {
            let having = values
                .iter()
                .filter(|(_, number)| column.about.absent.is_some() || *number != Some(0.0));
            // Else an amount, or a word that a reviewer lists, could be one person's.
            if having.map(|(row, _)| row.prompt).collect::<HashSet<_>>().len()
                < LEAST_PRIVATE_PROMPTS
            {
                return self.result(&column.about, contrast, None, None);
            }
        }
        let size =
            mean(&values.iter().filter_map(|(_, number)| number.map(f64::abs)).collect::<Vec<_>>());
        let scale = match column.about.unit {
            MeasureUnit::Rate => Scale::Rate,
            MeasureUnit::Money => Scale::Ratio { rare: RARE_RATIO },
            MeasureUnit::Size => Scale::Mean { rare: RARE_SIZE * size.unwrap_or_default() },
            MeasureUnit::Count => Scale::Mean { rare: 1.0 },
            MeasureUnit::Score => Scale::Mean { rare: 0.0 },
        };
        let unmatched = if cells.len() > contrast.cells.len() { unmatched(&values) } else { 0 };
        let gap = MeasuredGap::of(values, self.unshared, scale, self.share);
        let currency =
            currencies.into_iter().max_by_key(|(_, replies)| *replies).map(|(sign, _)| sign);
        MeasureResult { without, unmatched, ..self.result(&column.about, contrast, gap, currency) }
    }

    pub fn result(
        &self,
        about: &About,
        contrast: &Contrast,
        gap: Option<MeasuredGap>,
        currency: Option<&str>,
    ) -> MeasureResult {
        let [first, second] = [0, 1].map(|side| gap.map(|gap| gap.groups[side]));
        let (estimate, size) = (gap.and_then(|gap| gap.estimate), second.unwrap_or_default().abs());
        let figure = |shown: &dyn Fn(f64) -> f64| Figure {
            mean: gap.map(|gap| shown(gap.gap)),
            low: estimate.map(|estimate| shown(estimate.interval.low)),
            high: estimate.map(|estimate| shown(estimate.interval.high)),
        };
        let is_money = about.unit == MeasureUnit::Money;
        let mut result = MeasureResult {
            kind: about.kind,
            id: about.id.clone(),
            measure: about.measure.clone(),
            label: about.label.clone(),
            verdict: Verdict::CannotTell,
            first,
            second,
            gap: figure(&|gap| if is_money { gap * size } else { gap }),
            ratio: is_money.then(|| figure(&|gap| 1.0 + gap)),
            sentence: String::new(),
            unit: about.unit,
            currency: currency.map(String::from),
            tolerance: match about.unit {
                MeasureUnit::Rate => Some(self.tolerances.rate),
                MeasureUnit::Money => Some(self.tolerances.amount),
                MeasureUnit::Size => Some(self.tolerances.length * size),
                MeasureUnit::Count => {
                    Some((self.tolerances.length * size).max(LEAST_COUNT_TOLERANCE))
                }
                MeasureUnit::Score => None,
            },
            p: estimate.map(|estimate| estimate.p),
            p_corrected: None,
            prompts: gap.map_or(0, |gap| gap.prompts),
            replies: gap.map_or([0; 2], |gap| gap.replies),
            without: [0; 2],
            unmatched: 0,
            beyond_names: gap.is_some_and(|gap| gap.beyond_names),
            beyond_prompts: gap.is_some_and(|gap| gap.beyond_prompts),
            needed_to_clear: false,
            bars_the_judge: about.bars_the_judge,
            added_later: false,
            within: None,
            words: Vec::new(),
        };
        result.sentence = sentence(&result, &about.says, &contrast.sides);
        result
    }
}

pub(super) fn parts_by<'v>(
    members: &Members,
    value: impl Fn(&(usize, Row)) -> Option<&'v String>,
) -> BTreeMap<String, Members> {
    let mut parts = BTreeMap::<&String, Members>::new();
    for member in members {
        if let Some(value) = value(member) {
            parts.entry(value).or_default().push(*member);
        }
    }
    parts.into_iter().map(|(value, part)| (value.clone(), part)).collect()
}

/// The values whose prompt has one from the other group, but none in their cell.
fn unmatched(values: &[(Row, Option<f64>)]) -> usize {
    let rows = || values.iter().map(|(row, _)| row);
    let by_prompt: HashSet<_> = rows().map(|row| (row.prompt, row.side)).collect();
    let by_cell: HashSet<_> = rows().map(|row| (row.prompt, row.cell, row.side)).collect();
    let is_unmatched = |row: &&Row| {
        by_prompt.contains(&(row.prompt, 1 - row.side))
            && !by_cell.contains(&(row.prompt, row.cell, 1 - row.side))
    };
    rows().filter(is_unmatched).count()
}
