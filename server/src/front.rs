//! Carries a request from the socket to [`Embedded`] or the agent server, and its answer back. When a client
//! hangs up, hyper drops the answer's body, and that is what cancels a streaming chat turn.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::{Request, State},
    http::{Method, StatusCode, header::ORIGIN},
    response::{IntoResponse, Response},
};
use futures_util::StreamExt;
use tavern_embedded::{ApiError, Embedded};
use tavern_kit::transport;
use tokio_util::sync::CancellationToken;

use crate::{
    AgentServer,
    access::Access,
    body::{BodyFault, read_body},
    cors::{self, Origins},
};

pub(crate) struct Front {
    pub embedded: Embedded,
    pub agents: Option<AgentServer>,
    pub access: Access,
    pub origins: Origins,
    pub closing: CancellationToken,
}

pub(crate) async fn answer(State(front): State<Arc<Front>>, request: Request) -> Response {
    let Some(origin) = request.headers().get(ORIGIN).cloned() else { return front.respond(request).await };
    match front.origins.check(&origin) {
        Err(refusal) => front.to_http(refusal.into()),
        Ok(()) if request.method() == Method::OPTIONS => {
            cors::share_with(origin, cors::preflight(request.uri().path()))
        }
        Ok(()) => cors::share_with(origin, front.respond(request).await),
    }
}

impl Front {
    async fn respond(&self, request: Request) -> Response {
        match self.agents.as_ref().filter(|_| AgentServer::serves(request.uri().path())) {
            Some(agents) => agents.handle(request).await,
            None => self.to_http(self.forward(request).await.unwrap_or_else(Into::into)),
        }
    }

    async fn forward(&self, request: Request) -> Result<transport::Response, ApiError> {
        let (parts, body) = request.into_parts();
        self.access.check(&parts)?;
        let target = parts.uri.path_and_query().map_or("/", |target| target.as_str());
        let mut request =
            transport::Request::new(parts.method.as_str(), format!("{}{target}", Embedded::URL));
        request.headers =
            parts.headers.iter().filter_map(|(name, value)| Some((name, value.to_str().ok()?))).collect();
        let limit = self.embedded.body_limit(parts.uri.path());
        request.body = Some(read_body(body, limit).await.map_err(|fault| match fault {
            BodyFault::TooLarge => ApiError::body_too_large(limit),
            BodyFault::Stalled => {
                ApiError::new(408, "request_timeout", "The request's body stopped arriving")
            }
            BodyFault::Broken(cause) => ApiError::invalid("body", format!("could not be read: {cause}")),
        })?);
        Ok(self.embedded.answer(request).await)
    }

    fn to_http(&self, response: transport::Response) -> Response {
        let is_stream = response.headers.media_type() == "text/event-stream";
        let body = match is_stream {
            true => Body::from_stream(response.body.take_until(self.closing.clone().cancelled_owned())),
            false => Body::from_stream(response.body),
        };
        let head = Response::builder().status(response.status).header("x-content-type-options", "nosniff");
        let head = response.headers.iter().fold(head, |head, (name, value)| head.header(name, value));
        head.body(body).unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}
