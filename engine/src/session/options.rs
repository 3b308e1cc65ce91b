use std::{path::PathBuf, sync::Arc};

use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::{
    Platform,
    compaction::CompactionOptions,
    id::{InputId, RequestId, SessionId},
    journal::{Durability, LeaseTiming, Priority},
    message::{ConversationMessage, UserMessageContent},
    model::GenerationParams,
    permission::Approver,
    provider::ModelSource,
    store::{CheckpointStore, HistoryObserver, Store},
    tool::{ArtifactSink, Tool, ToolboxOptions},
};

/// Only a model is needed. Without a store, everything stays in memory.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SessionOptions {
    #[serde(flatten)]
    pub source: ModelSource,
    #[serde(flatten)]
    pub toolbox: ToolboxOptions,
    pub adjudication: Option<Adjudication>,
    pub system: Option<String>,
    /// Such as `low`, `medium` or `high`.
    pub reasoning_effort: Option<String>,
    pub thinking: Thinking,
    pub generation: GenerationParams,
    /// Model calls in a turn: 200 by default.
    pub max_steps: Option<u32>,
    pub budget: Budget,
    pub compaction: CompactionOptions,
    pub checkpoints: CheckpointOptions,
    /// For a new session. By default one is made up.
    pub session_id: Option<SessionId>,
    /// Where the session is saved.
    #[serde(skip)]
    pub store: Option<Store>,
    /// Where it is loaded from. To go on saving it, give `store` too.
    #[serde(skip)]
    pub resume: Option<Resume>,
    pub initial_messages: Vec<ConversationMessage>,
    #[serde(skip)]
    pub on_history_commit: Option<Arc<dyn HistoryObserver>>,
    pub recovery: Recovery,
    pub durability: Durability,
    pub lease: LeaseTiming,
    /// Keeps what tools save, and results that are too long for the model.
    #[serde(skip)]
    pub artifacts: Option<Arc<dyn ArtifactSink>>,
    /// Closes the session.
    #[serde(skip)]
    pub signal: Option<CancellationToken>,
    /// By default, [`Platform::shared`].
    #[serde(skip)]
    pub platform: Option<Platform>,
}

#[derive(Clone)]
pub struct Resume {
    pub session_id: SessionId,
    pub store: Store,
}

/// A model that reviews the calls which would otherwise be put to the user.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Adjudication {
    /// An alias. By default, the model that the session begins with.
    pub model: Option<String>,
    pub instructions: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thinking {
    /// In tokens.
    pub budget: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Budget {
    /// For the whole session. It is checked before each model call, so the last call can pass it.
    pub max_total_tokens: Option<u64>,
    pub on_exceeded: BudgetAction,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BudgetAction {
    #[default]
    Stop,
    Warn,
}

/// By default, checkpoints are kept in the session's store, if it has a place for them.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckpointOptions {
    /// Beyond this many for a session, the oldest go.
    pub max: Option<usize>,
    pub dir: Option<PathBuf>,
    #[serde(skip)]
    pub store: Option<Arc<dyn CheckpointStore>>,
}

/// What a turn does about a non-idempotent call that a crash cut off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recovery {
    /// It tells the model that the outcome is unknown.
    #[default]
    Repair,
    /// It refuses to begin until the call is reconciled.
    Strict,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SendOptions {
    pub priority: Priority,
    /// The input is refused unless this turn is the one that is running.
    pub expected_request_id: Option<RequestId>,
    /// For a host that has given the input an id already.
    pub input_id: Option<InputId>,
    /// Kept with the message.
    pub extensions: Option<Value>,
}

/// A turn that has the session to itself, for [`Session::run`](super::Session::run).
#[derive(Clone, Default)]
pub struct TurnRequest {
    /// Without one, it continues the last run.
    pub prompt: Option<UserMessageContent>,
    pub max_steps: Option<u32>,
    /// Asked in place of the session's `ask_user`.
    pub approver: Option<Arc<dyn Approver>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct CompactOptions {
    /// What the summary should keep.
    pub instructions: Option<String>,
    /// False skips the checkpoint that otherwise comes first.
    pub checkpoint: Option<bool>,
}

/// What a surface adds to the application's options.
#[derive(Clone, Default)]
pub(crate) struct Furnishings {
    pub own_tools: Vec<Tool>,
    pub state_dirs: Vec<PathBuf>,
}
