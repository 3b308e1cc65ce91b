//! Inspecting a whole turn before it is run.

use tavern_kit_macros::{choice, record, union};

use super::*;

/// The steps of preparing a turn, in order.
#[choice]
pub enum PromptRuntimePreparePhase {
    ConversationResolve,
    SourceResolve,
    Injection,
    PreResponse,
    Assemble,
    Materialize,
    Inspect,
}

/// A turn's configuration as the server reports it.
#[record]
pub struct PromptRuntimeInspectTurnConfig {
    pub enable_tools: Option<bool>,
    pub enable_director: Option<bool>,
    pub enable_verifier: Option<bool>,
    pub enable_memory_consolidation: Option<bool>,
    pub verifier_fail_strategy: Option<PromptRuntimeTurnConfigVerifierFailStrategy>,
    pub tool_mode: Option<PromptRuntimeTurnConfigToolMode>,
    pub max_retries: Option<i64>,
}

/// The form that a model's answer must take.
#[record]
pub struct PromptRuntimeInspectResponseFormat {
    pub r#type: LlmResponseFormatType,
    pub json_schema: Option<JsonObject>,
}

/// The sampling settings of an inspected turn. In a request, null cancels the value that a profile or a slot
/// would give.
#[record]
pub struct PromptRuntimeInspectGenerationParams {
    /// 0 to 2.
    pub temperature: Option<NumberPatch>,
    pub max_output_tokens: Option<IntPatch>,
    pub top_p: Option<NumberPatch>,
    pub top_k: Option<IntPatch>,
    pub frequency_penalty: Option<NumberPatch>,
    pub presence_penalty: Option<NumberPatch>,
    pub stop_sequences: Option<TextListPatch>,
    pub stream: Option<BoolPatch>,
    pub reasoning_effort: Option<LlmReasoningEffortPatch>,
    pub seed: Option<IntPatch>,
    pub repetition_penalty: Option<NumberPatch>,
    pub min_p: Option<NumberPatch>,
    pub logit_bias: Option<NumberMapPatch>,
    pub response_format: Option<PromptRuntimeInspectResponseFormatPatch>,
}

/// A value that the inspected turn would write.
#[record]
pub struct PromptRuntimeInspectSessionStateSet {
    pub namespace: String,
    pub slot: String,
    pub value: Option<Json>,
}

/// A change to session state that the inspected turn would make.
#[union]
pub enum PromptRuntimeInspectSessionStateWrite {
    Set(PromptRuntimeInspectSessionStateSet),
    Delete(TurnSessionStateDeleteWrite),
}

/// A change to session state, without its value.
#[record]
pub struct PromptRuntimeSessionStateWriteSummary {
    pub namespace: String,
    pub slot: String,
    pub operation: WriteOperation,
}

/// The changes to session state that a turn would make.
#[record]
pub struct PromptRuntimeSessionStateWritesSummary {
    pub total: i64,
    pub writes: Vec<PromptRuntimeSessionStateWriteSummary>,
}

/// The text that a contributor offers.
#[record]
pub struct PromptRuntimeContributorRenderable {
    pub title: String,
    pub content: String,
}

/// For how long a contributor's text may be reused.
#[choice]
pub enum PromptRuntimeContributorViewCacheScope {
    Floor,
    Page,
    None,
}

/// A part of the server that offers text for the prompt.
#[record]
pub struct PromptRuntimeContributorView {
    pub id: String,
    pub kind: String,
    pub source_kind: String,
    pub mode_scope: PromptSnapshotMode,
    /// Null when it had no text.
    pub prompt_renderable: Nullable<PromptRuntimeContributorRenderable>,
    pub deterministic: bool,
    /// For how long its result may be reused.
    pub cache_scope: PromptRuntimeContributorViewCacheScope,
}

/// One step of preparing a turn.
#[record]
pub struct PromptRuntimeInspectPreparePhaseTraceEntry {
    pub phase: PromptRuntimePreparePhase,
    pub detail: Option<Nullable<JsonObject>>,
}

