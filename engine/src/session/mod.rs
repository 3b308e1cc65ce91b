//! A live session: send it messages, and read its events.

mod assembly;
mod checkpoints;
mod driver;
mod inbox;
mod options;

use std::sync::Arc;

#[cfg(feature = "conversation")]
pub(crate) use assembly::check;
pub use checkpoints::{Fork, RestoreRefusal, RestoreResult};
use futures_channel::oneshot;
pub use inbox::{Pending, SendReceipt, SendStatus};
pub(crate) use options::Furnishings;
pub use options::{
    Adjudication, Budget, BudgetAction, CheckpointOptions, CompactOptions, Recovery, Resume, SendOptions,
    SessionOptions, Thinking, TurnRequest,
};
use serde::Serialize;

use self::{driver::Driver, inbox::Caller};
use crate::{
    EngineError, ErrorCode, Result,
    event::Events,
    id::SessionId,
    journal::{DurableEvent, DurableSessionProjection, Entry, Reconciliation},
    message::{ConversationMessage, Provenance, UserMessageContent},
    model::{Model, Role},
    platform::{lock, unless},
    provider::ModelChoice,
    turn::{Runner, result_message},
};
pub use crate::{
    compaction::{CompactRefusal, CompactResult, CompactionOptions},
    turn::{ToolRecord, TurnFailure, TurnReport},
};

/// Clones are the same session, and dropping the last closes it. A method that is not `async` has acted by
/// the time it returns, whether or not its answer is awaited.
#[derive(Clone)]
pub struct Session {
    driver: Arc<Driver>,
    _closer: Arc<Closer>,
}

struct Closer(Arc<Driver>);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HistoryPage {
    pub messages: Vec<ConversationMessage>,
    /// Of the first message, which can be earlier than was asked for.
    pub offset: usize,
    pub total: usize,
    pub next_offset: Option<usize>,
}

impl Session {
    /// Opening a session never runs anything, whatever a crash left unfinished.
    pub async fn create(options: SessionOptions) -> Result<Self> {
        Self::furnished(options, Furnishings::default()).await
    }

    pub(crate) async fn furnished(options: SessionOptions, furnishings: Furnishings) -> Result<Self> {
        let signal = options.signal.clone();
        let driver = Arc::new(Box::pin(assembly::assemble(options, furnishings)).await?);
        match signal {
            Some(signal) if signal.is_cancelled() => driver.close(),
            Some(signal) => {
                let watcher = driver.clone();
                driver.runner.platform.spawn(async move {
                    unless(watcher.closed.cancelled(), signal.cancelled()).await;
                    watcher.close();
                });
            }
            None => {}
        }
        Ok(Self { _closer: Arc::new(Closer(driver.clone())), driver })
    }

    pub fn id(&self) -> &SessionId {
        &self.driver.runner.id
    }

    /// A new cursor. The first gets what has happened so far, and later ones start from now.
    pub fn events(&self) -> Events {
        self.driver.runner.events.subscribe()
    }

    /// Starts a turn, or joins the one that is running before its next model call.
    pub fn send(&self, content: impl Into<UserMessageContent>) -> Result<Pending<SendReceipt>> {
        self.send_with(content, SendOptions::default())
    }

    pub fn send_with(
        &self,
        content: impl Into<UserMessageContent>,
        options: SendOptions,
    ) -> Result<Pending<SendReceipt>> {
        let (answer, pending) = Pending::channel();
        let request = TurnRequest { prompt: Some(content.into()), ..Default::default() };
        self.driver.add_turn(request, options, Caller::Sender(answer)).map(|()| pending)
    }

    /// Starts a turn in an idle session, and answers when that turn is over.
    pub fn run(&self, request: TurnRequest) -> Result<Pending<TurnReport>> {
        let (answer, pending) = Pending::channel();
        self.driver.add_turn(request, SendOptions::default(), Caller::Waiter(answer)).map(|()| pending)
    }

    /// Picks up a turn that was cut off or stopped. After one that ended normally, it asks the same again.
    pub fn continue_turn(&self) -> Pending<TurnReport> {
        self.run(TurnRequest::default()).unwrap_or_else(|error| Pending::ready(Err(error)))
    }

