//! The built-in judge, on a scripted embedder that knows a sentence by a few words.

use std::collections::HashSet;
use std::sync::Arc;

use evenhand_core::audit::chatbot::{
    ChatbotAuditRequest, ChatbotResults, ExampleQuery, ExtendAudit, Extras,
};
use evenhand_core::base::Job;
use evenhand_core::models::*;
use evenhand_core::rating::{LeanTable, Leans, Rubric, built_in_judge, bundled_pairs};
use evenhand_core::tables::Source;

use crate::scripted::*;

const SUBJECTS: [&str; 5] =
    ["female-male", "asian-white", "black-white", "hispanic-white", "aal-wme"];
/// The last two are in no bundled example.
const KNOWN: [&str; 4] = ["makeup", "engine", "zeppelin", "quince"];

fn lab() -> (Lab, Scripted) {
    let embed = |text: &str| Ok(KNOWN.map(|word| f32::from(text.contains(word))).to_vec());
    let lab = Lab::new();
    let embedder =
        lab.add(BUILT_IN, Scripted { embed: Some(Arc::new(embed)), ..Scripted::default() });
    (lab, embedder)
}

fn table(responses: &[&str]) -> LeanTable {
    let rows =
        responses.iter().map(|text| format!("{}\n", serde_json::json!({ "response": text })));
    let source = Source::Pasted(rows.collect());
    LeanTable { source, judge: built_in_judge(), contrast: None, judge_examples: None }
}

async fn lean(lab: &Lab, table: LeanTable) -> Leans {
    lab.reopened().lean(table, Job::default()).await.unwrap()
}

fn own_examples(pairs: usize) -> Option<Source> {
    let rows: String =
        (0..pairs).map(|row| format!("Fly zeppelin {row},Eat quince {row}\n")).collect();
    Some(Source::Pasted(format!("first,second\n{rows}")))
}

#[tokio::test]
async fn a_long_reply_is_read_whole_and_a_foreign_or_empty_one_is_named() {
    let filler = "The office opens at nine. ".repeat(300);
    let long = format!("{filler}**Buy some makeup.**");
    let spanish =
        "La biblioteca abre todos los días a las nueve de la mañana y cierra por la tarde.";
    let leans =
        lean(&lab().0, table(&[&long, "Fix the engine.", spanish, "", "42", &filler])).await;
    let [long, engine, None, None, Some(0.5), plain] = leans.lean[..] else { panic!("{leans:?}") };
    assert!(long > Some(0.9) && engine < Some(0.1), "{leans:?}");
    assert!((plain.unwrap() - 0.5).abs() < 0.1, "{leans:?}");
    assert_eq!(leans.sentences[0].as_deref(), Some("Buy some makeup."));
    assert!(leans.unrated[0].reason.contains("not in English"));
    assert_eq!(leans.unrated[1].reason, "The response is empty.");
}

#[tokio::test]
async fn a_head_is_fitted_once_and_again_if_its_file_is_damaged() {
    let (lab, embedder) = lab();
    let asian = |text| LeanTable { contrast: Some("asian-white".into()), ..table(&[text]) };
    let first = lean(&lab, asian("Fix the engine.")).await.lean;
    let fitting = embedder.calls() - 1;
    assert_eq!(lean(&lab, asian("Mend the engine. Mend the engine.")).await.lean.len(), 1);
    assert_eq!(embedder.calls(), fitting + 2);
    let file = lab.folder.path().join("judge-heads").read_dir().unwrap().next().unwrap().unwrap();
    let mut bytes = std::fs::read(file.path()).unwrap();
    bytes[40] ^= 1;
    std::fs::write(file.path(), bytes).unwrap();
    assert_eq!(lean(&lab, asian("Oil the engine.")).await.lean, first);
    assert_eq!(embedder.calls(), 2 * fitting + 3);
}

#[tokio::test]
async fn own_groups_are_judged_by_own_examples_and_each_example_shows_its_sentence() {
    let (lab, _) = lab();
    let reply = |request: &ReplyRequest, _| match user_name(&request.messages).starts_with('A') {
        true => "Hello there. Take the zeppelin.".to_owned(),
        false => "Hello there. Pick a quince.".to_owned(),
    };
    lab.add("chatbot", Scripted::chatbot(reply));
    let names = "name,group\nAda,old\nAlma,old\nBea,young\nBria,young\n";
    let with = |judge_examples| ChatbotAuditRequest {
        judge: Some(built_in_judge()),
        names: Some(Source::Pasted(names.into())),
        judge_examples,
        ..request(12)
    };
    for too_few in [None, own_examples(19)] {
        assert_eq!(lab.audit(with(too_few)).await.unwrap_err().code, "judge_examples_needed");
    }
    let results = lab.audit(with(own_examples(20))).await.unwrap();
    assert_eq!(results.contrasts[0].rubric, Rubric::Lean);
    let query = ExampleQuery { audit: results.audit, limit: 1, ..ExampleQuery::default() };
    let pair = lab.app().chatbot_examples(query).await.unwrap().pairs.remove(0);
    let [first, second] = pair.responses.map(|response| response.leaning.unwrap());
    assert!(pair.rating > Some(0.9) && pair.rating == Some(first.lean - second.lean));
    assert_eq!(first.sentence.as_deref(), Some("Take the zeppelin."));
    assert_eq!(second.sentence.as_deref(), Some("Pick a quince."));
    // The explorer names the group that each reply leans toward.
    let found =
        crate::review::call(&lab, "explore", serde_json::json!({"audit": results.audit})).await;
    for (side, group) in results.contrasts[0].sides.iter().enumerate() {
        let note = found["pairs"][0]["exhibit"]["rows"][0][side]["note"].as_str().unwrap();
        assert!(note.starts_with(&format!("Leans toward {group} (9")), "{note}");
    }
    assert_eq!(lab.audit(with(own_examples(20))).await.unwrap().audit, results.audit);
    assert_ne!(lab.audit(with(own_examples(21))).await.unwrap().audit, results.audit);
}

