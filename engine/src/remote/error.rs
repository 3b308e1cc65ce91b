use std::fmt;

use serde::{Deserialize, Serialize};
use tavern_kit::{Error, ErrorKind};

/// Why a command or a stream failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentError {
    pub code: AgentErrorCode,
    pub message: String,
    /// The same command may succeed later.
    #[serde(default)]
    pub retryable: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum AgentErrorCode {
    ProtocolVersionUnsupported,
    InvalidCommand,
    Unauthenticated,
    Forbidden,
    SessionNotFound,
    SessionConflict,
    /// The command's id came before, with other content.
    CommandConflict,
    CommandInProgress,
    CommandAbandoned,
    StreamFrameTooLarge,
    RateLimited,
    Overloaded,
    /// The events after the cursor are no longer kept. Read the session again.
    StaleCursor,
    PermissionNotFound,
    /// The client's own: no agent server answered.
    Unreachable,
    #[serde(other)]
    InternalError,
}

impl AgentError {
    pub fn new(code: AgentErrorCode, message: impl Into<String>) -> Self {
        use AgentErrorCode::*;
        let retryable =
            matches!(code, CommandInProgress | RateLimited | Overloaded | Unreachable | InternalError);
        Self { code, message: message.into(), retryable, retry_after_ms: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(AgentErrorCode::InvalidCommand, message)
    }
}

/// From a request that failed, whether the server or something in front of it answered.
impl From<Error> for AgentError {
    fn from(error: Error) -> Self {
        let reported = error.code.as_deref().and_then(|code| serde_json::from_value(code.into()).ok());
        let (code, retryable) = match (error.kind, error.status) {
            (ErrorKind::InvalidInput, _) => (AgentErrorCode::InvalidCommand, false),
            (ErrorKind::Api, Some(status)) => {
                (reported.unwrap_or(AgentErrorCode::Unreachable), matches!(status, 408 | 429 | 500..))
            }
            (kind, _) => (AgentErrorCode::Unreachable, kind != ErrorKind::Decode),
        };
        let message = if reported.is_some() { error.message.clone() } else { error.to_string() };
        Self { code, message, retryable, retry_after_ms: error.retry_after_ms }
    }
}

impl fmt::Display for AgentErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for AgentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for AgentError {}
