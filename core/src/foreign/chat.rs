//! The chat store in its two halves, which each language's `Chat` joins.

use std::sync::Arc;

use futures_util::StreamExt;

use super::{Batches, Result, TavernClient, batches::Source, stream_object};
use crate::{
    Error,
    chat::{Chat, ChatOptions, ChatPatch, ChatPatches, ChatSnapshot, ChatTurn, ChatTurnOptions},
    json_text,
};

#[derive(uniffi::Record)]
pub struct ChatParts {
    pub controls: Arc<ChatControls>,
    pub patches: Arc<ChatPatchStream>,
    /// What the first patch applies to.
    pub snapshot: ChatSnapshot,
}

#[uniffi::export]
impl TavernClient {
    /// What `chat` is made of, for an app that keeps the state in a store of its own.
    fn chat_parts(&self, options: ChatOptions) -> Result<ChatParts> {
        let (chat, patches) = self.0.chat(options)?;
        Ok(ChatParts {
            controls: Arc::new(ChatControls(chat)),
            patches: Arc::new(ChatPatchStream(Batches::open(patches))),
            snapshot: ChatSnapshot::default(),
        })
    }
}

impl Source for ChatPatches {
    type Item = ChatPatch;

    async fn next_batch(&mut self) -> crate::Result<Option<Vec<ChatPatch>>> {
        Ok(self.next().await)
    }
}

stream_object! {
    /// The changes to a chat's snapshot. The chat works only while they are read.
    ChatPatchStream(ChatPatches) -> ChatPatch
}

/// What an app can ask of a chat. Each action gives true once it is done and the snapshot shows it. A failure
/// gives false, and is in the snapshot. Cancelling the caller does not cancel the action.
#[derive(uniffi::Object)]
pub struct ChatControls(Chat);

#[uniffi::export]
impl ChatControls {
    /// Sends a message, and waits for the whole reply.
    #[uniffi::method(default(options))]
    async fn send(&self, text: String, options: ChatTurnOptions) -> bool {
        self.0.send(text, options).await.is_ok()
    }

    /// Asks for another version of the last reply, which is kept if that fails.
    #[uniffi::method(default(options))]
    async fn regenerate(&self, options: ChatTurnOptions) -> bool {
        self.0.regenerate(options).await.is_ok()
    }

    /// Shows another version of a floor's message, counted from 1.
    async fn select_page(&self, floor_id: String, version: u32) -> bool {
        self.0.select_page(floor_id, version).await.is_ok()
    }

    async fn load_earlier(&self) -> bool {
        self.0.load_earlier().await.is_ok()
    }

    /// Catches up with the server, as after the phone wakes.
    async fn refresh(&self) -> bool {
        self.0.refresh().await.is_ok()
    }

    /// Stops the reply. Unless the turn had committed, its input comes back in `unsent`.
    fn stop(&self) {
        self.0.stop();
    }

    /// Ends the chat: at once, or with `finishTurn` after the running turn.
    #[uniffi::method(default(finish_turn = false))]
    fn dispose(&self, finish_turn: bool) {
        if finish_turn { self.0.dispose_when_done() } else { self.0.dispose() }
    }
}

#[uniffi::export]
impl ChatTurn {
    /// The turn as text for the app to save, which `chatTurnFromJson` reads.
    fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

#[uniffi::export]
fn chat_turn_from_json(text: String) -> Result<ChatTurn> {
    let unreadable = |cause| Error::invalid_input(format!("This is not a saved turn: {cause}"));
    Ok(json_text::parse(text.as_bytes()).map_err(unreadable)?)
}
