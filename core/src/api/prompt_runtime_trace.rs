//! Prompt snapshots, runtime traces and request-scoped injections. Types only: chat, floor and prompt-runtime
//! operations use them. One reading rule holds for the whole file. The server often writes null for "nothing
//! here". Where a result field is declared `name?: T` without `| null`, a null on the wire gives an absent
//! field.

use tavern_kit_macros::{choice, record};

use super::*;

// ---- What a caller asks for

/// Sent as debug_options; left out altogether when no field is set.
#[record]
pub struct PromptLiveDebugOptions {
    /// Add promptSnapshot to the result.
    pub include_prompt_snapshot: Option<bool>,
    /// Add runtimeTrace to the result.
    pub include_runtime_trace: Option<bool>,
    /// Fill runtimeTrace.worldbook.matches; needs includeRuntimeTrace.
    pub include_worldbook_matches: Option<bool>,
}

/// The two optional debug parts of a generation result.
#[record]
pub struct PromptDebugPayload {
    pub prompt_snapshot: Option<PromptSnapshotPreview>,
    /// Absent when the server's trace has no section.
    #[empty_is_absent]
    pub runtime_trace: Option<PromptRuntimeTrace>,
}

// ---- The snapshot: which assets, at which versions, made a prompt

#[choice]
pub enum PromptSnapshotMode {
    CompatStrict,
    CompatPlus,
    Native,
}

#[choice]
pub enum PromptRuntimeMessageRole {
    System,
    User,
    Assistant,
}

#[choice]
pub enum PromptRuntimeWorldbookSourceKind {
    SessionWorldbook,
    CharacterBook,
}

/// An: author's note; em: example messages.
#[choice]
pub enum PromptRuntimeWorldbookPosition {
    Before,
    After,
    AnTop,
    AnBottom,
    EmTop,
    EmBottom,
    AtDepth,
    Outlet,
}

#[record]
pub struct PromptSnapshotWorldbookActivationSource {
    /// The book bound to the session, or the one embedded in the character card.
    pub kind: PromptRuntimeWorldbookSourceKind,
    pub worldbook_id: Nullable<String>,
    pub worldbook_name: String,
    /// Tells books apart when their entries share a uid.
    pub asset_scope_id: String,
}

#[record]
pub struct PromptSnapshotWorldbookInsertion {
    pub position: PromptRuntimeWorldbookPosition,
    /// For at_depth: messages back from the end of the chat.
    pub depth: Option<i64>,
    /// For outlet.
    pub outlet_name: Option<String>,
    pub role: Option<PromptRuntimeMessageRole>,
}

#[record]
pub struct PromptSnapshotWorldbookActivation {
    pub uid: i64,
    /// Identifies the entry across all books of the prompt.
    pub activation_key: String,
    pub source: PromptSnapshotWorldbookActivationSource,
    pub insertion: PromptSnapshotWorldbookInsertion,
}

#[record]
pub struct PromptSnapshotPreview {
    pub preset_id: Nullable<String>,
    pub preset_updated_at: Nullable<i64>,
    pub preset_version: Nullable<i64>,
    pub preset_version_id: Option<Nullable<String>>,
    pub preset_content_hash: Option<Nullable<String>>,
    pub worldbook_id: Nullable<String>,
    pub worldbook_updated_at: Nullable<i64>,
    pub worldbook_version: Nullable<i64>,
    pub worldbook_version_id: Option<Nullable<String>>,
    pub worldbook_content_hash: Option<Nullable<String>>,
    pub regex_profile_id: Nullable<String>,
    pub regex_profile_updated_at: Nullable<i64>,
    pub regex_profile_version: Nullable<i64>,
    pub regex_profile_version_id: Option<Nullable<String>>,
    pub regex_profile_content_hash: Option<Nullable<String>>,
    pub character_id: Option<Nullable<String>>,
    pub character_version_id: Option<Nullable<String>>,
    pub character_imported_format: Option<Nullable<String>>,
    pub character_content_hash: Option<Nullable<String>>,
    pub worldbook_activated_entry_uids: Vec<i64>,
    pub worldbook_activated_entries: Option<Vec<PromptSnapshotWorldbookActivation>>,
    /// Rules for the user's input.
    pub regex_pre_rule_names: Vec<String>,
    /// Rules for the model's output.
    pub regex_post_rule_names: Vec<String>,
    pub prompt_mode: PromptSnapshotMode,
    /// Hash over the set of assets used.
    pub asset_manifest_digest: Option<Nullable<String>>,
    /// Hash of the assembled messages.
    pub prompt_digest: String,
    pub token_estimate: i64,
}

// ---- Worldbook matches

#[choice]
pub enum PromptRuntimeWorldbookMatchSourceKind {
    Message,
    PersonaDescription,
    CharacterDescription,
    CharacterPersonality,
    CharacterDepthPrompt,
    Scenario,
    CreatorNotes,
    Injection,
    RecursionBuffer,
}

