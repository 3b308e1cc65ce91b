//! Floors. A floor is one turn of a session (the user's input and the model's reply) on one branch.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("floors")]
impl FloorsResource {
    /// Lists live floors only: superseded ones are left out. limit is 1 to 100: the OpenAPI document says
    /// 200, but the route refuses more than 100.
    #[get("/floors")]
    pub fn list(#[query] options: FloorsListQuery) -> Vec<FloorRecord>;

    #[get("/floors/{floor_id}")]
    pub fn get_detail(floor_id: &str) -> FloorRecord;

    /// Makes an empty floor and generates nothing. The reference gives "main" as the default branch, but the
    /// route's schema lists branch_id as required, so callers should pass it.
    ///
    /// 404 not_found for the session or the parent; 409 floor_parent_session_mismatch when the parent is in
    /// another session.
    #[post("/floors")]
    pub fn create(#[body] options: FloorsCreateInput) -> FloorRecord;

    /// Moves a floor; needs at least one field. 400 floor_patch_restricted_field when only state, tokenIn or
    /// tokenOut is sent, and 400 floor_patch_mixed_fields when they come with the others.
    ///
    /// 400 floor_patch_topology_invalid when the parent is the floor itself or does not have a lower floorNo;
    /// 409 floor_parent_session_mismatch; 409 active_run_in_progress.
    #[patch("/floors/{floor_id}")]
    pub fn update(floor_id: &str, #[body] options: FloorsUpdateInput) -> FloorRecord;

    /// Result: where the response lacks it: whether the status was 200.
    ///
    /// 409 active_run_in_progress.
    #[delete("/floors/{floor_id}", at = "data.deleted")]
    pub fn remove(floor_id: &str) -> bool;

    /// Prepares a branch that forks at this floor, which must be live and committed; the id must be free in
    /// the session. No floor is written until a turn is sent with the new branchId.
    #[post("/floors/{floor_id}/branch")]
    pub fn branch(floor_id: &str, #[body] options: FloorsBranchInput) -> FloorBranchResult;

    #[get("/floors/{floor_id}/run")]
    pub fn get_run(floor_id: &str) -> FloorRunRecord;

    /// 409 invalid_state while the floor is not committed.
    #[get("/floors/{floor_id}/result")]
    pub fn get_result(floor_id: &str) -> FloorCommittedResultSnapshot;

    /// Generates the reply of a committed floor again, in the same floor; the reference says that the old
    /// output page is erased first. 409 invalid_state for a floor in another state.
    ///
    /// When the earlier turn had side effects: 409 tool_replay_confirmation_required,
    /// session_state_replay_confirmation_required or replay_confirmation_required (call again with the
    /// confirmed ids), or 409 tool_replay_blocked, session_state_replay_blocked.
    ///
    /// 409 generation_target_stale when the floor moved while the request was queued. Otherwise it fails as
    /// sessions.respond does.
    ///
    /// A success without floor_id or floor_no is a TavernApiError with status 500 and the message
    /// "Retry-floor API returned an invalid payload".
    #[post("/floors/{floor_id}/retry", generates)]
    pub fn retry(floor_id: &str, #[body] options: FloorRetryInput) -> RegenerateResult;

    /// Keeps the tool results of the earlier steps, drops this step and the later ones, and generates on from
    /// there in the same floor.
    ///
    /// 409 step_retry_blocked_side_effect when the step's tool has a side-effect level other than none; 400
    /// invalid_from_step_index when there is no such step. Otherwise it fails as floors.retry does.
    #[post("/floors/{floor_id}/retry-step", generates)]
    pub fn retry_step(floor_id: &str, #[body] options: FloorsRetryStepInput) -> FloorRetryStepResult;
}

#[choice]
pub enum FloorState {
    Draft,
    Generating,
    Committed,
    Failed,
}

#[choice]
pub enum FloorSortBy {
    CreatedAt,
    FloorNo,
    UpdatedAt,
}

#[record]
pub struct FloorRecord {
    pub id: String,
    pub session_id: String,
    pub branch_id: String,
    /// Position in the branch, from 0.
    pub floor_no: i64,
    pub parent_floor_id: Nullable<String>,
    pub state: FloorState,
    /// When a regeneration replaced this floor; null while it is live.
    pub superseded_at: Nullable<i64>,
    /// The floor that replaced it.
    pub superseded_by_floor_id: Nullable<String>,
    pub token_in: i64,
    pub token_out: i64,
    pub created_at: i64,
    pub updated_at: i64,
}

// ---- A run is one attempt to generate a floor. Its progress is finer than the floor's state.

/// retry_step: a run begun by floors.retryStep.
#[choice]
pub enum FloorRunType {
    Respond,
    RegeneratePage,
    RetryTurn,
    RetryStep,
    EditAndRegenerate,
}

#[choice]
pub enum FloorRunStatus {
    Running,
    Completed,
    Failed,
    Cancelled,
}

#[choice]
pub enum FloorRunPhase {
    InputRecorded,
    SemanticResolved,
    Prechecked,
    PromptAssembled,
    PageGenerating,
    CandidateGenerated,
    VerifierChecked,
    TransactionPrepared,
    TransactionCommitted,
    PostCommitScheduled,
}

/// The coarse phase, for showing to users.
#[choice]
pub enum FloorRunPublicPhase {
    Preparing,
    Generating,
    Verifying,
    Committing,
    PostProcessing,
}

#[choice]
pub enum FloorRunPendingOutputState {
    Draft,
    Streaming,
    Generated,
    Failed,
}

#[choice]
pub enum FloorRunVerifierStatus {
    Pending,
    Passed,
    Warned,
    Blocked,
    Skipped,
}

/// Text generated so far and not yet committed.
#[record]
pub struct FloorRunPendingOutput {
    pub temp_id: String,
    pub attempt_no: i64,
    pub state: FloorRunPendingOutputState,
    pub text: String,
    pub error: Nullable<String>,
    pub started_at: i64,
    pub updated_at: i64,
}

#[choice]
pub enum FloorRunVerifierIssueSeverity {
    Warning,
    Error,
}

#[record]
pub struct FloorRunVerifierIssue {
    pub description: String,
    pub severity: FloorRunVerifierIssueSeverity,
}

/// The verifier's opinion of the candidate reply.
#[record]
pub struct FloorRunVerifierSnapshot {
    pub status: FloorRunVerifierStatus,
    pub suggestion: Nullable<String>,
    /// The wire's `issues`; null or absent there gives `[]`.
    pub issues: Vec<FloorRunVerifierIssue>,
}

#[record]
pub struct FloorRunError {
    pub code: String,
    pub message: String,
}

#[record]
pub struct FloorRunSnapshot {
    pub run_id: String,
    pub run_type: FloorRunType,
    pub status: FloorRunStatus,
    pub phase: FloorRunPhase,
    pub public_phase: FloorRunPublicPhase,
    /// Grows as the run advances, so that snapshots can be ordered.
    pub phase_seq: i64,
    /// From 1.
    pub attempt_no: i64,
    pub started_at: i64,
    pub updated_at: i64,
    pub completed_at: Nullable<i64>,
    pub pending_output: Nullable<FloorRunPendingOutput>,
    pub verifier: Nullable<FloorRunVerifierSnapshot>,
    pub error: Nullable<FloorRunError>,
}

#[record]
pub struct FloorRunRecord {
    pub floor_id: String,
    pub state: FloorState,
    /// The latest run; null if the floor never had one.
    pub run: Nullable<FloorRunSnapshot>,
}

/// The reply as it was committed; manual revisions never change it.
#[record(on_read = count_tokens)]
pub struct FloorCommittedResultSnapshot {
    pub floor_id: String,
    pub output_page_id: String,
    pub assistant_message_id: String,
    pub generated_text: String,
    pub summaries: Vec<String>,
    /// The server fills prompt_tokens, completion_tokens and total_tokens.
    #[default({})]
    #[wire("usage")]
    pub total_usage: ApiUsage,
    /// totalUsage.inputTokens, else totalUsage.promptTokens, else 0.
    #[local]
    pub input_tokens: i64,
    /// totalUsage.outputTokens, else totalUsage.completionTokens, else 0.
    #[local]
    pub output_tokens: i64,
    /// totalUsage.totalTokens, else inputTokens + outputTokens.
    #[local]
    pub total_tokens: i64,
    pub verifier: Nullable<FloorRunVerifierSnapshot>,
    pub committed_at: i64,
}

#[record]
pub struct FloorBranchResult {
    pub branch_id: String,
    pub session_id: String,
    pub source_floor_id: String,
    pub source_floor_no: i64,
}

/// The body that floors.retry, floors.retryStep and messages.editAndRegenerate share.
#[record(base)]
pub struct FloorRetryInput {
    /// Sent as given: its keys stay camelCase.
    pub config: Option<RespondTurnConfig>,
    /// Left out when no field is set.
    #[empty_is_absent]
    pub generation_params: Option<RespondGenerationParams>,
    /// Left out when no field is set.
    #[empty_is_absent]
    pub debug_options: Option<PromptLiveDebugOptions>,
    /// An empty list is left out.
    #[empty_is_absent]
    pub prompt_runtime_injections: Option<Vec<PromptRuntimeInjectionInput>>,
    /// Applied when the turn commits; an empty list is left out.
    #[empty_is_absent]
    pub session_state_writes: Option<Vec<TurnSessionStateWrite>>,
    /// Tool executions that the user agrees to have run again.
    pub confirmed_execution_ids: Option<Vec<String>>,
    /// Session-state writes that the user agrees to have applied again.
    pub confirmed_session_state_mutation_ids: Option<Vec<String>>,
}

/// A write made by a tool before the retried step; it is not undone.
#[record]
pub struct FloorIrreversibleSideEffect {
    pub execution_id: String,
    pub tool_name: String,
    /// Sandbox or irreversible.
    pub side_effect_level: String,
    pub started_at: i64,
    /// The generation step that called the tool, from 1.
    pub generation_step_no: Nullable<i64>,
}

#[record(extends = RegenerateResult)]
pub struct FloorRetryStepResult {
    /// The first step that was thrown away and generated again.
    pub discarded_from_step_index: i64,
    pub irreversible_side_effects: Vec<FloorIrreversibleSideEffect>,
}

/// What `floors.list` takes.
#[record]
pub struct FloorsListQuery {
    pub session_id: Option<String>,
    pub branch_id: Option<String>,
    pub state: Option<FloorState>,
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("created_at")]
    pub sort_by: Option<FloorSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// What `floors.create` takes.
#[record]
pub struct FloorsCreateInput {
    pub session_id: String,
    pub floor_no: i64,
    pub branch_id: Option<String>,
    pub parent_floor_id: Option<String>,
    /// The server's default is draft.
    pub state: Option<FloorState>,
    pub token_in: Option<i64>,
    pub token_out: Option<i64>,
}

/// What `floors.update` takes.
#[record]
pub struct FloorsUpdateInput {
    pub floor_no: Option<i64>,
    pub branch_id: Option<String>,
    pub parent_floor_id: Option<String>,
    /// Current servers refuse it.
    pub state: Option<FloorState>,
    /// Current servers refuse it.
    pub token_in: Option<i64>,
    /// Current servers refuse it.
    pub token_out: Option<i64>,
}

/// What `floors.branch` takes.
#[record]
pub struct FloorsBranchInput {
    /// 1 to 100 characters; the server makes one up when absent.
    pub branch_id: Option<String>,
}

/// What `floors.retryStep` takes.
#[record(extends = FloorRetryInput)]
pub struct FloorsRetryStepInput {
    /// A generation step, from 1 (a tool step's generationStepNo, not its index).
    #[range(1..)]
    pub from_step_index: i64,
}
