//! Where sessions are kept.
//!
//! A full backend implements [`SessionRepository`] and [`SessionEventStore`], and passes [`conformance`]. A
//! host that only wants to keep histories implements the five methods of [`SessionStore`].

mod catalog;
mod checkpoint;
pub mod conformance;
mod memory;
mod ports;
mod record;
mod simple;
#[cfg(feature = "sqlite")]
mod sqlite;

pub use catalog::{CatalogCursor, CatalogPage, CatalogQuery, SessionPatch, SessionSummary};
pub use checkpoint::{Checkpoint, CheckpointInfo, CheckpointStore, CheckpointTrigger};
pub use memory::MemoryStore;
pub use ports::{
    Append, Lease, LeaseClaim, Outcome, SessionEventStore, SessionLog, SessionRepository, Storage,
    StoreStatistics,
};
pub use record::{SessionRecord, already_exists, not_found};
pub use simple::{CommitMeta, HistoryObserver, SessionStore, Store, StoredSession};
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;
