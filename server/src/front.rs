//! Carries a request from the socket to [`Embedded`], and its answer back. When a client hangs up, hyper
//! drops the answer's body, and that is what cancels a streaming turn.

use std::{sync::Arc, time::Duration};

use axum::{
    body::Body,
    extract::{Request, State},
    http::{Method, StatusCode, header::ORIGIN},
    response::{IntoResponse, Response},
};
use futures_util::StreamExt;
use tavern_embedded::{ApiError, Embedded};
use tavern_kit::transport::{self, Bytes};
use tokio::{sync::watch, time::timeout};

use crate::{
    access::Access,
    cors::{self, Origins},
};

/// How long a request's body may stall.
const BODY_IDLE_LIMIT: Duration = Duration::from_secs(60);
/// Closing on a client that is still sending resets the connection, and it never sees why it was refused.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);

pub(crate) struct Gateway {
    pub embedded: Embedded,
    pub access: Access,
    pub origins: Origins,
    /// Its sender is dropped at shutdown.
    pub closing: watch::Receiver<()>,
}

pub(crate) async fn answer(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    let Some(origin) = request.headers().get(ORIGIN).cloned() else { return gateway.respond(request).await };
    match gateway.origins.check(&origin) {
        Err(refusal) => gateway.to_http(refusal.into()),
        Ok(()) if request.method() == Method::OPTIONS => cors::share_with(origin, cors::preflight()),
        Ok(()) => cors::share_with(origin, gateway.respond(request).await),
    }
}

impl Gateway {
    pub fn closed(&self) -> impl Future<Output = ()> + use<> {
        let mut closing = self.closing.clone();
        async move { drop(closing.changed().await) }
    }

    async fn respond(&self, request: Request) -> Response {
        self.to_http(self.forward(request).await.unwrap_or_else(Into::into))
    }

    async fn forward(&self, request: Request) -> Result<transport::Response, ApiError> {
        let (parts, body) = request.into_parts();
        self.access.check(&parts)?;
        let target = parts.uri.path_and_query().map_or("/", |target| target.as_str());
        let mut request =
            transport::Request::new(parts.method.as_str(), format!("{}{target}", Embedded::URL));
        request.headers =
            parts.headers.iter().filter_map(|(name, value)| Some((name, value.to_str().ok()?))).collect();
        request.body = Some(read_body(body, self.embedded.body_limit(parts.uri.path())).await?);
        Ok(self.embedded.answer(request).await)
    }

    fn to_http(&self, response: transport::Response) -> Response {
        let is_stream = response.headers.media_type() == "text/event-stream";
        let body = match is_stream {
            true => Body::from_stream(response.body.take_until(self.closed())),
            false => Body::from_stream(response.body),
        };
        let head = Response::builder().status(response.status).header("x-content-type-options", "nosniff");
        let head = response.headers.iter().fold(head, |head, (name, value)| head.header(name, value));
        head.body(body).unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}

async fn read_body(body: Body, limit: usize) -> Result<Bytes, ApiError> {
    let (mut pieces, mut bytes) = (body.into_data_stream(), Vec::new());
    let stalled = |_| ApiError::new(408, "request_timeout", "The request's body stopped arriving");
    while let Some(piece) = timeout(BODY_IDLE_LIMIT, pieces.next()).await.map_err(stalled)? {
        let piece =
            piece.map_err(|cause| ApiError::invalid("body", format!("could not be read: {cause}")))?;
        if bytes.len() + piece.len() > limit {
            let _ = timeout(DRAIN_LIMIT, async { while let Some(Ok(_)) = pieces.next().await {} }).await;
            return Err(ApiError::body_too_large(limit));
        }
        bytes.extend_from_slice(&piece);
    }
    Ok(bytes.into())
}