    /// Resolves when no turn or other work is running or waiting.
    pub async fn idle(&self) {
        let (idler, idled) = oneshot::channel();
        {
            let mut inbox = lock(&self.driver.inbox);
            if !inbox.is_working {
                return;
            }
            inbox.idlers.push(idler);
        }
        let _ = idled.await;
    }

    /// Aborts the turn, or a compaction, and keeps the session.
    pub fn interrupt(&self) {
        self.driver.interrupt();
    }

    /// Aborts what is running. The events end with `session.ended`.
    pub fn close(&self) {
        self.driver.close();
    }

    /// Also waits for the store and for child processes.
    pub async fn close_async(&self) {
        self.close();
        self.idle().await;
    }

    /// From the next turn.
    pub fn set_model(&self, alias: &str) -> Result<()> {
        self.choose(self.driver.runner.models.choose(alias))
    }

    /// From the next turn.
    pub fn set_client(&self, client: Arc<dyn Model>) -> Result<()> {
        self.choose(Ok(ModelChoice::injected(client)))
    }

    /// A copy of the context.
    pub fn messages(&self) -> Vec<ConversationMessage> {
        self.driver.runner.journal.read(|state| state.messages.clone())
    }

    /// A page of the context, widened so that a tool call stays with its results.
    pub fn history(&self, offset: usize, limit: usize) -> HistoryPage {
        self.driver.runner.journal.read(|state| {
            let (all, total) = (&state.messages, state.messages.len());
            let is_boundary =
                |position: &usize| all.get(*position).is_none_or(|message| message.role != Role::Tool);
            let end = (offset.saturating_add(limit).min(total)..).find(is_boundary).unwrap_or(total);
            let offset = (0..=offset.min(total)).rfind(is_boundary).unwrap_or(0);
            HistoryPage {
                messages: all[offset..end].to_vec(),
                offset,
                total,
                next_offset: (end < total).then_some(end),
            }
        })
    }

    /// What is unfinished, such as the calls that a crash cut off, and the session's totals.
    pub fn projection(&self) -> DurableSessionProjection {
        self.driver.runner.journal.read(|state| state.projection.clone())
    }

    /// Records what came of a call that a crash cut off. The same command again does nothing.
    pub fn reconcile_tool_outcome(&self, reconciliation: Reconciliation) -> Pending<()> {
        let added = self.driver.add_chore(checkpoints::idle, |driver, cancel| async move {
            driver.runner.journal.hold(&cancel, reconcile(&driver.runner, reconciliation)).await
        });
        added.unwrap_or_else(|error| Pending::ready(Err(error)))
    }

    fn choose(&self, model: Result<ModelChoice>) -> Result<()> {
        lock(&self.driver.inbox).check_open()?;
        *lock(&self.driver.model) = model?;
        Ok(())
    }
}

impl Drop for Closer {
    fn drop(&mut self) {
        self.0.close();
    }
}

async fn reconcile(runner: &Runner, given: Reconciliation) -> Result<()> {
    let projection = runner.journal.read(|state| state.projection.clone());
    if let Some(earlier) = projection.reconciled.iter().find(|earlier| earlier.command_id == given.command_id)
    {
        let conflict = || {
            EngineError::new(
                ErrorCode::CommandConflict,
                format!("The command {} came before, with other content", given.command_id),
            )
        };
        return (*earlier == given).then_some(()).ok_or_else(conflict);
    }
    let attempt = &given.tool_attempt_id;
    let open = projection.open_calls.iter().find(|open| open.attempt() == Some(attempt));
    let open = open.ok_or_else(|| {
        EngineError::new(ErrorCode::ToolAttemptNotFound, format!("No open call has the attempt {attempt}"))
    })?;
    let result = ConversationMessage {
        provenance: Some(Provenance::Reconciled),
        ..result_message(&open.call.id, &given.outcome, &runner.platform)
    };
    let command_id = Some(given.command_id.clone());
    let events = vec![DurableEvent::ToolReconciled(given), DurableEvent::MessageAdded(result)];
    runner.journal.append(Entry { events, command_id, ..Entry::default() }).await
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engine/sessions.md")]
struct Guide;
