//! Projects.

mod agent_bindings;
mod agent_jobs;
mod derived_outputs;
mod events;
mod inbox;
mod members;
mod settings;

use tavern_kit_macros::{choice, record, resource};

pub use self::{
    agent_bindings::*, agent_jobs::*, derived_outputs::*, events::*, inbox::*, members::*, settings::*,
};
use super::*;

/// Projects: groups of sessions, each with its members, event log, derived outputs, inbox, agents and
/// settings.
///
/// Errors of any operation on a project: 403 `project_access_denied` when the caller's role is too weak. 404
/// `project_not_found`, also for a caller who is no member. 409 `project_archived`.
#[resource("projects")]
impl ProjectsResource {
    /// A page of the projects that the caller owns or is a member of, the most recently updated first.
    #[get("/projects", bare)]
    pub fn list(#[query] options: ProjectsListQuery) -> ProjectsListResult;

    /// One project, with the caller's role in it.
    #[get("/projects/{project_id}", bare)]
    pub fn get(project_id: &str) -> ProjectRecord;

    /// A page of a project's sessions, the most recently updated first.
    #[get("/projects/{project_id}/sessions", bare)]
    pub fn list_sessions(
        project_id: &str,
        #[query] options: ProjectsListSessionsQuery,
    ) -> ProjectsListSessionsResult;

    /// Opens a temporary conversation with no character, user or preset. `temporaryConversations` has the
    /// rest.
    ///
    /// Errors: 400 `validation_error`, `invalid_retention_policy`, `ttl_required`, `invalid_ttl_seconds`. 404
    /// `source_project_not_found`.
    #[post("/projects/{project_id}/temporary-conversations")]
    pub fn create_temporary_conversation(
        project_id: &str,
        #[body] input: TemporaryConversationCreateInput,
    ) -> TemporaryConversationRecord;

    /// A page of a project's events, oldest first. Passing `nextAfter` as the next `after` neither skips nor
    /// repeats one.
    ///
    /// Errors: 400 `invalid_event_cursor` unless `after` is a whole number of at least 0. 400
    /// `validation_error` for more than 20 types. 400 `session_project_mismatch` when the session is unknown
    /// or belongs elsewhere.
    #[get("/projects/{project_id}/events", bare)]
    pub fn list_events(
        project_id: &str,
        #[query] options: ProjectsListEventsQuery,
    ) -> ProjectsListEventsResult;

    /// A project's events as they happen, for as long as one connection lasts. Watching them also reconnects.
    ///
    /// The server first sends every stored event after the cursor, so without one the whole history arrives.
    /// On a connection, sequences only rise. A gap is no sign of loss: one counter numbers all events,
    /// whoever may see them. The server sends a heartbeat every 15 seconds, and never ends a healthy stream.
    ///
    /// Errors: those of `projects.listEvents`, and 503 `feature_unavailable` when the server has streaming
    /// off. Within the stream, `project_event_stream_error`.
    #[get("/projects/{project_id}/events/stream")]
    pub fn stream_events(project_id: &str, #[query] options: ProjectsStreamEventsQuery)
    -> ProjectEventStream;

    /// Every member of a project.
    #[get("/projects/{project_id}/members", at = "items")]
    pub fn list_members(project_id: &str) -> Vec<ProjectMember>;

    /// Makes an account an observer or a deriver. Only the owner may.
    ///
    /// Errors: 400 `project_member_role_not_supported`, 400 `project_member_owner_role_conflict`, 409
    /// `project_member_role_conflict` when the subject already holds a role.
    #[post(
        "/projects/{project_id}/members",
        at = "item",
        positional(project_id, input),
        js_options = "ProjectsMemberMutationOptions"
    )]
    pub fn add_member(project_id: &str, #[body] input: ProjectsAddMemberInput) -> ProjectMember;

    /// Makes an account an observer, as `projects.addMember` does.
    #[post("/projects/{project_id}/members", at = "item", fixed(role = "observer"))]
    pub fn add_observer(project_id: &str, #[body] options: ProjectsAddObserverInput) -> ProjectMember;

    /// Makes an account a deriver, as `projects.addMember` does.
    #[post(
        "/projects/{project_id}/members",
        at = "item",
        positional(project_id, deriver_account_id),
        fixed(role = "deriver"),
        js_options = "ProjectsMemberMutationOptions"
    )]
    pub fn add_deriver(project_id: &str, #[body] options: ProjectsAddDeriverInput) -> ProjectMember;

    /// Ends an account's membership, and gives it with the status "removed".
    ///
    /// Errors: 400 `project_member_owner_remove_not_supported`. 404 `project_member_not_found`.
    #[delete("/projects/{project_id}/members/{member_account_id}", at = "item")]
    pub fn remove_member(project_id: &str, member_account_id: &str) -> ProjectMember;

    /// Makes an account or a client a member. It is the only way to add a client.
    ///
    /// Errors: those of `projects.addMember`. 400 `project_member_subject_invalid`,
    /// `project_member_default_client_owner_conflict`. `project_member_client_not_found`, with 404 for an
    /// unknown client and 409 for a disabled one.
    #[post("/projects/{project_id}/members", at = "item", positional(project_id, input))]
    pub fn add_member_by_subject(
        project_id: &str,
        #[body] input: ProjectsAddMemberBySubjectInput,
    ) -> ProjectMember;

    /// Ends the membership of an account or a client.
    #[delete(
        "/projects/{project_id}/members/{subject_type}/{subject_id}",
        at = "item",
        positional(project_id, subject_type, subject_id)
    )]
    pub fn remove_member_by_subject(
        project_id: &str,
        subject_type: ProjectMemberSubjectType,
        subject_id: &str,
    ) -> ProjectMember;

    /// The workspace's settings with the project's laid over them, as a view to read.
    #[get(
        "/projects/{project_id}/effective-config",
        bare,
        positional(project_id),
        js_options = "ProjectsSettingsRequestOptions"
    )]
    pub fn get_effective_config(project_id: &str) -> ProjectEffectiveConfigView;

    /// Creates a project of the kind "manual".
    ///
    /// Errors: 400 `project_name_required`. 404 `workspace_not_found`. 409 `workspace_archived`.
    #[post("/projects", bare, positional(input))]
    pub fn create(#[body] input: ProjectsCreateInput) -> ProjectRecord;

    /// Changes a project's name, description or settings.
    ///
    /// Errors: 400 `project_update_empty` with no field, 400 `project_name_required`.
    #[patch("/projects/{project_id}", bare, positional(project_id, input))]
    pub fn update(project_id: &str, #[body] input: ProjectsUpdateInput) -> ProjectRecord;

    /// Archives a project, which then refuses writes.
    ///
    /// Errors: 409 `project_session_default_immutable` for a "session_default" project.
    #[post("/projects/{project_id}/archive", bare, positional(project_id))]
    pub fn archive(project_id: &str) -> ProjectRecord;

    /// Makes an archived project active again.
    ///
    /// Errors: 409 `project_not_archived`.
    #[post("/projects/{project_id}/restore", bare, positional(project_id))]
    pub fn restore(project_id: &str) -> ProjectRecord;

    /// Copies the name, description and settings into a new active project in the same workspace, without
    /// sessions, events or members. The source may be archived.
    #[post("/projects/{project_id}/duplicate", bare, positional(project_id, input))]
    pub fn duplicate(project_id: &str, #[body] input: ProjectsDuplicateInput) -> ProjectRecord;
}

/// Whether a project, or one of its overrides, is in use.
#[choice]
pub enum ProjectStatus {
    Active,
    Archived,
}

/// Whether the server made a project for a session that had none, or someone created it.
#[choice]
pub enum ProjectKind {
    SessionDefault,
    Manual,
}

/// A group of sessions that share members and settings.
#[record]
pub struct ProjectRecord {
    pub id: String,
    pub workspace_id: String,
    /// The owner.
    pub account_id: String,
    pub name: String,
    pub description: Nullable<String>,
    pub kind: ProjectKind,
    pub status: ProjectStatus,
    /// The caller's own role in this project.
    pub role: ProjectRole,
    pub settings_override: Json,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A session as its project lists it.
#[record]
pub struct ProjectSessionSummary {
    pub id: String,
    pub workspace_id: Nullable<String>,
    pub project_id: Nullable<String>,
    pub title: Nullable<String>,
    pub status: SessionStatus,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A page of projects.
#[record]
pub struct ProjectsListResult {
    #[items]
    pub items: Vec<ProjectRecord>,
    /// Null on the last page.
    pub next_cursor: Nullable<String>,
}

/// A page of a project's sessions.
#[record]
pub struct ProjectsListSessionsResult {
    #[items]
    pub items: Vec<ProjectSessionSummary>,
    pub next_cursor: Nullable<String>,
}

/// What `projects.list` takes.
#[record]
pub struct ProjectsListQuery {
    pub role: Option<ProjectRole>,
    /// The server's default is "active".
    pub status: Option<ProjectStatus>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    /// `nextCursor` of the page before.
    pub cursor: Option<String>,
}

/// What `projects.listSessions` takes.
#[record]
pub struct ProjectsListSessionsQuery {
    /// Both when absent.
    pub status: Option<ProjectStatus>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    pub cursor: Option<String>,
}

/// A project to create.
#[record]
pub struct ProjectsCreateInput {
    /// 1 to 200 characters, trimmed.
    pub name: String,
    /// The account's default workspace when absent.
    pub workspace_id: Option<String>,
    /// At most 2000 characters.
    pub description: Option<TextPatch>,
    /// Comes back as `settingsOverride`.
    pub settings: Option<ObjectPatch>,
}

/// The changes to a project. There must be one.
#[record]
pub struct ProjectsUpdateInput {
    pub name: Option<String>,
    pub description: Option<TextPatch>,
    /// Replaces the whole object; null makes it `{}`.
    pub settings: Option<ObjectPatch>,
}

/// The name for a project's copy.
#[record]
pub struct ProjectsDuplicateInput {
    /// When absent, the source's name followed by " (副本)".
    pub name: Option<String>,
}
