//! The engine for Kotlin and Swift. uniffi takes only types of its own, so the records here mirror the engine's, and
//! are filled from their JSON. What fails is a `TavernError`, with the engine's code as its `code`.

mod events;
mod host;
mod options;
mod remote;
mod session;
mod view;

use kit::{Error, ErrorKind};
use serde::{Serialize, de::DeserializeOwned};
use tavern_engine::{
    EngineError, ErrorCode,
    remote::{AgentError, AgentErrorCode},
};

fn mirrored<T: DeserializeOwned>(value: impl Serialize) -> kit::Result<T> {
    serde_json::to_value(value)
        .and_then(serde_json::from_value)
        .map_err(|cause| Error::invalid_input(cause.to_string()))
}

trait Coded<T> {
    fn coded(self) -> kit::Result<T>;
}

impl<T> Coded<T> for Result<T, EngineError> {
    fn coded(self) -> kit::Result<T> {
        self.map_err(|EngineError { code, message }| {
            let kind =
                if code == ErrorCode::InvalidOptions { ErrorKind::InvalidInput } else { ErrorKind::Api };
            Error::new(kind, message).with(|error| error.code = Some(code.to_string()))
        })
    }
}

impl<T> Coded<T> for Result<T, AgentError> {
    fn coded(self) -> kit::Result<T> {
        self.map_err(|AgentError { code, message, retry_after_ms, .. }| {
            let kind = if code == AgentErrorCode::Unreachable { ErrorKind::Network } else { ErrorKind::Api };
            Error::new(kind, message)
                .with(|error| (error.code, error.retry_after_ms) = (Some(code.to_string()), retry_after_ms))
        })
    }
}