/// A turn as it stands just before the model is called.
#[record]
pub struct PromptRuntimeInspectPreparedTurn {
    /// What the model would be sent.
    pub messages: Vec<PromptMessage>,
    pub token_estimate: i64,
    /// In tokens.
    pub available_for_reply: i64,
    pub preprocessed_user_message: Nullable<String>,
    pub prompt_snapshot: Nullable<PromptSnapshotPreview>,
    #[empty_is_absent]
    pub runtime_trace: Nullable<PromptRuntimeTrace>,
    pub memory_injection: Option<PromptRuntimeMemoryInjectionResult>,
    pub memory: Option<PromptRuntimeMemoryTrace>,
    /// Kept for older callers; memory says more.
    pub memory_summary: Nullable<String>,
    pub generation_params: PromptRuntimeInspectGenerationParams,
    pub requested_turn_config: Nullable<PromptRuntimeInspectTurnConfig>,
    /// What would take effect.
    pub turn_config: Nullable<PromptRuntimeInspectTurnConfig>,
    pub session_state_writes: PromptRuntimeSessionStateWritesSummary,
    pub contributors: Vec<PromptRuntimeContributorView>,
    /// In order.
    pub prepare_phase_trace: Vec<PromptRuntimeInspectPreparePhaseTraceEntry>,
}

/// How many injections were applied and how many refused.
#[record]
pub struct PromptRuntimeInspectInjectionTotals {
    pub requested_count: i64,
    pub applied_count: i64,
    pub rejected_count: i64,
    /// Of the applied ones.
    pub token_count: i64,
    pub budget_group: Nullable<String>,
}

/// A prepared turn, and all that went into it.
#[record]
pub struct PromptRuntimeInspectResult {
    pub scope: PromptRuntimeScopeRef,
    pub mode: PromptRuntimeModeView,
    pub policy: PromptRuntimeResolvedPolicy,
    pub source_map: PromptRuntimeSourceMap,
    pub history_normalization: Option<PromptRuntimeHistoryNormalizationTrace>,
    pub diagnostics: Vec<PromptRuntimeDiagnostic>,
    pub trim_reasons: Vec<PromptTrimReason>,
    pub excluded_sources: Vec<PromptSourceExclusionReason>,
    pub section_stats: Vec<PromptRuntimeSectionStat>,
    pub limitations: Vec<String>,
    /// The request's and the stored ones.
    pub injections: Vec<PromptRuntimeInjectionResult>,
    pub injection_summary: Option<PromptRuntimeInspectInjectionTotals>,
    pub prepared_turn: PromptRuntimeInspectPreparedTurn,
    pub governance: PromptRuntimeGovernanceView,
}

/// What `promptRuntime.inspect` takes.
#[record(extends = PromptRuntimePersistentPolicy)]
pub struct PromptRuntimeInspectInput {
    /// Not empty.
    pub message: String,
    pub branch_id: Option<String>,
    pub source_floor_id: Option<String>,
    pub prompt_intent: Option<PromptIntent>,
    #[empty_is_absent]
    pub config: Option<RespondTurnConfig>,
    #[empty_is_absent]
    pub generation_params: Option<PromptRuntimeInspectGenerationParams>,
    /// Summarised in the result, not applied.
    #[empty_is_absent]
    pub session_state_writes: Option<Vec<PromptRuntimeInspectSessionStateWrite>>,
    #[empty_is_absent]
    pub debug_options: Option<PromptLiveDebugOptions>,
    #[empty_is_absent]
    pub prompt_runtime_injections: Option<Vec<PromptRuntimeInjectionInput>>,
    /// Also give title and `sourceChain` of agent, debug and system injections.
    pub include_restricted_injection_content: Option<bool>,
    #[empty_is_absent]
    pub budget: Option<PromptRuntimeBudgetPolicy>,
    #[empty_is_absent]
    pub source_selection: Option<PromptRuntimeSourceSelectionPolicy>,
    #[empty_is_absent]
    pub visibility: Option<PromptRuntimeVisibilityPolicy>,
}
