//! Copies of the context, and what replaces it between turns.

use std::sync::Arc;

use serde::Serialize;

use super::{CompactOptions, Pending, Session, driver::Driver, inbox::Inbox};
use crate::{
    EngineError, ErrorCode, Result,
    compaction::{CompactRefusal, CompactResult, Compactor},
    event::{AgentEvent, CompactionTrigger},
    id::{ExecutionCheckpointId, SessionId},
    journal::{ContextChange, Journal, SessionState},
    platform::lock,
    store::{Checkpoint, CheckpointInfo, CheckpointStore, CheckpointTrigger, SessionSummary},
    turn::Runner,
};

pub(super) struct Checkpoints {
    pub store: Arc<dyn CheckpointStore>,
    pub max: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum RestoreResult {
    /// `checkpoint_id` is that of the context as it was just before.
    Restored {
        from_messages: usize,
        to_messages: usize,
        checkpoint_id: ExecutionCheckpointId,
    },
    Rejected {
        reason: RestoreRefusal,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RestoreRefusal {
    TurnRunning,
    StoreNotWired,
    SessionMismatch,
    CheckpointNotFound,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fork {
    pub session_id: SessionId,
    pub message_count: usize,
}

/// These need an idle session. They run in the order of the calls, and a `send` made meanwhile waits.
impl Session {
    /// Replaces the older messages with a summary, which loses detail.
    pub fn compact(&self, options: CompactOptions) -> Pending<CompactResult> {
        let model = lock(&self.driver.model).clone();
        let added = self.driver.add_chore(idle, |driver, cancel| async move {
            let compactor = Compactor::new(&driver.runner, &model, &cancel);
            let compacting = driver.runner.journal.hold(&cancel, async {
                if let Some(reason) = compactor.refusal().await {
                    return Ok(CompactResult::Rejected { reason });
                }
                let checkpoint_id =
                    match driver.checkpoints.as_ref().filter(|_| options.checkpoint != Some(false)) {
                        Some(checkpoints) => Some(
                            checkpoints
                                .take(&driver.runner, CheckpointTrigger::PreCompaction, None)
                                .await?
                                .checkpoint_id,
                        ),
                        None => None,
                    };
                compactor
                    .summarise(CompactionTrigger::Manual, options.instructions.as_deref(), checkpoint_id)
                    .await
            });
            let result = compacting.await?;
            if matches!(result, CompactResult::Compacted { .. }) {
                driver.tell_observer().await;
            }
            Ok(result)
        });
        or_while_running(added, CompactResult::Rejected { reason: CompactRefusal::TurnRunning })
    }

    pub fn checkpoint(&self, label: Option<String>) -> Pending<CheckpointInfo> {
        let added = self.driver.add_chore(idle, |driver, cancel| async move {
            driver
                .runner
                .journal
                .hold(&cancel, driver.wired()?.take(&driver.runner, CheckpointTrigger::Manual, label))
                .await
        });
        added.unwrap_or_else(|error| Pending::ready(Err(error)))
    }

    /// Puts the context back as it was. It undoes nothing that a tool has done.
    pub fn restore(&self, id: ExecutionCheckpointId) -> Pending<RestoreResult> {
        let added = self.driver.add_chore(idle, |driver, cancel| async move {
            let rejected = |reason| Ok(RestoreResult::Rejected { reason });
            let Some(checkpoints) = &driver.checkpoints else {
                return rejected(RestoreRefusal::StoreNotWired);
            };
            let Some(checkpoint) = checkpoints.store.load_checkpoint(id).await? else {
                return rejected(RestoreRefusal::CheckpointNotFound);
            };
            if checkpoint.info.session_id != driver.runner.id {
                return rejected(RestoreRefusal::SessionMismatch);
            }
            let restored =
                driver.runner.journal.hold(&cancel, checkpoints.restore(&driver.runner, checkpoint)).await?;
            driver.tell_observer().await;
            Ok(restored)
        });
        or_while_running(added, RestoreResult::Rejected { reason: RestoreRefusal::TurnRunning })
    }

    /// Makes a new session in the same store, which begins from that checkpoint.
    pub fn fork(&self, id: ExecutionCheckpointId) -> Pending<Fork> {
        let added = self.driver.add_chore(idle, |driver, _| async move {
            let Runner { journal, platform, .. } = &driver.runner;
            let missing = || {
                EngineError::new(
                    ErrorCode::CheckpointNotFound,
                    format!("This session has no checkpoint {id}"),
                )
            };
            let Checkpoint { messages, .. } = driver.own_checkpoint(&id).await?.ok_or_else(missing)?;
            let store = journal
                .store()
                .ok_or_else(|| EngineError::invalid_options("A fork needs a `store` to be kept in"))?;
            let fork = Fork { session_id: SessionId::generate(platform), message_count: messages.len() };
            let journal = Journal::new(
                fork.session_id.clone(),
                platform.clone(),
                Some(store.clone()),
                Default::default(),
                Default::default(),
            );
            let summary = SessionSummary::new(fork.session_id.clone(), platform.now_ms());
            journal.create(summary, SessionState { messages, ..Default::default() }).await.map(|()| fork)
        });
        added.unwrap_or_else(|error| Pending::ready(Err(error)))
    }

    /// The oldest first.
    pub async fn list_checkpoints(&self) -> Result<Vec<CheckpointInfo>> {
        self.driver.wired()?.list(self.id()).await
    }

    /// One that is gone already, or is another session's, is no error and is left alone.
    pub async fn delete_checkpoint(&self, id: ExecutionCheckpointId) -> Result<()> {
        lock(&self.driver.inbox).check_open()?;
        match self.driver.own_checkpoint(&id).await? {
            Some(_) => self.driver.wired()?.store.delete_checkpoint(id).await,
            None => Ok(()),
        }
    }
}

impl Driver {
    fn wired(&self) -> Result<&Checkpoints> {
        let message = "This session has nowhere to keep checkpoints: give `store`, `checkpoints.dir` or `checkpoints.store`";
        self.checkpoints.as_ref().ok_or_else(|| EngineError::new(ErrorCode::CheckpointsNotWired, message))
    }

    async fn own_checkpoint(&self, id: &ExecutionCheckpointId) -> Result<Option<Checkpoint>> {
        Ok(self
            .wired()?
            .store
            .load_checkpoint(id.clone())
            .await?
            .filter(|found| found.info.session_id == self.runner.id))
    }
}

impl Checkpoints {
    async fn list(&self, session_id: &SessionId) -> Result<Vec<CheckpointInfo>> {
        let mut all = self.store.list_checkpoints(session_id.clone()).await?;
        all.sort_unstable_by(|one, other| one.checkpoint_id.cmp(&other.checkpoint_id));
        Ok(all)
    }

    async fn take(
        &self,
        runner: &Runner,
        trigger: CheckpointTrigger,
        label: Option<String>,
    ) -> Result<CheckpointInfo> {
        let messages = runner.journal.read(|state| state.messages.clone());
        let info = CheckpointInfo {
            checkpoint_id: ExecutionCheckpointId::generate(&runner.platform),
            session_id: runner.id.clone(),
            trigger,
            label,
            message_count: messages.len(),
            created_at: runner.platform.now_ms(),
        };
        self.store.save_checkpoint(Checkpoint { info: info.clone(), messages }).await?;
        if let Some(max) = self.max {
            let mut all = self.list(&runner.id).await?;
            all.truncate(all.len().saturating_sub(max));
            for oldest in all {
                self.store.delete_checkpoint(oldest.checkpoint_id).await?;
            }
        }
        runner.events.emit(AgentEvent::SessionCheckpointed {
            checkpoint_id: info.checkpoint_id.clone(),
            label: info.label.clone(),
        });
        Ok(info)
    }

    async fn restore(
        &self,
        runner: &Runner,
        Checkpoint { info, messages }: Checkpoint,
    ) -> Result<RestoreResult> {
        let before = self.take(runner, CheckpointTrigger::PreRestore, None).await?;
        let (from_messages, to_messages) = (before.message_count, messages.len());
        let replaced = runner.journal.replace_context(ContextChange::Restore, messages, |projection| {
            (
                projection.open_turn,
                projection.open_calls,
                projection.pending_inputs,
                projection.last_prompt,
            ) = Default::default();
        });
        replaced.await?;
        runner.events.emit(AgentEvent::SessionRestored {
            checkpoint_id: info.checkpoint_id,
            from_messages,
            to_messages,
        });
        Ok(RestoreResult::Restored { from_messages, to_messages, checkpoint_id: before.checkpoint_id })
    }
}

pub(super) fn idle(inbox: &mut Inbox) -> Result<()> {
    inbox.check_idle()
}

fn or_while_running<T>(added: Result<Pending<T>>, rejection: T) -> Pending<T> {
    added.unwrap_or_else(|error| {
        Pending::ready(if error.code == ErrorCode::TurnRunning { Ok(rejection) } else { Err(error) })
    })
}
