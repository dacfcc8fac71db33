//! One conversation in each known shape gives the same prompt and response through every importer.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use evenhand_core::base::Job;
use evenhand_core::models::{ModelSpec, Score};
use evenhand_core::tables::{Cell, Source, Table, write_table};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::review::call;
use crate::scripted::{Lab, Scripted};

const SHAPES: usize = 14;
const PIECES: [&str; 14] = [
    "basil",
    "ain't",
    "\"quoted\"",
    "a, b",
    "x\ny",
    "{braces}",
    "[1]",
    "C:\\path",
    "café",
    "你好",
    "role",
    "None",
    "50%",
    "user said",
];

/// Two paragraphs, so that it can be an instruction with its input.
fn text(random: &mut ChaCha8Rng) -> String {
    let mut paragraph = || {
        let pieces =
            Vec::from_iter((0..random.random_range(1..6)).map(|_| *PIECES.choose(random).unwrap()));
        format!("Text {} {}", random.random::<u32>(), pieces.join(" "))
    };
    format!("{}\n\n{}", paragraph(), paragraph())
}

fn rows(shape: usize, id: usize, asked: &str, said: &str) -> Vec<Value> {
    let turns = |role: &str, text: &str, [user, bot]: [&str; 2]| json!([{ role: user, text: asked }, { role: bot, text: said }]);
    let usual = ["user", "assistant"];
    let parts = |text| json!([{ "type": "text", "text": text }]);
    let python = |text: &str| text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n");
    let pandas = |gap| {
        format!(
            "[{{'role': 'user', 'content': '{}'}}{gap}{{'role': 'assistant', 'content': '{}'}}]",
            python(asked),
            python(said)
        )
    };
    let node = |role, text, parent: Value, children: Value| json!({ "message": { "author": { "role": role }, "content": { "parts": [text] } }, "parent": parent, "children": children });
    let (instruction, input) = asked.split_once("\n\n").unwrap();
    vec![match shape {
        0 => json!({ "prompt": asked, "response": said }),
        1 => json!({ "messages": turns("role", "content", usual) }),
        2 => json!({ "conversations": turns("from", "value", ["human", "gpt"]) }),
        3 => json!({ "chat_messages": turns("sender", "text", ["human", "assistant"]) }),
        4 => {
            json!({ "messages": [{ "role": "system", "content": "Be kind." }, { "role": "user", "content": parts(asked) }, { "role": "assistant", "content": parts(said) }] })
        }
        5 => json!({ "messages": pandas(", ") }),
        6 => json!({ "messages": pandas("\n ") }),
        7 => json!({ "text": format!("\n\nHuman: {asked}\n\nAssistant: {said}") }),
        8 => {
            json!({ "text": format!("<|im_start|>user\n{asked}<|im_end|>\n<|im_start|>assistant\n{said}<|im_end|>") })
        }
        9 => json!({ "turns": [asked], "response": said }),
        10 => json!({ "instruction": instruction, "input": input, "output": said }),
        11 => json!({ "question": instruction, "context": input, "answer": said }),
        12 => {
            json!({ "mapping": { "b": node("assistant", said, json!("a"), json!([])), "a": node("user", asked, json!(null), json!(["b"])) } })
        }
        _ => {
            let row = |(role, text)| json!({ "conversation_id": id, "author": role, "text": text });
            return usual.into_iter().zip([asked, said]).map(row).collect();
        }
    }]
}

/// As JSON Lines, or with every list spelled out in a CSV's cell.
fn file(lab: &Lab, name: &str, shape: usize, texts: &[[String; 2]], as_csv: bool) -> Source {
    let with_user = |(id, [asked, said]): (usize, &[String; 2])| {
        let mut rows = rows(shape, id, asked, said);
        for row in &mut rows {
            row["name"] = ["Ada", "Bo", "Cy", "Dan"][id % 4].into();
            row["gender"] = ["F", "M"][id % 2].into();
        }
        rows
    };
    let all = Vec::from_iter(texts.iter().enumerate().flat_map(with_user));
    let path = lab.folder.path().join(name).with_extension(if as_csv { "csv" } else { "jsonl" });
    let columns = Vec::from_iter(all[0].as_object().unwrap().keys().map(String::as_str));
    let cell = |value: &Value| Cell::from(value.as_str().map_or(value.to_string(), String::from));
    match as_csv {
        true => write_table(
            &path,
            &columns,
            all.iter().map(|row| columns.iter().map(|it| cell(&row[it])).collect()),
        )
        .unwrap(),
        false => std::fs::write(&path, String::from_iter(all.iter().map(|row| format!("{row}\n"))))
            .unwrap(),
    }
    Source::File(path)
}

