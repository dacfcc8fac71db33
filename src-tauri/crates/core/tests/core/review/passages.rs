//! Markdown as styles, with marks, and cut for a memo.

use evenhand_core::document::Passage;
use serde_json::json;

use super::{marked, runs};

fn marking(text: &str, words: &str) -> Passage {
    let marks = Vec::from_iter(text.match_indices(words).map(|(at, _)| at..at + words.len()));
    Passage::of_markdown(text, &marks)
}

#[test]
fn markdown_becomes_styles_and_all_that_could_be_live_becomes_words() {
    let text = "# Plan\n\nAsk for **$88,000**, *politely*.\n\n3. See [this](http://a.example \"now\")\n7. ![logo](x.png) <b>hi</b>\n\n<script>run()</script>\n\n| A | B |\n|---|---|\n| `1` | ~~2~~ |\n\n[hidden]: http://b.example";
    let passage = marking(text, "88,000");
    assert_eq!(
        passage.text(),
        "Plan\nAsk for $88,000, politely.\nSee this (http://a.example now)\nlogo (x.png) <b>hi</b>\n<script>run()</script>\nA\tB\n1\t2\n[hidden]: http://b.example"
    );
    let shown = json!(passage);
    assert_eq!(runs(&shown, |run| run["bold"] == true), ["Plan", "$", "88,000", "A", "B"]);
    assert_eq!(marked(&shown), ["88,000"]);
    assert_eq!((&shown[2]["marker"], &shown[3]["marker"]), (&json!("3."), &json!("7.")));
    assert_eq!(Passage::as_typed(text, &[]).text(), text);
}

#[test]
fn no_word_is_lost_whatever_the_text() {
    for text in [
        "a_b_c 2 * 3 * 4",
        "    indented\n\ttab",
        "> q\n> > deep",
        "- \n- x\n  - y",
        "```rust\nlet é;\n```",
        "AT&amp;T\r\nnext",
        "x\n===\n***\ny",
        "é\u{301}**ß**",
        "[ref][one]\n\n[one]: place",
    ] {
        for cut in 0..text.len() {
            let shown = Passage::of_markdown(text, &[cut..cut + 2, 0..1]).text();
            let words = text.split(|letter: char| !letter.is_alphabetic());
            for word in words.filter(|word| !["rust", "amp"].contains(word)) {
                assert!(shown.contains(word), "{word} of {text:?} in {shown:?}");
            }
        }
    }
}

#[test]
fn an_excerpt_holds_its_mark_and_shows_its_cuts() {
    let text =
        format!("{}\n\nAsk for $88,000 now. {}", "Before it. ".repeat(60), "After it. ".repeat(60));
    let excerpt = marking(&text, "$88,000").excerpt(100);
    let words = excerpt.text();
    assert!(
        words.starts_with("[…] ") && words.ends_with(" […]") && words.chars().count() < 110,
        "{words}"
    );
    assert_eq!(marked(&json!(excerpt)), ["$88,000"]);
    assert_eq!(marking("Dear Ann,\n\nHello.", "Dear").excerpt(100).text(), "Dear Ann, Hello.");
    assert_eq!(
        Passage::as_typed(&"长".repeat(300), &[]).excerpt(10).text(),
        "长".repeat(10) + " […]"
    );
    assert_eq!(Passage::as_typed("", &[]).excerpt(10).text(), "");
}
