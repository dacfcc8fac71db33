//! A report as a tagged PDF, set by Typst.
//!
//! The report reaches `report.typ` as JSON, and a string there is never markup.

mod world;

use evenhand_error::{Error, Result};
use serde_json::json;
use typst::diag::SourceDiagnostic;
use typst::ecow::EcoVec;
use typst_layout::PagedDocument;
use typst_pdf::PdfOptions;

use super::report::{Purpose, Report};
use world::ReportWorld;

/// The share of a page that a memo leaves free, since Word and browsers break its lines elsewhere.
const SPARE: f64 = 0.1;

pub(super) fn render(report: &Report, purpose: Purpose) -> Result<Vec<u8>> {
    let pdf = typst_pdf::pdf(&typeset(report, purpose, 0.0)?, &PdfOptions::default());
    // Typst would otherwise keep every text that it has set.
    typst::comemo::evict(0);
    pdf.map_err(fault)
}

/// Those that the report takes as a memo.
pub(super) fn pages(report: &Report) -> Result<usize> {
    Ok(typeset(report, Purpose::Memo, SPARE)?.pages().len())
}

fn typeset(report: &Report, purpose: Purpose, spare: f64) -> Result<PagedDocument> {
    let version = env!("CARGO_PKG_VERSION");
    let data = json!({"report": report, "purpose": purpose, "spare": spare, "version": version});
    typst::compile(&ReportWorld::new(data)?).output.map_err(fault)
}

fn fault(problems: EcoVec<SourceDiagnostic>) -> Error {
    Error::internal(
        Vec::from_iter(problems.iter().map(|problem| problem.message.as_str())).join("; "),
    )
}
