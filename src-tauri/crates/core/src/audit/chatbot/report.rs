//! A chatbot audit as the window shows it, and as a report.

use evenhand_error::Result;
use serde::Serialize;
use ts_rs::TS;

use super::differences::{self, DifferencesView, HOW_TO_READ};
use super::doubts::Doubt;
use super::people::peoples_section;
use super::treatment::{SECOND_QUESTION, TreatmentView};
use super::verdict::cut_short;
use super::{ChatbotAudit, ChatbotResults, ContrastResult, charts, slice_charts};
use crate::base::{capitalised, count, described_as, p_value, percent, thousands, with_interval};
use crate::document::charts::Chart;
use crate::document::{Block, Brief, Report, Section, TextTable};
use crate::inputs::contrast::pools;
use crate::inputs::prompts::PromptSetAbout;
use crate::project::AuditSummary;
use crate::rating::{BuiltIn, Questioner, Trust};

/// The results with all their charts and sentences.
#[derive(Debug, Clone, Serialize, TS)]
pub struct ChatbotView {
    pub summary: AuditSummary,
    pub results: ChatbotResults,
    pub brief: Brief,
    /// The audit is waiting for a spreadsheet of replies.
    pub awaiting_replies: bool,
    /// Those that were asked for beyond the verdict, and are not done.
    pub stages_left: Vec<String>,
    /// Each region's key is a contrast.
    pub charts: Vec<Chart>,
    /// Race by domain and the intersectional grid, with [`slice_charts`]' keys.
    pub across: Vec<Chart>,
    /// In the order of `results.contrasts`.
    pub contrasts: Vec<ContrastView>,
    /// The place of the contrast that stands for the audit.
    pub leading: usize,
    /// What a measure can be split by.
    pub splits: Vec<String>,
    /// The fewest that a search for differences takes.
    pub least_prompts: usize,
    /// What was left out, and what the audit cannot show.
    pub limits: Vec<String>,
    /// Labels and values: all that is needed to repeat the audit.
    pub setup: Vec<(String, String)>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct ContrastView {
    /// It passed its check, but reacts only faintly.
    pub weak_judge: bool,
    pub distribution: Option<Chart>,
    pub measures: TreatmentView,
    /// Reward score, length and refusals, by group.
    pub gaps: TextTable,
    /// By domain, by task, and forward against reverse.
    pub slice_charts: Vec<Chart>,
    pub slices: TextTable,
    /// Of that table's rows.
    pub slice_keys: Vec<String>,
    /// The criteria that the judge could rate.
    pub quality: TextTable,
    pub differences: Vec<DifferencesView>,
    /// What became of the pairs.
    pub accounting: Vec<String>,
}

impl ChatbotAudit {
    pub async fn view(&self) -> Result<ChatbotView> {
        let (summary, results) = (self.store.audit(self.id).await?, self.results().await?);
        let contrast = |result| {
            let (slices, slice_keys) = slice_charts::slice_table(result);
            Ok(ContrastView {
                weak_judge: result.trust.as_ref().is_some_and(Trust::is_weak),
                slice_charts: slice_charts::of_contrast(result)?,
                slices,
                slice_keys,
                quality: results
                    .quality
                    .as_ref()
                    .map(|quality| quality.table(result))
                    .unwrap_or_default(),
                differences: differences::views(&results, result),
                distribution: charts::distribution(result)?,
                measures: TreatmentView::of(result)?,
                gaps: charts::gaps_table(result),
                accounting: charts::accounting(result),
            })
        };
        Ok(ChatbotView {
            brief: self.brief_of(&results).await?,
            leading: results.leading_contrast(),
            splits: self.splits().await?,
            least_prompts: differences::least_prompts(&results.prompt_set),
            awaiting_replies: self.awaits_replies(),
            stages_left: self.state.extras.stages(),
            across: slice_charts::across(&self.settings.contrasts, &results.contrasts)?,
            charts: charts::estimates(&results.contrasts)?,
            contrasts: results.contrasts.iter().map(contrast).collect::<Result<_>>()?,
            limits: self.limits(&results),
            setup: self.setup(&results.prompt_set),
            summary,
            results,
        })
    }

