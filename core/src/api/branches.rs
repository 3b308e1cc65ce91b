//! Deleting a branch. Listing, comparing, resetting and merging are in sessions.api; creating one is in
//! floors.api.

use tavern_kit_macros::{record, resource};

#[resource("branches")]
impl BranchesResource {
    /// Deletes every floor of the branch, and its branch-scope variables.
    ///
    /// 409 protected_branch for main; 409 ambiguous_branch when sessionId is left out and several sessions
    /// have a branch of that id; 409 active_run_in_progress while the branch is generating.
    #[delete("/branches/{branch_id}")]
    pub fn remove(branch_id: &str, #[query] options: BranchesRemoveQuery) -> BranchDeleteResult;
}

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
