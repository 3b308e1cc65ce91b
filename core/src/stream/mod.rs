//! The server's two event streams. Each has a reader that hands out JSON text, a batch at a time, and a typed
//! stream over it.

mod project;
mod respond;
mod source;
mod typed;

pub use project::{ProjectFrame, ProjectReader};
pub use respond::{ANY_TURN, EventKind, RespondFrame, RespondReader, UnreadEvent};
pub use source::Progress;
#[cfg(feature = "uniffi")]
pub(crate) use typed::MOST_ITEMS;
pub use typed::{ProjectEventStream, RespondStream};
