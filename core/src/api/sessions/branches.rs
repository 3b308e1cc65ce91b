//! Listing, comparing, resetting and merging branches.

use tavern_kit_macros::{choice, record};

use super::*;

/// A branch, with its last floor.
#[record]
pub struct SessionBranchSummary {
    pub branch_id: String,
    pub floor_count: i64,
    /// Null, like the next two, for a branch without floors.
    pub latest_floor_id: Nullable<String>,
    pub latest_floor_no: Nullable<i64>,
    pub latest_state: Nullable<String>,
    pub updated_at: i64,
}

/// What branches can be sorted by.
#[choice]
pub enum SessionsListBranchesSortBy {
    BranchId,
    FloorCount,
    LatestFloorNo,
    UpdatedAt,
}

/// What `sessions.listBranches` takes.
#[record]
pub struct SessionsListBranchesQuery {
    /// 1 to 100.
    #[default(50)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("updated_at")]
    pub sort_by: Option<SessionsListBranchesSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// A floor that only one of two branches has.
#[record(camel)]
pub struct SessionBranchFloorSummary {
    pub branch_id: String,
    pub floor_no: i64,
    pub id: String,
    pub state: String,
}

/// What two branches share, and what each has alone.
#[record]
pub struct SessionBranchDiff {
    pub base_branch_id: String,
    pub base_only_floors: Vec<SessionBranchFloorSummary>,
    /// The last floor that both have; null when they share none.
    pub fork_floor_no: Nullable<i64>,
    pub session_id: String,
    /// Ascending.
    pub shared_floor_nos: Vec<i64>,
    pub target_branch_id: String,
    pub target_only_floors: Vec<SessionBranchFloorSummary>,
}

/// What `sessions.diffBranches` takes.
#[record]
pub struct SessionsDiffBranchesQuery {
    #[default("main")]
    pub base_branch_id: Option<String>,
    pub target_branch_id: String,
}

/// The floors that a reset took off a branch.
#[record]
pub struct SessionBranchResetResult {
    pub branch_id: String,
    pub expected_head_floor_id: String,
    pub session_id: String,
    pub superseded_count: i64,
    pub superseded_floor_ids: Vec<String>,
    pub target_floor_id: String,
}

/// What `sessions.resetBranch` takes.
#[record]
pub struct SessionsResetBranchInput {
    /// The branch's last floor as the caller knows it.
    pub expected_head_floor_id: String,
    /// A committed floor of the branch, which becomes its last.
    pub target_floor_id: String,
}

/// How a merge goes: by copying floors, not at all because the target has everything, or not at all because
/// of conflicts.
#[choice]
pub enum SessionBranchMergeStrategy {
    FastForward,
    NoOp,
    Blocked,
}

/// A reason why two branches cannot be merged.
#[record]
pub struct SessionBranchMergeConflict {
    /// `same_branch`, `source_branch_not_found`, `target_branch_not_found`, `no_common_ancestor`,
    /// `target_diverged`, `source_floor_not_committed`, `source_branch_busy` or `target_branch_busy`.
    pub code: String,
    pub message: String,
    /// "branch", "floor", "state" or "run".
    pub scope: String,
    pub source_floor_id: Option<String>,
    pub target_floor_id: Option<String>,
}

/// A floor that only one side of a merge has.
#[record]
pub struct SessionBranchMergeFloorSummary {
    pub branch_id: String,
    pub floor_no: i64,
    pub id: String,
    pub parent_floor_id: Nullable<String>,
    pub state: String,
}

/// What merging one branch into another would do.
#[record]
pub struct SessionBranchMergePreview {
    pub can_merge: bool,
    pub conflicts: Vec<SessionBranchMergeConflict>,
    /// The last floor that both have.
    pub fork_floor_id: Nullable<String>,
    pub session_id: String,
    pub shared_floor_ids: Vec<String>,
    pub source_branch_id: String,
    pub source_head_floor_id: Nullable<String>,
    pub source_only_floors: Vec<SessionBranchMergeFloorSummary>,
    pub strategy: SessionBranchMergeStrategy,
    pub target_branch_id: String,
    /// Pass it to merge as `expectedTargetHeadFloorId`.
    pub target_head_floor_id: Nullable<String>,
    pub target_only_floors: Vec<SessionBranchMergeFloorSummary>,
}

/// What a merge copied.
#[record]
pub struct SessionBranchMergeResult {
    pub merged_count: i64,
    /// The copies, in the target branch.
    pub merged_floor_ids: Vec<String>,
    /// The entry in the operation log.
    pub operation_id: String,
    pub preview: SessionBranchMergePreview,
    pub session_id: String,
    pub source_branch_id: String,
    pub strategy: SessionBranchMergeStrategy,
    pub target_branch_id: String,
}

/// What `sessions.mergePreview` takes.
#[record]
pub struct SessionsMergePreviewInput {
    pub target_branch_id: String,
}

/// What `sessions.merge` takes.
#[record]
pub struct SessionsMergeInput {
    /// The target's last floor as the caller knows it.
    pub expected_target_head_floor_id: String,
    pub target_branch_id: String,
}
