//! Floors, and generating them again.

mod runs;

use tavern_kit_macros::{choice, record, resource};

pub use self::runs::*;
use super::*;

/// Floors. A floor is one turn of a session, the user's input and the model's reply, on one branch.
#[resource("floors")]
impl FloorsResource {
    /// A page of up to 100 floors, leaving out those that were superseded.
    #[get("/floors")]
    pub fn list(#[query] options: FloorsListQuery) -> Vec<FloorRecord>;

    /// One floor, also a superseded one.
    #[get("/floors/{floor_id}")]
    pub fn get_detail(floor_id: &str) -> FloorRecord;

    /// Creates an empty floor, and generates nothing. Give `branchId`: some servers require it.
    ///
    /// Errors: 404 `not_found` for the session or the parent; 409 `floor_parent_session_mismatch` when the
    /// parent is in another session.
    #[post("/floors")]
    pub fn create(#[body] options: FloorsCreateInput) -> FloorRecord;

    /// Moves a floor to another number, branch or parent.
    ///
    /// Errors: 400 `floor_patch_restricted_field` when only state, `tokenIn` or `tokenOut` is sent, and 400
    /// `floor_patch_mixed_fields` when they come with the others. 400 `floor_patch_topology_invalid` when the
    /// parent is the floor itself or does not have a lower `floorNo`; 409 `floor_parent_session_mismatch`;
    /// 409 `active_run_in_progress`.
    #[patch("/floors/{floor_id}")]
    pub fn update(floor_id: &str, #[body] options: FloorsUpdateInput) -> FloorRecord;

    /// Deletes a floor.
    ///
    /// Errors: 409 `active_run_in_progress`.
    #[delete("/floors/{floor_id}", at = "data.deleted")]
    pub fn remove(floor_id: &str) -> bool;

    /// Prepares a branch that forks at this floor, which must be live and committed; the id must be free in
    /// the session. No floor is written until a turn is sent with the new `branchId`.
    #[post("/floors/{floor_id}/branch")]
    pub fn branch(floor_id: &str, #[body] options: FloorsBranchInput) -> FloorBranchResult;

    /// The floor's state and its latest run. After a broken stream, this tells whether the turn committed.
    #[get("/floors/{floor_id}/run")]
    pub fn get_run(floor_id: &str) -> FloorRunRecord;

    /// The reply of a floor as it was committed.
    ///
    /// Errors: 409 `invalid_state` while the floor is not committed.
    #[get("/floors/{floor_id}/result")]
    pub fn get_result(floor_id: &str) -> FloorCommittedResultSnapshot;

    /// Generates the reply of a committed floor again, in the same floor. The old reply may be erased first;
    /// `sessions.regenerate` keeps it.
    ///
    /// Errors: 409 `invalid_state` unless the floor is committed, and `generation_target_stale` when it moved
    /// while the request queued. After a turn with side effects, 409 `tool_replay_confirmation_required`,
    /// `session_state_replay_confirmation_required` or `replay_confirmation_required` (call again with the
    /// ids confirmed), or `tool_replay_blocked` or `session_state_replay_blocked`. Otherwise those of
    /// `sessions.respond`.
    #[post("/floors/{floor_id}/retry", generates)]
    pub fn retry(floor_id: &str, #[body] options: FloorRetryInput) -> RegenerateResult;

    /// Generates a floor again from one step of its tool loop, keeping the tool results of the steps before.
    ///
    /// Errors: 400 `invalid_from_step_index` when there is no such step. 409 `step_retry_blocked_side_effect`
    /// when that step's tool has side effects. Otherwise those of `floors.retry`.
    #[post("/floors/{floor_id}/retry-step", generates)]
    pub fn retry_step(floor_id: &str, #[body] options: FloorsRetryStepInput) -> FloorRetryStepResult;
}

/// Where a floor stands. Only a committed one is in the timeline.
#[choice]
pub enum FloorState {
    Draft,
    Generating,
    Committed,
    Failed,
}

/// What floors can be sorted by.
#[choice]
pub enum FloorSortBy {
    CreatedAt,
    FloorNo,
    UpdatedAt,
}

/// One turn of a session, without its pages.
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

/// A reply as it was committed. Manual revisions never change it.
#[record(on_read = count_tokens)]
pub struct FloorCommittedResultSnapshot {
    pub floor_id: String,
    pub output_page_id: String,
    pub assistant_message_id: String,
    pub generated_text: String,
    pub summaries: Vec<String>,
    #[default({})]
    #[wire("usage")]
    pub total_usage: ApiUsage,
    /// The tokens sent to the model, by either name in `totalUsage`, or 0.
    #[local]
    pub input_tokens: i64,
    /// The tokens that the model wrote, by either name in `totalUsage`, or 0.
    #[local]
    pub output_tokens: i64,
    /// The provider's total, or else the sum of the two.
    #[local]
    pub total_tokens: i64,
    pub verifier: Nullable<FloorRunVerifierSnapshot>,
    pub committed_at: i64,
}

/// A branch that is ready for its first turn.
#[record]
pub struct FloorBranchResult {
    pub branch_id: String,
    pub session_id: String,
    pub source_floor_id: String,
    pub source_floor_no: i64,
}

/// The settings for generating a floor again.
#[record(base)]
pub struct FloorRetryInput {
    pub config: Option<RespondTurnConfig>,
    #[empty_is_absent]
    pub generation_params: Option<RespondGenerationParams>,
    #[empty_is_absent]
    pub debug_options: Option<PromptLiveDebugOptions>,
    #[empty_is_absent]
    pub prompt_runtime_injections: Option<Vec<PromptRuntimeInjectionInput>>,
    /// Applied when the turn commits.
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
    /// "sandbox" or "irreversible".
    pub side_effect_level: String,
    pub started_at: i64,
    /// The generation step that called the tool, from 1.
    pub generation_step_no: Nullable<i64>,
}

/// A floor that was generated again from one of its steps.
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
    /// A generation step, from 1 (a tool step's `generationStepNo`, not its index).
    #[range(1..)]
    pub from_step_index: i64,
}
