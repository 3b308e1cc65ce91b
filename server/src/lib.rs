//! Tavern Kit on HTTP: the embedded chat server, hosted agent sessions, and the gateway for token mode.
//!
//! ```no_run
//! use tavern_embedded::Embedded;
//! use tavern_server::Server;
//!
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! let server = Server::bind(Embedded::open(Default::default())?, Default::default()).await?;
//! println!("{}", server.url());
//! server.serve(std::future::pending()).await;
//! # Ok(()) }
//! ```

mod access;
mod agent;
mod body;
mod cors;
mod front;
mod postgres;
mod runtime;
mod server;
#[cfg(feature = "opentelemetry")]
pub mod telemetry;
mod worker;

pub use agent::{
    AgentServer, AgentServerOptions, Authenticator, GatewayOptions, Principal, Scope, TenantLimits, Tokens,
};
pub use runtime::{RuntimeStore, RuntimeStoreError, RuntimeTenantStore};
pub use server::{Hosting, Options, ServeError, Server};
pub use worker::{AgentWorker, HostedSession, SessionRunner, WorkerOptions};

#[cfg(doctest)]
#[doc = include_str!("../../docs/engine/remote.md")]
struct Guide;
