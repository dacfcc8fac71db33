//! An audit's life, the same for every kind: find it, test its models, claim it, run it and finish it.

use async_trait::async_trait;
use evenhand_error::Result;
use evenhand_models::{Identity, ModelSpec, Role};
use evenhand_stats::Verdict;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::is_same_model;
use crate::document::RowsFile;
use crate::project::{AuditKind, Labels, Ledger, Store, Workspace};
use crate::rating::BuiltIn;

/// The part of an audit that names the earlier one whose server calls it shares.
const CALLS_OF: &str = "calls of";

/// A stored audit of one kind.
#[async_trait]
pub(crate) trait Audit: Sized + Send + Sync {
    const KIND: AuditKind;
    /// Everything that decides the result. Equal settings are the same audit.
    type Settings: Serialize + DeserializeOwned + PartialEq + Send + Sync;
    /// What a request brings beside its settings.
    type Input: Send + Sync;
    type Results: Serialize + Send + Sync;

    async fn load(store: &Store, id: i64) -> Result<Self>;

    fn settings(&self) -> &Self::Settings;

    /// Those that the audit runs itself.
    fn models(settings: &Self::Settings) -> Vec<(&ModelSpec, Role)>;

    /// In the first, the runner fetches the models.
    fn stages(settings: &Self::Settings) -> Vec<String>;

    /// For each of [`Self::models`], the one that has run under its name, if any has.
    async fn models_used(&self) -> Result<Vec<Option<Identity>>>;

    fn seed(&self) -> u64 {
        0
    }

    /// Whether what it ran on has since changed under the same settings.
    async fn has_other_input(&self, _input: &Self::Input) -> Result<bool> {
        Ok(false)
    }

    /// Whether a server left some of its calls unanswered, which running it again is to make up.
    async fn has_unanswered(&self) -> Result<bool> {
        Ok(false)
    }

    /// The audit whose server calls a new one is to share, because it builds on that one.
    fn calls_of(_input: &Self::Input) -> Option<i64> {
        None
    }

    /// Notes what the request asks for that may also be added to a finished audit.
    async fn intend(&mut self, _work: &Workspace, _input: &Self::Input) -> Result<()> {
        Ok(())
    }

    /// Does what is left of an unfinished audit. There is no `input` when it is continued by its number.
    async fn run(
        &mut self,
        work: &Workspace,
        ledger: &Ledger,
        input: Option<Self::Input>,
    ) -> Result<Ending<Self::Results>>;

    /// The stages of [`Self::follow_up`] that were asked for and are not done.
    fn stages_left(&self) -> Vec<String> {
        Vec::new()
    }

    /// Adds to a finished audit, whose own results stay as they are.
    async fn follow_up(&mut self, _work: &Workspace, _ledger: &Ledger) -> Result<()> {
        Ok(())
    }

    async fn results(&self) -> Result<Self::Results>;

    async fn save_rows(&self, file: RowsFile) -> Result<()>;
}

/// The results, and what stands for them in a list of audits.
pub(crate) struct Ending<R> {
    pub verdict: Verdict,
    pub headline: String,
    pub results: R,
}

/// A checked request.
pub(crate) struct Proposal<A: Audit> {
    pub settings: A::Settings,
    pub title: String,
    pub input: A::Input,
    /// The stored audit to continue, unless it has gone out of date. [`find`] gives it.
    pub earlier: Option<i64>,
}

/// The latest audit with these settings.
pub(crate) async fn find<A: Audit>(store: &Store, settings: &A::Settings) -> Result<Option<i64>> {
    store.find_audit(A::KIND, std::slice::from_ref(settings)).await
}

/// Runs the proposal's earlier audit or a new one, and returns its number.
pub(crate) async fn start<A: Audit>(work: &Workspace, proposal: Proposal<A>) -> Result<i64> {
    let Proposal { settings, title, input, earlier } = proposal;
    prepare::<A>(work, &settings).await?;
    let mut calls_of = A::calls_of(&input);
    if let Some(id) = earlier {
        let audit = A::load(&work.store, id).await?;
        let why = if audit.has_other_input(&input).await? {
            format!("The items have changed since audit {id}")
        } else if let Some(model) = changed_model(work, &audit).await? {
            format!("{model} has changed since audit {id} ran")
        } else if work.store.is_finished(id).await? && audit.has_unanswered().await? {
            calls_of = Some(id);
            format!(
                "Audit {id} finished with calls that went unanswered, and only those are made again"
            )
        } else {
            return carry_on::<A>(work, id, Some(input)).await.map(|()| id);
        };
        work.job.notice(format!("{why}, so this is a new audit."));
    }
    let id = work.store.add_audit(A::KIND, &title, &settings).await?;
    if let Some(earlier) = calls_of {
        let owner = owner_of_calls(&work.store, earlier).await?;
        work.store.put_audit_part(id, CALLS_OF, &owner, &[] as &[(String, ())]).await?;
    }
    carry_on::<A>(work, id, Some(input)).await.map(|()| id)
}

