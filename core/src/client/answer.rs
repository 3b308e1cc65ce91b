//! A response whose body has not been read, under its call's limits.

use std::{
    fmt,
    future::poll_fn,
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::{FutureExt, Stream, StreamExt};

use super::{Client, retry::retry_after_ms, url};
use crate::{
    Error, ErrorKind, Result, StrangeAnswer,
    codec::JsonText,
    portable::BoxFuture,
    transport::{Body, Bytes, Headers, Response},
};

/// How much of a failed response is read for its error.
const MAX_ERROR_BYTES: usize = 1 << 20;
const EXCERPT_CHARACTERS: usize = 200;

/// A status, headers, and a body that streams. Dropping it closes the connection.
pub struct Answer {
    pub status: u16,
    pub headers: Headers,
    pub(crate) client: Client,
    /// The method and the URL, for errors.
    request: (String, String),
    /// Read ahead, and still to be given out.
    unread: Vec<u8>,
    body: Option<Body>,
    idle_limit: Option<Duration>,
    idle: Option<BoxFuture<'static, ()>>,
}

impl Answer {
    pub(super) fn new(
        client: Client,
        request: (String, String),
        response: Response,
        idle_limit: Option<Duration>,
    ) -> Self {
        let Response { status, headers, body } = response;
        Self {
            status,
            headers,
            client,
            request,
            unread: Vec::new(),
            body: Some(body),
            idle_limit,
            idle: None,
        }
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The name that `Content-Disposition` gives a download, without any folder.
    pub fn file_name(&self) -> Option<String> {
        let disposition = self.headers.get("content-disposition")?;
        let lower_case = disposition.to_ascii_lowercase();
        let parameter = |name: &str| Some(&disposition[lower_case.find(name)? + name.len()..]);
        let name = match (parameter("filename*=utf-8''"), parameter("filename=\""), parameter("filename=")) {
            (Some(encoded), ..) => {
                percent_encoding::percent_decode_str(encoded.split(';').next()?).decode_utf8_lossy()
            }
            (_, Some(quoted), _) => quoted.split('"').next()?.into(),
            (.., plain) => plain?.split(';').next()?.into(),
        };
        name.rsplit(['/', '\\']).next().filter(|name| !matches!(*name, "" | "." | "..")).map(str::to_owned)
    }

    /// All that has arrived since the last call, or `None` at the end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        self.next().await.transpose()
    }

    /// The rest of the body, up to the client's limit for one.
    pub async fn bytes(&mut self) -> Result<Vec<u8>> {
        self.read_whole().await?;
        Ok(std::mem::take(&mut self.unread))
    }

    /// The answer itself when it is a success, and otherwise the server's error.
    pub async fn or_error(mut self) -> Result<Self> {
        if self.is_success() { Ok(self) } else { Err(self.api_error().await) }
    }

    pub(super) async fn read_whole(&mut self) -> Result<()> {
        let limit = self.client.limits().body_bytes();
        let announced = self.headers.get("content-length").and_then(|length| length.parse::<u64>().ok());
        if announced.is_none_or(|length| length <= limit as u64) {
            self.unread.reserve(announced.unwrap_or(0).min(MAX_ERROR_BYTES as u64) as usize);
            self.read_ahead(limit).await?;
            if self.unread.len() <= limit {
                return Ok(());
            }
        }
        Err(self.about(Error::too_large("The response", limit)))
    }

    /// Stops at the end of the body, or once more than `limit` bytes are held.
    async fn read_ahead(&mut self, limit: usize) -> Result<()> {
        while self.unread.len() <= limit
            && let Some(chunk) = poll_fn(|context| self.poll_body(context)).await
        {
            self.unread.extend_from_slice(&chunk?);
        }
        Ok(())
    }

    /// The error that a failed response stands for. Its body can still be read afterwards.
    pub(super) async fn api_error(&mut self) -> Error {
        // The status says enough even when the body breaks off.
        let _ = self.read_ahead(MAX_ERROR_BYTES).await;
        let (status, body) = (self.status, JsonText(&self.unread));
        let text = |path| body.get(path).and_then(JsonText::text);
        let code = text("error.code");
        let message = text("error.message").or_else(|| text("message"));
        let strange = (code.is_none() && message.is_none()).then(|| self.strange(&self.unread));
        let message = message.unwrap_or_else(|| format!("Request failed with status {status}"));
        let wait = self
            .headers
            .get("retry-after")
            .and_then(|header| retry_after_ms(header, self.client.timer().now()));
        self.about(Error::new(ErrorKind::Api, message)).with(|error| {
            (error.code, error.strange_answer) = (code, strange);
            error.details_json =
                body.get("error.details").map(|json| String::from_utf8_lossy(json.0).into_owned());
            error.retry_after_ms = wait;
            error.may_have_run = matches!(status, 408 | 499 | 500..) || status < 400;
        })
    }

    /// The error for a success that is not what was asked for.
    pub(crate) fn unexpected(&self, problem: &dyn fmt::Display, body: &[u8]) -> Error {
        let strange = self.strange(body);
        let message = format!("Unexpected answer with status {}: {problem} ({strange})", self.status);
        self.about(Error::new(ErrorKind::Decode, message)).with(|error| error.strange_answer = Some(strange))
    }

    /// As `unexpected`, for a body that has not been read.
    pub(crate) async fn refuse(mut self, problem: &str) -> Error {
        let _ = self.read_ahead(0).await;
        self.unexpected(&problem, &self.unread)
    }

    /// Adds what the response's head tells.
    pub(crate) fn about(&self, error: Error) -> Error {
        error.with(|error| {
            error.status = Some(self.status);
            error.request_id = self.headers.get("x-request-id").map(str::to_owned);
        })
    }

    /// Enough to see what has answered in place of the API.
    fn strange(&self, body: &[u8]) -> StrangeAnswer {
        let start = String::from_utf8_lossy(&body[..body.len().min(4 * EXCERPT_CHARACTERS)]);
        let visible = |letter: char| if letter.is_control() { ' ' } else { letter };
        let excerpt: String = start.trim().chars().take(EXCERPT_CHARACTERS).map(visible).collect();
        StrangeAnswer { url: url::shown(&self.request.1), content_type: self.headers.media_type(), excerpt }
    }

    fn poll_body(&mut self, context: &mut Context<'_>) -> Poll<Option<Result<Bytes>>> {
        let Some(body) = &mut self.body else { return Poll::Ready(None) };
        let (kind, cause) = match body.poll_next_unpin(context) {
            Poll::Ready(Some(Ok(chunk))) => {
                self.idle = None;
                return Poll::Ready(Some(Ok(chunk)));
            }
            Poll::Ready(None) => {
                (self.body, self.idle) = (None, None);
                return Poll::Ready(None);
            }
            Poll::Ready(Some(Err(cause))) => (ErrorKind::Network, format!("broke off: {cause}")),
            Poll::Pending => {
                let Some(limit) = self.idle_limit else { return Poll::Pending };
                std::task::ready!(
                    self.idle.get_or_insert_with(|| self.client.timer().sleep(limit)).poll_unpin(context)
                );
                (ErrorKind::Timeout, format!("was silent for {} ms", limit.as_millis() as u64))
            }
        };
        (self.body, self.idle) = (None, None);
        let (method, url) = &self.request;
        Poll::Ready(Some(Err(Error::new(
            kind,
            format!("The answer to {method} {} {cause}", url::shown(url)),
        ))))
    }
}

impl Stream for Answer {
    type Item = Result<Bytes>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if self.unread.is_empty() {
            return self.poll_body(context);
        }
        Poll::Ready(Some(Ok(std::mem::take(&mut self.unread).into())))
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answer")
            .field("status", &self.status)
            .field("headers", &self.headers)
            .finish_non_exhaustive()
    }
}
