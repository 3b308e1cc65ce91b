//! Storage for hosts that keep whole histories in a database of their own.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tavern_kit::portable::{MaybeSend, MaybeSync};

use super::{CatalogQuery, CheckpointStore, Outcome, SessionSummary, Storage, not_found};
use crate::{
    ErrorCode, Platform, Result,
    id::SessionId,
    journal::{ContextChange, Durability, DurableSessionProjection, Journal, LeaseTiming, SessionState},
    message::ConversationMessage,
};

/// It is given the whole history at every boundary of a turn. It has no lease, so the host must see to it
/// that one session object at a time uses an id.
pub trait SessionStore: MaybeSend + MaybeSync + 'static {
    fn create(&self, summary: SessionSummary) -> Outcome<'_, ()>;

    fn get(&self, id: SessionId) -> Outcome<'_, Option<StoredSession>>;

    fn list(&self) -> Outcome<'_, Vec<SessionSummary>>;

    fn commit(&self, id: SessionId, history: Vec<ConversationMessage>, meta: CommitMeta) -> Outcome<'_, ()>;

    /// True if it existed.
    fn delete(&self, id: SessionId) -> Outcome<'_, bool>;

    fn checkpoints(&self) -> Option<Arc<dyn CheckpointStore>> {
        None
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredSession {
    pub history: Vec<ConversationMessage>,
    /// That of the last commit. Without it, a turn that a crash cut off is repaired but cannot be continued.
    #[serde(default)]
    pub recovery: Option<DurableSessionProjection>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CommitMeta {
    pub session_id: SessionId,
    /// This history does not begin with the last one, so replace what you hold. Otherwise you may append.
    #[serde(default)]
    pub rewritten: bool,
    /// For a [`SessionStore`] to give back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recovery: Option<DurableSessionProjection>,
}

/// Gets the whole history after each turn, in order, and after the store. Any async closure is one.
pub trait HistoryObserver: MaybeSend + MaybeSync + 'static {
    fn committed(&self, history: Vec<ConversationMessage>, meta: CommitMeta) -> Outcome<'_, ()>;
}

impl<Observe, Work> HistoryObserver for Observe
where
    Observe: Fn(Vec<ConversationMessage>, CommitMeta) -> Work + MaybeSend + MaybeSync + 'static,
    Work: Future<Output = Result<()>> + MaybeSend + 'static,
{
    fn committed(&self, history: Vec<ConversationMessage>, meta: CommitMeta) -> Outcome<'_, ()> {
        Box::pin(self(history, meta))
    }
}

/// Either kind of storage.
#[derive(Clone)]
pub enum Store {
    Ports(Storage),
    Simple(Arc<dyn SessionStore>),
}

impl<Ports: Into<Storage>> From<Ports> for Store {
    fn from(ports: Ports) -> Self {
        Self::Ports(ports.into())
    }
}

impl Store {
    pub async fn load(&self, id: &SessionId) -> Result<SessionState> {
        match self {
            Self::Ports(storage) => storage.load(id).await,
            Self::Simple(store) => {
                let StoredSession { history, recovery } =
                    store.get(id.clone()).await?.ok_or_else(|| not_found(id))?;
                Ok(SessionState {
                    messages: history,
                    projection: recovery.unwrap_or_default(),
                    ..Default::default()
                })
            }
        }
    }

    pub(crate) async fn initialize(&self) -> Result<()> {
        if let Self::Ports(storage) = self { storage.repository().initialize().await } else { Ok(()) }
    }

    pub(crate) fn checkpoints(&self) -> Option<Arc<dyn CheckpointStore>> {
        match self {
            Self::Ports(storage) => storage.checkpoints(),
            Self::Simple(store) => store.checkpoints(),
        }
    }

    /// The file or other place that it names.
    pub(crate) fn backend(&self) -> Option<String> {
        if let Self::Ports(storage) = self { Some(storage.repository().backend()) } else { None }
    }
}

/// The five methods, on a full backend.
impl SessionStore for Storage {
    fn create(&self, summary: SessionSummary) -> Outcome<'_, ()> {
        self.events().create(summary, Vec::new())
    }

    fn get(&self, id: SessionId) -> Outcome<'_, Option<StoredSession>> {
        Box::pin(async move {
            match self.load(&id).await {
                Err(error) if error.code == ErrorCode::SessionNotFound => Ok(None),
                loaded => loaded.map(|state| {
                    Some(StoredSession { history: state.messages, recovery: Some(state.projection) })
                }),
            }
        })
    }

    fn list(&self) -> Outcome<'_, Vec<SessionSummary>> {
        Box::pin(async move {
            let (mut all, mut cursor) = (Vec::new(), None);
            loop {
                let page = self.repository().list(CatalogQuery { cursor, ..CatalogQuery::default() }).await?;
                all.extend(page.items);
                let Some(next) = page.next_cursor else { return Ok(all) };
                cursor = Some(next);
            }
        })
    }

    fn commit(&self, id: SessionId, history: Vec<ConversationMessage>, meta: CommitMeta) -> Outcome<'_, ()> {
        Box::pin(async move {
            let store = Some(self.clone().into());
            let journal =
                Journal::new(id, Platform::shared()?, store, Durability::default(), LeaseTiming::default());
            let recover = |projection: &mut _| *projection = meta.recovery.unwrap_or_default();
            journal
                .hold(&Default::default(), journal.replace_context(ContextChange::Import, history, recover))
                .await
        })
    }

    fn delete(&self, id: SessionId) -> Outcome<'_, bool> {
        self.repository().delete(id)
    }

    fn checkpoints(&self) -> Option<Arc<dyn CheckpointStore>> {
        Storage::checkpoints(self)
    }
}
