//! A project's members and their roles.

use tavern_kit_macros::{choice, record};

use super::*;

/// What a member may do. An observer only reads; a deriver also writes derived outputs and inbox items.
#[choice]
pub enum ProjectRole {
    Owner,
    Observer,
    Deriver,
}

/// The roles that an owner can give.
#[choice]
pub enum ProjectAssignableMemberRole {
    Observer,
    Deriver,
}

/// Whether a membership still holds.
#[choice]
pub enum ProjectMemberStatus {
    Active,
    Removed,
}

/// Whether a member is an account or one of its clients.
#[choice]
pub enum ProjectMemberSubjectType {
    Account,
    Client,
}

/// An account or a client that has a role in a project.
#[record(on_read = infer_subject)]
pub struct ProjectMember {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    /// The member, or the account that the member client belongs to.
    pub account_id: String,
    pub role: ProjectRole,
    pub status: ProjectMemberStatus,
    #[default("account")]
    pub subject_type: ProjectMemberSubjectType,
    /// The account's or the client's id.
    pub subject_id: String,
    /// Set when the member is a client.
    pub client_id: Nullable<String>,
    pub created_by_account_id: Nullable<String>,
    pub created_by_client_id: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
}

fn infer_subject(member: &mut Fields<'_>) -> Result<(), Mismatch> {
    member.fall_back("subjectId", &["accountId"]);
    Ok(())
}

/// An account to make a member.
#[record]
pub struct ProjectsAddMemberInput {
    /// The account to add, not the caller.
    pub account_id: String,
    pub role: ProjectAssignableMemberRole,
}

/// An account or a client to make a member.
#[record]
pub struct ProjectsAddMemberBySubjectInput {
    pub subject_type: ProjectMemberSubjectType,
    pub subject_id: String,
    pub role: ProjectAssignableMemberRole,
}

/// What `projects.addObserver` takes.
#[record]
pub struct ProjectsAddObserverInput {
    #[wire("account_id")]
    pub observer_account_id: String,
}

/// What `projects.addDeriver` takes.
#[record]
pub struct ProjectsAddDeriverInput {
    #[wire("account_id")]
    pub deriver_account_id: String,
}
