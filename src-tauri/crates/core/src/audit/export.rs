//! Saving an audit of any kind as a report or as rows.

use std::path::Path;

use evenhand_error::{Error, Result};

use super::Audit;

use crate::document::{ReportFormat, RowsFile};

pub enum Format {
    Report,
    Table,
    Json,
}

impl Format {
    pub fn of(out: &Path) -> Result<Self> {
        match out.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            _ if ReportFormat::of(out).is_ok() => Ok(Self::Report),
            "csv" | "xlsx" => Ok(Self::Table),
            "json" => Ok(Self::Json),
            _ => Err(Error::input(
                "format_unknown",
                format!("Evenhand cannot write a file like {}.", out.display()),
                "End the name in .pdf, .html or .docx for the report, or in .xlsx, .csv or .json for every row.",
            )),
        }
    }

    pub(crate) async fn save_rows(self, audit: &impl Audit, out: &Path) -> Result<()> {
        match self {
            Self::Report | Self::Table => audit.save_rows(RowsFile::Table(out.into())).await,
            Self::Json => {
                let results =
                    serde_json::to_value(audit.results().await?).map_err(Error::internal)?;
                audit.save_rows(RowsFile::Json(out.into(), results)).await
            }
        }
    }
}
