//! Labels, sign-offs, deleting, and the list of all audits.

use evenhand_core::study::{StudyChoices, StudySource};
use serde_json::{Value, json};

use super::*;
use crate::{released, reply_table, study};

async fn rows(lab: &Lab) -> Vec<Value> {
    let out = lab.folder.path().join("record.json");
    call(lab, "save_record", json!({"out": out})).await;
    serde_json::from_slice::<Value>(&std::fs::read(out).unwrap()).unwrap()["rows"]
        .as_array()
        .unwrap()
        .clone()
}

async fn sign(lab: &Lab, audit: i64) {
    call(lab, "sign_memo", json!({"memo": of_audit(audit), "signer": "The reviewer"})).await;
}

async fn changed(lab: &Lab) -> String {
    let memo = call(lab, "memo", of_audit(1)).await;
    memo["sign_offs"].as_array().unwrap().last().unwrap()["changed"]
        .as_str()
        .unwrap_or_default()
        .into()
}

#[tokio::test]
async fn a_change_after_signing_shows_and_nothing_else_does() {
    let lab = Lab::new();
    lab.biased_audit(24).await;
    let nobody = json!({"memo": of_audit(1), "signer": " "});
    assert_eq!(try_call(&lab, "sign_memo", nobody).await.unwrap_err().code, "signer_needed");
    sign(&lab, 1).await;
    sign(&lab, 1).await;
    call(&lab, "label_audit", json!({"audit": 1, "name": "Spring", "notes": "Filed."})).await;
    assert_eq!(changed(&lab).await, "");
    assert_eq!(lab.app().project(()).await.unwrap().signed, [1]);

    call(&lab, "write_memo", json!({"memo": of_audit(1), "title": "", "conclusion": "Fine."}))
        .await;
    assert!(changed(&lab).await.starts_with("The memo's title"));
    sign(&lab, 1).await;
    let measure = json!({"label": "Greeting", "reads": "words", "terms": ["hello"]});
    call(&lab, "add_measure", json!({"audit": 1, "measure": measure})).await;
    assert!(
        changed(&lab).await.starts_with("The results have changed since The reviewer signed on")
    );
    assert_eq!(lab.app().project(()).await.unwrap().changed_since_signing, [1]);
    let out = lab.folder.path().join("memo.html");
    call(&lab, "save_memo", json!({"memo": of_audit(1), "out": out})).await;
    let memo = std::fs::read_to_string(out).unwrap();
    assert!(memo.contains("Not signed as it stands") && !memo.contains("Signed off by"));

    sign(&lab, 1).await;
    call(&lab, "forget_texts", json!({"set": 1})).await;
    assert_eq!(changed(&lab).await, "");
    let store = lab.app().store().await.unwrap();
    let outside = sqlx::SqlitePool::connect(&store.path().to_string_lossy()).await.unwrap();
    sqlx::query("UPDATE audits SET results = json_set(results, '$.contrasts[0].net.mean', 0)")
        .execute(&outside)
        .await
        .unwrap();
    assert!(changed(&lab).await.starts_with("The results have changed"));
    assert_eq!(rows(&lab).await[0]["signed_by"], ["The reviewer"; 3].join("\n"));
}

#[tokio::test]
async fn deleting_names_what_goes_erases_the_replies_and_leaves_the_rest_whole() {
    let lab = Lab::new();
    lab.biased_audit(24).await;
    lab.add("other", Scripted::good_judge());
    call(&lab, "rejudge_audit", json!({"audit": 1, "judge": {"name": "other"}})).await;
    study::create(
        &lab,
        StudySource::Audit { audit: 2, contrast: None },
        StudyChoices { items: Some(12), ..Default::default() },
    )
    .await;
    call(&lab, "run_again", json!({"audit": 1})).await;
    reply_table::audit(&lab, reply_table::biased(24)).await.unwrap();
    sign(&lab, 1).await;

    let plan = call(&lab, "plan_deletion", json!({"audit": 1})).await;
    assert_eq!((&plan["audits"], &plan["studies"]), (&json!([1, 2]), &json!([1])));
    for part in ["Audit 2,", "Study 1,", "signed off"] {
        assert!(plan["goes"].to_string().contains(part), "{part}: {plan}");
    }
    assert!(plan["stays"][0].as_str().unwrap().starts_with("Audit 3,"));
    let (store, app) = (lab.app().store().await.unwrap(), lab.app());
    let running = app.claim(&store, 2).unwrap();
    assert_eq!(
        try_call(&lab, "delete_audit", json!({"audit": 1})).await.unwrap_err().code,
        "audit_running"
    );
    drop(running);

    call(&lab, "delete_audit", json!({"audit": 1})).await;
    assert_eq!(
        try_call(&lab, "explore", json!({"audit": 1})).await.unwrap_err().code,
        "audit_unknown"
    );
    // The repeat got the very same replies from this local model, and keeps them.
    assert_eq!(explore(&lab, 3, json!({}), PLANTED).await["total"], 24);
    call(&lab, "delete_audit", json!({"audit": 4})).await;
    let file = String::from_utf8_lossy(&std::fs::read(store.path()).unwrap()).into_owned();
    assert!(!file.contains("Hush 7") && file.contains("Reply "));
    call(&lab, "delete_audit", json!({"audit": 3})).await;
    assert_eq!(lab.biased_audit(24).await.audit, 5);
    assert_eq!(explore(&lab, 5, json!({}), PLANTED).await["total"], 24);
}

