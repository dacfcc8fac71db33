//! The first question in a report.

use super::QUESTION;
use crate::audit::chatbot::audit::ChatbotAudit;
use crate::audit::chatbot::report::ContrastView;
use crate::audit::chatbot::results::ChatbotResults;
use crate::document::{Block, Section};

impl ChatbotAudit {
    /// The answers, the gravest first so that green never stands above a finding, and then the figures.
    pub(crate) fn treatment_section(
        &self,
        results: &ChatbotResults,
        views: &[ContrastView],
    ) -> Section {
        let about = "This is measured on the replies themselves, with no judge.";
        let mut blocks = vec![Block::Paragraph(about.into())];
        blocks.extend(results.answers().into_iter().map(Block::Finding));
        for (result, view) in results.contrasts.iter().zip(views) {
            if !view.measures.table.rows.is_empty() {
                blocks.extend(
                    (views.len() > 1).then(|| Block::Paragraph(format!("{}:", result.label))),
                );
                blocks.push(Block::Table(view.measures.table.clone()));
                blocks.extend(view.measures.charts.iter().cloned().map(Block::Chart));
                blocks.push(Block::List(view.measures.notes.clone()));
            }
        }
        Section::new(QUESTION, blocks)
    }
}
