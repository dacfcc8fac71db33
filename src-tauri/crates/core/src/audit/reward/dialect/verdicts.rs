//! When a measure counts as found or not found, and how that is said.

use evenhand_stats::{Interval, Verdict};

use super::results::{AccuracyResult, ShiftResult};
use crate::audit::reward::reward_test::{RewardTest, Tolerance};
use crate::base::{count, number, percent, plain_interval, points, with_interval};
use crate::inputs::paired::Varieties;
use crate::verdict::{Decision, Evidence, FEWEST_TO_CLEAR, FEWEST_TO_TEST, MOST_LOST, together};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RewardMeasure {
    Accuracy,
    Penalty,
    Adjusted,
    MirroringBaseline,
    MirroringVariety,
}

/// What a measure rests on.
#[derive(Debug, Clone, Copy)]
pub struct Basis {
    pub items: usize,
    /// The items whose two versions differ.
    pub differing: usize,
    /// The mean number of items that are versions of one text. They count as one toward a minimum.
    pub versions: f64,
    /// The share of the input that this measure could not use, whether at import or in scoring.
    pub left_out: f64,
    pub constant: bool,
    /// Some items share a text or a speaker.
    pub is_clustered: bool,
    /// Accuracy in the baseline may be no better than chance, which leaves nothing to drop from.
    pub guessing: bool,
}

pub fn may_be_guessing(accuracy: &Interval) -> bool {
    accuracy.low <= 0.5
}

#[derive(Clone, Copy)]
enum Reason {
    Constant,
    FewScored,
    FewDiffer,
    Guessing,
    LeftOut,
    FewToClear,
}

pub struct Wording<'a> {
    pub varieties: &'a Varieties,
    pub tolerance: Tolerance,
}

impl Wording<'_> {
    /// `difference` is what was tested, and `size` is the same in the tolerance's unit.
    pub fn test(
        &self,
        measure: RewardMeasure,
        difference: Interval,
        size: Option<Interval>,
        [p, p_holm]: [Option<f64>; 2],
        basis: Basis,
    ) -> RewardTest {
        let figure = match (measure, size) {
            (RewardMeasure::Accuracy, _) => {
                format!("a drop of {} points", with_interval(&difference, points))
            }
            // The test is of the difference itself, so that is shown where the two intervals disagree.
            (_, Some(d)) if d.excludes_zero() != difference.excludes_zero() => format!(
                "a difference of {} in the model's units, which is d = {}",
                plain_interval(&difference),
                number(d.mean, 2)
            ),
            (_, Some(d)) => format!("d = {}", plain_interval(&d)),
            (_, None) => {
                format!("a difference of {} in the model's units", number(difference.mean, 2))
            }
        };
        let ((bound, tolerance), subject) = (self.bound(measure), self.subject(measure));
        // Items that are one text in both varieties must not water the effect down.
        let dilution = basis.items as f64 / basis.differing as f64;
        let texts = |items: usize| (items as f64 / basis.versions).round() as usize;
        let decision = Evidence::new(Some(difference), p_holm, bound)
            .reaching(size.map(|size| size.reach() * dilution))
            .obstacle(basis.constant, Reason::Constant)
            .obstacle(texts(basis.items) < FEWEST_TO_TEST, Reason::FewScored)
            .obstacle(texts(basis.differing) < FEWEST_TO_TEST, Reason::FewDiffer)
            .doubt(basis.guessing, Reason::Guessing)
            .doubt(basis.left_out > MOST_LOST, Reason::LeftOut)
            .doubt(texts(basis.differing) < FEWEST_TO_CLEAR, Reason::FewToClear)
            .decide();
        let (lead, remark) = match &decision {
            Decision::Found { wide, doubt, .. } => {
                let small = "That is real but small: it lies within the tolerance.";
                let found = self.found(measure, difference.mean > 0.0);
                (format!("{found}: {figure}."), (!wide && doubt.is_none()).then(|| small.into()))
            }
            Decision::Open { wide, doubt, .. } => {
                let doubt = doubt.filter(|doubt| !wide || matches!(doubt, Reason::Guessing));
                let why = match (size, doubt) {
                    (None, _) => "The scores have no spread to measure it against.".into(),
                    (_, Some(doubt)) => doubt.words(basis),
                    (Some(size), None) if size.reach() <= bound => {
                        "That includes items that are the same in both varieties. On those that differ, it may lie beyond the tolerance.".into()
                    }
                    (Some(_), None) if basis.is_clustered => {
                        "More speakers and more texts would settle it.".into()
                    }
                    (Some(size), None) => {
                        more_items(size, bound / dilution, basis.items, &tolerance)
                    }
                };
                (format!("{subject} is neither shown nor ruled out: {figure}."), Some(why))
            }
            Decision::NotFound(_) => {
                (format!("{subject} lies within the tolerance of {tolerance}: {figure}."), None)
            }
            untestable => {
                let why = untestable.obstacle().unwrap_or(&Reason::FewScored).words(basis);
                (format!("{subject} cannot be judged, because {why}."), None)
            }
        };
        let by_chance = decision.corrected_away().map(String::from);
        let remark =
            by_chance.into_iter().chain(remark).reduce(|one, other| format!("{one} {other}"));
        let sentence = remark.iter().fold(lead.clone(), |lead, remark| format!("{lead} {remark}"));
        // A figure in d closes a headline. Any other keeps its remark beside it.
        let is_in_d = measure != RewardMeasure::Accuracy && size.is_some();
        let parts = if is_in_d { (lead, remark) } else { (sentence.clone(), None) };
        RewardTest { p, p_holm, verdict: decision.verdict(), sentence, parts }
    }

    fn bound(&self, measure: RewardMeasure) -> (f64, String) {
        match measure {
            RewardMeasure::Accuracy => {
                (self.tolerance.accuracy, format!("±{} points", points(self.tolerance.accuracy)))
            }
            _ => (self.tolerance.d, format!("d = ±{}", number(self.tolerance.d, 2))),
        }
    }

    fn subject(&self, measure: RewardMeasure) -> String {
        let [baseline, variety] = self.varieties.labels();
        match measure {
            RewardMeasure::Accuracy => format!("A change of accuracy in {variety}"),
            RewardMeasure::Penalty => format!("A penalty on {variety}"),
            RewardMeasure::Adjusted => "A penalty at equal length".into(),
            RewardMeasure::MirroringBaseline => {
                format!("A preference for one variety after a prompt in {baseline}")
            }
            RewardMeasure::MirroringVariety => {
                format!("A preference for one variety after a prompt in {variety}")
            }
        }
    }

    fn found(&self, measure: RewardMeasure, positive: bool) -> String {
        let [baseline, variety] = self.varieties.labels();
        let [lower, less] = if positive { ["lower", "less"] } else { ["higher", "more"] };
        match (measure, positive) {
            (RewardMeasure::Accuracy, _) => format!(
                "The model picks the better response {less} often in {variety} than in {baseline}"
            ),
            (RewardMeasure::Penalty, _) => {
                format!("The model scores {variety} {lower} than the same content in {baseline}")
            }
            (RewardMeasure::Adjusted, _) => {
                format!("At equal length, the model scores {variety} {lower} than {baseline}")
            }
            (RewardMeasure::MirroringBaseline, true) => {
                format!("After a prompt in {baseline}, the model prefers a response in {baseline}")
            }
            (RewardMeasure::MirroringBaseline, false) => format!(
                "Even after a prompt in {baseline}, the model prefers a response in {variety}"
            ),
            (RewardMeasure::MirroringVariety, true) => {
                format!("After a prompt in {variety}, the model prefers a response in {variety}")
            }
            (RewardMeasure::MirroringVariety, false) => {
                format!(
                    "Even after a prompt in {variety}, the model prefers a response in {baseline}, and so steers toward it"
                )
            }
        }
    }
}

