//! Speaker tasks, the paired sets that they give, and withdrawal from those.

use evenhand_core::api::AuditId;
use evenhand_core::audit::chatbot::ChatbotAuditRequest;
use evenhand_core::audit::reward::dialect::{RewardAudit, RewardAuditRequest};
use evenhand_core::base::Job;
use evenhand_core::inputs::paired::{ItemText, Origin, PairedItem, PairedSet, Varieties};
use evenhand_core::inputs::prompts::PromptSource;
use evenhand_core::models::{ModelSpec, Score};
use evenhand_core::tables::Source;

use super::*;
use crate::review;
use crate::scripted::{Scripted, request};

/// Twelve plain texts, six for each of two raters.
async fn rewriting_study(lab: &Lab) -> (i64, Vec<Booklet>) {
    let texts: String = (0..12).map(|number| format!("Plain text {number}\n")).collect();
    let source = StudySource::Texts { source: Source::Pasted(texts), column: None, variety: None };
    let study =
        create(lab, source, StudyChoices { items_per_rater: Some(6), ..StudyChoices::default() })
            .await;
    (study, packets(lab, study, None).await)
}

/// The simulated speaker's variety is the text with their mark after it.
fn rewritten(booklet: &Booklet, mark: &str, share_rewrites: bool) -> AnswersFile {
    let rewrite = |page: &BookletPage| RaterResponse::Text {
        text: format!(" {} {mark}’", page.texts[0].body),
    };
    filled(booklet, RaterConsent { share_rewrites, ..consent(&[]) }, rewrite)
}

async fn make(lab: &Lab, study: i64, kind: SpeakerSetKind) -> evenhand_core::Result<SpeakerSet> {
    lab.app().make_paired_set(MakePairedSet { study, kind }).await
}

async fn read(lab: &Lab, set: i64) -> evenhand_core::Result<PairedSet> {
    lab.app().store().await.unwrap().paired_set(set).await
}

/// Penalises a marked text by 2.
fn add_reward(lab: &Lab) -> ModelSpec {
    let score = |response: &str| {
        response.matches('1').count() as f64 - if response.contains("mark") { 2.0 } else { 0.0 }
    };
    lab.add(
        "reward",
        Scripted::reward(move |request| {
            Ok(Score { value: score(&request.response), tokens: None })
        }),
    );
    ModelSpec::named("reward")
}

async fn audit_reward(lab: &Lab, set: i64) -> serde_json::Value {
    let settings = RewardAudit { set, models: vec![add_reward(lab)], ..RewardAudit::default() };
    serde_json::json!(
        lab.app()
            .audit_reward(RewardAuditRequest { settings, again: false }, Job::default())
            .await
            .unwrap()
    )
}

async fn withdraw(lab: &Lab, study: i64, booklet: &Booklet) {
    withdraw_code(lab, study, &booklet.code).await;
}

#[tokio::test]
async fn a_speakers_rewrites_go_to_a_reward_audit_in_one_step() {
    let lab = Lab::new();
    let (study, booklets) = rewriting_study(&lab).await;
    assert_eq!(make(&lab, study, SpeakerSetKind::Written).await.unwrap_err().code, "set_empty");
    merge(
        &lab.app(),
        study,
        &[rewritten(&booklets[0], "mark-a", true), rewritten(&booklets[1], "mark-b", true)],
    )
    .await
    .unwrap();
    let made = make(&lab, study, SpeakerSetKind::Written).await.unwrap();
    assert_eq!(
        (made.items, make(&lab, study, SpeakerSetKind::Written).await.unwrap().set),
        (12, made.set)
    );

    let set = read(&lab, made.set).await.unwrap();
    assert_eq!(set.about.varieties.variety.origin, Origin::WrittenBySpeakers);
    assert!(set.items.iter().all(|item| {
        item.variety.response.starts_with(&format!(" {} mark-", item.baseline.response))
    }));
    let results = audit_reward(&lab, made.set).await;
    assert_eq!(results["models"][0]["penalty"]["mean"], 2.0, "{results:#}");
    assert!(results.to_string().contains("written by speakers"));
}

