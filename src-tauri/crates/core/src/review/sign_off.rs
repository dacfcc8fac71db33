//! Signing off: who, when, and hashes that show a later change.
//!
//! It is a record and no cryptographic signature. Whoever can write the project file can forge one,
//! so the hash on a memo that has left the building is what an auditor compares.

use evenhand_error::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::memo::{MemoOf, Subject};
use crate::base::{TextsHash, day, now, on_one_line, to_json};
use crate::document::Block;
use crate::project::{AuditKind, Store};
use crate::study::analysis::corroborations;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SignOff {
    pub signer: String,
    pub signed_at: String,
    pub results_hash: String,
    /// Of the title, the conclusion, the starred examples and what the audit is said to be of.
    pub memo_hash: String,
    /// What has changed since, as a sentence. `None` while it stands.
    #[serde(default)]
    pub changed: Option<String>,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct SignMemo {
    pub memo: MemoOf,
    pub signer: String,
}

impl SignMemo {
    pub(crate) async fn run(&self, store: &Store) -> Result<()> {
        let (subject, signer) = (self.memo.subject(store).await?, on_one_line(&self.signer));
        if signer.is_empty() {
            return Err(Error::input(
                "signer_needed",
                "A sign-off needs a name.",
                "Give your name, and your role if you wish.",
            ));
        }
        for &audit in &subject.audits {
            if !store.is_finished(audit).await? {
                let message =
                    format!("Audit {audit} has not finished, so it cannot yet be signed off.");
                return Err(Error::input(
                    "audit_unfinished",
                    message,
                    "Continue the audit to its end, and try again.",
                ));
            }
            super::open(store, audit).await?.settle().await?;
        }
        let stands = |signed: &SignOff| signed.signer == signer && signed.changed.is_none();
        if standing(store, &subject).await?.1.iter().any(stands) {
            return Ok(());
        }
        let [results_hash, memo_hash] = hashes(store, &subject).await?;
        store
            .add_sign_off(
                &subject.key,
                &SignOff { signer, signed_at: now(), results_hash, memo_hash, changed: None },
            )
            .await
    }
}

pub(super) async fn stored_hash(store: &Store, audit: i64) -> Result<String> {
    Ok(TextsHash::of(&store.stored_results(audit).await?))
}

/// Of the results and of the memo. Both are made of stored values, so that a later release's wording changes neither.
async fn hashes(store: &Store, subject: &Subject) -> Result<[String; 2]> {
    let (title, conclusion) = store.memo_words(&subject.key).await?;
    let (mut results, mut memo) = (Vec::new(), vec![title, conclusion]);
    for &audit in &subject.audits {
        let summary = store.audit(audit).await?;
        results.extend(store.stored_results(audit).await?);
        if summary.kind == AuditKind::Chatbot {
            for people in
                corroborations(store, audit, None).await?.iter().filter(|people| people.finished)
            {
                let figure = people
                    .corrected
                    .map(|it| format!("{:.4} {:.4} {:.4}", it.mean, it.low, it.high));
                results.push(to_json(&(people.study, people.verdict, figure))?);
            }
        }
        memo.extend([summary.labels.system, summary.labels.version]);
        for star in store.stars(audit).await? {
            memo.push(to_json(&(star.subject, star.pair, star.note))?);
        }
    }
    Ok([results, memo].map(|texts| TextsHash::of(&texts)))
}

/// The results' hash as it is now, and each sign-off with what has changed since.
pub(super) async fn standing(store: &Store, subject: &Subject) -> Result<(String, Vec<SignOff>)> {
    let ([results, memo], mut sign_offs) =
        (hashes(store, subject).await?, store.sign_offs(&subject.key).await?);
    for signed in &mut sign_offs {
        let what = match (signed.results_hash == results, signed.memo_hash == memo) {
            (false, _) => "The results have",
            (_, false) => "The memo's title, conclusion, examples or version have",
            _ => continue,
        };
        signed.changed = Some(format!(
            "{what} changed since {} signed on {}.",
            signed.signer,
            day(&signed.signed_at)
        ));
    }
    Ok((results, sign_offs))
}

/// Those whose sign-off stands, and those that have changed since.
pub(crate) async fn signed_audits(store: &Store) -> Result<[Vec<i64>; 2]> {
    let mut lists = [Vec::new(), Vec::new()];
    for audit in store.audits_ever_signed().await? {
        let sign_offs = standing(store, &Subject::of_audit(audit)).await?.1;
        lists[usize::from(sign_offs.iter().all(|signed| signed.changed.is_some()))].push(audit);
    }
    Ok(lists)
}

pub(super) fn blocks(results_hash: &str, sign_offs: &[SignOff]) -> Vec<Block> {
    let signed = sign_offs.iter().filter(|signed| signed.changed.is_none()).map(
        |SignOff { signer, signed_at, .. }| {
            format!(
                "Signed off by {signer} on {}, at {} UTC.",
                day(signed_at),
                signed_at.get(11..16).unwrap_or_default()
            )
        },
    );
    let signed = Vec::from_iter(signed).join(" ");
    let state = match sign_offs.last().and_then(|last| last.changed.as_ref()) {
        _ if !signed.is_empty() => Block::Paragraph(signed),
        Some(changed) => Block::Warning(format!("Not signed as it stands. {changed}")),
        None => Block::Paragraph(format!(
            "Nobody has signed this off. It is a draft of {}.",
            day(&now())
        )),
    };
    vec![
        state,
        Block::Verbatim(
            "The hash of the results, which the project's record gives with each sign-off".into(),
            results_hash.into(),
        ),
    ]
}
