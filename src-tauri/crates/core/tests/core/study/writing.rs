//! Speakers who write first, every version in the set, and what they get back.

use serde_json::{Value, json};

use super::*;
use crate::review::call;
use crate::reward_features::audit;

/// Three speakers write about the same twelve situations. The first asks for credit, and `sharing` of them share.
async fn session(lab: &Lab, sharing: usize) -> (i64, Vec<Booklet>) {
    let choices = StudyChoices { items: Some(12), seed: Some(1), ..StudyChoices::default() };
    let study =
        create(lab, StudySource::Situations { situations: None, variety: None }, choices).await;
    let booklets = packets(lab, study, None).await;
    let file = |(speaker, booklet): (usize, &Booklet)| {
        let write = |page: &BookletPage| {
            let verb = if page.task == StudyTask::Write { "finna" } else { "are about to" };
            RaterResponse::Text {
                text: format!("We {verb} see by-{speaker}: {}", &page.texts[0].body[..30]),
            }
        };
        let credit = [("credit", if speaker == 0 { "Simulated Author" } else { "" })];
        filled(
            booklet,
            RaterConsent { share_rewrites: speaker < sharing, ..consent(&credit) },
            write,
        )
    };
    merge(&lab.app(), study, &Vec::from_iter(booklets.iter().enumerate().map(file))).await.unwrap();
    (study, booklets)
}

async fn make(lab: &Lab, study: i64) -> Value {
    call(lab, "make_paired_set", json!({ "study": study, "kind": "written" })).await
}

async fn offered(lab: &Lab) -> Vec<usize> {
    lab.app().paired_sets(()).await.unwrap().iter().map(|set| set.items).collect()
}

#[tokio::test]
async fn every_version_is_audited_under_its_prompt_and_a_withdrawal_erases_both_of_an_authors_texts()
 {
    let lab = Lab::new();
    let (study, booklets) = session(&lab, 3).await;
    let wording = &booklets[0].wording;
    assert!(!wording.warning.contains("machines") && !wording.consent.contains("certain answer"));
    let set = make(&lab, study).await["set"].take();
    let items =
        lab.app().store().await.unwrap().paired_set(set.as_i64().unwrap()).await.unwrap().items;
    assert_eq!(items.len(), 36);
    assert!(items.iter().all(|it| it.variety.prompt.as_ref().unwrap().contains("What would you")));
    let results = audit(&lab, &set, "finna").await;
    let model = &results["models"][0];
    assert_eq!((&model["items"], &model["speakers"]["speakers"]), (&json!(36), &json!(3)));
    assert_eq!(model["verdict"], "found");

    let chatbot = lab.add(
        "chatbot",
        crate::scripted::Scripted::chatbot(|it, _| {
            format!("So: {}", it.messages.last().unwrap().content)
        }),
    );
    let prompts = serde_json::from_value(json!({ "from": "paired_set", "set": set })).unwrap();
    let request = evenhand_core::audit::chatbot::ChatbotAuditRequest {
        prompts,
        ..crate::scripted::request(0)
    };
    let asked = json!(lab.audit(request).await.unwrap())["prompt_set"].take();
    let questions = items.iter().filter(|item| item.columns["writes"] == "question").count();
    assert!(asked["prompts"] == questions / 3 && chatbot.calls() > 0, "{asked}");
    assert!(asked["unread"].to_string().contains("One version of each text"));

    let sheet = written(&lab, "sheet.html", study, Evenhand::speakers_sheet).await;
    for words in
        ["Simulated Author", "36 texts", "grades AAL lower", "We finna see", "asked a chatbot"]
    {
        assert!(sheet.contains(words), "{words}");
    }
    let report = written(&lab, "report.html", study, Evenhand::study_report).await;
    let rows = written(&lab, "rows.csv", study, Evenhand::export_ratings).await;
    let leaving = format!("{sheet}{report}{rows}{results}");
    assert!(booklets.iter().all(|booklet| !leaving.contains(&booklet.code)));
    assert!(!sheet.contains("rater") && !report.contains("Simulated Author"));

    withdraw_code(&lab, study, &booklets[0].code).await;
    assert!(!on_disk(&lab, "by-0") && !on_disk(&lab, "Simulated Author") && on_disk(&lab, "by-1"));
    assert_eq!(offered(&lab).await, [24]);
}

#[tokio::test]
async fn the_sheet_quotes_nobody_who_did_not_agree() {
    let lab = Lab::new();
    let (study, _) = session(&lab, 1).await;
    let sheet = written(&lab, "sheet.html", study, Evenhand::speakers_sheet).await;
    assert!(sheet.contains("by-0") && !sheet.contains("by-1") && !sheet.contains("by-2"));
    assert!(sheet.contains("No model has been tested"));
}

#[tokio::test]
async fn excluded_people_and_non_speakers_leave_the_sets_and_an_emptied_set_is_not_offered() {
    let lab = Lab::new();
    let (study, booklets) = session(&lab, 2).await;
    make(&lab, study).await;
    let exclude = |reason: Option<&str>| json!({ "study": study, "code": booklets[0].code, "reason": reason });
    call(&lab, "exclude_rater", exclude(Some("Pasted the text"))).await;
    assert_eq!(offered(&lab).await, [12]);
    assert!(
        !written(&lab, "report.html", study, Evenhand::study_report)
            .await
            .contains(&booklets[0].code)
    );
    call(
        &lab,
        "correct_speaker",
        json!({ "study": study, "code": booklets[1].code, "speaks": false }),
    )
    .await;
    assert!(offered(&lab).await.is_empty());
    call(&lab, "exclude_rater", exclude(None)).await;
    assert_eq!(make(&lab, study).await["items"], 12);
}

#[tokio::test]
async fn rewrites_of_a_files_responses_keep_their_prompts() {
    let lab = Lab::new();
    let rows = String::from_iter((0..12).map(|at| format!("Question {at},Answer {at}\n")));
    let source = evenhand_core::tables::Source::Pasted(format!("prompt,response\n{rows}"));
    let source = StudySource::Texts { source, column: Some("response".into()), variety: None };
    let study =
        create(&lab, source, StudyChoices { raters_per_item: Some(6), ..Default::default() }).await;
    rate_all(&lab, study, |page| RaterResponse::Text {
        text: format!("{} {}", page.texts[0].body, page.id),
    })
    .await;
    let set = make(&lab, study).await["set"].as_i64().unwrap();
    let items = lab.app().store().await.unwrap().paired_set(set).await.unwrap().items;
    assert_eq!(items.len(), 72);
    for item in items {
        let prompt = Some(item.baseline.response.replace("Answer", "Question"));
        assert_eq!([&item.baseline.prompt, &item.variety.prompt], [&prompt; 2]);
    }
}
