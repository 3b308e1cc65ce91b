//! The jobs behind memories.

use tavern_kit_macros::{choice, record, resource, union};

use super::*;
use crate::{
    codec::{Mode, transcode},
    shape::Described,
};

/// The background jobs that extract, compact and tidy memories.
#[resource("memoryJobs")]
impl MemoryJobsResource {
    /// A page of memory jobs.
    #[get("/memory/jobs", bare)]
    pub fn list(#[query] options: MemoryJobsListOptions) -> MemoryJobsListResult;

    /// Queues a dead or cancelled job again, with its attempts at 0.
    ///
    /// Errors: 404 `not_found`. 409 `invalid_state` in any other state.
    #[post("/memory/jobs/{job_id}/retry")]
    pub fn retry(job_id: &str) -> MemoryScopeJobResult;

    /// Cancels a job that is pending or waiting for a retry.
    ///
    /// Errors: 404 `not_found`. 409 `invalid_state` in any other state.
    #[post("/memory/jobs/{job_id}/cancel")]
    pub fn cancel(job_id: &str) -> MemoryScopeJobResult;
}

/// The work that a memory job does.
#[choice]
pub enum MemoryJobType {
    IngestTurn,
    CompactMacro,
    Maintenance,
    RebuildScope,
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

/// How old each kind of memory may become.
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

/// Brings a scope's upkeep up to date.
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

/// What a job works on, in the form that its `jobType` names.
#[union]
pub enum MemoryJobPayload {
    IngestTurn(MemoryIngestTurnJobPayload),
    CompactMacro(MemoryCompactMacroJobPayload),
    Maintenance(MemoryMaintenanceJobPayload),
    RebuildScope(MemoryRebuildScopeJobPayload),
    Other(JsonObject),
}

/// A job that extracts, compacts or tidies memories.
#[record(on_read = read_payload)]
pub struct MemoryJobRecord {
    pub id: String,
    pub scope: MemoryScope,
    pub scope_id: String,
    pub job_type: MemoryJobType,
    pub status: JobStatus,
    pub floor_id: Nullable<String>,
    /// The revision of the scope that the job works from.
    pub based_on_revision: Nullable<i64>,
    #[untouched]
    pub payload: Nullable<MemoryJobPayload>,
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

/// Only the job's type tells what its payload is.
fn read_payload(job: &mut Fields<'_>) -> Result<(), Mismatch> {
    let Some(payload) = job.get("payload").filter(|payload| payload.is_object()) else {
        job.remove("payload");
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

/// A page of memory jobs.
#[record]
pub struct MemoryJobsListResult {
    #[wire("data")]
    #[items]
    pub jobs: Vec<MemoryJobRecord>,
    pub meta: ListMeta,
}

/// Which memory jobs to list.
#[record]
pub struct MemoryJobsListOptions {
    pub scope: Option<MemoryScope>,
    pub scope_id: Option<String>,
    pub job_type: Option<MemoryJobType>,
    pub status: Option<JobStatus>,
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
    pub sort_by: Option<JobsSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}