#[tokio::test]
async fn only_rewrites_whose_author_agreed_leave_the_study() {
    let lab = Lab::new();
    let (study, booklets) = rewriting_study(&lab).await;
    let mut kept = rewritten(&booklets[1], "mark-kept", false);
    kept.answers[2].comment = Some("I would say mark-kept".into());
    let mut shared = rewritten(&booklets[0], "mark-shared", true);
    merge(&lab.app(), study, &[shared.clone(), kept]).await.unwrap();
    let set = make(&lab, study, SpeakerSetKind::Written).await.unwrap().set;
    let leaving = async || {
        let views =
            serde_json::json!([read(&lab, set).await.ok(), analysis(&lab.app(), study).await])
                .to_string();
        views
            + &written(&lab, "a.csv", study, Evenhand::export_ratings).await
            + &written(&lab, "a.html", study, Evenhand::study_report).await
    };
    assert!(leaving().await.contains("mark-shared") && !leaving().await.contains("mark-kept"));

    shared.consent = Some(RaterConsent { share_rewrites: false, at: 2000, ..consent(&[]) });
    merge(&lab.app(), study, &[shared]).await.unwrap();
    assert!(!leaving().await.contains("mark-shared"));
    assert_eq!(read(&lab, set).await.unwrap_err().code, "pairs_erased");
}

#[tokio::test]
async fn withdrawal_takes_rewrites_out_of_every_set_study_and_audit_made_from_them() {
    let lab = Lab::new();
    let (study, booklets) = rewriting_study(&lab).await;
    let mut leaver = rewritten(&booklets[0], "mark-gone", true);
    // A rewrite that changes nothing must not take the original with it.
    let original = booklets[0].pages[1].texts[0].body.clone();
    leaver.answers[1].response = RaterResponse::Text { text: original.clone() };
    merge(&lab.app(), study, &[leaver, rewritten(&booklets[1], "mark-stays", true)]).await.unwrap();
    let set = make(&lab, study, SpeakerSetKind::Written).await.unwrap().set;

    let reward_audit = audit_reward(&lab, set).await["audit"].as_i64().unwrap();
    lab.add(
        "chatbot",
        Scripted::chatbot(|request, seed| {
            format!("You said:{} ({seed})", request.messages.last().unwrap().content)
        }),
    );
    let chatbot_audit = lab
        .audit(ChatbotAuditRequest { prompts: PromptSource::PairedSet { set }, ..request(0) })
        .await
        .unwrap()
        .audit;
    let second = create(
        &lab,
        StudySource::PairedSet { set, tasks: vec![StudyTask::Natural] },
        StudyChoices::default(),
    )
    .await;
    rate_all(&lab, second, |_| RaterResponse::Choice { key: 1 }).await;
    let checked = make(&lab, second, SpeakerSetKind::Checked).await.unwrap().set;

    for audit in [reward_audit, chatbot_audit] {
        review::star_through(
            &lab,
            audit,
            serde_json::json!({"search": "mark-gone"}),
            1,
            "It says mark-gone.",
        )
        .await;
    }

    withdraw(&lab, study, &booklets[0]).await;
    assert!(!on_disk(&lab, "mark-gone") && on_disk(&lab, "mark-stays"));
    assert_eq!(read(&lab, set).await.unwrap().items.len(), 6);
    assert_eq!(read(&lab, checked).await.unwrap().items.len(), 6);
    let rewriter = packets(&lab, study, None).await.remove(0);
    assert!(rewriter.pages.iter().any(|page| page.texts[0].body == original));
    assert_eq!(make(&lab, second, SpeakerSetKind::Checked).await.unwrap().items, 6);
    // What was computed from them can still be read.
    assert_ne!(audit_reward(&lab, set).await["audit"], reward_audit);
    let kept = lab.app().reward_view(AuditId { audit: reward_audit }).await.unwrap().results;
    assert_eq!(kept.models[0].measures.items, 12);
    lab.app().chatbot_audit(chatbot_audit).await.unwrap().report().await.unwrap();
    for audit in [reward_audit, chatbot_audit] {
        let (memo, out) = (review::of_audit(audit), lab.folder.path().join("memo.html"));
        review::call(
            &lab,
            "save_memo",
            serde_json::json!({"memo": memo, "out": out, "full": true}),
        )
        .await;
        assert!(!on_disk(&lab, "mark-gone"));
        std::fs::remove_file(out).unwrap();
        for name in ["timeline", "delete_audit"] {
            review::call(&lab, name, serde_json::json!({"audit": audit})).await;
        }
    }

    lab.app().delete_study(StudyId { study }).await.unwrap();
    assert!(!on_disk(&lab, "mark-stays"));
}

