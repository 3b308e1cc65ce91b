use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use kit::{
    Json,
    foreign::{Batches, Items, stream_object},
};
use serde::Deserialize;
use tavern_engine::event::SessionStreamEvent;

use super::mirrored;

#[derive(uniffi::Record, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentEvent {
    /// From 1, and rising across turns.
    pub seq: u64,
    /// Milliseconds since the Unix epoch.
    pub ts: u64,
    pub turn_id: Option<String>,
    #[serde(flatten)]
    pub kind: AgentEventKind,
}

#[derive(uniffi::Enum, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum AgentEventKind {
    #[serde(rename = "turn.started")]
    TurnStarted { model: String },
    #[serde(rename = "turn.completed")]
    TurnCompleted { reason: String, text: String, steps: u32 },
    #[serde(rename = "turn.aborted")]
    TurnAborted,
    /// With `recoverable`, this is a notice and the turn goes on.
    #[serde(rename = "turn.error")]
    TurnError { scope: String, code: String, message: String, recoverable: bool },
    #[serde(rename = "msg.text.delta")]
    TextDelta { text: String },
    #[serde(rename = "msg.thinking.delta")]
    ThinkingDelta { text: String },
    #[serde(rename = "tool.permission.requested")]
    PermissionRequested { permission_request_id: String, id: String, name: String, args: Json },
    #[serde(rename = "tool.started")]
    ToolStarted { id: String, name: String, args: Json },
    #[serde(rename = "tool.completed")]
    ToolCompleted { id: String, name: String, result_text: String },
    #[serde(rename = "tool.failed")]
    ToolFailed { id: String, name: String, error_type: String, error_message: String },
    #[serde(rename = "cost.usage.updated")]
    UsageUpdated { turn_tokens: u64, session_tokens: u64, requests: u64 },
    #[serde(rename = "session.ended")]
    SessionEnded,
    /// Any other, with its fields as they are in JSON.
    #[serde(untagged)]
    Other {
        #[serde(rename = "type")]
        name: String,
        #[serde(flatten)]
        fields: Json,
    },
}

stream_object! {
    /// A session's events, until it ends.
    AgentEvents(Items<AgentEvent>) -> AgentEvent
}

impl AgentEvents {
    pub(super) fn of(
        batches: impl Stream<Item = kit::Result<Vec<SessionStreamEvent>>> + Send + 'static,
    ) -> Self {
        let events = batches.map_ok(|batch| stream::iter(batch).map(mirrored)).try_flatten();
        Self(Batches::open(events.boxed().into()))
    }
}
