//! Messages. A message belongs to a page, and a page to a floor.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("messages")]
impl MessagesResource {
    /// The client sends no defaults. The server's are limit 50, offset 0, sorted by created_at.
    #[get("/messages")]
    pub fn list(#[query] options: MessagesListQuery) -> Vec<MessageRecord>;

    #[get("/messages/{message_id}")]
    pub fn get_detail(message_id: &str) -> MessageRecord;

    /// 404 not_found for the page; 409 message_conflict when the page already has this seq.
    #[post("/messages")]
    pub fn create(#[body] options: MessagesCreateInput) -> MessageRecord;

    /// Result: null when the response has no data object.
    ///
    /// Needs at least one field. 409 message_conflict for a seq in use; 409 content_target_locked on a
    /// committed or superseded floor (see createManualRevision).
    #[patch("/messages/{message_id}")]
    pub fn update(message_id: &str, #[body] options: MessagesUpdateInput) -> Nullable<MessageUpdateResult>;

    /// Result: where the response lacks it: whether the status was 200.
    #[delete("/messages/{message_id}", at = "data.deleted")]
    pub fn remove(message_id: &str) -> bool;

    /// 1 to 100 ids, none twice, else 400. An unknown id is no error: its action is not_found.
    #[patch("/messages/batch/visibility")]
    pub fn batch_update_visibility(
        #[body] options: MessagesBatchUpdateVisibilityInput,
    ) -> MessagesBatchUpdateVisibilityResult;

    /// Deletes for good. 1 to 100 ids, none twice, else 400. An unknown id is no error: its action is
    /// not_found.
    #[post("/messages/batch/delete")]
    pub fn batch_delete(#[body] options: MessagesBatchDeleteInput) -> MessagesBatchDeleteResult;

    /// Forks a branch with the edited message and generates a reply there. The result's branchId names it.
    ///
    /// Replay confirmation, 409 generation_target_stale and the errors of generation are those of
    /// floors.retry.
    ///
    /// A success without floor_id or floor_no is a TavernApiError with status 500 and the message
    /// "Edit-and-regenerate API returned an invalid payload".
    #[post("/messages/{message_id}/edit-and-regenerate", generates)]
    pub fn edit_and_regenerate(
        message_id: &str,
        #[body] options: MessagesEditAndRegenerateInput,
    ) -> RegenerateResult;

    /// 409 manual_revision_invalid_state; details.reason is floor_superseded, floor_not_committed,
    /// message_hidden or message_role_not_supported (a system message).
    #[get("/messages/{message_id}/manual-revisions")]
    pub fn get_manual_revisions(message_id: &str) -> CommittedContentManualRevisionTimeline;

    /// 409 manual_revision_conflict when expectedLatestRevisionNo is stale; details may hold current_content,
    /// current_token_count, current_latest_revision_no, expected_latest_revision_no, message_id, page_id and
    /// floor_id.
    ///
    /// 409 manual_revision_invalid_state as for getManualRevisions.
    #[post("/messages/{message_id}/manual-revisions")]
    pub fn create_manual_revision(
        message_id: &str,
        #[body] options: ManualRevisionInput,
    ) -> CommittedContentManualRevisionTimeline;
}

#[choice]
pub enum MessageRole {
    User,
    Assistant,
    System,
    Narrator,
}

#[choice]
pub enum MessageContentFormat {
    Text,
    Markdown,
    Json,
}

#[choice]
pub enum MessageSortBy {
    CreatedAt,
    Seq,
}

#[record]
pub struct MessageRecord {
    pub id: String,
    pub page_id: String,
    /// Position in the page; unique there.
    pub seq: i64,
    pub role: MessageRole,
    pub content: String,
    pub content_format: MessageContentFormat,
    pub token_count: i64,
    /// A hidden message is kept but left out of prompts.
    pub is_hidden: bool,
    /// A free label for where the message came from.
    pub source: Nullable<String>,
    pub created_at: i64,
}

/// The server answers with the whole message; @tavern/sdk keeps three fields of it.
#[record]
pub struct MessageUpdateResult {
    pub id: String,
    pub role: String,
    pub content: String,
    pub page_id: Option<String>,
    pub seq: Option<i64>,
    pub content_format: Option<MessageContentFormat>,
    pub token_count: Option<i64>,
    pub is_hidden: Option<bool>,
    pub source: Option<Nullable<String>>,
    pub created_at: Option<i64>,
}

#[record(base, extends = RespondResult)]
pub struct RegenerateResult {
    /// From editAndRegenerate: the floor that held the edited message.
    pub source_floor_id: Option<String>,
    /// From editAndRegenerate: the edited message.
    pub source_message_id: Option<String>,
}

#[record]
pub struct MessagesBatchUpdateVisibilityItem {
    /// Position in the request's ids.
    pub index: i64,
    pub id: String,
    /// The last: the caller's project role may not write.
    pub action: MemoriesBatchUpdateStatusItemAction,
    /// Only when updated.
    pub data: Option<MessageRecord>,
}

#[record]
pub struct MessagesBatchUpdateVisibilityMeta {
    pub total: i64,
    pub updated: i64,
    pub not_found: i64,
    /// How many were project_access_denied.
    pub access_denied: Option<i64>,
    /// The value that was asked for.
    pub is_hidden: bool,
}

#[record]
pub struct MessagesBatchUpdateVisibilityResult {
    pub results: Vec<MessagesBatchUpdateVisibilityItem>,
    pub meta: MessagesBatchUpdateVisibilityMeta,
}

#[record]
pub struct MessagesBatchDeleteItem {
    /// Position in the request's ids.
    pub index: i64,
    pub id: String,
    /// The last: the caller's project role may not write.
    pub action: MemoriesBatchDeleteItemAction,
}

#[record]
pub struct MessagesBatchDeleteMeta {
    pub total: i64,
    pub deleted: i64,
    pub not_found: i64,
    /// How many were project_access_denied.
    pub access_denied: Option<i64>,
}

#[record]
pub struct MessagesBatchDeleteResult {
    pub results: Vec<MessagesBatchDeleteItem>,
    pub meta: MessagesBatchDeleteMeta,
}

// ---- Manual revisions: the only way to change the text of a message on a committed floor.

#[choice]
pub enum ManualRevisionTargetKind {
    Message,
    Page,
}

#[choice]
pub enum CommittedContentManualRevisionActorType {
    Account,
    Client,
}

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
    /// 0 when never revised; the next expectedLatestRevisionNo.
    pub latest_revision_no: i64,
    /// Every revision, oldest first.
    pub items: Vec<CommittedContentManualRevisionRecord>,
}

#[record]
pub struct ManualRevisionInput {
    /// Not empty.
    pub content: String,
    /// Optimistic lock: the latestRevisionNo that the caller last saw.
    pub expected_latest_revision_no: i64,
    /// Not blank.
    pub reason: Option<String>,
}

/// What `messages.list` takes.
#[record]
pub struct MessagesListQuery {
    pub page_id: Option<String>,
    pub role: Option<MessageRole>,
    pub is_hidden: Option<bool>,
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    pub sort_by: Option<MessageSortBy>,
    pub sort_order: Option<SortOrder>,
}

/// What `messages.create` takes.
#[record]
pub struct MessagesCreateInput {
    pub page_id: String,
    pub seq: i64,
    pub role: MessageRole,
    pub content: String,
    /// The server's default is text.
    pub content_format: Option<MessageContentFormat>,
    pub token_count: Option<i64>,
    /// The server's default is false.
    pub is_hidden: Option<bool>,
    pub source: Option<String>,
}

/// What `messages.update` takes.
#[record]
pub struct MessagesUpdateInput {
    pub seq: Option<i64>,
    pub role: Option<MessageRole>,
    pub content: Option<String>,
    pub content_format: Option<MessageContentFormat>,
    pub token_count: Option<i64>,
    pub is_hidden: Option<bool>,
    pub source: Option<String>,
}

/// What `messages.batchUpdateVisibility` takes.
#[record]
pub struct MessagesBatchUpdateVisibilityInput {
    pub ids: Vec<String>,
    pub is_hidden: bool,
}

/// What `messages.batchDelete` takes.
#[record]
pub struct MessagesBatchDeleteInput {
    pub ids: Vec<String>,
}

/// What `messages.editAndRegenerate` takes.
#[record(extends = FloorRetryInput)]
pub struct MessagesEditAndRegenerateInput {
    /// The new text of the user's message.
    pub content: String,
    /// The branch to make; the server makes up an id when absent.
    pub branch_id: Option<String>,
}
