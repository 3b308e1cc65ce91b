//! The one way out: credentials, time limits, redirects, retries and logging, for every request.

use std::{pin::pin, time::Duration};

use futures_util::future::{Either, select};

use super::{Answer, CallOptions, Client, LogEntry, LogEntryKind, options::Patience, retry::Retries, url};
use crate::{
    Error, ErrorKind, Result,
    transport::{Failure, Headers, Request, TransportError},
};

const MAX_REDIRECTS: usize = 5;

/// How a request is to be treated.
#[derive(Clone, Copy, Default)]
pub(crate) struct Handling {
    /// The server may be silent for as long as a model thinks.
    pub generates: bool,
    /// The body is part of the attempt, so a read that breaks off is retried.
    pub whole_body: bool,
    /// A failed status is an answer like any other.
    pub any_status: bool,
}

struct Exchange<'a> {
    client: &'a Client,
    /// With the call's own headers, and not yet the client's.
    request: Request,
    handling: Handling,
    patience: Patience,
    began: Duration,
    attempt: u32,
}

/// A failed attempt, and its response if it had one.
struct Failed(Error, Option<Answer>);

impl Client {
    pub(crate) async fn send(
        &self,
        mut request: Request,
        options: &CallOptions,
        handling: Handling,
    ) -> Result<Answer> {
        if let Some(account_id) = options.account_id.as_deref().filter(|id| !id.is_empty()) {
            request.headers.set("x-account-id", account_id);
        }
        options.headers.iter().flatten().for_each(|(name, value)| request.headers.set(name, value));
        let (settings, began) = (&self.0.settings, self.timer().now());
        let patience = settings.timeouts.resolve(options.timeouts.as_ref(), handling.generates);
        request.connect_timeout = patience.connect;
        let retries = Retries::new(&settings.retry, options.retry.as_ref(), &request.method, began);
        Exchange { client: self, request, handling, patience, began, attempt: 0 }.run(retries).await
    }
}

