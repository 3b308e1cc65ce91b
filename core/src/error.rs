use std::{fmt, ops::Deref};

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. It dereferences to its [`ErrorInfo`].
#[derive(Clone, PartialEq)]
pub struct Error(Box<ErrorInfo>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum ErrorKind {
    /// The server refused or failed the call, with a status or an `error` event.
    Api,
    /// The server could not be reached, or the connection broke.
    Network,
    Timeout,
    Cancelled,
    /// The answer is not what the operation returns, or is past a size limit.
    Decode,
    /// A stream ended before its last event.
    Incomplete,
    /// An argument or setting was refused, and nothing was sent.
    InvalidInput,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct ErrorInfo {
    pub kind: ErrorKind,
    pub message: String,
    /// False only when the server is known not to have acted on the request, so that it is safe to resend.
    pub may_have_run: bool,
    /// Such as `sessions.respond`.
    pub operation: Option<String>,
    /// 200 for an error that arrived inside a stream.
    pub status: Option<u16>,
    /// The server's name for the error, such as `not_found`.
    pub code: Option<String>,
    /// The server's `error.details` as JSON text, with its keys as they came. See [`Error::details`].
    pub details_json: Option<String>,
    /// The `x-request-id` header of the response.
    pub request_id: Option<String>,
    /// What answered, when it does not seem to be the API.
    pub strange_answer: Option<StrangeAnswer>,
    /// How long the server asked us to wait.
    pub retry_after_ms: Option<u64>,
    /// The reply as far as it had streamed.
    pub partial_text: Option<String>,
}

/// An answer such as a proxy's error page, or a web site behind a wrong base URL.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct StrangeAnswer {
    /// Without its query.
    pub url: String,
    pub content_type: String,
    /// The start of the body.
    pub excerpt: String,
}

impl fmt::Display for StrangeAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let content_type = if self.content_type.is_empty() { "no content type" } else { &self.content_type };
        write!(f, "{} gave {content_type}: {}", self.url, self.excerpt)
    }
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(ErrorInfo {
            kind,
            message: message.into(),
            may_have_run: kind != ErrorKind::InvalidInput,
            operation: None,
            status: None,
            code: None,
            details_json: None,
            request_id: None,
            strange_answer: None,
            retry_after_ms: None,
            partial_text: None,
        }))
    }

    pub fn invalid_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub(crate) fn too_large(what: &str, limit: usize) -> Self {
        Self::new(ErrorKind::Decode, format!("{what} is larger than the limit of {limit} bytes"))
    }

    /// This error, with more filled in.
    pub fn with(mut self, fill: impl FnOnce(&mut ErrorInfo)) -> Self {
        fill(&mut self.0);
        self
    }

    pub fn details(&self) -> Option<serde_json::Value> {
        serde_json::from_str(self.details_json.as_deref()?).ok()
    }

    pub fn into_info(self) -> ErrorInfo {
        *self.0
    }
}

impl From<ErrorInfo> for Error {
    fn from(info: ErrorInfo) -> Self {
        Self(Box::new(info))
    }
}

impl Deref for Error {
    type Target = ErrorInfo;

    fn deref(&self) -> &ErrorInfo {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        // A decode error has it in its message. That of an API error is fixed by `@tavern/sdk`.
        let mut answer = self.strange_answer.iter().filter(|_| self.kind == ErrorKind::Api);
        answer.try_for_each(|answer| write!(f, " ({answer})"))?;
        self.code.iter().try_for_each(|code| write!(f, " ({code})"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
