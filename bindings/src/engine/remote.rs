use std::sync::Arc;

use futures_util::{Stream, StreamExt};
use kit::{
    Client, ClientBuilder, Json, JsonObject,
    foreign::{HttpTransport, Result},
};
use serde::Deserialize;
use serde_json::json;
use tavern_engine::{event::SessionStreamEvent, remote};

use super::{
    Coded,
    events::AgentEvents,
    host::{self, AgentTokenProvider},
    mirrored,
    view::AgentViewPatches,
};

#[derive(uniffi::Record, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentRemoteSession {
    pub session_id: String,
    pub name: Option<String>,
    /// `idle`, `queued`, `running`, `waiting_approval`, `suspended`, `completed` or `failed`.
    pub state: String,
    pub created_at: u64,
}

#[derive(uniffi::Record, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentRemoteSessions {
    pub items: Vec<AgentRemoteSession>,
    pub next_cursor: Option<String>,
}

/// The client of an agent server. It resends a command under the same id, so that it is done once.
#[derive(uniffi::Object)]
pub struct AgentClient(remote::AgentClient);

#[uniffi::export]
impl AgentClient {
    #[uniffi::constructor]
    fn new(
        base_url: String,
        token: Option<Arc<dyn AgentTokenProvider>>,
        http: Arc<dyn HttpTransport>,
    ) -> Result<Self> {
        let client = Client::builder(base_url).transport(http);
        let client = token.map(host::token).into_iter().fold(client, ClientBuilder::header_provider);
        Ok(Self(remote::AgentClient::new(client).coded()?))
    }

    /// Any command of the protocol. Give an id of your own to be able to repeat it after the app has died.
    #[uniffi::method(default(command_id))]
    async fn execute(&self, command: String, data: JsonObject, command_id: Option<String>) -> Result<Json> {
        Ok(self
            .0
            .execute(mirrored(json!({ "type": command, "data": data }))?, mirrored(command_id)?)
            .await
            .coded()?)
    }

    #[uniffi::method(default(name))]
    async fn create_session(&self, name: Option<String>) -> Result<AgentRemoteSession> {
        Ok(mirrored(self.0.create_session(name).await.coded()?)?)
    }

    /// The newest first.
    #[uniffi::method(default(cursor))]
    async fn list_sessions(&self, cursor: Option<String>) -> Result<AgentRemoteSessions> {
        Ok(mirrored(self.0.list_sessions(mirrored(cursor)?).await.coded()?)?)
    }

    async fn close_session(&self, session_id: String) -> Result<()> {
        Ok(self.0.close_session(&mirrored(session_id)?).await.map(drop).coded()?)
    }

    /// Returns once the input is stored.
    async fn send(&self, session_id: String, text: String) -> Result<()> {
        Ok(self.0.send(&mirrored(session_id)?, text).await.map(drop).coded()?)
    }

    async fn abort(&self, session_id: String) -> Result<()> {
        Ok(self.0.abort(&mirrored(session_id)?).await.map(drop).coded()?)
    }

    async fn resolve_permission(
        &self,
        session_id: String,
        permission_request_id: String,
        approved: bool,
    ) -> Result<()> {
        Ok(self
            .0
            .resolve_permission(&mirrored(session_id)?, &mirrored(permission_request_id)?, approved)
            .await
            .map(drop)
            .coded()?)
    }

    /// The history, then any turn that is running from its start, and then what happens. It reconnects by itself.
    fn follow(&self, session_id: String) -> Result<AgentEvents> {
        Ok(AgentEvents::of(self.batches(session_id)?))
    }

    /// What `view` is made of.
    fn view_patches(&self, session_id: String) -> Result<AgentViewPatches> {
        Ok(AgentViewPatches::of(&[], self.batches(session_id)?))
    }
}

impl AgentClient {
    fn batches(
        &self,
        session_id: String,
    ) -> kit::Result<impl Stream<Item = kit::Result<Vec<SessionStreamEvent>>> + use<>> {
        Ok(self.0.follow(&mirrored(session_id)?).into_batches().map(Coded::coded))
    }
}
