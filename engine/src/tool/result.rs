use serde::{Deserialize, Serialize};
use tavern_kit::Json;

/// What a tool, hook or approver fails with.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// How a call ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub status: ToolStatus,
    /// The only part that the model sees.
    pub model: String,
    /// For people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub display: Option<String>,
    /// For the application.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Json>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<ToolError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    Success,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolError {
    #[serde(rename = "type")]
    pub kind: ToolErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolErrorKind {
    InvalidArgs,
    UnknownTool,
    Denied,
    Timeout,
    /// The turn was stopped.
    Aborted,
    /// The process died, so the outcome is unknown.
    Interrupted,
    #[serde(other)]
    ExecutionFailed,
}

impl ToolResult {
    pub fn success(model: impl Into<String>) -> Self {
        Self { status: ToolStatus::Success, model: model.into(), display: None, data: None, error: None }
    }

    pub fn error(kind: ToolErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        let error = Some(ToolError { kind, message: message.clone() });
        Self { status: ToolStatus::Error, error, ..Self::success(message) }
    }

    pub fn with_data(self, data: Json) -> Self {
        Self { data: Some(data), ..self }
    }

    pub fn with_display(self, display: impl Into<String>) -> Self {
        Self { display: Some(display.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.status == ToolStatus::Error
    }

    pub fn error_kind(&self) -> Option<ToolErrorKind> {
        self.error.as_ref().map(|error| error.kind)
    }
}

impl From<String> for ToolResult {
    fn from(text: String) -> Self {
        Self::success(text)
    }
}

impl From<&str> for ToolResult {
    fn from(text: &str) -> Self {
        Self::success(text)
    }
}

/// A success. The model gets a string as it is, and any other value as JSON text.
impl From<Json> for ToolResult {
    fn from(value: Json) -> Self {
        match value {
            Json::String(text) => Self::success(text),
            value => Self::success(value.to_string()).with_data(value),
        }
    }
}

impl ToolErrorKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InvalidArgs => "invalid_args",
            Self::UnknownTool => "unknown_tool",
            Self::Denied => "denied",
            Self::Timeout => "timeout",
            Self::Aborted => "aborted",
            Self::Interrupted => "interrupted",
            Self::ExecutionFailed => "execution_failed",
        }
    }
}
