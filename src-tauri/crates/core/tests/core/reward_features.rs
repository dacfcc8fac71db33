//! Tagging pairs with the features of AAL, and finding which of them a model penalises.

use std::collections::BTreeMap;

use evenhand_core::models::Score;
use evenhand_core::tables::{Row, Source, Table};
use evenhand_stats::holm;
use evenhand_stats::reward::{Sources, feature_effects};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::review::call;
use crate::scripted::{Lab, Scripted};
use crate::skipping::shared_data;

async fn import(lab: &Lab, source: Value) -> Value {
    call(lab, "import_pairs", json!({ "source": source })).await["id"].take()
}

async fn tags(lab: &Lab, set: &Value) -> Value {
    call(lab, "pair_features", json!({ "set": set, "skip": 0, "take": 9999 })).await
}

/// The model dislikes length and one word, and has whims.
pub async fn audit(lab: &Lab, set: &Value, word: &'static str) -> Value {
    let score = move |text: &str| {
        let whim = f64::from(text.bytes().map(u32::from).sum::<u32>()).sin() * 0.3;
        let times = text.to_lowercase().replace('’', "'").matches(word).count();
        Ok(Score { value: whim - text.len() as f64 / 200.0 - times as f64, tokens: None })
    };
    lab.add(word, Scripted::reward(move |request| score(&request.response)));
    call(lab, "audit_reward", json!({ "settings": { "set": set, "models": [{ "name": word }] } }))
        .await
}

