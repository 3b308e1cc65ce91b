//! Errors as a screen tells them.

use tavern_kit_macros::{choice, record};

use super::rules::errors::describe;
use crate::ErrorInfo;

#[choice]
pub enum UiErrorKind {
    Authentication,
    Authorization,
    Conflict,
    Network,
    NotFound,
    Server,
    Unknown,
    Validation,
}

#[record]
pub struct UiStateError {
    pub kind: UiErrorKind,
    pub message: String,
    /// Whether trying again can help. Whether it is safe is the error's `mayHaveRun`.
    pub retryable: bool,
    /// Only when the server answered.
    pub code: Option<String>,
    /// Only when the server answered.
    pub status: Option<i64>,
}

/// Sorts an error into the few kinds that a screen tells apart. A known code decides, and otherwise the status.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn map_api_error_to_ui_state(error: &ErrorInfo) -> UiStateError {
    describe(error.kind, &error.message, error.code.as_deref(), error.status.map(Into::into))
}
