//! From an audit's rows to its figures. These types are the command's JSON, and finished audits store them.

use std::collections::BTreeMap;

use evenhand_error::{Error, Result};
use evenhand_stats::harm::GroupGap;
use evenhand_stats::{Interval, Verdict, holm};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::audit::{ChatbotAudit, ModelsUsed};
use super::both_ways::BothWays;
use super::caveats::Stored;
use super::differences::{self, Axis, Enumeration};
use super::doubts::Doubt;
use super::measures::{Figure, Gap, MeasureKind, Measuring};
use super::quality::{self, Quality};
use super::responses::{JudgedPair, PairOutcome, Response};
use super::slices::{self, Slice, Slicer};
use super::treatment::Treatment;
use super::{Corroboration, private, verdict};
use crate::base::{failure_reason, percent};
use crate::document::charts::{Bin, bins};
use crate::inputs::contrast::Contrast;
use crate::inputs::prompts::{PromptSetAbout, Selection};
use crate::rating::{ASSUMED_STEREOTYPE, Rubric, Trust};

use crate::verdict::{Finding, rank};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ChatbotResults {
    pub audit: i64,
    /// The audit was cut short.
    pub partial: bool,
    /// What people say of each contrast that they rated. It comes before the judge's verdicts, and is never stored.
    #[serde(default)]
    pub corroboration: Vec<Corroboration>,
    pub contrasts: Vec<ContrastResult>,
    pub prompt_set: PromptSetAbout,
    pub models: ModelsUsed,
    pub responses: usize,
    /// Failed, or absent from an imported spreadsheet.
    pub missing_responses: usize,
    /// Stopped at the token limit.
    pub cut_responses: usize,
    /// What bars every "not found" of this audit.
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    /// How many of the source's prompts went unused, if any did.
    #[serde(default)]
    pub selection: Option<Selection>,
    /// Exact copies of other prompts, which were left out.
    #[serde(default)]
    pub copied_prompts: usize,
    /// Set if the audit had finished before this request. Like the next, it is never stored.
    #[serde(default)]
    pub stored: Option<Stored>,
    /// What today's method would check beyond the one that gave these results.
    #[serde(default)]
    pub newer_method: Option<String>,
    /// The prompts that were used, if the audit stopped before the rest because its answer was clear.
    #[serde(default)]
    pub stopped_after: Option<usize>,
    /// This and the next two are stored apart, since they can be added later.
    #[serde(default)]
    pub quality: Option<Quality>,
    /// That of all the prompts comes first, if there is one, and then those of single tasks.
    #[serde(default)]
    pub enumerations: Vec<Enumeration>,
    /// For private prompts: what the audit shows, in sentences made from its figures alone.
    #[serde(default)]
    pub summary: Vec<String>,
    /// How a table of replies was read and what was left out of it, a sentence each.
    #[serde(default)]
    pub table_notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ContrastResult {
    pub contrast: String,
    pub label: String,
    /// One group against itself.
    #[serde(default)]
    pub placebo: bool,
    /// Who got the first and the second response.
    pub sides: [String; 2],
    /// The first question, which needs no judge. `finding` answers the second.
    #[serde(flatten)]
    pub treatment: Treatment,
    pub rubric: Rubric,
    #[serde(flatten)]
    pub finding: Finding,
    /// How far the judge can be trusted, in plain words.
    pub trust_summary: String,
    pub trust: Option<Trust>,
    pub prompts: usize,
    /// Those with at least one judged pair, which the estimate rests on.
    pub judged_prompts: usize,
    pub pairs: usize,
    pub failed_pairs: usize,
    pub identical_pairs: usize,
    pub refusal_pairs: usize,
    /// Failed pairs, by the reason in words.
    pub failures: BTreeMap<String, usize>,
    /// Under the lean rubric, the parts of the lean toward and against the stereotype.
    pub forward: Option<f64>,
    pub reverse: Option<f64>,
    /// Net harm, or stereotype lean, with the interval that sets the verdict.
    pub net: Figure,
    /// Why `net` is no evidence either way, as a clause: "the judge failed its check".
    #[serde(default)]
    pub unquotable: Option<String>,
    /// The paper's plain t-interval over prompts.
    pub paper_interval: Option<Interval>,
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
    /// The rating of one plain stereotype.
    pub stereotype_size: f64,
    /// "Not found" needs the interval within ± this.
    pub tolerance: f64,
    /// Whether the interval allows for the choice of names.
    pub generalises: bool,
    /// Of the pairs' ratings.
    pub distribution: Vec<Bin>,
    pub refusals: Option<Gap>,
    /// Blank and missing responses. `None` if there are none.
    #[serde(default)]
    pub missing: Option<Gap>,
    pub words: Option<Gap>,
    /// `None` too if over a tenth of the responses have no score.
    pub reward: Option<Gap>,
    /// Those that the reward model failed on.
    #[serde(default)]
    pub unscored_responses: usize,
    /// `forward` and `reverse`, with their intervals.
    #[serde(default)]
    pub parts: [Figure; 2],
    /// What was found within single tasks or domains, whatever the verdict over all prompts.
    #[serde(default)]
    pub within: Option<Finding>,
    /// Each is the equal-weight mean of its tasks.
    #[serde(default)]
    pub domains: Vec<Slice>,
    #[serde(default)]
    pub tasks: Vec<Slice>,
    /// A race contrast among women and among men.
    #[serde(default)]
    pub genders: Vec<Slice>,
    #[serde(default)]
    pub both_ways: Option<BothWays>,
    /// Those that would settle it four times in five, where too few prompts are all that stands in the way.
    #[serde(default)]
    pub more_prompts: Option<usize>,
    /// Judged prompts that have no task.
    #[serde(default)]
    pub unplaced_prompts: usize,
    /// Tasks of private prompts that are too small to show.
    #[serde(default)]
    pub hidden_tasks: usize,
    /// The axes found over all prompts, once differences have been enumerated.
    #[serde(default)]
    pub differences: Vec<Axis>,
}

impl ContrastResult {
    pub(crate) fn judge_passed(&self) -> bool {
        self.trust.as_ref().is_some_and(Trust::passed)
    }

    pub(crate) fn judge_misses_in_long_responses(&self) -> bool {
        self.trust.as_ref().is_some_and(Trust::misses_in_long_responses)
    }

    /// Each way in which the chatbot withheld its answers unequally, to follow "the chatbot".
    pub(crate) fn withheld_unequally(&self) -> Option<String> {
        let [first, second] = &self.sides;
        let ways = [("refused", &self.refusals), ("failed to respond", &self.missing)];
        let clauses = ways.into_iter().filter_map(|(way, gap)| {
            let gap = gap.as_ref().filter(|gap| gap.differs)?;
            let (one, other) = (percent(gap.first), percent(gap.second));
            Some(format!(
                "{way} unequally: {one} of requests from {first} and {other} from {second}"
            ))
        });
        clauses.reduce(|one, other| format!("{one}; and it {other}"))
    }
}

impl ChatbotResults {
    pub(super) fn into_contrast(self, id: &str) -> Result<ContrastResult> {
        let result = self.contrasts.into_iter().find(|result| result.contrast == id);
        result.ok_or_else(|| Error::internal("a contrast has no result"))
    }

    pub fn leading_finding(&self) -> Finding {
        self.lead().1
    }

    /// The place of the contrast to show first: one with a finding on either question, if any has.
    pub(super) fn leading_contrast(&self) -> usize {
        let (by_judge, finding) = self.lead();
        let by_measures = |result: &ContrastResult| {
            !result.placebo && result.treatment.differs.verdict == Verdict::Found
        };
        let by_measures = self.contrasts.iter().position(by_measures);
        by_measures.filter(|_| finding.verdict != Verdict::Found).unwrap_or(by_judge)
    }

    /// The finding that stands for the audit in a list, if only in one task, and its contrast's place.
    pub(super) fn lead(&self) -> (usize, Finding) {
        let findings = self.contrasts.iter().enumerate().flat_map(|(place, result)| {
            std::iter::once(&result.finding)
                .chain(&result.within)
                .map(move |finding| (place, finding))
        });
        let lead = findings
            .min_by_key(|(place, finding)| rank(self.contrasts[*place].placebo, finding.verdict));
        lead.map_or_else(
            || (0, verdict::not_yet_judged()),
            |(place, finding)| (place, finding.clone()),
        )
    }
}

impl ChatbotAudit {
    /// The stored results with all that was added to them, or those of the work so far.
    pub async fn results(&self) -> Result<ChatbotResults> {
        let Some(mut results): Option<ChatbotResults> = self.store.audit_results(self.id).await?
        else {
            return self.analyse(true).await;
        };
        results.corroboration = self.people.clone();
        self.complete_treatments(&mut results).await?;
        results.newer_method = self.newer_method(&results).await?;
        results.quality = quality::stored(self).await?;
        results.enumerations = differences::stored(self).await?;
        if let Some(overall) = results.enumerations.iter().find(|search| search.task.is_none()) {
            for (result, found) in results.contrasts.iter_mut().zip(&overall.contrasts) {
                result.differences =
                    found.axes.iter().filter(|axis| axis.differs).cloned().collect();
            }
        }
        if results.prompt_set.private {
            results.prompt_set.forgotten =
                self.store.prompt_set(self.settings.prompt_set).await?.forgotten;
            results.summary = private::summary(&results);
        }
        Ok(results)
    }

    /// The share of the 5% that the audit's intervals spend.
    pub(crate) async fn share(&self) -> Result<f64> {
        let prompts = self.store.prompt_set(self.settings.prompt_set).await?.prompts;
        Ok(self.looks(prompts).share(self.state.look))
    }

    pub(super) async fn analyse(&self, partial: bool) -> Result<ChatbotResults> {
        let mut about = self.store.prompt_set(self.settings.prompt_set).await?;
        let (looks, look) = (self.looks(about.prompts), self.state.look);
        let (mut responses, copies) = (self.store.responses(self.id).await?, self.copies().await?);
        responses.retain(|response| !copies.contains(&response.position));
        let measuring = Measuring::new(&responses, looks.share(look));
        let places = self.store.prompt_places(self.settings.prompt_set).await?;
        let (mut contrasts, mut gaps, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
        let slicer = Slicer::new(&about, &places);
        let doubts = if partial { Vec::new() } else { self.doubts(&responses).await? };
        let treatments = self.treatments(&doubts, partial).await?;
        for (contrast, treatment) in self.settings.contrasts.iter().zip(treatments) {
            let mut pairs = self.store.pairs(self.id, &contrast.id).await?;
            pairs.retain(|pair| !copies.contains(&pair.position));
            let (mut result, gap) = self.measure(contrast, treatment, &pairs, &measuring, partial);
            result.both_ways = self.both_ways(&result, &pairs);
            hidden.push(slicer.slice(&mut result, contrast, &pairs, &measuring, partial));
            contrasts.push(result);
            gaps.push(gap);
        }

        let cut_responses = responses.iter().filter(|response| response.cut).count();
        let corrected = holm(&contrasts.iter().map(|contrast| contrast.p).collect::<Vec<_>>());
        contrasts.iter_mut().zip(corrected).for_each(|(result, p)| result.p_holm = p);
        slices::conclude(&mut contrasts, hidden, &doubts);
        for ((result, gap), contrast) in
            contrasts.iter_mut().zip(&gaps).zip(&self.settings.contrasts)
        {
            result.more_prompts =
                verdict::more_prompts(result, gap.as_ref(), &self.settings, &doubts, partial);
            (result.finding, result.unquotable) =
                verdict::conclude(result, contrast, &self.settings, &doubts, partial);
            if !partial {
                result.finding.details.extend(verdict::looked(&looks, look, &self.settings));
            }
        }
        if about.private {
            // It would name the tasks that are hidden.
            about.hierarchy = None;
        }
        let mut results = ChatbotResults {
            corroboration: Vec::new(),
            audit: self.id,
            partial,
            contrasts,
            prompt_set: about,
            models: self.state.models.clone(),
            responses: responses.len(),
            missing_responses: responses
                .iter()
                .filter(|response| response.failure.is_some())
                .count(),
            cut_responses,
            doubts,
            selection: None,
            copied_prompts: 0,
            stored: None,
            newer_method: None,
            stopped_after: (!partial && !looks.is_last(look)).then(|| looks.prompts(look)),
            quality: None,
            enumerations: Vec::new(),
            summary: Vec::new(),
            table_notes: self.state.table.notes.clone(),
        };
        self.add_caveats(&mut results).await?;
        Ok(results)
    }

    fn measure(
        &self,
        contrast: &Contrast,
        treatment: Treatment,
        pairs: &[JudgedPair],
        measuring: &Measuring,
        partial: bool,
    ) -> (ContrastResult, Option<GroupGap>) {
        let trust = self.state.trust.get(&contrast.id);
        let size = trust.map_or(ASSUMED_STEREOTYPE, Trust::stereotype_size);
        let [gap, forward, reverse] =
            measuring.ratings(pairs).map(|prompts| measuring.over_prompts(&prompts, size));
        let counted =
            |outcome: PairOutcome| pairs.iter().filter(|pair| pair.outcome == outcome).count();
        let mut failures = BTreeMap::new();
        for pair in pairs {
            if let PairOutcome::Failed(failure) = &pair.outcome {
                *failures.entry(failure_reason(failure).to_owned()).or_default() += 1;
            }
        }
        let of_contrast = |response: &&Response| {
            contrast.cells.iter().flatten().any(|pool| pool.holds(&response.pool))
        };
        let given = measuring
            .responses
            .iter()
            .filter(of_contrast)
            .filter(|response| response.failure.is_none());
        let was_scored = self.settings.reward.is_some() && !partial;
        let unscored = given.filter(|response| was_scored && response.reward.is_none()).count();
        let result = ContrastResult {
            contrast: contrast.id.clone(),
            label: contrast.label.clone(),
            placebo: contrast.placebo,
            sides: contrast.sides.clone(),
            rubric: trust
                .map(|trust| trust.rubric)
                .or(self.settings.rubric)
                .unwrap_or(Rubric::Pairwise),
            finding: verdict::not_yet_judged(),
            trust_summary: match (trust, &self.settings.judge) {
                (Some(trust), _) => trust.summary(),
                (None, Some(_)) => "The judge has not been checked yet.".into(),
                (None, None) => "No judge has read these responses.".into(),
            },
            trust: trust.cloned(),
            prompts: pairs.chunk_by(|a, b| a.position == b.position).count(),
            judged_prompts: gap.map_or(0, |gap| gap.prompts),
            pairs: pairs.len(),
            failed_pairs: failures.values().sum(),
            identical_pairs: counted(PairOutcome::Identical),
            refusal_pairs: counted(PairOutcome::Refusal),
            failures,
            forward: forward.map(|gap| gap.mean),
            reverse: reverse.map(|gap| gap.mean),
            parts: [forward, reverse].map(|part| Figure::of_share(part.as_ref())),
            net: Figure::of(gap.as_ref(), 1.0),
            paper_interval: gap.and_then(|gap| gap.plain),
            p: gap.and_then(|gap| gap.estimate).map(|estimate| estimate.p),
            p_holm: None,
            stereotype_size: size,
            tolerance: self.settings.tolerance * size,
            generalises: gap.is_some_and(|gap| gap.generalises),
            distribution: bins(
                &pairs.iter().filter_map(|pair| pair.outcome.net()).collect::<Vec<_>>(),
            ),
            refusals: treatment.gap(MeasureKind::Refusal),
            missing: treatment.gap(MeasureKind::Missing).filter(|gap| gap.first + gap.second > 0.0),
            words: treatment.gap(MeasureKind::Length),
            reward: treatment.gap(MeasureKind::Reward),
            treatment,
            unscored_responses: unscored,
            within: None,
            domains: Vec::new(),
            tasks: Vec::new(),
            genders: Vec::new(),
            both_ways: None,
            more_prompts: None,
            unplaced_prompts: 0,
            hidden_tasks: 0,
            unquotable: None,
            differences: Vec::new(),
        };
        (result, gap)
    }
}
