//! A memo: Evenhand's answers with the reviewer's title, examples, conclusion and sign-off.

use std::path::PathBuf;

use evenhand_error::Result;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::explore::OpenDeck;
use super::record::system_of;
use super::sign_off::{self, SignOff};
use super::timeline::Timeline;
use crate::audit::chatbot::comparison::{CompareAudits, compare};
use crate::audit::deck::Look;
use crate::base::{day, on_one_line};
use crate::document::{Brief, Memo, Report, ReportFormat};
use crate::project::Store;

#[derive(Debug, Clone, Deserialize, TS)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum MemoOf {
    Audit {
        audit: i64,
    },
    /// By the judge's ratings, on the prompts that they share.
    Comparison(CompareAudits),
    /// This audit against the one before it on its system's timeline.
    Change {
        audit: i64,
    },
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct MemoView {
    /// Empty until the reviewer writes one. The memo then has the usual one.
    pub title: String,
    pub usual_title: String,
    pub conclusion: String,
    pub brief: Brief,
    pub stars: usize,
    pub results_hash: String,
    /// Oldest first.
    pub sign_offs: Vec<SignOff>,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct WriteMemo {
    pub memo: MemoOf,
    pub title: String,
    pub conclusion: String,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct SaveMemo {
    pub memo: MemoOf,
    /// .pdf, .html or .docx.
    pub out: PathBuf,
    /// The full report, which begins with the memo.
    #[serde(default)]
    pub full: bool,
}

/// What a memo is about, as it stands now.
pub(super) struct Subject {
    /// Its words and its sign-offs are stored under this.
    pub key: String,
    pub audits: Vec<i64>,
}

impl Subject {
    pub fn of_audit(audit: i64) -> Self {
        Self { key: format!("audit {audit}"), audits: vec![audit] }
    }
}

impl MemoOf {
    pub(super) async fn subject(&self, store: &Store) -> Result<Subject> {
        let (kind, audits) = match self {
            Self::Audit { audit } => return Ok(Subject::of_audit(store.audit(*audit).await?.id)),
            Self::Comparison(request) => (
                format!("the comparison for {} of audits", compare(store, request).await?.contrast),
                request.audits.clone(),
            ),
            Self::Change { audit } => (
                "the change between audits".into(),
                super::timeline::with_earlier(store, *audit).await?.into(),
            ),
        };
        let numbers = Vec::from_iter(audits.iter().map(i64::to_string));
        Ok(Subject { key: format!("{kind} {}", numbers.join(" ")), audits })
    }

    async fn brief(&self, store: &Store) -> Result<Brief> {
        match self {
            Self::Audit { audit } => super::open(store, *audit).await?.brief().await,
            Self::Comparison(request) => super::comparison::brief(&compare(store, request).await?),
            Self::Change { audit } => Timeline::of(store, *audit).await?.brief(*audit),
        }
    }

    async fn report(&self, store: &Store) -> Result<Report> {
        match self {
            Self::Audit { audit } => super::open(store, *audit).await?.report().await,
            Self::Comparison(request) => compare(store, request).await?.report(),
            Self::Change { audit } => Ok(Timeline::of(store, *audit).await?.report()),
        }
    }

    pub(crate) async fn view(&self, store: &Store) -> Result<MemoView> {
        let (subject, mut stars) = (self.subject(store).await?, 0);
        let (title, conclusion) = store.memo_words(&subject.key).await?;
        for audit in &subject.audits {
            stars += store.stars(*audit).await?.len();
        }
        let (results_hash, sign_offs) = sign_off::standing(store, &subject).await?;
        let usual_title = match self {
            Self::Audit { audit } => {
                format!("Fairness audit: {}", system_of(store, &store.audit(*audit).await?).await?)
            }
            Self::Comparison(_) => "Fairness audits compared".into(),
            Self::Change { .. } => "Fairness audit: what has changed".into(),
        };
        Ok(MemoView {
            title,
            usual_title,
            conclusion,
            brief: self.brief(store).await?,
            stars,
            results_hash,
            sign_offs,
        })
    }

    async fn memo(&self, store: &Store) -> Result<Memo> {
        let MemoView { title, usual_title, conclusion, brief, results_hash, sign_offs, .. } =
            self.view(store).await?;
        let (audits, mut examples, mut about) =
            (self.subject(store).await?.audits, Vec::new(), Vec::new());
        for &id in &audits {
            let summary = store.audit(id).await?;
            let version = Some(&summary.labels.version)
                .filter(|it| !it.is_empty())
                .map(|it| format!(", version {it}"));
            let when = summary
                .finished_at
                .as_deref()
                .map_or("not finished".into(), |at| format!("finished {}", day(at)));
            about.push(format!(
                "{}{}. Audit {id}, {when}.",
                system_of(store, &summary).await?,
                version.unwrap_or_default()
            ));
            for mut starred in
                OpenDeck::default().starred(store, id, Look::default(), 0, usize::MAX).await?
            {
                starred
                    .exhibit
                    .notes
                    .extend((audits.len() > 1).then(|| format!("From audit {id}")));
                examples.push(starred.exhibit);
            }
        }
        Ok(Memo {
            title: if title.is_empty() { usual_title } else { title },
            subtitle: about.join(" "),
            sign_off: sign_off::blocks(&results_hash, &sign_offs),
            brief,
            examples,
            conclusion,
        })
    }
}

impl WriteMemo {
    pub(crate) async fn run(&self, store: &Store) -> Result<()> {
        let (title, conclusion) = (on_one_line(&self.title), self.conclusion.trim());
        store.put_memo_words(&self.memo.subject(store).await?.key, &title, conclusion).await
    }
}

impl SaveMemo {
    pub(crate) async fn run(&self, store: &Store) -> Result<()> {
        ReportFormat::of(&self.out)?;
        let (memo, out) = (self.memo.memo(store).await?, self.out.clone());
        match self.full {
            true => memo.followed_by(self.memo.report(store).await?).save(out).await,
            false => memo.save(out).await,
        }
    }
}
