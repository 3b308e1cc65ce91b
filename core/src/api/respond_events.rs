//! One reading rule holds for the whole file: where a field is declared `name?: T`, a null on the wire gives
//! an absent field, and so does an empty string.

use tavern_kit_macros::{choice, record};

use super::*;

/// The floor exists, with the user's message in it; the server always sends all three fields.
#[record]
pub struct TavernRespondStartPayload {
    #[empty_is_absent]
    pub branch_id: Option<String>,
    #[empty_is_absent]
    pub floor_id: Option<String>,
    pub floor_no: Option<i64>,
}

#[record]
pub struct TavernRespondChunkPayload {
    /// The next piece of the reply, not the text so far.
    pub chunk: String,
}

/// Only temporary conversations send it, and only when the model shows its reasoning.
#[record]
pub struct TavernRespondReasoningPayload {
    /// The next piece of the reasoning.
    pub delta: String,
}

/// What the model said in a step that went on to call a tool; only graph-assistant temporary conversations
/// send it.
#[record]
pub struct TavernRespondStepNarrationPayload {
    /// The step's number in the tool loop.
    pub step_index: i64,
    /// Whole, not a piece.
    pub text: String,
    /// When the step finished.
    pub created_at: i64,
}

#[record]
pub struct TavernRespondSummaryPayload {
    /// Short summaries that the turn produced, for the memory system.
    pub summaries: Vec<String>,
}

// ---- run: a full snapshot of the turn's progress

/// retry_step: a run begun by floors.retryStep.
#[choice]
pub enum TavernRespondRunType {
    Respond,
    RegeneratePage,
    RetryTurn,
    RetryStep,
    EditAndRegenerate,
}

#[choice]
pub enum TavernRespondRunStatus {
    Running,
    Completed,
    Failed,
    Cancelled,
}

