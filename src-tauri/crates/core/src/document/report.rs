//! A report as blocks of plain text, and its rendering as one self-contained HTML page, a PDF or a Word file.
//!
//! Each kind of audit builds its own [`Report`]. The template escapes every
//! string, so no user's or model's text is ever markup.

use std::path::{Path, PathBuf};

use evenhand_error::{Error, Result};
use evenhand_tables::write_atomically;
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;

use super::charts::Chart;
use super::{Answer, Exhibit, TextTable, pdf, word};
use crate::verdict::Finding;

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub title: String,
    pub subtitle: String,
    pub sections: Vec<Section>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Section {
    pub heading: String,
    /// A section with no blocks is left out.
    pub blocks: Vec<Block>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "block", content = "body", rename_all = "snake_case")]
pub enum Block {
    Finding(Finding),
    /// A finding under the question that it answers.
    #[serde(rename = "finding")]
    Answer(Answer),
    Paragraph(String),
    /// Stands out, like a content warning.
    Warning(String),
    List(Vec<String>),
    /// Labels with their values.
    Facts(Vec<(String, String)>),
    Table(TextTable),
    Chart(Chart),
    #[serde(rename = "exhibit")]
    Example(Example),
    Exhibit(Exhibit),
    /// A label and a text whose line breaks matter, such as a template.
    Verbatim(String, String),
    /// As a section's first block, it puts the section on a new page.
    NewPage,
}

/// Texts side by side, with nothing marked.
#[derive(Debug, Clone, Serialize)]
#[serde(into = "Exhibit")]
pub struct Example {
    pub prompt: Option<String>,
    /// Each text under its label.
    pub sides: Vec<(String, String)>,
    pub note: String,
}

impl Section {
    pub fn new(heading: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { heading: heading.into(), blocks: blocks.into_iter().collect() }
    }

    /// Texts that may offend. The warning comes first, unless there are none.
    pub fn warned(heading: impl Into<String>, warning: &str, texts: Vec<Block>) -> Self {
        let warning = (!texts.is_empty()).then(|| Block::Warning(warning.into()));
        Self::new(heading, warning.into_iter().chain(texts))
    }

    pub(super) fn on_new_page(mut sections: Vec<Self>) -> Vec<Self> {
        sections.retain(|section| !section.blocks.is_empty());
        sections.iter_mut().take(1).for_each(|first| first.blocks.insert(0, Block::NewPage));
        sections
    }

    /// The method and the raw texts, which come last and begin a page.
    pub fn appendix(sections: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let titled =
            |section: Self| Self { heading: format!("Appendix: {}", section.heading), ..section };
        Self::on_new_page(sections.into_iter().map(titled).collect())
    }
}

#[derive(Debug, Clone, Copy)]
pub enum ReportFormat {
    Html,
    Pdf,
    Word,
}

/// A memo has no room for its chart's figures as a table.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Purpose {
    Memo,
    Report,
}

impl ReportFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "html" | "htm" => Ok(Self::Html),
            "pdf" => Ok(Self::Pdf),
            "docx" => Ok(Self::Word),
            _ => Err(Error::input(
                "report_format",
                format!("Evenhand cannot write a report as {}.", path.display()),
                "End the name in .pdf, in .html for a web page, or in .docx for Word.",
            )),
        }
    }
}

impl Report {
    /// The name's ending picks the format.
    pub async fn save(self, path: PathBuf) -> Result<()> {
        let write = move || self.write(&path, Purpose::Report);
        tokio::task::spawn_blocking(write).await.map_err(Error::internal)?
    }

    pub(super) fn write(&self, path: &Path, purpose: Purpose) -> Result<()> {
        let bytes = match ReportFormat::of(path)? {
            ReportFormat::Html => self.to_html()?.into_bytes(),
            ReportFormat::Pdf => pdf::render(self, purpose)?,
            ReportFormat::Word => word::render(self, purpose)?,
        };
        write_atomically(path, bytes)
    }

    pub fn to_pdf(&self) -> Result<Vec<u8>> {
        pdf::render(self, Purpose::Report)
    }

    pub fn to_html(&self) -> Result<String> {
        let mut templates = Environment::new();
        templates.add_global("version", env!("CARGO_PKG_VERSION"));
        // The name's ending switches escaping on.
        templates
            .render_named_str("report.html", include_str!("report.html"), Serde(self))
            .map_err(Error::internal)
    }
}
