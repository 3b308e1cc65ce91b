//! What a chat and its turns take.

use std::collections::HashMap;

use tavern_kit_macros::record;

use super::ChatTurn;
use crate::{RetryPolicy, Timeouts, api::*};

/// Which chat to open, and how. It needs one of `sessionId` and `conversationId`.
#[record]
pub struct ChatOptions {
    pub session_id: Option<String>,
    /// Of a temporary conversation.
    pub conversation_id: Option<String>,
    /// Main by default.
    pub branch_id: Option<String>,
    /// For every turn, under its own options. The headers, timeouts and retries hold for all other requests too.
    pub defaults: Option<ChatTurnOptions>,
    /// How many floors it opens on, and adds when asked for earlier ones: 50 by default.
    #[range(1..=100)]
    pub page_size: Option<u32>,
    /// A turn saved from an earlier chat's snapshot, whose fate this one finds out.
    pub unconfirmed: Option<Nullable<ChatTurn>>,
    /// How long it goes without news of an interrupted turn before that is unconfirmed: 30,000 by default.
    #[range(1..)]
    pub confirm_within_ms: Option<u32>,
}

impl ChatOptions {
    pub fn session(session_id: impl Into<String>) -> Self {
        Self { session_id: Some(session_id.into()), ..Self::default() }
    }

    pub fn conversation(conversation_id: impl Into<String>) -> Self {
        Self { conversation_id: Some(conversation_id.into()), ..Self::default() }
    }
}

/// The options of every operation that a turn can be. Each is sent only where its operation takes it.
#[record(extends = SessionTurnFields)]
pub struct ChatTurnOptions {
    pub generation_params: Option<ChatGenerationParams>,
    pub prompt_intent: Option<PromptIntent>,
    /// The floor from which a branch that has no floors yet goes on.
    pub source_floor_id: Option<String>,
    /// Tool calls of the old reply that a regeneration may run again.
    pub confirmed_execution_ids: Option<Vec<String>>,
    /// Session state changes of the old reply that a regeneration may make again.
    pub confirmed_session_state_mutation_ids: Option<Vec<String>>,
    /// In a temporary conversation: text for this turn's prompt that stays out of the transcript.
    pub dynamic_context: Option<String>,
    pub tool_transport_preference: Option<TemporaryConversationToolTransportPreference>,
    pub account_id: Option<String>,
    pub headers: Option<HashMap<String, String>>,
    pub timeouts: Option<Timeouts>,
    pub retry: Option<RetryPolicy>,
}

/// The model's settings for a turn.
#[record(extends = RespondGenerationParams)]
pub struct ChatGenerationParams {
    /// In a temporary conversation: the budget for assembling the prompt.
    pub max_context_tokens: Option<i64>,
}
