use std::fmt;

use serde::{Deserialize, Serialize};
use tavern_kit::ErrorKind;

/// How servers say that a prompt does not fit.
const TOO_LONG: &[&str] = &[
    "context length",
    "context size",
    "context window",
    "context limit",
    "maximum context",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "too many tokens",
    "maximum number of tokens",
    "maximum prompt length",
    "maximum model length",
    "reduce the length",
];

/// Why a model gave no whole reply. No part of it holds a credential.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelError {
    pub code: FailureCode,
    /// Names the model, its address and the cause, in the provider's own words where it gave any.
    pub message: String,
    /// The reply as far as it had streamed.
    pub partial_text: String,
    /// The failure of the HTTP call, with its kind, its status and the wait that the server asked for.
    pub cause: Option<tavern_kit::Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureCode {
    Authentication,
    Permission,
    /// The account's credit is spent, so waiting does not help.
    Quota,
    RateLimit,
    /// The prompt is too long for the model.
    ContextWindow,
    /// The request was refused, or the address is not that of a model's API.
    Request,
    /// No connection, a broken one, or a time limit.
    Transport,
    EmptyResponse,
    Unknown,
}

impl ModelError {
    pub fn new(code: FailureCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), partial_text: String::new(), cause: None }
    }

    pub fn is_timeout(&self) -> bool {
        self.cause.as_ref().is_some_and(|cause| cause.kind == ErrorKind::Timeout)
    }
}

impl FailureCode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Authentication => "authentication",
            Self::Permission => "permission",
            Self::Quota => "quota",
            Self::RateLimit => "rate_limit",
            Self::ContextWindow => "context_window",
            Self::Request => "request",
            Self::Transport => "transport",
            Self::EmptyResponse => "empty_response",
            Self::Unknown => "unknown",
        }
    }

    pub fn of(error: &tavern_kit::Error) -> Self {
        // Providers share no codes for these two, and send them under several statuses.
        let words = error.to_string().to_lowercase().replace('_', " ");
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        match (error.kind, error.status.unwrap_or_default()) {
            (ErrorKind::Network | ErrorKind::Timeout | ErrorKind::Incomplete, _) => Self::Transport,
            (ErrorKind::InvalidInput | ErrorKind::Decode, _) => Self::Request,
            (_, 401) => Self::Authentication,
            (_, 402) => Self::Quota,
            _ if says(&["insufficient quota", "insufficient balance", "credit"]) => Self::Quota,
            (_, 429) => Self::RateLimit,
            (_, 413) => Self::ContextWindow,
            _ if says(TOO_LONG) => Self::ContextWindow,
            (_, 403) => Self::Permission,
            (_, 400..500) => Self::Request,
            _ => Self::Unknown,
        }
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// The message already tells the cause, so there is no `source` to print it twice.
impl std::error::Error for ModelError {}
