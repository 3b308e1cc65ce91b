//! Turns what the API gives into what a screen shows. All but [`resolve_item_by_path`] are pure.
//!
//! ```
//! use tavern_kit::{api::*, helpers::*};
//!
//! let chunk = TavernRespondStreamEvent::Chunk(TavernRespondChunkPayload { chunk: "Fog".into() });
//! let state = reduce_respond_stream(create_initial_respond_stream_state(), chunk);
//! assert_eq!((state.status, &*state.content), (RespondStreamStatus::Streaming, "Fog"));
//! ```

mod client_data;
mod errors;
mod floor_steps;
#[cfg(feature = "uniffi")]
mod foreign;
mod preview;
mod project_events;
mod respond_stream;
#[doc(hidden)]
pub mod rules;
mod timeline;
mod tools;
mod usage;
mod variables;

pub use client_data::*;
pub use errors::*;
pub use floor_steps::*;
pub use preview::*;
pub use project_events::*;
pub use respond_stream::*;
pub use timeline::*;
pub use tools::*;
pub use usage::*;
pub use variables::*;
