use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    id::{
        CompactionId, ExecutionCheckpointId, MessageId, PermissionRequestId, RequestId, SessionId, ToolUseId,
    },
    message::ConversationMessage,
    usage::TokenUsage,
};

const FORMAT_VERSION: u32 = 1;
const LONGEST_JOINED_TEXT: usize = 32 << 10;

/// What subscribers get: an event, stamped with where and when it happened. In JSON it is one flat object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionStreamEvent {
    #[serde(flatten)]
    pub event: AgentEvent,
    pub session_id: SessionId,
    /// From 1, and rising across turns.
    pub seq: u64,
    /// Milliseconds since the Unix epoch.
    pub ts: u64,
    /// The version of this format.
    pub v: u32,
    pub source: EventSource,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn_id: Option<RequestId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventSource {
    Session,
    Model,
    Tool,
    Mcp,
}

/// What happens in a session. A turn ends with exactly one of `TurnCompleted`, `TurnAborted`, and a
/// `TurnError` that is not recoverable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum AgentEvent {
    #[serde(rename = "session.created")]
    SessionCreated { model: String },
    #[serde(rename = "session.resumed")]
    SessionResumed { model: String, message_count: usize },
    /// A remote session's history, which replaces what has been shown. It comes first, and after a worker's death.
    #[serde(rename = "session.reloaded")]
    SessionReloaded { messages: Vec<ConversationMessage> },
    /// A summary is being written. `SessionCompacted` follows, or a `TurnError` whose scope is `compaction`.
    #[serde(rename = "session.compacting")]
    SessionCompacting { trigger: CompactionTrigger },
    #[serde(rename = "session.compacted")]
    SessionCompacted {
        compaction_id: CompactionId,
        trigger: CompactionTrigger,
        /// The first position that the summary replaced, and the one after the last.
        removed_range: [usize; 2],
        /// Estimates.
        tokens_before: u64,
        tokens_after: u64,
    },
    #[serde(rename = "session.checkpointed")]
    SessionCheckpointed { checkpoint_id: ExecutionCheckpointId, label: Option<String> },
    #[serde(rename = "session.restored")]
    SessionRestored { checkpoint_id: ExecutionCheckpointId, from_messages: usize, to_messages: usize },
    #[serde(rename = "session.ended")]
    SessionEnded,
    /// Stands for the oldest events, which this subscriber was too late or too slow for.
    #[serde(rename = "session.events_dropped")]
    EventsDropped { count: u64 },

    #[serde(rename = "turn.started")]
    TurnStarted { model: String },
    #[serde(rename = "turn.completed")]
    TurnCompleted { reason: CompletionReason, text: String, steps: u32, usage: TokenUsage },
    #[serde(rename = "turn.aborted")]
    TurnAborted,
    /// With `recoverable`, this is a notice and the turn goes on.
    #[serde(rename = "turn.error")]
    TurnError {
        /// Such as `model`, `store`, `compaction`, `budget` or `callback`.
        scope: String,
        code: String,
        message: String,
        recoverable: bool,
    },

    /// `index` counts the blocks of one message, from 0.
    #[serde(rename = "msg.block.start")]
    BlockStart { message_id: MessageId, index: u32, kind: BlockKind },
    #[serde(rename = "msg.block.end")]
    BlockEnd { message_id: MessageId, index: u32, kind: BlockKind },
    /// More of the open block.
    #[serde(rename = "msg.text.delta")]
    TextDelta { text: String },
    #[serde(rename = "msg.thinking.delta")]
    ThinkingDelta { text: String },

    #[serde(rename = "tool.proposed")]
    ToolProposed { message_id: MessageId, id: ToolUseId, name: String, args: Value },
    #[serde(rename = "tool.permission.requested")]
    PermissionRequested {
        permission_request_id: PermissionRequestId,
        id: ToolUseId,
        name: String,
        args: Value,
    },
    #[serde(rename = "tool.permission.decided")]
    PermissionDecided {
        /// Absent when nobody was asked.
        permission_request_id: Option<PermissionRequestId>,
        id: ToolUseId,
        name: String,
        decision: PermissionDecision,
        /// Who decided, such as `rule`, `mode`, `user`, `hook` or `adjudicator`. In JSON it is `decidedBy`,
        /// since `source` is the envelope's.
        decided_by: String,
        reason: Option<String>,
    },
    /// `args` are those that it runs with.
    #[serde(rename = "tool.started")]
    ToolStarted { id: ToolUseId, name: String, args: Value },
    #[serde(rename = "tool.progress")]
    ToolProgress { id: ToolUseId, message: String },
    #[serde(rename = "tool.output.delta")]
    ToolOutputDelta { id: ToolUseId, text: String },
    #[serde(rename = "tool.completed")]
    ToolCompleted {
        id: ToolUseId,
        name: String,
        /// What the model is told.
        result_text: String,
        /// What the tool gave for the host.
        result: Option<Value>,
        duration_ms: u64,
    },
    #[serde(rename = "tool.failed")]
    ToolFailed {
        id: ToolUseId,
        name: String,
        /// Such as `invalid_args`, `denied`, `timeout` or `aborted`.
        error_type: String,
        error_message: String,
        duration_ms: u64,
    },

    /// Follows every model call. `requests` counts those of the session.
    #[serde(rename = "cost.usage.updated")]
    UsageUpdated { usage: TokenUsage, turn_tokens: u64, session_tokens: u64, requests: u64 },

    #[serde(rename = "mcp.connected")]
    McpConnected { server: String },
    #[serde(rename = "mcp.connect_failed")]
    McpConnectFailed { server: String, message: String },
    #[serde(rename = "mcp.discovered")]
    McpDiscovered { server: String, tools: Vec<String> },
    #[serde(rename = "mcp.closed")]
    McpClosed { server: String },

    /// A type from a newer engine.
    #[serde(other, rename = "unknown")]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockKind {
    Text,
    Thinking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PermissionDecision {
    Allow,
    Deny,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CompletionReason {
    Done,
    MaxSteps,
    BudgetExceeded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CompactionTrigger {
    Manual,
    /// The context came near the model's window.
    Auto,
    /// The provider refused a request as too long.
    Overflow,
}

impl SessionStreamEvent {
    pub fn new(event: AgentEvent, session_id: SessionId, seq: u64, ts: u64) -> Self {
        Self { source: event.source(), event, session_id, seq, ts, v: FORMAT_VERSION, turn_id: None }
    }

    /// Takes in the next event if both are deltas of one kind, unless this one has grown long.
    pub fn absorb(&mut self, next: &Self) -> bool {
        use AgentEvent::{TextDelta, ThinkingDelta};
        match (&mut self.event, &next.event) {
            (TextDelta { text }, TextDelta { text: more })
            | (ThinkingDelta { text }, ThinkingDelta { text: more })
                if text.len() < LONGEST_JOINED_TEXT =>
            {
                text.push_str(more);
                self.seq = next.seq;
                true
            }
            _ => false,
        }
    }

    /// Without a failure's own words, which can name the host's addresses, files and accounts.
    pub fn for_remote_clients(mut self) -> Self {
        match &mut self.event {
            AgentEvent::TurnError { scope, code, message, .. }
                if scope != "budget" && code != "hook_blocked" =>
            {
                *message = format!("The server reports {code} ({scope})");
            }
            AgentEvent::McpConnectFailed { server, message } => {
                *message = format!("The MCP server {server} could not be reached");
            }
            _ => {}
        }
        self
    }
}

impl AgentEvent {
    /// A recoverable error.
    pub fn notice(scope: &str, code: impl ToString, message: impl Into<String>) -> Self {
        Self::TurnError {
            scope: scope.into(),
            code: code.to_string(),
            message: message.into(),
            recoverable: true,
        }
    }

    pub fn ends_turn(&self) -> bool {
        matches!(
            self,
            Self::TurnCompleted { .. } | Self::TurnAborted | Self::TurnError { recoverable: false, .. }
        )
    }

    fn source(&self) -> EventSource {
        use AgentEvent::*;
        match self {
            BlockStart { .. }
            | BlockEnd { .. }
            | TextDelta { .. }
            | ThinkingDelta { .. }
            | UsageUpdated { .. } => EventSource::Model,
            ToolProposed { .. }
            | PermissionRequested { .. }
            | PermissionDecided { .. }
            | ToolStarted { .. }
            | ToolProgress { .. }
            | ToolOutputDelta { .. }
            | ToolCompleted { .. }
            | ToolFailed { .. } => EventSource::Tool,
            McpConnected { .. } | McpConnectFailed { .. } | McpDiscovered { .. } | McpClosed { .. } => {
                EventSource::Mcp
            }
            _ => EventSource::Session,
        }
    }
}
