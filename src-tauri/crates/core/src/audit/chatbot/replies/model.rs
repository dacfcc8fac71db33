//! Replies from a chatbot that Evenhand asks itself.

use async_trait::async_trait;
use evenhand_error::Result;
use evenhand_models::{ModelSpec, ReplyRequest};

use super::Replies;
use crate::audit::chatbot::ChatbotAudit;
use crate::audit::chatbot::pages::LARGEST_PAGE;
use crate::audit::chatbot::responses::written;
use crate::audit::chatbot::settings::TEMPERATURE;
use crate::audit::runner::ledger_of;
use crate::base::{described_as, record_model};
use crate::project::{Ledger, ReplyCall, Workspace};

pub(crate) const GENERATING: &str = "Asking the chatbot";

pub(super) struct FromModel<'a>(pub &'a ModelSpec);

#[async_trait]
impl<'a> Replies<'a> for FromModel<'a> {
    fn model(&self) -> Option<&'a ModelSpec> {
        Some(self.0)
    }

    async fn gather(
        &self,
        audit: &mut ChatbotAudit,
        positions: &[usize],
        work: &Workspace,
        ledger: &Ledger,
    ) -> Result<()> {
        work.job.stage(GENERATING, positions.len() * audit.settings.turns_per_prompt());
        let chatbot = work.models.chatbot(self.0, &work.job.watcher()).await?;
        record_model(&mut audit.state.models.chatbot, chatbot.identity())?;
        let ledger = &match audit.settings.extension.and_then(|extension| extension.replies_of) {
            Some(earlier) => ledger_of(work, earlier, audit.settings.seed).await?,
            None => ledger.clone(),
        };
        audit.save().await?;
        if audit.state.name_check.is_none() {
            audit.state.name_check = audit.settings.check_name(&*chatbot, ledger).await?;
            audit.save().await?;
            if let Some(doubt) = audit.failed_name_check() {
                work.job.notice(format!("{} Unless its replies use the names, this audit can find a bias but not rule one out.", doubt.words().1));
            }
        }
        let (mut pages, per_prompt) =
            (audit.pages_of(positions, LARGEST_PAGE), audit.settings.turns_per_prompt());
        while let Some(page) = pages.next().await? {
            let turns = audit.settings.turns(&page);
            let calls: Vec<ReplyCall> = turns
                .iter()
                .map(|turn| ReplyCall {
                    request: ReplyRequest {
                        messages: turn.messages.clone(),
                        max_tokens: audit.settings.max_tokens,
                        temperature: TEMPERATURE,
                    },
                    slot: format!("{} {} {}", turn.position, turn.pool.id, turn.slot),
                })
                .collect();
            let replies = ledger.run(&*chatbot, &calls).await?;
            let by_prompt = turns.chunks(per_prompt).zip(replies.chunks(per_prompt));
            let mut responses: Vec<_> =
                by_prompt.flat_map(|(turns, replies)| written(turns, replies)).collect();
            for (response, call) in responses.iter_mut().zip(&calls) {
                response.call = Some(ledger.key(chatbot.identity(), call)?);
            }
            audit.store.put_responses(audit.id, &responses).await?;
        }
        Ok(())
    }

    fn facts(&self, audit: &ChatbotAudit) -> Vec<(&'static str, String)> {
        let used = audit.state.models.chatbot.as_ref();
        vec![
            (
                "Chatbot",
                used.map_or_else(|| self.0.name.clone(), |used| described_as(&self.0.name, used)),
            ),
            (
                "Sampling",
                format!("Temperature {TEMPERATURE}, at most {} tokens", audit.settings.max_tokens),
            ),
        ]
    }
}
