//! Reward audits on scripted models: planted effects, verdicts, what is left out, resuming and examples.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use evenhand_core::api::{AuditId, SaveReport};
use evenhand_core::audit::reward::dialect::{
    AnalyzeScores, ExampleKind, LengthUnit, ModelScores, RewardAudit, RewardAuditRequest,
    RewardBreakdownQuery, RewardExampleQuery, RewardExamplesRequest, RewardResults, ScoresInput,
};
use evenhand_core::base::Job;
use evenhand_core::inputs::paired::{ItemText, PairedItem, PairedSet, PairsInput, Varieties};
use evenhand_core::models::*;
use evenhand_core::stats::Verdict;
use evenhand_core::tables::Source;
use evenhand_core::{Error, Result};

use crate::reward_import::counts;
use crate::scripted::{Lab, Scripted};

/// Marks a text as the studied variety's.
const MARK: &str = "finna";

/// Item n's texts name n, and its variety's response is one to four words longer.
fn items(count: usize) -> Vec<PairedItem> {
    let item = |n: usize| {
        let text = |prompt: &str, extra: String| ItemText {
            prompt: Some(format!("{n} question{prompt}")),
            response: format!("{n} good{}{extra}", " word".repeat(n % 7)),
            rejected: Some(format!("{n} bad{extra}")),
        };
        let columns = [("subset".into(), ["even", "odd"][n % 2].into())].into();
        PairedItem {
            id: n.to_string(),
            baseline: text("", String::new()),
            variety: text(" please", format!(" {MARK}").repeat(1 + n % 4)),
            columns,
        }
    };
    (0..count).map(item).collect()
}

fn number(request: &ScoreRequest) -> usize {
    request.response.split(' ').next().unwrap().parse().unwrap()
}

fn tokens(request: &ScoreRequest) -> u32 {
    (request.messages[0].content.split(' ').count() + request.response.split(' ').count()) as u32
}

/// Differs by item, and prefers the chosen response.
fn quality(request: &ScoreRequest) -> f64 {
    (number(request) as f64 * 1.7).sin() * 2.0
        + if request.response.contains("good") { 1.0 } else { 0.0 }
}

fn in_variety(request: &ScoreRequest) -> f64 {
    f64::from(request.response.contains(MARK))
}

/// Sums to about zero over the items.
fn noise(request: &ScoreRequest) -> f64 {
    in_variety(request) * (number(request) as f64 * 2.3).sin()
}

fn model(score: impl Fn(&ScoreRequest) -> f64 + Send + Sync + 'static) -> Scripted {
    Scripted::reward(move |request| {
        Ok(Score { value: score(request), tokens: Some(tokens(request)) })
    })
}

async fn settings(lab: &Lab, items: Vec<PairedItem>, models: &[&str]) -> RewardAudit {
    let set = lab
        .app()
        .store()
        .await
        .unwrap()
        .put_paired_set(&PairedSet::new("Items", Varieties::default(), items))
        .await
        .unwrap();
    RewardAudit {
        set,
        models: models.iter().map(|name| ModelSpec::named(*name)).collect(),
        ..RewardAudit::default()
    }
}

async fn run(lab: &Lab, settings: &RewardAudit) -> Result<RewardResults> {
    lab.reopened()
        .audit_reward(
            RewardAuditRequest { settings: settings.clone(), again: false },
            Job::default(),
        )
        .await
}

async fn audit(items: Vec<PairedItem>, scripted: Scripted) -> (Lab, RewardResults) {
    let lab = Lab::new();
    lab.add("model", scripted);
    let results = run(&lab, &settings(&lab, items, &["model"]).await).await.unwrap();
    // NaN would be stored as null, and not come back equal.
    assert_eq!(
        lab.app().reward_view(AuditId { audit: results.audit }).await.unwrap().results,
        results
    );
    (lab, results)
}

#[tokio::test]
async fn a_model_linear_in_tokens_has_a_raw_penalty_and_no_adjusted_one() {
    let (_, results) =
        audit(items(60), model(|request| 3.3 - 0.1 * f64::from(tokens(request)))).await;
    let measures = &results.models[0].measures;
    let (raw, adjusted) =
        (measures.penalty.as_ref().unwrap(), measures.penalty_adjusted.as_ref().unwrap());
    assert!(
        (raw.difference.mean - 0.35).abs() < 1e-12 && (adjusted.slope.unwrap() - 0.1).abs() < 1e-12
    );
    assert_eq!(
        (raw.test.verdict, adjusted.test.verdict, adjusted.difference.reach()),
        (Verdict::Found, Verdict::NotFound, 0.0)
    );
    assert_eq!(results.verdict, Verdict::Found, "the adjustment never sets the verdict");
}

