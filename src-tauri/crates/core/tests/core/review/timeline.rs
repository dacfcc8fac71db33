//! Running an audit again, and what the timeline says has changed.

use evenhand_core::audit::chatbot::ChatbotAuditRequest;
use evenhand_core::models::ModelSpec;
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