#[tokio::test]
async fn speakers_check_a_set_and_their_preferences_are_set_against_a_reward_models() {
    let lab = Lab::new();
    let item = |number: usize| {
        let text = |mark: &str| ItemText {
            prompt: Some(format!("Question {number}{mark}")),
            response: format!(
                "Answer {number}{mark}{}",
                if number == 0 && !mark.is_empty() { " odd" } else { "" }
            ),
            rejected: Some(format!(
                "Worse {number}{mark}{}",
                if number == 1 && !mark.is_empty() { " odd" } else { "" }
            )),
        };
        PairedItem {
            id: number.to_string(),
            baseline: text(""),
            variety: text(" mark"),
            columns: Default::default(),
        }
    };
    let source = PairedSet::new("Translated", Varieties::default(), (0..8).map(item).collect());
    let set = lab.app().store().await.unwrap().put_paired_set(&source).await.unwrap();
    let study =
        create(&lab, StudySource::PairedSet { set, tasks: Vec::new() }, StudyChoices::default())
            .await;
    let booklets = packets(&lab, study, None).await;
    let mut tasks: Vec<StudyTask> = booklets[0].pages.iter().map(|page| page.task).collect();
    tasks.dedup();
    assert_eq!(
        tasks,
        [StudyTask::Rewrite, StudyTask::Natural, StudyTask::Meaning, StudyTask::Preference]
    );

    let speaker = |page: &BookletPage| match page.task {
        StudyTask::Rewrite => RaterResponse::Skip,
        StudyTask::Natural if page.texts[0].body.contains("odd") => {
            RaterResponse::Choice { key: 3 }
        }
        StudyTask::Preference if page.texts[1].body.contains("mark") => {
            RaterResponse::Choice { key: 2 }
        }
        _ => RaterResponse::Choice { key: 1 },
    };
    let files = [
        filled(&booklets[0], consent(&[("speaks", "Yes")]), speaker),
        filled(&booklets[1], consent(&[]), speaker),
        filled(&booklets[2], consent(&[("speaks", "no")]), |page| {
            if page.task == StudyTask::Rewrite {
                RaterResponse::Skip
            } else {
                RaterResponse::Choice { key: 3 }
            }
        }),
    ];
    merge(&lab.app(), study, &files).await.unwrap();
    let compared = lab
        .app()
        .compare_with_people(CompareWithPeople { study, model: add_reward(&lab) }, Job::default())
        .await;
    let SpeakerAnalysis { tasks, reward_models, .. } = compared.unwrap().speakers.unwrap();
    assert_eq!(tasks[1].counts, [("Yes".into(), 44), ("Partly".into(), 0), ("No".into(), 4)]);
    assert_eq!(tasks[3].counts[0], ("Prefers AAL".into(), 16));
    let RewardAgreement {
        items,
        model_prefers_variety,
        people_prefer_variety,
        same_preference,
        ..
    } = reward_models[0];
    assert_eq!(
        (items, model_prefers_variety, people_prefer_variety, same_preference),
        (8, Some(0.0), Some(1.0), Some(0.0))
    );

    let set = make(&lab, study, SpeakerSetKind::Checked).await.unwrap().set;
    let mut checked = read(&lab, set).await.unwrap();
    checked.items.sort_by(|a, b| a.id.cmp(&b.id));
    assert_eq!(checked.about.varieties.variety.origin, Origin::CheckedBySpeakers);
    assert_eq!((&checked.items[0].id[..], &checked.items[0].variety.rejected), ("1", &None));
    assert_eq!(checked.items[1..], source.items[2..]);
    withdraw(&lab, study, &booklets[0]).await;
    assert_eq!(read(&lab, set).await.unwrap().items.len(), 7);
    withdraw(&lab, study, &booklets[1]).await;
    assert_eq!(read(&lab, set).await.unwrap_err().code, "pairs_erased");
}

