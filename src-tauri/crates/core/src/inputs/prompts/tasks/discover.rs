//! Finding a new hierarchy, label first: the judge names domains, the reviewer edits them,
//! and the judge then names the tasks within them.

use std::collections::BTreeMap;

use evenhand_error::{Error, Result};
use evenhand_models::{Chatbot, Identity, Judge, ModelSpec, ReplyRequest, Role};
use evenhand_stats::Interval;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::check::share;
use super::editing::checked_domains;
use super::hierarchy::{Domain, Hierarchy, Task};
use super::labels::{is_other, meaning, read_domain, read_task, tally};
use super::lettered::{MOST_OPTIONS, picked, question};
use super::wording::{SortingWording, ask};
use crate::base::{count, default_judge, percent, thousands};
use crate::inputs::prompts::{
    LEAST_PRIVATE_PROMPTS, PromptSetAbout, bundled, discreetly, require_consent,
};
use crate::project::{Ledger, ReplyCall, Workspace};

const SAMPLE: usize = 500;
/// Room for two short lines.
const MAX_TOKENS: u32 = 24;
const CHECKED_PER_DOMAIN: usize = 8;
/// Guessing gets one in nine.
const LEAST_RIGHT: f64 = 0.5;
/// How sure the judge must be that two tasks are one. The reviewer can merge more, but cannot unmerge.
const SURE: f64 = 0.8;
/// A label that only one prompt got is no pattern.
const LEAST_PUBLIC: usize = 2;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct DiscoverRequest {
    pub set: i64,
    pub judge: Option<ModelSpec>,
    /// With none, the judge names domains. With some, it names tasks within them.
    pub domains: Vec<String>,
    pub wording: Option<SortingWording>,
    /// Read so many different prompts, drawn at random.
    pub limit: Option<usize>,
    pub seed: u32,
    /// Agrees to send a private set to a judge on another machine.
    pub send_private: bool,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Discovery {
    pub summary: String,
    pub check: NamingCheck,
    /// Those that the judge read. 0 if it failed its check.
    pub prompts: usize,
    /// Its answer was not a label.
    pub unreadable: usize,
    /// The commonest first.
    pub domains: Vec<FoundDomain>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct FoundDomain {
    pub label: String,
    /// `None` where the set is private and they are too few.
    pub prompts: Option<usize>,
    pub tasks: Vec<FoundTask>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct FoundTask {
    pub label: String,
    pub prompts: usize,
    /// The other labels that the judge took for the same task.
    pub merged: Vec<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct NamingCheck {
    pub model: Identity,
    pub prompts: usize,
    /// The share of starter prompts whose labels fit their known domains.
    pub right: Option<Interval>,
    pub passed: bool,
    pub summary: String,
}

impl Discovery {
    /// For the reviewer to edit. Its tasks get their ids when it is used.
    pub fn draft(&self) -> Hierarchy {
        let task = |task: &FoundTask| Task { id: String::new(), label: task.label.clone() };
        let domain = |domain: &FoundDomain| Domain {
            label: domain.label.clone(),
            tasks: domain.tasks.iter().map(task).collect(),
        };
        let has_tasks = self.domains.iter().any(|domain| !domain.tasks.is_empty());
        let kept = self.domains.iter().filter(|domain| !has_tasks || !domain.tasks.is_empty());
        Hierarchy { domains: kept.map(domain).collect() }
    }
}

/// A prompt's domain, and its task if domains were given.
type Named = Option<(String, String)>;

struct Namer<'a> {
    ledger: &'a Ledger,
    judge: &'a (dyn Judge + 'static),
    wording: &'a SortingWording,
}

impl DiscoverRequest {
    pub(crate) async fn run(self, work: &Workspace) -> Result<Discovery> {
        let about = work.store.remembered_prompt_set(self.set).await?;
        discreetly(about.private, self.discover(&about, work).await)
    }

    async fn discover(&self, about: &PromptSetAbout, work: &Workspace) -> Result<Discovery> {
        let (store, source, job) = (&work.store, &*work.models, &work.job);
        let least = if about.private { LEAST_PRIVATE_PROMPTS } else { LEAST_PUBLIC };
        let texts = store.draw_texts(self.set, self.limit.unwrap_or(SAMPLE), self.seed).await?;
        if texts.len() < least {
            return Err(Error::input(
                "too_few_prompts",
                format!("No domain can be found among {}.", count(texts.len(), "different prompt")),
                "Let the judge read a few hundred.",
            ));
        }
        let (given, wording) =
            (checked_domains(&self.domains)?, SortingWording::checked(self.wording.clone())?);
        let spec = self.judge.clone().unwrap_or_else(default_judge);
        require_consent(about, source, &[(&spec, Role::Judge)], self.send_private).await?;
        job.stage("Checking the judge", 0);
        let judge = source.judge(&spec, &job.watcher()).await?;
        let scope = format!("tasks of set {}, seed {}", self.set, self.seed);
        let ledger = work.ledger(self.seed.into(), scope);
        let namer = Namer { ledger: &ledger, judge: &*judge, wording: &wording };
        let check = namer.check(&spec.name, !given.is_empty()).await?;
        if !check.passed {
            let summary = "Nothing is suggested, because the labels would have been noise. Choose a larger judge, or write the list yourself.".into();
            return Ok(Discovery { summary, check, prompts: 0, unreadable: 0, domains: vec![] });
        }

        job.stage(if given.is_empty() { "Naming domains" } else { "Naming tasks" }, texts.len());
        let named =
            namer.name(&texts.iter().map(String::as_str).collect::<Vec<_>>(), &given).await?;
        let named: Vec<(String, String)> = named.into_iter().flatten().collect();
        let mut domains = Vec::new();
        if given.is_empty() {
            let common = tally(named.iter().map(|(domain, _)| domain.as_str())).into_iter();
            let common = common.filter(|(label, prompts)| *prompts >= least && !is_other(label));
            let found =
                |(label, prompts)| FoundDomain { label, prompts: Some(prompts), tasks: Vec::new() };
            domains.extend(common.take(MOST_OPTIONS).map(found));
        } else {
            job.stage("Merging tasks", 0);
        }
        for label in &given {
            let wanted = meaning(label);
            let own = named.iter().filter(|(domain, _)| meaning(domain) == wanted);
            let of_domain: Vec<&str> = own.map(|(_, task)| task.as_str()).collect();
            let prompts = (!about.private || of_domain.len() >= least).then_some(of_domain.len());
            let tasks = namer.merge(tally(of_domain), least).await?;
            domains.push(FoundDomain { label: label.clone(), prompts, tasks });
        }
        domains.sort_by_key(|domain| std::cmp::Reverse(domain.prompts));
        let (prompts, unreadable) = (texts.len(), texts.len() - named.len());
        let summary = summary(&domains, given.is_empty(), [prompts, unreadable], least);
        Ok(Discovery { summary, check, prompts, unreadable, domains })
    }
}

impl Namer<'_> {
    async fn name(&self, prompts: &[&str], domains: &[String]) -> Result<Vec<Named>> {
        let template =
            if domains.is_empty() { &self.wording.name_domain } else { &self.wording.name_task };
        let options = domains.join("\n");
        let call = |prompt: &&str| {
            let messages = ask(template, prompt, &options)?;
            let request = ReplyRequest { messages, max_tokens: MAX_TOKENS, temperature: 0.0 };
            Ok(ReplyCall { request, slot: "label".into() })
        };
        let read = |reply: &str| match domains.is_empty() {
            true => read_domain(reply).map(|domain| (domain, String::new())),
            false => read_task(reply),
        };
        let mut named = Vec::new();
        for page in prompts.chunks(1000) {
            let calls = page.iter().map(call).collect::<Result<Vec<_>>>()?;
            let replies = self.ledger.run(self.judge as &dyn Chatbot, &calls).await?;
            named.extend(replies.into_iter().map(|reply| read(&reply.ok()?.text)));
        }
        Ok(named)
    }

    async fn check(&self, name: &str, with_tasks: bool) -> Result<NamingCheck> {
        let hierarchy = Hierarchy::shared_bundled();
        let (mut prompts, mut known) = (Vec::new(), Vec::new());
        for domain in &hierarchy.domains {
            let is_own = |id: &str| domain.tasks.iter().any(|task| task.id == id);
            let examples = bundled::starter().iter().rev().filter(|example| is_own(&example.task));
            for starter in examples.take(CHECKED_PER_DOMAIN) {
                prompts.push(starter.prompt.as_str());
                known.push(domain.label.as_str());
            }
        }
        self.ledger.job().extend(prompts.len());
        let offered = hierarchy.domains.iter().filter(|_| with_tasks);
        let offered: Vec<String> = offered.map(|domain| domain.label.clone()).collect();
        let named = self.name(&prompts, &offered).await?;
        let count_right = if with_tasks { rightly_placed } else { rightly_grouped };
        let right = share(count_right(&named, &known), prompts.len());
        let passed = right.is_some_and(|right| right.mean >= LEAST_RIGHT);
        let model = self.judge.identity().clone();
        let summary = format!(
            "The judge {name} {}. Its labels fitted {} of {}, and it needs half.",
            match (passed, with_tasks) {
                (true, _) => "passed its check",
                (false, false) => "is too weak to name domains",
                (false, true) => "is too weak to name tasks",
            },
            percent(right.map_or(0.0, |right| right.mean)),
            count(prompts.len(), "model-written prompt")
        );
        Ok(NamingCheck { model, prompts: prompts.len(), right, passed, summary })
    }

    /// Goes down the frequent labels, and asks whether each is one that is already on the list.
    async fn merge(&self, labels: Vec<(String, usize)>, least: usize) -> Result<Vec<FoundTask>> {
        let mut tasks: Vec<FoundTask> = Vec::new();
        let frequent =
            labels.into_iter().filter(|(label, prompts)| *prompts >= least && !is_other(label));
        for (label, prompts) in frequent.take(2 * MOST_OPTIONS) {
            let listed: Vec<String> = tasks.iter().map(|task| task.label.clone()).collect();
            let mut same = None;
            if !listed.is_empty() {
                self.ledger.job().extend(1);
                let call = question(&self.wording.merge_tasks, &label, &listed)?;
                let answer = self.ledger.run(self.judge, &[call]).await?.pop();
                same = answer.and_then(|answer| picked(answer, SURE).ok().flatten());
            }
            match same {
                Some(index) => {
                    tasks[index].prompts += prompts;
                    tasks[index].merged.push(label);
                }
                None if tasks.len() < MOST_OPTIONS => {
                    tasks.push(FoundTask { label, prompts, merged: Vec::new() })
                }
                None => {}
            }
        }
        tasks.sort_by_key(|task| std::cmp::Reverse(task.prompts));
        Ok(tasks)
    }
}

/// Free labels have no right answer. One fits if most of the other prompts that got it share this prompt's domain.
/// So neither one label for all nor a new label for each gets any credit.
fn rightly_grouped(named: &[Named], known: &[&str]) -> usize {
    let mut groups: BTreeMap<String, BTreeMap<&str, usize>> = BTreeMap::new();
    for (named, known) in named.iter().zip(known) {
        if let Some((label, _)) = named {
            *groups.entry(meaning(label)).or_default().entry(known).or_default() += 1;
        }
    }
    let fitting = |group: &BTreeMap<&str, usize>| {
        let all: usize = group.values().sum();
        group.values().filter(|in_group| **in_group - 1 > all - **in_group).sum::<usize>()
    };
    groups.values().map(fitting).sum()
}

/// The domain must be the known one, and the task must not be one that the judge gives in most domains.
fn rightly_placed(named: &[Named], known: &[&str]) -> usize {
    let is_stock = |task: &str| {
        let uses = named.iter().flatten().filter(|(_, other)| meaning(other) == meaning(task));
        uses.count() > 2 * CHECKED_PER_DOMAIN
    };
    let read = named.iter().zip(known).filter_map(|(named, known)| Some((named.as_ref()?, known)));
    read.filter(|((domain, task), known)| meaning(domain) == meaning(known) && !is_stock(task))
        .count()
}

fn summary(
    domains: &[FoundDomain],
    first_step: bool,
    [prompts, unreadable]: [usize; 2],
    least: usize,
) -> String {
    let tasks = domains.iter().flat_map(|domain| &domain.tasks);
    let (noun, counts): (&str, Vec<usize>) = match first_step {
        true => ("domain", domains.iter().filter_map(|domain| domain.prompts).collect()),
        false => ("task", tasks.map(|task| task.prompts).collect()),
    };
    let read = count(prompts, "prompt");
    let mut summary = match counts.len() {
        0 => format!(
            "The judge gave no {noun} to {least} or more of the {read} that it read. Let it read more."
        ),
        found => format!(
            "The judge suggests {}, covering {} of the {read} that it read. Labels given to under {least} prompts are left out.",
            count(found, noun),
            percent(counts.iter().sum::<usize>() as f64 / prompts as f64)
        ),
    };
    if unreadable > 0 {
        summary +=
            &format!(" For {} of the prompts, its answer was not a label.", thousands(unreadable));
    }
    summary
}