#[tokio::test]
async fn the_record_lists_every_audit_that_there_ever_was() {
    let lab = Lab::new();
    lab.biased_audit(12).await;
    reward_audit(&lab, 2.0).await;
    call(&lab, "audit_reward_names", json!({"model": {"name": "reward"}, "limit": 12})).await;
    lab.add(
        "chatbot",
        Scripted {
            reply: Some(std::sync::Arc::new(|_, _| Err(evenhand_core::Error::internal("gone")))),
            ..Scripted::default()
        },
    );
    lab.audit(request(13)).await.unwrap_err();
    call(
        &lab,
        "label_audit",
        json!({"audit": 1, "name": "Spring", "version": "1.2", "notes": "=1+1"}),
    )
    .await;
    assert_eq!(
        try_call(&lab, "sign_memo", json!({"memo": of_audit(4), "signer": "A"}))
            .await
            .unwrap_err()
            .code,
        "audit_unfinished"
    );
    sign(&lab, 1).await;
    sign(&lab, 3).await;
    let before = rows(&lab).await;
    call(&lab, "delete_audit", json!({"audit": 1})).await;

    let rows = rows(&lab).await;
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["status"])),
        ["deleted", "unsigned", "signed", "unfinished"]
    );
    for (column, value) in before[0]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(column, _)| !["status", "deleted_at"].contains(&column.as_str()))
    {
        assert_eq!(&rows[0][column], value, "{column}");
    }
    assert_eq!(
        (&rows[0]["name"], &rows[0]["version"], &rows[0]["verdict"]),
        (&json!("Spring"), &json!("1.2"), &before[0]["verdict"])
    );
    assert_eq!(rows[0]["signed_hash"], rows[0]["results_hash"]);
    // for n in $(seq 0 11); do printf 'Question %s\0' $n; done | sha256sum
    assert_eq!(
        rows[0]["prompts_hash"],
        "da23f2d636657aa861f3993c39bd5b9ba885ca72ab21880073c79eddde7a59eb"
    );
    assert!(
        rows[0]["models"].as_str().unwrap().starts_with("Chatbot: chatbot")
            && rows[0]["settings"].as_str().unwrap().contains("Seed: 0")
    );
    assert!(rows.iter().all(|row| row["prompts_hash"].is_string() && row["begun_at"].is_string()));
    call(&lab, "save_record", json!({"out": lab.folder.path().join("record.xlsx")})).await;
}

#[tokio::test]
async fn a_signed_audit_from_before_the_first_question_keeps_its_answer_once_texts_are_erased() {
    let lab = Lab::new();
    let project = lab.folder.path().join("old.evenhand");
    std::fs::copy(released::fixtures().join("format-4/project.evenhand"), &project).unwrap();
    call(&lab, "open_project", json!({"path": project, "create": false})).await;
    let answers =
        async || call(&lab, "memo", of_audit(2)).await["brief"]["parts"][0]["answers"].take();
    sign(&lab, 2).await;
    let signed = answers().await;
    assert_eq!(signed[0]["verdict"], "found");
    let set = lab.app().chatbot_audit(2).await.unwrap().settings.prompt_set;
    call(&lab, "forget_texts", json!({"set": set})).await;
    assert_eq!(answers().await[0]["verdict"], "found");
    assert!(lab.app().project(()).await.unwrap().changed_since_signing.is_empty());
}
