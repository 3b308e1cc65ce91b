//! What a server can do with prompts.

use tavern_kit_macros::{choice, record};

use super::*;

/// The sections of a policy that can be stored.
#[choice]
pub enum PromptRuntimeGovernedPolicyField {
    Structure,
    Delivery,
    Budget,
    #[wire("sourceSelection")]
    SourceSelection,
    Visibility,
}

/// Whether a stream's `done` event can carry the snapshot and the trace.
#[choice]
pub enum PromptRuntimeStreamPromptDebugPayloadMode {
    DoneOnly,
    Unsupported,
}

/// Where the server reports problems with macros.
#[choice]
pub enum PromptRuntimeMacroDiagnosticsSurface {
    UnifiedObservability,
}

/// How far agent features reach into a prompt mode.
#[choice]
pub enum PromptRuntimeCapabilityModeAgenticScope {
    None,
    Limited,
    Primary,
}

/// A prompt mode that the server offers.
#[record]
pub struct PromptRuntimeCapabilityMode {
    pub name: PromptSnapshotMode,
    pub description: String,
    pub agentic_scope: PromptRuntimeCapabilityModeAgenticScope,
}

/// The structure modes that the server offers, and its default.
#[record]
pub struct PromptRuntimeStructureCapabilities {
    pub modes: Vec<PromptRuntimeStructureMode>,
    pub defaults: PromptRuntimeResolvedStructurePolicy,
}

/// The server's default delivery policy.
#[record]
pub struct PromptRuntimeDeliveryCapabilities {
    pub defaults: PromptRuntimeResolvedDeliveryPolicy,
}

/// What can be set of the token budget, and where.
#[record]
pub struct PromptRuntimeBudgetCapabilities {
    pub defaults: PromptRuntimeResolvedBudgetPolicy,
    pub request_override_supported: bool,
    pub persistent_patch_supported: bool,
    pub supported_fields: Vec<String>,
    pub trim_reason_codes: Vec<PromptTrimReasonCode>,
}

/// The kinds of material that a policy can select.
#[choice]
pub enum PromptRuntimeSelectableSource {
    History,
    Memory,
    Worldbook,
    Examples,
}

/// What can be set of the selection of material, and where.
#[record]
pub struct PromptRuntimeSourceSelectionCapabilities {
    pub defaults: PromptRuntimeResolvedSourceSelectionPolicy,
    pub request_override_supported: bool,
    pub persistent_patch_supported: bool,
    pub supported_sources: Vec<PromptRuntimeSelectableSource>,
    pub history_modes: Vec<PromptRuntimeHistoryMode>,
    pub exclusion_reason_codes: Vec<PromptSourceExclusionReasonCode>,
}

/// How a session's stored policy is patched.
#[record(base)]
pub struct PromptRuntimeSessionGovernanceCapabilities {
    pub envelope_metadata: bool,
    pub null_clears_field: bool,
    #[literal("deep_merge")]
    pub object_patch: String,
    pub supported_fields: Vec<PromptRuntimeGovernedPolicyField>,
}

/// How a branch's stored policy is patched.
#[record(extends = PromptRuntimeSessionGovernanceCapabilities)]
pub struct PromptRuntimeBranchGovernanceCapabilities {
    /// Only a branch that exists can have a policy.
    pub materialized_branches_only: bool,
}

/// How stored policies are patched.
#[record]
pub struct PromptRuntimeGovernanceCapabilities {
    pub session: PromptRuntimeSessionGovernanceCapabilities,
    pub branch: PromptRuntimeBranchGovernanceCapabilities,
}

/// What `promptRuntime.compare` can do.
#[record]
pub struct PromptRuntimeCompareCapabilities {
    pub enabled: bool,
    pub committed_floors_only: bool,
    pub mixed_preview_supported: bool,
    pub limitations_instead_of_recompute: bool,
}

/// What `debugOptions` can add to a real turn.
#[record]
pub struct PromptRuntimeLiveCapabilities {
    pub enabled: bool,
    pub default_off: bool,
    pub request_scoped_only: bool,
    pub include_prompt_snapshot: bool,
    pub include_runtime_trace: bool,
    pub include_worldbook_matches: bool,
    pub worldbook_matches_requires_runtime_trace: bool,
    pub worldbook_matches_requires_opt_in: bool,
    pub visibility_request_supported: bool,
}

