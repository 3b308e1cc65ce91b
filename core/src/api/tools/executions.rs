//! The record of tool runs.

use tavern_kit_macros::{choice, record};

use super::*;

/// How a tool call went, in the older form.
#[choice]
pub enum ToolCallRecordStatus {
    Success,
    Error,
    Denied,
    Queued,
    Running,
}

/// How a tool run went. With "uncertain", nobody knows whether its effect happened.
#[choice]
pub enum ToolExecutionStatus {
    Success,
    Error,
    Denied,
    Queued,
    Running,
    Timeout,
    Uncertain,
    Blocked,
}

/// Whether a tool run has ended.
#[choice]
pub enum ToolExecutionLifecycleState {
    Opened,
    Finished,
}

/// What became of a tool run when its turn was committed or dropped.
#[choice]
pub enum ToolExecutionCommitOutcome {
    Pending,
    Committed,
    Discarded,
    ReplayBlocked,
    Uncertain,
}

/// The part of the server that ran a tool.
#[choice]
pub enum ToolExecutionProviderType {
    Builtin,
    Preset,
    Mcp,
    Unknown,
}

/// Whether a tool runs within the turn or as a background job.
#[choice]
pub enum ToolExecutionDeliveryMode {
    Inline,
    AsyncJob,
}

/// Whether a retry of the turn may run a tool again.
#[choice]
pub enum ToolExecutionReplaySafety {
    Safe,
    ConfirmOnReplay,
    NeverAutoReplay,
    Uncertain,
}

/// The kinds of activity that set a tool run off.
#[choice]
pub enum ToolExecutionTriggerScope {
    ChatTurn,
    Manual,
    AgentStep,
    Unknown,
}

/// The older, per-page view of a tool run. Timeouts and uncertain runs show as "error", blocked ones as
/// "denied".
#[record]
pub struct ToolCallRecord {
    pub id: String,
    pub page_id: String,
    /// Position within the page, from 0.
    pub seq: i64,
    pub caller_slot: String,
    pub tool_name: String,
    pub args: Json,
    pub result: Json,
    pub status: ToolCallRecordStatus,
    pub duration_ms: i64,
    pub created_at: i64,
}

/// A page of tool calls, in the older form.
#[record]
pub struct ToolCallRecordsListResult {
    #[wire("data")]
    #[items]
    pub records: Vec<ToolCallRecord>,
    pub meta: ListMeta,
}

/// The background job behind a deferred run. For an inline run the object is there and every field is null.
#[record]
pub struct ToolRoundtripRuntimeJob {
    pub id: Nullable<String>,
    pub job_type: Nullable<String>,
    pub status: Nullable<JobStatus>,
    pub phase: Nullable<String>,
    pub attempt_count: Nullable<i64>,
    pub max_attempts: Nullable<i64>,
    pub available_at: Nullable<i64>,
    pub started_at: Nullable<i64>,
    pub finished_at: Nullable<i64>,
    pub last_error: Nullable<String>,
}

/// The rules that a deferred run was queued under.
#[record]
pub struct ToolExecutionPolicySnapshot {
    pub enable_deferred_irreversible_tools: bool,
    pub deferred_tool_allowlist: Vec<String>,
    pub timeout_ms: Nullable<i64>,
    pub max_attempts: Nullable<i64>,
    pub retryable_statuses: Vec<ToolExecutionStatus>,
    pub max_deferred_jobs_per_run: Nullable<i64>,
    pub max_irreversible_calls_per_run: Nullable<i64>,
}

/// What set the run off.
#[record]
pub struct ToolExecutionProvenance {
    #[default("unknown")]
    pub trigger_scope: ToolExecutionTriggerScope,
    pub step_id: Nullable<String>,
    pub parent_run_job_id: Nullable<String>,
    pub agent_binding_id: Nullable<String>,
    pub source_event_id: Nullable<String>,
}

/// How far a tool run got.
#[record(camel)]
pub struct ToolExecutionRoundtrip {
    /// False when denied or blocked.
    #[default(false)]
    pub was_accepted: bool,
    /// A background job was attached.
    #[default(false)]
    pub was_enqueued: bool,
    #[default(false)]
    pub was_started: bool,
    /// The run or its job ended.
    #[default(false)]
    pub was_completed: bool,
    /// The status or the commit outcome is "uncertain".
    #[default(false)]
    pub was_uncertain: bool,
}

