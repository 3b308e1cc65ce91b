use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = EngineError> = std::result::Result<T, E>;

/// Misuse, or a failure of storage. A model's failure is no error of a call: it ends the turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineError {
    pub code: ErrorCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    InvalidOptions,
    /// A model, tool or server that was asked for cannot be had.
    AssemblyFailed,
    CapabilityDisabled,
    SessionClosed,
    SessionNotFound,
    SessionExists,
    SessionStoreCorrupted,
    /// The store could not read or write.
    StoreFailed,
    TurnRunning,
    /// The turn that was to be steered is not the one that is running.
    RequestMismatch,
    NothingToContinue,
    /// A tool's outcome is unknown, and recovery is strict.
    ReconciliationRequired,
    ToolAttemptNotFound,
    /// Another turn holds the session. The message names it.
    LeaseConflict,
    LeaseLost,
    /// The journal has moved on since it was read.
    HeadConflict,
    RevisionConflict,
    /// A command id came again with other content.
    CommandConflict,
    CheckpointsNotWired,
    CheckpointNotFound,
    HookBlocked,
    /// A turn that was awaited for its reply did not complete.
    TurnFailed,
    /// A callback of the host failed.
    HostFailed,
    /// Another run is at the address.
    RunConflict,
    RunNotFound,
    RunCancelled,
    /// The items after the cursor are no longer kept.
    StaleCursor,
}

impl EngineError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn invalid_options(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidOptions, message)
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for EngineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for EngineError {}
