//! The runs of one process, by address and by id.

use std::{
    collections::{HashMap, hash_map::Entry},
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::json;
use tavern_kit::{Json, Timer, portable::BoxFuture};

use super::{PublicError, Run, RunEvents, RunItemKind};
use crate::{
    EngineError, ErrorCode, Platform, Result,
    conversation::{ConversationEngine, TurnOptions, TurnResult},
    id::{ExecutionId, SessionId},
    message::UserMessageContent,
    platform::lock,
};

/// Makes the `result` item. It is awaited first, so it can save the result, and its failure fails the run.
pub type ResultProjection = Arc<dyn Fn(TurnResult) -> BoxFuture<'static, Result<Json>> + Send + Sync>;

/// Makes the `error` item.
pub type ErrorProjection = Arc<dyn Fn(EngineError) -> BoxFuture<'static, PublicError> + Send + Sync>;

/// Where at most one run is at a time. A run's id is found only together with its address.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunAddress {
    /// The host's own, such as an account.
    pub scope_id: String,
    pub session_id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ReplayOptions {
    pub max_events_per_run: usize,
    /// How long a run that has ended can still be replayed.
    pub retention_ms: u64,
}

impl Default for ReplayOptions {
    fn default() -> Self {
        Self { max_events_per_run: 512, retention_ms: 300_000 }
    }
}

#[derive(Clone)]
pub struct RunRequest {
    pub address: RunAddress,
    pub engine: ConversationEngine,
    pub session_id: SessionId,
    /// Without one, it continues the session's last turn.
    pub prompt: Option<UserMessageContent>,
    /// Unless its host has an approver, approvals wait for [`Run::resolve_approval`].
    pub turn: TurnOptions,
    /// By default: the outcome, the reply, and the code of any failure.
    pub project_result: Option<ResultProjection>,
    /// By default, an error that says nothing of its cause.
    pub project_error: Option<ErrorProjection>,
}

/// Make one for the process. Its clones are the same service.
#[derive(Clone)]
pub struct ConversationRunService {
    replay: ReplayOptions,
    platform: Platform,
    runs: Arc<Mutex<Runs>>,
}

#[derive(Default)]
struct Runs {
    active: HashMap<RunAddress, Run>,
    retained: HashMap<ExecutionId, Run>,
}

impl ConversationRunService {
    pub fn new(replay: ReplayOptions) -> Result<Self> {
        if replay.max_events_per_run == 0 {
            return Err(EngineError::invalid_options("`maxEventsPerRun` must be at least 1"));
        }
        Ok(Self { replay, platform: Platform::shared()?, runs: Arc::default() })
    }

    /// While another run is at the address, this is the error `run_conflict`.
    pub fn start(&self, request: RunRequest) -> Result<Run> {
        let run = Run::new(request.address.clone(), self.platform.clone(), self.replay.max_events_per_run);
        let runs = &mut *lock(&self.runs);
        match runs.active.entry(request.address.clone()) {
            Entry::Vacant(place) => place.insert(run.clone()),
            Entry::Occupied(other) => {
                return Err(EngineError::new(
                    ErrorCode::RunConflict,
                    format!("The run {} is still at this address", other.get().id()),
                ));
            }
        };
        runs.retained.insert(run.id().clone(), run.clone());
        self.platform.spawn(self.clone().conduct(run.clone(), request));
        Ok(run)
    }

    pub fn active_run(&self, address: &RunAddress) -> Option<Run> {
        lock(&self.runs).active.get(address).cloned()
    }

    /// One that is running, or that ended within the retention time.
    pub fn retained_run(&self, address: &RunAddress, id: &ExecutionId) -> Option<Run> {
        lock(&self.runs).retained.get(id).filter(|run| run.address() == address).cloned()
    }

    /// Dropping the subscription never cancels the run.
    pub fn subscribe(&self, address: &RunAddress, id: &ExecutionId, after: u64) -> Result<RunEvents> {
        let missing =
            || EngineError::new(ErrorCode::RunNotFound, format!("There is no run {id} at this address"));
        self.retained_run(address, id).ok_or_else(missing)?.events(after)
    }

    async fn conduct(self, run: Run, mut request: RunRequest) {
        let project_error = request.project_error.take();
        let panicked = |_| Err(EngineError::new(ErrorCode::HostFailed, "A callback of the run panicked"));
        let (ending, outcome) =
            match AssertUnwindSafe(take_turn(&run, request)).catch_unwind().await.unwrap_or_else(panicked) {
                Ok((result, whole)) => (RunItemKind::Result { result }, Ok(whole)),
                Err(cause) => {
                    let projected = AssertUnwindSafe(async { Some(project_error?(cause.clone()).await) })
                        .catch_unwind()
                        .await;
                    (RunItemKind::Error { error: projected.ok().flatten().unwrap_or_default() }, Err(cause))
                }
            };
        // Whoever sees the ending can start the next run.
        lock(&self.runs).active.remove(run.address());
        run.finish(ending, outcome);
        self.platform.sleep(Duration::from_millis(self.replay.retention_ms)).await;
        lock(&self.runs).retained.remove(run.id());
    }
}

async fn take_turn(run: &Run, request: RunRequest) -> Result<(Json, TurnResult)> {
    let RunRequest { engine, session_id, prompt, mut turn, project_result, .. } = request;
    let (publisher, own_listener) = (run.clone(), turn.host.on_activity.take());
    turn.host.on_activity = Some(Arc::new(move |event| {
        publisher.publish(event);
        own_listener.iter().for_each(|listener| listener(event));
    }));
    turn.host.approver.get_or_insert_with(|| Arc::new(run.clone()));
    turn.signal = run.signal();
    let whole = engine.turns().run(&session_id, prompt, turn).await?;
    let public = match project_result.filter(|_| !run.signal().is_cancelled()) {
        Some(project) => project(whole.clone()).await?,
        None => match &whole.failure {
            Some(failure) => {
                json!({ "outcome": whole.outcome, "failure": { "source": failure.source, "code": failure.code } })
            }
            None => json!({ "outcome": whole.outcome, "summary": whole.summary }),
        },
    };
    Ok((public, whole))
}
