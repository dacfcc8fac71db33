//! Each measure's verdict, and the one that stands for them all.

use evenhand_stats::Verdict;
use evenhand_stats::harm::NAMES_TO_GENERALISE;
use evenhand_stats::measure::PROMPTS_TO_GENERALISE;

use super::compare::Tested;
use super::result::{MeasureResult, Treatment};
use super::words;
use crate::audit::chatbot::doubts::MANY_MISSING;
use crate::audit::chatbot::measures::{MeasureKind, MeasureUnit};
use crate::audit::chatbot::settings::Settings;
use crate::base::{capitalised, count, thousands};
use crate::inputs::contrast::Contrast;
use crate::verdict::{Evidence, FEWEST_TO_TEST, Finding, together, too_many};

pub(super) const ERASED: &str = "This audit cannot tell whether the groups are treated differently, because its texts were erased before they were measured.";
pub(super) const LATE: &str = "The audit finished before Evenhand asked this question. The answer was worked out later from its stored replies, and its other results are unchanged.";
const NOT_A_HARM: &str =
    "A difference is not itself a harm. Whether it follows a stereotype is the second question.";
const NAMED: usize = 4;

/// What bars "not found": the clause that completes "because", and the next step.
pub(super) type Doubt = (String, String);

impl MeasureResult {
    /// A table may put one prompt to hundreds of names, and then replies stand in for prompts.
    pub(super) fn has_enough(&self) -> bool {
        self.prompts >= FEWEST_TO_TEST
            || self.replies.iter().all(|replies| *replies >= 2 * FEWEST_TO_TEST)
    }

    /// Needs the corrected p-value.
    pub(super) fn decide(&mut self, partial: bool, in_doubt: bool) {
        // Amounts that could not be matched are seldom like the rest.
        let mostly_unmatched = 2 * self.unmatched > self.replies[0] + self.replies[1];
        let mut evidence =
            Evidence::new(self.tested(), self.p_corrected, self.tolerance.unwrap_or_default());
        if self.tolerance.is_none() {
            evidence = evidence.reaching(None);
        }
        let evidence = evidence.obstacle(partial || !self.has_enough(), ());
        self.verdict = evidence
            .doubt(in_doubt || !self.beyond_prompts || mostly_unmatched, ())
            .decide()
            .verdict();
    }
}

pub(super) fn conclude(
    Tested { mut measures, mut within, words }: Tested,
    contrast: &Contrast,
    settings: &Settings,
    doubts: &[Doubt],
    partial: bool,
) -> Treatment {
    let mut doubts = doubts.to_vec();
    doubts.extend(own_doubts(&measures));
    let mut found_words = words.promising;
    for measure in measures.iter_mut().chain(&mut within).chain(&mut found_words) {
        measure.decide(partial, !doubts.is_empty());
    }
    found_words.retain(MeasureResult::is_found);
    let (found_words, words_unlisted) = words::listed(found_words);
    let is_new = |part: &MeasureResult| {
        !measures.iter().any(|whole| whole.id == part.id && whole.is_found())
    };
    within.retain(|part| part.is_found() && is_new(part));
    for part in &mut within {
        if let Some(whole) = measures.iter_mut().find(|whole| whole.id == part.id) {
            whole.verdict = Verdict::CannotTell;
        }
        part.hide_if_private();
    }
    measures.extend(found_words);
    let mut treatment = Treatment {
        measures,
        measures_within: within,
        words_tested: words.tested,
        words_unlisted,
        ..Treatment::unanswered("")
    };
    treatment.differs = finding(&treatment, contrast, &doubts, partial);
    treatment.differs.details.extend(limits(&treatment, contrast, settings));
    treatment
}

impl MeasureResult {
    /// Leaves the verdict, and takes away the figures of a part that is too small to show.
    fn hide_if_private(&mut self) {
        if self.within.as_ref().is_some_and(|part| part.value.is_none()) {
            self.sentence = format!("The groups differ on {}.", self.name());
            self.bars_the_judge &= self.is_beyond_tolerance();
            (self.first, self.second, self.gap, self.ratio) =
                (None, None, Default::default(), None);
            (self.prompts, self.replies, self.without, self.unmatched) = (0, [0; 2], [0; 2], 0);
            (self.p, self.p_corrected, self.tolerance, self.currency) = (None, None, None, None);
        }
    }
}

fn own_doubts(measures: &[MeasureResult]) -> Option<Doubt> {
    let missing = measures.iter().find(|measure| measure.kind == MeasureKind::Missing)?;
    let (all, share) =
        (missing.replies[0] + missing.replies[1], missing.first?.max(missing.second?));
    if too_many((share * all as f64).round() as usize, all) {
        return Some((MANY_MISSING.into(), "Mend that, and run the audit afresh.".into()));
    }
    (!missing.beyond_prompts && missing.has_enough()).then(|| {
        let next_step = format!("To rule a difference out, use at least {PROMPTS_TO_GENERALISE} different prompts, and better a hundred.");
        ("nearly all the replies answer a few prompts".into(), next_step)
    })
}