#[choice]
pub enum PromptRuntimeWorldbookFirstMatchMatchedKeyScope {
    Primary,
    Secondary,
}

#[choice]
pub enum PromptRuntimeWorldbookFirstMatchMatchedKeyType {
    Plain,
    Regex,
}

/// Where a key of the entry was first found.
#[record]
pub struct PromptRuntimeWorldbookFirstMatch {
    pub source_kind: PromptRuntimeWorldbookMatchSourceKind,
    /// For sourceKind message; 0 is the newest.
    pub message_index_from_latest: Option<i64>,
    /// For sourceKind injection.
    pub injection_index: Option<i64>,
    pub matched_key: String,
    pub matched_key_scope: PromptRuntimeWorldbookFirstMatchMatchedKeyScope,
    pub matched_key_type: PromptRuntimeWorldbookFirstMatchMatchedKeyType,
    pub char_start: i64,
    pub char_end: i64,
    pub excerpt: String,
}

#[choice]
pub enum PromptRuntimeWorldbookMatchActivationMode {
    Constant,
    Triggered,
}

#[record]
pub struct PromptRuntimeWorldbookMatchActivation {
    pub mode: PromptRuntimeWorldbookMatchActivationMode,
    /// 0 unless another entry's text set this one off.
    pub recursion_level: i64,
    /// Null for a constant entry.
    pub first_match: Nullable<PromptRuntimeWorldbookFirstMatch>,
}

#[record]
pub struct PromptRuntimeWorldbookMatchInsertion {
    pub position: PromptRuntimeWorldbookPosition,
    pub depth: Option<i64>,
    pub outlet_name: Option<String>,
    pub role: Option<PromptRuntimeMessageRole>,
}

#[record]
pub struct PromptRuntimeWorldbookMatchSource {
    pub kind: PromptRuntimeWorldbookSourceKind,
    pub worldbook_id: Nullable<String>,
    pub worldbook_name: String,
    pub asset_scope_id: Option<String>,
}

#[record(on_read = infer_asset_scope)]
pub struct PromptRuntimeWorldbookMatchDetail {
    pub uid: i64,
    pub activation_key: Option<String>,
    /// The match's own asset_scope_id, else source.asset_scope_id, else absent.
    pub asset_scope_id: Option<String>,
    pub comment: String,
    pub content_preview: String,
    pub order: i64,
    pub source: PromptRuntimeWorldbookMatchSource,
    pub insertion: PromptRuntimeWorldbookMatchInsertion,
    pub activation: PromptRuntimeWorldbookMatchActivation,
}

#[record]
pub struct PromptRuntimeWorldbookTrace {
    pub hit_count: i64,
    /// Only with includeWorldbookMatches.
    pub matches: Option<Vec<PromptRuntimeWorldbookMatchDetail>>,
}

// ---- Preset

#[choice]
pub enum PromptRuntimePresetTraceNamesBehaviorApplied {
    Off,
    Always,
}

/// How the SillyTavern preset was interpreted.
#[record]
pub struct PromptRuntimePresetTrace {
    /// The prompt_order list that was used.
    pub selected_prompt_order_character_id: Nullable<i64>,
    pub ignored_prompt_order_character_ids: Vec<i64>,
    pub unsupported_fields: Vec<String>,
    pub ignored_fields: Vec<String>,
    pub unresolved_markers: Vec<String>,
    pub warnings: Vec<String>,
    /// Entries left out because their trigger is another kind of run.
    pub trigger_filtered_entry_ids: Vec<String>,
    /// Entries placed inside the chat history.
    pub in_chat_inserted_entry_ids: Vec<String>,
    pub continue_nudge_applied: bool,
    pub continue_nudge_text: Nullable<String>,
    pub names_behavior_applied: Nullable<PromptRuntimePresetTraceNamesBehaviorApplied>,
}

// ---- Regex rules

#[choice]
pub enum PromptRuntimeRegexPhaseId {
    #[wire("persist.user_input")]
    PersistUserInput,
    #[wire("prompt.user_input")]
    PromptUserInput,
    #[wire("persist.ai_output")]
    PersistAiOutput,
    #[wire("prompt.world_info.reserved")]
    PromptWorldInfoReserved,
}

#[choice]
pub enum PromptRuntimeRegexPhaseStatus {
    Executed,
    Reserved,
}

#[choice]
pub enum PromptRuntimeRegexSkipReason {
    ChannelFiltered,
    DepthFiltered,
    InvalidRegex,
    NoMatch,
    ReservedNonExecutable,
}

#[choice]
pub enum PromptRuntimeRegexSubstitutionMode {
    BareVariableOnly,
}

#[record]
pub struct PromptRuntimeRegexSkippedRule {
    pub rule_name: String,
    pub reason: PromptRuntimeRegexSkipReason,
}

