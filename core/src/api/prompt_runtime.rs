//! client.promptRuntime: the rules by which a session's prompt is assembled, and ways to look at the outcome
//! without generating. The trace, snapshot and request-injection types are in prompt-runtime-trace.api.
//! Sending: budget, sourceSelection, visibility, config, generationParams and debugOptions are left out when
//! they are an object with no field set, and so are sessionStateWrites and promptRuntimeInjections when they
//! are an empty list. Reading: where a result field is declared `name?: T` without `| null`, a null on the
//! wire gives an absent field.

use tavern_kit_macros::{alias, choice, record, resource, union};

use super::*;

#[resource("promptRuntime")]
impl PromptRuntimeResource {
    #[get("/sessions/{session_id}/prompt-runtime/mode", positional(session_id))]
    pub fn get_mode(session_id: &str) -> PromptRuntimeModeView;

    /// The mode belongs to the session: a branch or a single request cannot have its own. It is the same
    /// value as the session's promptMode.
    #[patch("/sessions/{session_id}/prompt-runtime/mode", positional(session_id, input))]
    pub fn update_mode(
        session_id: &str,
        #[body] input: PromptRuntimeUpdateModeRequest,
    ) -> PromptRuntimeModeView;

    /// 404 not_found for an unknown session.
    #[get("/sessions/{session_id}/prompt-runtime/policy")]
    pub fn get_policy(session_id: &str) -> PromptRuntimePolicyView;

    /// 400 validation_error unless at least one section is given; 404 not_found.
    #[patch("/sessions/{session_id}/prompt-runtime/policy")]
    pub fn patch_policy(
        session_id: &str,
        #[body] options: PromptRuntimePolicyPatch,
    ) -> PromptRuntimePolicyView;

    /// persistentPolicy is the branch's own layer; resolvedPolicy includes the session's. 404
    /// branch_not_found when the branch does not exist yet.
    #[get("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/policy")]
    pub fn get_branch_policy(session_id: &str, branch_id: &str) -> PromptRuntimePolicyView;

    /// 400 validation_error unless at least one section is given; 404 not_found, branch_not_found.
    #[patch("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/policy")]
    pub fn patch_branch_policy(
        session_id: &str,
        branch_id: &str,
        #[body] options: PromptRuntimePolicyPatch,
    ) -> PromptRuntimePolicyView;

    /// 404 not_found for an unknown session.
    #[get("/sessions/{session_id}/prompt-runtime")]
    pub fn get_session(
        session_id: &str,
        #[query] options: PromptRuntimeGetSessionQuery,
    ) -> PromptRuntimeResolvedState;

    /// 404 not_found for an unknown session.
    #[get("/sessions/{session_id}/prompt-runtime/assets")]
    pub fn get_assets(session_id: &str) -> PromptRuntimeAssetsView;

    /// Not paged. 404 session_not_found; 404 not_found when the server has injections turned off.
    #[get("/sessions/{session_id}/prompt-runtime/injections")]
    pub fn list_session_injections(session_id: &str) -> Vec<PromptRuntimePersistedInjectionRecord>;

