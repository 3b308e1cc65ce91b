//! What the commands answer with.

use serde::{Deserialize, Serialize};
use tavern_kit::Json;

use crate::{
    id::{InputId, PermissionRequestId, RequestId, SessionId, ToolUseId},
    message::ConversationMessage,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RemoteSession {
    pub session_id: SessionId,
    pub name: Option<String>,
    pub model: Option<String>,
    pub state: RouteState,
    /// The turn that is running.
    pub request_id: Option<RequestId>,
    /// Milliseconds since the Unix epoch.
    pub created_at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RouteState {
    Idle,
    /// It waits for a worker.
    Queued,
    Running,
    WaitingApproval,
    /// Its worker has handed it off, and the next one picks the turn up.
    Suspended,
    /// It is closed.
    Completed,
    /// No worker could run it. Its input is kept.
    Failed,
    /// A state from a newer server.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionSnapshot {
    pub session: RemoteSession,
    /// Those of the turns that have ended, and what users have said since.
    pub messages: Vec<ConversationMessage>,
    /// The events after it tell the rest.
    pub cursor: u64,
    pub pending_approvals: Vec<ApprovalRequest>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionList {
    pub items: Vec<RemoteSession>,
    pub next_cursor: Option<SessionId>,
}

/// Input that the server has stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InputReceipt {
    pub input_id: InputId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalRequest {
    pub permission_request_id: PermissionRequestId,
    pub id: ToolUseId,
    pub name: String,
    pub args: Json,
}
