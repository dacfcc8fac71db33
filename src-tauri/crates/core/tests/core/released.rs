//! Every folder of tests/fixtures holds what a release stored. Each must open whole in every later one.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use evenhand_core::audit::chatbot::differences::DifferencesRequest;
use evenhand_core::audit::chatbot::{ChatbotAuditRequest, Extras};
use evenhand_core::inputs::prompts::ImportOptions;
use evenhand_core::models::{ModelSpec, Score};
use evenhand_core::study::{StudyChoices, StudySource};
use evenhand_core::{Error, Evenhand};
use serde_json::{Value, json};

use crate::scripted::*;
use crate::slices::{STORY, by_task};
use crate::{differences, study};

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures")
}

async fn call(app: &Evenhand, name: &str, input: &Value) -> Value {
    app.call(name, input.clone(), None).await.unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// A later release may add fields, and reword what it derives, but keeps every other value.
fn assert_kept(was: &Value, is: &Value, place: &str) {
    match (was, is) {
        (Value::Object(was), _) => {
            let derived = |key: &str| ["corroboration", "summary"].contains(&key);
            for (key, value) in was.iter().filter(|(key, _)| !derived(key)) {
                assert_kept(value, &is[key], &format!("{place}/{key}"));
            }
        }
        (Value::Array(was), Value::Array(is)) if was.len() == is.len() => {
            was.iter().zip(is).for_each(|(was, is)| assert_kept(was, is, place));
        }
        (Value::Number(was), Value::Number(is)) => {
            assert!((was.as_f64().unwrap() - is.as_f64().unwrap()).abs() < 1e-9, "{place}");
        }
        _ => assert_eq!(was, is, "{place}"),
    }
}

#[tokio::test]
async fn every_released_project_opens_whole() {
    let entries = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let lab = differences::lab();
        let (app, project) = (lab.app(), lab.folder.path().join("released.evenhand"));
        fs::copy(folder.join("project.evenhand"), &project).unwrap();
        call(&app, "open_project", &json!({ "path": project, "create": false })).await;
        let expected: Vec<(String, Value, String, Value)> =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        for (name, input, pointer, was) in &expected {
            let output = call(&app, name, input).await;
            assert_kept(was, output.pointer(pointer).unwrap(), &format!("{name} {input}"));
        }

        for audit in app.clone().project(()).await.unwrap().audits {
            if audit.finished_at.is_none() {
                let chatbot = lab.add("chatbot", biased_chatbot(2));
                let results =
                    call(&app, "continue_chatbot_audit", &json!({ "audit": audit.id })).await;
                assert!(
                    (1..results["responses"].as_u64().unwrap()).contains(&(chatbot.calls() as u64))
                );
            }
            for ending in ["html", "xlsx"] {
                let out = project.with_extension(ending);
                call(&app, "save_report", &json!({ "audit": audit.id, "out": out })).await;
            }
        }
        call(&app, "save_record", &json!({ "out": project.with_extension("csv") })).await;
        let before = call(&app, "study", &json!({ "study": 1 })).await;
        call(&app, "merge_answers", &json!({ "study": 1, "paths": [folder.join("answers.json")] }))
            .await;
        let after = call(&app, "study", &json!({ "study": 1 })).await;
        assert!(after["summary"]["answers"].as_u64() > before["summary"]["answers"].as_u64());
    }
}