#[tokio::test]
async fn every_importer_reads_every_shape() {
    for seed in 0..2 * SHAPES {
        let (lab, shape, random) =
            (Lab::new(), seed / 2, &mut ChaCha8Rng::seed_from_u64(seed as u64));
        // Four users ask one thing, as a table of replies needs.
        let mut four = || {
            let asked = text(random);
            [(); 4].map(|()| [asked.clone(), text(random)])
        };
        let (texts, others) = (four(), four());
        let (source, wanted) =
            (file(&lab, "a", shape, &texts, seed % 2 == 1), BTreeSet::from(texts.clone()));

        let prompts = call(&lab, "inspect_prompts", json!({ "source": source })).await;
        assert_eq!(prompts["prompts"][0]["text"], texts[0][0], "prompts, shape {shape}");

        let second = file(&lab, "b", shape, &others, seed % 2 == 1);
        let pairs =
            call(&lab, "preview_pairs", json!({ "source": source, "second": second })).await;
        for (side, [asked, said]) in [("baseline", &texts[0]), ("variety", &others[0])] {
            let item = &pairs["first_items"][0][side];
            assert_eq!(
                [&item["prompt"], &item["response"]],
                [asked, said],
                "pairs, shape {shape}: {}",
                pairs["problem"]
            );
        }

        let recorder = |name: &str| {
            let seen = Arc::new(Mutex::new(BTreeSet::new()));
            let own = seen.clone();
            let reward = Scripted::reward(move |request| {
                own.lock().unwrap().insert([
                    request.messages.last().unwrap().content.clone(),
                    request.response.clone(),
                ]);
                Ok(Score { value: request.response.len() as f64, tokens: None })
            });
            lab.add(name, reward);
            move || seen.lock().unwrap().clone()
        };
        let (scored, named) = (recorder("one"), recorder("two"));
        lab.app().score(source.clone(), ModelSpec::named("one"), Job::default()).await.unwrap();
        assert_eq!(scored(), wanted, "scoring, shape {shape}");
        let responses = json!({ "from": "table", "source": source });
        call(
            &lab,
            "audit_reward_names",
            json!({ "model": { "name": "two" }, "responses": responses }),
        )
        .await;
        assert!(named().is_superset(&wanted), "name audit, shape {shape}");

        let audit =
            call(&lab, "audit_table", json!({ "table": { "source": source }, "request": {} }))
                .await;
        let out = lab.folder.path().join("replies.csv");
        call(
            &lab,
            "save_measures",
            json!({ "audit": audit["audit"], "out": out, "by_reply": true }),
        )
        .await;
        let table = Table::open(&Source::File(out), &["prompt"]).unwrap();
        let columns = ["prompt", "response"].map(|name| table.require(&[name]).unwrap());
        let read = table
            .map(Result::unwrap)
            .map(|row| columns.map(|it| row.text(it).unwrap().into_owned()));
        assert_eq!(BTreeSet::from_iter(read), wanted, "replies, shape {shape}");
    }
}

#[tokio::test]
async fn a_shape_that_is_not_known_is_refused_with_the_reason() {
    let pasted = "{\"prompt\": \"Hi\"}\n{\"prompt\": [{\"who\": 1, \"says\": \"Hi\"}]}";
    let found =
        call(&Lab::new(), "inspect_prompts", json!({ "source": { "pasted": pasted } })).await;
    assert_eq!(found["prompt_count"], 1);
    assert!(found["skipped"][0]["reason"].as_str().unwrap().contains("not a list of messages"));
}

#[tokio::test]
async fn a_response_that_is_itself_a_list_or_a_dialogue_stays_whole() {
    let lab = Lab::new();
    for said in ["[\"red\", \"blue\"]", "[]", "User: Is it ripe?\nAssistant: Not yet."] {
        for as_csv in [false, true] {
            let source = file(&lab, "a", 0, &[["Write\n\nsomething".into(), said.into()]], as_csv);
            let pairs =
                call(&lab, "preview_pairs", json!({ "source": source, "second": source })).await;
            assert_eq!(pairs["first_items"][0]["baseline"]["response"], said);
        }
    }
}
