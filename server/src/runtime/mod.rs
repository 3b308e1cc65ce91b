//! What servers and workers share, and the only way in which they talk: each session's route, its events, and
//! the receipts of commands.

mod backend;
mod route;
mod signals;
mod sqlite;

use std::{path::Path, sync::Arc};

pub(crate) use backend::{Backend, Change, Claimant, Receipt, StoredEvent, Transaction};
pub(crate) use route::{Letter, Post, Route, Settled};
pub(crate) use signals::{Signals, Subscription, Topic};
use tavern_engine::{
    EngineError, ErrorCode, Result,
    id::{CommandId, SessionId},
    remote::{RemoteSession, SessionList},
    store::{MemoryStore, SqliteStore, Storage},
};
use tokio::sync::oneshot;

use self::sqlite::SqliteRuntime;
use crate::postgres::Postgres;

/// A store fails as the engine's own stores do.
pub type RuntimeStoreError = EngineError;

const USUAL_KEPT_EVENTS: u64 = 10_000;

/// Clones are the same store.
#[derive(Clone)]
pub struct RuntimeStore {
    pub(crate) backend: Arc<dyn Backend>,
    sessions: Storage,
    kept_events: u64,
}

/// One tenant's sessions. Another's are not found.
#[derive(Clone)]
pub struct RuntimeTenantStore {
    store: RuntimeStore,
    tenant_id: String,
}

impl RuntimeStore {
    /// For one process, until it ends.
    pub fn memory() -> Result<Self> {
        Ok(Self::of(SqliteRuntime::open(None)?, MemoryStore::new().into()))
    }

    /// For one process at a time, in SQLite files.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let sessions = SqliteStore::open(&folder)?;
        Ok(Self::of(SqliteRuntime::open(Some(folder.as_ref()))?, sessions.into()))
    }

    /// For any number of machines. It connects on first use.
    pub fn postgres(url: &str) -> Result<Self> {
        let postgres = Postgres::new(url)?;
        Ok(Self::of(postgres.clone(), postgres.into()))
    }

    /// How many of a session's events can be replayed, at least: 10,000 by default.
    pub fn keeping_events(self, kept_events: u64) -> Self {
        Self { kept_events: kept_events.max(1), ..self }
    }

    /// Makes or migrates the tables. Any number of processes may do so at once.
    pub async fn initialize(&self) -> Result<()> {
        self.sessions.repository().initialize().await
    }

    /// The journals and checkpoints. A session or a conversation engine can use them without a server.
    pub fn sessions(&self) -> &Storage {
        &self.sessions
    }

    pub fn for_tenant(&self, tenant_id: impl Into<String>) -> RuntimeTenantStore {
        RuntimeTenantStore { store: self.clone(), tenant_id: tenant_id.into() }
    }

    fn of(backend: impl Backend, sessions: Storage) -> Self {
        Self { backend: Arc::new(backend), sessions, kept_events: USUAL_KEPT_EVENTS }
    }

    /// Lets `apply` at a session's route in one transaction, which is written only if it succeeds.
    pub(crate) async fn transact<T: Send + 'static, Refusal: Send + 'static>(
        &self,
        session_id: &SessionId,
        command: Option<(String, CommandId)>,
        apply: impl FnOnce(&mut Transaction) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<Result<T, Refusal>> {
        let (applied, outcome) = oneshot::channel();
        let kept_events = self.kept_events;
        let apply = Box::new(move |transaction: &mut Transaction| {
            let result = apply(transaction);
            transaction.route.iter_mut().for_each(|route| route.forget_old_events(kept_events));
            let is_ok = result.is_ok();
            applied.send(result).is_ok() && is_ok
        });
        self.backend.change(Change { session_id: session_id.clone(), command, apply }).await?;
        outcome.await.map_err(|_| EngineError::new(ErrorCode::StoreFailed, "The transaction was dropped"))
    }
}

impl RuntimeTenantStore {
    pub async fn session(&self, id: &SessionId) -> Result<Option<RemoteSession>> {
        Ok(self.route(id).await?.map(|route| route.session))
    }

    /// The newest first.
    pub async fn sessions(&self, cursor: Option<SessionId>, limit: u32) -> Result<SessionList> {
        let routes =
            self.store.backend.routes(self.tenant_id.clone(), cursor, limit.saturating_add(1)).await?;
        let mut sessions = routes.into_iter().map(|route| route.session);
        let items: Vec<_> = sessions.by_ref().take(limit as usize).collect();
        Ok(SessionList {
            next_cursor: sessions.next().and(items.last()).map(|last| last.session_id.clone()),
            items,
        })
    }

    /// Removes a session with its events and journal, unless a worker has it. True if it existed.
    pub async fn delete(&self, id: &SessionId) -> Result<bool> {
        if self.route(id).await?.is_none() {
            return Ok(false);
        }
        let removed = self.store.transact(id, None, |transaction| match transaction.route.take() {
            Some(route) if route.claim.is_some() => {
                Err(EngineError::new(ErrorCode::LeaseConflict, "A worker is running the session"))
            }
            _ => Ok(()),
        });
        removed.await??;
        self.store.sessions.repository().delete(id.clone()).await.map(|_| true)
    }

    pub(crate) async fn route(&self, id: &SessionId) -> Result<Option<Route>> {
        Ok(self.store.backend.route(id.clone()).await?.filter(|route| route.tenant_id == self.tenant_id))
    }
}
