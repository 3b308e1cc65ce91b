//! Messages.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// Messages. A message belongs to a page, and a page to a floor.
#[resource("messages")]
impl MessagesResource {
    /// A page of messages: by default 50, sorted by `created_at`.
    #[get("/messages")]
    pub fn list(#[query] options: MessagesListQuery) -> Vec<MessageRecord>;

    /// One message.
    #[get("/messages/{message_id}")]
    pub fn get_detail(message_id: &str) -> MessageRecord;

    /// Adds a message to a page.
    ///
    /// Errors: 404 `not_found` for the page; 409 `message_conflict` when the page already has this seq.
    #[post("/messages")]
    pub fn create(#[body] options: MessagesCreateInput) -> MessageRecord;

    /// Changes the fields that are given, of which there must be one.
    ///
    /// Errors: 409 `message_conflict` for a seq in use; 409 `content_target_locked` on a committed or
    /// superseded floor (see `createManualRevision`).
    #[patch("/messages/{message_id}")]
    pub fn update(message_id: &str, #[body] options: MessagesUpdateInput) -> Nullable<MessageUpdateResult>;

    /// Deletes a message.
    #[delete("/messages/{message_id}", at = "data.deleted")]
    pub fn remove(message_id: &str) -> bool;

    /// Hides up to 100 messages from prompts, or shows them again.
    #[patch("/messages/batch/visibility")]
    pub fn batch_update_visibility(
        #[body] options: MessagesBatchUpdateVisibilityInput,
    ) -> MessagesBatchUpdateVisibilityResult;

    /// Deletes up to 100 messages for good.
    #[post("/messages/batch/delete")]
    pub fn batch_delete(#[body] options: BatchDeleteInput) -> BatchDeleteResult;

    /// Forks a branch with an edited user message, and generates a reply there. The result's `branchId` names
    /// the branch. It fails as `floors.retry` does.
    #[post("/messages/{message_id}/edit-and-regenerate", generates)]
    pub fn edit_and_regenerate(
        message_id: &str,
        #[body] options: MessagesEditAndRegenerateInput,
    ) -> RegenerateResult;

    /// The current text of a committed message, and every edit that led to it.
    ///
    /// Errors: 409 `manual_revision_invalid_state`; `details.reason` is `floor_superseded`,
    /// `floor_not_committed`, `message_hidden` or `message_role_not_supported` (a system message).
    #[get("/messages/{message_id}/manual-revisions")]
    pub fn get_manual_revisions(message_id: &str) -> CommittedContentManualRevisionTimeline;

    /// Edits the text of a message on a committed floor. The floor's committed result stays as it was.
    ///
    /// Errors: 409 `manual_revision_conflict` when `expectedLatestRevisionNo` is stale; details may hold
    /// `current_content`, `current_token_count`, `current_latest_revision_no`, `expected_latest_revision_no`,
    /// `message_id`, `page_id` and `floor_id`. 409 `manual_revision_invalid_state` as for
    /// `getManualRevisions`.
    #[post("/messages/{message_id}/manual-revisions")]
    pub fn create_manual_revision(
        message_id: &str,
        #[body] options: ManualRevisionInput,
    ) -> CommittedContentManualRevisionTimeline;
}

/// Who speaks in a message.
#[choice]
pub enum MessageRole {
    User,
    Assistant,
    System,
    Narrator,
}

/// How a message's text is to be shown.
#[choice]
pub enum MessageContentFormat {
    Text,
    Markdown,
    Json,
}

/// What messages can be sorted by.
#[choice]
pub enum MessageSortBy {
    CreatedAt,
    Seq,
}

/// One message of a page.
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

/// A message after an update.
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

/// A reply that was generated again.
#[record(base, extends = RespondResult)]
pub struct RegenerateResult {
    /// From `editAndRegenerate`: the floor that held the edited message.
    pub source_floor_id: Option<String>,
    /// From `editAndRegenerate`: the edited message.
    pub source_message_id: Option<String>,
}

/// What became of one message.
#[record]
pub struct MessagesBatchUpdateVisibilityItem {
    /// Position in the request's ids.
    pub index: i64,
    pub id: String,
    pub action: BatchUpdateAction,
    /// Only when updated.
    pub data: Option<MessageRecord>,
}

/// The totals of hiding or showing messages.
#[record]
pub struct MessagesBatchUpdateVisibilityMeta {
    pub total: i64,
    pub updated: i64,
    pub not_found: i64,
    /// How many were `project_access_denied`.
    pub access_denied: Option<i64>,
    /// The value that was asked for.
    pub is_hidden: bool,
}

/// The outcome of hiding or showing messages, for each and in total.
#[record]
pub struct MessagesBatchUpdateVisibilityResult {
    pub results: Vec<MessagesBatchUpdateVisibilityItem>,
    pub meta: MessagesBatchUpdateVisibilityMeta,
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
    /// 1 to 100, none twice.
    pub ids: Vec<String>,
    pub is_hidden: bool,
}

/// What `messages.editAndRegenerate` takes.
#[record(extends = FloorRetryInput)]
pub struct MessagesEditAndRegenerateInput {
    /// The new text of the user's message.
    pub content: String,
    /// The branch to make; the server makes up an id when absent.
    pub branch_id: Option<String>,
}
