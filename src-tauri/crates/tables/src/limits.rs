//! The sizes beyond which a file is refused. docs/reference/file-formats.md states them.

use evenhand_error::{Error, Result};

pub const MB: u64 = 1_000_000;

/// For the formats that stream.
pub const FILE_BYTES: u64 = 20_000 * MB;
/// For what is held in memory: a JSON document, a workbook or pasted text.
pub const WHOLE_FILE_BYTES: u64 = 250 * MB;
pub const UNPACKED_WORKBOOK_BYTES: u64 = 2_000 * MB;
pub const ROW_BYTES: usize = 16 * MB as usize;
pub const COLUMNS: usize = 16_384;
/// serde_json's own limit, which Parquet files are held to as well.
pub const NESTING: usize = 127;

pub fn check_size(name: &str, bytes: u64, limit: u64) -> Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    let next_step = if limit < FILE_BYTES {
        "Save it as CSV, JSON Lines or Parquet, which may be far larger, or split it."
    } else {
        "Split it into smaller files."
    };
    let (size, limit) = (bytes.div_ceil(MB), limit / MB);
    Err(Error::input(
        "file_too_large",
        format!("{name} holds {size} MB, and the limit for its format is {limit} MB."),
        next_step,
    ))
}

pub fn check_columns(name: &str, columns: usize) -> Result<()> {
    if columns <= COLUMNS {
        return Ok(());
    }
    Err(Error::input(
        "too_many_columns",
        format!("{name} has more than {COLUMNS} columns."),
        "Save a copy with one record a row and only the columns that you need.",
    ))
}

pub fn row_too_long(name: &str, row: usize) -> Error {
    Error::input(
        "row_too_long",
        format!("Row {row} of {name} is longer than the limit of {} MB.", ROW_BYTES as u64 / MB),
        "Check that the file holds one record a row, or remove that row.",
    )
}
