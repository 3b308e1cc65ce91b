use std::sync::Arc;

use kit::{
    Error, JsonObject,
    foreign::{HttpTransport, Result},
};
use serde::Deserialize;
use tavern_engine::{
    Platform,
    id::SessionId,
    session::{Resume, SessionOptions},
    store::{SessionStore, SqliteStore, Storage},
};

use super::{
    Coded,
    host::{self, AgentApprover, AgentTokenProvider, AgentTool},
    mirrored,
};

/// Only a model is needed: a gateway's `baseUrl` with `token`, or a provider's with `model` and `apiKey`.
#[derive(uniffi::Record)]
pub struct AgentSessionOptions {
    /// The provider's name for it, or with `token` an alias.
    #[uniffi(default)]
    pub model: Option<String>,
    #[uniffi(default)]
    pub base_url: Option<String>,
    #[uniffi(default)]
    pub api_key: Option<String>,
    #[uniffi(default)]
    pub token: Option<Arc<dyn AgentTokenProvider>>,
    /// In tokens. Without it, or a gateway that knows it, there is no automatic compaction.
    #[uniffi(default)]
    pub context_window: Option<u32>,
    #[uniffi(default)]
    pub system: Option<String>,
    #[uniffi(default)]
    pub tools: Vec<AgentTool>,
    /// Without one, a call that must be asked about is denied.
    #[uniffi(default)]
    pub approver: Option<Arc<dyn AgentApprover>>,
    /// Where the session and its checkpoints are saved. By default, nowhere.
    #[uniffi(default)]
    pub store: Option<Arc<AgentStore>>,
    /// The id of a session in `store`, to go on with.
    #[uniffi(default)]
    pub resume: Option<String>,
    /// Any other setting of a session, as in JSON: `models`, `permission`, `budget`, `skills` and so on.
    #[uniffi(default)]
    pub settings: Option<JsonObject>,
}

#[derive(uniffi::Record, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentSessionSummary {
    pub id: String,
    /// Milliseconds since the Unix epoch.
    pub created_at: u64,
    pub updated_at: u64,
    pub message_count: u64,
}

/// Sessions and checkpoints, in SQLite.
#[derive(uniffi::Object)]
pub struct AgentStore(Storage);

#[uniffi::export]
impl AgentStore {
    /// Opens `sessions.db` in that folder, and makes either if it is missing. It blocks.
    #[uniffi::constructor]
    fn new(folder: String) -> Result<Self> {
        Ok(Self(SqliteStore::open(folder).coded()?.into()))
    }

    /// The latest first.
    async fn list(&self) -> Result<Vec<AgentSessionSummary>> {
        Ok(mirrored(self.0.list().await.coded()?)?)
    }

    /// True if it existed. It is refused during a turn.
    async fn delete(&self, session_id: String) -> Result<bool> {
        Ok(self.0.delete(mirrored(session_id)?).await.coded()?)
    }
}

impl AgentSessionOptions {
    pub(super) fn resolve(self, http: Arc<dyn HttpTransport>) -> kit::Result<SessionOptions> {
        let mut options: SessionOptions = mirrored(self.settings.unwrap_or_default())?;
        let source = &mut options.source;
        source.model = self.model.or(source.model.take());
        source.base_url = self.base_url.or(source.base_url.take());
        source.api_key = self.api_key.or(source.api_key.take());
        source.token = self.token.map(host::token).or(source.token.take());
        source.context_window = self.context_window.or(source.context_window);
        options.system = self.system.or(options.system);
        options.toolbox.tools.custom = self.tools.into_iter().map(host::tool).collect::<kit::Result<_>>()?;
        options.toolbox.permission.ask_user = self.approver.map(host::approver);
        options.store = self.store.map(|store| store.0.clone().into());
        if let Some(id) = self.resume {
            let store =
                options.store.clone().ok_or_else(|| Error::invalid_input("`resume` needs a `store`"))?;
            options.resume = Some(Resume { session_id: SessionId::new(&id).coded()?, store });
        }
        options.platform = Some(Platform::shared().coded()?.with_transport(http));
        Ok(options)
    }
}
