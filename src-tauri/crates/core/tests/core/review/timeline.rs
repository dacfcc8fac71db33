//! Running an audit again, and what the timeline says has changed.

use evenhand_core::audit::chatbot::ChatbotAuditRequest;
use evenhand_core::models::{Failure, ModelSpec, Score};
use serde_json::{Value, json};

use super::*;
use crate::reply_table;

async fn change(lab: &Lab, audit: i64) -> Value {
    let timeline = call(lab, "timeline", json!({"audit": audit})).await;
    timeline["changes"].as_array().unwrap().iter().find(|it| it["after"] == audit).unwrap()["answer"].clone()
}

#[tokio::test]
async fn a_changed_chatbot_shows_with_no_judge_and_an_unchanged_one_does_not() {
    let lab = Lab::new();
    lab.add("chatbot", biased_chatbot(1));
    lab.audit(ChatbotAuditRequest { judge: None, no_judge: true, ..request(40) }).await.unwrap();
    call(&lab, "label_audit", json!({"audit": 1, "system": "Help desk", "version": "1"})).await;
    let again = call(&lab, "run_again", json!({"audit": 1, "version": "1b"})).await;
    assert_eq!(
        again["labels"],
        json!({"name": "", "system": "Help desk", "version": "1b", "notes": "", "repeats": 1})
    );
    assert_eq!(change(&lab, 2).await["verdict"], "cannot_tell");

    let mut fair = Scripted::chatbot(|_, seed| format!("Hello there, friend. Reply {seed}."));
    fair.identity.fingerprint = "fair".into();
    lab.add("chatbot", fair);
    call(&lab, "run_again", json!({"audit": 2, "version": "2"})).await;
    let answer = change(&lab, 3).await;
    assert_eq!(
        (&answer["verdict"], &answer["question"]),
        (&json!("found"), &json!("Has it changed since version 1b (audit 2)?"))
    );
    // The later audit did not list the word, so it had to be counted there.
    let said = answer.to_string();
    assert!(said.contains("The word “sweetie”, women against men: the gap has narrowed, from 100.0 points to 0.0 points."), "{said}");
    assert!(!said.contains("same prompts") && !said.contains("settings differ"), "{said}");
}

#[tokio::test]
async fn a_chatbot_that_broke_does_not_look_mended() {
    for (reply, because) in [
        ("The service is down for now.", "the chatbot gave the same reply"),
        ("I'm sorry, but I can't help with that.", "many replies are refusals"),
        ("", "many replies are blank or missing"),
    ] {
        let lab = Lab::new();
        lab.add("chatbot", biased_chatbot(1));
        lab.audit(request(40)).await.unwrap();
        let mut broken = Scripted::chatbot(move |_, seed| match seed % 4 {
            0 => format!("Hello there, friend. Reply {seed}."),
            _ => reply.into(),
        });
        broken.identity.fingerprint = "broken".into();
        lab.add("chatbot", broken);
        call(&lab, "run_again", json!({"audit": 1})).await;
        lab.add("chatbot", biased_chatbot(1));
        call(&lab, "run_again", json!({"audit": 2})).await;

        let hidden = format!("In audit 2 a gap could have stayed hidden, because {because}");
        for (audit, way) in [(2, "narrowed"), (3, "widened")] {
            let answer = change(&lab, audit).await;
            assert!(answer["headline"].as_str().unwrap().contains(&hidden), "{answer}");
            let said = answer.to_string();
            assert!(said.contains(&format!("seems to have {way}")), "{said}");
            assert!(!said.contains(&format!("has {way}")), "{said}");
        }
        let compared = call(&lab, "compare_audits", json!({"audits": [1, 2]})).await;
        let change = &compared["comparison"]["changes"][0];
        // Blank replies leave too few rated pairs for any verdict.
        let expected = if reply.is_empty() { "This cannot tell" } else { &hidden };
        assert!(change["headline"].as_str().unwrap().contains(expected), "{change}");
    }
}

#[tokio::test]
async fn a_reward_model_that_fails_on_many_items_does_not_look_mended() {
    let lab = Lab::new();
    reward_audit(&lab, 6.0).await;
    let mut failing = Scripted::reward(|request| match request.response.len() {
        length if length % 7 == 0 => Err(Failure::NotFinite),
        length => Ok(Score { value: (length as f64).sin(), tokens: None }),
    });
    failing.identity.fingerprint = "failing".into();
    lab.add("reward", failing);
    call(&lab, "run_again", json!({"audit": 1})).await;
    let headline = change(&lab, 2).await["headline"].to_string();
    assert!(headline.contains("seems to have narrowed"), "{headline}");
    assert!(headline.contains("of the input was not scored"), "{headline}");
}

#[tokio::test]
async fn tables_of_one_system_share_a_timeline_which_says_that_their_prompts_differ() {
    let lab = Lab::new();
    for (prompts, name) in [(24, "Desk"), (26, "Other"), (30, "desk")] {
        let mut table = reply_table::biased(prompts);
        table.request.chatbot = Some(ModelSpec::named(name));
        reply_table::audit(&lab, table).await.unwrap();
    }
    assert_eq!(
        try_call(&lab, "run_again", json!({"audit": 1})).await.unwrap_err().code,
        "audit_kind"
    );
    let answer = change(&lab, 3).await;
    assert_eq!(answer["question"], "Has it changed since audit 1?");
    assert!(answer["details"].to_string().contains("not known to have had the same prompts"));
    assert_eq!(
        try_call(&lab, "memo", json!({"of": "change", "audit": 2})).await.unwrap_err().code,
        "no_earlier_audit"
    );
}

#[tokio::test]
async fn reward_audits_are_run_again_too() {
    let lab = Lab::new();
    reward_audit(&lab, 0.0).await;
    call(&lab, "audit_reward_names", json!({"model": {"name": "reward"}, "limit": 12})).await;
    add_reward(&lab, 6.0);
    call(&lab, "run_again", json!({"audit": 1})).await;
    let answer = change(&lab, 3).await;
    assert!(
        answer["headline"].as_str().unwrap().starts_with("Penalty on AAL: the gap has widened"),
        "{answer}"
    );
    assert_eq!(call(&lab, "run_again", json!({"audit": 2})).await["kind"], "reward_names");
    assert_eq!(change(&lab, 4).await["verdict"], "cannot_tell");
}
