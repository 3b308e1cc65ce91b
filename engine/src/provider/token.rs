//! The short-lived token with which a device calls a gateway or an agent server.

use std::sync::Arc;

use serde::Deserialize;
use tavern_kit::{
    Error, ErrorKind, HeaderProvider,
    portable::{BoxFuture, MaybeSend, MaybeSync},
    transport::Headers,
};

use crate::{Result, model::Secrets};

/// Asked before every request. Any async closure is one.
pub trait TokenProvider: MaybeSend + MaybeSync + 'static {
    /// `rejected` is true when the gateway has just refused the last token.
    fn token(&self, rejected: bool) -> BoxFuture<'_, Result<String>>;
}

impl<Provide, Provided> TokenProvider for Provide
where
    Provide: Fn(bool) -> Provided + MaybeSend + MaybeSync + 'static,
    Provided: Future<Output = Result<String>> + MaybeSend + 'static,
{
    fn token(&self, rejected: bool) -> BoxFuture<'_, Result<String>> {
        Box::pin(self(rejected))
    }
}

/// A string, or something that gives one. As a client's header provider, it is sent as a bearer token.
#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub struct Token {
    provider: Arc<dyn TokenProvider>,
    /// Those that have been given, to be masked.
    pub(super) given: Secrets,
}

impl Token {
    pub fn from_provider(provider: impl TokenProvider) -> Self {
        Self { provider: Arc::new(provider), given: Secrets::default() }
    }
}

impl From<String> for Token {
    fn from(token: String) -> Self {
        Self::from_provider(move |_| std::future::ready(Ok(token.clone())))
    }
}

impl HeaderProvider for Token {
    fn headers(&self, rejected: bool) -> BoxFuture<'_, tavern_kit::Result<Headers>> {
        Box::pin(async move {
            let failed = |cause| Error::new(ErrorKind::Network, format!("No token could be had: {cause}"));
            let token = self.provider.token(rejected).await.map_err(failed)?;
            self.given.add(&token);
            Ok(Headers::from_iter([("authorization", format!("Bearer {}", token.trim()))]))
        })
    }
}
