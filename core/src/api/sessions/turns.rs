//! Generating a turn.

use tavern_kit_macros::{choice, record, union};

use super::*;

/// Whether tools are called while the narrator writes, in a step of their own, or both.
#[choice]
pub enum PromptRuntimeTurnConfigToolMode {
    Inline,
    Standalone,
    Both,
}

/// What happens when the verifier objects to a reply.
#[choice]
pub enum PromptRuntimeTurnConfigVerifierFailStrategy {
    Warn,
    Block,
    Retry,
}

/// The kind of run, in SillyTavern's words; preset entries can be limited to some kinds.
#[choice]
pub enum PromptIntent {
    Normal,
    Continue,
    Impersonate,
    Swipe,
    Regenerate,
    Quiet,
}

/// Which models and tools take part in a turn.
#[record(camel)]
pub struct RespondTurnConfig {
    /// A model that plans the turn before the narrator writes it.
    pub enable_director: Option<bool>,
    pub enable_memory_consolidation: Option<bool>,
    /// A model that checks the reply.
    pub enable_verifier: Option<bool>,
    /// 0 to 5.
    pub max_retries: Option<i64>,
    /// What happens when the verifier objects.
    pub verifier_fail_strategy: Option<PromptRuntimeTurnConfigVerifierFailStrategy>,
    pub enable_tools: Option<bool>,
    /// A mode that the server cannot run is refused as `invalid_tool_mode`.
    pub tool_mode: Option<PromptRuntimeTurnConfigToolMode>,
}

/// Sampling settings for one turn. Null cancels a value that the model's profile would give.
#[record(base)]
pub struct RespondGenerationParams {
    pub frequency_penalty: Option<NumberPatch>,
    pub max_output_tokens: Option<IntPatch>,
    pub presence_penalty: Option<NumberPatch>,
    pub reasoning_effort: Option<LlmReasoningEffortPatch>,
    pub stop_sequences: Option<TextListPatch>,
    /// Concerns the server's call to the model, not the form of the answer.
    pub stream: Option<BoolPatch>,
    /// 0 to 2.
    #[range(0..=2)]
    pub temperature: Option<NumberPatch>,
    /// 1 or more.
    pub top_k: Option<IntPatch>,
    /// 0 to 1.
    #[range(0..=1)]
    pub top_p: Option<NumberPatch>,
}

/// Sets a slot when the turn commits.
#[record]
pub struct TurnSessionStateValueWrite {
    /// A registered custom namespace.
    pub namespace: String,
    pub slot: String,
    pub value: Json,
}

/// Makes a slot read as not present when the turn commits.
#[record]
pub struct TurnSessionStateDeleteWrite {
    pub namespace: String,
    pub slot: String,
    #[literal(true)]
    pub delete: bool,
}

/// A change to session state that takes effect only if the turn commits.
#[union]
pub enum TurnSessionStateWrite {
    Value(TurnSessionStateValueWrite),
    Delete(TurnSessionStateDeleteWrite),
}

/// The settings that any turn of a session takes.
#[record(base)]
pub struct SessionTurnFields {
    pub config: Option<RespondTurnConfig>,
    #[empty_is_absent]
    pub debug_options: Option<PromptLiveDebugOptions>,
    #[empty_is_absent]
    pub generation_params: Option<RespondGenerationParams>,
    #[empty_is_absent]
    pub prompt_runtime_injections: Option<Vec<PromptRuntimeInjectionInput>>,
    #[empty_is_absent]
    pub session_state_writes: Option<Vec<TurnSessionStateWrite>>,
    pub delivery: Option<PromptRuntimePersistentDeliveryPolicy>,
    pub structure: Option<PromptRuntimePersistentStructurePolicy>,
}

/// The user's message, and the settings of its turn.
#[record(extends = SessionTurnFields)]
pub struct SessionRespondFields {
    /// What the user says; not empty.
    pub message: String,
    /// The server's default is main.
    pub branch_id: Option<String>,
    pub prompt_intent: Option<PromptIntent>,
    /// The floor from which a branch that has no floors yet goes on.
    pub source_floor_id: Option<String>,
}

/// Whether memory is written during the turn or by a job afterwards.
#[choice]
pub enum RespondMemoryReceiptMode {
    Sync,
    Async,
}

/// Whether a turn's memory writes are done or still queued.
#[choice]
pub enum RespondMemoryReceiptStatus {
    Applied,
    Queued,
}

/// What became of the turn's memory writes.
#[record]
pub struct RespondMemoryReceipt {
    /// The background job, when queued.
    pub job_id: Nullable<String>,
    pub mode: RespondMemoryReceiptMode,
    pub status: RespondMemoryReceiptStatus,
}

/// A committed turn.
#[record(base, on_read = count_tokens)]
pub struct RespondResult {
    pub branch_id: Option<String>,
    /// The floor's state when the call ended.
    pub final_state: Option<FloorState>,
    #[essential]
    pub floor_id: String,
    #[essential]
    pub floor_no: i64,
    /// The whole reply.
    #[default("")]
    pub generated_text: String,
    /// The tokens sent to the model, by either name in `totalUsage`, or 0.
    #[local]
    pub input_tokens: i64,
    /// The tokens that the model wrote, by either name in `totalUsage`, or 0.
    #[local]
    pub output_tokens: i64,
    /// The provider's total, or else the sum of the two.
    #[local]
    pub total_tokens: i64,
    /// Only when the server keeps memories.
    pub memory: Option<RespondMemoryReceipt>,
    /// With `debugOptions.includePromptSnapshot`.
    pub prompt_snapshot: Option<PromptSnapshotPreview>,
    /// With `debugOptions.includeRuntimeTrace`.
    #[empty_is_absent]
    pub runtime_trace: Option<PromptRuntimeTrace>,
    /// Short summaries that the turn produced.
    pub summaries: Vec<String>,
    #[default({})]
    pub total_usage: ApiUsage,
}

/// A turn that has taken the place of an earlier one. It has no `branchId`.
#[record(extends = RespondResult)]
pub struct SessionRegenerateResult {
    /// The floor that was replaced.
    pub previous_floor_id: Option<String>,
}

/// What `sessions.regenerate` takes.
#[record(extends = SessionTurnFields)]
pub struct SessionsRegenerateInput {
    /// Tool calls of the old floor that may run again.
    pub confirmed_execution_ids: Option<Vec<String>>,
    /// Session state changes of the old floor that may be made again.
    pub confirmed_session_state_mutation_ids: Option<Vec<String>>,
}

/// A turn that is running.
#[record]
pub struct SessionActiveRunSummary {
    pub active_run_id: Option<String>,
    pub active_run_type: Option<FloorRunType>,
    pub branch_id: String,
    pub busy: bool,
    /// The floor being generated.
    pub latest_floor_id: Option<String>,
    pub public_phase: Option<FloorRunPublicPhase>,
    pub updated_at: i64,
}

/// What a session is generating now.
#[record]
pub struct SessionActiveRunRecord {
    /// Null when nothing is running.
    pub active_run: Nullable<SessionActiveRunSummary>,
    pub session_id: String,
}
