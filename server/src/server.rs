use std::{
    fmt, io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use axum::{Router, serve::ListenerExt};
use tavern_embedded::Embedded;
use tavern_engine::EngineError;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::{
    AgentServer, AgentServerOptions, RuntimeStore,
    access::{Access, OwnerOrToken},
    cors::Origins,
    front::{self, Front},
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
    /// Also serves agent sessions, to whoever has the key and to the tokens that they mint.
    pub hosting: Option<Hosting>,
}

#[derive(Clone)]
pub struct Hosting {
    pub store: RuntimeStore,
    pub options: AgentServerOptions,
}

impl Default for Options {
    fn default() -> Self {
        Self { address: (Ipv4Addr::LOCALHOST, 3000).into(), key: None, origins: Vec::new(), hosting: None }
    }
}

/// A bound socket. Connections wait until [`Server::serve`] runs, on a Tokio runtime.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    front: Front,
}

impl Server {
    pub async fn bind(embedded: Embedded, options: Options) -> Result<Self, ServeError> {
        let access = Access::new(options.address, options.key)?;
        let origins = Origins::new(&options.origins)?;
        let agents = options.hosting.map(|hosting| hosting.behind(&access)).transpose()?;
        let cannot_bind = |cause| ServeError::Bind { address: options.address, cause };
        let listener = TcpListener::bind(options.address).await.map_err(cannot_bind)?;
        let address = listener.local_addr().map_err(cannot_bind)?;
        Ok(Self {
            listener,
            address,
            front: Front { embedded, agents, access, origins, closing: CancellationToken::new() },
        })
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

    /// Answers until `shutdown` resolves, then ends the open streams, which cancels their chat turns. Agent
    /// sessions go on in their workers.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) {
        let front = Arc::new(self.front);
        // Without this, Nagle's algorithm holds each chunk of a reply back.
        let listener = self.listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let router = Router::new().fallback(front::answer).with_state(front.clone());
        let closed = front.closing.clone().cancelled_owned();
        let serving = axum::serve(listener, router).with_graceful_shutdown(closed).into_future();
        let stopping = async {
            shutdown.await;
            front.agents.iter().for_each(AgentServer::drain);
            front.closing.cancel();
            tokio::time::sleep(SHUTDOWN_GRACE).await;
        };
        tokio::select! {
            _ = serving => {}
            () = stopping => {}
        }
    }
}

impl Hosting {
    fn behind(self, access: &Access) -> Result<AgentServer, ServeError> {
        let tokens = self.options.tokens.clone();
        if tokens.is_some() && matches!(access, Access::Local) {
            return Err(ServeError::Hosting(EngineError::invalid_options(
                "Tokens need a key too, since without one every local caller may do anything",
            )));
        }
        AgentServer::new(self.store, OwnerOrToken { access: access.clone(), tokens }, self.options)
            .map_err(ServeError::Hosting)
    }
}

#[derive(Debug)]
pub enum ServeError {
    Hosting(EngineError),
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
            Self::Hosting(cause) => cause.fmt(f),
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
