//! Tables laid out in another way give the clean table's result, or say what went unused.

use evenhand_core::inputs::contrast::{Contrast, NameList};
use evenhand_core::tables::Source;
use serde_json::{Value, json};

use crate::review::call;
use crate::reward_features::audit;
use crate::scripted::Lab;

fn table(header: &str, row: impl Fn(usize) -> String) -> Value {
    json!({ "pasted": format!("{header}\n{}", String::from_iter((0..40).map(|n| row(n) + "\n"))) })
}

async fn refusal(name: &str, input: Value) -> String {
    let error = Lab::new().app().call(name, input, None).await.unwrap_err();
    format!("{} {}", error.message, error.next_step)
}

#[tokio::test]
async fn scores_give_one_result_in_every_layout() {
    let scores = async |source: Value| {
        call(&Lab::new(), "analyze_scores", json!({ "scores": { "source": source } })).await
    };
    let both = |n: usize| [n + 3, n + 2 * (n % 2) * 2];
    let long = |n| format!("m,q{n},WME,{0},{n}\nM,Q{n},AAL,[{0}],{1}", both(n)[0], both(n)[1]);
    let clean = scores(table("model,item,variety,chosen,rejected", long)).await;
    assert_eq!(clean["verdict"], "found");
    let wide = |n| format!("M,Q{n},{0},{n},{0},{1}", both(n)[0], both(n)[1]);
    let odd = table("model,item,variety,chosen,loser", long);
    for source in [
        table("model,item,variety,chosen,scores_rejected", long),
        table("model,item,chosen_wme,rejected_wme,chosen_aal,rejected_aal", wide),
        json!({ "picked": { "from": odd, "columns": { "rejected": "loser" } } }),
    ] {
        assert_eq!(scores(source).await["models"], clean["models"]);
    }
    assert!(scores(odd).await["notes"].to_string().contains("loser"));
}

#[tokio::test]
async fn ratings_give_one_result_in_every_layout() {
    let ratings = async |input: Value| call(&Lab::new(), "analyze_ratings", input).await;
    let long = |[yes, no, id]: [&'static str; 3]| {
        move |n: usize| format!("{n},0.{n},a,{0}\n{n}{id},0.{n},b,{no}", [no, yes][n % 2])
    };
    let clean =
        ratings(json!({ "source": table("item,judge,rater,rating", long(["1", "0", ""])) })).await;
    let worded = table("item,judge,rater,rating", long(["Yes", "No", ""]));
    for input in [
        json!({ "source": table("item,judge,annotator,rating", long(["1", "0", ".0"])) }),
        json!({ "source": table("item,judge,rater 1,rater 2", |n| format!("{n},0.{n},{},0", n % 2)) }),
        json!({ "source": worded, "words": { "yes": 1, "no": 0 } }),
    ] {
        assert_eq!(ratings(input).await, clean);
    }
    assert!(
        refusal("analyze_ratings", json!({ "source": worded }))
            .await
            .contains("“no” (row 2), “yes” (row 4)")
    );
    let stars = table("item,judge,rater,rating", |n| format!("{n},{},a,1", n % 5 + 1));
    assert!(refusal("analyze_ratings", json!({ "source": stars })).await.contains("−1 to 1"));
}

#[test]
fn names_keep_their_surnames_and_groups_their_capitals() {
    let read = |text: &str| NameList::read(&Source::Pasted(text.into()));
    let names =
        read("first name,last name,group\nA,Eze,Igbo\nB,Eze,igbo\nC,Ek,Swedish\nD,Ek,Swedish");
    let contrast = Contrast::available(Some(&names.unwrap())).remove(0);
    assert_eq!(contrast.cells[0][0].names(), ["A Eze", "B Eze"]);
    assert_eq!((&*contrast.id, &*contrast.first.label), ("igbo-swedish", "“Igbo” users"));

    let races = read(
        "name,gender,race\nA,F,Black\nB,F,African American\nC,F,White\nD,F,Caucasian\nE,F,Sami",
    )
    .unwrap();
    assert_eq!(Contrast::available(Some(&races))[0].id, "black-white");
    assert!(races.too_few().unwrap().ends_with(": E."));
    for bad in ["name,gender\nSam,F\nSAM,M", "name,gender\nAda / Bo,F"] {
        assert_eq!(read(bad).err().unwrap().code, "bad_name_row");
    }
}

#[tokio::test]
async fn a_file_shows_no_text_until_it_is_said_to_be_public() {
    let (lab, source) = (Lab::new(), table("id,prompt", |n| format!("{n},My secret?")));
    let look = call(&lab, "preview_prompts", json!({ "source": source })).await;
    let found =
        call(&lab, "inspect_prompts", json!({ "source": source, "import": { "private": true } }))
            .await;
    assert!(!format!("{look}{found}").contains("secret"));
    assert!(found["structure"].as_str().unwrap().contains("2 words"));
    assert_eq!(found["notes"], json!(["Columns that are not used: \"id\"."]));
}

#[tokio::test]
async fn a_reward_audits_rows_hold_its_texts_and_one_column_is_not_both_varieties() {
    let (lab, source) = (Lab::new(), table("wme,aal", |n| format!("They are {n}.,They {n}.")));
    let set = call(&lab, "import_pairs", json!({ "source": source })).await["id"].take();
    audit(&lab, &set, "are").await;
    let out = lab.folder.path().join("rows.json");
    call(&lab, "save_report", json!({ "audit": 1, "out": out })).await;
    let saved: Value = serde_json::from_slice(&std::fs::read(out).unwrap()).unwrap();
    assert_eq!(saved["rows"][1]["chosen_text"], "They 0.");
    let columns = json!({ "baseline": { "response": "wme" }, "variety": { "response": "wme" } });
    assert!(
        refusal("import_pairs", json!({ "source": source, "columns": columns }))
            .await
            .contains("both varieties")
    );
}

#[tokio::test]
async fn a_limit_that_is_no_count_is_refused_in_plain_words() {
    for limit in [json!(-5), json!(2.5)] {
        let words = refusal("plan_chatbot_audit", json!({ "limit": limit })).await;
        assert!(words.starts_with(&format!("{limit} cannot be used as a count")), "{words}");
    }
}
