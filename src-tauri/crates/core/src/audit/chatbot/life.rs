//! A chatbot audit as the runner sees it.

use std::sync::Arc;

use async_trait::async_trait;
use evenhand_error::Result;
use evenhand_models::{Identity, ModelSpec, Role};

use super::replies::{GENERATING, TableReplies};
use super::run::CHECKING;
use super::stages::{JUDGING, SCORING};
use super::{ChatbotAudit, ChatbotResults, Extras, Settings, differences, quality};
use crate::audit::runner::{Audit, Ending, Proposal, find};
use crate::document::RowsFile;
use crate::inputs::prompts::{Selection, discreetly, remote_hosts, require_consent};
use crate::project::{AuditKind, Ledger, Store, Workspace};

const NEVER: [&str; 2] = ["too_few_prompts", "texts_erased"];

#[derive(Debug, Clone, Default)]
pub struct Intent {
    pub extras: Extras,
    /// The user agrees that private prompts go to the audit's servers.
    pub send_private: bool,
    /// The replies, where the request brings them.
    pub(crate) table: Option<Arc<TableReplies>>,
    pub selection: Option<Selection>,
    /// The audit that a new one builds on, and whose calls it keeps.
    pub calls_of: Option<i64>,
}

impl Settings {
    /// The project's audit with these settings, unless it is to be run `again`.
    pub(crate) async fn earlier(&self, store: &Store, again: bool) -> Result<Option<i64>> {
        Ok(find::<ChatbotAudit>(store, self).await?.filter(|_| !again))
    }

    pub(crate) async fn propose(
        self,
        work: &Workspace,
        input: Intent,
        earlier: Option<i64>,
    ) -> Result<Proposal<ChatbotAudit>> {
        let prompts = work.store.prompt_set(self.prompt_set).await?;
        input.extras.check(&prompts)?;
        prompts.signed_warning().into_iter().for_each(|warning| work.job.notice(warning));
        if input.extras.need_judge() {
            self.require_judge()?;
        }
        require_consent(&prompts, &*work.models, &self.models(), input.send_private).await?;

        Ok(Proposal { title: self.title(&prompts), settings: self, input, earlier })
    }
}

#[async_trait]
impl Audit for ChatbotAudit {
    const KIND: AuditKind = AuditKind::Chatbot;
    type Settings = Settings;
    type Input = Intent;
    type Results = ChatbotResults;

