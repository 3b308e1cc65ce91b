//! Proposals to a project's owner.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// Proposals that wait for a project's owner. A decision is only recorded: accepting applies nothing.
#[resource("projects.inbox")]
impl ProjectsInboxResource {
    /// A page of the inbox.
    ///
    /// Errors: 403 `project_inbox_read_denied`.
    #[get("/projects/{project_id}/inbox", bare, positional(project_id))]
    pub fn list(project_id: &str, #[query] options: ProjectsInboxListQuery) -> ProjectsInboxListResult;

    /// One item.
    ///
    /// Errors: 404 `project_inbox_item_not_found`, also when a deriver asks for another sender's item.
    #[get(
        "/projects/{project_id}/inbox/{item_id}",
        at = "item",
        positional(project_id, item_id),
        js_options = "ProjectsInboxRequestOptions"
    )]
    pub fn get(project_id: &str, item_id: &str) -> ProjectInboxItem;

    /// Sends the owner a proposal.
    ///
    /// Errors: 400 `project_inbox_payload_invalid`. 403 `project_inbox_write_denied`. 404 for a source that
    /// is unknown, and 409 `project_inbox_source_scope_mismatch` for one in another project. 413
    /// `project_inbox_payload_too_large`.
    #[post("/projects/{project_id}/inbox", at = "item", positional(project_id, input))]
    pub fn create(project_id: &str, #[body] input: ProjectsCreateInboxItemInput) -> ProjectInboxItem;

    /// Records that a pending item is accepted.
    ///
    /// Errors: 403 `project_inbox_decide_denied`. 409 `project_inbox_invalid_transition` unless it is
    /// pending.
    #[patch(
        "/projects/{project_id}/inbox/{item_id}",
        at = "item",
        positional(project_id, item_id),
        fixed(decision = "accept"),
        js_options = "ProjectsInboxDecisionOptions"
    )]
    pub fn accept(
        project_id: &str,
        item_id: &str,
        #[body] options: ProjectsInboxDecisionInput,
    ) -> ProjectInboxItem;

    /// Records that a pending item is rejected. It fails as `inbox.accept` does.
    #[patch(
        "/projects/{project_id}/inbox/{item_id}",
        at = "item",
        positional(project_id, item_id),
        fixed(decision = "reject")
    )]
    pub fn reject(
        project_id: &str,
        item_id: &str,
        #[body] options: ProjectsInboxDecisionInput,
    ) -> ProjectInboxItem;

    /// Archives an item in any state. One that is already archived comes back unchanged.
    #[patch(
        "/projects/{project_id}/inbox/{item_id}",
        at = "item",
        positional(project_id, item_id),
        fixed(decision = "archive")
    )]
    pub fn archive(
        project_id: &str,
        item_id: &str,
        #[body] options: ProjectsInboxDecisionInput,
    ) -> ProjectInboxItem;
}

/// Whether an item still waits, and otherwise how it was decided.
#[choice]
pub enum ProjectInboxItemStatus {
    Pending,
    Accepted,
    Rejected,
    Archived,
}

/// What the owner can do with an item.
#[choice]
pub enum ProjectInboxDecision {
    Accept,
    Reject,
    Archive,
}

/// A proposal to a project's owner.
#[record]
pub struct ProjectInboxItem {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    /// The project's owner.
    pub account_id: String,
    pub sender_account_id: String,
    pub sender_client_id: Nullable<String>,
    /// The sender's own category.
    pub r#type: String,
    pub title: Nullable<String>,
    pub payload: Json,
    pub source_event_id: Nullable<String>,
    pub source_session_id: Nullable<String>,
    pub source_floor_id: Nullable<String>,
    pub source_page_id: Nullable<String>,
    pub status: ProjectInboxItemStatus,
    pub decided_by_account_id: Nullable<String>,
    pub decided_by_client_id: Nullable<String>,
    pub decided_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A page of a project's inbox.
#[record]
pub struct ProjectsInboxListResult {
    #[items]
    pub items: Vec<ProjectInboxItem>,
    pub next_cursor: Nullable<String>,
}

/// A proposal to send, and what it comes from.
#[record]
pub struct ProjectsCreateInboxItemInput {
    /// 1 to 128 characters.
    pub r#type: String,
    /// At most 200 characters.
    pub title: Option<Nullable<String>>,
    /// At most 256 KiB; the server's default is `{}`.
    pub payload: Option<Json>,
    pub source_event_id: Option<Nullable<String>>,
    pub source_session_id: Option<Nullable<String>>,
    pub source_floor_id: Option<Nullable<String>>,
    pub source_page_id: Option<Nullable<String>>,
}

/// What `projects.inbox.list` takes.
#[record]
pub struct ProjectsInboxListQuery {
    pub status: Option<ProjectInboxItemStatus>,
    pub r#type: Option<String>,
    pub sender_account_id: Option<String>,
    pub source_session_id: Option<String>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    pub cursor: Option<String>,
}

/// What the owner says about a decision.
#[record]
pub struct ProjectsInboxDecisionInput {
    /// At most 500 characters, kept only in the operation log.
    pub note: Option<Nullable<String>>,
}
