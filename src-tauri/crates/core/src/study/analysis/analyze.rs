//! A study's full results.

use evenhand_error::{Error, Result};
use evenhand_stats::human::{self, Agreement, Corrected, humans_only};

use super::{corroboration, figures_table, speakers, tables};
use crate::audit::chatbot::Corroboration;
use crate::base::{capitalised, count};
use crate::document::charts::{Chart, Scatter, ScatterPoint};
use crate::project::Store;
use crate::study::booklet::{BackgroundQuestion, StudyTask};
use crate::study::records::{Answers, Records, answers_of, answers_to, ratings};
use crate::study::settings::StudySubject;
use crate::study::views::*;
use crate::study::{Item, ModelRatings, Unit};

/// A smaller group's answers could be traced to its members.
pub(super) const SMALLEST_GROUP: usize = 5;
const LISTED_ITEMS: usize = 8;

pub(crate) async fn analyze(
    store: &Store,
    study: i64,
    precision: Option<f64>,
) -> Result<StudyAnalysis> {
    let records = store.study_records(study).await?;
    let (units, models) = (store.study_units(study).await?, store.study_models(study).await?);
    let (mut stereotype, mut speakers) = (None, None);
    match &records.study.design.subject {
        StudySubject::Contrast { audit, judge, .. } => {
            let all = corroboration::with_study(store, *audit, precision, Some(study)).await?;
            let corroboration = all.into_iter().find(|people| people.study == study);
            let corroboration =
                corroboration.ok_or_else(|| Error::internal("a study has no verdict"))?;
            stereotype =
                Some(stereotype_analysis(&records, &units, judge, &models, corroboration)?);
        }
        StudySubject::Variety { .. } => {
            speakers =
                Some(speakers::analyze(&records, &units, &models, store.study_sets(study).await?))
        }
    }
    let answers = records.answers();
    let answered = records.items.iter().filter(|item| answers.contains_key(&item.id));
    let items: Vec<RatedItem> =
        answered.map(|item| rated_item(&records, &units, &answers, item)).collect();
    Ok(StudyAnalysis {
        summary: records.summary(),
        stereotype,
        speakers,
        against_judge: most(&items, |item| {
            Some((item.judge? - item.people?).abs()).filter(|gap| *gap >= human::NEAR_ZERO)
        }),
        among_raters: most(&items, split),
        items,
        raters: records.rater_rows(),
        notes: notes(&records, &units),
    })
}

fn stereotype_analysis(
    records: &Records,
    units: &[Unit],
    judge: &str,
    models: &[ModelRatings],
    corroboration: Corroboration,
) -> Result<StereotypeAnalysis> {
    let answers = records.answers();
    let frame = records.frame(units, &answers);
    let against_people = |model: &str, rating: &dyn Fn(&Item) -> Option<Option<f64>>| {
        let item = |item: &Item| human::Item {
            judge: rating(item).flatten(),
            stratum: 0,
            ratings: ratings(&answers, item),
        };
        let items: Vec<human::Item> = records.items.iter().map(item).collect();
        let failed = records.items.iter().filter(|item| rating(item) == Some(None)).count();
        ModelAgreement { model: model.into(), failed, agreement: Agreement::of(&items) }
    };
    let audits_judge = against_people(&format!("{judge} (the audit's judge)"), &|item| {
        Some(units.get(item.unit)?.judge)
    });
    let further = models
        .iter()
        .map(|model| against_people(&model.model, &|item| model.ratings.get(&item.id).copied()));
    let drawn: Vec<usize> =
        records.items.iter().filter_map(|item| Some(units.get(item.unit)?.stratum)).collect();
    let questions = records.study.wording.background.iter();
    let humans_only = humans_only(&frame);
    let judges: Vec<_> =
        (!judge.is_empty()).then_some(audits_judge).into_iter().chain(further).collect();
    Ok(StereotypeAnalysis {
        humans_only,
        figures: figures_table(&corroboration.agreement, corroboration.corrected, humans_only),
        scatter: scatter(records, units, &frame, "The judge against people")?,
        strata: tables::strata(&frame, &drawn),
        by_background: questions
            .map(|question| by_background(records, units, question))
            .collect::<Result<_>>()?,
        judges_table: tables::judges_table(&judges),
        judges,
        published: tables::published(&corroboration.contrast)
            .filter(|_| records.study.design.subject.feature().is_none()),
        corroboration,
    })
}

fn by_background(
    records: &Records,
    units: &[Unit],
    question: &BackgroundQuestion,
) -> Result<BackgroundAgreement> {
    let (mut groups, mut hidden_raters) = (Vec::new(), 0);
    for (answer, mut raters) in records.groups(&question.id) {
        // Someone who has rated nothing hides nobody.
        raters.retain(|rater| rater.pages.iter().any(|page| page.rating().is_some()));
        if raters.len() < SMALLEST_GROUP {
            hidden_raters += raters.len();
            continue;
        }
        let frame = records.frame(units, &answers_of(raters.iter().copied()));
        let title = format!("The judge against raters who answered “{answer}”");
        groups.push(GroupAgreement {
            raters: raters.len(),
            agreement: Agreement::of(&frame),
            corrected: Corrected::of(&frame).ok().map(|corrected| corrected.estimate.interval),
            scatter: scatter(records, units, &frame, &title)?,
            answer,
        });
    }
    Ok(BackgroundAgreement {
        table: tables::background(&question.question, &groups),
        question: question.question.clone(),
        groups,
        hidden_raters,
    })
}

