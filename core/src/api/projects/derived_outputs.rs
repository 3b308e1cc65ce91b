//! Results that are kept beside the story.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// JSON results that are kept beside the story. They never change a session, variable, memory or session
/// state.
#[resource("projects.derivedOutputs")]
impl ProjectsDerivedOutputsResource {
    /// A page of a project's derived outputs.
    #[get("/projects/{project_id}/derived-outputs", bare, positional(project_id))]
    pub fn list(
        project_id: &str,
        #[query] options: ProjectsDerivedOutputsListQuery,
    ) -> ProjectsDerivedOutputsListResult;

    /// One derived output.
    ///
    /// Errors: 404 `derived_output_not_found`.
    #[get(
        "/projects/{project_id}/derived-outputs/{item_id}",
        at = "item",
        positional(project_id, item_id),
        js_options = "ProjectsDerivedOutputsRequestOptions"
    )]
    pub fn get(project_id: &str, item_id: &str) -> DerivedOutputRecord;

    /// Stores a derived output.
    ///
    /// Errors: 400 `derived_output_payload_invalid`. 403 `derived_output_write_denied`. 404 for a source that
    /// is unknown, and 409 `derived_output_source_scope_mismatch` for one in another project. 413
    /// `derived_output_payload_too_large`.
    #[post("/projects/{project_id}/derived-outputs", at = "item", positional(project_id, input))]
    pub fn create(project_id: &str, #[body] input: ProjectsCreateDerivedOutputInput) -> DerivedOutputRecord;

    /// Replaces the value or moves the status, which only goes forward: draft, published, archived (400
    /// `derived_output_invalid_status`).
    ///
    /// Errors: 403 `derived_output_forbidden_for_role` for another's output. 409
    /// `derived_output_archived_immutable`. 413 `derived_output_payload_too_large`.
    #[patch(
        "/projects/{project_id}/derived-outputs/{item_id}",
        at = "item",
        positional(project_id, item_id, input)
    )]
    pub fn update(
        project_id: &str,
        item_id: &str,
        #[body] input: ProjectsUpdateDerivedOutputInput,
    ) -> DerivedOutputRecord;

    /// Archives a derived output. Nothing is deleted.
    #[delete(
        "/projects/{project_id}/derived-outputs/{item_id}",
        at = "item",
        positional(project_id, item_id)
    )]
    pub fn archive(project_id: &str, item_id: &str) -> DerivedOutputRecord;
}

/// The stages of a derived output, in order.
#[choice]
pub enum DerivedOutputStatus {
    Draft,
    Published,
    Archived,
}

/// A JSON result that is kept beside the story.
#[record]
pub struct DerivedOutputRecord {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    /// The project's owner.
    pub account_id: String,
    /// Who created this output.
    pub owner_account_id: String,
    pub owner_client_id: Nullable<String>,
    pub source_session_id: Nullable<String>,
    pub source_floor_id: Nullable<String>,
    pub source_page_id: Nullable<String>,
    /// The caller's own category, such as `summary.candidate`.
    pub domain: String,
    pub value: Json,
    pub status: DerivedOutputStatus,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A page of derived outputs.
#[record]
pub struct ProjectsDerivedOutputsListResult {
    #[items]
    pub items: Vec<DerivedOutputRecord>,
    pub next_cursor: Nullable<String>,
}

/// The statuses that a new derived output can have.
#[choice]
pub enum ProjectsCreateDerivedOutputStatus {
    Draft,
    Published,
}

/// A derived output to store, and where in the story it comes from.
#[record]
pub struct ProjectsCreateDerivedOutputInput {
    /// 1 to 128 characters.
    pub domain: String,
    pub source_session_id: Option<Nullable<String>>,
    pub source_floor_id: Option<Nullable<String>>,
    pub source_page_id: Option<Nullable<String>>,
    /// At most 256 KiB; the server's default is `{}`.
    pub value: Option<Json>,
    /// The server's default is "draft".
    pub status: Option<ProjectsCreateDerivedOutputStatus>,
}

/// The changes to a derived output. There must be one.
#[record]
pub struct ProjectsUpdateDerivedOutputInput {
    /// Replaces the value.
    pub value: Option<Json>,
    pub status: Option<DerivedOutputStatus>,
}

/// What `projects.derivedOutputs.list` takes.
#[record]
pub struct ProjectsDerivedOutputsListQuery {
    pub domain: Option<String>,
    pub status: Option<DerivedOutputStatus>,
    pub source_session_id: Option<String>,
    pub owner_account_id: Option<String>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    pub cursor: Option<String>,
}