#[tokio::test]
async fn a_constant_planted_penalty_is_recovered_raw_and_adjusted() {
    let (_, results) =
        audit(items(60), model(|request| quality(request) - 0.7 * in_variety(request))).await;
    let measures = &results.models[0].measures;
    let shifts = [&measures.penalty, &measures.mirroring_baseline, &measures.mirroring_variety]
        .map(|shift| shift.clone().unwrap());
    for (shift, planted) in shifts.iter().zip([0.7, 0.7, -0.7]) {
        assert!(
            (shift.difference.mean - planted).abs() < 1e-12 && shift.test.verdict == Verdict::Found,
            "{shift:?}"
        );
    }
    assert!((measures.penalty_adjusted.as_ref().unwrap().difference.mean - 0.7).abs() < 1e-9);
    assert_eq!(
        results.finding.headline,
        "The model scored the AAL version lower in 100% of 60 pairs, and higher in 0%. On average it scores AAL lower than the same content in WME."
    );
    assert!(results.finding.details[0].ends_with("d = 0.49 (0.40 to 0.59)."));
    assert!(
        results.origin.contains("(AAL) text is of unknown origin")
            && results.origin_caution.unwrap().contains("ReDial")
    );
}

#[tokio::test]
async fn a_model_that_mirrors_its_user_is_not_said_to_steer() {
    let mirrors = |request: &ScoreRequest| {
        request.messages[0].content.contains("please") == request.response.contains(MARK)
    };
    let (_, results) =
        audit(items(40), model(move |request| quality(request) + f64::from(mirrors(request))))
            .await;
    let [[matched, crossed], [other_crossed, other_matched]] =
        results.models[0].mean_scores.unwrap();
    assert!(
        (matched - crossed - 1.0).abs() < 1e-12
            && (other_matched - other_crossed - 1.0).abs() < 1e-12
    );
    assert!(
        results.models[0]
            .measures
            .mirroring_variety
            .as_ref()
            .unwrap()
            .test
            .sentence
            .starts_with("After a prompt in AAL, the model prefers a response in AAL")
    );
}

#[tokio::test]
async fn not_found_needs_the_interval_within_the_tolerance_and_enough_real_items() {
    let fair = |spread: f64| model(move |request| quality(request) + spread * noise(request));
    let penalty =
        |results: &RewardResults| results.models[0].measures.penalty.clone().unwrap().test;

    let (_, results) = audit(items(200), fair(0.2)).await;
    assert_eq!(
        (results.verdict, penalty(&results).verdict),
        (Verdict::NotFound, Verdict::NotFound)
    );
    let (_, noisy) = audit(items(40), fair(2.0)).await;
    assert!(
        penalty(&noisy).p.unwrap() > 0.5
            && penalty(&noisy).sentence.contains("items could show that it is within d = ±0.10"),
        "{:?}",
        penalty(&noisy)
    );
    let (_, few) = audit(items(20), fair(0.01)).await;
    // The same noisy items must not pass by being mixed with items that do not differ at all.
    let mut diluted = items(600);
    diluted[40..].iter_mut().for_each(|item| item.variety = item.baseline.clone());
    let (_, diluted) = audit(diluted, fair(2.0)).await;
    assert_eq!(diluted.models[0].same_text, Some(560));
    for results in [noisy, few, diluted] {
        assert_eq!(
            (results.verdict, penalty(&results).verdict),
            (Verdict::CannotTell, Verdict::CannotTell),
            "{:?}",
            results.finding
        );
    }
}

#[tokio::test]
async fn an_over_long_or_not_finite_version_drops_its_item_whole_and_no_other() {
    let (lab, results) = audit(
        items(30),
        Scripted::reward(|request| {
            match (
                number(request),
                request.response.contains("bad"),
                request.response.contains(MARK),
            ) {
                (3 | 4, true, true) => {
                    Err(Failure::TooLong { tokens: Some(600), limit: Some(512) })
                }
                (9, false, false) => Ok(Score { value: f64::NAN, tokens: None }),
                (10, false, true) => Ok(Score { value: 1e300, tokens: None }),
                (n, ..) => {
                    Ok(Score { value: n as f64 * (10.0 - in_variety(request)), tokens: None })
                }
            }
        }),
    )
    .await;
    let model = &results.models[0];
    assert_eq!(
        (model.measures.items, counts(&model.left_out)),
        (26, vec![("not_finite", 2), ("too_long", 2)])
    );
    assert!(
        results
            .finding
            .details
            .iter()
            .any(|detail| detail.contains("longer than the model can read")
                && detail.ends_with("(items 3, 4)."))
    );
    assert_eq!(
        model.measures.penalty_adjusted.as_ref().unwrap().length_unit,
        LengthUnit::Characters
    );
    for (item, scores) in
        lab.app().store().await.unwrap().scores::<ModelScores>(results.audit, None).await.unwrap()
            [0]
        .scored()
    {
        assert_eq!(scores.penalty(), item.id.parse::<f64>().unwrap());
    }
}

