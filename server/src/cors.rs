//! Which web pages may call. The methods and headers are the real server's, so a page that works here
//! works there.

use axum::{
    http::{HeaderValue, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use tavern_embedded::ApiError;

use crate::{AgentServer, ServeError, access::is_loopback};

const METHODS: &str = "GET, POST, PUT, PATCH, DELETE, OPTIONS";
const HEADERS: &str =
    "Content-Type, Authorization, X-API-Key, X-Account-Id, X-Client-Owner-Type, X-Client-Owner-Id";
/// Remote sessions and token mode send these too.
const AGENT_HEADERS: &str = "Last-Event-ID, Anthropic-Version";

pub(crate) struct Origins(Vec<Origin>);

impl Origins {
    pub fn new(allowed: &[String]) -> Result<Self, ServeError> {
        let parse =
            |text: &String| Origin::parse(text).ok_or_else(|| ServeError::InvalidOrigin(text.clone()));
        allowed.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }

    /// Leaving the CORS headers out is not enough: a browser sends a simple POST without asking first.
    pub fn check(&self, header: &HeaderValue) -> Result<(), ApiError> {
        let text = header.to_str().unwrap_or_default();
        if Origin::parse(text).is_some_and(|origin| is_loopback(&origin.host) || self.0.contains(&origin)) {
            return Ok(());
        }
        Err(ApiError::new(403, "origin_not_allowed", format!("Pages from {text} may not call this server")))
    }
}

#[derive(PartialEq)]
struct Origin {
    scheme: String,
    host: String,
    port: Option<u16>,
}

impl Origin {
    fn parse(text: &str) -> Option<Self> {
        let uri: Uri = text.trim().to_ascii_lowercase().parse().ok()?;
        let (scheme, host) = (uri.scheme_str()?, uri.host()?);
        let port = uri.port_u16().filter(|port| !matches!((scheme, port), ("http", 80) | ("https", 443)));
        (uri.path() == "/" && !host.contains('*')).then(|| Self {
            scheme: scheme.into(),
            host: host.into(),
            port,
        })
    }
}

pub(crate) fn preflight(path: &str) -> Response {
    let allowed =
        if AgentServer::serves(path) { format!("{HEADERS}, {AGENT_HEADERS}") } else { HEADERS.into() };
    let headers =
        [(header::ACCESS_CONTROL_ALLOW_METHODS, METHODS), (header::ACCESS_CONTROL_ALLOW_HEADERS, &allowed)];
    (StatusCode::NO_CONTENT, headers).into_response()
}

pub(crate) fn share_with(origin: HeaderValue, mut response: Response) -> Response {
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    response.headers_mut().insert(header::VARY, header::ORIGIN.into());
    response
}
