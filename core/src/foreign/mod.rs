//! The client as Kotlin and Swift get it, through uniffi. Each declared type and operation is exported by its
//! own macro; this is the part that is written by hand.

mod answer;
mod backup;
mod batches;
mod blob;
#[cfg(feature = "files")]
mod card;
mod chat;
mod client;
mod error;
mod json;
mod shared;
mod streams;
mod transport;
mod watch;

pub use answer::Answer;
#[doc(hidden)]
pub use batches::{Batches, Items, stream_object};
use blob::Blob;
pub use client::TavernClient;
pub use error::{Result, TavernError};
pub use streams::ProjectEventStream;
pub(crate) use streams::respond_stream;
pub use transport::{HttpTransport, export_transport};
