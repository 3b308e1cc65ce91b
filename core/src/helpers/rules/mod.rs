//! What the helpers decide, apart from the records that they decide about.
//!
//! A rule sees only the words and numbers that it reads, and answers with a verdict or with positions. So it
//! serves both Rust's records and JavaScript's objects, which never cross into wasm and keep their identity.

pub mod client_data;
pub mod errors;
pub mod floor_steps;
pub mod order;
pub mod project_events;
pub mod respond_stream;
pub mod timeline;
pub mod tools;
pub mod variables;
