//! Results and refusals as HTTP.

use axum::{
    body::{Body, Bytes},
    http::{HeaderName, StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::Stream;
use serde::Serialize;
use tavern_engine::{
    EngineError, ErrorCode,
    id::CommandId,
    remote::{AgentCommandResult, AgentError, AgentErrorCode},
};

const PRIVATE: [(HeaderName, &str); 2] =
    [(header::CACHE_CONTROL, "no-store"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];

pub(super) struct Refusal {
    pub status: StatusCode,
    pub command_id: Option<CommandId>,
    pub error: AgentError,
}

pub(super) fn json(body: &impl Serialize) -> Response {
    let body = serde_json::to_vec(body).expect("its keys are strings");
    (PRIVATE, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}

pub(super) fn event_stream(frames: impl Stream<Item = std::io::Result<Bytes>> + Send + 'static) -> Response {
    let headers = [("content-type", "text/event-stream"), ("x-accel-buffering", "no")];
    (PRIVATE, headers, Body::from_stream(frames)).into_response()
}

impl Refusal {
    pub fn no_route(message: &str) -> Self {
        Self { status: StatusCode::NOT_FOUND, ..AgentError::invalid(message).into() }
    }

    /// Also for a session of another tenant.
    pub fn no_session() -> Self {
        AgentError::new(AgentErrorCode::SessionNotFound, "There is no such session").into()
    }
}

impl From<AgentError> for Refusal {
    fn from(error: AgentError) -> Self {
        use AgentErrorCode::*;
        let status = match error.code {
            ProtocolVersionUnsupported | InvalidCommand => StatusCode::BAD_REQUEST,
            Unauthenticated => StatusCode::UNAUTHORIZED,
            Forbidden => StatusCode::FORBIDDEN,
            SessionNotFound | PermissionNotFound => StatusCode::NOT_FOUND,
            SessionConflict | CommandConflict | StaleCursor => StatusCode::CONFLICT,
            RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Overloaded => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { status, command_id: None, error }
    }
}

/// A store's own words name its address, so they go to the log alone.
impl From<EngineError> for Refusal {
    fn from(cause: EngineError) -> Self {
        tracing::warn!(%cause, "the store failed");
        match cause.code {
            ErrorCode::StoreFailed => {
                AgentError::new(AgentErrorCode::Overloaded, "The store cannot be reached").into()
            }
            code => {
                AgentError::new(AgentErrorCode::InternalError, format!("The store reports {code}")).into()
            }
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let wait =
            self.error.retry_after_ms.map(|wait| [(header::RETRY_AFTER, wait.div_ceil(1000).to_string())]);
        (self.status, wait, json(&AgentCommandResult::new(self.command_id, Err(self.error)))).into_response()
    }
}
