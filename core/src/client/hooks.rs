//! What an app can plug into the client.

use std::collections::HashMap;

use tavern_kit_macros::{choice, record};

use crate::{
    Result,
    portable::{BoxFuture, MaybeSend, MaybeSync},
    transport::Headers,
};

/// Gives headers, such as credentials, for each attempt and reconnection. Any async closure is one.
pub trait HeaderProvider: MaybeSend + MaybeSync + 'static {
    /// `rejected` is true when the server has just refused the last ones: a cached token should be renewed.
    fn headers(&self, rejected: bool) -> BoxFuture<'_, Result<Headers>>;
}

impl<Provide, Provided> HeaderProvider for Provide
where
    Provide: Fn(bool) -> Provided + MaybeSend + MaybeSync + 'static,
    Provided: Future<Output = Result<Headers>> + MaybeSend + 'static,
{
    fn headers(&self, rejected: bool) -> BoxFuture<'_, Result<Headers>> {
        Box::pin(self(rejected))
    }
}

/// Hears of every attempt. Any closure is one.
pub trait Logger: MaybeSend + MaybeSync + 'static {
    fn log(&self, entry: LogEntry);
}

impl<Log: Fn(LogEntry) + MaybeSend + MaybeSync + 'static> Logger for Log {
    fn log(&self, entry: LogEntry) {
        self(entry);
    }
}

#[choice]
pub enum LogEntryKind {
    Request,
    /// A status has arrived, whatever it is.
    Response,
    /// The attempt failed, and another follows.
    Retry,
    /// The attempt failed, and was the last.
    Failure,
}

/// One step of a call. It holds no body, query or credential.
#[record]
pub struct LogEntry {
    pub kind: LogEntryKind,
    pub method: String,
    pub url: String,
    /// From 1.
    pub attempt: u32,
    /// Since the call began.
    pub elapsed_ms: u32,
    /// Of a request, with `***` for every value that could be a credential.
    pub headers: Option<HashMap<String, String>>,
    pub status: Option<u32>,
    /// Why the attempt failed.
    pub message: Option<String>,
}
