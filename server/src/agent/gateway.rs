//! Token mode: relays a device's model calls with the provider's key, which the device never sees.

use std::{collections::BTreeMap, io};

use axum::{http::StatusCode, response::Response};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use tavern_engine::{
    EngineError, Result,
    model::{Anthropic, FailureCode, OpenAiCompatible, Secrets},
    permission::Capabilities,
    provider::{GatewayConfig, GatewayModel, ModelConfig, ProviderKind},
    remote::{AgentError, AgentErrorCode},
};
use tavern_kit::{
    Answer, CallOptions, Client, ClientBuilder, Json, JsonObject, RawRequest, RetryPolicy, Timeouts, sse,
};

use super::{Principal, Refusal, Scope, admission::Place, answer};

/// What the engine sends. Other fields could multiply the bill, or reach the account's stored data.
const RELAYED_FIELDS: &[&str] = &[
    "messages",
    "system",
    "tools",
    "stream_options",
    "temperature",
    "top_p",
    "top_k",
    "frequency_penalty",
    "presence_penalty",
    "stop",
    "stop_sequences",
    "reasoning_effort",
    "thinking",
];

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GatewayOptions {
    /// By alias.
    pub models: BTreeMap<String, ModelConfig>,
    /// By default, `main`.
    pub default_model: Option<String>,
    /// For tokens that have none of their own.
    pub capabilities: Capabilities,
    /// The alias of a model that reviews tool calls.
    pub adjudicator: Option<String>,
}

pub(super) struct Gateway {
    config: GatewayConfig,
    upstreams: BTreeMap<String, Upstream>,
}

struct Upstream {
    provider: ProviderKind,
    client: Client,
    config: ModelConfig,
    secrets: Secrets,
}

impl Gateway {
    pub fn new(
        GatewayOptions { models, default_model, capabilities, adjudicator }: GatewayOptions,
    ) -> Result<Self> {
        let upstreams = models.into_iter().map(|(alias, config)| Ok((alias, Upstream::new(config)?)));
        let upstreams: BTreeMap<_, _> = upstreams.collect::<Result<_>>()?;
        let offer = |(alias, upstream): (&String, &Upstream)| {
            (alias.clone(), GatewayModel { provider: upstream.provider, limits: upstream.config.limits })
        };
        let models = upstreams.iter().map(offer).collect();
        Ok(Self { config: GatewayConfig { models, default_model, capabilities, adjudicator }, upstreams })
    }

    pub fn config(&self, principal: &Principal) -> Result<Response, Refusal> {
        principal.require(Scope::CallModels)?;
        let mut config = self.config.clone();
        config.models.retain(|alias, _| principal.may_use(alias));
        let is_offered = |alias: &String| config.models.contains_key(alias);
        config.default_model = config
            .default_model
            .into_iter()
            .chain(["main".into()])
            .chain(config.models.keys().cloned())
            .find(is_offered);
        config.adjudicator = config.adjudicator.filter(is_offered);
        config.capabilities = principal.capabilities.unwrap_or(config.capabilities);
        Ok(answer::json(&config))
    }

    pub async fn relay(
        &self,
        principal: &Principal,
        provider: ProviderKind,
        call: &[u8],
        place: Place,
    ) -> Result<Response, Refusal> {
        let call: JsonObject = serde_json::from_slice(call)
            .map_err(|cause| AgentError::invalid(format!("The call cannot be read: {cause}")))?;
        let alias = call.get("model").and_then(Json::as_str).unwrap_or_default();
        principal.require_model(alias)?;
        let upstream = self.upstreams.get(alias).filter(|upstream| upstream.provider == provider);
        let upstream = upstream.ok_or_else(|| Refusal::no_route("There is no such model at this route"))?;
        let reply = upstream.call(call).await.map_err(|cause| refusal(&upstream.secrets.mask(cause)))?;
        Ok(answer::event_stream(upstream.masked(reply).inspect(move |_| _ = &place)))
    }
}