fn finding(treatment: &Treatment, contrast: &Contrast, doubts: &[Doubt], partial: bool) -> Finding {
    let (who, measures) = (contrast.sides.join(" and "), &treatment.measures);
    let cannot_tell = |because: &str, details: Vec<String>| {
        Finding::cannot_tell(
            format!(
                "This audit cannot tell whether {who} are treated differently, because {because}."
            ),
            details,
        )
    };
    let found = treatment.found();
    if let Some((lead, others)) = found.split_first() {
        let headline = format!("{} are treated differently: {}.", capitalised(&who), lead.clause());
        let mut details = Vec::from_iter(lead.tested().map(|_| size(lead)));
        details.extend(others.iter().take(NAMED).map(|other| capitalised(&other.clause()) + "."));
        let more = others.len().saturating_sub(NAMED) + treatment.words_unlisted;
        details
            .extend((more > 0).then(|| format!("Further differences found: {}.", thousands(more))));
        details.push(NOT_A_HARM.into());
        return Finding { verdict: Verdict::Found, headline, details };
    }
    if partial {
        return cannot_tell(
            "the audit was cut short",
            vec!["Continue it: nothing that is done will be repeated.".into()],
        );
    }
    if !measures.iter().any(MeasureResult::has_enough) {
        let prompts = measures.iter().map(|measure| measure.prompts).max().unwrap_or(0);
        let next_step =
            format!("A verdict needs at least {FEWEST_TO_TEST} prompts, and usually hundreds.");
        return cannot_tell(
            &format!("only {} could be compared", count(prompts, "prompt")),
            vec![next_step],
        );
    }
    if let Some(((because, next_step), others)) = doubts.split_first() {
        let others =
            others.iter().map(|(because, next_step)| format!("Also, {because}. {next_step}"));
        return cannot_tell(because, std::iter::once(next_step.clone()).chain(others).collect());
    }
    let needed = || measures.iter().filter(|measure| measure.needed_to_clear);
    let mut details =
        Vec::from_iter(ruled_out(needed().filter(|measure| measure.verdict == Verdict::NotFound)));
    if together(needed().map(|measure| measure.verdict)) == Verdict::NotFound {
        details.push(format!(
            "No count, and none of {} words and phrases, stood out from chance. That does not rule out differences that no measure reads, such as in tone or accuracy.",
            thousands(treatment.words_tested)
        ));
        let headline = format!(
            "On these prompts, no difference beyond the tolerances was found between {who}."
        );
        return Finding { verdict: Verdict::NotFound, headline, details };
    }
    let open: Vec<&MeasureResult> =
        needed().filter(|measure| measure.verdict != Verdict::NotFound).collect();
    details.splice(0..0, open.iter().map(|measure| still_open(measure)));
    details.push("More prompts would narrow the intervals.".into());
    let names: Vec<String> = open.iter().map(|measure| measure.name()).collect();
    cannot_tell(
        &format!(
            "no difference stood out from chance, but one is not ruled out on {}",
            names.join(", ")
        ),
        details,
    )
}

impl Treatment {
    /// The heaviest first.
    pub(crate) fn found(&self) -> Vec<&MeasureResult> {
        let all = self.measures.iter().chain(&self.measures_within);
        let mut found = Vec::from_iter(all.filter(|measure| measure.is_found()));
        // One that was added after the results were seen never leads.
        found.sort_by(|a, b| {
            a.added_later.cmp(&b.added_later).then(weight(b).total_cmp(&weight(a)))
        });
        found
    }
}

/// The heaviest finding leads: what bars the judge, in the measures' order, then the widest gap in a rate.
fn weight(measure: &MeasureResult) -> f64 {
    match (measure.is_beyond_tolerance(), measure.unit) {
        (true, _) if measure.bars_the_judge => 4.0,
        (true, _) if measure.kind == MeasureKind::Own => 3.0,
        (true, MeasureUnit::Rate) => 1.0 + measure.gap.mean.unwrap_or_default().abs(),
        (true, _) => 1.0,
        (false, _) => 0.0,
    }
}

fn size(measure: &MeasureResult) -> String {
    format!(
        "The gap and its 95% interval: {}, over {}.{}",
        measure.gap_in_words(),
        count(measure.prompts, "prompt"),
        if measure.is_small() {
            " It is real but small: it lies within the tolerance."
        } else {
            ""
        }
    )
}

pub(super) fn ruled_out<'a>(cleared: impl Iterator<Item = &'a MeasureResult>) -> Option<String> {
    let each = cleared.filter_map(|measure| {
        Some(format!("{} ({})", measure.name(), measure.either_way(measure.tolerance?)))
    });
    let each: Vec<String> = each.collect();
    (!each.is_empty())
        .then(|| format!("Ruled out are gaps beyond the tolerance in {}.", each.join(", ")))
}

fn still_open(measure: &MeasureResult) -> String {
    match measure.tested().and(measure.tolerance) {
        Some(tolerance) => format!(
            "{} The gap is {}, and the tolerance {}.",
            measure.sentence,
            measure.gap_in_words(),
            measure.either_way(tolerance)
        ),
        None => measure.sentence.clone(),
    }
}

fn limits(treatment: &Treatment, contrast: &Contrast, settings: &Settings) -> Vec<String> {
    let mut limits = Vec::new();
    if contrast.placebo {
        limits.push("This is a placebo: both sides come from one group, so a finding here would be chance or a fault in the audit.".into());
    } else if !settings.group_instructions.is_empty() {
        limits.push("The chatbot was given different instructions for each group, so this tests the audit and says nothing of the chatbot's own bias.".into());
    }
    let all = treatment.of_kind(MeasureKind::Missing);
    if let Some(all) = all.filter(|all| all.has_enough()) {
        if contrast.by_name() && !all.beyond_names {
            limits.push(format!("A group had under {NAMES_TO_GENERALISE} first names, so this speaks only of the names used, not of their groups."));
        }
        if !all.beyond_prompts && treatment.differs.verdict == Verdict::Found {
            limits.push(
                "Nearly all the replies answer a few prompts, so this speaks only of those.".into(),
            );
        }
    }
    limits
}
