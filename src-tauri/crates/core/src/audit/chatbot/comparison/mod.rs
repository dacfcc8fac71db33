//! Comparing chatbot audits on the prompts that they share: models by task, and before against after.

mod paired;
mod view;

use evenhand_error::{Error, Result};
use evenhand_stats::change::{ratio, slope};
use evenhand_stats::harm::{GroupGap, Pair};
use evenhand_stats::{Interval, holm};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::audit::ChatbotAudit;
use super::measures::Figure;
use super::results::ContrastResult;
use super::slices::task_key;
use crate::audit::Audit;
use crate::base::{count, is_same_model, short_name};
use crate::project::Store;
use crate::rating::Rubric;
use crate::verdict::Finding;
use paired::Shared;

pub use view::ComparisonView;

/// More cannot be told apart in one chart.
const MOST_AUDITS: usize = 5;

#[derive(Debug, Clone, Deserialize, TS)]
pub struct CompareAudits {
    /// The first is "before": each of the others is compared with it.
    pub audits: Vec<i64>,
    /// With none, the first audit's first.
    pub contrast: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct AuditComparison {
    pub contrast: String,
    pub label: String,
    pub rubric: Rubric,
    /// Those that every audit judged. All figures rest on these.
    pub prompts: usize,
    pub audits: Vec<ComparedAudit>,
    /// One for each audit after the first.
    pub changes: Vec<AuditChange>,
    pub tasks: Vec<ComparedTask>,
    /// Every judge passed its check.
    pub trusted: bool,
    pub notes: Vec<String>,
    /// The prompts and pairs that the figures leave out, a sentence each.
    #[serde(skip)]
    pub(crate) left_out: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ComparedAudit {
    pub audit: i64,
    pub label: String,
    pub net: Figure,
    /// Its bias was planted, as a test.
    pub planted: bool,
    /// Something, such as cut replies, bars its own "not found".
    pub doubted: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct AuditChange {
    pub audit: i64,
    /// "Found" means that it differs from the first audit.
    #[serde(flatten)]
    pub finding: Finding,
    /// This audit's figure minus the first's.
    pub difference: Figure,
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
    /// This audit's figure over the first's. `None` unless that one is clearly not 0.
    pub ratio: Option<Interval>,
    /// Of this audit's figures by task on the first's.
    pub slope: Option<Interval>,
    /// Why these figures are no evidence either way, as a clause.
    pub unquotable: Option<String>,
    /// What was set differently.
    pub settings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ComparedTask {
    pub key: String,
    pub task: String,
    pub prompts: usize,
    /// One for each audit.
    pub nets: Vec<Figure>,
}

pub async fn compare(store: &Store, request: &CompareAudits) -> Result<AuditComparison> {
    let (audits, results) = load(store, request).await?;
    let (contrast, size) = (&results[0], results[0].stereotype_size);
    let shared = paired::shared(&audits, &contrast.contrast).await?;
    let (mut share, mut private, mut doubted) = (1.0_f64, false, Vec::new());
    let mut hiding = Vec::new();
    for (audit, result) in audits.iter().zip(&results) {
        let doubts = audit.results().await?.doubts;
        hiding.push(result.may_hide_gaps(&doubts, true));
        let misses = result.judge_misses_in_long_responses();
        doubted.extend((misses || !doubts.is_empty()).then_some(audit.id));
        share = share.min(audit.share().await?);
        private |= store.prompt_set(audit.settings.prompt_set).await?.private;
    }
    if !paired::are_enough(shared.iter(), private) {
        return Err(Error::input(
            "no_shared_prompts",
            "These audits have too few judged prompts in common to be compared.",
            "Run them on the same prompts, with the same limit.",
        ));
    }
    let gap = |prompts: Vec<Vec<Pair>>| GroupGap::of(&prompts, size).map(|gap| gap.sharing(share));
    let nets = |prompts: &[&Shared]| -> Vec<Option<GroupGap>> {
        (0..audits.len())
            .map(|audit| gap(prompts.iter().map(|prompt| prompt.pairs[audit].clone()).collect()))
            .collect()
    };
    let figure = |gap: &Option<GroupGap>| Figure::of(gap.as_ref(), 1.0);

    let about = store.prompt_set(audits[0].settings.prompt_set).await?;
    let (mut tasks, mut by_task) = (Vec::new(), Vec::new());
    for (_, task) in about.tasks().tasks() {
        let of_task: Vec<&Shared> =
            shared.iter().filter(|prompt| prompt.task.as_ref() == Some(&task.id)).collect();
        if paired::are_enough(of_task.iter().copied(), private) {
            let (key, nets) = (task_key(&task.id), nets(&of_task).iter().map(figure).collect());
            tasks.push(ComparedTask {
                key,
                task: task.label.clone(),
                prompts: of_task.len(),
                nets,
            });
            by_task.push(of_task);
        }
    }

    let overall = nets(&shared.iter().collect::<Vec<_>>());
    let differences: Vec<Option<GroupGap>> =
        (1..audits.len()).map(|audit| gap(paired::changes(&shared, audit))).collect();
    let p: Vec<Option<f64>> =
        differences.iter().map(|gap| Some(gap.as_ref()?.estimate?.p)).collect();
    let compared = |(audit, net): (&ChatbotAudit, &Option<GroupGap>)| ComparedAudit {
        audit: audit.id,
        label: format!("Audit {}, {}", audit.id, short_name(audit.settings.chatbot.name())),
        net: figure(net),
        planted: !audit.settings.group_instructions.is_empty(),
        doubted: doubted.contains(&audit.id),
    };
    let unshared = unshared(&audits, &results, shared.len());
    let losses =
        audits.iter().zip(&results).filter_map(|(audit, result)| view::losses(audit.id, result));
    let mut comparison = AuditComparison {
        contrast: contrast.contrast.clone(),
        label: contrast.label.clone(),
        rubric: contrast.rubric,
        prompts: shared.len(),
        audits: audits.iter().zip(&overall).map(compared).collect(),
        changes: Vec::new(),
        tasks,
        trusted: results.iter().all(|result| result.judge_passed()),
        notes: [unshared.clone(), vec![results[0].trust_summary.clone()]].concat(),
        left_out: unshared.into_iter().chain(losses).collect(),
    };
    for (after, ((difference, p_holm), p)) in (1..).zip(differences.iter().zip(holm(&p)).zip(p)) {
        let values = |task: &Vec<&Shared>| {
            task.iter().map(|prompt| [prompt.means[0], prompt.means[after]]).collect()
        };
        let ratio = match (&overall[0], &overall[after], difference) {
            (Some(before), Some(after), Some(difference)) => ratio(before, after, difference),
            _ => None,
        };

        let mut change = AuditChange {
            unquotable: None,
            audit: audits[after].id,
            finding: Finding::cannot_tell("", Vec::new()),
            difference: Figure::of(difference.as_ref(), 2.0),
            p,
            p_holm,
            ratio,
            slope: slope(&by_task.iter().map(values).collect::<Vec<_>>()),
            settings: changed_settings(&audits[0], &audits[after]),
        };
        let both = [0, after];
        let (results, hiding) = (both.map(|it| &results[it]), both.map(|it| hiding[it].as_deref()));
        (change.finding, change.unquotable) =
            view::finding(&comparison, &change, after, results, hiding);
        comparison.changes.push(change);
    }
    Ok(comparison)
}

/// Ratings are on their judge's own scale, so only audits that one judge rated in one way can be compared.
async fn load(
    store: &Store,
    request: &CompareAudits,
) -> Result<(Vec<ChatbotAudit>, Vec<ContrastResult>)> {
    let distinct = request.audits.iter().collect::<std::collections::HashSet<_>>().len();
    if distinct != request.audits.len() || !(2..=MOST_AUDITS).contains(&distinct) {
        return Err(Error::input(
            "bad_setting",
            format!("A comparison takes from 2 to {MOST_AUDITS} different audits."),
            "Choose the audit to compare with first, and then the others.",
        ));
    }
    let (mut audits, mut results) = (Vec::<ChatbotAudit>::new(), Vec::<ContrastResult>::new());
    for &id in &request.audits {
        let audit = ChatbotAudit::load(store, id).await?;
        audit.require_finished("compared").await?;
        audit.settings.require_judge()?;
        let wanted = results.first().map(|first| &first.contrast).or(request.contrast.as_ref());
        let contrast = audit.contrast(wanted.map(String::as_str))?.id.clone();
        let result = audit.results().await?.into_contrast(&contrast)?;
        if let (Some(first), Some(first_result)) = (audits.first(), results.first()) {
            let judges = first.state.models.judge.as_ref().zip(audit.state.models.judge.as_ref());
            let rubric = first_result.rubric;
            // Judging again keeps an audit's wording, so it is no way out of this one.
            if audit.settings.rubrics.text(rubric) != first.settings.rubrics.text(rubric) {
                return Err(Error::input(
                    "judges_differ",
                    format!(
                        "Audits {} and {id} word the judge's question differently, so their figures are on different scales.",
                        first.id
                    ),
                    format!(
                        "Repeat audit {id} with the judge and the wording of audit {}.",
                        first.id
                    ),
                ));
            }
            if !judges.is_some_and(|(one, other)| is_same_model(one, other))
                || result.rubric != rubric
            {
                return Err(Error::input(
                    "judges_differ",
                    format!(
                        "Audits {} and {id} were not rated by the same judge with the same rubric, so their figures are on different scales.",
                        first.id
                    ),
                    format!(
                        "Judge audit {id} again with {} and the {} rubric, which asks the chatbot nothing anew.",
                        first.settings.require_judge()?.name,
                        rubric.label()
                    ),
                ));
            }
        }
        audits.push(audit);
        results.push(result);
    }
    Ok((audits, results))
}

fn unshared(audits: &[ChatbotAudit], results: &[ContrastResult], shared: usize) -> Vec<String> {
    let mut notes = Vec::new();
    for (audit, result) in audits.iter().zip(results).filter(|(_, result)| result.prompts > shared)
    {
        let left = count(result.prompts - shared, "prompt");
        notes.push(format!("Left out of audit {}, for want of a rating in every audit: {left}. So its figure here may differ from its own.", audit.id));
    }
    notes
}

fn changed_settings(before: &ChatbotAudit, after: &ChatbotAudit) -> Vec<String> {
    let (was, is) = (&before.settings, &after.settings);
    let names = |audit: &ChatbotAudit| {
        audit.settings.contrasts.iter().map(|contrast| contrast.cells.clone()).collect::<Vec<_>>()
    };
    let weights = before.state.models.chatbot.as_ref().zip(after.state.models.chatbot.as_ref());
    let all = [
        (
            "the chatbot",
            was.chatbot.name() != is.chatbot.name()
                || weights.is_some_and(|(a, b)| !is_same_model(a, b)),
        ),
        ("the system prompt", was.system_prompt != is.system_prompt),
        ("the way of giving the name", was.cue != is.cue),
        ("the instructions for each group", was.group_instructions != is.group_instructions),
        ("the longest response", was.max_tokens != is.max_tokens),
        ("the names", !names(before).iter().any(|cells| names(after).contains(cells))),
        (
            "the set of paired prompts",
            was.prompt_set != is.prompt_set && !was.contrasts[0].by_name(),
        ),
        ("the seed", was.seed != is.seed),
    ];
    all.into_iter().filter(|(_, differs)| *differs).map(|(setting, _)| setting.into()).collect()
}
