//! [`Transport`] as Kotlin and Swift implement it, and Rust's transports in that same form.

use std::{
    collections::HashMap,
    fmt,
    sync::Arc,
    task::{Poll, ready},
    time::Duration,
};

use async_trait::async_trait;
use futures_util::{FutureExt, StreamExt, stream};

use super::{Blob, shared::Shared};
use crate::{
    portable::BoxFuture,
    transport::{self, Body, Failure, Headers, Request, Response, Transport},
};

type Result<T> = std::result::Result<T, TransportError>;

/// Carries requests. It sends each one once: it must not follow a redirect, or resend by itself.
#[uniffi::export(with_foreign)]
pub trait HttpTransport: Send + Sync {
    /// Starts the request, without blocking.
    fn new_call(&self, request: HttpRequest) -> Result<Arc<dyn HttpCall>>;
}

/// One request on its way.
#[uniffi::export(with_foreign)]
#[async_trait]
pub trait HttpCall: Send + Sync {
    /// Waits for the status and headers, whatever the status. It is called once, and first.
    async fn response(&self) -> Result<HttpResponse>;
    /// All of the body that has arrived, or nothing at its end. It waits only when no bytes have.
    async fn read(&self) -> Result<Option<Blob>>;
    /// Closes the connection unless the body was read to its end. It is always called, and last.
    fn cancel(&self) -> Result<()>;
}

#[derive(uniffi::Record)]
pub struct HttpRequest {
    /// In upper case.
    pub method: String,
    pub url: String,
    pub headers: HashMap<String, String>,
    pub body: Option<Blob>,
    /// The one limit that only a transport can keep, since only it sees the connection being made.
    pub connect_timeout_ms: Option<i64>,
}

#[derive(uniffi::Record)]
pub struct HttpResponse {
    pub status: i32,
    pub headers: HashMap<String, String>,
}

/// The case decides whether a write may be sent again. Anything else that is thrown counts as `Interrupted`.
#[derive(Debug, uniffi::Error)]
pub enum TransportError {
    /// No connection was made, so the server cannot have seen the request.
    Connect { reason: String },
    /// As `Connect`, because `connectTimeoutMs` ran out.
    ConnectTimeout { reason: String },
    /// The server may have seen the request.
    Interrupted { reason: String },
}

impl From<uniffi::UnexpectedUniFFICallbackError> for TransportError {
    fn from(thrown: uniffi::UnexpectedUniFFICallbackError) -> Self {
        Self::Interrupted { reason: thrown.reason }
    }
}

impl From<TransportError> for transport::TransportError {
    fn from(error: TransportError) -> Self {
        match error {
            TransportError::Connect { reason } => Self::new(Failure::Connect, reason),
            TransportError::ConnectTimeout { reason } => Self::new(Failure::ConnectTimeout, reason),
            TransportError::Interrupted { reason } => Self::new(Failure::Interrupted, reason),
        }
    }
}

impl From<transport::TransportError> for TransportError {
    fn from(transport::TransportError { failure, message: reason }: transport::TransportError) -> Self {
        match failure {
            Failure::Connect => Self::Connect { reason },
            Failure::ConnectTimeout => Self::ConnectTimeout { reason },
            Failure::Interrupted => Self::Interrupted { reason },
        }
    }
}

impl fmt::Display for TransportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Connect { reason } | Self::ConnectTimeout { reason } | Self::Interrupted { reason }) =
            self;
        f.write_str(reason)
    }
}

pub(super) fn header_map(headers: &Headers) -> HashMap<String, String> {
    headers.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

impl Transport for dyn HttpTransport {
    fn send(
        &self,
        request: Request,
    ) -> BoxFuture<'_, std::result::Result<Response, transport::TransportError>> {
        Box::pin(async move {
            let call = CancelOnDrop(self.new_call(HttpRequest {
                method: request.method,
                url: request.url,
                headers: header_map(&request.headers),
                body: request.body.map(Blob),
                connect_timeout_ms:
                    request.connect_timeout.and_then(|limit| limit.as_millis().try_into().ok()),
            })?);
            let HttpResponse { status, headers } = call.0.response().await?;
            let body = stream::try_unfold(call, async |call| {
                Ok(call.0.read().await?.map(|Blob(bytes)| (bytes, call)))
            });
            Ok(Response { status: status as u16, headers: headers.into_iter().collect(), body: body.boxed() })
        })
    }
}

struct CancelOnDrop(Arc<dyn HttpCall>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        // Nobody is left to tell of a failure.
        let _ = self.0.cancel();
    }
}

/// A transport of Rust's, for Kotlin and Swift to hand to a client. Its requests do not cross the boundary.
pub fn export_transport(transport: impl Transport) -> Arc<dyn HttpTransport> {
    Arc::new(RustTransport(Arc::new(transport)))
}

struct RustTransport(Arc<dyn Transport>);

impl HttpTransport for RustTransport {
    fn new_call(&self, request: HttpRequest) -> Result<Arc<dyn HttpCall>> {
        let transport = self.0.clone();
        let request = Request {
            method: request.method,
            url: request.url,
            headers: request.headers.into_iter().collect(),
            body: request.body.map(|Blob(bytes)| bytes),
            connect_timeout: request
                .connect_timeout_ms
                .map(|limit| Duration::from_millis(limit.max(0) as u64)),
        };
        let sent = async move { transport.send(request).await }.boxed();
        Ok(Arc::new(RustCall(Shared::new(Stage::Sending(sent)))))
    }
}

struct RustCall(Shared<Stage>);

enum Stage {
    Sending(BoxFuture<'static, std::result::Result<Response, transport::TransportError>>),
    Receiving(Body),
    Ended,
}

impl RustCall {
    fn misused() -> TransportError {
        TransportError::Interrupted { reason: "the call was cancelled, or read out of order".into() }
    }
}

#[async_trait]
impl HttpCall for RustCall {
    async fn response(&self) -> Result<HttpResponse> {
        let head = self.0.poll(|stage, context| {
            let Stage::Sending(sent) = stage else { return Poll::Ready(Err(Self::misused())) };
            let response = ready!(sent.poll_unpin(context));
            *stage = Stage::Ended;
            let Response { status, headers, body } = response?;
            *stage = Stage::Receiving(body);
            Poll::Ready(Ok(HttpResponse { status: status.into(), headers: header_map(&headers) }))
        });
        head.await
    }

    async fn read(&self) -> Result<Option<Blob>> {
        let bytes = self.0.poll(|stage, context| {
            let Stage::Receiving(body) = stage else { return Poll::Ready(Err(Self::misused())) };
            Poll::Ready(Ok(ready!(body.poll_next_unpin(context)).transpose()?.map(Blob)))
        });
        bytes.await
    }

    fn cancel(&self) -> Result<()> {
        self.0.change(|stage| *stage = Stage::Ended);
        Ok(())
    }
}

/// Rust's own HTTP stack. It does not follow a phone's network policy, and cannot be used on Android.
#[cfg(feature = "reqwest")]
#[uniffi::export]
fn reqwest_transport() -> super::Result<Arc<dyn HttpTransport>> {
    Ok(export_transport(transport::ReqwestTransport::new()?))
}