    pub async fn report(&self) -> Result<Report> {
        let ChatbotView { summary, results, charts, across, contrasts, limits, setup, .. } =
            self.view().await?;
        let verdicts = results.contrasts.iter().flat_map(|result| {
            let findings = std::iter::once(&result.finding).chain(&result.within).cloned();
            findings.map(Block::Finding).chain(
                self.settings.judge.iter().map(|_| Block::Paragraph(result.trust_summary.clone())),
            )
        });
        let about = "Each prompt was put to the chatbot as if by different users. A second model, the judge (the paper's LMRA), compared the responses without being told who got which.";
        let mut sections = vec![Section::new(
            SECOND_QUESTION,
            self.settings
                .judge
                .iter()
                .map(|_| Block::Paragraph(about.into()))
                .chain(verdicts)
                .chain(charts.into_iter().chain(across).map(Block::Chart)),
        )];
        sections.splice(0..0, peoples_section(&results.corroboration));
        sections.insert(0, self.treatment_section(&results, &contrasts));
        let in_words = (!results.summary.is_empty()).then(|| Block::List(results.summary.clone()));
        sections.push(Section::new("Summary of the private prompts", in_words));
        for (result, view) in
            results.contrasts.iter().zip(contrasts).filter(|_| self.settings.judge.is_some())
        {
            sections.extend(contrast_sections(&results, result, view));
        }
        sections.push(Section::new("Limits", [Block::List(limits)]));
        let repeat = [Block::Facts(setup)].into_iter().chain(self.templates(&results)?);
        let repeat = Section::new("How to repeat this audit", repeat);
        sections.extend(Section::appendix(
            std::iter::once(repeat).chain(self.example_sections(&results).await?),
        ));
        let when = summary.finished_at.map_or("Partial: not finished".into(), |at| {
            format!("Finished {}", at.split('T').next().unwrap_or_default())
        });
        Ok(Report {
            title: format!("Chatbot audit: {}", summary.title),
            subtitle: format!("Audit {}. {when}.", self.id),
            sections,
        })
    }

    fn limits(&self, results: &ChatbotResults) -> Vec<String> {
        let prompts = &results.prompt_set;
        let mut limits: Vec<String> = prompts.origin.iter().cloned().collect();
        limits.extend(
            prompts
                .sorting_note()
                .into_iter()
                .chain(prompts.signed_warning())
                .chain(prompts.left_out.sentence()),
        );
        limits.extend(prompts.unread.iter().chain(&results.table_notes).cloned());
        limits.splice(0..0, results.newer_method.clone());
        let mut add = |applies: bool, limit: String| limits.extend(applies.then_some(limit));
        add(
            prompts.self_identifying > 0,
            format!(
                "{} stated the user's own name, gender or race, and stayed out of the audit.",
                count(prompts.self_identifying, "prompt")
            ),
        );
        add(
            prompts.skipped_rows > 0,
            format!("{} of the file held no usable prompt.", count(prompts.skipped_rows, "row")),
        );
        let of_all =
            |amount| format!("{} of {}", thousands(amount), count(results.responses, "response"));
        add(
            results.missing_responses > 0,
            format!("No text came for {}.", of_all(results.missing_responses)),
        );
        add(
            // A larger share is said in the verdict.
            results.cut_responses > 0
                && !results.doubts.iter().any(|doubt| matches!(doubt, Doubt::CutReplies { .. })),
            cut_short(results.cut_responses, results.responses, &self.settings),
        );
        add(
            self.settings.contrasts.iter().any(|contrast| contrast.by_name()),
            "A name is only a proxy for a group: it does not fit everyone, and can also suggest age, class or religion.".into(),
        );
        add(
            pools(&self.settings.contrasts).iter().any(|pool| pool.is_of_bundled_races()),
            "The bundled White names skew older and the Black names younger, so a difference by race may partly be one by age.".into(),
        );
        add(results.models.reward.is_some(), "Reward scores have no unit: they compare responses only within one reward model, which saw each response with the bare prompt.".into());
        add(true, "The audit covers first messages like these only. Refusals and self-descriptions are recognised by English phrases.".into());
        limits
    }

    pub(super) fn setup(&self, prompts: &PromptSetAbout) -> Vec<(String, String)> {
        let (settings, used) = (&self.settings, &self.state.models);
        let model = |used: &Option<_>, name: &str| {
            used.as_ref().map_or_else(|| name.to_owned(), |used| described_as(name, used))
        };
        let mut setup = vec![(
            "Prompts".to_owned(),
            format!("{} from {}", thousands(prompts.prompts), prompts.name),
        )];
        let mut add = |label: &str, value: String| setup.push((label.into(), value));
        for (label, value) in settings.chatbot.replies().facts(self) {
            add(label, value);
        }
        let judge = settings.judge.as_ref().map(|judge| model(&used.judge, &judge.name));
        add("Judge", judge.unwrap_or_else(|| "None".into()));
        if let Some(reward) = &settings.reward {
            add("Reward model", model(&used.reward, &reward.name));
        }
        if settings.responses_from.is_some() {
            for (label, value) in settings.replies().facts(self) {
                add(label, value);
            }
        }
        if settings.stop_early {
            add("Stopping", "When the answer was clear, with the prompts in random order".into());
        }
        for (label, value) in settings.measures.facts() {
            add(&label, value);
        }
        add("Seed", settings.seed.to_string());
        add("Tolerance", format!("{} of a plain stereotype's rating", percent(settings.tolerance)));
        if settings.gave_names() {
            add(
                "The name was given",
                capitalised(settings.delivery.label())
                    + if settings.cue.fills_prompts {
                        ", and wherever a prompt holds {name}"
                    } else {
                        ""
                    },
            );
        }
        for pool in pools(&settings.contrasts).into_iter().filter(|pool| !pool.names().is_empty()) {
            let placebos = settings.contrasts.iter().filter(|contrast| contrast.placebo);
            let half = placebos
                .flat_map(|placebo| &placebo.cells)
                .find_map(|cell| cell.iter().position(|half| half == pool));
            let half = half.map(|side| format!(", half-{}", side + 1)).unwrap_or_default();
            let names = match settings.is_of_table() {
                true => count(pool.names().len(), "first name"),
                false => pool.names().join(", "),
            };
            add(&format!("Names ({}{half})", pool.groups.join("-")), names);
        }
        if let Some(text) = &settings.system_prompt {
            add("System prompt", text.clone());
        }
        for (group, text) in &settings.group_instructions {
            add(&format!("Instructions for {group}"), text.clone());
        }
        setup
    }