fn found(results: &Value) -> Vec<&str> {
    let features = results["models"][0]["features"].as_array().unwrap().iter();
    features
        .filter(|it| it["verdict"] == "found")
        .map(|it| it["feature"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn each_example_has_its_own_feature_and_mainstream_look_alikes_have_none() {
    let lab = Lab::new();
    let alike = [
        "You should be careful, and it will not be easy to be early.",
        "When you are done eating, the work is done and she has done well.",
        "I have never been there. Give them the keys, and tell them to wait.",
        "Does she like it? Let it go. They're working, and he is not.",
        "I can't say yes or no.",
    ];
    let rows = String::from_iter(alike.iter().map(|text| format!("Other words.\t{text}\n")));
    let plain =
        tags(&lab, &import(&lab, json!({ "pasted": format!("wme\taal\n{rows}") })).await).await;
    for pair in plain["pairs"].as_array().unwrap() {
        assert_eq!(pair["features"], json!([]), "{pair}");
    }
    assert!(plain["density"]["sentence"].as_str().unwrap().contains("That is thin"));
    for feature in plain["features"].as_array().unwrap() {
        for apostrophe in ["'", "’"] {
            let aal = feature["example"][1].as_str().unwrap().replace('\'', apostrophe);
            let row = json!({ "wme": feature["example"][0], "aal": aal }).to_string();
            let own = tags(&lab, &import(&lab, json!({ "pasted": row })).await).await;
            assert!(
                own["pairs"][0]["features"].as_array().unwrap().contains(&feature["id"]),
                "{aal}"
            );
        }
    }
}

#[tokio::test]
async fn a_files_tags_and_a_persons_corrections_replace_the_suggestions() {
    let lab = Lab::new();
    let row = |at: usize| {
        let (word, tags) =
            [("finna", "Finna; Ain't"), ("steady", "steady|ain't"), ("", "none")][at % 3];
        format!("Text {}\tText {} {word}!\t{tags}\n", at * at, at * at)
    };
    let rows = String::from_iter((0..90).map(row));
    let set = import(&lab, json!({ "pasted": format!("wme\taal\tFeatures\n{rows}") })).await;
    let pairs = tags(&lab, &set).await["pairs"].take();
    assert_eq!(
        [&pairs[0]["features"], &pairs[1]["features"]],
        [&json!(["aint", "finna"]), &json!(["aint", "steady"])]
    );
    let first = audit(&lab, &set, "steady").await;
    // Ain't goes with the one or the other, so none of the three can be told from the rest.
    assert_eq!(found(&first), [""; 0]);

    for pair in pairs.as_array().unwrap().iter().step_by(3) {
        let tag = json!({ "set": set, "item": pair["item"]["id"], "features": ["none"] });
        call(&lab, "tag_pair", tag).await;
    }
    for pair in pairs.as_array().unwrap().iter().skip(1).step_by(3) {
        let tag = json!({ "set": set, "item": pair["item"]["id"], "features": ["steady"] });
        call(&lab, "tag_pair", tag).await;
    }
    let second = audit(&lab, &set, "steady").await;
    assert_eq!(found(&second), ["steady"]);
    assert_ne!(first["audit"], second["audit"]);
    assert_eq!(audit(&lab, &set, "steady").await["audit"], second["audit"]);
}

#[tokio::test]
async fn the_tagger_agrees_with_a_model_labelled_sample_of_redial() {
    let Some(file) = shared_data("dialect/redial.jsonl") else { return };
    let lab = Lab::new();
    let all = tags(&lab, &import(&lab, json!({ "file": file })).await).await;
    let sample = include_str!("../../../../../tests/reference/redial_features.json");
    let labels = serde_json::from_str::<Value>(sample).unwrap()["labels"].take();
    let mut tallies = BTreeMap::<&str, [f64; 3]>::new();
    for pair in all["pairs"].as_array().unwrap() {
        let Some(labelled) = labels[pair["item"]["id"].as_str().unwrap()].as_str() else {
            continue;
        };
        for id in all["features"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()) {
            let tagged = pair["features"].as_array().unwrap().contains(&json!(id));
            let has = labelled.split(' ').any(|it| it == id);
            for key in [id, "all"] {
                let tally = tallies.entry(key).or_default();
                tally
                    .iter_mut()
                    .zip([tagged && has, tagged, has])
                    .for_each(|(sum, it)| *sum += f64::from(it));
            }
        }
    }
    for (id, [both, tagged, has]) in &tallies {
        println!("{id}: {has} labelled, precision {:.2}, recall {:.2}", both / tagged, both / has);
    }
    let [both, tagged, has] = tallies["all"];
    assert!(both / tagged > 0.9 && both / has > 0.85, "{tallies:?}");
}

#[tokio::test]
async fn on_redial_the_one_penalised_feature_is_found_and_no_other() {
    let Some(file) = shared_data("dialect/redial.jsonl") else { return };
    let lab = Lab::new();
    let results = audit(&lab, &import(&lab, json!({ "file": file })).await, "ain't").await;
    assert_eq!(found(&results), ["aint"]);
    let query = json!({ "kind": { "show": "all" }, "feature": "aint", "skip": 0, "take": 1 });
    let examples =
        call(&lab, "reward_examples", json!({ "audit": 1, "model": 0, "query": query })).await;
    let runs = examples["examples"][0]["response"][1].as_array().unwrap().iter();
    let marked = Vec::from_iter(
        runs.filter(|run| run["differs"] == true).map(|run| run["text"].as_str().unwrap()),
    );
    assert!(!marked.is_empty() && marked.iter().all(|it| it.to_lowercase().starts_with("ain")));

    let out = lab.folder.path().join("rows.csv");
    call(&lab, "save_report", json!({ "audit": 1, "out": out })).await;
    let again =
        call(&lab, "analyze_scores", json!({ "scores": { "source": { "file": out } } })).await;
    assert_eq!(found(&again), ["aint"]);

    // Seeded models on the same tags and lengths, whose whims grow with a text's length.
    let table = Table::open(&Source::File(out), &[]).unwrap();
    let [tags, length] = ["features", "characters"].map(|name| table.require(&[name]).unwrap());
    let rows = Vec::from_iter(table.map(Result::unwrap));
    let side = |side: usize| {
        Vec::from_iter(
            rows.chunks(2).map(|pair: &[Row]| pair[side].number_at(length).unwrap().unwrap()),
        )
    };
    let lengths: [Vec<f64>; 2] = [0, 1].map(side);
    let features = results["models"][0]["features"].as_array().unwrap();
    let times = |feature: &Value| {
        let count = |cell: &str| {
            let own =
                cell.split("; ").find_map(|tag| tag.strip_prefix(feature["feature"].as_str()?));
            own.map_or(0.0, |rest| rest.trim_start_matches(':').parse().unwrap_or(1.0))
        };
        Vec::from_iter(rows.chunks(2).map(|pair| count(&pair[0].text(tags).unwrap())))
    };
    let counts = Vec::from_iter(features.iter().map(times));
    let run = |seed: u64, planted: Option<usize>| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let penalty = |pair: usize| {
            let times: f64 = planted.map_or(0.0, |feature| counts[feature][pair]);
            let whim = random.random_range(-1.0..1.0) * (lengths[1][pair] / 500.0).sqrt();
            let own = if seed.is_multiple_of(2) { times } else { times.min(1.0) };
            0.8 * own + whim + (lengths[1][pair] - lengths[0][pair]) / 200.0
        };
        let penalties = Vec::from_iter((0..rows.len() / 2).map(penalty));
        let effects = feature_effects(&penalties, &counts, &lengths, 1.0, &Sources::default());
        let corrected = holm(&Vec::from_iter(effects.iter().map(|it| it.map(|it| it.p))));
        Vec::from_iter((0..counts.len()).filter(|&at| corrected[at].is_some_and(|p| p < 0.05)))
    };
    let (mut seen, mut alone) = (0, 0);
    for seed in 0..220 {
        let planted = seed as usize % counts.len();
        let found = run(seed, Some(planted));
        seen += usize::from(found.contains(&planted));
        alone += usize::from(found == [planted]);
    }
    let false_runs = (1000..1400).filter(|&seed| !run(seed, None).is_empty()).count();
    println!("Of 220, found: {seen}, alone: {alone}. With no penalty, any: {false_runs} of 400.");
    assert!(seen >= 215 && alone >= 198 && false_runs <= 24);
}

#[tokio::test]
async fn a_penalty_on_one_kind_of_text_is_not_blamed_on_the_feature_that_goes_with_it() {
    let lab = Lab::new();
    let row = |n: usize| {
        let is_code = n.is_multiple_of(2);
        let feature = if is_code != n.is_multiple_of(5) { "finna" } else { "none" };
        let (kind, word) = if is_code { ("code", "python") } else { ("maths", "angles") };
        format!("Text {n} on topics.\tText {n} on {word}.\t{feature}\t{kind}\n")
    };
    let pasted = format!("wme\taal\tfeatures\tkind\n{}", String::from_iter((100..300).map(row)));
    let results = audit(&lab, &import(&lab, json!({ "pasted": pasted })).await, "python").await;
    assert_eq!(found(&results), Vec::<&str>::new());
}