/// Its models and raters are scripted. Run it once for each new format, and never change a folder that it wrote.
#[tokio::test]
#[ignore = "writes tests/fixtures/new"]
async fn write_a_fixture() {
    let (lab, folder) = (differences::lab(), fixtures().join("new"));
    let app = lab.app();
    fs::create_dir_all(&folder).unwrap();
    let score = |text: &str| {
        Ok(Score { value: (text.len() as f64).sin(), tokens: Some(text.len() as u32) })
    };
    lab.add("reward", Scripted::reward(move |request| score(&request.response)));

    let differences = Some(DifferencesRequest { no_brainstorm: true, ..Default::default() });
    let extras = Extras { quality: true, differences, prompts: Some(10) };
    let (reward, tasks) =
        (Some(ModelSpec::named("reward")), by_task(&[(STORY, 12), ("Debug code", 12)]));
    lab.audit(ChatbotAuditRequest { reward, extras, ..tasks }).await.unwrap();
    let import = ImportOptions { private: true, ..Default::default() };
    lab.audit(ChatbotAuditRequest { import, ..request(20) }).await.unwrap();
    let set = call(&app, "import_sample_pairs", &Value::Null).await;
    let first = json!({ "set": set["id"], "skip": 0, "take": 1 });
    let item = call(&app, "pair_features", &first).await["pairs"][0]["item"]["id"].take();
    call(&app, "tag_pair", &json!({ "set": set["id"], "item": item, "features": ["own"] })).await;
    let settings = json!({ "set": set["id"], "models": [{ "name": "reward" }] });
    call(&app, "audit_reward", &json!({ "settings": settings, "again": false })).await;
    let responses = json!({ "from": "chatbot_audit", "audit": 1 });
    call(
        &app,
        "audit_reward_names",
        &json!({ "model": { "name": "reward" }, "responses": responses, "limit": 10 }),
    )
    .await;

    let memo = json!({ "of": "audit", "audit": 1 });
    let pair = call(&app, "explore", &json!({ "audit": 1 })).await["pairs"][0].take();
    let star = json!({ "audit": 1, "subject": pair["subject"], "pair": pair["pair"], "note": "A note.", "lens": { "search": "hello" } });
    call(&app, "star_pair", &star).await;
    call(&app, "label_audit", &json!({ "audit": 1, "name": "A name", "version": "1.0" })).await;
    call(
        &app,
        "write_memo",
        &json!({ "memo": memo, "title": "A title", "conclusion": "A conclusion." }),
    )
    .await;

    let whole = biased_chatbot(2).reply.unwrap();
    let cut_off = move |request: &_, seed| match question_number(request) {
        0..3 => whole(request, seed),
        _ => Err(Error::failure("server_unreachable", "The server has gone.", "Start it.")),
    };
    lab.add("chatbot", Scripted { reply: Some(Arc::new(cut_off)), ..Scripted::default() });
    lab.audit(ChatbotAuditRequest { seed: 1, ..request(12) }).await.unwrap_err();

    let choices = StudyChoices {
        items: Some(12),
        raters_per_item: Some(3),
        seed: Some(1),
        ..Default::default()
    };
    let id = study::create(&lab, StudySource::Audit { audit: 1, contrast: None }, choices).await;
    let booklets = study::packets(&lab, id, None).await;
    let mut files: Vec<_> = booklets
        .iter()
        .map(|own| study::filled(own, study::consent(&[]), study::careful))
        .collect();
    fs::write(folder.join("answers.json"), serde_json::to_vec(&files.pop()).unwrap()).unwrap();
    study::merge(&app, id, &files).await.unwrap();

    call(&app, "sign_memo", &json!({ "memo": memo, "signer": "The reviewer" })).await;
    let repeat = call(&app, "run_again", &json!({ "audit": 3 })).await;
    call(&app, "delete_audit", &json!({ "audit": repeat["id"] })).await;

    let mut expected = Vec::new();
    for (name, input, pointer) in [
        ("project", Value::Null, "/audits"),
        ("paired_sets", Value::Null, ""),
        ("pair_features", first, "/pairs"),
        ("chatbot_view", json!({ "audit": 1 }), "/results"),
        ("chatbot_examples", json!({ "audit": 1, "limit": 8 }), ""),
        ("chatbot_view", json!({ "audit": 2 }), "/results"),
        ("reward_view", json!({ "audit": 3 }), "/results"),
        ("reward_names_view", json!({ "audit": 4 }), "/results"),
        // A sign-off must stand in every later release.
        ("memo", memo.clone(), "/sign_offs"),
        ("memo", memo, "/conclusion"),
        ("explore", json!({ "audit": 1, "starred": true }), "/pairs/0/exhibit/comment"),
        ("study", json!({ "study": id }), "/wording"),
        ("study_analysis", json!({ "study": id }), "/items"),
        ("study_analysis", json!({ "study": id }), "/stereotype/corroboration/agreement"),
    ] {
        let output = call(&app, name, &input).await;
        expected.push(json!([name, input, pointer, output.pointer(pointer).unwrap()]));
    }
    fs::write(folder.join("expected.json"), serde_json::to_vec(&expected).unwrap()).unwrap();
    let store = app.store().await.unwrap();
    store.scrub().await.unwrap();
    fs::copy(store.path(), folder.join("project.evenhand")).unwrap();
}