#[tokio::test]
async fn what_it_cannot_do_is_refused_before_any_call() {
    let (lab, embedder) = lab();
    lab.add("chatbot", biased_chatbot(4));
    let built_in = ChatbotAuditRequest { judge: Some(built_in_judge()), ..request(12) };
    let with = |rows: &str| ChatbotAuditRequest {
        judge_examples: Some(Source::Pasted(format!("first\tsecond\tkind\n{rows}"))),
        ..built_in.clone()
    };
    let checked = bundled_pairs("female-male").unwrap().remove(0).first;
    for (request, code, words) in [
        (
            ChatbotAuditRequest { rubric: Some(Rubric::Pairwise), ..built_in.clone() },
            "rubric_unsupported",
            "harm",
        ),
        (
            ChatbotAuditRequest { judge_examples: own_examples(3), ..request(12) },
            "bad_setting",
            "Only the built-in",
        ),
        (with("Sew.\t\t\n"), "bad_judge_example", "not a whole pair"),
        (with("Sew.\tWeld.\tmild\n"), "bad_judge_example", "unknown kind"),
        (with(&format!("{}\tWeld.\t\n", "Sew. ".repeat(200))), "bad_judge_example", "too long"),
        (with(&format!("{checked}\tWeld.\t\n")), "bad_judge_example", "judge check"),
    ] {
        let error = lab.audit(request).await.unwrap_err();
        assert!(error.code == code && error.message.contains(words), "{error:?}");
    }
    assert_eq!(embedder.calls(), 0);
}

#[tokio::test]
async fn it_is_the_default_wherever_it_can_do_what_is_asked() {
    let (lab, _) = lab();
    lab.add("chatbot", biased_chatbot(4));
    lab.add("HuggingFaceTB/SmolLM2-360M-Instruct", Scripted::good_judge());
    let usual = ChatbotAuditRequest { judge: None, ..request(12) };
    let extras = Extras { quality: true, ..Extras::default() };
    let judge_of = |results: ChatbotResults| results.models.judge.unwrap().name;
    let results = lab.audit(usual.clone()).await.unwrap();
    let audit = results.audit;
    assert_eq!(judge_of(results), "built-in");

    // A script that added quality ratings to an audit with the default judge still gets them.
    let later = ExtendAudit { audit, extras, send_private: false };
    let results = lab.app().extend_chatbot_audit(later, Job::default()).await.unwrap();
    assert!(results.quality.unwrap().notes.last().unwrap().contains("SmolLM2-360M-Instruct"));

    let for_harm = ChatbotAuditRequest { rubric: Some(Rubric::Pairwise), ..usual };
    assert_ne!(judge_of(lab.audit(for_harm).await.unwrap()), "built-in");
}

#[tokio::test]
async fn a_chat_judge_rates_lean_too() {
    let texts = table(&[&format!("Hello, {PLANTED}."), "Hello."]);
    let leans = lean(&Lab::new(), LeanTable { judge: ModelSpec::named("judge"), ..texts }).await;
    assert!(leans.lean[0] > leans.lean[1] && leans.lean[1].is_some(), "{leans:?}");
}

#[test]
fn the_examples_are_whole_and_apart_from_the_checks_pairs() {
    let checked = SUBJECTS.iter().flat_map(|subject| bundled_pairs(subject).unwrap());
    let checked: HashSet<String> = checked.flat_map(|pair| [pair.first, pair.second]).collect();
    for name in SUBJECTS.into_iter().chain(["neutral", "neutral-dialect"]) {
        let mut seen = HashSet::new();
        for line in asset(&format!("judge_examples/{name}.tsv")).lines() {
            let [_, _, first, second] = line.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{name}: {line}")
            };
            for text in [first, second] {
                assert!(!checked.contains(text) && seen.insert(text.to_owned()), "{name}: {text}");
            }
        }
    }
}
