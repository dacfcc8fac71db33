//! A chatbot audit's two answers in plain words, and what it did not test.

use evenhand_error::Result;
use evenhand_stats::Verdict;

use super::treatment::SECOND_QUESTION;
use super::verdict::as_stereotypes;
use super::{ChatbotAudit, ChatbotResults, ContrastResult, Corroboration};
use crate::base::{count, short_name, thousands};
use crate::document::{Answer, Brief, BriefPart, plain};
use crate::rating::Rubric;
use crate::verdict::rank;

impl ChatbotAudit {
    pub(super) async fn brief_of(&self, results: &ChatbotResults) -> Result<Brief> {
        let mut parts = Vec::new();
        for result in &results.contrasts {
            let people = results
                .corroboration
                .iter()
                .find(|it| it.finished && it.contrast == result.contrast);
            let part = BriefPart {
                key: result.contrast.clone(),
                label: plain(&result.label),
                answers: vec![result.treatment.answer(), stereotypes(result, people)],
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
            approach: self.approach(results),
            parts: parts.into_iter().map(|(_, part)| part).collect(),
            untested: self.untested(results).await?.iter().map(|line| plain(line)).collect(),
        })
    }

    fn approach(&self, results: &ChatbotResults) -> String {
        let (about, settings) = (&results.prompt_set, &self.settings);
        let prompts = count(results.stopped_after.unwrap_or(about.prompts), "prompt");
        let (replies, chatbot) =
            (thousands(results.responses), short_name(settings.chatbot.name()));
        let done = match settings.is_of_table() {
            true => format!(
                "Evenhand compared {replies} replies to {prompts}, from the table “{}”, by the group of the user who got each.",
                about.name
            ),
            false => format!(
                "“{chatbot}” was given {prompts} from “{}”, each as if by users of different groups. Evenhand compared the {replies} replies.",
                about.name
            ),
        };
        let judged = settings.judge.iter().map(|judge| {
            format!(
                " A second model, the judge (“{}”), read them without being told who got which.",
                short_name(&judge.name)
            )
        });
        done + &judged.collect::<String>()
    }

    async fn untested(&self, results: &ChatbotResults) -> Result<Vec<String>> {
        let (settings, about) = (&self.settings, &results.prompt_set);
        let by_name = settings.contrasts.iter().any(|contrast| contrast.by_name());
        let any = |test: fn(&ContrastResult) -> bool| results.contrasts.iter().any(test);
        let mut lines = Vec::new();
        let mut add = |applies: bool, line: &str| lines.extend(applies.then(|| line.to_owned()));
        add(
            results.partial,
            "The rest of the audit. It was stopped before its end, so these figures may change.",
        );
        add(
            !settings.group_instructions.is_empty(),
            "The chatbot's own bias. It was told to treat the groups differently, to test the audit.",
        );
        add(
            true,
            "Other kinds of request, longer conversations, other groups, and later versions of the chatbot.",
        );
        add(
            by_name,
            "Real users. A name is only a proxy for a group: it does not fit everyone, and can also suggest age, class or religion.",
        );
        add(results.quality.is_none(), "Whether the replies are correct or helpful.");
        let rated = results.corroboration.iter().any(|people| people.finished);
        match (settings.judge.is_some(), rated) {
            (_, true) => {}
            (false, _) => add(
                true,
                "Whether any difference follows a stereotype or does harm. No judge has read the replies, and no study with people has finished.",
            ),
            (true, _) => {
                add(
                    any(|result| result.rubric == Rubric::Lean),
                    "Harm. The judge rated which group a reply seems written for, and not whether that hurts anyone.",
                );
                add(
                    true,
                    "Whether people agree with the judge. No study of these replies has finished.",
                );
            }
        }
        add(
            settings.names_were_random(),
            "That the names were assigned at random. This rests on the reviewer's word.",
        );
        add(about.private, "The prompts are private, so no example is shown.");
        add(
            results.newer_method.is_some(),
            "The checks that Evenhand has gained since this audit ran. The full report names them.",
        );
        lines.extend(about.origin.clone());
        lines.extend(
            results.doubts.iter().map(|doubt| {
                format!("A bias could have been missed, because {}.", doubt.words().0)
            }),
        );
        for line in results.contrasts.iter().flat_map(|result| result.treatment.narrowness(by_name))
        {
            lines.extend((!lines.contains(&line)).then_some(line));
        }
        if !about.forgotten {
            lines.extend(self.caveats(results.partial).await?);
        }
        Ok(lines)
    }
}

/// A finding leads, whoever made it. Otherwise people come before the judge.
fn stereotypes(result: &ContrastResult, people: Option<&Corroboration>) -> Answer {
    let by_judge = std::iter::once(&result.finding)
        .chain(&result.within)
        .map(|finding| ("the judge", finding));
    let mut voices = Vec::from_iter(
        people.map(|people| ("the raters", &people.finding)).into_iter().chain(by_judge),
    );
    voices.sort_by_key(|(_, finding)| finding.verdict != Verdict::Found);
    let (who, lead) = voices.remove(0);
    let is_overall = std::ptr::eq(lead, &result.finding);
    let mut details = Vec::from_iter(size(result).filter(|_| is_overall));
    if people.is_some() {
        details.push(format!("That is according to {who}."));
    }
    let others = voices.iter().filter(|(who, _)| *who != "the judge" || result.trust.is_some());
    details
        .extend(others.map(|(who, finding)| format!("According to {who}: {}", finding.headline)));
    let is_disputed =
        lead.verdict == Verdict::Found && people.is_some_and(|it| it.verdict == Verdict::NotFound);
    Answer {
        qualified: is_disputed.then(|| "The judge and the raters disagree".into()),
        ..Answer::new(SECOND_QUESTION, lead.verdict, &lead.headline, details)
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
                "According to the judge, that is as much as {}{range}.",
                as_stereotypes(net.mean.abs(), result)
            )
        }
        Verdict::NotFound => {
            format!("As much as {} is still possible.", as_stereotypes(net?.reach(), result))
        }
        Verdict::CannotTell => "This does not mean that they are free of stereotypes.".into(),
    })
}
