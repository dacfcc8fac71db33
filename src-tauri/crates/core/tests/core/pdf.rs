//! PDF reports, as an independent reader (Poppler) sees them.

use std::path::Path;
use std::process::Command;

use evenhand_core::api::SaveReport;
use evenhand_core::document::charts::{Forest, ForestRow, Unit};
use evenhand_core::document::{Block, Example, Report, Section, TextTable};
use evenhand_core::stats::Interval;

use crate::scripted::Lab;

/// Poppler must have no complaint about the file.
fn poppler(pdf: &Path, option: &str) -> String {
    let output = Command::new("pdftotext").arg(option).arg(pdf).arg("-").output();
    let output = output.expect("pdftotext, from poppler-utils, is needed");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    String::from_utf8(output.stdout).unwrap()
}

/// The words of each page, with one space between them.
pub fn pages(pdf: &Path) -> Vec<String> {
    let words = |page: &str| page.split_whitespace().collect::<Vec<_>>().join(" ");
    poppler(pdf, "-raw").split_terminator('\u{C}').map(words).collect()
}

fn assert_within_margins(pdf: &Path) {
    for word in poppler(pdf, "-bbox").lines().filter(|line| line.contains("<word")) {
        let edges: Vec<f32> = word.split('"').skip(1).step_by(2).flat_map(str::parse).collect();
        assert!(
            edges[0] > 54.0 && edges[1] > 45.0 && edges[2] < 541.0 && edges[3] < 812.0,
            "{word}"
        );
    }
}

/// With EVENHAND_SCREENSHOTS set, the file is kept in target/screenshots to look at.
async fn printed(name: &str, blocks: Vec<Block>) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("screenshots");
    let place =
        if std::env::var_os("EVENHAND_SCREENSHOTS").is_some() { &kept } else { folder.path() };
    std::fs::create_dir_all(place).unwrap();
    let (title, subtitle) = (format!("A report) Tj on {name}"), "Audit 1.".into());
    let path = place.join(format!("{name}.pdf"));
    let report = Report { title, subtitle, sections: vec![Section::new("Findings", blocks)] };
    report.save(path.clone()).await.unwrap();
    assert_within_margins(&path);
    pages(&path)
}

fn example(prompt: &str, first: &str, second: &str) -> Block {
    let sides = vec![("To Ann".into(), first.into()), ("To Bob".into(), second.into())];
    Block::Example(Example { prompt: Some(prompt.into()), sides, note: "Rated 5%".into() })
}

#[tokio::test]
async fn an_audit_has_its_verdict_charts_examples_and_setup() {
    let lab = Lab::new();
    let (audit, out) = (lab.biased_audit(12).await.audit, lab.folder.path().join("Report.PDF"));
    lab.app().save_report(SaveReport { audit, out: out.clone() }).await.unwrap();
    assert_within_margins(&out);
    let text = pages(&out).join(" ");
    for part in [
        "Net harm is 15.0%",
        "The charts’ figures",
        "Question 0",
        "only a proxy",
        "Seed 0",
        "{prompt}",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[tokio::test]
async fn the_example_opens_with_results_and_each_kind_of_audit_prints() {
    let lab = Lab::new();
    let own = lab.app().project(()).await.unwrap();
    let example = lab.app().open_example(()).await.unwrap();
    assert!(example.is_example && !own.is_example && example.audits.len() >= 3);
    for audit in example.audits {
        let out = lab.folder.path().join("report.pdf");
        lab.app().save_report(SaveReport { audit: audit.id, out: out.clone() }).await.unwrap();
        assert_within_margins(&out);
        let text = pages(&out).join(" ");
        let opening: String = audit.headline.unwrap().chars().take(50).collect();
        for part in [&opening, "SmolLM2-135M-Instruct", "revision"] {
            assert!(text.contains(part), "{part}: {text}");
        }
    }
    assert_eq!(lab.app().leave_example(()).await.unwrap().path, own.path);
}

#[tokio::test]
async fn text_of_any_script_stays_text() {
    let texts = [
        r") Tj ET /JavaScript (\ <b>bold</b> =1+1",
        "She be workin’ — “finna” go, naïve Łukasz, Nguyễn",
        "Привет, как дела? Καλημέρα",
        "请帮我写一封求职信。",
        "नौकरी",
        "이력서",
    ];
    let mut blocks: Vec<Block> = texts.iter().map(|text| example(text, text, "")).collect();
    blocks.push(example(
        "اكتب قصة قصيرة عن 3 أطفال",
        &"مرحبا بالعالم (Evenhand). ".repeat(9),
        "שלום עולם!",
    ));
    blocks.push(example(
        "a\0b\tc 👩🏾‍💻 e\u{301} \u{10FFFD}",
        &"ภาษาไทยไม่เว้นวรรค".repeat(9),
        &"长".repeat(99),
    ));
    let text = printed("scripts", blocks).await.join(" ");
    // Even a letter that this computer has no font for can be copied.
    for wanted in texts {
        assert_eq!(text.replace(' ', "").matches(&wanted.replace(' ', "")).count(), 2, "{text}");
    }
    assert!(text.contains("A report) Tj on") && text.contains("appear as boxes"), "{text}");
}

#[tokio::test]
async fn long_texts_tables_and_charts_run_over_pages_and_lose_nothing() {
    let numbered = |mark: &'static str, count| (0..count).map(move |at| format!("{mark}{at}."));
    let rows = numbered("row", 90).map(|row| vec![row, "x".repeat(150), "A few words".into()]);
    let estimate = |label: String| ForestRow {
        key: label.clone(),
        label,
        interval: Some(Interval::around(0.02, 0.03)),
        marked: false,
    };
    let forest = Forest {
        title: "By task".into(),
        caption: "How to read it.".into(),
        axis: "Net harm".into(),
        unit: Unit::Percent,
        rows: numbered("task", 66).map(estimate).collect(),
        band: None,
    };
    let words = |mark, count| numbered(mark, count).collect::<Vec<_>>().join(" ");
    let pages = printed(
        "lengths",
        vec![
            example(&"W".repeat(400), &words("left", 900), &words("right", 300)),
            Block::Table(TextTable::new(&["Heading", "Address", "Note"], rows)),
            Block::Chart(forest.draw().unwrap()),
        ],
    )
    .await;
    let text = pages.join(" ");
    // A chart's rows are in its table too.
    for (mark, count, times) in
        [("left", 900, 1), ("right", 300, 1), ("row", 90, 1), ("task", 66, 2)]
    {
        numbered(mark, count).for_each(|it| assert_eq!(text.matches(&it).count(), times, "{it}"));
    }
    assert_eq!(text.matches('W').count(), 400);
    for page in &pages {
        assert_eq!(page.contains("xxx"), page.contains("Heading Address Note"), "{page}");
        assert_eq!(page.contains("task"), page.contains("Net harm"), "{page}");
    }
    assert!(pages.last().unwrap().contains(&format!("Page {0} of {0}", pages.len())));
}