impl Exchange<'_> {
    async fn run(mut self, mut retries: Retries<'_>) -> Result<Answer> {
        let (mut may_renew, mut renew) = (self.client.0.settings.provider.is_some(), false);
        loop {
            self.attempt += 1;
            let headers = self.headers(renew).await?;
            let Failed(error, answer) = match self.attempt(headers).await {
                Ok(answer) => return Ok(answer),
                Err(failed) => *failed,
            };
            renew = rejects_credentials(&error) && std::mem::take(&mut may_renew);
            let wait = if renew { Some(Duration::ZERO) } else { retries.wait_after(&error) };
            let kind = if wait.is_some() { LogEntryKind::Retry } else { LogEntryKind::Failure };
            self.log(kind, |entry| {
                (entry.status, entry.message) = (error.status.map(u32::from), Some(error.to_string()))
            });
            let Some(wait) = wait else { return answer.filter(|_| self.handling.any_status).ok_or(error) };
            drop(answer);
            if !wait.is_zero() {
                self.client.timer().sleep(wait).await;
            }
        }
    }

    async fn headers(&self, renew: bool) -> Result<Headers> {
        let settings = &self.client.0.settings;
        let mut headers = settings.headers.clone();
        if let Some(provider) = &settings.provider {
            let unsent = |error: Error| error.with(|error| error.may_have_run = false);
            headers.merge(&provider.headers(renew).await.map_err(unsent)?);
        }
        headers.merge(&self.request.headers);
        if self.request.body.is_some() && headers.get("content-type").is_none() {
            headers.append("content-type", "application/json");
        }
        match headers.first_illegal() {
            Some(name) => {
                Err(Error::invalid_input(format!("The header {name} has a character that HTTP cannot carry")))
            }
            None => Ok(headers),
        }
    }

    async fn attempt(&self, headers: Headers) -> Result<Answer, Box<Failed>> {
        self.log(LogEntryKind::Request, |entry| {
            entry.headers = Some(headers.masked().map(|(name, value)| (name.into(), value.into())).collect());
        });
        let unanswered = |error| Box::new(Failed(error, None));
        let mut answer = self.follow_redirects(headers).await.map_err(unanswered)?;
        self.log(LogEntryKind::Response, |entry| entry.status = Some(answer.status.into()));
        if !answer.is_success() {
            return Err(Box::new(Failed(answer.api_error().await, Some(answer))));
        }
        if self.handling.whole_body {
            answer.read_whole().await.map_err(unanswered)?;
        }
        Ok(answer)
    }

    async fn follow_redirects(&self, mut headers: Headers) -> Result<Answer> {
        let mut url = self.request.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let answer = self.ask(&url, headers.clone()).await?;
            let location = match (answer.status, answer.headers.get("location")) {
                (301..=303 | 307 | 308, Some(location)) => url::resolve(&url, location),
                _ => return Ok(answer),
            };
            // The other statuses would turn a write into a read, whose answer would pass for its result.
            if !matches!(answer.status, 307 | 308) && !matches!(&*self.request.method, "GET" | "HEAD") {
                let message = format!("The server redirects to {}: use that address", url::shown(&location));
                return Err(answer.about(Error::new(ErrorKind::Api, message)));
            }
            if !url::origin(&location).eq_ignore_ascii_case(url::origin(&url)) {
                headers = headers.public().collect();
            }
            url = location;
        }
        Err(Error::new(
            ErrorKind::Decode,
            format!("{} redirects more than {MAX_REDIRECTS} times", self.shown()),
        ))
    }

    async fn ask(&self, url: &str, headers: Headers) -> Result<Answer> {
        let Request { method, body, connect_timeout, .. } = &self.request;
        let request = Request {
            method: method.clone(),
            url: url.into(),
            headers,
            body: body.clone(),
            connect_timeout: *connect_timeout,
        };
        let sending = self.client.0.transport.send(request);
        let response = match self.patience.first_byte {
            None => sending.await,
            Some(limit) => {
                match select(sending, pin!(async { self.client.timer().sleep(limit).await })).await {
                    Either::Left((response, _)) => response,
                    Either::Right(_) => {
                        let message =
                            format!("{} had no answer within {} ms", self.shown(), limit.as_millis() as u64);
                        return Err(Error::new(ErrorKind::Timeout, message));
                    }
                }
            }
        };
        let response = response.map_err(|cause| self.unreached(cause))?;
        Ok(Answer::new(self.client.clone(), (method.clone(), url.into()), response, self.patience.idle))
    }

    fn unreached(&self, cause: TransportError) -> Error {
        let (kind, what) = match cause.failure {
            Failure::Connect => (ErrorKind::Network, "could not connect"),
            Failure::ConnectTimeout => (ErrorKind::Timeout, "could not connect in time"),
            Failure::Interrupted => (ErrorKind::Network, "failed"),
        };
        let error = Error::new(kind, format!("{} {what}: {cause}", self.shown()));
        error.with(|error| error.may_have_run = cause.failure == Failure::Interrupted)
    }

    fn shown(&self) -> String {
        format!("{} {}", self.request.method, url::shown(&self.request.url))
    }

    fn log(&self, kind: LogEntryKind, fill: impl FnOnce(&mut LogEntry)) {
        let Some(logger) = &self.client.0.settings.logger else { return };
        let mut entry = LogEntry {
            kind,
            method: self.request.method.clone(),
            url: url::shown(&self.request.url),
            attempt: self.attempt,
            elapsed_ms: self.client.timer().now().saturating_sub(self.began).as_millis() as u32,
            ..LogEntry::default()
        };
        fill(&mut entry);
        logger.log(entry);
    }
}

/// The server refuses a bad key or an expired token with 403, and a missing one with 401.
fn rejects_credentials(error: &Error) -> bool {
    let refused = matches!(error.code.as_deref(), Some("auth_invalid_token" | "auth_invalid_credentials"));
    error.kind == ErrorKind::Api && (error.status == Some(401) || (error.status == Some(403) && refused))
}
