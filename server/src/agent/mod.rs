//! The server of the remote protocol. It keeps nothing but its limits, so any number can share a store.

mod admission;
mod answer;
mod commands;
mod events;
mod gateway;
mod orders;
mod principal;
mod tokens;
mod transport;

use std::sync::Arc;

pub use admission::TenantLimits;
use axum::{
    Router,
    body::{Body, Bytes},
    extract::Request,
    http::{Method, StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
pub use gateway::GatewayOptions;
pub use principal::{Authenticator, Principal, Scope};
use serde::Deserialize;
use serde_json::json;
use tavern_engine::{
    Platform, Result,
    provider::ProviderKind,
    remote::{AgentCommand, AgentCommandResult, AgentError, AgentErrorCode},
};
pub use tokens::Tokens;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use self::{admission::Admission, answer::Refusal, gateway::Gateway};
use crate::{
    RuntimeStore,
    body::{BodyFault, read_body},
};

const LARGEST_BODY_BYTES: usize = 4 << 20;
/// A model call carries the whole context, with its images.
const LARGEST_MODEL_CALL_BYTES: usize = 32 << 20;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentServerOptions {
    pub limits: TenantLimits,
    /// Serves token mode.
    pub gateway: Option<GatewayOptions>,
    /// Serves `POST /v1/tokens`. In JSON, the secret.
    #[serde(rename = "tokenSecret")]
    pub tokens: Option<Tokens>,
}

/// Clones are the same server. Its futures need a Tokio runtime.
#[derive(Clone)]
pub struct AgentServer(Arc<Service>);

struct Service {
    store: RuntimeStore,
    authenticator: Box<dyn Authenticator>,
    admission: Admission,
    gateway: Option<Gateway>,
    tokens: Option<Tokens>,
    platform: Platform,
    draining: CancellationToken,
}

impl AgentServer {
    pub fn new(
        store: RuntimeStore,
        authenticator: impl Authenticator,
        options: AgentServerOptions,
    ) -> Result<Self> {
        Ok(Self(Arc::new(Service {
            store,
            authenticator: Box::new(authenticator),
            admission: Admission::new(options.limits),
            gateway: options.gateway.map(Gateway::new).transpose()?,
            tokens: options.tokens,
            platform: Platform::shared()?,
            draining: CancellationToken::new(),
        })))
    }

    /// Whether that path is one of this server's.
    pub fn serves(path: &str) -> bool {
        matches!(path, "/healthz" | "/readyz" | "/v1/tokens")
            || ["/v1/agent/", "/v1/gateway/"].iter().any(|prefix| path.starts_with(prefix))
    }

    pub async fn handle(&self, request: Request) -> Response {
        let (head, body) = request.into_parts();
        self.route(head, body).await.unwrap_or_else(IntoResponse::into_response)
    }

    /// To nest or merge into an application's own.
    pub fn into_router(self) -> Router {
        Router::new().fallback(move |request| async move { self.handle(request).await })
    }

    /// Fails `readyz` and ends the streams, so that their clients move to another server.
    pub fn drain(&self) {
        self.0.draining.cancel();
    }

    async fn route(&self, head: Parts, body: Body) -> Result<Response, Refusal> {
        let service = &self.0;
        let segments: Vec<_> = head.uri.path().split('/').skip(1).collect();
        match (&head.method, &segments[..]) {
            (&Method::GET, ["healthz"] | ["v1", "agent", "healthz"]) => {
                return Ok(answer::json(&json!({ "ok": true })));
            }
            (&Method::GET, ["readyz"] | ["v1", "agent", "readyz"]) => return service.readiness().await,
            _ => {}
        }
        // Before the body is read, so that a stranger costs no memory.
        let principal = service.identify(head.clone()).await?;
        match (&head.method, &segments[..]) {
            (&Method::POST, ["v1", "agent", "commands"]) => service.command(principal, body).await,
            (&Method::GET, ["v1", "agent", "sessions", id, "events"]) => {
                events::open(service.clone(), principal, id, &head).await
            }
            (&Method::POST, ["v1", "tokens"]) => service.mint(principal, body).await,
            (&Method::GET, ["v1", "gateway", "config"]) => service.gateway()?.config(&principal),
            (&Method::POST, ["v1", "gateway", "chat", "completions"]) => {
                service.relay(principal, ProviderKind::OpenAiCompatible, body).await
            }
            (&Method::POST, ["v1", "gateway", "messages"]) => {
                service.relay(principal, ProviderKind::Anthropic, body).await
            }
            _ => Err(Refusal::no_route("There is no such route")),
        }
    }
}

impl Service {
    async fn readiness(&self) -> Result<Response, Refusal> {
        if self.draining.is_cancelled() {
            return Err(AgentError::new(AgentErrorCode::Overloaded, "The server is shutting down").into());
        }
        self.store.sessions().repository().health().await?;
        Ok(answer::json(&json!({ "ok": true })))
    }

    async fn identify(&self, head: Parts) -> Result<Principal, AgentError> {
        let principal = self.authenticator.authenticate(head).await.map_err(|cause| {
            tracing::warn!(%cause, "authentication failed");
            AgentError::new(AgentErrorCode::InternalError, "The credentials could not be checked")
        })?;
        let is_valid = |it: &Principal| {
            !it.tenant_id.is_empty() && it.expires_at.is_none_or(|end| end > self.platform.now_ms())
        };
        let refusal = || {
            AgentError::new(AgentErrorCode::Unauthenticated, "The credentials are missing, wrong or expired")
        };
        principal.filter(is_valid).ok_or_else(refusal)
    }

    async fn command(&self, principal: Principal, body: Body) -> Result<Response, Refusal> {
        let place = self.admission.queue_command(&principal.tenant_id)?;
        let command = AgentCommand::parse(&read(body, LARGEST_BODY_BYTES).await?)?;
        let _running = place.turn().await;
        let command_id = Some(command.command_id.clone());
        match self.execute(principal, command).instrument(tracing::info_span!("command")).await {
            Ok(data) => Ok(answer::json(&AgentCommandResult::new(command_id, Ok(data)))),
            Err(refusal) => Err(Refusal { command_id, ..refusal }),
        }
    }

    async fn mint(&self, principal: Principal, body: Body) -> Result<Response, Refusal> {
        principal.require(Scope::MintTokens)?;
        let tokens =
            self.tokens.as_ref().ok_or_else(|| Refusal::no_route("This server has no token secret"))?;
        let minted = tokens.mint_as_asked(&read(body, LARGEST_BODY_BYTES).await?, self.platform.now_ms())?;
        Ok(answer::json(&minted))
    }

    async fn relay(
        &self,
        principal: Principal,
        provider: ProviderKind,
        body: Body,
    ) -> Result<Response, Refusal> {
        principal.require(Scope::CallModels)?;
        let gateway = self.gateway()?;
        let place = self.admission.open_stream(&principal.tenant_id)?;
        let call = read(body, LARGEST_MODEL_CALL_BYTES).await?;
        gateway.relay(&principal, provider, &call, place).await
    }

    fn gateway(&self) -> Result<&Gateway, Refusal> {
        self.gateway.as_ref().ok_or_else(|| Refusal::no_route("This server has no models to offer"))
    }
}

async fn read(body: Body, limit: usize) -> Result<Bytes, Refusal> {
    read_body(body, limit).await.map_err(|fault| {
        let (status, message) = match fault {
            BodyFault::TooLarge => {
                (StatusCode::PAYLOAD_TOO_LARGE, format!("The body is over the limit of {limit} bytes"))
            }
            BodyFault::Stalled => (StatusCode::REQUEST_TIMEOUT, "The body stopped arriving".into()),
            BodyFault::Broken(cause) => {
                (StatusCode::BAD_REQUEST, format!("The body could not be read: {cause}"))
            }
        };
        Refusal { status, ..AgentError::invalid(message).into() }
    })
}
