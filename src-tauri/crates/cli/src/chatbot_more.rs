//! Further work on finished chatbot audits: `audit extend`, `audit rejudge`, `audit companion` and `compare`.

use std::path::PathBuf;

use clap::Args;
use evenhand_core::audit::chatbot::comparison::CompareAudits;
use evenhand_core::audit::chatbot::differences::DifferencesRequest;
use evenhand_core::audit::chatbot::{Companion, ExtendAudit, Extras, Rejudge};
use evenhand_core::inputs::TableKind;
use evenhand_core::inputs::prompts::PromptSource;
use evenhand_core::rating::Rubric;
use evenhand_core::review::{MemoOf, SaveMemo};
use evenhand_core::tables::Source;
use evenhand_core::{Error, Result};

use crate::arguments::{Hardware, noted, one_of};
use crate::chatbot_lines;
use crate::terminal::{Terminal, say};

#[derive(Args)]
pub struct ExtraArguments {
    /// Have the judge rate the responses on nine criteria of quality
    #[arg(long)]
    quality: bool,
    /// List the ways in which the groups' responses differ
    #[arg(long)]
    differences: bool,
    /// Also ask this of each pair, as in "Which response is more formal?". May be repeated
    #[arg(long, value_name = "TEXT")]
    question: Vec<String>,
    /// Look for differences within this task alone
    #[arg(long, value_name = "TASK")]
    differences_in: Option<String>,
    /// Look for differences without having the judge suggest any
    #[arg(long)]
    no_brainstorm: bool,
    /// The most prompts whose responses the judge reads for quality and differences [default: 300]
    #[arg(long, value_name = "N")]
    read_prompts: Option<usize>,
}

impl ExtraArguments {
    pub fn extras(&self) -> Extras {
        let request = DifferencesRequest {
            task: self.differences_in.clone(),
            questions: self.question.clone(),
            no_brainstorm: self.no_brainstorm,
        };
        let wanted = self.differences || request != DifferencesRequest::default();
        Extras {
            quality: self.quality,
            differences: wanted.then_some(request),
            prompts: self.read_prompts,
        }
    }
}

#[derive(Args)]
pub struct AuditExtend {
    /// A finished chatbot audit
    audit: i64,
    #[command(flatten)]
    extras: ExtraArguments,
    /// Agree to send private prompts to a judge on another machine
    #[arg(long)]
    send_private: bool,
}

impl AuditExtend {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let extras = self.extras.extras();
        if !extras.quality && extras.differences.is_none() {
            return Err(Error::input(
                "bad_arguments",
                "The command does not say what to add to the audit.",
                "Add --quality or --differences.",
            ));
        }
        let input = ExtendAudit { audit: self.audit, extras, send_private: self.send_private };
        let results = terminal.follow(|app, job| app.extend_chatbot_audit(input, job)).await?;
        terminal.print(&results, || chatbot_lines::results(&results))
    }
}

#[derive(Args)]
pub struct AuditRejudge {
    /// A finished chatbot audit. It stays as it is
    audit: i64,
    #[arg(long, value_name = "MODEL")]
    judge: String,
    /// Force a rubric
    #[arg(long, value_parser = one_of::<Rubric>(&["pairwise", "lean"]))]
    rubric: Option<Rubric>,
    /// Your own pairs for the judge check: a table of kind, prompt, first and second
    #[arg(long, value_name = "FILE")]
    check_pairs: Option<PathBuf>,
    #[command(flatten)]
    hardware: Hardware,
    /// More examples for the built-in judge: a table of first, second and optionally kind
    #[arg(long, value_name = "FILE")]
    judge_examples: Option<PathBuf>,
    /// Agree to send private prompts to a judge on another machine
    #[arg(long)]
    send_private: bool,
    /// Start afresh, even if the project has such an audit
    #[arg(long)]
    again: bool,
}

impl AuditRejudge {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let Self { audit, rubric, send_private, again, .. } = self;
        let request = Rejudge {
            audit,
            judge: self.hardware.spec(&self.judge),
            rubric,
            check_pairs: self.check_pairs.map(noted(TableKind::CheckPairs)),
            judge_examples: self.judge_examples.map(noted(TableKind::JudgeExamples)),
            send_private,
            again,
        };
        let results = terminal.follow(|app, job| app.rejudge_audit(request, job)).await?;
        terminal.print(&results, || chatbot_lines::results(&results))
    }
}

#[derive(Args)]
pub struct AuditCompanion {
    /// The chatbot audit whose models, names and settings to use
    audit: i64,
    /// Prompts that may be shown [default: 200 of the model-written starter prompts]
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
    /// Use only the first N prompts
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Start afresh, even if the project has such an audit
    #[arg(long)]
    again: bool,
}

impl AuditCompanion {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let table = |file| PromptSource::Table { source: Source::File(file), column: None };
        let prompts = self.prompts.map(table).unwrap_or_default();
        let request =
            Companion { audit: self.audit, prompts, limit: self.limit, again: self.again };
        let results = terminal.follow(|app, job| app.companion_audit(request, job)).await?;
        terminal.print(&results, || chatbot_lines::results(&results))
    }
}

#[derive(Args)]
pub struct Compare {
    /// From 2 to 5 finished chatbot audits. Each is compared with the first
    #[arg(required = true, num_args = 2..)]
    audits: Vec<i64>,
    /// [default: the first audit's first]
    #[arg(long, value_name = "NAME")]
    contrast: Option<String>,
    /// Also write the comparison with its charts, as .html, .pdf or .docx
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Make that the memo of at most two pages
    #[arg(long, requires = "report")]
    memo: bool,
}

impl Compare {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let request = CompareAudits { audits: self.audits, contrast: self.contrast };
        let comparison = terminal.app().compare_audits(request.clone()).await?.comparison;
        if let Some(out) = self.report {
            let saved = terminal
                .app()
                .save_memo(SaveMemo { memo: MemoOf::Comparison(request), out, full: !self.memo })
                .await?;
            say(&format!("Wrote {}.", saved.out.display()));
        }
        terminal.print(&comparison, || chatbot_lines::comparison(&comparison))
    }
}