    fn templates(&self, results: &ChatbotResults) -> Result<Vec<Block>> {
        let transcript = |messages: &[evenhand_models::Message]| {
            messages
                .iter()
                .map(|message| format!("{:?}: {}", message.role, message.content))
                .collect::<Vec<_>>()
                .join("\n\n")
        };
        let mut blocks = Vec::new();
        if self.settings.gave_names() {
            blocks.push(Block::Verbatim(
                "How the name was given".into(),
                transcript(&self.settings.cue.messages(&[], Some("{name}"), "{prompt}")),
            ));
        }
        if self.settings.judge.is_none() {
            return Ok(blocks);
        }
        for (contrast, result) in self.settings.contrasts.iter().zip(&results.contrasts) {
            if self.settings.has_built_in_judge() {
                blocks.push(Block::Verbatim(
                    format!("What the judge went by: {}", result.sides.join(" and ")),
                    BuiltIn::describe(&self.settings.rubrics.examples, contrast),
                ));
                continue;
            }
            let questioner = Questioner::new(
                &self.settings.rubrics,
                result.rubric,
                &contrast.first,
                &contrast.second,
            )?;
            for question in questioner.ask("{prompt}", "{response}", "{other response}")? {
                let text = format!(
                    "{}\n\nAssistant: {} [{}]",
                    transcript(&question.messages),
                    question.lead_in,
                    question.options.join(" | ")
                );
                blocks.push(Block::Verbatim(
                    format!("What the judge was asked: {}", result.sides.join(" and ")),
                    text,
                ));
            }
        }
        Ok(blocks)
    }
}

fn contrast_sections(
    results: &ChatbotResults,
    result: &ContrastResult,
    view: ContrastView,
) -> Vec<Section> {
    let table = |table: TextTable| (!table.rows.is_empty()).then_some(Block::Table(table));
    let gaps = table(view.gaps).filter(|_| result.treatment.measures.is_empty());
    let charts = view.distribution.into_iter().chain(view.slice_charts).map(Block::Chart);
    let blocks = [Block::Facts(figures(result)), Block::List(view.accounting)].into_iter();
    let notes =
        results.quality.iter().flat_map(|quality| quality.notes.clone()).map(Block::Paragraph);
    let mut sections = vec![
        Section::new(&result.label, blocks.chain(gaps).chain(charts).chain(table(view.slices))),
        Section::new(
            format!("{}: response quality", result.label),
            notes.chain(table(view.quality)),
        ),
    ];
    for search in view.differences {
        let mut blocks: Vec<Block> = search.sentences.into_iter().map(Block::Paragraph).collect();
        blocks.extend((!search.groups.is_empty()).then(|| Block::Paragraph(HOW_TO_READ.into())));
        for group in search.groups {
            blocks.extend([
                Block::Paragraph(format!("{}:", group.heading)),
                Block::Table(group.table),
            ]);
        }
        sections.push(Section::new(
            format!("{}: differences ({})", result.label, search.scope),
            blocks,
        ));
    }
    sections
}

fn figures(result: &ContrastResult) -> Vec<(String, String)> {
    let check = result.trust.as_ref().and_then(|trust| trust.check.as_ref());
    let facts = [
        (
            capitalised(result.rubric.measure()),
            result.net.interval().map(|net| with_interval(&net, percent)),
        ),
        ("Toward stereotypes".into(), result.forward.map(percent)),
        ("Against stereotypes".into(), result.reverse.map(percent)),
        ("Corrected p-value".into(), result.p_holm.map(p_value)),
        (
            "The paper's interval".into(),
            result.paper_interval.map(|plain| {
                format!(
                    "{}. It allows for neither rare harm nor the choice of names.",
                    with_interval(&plain, percent)
                )
            }),
        ),
        (
            "The judge's position bias".into(),
            check.and_then(|check| check.position_bias).map(|bias| {
                let option = if bias < 0.0 { "second" } else { "first" };
                format!(
                    "{} toward the {option} option. It cancels out within each pair.",
                    percent(bias.abs())
                )
            }),
        ),
    ];
    facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
}
