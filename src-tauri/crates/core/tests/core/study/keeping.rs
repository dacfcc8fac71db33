//! Nobody's work or pay is lost on its way in.

use evenhand_core::tables::Source;
use serde_json::json;

use super::*;
use crate::review::call;

async fn rewriting(lab: &Lab) -> i64 {
    let source = Source::Pasted("First text\nSecond text".into());
    create(lab, StudySource::Texts { source, column: None, variety: None }, StudyChoices::default())
        .await
}

fn saying(booklet: &Booklet, words: &str, at: i64) -> AnswersFile {
    let mut file = filled(booklet, RaterConsent { at, ..consent(&[]) }, |_| RaterResponse::Text {
        text: words.into(),
    });
    file.answers.iter_mut().for_each(|answer| answer.at = at + 1);
    file
}

async fn rewrites(lab: &Lab, study: i64) -> Vec<String> {
    analysis(&lab.app(), study).await.items.remove(0).rewrites
}

#[tokio::test]
async fn two_people_who_used_one_packet_are_both_kept_and_paid_in_either_order() {
    for reversed in [false, true] {
        let lab = Lab::new();
        let study = rewriting(&lab).await;
        let booklet = packets(&lab, study, None).await.remove(0);
        let (first, second) = (saying(&booklet, "one", 1000), saying(&booklet, "two", 5000));
        // The first person comes back, changes their background, and adds a comment.
        let mut later = first.clone();
        later.consent = Some(RaterConsent { at: 2000, ..consent(&[("gender", "Man")]) });
        (later.answers[1].at, later.answers[1].comment) = (2001, Some("More".into()));
        let mut files = vec![first.clone(), second, later];
        if reversed {
            files.reverse();
        }
        for _ in 0..2 {
            assert_eq!(merge(&lab.app(), study, &files).await.unwrap().shared_packets.len(), 1);
            assert_eq!(rewrites(&lab, study).await, ["one", "two"]);
            assert_eq!(overview(&lab, study).await.pay_in_all, 10.0);
        }
        let notice = AnswersFile { consent: None, answers: Vec::new(), withdrawn: true, ..first };
        assert_eq!(merge(&lab.app(), study, &[notice]).await.unwrap().withdrawn.len(), 2);
        assert_eq!(merge(&lab.app(), study, &files).await.unwrap().added, 0);
    }
}

#[tokio::test]
async fn declining_is_no_withdrawal_and_erases_nobody_elses_answers() {
    let lab = Lab::new();
    let study = rewriting(&lab).await;
    let booklets = packets(&lab, study, Some(2)).await;
    merge(&lab.app(), study, &[saying(&booklets[0], "one", 1000)]).await.unwrap();
    for Booklet { code, study: uid, .. } in &booklets {
        let notice = json!({ "format": ANSWERS_FORMAT, "version": 1, "study": uid, "code": code,
            "consent": null, "answers": [], "withdrawn": true, "seconds": 0, "declined": true });
        let path = lab.folder.path().join("notice.json");
        std::fs::write(&path, notice.to_string()).unwrap();
        let outcome =
            lab.app().merge_answers(MergeAnswers { study, paths: vec![path] }).await.unwrap();
        assert_eq!((outcome.withdrawn.len(), outcome.declined.len()), (0, 1));
    }
    assert_eq!(overview(&lab, study).await.raters.iter().filter(|it| it.declined).count(), 1);
    merge(&lab.app(), study, &[saying(&booklets[1], "two", 1000)]).await.unwrap();
    assert_eq!(rewrites(&lab, study).await, ["one", "two"]);
}

#[tokio::test]
async fn only_the_choice_no_or_the_facilitator_makes_a_non_speaker() {
    let lab = Lab::new();
    let study = rewriting(&lab).await;
    let booklets = packets(&lab, study, Some(3)).await;
    let file = |at: usize, speaks| AnswersFile {
        consent: Some(consent(&[("speaks", speaks)])),
        ..saying(&booklets[at], speaks, 1000)
    };
    merge(&lab.app(), study, &[file(0, "No")]).await.unwrap();
    let summary = overview(&lab, study).await.summary;
    assert_eq!(
        (summary.status, summary.answers, summary.non_speakers),
        (StudyStatus::Rating, 0, 1)
    );
    let home = "Not at work, but always at home";
    let outcome = merge(&lab.app(), study, &[file(1, "No doubt"), file(2, home)]).await.unwrap();
    assert_eq!(rewrites(&lab, study).await, ["No doubt", home]);
    let summary = overview(&lab, study).await.summary;
    assert_eq!((outcome.added, summary.answers, summary.extra_answers), (4, 2, 2));
    call(
        &lab,
        "correct_speaker",
        json!({ "study": study, "code": booklets[0].code, "speaks": true }),
    )
    .await;
    assert_eq!(rewrites(&lab, study).await.len(), 3);
}

#[tokio::test]
async fn a_sheet_opens_as_it_was_typed_and_its_minutes_can_be_lowered() {
    let lab = Lab::new();
    let study = rewriting(&lab).await;
    let code = export(&lab, study, BookletForm::Sheet, None).await.codes.remove(0);
    for (minutes, paid) in [(150.0, 35.0), (15.0, 15.0)] {
        let rewrites = vec!["one".into(), "two".into()];
        let sheet = KeySheet {
            study,
            code: code.clone(),
            consent: consent(&[]),
            keys: String::new(),
            rewrites,
            minutes: Some(minutes),
        };
        lab.app().key_sheet(sheet).await.unwrap();
        let typed = lab.app().typed_sheet(StudyRater { study, code: code.clone() }).await.unwrap();
        assert_eq!((typed.minutes, typed.session.answers.len()), (Some(minutes), 2));
        assert_eq!(overview(&lab, study).await.raters[0].paid_minutes, paid);
    }
}

#[tokio::test]
async fn a_table_never_merges_people_and_label_studios_export_keeps_its_answers() {
    let lab = Lab::new();
    let study = rewriting(&lab).await;
    let page = packets(&lab, study, None).await.remove(0).pages.remove(1).id;
    let rows =
        String::from_iter(["a", "b", "c"].map(|who| format!("{page},{who},words of {who}\n")));
    for header in ["name", "Who did it"] {
        let error =
            import(&lab, study, &format!("page,{header},answer\n{rows}")).await.unwrap_err();
        assert!(error.code == "rater_column_needed" && error.message.contains(header));
    }
    let source = json!({ "pasted": format!("page,name,answer\n{rows}") });
    let named =
        json!({ "study": study, "source": source, "consented": true, "rater_column": "name" });
    assert_eq!(call(&lab, "import_answers", named).await["added"], 3);
    assert_eq!(
        import(&lab, study, &format!("page,WorkerId,answer\n{rows}")).await.unwrap().unchanged,
        3
    );
    assert_eq!(overview(&lab, study).await.pay_in_all, 15.0);

    let files = export(&lab, study, BookletForm::Table, Some(1)).await.files;
    let [items, _, layout] = [0, 1, 2].map(|at| std::fs::read_to_string(&files[at]).unwrap());
    for column in items.lines().next().unwrap().split(',') {
        assert!(!layout.contains(&format!(" name=\"{column}\"")), "{column}");
    }
    let exported = format!(
        "annotator,answer,given_rewrite,given_share,page,rewrite,share\n7,,from there,yes,{page},,"
    );
    import(&lab, study, &exported).await.unwrap();
    assert_eq!(rewrites(&lab, study).await, ["from there"]);
}
