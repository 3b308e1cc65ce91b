//! All that was said in a temporary conversation.

use tavern_kit_macros::record;

use super::*;

/// A message in a transcript.
#[record(base)]
pub struct TemporaryConversationTranscriptMessage {
    pub id: String,
    pub seq: i64,
    pub role: String,
    /// May be empty.
    pub content: String,
    pub content_format: String,
    pub is_hidden: bool,
    pub source: Nullable<String>,
    pub created_at: i64,
}

/// One version of a floor's input or reply, with its messages.
#[record(base)]
pub struct TemporaryConversationTranscriptPage {
    pub id: String,
    pub page_no: i64,
    pub page_kind: String,
    /// The version in use; a retry adds a version and keeps the old one.
    pub is_active: bool,
    pub version: i64,
    pub checksum: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub messages: Vec<TemporaryConversationTranscriptMessage>,
}

/// A tool call in a transcript.
#[record]
pub struct TemporaryConversationTranscriptToolExecution {
    pub id: String,
    pub tool_name: String,
    pub status: String,
    /// Null in a restricted inspection, like result and `errorMessage`.
    pub args: Json,
    pub result: Json,
    pub side_effect_level: Nullable<String>,
    pub commit_outcome: String,
    pub error_message: Nullable<String>,
    pub duration_ms: i64,
    pub started_at: i64,
    pub finished_at: Nullable<i64>,
    pub attempt_no: i64,
    pub replay_parent_execution_id: Nullable<String>,
    /// The step that called the tool, counted from 1, as `fromStepIndex` takes it; null in old data.
    pub generation_step_no: Nullable<i64>,
}

/// What the model said in a step that went on to call tools; never part of a prompt.
#[record]
pub struct TemporaryConversationTranscriptStepNarration {
    pub step_index: i64,
    /// Empty in a restricted inspection.
    #[default("")]
    pub text: String,
    pub created_at: i64,
}

/// One turn in a transcript.
#[record(base)]
pub struct TemporaryConversationTranscriptFloor {
    pub id: String,
    pub floor_no: i64,
    pub branch_id: String,
    pub parent_floor_id: Nullable<String>,
    pub state: String,
    pub token_in: i64,
    pub token_out: i64,
    pub created_at: i64,
    pub updated_at: i64,
    /// Null when the model gave none, or the floor is not committed.
    pub reasoning_text: Nullable<String>,
    pub step_narrations: Vec<TemporaryConversationTranscriptStepNarration>,
    pub tool_executions: Vec<TemporaryConversationTranscriptToolExecution>,
    pub pages: Vec<TemporaryConversationTranscriptPage>,
}

/// All that was said in a temporary conversation.
#[record]
pub struct TemporaryConversationTranscript {
    pub conversation_id: String,
    pub branch_id: String,
    pub floors: Vec<TemporaryConversationTranscriptFloor>,
}