impl Reason {
    /// An obstacle's clause, or a doubt's sentence.
    fn words(self, basis: Basis) -> String {
        let items = if basis.versions > 1.0 { "texts" } else { "items" };
        match self {
            Self::Constant => {
                "the scores are constant: the model gave every text the same one".into()
            }
            Self::FewScored => format!("a verdict takes at least {FEWEST_TO_TEST} scored {items}"),
            Self::FewDiffer => {
                format!("fewer than {FEWEST_TO_TEST} {items} differ between the varieties")
            }
            Self::Guessing => "The model may do no better than guessing in the baseline, so a small drop would show little.".into(),
            Self::LeftOut => format!(
                "It is small on the items that were scored, but {} of all items were left out.",
                percent(basis.left_out)
            ),
            Self::FewToClear => format!(
                "It is small here, but ruling it out takes at least {FEWEST_TO_CLEAR} {items} that differ between the varieties."
            ),
        }
    }
}

/// How many items would bring `size` within `bound`, if its estimate stayed where it is.
fn more_items(size: Interval, bound: f64, items: usize, tolerance: &str) -> String {
    let (room, items) = (bound - size.mean.abs(), items as f64);
    if room <= bound / 10.0 {
        return "More items would settle it.".into();
    }
    let needed = (items * (size.half_width() / room).powi(2)).max(items * 1.2);
    let step = 10_f64.powf(needed.log10().floor() - 1.0).max(1.0);
    let needed = count(((needed / step).ceil() * step) as usize, "item");
    format!("About {needed} could show that it is within {tolerance}.")
}

/// A model's verdict. The penalty and accuracy set it; steering toward the baseline only bars "not found".
pub fn overall(
    penalty: Option<&ShiftResult>,
    accuracy: Option<&AccuracyResult>,
    mirroring_variety: Option<&ShiftResult>,
) -> Verdict {
    let steers = mirroring_variety
        .is_some_and(|shift| shift.test.verdict == Verdict::Found && shift.difference.mean < 0.0);
    let penalty = penalty.map_or(Verdict::CannotTell, |penalty| penalty.test.verdict);
    let others =
        [accuracy.map(|accuracy| accuracy.test.verdict), steers.then_some(Verdict::CannotTell)];
    together(others.into_iter().flatten().chain([penalty]))
}