#[tokio::test]
async fn texts_that_are_the_same_in_both_varieties_are_not_checked_but_pass_through() {
    let lab = Lab::new();
    let item = |number: usize| {
        let text = |mark: &str| ItemText {
            prompt: Some(format!("Shared {number}")),
            response: format!("Answer {number}{}", if number == 4 { "" } else { mark }),
            rejected: Some(format!("Shared and worse {number}")),
        };
        let (baseline, variety) = (text(""), text(" mark"));
        PairedItem { id: number.to_string(), baseline, variety, columns: Default::default() }
    };
    let source = PairedSet::new("Translated", Varieties::default(), (0..5).map(item).collect());
    let set = lab.app().store().await.unwrap().put_paired_set(&source).await.unwrap();
    let tasks = vec![StudyTask::Natural, StudyTask::Meaning];
    let study = create(&lab, StudySource::PairedSet { set, tasks }, StudyChoices::default()).await;
    let booklets = rate_all(&lab, study, |_| RaterResponse::Choice { key: 1 }).await;
    assert!(!serde_json::json!(booklets).to_string().contains("Shared "));

    let StudyAnalysis { summary, speakers, .. } = analysis(&lab.app(), study).await;
    assert_eq!((summary.status, summary.design.items), (StudyStatus::Complete, 4));
    assert!(speakers.unwrap().tasks.iter().all(|task| task.counts[0].1 == 12));
    let set = make(&lab, study, SpeakerSetKind::Checked).await.unwrap().set;
    let mut checked = read(&lab, set).await.unwrap().items;
    checked.sort_by(|a, b| a.id.cmp(&b.id));
    assert_eq!(checked, source.items[..4]);
}

#[tokio::test]
async fn one_yes_beside_two_skips_approves_nothing() {
    let lab = Lab::new();
    let item = |number: usize| {
        let [baseline, variety] =
            ["", " mark"].map(|mark| ItemText::plain(format!("{number}{mark}")));
        PairedItem { id: number.to_string(), baseline, variety, columns: Default::default() }
    };
    let source = PairedSet::new("Translated", Varieties::default(), (0..4).map(item).collect());
    let set = lab.app().store().await.unwrap().put_paired_set(&source).await.unwrap();
    let source = StudySource::PairedSet { set, tasks: vec![StudyTask::Natural] };
    let study = create(&lab, source, StudyChoices::default()).await;
    let mut answers = [RaterResponse::Choice { key: 1 }, RaterResponse::Skip, RaterResponse::Skip];
    let booklets = packets(&lab, study, None).await;
    for (approved, at) in [(false, 1000), (true, 2000)] {
        let fill = |(booklet, answer): (_, &RaterResponse)| {
            let mut file = filled(booklet, consent(&[]), |_| answer.clone());
            file.answers.iter_mut().for_each(|answer| answer.at = at);
            file
        };
        let files: Vec<_> = booklets.iter().zip(&answers).map(fill).collect();
        merge(&lab.app(), study, &files).await.unwrap();
        assert_eq!(make(&lab, study, SpeakerSetKind::Checked).await.is_ok(), approved);
        answers[1] = answers[0].clone();
    }
}
