use std::fmt;

use crate::{Error, ErrorInfo, ErrorKind, Json};

pub type Result<T> = std::result::Result<T, TavernError>;

/// Why a call failed. Each case is one `ErrorKind`.
#[derive(Clone, Debug, uniffi::Error)]
pub enum TavernError {
    /// The server refused or failed the call, with a status or an `error` event.
    Api { info: ErrorInfo },
    /// The server could not be reached, or the connection broke.
    Network { info: ErrorInfo },
    /// A time limit ran out.
    Timeout { info: ErrorInfo },
    /// The stream's `cancel` was called. A cancelled coroutine or task ends in its language's own way.
    Cancelled { info: ErrorInfo },
    /// The answer is not what the operation returns, or is past a size limit.
    Decode { info: ErrorInfo },
    /// A stream ended before its last event.
    Incomplete { info: ErrorInfo },
    /// An argument or setting was refused, and nothing was sent.
    InvalidInput { info: ErrorInfo },
}

impl From<Error> for TavernError {
    fn from(error: Error) -> Self {
        let info = error.into_info();
        match info.kind {
            ErrorKind::Api => Self::Api { info },
            ErrorKind::Network => Self::Network { info },
            ErrorKind::Timeout => Self::Timeout { info },
            ErrorKind::Cancelled => Self::Cancelled { info },
            ErrorKind::Decode => Self::Decode { info },
            ErrorKind::Incomplete => Self::Incomplete { info },
            ErrorKind::InvalidInput => Self::InvalidInput { info },
        }
    }
}

impl From<TavernError> for Error {
    fn from(error: TavernError) -> Self {
        use TavernError::*;
        let (Api { info }
        | Network { info }
        | Timeout { info }
        | Cancelled { info }
        | Decode { info }
        | Incomplete { info }
        | InvalidInput { info }) = error;
        info.into()
    }
}

impl From<uniffi::UnexpectedUniFFICallbackError> for TavernError {
    fn from(thrown: uniffi::UnexpectedUniFFICallbackError) -> Self {
        Error::invalid_input(format!("The app's callback failed: {}", thrown.reason)).into()
    }
}

impl fmt::Display for TavernError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Error::from(self.clone()).fmt(f)
    }
}

impl std::error::Error for TavernError {}

#[uniffi::export]
impl ErrorInfo {
    /// The message, with the server's code, and what answered if it was not the API.
    fn describe(&self) -> String {
        Error::from(self.clone()).to_string()
    }

    /// The server's `error.details`.
    #[uniffi::method(name = "details")]
    fn parsed_details(&self) -> Option<Json> {
        Error::from(self.clone()).details()
    }
}
