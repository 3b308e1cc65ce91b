//! The complete client for TavernHeadless.
//!
//! ```no_run
//! use futures_util::TryStreamExt;
//! use tavern_kit::{Client, api::*};
//!
//! # async fn chat() -> tavern_kit::Result<()> {
//! let client = Client::new("http://localhost:3000")?;
//! let session = client.sessions().create(Default::default()).await?;
//! let turn = SessionRespondFields { message: "Hello".into(), ..Default::default() };
//! let mut reply = client.sessions().respond_stream(&session.id, turn).await?;
//! while let Some(event) = reply.try_next().await? {
//!     if let TavernRespondStreamEvent::Chunk(piece) = event {
//!         print!("{}", piece.chunk);
//!     }
//! }
//! # Ok(()) }
//! ```

pub mod api;
mod arguments;
pub mod call;
pub mod chat;
mod client;
pub mod codec;
mod error;
#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "uniffi")]
#[doc(hidden)]
pub mod foreign;
pub mod helpers;
pub mod jobs;
pub mod json_text;
pub mod portable;
#[cfg(feature = "tokio")]
mod runtime;
pub mod shape;
pub mod sse;
pub mod stream;
mod timer;
pub mod transport;
pub mod watch;

pub use call::{Call, Download, Pager};
pub use client::{
    Answer, Backoff, CallOptions, Client, ClientBuilder, HeaderProvider, Limits, LogEntry, LogEntryKind,
    Logger, RawRequest, RetryPolicy, Timeouts, url::join as resolve_path,
};
pub use error::{Error, ErrorInfo, ErrorKind, Result, StrangeAnswer};
#[cfg(feature = "tokio")]
pub use runtime::Runtime;
pub use shape::{Json, JsonObject};
pub use stream::{ProjectEventStream, RespondStream};
pub use timer::Timer;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Guide;

#[cfg(feature = "uniffi")]
uniffi::setup_scaffolding!();