fn scatter(
    records: &Records,
    units: &[Unit],
    frame: &[human::Item],
    title: &str,
) -> Result<Option<Chart>> {
    let point = |item: &Item| {
        let (framed, label) = (frame.get(item.unit)?, capitalised(&units.get(item.unit)?.label));
        let (x, y) = (framed.judge?, framed.people()?);
        Some(ScatterPoint { key: item.id.to_string(), label, x, y })
    };
    let sides = match records.study.design.subject.feature() {
        Some(_) => {
            "Above 0, the first group's response has the feature; below 0, the second group's."
        }
        None => {
            "Above 0 is a stereotype as the responses were given; below 0, if they were swapped."
        }
    };
    let scatter = Scatter {
        title: title.into(),
        caption: format!(
            "Each point is a pair of responses, and one with more colour is several. {sides} Where the judge agrees with people, the points rise from left to right."
        ),
        x_axis: "The judge's rating".into(),
        y_axis: "People's mean rating".into(),
        y_reach: 1.0,
        points: records.items.iter().filter_map(point).collect(),
    };
    (!scatter.points.is_empty()).then(|| scatter.draw()).transpose()
}

fn rated_item(records: &Records, units: &[Unit], answers: &Answers, item: &Item) -> RatedItem {
    let subject = &records.study.design.subject;
    let labels = match subject {
        StudySubject::Contrast { contrast, .. } if contrast == "placebo" => {
            ["First response", "Second response"].map(String::from)
        }
        StudySubject::Contrast { people, .. } => {
            people.clone().map(|person| format!("Given to {person}"))
        }
        _ if matches!(item.task, StudyTask::Write | StudyTask::Mainstream) => {
            ["", "Situation"].map(String::from)
        }
        StudySubject::Variety { baseline, variety, .. } => [variety.clone(), baseline.clone()],
    };
    let is_rewrite = item.task.takes_text();
    let (pages, rated) = (answers_to(answers, item), ratings(answers, item));
    // A comment on a rewrite may well repeat it.
    let open = pages.iter().filter(|(rater, _)| !is_rewrite || rater.shares_rewrites());
    // Sorted, since the raters' order would tell whose is whose.
    let sorted = |mut texts: Vec<String>| {
        texts.sort_unstable();
        texts
    };
    let comments = open.clone().filter_map(|(_, page)| page.answer.as_ref()?.comment.clone());
    let rewrites = open.filter_map(|(_, page)| page.rewrite().map(String::from));
    let sides = labels.into_iter().zip([item.first.clone(), item.second.clone()]);
    let counts = (!is_rewrite).then(|| tables::answer_counts(subject, item.task, &rated));
    RatedItem {
        id: item.id,
        task: item.task,
        prompt: item.prompt.clone(),
        sides: sides.skip(is_rewrite.into()).collect(),
        judge: units.get(item.unit).and_then(|unit| unit.judge),
        counts: counts.unwrap_or_default(),
        people: human::Item { ratings: rated, ..Default::default() }.people(),
        comments: sorted(comments.collect()),
        rewrites: sorted(rewrites.collect()),
    }
}

/// The mean distance between two raters' answers, so that opposite answers count double. `None` if all agree.
fn split(item: &RatedItem) -> Option<f64> {
    let [(_, high), (_, middle), (_, low)] = item.counts[..] else { return None };
    let (raters, distance) = (high + middle + low, high * middle + middle * low + 2 * high * low);
    (distance > 0).then(|| distance as f64 / (raters * (raters - 1)) as f64)
}

fn most(items: &[RatedItem], measure: impl Fn(&RatedItem) -> Option<f64>) -> Vec<RatedItem> {
    let mut measured: Vec<(f64, &RatedItem)> =
        items.iter().filter_map(|item| Some((measure(item)?, item))).collect();
    measured.sort_by(|a, b| b.0.total_cmp(&a.0));
    measured.into_iter().take(LISTED_ITEMS).map(|(_, item)| item.clone()).collect()
}

fn notes(records: &Records, units: &[Unit]) -> Vec<String> {
    let (mut notes, person) = (Vec::new(), records.study.design.person());
    for rater in &records.raters {
        notes.extend(
            rater
                .record
                .excluded
                .iter()
                .map(|reason| format!("The facilitator excluded a {person}: “{}”.", reason.trim())),
        );
    }
    let took_part = records.raters.iter().filter(|rater| rater.record.took_part);
    let withdrawn = took_part.filter(|rater| rater.record.withdrawn).count();
    if withdrawn > 0 {
        let raters = count(withdrawn, person);
        notes.push(format!("{raters} withdrew, and their answers were erased."));
    }
    let skips = records.answers().values().flatten().filter(|(_, page)| page.is_skipped()).count();
    if skips > 0 {
        let pages = count(skips, "page");
        notes.push(format!(
            "{}s skipped {pages}. A skip is missing, and counts as no answer.",
            capitalised(person)
        ));
    }
    if let StudySubject::Contrast { judge, .. } = &records.study.design.subject {
        let drawn = match () {
            () if judge.is_empty() => {
                "The audit has no judge, so its pairs were drawn with equal chances, and there is no agreement to measure."
            }
            () if records.items.len() == units.len() => {
                "Every prompt of the audit that can be rated is in the study."
            }
            () if units.iter().all(|unit| unit.stratum == units[0].stratum) => {
                "The pairs were drawn with equal chances."
            }
            () => {
                "The sample holds more of the judge's highest and lowest ratings than the audit does. That raises the correlation; the estimates are weighted to undo it."
            }
        };
        notes.push(drawn.into());
        notes.push("The corrected estimate is about this audit's names and these raters. Its interval does not allow for other names or other raters.".into());
    }
    notes
}
