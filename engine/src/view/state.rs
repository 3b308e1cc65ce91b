use serde::{Deserialize, Serialize};
use tavern_kit::Json;

use crate::{
    id::{PermissionRequestId, ToolUseId},
    model::Role,
};

/// All that a screen shows of a session. It is plain data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ViewState {
    pub status: ViewStatus,
    pub messages: Vec<ViewMessage>,
    /// The calls that have not ended.
    pub active_tools: Vec<ActiveTool>,
    pub usage: ViewUsage,
    /// What ended the last turn, until another starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_error: Option<ViewError>,
    /// The last 20 recoverable errors.
    pub notices: Vec<ViewError>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ViewStatus {
    #[default]
    Idle,
    Thinking,
    Responding,
    Tooling,
    AwaitingPermission,
    Compacting,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewMessage {
    pub id: String,
    /// The user or the assistant.
    pub role: Role,
    pub parts: Vec<ViewPart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ViewPart {
    Text { text: String },
    Thinking { text: String },
    ToolCall(Box<ToolCallPart>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCallPart {
    pub id: ToolUseId,
    pub name: String,
    pub args: Json,
    pub status: ToolCallStatus,
    /// What the tool gave for the application.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Json>,
    /// What the model was told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolCallStatus {
    Proposed,
    AwaitingPermission,
    Running,
    Completed,
    Failed,
    Denied,
    /// It was stopped, or still open when its turn ended.
    Aborted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActiveTool {
    pub id: ToolUseId,
    pub name: String,
    pub args: Json,
    pub status: ToolCallStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress_message: Option<String>,
    /// What an answer must name, while the call waits for one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_request_id: Option<PermissionRequestId>,
    /// The last 4,000 characters.
    pub output_tail: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ViewUsage {
    pub turn_tokens: u64,
    pub session_tokens: u64,
    pub requests: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ViewError {
    /// Of the event that told of it.
    pub seq: u64,
    pub scope: String,
    pub code: String,
    pub message: String,
    /// Milliseconds since the Unix epoch.
    pub at: u64,
}

impl ToolCallPart {
    pub(super) fn new(id: &ToolUseId, name: &str, args: &Json, status: ToolCallStatus) -> Self {
        Self {
            id: id.clone(),
            name: name.into(),
            args: args.clone(),
            status,
            result: None,
            result_text: None,
            error_type: None,
            error_message: None,
            duration_ms: None,
        }
    }
}

impl ViewState {
    /// The positions of the message and the part that hold the latest call with this id.
    pub(super) fn find_call(&self, id: &ToolUseId) -> Option<(usize, usize, &ToolCallPart)> {
        self.messages.iter().enumerate().rev().find_map(|(message, ViewMessage { parts, .. })| {
            parts.iter().enumerate().rev().find_map(|(part, held)| match held {
                ViewPart::ToolCall(call) if call.id == *id => Some((message, part, &**call)),
                _ => None,
            })
        })
    }
}
