//! The progress of memory processing.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// How far memory processing has come in each scope, and jobs that are started by hand.
#[resource("memoryScopes")]
impl MemoryScopesResource {
    /// A page of scopes, with their progress.
    #[get("/memory/scopes", bare)]
    pub fn list(#[query] options: MemoryScopesListOptions) -> MemoryScopesListResult;

    /// Queues upkeep and, if needed, compaction; it does not recreate the scope's memories.
    ///
    /// Errors: 409 `invalid_state` when the server runs no background worker.
    #[post("/memory/scopes/{scope}/{scope_id}/rebuild")]
    pub fn rebuild(
        scope: MemoryScope,
        scope_id: &str,
        #[body] options: MemoryScopesRebuildInput,
    ) -> MemoryScopeJobResult;

    /// Queues a job that folds a scope's micro summaries into a macro summary.
    ///
    /// Errors: 409 `invalid_state` when the server runs no background worker, or there is nothing to compact.
    #[post("/memory/scopes/{scope}/{scope_id}/compact")]
    pub fn compact(
        scope: MemoryScope,
        scope_id: &str,
        #[body] options: MemoryScopesCompactInput,
    ) -> MemoryScopeCompactResult;
}

/// Why summaries are compacted: there are too many, they have too many tokens, they span too many floors, or
/// it was forced.
#[choice]
pub enum MemoryCompactionTriggerReason {
    MicroCountThreshold,
    MicroTokenThreshold,
    FloorGapThreshold,
    Forced,
}

/// How far memory processing has come in one scope.
#[record]
pub struct MemoryScopeStateRecord {
    pub scope: MemoryScope,
    pub scope_id: String,
    /// Rises each time the scope is processed.
    pub revision: i64,
    /// The worker that holds it now.
    pub lease_owner: Nullable<String>,
    pub lease_until: Nullable<i64>,
    pub last_processed_floor_no: Nullable<i64>,
    pub last_compaction_at: Nullable<i64>,
    pub updated_at: i64,
}

/// A page of memory scopes.
#[record]
pub struct MemoryScopesListResult {
    #[wire("data")]
    #[items]
    pub scopes: Vec<MemoryScopeStateRecord>,
    pub meta: ListMeta,
}

/// What memory scopes can be sorted by.
#[choice]
pub enum MemoryScopesSortBy {
    LastCompactionAt,
    LastProcessedFloorNo,
    Revision,
    UpdatedAt,
}

/// Which memory scopes to list.
#[record]
pub struct MemoryScopesListOptions {
    pub scope: Option<MemoryScope>,
    pub scope_id: Option<String>,
    /// 1 to 100.
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("updated_at")]
    pub sort_by: Option<MemoryScopesSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// A memory job that has just been queued, cancelled or retried.
#[record(base)]
pub struct MemoryScopeJobResult {
    pub job_id: String,
    /// False when the same job was already there.
    pub created: bool,
    pub scope: MemoryScope,
    pub scope_id: String,
}

/// A compaction that has just been queued.
#[record(extends = MemoryScopeJobResult)]
pub struct MemoryScopeCompactResult {
    pub reason: MemoryCompactionTriggerReason,
    /// The micro summaries chosen.
    pub source_micro_ids: Vec<String>,
    pub coverage_start_floor_no: Nullable<i64>,
    pub coverage_end_floor_no: Nullable<i64>,
}

/// What `memoryScopes.rebuild` takes.
#[record]
pub struct MemoryScopesRebuildInput {
    pub trigger_floor_id: Option<String>,
    /// The server's default is true.
    pub force_compaction: Option<bool>,
}

/// What `memoryScopes.compact` takes.
#[record]
pub struct MemoryScopesCompactInput {
    pub trigger_floor_id: Option<String>,
    /// Skips the thresholds; the server's default is true.
    pub force: Option<bool>,
}
