//! Deleting a branch.

use tavern_kit_macros::{record, resource};

/// Deleting a branch. `floors.branch` creates one, and `sessions` lists, compares, resets and merges them.
#[resource("branches")]
impl BranchesResource {
    /// Deletes every floor of a branch, and the branch's variables.
    ///
    /// Errors: 409 `protected_branch` for main; 409 `ambiguous_branch` when `sessionId` is left out and
    /// several sessions have a branch of that id; 409 `active_run_in_progress` while the branch is
    /// generating.
    #[delete("/branches/{branch_id}")]
    pub fn remove(branch_id: &str, #[query] options: BranchesRemoveQuery) -> BranchDeleteResult;
}

/// What went with a deleted branch.
#[record]
pub struct BranchDeleteResult {
    pub branch_id: String,
    pub deleted_floor_count: i64,
    /// The session in which the branch was found.
    pub session_id: String,
}

/// What `branches.remove` takes.
#[record]
pub struct BranchesRemoveQuery {
    /// Branch ids are unique only within a session.
    pub session_id: Option<String>,
}
