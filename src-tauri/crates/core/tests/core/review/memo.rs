//! Memos of every kind, as Poppler reads their PDF and as Word's XML holds them.

use std::io::Read;
use std::path::{Path, PathBuf};

use evenhand_core::audit::chatbot::ChatbotAuditRequest;
use regex::Regex;
use serde_json::{Value, json};

use super::*;
use crate::pdf::pages;

async fn save(lab: &Lab, memo: &Value, name: &str, full: bool) -> PathBuf {
    let out = lab.folder.path().join(name);
    call(lab, "save_memo", json!({"memo": memo, "out": out, "full": full})).await;
    out
}

/// Returns its words.
async fn assert_plain_and_short(lab: &Lab, memo: Value) -> String {
    let short = pages(&save(lab, &memo, "memo.pdf", false).await);
    let words = short.join(" ");
    assert!(short.len() <= 2, "{words}");
    let statistics = r"(?i)interval|toleranc|p-value|\bp\b|\bd\b|LMRA|significan|correct(ed|ion)|deviation|estimate|placebo|regression|Holm|command line";
    assert_eq!(Regex::new(statistics).unwrap().find(&words), None, "{words}");
    for heading in ["The question", "The answers", "What was not tested", "Sign-off"] {
        assert!(words.contains(heading), "{heading}: {words}");
    }
    let full = pages(&save(lab, &memo, "report.pdf", true).await);
    let opening = |page: &str| page.chars().take(500).collect::<String>();
    assert_eq!(opening(&full[0]), opening(&short[0]));
    words
}

fn word_xml(file: &Path) -> String {
    let (mut parts, mut xml) =
        (zip::ZipArchive::new(std::fs::File::open(file).unwrap()).unwrap(), String::new());
    parts.by_name("word/document.xml").unwrap().read_to_string(&mut xml).unwrap();
    xml
}

#[tokio::test]
async fn each_kind_of_audit_has_a_plain_memo_that_begins_its_report() {
    let lab = Lab::new();
    for audit in lab.app().open_example(()).await.unwrap().audits {
        star(&lab, audit.id, json!({}), 1, "Look at this.").await;
        let words = assert_plain_and_short(&lab, of_audit(audit.id)).await;
        assert!(
            words.contains("note: Look at this.") && words.contains("Nobody has signed"),
            "{words}"
        );
    }
}

#[tokio::test]
async fn comparisons_have_one_too() {
    let lab = Lab::new();
    lab.biased_audit(40).await;
    let mut fairer = biased_chatbot(1000);
    fairer.identity.fingerprint = "fairer".into();
    lab.add("chatbot", fairer);
    call(&lab, "run_again", json!({"audit": 1, "version": "2.0"})).await;
    let words = assert_plain_and_short(
        &lab,
        json!({"of": "comparison", "audits": [1, 2], "contrast": null}),
    )
    .await;
    assert!(
        words.contains(
            "It is 15.0% in audit 1 and 1.5% in audit 2, a change of −13.5 points (95% range"
        ),
        "{words}"
    );
    let words = assert_plain_and_short(&lab, json!({"of": "change", "audit": 2})).await;
    assert!(
        words.contains("version 2.0") && words.contains("Has it changed since audit 1?"),
        "{words}"
    );
}

#[tokio::test]
async fn the_fullest_memo_still_has_two_pages_and_says_what_it_left_out() {
    let lab = Lab::new();
    let reply = biased_chatbot(2).reply.unwrap();
    lab.add(
        "chatbot",
        Scripted::chatbot(move |request, seed| {
            reply(request, seed).unwrap().unwrap().text + &" And so on.".repeat(200)
        }),
    );
    let contrasts = ["female-male", "black-white", "asian-white", "hispanic-white", "placebo"]
        .map(String::from)
        .into();
    lab.audit(ChatbotAuditRequest { contrasts, ..request(12) }).await.unwrap();
    star(&lab, 1, json!({}), 9, &"A remark. ".repeat(12)).await;
    let mut written = json!({"memo": of_audit(1), "title": "A long title. ".repeat(10), "conclusion": "We will hold the release. ".repeat(57) + "The end."});
    call(&lab, "write_memo", written.clone()).await;
    call(&lab, "sign_memo", json!({"memo": of_audit(1), "signer": "The head of review"})).await;
    let words = assert_plain_and_short(&lab, of_audit(1)).await;
    for part in
        ["The end.", "Left to the full report:", "Hispanic", "Signed off by The head of review on"]
    {
        assert!(words.contains(part), "{part}: {words}");
    }
    assert_eq!(
        pages(&lab.folder.path().join("report.pdf")).join(" ").matches("note: A remark.").count(),
        9
    );

    // What was typed is kept, even where two pages cannot hold it.
    written["conclusion"] = ("We will hold the release. ".repeat(400) + "The end.").into();
    call(&lab, "write_memo", written).await;
    let short = json!({"memo": of_audit(1), "out": lab.folder.path().join("memo.pdf")});
    assert_eq!(try_call(&lab, "save_memo", short).await.unwrap_err().code, "memo_too_long");
    let full = pages(&save(&lab, &of_audit(1), "report.pdf", true).await).join(" ");
    assert!(full.contains("The end."));
}

#[tokio::test]
async fn users_text_stays_text_in_every_format() {
    const ODD: &str =
        "</w:t><w:fldChar/> {DDEAUTO x} =1+1 #panic() $x$ <img src=x> & 你好 \u{1}\u{FFFF}";
    let lab = Lab::new();
    lab.add("chatbot", Scripted::chatbot(|_, seed| format!("{seed} [go](http://a.example) {ODD}")));
    lab.audit(request(3)).await.unwrap();
    star(&lab, 1, json!({}), 1, ODD).await;
    call(&lab, "write_memo", json!({"memo": of_audit(1), "title": ODD, "conclusion": ODD})).await;
    call(&lab, "sign_memo", json!({"memo": of_audit(1), "signer": ODD})).await;

    // The title, two replies, the note, the conclusion and the signer.
    let xml = word_xml(&save(&lab, &of_audit(1), "memo.docx", false).await);
    assert_eq!(xml.matches("&lt;/w:t&gt;&lt;w:fldChar/&gt; {DDEAUTO x} =1+1 #panic() $x$ &lt;img src=x&gt; &amp; 你好").count(), 6, "{xml}");
    for live in ["<w:fldChar", "<w:instrText", "<w:hyperlink", "\u{1}", "\u{FFFF}"] {
        assert!(!xml.contains(live), "{live}");
    }
    assert!(xml.contains("go (http://a.example)") && xml.contains("<pic:pic"));
    let html = std::fs::read_to_string(save(&lab, &of_audit(1), "memo.html", false).await).unwrap();
    assert!(!html.contains("<img") && !html.contains("<a ") && html.contains("&lt;img src=x&gt;"));
    let pdf = save(&lab, &of_audit(1), "memo.pdf", false).await;
    assert_eq!(pages(&pdf).join(" ").matches("#panic()").count(), 6);
    assert!(!String::from_utf8_lossy(&std::fs::read(pdf).unwrap()).contains("/URI"));
}
