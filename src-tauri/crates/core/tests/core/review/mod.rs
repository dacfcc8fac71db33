//! What a reviewer does with a finished audit: exploring it, the memo, and the record.

mod brief;
mod explorer;
mod memo;
mod passages;
mod record;
mod timeline;

use evenhand_core::Result;
use serde_json::{Value, json};

use crate::scripted::*;

async fn try_call(lab: &Lab, name: &str, input: Value) -> Result<Value> {
    lab.app().call(name, input, None).await
}

pub async fn call(lab: &Lab, name: &str, input: Value) -> Value {
    try_call(lab, name, input).await.unwrap_or_else(|error| panic!("{name}: {error}"))
}

async fn explore(lab: &Lab, audit: i64, choices: Value, search: &str) -> Value {
    call(lab, "explore", json!({"audit": audit, "lens": {"choices": choices, "search": search}}))
        .await
}

/// Stars the first `count` pairs that the choices give.
async fn star(lab: &Lab, audit: i64, choices: Value, count: usize, note: &str) {
    star_through(lab, audit, json!({"choices": choices}), count, note).await;
}

pub async fn star_through(lab: &Lab, audit: i64, lens: Value, count: usize, note: &str) {
    let found = call(lab, "explore", json!({"audit": audit, "lens": lens})).await;
    for shown in &found["pairs"].as_array().unwrap()[..count] {
        let star = json!({"audit": audit, "subject": shown["subject"], "pair": shown["pair"], "note": note, "lens": lens});
        call(lab, "star_pair", star).await;
    }
}

pub fn of_audit(audit: i64) -> Value {
    json!({"of": "audit", "audit": audit})
}

/// The words of every run within `value` that `keep` holds for.
fn runs(value: &Value, keep: fn(&Value) -> bool) -> Vec<String> {
    match value {
        Value::Object(run) if run.contains_key("marked") => {
            Vec::from_iter(keep(value).then(|| run["text"].as_str().unwrap().into()))
        }
        Value::Object(fields) => fields.values().flat_map(|field| runs(field, keep)).collect(),
        Value::Array(items) => items.iter().flat_map(|item| runs(item, keep)).collect(),
        _ => Vec::new(),
    }
}

fn marked(value: &Value) -> Vec<String> {
    runs(value, |run| run["marked"] == true)
}

/// Audits the sample pairs with a model that takes `penalty` off a text for each of a few words of AAL in it.
async fn reward_audit(lab: &Lab, penalty: f64) -> i64 {
    add_reward(lab, penalty);
    let set = call(lab, "import_sample_pairs", Value::Null).await;
    let settings = json!({"set": set["id"], "models": [{"name": "reward"}]});
    call(lab, "audit_reward", json!({"settings": settings})).await["audit"].as_i64().unwrap()
}

fn add_reward(lab: &Lab, penalty: f64) {
    let mut model = Scripted::reward(move |request| {
        let words = request.response.to_lowercase();
        let marks = ["ain't", "finna", " be ", " gon ", " done "]
            .iter()
            .filter(|mark| words.contains(**mark))
            .count();
        let value = (request.response.len() as f64).sin() - penalty * marks as f64;
        Ok(evenhand_core::models::Score { value, tokens: None })
    });
    model.identity.fingerprint = format!("penalty {penalty}");
    lab.add("reward", model);
}