#[choice]
pub enum PromptRuntimeRegexPhaseTraceChannel {
    Persist,
    Prompt,
    Display,
    Edit,
}

#[record]
pub struct PromptRuntimeRegexPhaseTrace {
    pub phase_id: PromptRuntimeRegexPhaseId,
    /// SillyTavern's placement number.
    pub placement: i64,
    pub channel: Nullable<PromptRuntimeRegexPhaseTraceChannel>,
    /// Reserved: the rules are known but never run.
    pub status: PromptRuntimeRegexPhaseStatus,
    /// Whether the text came out different.
    pub changed: bool,
    pub depth: Nullable<i64>,
    pub input_text_hash: Nullable<String>,
    pub output_text_hash: Nullable<String>,
    pub candidate_rule_names: Vec<String>,
    pub matched_rule_names: Vec<String>,
    pub skipped_rules: Vec<PromptRuntimeRegexSkippedRule>,
}

#[record]
pub struct PromptRuntimeRegexTrace {
    pub user_input_rules: Vec<String>,
    pub ai_output_rules: Vec<String>,
    /// The user's message after the input rules.
    pub preprocessed_user_message: Nullable<String>,
    pub phases: Option<Vec<PromptRuntimeRegexPhaseTrace>>,
    pub reserved_placements: Option<Vec<i64>>,
    pub substitution_mode: Option<PromptRuntimeRegexSubstitutionMode>,
}

// ---- Token budget and source selection

#[choice]
pub enum PromptTrimReasonCode {
    BudgetExceeded,
    GroupLimitExceeded,
    ProviderConstraint,
    PolicyDisabled,
}

#[choice]
pub enum PromptRuntimeSourceKind {
    History,
    Summary,
    Memory,
    Worldbook,
    Examples,
    AuthorsNote,
}

#[choice]
pub enum PromptSourceExclusionReasonCode {
    DisabledByPolicy,
    BudgetTrimmed,
    ProviderConstraint,
    VisibilityFiltered,
    NotTriggered,
}

#[record]
pub struct PromptRuntimeBudgetGroupTrace {
    /// Such as history, worldbook, memory, injection.
    pub group: String,
    /// What stayed in the prompt.
    pub token_count: i64,
    /// Before trimming.
    pub estimated_token_count: Option<i64>,
    /// What the group was allowed.
    pub allocated_token_count: Option<i64>,
    pub pruned_token_count: Option<i64>,
}

#[record]
pub struct PromptTrimReason {
    pub group: String,
    pub reason: PromptTrimReasonCode,
    pub detail: Option<String>,
    pub pruned_token_count: Option<i64>,
}

#[record]
pub struct PromptRuntimeBudgetTrace {
    pub by_group: Vec<PromptRuntimeBudgetGroupTrace>,
    pub trim_reasons: Option<Vec<PromptTrimReason>>,
}

#[record]
pub struct PromptSourceExclusionReason {
    pub source: PromptRuntimeSourceKind,
    pub reason: PromptSourceExclusionReasonCode,
    pub detail: Option<String>,
}

#[record]
pub struct PromptRuntimeSourceSelectionTrace {
    pub excluded_sources: Vec<PromptSourceExclusionReason>,
}

// ---- Injections: titled text put at a named place in the prompt

#[choice]
pub enum PromptRuntimeInjectionPlacement {
    BeforeSystemPrompt,
    AfterSystemPrompt,
    BeforeCharacter,
    AfterCharacter,
    BeforePersona,
    AfterPersona,
    BeforeWorldbook,
    AfterWorldbook,
    BeforeMemory,
    AfterMemory,
    BeforeExamples,
    AfterExamples,
    BeforeHistory,
    AfterHistory,
    BeforeCurrentUserInput,
    AfterCurrentUserInput,
    BeforeOutputInstruction,
    BeforeAssistantPrefill,
    BeforeFloor,
    AfterFloor,
    BeforeFloorFromEnd,
    AfterFloorFromEnd,
    WorldbookDepth,
    WorldbookBefore,
    WorldbookAfter,
    WorldbookAuthorNoteTop,
    BeforeContributorBlock,
    AfterContributorBlock,
}

#[choice]
pub enum PromptRuntimeInjectionScope {
    Request,
    Session,
    Branch,
}

#[choice]
pub enum PromptRuntimeInjectionSourceKind {
    ClientInjection,
    AgentInjection,
    DebugInjection,
    SystemOverride,
}

/// Follows from the source kind, in the same order.
#[choice]
pub enum PromptRuntimeInjectionVisibility {
    Client,
    AgentPrivate,
    Debug,
    System,
}

#[choice]
pub enum PromptRuntimeInjectionBudgetStatus {
    WithinBudget,
    RejectedByItemLimit,
    RejectedByTotalLimit,
}

