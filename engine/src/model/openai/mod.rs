//! The adapter for `/chat/completions`, as OpenAI, Ollama, llama.cpp, OpenRouter and DeepSeek serve it.

mod body;
mod reply;

use std::sync::Arc;

pub use body::OpenAiDialect;
use futures_util::{StreamExt, stream};
use tavern_kit::{
    Answer, CallOptions, Client, ClientBuilder, Error, RawRequest, Result, RetryPolicy, StrangeAnswer,
};

use self::reply::ReplyReader;
use super::{FailureCode, Model, ModelError, ModelEvent, ModelRequest, ModelStream, secrets::Secrets};

const ROUTE: &str = "/chat/completions";

#[derive(Clone)]
pub struct OpenAiCompatible {
    client: Client,
    name: String,
    key: Option<String>,
    context_window: Option<u32>,
    dialect: Arc<OpenAiDialect>,
}

type Items = Vec<Result<ModelEvent, ModelError>>;

impl OpenAiCompatible {
    /// The model `name` at the API's base `url`, which mostly ends in `/v1`.
    pub fn new(url: &str, name: &str, key: Option<&str>) -> Result<Self> {
        Self::on_client(Self::client(url), name, key)
    }

    /// The client that [`new`](Self::new) uses, for changing its time limits, retries or transport. It makes
    /// five attempts, and has a time limit only for connecting: a local model can think for minutes.
    pub fn client(url: &str) -> ClientBuilder {
        let url = url.trim().trim_end_matches('/');
        Client::builder(url.strip_suffix(ROUTE).unwrap_or(url)).retry(RetryPolicy {
            max_retries: Some(4),
            base_delay_ms: Some(500),
            resend_statuses: Some(vec![408, 409, 425, 429, 500, 502, 503, 504, 529]),
            ..RetryPolicy::default()
        })
    }

    /// Give the key here and not to the client, so that it is masked where the provider repeats it.
    pub fn on_client(client: ClientBuilder, name: &str, key: Option<&str>) -> Result<Self> {
        let key = key.map(str::trim).filter(|key| !key.is_empty());
        let client = key.into_iter().fold(client, ClientBuilder::api_key).build();
        let client = client
            .map_err(|cause| Error::invalid_input(format!("The model {name} cannot be used. {cause}")))?;
        Ok(Self {
            client,
            name: name.into(),
            key: key.map(String::from),
            context_window: None,
            dialect: Arc::default(),
        })
    }

    pub fn with_context_window(self, tokens: Option<u32>) -> Self {
        Self { context_window: tokens, ..self }
    }

    pub fn with_dialect(self, dialect: OpenAiDialect) -> Self {
        Self { dialect: Arc::new(dialect), ..self }
    }

    async fn call(self, request: ModelRequest) -> ModelStream {
        let answer = match self.send(&request).await {
            Ok(answer) => answer,
            Err(cause) => return Box::pin(stream::iter([Err(self.error(cause))])),
        };
        let (url, content_type) = (self.address().to_owned() + ROUTE, answer.headers.media_type());
        let origin = StrangeAnswer { url, content_type, excerpt: String::new() };
        let reader =
            ReplyReader::new(origin, self.client.limits().event_bytes(), self.dialect.inline_thinking);
        let reading = Reading { model: self, answer, reader, text: String::new() };
        let batches = stream::unfold(Some(reading), |reading| async { Some(reading?.next_batch().await) });
        Box::pin(batches.flat_map(stream::iter))
    }

    async fn send(&self, request: &ModelRequest) -> Result<Answer> {
        let body = self.dialect.body(self.client.base_url(), &self.name, request);
        let headers = [("accept", "text/event-stream")].into_iter().chain(self.dialect.extra_headers.iter());
        let headers = Some(headers.map(|(name, value)| (name.into(), value.into())).collect());
        let request = RawRequest { generates: Some(true), ..RawRequest::post(ROUTE, &body) };
        self.client.fetch(request, &CallOptions { headers, ..CallOptions::default() }).await?.or_error().await
    }

    /// The base URL, without any user and password.
    fn address(&self) -> &str {
        let url = self.client.base_url();
        url.rsplit_once('@').map_or(url, |(_, rest)| rest)
    }

    fn error(&self, cause: Error) -> ModelError {
        let headers = self.dialect.extra_headers.iter().map(|(_, value)| value);
        let cause = Secrets::new(self.key.as_deref().into_iter().chain(headers)).mask(cause);
        let code = FailureCode::of(&cause);
        let is_wrong_place = cause.strange_answer.is_some() && matches!(cause.status, Some(200 | 404 | 405));
        let hint = match code {
            FailureCode::Authentication if self.key.is_none() => ". No key was sent: set TAVERN_MODEL_KEY",
            _ if is_wrong_place && !self.address().ends_with("/v1") => ". Should the address end in /v1?",
            _ => "",
        };
        let message = format!("The model {} at {} failed: {cause}{hint}", self.name, self.address());
        ModelError { cause: Some(cause), ..ModelError::new(code, message) }
    }
}

impl Model for OpenAiCompatible {
    fn name(&self) -> &str {
        &self.name
    }

    fn provider(&self) -> &str {
        "openai-compatible"
    }

    fn context_window(&self) -> Option<u32> {
        self.context_window
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        Box::pin(stream::once(self.clone().call(request)).flatten())
    }
}

/// A reply on its way in.
struct Reading {
    model: OpenAiCompatible,
    answer: Answer,
    reader: ReplyReader,
    text: String,
}

impl Reading {
    /// What the next read gives, and the reading itself unless that was the last.
    async fn next_batch(mut self) -> (Items, Option<Self>) {
        let outcome = match self.answer.chunk().await {
            Ok(Some(bytes)) => match self.reader.feed(&bytes) {
                Ok(false) => return (self.take_items(), Some(self)),
                ended => ended.map(drop),
            },
            ended => self.reader.end(ended.err()),
        };
        let (reason, usage) = self.reader.finish();
        let mut items = self.take_items();
        items.push(match outcome {
            Err(cause) => Err(ModelError { partial_text: self.text, ..self.model.error(cause) }),
            Ok(()) if self.text.trim().is_empty() => {
                let reason = reason.as_ref().map_or("none", |reason| reason.as_str());
                let message =
                    format!("The model {} gave an empty reply (finish reason: {reason})", self.model.name);
                Err(ModelError::new(FailureCode::EmptyResponse, message))
            }
            Ok(()) => Ok(ModelEvent::Finished { reason, usage }),
        });
        (items, None)
    }

    fn take_items(&mut self) -> Items {
        let events = self.reader.take_events();
        for event in &events {
            if let ModelEvent::Text(piece) = event {
                self.text.push_str(piece);
            }
        }
        events.into_iter().map(Ok).collect()
    }
}
