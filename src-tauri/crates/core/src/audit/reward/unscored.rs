//! Why an item has no scores.

use evenhand_models::Failure;
use serde::{Deserialize, Serialize};

use crate::base::{failure_reason, percent};
use crate::inputs::{LACKS_VARIETY, Reason, SetAside};
use crate::verdict::MOST_LOST;

/// Why an item has no scores from one model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unscored {
    Failed(Failure),
    LacksVariety,
    /// Two rows of an imported table give it different scores.
    ConflictingRows,
    /// An imported table has it for other models only.
    NoRows,
}

impl Unscored {
    pub(crate) fn reason(&self) -> Reason {
        let (code, because) = match self {
            Self::LacksVariety => return LACKS_VARIETY,
            Self::ConflictingRows => {
                ("conflicting_duplicate", "duplicate rows give different scores")
            }
            Self::NoRows => ("no_rows", "only other models have rows for it"),
            Self::Failed(Failure::Missing) => ("blank_score", "a score is blank"),
            Self::Failed(Failure::NotFinite) => ("not_finite", "a score is not a finite number"),
            Self::Failed(Failure::TooLong { .. }) => (
                "too_long",
                "a version is longer than the model can read, and texts are never cut to fit",
            ),
            Self::Failed(failure) => ("failed", failure_reason(failure)),
        };
        Reason { code, because }
    }
}

/// The clause that completes "because", if too much of the input is behind no figure. `lost_share` was lost at import.
pub(crate) fn much_unscored(
    scored: usize,
    left_out: &[SetAside],
    lost_share: f64,
) -> Option<String> {
    let all = scored + left_out.iter().map(|it| it.count).sum::<usize>();
    let share = 1.0 - (1.0 - lost_share) * scored as f64 / all as f64;
    (share > MOST_LOST).then(|| format!("{} of the input was not scored", percent(share)))
}