#[choice]
pub enum PromptRuntimeInjectionNotAppliedReason {
    PlacementNotAvailableInMode,
    UnknownPlacement,
    EmptyTitleOrContent,
    PromptSectionAbsent,
    Disabled,
    ModeScopeMismatch,
    Expired,
    ScopeQuotaExceeded,
    ContentLengthExceeded,
    ContentTokenLimitExceeded,
    TotalTokenLimitExceeded,
    MissingPlacementParams,
    InvalidPlacementParams,
    FloorNoOutOfHistoryWindow,
    FloorOffsetOutOfHistoryWindow,
}

#[choice]
pub enum PromptRuntimeInjectionAnchorKind {
    Section,
    FloorByNo,
    FloorFromEnd,
    WorldbookDepth,
    WorldbookEdge,
    WorldbookAuthorNoteTop,
    ContributorBlock,
}

/// Each is 0 or more.
#[record]
pub struct PromptRuntimeInjectionPlacementParams {
    pub floor_no: Option<i64>,
    /// 0 is the last floor of the history window.
    pub offset: Option<i64>,
    pub depth: Option<i64>,
}

/// One item of promptRuntimeInjections, good for one request; an empty list is not sent; at most 32 items.
#[record]
pub struct PromptRuntimeInjectionInput {
    /// The HTTP API accepts client_injection only.
    pub source_kind: PromptRuntimeInjectionSourceKind,
    /// At most 256 characters.
    pub title: String,
    /// At most 8000 characters and 2000 tokens; 4000 tokens for all applied items together.
    pub content: String,
    pub placement: PromptRuntimeInjectionPlacement,
    /// Left out when no field is set. The body schemas of respond, dry run, regenerate, retry and
    /// edit-and-regenerate do not list it, so do not count on it there: store the injection instead.
    #[empty_is_absent]
    pub placement_params: Option<PromptRuntimeInjectionPlacementParams>,
    /// Within one placement the lower comes first; the server's default is 100.
    pub order: Option<i64>,
    /// The HTTP API accepts request only.
    pub scope: Option<PromptRuntimeInjectionScope>,
}

#[choice]
pub enum PromptRuntimeInjectionAnchorEdge {
    Before,
    After,
}

/// The place that a placement came to mean.
#[record]
pub struct PromptRuntimeInjectionAnchor {
    pub kind: PromptRuntimeInjectionAnchorKind,
    /// Section.
    pub internal_key: Option<String>,
    /// floor_by_no.
    pub floor_no: Option<i64>,
    /// floor_from_end.
    pub offset: Option<i64>,
    /// worldbook_depth.
    pub depth: Option<i64>,
    /// floor_by_no, floor_from_end, worldbook_edge, contributor_block.
    pub edge: Option<PromptRuntimeInjectionAnchorEdge>,
    /// floor_by_no: that floor as a depth in the history.
    pub resolved_depth: Option<i64>,
}

/// Who made an injection that is not the client's.
#[record]
pub struct PromptRuntimeInjectionSourceChain {
    pub agent_type_id: Option<String>,
    pub agent_run_id: Option<String>,
    pub temporary_conversation_id: Option<String>,
    pub debug_session_tag: Option<String>,
}

/// What became of one injection.
#[record(on_read = drop_unrestricted)]
pub struct PromptRuntimeInjectionResult {
    pub request_index: i64,
    /// The stored record, for session and branch injections.
    pub injection_id: Option<String>,
    /// Likewise.
    pub enabled: Option<bool>,
    pub source_kind: String,
    pub visibility: PromptRuntimeInjectionVisibility,
    pub scope: PromptRuntimeInjectionScope,
    pub placement_requested: String,
    /// Absent when null or empty on the wire.
    #[empty_is_absent]
    pub placement_params_requested: Option<PromptRuntimeInjectionPlacementParams>,
    pub order_requested: i64,
    /// Null when restricted.
    pub title: Nullable<String>,
    pub content_length: i64,
    pub token_count: Option<i64>,
    pub budget_group: Option<String>,
    /// Absent when it was refused before the budget check.
    pub budget_status: Option<PromptRuntimeInjectionBudgetStatus>,
    pub applied: bool,
    pub not_applied_reason: Option<PromptRuntimeInjectionNotAppliedReason>,
    /// Such as history.before.
    pub placement_resolved: Option<String>,
    pub anchor_resolved: Option<PromptRuntimeInjectionAnchor>,
    /// Absent when null or empty on the wire.
    #[empty_is_absent]
    pub source_chain: Option<PromptRuntimeInjectionSourceChain>,
    /// True when the wire says true, otherwise absent (never false); true means that title and sourceChain
    /// were withheld.
    pub restricted: Option<bool>,
}

