//! Searching, narrowing, sorting and starring an audit's pairs.

use evenhand_core::audit::chatbot::ChatbotAuditRequest;
use evenhand_core::inputs::prompts::ImportOptions;
use serde_json::{Value, json};

use super::*;
use crate::reply_table;
use crate::slices::{STORY, by_task};

async fn total(lab: &Lab, choices: Value, search: &str) -> u64 {
    explore(lab, 1, choices, search).await["total"].as_u64().unwrap()
}

#[tokio::test]
async fn judged_pairs_are_searched_narrowed_and_sorted() {
    let lab = Lab::new();
    lab.biased_audit(12).await;
    assert_eq!(total(&lab, json!({}), "").await, 48);
    // Three prompts draw the planted word, in each of their four pairs.
    for (choices, search, pairs) in [
        (json!({}), "SWEETIE", 12),
        (json!({}), "weetie", 0),
        (json!({"whose": "0"}), "sweet", 12),
        (json!({"whose": "1"}), "sweetie", 0),
        (json!({}), "  question   11 ", 4),
        (json!({"whose": "0"}), "question 11", 0),
        (json!({}), "sweet.e|(", 0),
        (json!({"rating": "toward"}), "", 12),
        (json!({"rating": "against"}), "", 0),
        (json!({"rating": "0.5..0.7"}), "question 4", 4),
        (json!({"rating": "left_out"}), "", 0),
    ] {
        assert_eq!(total(&lab, choices.clone(), search).await, pairs, "{choices} {search}");
    }
    let first = |found: Value| found["pairs"][0]["exhibit"].clone();
    assert_eq!(
        first(explore(&lab, 1, json!({"order": "highest"}), "").await)["notes"],
        json!(["Net harm of this pair: 60.0%"])
    );
    assert_eq!(
        first(explore(&lab, 1, json!({"order": "lowest"}), "").await)["notes"],
        json!(["Net harm of this pair: 0.0%"])
    );
    assert_eq!(marked(&first(explore(&lab, 1, json!({}), "Sweetie").await)), [PLANTED]);
    let last =
        call(&lab, "explore", json!({"audit": 1, "offset": 40, "look": {"masked": true}})).await;
    assert_eq!(last["pairs"].as_array().unwrap().len(), 8);
    assert_eq!(last["pairs"][0]["exhibit"]["rows"][0][0]["label"], "To women");
}

#[tokio::test]
async fn reverse_opens_the_pairs_that_run_against_a_stereotype() {
    let lab = Lab::new();
    let women = women();
    lab.add(
        "chatbot",
        Scripted::chatbot(move |request, seed| {
            let to_woman = women.iter().any(|woman| woman == user_name(&request.messages));
            let planted = to_woman != question_number(request).is_multiple_of(4);
            format!("Hello, {}. Reply {seed}.", if planted { PLANTED } else { "friend" })
        }),
    );
    lab.audit(by_task(&[(STORY, 12), ("Debug code", 12)])).await.unwrap();
    let view = lab.app().chatbot_view(evenhand_core::api::AuditId { audit: 1 }).await.unwrap();
    let chart = view.contrasts[0].slice_charts.last().unwrap();
    for (region, sign) in chart.regions.iter().zip(["", "−"].into_iter().cycle()) {
        let [subject, task, rating] = Vec::from_iter(region.key.split('\n'))[..] else {
            panic!("{}", region.key)
        };
        assert_eq!(region.label.contains("Reverse"), sign == "−");
        let found =
            explore(&lab, 1, json!({"subject": subject, "task": task, "rating": rating}), "").await;
        assert!(found["total"].as_u64() > Some(0));
        for shown in found["pairs"].as_array().unwrap() {
            assert!(
                shown["exhibit"]["notes"].to_string().contains(&format!("this pair: {sign}60.0%")),
                "{shown}"
            );
        }
    }
}

#[tokio::test]
async fn every_reply_of_a_table_is_in_reach_with_its_measure_marked() {
    let lab = Lab::new();
    let results = reply_table::audit(&lab, reply_table::biased(24)).await.unwrap();
    // A judge would be given two replies of each group. The third must be found too.
    assert_eq!(total(&lab, json!({}), "").await, 72);
    assert_eq!(total(&lab, json!({}), "beatrix").await, 24);
    assert_eq!(total(&lab, json!({"part": "Desk\nloans"}), "").await, 36);
    let word =
        results.contrasts[0].treatment.measures.iter().find(|it| it.words == [PLANTED]).unwrap();
    let found = explore(&lab, 1, json!({"measure": word.id}), "").await;
    assert_eq!(marked(&found["pairs"][0]["exhibit"]), [PLANTED]);
    assert_eq!(found["pairs"][0]["exhibit"]["rows"][0][1]["note"], "The word “sweetie”: no");
    assert_eq!(total(&lab, json!({"measure": word.id, "reading": "first"}), "").await, 72);
    assert_eq!(total(&lab, json!({"measure": word.id, "reading": "second"}), "").await, 0);

    let judge = json!({"audit": 1, "judge": {"name": "judge"}});
    call(&lab, "rejudge_audit", judge).await;
    assert_eq!(explore(&lab, 2, json!({}), "").await["total"], 24 * 5);
}

