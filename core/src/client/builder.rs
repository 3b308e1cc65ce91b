use std::sync::Arc;

use super::{Client, HeaderProvider, Limits, Logger, Parts, RetryPolicy, Timeouts, url};
use crate::{
    Error, Result, Timer,
    transport::{Headers, Transport},
};

#[must_use]
pub struct ClientBuilder {
    pub(super) settings: Settings,
    pub(super) transport: Option<Arc<dyn Transport>>,
    pub(super) timer: Option<Arc<dyn Timer>>,
}

#[derive(Clone, Default)]
pub(super) struct Settings {
    pub base_url: String,
    pub headers: Headers,
    pub provider: Option<Arc<dyn HeaderProvider>>,
    pub logger: Option<Arc<dyn Logger>>,
    pub timeouts: Timeouts,
    pub retry: RetryPolicy,
    pub limits: Limits,
}

impl ClientBuilder {
    pub(super) fn new(base_url: String) -> Self {
        Self { settings: Settings { base_url, ..Settings::default() }, transport: None, timer: None }
    }

    /// An API key, a client key or a token. The server takes each as `Authorization: Bearer`.
    pub fn api_key(self, key: &str) -> Self {
        self.header("authorization", &format!("Bearer {}", key.trim()))
    }

    /// A header for every request.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.settings.headers.set(name, value);
        self
    }

    /// Asked on each attempt, and once more after the server rejects the credentials.
    pub fn header_provider(mut self, provider: impl HeaderProvider) -> Self {
        self.settings.provider = Some(Arc::new(provider));
        self
    }

    pub fn logger(mut self, logger: impl Logger) -> Self {
        self.settings.logger = Some(Arc::new(logger));
        self
    }

    pub fn timeouts(mut self, timeouts: Timeouts) -> Self {
        self.settings.timeouts = timeouts;
        self
    }

    pub fn retry(mut self, policy: RetryPolicy) -> Self {
        self.settings.retry = policy;
        self
    }

    pub fn limits(mut self, limits: Limits) -> Self {
        self.settings.limits = limits;
        self
    }

    pub fn transport(mut self, transport: impl Transport) -> Self {
        self.transport = Some(Arc::new(transport));
        self
    }

    pub fn timer(mut self, timer: impl Timer) -> Self {
        self.timer = Some(Arc::new(timer));
        self
    }

    pub fn build(self) -> Result<Client> {
        let base_url = &self.settings.base_url;
        let is_http =
            |scheme: &str| scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
        let absolute = url::origin(base_url)
            .split_once("://")
            .is_some_and(|(scheme, host)| is_http(scheme) && !host.is_empty());
        // A page may name its own server by a path, which only a transport that it gives can resolve.
        let relative = self.transport.is_some() && (base_url.is_empty() || base_url.starts_with('/'));
        if !(absolute || relative) || base_url.contains(['?', '#']) {
            let shown = url::shown(base_url);
            let message =
                format!("The base URL \"{shown}\" must begin with http:// or https://, and have no query");
            return Err(Error::invalid_input(message));
        }
        let transport = self.transport.map_or_else(default_transport, Ok)?;
        let timer = self.timer.map_or_else(default_timer, Ok)?;
        Ok(Client(Arc::new(Parts { settings: self.settings, transport, timer })))
    }
}

fn default_transport() -> Result<Arc<dyn Transport>> {
    #[cfg(feature = "reqwest")]
    return Ok(Arc::new(crate::transport::ReqwestTransport::new()?));
    #[cfg(not(feature = "reqwest"))]
    Err(Error::invalid_input("The client needs a transport: give one, or turn on the `reqwest` feature"))
}

fn default_timer() -> Result<Arc<dyn Timer>> {
    #[cfg(feature = "tokio")]
    return Ok(Arc::new(crate::Runtime::shared()?));
    #[cfg(not(feature = "tokio"))]
    Err(Error::invalid_input("The client needs a timer: give one, or turn on the `tokio` feature"))
}
