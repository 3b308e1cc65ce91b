use std::sync::Arc;

use futures_util::{Stream, stream};
use kit::{
    Json,
    foreign::{HttpTransport, Result},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tavern_engine::{
    event::SessionStreamEvent,
    message::ConversationMessage,
    session::{CompactOptions, SendOptions, Session},
};

use super::{Coded, events::AgentEvents, mirrored, options::AgentSessionOptions, view::AgentViewPatches};

/// What becomes of input that is sent during a turn.
#[derive(uniffi::Enum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentPriority {
    /// It cuts the model call short, and then joins.
    Now,
    /// It joins before the next model call.
    Next,
    /// It waits for a turn of its own.
    Later,
}

#[derive(uniffi::Record)]
pub struct AgentMessage {
    /// `system`, `user`, `assistant` or `tool`.
    pub role: String,
    pub text: String,
    /// All its blocks, with images, tool calls and results.
    pub content: Json,
}

#[derive(uniffi::Record, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentCheckpoint {
    pub checkpoint_id: String,
    /// `manual`, `pre_compaction` or `pre_restore`.
    pub trigger: String,
    pub label: Option<String>,
    pub message_count: u64,
    pub created_at: u64,
}

/// What came of compacting or restoring.
#[derive(uniffi::Enum, Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum AgentContextChange {
    #[serde(alias = "compacted", alias = "restored")]
    Done,
    /// Such as `turn_running` or `empty_history`.
    Rejected { reason: String },
    /// The history is as it was.
    Failed { reason: String },
}

/// A live session. Releasing it closes it.
#[derive(uniffi::Object)]
pub struct AgentSession(Session);

/// Opening a session never runs anything, whatever a crash left unfinished. `http` reaches the model.
#[uniffi::export]
async fn open_agent_session(
    options: AgentSessionOptions,
    http: Arc<dyn HttpTransport>,
) -> Result<AgentSession> {
    Ok(AgentSession(Session::create(options.resolve(http)?).await.coded()?))
}

#[uniffi::export]
impl AgentSession {
    fn session_id(&self) -> String {
        self.0.id().to_string()
    }

    /// A new cursor. The first gets what has happened so far, and later ones start from now.
    fn events(&self) -> AgentEvents {
        AgentEvents::of(self.batches())
    }

    /// What `view` is made of. It starts from the history.
    fn view_patches(&self) -> AgentViewPatches {
        AgentViewPatches::of(&self.0.messages(), self.batches())
    }

    /// Starts a turn, or joins the one that is running. It returns once the input is stored.
    #[uniffi::method(default(priority))]
    async fn send(&self, text: String, priority: Option<AgentPriority>) -> Result<()> {
        let options = SendOptions {
            priority: mirrored::<Option<_>>(priority)?.unwrap_or_default(),
            ..Default::default()
        };
        Ok(self.0.send_with(text, options).coded()?.await.map(drop).coded()?)
    }

    /// Picks up a turn that was cut off or stopped, and waits for its end.
    async fn continue_turn(&self) -> Result<()> {
        Ok(self.0.continue_turn().await.map(drop).coded()?)
    }

    /// Waits until no turn or other work is running. Cancelling the wait does not stop the turn.
    async fn idle(&self) -> Result<()> {
        self.0.idle().await;
        Ok(())
    }

    /// Aborts the turn, and keeps the session.
    fn interrupt(&self) {
        self.0.interrupt();
    }

    /// Aborts what is running, and waits for the store.
    async fn shut_down(&self) {
        self.0.close_async().await;
    }

    /// From the next turn.
    fn set_model(&self, alias: String) -> Result<()> {
        Ok(self.0.set_model(&alias).coded()?)
    }

    fn messages(&self) -> Vec<AgentMessage> {
        self.0.messages().iter().map(AgentMessage::from).collect()
    }

    /// Replaces the older messages with a summary, which loses detail.
    #[uniffi::method(default(instructions))]
    async fn compact(&self, instructions: Option<String>) -> Result<AgentContextChange> {
        Ok(mirrored(self.0.compact(CompactOptions { instructions, checkpoint: None }).await.coded()?)?)
    }

    #[uniffi::method(default(label))]
    async fn checkpoint(&self, label: Option<String>) -> Result<AgentCheckpoint> {
        Ok(mirrored(self.0.checkpoint(label).await.coded()?)?)
    }

    /// The oldest first.
    async fn list_checkpoints(&self) -> Result<Vec<AgentCheckpoint>> {
        Ok(mirrored(self.0.list_checkpoints().await.coded()?)?)
    }

    /// Puts the context back as it was. It undoes nothing that a tool has done.
    async fn restore(&self, checkpoint_id: String) -> Result<AgentContextChange> {
        Ok(mirrored(self.0.restore(mirrored(checkpoint_id)?).await.coded()?)?)
    }

    /// Gives the id of a new session in the same store, which begins from that checkpoint.
    async fn fork(&self, checkpoint_id: String) -> Result<String> {
        Ok(self.0.fork(mirrored(checkpoint_id)?).await.coded()?.session_id.to_string())
    }

    async fn delete_checkpoint(&self, checkpoint_id: String) -> Result<()> {
        Ok(self.0.delete_checkpoint(mirrored(checkpoint_id)?).await.coded()?)
    }
}

impl AgentSession {
    fn batches(&self) -> impl Stream<Item = kit::Result<Vec<SessionStreamEvent>>> + use<> {
        stream::unfold(self.0.events(), |mut events| async { Some((Ok(events.next_batch().await?), events)) })
    }
}

impl From<&ConversationMessage> for AgentMessage {
    fn from(message: &ConversationMessage) -> Self {
        Self { role: message.role.as_str().into(), text: message.text(), content: json!(message.content) }
    }
}
