//! Scratch chats beside the story.

mod inspection;
mod transcript;
mod turns;

use tavern_kit_macros::{choice, record, resource};

pub use self::{inspection::*, transcript::*, turns::*};
use super::*;

/// Scratch chats for drafts and side reasoning, which leave the main story untouched.
/// `sessions.createTemporaryConversation` and `projects.createTemporaryConversation` open one, and no list
/// ever shows it.
///
/// A conversation starts as active and ends once. After that it can only be read, so export before
/// finalizing.
///
/// Errors of any operation: 403 `project_access_denied`. 404 `conversation_not_found`, also for a caller
/// outside the project and for an internal conversation. 409 `project_archived`, or `conversation_not_active`
/// for a write after the end.
#[resource("temporaryConversations")]
impl TemporaryConversationsResource {
    /// A conversation's state, without its messages.
    #[get("/temporary-conversations/{conversation_id}", js_options = "TemporaryConversationsRequestOptions")]
    pub fn get_detail(conversation_id: &str) -> TemporaryConversationRecord;

    /// Adds a message and generates nothing.
    ///
    /// Errors: 400 `invalid_message_role` or `empty_message_content`. 409 `conversation_not_active`.
    #[post(
        "/temporary-conversations/{conversation_id}/messages",
        js_options = "TemporaryConversationAppendMessageOptions"
    )]
    pub fn append_message(
        conversation_id: &str,
        #[body] options: TemporaryConversationMessageInput,
    ) -> TemporaryConversationMessageRef;

    /// Generates a reply, to `inputMessage` or to the messages that were appended. It stays in this
    /// conversation unless it is exported.
    ///
    /// Errors: 400 `invalid_message_role` or `empty_message_content`. 409 `conversation_not_active`,
    /// `conversation_busy` (a generation is under way), `no_pending_input` (nothing to answer) or
    /// `missing_effective_user_tail` (the last turn is not the user's).
    #[post(
        "/temporary-conversations/{conversation_id}/respond",
        generates,
        js_options = "TemporaryConversationRespondOptions"
    )]
    pub fn respond(
        conversation_id: &str,
        #[body] options: TemporaryConversationRespondInput,
    ) -> TemporaryConversationResult;

    /// As `temporaryConversations.respond`, with the reply and the model's reasoning as they are written.
    /// Closing the stream cancels the turn.
    ///
    /// A tool event in the phase `awaiting_confirmation` means that the tool has not run, though the turn
    /// still commits. What fails after the access check arrives within the stream, with status 200.
    #[post(
        "/temporary-conversations/{conversation_id}/respond",
        js_options = "TemporaryConversationRespondStreamOptions"
    )]
    pub fn respond_stream(
        conversation_id: &str,
        #[body] options: TemporaryConversationRespondInput,
    ) -> RespondStream<TemporaryConversationResult>;

    /// Generates the floor's reply again as a new version of its output page: `floorId` stays, `pageId` is
    /// new, and the old page is kept.
    ///
    /// Errors: 404 `retry_target_not_found`. 409 `conversation_not_active`, `conversation_busy` or
    /// `missing_effective_user_tail`.
    #[post(
        "/temporary-conversations/{conversation_id}/retry",
        generates,
        js_options = "TemporaryConversationRetryOptions"
    )]
    pub fn retry(
        conversation_id: &str,
        #[body] options: TemporaryConversationRetryInput,
    ) -> TemporaryConversationResult;

    /// As `temporaryConversations.retry`, with the reply as it is written.
    #[post(
        "/temporary-conversations/{conversation_id}/retry",
        js_options = "TemporaryConversationRetryStreamOptions"
    )]
    pub fn retry_stream(
        conversation_id: &str,
        #[body] options: TemporaryConversationRetryInput,
    ) -> RespondStream<TemporaryConversationResult>;

    /// As `temporaryConversations.retry`, but from one step of the tool loop, keeping the tool results of the
    /// steps before.
    ///
    /// Errors: 400 `invalid_from_step_index` when there is no such step. 409 `step_retry_blocked_side_effect`
    /// when a tool of that step wrote something. Otherwise those of `temporaryConversations.retry`.
    #[post(
        "/temporary-conversations/{conversation_id}/retry-step",
        generates,
        js_options = "TemporaryConversationRetryStepOptions"
    )]
    pub fn retry_step(
        conversation_id: &str,
        #[body] options: TemporaryConversationRetryStepInput,
    ) -> TemporaryConversationRetryStepResult;

    /// As `temporaryConversations.retryStep`, with the reply as it is written.
    #[post(
        "/temporary-conversations/{conversation_id}/retry-step",
        js_options = "TemporaryConversationRetryStepStreamOptions"
    )]
    pub fn retry_step_stream(
        conversation_id: &str,
        #[body] options: TemporaryConversationRetryStepInput,
    ) -> RespondStream<TemporaryConversationRetryStepResult>;

    /// Every floor of a conversation, with all its pages, its reasoning and its tool calls.
    #[get("/temporary-conversations/{conversation_id}/transcript")]
    pub fn get_transcript(conversation_id: &str) -> TemporaryConversationTranscript;

    /// A view for debugging and audits, and the only route that reaches an "internal" conversation.
    ///
    /// For an agent-private conversation the structure is shown but texts, reasoning, tool data and
    /// `agentOrigin` are withheld. `includeAgentPrivate` lifts that for the project's owner, and is logged;
    /// for anyone else it is ignored without an error.
    #[get(
        "/temporary-conversations/{conversation_id}/inspect",
        js_options = "TemporaryConversationInspectOptions"
    )]
    pub fn inspect(
        conversation_id: &str,
        #[query] options: TemporaryConversationsInspectQuery,
    ) -> TemporaryConversationInspect;

    /// Ends a conversation as done. Nothing is exported.
    #[post("/temporary-conversations/{conversation_id}/finalize")]
    pub fn finalize(conversation_id: &str) -> TemporaryConversationRecord;

    /// Ends a conversation whose result is not wanted.
    #[post("/temporary-conversations/{conversation_id}/discard")]
    pub fn discard(conversation_id: &str) -> TemporaryConversationRecord;

    /// Ends a conversation as broken off.
    #[post("/temporary-conversations/{conversation_id}/cancel")]
    pub fn cancel(conversation_id: &str) -> TemporaryConversationRecord;

    /// Offers a reply as a candidate for a page of a real session. No page is activated, no floor committed,
    /// and no variable, memory or session state written.
    ///
    /// Errors: 400 `unsupported_export_target` or `invalid_source_output_page`. 404
    /// `source_output_page_not_found` or `target_page_not_found`. 403 `project_access_denied` also when the
    /// target page is not writable. 409 `conversation_not_active`.
    #[post(
        "/temporary-conversations/{conversation_id}/export",
        fixed(target = "page_staged_write"),
        js_options = "TemporaryConversationExportToPageStagedWriteOptions"
    )]
    pub fn export_to_page_staged_write(
        conversation_id: &str,
        #[body] options: TemporaryConversationsExportToPageStagedWriteInput,
    ) -> TemporaryConversationExportResult;
}

