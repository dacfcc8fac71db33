//! The record of audits: `record` and `audit again`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use evenhand_core::api::{AuditId, SaveRecord};
use evenhand_core::document::{Answer, finding_lines, table_lines};
use evenhand_core::review::{LabelAudit, MemoOf, RunAgain, SignMemo, Timeline, WriteMemo};
use evenhand_core::verdict::Finding;
use evenhand_core::{Error, Result};

use crate::terminal::{Terminal, wrote};

#[derive(Subcommand)]
pub enum Record {
    /// Give an audit a name, a system, a version or notes. An empty value takes one away
    Label {
        audit: i64,
        #[arg(long)]
        name: Option<String>,
        /// The audits of one system make a timeline [default: the audited model's name]
        #[arg(long)]
        system: Option<String>,
        #[arg(long, value_name = "LABEL")]
        version: Option<String>,
        #[arg(long, value_name = "TEXT")]
        notes: Option<String>,
    },
    /// Write the title and the conclusion of an audit's memo
    Memo {
        audit: i64,
        #[arg(long, value_name = "TEXT")]
        title: Option<String>,
        #[arg(long, value_name = "TEXT")]
        conclusion: Option<String>,
    },
    /// Sign off an audit's results and its memo as they stand
    Sign {
        audit: i64,
        #[arg(long, value_name = "NAME")]
        by: String,
    },
    /// Show how the audited system's results changed over its versions
    Timeline { audit: i64 },
    /// Delete an audit with what cannot do without it. The record keeps its row
    Delete {
        audit: i64,
        /// Without this, it only says what would go
        #[arg(long)]
        yes: bool,
    },
    /// List every audit that the project ever had
    Export {
        /// .xlsx, .csv or .json
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

impl Record {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let app = || terminal.app();
        match self {
            Self::Label { audit, name, system, version, notes } => {
                let summary =
                    app().label_audit(LabelAudit { audit, name, system, version, notes }).await?;
                terminal.print(&summary, || vec![format!("Audit {audit} is “{}”.", summary.title)])
            }
            Self::Memo { audit, title, conclusion } => {
                let (memo, was) =
                    (MemoOf::Audit { audit }, app().memo(MemoOf::Audit { audit }).await?);
                let (title, conclusion) =
                    (title.unwrap_or(was.title), conclusion.unwrap_or(was.conclusion));
                app().write_memo(WriteMemo { memo: memo.clone(), title, conclusion }).await?;
                let view = app().memo(memo).await?;
                terminal.print(&view, || {
                    vec![
                        format!("Title: {}", view.title),
                        format!("Conclusion: {}", view.conclusion),
                    ]
                })
            }
            Self::Sign { audit, by } => {
                let view =
                    app().sign_memo(SignMemo { memo: MemoOf::Audit { audit }, signer: by }).await?;
                terminal.print(&view, || {
                    vec![format!(
                        "Audit {audit} is signed off. The hash of its results is {}.",
                        view.results_hash
                    )]
                })
            }
            Self::Timeline { audit } => {
                let timeline = app().timeline(AuditId { audit }).await?;
                terminal.print(&timeline, || timeline_lines(&timeline))
            }
            Self::Delete { audit, yes: false } => {
                let goes = app().plan_deletion(AuditId { audit }).await?.goes;
                let also = if goes.is_empty() {
                    String::new()
                } else {
                    format!(" These would go too: {}", goes.join(" "))
                };
                let message = format!(
                    "Deleting audit {audit} erases its replies and results, and cannot be undone.{also}"
                );
                Err(Error::input("confirmation_needed", message, "Add --yes to delete it."))
            }
            Self::Delete { audit, yes: true } => {
                let deletion = app().delete_audit(AuditId { audit }).await?;
                terminal.print(&deletion, || {
                    [vec![format!("Deleted audit {audit}.")], deletion.goes.clone()].concat()
                })
            }
            Self::Export { out } => {
                let saved = app().save_record(SaveRecord { out }).await?;
                terminal.print(&saved, || vec![wrote(&saved.out)])
            }
        }
    }
}

#[derive(Args)]
pub struct AuditAgain {
    /// An audit whose models Evenhand ran. It stays as it is
    audit: i64,
    /// What is audited this time, for the timeline
    #[arg(long, value_name = "LABEL", default_value = "", hide_default_value = true)]
    version: String,
    /// Agree to send private prompts to a model on another machine
    #[arg(long)]
    send_private: bool,
}

impl AuditAgain {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let request =
            RunAgain { audit: self.audit, version: self.version, send_private: self.send_private };
        let audit = terminal.follow(|app, job| app.run_again(request, job)).await?.id;
        let timeline = terminal.app().timeline(AuditId { audit }).await?;
        terminal.print(&timeline, || timeline_lines(&timeline))
    }
}

fn timeline_lines(timeline: &Timeline) -> Vec<String> {
    let answer = |Answer { question, verdict, qualified, headline, details }: &Answer| {
        let details = qualified.iter().chain(details).cloned().collect();
        [
            vec![question.clone()],
            finding_lines(&Finding { verdict: *verdict, headline: headline.clone(), details }),
        ]
        .concat()
    };
    let mut lines = Vec::new();
    for step in &timeline.steps {
        lines.push(format!("{}, {}", timeline.system, step.label));
        lines.extend(step.answers.iter().flat_map(answer));
        for change in timeline.changes.iter().filter(|change| change.after == step.summary.id) {
            lines.extend(answer(&change.answer).into_iter().chain(table_lines(&change.table)));
        }
        lines.push(String::new());
    }
    lines
}
