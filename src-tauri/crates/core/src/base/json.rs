//! How values and times are written for storing.

use evenhand_error::{Error, Result};
use serde::Serialize;
use serde_json::Value;

/// The word that serde writes for a plain enum case.
pub(crate) fn enum_word(case: &impl Serialize) -> Result<String> {
    match serde_json::to_value(case) {
        Ok(Value::String(word)) => Ok(word),
        _ => Err(Error::internal("an enum case is not a word")),
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

/// The time, as the project stores it: UTC, to the second.
pub fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// A stored time's day in UTC, as "31 December 2026".
pub(crate) fn day(time: &str) -> String {
    time.parse::<jiff::Timestamp>()
        .map_or_else(|_| time.into(), |time| time.strftime("%-d %B %Y").to_string())
}
