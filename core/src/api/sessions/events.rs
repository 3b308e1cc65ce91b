//! The events of a streamed turn, in a session or a temporary conversation.

use tavern_kit_macros::{choice, record};

use super::*;

/// The first event: the floor exists, with the user's message in it.
#[record]
pub struct TavernRespondStartPayload {
    #[empty_is_absent]
    pub branch_id: Option<String>,
    #[empty_is_absent]
    pub floor_id: Option<String>,
    pub floor_no: Option<i64>,
}

/// A piece of the reply.
#[record]
pub struct TavernRespondChunkPayload {
    /// The next piece of the reply, not the text so far.
    pub chunk: String,
}

/// A piece of the model's reasoning. Only temporary conversations send it, and only when the model shows it.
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

/// What the turn gave the memory system, sent after the commit.
#[record]
pub struct TavernRespondSummaryPayload {
    /// Short summaries that the turn produced, for the memory system.
    pub summaries: Vec<String>,
}

/// A whole snapshot of the turn's progress. Its pending text may trail the chunks.
#[record]
pub struct TavernRespondRunPayload {
    /// From 1; rises when the reply is generated again within the turn.
    pub attempt_no: i64,
    pub completed_at: Nullable<i64>,
    pub error: Nullable<FloorRunError>,
    pub floor_id: String,
    /// Null before generation begins and again once the run has completed.
    pub pending_output: Nullable<FloorRunPendingOutput>,
    pub phase: FloorRunPhase,
    /// Rises with every snapshot of a run, also within one phase: the highest is the newest.
    pub phase_seq: i64,
    pub public_phase: FloorRunPublicPhase,
    pub run_id: String,
    pub run_type: FloorRunType,
    pub started_at: i64,
    pub status: FloorRunStatus,
    pub updated_at: i64,
    pub verifier: Nullable<FloorRunVerifierSnapshot>,
}

/// Where a tool call stands. With "uncertain", nobody knows whether it took effect. With
/// "awaiting_confirmation", it has not run and waits for the user's approval.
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

/// The start or the end of a tool call. The two have the same `executionId`.
#[record]
pub struct TavernRespondToolPayload {
    /// The arguments, while the call waits for approval.
    pub args: Option<JsonObject>,
    /// The id that the model gave the call, while it waits for approval.
    #[empty_is_absent]
    pub call_id: Option<String>,
    pub duration_ms: Option<i64>,
    pub execution_id: String,
    #[empty_is_absent]
    pub message: Option<String>,
    pub phase: TavernRespondToolPhase,
    /// May be empty while the call waits for approval.
    #[default("")]
    pub provider_id: String,
    pub provider_type: Option<ToolExecutionProviderType>,
    pub replay_safety: ToolExecutionReplaySafety,
    pub side_effect_level: Option<ToolSideEffectLevel>,
    pub tool_name: String,
}

/// The last event of a turn that failed.
#[record]
pub struct TavernRespondErrorPayload {
    #[empty_is_absent]
    pub code: Option<String>,
    #[empty_is_absent]
    pub message: Option<String>,
}

/// The last event of a turn that committed.
#[record(on_read = keep_floor_state)]
pub struct TavernRespondDonePayload {
    #[empty_is_absent]
    pub branch_id: Option<String>,
    /// Temporary conversations only.
    #[empty_is_absent]
    pub conversation_id: Option<String>,
    /// Step retries only: the first step that was thrown away, counted from 1.
    pub discarded_from_step_index: Option<i64>,
    pub final_state: Option<FloorState>,
    #[essential]
    pub floor_id: String,
    #[essential]
    pub floor_no: i64,
    pub generated_text: Option<String>,
    /// Step retries only.
    pub irreversible_side_effects: Option<Vec<FloorIrreversibleSideEffect>>,
    pub memory: Option<RespondMemoryReceipt>,
    /// Temporary conversations only: the page that holds the reply.
    #[empty_is_absent]
    pub page_id: Option<String>,
    /// With `debugOptions.includePromptSnapshot`.
    pub prompt_snapshot: Option<PromptSnapshotPreview>,
    /// With `debugOptions.includeRuntimeTrace`.
    #[empty_is_absent]
    pub runtime_trace: Option<PromptRuntimeTrace>,
    pub summaries: Vec<String>,
    #[default({})]
    pub total_usage: ApiUsage,
}

/// A temporary conversation may put the model's finish reason where the floor's state belongs.
fn keep_floor_state(done: &mut Fields<'_>) -> Result<(), Mismatch> {
    let state = done.get("finalState").and_then(JsonText::text).unwrap_or_default();
    if matches!(FloorState::from(&*state), FloorState::Unrecognized(_)) {
        done.remove("finalState");
    }
    Ok(())
}

/// One event of a turn. Unknown events are skipped, so there is no case for them.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(tag = "type", content = "payload", rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "foreign bindings cannot carry a box")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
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
