//! The adapter for `/chat/completions`, as OpenAI, Ollama, llama.cpp, OpenRouter and DeepSeek serve it.

mod body;
mod calls;
mod decoder;
mod plain;

use std::sync::Arc;

pub use body::OpenAiDialect;
use tavern_kit::{ClientBuilder, Result};

use self::decoder::CompletionDecoder;
use super::{
    Model, ModelRequest, ModelStream, Secrets,
    endpoint::{Endpoint, patient_client},
};

const ROUTE: &str = "/chat/completions";

#[derive(Clone)]
pub struct OpenAiCompatible {
    endpoint: Endpoint,
    context_window: Option<u32>,
    dialect: Arc<OpenAiDialect>,
}

impl OpenAiCompatible {
    /// The model `name` at the API's base `url`, which mostly ends in `/v1`.
    pub fn new(url: &str, name: &str, key: Option<&str>) -> Result<Self> {
        Self::on_client(Self::client(url), name, key)
    }

    /// The client that [`new`](Self::new) uses, for changing its time limits, retries or transport. It makes
    /// five attempts, and has a time limit only for connecting: a local model can think for minutes.
    pub fn client(url: &str) -> ClientBuilder {
        let url = url.trim().trim_end_matches('/');
        patient_client(url.strip_suffix(ROUTE).unwrap_or(url))
    }

    /// Give the key here and not to the client, so that it is masked where the provider repeats it.
    pub fn on_client(client: ClientBuilder, name: &str, key: Option<&str>) -> Result<Self> {
        let key = key.map(str::trim).filter(|key| !key.is_empty());
        let endpoint = Endpoint::new(key.into_iter().fold(client, ClientBuilder::api_key), ROUTE, name, key)?;
        Ok(Self { endpoint, context_window: None, dialect: Arc::default() })
    }

    /// What the API at that address calls the limit of a reply.
    pub fn max_tokens_field(base_url: &str) -> &'static str {
        if base_url.starts_with("https://api.openai.com/") { "max_completion_tokens" } else { "max_tokens" }
    }

    pub fn with_context_window(self, tokens: Option<u32>) -> Self {
        Self { context_window: tokens, ..self }
    }

    pub fn with_dialect(self, dialect: OpenAiDialect) -> Self {
        dialect.extra_headers.iter().for_each(|(_, value)| self.endpoint.secrets.add(value));
        Self { dialect: Arc::new(dialect), ..self }
    }

    /// Masks `secrets` in errors, for credentials that the client's header provider gives.
    pub fn masking(mut self, secrets: &Secrets) -> Self {
        self.endpoint.secrets = secrets.adopting(&self.endpoint.secrets);
        self
    }
}

impl Model for OpenAiCompatible {
    fn name(&self) -> &str {
        &self.endpoint.name
    }

    fn provider(&self) -> &str {
        "openai-compatible"
    }

    fn context_window(&self) -> Option<u32> {
        self.context_window
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        let Self { endpoint, dialect, .. } = self;
        let body = dialect.body(endpoint.base_url(), &endpoint.name, &request);
        endpoint.stream(&body, &dialect.extra_headers, CompletionDecoder::new(dialect.inline_thinking))
    }
}
