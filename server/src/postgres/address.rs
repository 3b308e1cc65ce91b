//! Where the database is, and how to reach it safely.

use std::{sync::Arc, time::Duration};

use rustls_platform_verifier::BuilderVerifierExt;
use tavern_engine::tool::BoxError;
use tokio_postgres::{
    Config,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::statements::with_causes;
use crate::access::is_loopback;

/// A process that is frozen in a transaction must not keep its rows locked.
const SESSION_LIMITS: &str = "-c idle_in_transaction_session_timeout=5s -c lock_timeout=15s";
const DEAD_PEER: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub(super) struct Address {
    /// Without the password.
    pub name: String,
    pub config: Config,
    pub tls: MakeRustlsConnect,
}

impl Address {
    /// TLS is always verified. Unless `sslmode` says otherwise, another machine needs it and this one does not.
    pub fn parse(url: &str) -> Result<Self, BoxError> {
        let url = url
            .replace("sslmode=verify-full", "sslmode=require")
            .replace("sslmode=verify-ca", "sslmode=require");
        let mut config: Config = url.parse().map_err(|cause| with_causes(&cause))?;
        let host = |host: &Host| match host {
            Host::Tcp(name) => name.clone(),
            #[cfg(unix)]
            Host::Unix(_) => "localhost".into(),
        };
        let hosts: Vec<_> = config.get_hosts().iter().map(host).collect();
        if config.get_ssl_mode() == SslMode::Prefer {
            config.ssl_mode(if hosts.iter().all(|host| is_loopback(host)) {
                SslMode::Disable
            } else {
                SslMode::Require
            });
        }
        let options = format!("{SESSION_LIMITS} {}", config.get_options().unwrap_or_default());
        config
            .options(options)
            .connect_timeout(DEAD_PEER)
            .keepalives_idle(DEAD_PEER)
            .tcp_user_timeout(DEAD_PEER);
        #[allow(deprecated, reason = "the one provider that builds with only a C compiler")]
        let tls =
            rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let tls = tls.with_safe_default_protocol_versions()?.with_platform_verifier()?.with_no_client_auth();
        let (port, database) =
            (config.get_ports().first().unwrap_or(&5432), config.get_dbname().unwrap_or_default());
        Ok(Self {
            name: format!("postgres://{}:{port}/{database}", hosts.join(",")),
            config,
            tls: MakeRustlsConnect::new(tls),
        })
    }
}
