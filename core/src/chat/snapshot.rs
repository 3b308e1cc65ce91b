//! What a front end shows, and how that changes.

use serde::Serialize;
use tavern_kit_macros::record;

use crate::{
    ErrorInfo,
    api::{TavernRespondRunPublicPhase, TavernRespondToolPhase},
};

/// A chat at one moment. It begins as the default, and patches are applied to it.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct ChatSnapshot {
    /// What the server has saved, oldest first.
    pub messages: Vec<ChatMessage>,
    pub has_earlier: bool,
    pub pending: Option<ChatPending>,
    pub status: ChatStatus,
    pub can_stop: bool,
    /// What last went wrong, until the next order.
    pub error: Option<ErrorInfo>,
    /// The user's text, given back because it was not saved. It stays until the next message is sent.
    pub unsent: Option<ChatUnsent>,
    /// This chat's turn, from when it is sent until its fate is known. Save it whenever it changes.
    pub unconfirmed: Option<ChatTurn>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum ChatStatus {
    #[default]
    Loading,
    Idle,
    /// A turn has been sent, and none of its reply has come.
    Waiting,
    Streaming,
    /// The turn was stopped, and may have been saved just before.
    Stopping,
    /// The connection broke, and the chat is finding out what became of the turn.
    Reconnecting,
    /// It could not find out in time. `refresh` tries again.
    Unconfirmed,
    Closed,
}

/// A message that the server has saved.
#[record]
pub struct ChatMessage {
    pub id: String,
    /// Such as user, assistant, narrator or system.
    pub role: String,
    pub content: String,
    /// Such as text or markdown.
    pub content_format: String,
    /// Only temporary conversations keep it.
    pub reasoning: Nullable<String>,
    pub floor_id: String,
    pub floor_no: i64,
    pub page_id: String,
    /// Which of the greetings or replies this is, from 1.
    pub version: u32,
    pub version_count: u32,
}

/// The turn that is running. It comes after the messages.
#[record]
pub struct ChatPending {
    /// The user's message. A regeneration has none, and that of another client may not be known.
    pub input: Nullable<String>,
    /// The floor whose reply a regeneration will take the place of.
    pub replaces_floor_id: Nullable<String>,
    /// The reply so far. It only grows, until the server begins another attempt.
    pub text: String,
    pub reasoning: String,
    pub tools: Vec<ChatTool>,
    pub phase: Nullable<TavernRespondRunPublicPhase>,
}

/// The latest news of one tool call.
#[record]
pub struct ChatTool {
    pub execution_id: String,
    pub tool_name: String,
    pub phase: TavernRespondToolPhase,
    pub message: Nullable<String>,
}

/// A message that the server has not saved, and that can be sent again.
#[record]
pub struct ChatUnsent {
    pub input: String,
    /// The reply as far as it had come.
    pub partial_text: String,
}

/// A turn that may or may not have been saved, as plain data to hand to a later chat.
#[record]
pub struct ChatTurn {
    /// The version of this record: 1.
    #[range(1..=1)]
    pub format: u32,
    /// The session or the temporary conversation.
    pub chat_id: String,
    pub branch_id: String,
    /// The user's message. A regeneration has none.
    pub input: Option<String>,
    /// The reply as it was when the chat gave up or was disposed of, and empty before that.
    pub partial_text: String,
    /// The turn's floor has a higher number. Absent as long as nothing has been sent.
    pub after_floor_no: Option<i64>,
    /// Once the server has named it.
    pub floor_id: Option<String>,
    /// Of a regeneration: the floor and the page of the old reply.
    pub replaces_floor_id: Option<String>,
    pub replaces_page_id: Option<String>,
}

/// One change to a snapshot. Those of one batch belong together: show none before all are applied.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum ChatPatch {
    /// `added` take the place of `removed` messages, from `start` on.
    Messages {
        start: u32,
        removed: u32,
        added: Vec<ChatMessage>,
    },
    /// More of the pending text and reasoning.
    Append {
        text: String,
        reasoning: String,
    },
    Pending {
        pending: Option<ChatPending>,
    },
    Status {
        status: ChatStatus,
        can_stop: bool,
    },
    Earlier {
        has_earlier: bool,
    },
    Failure {
        error: Option<ErrorInfo>,
    },
    Unsent {
        unsent: Option<ChatUnsent>,
    },
    Unconfirmed {
        unconfirmed: Option<ChatTurn>,
    },
}

impl ChatSnapshot {
    pub fn apply(&mut self, patch: ChatPatch) {
        match patch {
            ChatPatch::Messages { start, removed, added } => {
                self.messages.splice(start as usize..(start + removed) as usize, added);
            }
            ChatPatch::Append { text, reasoning } => {
                if let Some(pending) = &mut self.pending {
                    pending.text.push_str(&text);
                    pending.reasoning.push_str(&reasoning);
                }
            }
            ChatPatch::Pending { pending } => self.pending = pending,
            ChatPatch::Status { status, can_stop } => (self.status, self.can_stop) = (status, can_stop),
            ChatPatch::Earlier { has_earlier } => self.has_earlier = has_earlier,
            ChatPatch::Failure { error } => self.error = error,
            ChatPatch::Unsent { unsent } => self.unsent = unsent,
            ChatPatch::Unconfirmed { unconfirmed } => self.unconfirmed = unconfirmed,
        }
    }
}

/// Applies a batch.
impl Extend<ChatPatch> for ChatSnapshot {
    fn extend<Batch: IntoIterator<Item = ChatPatch>>(&mut self, batch: Batch) {
        batch.into_iter().for_each(|patch| self.apply(patch));
    }
}
