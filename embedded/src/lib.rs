//! The chat part of the TavernHeadless API, answered in process on SQLite. A program written for the
//! client runs on it unchanged, with no server.
//!
//! ```
//! use tavern_embedded::{Embedded, Options};
//! use tavern_engine::model::OfflineModel;
//! use tavern_kit::api::*;
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let model = std::sync::Arc::new(OfflineModel::new(Default::default()));
//! let client = Embedded::open(Options { model: Some(model), ..Default::default() })?.client();
//! let session = client.sessions().create(Default::default()).await?;
//! let turn = SessionRespondFields { message: "Hello".into(), ..Default::default() };
//! assert!(client.sessions().respond(&session.id, turn).await?.generated_text.contains("Hello"));
//! # Ok(()) }
//! ```

mod about;
mod branches;
mod characters;
mod database;
mod embedded;
mod error;
mod floors;
mod messages;
mod options;
mod pages;
mod projects;
mod prompt;
mod revisions;
mod routes;
mod sessions;
mod snapshot;
mod temporary;
mod timeline;
mod transfer;
mod turn;
mod wire;

pub use embedded::Embedded;
pub use error::{ApiError, OpenError};
pub use options::Options;
pub use tavern_engine::model::ModelOptions;