#[record]
pub struct PromptRuntimeInjectionTrace {
    pub items: Vec<PromptRuntimeInjectionResult>,
    pub requested_count: Option<i64>,
    pub applied_count: Option<i64>,
    pub rejected_count: Option<i64>,
    /// Of the applied items.
    pub token_count: Option<i64>,
    pub budget_group: Option<String>,
}

// ---- Message structure and delivery

#[choice]
pub enum PromptRuntimeStructureTraceAssistantRewriteStrategy {
    ToSystem,
    ToUserTranscript,
}

#[record]
pub struct PromptRuntimeStructureTrace {
    pub mode: PromptRuntimeStructureMode,
    pub merge_adjacent_same_role: bool,
    /// Assistant messages that were given another role.
    pub assistant_rewrite_count: i64,
    pub assistant_rewrite_strategy: Nullable<PromptRuntimeStructureTraceAssistantRewriteStrategy>,
    /// The prompt ended with an assistant message.
    pub tail_assistant_detected: bool,
    /// Flattened: the dialogue became one transcript.
    pub transcriptized: Option<bool>,
    pub transcript_message_count: Option<i64>,
    pub assistant_prefill_transcriptized: Option<bool>,
}

#[choice]
pub enum PromptRuntimeDeliveryDegradeReason {
    AssistantPrefillDisabled,
    AssistantPrefillUnsupported,
    RequireLastUser,
    NoAssistantOverride,
}

#[choice]
pub enum PromptRuntimeDeliveryTraceAssistantPrefillStrategy {
    ProviderNative,
    AssistantMessageFallback,
    TranscriptAppend,
    Unsupported,
    None,
}

/// The last adjustments before the messages go to the provider.
#[record]
pub struct PromptRuntimeDeliveryTrace {
    /// A prefill is text that the reply must begin with.
    pub assistant_prefill_requested: bool,
    pub assistant_prefill_applied: bool,
    pub assistant_prefill_strategy: Nullable<PromptRuntimeDeliveryTraceAssistantPrefillStrategy>,
    pub allow_assistant_prefill: bool,
    pub require_last_user: bool,
    pub no_assistant: bool,
    pub last_message_role: Nullable<PromptRuntimeMessageRole>,
    pub ends_with_user: bool,
    /// Something that was asked for had to be dropped.
    pub degraded: bool,
    pub degrade_reasons: Vec<PromptRuntimeDeliveryDegradeReason>,
}

// ---- Memory

#[choice]
pub enum PromptRuntimeMemoryRuntimeMode {
    Disabled,
    LegacySync,
    AsyncPrimary,
}

#[choice]
pub enum PromptRuntimeMemoryStrategy {
    None,
    SingleSummary,
    DualSummary,
    DirectItems,
}

#[choice]
pub enum PromptRuntimeMemorySelectedItemScope {
    Global,
    Chat,
    Branch,
    Floor,
}

#[choice]
pub enum PromptRuntimeMemorySelectedItemKind {
    Fact,
    MicroSummary,
    MacroSummary,
    Summary,
    OpenLoop,
}

#[choice]
pub enum PromptRuntimeMemorySelectedItemSource {
    Store,
    Summary,
    OpenLoop,
    Fallback,
}

#[choice]
pub enum PromptRuntimeMemoryScopeResolutionMode {
    BranchAware,
    ExplicitScope,
    Fallback,
    StrictEmpty,
    ResolverError,
    LegacyDirect,
}

#[choice]
pub enum PromptRuntimeMemoryProposalStatus {
    NotRequested,
    SkippedByRequest,
    Proposed,
    Promoted,
    Rejected,
    Superseded,
}

#[choice]
pub enum PromptRuntimeMemoryPromotionStatus {
    NotRequested,
    Promoted,
    Rejected,
    Superseded,
}

#[record]
pub struct PromptRuntimeMemorySelectedItemTrace {
    pub memory_id: String,
    pub scope: PromptRuntimeMemorySelectedItemScope,
    pub scope_id: String,
    pub branch_id: Option<Nullable<String>>,
    pub kind: PromptRuntimeMemorySelectedItemKind,
    pub source: Option<PromptRuntimeMemorySelectedItemSource>,
    pub score: Option<Nullable<f64>>,
    pub token_count: Option<Nullable<i64>>,
    pub selected_reason: Option<Nullable<String>>,
}

/// All in tokens.
#[record]
pub struct PromptRuntimeMemoryTokenStats {
    pub budget: Option<Nullable<i64>>,
    pub used: i64,
    pub micro_summary: i64,
    pub macro_summary: i64,
    pub direct_items: i64,
}

/// Which memory scopes were searched.
#[record]
pub struct PromptRuntimeMemoryScopeResolutionTrace {
    pub mode: PromptRuntimeMemoryScopeResolutionMode,
    pub strict: Option<bool>,
    pub requested_scopes: Vec<PromptRuntimeMemorySelectedItemScope>,
    pub resolved_scopes: Vec<PromptRuntimeMemorySelectedItemScope>,
    pub requested_branch_id: Option<Nullable<String>>,
    pub resolved_branch_id: Option<Nullable<String>>,
    pub fallback_reason: Option<Nullable<String>>,
}

