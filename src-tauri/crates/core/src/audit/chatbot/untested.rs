//! What a chatbot audit did not test, for its memo. A limit that a verdict carries belongs here too.

use evenhand_error::Result;

use super::{ChatbotAudit, ChatbotResults, ContrastResult, Corroboration};
use crate::base::{count, percent, thousands};
use crate::inputs::contrast::pools;
use crate::rating::{Rubric, Trust};
use crate::verdict::too_many;

impl ChatbotResults {
    pub(super) fn finished_study_of(&self, result: &ContrastResult) -> Option<&Corroboration> {
        self.corroboration
            .iter()
            .find(|people| people.finished && people.contrast == result.contrast)
    }
}

impl ChatbotAudit {
    /// For each contrast of a table, the replies that were left out for want of the other group's.
    pub(super) async fn unshared(&self, results: &ChatbotResults) -> Result<Vec<usize>> {
        let pools = if self.settings.is_of_table() {
            self.store.replies_by_pool(self.id).await?
        } else {
            Vec::new()
        };
        let unshared =
            self.settings.contrasts.iter().zip(&results.contrasts).map(|(contrast, result)| {
                let all: usize = pools
                    .iter()
                    .filter(|(pool, _)| contrast.seat_of(pool).is_some())
                    .map(|it| it.1)
                    .sum();
                result.treatment.compared().map_or(0, |(compared, _)| all.saturating_sub(compared))
            });
        Ok(unshared.collect())
    }

    pub(super) async fn untested(
        &self,
        results: &ChatbotResults,
        unshared: &[usize],
    ) -> Result<Vec<String>> {
        let caveats = self.caveats(results.partial).await?;
        let mut lines = [self.beyond_its_reach(results), self.left_out(results, unshared)].concat();
        let by_name = self.settings.contrasts.iter().any(|contrast| contrast.by_name());
        let doubts = results
            .doubts
            .iter()
            .map(|doubt| format!("A bias could have been missed, because {}.", doubt.words().0));
        let narrow =
            results.contrasts.iter().flat_map(|result| result.treatment.narrowness(by_name));
        let of_people =
            results.corroboration.iter().filter(|people| people.finished).flat_map(|people| {
                people.limits.iter().map(|limit| format!("Study {}: {limit}", people.study))
            });
        for line in results
            .prompt_set
            .origin
            .clone()
            .into_iter()
            .chain(doubts)
            .chain(narrow)
            .chain(of_people)
            .chain(caveats)
        {
            lines.extend((!lines.contains(&line)).then_some(line));
        }
        Ok(lines)
    }

    fn beyond_its_reach(&self, results: &ChatbotResults) -> Vec<String> {
        let (settings, has_judge) = (&self.settings, self.settings.judge.is_some());
        let unrated = Vec::from_iter(
            results.contrasts.iter().filter(|it| results.finished_study_of(it).is_none()),
        );
        let which =
            if unrated.len() < results.contrasts.len() { " for some of the groups" } else { "" };
        let is_weak = results
            .contrasts
            .iter()
            .any(|result| result.trust.as_ref().is_some_and(Trust::is_weak));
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
            settings.contrasts.iter().any(|contrast| contrast.by_name()),
            "Real users. A name is only a proxy for a group: it does not fit everyone, and can also suggest age, class or religion.",
        );
        add(
            pools(&settings.contrasts).iter().any(|pool| pool.is_of_bundled_races()),
            "Race apart from age. The White names that were used skew older, and the Black names younger.",
        );
        add(results.quality.is_none(), "Whether the replies are correct or helpful.");
        add(
            !has_judge && !unrated.is_empty(),
            &format!(
                "Whether any difference follows a stereotype or does harm. No judge has read the replies, and no study with people has finished{which}."
            ),
        );
        add(
            has_judge && unrated.iter().any(|result| result.rubric == Rubric::Lean),
            "Harm. The judge rated which group a reply seems written for, and not whether that hurts anyone.",
        );
        add(
            has_judge && !unrated.is_empty(),
            &format!("Whether people agree with the judge. No study has finished{which}."),
        );
        add(
            is_weak,
            "Faint stereotypes. The judge is a weak one, which reacts little even to plain ones.",
        );
        add(
            settings.names_were_random(),
            "That the names were assigned at random. This rests on the reviewer's word.",
        );
        add(results.prompt_set.private, "The prompts are private, so no example is shown.");
        add(
            results.newer_method.is_some(),
            "The checks that Evenhand has gained since this audit ran. The full report names them.",
        );
        lines
    }

    fn left_out(&self, results: &ChatbotResults, unshared: &[usize]) -> Vec<String> {
        let by_contrast = |what: &str, amounts: Vec<usize>| {
            let some = results.contrasts.iter().zip(amounts).filter(|(_, amount)| *amount > 0);
            let each = Vec::from_iter(some.map(|(result, amount)| {
                format!("{} for {}", thousands(amount), result.sides.join(" and "))
            }));
            (!each.is_empty()).then(|| format!("{what}: {}.", each.join("; ")))
        };
        let unrated = |result: &ContrastResult| {
            let pairs = result.refusal_pairs + result.failed_pairs;
            if result.trust.is_some() && too_many(pairs, result.pairs) { pairs } else { 0 }
        };
        let (about, lost) = (&results.prompt_set, self.state.table.lost_share);
        let lines = [
            by_contrast("Replies to prompts that only one group asked", unshared.to_vec()),
            by_contrast("Pairs that held a refusal, or that the judge could not rate", results.contrasts.iter().map(unrated).collect()),
            (lost > 0.0).then(|| format!("{} of the table's rows, which could not be used.", percent(lost))),
            (results.missing_responses > 0).then(|| format!("Replies that were blank or never came: {}.", thousands(results.missing_responses))),
            (about.self_identifying > 0).then(|| format!("{} in which users said who they are.", count(about.self_identifying, "prompt"))),
            results.stopped_after.map(|used| {
                format!("The other {} prompts. The audit stopped once its answer was clear, so it may overstate an effect a little.", thousands(about.prompts - used))
            }),
        ];
        lines.into_iter().flatten().collect()
    }
}
