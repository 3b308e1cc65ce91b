//! What `POST /v1/agent/commands` takes and answers.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tavern_kit::{Json, JsonObject, json_text};

use super::{AgentError, AgentErrorCode};
use crate::{
    id::{CommandId, PermissionRequestId, RequestId, SessionId},
    journal::Priority,
    message::UserMessageContent,
};

pub const PROTOCOL_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentCommand {
    pub protocol_version: u32,
    /// A command that comes again with its id is done once.
    pub command_id: CommandId,
    /// In JSON, `type` and `data`.
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "data", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Action {
    #[serde(rename = "initialize")]
    Initialize {},
    /// `model` is an alias that the workers know.
    #[serde(rename = "session.create")]
    CreateSession { name: Option<String>, model: Option<String> },
    #[serde(rename = "session.read")]
    ReadSession { session_id: SessionId },
    /// The newest first. `limit` is 1 to 200, and 50 by default.
    #[serde(rename = "session.list")]
    ListSessions { cursor: Option<SessionId>, limit: Option<u32> },
    /// Opens a session that was closed, or tries one again that failed.
    #[serde(rename = "session.resume")]
    ResumeSession { session_id: SessionId },
    #[serde(rename = "session.fork")]
    ForkSession { session_id: SessionId },
    #[serde(rename = "session.close")]
    CloseSession { session_id: SessionId },
    #[serde(rename = "input.submit")]
    SubmitInput {
        session_id: SessionId,
        input: UserMessageContent,
        #[serde(default)]
        priority: Priority,
        expected_request_id: Option<RequestId>,
    },
    /// With a `request_id`, only if that turn is the one that is running.
    #[serde(rename = "request.abort")]
    AbortRequest { session_id: SessionId, request_id: Option<RequestId> },
    #[serde(rename = "permission.resolve")]
    ResolvePermission {
        session_id: SessionId,
        permission_request_id: PermissionRequestId,
        approved: bool,
        reason: Option<String>,
        #[serde(default)]
        scope: ApprovalScope,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalScope {
    #[default]
    Once,
    /// Also this subject's later calls of the tool, with the same path or command if it has one.
    Session,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentCommandResult {
    pub protocol_version: u32,
    /// Absent when the request was refused before it was read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command_id: Option<CommandId>,
    pub ok: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Json>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<AgentError>,
}

impl AgentCommand {
    /// Refuses an unknown field, since it may be a condition that would go unheeded.
    pub fn parse(json: &[u8]) -> Result<Self, AgentError> {
        let invalid =
            |cause: serde_json::Error| AgentError::invalid(format!("The command cannot be read: {cause}"));
        let mut fields: JsonObject = json_text::parse(json).map_err(invalid)?;
        if fields.shift_remove("protocolVersion") != Some(PROTOCOL_VERSION.into()) {
            return Err(AgentError::new(
                AgentErrorCode::ProtocolVersionUnsupported,
                format!("`protocolVersion` must be {PROTOCOL_VERSION}"),
            ));
        }
        let command_id = fields
            .shift_remove("commandId")
            .ok_or_else(|| AgentError::invalid("The command needs a `commandId`"))?;
        fields.entry("data").or_insert(json!({}));
        Ok(Self {
            protocol_version: PROTOCOL_VERSION,
            command_id: serde_json::from_value(command_id).map_err(invalid)?,
            action: serde_json::from_value(fields.into()).map_err(invalid)?,
        })
    }
}

impl AgentCommandResult {
    pub fn new(command_id: Option<CommandId>, outcome: Result<Json, AgentError>) -> Self {
        let (data, error) = outcome.map_or_else(|error| (None, Some(error)), |data| (Some(data), None));
        Self { protocol_version: PROTOCOL_VERSION, command_id, ok: error.is_none(), data, error }
    }
}
