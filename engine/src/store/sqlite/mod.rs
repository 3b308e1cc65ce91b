//! The local backend: one SQLite file, which any number of processes may share.

mod database;
mod tables;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use rusqlite::params;
use tavern_kit::Runtime;
use tavern_sqlite::private_folder;

use self::{
    database::{Access, Database, FILE_NAME, Fault},
    tables::{Tables, json},
};
use super::{
    Append, CatalogPage, CatalogQuery, Checkpoint, CheckpointInfo, CheckpointStore, Lease, LeaseClaim,
    Outcome, SessionEventStore, SessionLog, SessionPatch, SessionRecord, SessionRepository, SessionSummary,
    StoreStatistics, already_exists,
};
use crate::{
    Platform, Result,
    id::{EventSequence, ExecutionCheckpointId, SessionId},
    journal::DurableEventEnvelope,
    platform::lock,
};

/// Clones share one connection. Its work is done on Tokio's blocking threads, so any executor can await it.
#[derive(Clone)]
pub struct SqliteStore {
    path: PathBuf,
    runtime: Runtime,
    database: Arc<Mutex<Database>>,
}

impl SqliteStore {
    /// Opens `sessions.db` in `folder`, and makes either if it is missing.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let open = || {
            private_folder(folder)?;
            let folder = folder.canonicalize()?;
            let runtime = Runtime::shared().map_err(|cause| Fault::Failed(cause.to_string()))?;
            let database = Arc::new(Mutex::new(Database::open(&folder, Platform::shared()?)?));
            Ok(Self { path: folder.join(FILE_NAME), runtime, database })
        };
        open().map_err(|fault: Fault| fault.in_file(&folder.join(FILE_NAME)))
    }

    fn run<T: Send + 'static>(
        &self,
        access: Access,
        work: impl FnOnce(&Tables<'_>) -> Result<T, Fault> + Send + 'static,
    ) -> Outcome<'_, T> {
        let database = self.database.clone();
        Box::pin(async move {
            let done =
                self.runtime.handle().spawn_blocking(move || lock(&database).transact(access, work)).await;
            done.unwrap_or_else(|cause| Err(Fault::Failed(cause.to_string())))
                .map_err(|fault| fault.in_file(&self.path))
        })
    }
}

impl SessionRepository for SqliteStore {
    fn backend(&self) -> String {
        self.path.display().to_string()
    }

    /// Opening has done it.
    fn initialize(&self) -> Outcome<'_, ()> {
        Box::pin(async { Ok(()) })
    }

    fn summary(&self, id: SessionId) -> Outcome<'_, Option<SessionSummary>> {
        self.run(Access::Read, move |tables| Ok(tables.find(&id)?.map(|row| row.record.summary)))
    }

    fn read(&self, id: SessionId, after: EventSequence) -> Outcome<'_, Option<SessionLog>> {
        self.run(Access::Read, move |tables| {
            let Some(row) = tables.find(&id)? else { return Ok(None) };
            let events = tables.events(&row, row.record.read_after(after), usize::MAX)?;
            Ok(Some(SessionLog { summary: row.record.summary, events }))
        })
    }

    fn read_events(
        &self,
        id: SessionId,
        after: EventSequence,
        limit: usize,
    ) -> Outcome<'_, Vec<DurableEventEnvelope>> {
        self.run(Access::Read, move |tables| tables.events(&tables.get(&id)?, after, limit))
    }

    fn list(&self, query: CatalogQuery) -> Outcome<'_, CatalogPage> {
        self.run(Access::Read, move |tables| {
            let wanted = (query.limit as u32).saturating_add(1);
            let mut following = Vec::new();
            for (pinned, updated_at, id) in query.ranges() {
                let clauses = "WHERE archived = ?1 AND pinned = ?2 AND updated_at <= ?3 AND (updated_at < ?3 OR id > ?4)
                               ORDER BY updated_at DESC, id LIMIT ?5";
                following.extend(tables.sessions(clauses, params![query.archived, pinned, updated_at, id, wanted])?);
            }
            Ok(query.page(following.into_iter().map(|row| row.record.summary))?)
        })
    }

    fn delete(&self, id: SessionId) -> Outcome<'_, bool> {
        self.run(Access::Erase, move |tables| {
            let Some(mut row) = tables.find(&id)? else { return Ok(false) };
            tables.forget_dead_holder(&mut row);
            row.record.check_free(tables.now)?;
            tables.remove(&row).map(|()| true)
        })
    }

    fn clean_up(&self, before_ms: u64) -> Outcome<'_, u64> {
        self.run(Access::Erase, move |tables| {
            let mut old =
                tables.sessions("WHERE updated_at < ?", [i64::try_from(before_ms).unwrap_or(i64::MAX)])?;
            old.retain(|row| row.record.is_disused(before_ms, tables.now));
            old.iter().try_for_each(|row| tables.remove(row)).map(|()| old.len() as u64)
        })
    }

    fn statistics(&self) -> Outcome<'_, StoreStatistics> {
        self.run(Access::Read, |tables| {
            let sql = "SELECT (SELECT count(*) FROM sessions), (SELECT count(*) FROM events), page_count * page_size
                       FROM pragma_page_count, pragma_page_size";
            let (sessions, events, bytes): (i64, i64, i64) = tables.sql.query_row(sql, [], |row| row.try_into())?;
            Ok(StoreStatistics { sessions: sessions as u64, events: events as u64, bytes: Some(bytes as u64) })
        })
    }

    fn health(&self) -> Outcome<'_, ()> {
        self.run(Access::Read, |tables| tables.sessions("LIMIT 1", []).map(drop))
    }
}

