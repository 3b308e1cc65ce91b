//! The audit trail.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// The audit trail of what users, models and the system did. It holds references and summaries, never
/// prompts, messages or keys.
#[resource("operationLogs")]
impl OperationLogsResource {
    /// A page of the account's log.
    #[get("/operation-logs", bare)]
    pub fn list(#[query] options: OperationLogsListOptions) -> OperationLogsListResult;

    /// A page of one session's log, which is also open to those who may read its project.
    ///
    /// Errors: 404 `not_found`.
    #[get("/sessions/{session_id}/operation-logs", bare)]
    pub fn list_for_session(
        session_id: &str,
        #[query] options: OperationLogsScopedListOptions,
    ) -> OperationLogsListResult;

    /// A page of one floor's log, which is also open to those who may read its project.
    ///
    /// Errors: 404 `not_found`.
    #[get("/floors/{floor_id}/operation-logs", bare)]
    pub fn list_for_floor(
        floor_id: &str,
        #[query] options: OperationLogsScopedListOptions,
    ) -> OperationLogsListResult;
}

/// How a logged operation ended.
#[choice]
pub enum OperationLogStatus {
    Succeeded,
    Failed,
    Denied,
    Cancelled,
}

/// The outcome of a permission check.
#[choice]
pub enum OperationLogResult {
    Allowed,
    Denied,
}

/// Who did what to which record, and how it went.
#[record]
pub struct OperationLogRecord {
    pub id: String,
    pub account_id: String,
    pub workspace_id: Nullable<String>,
    pub project_id: Nullable<String>,
    /// Such as user.
    pub actor_type: String,
    pub actor_id: Nullable<String>,
    pub actor_account_id: Nullable<String>,
    pub actor_client_id: Nullable<String>,
    /// The permission that was checked.
    pub permission_action: Nullable<String>,
    /// The outcome of that check.
    pub result: Nullable<OperationLogResult>,
    pub reason: Nullable<String>,
    /// Shared by the entries of one larger operation.
    pub operation_group_id: Nullable<String>,
    pub request_id: Nullable<String>,
    /// Such as http.
    pub source_type: String,
    /// Such as `update_session`, `create_tag`, `rollback_preset`.
    pub action: String,
    pub status: OperationLogStatus,
    pub session_id: Nullable<String>,
    pub branch_id: Nullable<String>,
    pub floor_id: Nullable<String>,
    pub run_id: Nullable<String>,
    /// Such as session, `vc_tag`.
    pub target_type: String,
    pub target_id: Nullable<String>,
    /// A few fields of the target before the change, or null.
    pub before_ref: Json,
    /// The same fields after the change.
    pub after_ref: Json,
    /// A summary of the difference, or null; its keys stay snake_case.
    pub diff: Json,
    pub metadata: Json,
    pub created_at: i64,
}

/// A page of the operation log.
#[record]
pub struct OperationLogsListResult {
    #[wire("data")]
    #[items]
    pub logs: Vec<OperationLogRecord>,
    pub meta: ListMeta,
}

/// Which entries of a session's or a floor's log to list. A filter never widens what the caller may see.
#[record(base)]
pub struct OperationLogsScopedListOptions {
    pub workspace_id: Option<String>,
    pub project_id: Option<String>,
    pub actor_type: Option<String>,
    pub actor_account_id: Option<String>,
    pub actor_client_id: Option<String>,
    pub permission_action: Option<String>,
    pub result: Option<OperationLogResult>,
    pub run_id: Option<String>,
    pub target_type: Option<String>,
    pub target_id: Option<String>,
    pub action: Option<String>,
    pub status: Option<OperationLogStatus>,
    pub operation_group_id: Option<String>,
    pub request_id: Option<String>,
    /// 1 to 200.
    #[default(50)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    /// By `createdAt`.
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// Which entries of the account's log to list.
#[record(extends = OperationLogsScopedListOptions)]
pub struct OperationLogsListOptions {
    pub session_id: Option<String>,
    pub floor_id: Option<String>,
}