impl Upstream {
    fn new(config: ModelConfig) -> Result<Self> {
        let service = config.resolve(|name| std::env::var(name).ok())?;
        let secrets = Secrets::default();
        service.secrets().iter().for_each(|secret| secrets.add(secret));
        let (key, connection) = (service.api_key.as_deref().map(str::trim), &service.config.connection);
        let client = match service.provider {
            ProviderKind::Anthropic => Anthropic::signed(Anthropic::client(&service.base_url), key),
            ProviderKind::OpenAiCompatible => {
                key.into_iter().fold(OpenAiCompatible::client(&service.base_url), ClientBuilder::api_key)
            }
        };
        let client =
            connection.headers.iter().fold(client, |client, (name, value)| client.header(name, value));
        let timeouts = Timeouts {
            first_byte_ms: connection.timeout_ms,
            idle_ms: connection.timeout_ms,
            connect_ms: None,
        };
        // The device retries.
        let client = client
            .timeouts(timeouts)
            .retry(RetryPolicy { max_retries: Some(0), ..Default::default() })
            .build();
        let client = client.map_err(|cause| EngineError::invalid_options(&cause.message))?;
        Ok(Self { provider: service.provider, client, config: service.config, secrets })
    }

    async fn call(&self, mut body: JsonObject) -> tavern_kit::Result<Answer> {
        let (route, usual_field) = match self.provider {
            ProviderKind::Anthropic => ("/messages", "max_tokens"),
            ProviderKind::OpenAiCompatible => {
                ("/chat/completions", OpenAiCompatible::max_tokens_field(self.client.base_url()))
            }
        };
        let asked = body
            .get("max_tokens")
            .or(body.get("max_completion_tokens"))
            .and_then(Json::as_u64)
            .filter(|tokens| *tokens > 0);
        let max_tokens = asked.into_iter().chain(self.config.limits.max_output_tokens.map(u64::from)).min();
        body.retain(|name, _| RELAYED_FIELDS.contains(&name.as_str()));
        body.insert(self.config.max_tokens_field.as_deref().unwrap_or(usual_field).into(), max_tokens.into());
        body.extend([("model".into(), self.config.model.clone().into()), ("stream".into(), true.into())]);
        body.extend(self.config.provider_options.clone());
        body.retain(|_, value| !value.is_null());
        let request = RawRequest { generates: Some(true), ..RawRequest::post(route, &body.into()) };
        self.client.fetch(request, &CallOptions::default()).await?.or_error().await
    }

    /// Event by event, since a key that is cut in two by a read would not be recognised.
    fn masked(&self, reply: Answer) -> impl stream::Stream<Item = io::Result<axum::body::Bytes>> + use<> {
        let (secrets, mut parser) =
            (self.secrets.clone(), sse::Parser::new(self.client.limits().event_bytes()));
        reply.map(Some).chain(stream::iter([None])).map(move |bytes| {
            let mut frames = String::new();
            let write = |item: sse::Item<'_>| {
                frames += &match item {
                    sse::Item::Comment(_) => ":\n\n".into(),
                    sse::Item::Event { name, data } => {
                        let data =
                            secrets.mask_text(&String::from_utf8_lossy(data)).replace('\n', "\ndata: ");
                        format!("event: {}\ndata: {data}\n\n", String::from_utf8_lossy(name))
                    }
                };
                Ok(())
            };
            let fed = match bytes {
                Some(bytes) => bytes.and_then(|bytes| parser.feed(&bytes, write)),
                None => parser.finish(write),
            };
            fed.map(|()| frames.into()).map_err(|_| io::Error::other("the provider's reply broke off"))
        })
    }
}

/// Says only what kind of failure it was, in a way that the device's engine reads as the same kind.
fn refusal(cause: &tavern_kit::Error) -> Refusal {
    tracing::warn!(%cause, "a provider failed");
    let code = FailureCode::of(cause);
    let status = match code {
        FailureCode::ContextWindow => StatusCode::PAYLOAD_TOO_LARGE,
        FailureCode::RateLimit => StatusCode::TOO_MANY_REQUESTS,
        FailureCode::Quota => StatusCode::PAYMENT_REQUIRED,
        FailureCode::Request => StatusCode::BAD_REQUEST,
        // Not 401, which would tell the device that its own token is bad.
        FailureCode::Authentication | FailureCode::Permission => StatusCode::FAILED_DEPENDENCY,
        _ => StatusCode::BAD_GATEWAY,
    };
    let error = AgentError::new(
        AgentErrorCode::InternalError,
        format!("The gateway's provider failed ({})", code.as_str()),
    );
    Refusal { status, command_id: None, error: AgentError { retry_after_ms: cause.retry_after_ms, ..error } }
}