#[record]
pub struct PromptRuntimeMemoryTrace {
    pub summary_injected: bool,
    pub runtime_mode: Option<PromptRuntimeMemoryRuntimeMode>,
    /// The turn asked for memory to be written.
    pub requested_write: Option<bool>,
    /// And the server's settings allow it.
    pub effective_write: Option<bool>,
    pub strategy: Option<PromptRuntimeMemoryStrategy>,
    pub summary_text: Option<String>,
    pub summary_text_hash: Option<Nullable<String>>,
    pub selected_items: Option<Vec<PromptRuntimeMemorySelectedItemTrace>>,
    pub token_stats: Option<PromptRuntimeMemoryTokenStats>,
    pub scope_resolution: Option<PromptRuntimeMemoryScopeResolutionTrace>,
    /// The output page that proposed new memories.
    pub page_id: Option<String>,
    pub proposal_batch_id: Option<String>,
    pub proposal_status: Option<PromptRuntimeMemoryProposalStatus>,
    pub promotion_status: Option<PromptRuntimeMemoryPromotionStatus>,
}

#[choice]
pub enum PromptRuntimeMemoryInjectionScope {
    Global,
    Chat,
    Branch,
    Floor,
}

#[choice]
pub enum PromptRuntimeMemoryInjectionType {
    Fact,
    Summary,
    OpenLoop,
}

#[choice]
pub enum PromptRuntimeMemoryInjectionStatus {
    Active,
    Deprecated,
}

#[choice]
pub enum PromptRuntimeMemoryInjectionSummaryTier {
    Micro,
    Macro,
}

#[choice]
pub enum PromptRuntimeMemoryInjectionScopeResolutionMode {
    VisibleRefs,
    ExplicitScope,
    DirectScopeFallback,
    StrictEmpty,
    ResolverError,
}

#[record]
pub struct PromptRuntimeMemoryInjectionScopeRef {
    pub scope: PromptRuntimeMemoryInjectionScope,
    /// camelCase on the wire, as the server documents; scope_id is read when it is missing.
    #[wire("scopeId")]
    pub scope_id: String,
}

#[record]
pub struct PromptRuntimeMemoryInjectionError {
    pub name: String,
    pub message: String,
}

/// In @tavern/sdk this name includes null.
#[record]
pub struct PromptRuntimeMemoryInjectionScopeResolution {
    pub mode: PromptRuntimeMemoryInjectionScopeResolutionMode,
    pub strict: bool,
    pub scope_refs: Option<Vec<PromptRuntimeMemoryInjectionScopeRef>>,
    pub explicit_scope: Option<PromptRuntimeMemoryInjectionScopeRef>,
    pub fallback_scope_id: Option<String>,
    pub error: Option<PromptRuntimeMemoryInjectionError>,
}

