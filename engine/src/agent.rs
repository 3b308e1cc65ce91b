//! The shortest path from a prompt to its reply.

use std::{
    future::poll_fn,
    path::PathBuf,
    sync::{Arc, Mutex},
    task::{Poll, Waker},
};

use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use tavern_kit::portable::BoxStream;

use crate::{
    EngineError, ErrorCode, Platform, Result,
    event::{AgentEvent, Events, SessionStreamEvent},
    journal::TurnOutcome,
    message::UserMessageContent,
    platform::lock,
    provider::ModelSource,
    session::{Pending, Session, SessionOptions, ToolRecord, TurnReport, TurnRequest},
    tool::Tool,
    usage::TokenUsage,
};

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentOptions {
    #[serde(flatten)]
    pub source: ModelSource,
    #[serde(skip)]
    pub tools: Vec<Tool>,
    pub system_prompt: Option<String>,
    /// Model calls for one message.
    pub max_turns: Option<u32>,
    /// Gives the agent the read-only file tools.
    pub filesystem: Option<Filesystem>,
    /// Everything else that a session takes, except its model.
    pub advanced: SessionOptions,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filesystem {
    pub roots: Vec<PathBuf>,
    pub cwd: Option<PathBuf>,
}

/// A conversation, one message at a time.
#[derive(Clone)]
pub struct Agent {
    session: Session,
    platform: Platform,
}

/// A reply on its way. Every reading of it starts from the beginning, and it keeps its session open.
#[derive(Clone)]
pub struct AgentResponse {
    recording: Arc<Mutex<Recording>>,
    session: Session,
}

#[derive(Default)]
struct Recording {
    events: Vec<SessionStreamEvent>,
    report: Option<Result<TurnReport>>,
    readers: Vec<Waker>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PromptResult {
    pub text: String,
    pub tool_calls: Vec<ToolRecord>,
    pub usage: TokenUsage,
    pub duration_ms: u64,
    pub steps: u32,
}

/// One turn in a session of its own.
pub async fn prompt(content: impl Into<UserMessageContent>, options: AgentOptions) -> Result<PromptResult> {
    let Agent { session, platform } = Agent::create(options).await?;
    let began = platform.now_ms();
    let report = session.run(TurnRequest { prompt: Some(content.into()), ..Default::default() })?.await;
    let duration_ms = platform.now_ms().saturating_sub(began);
    session.close_async().await;
    let TurnReport { text, tool_results, usage, steps, .. } = completed(report?)?;
    Ok(PromptResult { text, tool_calls: tool_results, usage, duration_ms, steps })
}

impl Agent {
    pub async fn create(options: AgentOptions) -> Result<Self> {
        let AgentOptions { source, tools, system_prompt, max_turns, filesystem, advanced: mut session } =
            options;
        let platform = session.platform.take().map_or_else(Platform::shared, Ok)?;
        (session.source, session.platform) = (source, Some(platform.clone()));
        (session.system, session.max_steps) =
            (system_prompt.or(session.system), max_turns.or(session.max_steps));
        session.toolbox.tools.custom.extend(tools);
        if let Some(Filesystem { roots, cwd }) = filesystem {
            (session.toolbox.roots, session.toolbox.cwd) = (roots, cwd);
        }
        Ok(Self { session: Session::create(session).await?, platform })
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Fails with `turn_running` until the last response has settled.
    pub fn send(&self, content: impl Into<UserMessageContent>) -> Result<AgentResponse> {
        let events = self.session.events();
        let report = self.session.run(TurnRequest { prompt: Some(content.into()), ..Default::default() })?;
        let recording = Arc::default();
        self.platform.spawn(record(events, report, Arc::clone(&recording)));
        Ok(AgentResponse { recording, session: self.session.clone() })
    }
}

impl AgentResponse {
    /// The last reply's text. A turn that failed, was aborted or met a limit is the error `turn_failed`.
    pub async fn text(&self) -> Result<String> {
        completed(self.report().await?).map(|report| report.text)
    }

    /// What came of the turn, however it ended.
    pub async fn report(&self) -> Result<TurnReport> {
        self.until(|recording| recording.report.clone()).await
    }

    /// The text of every reply in the turn, and then the error that [`text`](Self::text) would give.
    pub fn text_stream(&self) -> BoxStream<'static, Result<String>> {
        let response = self.clone();
        let pieces = self.stream().filter_map(|event| async move {
            if let AgentEvent::TextDelta { text } = event.event { Some(Ok(text)) } else { None }
        });
        Box::pin(
            pieces.chain(
                stream::once(async move { response.text().await.err().map(Err) }).flat_map(stream::iter),
            ),
        )
    }

    pub fn stream(&self) -> BoxStream<'static, SessionStreamEvent> {
        let batches = stream::unfold((self.clone(), 0), |(response, read)| async move {
            let batch = response.events_after(read).await?;
            let read = read + batch.len();
            Some((batch, (response, read)))
        });
        Box::pin(batches.flat_map(stream::iter))
    }

    /// All that has arrived after the first `count` events, which is never nothing, or `None` at the end.
    pub async fn events_after(&self, count: usize) -> Option<Vec<SessionStreamEvent>> {
        self.until(|recording| match recording.events.get(count..).unwrap_or_default() {
            [] => recording.report.is_some().then_some(None),
            events => Some(Some(events.to_vec())),
        })
        .await
    }

    pub fn abort(&self) {
        if lock(&self.recording).report.is_none() {
            self.session.interrupt();
        }
    }

    async fn until<T>(&self, find: impl Fn(&Recording) -> Option<T>) -> T {
        poll_fn(|context| {
            let mut recording = lock(&self.recording);
            find(&recording).map_or_else(
                || {
                    recording.readers.push(context.waker().clone());
                    Poll::Pending
                },
                Poll::Ready,
            )
        })
        .await
    }
}

async fn record(events: Events, report: Pending<TurnReport>, recording: Arc<Mutex<Recording>>) {
    let update = |change: &mut dyn FnMut(&mut Recording)| {
        let mut recording = lock(&recording);
        change(&mut recording);
        recording.readers.drain(..).for_each(Waker::wake);
    };
    let report =
        events.follow(report, |mut batch| update(&mut |recording| recording.events.append(&mut batch))).await;
    update(&mut |recording| recording.report = Some(report.clone()));
}

fn completed(report: TurnReport) -> Result<TurnReport> {
    let message = match (&report.failure, report.outcome) {
        (Some(failure), _) => format!("{} ({})", failure.message, failure.code),
        (_, TurnOutcome::Done) => return Ok(report),
        (_, TurnOutcome::MaxSteps) => format!("The turn reached its limit of {} steps", report.steps),
        (_, TurnOutcome::BudgetExceeded) => "The session's token budget is spent".into(),
        (_, TurnOutcome::Interrupted | TurnOutcome::Error) => "The turn was aborted".into(),
    };
    Err(EngineError::new(ErrorCode::TurnFailed, message))
}
