//! The default native transport.

mod inbox;

use std::{
    collections::{HashMap, hash_map::Entry},
    error::Error as _,
    net::IpAddr,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use reqwest::{Method, Url};
use rustls::{
    crypto::CryptoProvider,
    pki_types::{CertificateDer, pem::PemObject},
};
use rustls_platform_verifier::Verifier;

use self::inbox::Inbox;
use super::{Failure, Request, Response, Transport, TransportError};
use crate::{Error, Result, Runtime, portable::BoxFuture};

/// Trusts the system's root certificates and follows its proxy settings, except to loopback addresses.
#[derive(Debug)]
pub struct ReqwestTransport {
    runtime: Runtime,
    extra_roots: Vec<CertificateDer<'static>>,
    clients: Mutex<HashMap<Route, reqwest::Client>>,
}

/// What reqwest settles for a whole client, and we for each request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Route {
    connect_timeout: Option<Duration>,
    loopback: bool,
    https: bool,
}

impl ReqwestTransport {
    pub fn new() -> Result<Self> {
        Runtime::shared().map(Self::on)
    }

    pub fn on(runtime: Runtime) -> Self {
        Self { runtime, extra_roots: Vec::new(), clients: Mutex::default() }
    }

    /// Also trusts the certificates in a PEM file.
    pub fn trusting(mut self, pem: &[u8]) -> Result<Self> {
        let unreadable =
            |cause: &str| Error::invalid_input(format!("The root certificates cannot be read: {cause}"));
        let roots: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
        match roots.map_err(|cause| unreadable(&cause.to_string()))? {
            roots if roots.is_empty() => return Err(unreadable("there is no PEM certificate in them")),
            roots => self.extra_roots.extend(roots),
        }
        Ok(self)
    }

    fn prepare(&self, request: Request) -> Result<reqwest::RequestBuilder, Box<dyn std::error::Error>> {
        let url = Url::parse(&request.url)?;
        let route = Route {
            connect_timeout: request.connect_timeout,
            loopback: url.host_str().is_some_and(is_loopback),
            https: url.scheme() == "https",
        };
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        let client = match clients.entry(route) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.client_for(route)?),
        };
        let builder = client.request(Method::from_bytes(request.method.as_bytes())?, url);
        let builder =
            request.headers.iter().fold(builder, |builder, (name, value)| builder.header(name, value));
        Ok(request.body.into_iter().fold(builder, reqwest::RequestBuilder::body))
    }

    fn client_for(&self, route: Route) -> Result<reqwest::Client, Box<dyn std::error::Error>> {
        let mut builder = reqwest::Client::builder()
            .tls_backend_preconfigured(self.tls_for(route)?)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .user_agent(concat!("tavern-kit/", env!("CARGO_PKG_VERSION")));
        if let Some(limit) = route.connect_timeout {
            builder = builder.connect_timeout(limit);
        }
        Ok(if route.loopback { builder.no_proxy() } else { builder }.build()?)
    }

    fn tls_for(&self, route: Route) -> Result<rustls::ClientConfig, rustls::Error> {
        #[allow(
            deprecated,
            reason = "ring builds for every target with just a C compiler; an app can install another"
        )]
        let provider = CryptoProvider::get_default()
            .cloned()
            .unwrap_or_else(|| rustls::crypto::ring::default_provider().into());
        let builder = rustls::ClientConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()?;
        // Loading the system's roots takes longer than a local call, which has no use for them.
        let builder = match (route.https || !route.loopback).then(|| self.system_verifier(provider)) {
            Some(Ok(verifier)) => builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)),
            Some(Err(cause)) if route.https => return Err(cause),
            // Plain HTTP needs them only for a proxy, so it also works on a system that has none.
            _ => builder.with_root_certificates(rustls::RootCertStore::empty()),
        };
        let mut config = builder.with_no_client_auth();
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(config)
    }

    #[cfg(not(target_os = "android"))]
    fn system_verifier(&self, provider: Arc<CryptoProvider>) -> Result<Verifier, rustls::Error> {
        Verifier::new_with_extra_roots(self.extra_roots.iter().cloned(), provider)
    }

    /// There the verifier panics unless the app has handed it the JVM.
    #[cfg(target_os = "android")]
    fn system_verifier(&self, _: Arc<CryptoProvider>) -> Result<Verifier, rustls::Error> {
        Err(rustls::Error::General("on Android, use the OkHttp transport".into()))
    }
}

impl Transport for ReqwestTransport {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, TransportError>> {
        Box::pin(async move {
            let request = self
                .prepare(request)
                .map_err(|cause| TransportError::new(Failure::Connect, cause.to_string()))?;
            Inbox::start(self.runtime.handle(), request).response().await
        })
    }
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost"
        || host.ends_with(".localhost")
        || address.is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
}

impl From<reqwest::Error> for TransportError {
    fn from(error: reqwest::Error) -> Self {
        let failure = match (error.is_connect() || error.is_builder(), error.is_timeout()) {
            (true, true) => Failure::ConnectTimeout,
            (true, false) => Failure::Connect,
            (false, _) => Failure::Interrupted,
        };
        // reqwest's own words say only that something failed; the cause lies further down.
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        let causes: Vec<_> = causes.map(ToString::to_string).collect();
        Self::new(
            failure,
            if causes.is_empty() { error.without_url().to_string() } else { causes.join(": ") },
        )
    }
}