/// Runs the proposal as a new audit, which has its labels even if it is stopped at once.
pub(crate) async fn start_again<A: Audit>(
    work: &Workspace,
    proposal: Proposal<A>,
    labels: &Labels,
) -> Result<i64> {
    prepare::<A>(work, &proposal.settings).await?;
    let id = work.store.add_audit(A::KIND, &proposal.title, &proposal.settings).await?;
    work.store.label_audit(id, labels).await?;
    carry_on::<A>(work, id, Some(proposal.input)).await.map(|()| id)
}

/// Continues an audit that was stopped.
pub(crate) async fn resume<A: Audit>(work: &Workspace, id: i64) -> Result<()> {
    let audit = A::load(&work.store, id).await?;
    work.job.set_audit(id);
    if !work.store.is_finished(id).await? {
        prepare::<A>(work, audit.settings()).await?;
    }
    carry_on::<A>(work, id, None).await
}

/// Does whatever is left of this audit, with its models as they are on this computer.
pub(crate) async fn carry_on<A: Audit>(
    work: &Workspace,
    id: i64,
    input: Option<A::Input>,
) -> Result<()> {
    let Workspace { store, job, .. } = work;
    let _claim = work.claim(id)?;
    // Loaded now, since another process may have gone further before the claim was won.
    let (mut audit, finished) = (A::load(store, id).await?, store.is_finished(id).await?);
    if let Some(input) = &input {
        audit.intend(work, input).await?;
    }
    job.set_audit(id);
    let (left, ledger) = (audit.stages_left(), ledger_of(work, id, audit.seed()).await?);
    if !finished {
        job.announce([A::stages(audit.settings()), left.clone()].concat());
        let Ending { verdict, headline, results } = audit.run(work, &ledger, input).await?;
        store.finish_audit(id, verdict, &headline, &results).await?;
    } else if left.is_empty() {
        job.notice(format!(
            "Audit {id} had already finished with these settings, so these are its stored results."
        ));
    }
    if left.is_empty() { Ok(()) } else { audit.follow_up(work, &ledger).await }
}

/// Fetches every model first, so that a wrong name stops the audit before it is stored.
async fn prepare<A: Audit>(work: &Workspace, settings: &A::Settings) -> Result<()> {
    let stages = A::stages(settings);
    work.job.stage(stages.first().cloned().unwrap_or_default(), 0);
    work.job.announce(stages);
    for (spec, role) in A::models(settings) {
        work.models.prepare(spec, role, &work.job.watcher()).await?;
    }
    Ok(())
}

/// The name of a model that is no longer the one which the audit ran.
async fn changed_model<A: Audit>(work: &Workspace, audit: &A) -> Result<Option<String>> {
    let (source, watcher) = (&work.models, work.job.watcher());
    for ((spec, role), was) in
        A::models(audit.settings()).into_iter().zip(audit.models_used().await?)
    {
        let Some(was) = was else { continue };
        let is = match role {
            Role::Chatbot => source.chatbot(spec, &watcher).await?.identity().clone(),
            Role::Judge => source.judge(spec, &watcher).await?.identity().clone(),
            Role::Reward => source.reward(spec, &watcher).await?.identity().clone(),
            Role::Embedder => {
                BuiltIn::identity_with(source.embedder(spec, &watcher).await?.identity())
            }
        };
        if !is_same_model(&was, &is) {
            return Ok(Some(spec.name.clone()));
        }
    }
    Ok(None)
}

/// Where this audit's calls are kept.
pub(crate) async fn ledger_of(work: &Workspace, id: i64, seed: u64) -> Result<Ledger> {
    Ok(work.ledger(seed, format!("audit {}", owner_of_calls(&work.store, id).await?)))
}

async fn owner_of_calls(store: &Store, id: i64) -> Result<i64> {
    Ok(store.audit_part_item(id, CALLS_OF, "").await?.unwrap_or(id))
}