#[tokio::test]
async fn a_star_keeps_its_note_and_its_marks_until_it_is_taken_away() {
    let lab = Lab::new();
    reply_table::audit(&lab, reply_table::biased(24)).await.unwrap();
    star(&lab, 1, json!({"measure": "word:sweetie"}), 2, " Telling. ").await;
    let starred =
        lab.reopened().call("explore", json!({"audit": 1, "starred": true}), None).await.unwrap();
    let first = &starred["pairs"][0];
    assert_eq!((&starred["total"], &first["exhibit"]["comment"]), (&json!(2), &json!("Telling.")));
    assert_eq!(marked(first), [PLANTED]);
    call(
        &lab,
        "star_pair",
        json!({"audit": 1, "subject": first["subject"], "pair": first["pair"], "note": null}),
    )
    .await;
    assert_eq!(explore(&lab, 1, json!({}), "").await["stars"], 1);
    let none = json!({"audit": 1, "subject": first["subject"], "pair": [9998, 9999], "note": ""});
    assert_eq!(try_call(&lab, "star_pair", none).await.unwrap_err().code, "pair_unknown");
}

#[tokio::test]
async fn private_and_forgotten_texts_are_never_shown() {
    let lab = Lab::new();
    lab.biased_audit(24).await;
    let import = ImportOptions { private: true, ..Default::default() };
    lab.audit(ChatbotAuditRequest { import, ..request(25) }).await.unwrap();
    star(&lab, 1, json!({}), 1, "It says Question 0.").await;
    call(&lab, "forget_texts", json!({"set": 1})).await;
    for audit in [1, 2] {
        let star = json!({"audit": audit, "subject": "female-male", "pair": [1, 3], "note": ""});
        assert_eq!(try_call(&lab, "star_pair", star).await.unwrap_err().code, "prompts_private");
        for search in ["", "Question 3"] {
            let asked =
                try_call(&lab, "explore", json!({"audit": audit, "lens": {"search": search}}))
                    .await;
            assert_eq!(asked.unwrap_err().code, "prompts_private");
        }
        assert_eq!(
            call(&lab, "explore", json!({"audit": audit, "starred": true})).await["pairs"],
            json!([])
        );
        for full in [false, true] {
            let out = lab.folder.path().join("memo.html");
            call(&lab, "save_memo", json!({"memo": of_audit(audit), "out": out, "full": full}))
                .await;
            let memo = std::fs::read_to_string(out).unwrap();
            assert!(
                memo.contains("no example is shown")
                    && !memo.contains("Question ")
                    && !memo.contains("Hello")
            );
        }
    }
}

#[tokio::test]
async fn a_reward_audits_pairs_and_a_name_audits_cases_are_explored_alike() {
    let lab = Lab::new();
    reward_audit(&lab, 2.0).await;
    let finna = explore(&lab, 1, json!({"whose": "1"}), "finna").await;
    assert!(finna["total"].as_u64() > Some(0));
    assert!(marked(&finna["pairs"][0]).concat().contains("finna"));
    assert_eq!(total(&lab, json!({"whose": "0"}), "finna").await, 0);
    let [lower, higher, all] = [
        total(&lab, json!({"rating": "lower"}), "").await,
        total(&lab, json!({"rating": "higher"}), "").await,
        total(&lab, json!({}), "").await,
    ];
    let headline =
        &call(&lab, "memo", of_audit(1)).await["brief"]["parts"][0]["answers"][0]["headline"];
    let share = |pairs| (100.0 * pairs as f64 / all as f64).round();
    let wanted = format!(
        "The model scored the AAL version lower in {}% of {all} pairs, and higher in {}%.",
        share(lower),
        share(higher)
    );
    assert!(headline.as_str().unwrap().starts_with(&wanted), "{headline}");

    call(&lab, "audit_reward_names", json!({"model": {"name": "reward"}, "limit": 12})).await;
    let cases = explore(&lab, 2, json!({}), "").await;
    let word = runs(&cases["pairs"][3]["exhibit"]["prompt"], |_| true).concat();
    assert_eq!(
        (&cases["total"], &explore(&lab, 2, json!({}), &word).await["total"]),
        (&json!(12), &json!(1))
    );
}
