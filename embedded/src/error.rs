use std::{fmt, path::PathBuf};

use rusqlite::ErrorCode;
use serde_json::{Value, json};

pub(crate) type Result<T, E = ApiError> = std::result::Result<T, E>;

/// A refusal or failure, as TavernHeadless words it. It converts into its response.
#[derive(Clone, Debug)]
pub struct ApiError {
    pub(crate) status: u16,
    pub(crate) code: &'static str,
    pub(crate) message: String,
    pub(crate) details: Option<Box<Value>>,
}

impl ApiError {
    pub fn new(status: u16, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), details: None }
    }

    /// A `validation_error`. The problem completes a sentence that begins with the field's name.
    pub fn invalid(path: &str, problem: impl fmt::Display) -> Self {
        let message = format!("{path} {problem}");
        let details = json!([{ "path": path, "message": message, "code": "custom" }]);
        Self::new(400, "validation_error", message).with_details(details)
    }

    pub fn body_too_large(limit: usize) -> Self {
        Self::new(413, "payload_too_large", format!("The request's body is larger than {limit} bytes"))
    }

    pub(crate) fn not_found(what: &str, id: &str) -> Self {
        Self::new(404, "not_found", format!("{what} '{id}' was not found"))
    }

    pub(crate) fn conflict(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(409, code, message)
    }

    pub(crate) fn not_supported(what: &str) -> Self {
        let message = format!("{what} is not supported by the embedded server: it needs TavernHeadless");
        Self::new(501, "not_supported_embedded", message)
    }

    pub(crate) fn internal(cause: impl fmt::Display) -> Self {
        Self::new(500, "internal_error", cause.to_string())
    }

    pub(crate) fn closed() -> Self {
        Self::new(410, "server_closed", "The embedded server has been closed")
    }

    pub(crate) fn with_code(self, code: &'static str) -> Self {
        Self { code, ..self }
    }

    /// Gives a `not_found` the code that one route has for it.
    pub(crate) fn or_code(self, code: &'static str) -> Self {
        if self.code == "not_found" { self.with_code(code) } else { self }
    }

    pub(crate) fn with_details(self, details: Value) -> Self {
        Self { details: Some(Box::new(details)), ..self }
    }
}

impl From<rusqlite::Error> for ApiError {
    fn from(cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                Self::new(503, "resource_busy", "Another process is writing to the database: try again")
            }
            Some(ErrorCode::ConstraintViolation) => Self::conflict("constraint_error", cause.to_string()),
            _ => Self::internal(format!("The database failed: {cause}")),
        }
    }
}

impl From<tavern_kit::Error> for ApiError {
    fn from(cause: tavern_kit::Error) -> Self {
        Self::internal(cause)
    }
}

impl From<serde_json::Error> for ApiError {
    fn from(cause: serde_json::Error) -> Self {
        Self::internal(cause)
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.code)
    }
}

impl std::error::Error for ApiError {}

/// Why [`Embedded::open`](crate::Embedded::open) failed. Nothing that was stored has been changed.
#[derive(Debug)]
pub enum OpenError {
    /// The folder or the database in it cannot be used, or is damaged.
    Storage { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    /// A later version of Tavern Kit wrote the database.
    NewerFormat { path: PathBuf, found: u32, supported: u32 },
    /// The model's settings in the environment are wrong.
    Model(tavern_kit::Error),
    /// The system refused a thread.
    Thread(std::io::Error),
}

impl fmt::Display for OpenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Storage { path, cause } => write!(f, "Cannot open {}: {cause}", path.display()),
            Self::NewerFormat { path, found, supported } => write!(
                f,
                "{} is in format {found}, and this version reads up to {supported}: update Tavern Kit",
                path.display()
            ),
            Self::Model(cause) => cause.fmt(f),
            Self::Thread(cause) => write!(f, "Cannot start the embedded server's threads: {cause}"),
        }
    }
}

impl std::error::Error for OpenError {}
