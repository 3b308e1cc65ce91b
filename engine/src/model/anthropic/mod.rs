//! The adapter for Anthropic's Messages API, which Ollama and llama.cpp serve too.

mod body;
mod decoder;

use std::sync::Arc;

pub use body::AnthropicDialect;
use tavern_kit::{ClientBuilder, Result};

use self::decoder::MessageDecoder;
use super::{
    Model, ModelRequest, ModelStream, Secrets,
    endpoint::{Endpoint, patient_client},
};

const ROUTE: &str = "/messages";
const API_VERSION: &str = "2023-06-01";

#[derive(Clone)]
pub struct Anthropic {
    endpoint: Endpoint,
    dialect: Arc<AnthropicDialect>,
}

impl Anthropic {
    /// The model `name` at `url`, with or without its `/v1`.
    pub fn new(url: &str, name: &str, key: Option<&str>) -> Result<Self> {
        Self::on_client(Self::client(url), name, key)
    }

    /// The client that [`new`](Self::new) uses, for changing its time limits, retries or transport.
    pub fn client(url: &str) -> ClientBuilder {
        let url = url.trim().trim_end_matches('/');
        patient_client(&format!("{}/v1", url.trim_end_matches(ROUTE).trim_end_matches("/v1")))
    }

    /// Give the key here and not to the client, so that it is masked where the provider repeats it.
    pub fn on_client(client: ClientBuilder, name: &str, key: Option<&str>) -> Result<Self> {
        let key = key.map(str::trim).filter(|key| !key.is_empty());
        let endpoint = Endpoint::new(Self::signed(client, key), ROUTE, name, key)?;
        Ok(Self { endpoint, dialect: Arc::default() })
    }

    /// With the headers that every call to the API needs.
    pub fn signed(client: ClientBuilder, key: Option<&str>) -> ClientBuilder {
        key.into_iter()
            .fold(client, |client, key| client.header("x-api-key", key))
            .header("anthropic-version", API_VERSION)
    }

    pub fn with_dialect(self, dialect: AnthropicDialect) -> Self {
        dialect.extra_headers.iter().for_each(|(_, value)| self.endpoint.secrets.add(value));
        Self { dialect: Arc::new(dialect), ..self }
    }

    /// Masks `secrets` in errors, for credentials that the client's header provider gives.
    pub fn masking(mut self, secrets: &Secrets) -> Self {
        self.endpoint.secrets = secrets.adopting(&self.endpoint.secrets);
        self
    }
}

impl Model for Anthropic {
    fn name(&self) -> &str {
        &self.endpoint.name
    }

    fn provider(&self) -> &str {
        "anthropic"
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        let body = self.dialect.body(&self.endpoint.name, &request);
        self.endpoint.stream(&body, &self.dialect.extra_headers, MessageDecoder::default())
    }
}
