use std::{
    fmt, io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use axum::{Router, serve::ListenerExt};
use tavern_embedded::Embedded;
use tokio::{net::TcpListener, sync::watch};

use crate::{
    access::Access,
    cors::Origins,
    gateway::{self, Gateway},
};

/// How long a shutdown waits for connections to close.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Options {
    /// `127.0.0.1:3000` by default. Port 0 takes a free one. Any address but loopback needs a `key`.
    pub address: SocketAddr,
    /// Clients send it as `x-api-key`, or as a bearer token.
    pub key: Option<String>,
    /// The web pages that may call, such as `https://chat.example`, besides those served from loopback.
    pub origins: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { address: (Ipv4Addr::LOCALHOST, 3000).into(), key: None, origins: Vec::new() }
    }
}

/// A bound socket. Connections wait until [`Server::serve`] runs, on a Tokio runtime.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    embedded: Embedded,
    access: Access,
    origins: Origins,
}

impl Server {
    pub async fn bind(embedded: Embedded, options: Options) -> Result<Self, ServeError> {
        let access = Access::new(options.address, options.key)?;
        let origins = Origins::new(&options.origins)?;
        let cannot_bind = |cause| ServeError::Bind { address: options.address, cause };
        let listener = TcpListener::bind(options.address).await.map_err(cannot_bind)?;
        let address = listener.local_addr().map_err(cannot_bind)?;
        Ok(Self { listener, address, embedded, access, origins })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The base URL for a client on this machine.
    pub fn url(&self) -> String {
        let mut address = self.address;
        match address.ip() {
            ip if !ip.is_unspecified() => {}
            ip if ip.is_ipv4() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            _ => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        }
        format!("http://{address}")
    }

    /// Answers until `shutdown` resolves, then ends the open streams, which cancels their turns.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) {
        let Self { listener, embedded, access, origins, .. } = self;
        let (running, closing) = watch::channel(());
        let gateway = Arc::new(Gateway { embedded, access, origins, closing });
        // Without this, Nagle's algorithm holds each chunk of a reply back.
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let closed = gateway.closed();
        let router = Router::new().fallback(gateway::answer).with_state(gateway);
        let serving = axum::serve(listener, router).with_graceful_shutdown(closed).into_future();
        let stopping = async {
            shutdown.await;
            drop(running);
            tokio::time::sleep(SHUTDOWN_GRACE).await;
        };
        tokio::select! {
            _ = serving => {}
            () = stopping => {}
        }
    }
}

#[derive(Debug)]
pub enum ServeError {
    /// The address can be reached from other machines, and no key was given.
    KeyNeeded(SocketAddr),
    /// The key is empty, or could not be sent in a header.
    InvalidKey,
    InvalidOrigin(String),
    Bind {
        address: SocketAddr,
        cause: io::Error,
    },
}

impl fmt::Display for ServeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::KeyNeeded(address) => write!(f, "Other machines can reach {address}, so it needs a key"),
            Self::InvalidKey => f.write_str("The key must be printable ASCII without spaces, and not empty"),
            Self::InvalidOrigin(origin) => {
                write!(
                    f,
                    "{origin:?} is not an origin: give a scheme and a host, such as https://chat.example"
                )
            }
            Self::Bind { address, cause } => write!(f, "Cannot listen on {address}: {cause}"),
        }
    }
}

impl std::error::Error for ServeError {}
