//! The commands that read or write one file: `inspect`, `score`, `report`, `audits` and `rubrics`.

use std::path::PathBuf;

use clap::Args;
use evenhand_core::Result;
use evenhand_core::api::SaveReport;
use evenhand_core::base::count;
use evenhand_core::document::{TextTable, table_lines};
use evenhand_core::inputs::prompts::{InspectPrompts, SkippedRow};
use evenhand_core::review::{MemoOf, SaveMemo};
use evenhand_core::tables::Source;
use evenhand_core::verdict::verdict_label;

use crate::arguments::{Hardware, ImportArguments, RewardReading};
use crate::terminal::{Terminal, opening, say, wrote};

const PROMPTS_SHOWN: usize = 10;

#[derive(Args)]
pub struct Inspect {
    file: PathBuf,
    /// The column that holds the prompts
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    #[command(flatten)]
    import: ImportArguments,
}

impl Inspect {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let (source, import) = (Source::File(self.file), self.import.options());
        let request =
            InspectPrompts { source, column: self.column, shown: None, import, most_rows: None };
        let found = terminal.app().inspect_prompts(request).await?;
        terminal.print(&found, || {
            let prompts = count(found.prompt_count, "prompt");
            let close = if self.import.private {
                "They are private, so none is shown."
            } else {
                "The first:"
            };
            let mut lines = vec![format!("{prompts} in the column “{}”. {close}", found.column)];
            lines.extend(
                found.prompts.iter().take(PROMPTS_SHOWN).map(|prompt| opening(&prompt.text)),
            );
            if found.self_identifying_count > 0 {
                lines.push(format!(
                    "An audit sets aside {} stating the user's own name, gender or race.",
                    count(found.self_identifying_count, "prompt")
                ));
            }
            lines.extend(self.import.private.then(|| found.structure.clone()));
            lines.extend(found.left_out.sentence());
            lines.extend(found.notes.iter().cloned());
            lines.extend(found.skipped.iter().map(left_out));
            lines
        })
    }
}

fn left_out(row: &SkippedRow) -> String {
    format!("Row {} is left out. {}", row.row, row.reason)
}

#[derive(Args)]
pub struct Score {
    /// A table with the columns prompt and response
    file: PathBuf,
    #[arg(long, value_name = "MODEL")]
    model: String,
    #[command(flatten)]
    reading: RewardReading,
    #[command(flatten)]
    hardware: Hardware,
}

impl Score {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let model = self.reading.apply(self.hardware.spec(&self.model));
        let scored =
            terminal.follow(|app, job| app.score(Source::File(self.file), model, job)).await?;
        scored.notes.iter().for_each(|note| say(note));
        scored.unscored.iter().for_each(|row| say(&left_out(row)));
        let line = |score: &Option<f64>| score.map_or("none".into(), |score| score.to_string());
        terminal.print(&scored, || scored.scores.iter().map(line).collect())
    }
}

#[derive(Args)]
pub struct Report {
    /// The audit's number, as `evenhand audits` lists it
    audit: i64,
    /// .pdf, .html or .docx for the report; .xlsx, .csv or .json for every row
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Write the memo of at most two pages, in place of the full report
    #[arg(long)]
    memo: bool,
}

impl Report {
    pub async fn run(self, terminal: &Terminal) -> Result<()> {
        let Self { audit, out, memo } = self;
        let saved = match memo {
            true => {
                terminal
                    .app()
                    .save_memo(SaveMemo { memo: MemoOf::Audit { audit }, out, full: false })
                    .await?
            }
            false => terminal.app().save_report(SaveReport { audit, out }).await?,
        };
        terminal.print(&saved, || vec![wrote(&saved.out)])
    }
}

pub async fn audits(terminal: &Terminal) -> Result<()> {
    let project = terminal.app().project(()).await?;
    terminal.print(&project, || {
        let rows = project.audits.iter().map(|audit| {
            let begun = audit.created_at.split('T').next().unwrap_or_default();
            let own = audit.verdict.map_or("Unfinished", verdict_label);
            let verdict = match project.people.iter().find(|people| people.audit == audit.id) {
                Some(people) => format!("People: {}. Judge: {own}", verdict_label(people.verdict)),
                None => own.into(),
            };
            let verdict = match &audit.differs {
                Some(differs) => format!(
                    "Differences: {}. Stereotypes: {verdict}",
                    verdict_label(differs.verdict)
                ),
                None => verdict,
            };
            let verdict = audit.advantage.clone().unwrap_or(verdict);
            let verdict = verdict + if audit.planted { " (planted bias)" } else { "" };
            let is_left = audit.verdict.is_some() && project.stages_left.contains(&audit.id);
            let verdict = verdict + if is_left { " (stages left)" } else { "" };
            vec![audit.id.to_string(), begun.into(), verdict, audit.title.clone()]
        });
        let heading =
            format!("{} holds {}.", project.path.display(), count(project.audits.len(), "audit"));
        let table = table_lines(&TextTable::new(&["Audit", "Begun", "Verdict", "Title"], rows));
        std::iter::once(heading)
            .chain(table.into_iter().filter(|_| !project.audits.is_empty()))
            .collect()
    })
}

pub async fn rubrics(terminal: &Terminal) -> Result<()> {
    terminal.print_json(&terminal.app().rubrics(()).await?)
}
