//! Turns that are awaited whole.

use std::{future::pending, path::PathBuf, pin::pin, sync::Arc};

use futures_util::future::{Either, select};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{Artifact, Parts, Sessions, files};
use crate::{
    EngineError, ErrorCode, Result,
    event::{AgentEvent, SessionStreamEvent},
    id::SessionId,
    journal::TurnOutcome,
    message::UserMessageContent,
    permission::Approver,
    platform::lock,
    session::{Session, ToolRecord, TurnFailure, TurnReport, TurnRequest},
    store::SessionSummary,
    usage::TokenUsage,
};

#[derive(Clone, Copy)]
pub struct Turns<'a>(pub(super) &'a Parts);

pub type Listener = Arc<dyn Fn(&SessionStreamEvent) + Send + Sync>;

/// How a turn reaches the application.
#[derive(Clone, Default)]
pub struct ConversationHost {
    /// Every event.
    pub on_activity: Option<Listener>,
    /// A summary begins, is done, or has failed.
    pub on_compaction: Option<Listener>,
    /// The events that go into the trace: all but deltas and progress.
    pub on_trace: Option<Listener>,
    pub approver: Option<Arc<dyn Approver>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TurnOptions {
    pub max_steps: Option<u32>,
    #[serde(skip)]
    pub host: ConversationHost,
    /// Interrupts the turn, as dropping its future does.
    #[serde(skip)]
    pub signal: CancellationToken,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnResult {
    pub outcome: TurnOutcome,
    /// The reply, or why there is none.
    pub summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<TurnFailure>,
    pub session: SessionSummary,
    /// JSON Lines. There is none if it could not be written.
    pub trace_file: Option<PathBuf>,
    pub artifacts: Vec<Artifact>,
    pub tool_results: Vec<ToolRecord>,
    pub usage: TokenUsage,
}

/// Interrupts a turn whose caller has gone.
struct Abandonment<'a>(Option<&'a Session>);

impl Turns<'_> {
    /// While another turn has the session, in any process, this is the error `lease_conflict`.
    pub async fn submit(
        self,
        id: &SessionId,
        prompt: impl Into<UserMessageContent>,
        options: TurnOptions,
    ) -> Result<TurnResult> {
        self.run(id, Some(prompt.into()), options).await
    }

    /// Picks up the last run. It is not the way to send a second message.
    pub async fn continue_last(self, id: &SessionId, options: TurnOptions) -> Result<TurnResult> {
        self.run(id, None, options).await
    }

    pub(crate) async fn run(
        self,
        id: &SessionId,
        prompt: Option<UserMessageContent>,
        options: TurnOptions,
    ) -> Result<TurnResult> {
        let TurnOptions { max_steps, host, signal } = options;
        let open = self.0.open(&Sessions(self.0).get(id).await?).await?;
        let events = open.session.events();
        let request = TurnRequest { prompt, max_steps, approver: host.approver.clone() };
        let report = open.session.run(request).map_err(|error| busy_as_conflict(error, id))?;

        let mut abandonment = Abandonment(Some(&open.session));
        let stopping = async {
            signal.cancelled().await;
            open.session.interrupt();
            pending::<Result<TurnReport>>().await
        };
        let mut trace = Vec::new();
        let following =
            events.follow(report, |batch| batch.iter().for_each(|event| host.hear(event, &mut trace)));
        let (Either::Left((report, _)) | Either::Right((report, _))) =
            select(pin!(stopping), pin!(following)).await;
        abandonment.0 = None;

        let TurnReport { request_id, outcome, text, usage, tool_results, failure, .. } = report?;
        let path = self.0.traces_of(id).join(format!("{request_id}.jsonl"));
        let trace_file =
            files::at(path, move |path| files::write(path, &trace).map(|()| path.to_owned())).await;
        let artifacts = std::mem::take(&mut *lock(&open.shelf.recent));
        Ok(TurnResult {
            outcome,
            summary: summary(outcome, text, failure.as_ref()),
            failure,
            session: Sessions(self.0).get(id).await?,
            trace_file: trace_file
                .inspect_err(|error| tracing::warn!(%error, "a trace was not written"))
                .ok(),
            artifacts,
            tool_results,
            usage,
        })
    }
}

impl ConversationHost {
    fn hear(&self, event: &SessionStreamEvent, trace: &mut Vec<u8>) {
        use AgentEvent::*;
        let is_traced = !matches!(
            event.event,
            TextDelta { .. } | ThinkingDelta { .. } | ToolOutputDelta { .. } | ToolProgress { .. }
        );
        let is_compaction = match &event.event {
            TurnError { scope, .. } => scope == "compaction",
            other => matches!(other, SessionCompacting { .. } | SessionCompacted { .. }),
        };
        if is_traced && serde_json::to_writer(&mut *trace, event).is_ok() {
            trace.push(b'\n');
        }
        for (listener, is_its) in
            [(&self.on_activity, true), (&self.on_compaction, is_compaction), (&self.on_trace, is_traced)]
        {
            listener.iter().filter(|_| is_its).for_each(|listener| listener(event));
        }
    }
}

impl Drop for Abandonment<'_> {
    fn drop(&mut self) {
        self.0.into_iter().for_each(Session::interrupt);
    }
}

fn busy_as_conflict(error: EngineError, id: &SessionId) -> EngineError {
    if error.code != ErrorCode::TurnRunning {
        return error;
    }
    EngineError::new(
        ErrorCode::LeaseConflict,
        format!("Session {id} is in use by another turn of this process ({})", std::process::id()),
    )
}

fn summary(outcome: TurnOutcome, text: String, failure: Option<&TurnFailure>) -> String {
    match (failure, outcome) {
        (Some(failure), _) => failure.message.clone(),
        _ if !text.trim().is_empty() => text,
        (_, TurnOutcome::MaxSteps) => "The turn reached its limit of steps.".into(),
        (_, TurnOutcome::BudgetExceeded) => "The session's token budget is spent.".into(),
        _ => "The turn was interrupted.".into(),
    }
}