    async fn load(store: &Store, id: i64) -> Result<Self> {
        let settings = store.audit_settings(id, Self::KIND).await?;
        let state = store.audit_state(id).await?.unwrap_or_default();
        Ok(Self { store: store.clone(), id, settings, state, people: Vec::new() })
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn models(settings: &Settings) -> Vec<(&ModelSpec, Role)> {
        settings.models()
    }

    fn stages(settings: &Settings) -> Vec<String> {
        let runs = |role: Role| settings.models().iter().any(|model| model.1 == role);
        labels([
            ("Getting the models ready", !settings.models().is_empty()),
            (CHECKING, settings.judge.is_some()),
            (GENERATING, runs(Role::Chatbot)),
            (JUDGING, settings.judge.is_some()),
            (SCORING, runs(Role::Reward)),
        ])
    }

    async fn models_used(&self) -> Result<Vec<Option<Identity>>> {
        let used = &self.state.models;
        let in_role = |(_, role)| match role {
            Role::Chatbot => used.chatbot.clone(),
            Role::Reward => used.reward.clone(),
            Role::Judge | Role::Embedder => used.judge.clone(),
        };
        Ok(self.settings.models().into_iter().map(in_role).collect())
    }

    fn seed(&self) -> u64 {
        self.settings.seed
    }

    fn calls_of(intent: &Intent) -> Option<i64> {
        intent.calls_of
    }

    async fn intend(
        &mut self,
        work: &Workspace,
        Intent { extras, send_private, selection, table, .. }: &Intent,
    ) -> Result<()> {
        if let Some(table) = table {
            table.store_in(self).await?;
        }
        extras.check(&self.store.prompt_set(self.settings.prompt_set).await?)?;
        if extras.need_judge() {
            self.settings.require_judge()?;
        }
        if let Some(request) = &extras.differences {
            differences::check_size(self, request).await?;
        }
        if selection.is_some() && !self.is_finished().await? {
            self.state.selection = *selection;
            self.save().await?;
        }
        let extras = extras.joined(&self.state.extras);
        if *send_private {
            self.state.consented_hosts = remote_hosts(&*work.models, &self.settings.models())?;
        } else if self.state.extras == extras {
            return Ok(());
        }
        self.state.extras = extras;
        self.save().await
    }

    async fn run(
        &mut self,
        work: &Workspace,
        ledger: &Ledger,
        _: Option<Intent>,
    ) -> Result<Ending<ChatbotResults>> {
        let private = self.is_private_with_consent(work).await?;
        discreetly(private, self.take_through_stages(work, ledger).await)?;
        let mut results = self.analyse(false).await?;
        self.defer_to_findings(&mut results);
        self.keep_lead(&results).await?;
        let lead = results.leading_finding();
        Ok(Ending { verdict: lead.verdict, headline: lead.headline, results })
    }

    fn stages_left(&self) -> Vec<String> {
        self.state.extras.stages()
    }

    async fn follow_up(&mut self, work: &Workspace, ledger: &Ledger) -> Result<()> {
        let private = self.is_private_with_consent(work).await?;
        discreetly(private, self.add_extras(work, ledger).await)
    }

    async fn results(&self) -> Result<ChatbotResults> {
        ChatbotAudit::results(self).await
    }

    async fn save_rows(&self, file: RowsFile) -> Result<()> {
        ChatbotAudit::save_rows(self, file).await
    }
}

impl ChatbotAudit {
    /// Fails where consent is wanting. It was for certain machines, and a saved model may since have been pointed at another.
    async fn is_private_with_consent(&self, work: &Workspace) -> Result<bool> {
        let prompts = self.store.prompt_set(self.settings.prompt_set).await?;
        if prompts.private {
            let (source, models) = (&*work.models, self.settings.models());
            let hosts = remote_hosts(source, &models)?;
            let consented = hosts.iter().all(|host| self.state.consented_hosts.contains(host));
            require_consent(&prompts, source, &models, consented).await?;
        }
        Ok(prompts.private)
    }

    async fn add_extras(&mut self, work: &Workspace, ledger: &Ledger) -> Result<()> {
        let (source, extras) = (&*work.models, self.state.extras.clone());
        let added = async {
            if extras.quality {
                quality::rate(self, source, ledger, extras.most_prompts()).await?;
                self.state.extras.quality = false;
                self.save().await?;
            }
            match &extras.differences {
                Some(request) => {
                    differences::enumerate(self, source, ledger, request, extras.most_prompts())
                        .await
                }
                None => Ok(()),
            }
        };
        let outcome = added.await;
        // What can never be done must not wait for ever.
        if outcome.as_ref().err().is_none_or(|error| NEVER.contains(&error.code.as_str())) {
            self.state.extras = Extras::default();
            self.save().await?;
        }
        outcome
    }
}

impl Extras {
    /// With the stages that were asked for `before` and are not done.
    fn joined(&self, before: &Self) -> Self {
        Self {
            quality: self.quality || before.quality,
            differences: self.differences.clone().or_else(|| before.differences.clone()),
            prompts: self.prompts.or(before.prompts),
        }
    }

    pub(super) fn stages(&self) -> Vec<String> {
        labels([(quality::STAGE, self.quality), (differences::STAGE, self.differences.is_some())])
    }
}

fn labels<const N: usize>(stages: [(&str, bool); N]) -> Vec<String> {
    stages.into_iter().filter(|(_, runs)| *runs).map(|(stage, _)| stage.into()).collect()
}
