//! The core's ports, served by JavaScript.

use futures_util::stream;
use tavern_kit::{
    Error, ErrorKind, HeaderProvider, LogEntry, Logger, Result,
    codec::JsonText,
    portable::BoxFuture,
    transport::{Failure, Headers, Request, Response, Transport, TransportError},
};

use crate::{Link, Mailbox, Message};

/// The host's `fetch`, or the app's `fetchImpl`.
pub struct HostFetch(pub Link);

impl Transport for HostFetch {
    /// JavaScript replies with the head, the body's bytes and then null, or at any point with a failure.
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, TransportError>> {
        let Request { method, url, headers, body, .. } = request;
        body.into_iter().for_each(|body| self.0.post_bytes(body));
        let head = serde_json::to_vec(&(method, url, header_pairs(&headers))).unwrap_or_default();
        let mut replies = self.0.ask("fetch", &head);
        Box::pin(async move {
            let head = replies.next_json().await;
            let head = unless_failure(JsonText(&head))?;
            Ok(Response {
                status: head.get("status").and_then(JsonText::parse).unwrap_or_default(),
                headers: head.get("headers").map(read_headers).unwrap_or_default(),
                body: Box::pin(stream::try_unfold(replies, next_piece)),
            })
        })
    }
}

async fn next_piece(
    mut replies: Mailbox,
) -> Result<Option<(tavern_kit::transport::Bytes, Mailbox)>, TransportError> {
    match replies.next().await {
        Message::Bytes(bytes) => Ok(Some((bytes, replies))),
        Message::Json(end) => unless_failure(JsonText(&end)).map(|_| None),
    }
}

fn unless_failure(reply: JsonText<'_>) -> Result<JsonText<'_>, TransportError> {
    let Some(cause) = reply.get("failure") else { return Ok(reply) };
    let unsent = reply.get("unsent").is_some_and(JsonText::is_true);
    Err(TransportError::new(
        if unsent { Failure::Connect } else { Failure::Interrupted },
        cause.to_plain_text(),
    ))
}

pub(crate) fn header_pairs(headers: &Headers) -> Vec<(&str, &str)> {
    headers.iter().collect()
}

/// From a list of pairs.
pub(crate) fn read_headers(pairs: JsonText<'_>) -> Headers {
    let pair = |pair: JsonText<'_>| {
        let mut parts = pair.items().map(JsonText::to_plain_text);
        parts.next().zip(parts.next())
    };
    pairs.items().filter_map(pair).collect()
}

/// The app's `getHeaders` and `onLog`. When one of them throws, JavaScript cancels the call. One that is
/// to last, such as a chat, is told that the headers are not to be had.
pub(crate) struct HostHooks(pub Link);

impl HeaderProvider for HostHooks {
    fn headers(&self, rejected: bool) -> BoxFuture<'_, Result<Headers>> {
        let mut replies = self.0.ask("headers", if rejected { b"true" } else { b"false" });
        Box::pin(async move {
            let reply = replies.next_json().await;
            let reply = unless_failure(JsonText(&reply));
            reply.map(read_headers).map_err(|cause| Error::new(ErrorKind::Network, cause.message))
        })
    }
}

impl Logger for HostHooks {
    fn log(&self, entry: LogEntry) {
        self.0.post("log", &serde_json::to_vec(&entry).unwrap_or_default());
    }
}
