//! The two ports of a full backend. Each method is one atomic operation.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tavern_kit::portable::{BoxFuture, MaybeSend, MaybeSync};

use super::{CatalogPage, CatalogQuery, CheckpointStore, SessionPatch, SessionSummary, not_found};
use crate::{
    EngineError, Result,
    id::{EventSequence, ExecutionLeaseId, SessionId},
    journal::{DurableEventEnvelope, SessionState},
};

/// What a store's method gives.
pub type Outcome<'a, T> = BoxFuture<'a, Result<T>>;

/// Reads sessions, and manages the storage.
pub trait SessionRepository: MaybeSend + MaybeSync + 'static {
    /// Names the storage, such as a file's path. Errors show it, so it holds no credential.
    fn backend(&self) -> String;

    /// Makes or migrates the tables. It is called whenever a session opens, so a repeat should be cheap.
    fn initialize(&self) -> Outcome<'_, ()>;

    fn summary(&self, id: SessionId) -> Outcome<'_, Option<SessionSummary>>;

    /// The events that follow `after`, without those before the latest [base](DurableEventEnvelope::is_base).
    fn read(&self, id: SessionId, after: EventSequence) -> Outcome<'_, Option<SessionLog>>;

    /// Up to `limit` of the events that follow `after`, compacted ones too.
    fn read_events(
        &self,
        id: SessionId,
        after: EventSequence,
        limit: usize,
    ) -> Outcome<'_, Vec<DurableEventEnvelope>>;

    fn list(&self, query: CatalogQuery) -> Outcome<'_, CatalogPage>;

    /// Removes the session with its events and checkpoints, unless it is leased. True if it existed.
    fn delete(&self, id: SessionId) -> Outcome<'_, bool>;

    /// Deletes the sessions last updated before that time, except those pinned or leased, and counts them.
    fn clean_up(&self, before_ms: u64) -> Outcome<'_, u64>;

    fn statistics(&self) -> Outcome<'_, StoreStatistics>;

    /// Fails if the storage cannot be reached.
    fn health(&self) -> Outcome<'_, ()>;
}

/// Writes sessions. [`SessionRecord`](super::SessionRecord) has the rules, so an adapter only loads and saves it.
pub trait SessionEventStore: MaybeSend + MaybeSync + 'static {
    /// The same as that of the repository which reads what this writes.
    fn backend(&self) -> String;

    fn create(&self, summary: SessionSummary, events: Vec<DurableEventEnvelope>) -> Outcome<'_, ()>;

    /// Gives the head. Events whose command is stored already are not written again.
    fn append(&self, append: Append) -> Outcome<'_, EventSequence>;

    fn update(&self, id: SessionId, revision: u64, patch: SessionPatch) -> Outcome<'_, SessionSummary>;

    fn acquire(&self, claim: LeaseClaim) -> Outcome<'_, Lease>;

    fn renew(&self, lease: Lease) -> Outcome<'_, ()>;

    /// Releasing a lease that has been lost does nothing.
    fn release(&self, lease: Lease) -> Outcome<'_, ()>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionLog {
    pub summary: SessionSummary,
    pub events: Vec<DurableEventEnvelope>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Append {
    pub session_id: SessionId,
    pub expected_head: EventSequence,
    /// Needed once the session has ever been leased.
    pub lease: Option<Lease>,
    /// Numbered on from the head. They have one command id, or none.
    pub events: Vec<DurableEventEnvelope>,
    /// The length of the context after them.
    pub message_count: usize,
    /// Whether they must survive a power cut.
    pub must_sync: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LeaseClaim {
    pub session_id: SessionId,
    pub owner: ExecutionLeaseId,
    /// For people: where the owner runs.
    pub host: String,
    /// How long the lease lasts without being renewed.
    pub stale_ms: u64,
}

/// The right to write a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lease {
    #[serde(flatten)]
    pub claim: LeaseClaim,
    /// Greater than that of every earlier lease of the session.
    pub fencing_token: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoreStatistics {
    pub sessions: u64,
    pub events: u64,
    /// On disk, where that is known.
    pub bytes: Option<u64>,
}

/// The two ports of one backend, and perhaps its checkpoints.
#[derive(Clone)]
pub struct Storage {
    repository: Arc<dyn SessionRepository>,
    events: Arc<dyn SessionEventStore>,
    checkpoints: Option<Arc<dyn CheckpointStore>>,
}

impl Storage {
    /// Refuses ports of different backends, which would write to one and resume from another.
    pub fn new(
        repository: Arc<dyn SessionRepository>,
        events: Arc<dyn SessionEventStore>,
        checkpoints: Option<Arc<dyn CheckpointStore>>,
    ) -> Result<Self> {
        let (read, written) = (repository.backend(), events.backend());
        if read != written {
            return Err(EngineError::invalid_options(format!(
                "Sessions would be written to {written} and read from {read}"
            )));
        }
        Ok(Self { repository, events, checkpoints })
    }

    /// With `events` in front of its own writer, to watch or to govern what is written.
    pub fn writing_through(self, events: Arc<dyn SessionEventStore>) -> Self {
        Self { events, ..self }
    }

    pub fn repository(&self) -> &dyn SessionRepository {
        &*self.repository
    }

    pub fn events(&self) -> &dyn SessionEventStore {
        &*self.events
    }

    pub fn checkpoints(&self) -> Option<Arc<dyn CheckpointStore>> {
        self.checkpoints.clone()
    }

    pub async fn load(&self, id: &SessionId) -> Result<SessionState> {
        let log =
            self.repository.read(id.clone(), EventSequence::default()).await?.ok_or_else(|| not_found(id))?;
        let mut state = SessionState::default();
        state.catch_up(log.events, log.summary.head, &self.repository.backend())?;
        Ok(state)
    }
}

/// From an adapter that implements all three.
impl<Adapter: SessionRepository + SessionEventStore + CheckpointStore> From<Adapter> for Storage {
    fn from(adapter: Adapter) -> Self {
        let adapter = Arc::new(adapter);
        Self { repository: adapter.clone(), events: adapter.clone(), checkpoints: Some(adapter) }
    }
}
