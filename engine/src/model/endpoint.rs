//! A streaming call to a model over HTTP, whatever JSON its provider speaks.

use futures_util::{StreamExt, stream};
use serde_json::{Map, Value};
use tavern_kit::{
    Answer, CallOptions, Client, ClientBuilder, Error, RawRequest, Result, RetryPolicy, StrangeAnswer,
    transport::Headers,
};

use super::{
    ContentBlock, FailureCode, ModelError, ModelEvent, ModelStream, framing::ReplyReader, reply::Decoder,
    secrets::Secrets,
};

#[derive(Clone)]
pub(super) struct Endpoint {
    client: Client,
    route: &'static str,
    pub name: String,
    pub secrets: Secrets,
}

type Items = Vec<Result<ModelEvent, ModelError>>;

/// Five attempts, and a time limit only for connecting: a local model can think for minutes.
pub(crate) fn patient_client(base_url: &str) -> ClientBuilder {
    Client::builder(base_url).retry(RetryPolicy {
        max_retries: Some(4),
        base_delay_ms: Some(500),
        resend_statuses: Some(vec![408, 409, 425, 429, 500, 502, 503, 504, 529]),
        ..RetryPolicy::default()
    })
}

/// `fields` with `extra` laid over them, and without those that are then null.
pub(super) fn body<'a>(
    fields: impl IntoIterator<Item = (&'a str, Value)>,
    extra: Option<&Map<String, Value>>,
) -> Value {
    let mut body: Map<String, Value> = fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
    body.extend(extra.into_iter().flatten().map(|(name, value)| (name.clone(), value.clone())));
    body.retain(|_, value| !value.is_null());
    body.into()
}

impl Endpoint {
    pub fn new(client: ClientBuilder, route: &'static str, name: &str, key: Option<&str>) -> Result<Self> {
        let unusable = |cause| Error::invalid_input(format!("The model {name} cannot be used. {cause}"));
        let secrets = Secrets::default();
        key.into_iter().for_each(|key| secrets.add(key));
        Ok(Self { client: client.build().map_err(unusable)?, route, name: name.into(), secrets })
    }

    pub fn base_url(&self) -> &str {
        self.client.base_url()
    }

    pub fn stream(&self, body: &Value, headers: &Headers, decoder: impl Decoder) -> ModelStream {
        let request = RawRequest { generates: Some(true), ..RawRequest::post(self.route, body) };
        let headers = [("accept", "text/event-stream")].into_iter().chain(headers.iter());
        let headers = Some(headers.map(|(name, value)| (name.into(), value.into())).collect());
        let options = CallOptions { headers, ..CallOptions::default() };
        Box::pin(stream::once(self.clone().call(request, options, decoder)).flatten())
    }

    async fn call(self, request: RawRequest, options: CallOptions, decoder: impl Decoder) -> ModelStream {
        let answer = async { self.client.fetch(request, &options).await?.or_error().await };
        let answer = match answer.await {
            Ok(answer) => answer,
            Err(cause) => return Box::pin(stream::iter([Err(self.error(cause))])),
        };
        let (url, content_type) = (self.address().to_owned() + self.route, answer.headers.media_type());
        let origin = StrangeAnswer { url, content_type, excerpt: String::new() };
        let reader = ReplyReader::new(origin, self.client.limits().event_bytes(), decoder);
        let reading = Box::new(Reading { endpoint: self, answer, reader, text: String::new() });
        let batches = stream::unfold(Some(reading), |reading| async { Some(reading?.next_batch().await) });
        Box::pin(batches.flat_map(stream::iter))
    }

    /// The base URL, without any user and password.
    fn address(&self) -> &str {
        let url = self.base_url();
        url.rsplit_once('@').map_or(url, |(_, rest)| rest)
    }

    fn error(&self, cause: Error) -> ModelError {
        let cause = self.secrets.mask(cause);
        let code = FailureCode::of(&cause);
        let is_wrong_place = cause.strange_answer.is_some() && matches!(cause.status, Some(200 | 404 | 405));
        let hint = match code {
            FailureCode::Authentication if self.secrets.is_empty() => {
                ". No key was sent: give an API key, or for the embedded chat set TAVERN_MODEL_KEY"
            }
            _ if is_wrong_place && !self.address().contains("/v1") => ". Should the address end in /v1?",
            _ => "",
        };
        let message = format!("The model {} at {} failed: {cause}{hint}", self.name, self.address());
        ModelError { cause: Some(cause), ..ModelError::new(code, message) }
    }
}

/// A reply on its way in.
struct Reading<D> {
    endpoint: Endpoint,
    answer: Answer,
    reader: ReplyReader<D>,
    text: String,
}

impl<D: Decoder> Reading<D> {
    /// What the next read gives, and the reading itself unless that was the last.
    async fn next_batch(mut self: Box<Self>) -> (Items, Option<Box<Self>>) {
        let outcome = match self.answer.chunk().await {
            Ok(Some(bytes)) => match self.reader.feed(&bytes) {
                Ok(false) => return (self.take_items(), Some(self)),
                ended => ended.map(drop),
            },
            ended => self.reader.end(ended.err()),
        };
        let content = self.reader.decoder.finish(&mut self.reader.reply);
        let has_calls = content.iter().any(|block| matches!(block, ContentBlock::ToolCall(_)));
        let mut items = self.take_items();
        let Self { endpoint, reader: ReplyReader { reply, .. }, text, .. } = *self;
        items.push(match outcome {
            Err(cause) => Err(ModelError { partial_text: text, ..endpoint.error(cause) }),
            Ok(()) if text.trim().is_empty() && !has_calls => {
                let reason = reply.reason.as_ref().map_or("none", |reason| reason.as_str());
                let message =
                    format!("The model {} gave an empty reply (finish reason: {reason})", endpoint.name);
                Err(ModelError::new(FailureCode::EmptyResponse, message))
            }
            Ok(()) => Ok(ModelEvent::Finished { reason: reply.reason, usage: reply.usage, content }),
        });
        (items, None)
    }

    fn take_items(&mut self) -> Items {
        let keep_text = |event| {
            if let ModelEvent::Text(piece) = &event {
                self.text.push_str(piece);
            }
            Ok(event)
        };
        self.reader.reply.events.drain(..).map(keep_text).collect()
    }
}
