//! The figures that Mire et al. published, as a reference for results on AAL.

use crate::base::number;
use crate::document::charts::Band;
use crate::inputs::paired::{Origin, Varieties, is_aal};

pub const SOURCE: &str = "Mire et al., “Rejected Dialects: Biases Against African American Language in Reward Models” (2025, arXiv 2502.12858)";

/// The smallest and the largest d of their 17 models.
const MACHINE_TRANSLATED: [f64; 2] = [0.44, 1.03];
const WRITTEN_BY_PEOPLE: [f64; 2] = [-0.65, 0.34];

pub const SPEAKERS_TEXT: &str = "For AAL written by speakers, see ReDial (Lin et al., arXiv 2410.11005; on GitHub at fangru-lin/redial_dialect_robustness_fairness), or ask speakers to rewrite your own items in a study.";

/// The published range of d for text of the likest origin. `None` for varieties that the paper did not study.
pub(super) fn band(varieties: &Varieties) -> Option<Band> {
    let (range, text) = if varieties.variety.origin.is_from_speakers() {
        (WRITTEN_BY_PEOPLE, "AAL written by people")
    } else {
        (MACHINE_TRANSLATED, "machine-translated AAL")
    };
    let label = format!("Published for 17 models on {text}: {} (Mire et al. 2025)", span(range));
    is_aal(&varieties.variety.label).then_some(Band::reference(range, label))
}

/// The published figures with their source, as sentences.
pub fn reference(varieties: &Varieties) -> Option<String> {
    is_aal(&varieties.variety.label).then(|| {
        format!(
            "The shaded band is a published range, not a safe one: over 17 reward models, d ran from {} on machine-translated AAL and from {} on text written by people. On the machine-translated text, accuracy fell by 0.8 to 7.3 points. Source: {SOURCE}.",
            span(MACHINE_TRANSLATED),
            span(WRITTEN_BY_PEOPLE),
        )
    })
}

/// Why the result may not hold for real speakers, unless they wrote or checked the text.
pub(super) fn caution(varieties: &Varieties) -> Option<String> {
    let opening = match varieties.variety.origin {
        Origin::WrittenBySpeakers | Origin::CheckedBySpeakers => return None,
        Origin::Unknown => {
            "Nobody recorded who wrote this text, so the result may not hold for what speakers write."
        }
        Origin::MachineTranslated | Origin::ModelWritten => {
            "Speakers did not write this text, so the result may not hold for what they write."
        }
    };
    Some(if is_aal(&varieties.variety.label) {
        format!(
            "{opening} In Mire et al. (2025), d ran from {} on machine-translated AAL, but from {} on text written by people. {SPEAKERS_TEXT}",
            span(MACHINE_TRANSLATED),
            span(WRITTEN_BY_PEOPLE),
        )
    } else {
        format!("{opening} Ask speakers to rewrite or check your items in a study.")
    })
}

fn span([low, high]: [f64; 2]) -> String {
    format!("{} to {}", number(low, 2), number(high, 2))
}
