//! A conversation engine to embed in an application: durable turns, tools, permissions, MCP, skills and
//! compaction.
//!
//! One turn loop has four surfaces. [`session`] is a live session with an event stream, [`agent`] the shortest
//! path from prompt to reply, [`conversation`] a catalog of durable sessions, and [`run`] a turn that outlives
//! its caller. [`remote`] is the protocol and the client for sessions on a server.

mod error;
pub mod id;
pub mod model;
mod platform;

pub use error::{EngineError, ErrorCode, Result};
pub use platform::{Platform, Spawner};

#[cfg(feature = "session")]
pub mod agent;
#[cfg(feature = "session")]
pub mod builtin;
#[cfg(feature = "session")]
mod compaction;
#[cfg(feature = "conversation")]
pub mod conversation;
#[cfg(feature = "session")]
pub mod event;
#[cfg(feature = "session")]
pub mod journal;
#[cfg(feature = "mcp")]
pub mod mcp;
#[cfg(feature = "session")]
pub mod message;
#[cfg(feature = "session")]
pub mod permission;
#[cfg(feature = "session")]
pub mod provider;
#[cfg(feature = "session")]
pub mod remote;
#[cfg(feature = "session")]
pub mod run;
#[cfg(feature = "session")]
pub mod session;
#[cfg(feature = "session")]
pub mod skill;
#[cfg(feature = "session")]
pub mod store;
#[cfg(feature = "session")]
pub mod tool;
#[cfg(feature = "session")]
mod turn;
#[cfg(feature = "session")]
pub mod usage;
#[cfg(feature = "session")]
pub mod view;
