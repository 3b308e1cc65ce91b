//! Keeps a session's state and its store in step: the state changes only once the store has the change.

use std::{future::pending, sync::Mutex, time::Duration};

use futures_util::{future::join, lock::Mutex as AsyncMutex};
use serde::Deserialize;
use tavern_kit::Timer;
use tokio_util::sync::CancellationToken;

use super::{
    ContextChange, DurableEvent, DurableEventEnvelope, DurableSessionProjection, SCHEMA_VERSION, SessionState,
};
use crate::{
    EngineError, ErrorCode, Platform, Result,
    id::{CommandId, EventId, EventSequence, ExecutionLeaseId, RequestId, SessionId},
    message::ConversationMessage,
    platform::{lock, unless},
    store::{Append, CommitMeta, Lease, LeaseClaim, SessionStore, SessionSummary, Storage, Store, not_found},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Durability {
    /// Accepted input, the start of a non-idempotent tool and a turn's end survive a power cut.
    #[default]
    Disk,
    /// Everything survives the death of the process, and nothing waits for the disk.
    Process,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LeaseTiming {
    pub renew_ms: u64,
    /// Another turn may take a lease that has not been renewed for this long.
    pub stale_ms: u64,
}

impl Default for LeaseTiming {
    fn default() -> Self {
        Self { renew_ms: 5_000, stale_ms: 20_000 }
    }
}

/// Events that are written together or not at all.
#[derive(Default)]
pub(crate) struct Entry {
    pub events: Vec<DurableEvent>,
    pub request_id: Option<RequestId>,
    pub step: Option<u32>,
    pub command_id: Option<CommandId>,
}

pub(crate) struct Journal {
    id: SessionId,
    platform: Platform,
    store: Option<Store>,
    durability: Durability,
    timing: LeaseTiming,
    state: Mutex<SessionState>,
    writer: AsyncMutex<Writer>,
}

#[derive(Default)]
struct Writer {
    /// Tells this session from a later one with the same id.
    created_at: Option<u64>,
    lease: Option<Lease>,
    /// Why nothing more may be written until the session has been read again.
    broken: Option<EngineError>,
    /// A simple store failed its last commit, so what it holds is unknown.
    must_rewrite: bool,
}

impl Journal {
    pub fn new(
        id: SessionId,
        platform: Platform,
        store: Option<Store>,
        durability: Durability,
        timing: LeaseTiming,
    ) -> Self {
        Self {
            id,
            platform,
            store,
            durability,
            timing,
            state: Mutex::default(),
            writer: AsyncMutex::default(),
        }
    }

    pub fn read<T>(&self, read: impl FnOnce(&SessionState) -> T) -> T {
        read(&lock(&self.state))
    }

    pub fn store(&self) -> Option<&Store> {
        self.store.as_ref()
    }

    /// Reads the stored session. False if there is none.
    pub async fn load(&self) -> Result<bool> {
        let loaded = match &self.store {
            Some(Store::Ports(storage)) => self.catch_up(storage, &mut *self.writer.lock().await).await,
            Some(store) => store.load(&self.id).await.map(|state| *lock(&self.state) = state),
            None => return Ok(false),
        };
        loaded
            .map(|()| true)
            .or_else(|error| if error.code == ErrorCode::SessionNotFound { Ok(false) } else { Err(error) })
    }

    /// Stores a new session that begins in `state`.
    pub async fn create(&self, summary: SessionSummary, mut state: SessionState) -> Result<()> {
        state.head = EventSequence::default();
        match &self.store {
            Some(Store::Ports(storage)) => {
                let SessionState { messages, projection, .. } = state.clone();
                let summary = SessionSummary { message_count: messages.len(), ..summary };
                let base = DurableEvent::ContextReplaced {
                    reason: ContextChange::Import,
                    messages,
                    projection: projection.into(),
                };
                let events = Vec::from_iter((state != SessionState::default()).then_some(base));
                let events = Entry { events, ..Entry::default() }.seal(&self.id, state.head, &self.platform);
                state.head = EventSequence(events.len() as u64);
                self.writer.lock().await.created_at = Some(summary.created_at);
                storage.events().create(summary, events).await?;
            }
            Some(Store::Simple(store)) => {
                store.create(summary).await?;
                if state != SessionState::default() {
                    self.commit(&**store, &state, true).await?;
                }
            }
            None => {}
        }
        *lock(&self.state) = state;
        Ok(())
    }

    /// Does `work` with the session leased and up to date. If the lease is lost, `cancel` fires.
    pub async fn hold<T>(
        &self,
        cancel: &CancellationToken,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.writer.lock().await.broken = None;
        let Some(Store::Ports(storage)) = &self.store else { return work.await };
        let owner = ExecutionLeaseId::generate(&self.platform);
        let claim = LeaseClaim {
            session_id: self.id.clone(),
            owner,
            host: host_name(),
            stale_ms: self.timing.stale_ms,
        };
        let lease = storage.events().acquire(claim).await?;
        let finished = CancellationToken::new();
        let work = async {
            let _finishes = finished.clone().drop_guard();
            let mut writer = self.writer.lock().await;
            writer.lease = Some(lease.clone());
            self.catch_up(storage, &mut writer).await?;
            drop(writer);
            work.await
        };
        let renewing = unless(finished.cancelled(), async {
            let lost = self.renew_until_lost(storage, &lease).await;
            self.writer.lock().await.broken.get_or_insert(lost);
            cancel.cancel();
            pending::<()>().await;
        });
        let (result, _) = join(work, renewing).await;
        // A lease that cannot be released goes stale by itself.
        if let Err(error) = storage.events().release(lease).await {
            tracing::warn!(code = %error.code, "a lease was not released");
        }
        result
    }

    /// After a failure, every later write of this turn fails in the same way.
    pub async fn append(&self, entry: Entry) -> Result<()> {
        self.write(&mut *self.writer.lock().await, entry).await
    }

    /// `amend` changes the projection as it stands when the write has its turn.
    pub async fn replace_context(
        &self,
        reason: ContextChange,
        messages: Vec<ConversationMessage>,
        amend: impl FnOnce(&mut DurableSessionProjection),
    ) -> Result<()> {
        let mut writer = self.writer.lock().await;
        let mut projection = self.read(|state| Box::new(state.projection.clone()));
        (projection.measure, projection.rewrites) = (None, projection.rewrites + 1);
        amend(&mut projection);
        let request_id = projection.open_turn.as_ref().map(|turn| turn.request_id.clone());
        let events = vec![DurableEvent::ContextReplaced { reason, messages, projection }];
        self.write(&mut writer, Entry { events, request_id, ..Entry::default() }).await
    }

    async fn write(&self, writer: &mut Writer, entry: Entry) -> Result<()> {
        writer.broken.clone().map_or(Ok(()), Err)?;
        let written = match &self.store {
            _ if entry.events.is_empty() => Ok(()),
            Some(Store::Ports(storage)) => self.write_events(storage, writer.lease.clone(), entry).await,
            Some(Store::Simple(store)) => self.write_history(&**store, writer, entry).await,
            None => {
                entry.apply_to(&mut lock(&self.state));
                Ok(())
            }
        };
        written.inspect_err(|error| writer.broken = Some(error.clone()))
    }

    async fn write_events(&self, storage: &Storage, lease: Option<Lease>, entry: Entry) -> Result<()> {
        let (head, known) = self.read(|state| (state.head, state.messages.len()));
        let message_count = entry.events.iter().fold(known, |count, event| match event {
            DurableEvent::MessageAdded(_) => count + 1,
            DurableEvent::ContextReplaced { messages, .. } => messages.len(),
            _ => count,
        });
        let must_sync = self.durability == Durability::Disk && entry.events.iter().any(must_reach_disk);
        let events = entry.seal(&self.id, head, &self.platform);
        let session_id = self.id.clone();
        let append = Append {
            session_id,
            expected_head: head,
            lease,
            events: events.clone(),
            message_count,
            must_sync,
        };
        if let Err(error) = storage.events().append(append).await {
            // Only the answer may have been lost.
            let next = storage.repository().read_events(self.id.clone(), head, 1).await.unwrap_or_default();
            if next.first().is_none_or(|next| next.event_id != events[0].event_id) {
                return Err(error);
            }
        }
        let head = EventSequence(head.0 + events.len() as u64);
        lock(&self.state).catch_up(events, head, "memory")
    }

    async fn write_history(&self, store: &dyn SessionStore, writer: &mut Writer, entry: Entry) -> Result<()> {
        let mut next = self.read(SessionState::clone);
        let rewrites = next.projection.rewrites;
        entry.apply_to(&mut next);
        let rewritten =
            std::mem::replace(&mut writer.must_rewrite, true) || next.projection.rewrites != rewrites;
        self.commit(store, &next, rewritten).await?;
        writer.must_rewrite = false;
        *lock(&self.state) = next;
        Ok(())
    }

    async fn commit(&self, store: &dyn SessionStore, state: &SessionState, rewritten: bool) -> Result<()> {
        let meta =
            CommitMeta { session_id: self.id.clone(), rewritten, recovery: Some(state.projection.clone()) };
        store.commit(self.id.clone(), state.messages.clone(), meta).await
    }

    async fn catch_up(&self, storage: &Storage, writer: &mut Writer) -> Result<()> {
        let repository = storage.repository();
        let log = repository.read(self.id.clone(), self.read(|state| state.head)).await?;
        let log = log
            .filter(|log| *writer.created_at.get_or_insert(log.summary.created_at) == log.summary.created_at);
        let log = log.ok_or_else(|| not_found(&self.id))?;
        lock(&self.state).catch_up(log.events, log.summary.head, &repository.backend())
    }

    async fn renew_until_lost(&self, storage: &Storage, lease: &Lease) -> EngineError {
        loop {
            self.platform.sleep(Duration::from_millis(self.timing.renew_ms)).await;
            let limit = Duration::from_millis(self.timing.stale_ms);
            let cause = match self.platform.within(limit, storage.events().renew(lease.clone())).await {
                Some(Ok(())) => continue,
                Some(Err(error)) => error.message,
                None => "The store did not answer".into(),
            };
            return EngineError::new(
                ErrorCode::LeaseLost,
                format!("The turn's lease could not be renewed. {cause}"),
            );
        }
    }
}

impl Entry {
    pub fn seal(
        self,
        session_id: &SessionId,
        head: EventSequence,
        platform: &Platform,
    ) -> Vec<DurableEventEnvelope> {
        let recorded_at = platform.now_ms();
        let envelope = |(event, sequence)| DurableEventEnvelope {
            schema_version: SCHEMA_VERSION,
            event_id: EventId::generate(platform),
            sequence: EventSequence(sequence),
            session_id: session_id.clone(),
            event,
            recorded_at,
            command_id: self.command_id.clone(),
            request_id: self.request_id.clone(),
            step: self.step,
        };
        self.events.into_iter().zip(head.next().0..).map(envelope).collect()
    }

    fn apply_to(self, state: &mut SessionState) {
        state.head.0 += self.events.len() as u64;
        self.events.into_iter().for_each(|event| state.apply(event));
    }
}

fn must_reach_disk(event: &DurableEvent) -> bool {
    use DurableEvent::*;
    match event {
        InputAccepted(_) | TurnEnded { .. } | ToolReconciled(_) => true,
        ToolStarted { side_effect, .. } => *side_effect == crate::tool::SideEffect::NonIdempotent,
        ContextReplaced { reason, .. } => *reason == ContextChange::Restore,
        TurnStarted { .. } | MessageAdded(_) | PermissionRequested { .. } | PermissionDecided { .. } => false,
    }
}

fn host_name() -> String {
    if cfg!(target_family = "wasm") { "a page".into() } else { format!("process {}", std::process::id()) }
}
