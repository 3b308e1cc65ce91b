//! Workspaces.

mod agent_types;

use tavern_kit_macros::{choice, record, resource};

pub use self::agent_types::*;
use super::*;

/// Workspaces, which hold an account's projects and the configuration that they share. A client key gets 403
/// `workspace_account_only`.
#[resource("workspaces")]
impl WorkspacesResource {
    /// The account's workspaces: by default the active ones.
    #[get("/workspaces", at = "items")]
    pub fn list(#[query] options: WorkspacesListQuery) -> Vec<WorkspaceRecord>;

    /// One workspace.
    ///
    /// Errors: 404 `workspace_not_found`, also for a workspace of another account.
    #[get("/workspaces/{workspace_id}", bare, positional(workspace_id))]
    pub fn get(workspace_id: &str) -> WorkspaceRecord;

    /// Creates a workspace of the kind "manual".
    ///
    /// Errors: 400 `workspace_name_required`. 404 `account_not_found`.
    #[post("/workspaces", bare, positional(input))]
    pub fn create(#[body] input: WorkspacesCreateInput) -> WorkspaceRecord;

    /// Changes a workspace's name or settings.
    ///
    /// Errors: 400 `workspace_update_empty` with no field, 400 `workspace_name_required`. 404
    /// `workspace_not_found`.
    #[patch("/workspaces/{workspace_id}", bare, positional(workspace_id, input))]
    pub fn update(workspace_id: &str, #[body] input: WorkspacesUpdateInput) -> WorkspaceRecord;

    /// Archives a workspace.
    ///
    /// Errors: 409 `workspace_default_immutable` for the default workspace, 409 `workspace_already_archived`.
    #[post("/workspaces/{workspace_id}/archive", bare, positional(workspace_id))]
    pub fn archive(workspace_id: &str) -> WorkspaceRecord;

    /// Makes an archived workspace active again.
    ///
    /// Errors: 409 `workspace_not_archived`.
    #[post("/workspaces/{workspace_id}/restore", bare, positional(workspace_id))]
    pub fn restore(workspace_id: &str) -> WorkspaceRecord;
}

/// Whether a workspace is the account's default one, or someone created it.
#[choice]
pub enum WorkspaceKind {
    Default,
    Manual,
}

/// An archived workspace takes no new projects.
#[choice]
pub enum WorkspaceStatus {
    Active,
    Archived,
}

/// A group of projects that share configuration and agent types.
#[record]
pub struct WorkspaceRecord {
    pub id: String,
    pub account_id: String,
    pub name: String,
    /// Every account has exactly one "default", made by the server.
    pub kind: WorkspaceKind,
    pub is_default: bool,
    pub status: WorkspaceStatus,
    pub settings: JsonObject,
    pub archived_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A workspace to create.
#[record]
pub struct WorkspacesCreateInput {
    /// 1 to 200 characters, trimmed.
    pub name: String,
    /// `{}` when absent.
    pub settings: Option<JsonObject>,
}

/// The changes to a workspace. There must be one.
#[record]
pub struct WorkspacesUpdateInput {
    pub name: Option<String>,
    /// Replaces the whole object; null makes it `{}`.
    pub settings: Option<ObjectPatch>,
}

/// What `workspaces.list` takes.
#[record]
pub struct WorkspacesListQuery {
    /// Only this status, whatever `includeArchived` says.
    pub status: Option<WorkspaceStatus>,
    /// Without it, only active workspaces are listed.
    pub include_archived: Option<bool>,
}