/// What `sessions.respondDryRun` can do.
#[record]
pub struct PromptRuntimeDryRunCapabilities {
    pub enabled: bool,
    pub returns_assembly: bool,
    pub returns_runtime_trace: bool,
    pub supports_visibility: bool,
    pub include_worldbook_matches: bool,
}

/// What `promptRuntime.inspect` can do.
#[record]
pub struct PromptRuntimeInspectCapabilities {
    pub enabled: bool,
    #[literal("prepared_turn")]
    pub mode: String,
    pub supports_branch: bool,
    pub supports_source_floor: bool,
    pub supports_visibility: bool,
    pub returns_prepared_turn: bool,
    pub returns_contributors: bool,
    pub returns_governance: bool,
    pub returns_prepare_phase_trace: bool,
    pub llm_call: bool,
    pub creates_floor: bool,
    pub writes_prompt_snapshot: bool,
    pub writes_explain_snapshot: bool,
    pub commits_side_effects: bool,
}

/// The sections of a trace that a preview can have.
#[choice]
pub enum PromptRuntimePreviewCapabilitiesTraceSubset {
    Macro,
    SourceSelection,
    Visibility,
    HistoryNormalization,
}

/// What `promptRuntime.previewText` can do.
#[record]
pub struct PromptRuntimePreviewCapabilities {
    pub enabled: bool,
    #[literal("macro_text_preview")]
    pub mode: String,
    /// A preview never shows the assembled prompt.
    #[literal(false)]
    pub returns_assembly_truth: bool,
    pub returns_runtime_trace: bool,
    pub supports_visibility: bool,
    pub single_text_only: bool,
    pub llm_call: bool,
    pub creates_floor: bool,
    pub writes_prompt_snapshot: bool,
    pub commits_side_effects: bool,
    pub trace_subset: Vec<PromptRuntimePreviewCapabilitiesTraceSubset>,
}

/// What `promptRuntime.getFloorExplain` can do.
#[record]
pub struct PromptRuntimeExplainCapabilities {
    pub enabled: bool,
    pub read_only: bool,
    pub returns_governance: bool,
    pub requires_committed_floor: bool,
    pub persisted_truth_only: bool,
    pub recompute: bool,
    pub snapshot_supported: bool,
    pub legacy_floor_fallback: bool,
    #[literal("snapshot_available")]
    pub snapshot_availability_field: String,
}

/// What a streamed turn can tell of its prompt.
#[record]
pub struct PromptRuntimeStreamCapabilities {
    pub enabled: bool,
    pub prompt_debug_payload: PromptRuntimeStreamPromptDebugPayloadMode,
    pub new_sse_event_family: bool,
}

/// The ways in which a prompt can be looked at.
#[record]
pub struct PromptRuntimeObservabilityCapabilities {
    pub live: PromptRuntimeLiveCapabilities,
    pub dry_run: PromptRuntimeDryRunCapabilities,
    pub inspect: PromptRuntimeInspectCapabilities,
    pub preview: PromptRuntimePreviewCapabilities,
    pub explain: PromptRuntimeExplainCapabilities,
    pub stream: PromptRuntimeStreamCapabilities,
}

/// How the server treats macros.
#[record]
pub struct PromptRuntimeMacroCapabilities {
    pub built_in_read_only_values_persistable: bool,
    /// "st" is SillyTavern.
    pub st_compatibility_snapshots_persistable: bool,
    pub run_kind_persistable: bool,
    pub diagnostics_surface: PromptRuntimeMacroDiagnosticsSurface,
    pub dedicated_macros_route: bool,
    pub recent_message_respects_visibility: bool,
}

/// What this server can do with prompts.
#[record]
pub struct PromptRuntimeCapabilities {
    pub default_prompt_mode: PromptSnapshotMode,
    pub prompt_modes: Vec<PromptRuntimeCapabilityMode>,
    pub structure: PromptRuntimeStructureCapabilities,
    pub delivery: PromptRuntimeDeliveryCapabilities,
    pub budget: PromptRuntimeBudgetCapabilities,
    pub source_selection: PromptRuntimeSourceSelectionCapabilities,
    pub governance: PromptRuntimeGovernanceCapabilities,
    pub compare: PromptRuntimeCompareCapabilities,
    pub observability: PromptRuntimeObservabilityCapabilities,
    pub r#macro: PromptRuntimeMacroCapabilities,
    /// Routes that deliberately do not exist.
    pub unsupported: Vec<String>,
}
