use std::{
    collections::BTreeMap,
    future::ready,
    sync::{Arc, Mutex},
};

use tavern_kit::portable::MaybeSend;

use super::{
    Append, CatalogPage, CatalogQuery, Checkpoint, CheckpointInfo, CheckpointStore, Lease, LeaseClaim,
    Outcome, SessionEventStore, SessionLog, SessionPatch, SessionRecord, SessionRepository, SessionSummary,
    StoreStatistics, already_exists, not_found,
};
use crate::{
    Platform, Result,
    id::{EventSequence, ExecutionCheckpointId, SessionId},
    journal::DurableEventEnvelope,
    platform::lock,
};

/// A full backend that lasts as long as its clones do.
#[derive(Clone)]
pub struct MemoryStore {
    name: String,
    platform: Platform,
    contents: Arc<Mutex<Contents>>,
}

#[derive(Default)]
struct Contents {
    sessions: BTreeMap<SessionId, Kept>,
    checkpoints: BTreeMap<ExecutionCheckpointId, Checkpoint>,
}

struct Kept {
    record: SessionRecord,
    events: Vec<DurableEventEnvelope>,
}

impl MemoryStore {
    /// # Panics
    /// If the thread that keeps the time cannot be started.
    #[cfg(not(target_family = "wasm"))]
    #[expect(clippy::new_without_default, reason = "wasm has no default platform")]
    pub fn new() -> Self {
        Self::on(Platform::shared().expect("a thread for timers"))
    }

    /// Goes by that platform's clock.
    pub fn on(platform: Platform) -> Self {
        Self { name: platform.unique("memory"), platform, contents: Arc::default() }
    }

    fn with<T: MaybeSend + 'static>(
        &self,
        work: impl FnOnce(&mut Contents, u64) -> Result<T>,
    ) -> Outcome<'_, T> {
        Box::pin(ready(work(&mut lock(&self.contents), self.platform.now_ms())))
    }
}

impl Contents {
    fn session(&mut self, id: &SessionId) -> Result<&mut Kept> {
        self.sessions.get_mut(id).ok_or_else(|| not_found(id))
    }

    fn remove(&mut self, id: &SessionId) -> bool {
        self.checkpoints.retain(|_, checkpoint| checkpoint.info.session_id != *id);
        self.sessions.remove(id).is_some()
    }
}

impl Kept {
    fn after(&self, position: EventSequence) -> &[DurableEventEnvelope] {
        self.events.get(position.0 as usize..).unwrap_or_default()
    }
}

impl SessionRepository for MemoryStore {
    fn backend(&self) -> String {
        self.name.clone()
    }

    fn initialize(&self) -> Outcome<'_, ()> {
        self.health()
    }

    fn summary(&self, id: SessionId) -> Outcome<'_, Option<SessionSummary>> {
        self.with(|contents, _| Ok(contents.sessions.get(&id).map(|kept| kept.record.summary.clone())))
    }

    fn read(&self, id: SessionId, after: EventSequence) -> Outcome<'_, Option<SessionLog>> {
        let log = |kept: &Kept| SessionLog {
            summary: kept.record.summary.clone(),
            events: kept.after(kept.record.read_after(after)).to_vec(),
        };
        self.with(|contents, _| Ok(contents.sessions.get(&id).map(log)))
    }

    fn read_events(
        &self,
        id: SessionId,
        after: EventSequence,
        limit: usize,
    ) -> Outcome<'_, Vec<DurableEventEnvelope>> {
        self.with(|contents, _| Ok(contents.session(&id)?.after(after).iter().take(limit).cloned().collect()))
    }

    fn list(&self, query: CatalogQuery) -> Outcome<'_, CatalogPage> {
        self.with(|contents, _| {
            let summaries = contents.sessions.values().map(|kept| &kept.record.summary);
            let listed = summaries.filter(|summary| summary.archived == query.archived);
            let ordered: BTreeMap<_, _> = listed.map(|summary| (Some(summary.cursor()), summary)).collect();
            query.page(
                ordered
                    .into_iter()
                    .filter(|(place, _)| *place > query.cursor)
                    .map(|(_, summary)| summary.clone()),
            )
        })
    }

    fn delete(&self, id: SessionId) -> Outcome<'_, bool> {
        self.with(|contents, now| {
            contents.sessions.get(&id).map_or(Ok(()), |kept| kept.record.check_free(now))?;
            Ok(contents.remove(&id))
        })
    }

    fn clean_up(&self, before_ms: u64) -> Outcome<'_, u64> {
        self.with(|contents, now| {
            let disused = contents.sessions.iter().filter(|(_, kept)| kept.record.is_disused(before_ms, now));
            let ids: Vec<_> = disused.map(|(id, _)| id.clone()).collect();
            Ok(ids.iter().filter(|id| contents.remove(id)).count() as u64)
        })
    }

    fn statistics(&self) -> Outcome<'_, StoreStatistics> {
        self.with(|Contents { sessions, .. }, _| {
            let events = sessions.values().map(|kept| kept.events.len() as u64).sum();
            Ok(StoreStatistics { sessions: sessions.len() as u64, events, bytes: None })
        })
    }

    fn health(&self) -> Outcome<'_, ()> {
        Box::pin(ready(Ok(())))
    }
}

