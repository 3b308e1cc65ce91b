//! What Tavern Kit generates replies with. [`model`] is the port to a language model, with its adapters.

mod error;
pub mod id;
pub mod model;
mod platform;

#[cfg(feature = "session")]
pub mod event;
#[cfg(feature = "session")]
pub mod message;
#[cfg(feature = "session")]
pub mod usage;

pub use error::{EngineError, ErrorCode, Result};
pub use platform::{Platform, Spawner};
