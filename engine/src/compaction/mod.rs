//! Keeps a context within its model's window: first by shortening old tool results, then by a summary.

mod cut;
mod estimate;
mod summary;

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use self::summary::Summariser;
use crate::{
    Result,
    event::{AgentEvent, CompactionTrigger},
    id::{CompactionId, ExecutionCheckpointId, MessageId},
    journal::ContextChange,
    message::{ConversationMessage, Provenance},
    model::{FailureCode, ModelError, ModelMessage, ModelToolDefinition},
    platform::unless,
    provider::ModelChoice,
    tool::HookInput,
    turn::Runner,
};

const PREVIEW_PERCENT: u64 = 60;
const SUMMARY_PERCENT: u64 = 80;
/// Every change to old messages costs the provider's prompt cache, so a smaller gain waits for more.
const WORTHWHILE_PERCENT: u64 = 5;
const USUAL_REPLY_TOKENS: u32 = 8192;
const SUMMARY_HEADING: &str = "A summary of the conversation since then, which has been shortened:\n\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CompactionOptions {
    /// When false, the context is never shortened, even on request.
    pub enabled: bool,
    /// When false, it is shortened only on request or after the provider refuses it.
    pub auto: bool,
}

impl Default for CompactionOptions {
    fn default() -> Self {
        Self { enabled: true, auto: true }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum CompactResult {
    Compacted {
        compaction_id: CompactionId,
        removed_range: [usize; 2],
        checkpoint_id: Option<ExecutionCheckpointId>,
    },
    Rejected {
        reason: CompactRefusal,
    },
    /// The history is as it was.
    Failed {
        reason: String,
        checkpoint_id: Option<ExecutionCheckpointId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CompactRefusal {
    TurnRunning,
    /// Every message is one that is kept anyway.
    EmptyHistory,
    NotConfigured,
    HookBlocked,
}

/// Serves one turn, or one request to compact. Its errors are the store's.
pub(crate) struct Compactor<'a> {
    runner: &'a Runner,
    model: &'a ModelChoice,
    cancel: &'a CancellationToken,
    /// The window less the reply's share.
    room: Option<u64>,
    /// A summary has failed, so the next waits until there is no other way.
    has_failed: bool,
}

impl<'a> Compactor<'a> {
    pub fn new(runner: &'a Runner, model: &'a ModelChoice, cancel: &'a CancellationToken) -> Self {
        let reply = runner.params_for(model).max_output_tokens;
        let room = |window: u32| window - reply.unwrap_or(USUAL_REPLY_TOKENS.min(window / 4)).min(window / 2);
        Self {
            runner,
            model,
            cancel,
            room: model.limits.context_window.map(room).map(u64::from),
            has_failed: false,
        }
    }

    /// Before each model call. The inner error is for a request that cannot be made to fit.
    pub async fn make_room(&mut self, tools: &[ModelToolDefinition]) -> Result<Result<(), ModelError>> {
        let CompactionOptions { enabled, auto } = self.runner.compaction;
        let Some(room) = self.room.filter(|_| enabled && auto) else { return Ok(Ok(())) };
        if self.size(tools) < room * PREVIEW_PERCENT / 100 {
            return Ok(Ok(()));
        }
        self.shorten_results(false, room * WORTHWHILE_PERCENT / 100).await?;
        if self.size(tools) >= if self.has_failed { room } else { room * SUMMARY_PERCENT / 100 } {
            self.has_failed = !self.summarise_unasked(CompactionTrigger::Auto).await?;
        }
        if self.size(tools) > room && !self.cancel.is_cancelled() {
            self.shorten_results(true, 1).await?;
        }
        let size = self.size(tools);
        let message = format!(
            "The request has about {size} tokens, and {} has room for {room}",
            self.model.model.name()
        );
        Ok(if size > room { Err(ModelError::new(FailureCode::ContextWindow, message)) } else { Ok(()) })
    }

    /// After the provider has refused a request as too long. False if nothing could be freed.
    pub async fn force(&mut self, tools: &[ModelToolDefinition]) -> Result<bool> {
        if !self.runner.compaction.enabled {
            return Ok(false);
        }
        // There is one retry, and nothing tells by how much the request was over.
        let (refused, known) = (self.size(tools), self.room);
        self.room = Some(known.unwrap_or(u64::MAX).min(refused / 2));
        let mut has_freed = self.summarise_unasked(CompactionTrigger::Overflow).await?;
        if Some(self.size(tools)) > self.room && !self.cancel.is_cancelled() {
            has_freed |= self.shorten_results(true, 1).await?;
        }
        self.room = known;
        Ok(has_freed)
    }

    pub async fn refusal(&self) -> Option<CompactRefusal> {
        let Runner { journal, toolbox, id, compaction, .. } = self.runner;
        if !compaction.enabled {
            return Some(CompactRefusal::NotConfigured);
        }
        let is_summary =
            |message: &ConversationMessage| message.provenance == Some(Provenance::CompactionSummary);
        if journal.read(|state| state.messages[cut::older(&state.messages, self.room)].iter().all(is_summary))
        {
            return Some(CompactRefusal::EmptyHistory);
        }
        let asked = toolbox.hooks().run(HookInput::PreCompact { session_id: id.clone() });
        unless(self.cancel.cancelled(), asked).await?.block.map(|_| CompactRefusal::HookBlocked)
    }

    /// Follows a [`refusal`](Self::refusal) that found nothing against it.
    pub async fn summarise(
        &self,
        trigger: CompactionTrigger,
        instructions: Option<&str>,
        checkpoint_id: Option<ExecutionCheckpointId>,
    ) -> Result<CompactResult> {
        let Runner { journal, events, platform, .. } = self.runner;
        events.emit(AgentEvent::SessionCompacting { trigger });
        let mut messages = journal.read(|state| state.messages.clone());
        let (older, tokens_before) = (cut::older(&messages, self.room), estimate::messages(&messages));
        let mut summariser = Summariser {
            model: &*self.model.model,
            platform,
            instructions,
            usage: Default::default(),
            requests: 0,
        };
        let work =
            summariser.summarise(&messages[older.clone()], self.room.map_or(u64::MAX, |room| room / 2));
        let written = match unless(self.cancel.cancelled(), work).await {
            Some(Ok(summary)) if estimate::text(&summary) < estimate::messages(&messages[older.clone()]) => {
                Ok(summary)
            }
            Some(Ok(_)) => Err(("no_gain", "The summary is no shorter than what it would replace".into())),
            Some(Err(error)) => Err((error.code.as_str(), error.message)),
            None => Err(("aborted", "The summary was stopped".into())),
        };
        let summary = match written {
            Ok(summary) => summary,
            Err((code, reason)) => {
                events.emit(AgentEvent::notice("compaction", code, &reason));
                return Ok(CompactResult::Failed { reason, checkpoint_id });
            }
        };

        let summary = ConversationMessage {
            id: Some(MessageId::generate(platform)),
            provenance: Some(Provenance::CompactionSummary),
            ..ModelMessage::user(format!("{SUMMARY_HEADING}{summary}")).into()
        };
        messages.splice(older.clone(), [summary]);
        let tokens_after = estimate::messages(&messages);
        let replaced = journal.replace_context(ContextChange::Summary, messages, |projection| {
            projection.usage += summariser.usage;
            projection.requests += summariser.requests;
        });
        replaced
            .await
            .inspect_err(|error| events.emit(AgentEvent::notice("compaction", error.code, &error.message)))?;
        let (compaction_id, removed_range) = (CompactionId::generate(platform), [older.start, older.end]);
        events.emit(AgentEvent::SessionCompacted {
            compaction_id: compaction_id.clone(),
            trigger,
            removed_range,
            tokens_before,
            tokens_after,
        });
        Ok(CompactResult::Compacted { compaction_id, removed_range, checkpoint_id })
    }

    async fn summarise_unasked(&self, trigger: CompactionTrigger) -> Result<bool> {
        Ok(self.refusal().await.is_none()
            && matches!(self.summarise(trigger, None, None).await?, CompactResult::Compacted { .. }))
    }

    /// In one batch, and only if they have `least_tokens` between them. Recent results are a last resort.
    async fn shorten_results(&self, recent_too: bool, least_tokens: u64) -> Result<bool> {
        let shortened = self.runner.journal.read(|state| {
            let end =
                if recent_too { state.messages.len() } else { cut::older(&state.messages, self.room).end };
            (cut::long_results(&state.messages[..end]) >= least_tokens.max(1)).then(|| {
                let mut messages = state.messages.clone();
                cut::shorten_results(&mut messages[..end]);
                messages
            })
        });
        let Some(messages) = shortened else { return Ok(false) };
        self.runner.journal.replace_context(ContextChange::Previews, messages, |_| ()).await.map(|()| true)
    }

    fn size(&self, tools: &[ModelToolDefinition]) -> u64 {
        self.runner.journal.read(|state| estimate::request(&self.runner.system, tools, state))
    }
}
