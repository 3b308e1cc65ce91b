//! Carries rmcp's Streamable HTTP over the client's transport, with its proxy and certificate settings.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use http::{HeaderName, HeaderValue, Uri};
use rmcp::{
    model::ClientJsonRpcMessage,
    transport::{
        StreamableHttpClientTransport,
        common::client_side_sse::FixedInterval,
        streamable_http_client::{
            StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
            StreamableHttpPostResponse,
        },
    },
};
use sse_stream::{Sse, SseStream};
use tavern_kit::{
    json_text,
    transport::{Body, Failure, Headers, Request, Response, Transport, TransportError},
};

use crate::tool::{Mask, text::shortened};

const LARGEST_ANSWER: usize = 16 << 20;
const SESSION: &str = "mcp-session-id";

type Fault = StreamableHttpError<TransportError>;
type Events = BoxStream<'static, Result<Sse, sse_stream::Error>>;
type ProtocolHeaders = HashMap<HeaderName, HeaderValue>;

/// The address and the application's headers stay here, where rmcp cannot log them.
#[derive(Clone)]
pub(super) struct HttpClient {
    url: Arc<str>,
    headers: Headers,
    mask: Mask,
    transport: Arc<dyn Transport>,
}

impl HttpClient {
    pub fn new(
        url: String,
        headers: &BTreeMap<String, String>,
        transport: Option<Arc<dyn Transport>>,
    ) -> Result<Self, String> {
        if !url.parse::<Uri>().is_ok_and(|url| matches!(url.scheme_str(), Some("http" | "https"))) {
            return Err("its `url` must be an address that starts with http:// or https://".into());
        }
        #[cfg(feature = "reqwest")]
        let transport =
            transport.or_else(|| Some(Arc::new(tavern_kit::transport::ReqwestTransport::new().ok()?)));
        let transport =
            transport.ok_or("it needs an HTTP transport: give one, or turn on the `reqwest` feature")?;
        let mask = Mask::new(headers.iter().filter_map(Mask::credential));
        Ok(Self { url: url.into(), headers: headers.iter().collect(), mask, transport })
    }

    pub fn transport(&self) -> StreamableHttpClientTransport<Self> {
        // An answer that broke off may be picked up again. The request is never repeated for that.
        let mut resuming = FixedInterval::default();
        (resuming.max_times, resuming.duration) = (Some(2), Duration::from_millis(250));
        let mut config = StreamableHttpClientTransportConfig::with_uri("mcp");
        config.retry_config = Arc::new(resuming);
        StreamableHttpClientTransport::with_client(self.clone(), config)
    }

    fn request(&self, method: &str, session: Option<&str>, protocol: &ProtocolHeaders) -> Request {
        let mut request = Request { headers: self.headers.clone(), ..Request::new(method, &*self.url) };
        request.headers.set("accept", "application/json, text/event-stream");
        let protocol =
            protocol.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        protocol
            .chain(session.map(|id| (SESSION, id)))
            .for_each(|(name, value)| request.headers.set(name, value));
        request
    }

    async fn send(&self, request: Request) -> Result<Response, Fault> {
        let has_session = request.headers.get(SESSION).is_some();
        let response = self.transport.send(request).await.map_err(Fault::Client)?;
        match response.status {
            200..300 => Ok(response),
            404 if has_session => Err(Fault::SessionExpired),
            status => Err(self.strange(status, &whole(response.body).await.unwrap_or_default())),
        }
    }

    fn strange(&self, status: u16, body: &[u8]) -> Fault {
        let body = self.mask.text(String::from_utf8_lossy(body).into_owned());
        Fault::UnexpectedServerResponse(format!("HTTP {status}: {}", shortened(body.trim(), 300)).into())
    }
}

impl StreamableHttpClient for HttpClient {
    type Error = TransportError;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        protocol: ProtocolHeaders,
    ) -> Result<StreamableHttpPostResponse, Fault> {
        let mut request = self.request("POST", session.as_deref(), &protocol);
        request.headers.set("content-type", "application/json");
        request.body = Some(serde_json::to_vec(&message)?.into());
        let Response { status, headers, body } = self.send(request).await?;
        let session = headers.get(SESSION).map(str::to_owned);
        if !matches!(message, ClientJsonRpcMessage::Request(_)) {
            return Ok(StreamableHttpPostResponse::Accepted);
        }
        if headers.media_type() == "text/event-stream" {
            return Ok(StreamableHttpPostResponse::Sse(events(body), session));
        }
        let body = whole(body).await.map_err(Fault::Client)?;
        let answer = json_text::parse(&body).map_err(|_| self.strange(status, &body))?;
        Ok(StreamableHttpPostResponse::Json(answer, session))
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        protocol: ProtocolHeaders,
    ) -> Result<(), Fault> {
        self.transport
            .send(self.request("DELETE", Some(&session), &protocol))
            .await
            .map(drop)
            .map_err(Fault::Client)
    }

    /// Only to resume an answer: nothing that a server says unasked concerns us.
    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        protocol: ProtocolHeaders,
    ) -> Result<Events, Fault> {
        let mut request = self.request("GET", session.as_deref(), &protocol);
        request.headers.set("last-event-id", &last_event.ok_or(Fault::ServerDoesNotSupportSse)?);
        Ok(events(self.send(request).await?.body))
    }
}

fn bounded(body: Body) -> Body {
    let mut length = 0;
    let counted = body.map(move |bytes| {
        length += bytes.as_ref().map_or(0, |bytes| bytes.len());
        if length > LARGEST_ANSWER {
            return Err(TransportError::new(Failure::Interrupted, "the answer is larger than 16 MiB"));
        }
        bytes
    });
    counted.boxed()
}

fn events(body: Body) -> Events {
    SseStream::from_bytes_stream(bounded(body)).boxed()
}

async fn whole(body: Body) -> Result<Vec<u8>, TransportError> {
    Ok(bounded(body).try_collect::<Vec<_>>().await?.concat())
}
