//! Manual revisions, the only way to change the text of a message on a committed floor.

use tavern_kit_macros::{choice, record};

/// Whether a text is named by its message or by its page.
#[choice]
pub enum ManualRevisionTargetKind {
    Message,
    Page,
}

/// Whether an account or one of its clients made an edit.
#[choice]
pub enum CommittedContentManualRevisionActorType {
    Account,
    Client,
}

/// One edit of a committed message.
#[record]
pub struct CommittedContentManualRevisionRecord {
    pub id: String,
    pub session_id: String,
    pub branch_id: String,
    pub floor_id: String,
    pub page_id: String,
    pub message_id: String,
    /// Whether the edit came through the message or its page.
    pub requested_target_kind: ManualRevisionTargetKind,
    pub requested_target_id: String,
    /// From 1.
    pub revision_no: i64,
    /// The text before the first revision.
    pub original_content: String,
    /// The text before this revision.
    pub previous_content: String,
    /// The text after it.
    pub edited_content: String,
    pub reason: Nullable<String>,
    pub actor_type: CommittedContentManualRevisionActorType,
    pub actor_id: String,
    pub actor_account_id: String,
    pub actor_client_id: Nullable<String>,
    pub operation_log_id: String,
    pub created_at: i64,
}

/// A committed message's current text, and the edits that led to it.
#[record]
pub struct CommittedContentManualRevisionTimeline {
    /// What this request named.
    pub target_kind: ManualRevisionTargetKind,
    pub target_id: String,
    pub session_id: String,
    pub branch_id: String,
    pub floor_id: String,
    pub page_id: String,
    pub message_id: String,
    pub current_content: String,
    pub current_token_count: i64,
    /// 0 when never revised; the next `expectedLatestRevisionNo`.
    pub latest_revision_no: i64,
    /// Every revision, oldest first.
    pub items: Vec<CommittedContentManualRevisionRecord>,
}

/// A new text for a committed message.
#[record]
pub struct ManualRevisionInput {
    /// Not empty.
    pub content: String,
    /// Optimistic lock: the `latestRevisionNo` that the caller last saw.
    pub expected_latest_revision_no: i64,
    /// Not blank.
    pub reason: Option<String>,
}
