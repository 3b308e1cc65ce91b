//! How far memory processing has come in each scope, and jobs started by hand.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("memoryScopes")]
impl MemoryScopesResource {
    #[get("/memory/scopes", bare)]
    pub fn list(#[query] options: MemoryScopesListOptions) -> MemoryScopesListResult;

    /// Queues upkeep and, if needed, compaction; it does not recreate the scope's memories.
    ///
    /// 409 invalid_state when the server runs no background worker.
    #[post("/memory/scopes/{scope}/{scope_id}/rebuild")]
    pub fn rebuild(
        scope: MemoryScope,
        scope_id: &str,
        #[body] options: MemoryScopesRebuildInput,
    ) -> MemoryScopeJobResult;

    /// 409 invalid_state when the server runs no background worker, or there is nothing to compact.
    #[post("/memory/scopes/{scope}/{scope_id}/compact")]
    pub fn compact(
        scope: MemoryScope,
        scope_id: &str,
        #[body] options: MemoryScopesCompactInput,
    ) -> MemoryScopeCompactResult;
}

/// Too many micro summaries; too many tokens in them; too many floors between them; asked for with force.
#[choice]
pub enum MemoryCompactionTriggerReason {
    MicroCountThreshold,
    MicroTokenThreshold,
    FloorGapThreshold,
    Forced,
}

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

#[record]
pub struct MemoryScopesListMeta {
    pub total: i64,
    pub limit: i64,
    pub offset: i64,
    pub has_more: bool,
    pub sort_by: String,
    pub sort_order: SortOrder,
}

#[record]
pub struct MemoryScopesListResult {
    #[wire("data")]
    #[items]
    pub scopes: Vec<MemoryScopeStateRecord>,
    pub meta: MemoryScopesListMeta,
}

#[choice]
pub enum MemoryScopesSortBy {
    LastCompactionAt,
    LastProcessedFloorNo,
    Revision,
    UpdatedAt,
}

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

#[record(base)]
pub struct MemoryScopeJobResult {
    pub job_id: String,
    /// False when the same job was already there.
    pub created: bool,
    pub scope: MemoryScope,
    pub scope_id: String,
}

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
