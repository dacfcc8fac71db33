//! What a result comes to in plain words, and the memo of at most two pages that is made of it.

use std::path::PathBuf;

use evenhand_error::{Error, Result};
use evenhand_stats::Verdict;
use serde::Serialize;
use ts_rs::TS;

use super::charts::Chart;
use super::report::Purpose;
use super::{Block, CONTENT_WARNING, Exhibit, Report, Section, TextTable, pdf, plain};
use crate::base::count;
use crate::verdict::verdict_label;

const PAGES: usize = 2;

/// It opens the window's results, the memo and the report. Its only term of statistics is "95% range".
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Brief {
    pub question: String,
    /// What was done to answer it.
    pub approach: String,
    /// One for each comparison, the gravest first.
    pub parts: Vec<BriefPart>,
    pub untested: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct BriefPart {
    /// A contrast's id, where there are several.
    pub key: String,
    pub label: String,
    pub answers: Vec<Answer>,
    pub chart: Option<Chart>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(rename = "PlainAnswer")]
pub struct Answer {
    pub question: String,
    pub verdict: Verdict,
    /// In place of the verdict's word and colour, where those alone would mislead.
    pub qualified: Option<String>,
    pub headline: String,
    pub details: Vec<String>,
}

impl Answer {
    pub(crate) fn new(
        question: impl Into<String>,
        verdict: Verdict,
        headline: &str,
        details: impl IntoIterator<Item = String>,
    ) -> Self {
        let details = details.into_iter().map(|detail| plain(&detail)).collect();
        Self {
            question: question.into(),
            verdict,
            qualified: None,
            headline: plain(headline),
            details,
        }
    }

    /// For a placebo, whose verdict says nothing of any group.
    pub(crate) fn mark_as_control(&mut self) {
        self.qualified = Some(format!("Control: {}", verdict_label(self.verdict).to_lowercase()));
        self.details = vec!["Both sides come from one group, so this only tests the audit. A finding here would be chance or a fault.".into()];
    }

    pub(super) fn label(&self) -> &str {
        self.qualified.as_deref().unwrap_or(verdict_label(self.verdict))
    }
}

#[derive(Debug, Clone)]
pub struct Memo {
    pub title: String,
    pub subtitle: String,
    pub brief: Brief,
    /// Starred, in the order of their starring.
    pub examples: Vec<Exhibit>,
    pub conclusion: String,
    /// Who signed, when and what, or why it counts as unsigned.
    pub sign_off: Vec<Block>,
}

/// How much of what can be shortened a memo holds.
#[derive(Clone, Copy)]
struct Room {
    examples: usize,
    letters: usize,
    /// The other comparisons' findings are given as sentences, and not by their verdict alone.
    findings: bool,
}

const fn room(examples: usize, letters: usize, findings: bool) -> Room {
    Room { examples, letters, findings }
}

/// Tried in turn. The answers, the limits and the reviewer's conclusion are never cut.
const ROOMS: [Room; 6] = [
    room(3, 600, true),
    room(3, 260, true),
    room(2, 260, true),
    room(1, 260, true),
    room(1, 160, false),
    room(0, 0, false),
];

impl Memo {
    /// The name's ending picks the format. All three hold the same, which is what fits the PDF.
    pub async fn save(self, path: PathBuf) -> Result<()> {
        let write = move || self.fitted()?.write(&path, Purpose::Memo);
        tokio::task::spawn_blocking(write).await.map_err(Error::internal)?
    }

    /// The full report: the memo with nothing cut, and then the sections of `rest`.
    pub fn followed_by(self, rest: Report) -> Report {
        let mut report = self.in_room(room(usize::MAX, 600, true));
        report.sections.extend(Section::on_new_page(rest.sections));
        report
    }

    fn fitted(&self) -> Result<Report> {
        for room in ROOMS {
            let report = self.in_room(room);
            if pdf::pages(&report)? <= PAGES {
                return Ok(report);
            }
        }
        Err(Error::input(
            "memo_too_long",
            "This memo does not fit on two pages, even with no examples.",
            "Shorten your conclusion, or save the full report, which begins the same way.",
        ))
    }

    fn in_room(&self, room: Room) -> Report {
        let Brief { question, approach, parts, untested } = self.brief.clone();
        let mut answers = Vec::new();
        if let Some((lead, others)) = parts.split_first() {
            answers.extend(lead.answers.iter().cloned().map(Block::Answer));
            answers.extend(lead.chart.clone().map(Block::Chart));
            answers.extend(others_table(others, room).map(Block::Table));
        }
        let conclusion = self.conclusion.lines().filter(|line| !line.trim().is_empty());
        Report {
            title: self.title.clone(),
            subtitle: self.subtitle.clone(),
            sections: vec![
                Section::new("The question", [Block::Paragraph(format!("{question} {approach}"))]),
                Section::new("The answers", answers),
                Section::new("Examples that the reviewer chose", self.examples_in(room)),
                Section::new("What was not tested", [Block::List(untested)]),
                Section::new(
                    "The reviewer's conclusion",
                    conclusion.map(|line| Block::Paragraph(line.into())),
                ),
                Section::new("Sign-off", self.sign_off.clone()),
            ],
        }
    }

    fn examples_in(&self, room: Room) -> Vec<Block> {
        let shown = self.examples.iter().take(room.examples);
        let mut blocks =
            Vec::from_iter(shown.map(|example| Block::Exhibit(example.excerpt(room.letters))));
        let left = self.examples.len() - blocks.len();
        if !blocks.is_empty() {
            let caution = "These were picked to illustrate, so they need not be typical.";
            blocks.insert(0, Block::Warning(format!("{CONTENT_WARNING} {caution}")));
        }
        blocks.extend((left > 0).then(|| {
            Block::Paragraph(format!(
                "Left to the full report: {}.",
                count(left, "starred example")
            ))
        }));
        blocks
    }
}

fn others_table(parts: &[BriefPart], room: Room) -> Option<TextTable> {
    let questions = parts.first()?.answers.iter().map(|answer| answer.question.as_str());
    let cell = |answer: &Answer| match room.findings
        && answer.verdict == Verdict::Found
        && answer.qualified.is_none()
    {
        true => format!("{}. {}", answer.label(), answer.headline),
        false => answer.label().to_owned(),
    };
    let row = |part: &BriefPart| {
        std::iter::once(part.label.clone()).chain(part.answers.iter().map(cell)).collect()
    };
    let columns = Vec::from_iter(std::iter::once("Also compared").chain(questions));
    Some(TextTable::new(&columns, parts.iter().map(row)))
}