impl SessionEventStore for SqliteStore {
    fn backend(&self) -> String {
        SessionRepository::backend(self)
    }

    fn create(&self, summary: SessionSummary, events: Vec<DurableEventEnvelope>) -> Outcome<'_, ()> {
        self.run(Access::Sync, move |tables| {
            if tables.find(&summary.id)?.is_some() {
                return Err(already_exists(&summary.id).into());
            }
            tables.add_events(&tables.insert(SessionRecord::new(summary, &events)?)?, &events)
        })
    }

    fn append(&self, append: Append) -> Outcome<'_, EventSequence> {
        self.run(if append.must_sync { Access::Sync } else { Access::Write }, move |tables| {
            tables.change(&append.session_id, |row| {
                let command = append.events.first().and_then(|event| event.command_id.as_ref());
                let earlier = command.map(|command| tables.events_of(row, command)).transpose()?;
                if row.record.append(&append, &earlier.unwrap_or_default())? {
                    tables.add_events(row, &append.events)?;
                }
                Ok(row.record.summary.head)
            })
        })
    }

    fn update(&self, id: SessionId, revision: u64, patch: SessionPatch) -> Outcome<'_, SessionSummary> {
        self.run(Access::Sync, move |tables| {
            tables.change(&id, |row| Ok(row.record.update(revision, patch, tables.now)?))
        })
    }

    fn acquire(&self, claim: LeaseClaim) -> Outcome<'_, Lease> {
        self.run(Access::Write, move |tables| {
            tables.change(&claim.session_id.clone(), |row| {
                tables.forget_dead_holder(row);
                row.presence = Some(tables.presence.id.clone());
                Ok(row.record.acquire(claim, tables.now)?)
            })
        })
    }

    fn renew(&self, lease: Lease) -> Outcome<'_, ()> {
        self.run(Access::Write, move |tables| {
            tables.change(&lease.claim.session_id, |row| Ok(row.record.renew(&lease, tables.now)?))
        })
    }

    fn release(&self, lease: Lease) -> Outcome<'_, ()> {
        self.run(Access::Write, move |tables| {
            tables.change(&lease.claim.session_id, |row| {
                row.record.release(&lease);
                Ok(())
            })
        })
    }
}

impl CheckpointStore for SqliteStore {
    fn save_checkpoint(&self, Checkpoint { info, messages }: Checkpoint) -> Outcome<'_, ()> {
        self.run(Access::Sync, move |tables| {
            let (id, session) = (info.checkpoint_id.as_str(), info.session_id.as_str());
            let values = [id, session, &serde_json::to_string(&info)?, &serde_json::to_string(&messages)?];
            tables.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?)", values)
        })
    }

    fn list_checkpoints(&self, session_id: SessionId) -> Outcome<'_, Vec<CheckpointInfo>> {
        self.run(Access::Read, move |tables| {
            tables.select("SELECT info FROM checkpoints WHERE session = ?", [session_id.as_str()], |row| {
                json(row, 0)
            })
        })
    }

    fn load_checkpoint(&self, id: ExecutionCheckpointId) -> Outcome<'_, Option<Checkpoint>> {
        self.run(Access::Read, move |tables| {
            let found =
                tables.select("SELECT info, messages FROM checkpoints WHERE id = ?", [id.as_str()], |row| {
                    Ok(Checkpoint { info: json(row, 0)?, messages: json(row, 1)? })
                });
            Ok(found?.pop())
        })
    }

    fn delete_checkpoint(&self, id: ExecutionCheckpointId) -> Outcome<'_, ()> {
        self.run(Access::Erase, move |tables| {
            tables.execute("DELETE FROM checkpoints WHERE id = ?", [id.as_str()])
        })
    }
}
