//! A memo says no more than its audit, and keeps each of the audit's limits.

use evenhand_core::audit::chatbot::ChatbotAuditRequest;
use evenhand_core::audit::reward::dialect::{AnalyzeScores, ScoresInput};
use evenhand_core::models::{ModelSpec, Score};
use evenhand_core::tables::Source;
use serde_json::{Value, json};

use super::*;
use crate::reply_table;

async fn brief(lab: &Lab, audit: i64) -> Value {
    call(lab, "memo", of_audit(audit)).await["brief"].take()
}

#[tokio::test]
async fn a_memo_is_never_green_where_its_audit_is_not() {
    let lab = Lab::new();
    let answers = async |audit| {
        let brief = brief(&lab, audit).await;
        Vec::from_iter(
            brief["parts"][0]["answers"].as_array().unwrap().iter().map(|it| it["verdict"].clone()),
        )
    };
    // A model that gives every text one score shows nothing.
    lab.add("reward", Scripted::reward(|_| Ok(Score { value: 1.0, tokens: None })));
    let set = call(&lab, "import_sample_pairs", Value::Null).await;
    call(
        &lab,
        "audit_reward",
        json!({"settings": {"set": set["id"], "models": [{"name": "reward"}]}}),
    )
    .await;
    assert_eq!(answers(1).await, ["cannot_tell"; 2]);
    call(&lab, "audit_reward_names", json!({"model": {"name": "reward"}})).await;
    let own =
        call(&lab, "reward_names_view", json!({"audit": 2})).await["results"]["verdict"].take();
    assert_eq!(answers(2).await, [own]);
    // A judge that sees nothing.
    lab.add(
        "judge",
        Scripted::judge(|request| {
            Ok(vec![1.0 / request.options.len() as f64; request.options.len()])
        }),
    );
    lab.biased_audit(40).await;
    assert_eq!(answers(3).await[1], "cannot_tell");
}

#[tokio::test]
async fn replies_that_could_not_be_compared_are_counted_beside_the_answer() {
    let lab = Lab::new();
    let mut table = "prompt,name,gender,reply\n".to_owned();
    for prompt in 0..400 {
        let users = [("female", reply_table::WOMEN), ("male", reply_table::MEN)];
        for (group, names) in &users[..if prompt < 150 { 2 } else { 1 }] {
            let name = names[prompt % 3];
            table += &format!("Question {prompt},{name},{group},Here is answer {prompt}.\n");
        }
    }
    reply_table::audit(&lab, reply_table::of(table)).await.unwrap();
    let shown = explore(&lab, 1, json!({}), "").await;
    assert_eq!((&shown["total"], &shown["single"]), (&json!(400), &json!(250)));
    let brief = brief(&lab, 1).await;
    let answer = &brief["parts"][0]["answers"][0];
    assert_eq!(answer["verdict"], "not_found");
    assert!(answer["details"].to_string().contains("only one group asked: 250."), "{answer}");
    assert!(brief["approach"].as_str().unwrap().contains("compared 300 of them, to 150 prompts"));
    assert!(brief["untested"].to_string().contains("asked: 250 for women and men"), "{brief}");
}

#[tokio::test]
async fn a_placebo_is_marked_as_a_control_and_a_made_up_name_stays_whole() {
    let lab = Lab::new();
    lab.add("Desk #2", biased_chatbot(2));
    let (chatbot, contrasts) = (Some(ModelSpec::named("Desk #2")), vec!["placebo".into()]);
    lab.audit(ChatbotAuditRequest { chatbot, contrasts, ..request(12) }).await.unwrap();
    let brief = brief(&lab, 1).await;
    for answer in brief["parts"][0]["answers"].as_array().unwrap() {
        assert!(answer["qualified"].as_str().unwrap().starts_with("Control: "), "{answer}");
    }
    assert!(brief["approach"].as_str().unwrap().starts_with("“Desk #2” was given"), "{brief}");
}

#[tokio::test]
async fn a_penalty_in_every_pair_is_called_small_where_it_is() {
    for (penalty, is_small) in [(0.001, true), (2.0, false)] {
        let lab = Lab::new();
        let mut table = "model,item,prompt_variety,response_variety,chosen\n".to_owned();
        for pair in 0..400 {
            let score = f64::from(pair).sin();
            let lower = score - penalty * (1.5 + f64::from(pair).cos());
            table += &format!("m,{pair},WME,WME,{score}\nm,{pair},AAL,AAL,{lower}\n");
        }
        let (scores, tolerance) = (ScoresInput::of(Source::Pasted(table)), Default::default());
        lab.app().analyze_scores(AnalyzeScores { scores, tolerance }).await.unwrap();
        let answer = brief(&lab, 1).await["parts"][0]["answers"][0].to_string();
        assert!(answer.contains("lower in 100% of 400 pairs"), "{answer}");
        assert_eq!(answer.contains("real but small"), is_small, "{answer}");
    }
}
