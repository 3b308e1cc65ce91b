//! The background jobs that extract, compact and tidy memories.

use tavern_kit_macros::{choice, record, resource, union};

use super::*;

#[resource("memoryJobs")]
impl MemoryJobsResource {
    #[get("/memory/jobs", bare)]
    pub fn list(#[query] options: MemoryJobsListOptions) -> MemoryJobsListResult;

    /// Queues a dead_letter or cancelled job again, with its attempts at 0. Any other state: 409
    /// invalid_state. 404 not_found.
    #[post("/memory/jobs/{job_id}/retry")]
    pub fn retry(job_id: &str) -> MemoryJobMutationResult;

    /// Only a pending or retry_waiting job. Any other state: 409 invalid_state. 404 not_found.
    #[post("/memory/jobs/{job_id}/cancel")]
    pub fn cancel(job_id: &str) -> MemoryJobMutationResult;
}

#[choice]
pub enum MemoryJobType {
    IngestTurn,
    CompactMacro,
    Maintenance,
    RebuildScope,
}

/// "leased": a worker has taken it. "dead_letter": every attempt failed.
#[choice]
pub enum MemoryJobStatus {
    Pending,
    Leased,
    Running,
    RetryWaiting,
    Succeeded,
    DeadLetter,
    Cancelled,
}

/// Extracts memories from a committed turn.
#[record(camel)]
pub struct MemoryIngestTurnJobPayload {
    #[default("")]
    pub account_id: String,
    #[default("")]
    pub session_id: String,
    pub branch_id: Option<String>,
    #[default("")]
    pub floor_id: String,
    #[default(0)]
    pub floor_no: i64,
    #[default("")]
    pub assistant_message_id: String,
    #[default("")]
    pub user_input_digest: String,
    pub summaries: Vec<String>,
    #[default(false)]
    pub enable_consolidation: bool,
    #[default(0)]
    pub committed_at: i64,
}

/// Folds micro summaries into one macro summary.
#[record(camel)]
pub struct MemoryCompactMacroJobPayload {
    #[default("")]
    pub account_id: String,
    #[default("chat")]
    pub scope: MemoryScope,
    #[default("")]
    pub scope_id: String,
    pub session_id: Option<String>,
    pub source_micro_ids: Vec<String>,
    pub coverage_start_floor_no: Nullable<i64>,
    pub coverage_end_floor_no: Nullable<i64>,
    pub trigger_floor_id: Nullable<String>,
    #[default(false)]
    pub force: bool,
    #[default(0)]
    pub committed_at: i64,
}

#[record(camel)]
pub struct MemoryMaintenancePolicy {
    pub summary_max_age_ms: Option<i64>,
    pub open_loop_max_age_ms: Option<i64>,
    pub deprecated_purge_age_ms: Option<i64>,
}

/// The periodic ageing out of old memories.
#[record(camel)]
pub struct MemoryMaintenanceJobPayload {
    #[default("")]
    pub account_id: String,
    #[default("chat")]
    pub scope: MemoryScope,
    #[default("")]
    pub scope_id: String,
    #[default(0)]
    pub schedule_bucket: i64,
    #[default(0)]
    pub scheduled_at: i64,
    pub batch_size: Nullable<i64>,
    #[default(false)]
    pub dry_run: bool,
    pub policy: Nullable<MemoryMaintenancePolicy>,
}

#[record(camel)]
pub struct MemoryRebuildScopeJobPayload {
    #[default("")]
    pub account_id: String,
    #[default("chat")]
    pub scope: MemoryScope,
    #[default("")]
    pub scope_id: String,
    pub trigger_floor_id: Nullable<String>,
    #[default(true)]
    pub force_compaction: bool,
    #[default(0)]
    pub committed_at: i64,
}

#[union]
pub enum MemoryJobPayload {
    IngestTurn(MemoryIngestTurnJobPayload),
    CompactMacro(MemoryCompactMacroJobPayload),
    Maintenance(MemoryMaintenanceJobPayload),
    RebuildScope(MemoryRebuildScopeJobPayload),
    Other(JsonObject),
}

#[record(on_read = read_payload)]
pub struct MemoryJobRecord {
    pub id: String,
    pub scope: MemoryScope,
    pub scope_id: String,
    pub job_type: MemoryJobType,
    pub status: MemoryJobStatus,
    pub floor_id: Nullable<String>,
    /// The revision of the scope that the job works from.
    pub based_on_revision: Nullable<i64>,
    /// The wire's payload, read as the payload type that jobType names; untouched for an unknown jobType;
    /// null when it is not an object.
    #[untouched]
    pub payload: MemoryJobPayload,
    pub attempt_count: i64,
    pub max_attempts: i64,
    /// The earliest time that a worker may take it.
    pub available_at: i64,
    pub lease_owner: Nullable<String>,
    pub lease_until: Nullable<i64>,
    pub last_error: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub finished_at: Nullable<i64>,
}

#[record]
pub struct MemoryJobsListMeta {
    pub total: i64,
    pub limit: i64,
    pub offset: i64,
    pub has_more: bool,
    pub sort_by: String,
    pub sort_order: SortOrder,
}

#[record]
pub struct MemoryJobsListResult {
    #[wire("data")]
    #[items]
    pub jobs: Vec<MemoryJobRecord>,
    pub meta: MemoryJobsListMeta,
}

#[record]
pub struct MemoryJobsListOptions {
    pub scope: Option<MemoryScope>,
    pub scope_id: Option<String>,
    pub job_type: Option<MemoryJobType>,
    pub status: Option<MemoryJobStatus>,
    pub floor_id: Option<String>,
    pub created_from: Option<i64>,
    pub created_to: Option<i64>,
    pub available_from: Option<i64>,
    pub available_to: Option<i64>,
    /// 1 to 100.
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("created_at")]
    pub sort_by: Option<BackupJobsSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

#[record]
pub struct MemoryJobMutationResult {
    pub job_id: String,
    /// The server sends true for both retry and cancel.
    pub created: bool,
    pub scope: MemoryScope,
    pub scope_id: String,
}

/// Only the job's type tells what its payload is.
fn read_payload(job: &mut Fields<'_>) -> Result<(), Mismatch> {
    use crate::{
        codec::{Mode, transcode},
        shape::Described,
    };

    let Some(payload) = job.get("payload").filter(|payload| payload.is_object()) else {
        job.set("payload", "null");
        return Ok(());
    };
    let shape = match MemoryJobType::from(&*job.get("jobType").and_then(JsonText::text).unwrap_or_default()) {
        MemoryJobType::IngestTurn => MemoryIngestTurnJobPayload::SHAPE,
        MemoryJobType::CompactMacro => MemoryCompactMacroJobPayload::SHAPE,
        MemoryJobType::Maintenance => MemoryMaintenanceJobPayload::SHAPE,
        MemoryJobType::RebuildScope => MemoryRebuildScopeJobPayload::SHAPE,
        MemoryJobType::Unrecognized(_) => return Ok(()),
    };
    job.set("payload", transcode(shape, payload.0, Mode { strict: false, ..Mode::FROM_WIRE })?);
    Ok(())
}
