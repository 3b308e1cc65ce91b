//! The seam between the client and whatever carries its requests: reqwest, the host's own HTTP stack, or
//! a server in the same process.

mod headers;
#[cfg(feature = "reqwest")]
mod reqwest;

use std::{fmt, time::Duration};

pub use bytes::Bytes;
pub use headers::Headers;

#[cfg(feature = "reqwest")]
pub use self::reqwest::ReqwestTransport;
use crate::portable::{BoxFuture, BoxStream, MaybeSend, MaybeSync};

/// Sends one request, once. Retries, redirects, credentials and time limits belong to the client.
///
/// Dropping the future or the response's body cancels the request, and must close its connection.
pub trait Transport: MaybeSend + MaybeSync + 'static {
    /// Resolves when the status and headers have arrived, whatever the status.
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, TransportError>>;
}

impl<T: Transport + ?Sized> Transport for std::sync::Arc<T> {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, TransportError>> {
        (**self).send(request)
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    /// In upper case.
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub body: Option<Bytes>,
    /// The one limit that only a transport can keep, since only it sees the connection being made.
    pub connect_timeout: Option<Duration>,
}

impl Request {
    pub fn new(method: impl Into<String>, url: impl Into<String>) -> Self {
        let (method, url) = (method.into(), url.into());
        Self { method, url, headers: Headers::default(), body: None, connect_timeout: None }
    }
}

pub struct Response {
    pub status: u16,
    pub headers: Headers,
    pub body: Body,
}

/// A response's bytes. Each item should be all that has arrived, and is never held back to wait for more.
pub type Body = BoxStream<'static, Result<Bytes, TransportError>>;

#[derive(Clone, Debug)]
pub struct TransportError {
    pub failure: Failure,
    /// The cause in the words of the layer that met it: DNS, proxy, TLS or socket.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// No connection was made, so the server cannot have seen the request.
    Connect,
    /// As `Connect`, because [`Request::connect_timeout`] ran out.
    ConnectTimeout,
    /// Anything else. The server may have seen the request.
    Interrupted,
}

impl TransportError {
    pub fn new(failure: Failure, message: impl Into<String>) -> Self {
        Self { failure, message: message.into() }
    }
}

impl fmt::Display for TransportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for TransportError {}