/// One run of one tool: the authoritative record for audits.
#[record(on_read = infer_execution_id)]
pub struct ToolExecutionRecord {
    /// The same value as id.
    pub execution_id: String,
    pub id: String,
    /// The floor run that made the call.
    pub run_id: String,
    pub floor_id: String,
    /// Null until a page is linked.
    pub page_id: Nullable<String>,
    /// "narrator", "director", "verifier" or "memory".
    pub caller_slot: String,
    /// Such as "builtin" or "mcp:" followed by a server id.
    pub provider_id: String,
    pub provider_type: ToolExecutionProviderType,
    pub tool_name: String,
    pub args: Json,
    /// For a deferred run, at first only a receipt.
    pub result: Json,
    pub status: ToolExecutionStatus,
    pub lifecycle_state: ToolExecutionLifecycleState,
    pub commit_outcome: ToolExecutionCommitOutcome,
    pub side_effect_level: Nullable<ToolSideEffectLevel>,
    #[default("inline")]
    pub delivery_mode: ToolExecutionDeliveryMode,
    pub error_message: Nullable<String>,
    pub duration_ms: i64,
    /// From 1.
    pub attempt_no: i64,
    pub runtime_job_id: Nullable<String>,
    /// The earlier run that this one repeats.
    pub replay_parent_execution_id: Nullable<String>,
    pub started_at: i64,
    pub finished_at: Nullable<i64>,
    pub created_at: i64,
    /// Whether a retry may run it again; null only from an older server.
    pub replay_safety: Nullable<ToolExecutionReplaySafety>,
    /// A code that explains `replaySafety`; null only from an older server.
    pub replay_reason: Nullable<String>,
    #[default({})]
    pub runtime_job: ToolRoundtripRuntimeJob,
    /// Null for an inline run.
    pub policy: Nullable<ToolExecutionPolicySnapshot>,
    #[default({})]
    pub provenance: ToolExecutionProvenance,
    #[default({})]
    pub roundtrip: ToolExecutionRoundtrip,
}

fn infer_execution_id(execution: &mut Fields<'_>) -> Result<(), Mismatch> {
    execution.fall_back("executionId", &["id"]);
    Ok(())
}

/// A page of tool runs.
#[record]
pub struct ToolExecutionsListResult {
    #[wire("data")]
    #[items]
    pub records: Vec<ToolExecutionRecord>,
    pub meta: ListMeta,
}

/// What tool calls can be sorted by.
#[choice]
pub enum ToolCallRecordsSortBy {
    Seq,
    CreatedAt,
}

/// Which tool calls to list. It needs `pageId` or `floorId`.
#[record(on_write = require_page_or_floor)]
pub struct ToolCallRecordsListOptions {
    pub page_id: Option<String>,
    /// Every page of that floor.
    pub floor_id: Option<String>,
    pub caller_slot: Option<String>,
    pub status: Option<ToolCallRecordStatus>,
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    /// The server's default is seq.
    pub sort_by: Option<ToolCallRecordsSortBy>,
    pub sort_order: Option<SortOrder>,
}

fn require_page_or_floor(query: &mut Fields<'_>) -> Result<(), Mismatch> {
    if !query.has("page_id") && !query.has("floor_id") {
        return Err(Problem::Refused("pageId or floorId is needed").into());
    }
    Ok(())
}

/// What tool runs can be sorted by.
#[choice]
pub enum ToolExecutionsSortBy {
    CreatedAt,
    StartedAt,
    FinishedAt,
}

/// Which tool runs to list.
#[record(base)]
pub struct ToolExecutionsFilter {
    pub session_id: Option<String>,
    pub run_id: Option<String>,
    /// "narrator", "director", "verifier" or "memory".
    pub caller_slot: Option<String>,
    pub tool_name: Option<String>,
    pub status: Option<ToolExecutionStatus>,
    pub lifecycle_state: Option<ToolExecutionLifecycleState>,
    pub commit_outcome: Option<ToolExecutionCommitOutcome>,
    pub provider_type: Option<ToolExecutionProviderType>,
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    /// The server's default is `started_at`.
    pub sort_by: Option<ToolExecutionsSortBy>,
    pub sort_order: Option<SortOrder>,
}

/// What `tools.listExecutions` takes.
#[record(extends = ToolExecutionsFilter, on_write = require_execution_scope)]
pub struct ToolsListExecutionsQuery {
    pub floor_id: Option<String>,
}

fn require_execution_scope(query: &mut Fields<'_>) -> Result<(), Mismatch> {
    if !["session_id", "floor_id", "run_id"].iter().any(|key| query.has(key)) {
        return Err(Problem::Refused("sessionId, floorId or runId is needed").into());
    }
    // It goes in the path.
    query.remove("floor_id");
    Ok(())
}