/// Whether a conversation is active, and otherwise how it ended. It expires at the first read or write after
/// its `expiresAt`.
#[choice]
pub enum TemporaryConversationStatus {
    Active,
    Finalized,
    Discarded,
    Expired,
    Cancelled,
}

/// How long a conversation lasts. Under "ttl" it expires after `ttlSeconds`. Unless it is kept for debugging,
/// the server's maintenance task purges its texts once it has ended.
#[choice]
pub enum TemporaryConversationRetentionPolicy {
    DeleteOnFinalize,
    Ttl,
    KeepForDebug,
}

/// An internal conversation can be reached only through `temporaryConversations.inspect`.
#[choice]
pub enum TemporaryConversationVisibility {
    Internal,
    ClientVisible,
}

/// A scratch chat beside a session or a project.
#[record]
pub struct TemporaryConversationRecord {
    pub id: String,
    pub workspace_id: Nullable<String>,
    pub project_id: Nullable<String>,
    /// Null when created from a project.
    pub source_session_id: Nullable<String>,
    /// Always "main".
    pub branch_id: String,
    #[literal("temporary")]
    pub kind: String,
    pub title: Nullable<String>,
    pub purpose: Nullable<String>,
    pub status: TemporaryConversationStatus,
    pub retention_policy: TemporaryConversationRetentionPolicy,
    pub visibility: TemporaryConversationVisibility,
    pub created_at: i64,
    pub updated_at: i64,
    /// The latest message, generation, export or ending.
    pub last_activity_at: i64,
    /// Set under the "ttl" policy.
    pub expires_at: Nullable<i64>,
    pub finalized_at: Nullable<i64>,
    pub discarded_at: Nullable<i64>,
    pub cancelled_at: Nullable<i64>,
    /// When the message texts were purged.
    pub cleaned_at: Nullable<i64>,
}

/// A temporary conversation to open.
#[record]
pub struct TemporaryConversationCreateInput {
    /// 1 to 200 characters.
    pub title: Option<String>,
    /// A label of 1 to 120 characters; "graph-assistant" switches on the node graph tools.
    pub purpose: String,
    /// The server's default is "delete_on_finalize".
    pub retention_policy: Option<TemporaryConversationRetentionPolicy>,
    /// 1 to 86400; required under "ttl" and refused (400) under any other policy.
    pub ttl_seconds: Option<i64>,
}

/// A reply that has just been offered to a real page.
#[record]
pub struct TemporaryConversationExportResult {
    pub conversation_id: String,
    #[literal("page_staged_write")]
    pub target: String,
    pub staged_write_id: String,
    pub target_page_id: String,
    pub source_page_id: String,
    pub created_at: i64,
    #[literal("staged")]
    pub status: String,
}

/// What `temporaryConversations.exportToPageStagedWrite` takes.
#[record]
pub struct TemporaryConversationsExportToPageStagedWriteInput {
    /// A page of a real session.
    pub target_page_id: String,
    /// The latest assistant output when absent.
    pub source_output_page_id: Option<String>,
    /// 1 to 500 characters.
    pub reason: Option<String>,
}
