//! A temporary conversation as it is shown for debugging and audits.

use tavern_kit_macros::record;

use super::*;

/// A message in an inspection, whose text may be withheld.
#[record(extends = TemporaryConversationTranscriptMessage)]
pub struct TemporaryConversationInspectTranscriptMessage {
    /// Null when restricted.
    pub content: Nullable<String>,
    /// Given even when restricted.
    pub content_length: i64,
    pub restricted: bool,
}

/// A page in an inspection.
#[record(extends = TemporaryConversationTranscriptPage)]
pub struct TemporaryConversationInspectTranscriptPage {
    pub messages: Vec<TemporaryConversationInspectTranscriptMessage>,
}

/// A turn in an inspection, whose reasoning may be withheld.
#[record(extends = TemporaryConversationTranscriptFloor)]
pub struct TemporaryConversationInspectTranscriptFloor {
    pub pages: Vec<TemporaryConversationInspectTranscriptPage>,
}

/// A transcript whose texts may be withheld.
#[record]
pub struct TemporaryConversationInspectTranscript {
    pub conversation_id: String,
    pub branch_id: String,
    pub floors: Vec<TemporaryConversationInspectTranscriptFloor>,
}

/// What a conversation's configuration was copied from.
#[record]
pub struct TemporaryConversationSourceSnapshot {
    /// A fingerprint of the configuration copied at creation.
    pub digest: Nullable<String>,
    pub source_session_id: Nullable<String>,
}

/// Whether a conversation's texts are still kept.
#[record]
pub struct TemporaryConversationCleanup {
    /// Whether the message texts have been purged.
    pub cleaned: bool,
    pub cleaned_at: Nullable<i64>,
    pub retention_policy: TemporaryConversationRetentionPolicy,
}

/// The agent run that opened the conversation.
#[record]
pub struct TemporaryConversationAgentOrigin {
    pub source_agent_run_id: Option<String>,
    pub parent_run_id: Option<String>,
    pub root_run_id: Option<String>,
    pub source_node_run_id: Option<String>,
    pub source_page_id: Option<String>,
    pub source_floor_id: Option<String>,
    pub source_session_id: Option<String>,
    pub source_attempt_no: Option<i64>,
}

/// A reply that was offered to a real page, and what became of it.
#[record]
pub struct TemporaryConversationExportRecord {
    pub staged_write_id: String,
    /// "page_staged_write".
    pub delivery_target: String,
    pub target_session_id: String,
    pub target_page_id: String,
    pub source_page_id: Nullable<String>,
    /// "staged" at first.
    pub status: String,
    pub reason: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub applied_at: Nullable<i64>,
    pub discarded_at: Nullable<i64>,
}

/// A conversation as it is shown for debugging and audits.
#[record]
pub struct TemporaryConversationInspect {
    pub conversation: TemporaryConversationRecord,
    /// The conversation is "internal" or was opened by an agent.
    pub agent_private: bool,
    /// Texts have been withheld from this response.
    pub transcript_restricted: bool,
    pub source_snapshot: TemporaryConversationSourceSnapshot,
    /// Null when there is none, or it is withheld.
    #[empty_is_absent]
    pub agent_origin: Nullable<TemporaryConversationAgentOrigin>,
    pub cleanup: TemporaryConversationCleanup,
    pub transcript: TemporaryConversationInspectTranscript,
    pub exports: Vec<TemporaryConversationExportRecord>,
}

/// What `temporaryConversations.inspect` takes.
#[record(on_write = drop_false_flag)]
pub struct TemporaryConversationsInspectQuery {
    /// Shows the project's owner what would be withheld.
    pub include_agent_private: Option<bool>,
}

fn drop_false_flag(query: &mut Fields<'_>) -> Result<(), Mismatch> {
    query.keep_only_if_true("include_agent_private");
    Ok(())
}