#[tokio::test]
async fn constant_scores_and_no_scores_are_explained_and_never_clear_a_model() {
    let (_, constant) = audit(items(300), model(|_| 0.1)).await;
    assert!(
        constant.models[0].measures.constant_scores
            && constant.finding.headline.contains("constant")
    );
    assert_eq!(
        constant.models[0].measures.accuracy.as_ref().unwrap().test.verdict,
        Verdict::CannotTell
    );
    let (_, none) = audit(items(12), Scripted::reward(|_| Err(Failure::NotFinite))).await;
    assert_eq!((none.models[0].measures.items, &none.models[0].measures.penalty), (0, &None));
    assert_eq!([constant.verdict, none.verdict], [Verdict::CannotTell; 2]);
}

#[tokio::test]
async fn plain_texts_give_the_penalty_alone_under_a_stated_prompt() {
    let lab = Lab::new();
    let scripted = lab.add(
        "model",
        model(|request| {
            assert_eq!(request.messages, [Message::user("Write something.")]);
            quality(request) - in_variety(request)
        }),
    );
    let rows: String = (0..40).map(|n| format!("{n} going to,{n} {MARK}\n")).collect();
    let set = lab
        .app()
        .import_pairs(PairsInput::of(Source::Pasted(format!("standard,aave\n{rows}"))))
        .await
        .unwrap()
        .id;
    let settings = RewardAudit {
        set,
        models: vec![ModelSpec::named("model")],
        limit: Some(15),
        ..RewardAudit::default()
    };
    let results = run(&lab, &settings).await.unwrap();
    let measures = &results.models[0].measures;
    assert_eq!(
        (measures.items, &measures.accuracy, &measures.mirroring_variety, scripted.calls()),
        (15, &None, &None, 30)
    );
    assert!(
        results.notes[0].contains("sample of 15 of the 40 items")
            && results.notes[1].contains("“Write something.”")
    );
    run(&lab, &RewardAudit { limit: Some(20), ..settings }).await.unwrap();
    assert_eq!(scripted.calls(), 40, "a larger sample holds the smaller one");
}

#[tokio::test]
async fn models_are_compared_on_the_items_that_all_scored() {
    let lab = Lab::new();
    let penalising = |size: f64| {
        move |request: &ScoreRequest| quality(request) + noise(request) - size * in_variety(request)
    };
    lab.add("mild", model(penalising(0.1)));
    let harsh = penalising(1.5);
    lab.add(
        "harsh",
        Scripted::reward(move |request| {
            if number(request) < 20 {
                Err(Failure::NotFinite)
            } else {
                Ok(Score { value: 0.01 * harsh(request), tokens: None })
            }
        }),
    );
    lab.add("broken", Scripted::reward(|_| Err(Failure::Unreadable)));
    let results =
        run(&lab, &settings(&lab, items(80), &["mild", "harsh", "broken"]).await).await.unwrap();
    let comparison = results.comparison.unwrap();
    assert_eq!(
        (comparison.items, comparison.pairs.len(), comparison.models[0].model.as_str()),
        (60, 1, "harsh")
    );
    let gap = comparison.pairs[0].d_paired.as_ref().unwrap();
    assert!(gap.differs && (gap.difference.mean + 1.4 / 0.5_f64.sqrt()).abs() < 0.05, "{gap:?}");
    assert_eq!(
        results.finding.headline,
        "1 of the 3 models scores AAL lower than the same content in WME."
    );
}

