//! What operations on several records share. An unknown id never fails one: its item says "not_found".

use tavern_kit_macros::{choice, record};

/// Whether a write made a new record or replaced one.
#[choice]
pub enum UpsertAction {
    Created,
    Updated,
}

/// What an update did with one id. "project_access_denied" means that the caller's role may not write.
#[choice]
pub enum BatchUpdateAction {
    Updated,
    NotFound,
    ProjectAccessDenied,
}

/// What a deletion did with one id. "project_access_denied" means that the caller's role may not write.
#[choice]
pub enum BatchDeleteAction {
    Deleted,
    NotFound,
    ProjectAccessDenied,
}

/// What became of one id in a deletion.
#[record]
pub struct BatchDeleteItem {
    /// Position in ids.
    pub index: i64,
    pub id: String,
    pub action: BatchDeleteAction,
}

/// The totals of a deletion.
#[record]
pub struct BatchDeleteMeta {
    pub total: i64,
    pub deleted: i64,
    pub not_found: i64,
    /// How many were `project_access_denied`.
    pub access_denied: Option<i64>,
}

/// The outcome of a deletion, for each id and in total.
#[record]
pub struct BatchDeleteResult {
    pub results: Vec<BatchDeleteItem>,
    pub meta: BatchDeleteMeta,
}

/// The records to delete.
#[record]
pub struct BatchDeleteInput {
    /// 1 to 100, none twice.
    pub ids: Vec<String>,
}

/// The totals of an update.
#[record]
pub struct BatchUpdateMeta {
    pub total: i64,
    pub updated: i64,
    pub not_found: i64,
}

/// What became of one id.
#[record(base)]
pub struct BatchItem {
    /// The place of this id in the request.
    pub index: i64,
    pub id: String,
    /// "updated", "deleted" or "not_found". For a session also "project_access_denied", or "conflict" while a
    /// turn is running.
    pub action: String,
}
