//! A catalog of durable sessions, where each call waits for a whole turn.

mod artifacts;
mod files;
mod memory;
mod sessions;
mod text_host;
mod turns;

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::{Arc, Mutex},
};

pub use artifacts::{Artifact, ArtifactContent, Artifacts};
use serde::Deserialize;
pub use sessions::{Ensured, NewSession, Sessions};
pub use text_host::{TextHost, TextHostOptions, TextMode};
pub use turns::{ConversationHost, Listener, TurnOptions, TurnResult, Turns};

use self::artifacts::Shelf;
use crate::{
    EngineError, Platform, Result,
    id::SessionId,
    platform::lock,
    session::{self, Furnishings, Resume, Session, SessionOptions},
    store::{SessionSummary, SqliteStore, Storage},
};

/// Sessions stay open between turns, so that a turn reads only what is new.
const MOST_OPEN_SESSIONS: usize = 64;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConversationOptions {
    /// The folder that the file tools work in.
    pub workspace_root: Option<PathBuf>,
    /// Holds `chat-sessions`, `memory`, `traces` and `artifacts`.
    pub state_root: PathBuf,
    /// Added to the system prompt.
    pub system_context: Option<String>,
    /// False leaves out the tools for notes that outlive sessions.
    pub memory: Option<bool>,
    /// Keeps the sessions, in place of SQLite under the state root.
    #[serde(skip)]
    pub persistence: Option<Storage>,
    /// The model, tools and limits of every session.
    #[serde(flatten)]
    pub session: SessionOptions,
}

/// Make one for the application. Its clones are the same engine.
#[derive(Clone)]
pub struct ConversationEngine(Arc<Parts>);

struct Parts {
    platform: Platform,
    storage: Storage,
    is_initialized: tokio::sync::OnceCell<()>,
    traces: PathBuf,
    artifacts: Artifacts,
    options: SessionOptions,
    furnishings: Furnishings,
    /// The one that was used last comes first.
    open: Mutex<VecDeque<OpenSession>>,
}

#[derive(Clone)]
struct OpenSession {
    session: Session,
    created_at: u64,
    shelf: Arc<Shelf>,
}

impl ConversationEngine {
    pub fn new(options: ConversationOptions) -> Result<Self> {
        let ConversationOptions {
            workspace_root,
            state_root,
            system_context,
            memory,
            persistence,
            session: mut options,
        } = options;
        session::check(&options)?;
        let state_root = std::path::absolute(state_root)
            .map_err(|_| EngineError::invalid_options("`stateRoot` must name a folder"))?;
        let platform = options.platform.clone().map_or_else(Platform::shared, Ok)?;
        let storage = persistence
            .map_or_else(|| SqliteStore::open(state_root.join("chat-sessions")).map(Storage::from), Ok)?;
        options.toolbox.cwd = workspace_root.or(options.toolbox.cwd);
        options.system = options
            .system
            .into_iter()
            .chain(system_context)
            .reduce(|system, context| system + "\n\n" + &context);
        options.store = Some(storage.clone().into());
        let own_tools =
            if memory == Some(false) { Vec::new() } else { memory::tools(&state_root.join("memory"))? };
        Ok(Self(Arc::new(Parts {
            platform,
            storage,
            is_initialized: Default::default(),
            traces: state_root.join("traces"),
            artifacts: Artifacts { folder: state_root.join("artifacts") },
            options,
            furnishings: Furnishings { own_tools, state_dirs: vec![state_root] },
            open: Mutex::default(),
        })))
    }

    pub fn sessions(&self) -> Sessions<'_> {
        Sessions(&self.0)
    }

    pub fn turns(&self) -> Turns<'_> {
        Turns(&self.0)
    }

    pub fn artifacts(&self) -> &Artifacts {
        &self.0.artifacts
    }

    /// For reading a session's messages and journal, or opening it as a live [`Session`].
    pub fn storage(&self) -> &Storage {
        &self.0.storage
    }

    /// Aborts the turns that are running, and waits for the store and for child processes.
    pub async fn close(&self) {
        let open = std::mem::take(&mut *lock(&self.0.open));
        futures_util::future::join_all(open.iter().map(|open| open.session.close_async())).await;
    }
}

impl Parts {
    async fn initialize(&self) -> Result<()> {
        self.is_initialized.get_or_try_init(|| self.storage.repository().initialize()).await.copied()
    }

    async fn open(&self, summary: &SessionSummary) -> Result<OpenSession> {
        if let Some(open) = self.remember(summary, None) {
            return Ok(open);
        }
        let (session_id, mut options) = (summary.id.clone(), self.options.clone());
        let (artifacts, platform) = (self.artifacts.clone(), self.platform.clone());
        let shelf =
            Arc::new(Shelf { artifacts, session_id: session_id.clone(), platform, recent: Mutex::default() });
        options.source.model = summary.model.clone().or(options.source.model);
        options.resume = Some(Resume { session_id, store: self.storage.clone().into() });
        options.artifacts = Some(shelf.clone());
        let session = Session::furnished(options, self.furnishings.clone()).await?;
        let opened = OpenSession { session, created_at: summary.created_at, shelf };
        Ok(self.remember(summary, Some(opened.clone())).unwrap_or(opened))
    }

    /// Puts first the session that is open already, or else `opened`.
    fn remember(&self, summary: &SessionSummary, opened: Option<OpenSession>) -> Option<OpenSession> {
        let mut open = lock(&self.open);
        let known = open
            .iter()
            .position(|it| *it.session.id() == summary.id)
            .and_then(|position| open.remove(position));
        let session = known.filter(|known| known.created_at == summary.created_at).or(opened)?;
        open.push_front(session.clone());
        open.truncate(MOST_OPEN_SESSIONS);
        Some(session)
    }

    fn forget(&self, id: &SessionId) {
        lock(&self.open).retain(|open| open.session.id() != id);
    }

    fn traces_of(&self, id: &SessionId) -> PathBuf {
        files::path_of(&self.traces, id.as_str())
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engine/conversations.md")]
struct Guide;
