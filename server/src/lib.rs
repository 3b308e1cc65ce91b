//! Serves [`Embedded`](tavern_embedded::Embedded) over HTTP.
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
mod cors;
mod gateway;
mod server;

pub use server::{Options, ServeError, Server};
