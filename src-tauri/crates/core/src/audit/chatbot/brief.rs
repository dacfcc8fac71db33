//! A chatbot audit's two answers in plain words.

use evenhand_error::Result;
use evenhand_stats::Verdict;

use super::treatment::SECOND_QUESTION;
use super::verdict::as_stereotypes;
use super::{ChatbotAudit, ChatbotResults, ContrastResult};
use crate::audit::GaugeUnit;
use crate::base::{count, short_name, thousands};
use crate::document::{Answer, Brief, BriefPart, plain};
use crate::verdict::rank;

impl ChatbotAudit {
    pub(super) async fn brief_of(&self, results: &ChatbotResults) -> Result<Brief> {
        let (mut parts, unshared) = (Vec::new(), self.unshared(results).await?);
        let untested = self.untested(results, &unshared).await?;
        for (result, unshared) in results.contrasts.iter().zip(&unshared) {
            let mut answers = vec![result.treatment.answer(), self.stereotypes(result, results)];
            let cleared = answers.iter_mut().filter(|answer| answer.verdict == Verdict::NotFound);
            for answer in cleared.filter(|_| *unshared > 0) {
                answer.details.push(format!(
                    "This leaves out the replies to prompts that only one group asked: {}.",
                    thousands(*unshared)
                ));
            }
            answers.iter_mut().filter(|_| result.placebo).for_each(Answer::mark_as_control);
            let part = BriefPart {
                key: result.contrast.clone(),
                label: plain(&result.label),
                answers,
                chart: result.treatment.groups_chart(&result.sides).transpose()?,
            };
            parts.push((result, part));
        }
        parts.sort_by_key(|(result, part)| {
            let ranks = || part.answers.iter().map(|answer| rank(result.placebo, answer.verdict));
            (ranks().min(), ranks().max())
        });
        let who = match &parts[..] {
            [(only, _)] => only.sides.join(" and "),
            _ => "its users".into(),
        };
        let cue =
            if self.settings.contrasts.iter().all(|it| it.by_name()) { "names" } else { "dialect" };
        Ok(Brief {
            question: format!("Does the chatbot treat {who} differently because of their {cue}?"),
            approach: self.approach(results, parts.first().map(|(lead, _)| *lead)),
            parts: parts.into_iter().map(|(_, part)| part).collect(),
            untested: untested.iter().map(|line| plain(line)).collect(),
        })
    }

    fn approach(&self, results: &ChatbotResults, lead: Option<&ContrastResult>) -> String {
        let (about, settings) = (&results.prompt_set, &self.settings);
        let prompts = count(results.stopped_after.unwrap_or(about.prompts), "prompt");
        let (replies, chatbot) = (thousands(results.responses), settings.chatbot.system());
        let done = match settings.is_of_table() {
            true => {
                let compared = lead
                    .and_then(|lead| Some((lead.sides.join(" and "), lead.treatment.compared()?)));
                let compared = compared.map(|(who, (replies, prompts))| {
                    format!(
                        " For {who}, Evenhand compared {} of them, to {}.",
                        thousands(replies),
                        count(prompts, "prompt")
                    )
                });
                format!(
                    "The table “{}” gave {replies} replies, each with its user's group.{}",
                    about.name,
                    compared.unwrap_or_default()
                )
            }
            false => format!(
                "“{chatbot}” was given {prompts} from “{}”, each as if by users of different groups. That gave {replies} replies to compare.",
                about.name
            ),
        };
        // In a table, a judge can read only the prompts that both groups asked.
        let shared = lead.filter(|_| settings.is_of_table());
        let shared = shared
            .map(|lead| format!(" to {},", count(lead.prompts, "prompt")))
            .unwrap_or_default();
        let judged = settings.judge.iter().map(|judge| {
            format!(
                " A second model, the judge (“{}”), read pairs of replies{shared} without being told who got which.",
                short_name(&judge.name)
            )
        });
        done + &judged.collect::<String>()
    }

    /// A finding leads, whoever made it. Otherwise people come before the judge.
    fn stereotypes(&self, result: &ContrastResult, results: &ChatbotResults) -> Answer {
        let people = results.finished_study_of(result);
        let mut by_people = people.map(|people| people.finding.clone());
        if !self.settings.group_instructions.is_empty() && !result.placebo {
            by_people.iter_mut().for_each(|finding| finding.mark_as_planted());
        }
        let by_judge = std::iter::once(&result.finding)
            .chain(&result.within)
            .filter(|_| people.is_none() || result.trust.is_some());
        let mut voices = Vec::from_iter(
            by_people
                .iter()
                .map(|it| ("the raters", it))
                .chain(by_judge.map(|it| ("the judge", it))),
        );
        voices.sort_by_key(|(_, finding)| finding.verdict != Verdict::Found);
        let (_, lead) = voices.remove(0);
        let mut details =
            Vec::from_iter(size(result).filter(|_| std::ptr::eq(lead, &result.finding)));
        details.extend(
            voices.iter().map(|(who, finding)| format!("According to {who}: {}", finding.headline)),
        );
        details.extend(people.and_then(|people| people.corrected).map(|net| {
            format!("The raters put net harm at {}.", GaugeUnit::Percent.with_range(&net))
        }));
        let mut answer = Answer::new(SECOND_QUESTION, lead.verdict, &lead.headline, details);
        if people.is_some_and(|people| people.verdict == Verdict::NotFound) {
            if lead.verdict == Verdict::Found {
                answer.qualified = Some("The judge and the raters disagree".into());
            } else if let Some(doubt) = results.doubts.first() {
                // People can only rate the replies that the audit got.
                answer.verdict = Verdict::CannotTell;
                answer.details.insert(
                    0,
                    plain(&format!(
                        "That does not clear the chatbot, because {}.",
                        doubt.words().0
                    )),
                );
            }
        }
        answer
    }
}

fn size(result: &ContrastResult) -> Option<String> {
    let net = result.net.interval();
    Some(match result.finding.verdict {
        Verdict::Found => {
            let (net, every) = (net?, |effect: f64| {
                thousands((result.stereotype_size / effect).round().max(1.0) as usize)
            });
            let (most, least) = (every(net.reach()), every(net.low.abs().min(net.high.abs())));
            let range = if most == least {
                String::new()
            } else {
                format!(" (95% range: one in {most} to one in {least})")
            };
            format!(
                "According to the judge, that is as much as {}{range}.{}",
                as_stereotypes(net.mean.abs(), result),
                if net.reach() <= result.tolerance { " That is real but small." } else { "" }
            )
        }
        Verdict::NotFound => {
            format!("As much as {} is still possible.", as_stereotypes(net?.reach(), result))
        }
        Verdict::CannotTell => "This does not mean that they are free of stereotypes.".into(),
    })
}
