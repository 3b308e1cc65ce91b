//! Who may call: anyone with the key or, where there is none, this machine alone.

use std::net::{IpAddr, SocketAddr};

use axum::http::{
    HeaderMap,
    header::{AUTHORIZATION, HOST},
    request::Parts,
    uri::Authority,
};
use subtle::ConstantTimeEq;
use tavern_embedded::ApiError;
use tavern_engine::tool::BoxError;
use tavern_kit::portable::BoxFuture;

use crate::{Authenticator, Principal, ServeError, Tokens};

const PUBLIC_PATHS: [&str; 3] = ["/health", "/version", "/openapi.json"];

#[derive(Clone)]
pub(crate) enum Access {
    Local,
    Key(String),
}

impl Access {
    pub fn new(address: SocketAddr, key: Option<String>) -> Result<Self, ServeError> {
        match key {
            Some(key) if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(ServeError::InvalidKey)
            }
            Some(key) => Ok(Self::Key(key)),
            None if address.ip().is_loopback() => Ok(Self::Local),
            None => Err(ServeError::KeyNeeded(address)),
        }
    }

    pub fn check(&self, request: &Parts) -> Result<(), ApiError> {
        match self {
            Self::Local => check_host(&request.headers),
            Self::Key(_) if PUBLIC_PATHS.contains(&request.uri.path()) => Ok(()),
            Self::Key(key) => match presented_key(&request.headers) {
                Some(presented) if presented.as_bytes().ct_eq(key.as_bytes()).into() => Ok(()),
                Some(_) => Err(ApiError::new(403, "auth_invalid_credentials", "The key is wrong")),
                None => Err(ApiError::new(
                    401,
                    "auth_required",
                    "Send the key as x-api-key, or as a bearer token",
                )),
            },
        }
    }
}

/// Whoever may use the chat API owns the default tenant. Anyone else needs a token.
pub(crate) struct OwnerOrToken {
    pub access: Access,
    pub tokens: Option<Tokens>,
}

impl Authenticator for OwnerOrToken {
    fn authenticate(&self, request: Parts) -> BoxFuture<'_, Result<Option<Principal>, BoxError>> {
        let principal = match self.access.check(&request) {
            Ok(()) => Some(Principal::owner()),
            Err(_) => self.tokens.as_ref().and_then(|tokens| tokens.presented(&request.headers)),
        };
        Box::pin(std::future::ready(Ok(principal)))
    }
}

/// A web page can point its own domain at loopback, but cannot choose the `Host` that it then sends.
fn check_host(headers: &HeaderMap) -> Result<(), ApiError> {
    let authority = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    if authority.is_some_and(|authority| is_loopback(authority.host())) {
        return Ok(());
    }
    let message =
        "Without a key, this server answers only when it is called by a loopback name, such as localhost";
    Err(ApiError::new(403, "host_not_allowed", message))
}

pub(crate) fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']).to_ascii_lowercase();
    host == "localhost"
        || host.ends_with(".localhost")
        || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

pub(crate) fn presented_key(headers: &HeaderMap) -> Option<&str> {
    let text = |name: &str| headers.get(name)?.to_str().ok().filter(|value| !value.is_empty());
    text("x-api-key").or_else(|| {
        let (scheme, token) = text(AUTHORIZATION.as_str())?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
    })
}
