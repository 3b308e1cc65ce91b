use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::DurableSessionProjection;
use crate::{
    event::PermissionDecision,
    id::{
        CommandId, EventId, EventSequence, InputId, PermissionRequestId, RequestId, SessionId, ToolAttemptId,
        ToolUseId,
    },
    message::{ConversationMessage, UserMessageContent},
    tool::{SideEffect, ToolResult},
    usage::TokenUsage,
};

pub const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DurableEventEnvelope {
    pub schema_version: u32,
    pub event_id: EventId,
    pub sequence: EventSequence,
    pub session_id: SessionId,
    /// In JSON, `type` and `data`.
    #[serde(flatten)]
    pub event: DurableEvent,
    /// Milliseconds since the Unix epoch.
    pub recorded_at: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command_id: Option<CommandId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_id: Option<RequestId>,
    /// The step of that turn, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "data", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum DurableEvent {
    InputAccepted(PendingInput),
    TurnStarted {
        request_id: RequestId,
        settings: TurnSettings,
    },
    /// An input joins the context, a reply schedules its calls, or a result settles one.
    MessageAdded(ConversationMessage),
    PermissionRequested {
        id: ToolUseId,
        permission_request_id: PermissionRequestId,
        args: Value,
    },
    PermissionDecided {
        id: ToolUseId,
        decision: PermissionDecision,
        decided_by: String,
    },
    ToolStarted {
        id: ToolUseId,
        tool_attempt_id: ToolAttemptId,
        args: Value,
        side_effect: SideEffect,
    },
    ToolReconciled(Reconciliation),
    /// Holds the whole state, so that a session loads from its latest one.
    ContextReplaced {
        reason: ContextChange,
        messages: Vec<ConversationMessage>,
        projection: Box<DurableSessionProjection>,
    },
    TurnEnded {
        outcome: TurnOutcome,
        usage: TokenUsage,
    },
}

/// Accepted, and not yet part of the context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PendingInput {
    pub input_id: InputId,
    pub content: UserMessageContent,
    pub priority: Priority,
    pub settings: TurnSettings,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extensions: Option<Value>,
}

/// What becomes of input that is sent during a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    /// It cancels the model call, and any tool that allows it, and then joins.
    Now,
    /// It joins before the next model call.
    #[default]
    Next,
    /// It waits for a turn of its own.
    Later,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnSettings {
    /// An alias.
    pub model: String,
    pub max_steps: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnOutcome {
    Done,
    MaxSteps,
    BudgetExceeded,
    Interrupted,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ContextChange {
    /// Initial messages, a fork, or a whole history from the host.
    Import,
    /// Long tool results became previews.
    Previews,
    Summary,
    Restore,
}

/// What the host knows of a call that a crash cut off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reconciliation {
    pub command_id: CommandId,
    pub tool_attempt_id: ToolAttemptId,
    pub outcome: ToolResult,
}

impl DurableEventEnvelope {
    /// Whether the events before this one are no longer needed to load the session.
    pub fn is_base(&self) -> bool {
        matches!(self.event, DurableEvent::ContextReplaced { .. })
    }
}