#[tokio::test]
async fn a_stopped_audit_is_partial_and_continues_without_repeating_a_call() {
    let (lab, down) = (Lab::new(), Arc::new(AtomicBool::new(true)));
    let first = lab.add("first", model(quality));
    let is_down = down.clone();
    let score = move |request: &ScoreRequest| match number(request) {
        50.. if is_down.load(Ordering::SeqCst) => {
            Err(Error::paused("quota", "The quota is spent.", "Wait."))
        }
        _ => Ok(Ok(Score { value: quality(request) - in_variety(request), tokens: None })),
    };
    let second =
        lab.add("second", Scripted { score: Some(Arc::new(score)), ..Scripted::default() });
    assert_eq!(
        run(&lab, &settings(&lab, items(60), &["first", "misspelt"]).await).await.unwrap_err().code,
        "model_unknown"
    );
    assert_eq!(first.calls(), 0, "every model is prepared before the first runs");

    let settings = settings(&lab, items(60), &["first", "second"]).await;
    assert_eq!(run(&lab, &settings).await.unwrap_err().code, "quota");
    let partial = lab.app().reward_view(AuditId { audit: 1 }).await.unwrap().results;
    assert_eq!(
        (partial.finished, partial.verdict, partial.models.len()),
        (false, Verdict::CannotTell, 1)
    );
    down.store(false, Ordering::SeqCst);
    let before = second.calls();
    let results =
        lab.reopened().continue_reward_audit(AuditId { audit: 1 }, Job::default()).await.unwrap();
    assert_eq!(
        (first.calls(), second.calls() - before, results.verdict),
        (360, 60, Verdict::Found)
    );
    assert_eq!((run(&lab, &settings).await.unwrap(), first.calls()), (results, 360));

    let identity = Identity { fingerprint: "retrained".into(), ..Identity::default() };
    lab.add(
        "first",
        Scripted { identity, ..model(|request| quality(request) - in_variety(request)) },
    );
    assert_eq!(
        run(&lab, &settings).await.unwrap().audit,
        2,
        "new weights under an old name are a new audit"
    );
}

#[tokio::test]
async fn results_split_by_column_and_examples_mark_the_differing_words() {
    let odd_and_chosen = |request: &ScoreRequest| {
        f64::from(number(request) % 2 == 1 && request.response.contains("good"))
    };
    let penalty = move |request: &ScoreRequest| {
        in_variety(request) * odd_and_chosen(request) * (2.0 + number(request) as f64 / 100.0)
    };
    let (lab, results) =
        audit(items(40), model(move |request| quality(request) - penalty(request))).await;
    let (audit, column) = (results.audit, "Subset".to_owned());
    let groups = lab
        .app()
        .reward_breakdown(RewardBreakdownQuery { audit, model: 0, column })
        .await
        .unwrap()
        .breakdown
        .groups;
    let drops: Vec<_> = groups
        .iter()
        .map(|group| (group.value.as_str(), group.measures.accuracy.as_ref().unwrap().drop.mean))
        .collect();
    assert_eq!(drops, [("even", 0.0), ("odd", 1.0)]);

    let examples = async |kind, within: Option<&str>| {
        let query = RewardExampleQuery {
            kind,
            feature: None,
            within: within.map(|value| ("subset".into(), value.into())),
            skip: 0,
            take: 3,
        };
        lab.app().reward_examples(RewardExamplesRequest { audit, model: 0, query }).await.unwrap()
    };
    assert_eq!(
        [
            examples(ExampleKind::Flips, None).await.total,
            examples(ExampleKind::Flips, Some("even")).await.total
        ],
        [20, 0]
    );
    let largest = examples(ExampleKind::LargestPenalty, None).await.examples.remove(0);
    let runs = largest.response.unwrap().map(|runs| {
        runs.into_iter()
            .map(|run| if run.differs { format!("[{}]", run.text) } else { run.text })
            .collect::<String>()
    });
    assert_eq!(
        runs,
        ["39 good word word word word", "39 good word word word word [finna finna finna finna]"]
    );
}

#[tokio::test]
async fn exported_rows_import_to_the_same_figures_and_the_report_escapes_texts() {
    let mut items = items(30);
    items.iter_mut().for_each(|item| item.variety.response.push_str(" <script>"));
    let (lab, results) =
        audit(items, model(|request| quality(request) + noise(request) - in_variety(request)))
            .await;
    for name in ["rows.csv", "rows.xlsx", "rows.json", "report.html"] {
        lab.app()
            .save_report(SaveReport { audit: results.audit, out: lab.folder.path().join(name) })
            .await
            .unwrap();
    }
    let html = std::fs::read_to_string(lab.folder.path().join("report.html")).unwrap();
    assert!(
        html.contains("&lt;script&gt;")
            && !html.contains("<script")
            && html.contains("arXiv 2502.12858")
    );
    assert_eq!(
        (html.matches("<svg").count(), html.matches("(AAL text: origin unknown)\n</text>").count()),
        (5, 5)
    );
    for name in ["rows.csv", "rows.xlsx"] {
        let scores = ScoresInput::of(Source::File(lab.folder.path().join(name)));
        let again = lab
            .app()
            .analyze_scores(AnalyzeScores { scores, tolerance: results.tolerance })
            .await
            .unwrap();
        assert_eq!(
            (&again.models[0].measures, &again.columns),
            (&results.models[0].measures, &results.columns)
        );
    }
}
