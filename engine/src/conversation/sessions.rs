//! The catalog of an engine's sessions.

use std::fs;

use serde::{Deserialize, Serialize};

use super::{Parts, files};
use crate::{
    ErrorCode, Result,
    id::SessionId,
    store::{CatalogPage, CatalogQuery, SessionPatch, SessionSummary, not_found},
};

const DEFAULT_SESSION: &str = "session-1";

#[derive(Clone, Copy)]
pub struct Sessions<'a>(pub(super) &'a Parts);

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct NewSession {
    pub id: Option<SessionId>,
    pub name: Option<String>,
    /// In place of the engine's.
    pub model: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Ensured {
    pub session: SessionSummary,
    pub created: bool,
}

impl Sessions<'_> {
    /// An id that is taken is the error `session_exists`.
    pub async fn create(self, NewSession { id, name, model }: NewSession) -> Result<SessionSummary> {
        let Parts { platform, storage, .. } = self.0;
        let id = id.unwrap_or_else(|| SessionId::generate(platform));
        let summary = SessionSummary { name, model, ..SessionSummary::new(id, platform.now_ms()) };
        self.0.initialize().await?;
        storage.events().create(summary.clone(), Vec::new()).await.map(|()| summary)
    }

    /// Of any number of callers, in any processes, one creates the session and all get it.
    pub async fn ensure(self, id: SessionId, new: NewSession) -> Result<Ensured> {
        loop {
            if let Some(session) = self.read_existing(&id).await? {
                return Ok(Ensured { session, created: false });
            }
            match self.create(NewSession { id: Some(id.clone()), ..new.clone() }).await {
                Err(error) if error.code == ErrorCode::SessionExists => {}
                created => return created.map(|session| Ensured { session, created: true }),
            }
        }
    }

    pub async fn read_existing(self, id: &SessionId) -> Result<Option<SessionSummary>> {
        self.0.initialize().await?;
        self.0.storage.repository().summary(id.clone()).await
    }

    /// As [`read_existing`](Self::read_existing), but an empty catalog first gets the session `session-1`.
    pub async fn read(self, id: &SessionId) -> Result<Option<SessionSummary>> {
        let first = |archived| self.list_catalog(CatalogQuery { limit: 1, archived, cursor: None });
        if first(false).await?.items.is_empty() && first(true).await?.items.is_empty() {
            self.ensure(SessionId::new(DEFAULT_SESSION)?, NewSession::default()).await?;
        }
        self.read_existing(id).await
    }

    /// Pinned sessions first, then the latest.
    pub async fn list_catalog(self, query: CatalogQuery) -> Result<CatalogPage> {
        self.0.initialize().await?;
        self.0.storage.repository().list(query).await
    }

    pub async fn rename(self, id: &SessionId, name: impl Into<String>) -> Result<SessionSummary> {
        self.update(id, SessionPatch { name: Some(name.into()), ..Default::default() }).await
    }

    pub async fn set_pinned(self, id: &SessionId, pinned: bool) -> Result<SessionSummary> {
        self.update(id, SessionPatch { pinned: Some(pinned), ..Default::default() }).await
    }

    pub async fn set_archived(self, id: &SessionId, archived: bool) -> Result<SessionSummary> {
        self.update(id, SessionPatch { archived: Some(archived), ..Default::default() }).await
    }

    /// Also removes its checkpoints, traces and artifacts. It is refused during a turn. True if it existed.
    pub async fn delete(self, id: &SessionId) -> Result<bool> {
        self.0.initialize().await?;
        let existed = self.0.storage.repository().delete(id.clone()).await?;
        self.0.forget(id);
        for folder in [self.0.traces_of(id), self.0.artifacts.of(id)] {
            files::at(folder, |folder| files::unless_missing(fs::remove_dir_all(folder))).await?;
        }
        Ok(existed)
    }

    pub(super) async fn get(self, id: &SessionId) -> Result<SessionSummary> {
        self.read_existing(id).await?.ok_or_else(|| not_found(id))
    }

    /// A patch sets one field outright, so it is as right after another writer's as before.
    async fn update(self, id: &SessionId, patch: SessionPatch) -> Result<SessionSummary> {
        loop {
            let revision = self.get(id).await?.revision;
            match self.0.storage.events().update(id.clone(), revision, patch.clone()).await {
                Err(error) if error.code == ErrorCode::RevisionConflict => {}
                updated => return updated,
            }
        }
    }
}