#[choice]
pub enum TavernRespondRunPhase {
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

/// The ten phases, coarsened for display: the first four are preparing, page_generating is generating, the
/// next two verifying, the two transaction phases committing, and the last post_processing.
#[choice]
pub enum TavernRespondRunPublicPhase {
    Preparing,
    Generating,
    Verifying,
    Committing,
    PostProcessing,
}

/// The reply before it is committed.
#[record]
pub struct TavernRespondRunPendingOutputPayload {
    pub attempt_no: i64,
    /// Null also when the wire has none or an empty one.
    #[empty_is_absent]
    pub error: Nullable<String>,
    pub started_at: i64,
    pub state: FloorRunPendingOutputState,
    /// Names this candidate; each attempt has a new one.
    pub temp_id: String,
    /// ALL the text of this attempt so far.
    pub text: String,
    pub updated_at: i64,
}

#[choice]
pub enum TavernRespondRunVerifierIssueSeverity {
    Warning,
    Error,
}

#[record]
pub struct TavernRespondRunVerifierIssuePayload {
    pub description: String,
    pub severity: TavernRespondRunVerifierIssueSeverity,
}

/// What the verifier, a second model that checks the reply, found.
#[record]
pub struct TavernRespondRunVerifierPayload {
    /// `[]` when the wire has null or nothing.
    pub issues: Vec<TavernRespondRunVerifierIssuePayload>,
    pub status: FloorRunVerifierStatus,
    /// Null also when the wire has none or an empty one.
    #[empty_is_absent]
    pub suggestion: Nullable<String>,
}

#[record]
pub struct TavernRespondRunErrorPayload {
    pub code: String,
    pub message: String,
}

/// @tavern/sdk's TypeScript types mark the nullable fields of these four types optional too, but it always
/// sets them.
#[record]
pub struct TavernRespondRunPayload {
    /// From 1; rises when the reply is generated again within the turn.
    pub attempt_no: i64,
    pub completed_at: Nullable<i64>,
    pub error: Nullable<TavernRespondRunErrorPayload>,
    pub floor_id: String,
    /// Null before generation begins and again once the run has completed.
    pub pending_output: Nullable<TavernRespondRunPendingOutputPayload>,
    pub phase: TavernRespondRunPhase,
    /// Rises with every snapshot of a run, also within one phase: the highest is the newest.
    pub phase_seq: i64,
    pub public_phase: TavernRespondRunPublicPhase,
    pub run_id: String,
    pub run_type: TavernRespondRunType,
    pub started_at: i64,
    pub status: TavernRespondRunStatus,
    pub updated_at: i64,
    pub verifier: Nullable<TavernRespondRunVerifierPayload>,
}

// ---- tool: one event when a call starts and one when it ends, with the same executionId

/// Uncertain: it is not known whether the call took effect. awaiting_confirmation: the call has not run and
/// waits for the user's approval.
#[choice]
pub enum TavernRespondToolPhase {
    Start,
    Success,
    Error,
    Denied,
    Timeout,
    Uncertain,
    Blocked,
    AwaitingConfirmation,
}

/// Whether a retry of the turn may run the call again.
#[choice]
pub enum TavernRespondToolReplaySafety {
    Safe,
    ConfirmOnReplay,
    NeverAutoReplay,
    Uncertain,
}

#[choice]
pub enum TavernRespondToolProviderType {
    Builtin,
    Preset,
    Mcp,
    Unknown,
}

#[choice]
pub enum TavernRespondToolSideEffectLevel {
    None,
    Sandbox,
    Irreversible,
}

#[record]
pub struct TavernRespondToolPayload {
    /// awaiting_confirmation only: the arguments that wait for approval.
    pub args: Option<JsonObject>,
    /// awaiting_confirmation only: the id that the model gave the call.
    #[empty_is_absent]
    pub call_id: Option<String>,
    pub duration_ms: Option<i64>,
    pub execution_id: String,
    #[empty_is_absent]
    pub message: Option<String>,
    pub phase: TavernRespondToolPhase,
    /// May be "" in awaiting_confirmation, where it is also "" when the wire has none.
    #[default("")]
    pub provider_id: String,
    pub provider_type: Option<TavernRespondToolProviderType>,
    pub replay_safety: TavernRespondToolReplaySafety,
    pub side_effect_level: Option<TavernRespondToolSideEffectLevel>,
    pub tool_name: String,
}

// ---- The last event: error or done

/// The server always sends both fields; there is no status and no details.
#[record]
pub struct TavernRespondErrorPayload {
    #[empty_is_absent]
    pub code: Option<String>,
    #[empty_is_absent]
    pub message: Option<String>,
}

/// A write made by a tool before the retried step, which the retry does not undo.
#[record]
pub struct TavernRespondIrreversibleSideEffect {
    pub execution_id: String,
    pub generation_step_no: Nullable<i64>,
    pub side_effect_level: String,
    pub started_at: i64,
    pub tool_name: String,
}

/// Also what readSseStream resolves to.
#[record(on_read = keep_floor_state)]
pub struct TavernRespondDonePayload {
    #[empty_is_absent]
    pub branch_id: Option<String>,
    /// Temporary conversations only.
    #[empty_is_absent]
    pub conversation_id: Option<String>,
    /// Step retries only: the first step that was thrown away, counted from 1.
    pub discarded_from_step_index: Option<i64>,
    /// Any other word gives an absent field: a temporary conversation may put the model's finish reason here.
    pub final_state: Option<RespondFinalState>,
    #[essential]
    pub floor_id: String,
    #[essential]
    pub floor_no: i64,
    pub generated_text: Option<String>,
    /// Step retries only.
    pub irreversible_side_effects: Option<Vec<TavernRespondIrreversibleSideEffect>>,
    pub memory: Option<RespondMemoryReceipt>,
    /// Temporary conversations only: the page that holds the reply.
    #[empty_is_absent]
    pub page_id: Option<String>,
    /// With debugOptions.includePromptSnapshot.
    pub prompt_snapshot: Option<PromptSnapshotPreview>,
    /// With debugOptions.includeRuntimeTrace.
    pub runtime_trace: Option<PromptRuntimeTrace>,
    /// `[]` when the wire has none.
    pub summaries: Vec<String>,
    /// {} when the wire has none.
    #[default({})]
    pub total_usage: ApiUsage,
}

// ---- What onEvent is given. On the wire, type is the frame's event name and payload its data.

/// A temporary conversation may put the model's finish reason where the floor's state belongs.
fn keep_floor_state(done: &mut Fields<'_>) -> Result<(), Mismatch> {
    let state = done.get("finalState").and_then(JsonText::text).unwrap_or_default();
    if matches!(RespondFinalState::from(&*state), RespondFinalState::Unrecognized(_)) {
        done.remove("finalState");
    }
    Ok(())
}

/// One event of a turn. Unknown events are skipped, so there is no case for them.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(tag = "type", content = "payload", rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "foreign bindings cannot carry a box")]
pub enum TavernRespondStreamEvent {
    Start(TavernRespondStartPayload),
    Chunk(TavernRespondChunkPayload),
    Reasoning(TavernRespondReasoningPayload),
    StepNarration(TavernRespondStepNarrationPayload),
    Run(TavernRespondRunPayload),
    Summary(TavernRespondSummaryPayload),
    Tool(TavernRespondToolPayload),
    Error(TavernRespondErrorPayload),
    Done(TavernRespondDonePayload),
}
