//! The server as a client's transport, for tests, and for mounting it in an HTTP stack that is not Rust's.

use axum::{body::Body, extract::Request};
use futures_util::TryStreamExt;
use tavern_kit::{
    portable::BoxFuture,
    transport::{self, Failure, Transport, TransportError},
};

use super::AgentServer;

impl Transport for AgentServer {
    fn send(
        &self,
        request: transport::Request,
    ) -> BoxFuture<'_, Result<transport::Response, TransportError>> {
        Box::pin(async move {
            let head = Request::builder().method(request.method.as_str()).uri(&request.url);
            let head = request.headers.iter().fold(head, |head, (name, value)| head.header(name, value));
            let request = head.body(request.body.map_or_else(Body::empty, Body::from));
            let request =
                request.map_err(|cause| TransportError::new(Failure::Connect, cause.to_string()))?;
            let (head, body) = self.handle(request).await.into_parts();
            let body = body
                .into_data_stream()
                .map_err(|cause| TransportError::new(Failure::Interrupted, cause.to_string()));
            let headers =
                head.headers.iter().filter_map(|(name, value)| Some((name, value.to_str().ok()?))).collect();
            Ok(transport::Response { status: head.status.as_u16(), headers, body: Box::pin(body) })
        })
    }
}