impl SessionEventStore for MemoryStore {
    fn backend(&self) -> String {
        self.name.clone()
    }

    fn create(&self, summary: SessionSummary, events: Vec<DurableEventEnvelope>) -> Outcome<'_, ()> {
        self.with(|contents, _| {
            if contents.sessions.contains_key(&summary.id) {
                return Err(already_exists(&summary.id));
            }
            contents
                .sessions
                .insert(summary.id.clone(), Kept { record: SessionRecord::new(summary, &events)?, events });
            Ok(())
        })
    }

    fn append(&self, append: Append) -> Outcome<'_, EventSequence> {
        self.with(|contents, _| {
            let Kept { record, events } = contents.session(&append.session_id)?;
            let earlier: Vec<_> = match append.events.first().and_then(|event| event.command_id.as_ref()) {
                None => Vec::new(),
                command => {
                    events.iter().filter(|event| event.command_id.as_ref() == command).cloned().collect()
                }
            };
            if record.append(&append, &earlier)? {
                events.extend(append.events);
            }
            Ok(record.summary.head)
        })
    }

    fn update(&self, id: SessionId, revision: u64, patch: SessionPatch) -> Outcome<'_, SessionSummary> {
        self.with(|contents, now| contents.session(&id)?.record.update(revision, patch, now))
    }

    fn acquire(&self, claim: LeaseClaim) -> Outcome<'_, Lease> {
        self.with(|contents, now| contents.session(&claim.session_id)?.record.acquire(claim, now))
    }

    fn renew(&self, lease: Lease) -> Outcome<'_, ()> {
        self.with(|contents, now| contents.session(&lease.claim.session_id)?.record.renew(&lease, now))
    }

    fn release(&self, lease: Lease) -> Outcome<'_, ()> {
        self.with(|contents, _| {
            contents.session(&lease.claim.session_id).map(|kept| kept.record.release(&lease))
        })
    }
}

impl CheckpointStore for MemoryStore {
    fn save_checkpoint(&self, checkpoint: Checkpoint) -> Outcome<'_, ()> {
        lock(&self.contents).checkpoints.insert(checkpoint.info.checkpoint_id.clone(), checkpoint);
        Box::pin(ready(Ok(())))
    }

    fn list_checkpoints(&self, session_id: SessionId) -> Outcome<'_, Vec<CheckpointInfo>> {
        self.with(|contents, _| {
            let all = contents.checkpoints.values().map(|checkpoint| &checkpoint.info);
            Ok(all.filter(|info| info.session_id == session_id).cloned().collect())
        })
    }

    fn load_checkpoint(&self, id: ExecutionCheckpointId) -> Outcome<'_, Option<Checkpoint>> {
        self.with(|contents, _| Ok(contents.checkpoints.get(&id).cloned()))
    }

    fn delete_checkpoint(&self, id: ExecutionCheckpointId) -> Outcome<'_, ()> {
        lock(&self.contents).checkpoints.remove(&id);
        Box::pin(ready(Ok(())))
    }
}