    /// A session holds at most 128. 400 invalid_injection_payload; 403 without write access to the project;
    /// 404 session_not_found.
    #[post("/sessions/{session_id}/prompt-runtime/injections")]
    pub fn create_session_injection(
        session_id: &str,
        #[body] options: PromptRuntimePersistedInjectionWriteInput,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// 400 invalid_injection_payload; 404 session_not_found, injection_not_found.
    #[patch("/sessions/{session_id}/prompt-runtime/injections/{injection_id}")]
    pub fn patch_session_injection(
        session_id: &str,
        injection_id: &str,
        #[body] options: PromptRuntimePersistedInjectionPatchInput,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// Result: the record that was deleted.
    ///
    /// 404 session_not_found, injection_not_found.
    #[delete("/sessions/{session_id}/prompt-runtime/injections/{injection_id}")]
    pub fn delete_session_injection(
        session_id: &str,
        injection_id: &str,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// Not paged. The branch must exist already: 404 session_not_found, branch_not_found.
    #[get("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/injections")]
    pub fn list_branch_injections(
        session_id: &str,
        branch_id: &str,
    ) -> Vec<PromptRuntimePersistedInjectionRecord>;

    /// A branch holds at most 128. 400 invalid_injection_payload; 403 without write access to the project;
    /// 404 session_not_found, branch_not_found.
    #[post("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/injections")]
    pub fn create_branch_injection(
        session_id: &str,
        branch_id: &str,
        #[body] options: PromptRuntimePersistedInjectionWriteInput,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// 400 invalid_injection_payload; 404 session_not_found, branch_not_found, injection_not_found.
    #[patch("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/injections/{injection_id}")]
    pub fn patch_branch_injection(
        session_id: &str,
        branch_id: &str,
        injection_id: &str,
        #[body] options: PromptRuntimePersistedInjectionPatchInput,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// Result: the record that was deleted.
    ///
    /// 404 session_not_found, branch_not_found, injection_not_found.
    #[delete("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/injections/{injection_id}")]
    pub fn delete_branch_injection(
        session_id: &str,
        branch_id: &str,
        injection_id: &str,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// Assembles no prompt, calls no model and stores nothing: variable writes are only listed. 404 not_found
    /// when the server has previews turned off.
    #[post("/sessions/{session_id}/prompt-runtime/preview")]
    pub fn preview_text(
        session_id: &str,
        #[body] options: PromptRuntimePreviewTextInput,
    ) -> PromptRuntimePreviewResult;

    /// Prepares the turn in full but calls no model, creates no floor and stores nothing.
    ///
    /// 404 session_not_found, source_floor_not_found, not_found (inspection is turned off); 409
    /// session_archived, invalid_state, generation_target_stale, branch_local_snapshot_missing; 503
    /// feature_unavailable.
    #[post("/sessions/{session_id}/prompt-runtime/inspect")]
    pub fn inspect(
        session_id: &str,
        #[body] options: PromptRuntimeInspectInput,
    ) -> PromptRuntimeInspectResult;

    /// Nothing is recomputed. 404 not_found, prompt_runtime_explain_not_found; 409 invalid_state when the
    /// floor is not committed.
    #[get("/floors/{floor_id}/prompt-runtime/explain")]
    pub fn get_floor_explain(floor_id: &str) -> PromptRuntimeHistoricalExplain;

    /// 404 not_found unless both floors are in the session; 409 invalid_state unless both are committed.
    #[post("/sessions/{session_id}/prompt-runtime/compare")]
    pub fn compare(session_id: &str, #[body] options: PromptRuntimeCompareInput) -> PromptRuntimeExplainDiff;

    #[get("/prompt-runtime/capabilities")]
    pub fn get_capabilities() -> PromptRuntimeCapabilities;
}

// ---- Mode

#[choice]
pub enum PromptRuntimeModeSource {
    Session,
    LegacyMetadata,
    Default,
}

#[record]
pub struct PromptRuntimeModeView {
    /// The same as effectivePromptMode.
    pub prompt_mode: PromptSnapshotMode,
    /// What is stored on the session.
    pub session_prompt_mode: Nullable<PromptSnapshotMode>,
    /// The session's value, else one left in its metadata by an older server, else the default.
    pub effective_prompt_mode: PromptSnapshotMode,
    pub default_prompt_mode: PromptSnapshotMode,
    /// The value came from the metadata.
    pub legacy_fallback: bool,
    pub source: PromptRuntimeModeSource,
}

#[record]
pub struct PromptRuntimeUpdateModeRequest {
    /// Null clears the session's own value.
    pub prompt_mode: Nullable<PromptSnapshotMode>,
}

// ---- Policy. Layers, weakest first: system default, session policy, branch policy, the request.

/// Flattened turns the dialogue into one transcript.
#[choice]
pub enum PromptRuntimeStructureMode {
    Default,
    StrictAlternating,
    NoAssistant,
    Flattened,
}

#[choice]
pub enum PromptRuntimeAssistantRewriteStrategy {
    ToSystem,
    ToUserTranscript,
}

#[choice]
pub enum PromptRuntimeVisibilityMode {
    AllowAllExceptHidden,
    DenyAllExceptVisible,
}

#[choice]
pub enum PromptRuntimeHistoryMode {
    Full,
    Windowed,
}

#[choice]
pub enum PromptRuntimePolicySource {
    SystemDefault,
    AssetDefault,
    SessionPolicy,
    BranchPolicy,
    RequestOverride,
    ProviderConstraint,
}

#[choice]
pub enum PromptRuntimeHistorySourceMode {
    ExistingBranch,
    SourceFloorBranch,
    MainFallback,
}

/// How the messages are arranged.
#[record]
pub struct PromptRuntimePersistentStructurePolicy {
    pub mode: PromptRuntimeStructureMode,
    pub merge_adjacent_same_role: Option<bool>,
    /// What assistant messages become in mode no_assistant.
    pub assistant_rewrite_strategy: Option<PromptRuntimeAssistantRewriteStrategy>,
    pub preserve_system_messages: Option<bool>,
}

/// What the provider will accept.
#[record]
pub struct PromptRuntimePersistentDeliveryPolicy {
    pub allow_assistant_prefill: Option<bool>,
    /// The last message must be the user's.
    pub require_last_user: Option<bool>,
    pub no_assistant: Option<bool>,
}

/// Both are 1 or more.
#[record]
pub struct PromptRuntimeBudgetPolicy {
    pub max_input_tokens: Option<i64>,
    /// Kept free for the reply.
    pub reserved_completion_tokens: Option<i64>,
}

#[alias]
pub type PromptRuntimeResolvedBudgetPolicy = PromptRuntimeBudgetPolicy;

/// Which floors of the history the prompt may see.
#[record(base)]
pub struct PromptRuntimeVisibilityPolicy {
    pub mode: Option<PromptRuntimeVisibilityMode>,
    pub hidden_floor_ids: Option<Vec<String>>,
    pub hidden_floor_ranges: Option<Vec<PromptRuntimeVisibilityRange>>,
    pub visible_floor_ranges: Option<Vec<PromptRuntimeVisibilityRange>>,
}

#[alias]
pub type PromptRuntimePreviewVisibility = PromptRuntimeVisibilityPolicy;

#[alias]
pub type PromptRuntimePreviewVisibilityMode = PromptRuntimeVisibilityMode;

#[record]
pub struct PromptRuntimeSourceToggle {
    pub enabled: Option<bool>,
}

#[record]
pub struct PromptRuntimeHistorySelection {
    pub mode: Option<PromptRuntimeHistoryMode>,
    /// For windowed; 1 or more.
    pub max_messages: Option<i64>,
}

/// Which kinds of material go into the prompt.
#[record]
pub struct PromptRuntimeSourceSelectionPolicy {
    pub history: Option<PromptRuntimeHistorySelection>,
    pub memory: Option<PromptRuntimeSourceToggle>,
    pub worldbook: Option<PromptRuntimeSourceToggle>,
    pub examples: Option<PromptRuntimeSourceToggle>,
}

/// One layer, with only the values it sets; as a request it overrides the stored layers once.
#[record(base)]
pub struct PromptRuntimePersistentPolicy {
    pub structure: Option<PromptRuntimePersistentStructurePolicy>,
    pub delivery: Option<PromptRuntimePersistentDeliveryPolicy>,
    pub budget: Option<PromptRuntimeBudgetPolicy>,
    pub source_selection: Option<PromptRuntimeSourceSelectionPolicy>,
    pub visibility: Option<PromptRuntimeVisibilityPolicy>,
}

/// An object is merged into that section, null clears the section, absence leaves it alone.
#[record]
pub struct PromptRuntimePolicyPatch {
    pub structure: Option<PromptRuntimePersistentStructurePolicyPatch>,
    pub delivery: Option<PromptRuntimePersistentDeliveryPolicyPatch>,
    pub budget: Option<PromptRuntimeBudgetPolicyPatch>,
    pub source_selection: Option<PromptRuntimeSourceSelectionPolicyPatch>,
    pub visibility: Option<PromptRuntimeVisibilityPolicyPatch>,
}

/// A stored layer, with who changed it and when.
#[record]
pub struct PromptRuntimePersistedPolicyEnvelope {
    pub version: i64,
    pub updated_at: i64,
    pub updated_by: Option<Nullable<String>>,
    pub value: PromptRuntimePersistentPolicy,
}

#[record]
pub struct PromptRuntimeResolvedStructurePolicy {
    pub mode: PromptRuntimeStructureMode,
    pub merge_adjacent_same_role: bool,
    pub preserve_system_messages: bool,
    pub assistant_rewrite_strategy: Option<PromptRuntimeAssistantRewriteStrategy>,
}

#[record]
pub struct PromptRuntimeResolvedDeliveryPolicy {
    pub allow_assistant_prefill: bool,
    pub require_last_user: bool,
    pub no_assistant: bool,
}

#[record]
pub struct PromptRuntimeResolvedSourceToggle {
    pub enabled: bool,
}

#[record]
pub struct PromptRuntimeResolvedHistorySelection {
    pub mode: PromptRuntimeHistoryMode,
    pub max_messages: Option<i64>,
}

#[record]
pub struct PromptRuntimeResolvedSourceSelectionPolicy {
    pub history: PromptRuntimeResolvedHistorySelection,
    pub memory: PromptRuntimeResolvedSourceToggle,
    pub worldbook: PromptRuntimeResolvedSourceToggle,
    pub examples: PromptRuntimeResolvedSourceToggle,
}

#[record(extends = PromptRuntimeVisibilityPolicy)]
pub struct PromptRuntimeResolvedVisibilityPolicy {
    /// allow_all_except_hidden when the wire has none.
    #[default("allow_all_except_hidden")]
    pub mode: PromptRuntimeVisibilityMode,
}

#[record]
pub struct PromptRuntimeDebugPolicy {
    pub include_prompt_snapshot: bool,
    pub include_runtime_trace: bool,
    pub include_worldbook_matches: bool,
}

/// All layers merged.
#[record]
pub struct PromptRuntimeResolvedPolicy {
    pub structure: PromptRuntimeResolvedStructurePolicy,
    pub delivery: PromptRuntimeResolvedDeliveryPolicy,
    pub budget: PromptRuntimeResolvedBudgetPolicy,
    pub source_selection: PromptRuntimeResolvedSourceSelectionPolicy,
    pub visibility: PromptRuntimeResolvedVisibilityPolicy,
    pub debug: PromptRuntimeDebugPolicy,
}

#[record]
pub struct PromptRuntimePolicyView {
    /// The layer that was asked about; absent when it sets nothing.
    #[empty_is_absent]
    pub persistent_policy: Option<PromptRuntimePersistentPolicy>,
    pub persistent_policy_envelope: Option<Nullable<PromptRuntimePersistedPolicyEnvelope>>,
    pub resolved_policy: PromptRuntimeResolvedPolicy,
    pub warnings: Vec<String>,
}

// ---- Which layer gave each value of a resolved policy

#[record]
pub struct PromptRuntimeStructureSources {
    pub mode: Option<PromptRuntimePolicySource>,
    pub merge_adjacent_same_role: Option<PromptRuntimePolicySource>,
    pub preserve_system_messages: Option<PromptRuntimePolicySource>,
    pub assistant_rewrite_strategy: Option<PromptRuntimePolicySource>,
}

#[record]
pub struct PromptRuntimeDeliverySources {
    pub allow_assistant_prefill: Option<PromptRuntimePolicySource>,
    pub require_last_user: Option<PromptRuntimePolicySource>,
    pub no_assistant: Option<PromptRuntimePolicySource>,
}

#[record]
pub struct PromptRuntimeBudgetSources {
    pub max_input_tokens: Option<PromptRuntimePolicySource>,
    pub reserved_completion_tokens: Option<PromptRuntimePolicySource>,
}

#[record]
pub struct PromptRuntimeToggleSources {
    pub enabled: Option<PromptRuntimePolicySource>,
}

#[record]
pub struct PromptRuntimeHistorySelectionSources {
    pub mode: Option<PromptRuntimePolicySource>,
    pub max_messages: Option<PromptRuntimePolicySource>,
}

#[record]
pub struct PromptRuntimeSourceSelectionSources {
    pub history: Option<PromptRuntimeHistorySelectionSources>,
    pub memory: Option<PromptRuntimeToggleSources>,
    pub worldbook: Option<PromptRuntimeToggleSources>,
    pub examples: Option<PromptRuntimeToggleSources>,
}

#[record]
pub struct PromptRuntimeVisibilitySources {
    pub mode: Option<PromptRuntimePolicySource>,
    pub hidden_floor_ids: Option<PromptRuntimePolicySource>,
    pub hidden_floor_ranges: Option<PromptRuntimePolicySource>,
    pub visible_floor_ranges: Option<PromptRuntimePolicySource>,
}

#[record]
pub struct PromptRuntimeDebugSources {
    pub include_prompt_snapshot: Option<PromptRuntimePolicySource>,
    pub include_runtime_trace: Option<PromptRuntimePolicySource>,
    pub include_worldbook_matches: Option<PromptRuntimePolicySource>,
}

/// The branch that the history was read from.
#[record]
pub struct PromptRuntimeHistoryOrigin {
    pub source_branch_id: Option<String>,
    pub source_mode: Option<PromptRuntimeHistorySourceMode>,
}

/// A section with nothing in it is absent.
#[record]
pub struct PromptRuntimeSourceMap {
    #[empty_is_absent]
    pub structure: Option<PromptRuntimeStructureSources>,
    #[empty_is_absent]
    pub delivery: Option<PromptRuntimeDeliverySources>,
    #[empty_is_absent]
    pub budget: Option<PromptRuntimeBudgetSources>,
    #[empty_is_absent]
    pub source_selection: Option<PromptRuntimeSourceSelectionSources>,
    #[empty_is_absent]
    pub visibility: Option<PromptRuntimeVisibilitySources>,
    #[empty_is_absent]
    pub debug: Option<PromptRuntimeDebugSources>,
    #[empty_is_absent]
    pub history: Option<PromptRuntimeHistoryOrigin>,
}

// ---- The overview of a session

#[choice]
pub enum PromptRuntimeDiagnosticSeverity {
    Info,
    Warning,
    Error,
}

#[choice]
pub enum PromptRuntimeDiagnosticSource {
    Policy,
    Branch,
    Macro,
    Budget,
    SourceSelection,
    ProviderConstraint,
}

#[choice]
pub enum PromptRuntimeDiagnosticPhase {
    Preview,
    DryRun,
    Assemble,
    CommitConsume,
    Explain,
}

#[record]
pub struct PromptRuntimeScopeRef {
    pub session_id: String,
    pub target_branch_id: String,
    /// False for a branch that the turn would create.
    pub branch_exists: bool,
    /// The floor that such a branch would start from.
    pub source_floor_id: Option<Nullable<String>>,
    pub history_source_branch_id: String,
    pub history_source_mode: PromptRuntimeHistorySourceMode,
}

#[record]
pub struct PromptRuntimeDiagnostic {
    pub code: String,
    pub message: String,
    pub severity: PromptRuntimeDiagnosticSeverity,
    pub source: Option<PromptRuntimeDiagnosticSource>,
    pub field_path: Option<String>,
    pub phase: Option<PromptRuntimeDiagnosticPhase>,
}

#[record]
pub struct PromptRuntimeAssetSummary {
    pub id: String,
    pub name: Nullable<String>,
    pub version_id: Option<Nullable<String>>,
    pub version_no: Option<Nullable<i64>>,
    pub content_hash: Option<Nullable<String>>,
}

/// Null where nothing is bound.
#[record]
pub struct PromptRuntimeAssetsView {
    pub preset: Nullable<PromptRuntimeAssetSummary>,
    pub character_card: Nullable<PromptRuntimeAssetSummary>,
    pub worldbook: Nullable<PromptRuntimeAssetSummary>,
    pub regex_profile: Nullable<PromptRuntimeAssetSummary>,
}

#[record]
pub struct PromptRuntimeInjectionScopeSummary {
    pub total: i64,
    /// How many of them are enabled.
    pub enabled: i64,
}

/// Counts of stored injections.
#[record]
pub struct PromptRuntimeInjectionSummary {
    pub session: PromptRuntimeInjectionScopeSummary,
    pub branch: PromptRuntimeInjectionScopeSummary,
}

#[record]
pub struct PromptRuntimeResolvedState {
    pub scope: PromptRuntimeScopeRef,
    pub mode: PromptRuntimeModeView,
    pub policy: PromptRuntimeResolvedPolicy,
    /// The session's layer; absent when it sets nothing.
    #[empty_is_absent]
    pub persistent_policy: Option<PromptRuntimePersistentPolicy>,
    pub persistent_policy_envelope: Option<Nullable<PromptRuntimePersistedPolicyEnvelope>>,
    /// The branch's layer; null when it sets nothing.
    pub branch_persistent_policy: Option<Nullable<PromptRuntimePersistentPolicy>>,
    pub branch_persistent_policy_envelope: Option<Nullable<PromptRuntimePersistedPolicyEnvelope>>,
    /// All four counts are 0 when an older server sends none.
    #[default({})]
    pub injections: PromptRuntimeInjectionSummary,
    pub assets: PromptRuntimeAssetsView,
    pub source_map: Option<PromptRuntimeSourceMap>,
    pub warnings: Vec<String>,
    pub diagnostics: Option<Vec<PromptRuntimeDiagnostic>>,
    /// Sentences on what this view cannot tell.
    pub limitations: Option<Vec<String>>,
}

/// What `promptRuntime.getSession` takes.
#[record]
pub struct PromptRuntimeGetSessionQuery {
    /// An empty string is not sent; the server's default is main.
    #[empty_is_absent]
    pub branch_id: Option<String>,
}

// ---- Stored injections: they take part in every prompt of the session, or of one branch

#[choice]
pub enum PromptRuntimePersistedInjectionScope {
    Session,
    Branch,
}

#[record]
pub struct PromptRuntimePersistedInjectionRecord {
    pub id: String,
    pub scope: PromptRuntimePersistedInjectionScope,
    #[literal("client_injection")]
    pub source_kind: String,
    pub title: String,
    pub content: String,
    /// A PromptRuntimeInjectionPlacement.
    pub placement: String,
    /// Null also when absent or empty on the wire.
    #[empty_is_absent]
    pub placement_params: Nullable<PromptRuntimeInjectionPlacementParams>,
    pub order: i64,
    pub enabled: bool,
    /// The only prompt mode it applies in; null for all.
    pub mode_scope: Nullable<PromptSnapshotMode>,
    /// Its lifetime; null for ever.
    pub ttl_ms: Nullable<i64>,
    pub created_by: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct PromptRuntimePersistedInjectionWriteInput {
    #[literal("client_injection")]
    pub source_kind: String,
    /// Not blank; at most 256 characters.
    pub title: String,
    /// Not blank; at most 8000 characters and 2000 tokens.
    pub content: String,
    /// A PromptRuntimeInjectionPlacement.
    pub placement: String,
    /// An object with no field set is sent as null.
    pub placement_params: Option<PromptRuntimeInjectionPlacementParamsPatch>,
    /// Within one placement the lower comes first; the server's default is 100.
    pub order: Option<i64>,
    /// The server's default is true.
    pub enabled: Option<bool>,
    pub mode_scope: Option<PromptSnapshotModePatch>,
    pub ttl_ms: Option<IntPatch>,
}

/// At least one field.
#[record]
pub struct PromptRuntimePersistedInjectionPatchInput {
    #[literal("client_injection")]
    pub source_kind: Option<String>,
    pub title: Option<String>,
    pub content: Option<String>,
    pub placement: Option<String>,
    /// Null clears; an object with no field set is sent as null.
    pub placement_params: Option<PromptRuntimeInjectionPlacementParamsPatch>,
    pub order: Option<i64>,
    pub enabled: Option<bool>,
    pub mode_scope: Option<PromptSnapshotModePatch>,
    pub ttl_ms: Option<IntPatch>,
}

// ---- Previewing the macros of one text

#[record]
pub struct PromptRuntimePreviewResult {
    /// With its macros expanded.
    pub text: String,
    pub scope: PromptRuntimeScopeRef,
    pub policy: PromptRuntimeResolvedPolicy,
    pub source_map: Option<PromptRuntimeSourceMap>,
    /// May be empty; other sections on the wire are dropped.
    #[default({})]
    pub runtime_trace: PromptRuntimePreviewTrace,
    pub memory: Option<PromptRuntimeMemoryTrace>,
    pub memory_injection: Option<PromptRuntimeMemoryInjectionResult>,
    pub diagnostics: Option<Vec<PromptRuntimeDiagnostic>>,
    pub limitations: Option<Vec<String>>,
}

/// What `promptRuntime.previewText` takes.
#[record(extends = PromptRuntimePersistentPolicy)]
pub struct PromptRuntimePreviewTextInput {
    /// Not empty.
    pub text: String,
    pub branch_id: Option<String>,
    /// Where a branch that does not exist yet would start.
    pub source_floor_id: Option<String>,
    /// Only reported in the trace, never put into the text.
    #[empty_is_absent]
    pub prompt_runtime_injections: Option<Vec<PromptRuntimeInjectionInput>>,
}

// ---- Governance: how firmly each source is kept when the budget is short

#[choice]
pub enum PromptRuntimeSourceGovernanceLevel {
    HardRequired,
    SoftRequired,
    BudgetPrunable,
}

#[choice]
pub enum PromptRuntimeGovernanceRetention {
    Fixed,
    SoftRequired,
    BudgetPrunable,
    Mixed,
}

#[choice]
pub enum PromptRuntimeGovernanceMismatchCode {
    DeclaredBudgetPrunableButEffectivelyFixed,
    DeclaredSoftRequiredButEffectivelyBudgetPrunable,
    UnregisteredGovernedSource,
    MixedEffectiveRetention,
}

#[record]
pub struct PromptRuntimeGovernanceEntry {
    pub source_kind: String,
    /// What the source is meant to get.
    pub declared_level: Nullable<PromptRuntimeSourceGovernanceLevel>,
    pub registered: bool,
    /// What it got in this prompt.
    pub effective_retention: PromptRuntimeGovernanceRetention,
    pub pinned: Nullable<bool>,
    pub prunable: Nullable<bool>,
    pub budget_groups: Vec<String>,
    pub section_names: Vec<String>,
    pub token_count: i64,
    pub retained_token_count: i64,
    pub pruned_token_count: i64,
}

#[record]
pub struct PromptRuntimeGovernanceMismatch {
    pub code: PromptRuntimeGovernanceMismatchCode,
    pub source_kind: String,
    pub declared_level: Nullable<PromptRuntimeSourceGovernanceLevel>,
    pub effective_retention: PromptRuntimeGovernanceRetention,
    pub budget_groups: Vec<String>,
    pub message: String,
}

#[record]
pub struct PromptRuntimeGovernanceView {
    pub entries: Vec<PromptRuntimeGovernanceEntry>,
    pub mismatches: Vec<PromptRuntimeGovernanceMismatch>,
    pub limitations: Vec<String>,
}

#[record]
pub struct PromptRuntimeSectionStat {
    pub section_name: String,
    pub token_count: i64,
}

// ---- Inspecting a whole turn before it is run

#[choice]
pub enum PromptRuntimePromptIntent {
    Normal,
    Continue,
    Impersonate,
    Swipe,
    Regenerate,
    Quiet,
}

#[choice]
pub enum PromptRuntimeTurnConfigToolMode {
    Inline,
    Standalone,
    Both,
}

#[choice]
pub enum PromptRuntimeTurnConfigVerifierFailStrategy {
    Warn,
    Block,
    Retry,
}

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

/// The server takes a turn's config in camelCase and reports it back in snake_case, hence two types with the
/// same fields. @tavern/sdk sends snake_case here, which the server's schema does not know; this contract
/// follows the server.
#[record(camel)]
pub struct PromptRuntimeInspectTurnConfigInput {
    pub enable_tools: Option<bool>,
    pub enable_director: Option<bool>,
    pub enable_verifier: Option<bool>,
    pub enable_memory_consolidation: Option<bool>,
    pub verifier_fail_strategy: Option<PromptRuntimeTurnConfigVerifierFailStrategy>,
    pub tool_mode: Option<PromptRuntimeTurnConfigToolMode>,
    /// 0 to 5.
    pub max_retries: Option<i64>,
}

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

#[record]
pub struct PromptRuntimeInspectResponseFormat {
    pub r#type: LlmResponseFormatType,
    pub json_schema: Option<JsonObject>,
}

/// In a request, null cancels the value that a profile or instance would give.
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

#[record]
pub struct PromptRuntimeInspectSessionStateSet {
    pub namespace: String,
    pub slot: String,
    pub value: Option<Json>,
}

#[record]
pub struct PromptRuntimeInspectSessionStateDelete {
    pub namespace: String,
    pub slot: String,
    #[literal(true)]
    pub delete: bool,
}

#[union]
pub enum PromptRuntimeInspectSessionStateWrite {
    Set(PromptRuntimeInspectSessionStateSet),
    Delete(PromptRuntimeInspectSessionStateDelete),
}

#[choice]
pub enum PromptRuntimeSessionStateWriteSummaryOperation {
    Set,
    Delete,
}

#[record]
pub struct PromptRuntimeSessionStateWriteSummary {
    pub namespace: String,
    pub slot: String,
    pub operation: PromptRuntimeSessionStateWriteSummaryOperation,
}

#[record]
pub struct PromptRuntimeSessionStateWritesSummary {
    pub total: i64,
    pub writes: Vec<PromptRuntimeSessionStateWriteSummary>,
}

#[record]
pub struct PromptRuntimeInspectPreparedTurnMessage {
    pub role: PromptRuntimeMessageRole,
    pub content: String,
}

#[record]
pub struct PromptRuntimeContributorRenderable {
    pub title: String,
    pub content: String,
}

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

#[record]
pub struct PromptRuntimeInspectPreparePhaseTraceEntry {
    pub phase: PromptRuntimePreparePhase,
    pub detail: Option<Nullable<JsonObject>>,
}

#[record]
pub struct PromptRuntimeInspectPreparedTurn {
    /// What the model would be sent.
    pub messages: Vec<PromptRuntimeInspectPreparedTurnMessage>,
    pub token_estimate: i64,
    /// Tokens.
    pub available_for_reply: i64,
    pub preprocessed_user_message: Nullable<String>,
    pub prompt_snapshot: Nullable<PromptSnapshotPreview>,
    /// Null also for a trace with no section.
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

#[record]
pub struct PromptRuntimeInspectInjectionTotals {
    pub requested_count: i64,
    pub applied_count: i64,
    pub rejected_count: i64,
    /// Of the applied ones.
    pub token_count: i64,
    pub budget_group: Nullable<String>,
}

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
    pub prompt_intent: Option<PromptRuntimePromptIntent>,
    #[empty_is_absent]
    pub config: Option<PromptRuntimeInspectTurnConfigInput>,
    #[empty_is_absent]
    pub generation_params: Option<PromptRuntimeInspectGenerationParams>,
    /// Summarised in the result, not applied.
    #[empty_is_absent]
    pub session_state_writes: Option<Vec<PromptRuntimeInspectSessionStateWrite>>,
    #[empty_is_absent]
    pub debug_options: Option<PromptLiveDebugOptions>,
    #[empty_is_absent]
    pub prompt_runtime_injections: Option<Vec<PromptRuntimeInjectionInput>>,
    /// Also give title and sourceChain of agent, debug and system injections.
    pub include_restricted_injection_content: Option<bool>,
}

// ---- Explaining and comparing committed floors, from what was stored at the commit

#[record]
pub struct PromptRuntimeHistoricalExplainFloor {
    pub id: String,
    pub session_id: String,
    pub floor_no: i64,
    pub branch_id: String,
    pub parent_floor_id: Nullable<String>,
    #[literal("committed")]
    pub state: String,
    pub prompt_snapshot_created_at: i64,
    pub committed_at: i64,
}

#[record]
pub struct PromptRuntimeHistoricalExplainUsage {
    pub prompt_tokens: i64,
    pub completion_tokens: i64,
    pub total_tokens: i64,
}

#[choice]
pub enum PromptRuntimeHistoricalExplainVerifierIssueSeverity {
    Warning,
    Error,
}

#[record]
pub struct PromptRuntimeHistoricalExplainVerifierIssue {
    pub description: String,
    pub severity: PromptRuntimeHistoricalExplainVerifierIssueSeverity,
}

#[record]
pub struct PromptRuntimeHistoricalExplainVerifier {
    pub status: String,
    /// Null also when absent on the wire.
    pub suggestion: Nullable<String>,
    /// Empty when null or absent on the wire.
    pub issues: Vec<PromptRuntimeHistoricalExplainVerifierIssue>,
}

#[record]
pub struct PromptRuntimeHistoricalExplainCommittedResult {
    pub output_page_id: String,
    pub assistant_message_id: String,
    pub generated_text: String,
    pub summaries: Vec<String>,
    pub usage: PromptRuntimeHistoricalExplainUsage,
    pub verifier: Option<Nullable<PromptRuntimeHistoricalExplainVerifier>>,
    pub committed_at: i64,
}

#[record]
pub struct PromptRuntimeHistoricalExplain {
    pub floor: PromptRuntimeHistoricalExplainFloor,
    pub scope: PromptRuntimeScopeRef,
    /// False for a floor committed before these facts were kept; the nullable fields are then null.
    pub snapshot_available: bool,
    pub assets: Nullable<PromptRuntimeAssetsView>,
    pub prompt_snapshot: PromptSnapshotPreview,
    pub resolved_policy: Nullable<PromptRuntimeResolvedPolicy>,
    /// Null also when absent on the wire.
    pub memory: Nullable<PromptRuntimeMemoryTrace>,
    pub governance: Nullable<PromptRuntimeGovernanceView>,
    pub source_map: Option<PromptRuntimeSourceMap>,
    pub trim_reasons: Nullable<Vec<PromptTrimReason>>,
    pub excluded_sources: Nullable<Vec<PromptSourceExclusionReason>>,
    pub section_stats: Nullable<Vec<PromptRuntimeSectionStat>>,
    pub diagnostics: Option<Vec<PromptRuntimeDiagnostic>>,
    pub limitations: Option<Vec<String>>,
    pub result: PromptRuntimeHistoricalExplainCommittedResult,
}

#[choice]
pub enum PromptRuntimeDiffEntryChangeType {
    Added,
    Removed,
    Changed,
}

#[record]
pub struct PromptRuntimeDiffEntry {
    /// In the server's spelling, such as policy.resolved_policy.delivery.no_assistant.
    pub path: String,
    pub change_type: PromptRuntimeDiffEntryChangeType,
    /// As sent: its keys stay snake_case.
    pub left: Option<Json>,
    pub right: Option<Json>,
}

#[record]
pub struct PromptRuntimeExplainDiffSide {
    pub floor_id: String,
    pub snapshot_available: bool,
}

#[record]
pub struct PromptRuntimeExplainDiff {
    pub left: PromptRuntimeExplainDiffSide,
    pub right: PromptRuntimeExplainDiffSide,
    pub scope_changes: Vec<PromptRuntimeDiffEntry>,
    pub policy_changes: Vec<PromptRuntimeDiffEntry>,
    pub asset_changes: Vec<PromptRuntimeDiffEntry>,
    pub diagnostics_changes: Vec<PromptRuntimeDiffEntry>,
    pub trim_changes: Vec<PromptRuntimeDiffEntry>,
    pub exclusion_changes: Vec<PromptRuntimeDiffEntry>,
    pub governance_changes: Vec<PromptRuntimeDiffEntry>,
    /// Says so when a side has no snapshot.
    pub limitations: Vec<String>,
}

/// What `promptRuntime.compare` takes.
#[record(on_write = nest_floor_ids)]
pub struct PromptRuntimeCompareInput {
    pub left_floor_id: String,
    pub right_floor_id: String,
}

// ---- What this server can do

/// Values, so sourceSelection is camelCase on the wire too.
#[choice]
pub enum PromptRuntimeGovernedPolicyField {
    Structure,
    Delivery,
    Budget,
    #[wire("sourceSelection")]
    SourceSelection,
    Visibility,
}

#[choice]
pub enum PromptRuntimeStreamPromptDebugPayloadMode {
    DoneOnly,
    Unsupported,
}

#[choice]
pub enum PromptRuntimeMacroDiagnosticsSurface {
    UnifiedObservability,
}

#[choice]
pub enum PromptRuntimeCapabilityModeAgenticScope {
    None,
    Limited,
    Primary,
}

#[record]
pub struct PromptRuntimeCapabilityMode {
    pub name: PromptSnapshotMode,
    pub description: String,
    /// How far agent features reach into the mode.
    pub agentic_scope: PromptRuntimeCapabilityModeAgenticScope,
}

#[record]
pub struct PromptRuntimeStructureCapabilities {
    pub modes: Vec<PromptRuntimeStructureMode>,
    pub defaults: PromptRuntimeResolvedStructurePolicy,
}

#[record]
pub struct PromptRuntimeDeliveryCapabilities {
    pub defaults: PromptRuntimeResolvedDeliveryPolicy,
}

#[record]
pub struct PromptRuntimeBudgetCapabilities {
    pub defaults: PromptRuntimeResolvedBudgetPolicy,
    pub request_override_supported: bool,
    pub persistent_patch_supported: bool,
    pub supported_fields: Vec<String>,
    pub trim_reason_codes: Vec<PromptTrimReasonCode>,
}

#[choice]
pub enum PromptRuntimeSourceSelectionCapabilitiesSupportedSources {
    History,
    Memory,
    Worldbook,
    Examples,
}

#[record]
pub struct PromptRuntimeSourceSelectionCapabilities {
    pub defaults: PromptRuntimeResolvedSourceSelectionPolicy,
    pub request_override_supported: bool,
    pub persistent_patch_supported: bool,
    pub supported_sources: Vec<PromptRuntimeSourceSelectionCapabilitiesSupportedSources>,
    pub history_modes: Vec<PromptRuntimeHistoryMode>,
    pub exclusion_reason_codes: Vec<PromptSourceExclusionReasonCode>,
}

/// How a stored policy is patched.
#[record(base)]
pub struct PromptRuntimeSessionGovernanceCapabilities {
    pub envelope_metadata: bool,
    pub null_clears_field: bool,
    #[literal("deep_merge")]
    pub object_patch: String,
    pub supported_fields: Vec<PromptRuntimeGovernedPolicyField>,
}

#[record(extends = PromptRuntimeSessionGovernanceCapabilities)]
pub struct PromptRuntimeBranchGovernanceCapabilities {
    /// Only a branch that exists can have a policy.
    pub materialized_branches_only: bool,
}

#[record]
pub struct PromptRuntimeGovernanceCapabilities {
    pub session: PromptRuntimeSessionGovernanceCapabilities,
    pub branch: PromptRuntimeBranchGovernanceCapabilities,
}

#[record]
pub struct PromptRuntimeCompareCapabilities {
    pub enabled: bool,
    pub committed_floors_only: bool,
    pub mixed_preview_supported: bool,
    pub limitations_instead_of_recompute: bool,
}

/// debugOptions on real turns.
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

#[record]
pub struct PromptRuntimeDryRunCapabilities {
    pub enabled: bool,
    pub returns_assembly: bool,
    pub returns_runtime_trace: bool,
    pub supports_visibility: bool,
    pub include_worldbook_matches: bool,
}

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

#[choice]
pub enum PromptRuntimePreviewCapabilitiesTraceSubset {
    Macro,
    SourceSelection,
    Visibility,
    HistoryNormalization,
}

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

#[record]
pub struct PromptRuntimeStreamCapabilities {
    pub enabled: bool,
    /// done_only: snapshot and trace come with the done event.
    pub prompt_debug_payload: PromptRuntimeStreamPromptDebugPayloadMode,
    pub new_sse_event_family: bool,
}

#[record]
pub struct PromptRuntimeObservabilityCapabilities {
    pub live: PromptRuntimeLiveCapabilities,
    pub dry_run: PromptRuntimeDryRunCapabilities,
    pub inspect: PromptRuntimeInspectCapabilities,
    pub preview: PromptRuntimePreviewCapabilities,
    pub explain: PromptRuntimeExplainCapabilities,
    pub stream: PromptRuntimeStreamCapabilities,
}

#[record]
pub struct PromptRuntimeMacroCapabilities {
    pub built_in_read_only_values_persistable: bool,
    /// St: SillyTavern.
    pub st_compatibility_snapshots_persistable: bool,
    pub run_kind_persistable: bool,
    pub diagnostics_surface: PromptRuntimeMacroDiagnosticsSurface,
    pub dedicated_macros_route: bool,
    pub recent_message_respects_visibility: bool,
}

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

fn nest_floor_ids(body: &mut Fields<'_>) -> Result<(), Mismatch> {
    for (side, key) in [("left", "left_floor_id"), ("right", "right_floor_id")] {
        let id = body.get(key).map_or(&b"null"[..], |id| id.0);
        body.set(side, [br#"{"floor_id":"#, id, b"}"].concat());
        body.remove(key);
    }
    Ok(())
}