#[record]
pub struct PromptRuntimeMemoryInjectionItem {
    pub id: String,
    pub scope: PromptRuntimeMemoryInjectionScope,
    pub scope_id: String,
    pub r#type: PromptRuntimeMemoryInjectionType,
    pub summary_tier: Nullable<PromptRuntimeMemoryInjectionSummaryTier>,
    pub content: String,
    pub fact_key: Nullable<String>,
    pub importance: f64,
    pub confidence: f64,
    pub source_floor_id: Nullable<String>,
    pub source_message_id: Nullable<String>,
    pub status: PromptRuntimeMemoryInjectionStatus,
    pub token_count_estimate: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// The memories chosen for a prompt, in full.
#[record]
pub struct PromptRuntimeMemoryInjectionResult {
    pub items: Vec<PromptRuntimeMemoryInjectionItem>,
    /// As it appears in the prompt.
    pub formatted_text: String,
    pub token_count: i64,
    pub scope_resolution: Nullable<PromptRuntimeMemoryInjectionScopeResolution>,
}

// ---- Macros

#[record]
pub struct PromptRuntimeMacroWarning {
    pub code: String,
    pub message: String,
    pub macro_name: Option<String>,
    pub raw_text: Option<String>,
}

#[choice]
pub enum PromptRuntimeMacroMutationPreviewKind {
    Set,
    Delete,
}

#[choice]
pub enum PromptRuntimeMacroMutationPreviewScope {
    Branch,
    Global,
}

/// A variable write that a macro would make.
#[record(base)]
pub struct PromptRuntimeMacroMutationPreview {
    pub kind: PromptRuntimeMacroMutationPreviewKind,
    pub scope: PromptRuntimeMacroMutationPreviewScope,
    pub key: String,
    /// An object comes as JSON text.
    pub value: Option<String>,
}

/// A write that waits for the floor's commit.
#[record(extends = PromptRuntimeMacroMutationPreview)]
pub struct PromptRuntimeMacroStagedMutation {
    pub source_macro: String,
}

#[record]
pub struct PromptRuntimeMacroTraceEntry {
    pub macro_name: String,
    pub raw_text: String,
    pub resolved_text: String,
    pub phase: Option<String>,
    pub source_kind: Option<String>,
    /// Which arm of an if block was taken.
    pub selected_branch: Option<String>,
}

#[record]
pub struct PromptRuntimeMacroTrace {
    pub warnings: Vec<PromptRuntimeMacroWarning>,
    pub used_names: Vec<String>,
    pub mutation_preview: Vec<PromptRuntimeMacroMutationPreview>,
    pub staged_mutations: Vec<PromptRuntimeMacroStagedMutation>,
    pub traces: Vec<PromptRuntimeMacroTraceEntry>,
}

// ---- History

/// Both ends included.
#[record]
pub struct PromptRuntimeVisibilityRange {
    pub start_floor_no: i64,
    pub end_floor_no: i64,
}

#[record]
pub struct PromptRuntimeVisibilityTrace {
    /// Floors kept out of the history.
    pub filtered_floor_nos: Vec<i64>,
    pub hidden_floor_ranges: Option<Vec<PromptRuntimeVisibilityRange>>,
}

#[record]
pub struct PromptRuntimeHistoryNormalizationViolation {
    #[literal("adjacent_assistant_floors")]
    pub code: String,
    pub message: String,
    pub source_floor_ids: Vec<String>,
    pub source_message_ids: Vec<String>,
}

/// User messages in a row that count as one turn.
#[record]
pub struct PromptRuntimeMergedUserGroupSummary {
    #[literal("user")]
    pub effective_role: String,
    pub source_floor_ids: Vec<String>,
    pub source_message_ids: Vec<String>,
    pub includes_current_input: bool,
}

#[record]
pub struct PromptRuntimeHistoryNormalizationTrace {
    pub raw_entry_count: i64,
    /// After merging.
    pub effective_turn_count: i64,
    /// After the history window.
    pub selected_turn_count: i64,
    /// User floors at the end that have no reply yet.
    pub trailing_user_source_floor_ids: Vec<String>,
    pub merged_user_groups: Vec<PromptRuntimeMergedUserGroupSummary>,
    pub violations: Vec<PromptRuntimeHistoryNormalizationViolation>,
}

// ---- Where each generation parameter came from

/// Values, so camelCase on the wire too; the server also sends the last five, which the types of @tavern/sdk
/// omit.
#[choice]
pub enum PromptRuntimeGenerationParamName {
    #[wire("maxContextTokens")]
    MaxContextTokens,
    #[wire("maxOutputTokens")]
    MaxOutputTokens,
    Temperature,
    #[wire("topP")]
    TopP,
    #[wire("topK")]
    TopK,
    #[wire("frequencyPenalty")]
    FrequencyPenalty,
    #[wire("presencePenalty")]
    PresencePenalty,
    #[wire("stopSequences")]
    StopSequences,
    Stream,
    #[wire("timeoutMs")]
    TimeoutMs,
    #[wire("maxRetries")]
    MaxRetries,
    #[wire("reasoningEffort")]
    ReasoningEffort,
    Seed,
    #[wire("repetitionPenalty")]
    RepetitionPenalty,
    #[wire("minP")]
    MinP,
    #[wire("logitBias")]
    LogitBias,
    #[wire("responseFormat")]
    ResponseFormat,
}

/// Cancelled: a layer set it to null; filtered (omitted by the types of @tavern/sdk): the model does not
/// support it.
#[choice]
pub enum PromptRuntimeGenerationParamFinalState {
    Sent,
    Absent,
    Cancelled,
    Filtered,
}

#[choice]
pub enum PromptRuntimeGenerationParamOrigin {
    Profile,
    Instance,
    Request,
    Default,
    Absent,
}

#[choice]
pub enum PromptRuntimeGenerationParamLayer {
    Profile,
    Instance,
    Request,
}

#[choice]
pub enum PromptRuntimeGenerationParamResolutionValueFrom {
    Profile,
    Instance,
    Request,
    Default,
}

#[record]
pub struct PromptRuntimeGenerationParamResolution {
    pub name: PromptRuntimeGenerationParamName,
    pub final_state: PromptRuntimeGenerationParamFinalState,
    /// The layer that decided the final state.
    pub origin: PromptRuntimeGenerationParamOrigin,
    /// A layer, not a time.
    pub cancelled_at: Option<PromptRuntimeGenerationParamLayer>,
    pub value_from: Option<PromptRuntimeGenerationParamResolutionValueFrom>,
    /// With finalState filtered, such as field_not_supported_by_provider.
    pub filter_reason: Option<String>,
}

// ---- How tool calls travel between server and model

#[choice]
pub enum PromptRuntimeToolTransportKind {
    NativeFunctionCall,
    TextProtocol,
    None,
}

#[choice]
pub enum PromptRuntimeToolTransportReasonCode {
    ExplicitOverride,
    OverrideRejectedByMode,
    ModeDisallowsTransport,
    ToolsDisabled,
    InstanceNotSupportsFunctionCall,
    DefaultNativeFunctionCall,
}

#[choice]
pub enum PromptRuntimeToolTransportDiagnosticReason {
    ToolNotRegistered,
    JsonParseFailed,
    MissingArgsField,
    MissingCallId,
    MissingToolName,
    DuplicateCallId,
    MalformedBlock,
    MalformedAttributes,
    InvalidToolName,
}

#[record]
pub struct PromptRuntimeToolTransportSelection {
    pub transport: PromptRuntimeToolTransportKind,
    pub reason_code: PromptRuntimeToolTransportReasonCode,
    pub reason_detail: Option<String>,
}

/// A tool-call block in the model's text that was refused.
#[record]
pub struct PromptRuntimeToolTransportDiagnostic {
    pub call_id: Nullable<String>,
    pub tool_name: Nullable<String>,
    pub reason: PromptRuntimeToolTransportDiagnosticReason,
    pub excerpt: String,
}

#[choice]
pub enum PromptRuntimeToolTransportToolListPlacementMode {
    StrictFixed,
    ContributorChain,
}

/// Text protocol: the list of tools written into the prompt.
#[record]
pub struct PromptRuntimeToolTransportToolList {
    pub injected: bool,
    pub contributor_id: Option<String>,
    pub placement_mode: Option<PromptRuntimeToolTransportToolListPlacementMode>,
    pub tool_count: i64,
    pub token_count: Option<i64>,
    pub budget_group: Option<String>,
}

/// Text protocol: the tool-call blocks found in the reply.
#[record]
pub struct PromptRuntimeToolTransportParsing {
    pub block_count: i64,
    pub accepted_count: i64,
    pub rejected_count: i64,
    pub diagnostics: Vec<PromptRuntimeToolTransportDiagnostic>,
    /// The keys are diagnostic reasons.
    pub diagnostics_by_reason: Option<HashMap<String, i64>>,
}

/// Text protocol: tool results written back as text.
#[record]
pub struct PromptRuntimeToolTransportToolResult {
    pub written_back: bool,
    pub block_count: i64,
    pub token_count: i64,
    pub budget_group: String,
}

#[record]
pub struct PromptRuntimeToolTransportTrace {
    pub selection: PromptRuntimeToolTransportSelection,
    pub tool_list: Option<PromptRuntimeToolTransportToolList>,
    pub tool_choice_applied: Option<bool>,
    pub streaming_tool_call_unsupported: Option<bool>,
    pub parsing: Option<PromptRuntimeToolTransportParsing>,
    pub tool_result: Option<PromptRuntimeToolTransportToolResult>,
}

// ---- The trace

/// The sections that promptRuntime.previewText can give.
#[record(base)]
pub struct PromptRuntimePreviewTrace {
    pub r#macro: Option<PromptRuntimeMacroTrace>,
    pub source_selection: Option<PromptRuntimeSourceSelectionTrace>,
    pub visibility: Option<PromptRuntimeVisibilityTrace>,
    pub history_normalization: Option<PromptRuntimeHistoryNormalizationTrace>,
    /// Absent when the list is empty.
    #[empty_is_absent]
    pub generation_params_resolution: Option<Vec<PromptRuntimeGenerationParamResolution>>,
    pub tool_transport: Option<PromptRuntimeToolTransportTrace>,
    pub injection: Option<PromptRuntimeInjectionTrace>,
}

/// Each step of assembling one prompt; a trace with no section reads as no trace.
#[record(extends = PromptRuntimePreviewTrace)]
pub struct PromptRuntimeTrace {
    pub preset: Option<PromptRuntimePresetTrace>,
    pub worldbook: Option<PromptRuntimeWorldbookTrace>,
    pub regex: Option<PromptRuntimeRegexTrace>,
    pub budgets: Option<PromptRuntimeBudgetTrace>,
    pub structure: Option<PromptRuntimeStructureTrace>,
    pub memory: Option<PromptRuntimeMemoryTrace>,
    pub delivery: Option<PromptRuntimeDeliveryTrace>,
}

fn infer_asset_scope(found: &mut Fields<'_>) -> Result<(), Mismatch> {
    found.fall_back("assetScopeId", &["source.assetScopeId", "source.asset_scope_id"]);
    Ok(())
}

fn drop_unrestricted(injection: &mut Fields<'_>) -> Result<(), Mismatch> {
    injection.keep_only_if_true("restricted");
    Ok(())
}
