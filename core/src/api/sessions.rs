//! Sessions: a chat with its bindings, its turns and its branches. A floor is one turn. It holds pages (the
//! user's input, and each version of the reply), and a page holds messages. A branch is a line of floors;
//! every session has the branch "main". Where a result field is declared `name?: T` without `| null`, a null
//! on the wire gives an absent field. An unknown session, or one that the caller may not see, is 404
//! not_found everywhere. A project member whose role may not write gets 403 project_access_denied.

use tavern_kit_macros::{alias, choice, record, resource, union};

use super::*;

#[resource("sessions")]
impl SessionsResource {
    /// With no options the body is {}. If the character has a greeting, floor 0 is made with one page for
    /// each greeting, the first of them active.
    ///
    /// 400 validation_error, character_version_mismatch, invalid_character_snapshot, invalid_user_snapshot;
    /// 404 character_not_found, user_not_found; 409 user_not_active.
    ///
    /// @tavern/sdk types the result as SessionRecord | null: it does not look at the status, and gives null
    /// for an error answer.
    #[post("/sessions")]
    pub fn create(#[body] options: SessionsCreateInput) -> SessionRecord;

    /// The answer also has the usual list meta, which the result leaves out. Temporary conversations are not
    /// listed.
    ///
    /// @tavern/sdk does not look at the status, and gives `[]` for an error answer.
    #[get("/sessions")]
    pub fn list(#[query] options: SessionsListQuery) -> Vec<SessionRecord>;

    #[get("/sessions/{session_id}")]
    pub fn get_detail(session_id: &str) -> SessionDetail;

    /// At least one field is needed, and a session cannot be moved to another project. A new user binding is
    /// also written to the existing floors; a new character binding is not.
    ///
    /// The errors of create, and 404 preset_not_found, regex_profile_not_found, worldbook_not_found,
    /// asset_version_not_found.
    ///
    /// For an error answer @tavern/sdk throws a plain Error without the status or code.
    #[patch("/sessions/{session_id}")]
    pub fn update(session_id: &str, #[body] options: SessionWriteFields) -> SessionRecord;

    /// Result: when the answer has no such field: whether the status is 200.
    ///
    /// Deletes for good, with all floors, pages and messages. 409 active_run_in_progress while a turn is
    /// running.
    #[delete("/sessions/{session_id}", at = "data.deleted")]
    pub fn remove(session_id: &str) -> bool;

    /// Renews the session's copy of the character card from the card's newest version.
    #[post("/sessions/{session_id}/character/sync")]
    pub fn sync_character(session_id: &str, #[body] options: SessionsSyncCharacterInput) -> SessionDetail;

    #[patch("/sessions/batch/status")]
    pub fn batch_update_status(
        #[body] options: SessionsBatchUpdateStatusInput,
    ) -> SessionsBatchUpdateStatusResult;

    #[post("/sessions/batch/delete")]
    pub fn batch_delete(#[body] options: SessionsBatchDeleteInput) -> SessionsBatchDeleteResult;

    /// Adds a floor with the user's message and waits for the reply. Not idempotent, and the turn goes on and
    /// commits even if the caller hangs up.
    ///
    /// One turn at a time for each session and branch: a second is 409 generation_conflict, or waits if the
    /// server is set to queue.
    ///
    /// 400 validation_error, invalid_message_scope; 404 not_found, session_state_namespace_not_registered;
    /// 499 generation_cancelled; 504 generation_timeout (after 60 s by default).
    ///
    /// 409 session_archived, commit_conflict, generation_target_stale, branch_local_snapshot_missing,
    /// session_state_public_write_forbidden, session_state_payload_too_large, and session_state_ followed by
    /// namespace_ or account_ and item_limit_exceeded or byte_limit_exceeded.
    ///
    /// 503 feature_unavailable (sessionStateWrites while the server's client data is off), commit_busy,
    /// generation_queue_timeout; 500 orchestration_failed, turn_commit_failed, session_state_stage_failed.
    ///
    /// Further codes: source_floor_not_found, invalid_tool_mode, tool_replay_blocked, tool_catalog_conflict,
    /// profile_not_found, profile_disabled, instance_slot_disabled_required.
    ///
    /// A successful answer without floor_id or floor_no is a TavernApiError with status 500 and no code.
    #[post("/sessions/{session_id}/respond", generates)]
    pub fn respond(session_id: &str, #[body] options: SessionRespondFields) -> RespondResult;

    /// Sends accept: text/event-stream. The options also take the callbacks listed at the end of stream.api.
    ///
    /// 404 not_found ("Stream endpoint is disabled") unless the server runs with ENABLE_SSE_CHAT=true, which
    /// is not its default.
    ///
    /// Once the stream has begun, the errors of respond arrive as an error event under status 200.
    ///
    /// @tavern/sdk accepts onReasoning here but does not pass it on; this route sends neither reasoning nor
    /// step_narration today.
    #[post("/sessions/{session_id}/respond/stream")]
    pub fn respond_stream(
        session_id: &str,
        #[body] options: SessionRespondFields,
    ) -> RespondStream<RespondResult>;

    /// Answers the last user message of main again, in a new floor with the same number. The old floor is
    /// kept as superseded: it leaves the timeline but can be read by id. If generation fails, the old floor
    /// comes back.
    ///
    /// 409 tool_replay_confirmation_required, session_state_replay_confirmation_required or
    /// replay_confirmation_required: error.details lists blocking_executions and
    /// blocking_session_state_mutations; call again with their ids confirmed.
    ///
    /// tool_replay_blocked and session_state_replay_blocked cannot be confirmed away. The other errors are
    /// those of respond.
    #[post("/sessions/{session_id}/regenerate", generates)]
    pub fn regenerate(session_id: &str, #[body] options: SessionsRegenerateInput) -> SessionRegenerateResult;

    /// Calls no model and writes nothing. 404 not_found ("Dry-run endpoint is disabled") unless the server
    /// runs with ENABLE_PROMPT_DRY_RUN=true, which is not its default.
    #[post("/sessions/{session_id}/respond/dry-run")]
    pub fn respond_dry_run(
        session_id: &str,
        #[body] options: SessionsRespondDryRunInput,
    ) -> RespondDryRunResult;

    /// Of the running turns on all branches, the one that moved last. A run that has been silent for longer
    /// than the generation timeout is closed first and not reported.
    #[get("/sessions/{session_id}/active-run")]
    pub fn get_active_run(session_id: &str) -> SessionActiveRunRecord;

    /// The branch's committed floors, oldest first, without superseded floors and hidden messages. A branch
    /// with more floors than limit is cut off at its NEWEST end.
    ///
    /// The answer also has the usual list meta beside data, which the result leaves out. The reference says
    /// that pages includes inactive versions; the route selects only active ones.
    ///
    /// @tavern/sdk does not look at the status, and gives an empty timeline for an error answer.
    #[get("/sessions/{session_id}/timeline")]
    pub fn timeline(session_id: &str, #[query] options: SessionsTimelineQuery) -> SessionTimeline;

    /// Main is listed even before it has a floor. The answer also has the usual list meta, which the result
    /// leaves out.
    #[get("/sessions/{session_id}/branches")]
    pub fn list_branches(
        session_id: &str,
        #[query] options: SessionsListBranchesQuery,
    ) -> Vec<SessionBranchSummary>;

    /// 404 branch_not_found for the target, base_branch_not_found for the base.
    #[get("/sessions/{session_id}/branches/diff")]
    pub fn diff_branches(session_id: &str, #[query] options: SessionsDiffBranchesQuery) -> SessionBranchDiff;

    /// The floors after the target are marked superseded, not deleted.
    ///
    /// 404 floor_not_found; 409 branch_head_conflict (the last floor is another by now), session_busy,
    /// invalid_state, invalid_reset_target.
    #[post("/sessions/{session_id}/branches/{branch_id}/reset")]
    pub fn reset_branch(
        session_id: &str,
        branch_id: &str,
        #[body] options: SessionsResetBranchInput,
    ) -> SessionBranchResetResult;

    /// `branchId`: the source.
    ///
    /// Changes nothing. A merge that cannot be made is still 200, with strategy blocked and the reasons in
    /// conflicts.
    #[post("/sessions/{session_id}/branches/{branch_id}/merge/preview")]
    pub fn merge_preview(
        session_id: &str,
        branch_id: &str,
        #[body] options: SessionsMergePreviewInput,
    ) -> SessionBranchMergePreview;

    /// `branchId`: the source.
    ///
    /// Fast-forward only: the floors that only the source has are copied to the end of the target. 409
    /// branch_head_conflict, branch_merge_conflict.
    #[post("/sessions/{session_id}/branches/{branch_id}/merge")]
    pub fn merge(
        session_id: &str,
        branch_id: &str,
        #[body] options: SessionsMergeInput,
    ) -> SessionBranchMergeResult;

    #[get("/sessions/{session_id}/tool-permissions")]
    pub fn get_tool_permissions(session_id: &str) -> SessionToolPermissions;

    /// Replaces all the permissions.
    #[put("/sessions/{session_id}/tool-permissions")]
    pub fn put_tool_permissions(
        session_id: &str,
        #[body] permissions: SessionToolPermissions,
    ) -> SessionToolPermissions;

    /// The two lists are merged slot by slot; any other field that is given replaces the old value.
    #[patch("/sessions/{session_id}/tool-permissions")]
    pub fn patch_tool_permissions(
        session_id: &str,
        #[body] permissions: SessionToolPermissions,
    ) -> SessionToolPermissions;

    /// The tools that this session has, from every source.
    #[get("/sessions/{session_id}/tools/runtime")]
    pub fn get_runtime_tool_catalog(session_id: &str) -> SessionRuntimeToolCatalog;

    #[get("/sessions/{session_id}/scope", bare)]
    pub fn get_scope(session_id: &str) -> SessionScopeResult;

    /// A read-only view of the workspace's, the project's and the session's settings laid over each other.
    #[get("/sessions/{session_id}/effective-config", bare)]
    pub fn get_effective_config(session_id: &str) -> SessionEffectiveConfigView;

    /// A side conversation that starts with a copy of this session's character, user, assets and model
    /// settings, and adds nothing to its story. temporary-conversations.api has the rest.
    #[post("/sessions/{session_id}/temporary-conversations")]
    pub fn create_temporary_conversation(
        session_id: &str,
        #[body] input: TemporaryConversationCreateInput,
    ) -> TemporaryConversationRecord;
}

// ---- The session record

/// An archived session cannot generate.
#[choice]
pub enum SessionStatus {
    Active,
    Archived,
}

/// How the session's copy of the character card follows new versions; pin, the default, keeps the bound one.
#[choice]
pub enum SessionCharacterSyncPolicy {
    Pin,
    Manual,
    Force,
}

/// How prompts are assembled: as SillyTavern does, that with extensions, or the server's own way.
#[choice]
pub enum SessionPromptMode {
    CompatStrict,
    CompatPlus,
    Native,
}

/// A character card given inline; it must have a string `name`, and its keys (primaryGreeting,
/// alternateGreetings, systemPrompt, ...) are sent as written.
#[alias]
pub type SessionCharacterSnapshotInput = JsonObject;

/// A user card given inline; it must have a string `name`.
#[alias]
pub type SessionUserSnapshotInput = JsonObject;

#[record]
pub struct SessionCharacterSnapshotSummary {
    pub has_greeting: bool,
    pub name: String,
}

#[record]
pub struct SessionCharacterBinding {
    /// Null when the card was given inline.
    pub character_id: Nullable<String>,
    pub character_version_id: Nullable<String>,
    pub snapshot_summary: Nullable<SessionCharacterSnapshotSummary>,
    pub sync_policy: SessionCharacterSyncPolicy,
}

#[record]
pub struct SessionUserSnapshotSummary {
    pub name: String,
}

#[record]
pub struct SessionUserBinding {
    pub snapshot_summary: Nullable<SessionUserSnapshotSummary>,
    /// A user card (the player's persona), not an account.
    pub user_id: Nullable<String>,
}

/// The current server sends every field; the optional ones are absent only from older servers.
#[record]
pub struct SessionRecord {
    pub character_binding: Nullable<SessionCharacterBinding>,
    pub created_at: i64,
    /// True: generation reads the asset versions named below, not the assets' current content.
    pub deep_binding: Option<bool>,
    pub id: String,
    /// Null when there is none.
    pub metadata: Json,
    pub model_name: Nullable<String>,
    /// Null when there are none.
    pub model_params: Json,
    pub model_provider: Nullable<String>,
    pub preset_id: Nullable<String>,
    pub preset_version_id: Option<Nullable<String>>,
    /// A SessionPromptMode, or null for the default.
    pub prompt_mode: Nullable<String>,
    pub regex_profile_id: Nullable<String>,
    pub regex_profile_version_id: Option<Nullable<String>>,
    /// A SessionStatus.
    pub status: String,
    pub title: Nullable<String>,
    /// The project's tool policy preset that this session uses, such as regular-chat or asset-management.
    pub tool_preset_key: Option<Nullable<String>>,
    pub updated_at: i64,
    pub user_binding: Nullable<SessionUserBinding>,
    /// The id of a worldbook.
    pub worldbook_profile_id: Nullable<String>,
    pub worldbook_version_id: Option<Nullable<String>>,
}

#[alias]
pub type SessionDetail = SessionRecord;

/// What create and update share; in update, an absent field stays and null unbinds.
#[record(base)]
pub struct SessionWriteFields {
    pub character_id: Option<String>,
    pub character_snapshot: Option<SessionCharacterSnapshotInput>,
    pub character_sync_policy: Option<SessionCharacterSyncPolicy>,
    pub character_version_id: Option<String>,
    /// False clears the three version ids; true fills those not given with the assets' current versions.
    pub deep_binding: Option<bool>,
    pub metadata: Option<Json>,
    pub model_name: Option<String>,
    pub model_params: Option<Json>,
    pub model_provider: Option<String>,
    pub preset_id: Option<TextPatch>,
    pub preset_version_id: Option<TextPatch>,
    pub prompt_mode: Option<SessionPromptMode>,
    pub regex_profile_id: Option<TextPatch>,
    pub regex_profile_version_id: Option<TextPatch>,
    pub status: Option<SessionStatus>,
    /// 1 to 200 characters.
    pub title: Option<String>,
    pub tool_preset_key: Option<TextPatch>,
    pub user_id: Option<String>,
    pub user_snapshot: Option<SessionUserSnapshotInput>,
    pub worldbook_profile_id: Option<TextPatch>,
    pub worldbook_version_id: Option<TextPatch>,
}

/// What `sessions.create` takes.
#[record(extends = SessionWriteFields)]
pub struct SessionsCreateInput {
    /// Without it the server makes a project for the session, in the account's default workspace.
    pub project_id: Option<String>,
}

#[choice]
pub enum SessionsSortBy {
    CreatedAt,
    UpdatedAt,
}

/// What `sessions.list` takes.
#[record]
pub struct SessionsListQuery {
    /// A part of the title, 1 to 200 characters.
    pub keyword: Option<String>,
    /// 1 to 100; the server's default is 50.
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    /// The server's default is created_at.
    pub sort_by: Option<SessionsSortBy>,
    /// The server's default is desc.
    pub sort_order: Option<SortOrder>,
    pub status: Option<SessionStatus>,
}

/// What `sessions.syncCharacter` takes.
#[record]
pub struct SessionsSyncCharacterInput {
    /// Sync whatever the sync policy says.
    pub force: Option<bool>,
}

// ---- Batches

#[record]
pub struct SessionsBatchItemResult {
    /// Updated or deleted; not_found; project_access_denied; or, in a delete, conflict (a turn is running).
    pub action: String,
    pub id: String,
    /// The place in ids, from 0.
    pub index: i64,
}

#[record]
pub struct SessionsBatchUpdateStatusMeta {
    pub not_found: i64,
    pub status: SessionStatus,
    pub total: i64,
    pub updated: i64,
    /// Only when above 0.
    pub access_denied: Option<i64>,
}

#[record]
pub struct SessionsBatchUpdateStatusResult {
    pub meta: SessionsBatchUpdateStatusMeta,
    pub results: Vec<SessionsBatchItemResult>,
}

#[record]
pub struct SessionsBatchDeleteMeta {
    pub deleted: i64,
    pub not_found: i64,
    pub total: i64,
    /// Sessions that were kept because a turn is running.
    pub conflicts: Option<i64>,
    /// Only when above 0.
    pub access_denied: Option<i64>,
}

#[record]
pub struct SessionsBatchDeleteResult {
    pub meta: SessionsBatchDeleteMeta,
    pub results: Vec<SessionsBatchItemResult>,
}

/// What `sessions.batchUpdateStatus` takes.
#[record]
pub struct SessionsBatchUpdateStatusInput {
    /// 1 to 100, none twice.
    pub ids: Vec<String>,
    pub status: SessionStatus,
}

/// What `sessions.batchDelete` takes.
#[record]
pub struct SessionsBatchDeleteInput {
    /// 1 to 100, none twice.
    pub ids: Vec<String>,
}

// ---- Generating a turn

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

/// The floor's state when the call ended.
#[choice]
pub enum RespondFinalState {
    Draft,
    Generating,
    Committed,
    Failed,
}

/// camelCase on the wire too; @tavern/sdk sends the object as it is given.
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
    /// A mode that the server cannot run is refused as invalid_tool_mode.
    pub tool_mode: Option<PromptRuntimeTurnConfigToolMode>,
}

/// For this turn only; null is sent, and cancels a value that the model profile would give. Left out
/// altogether when no field is set.
#[record]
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

#[record]
pub struct TurnSessionStateValueWrite {
    /// A registered custom namespace.
    pub namespace: String,
    pub slot: String,
    pub value: Json,
}

/// Makes the slot read as not present; a value given beside it is not sent.
#[record]
pub struct TurnSessionStateDeleteWrite {
    pub namespace: String,
    pub slot: String,
    #[literal(true)]
    pub delete: bool,
}

/// Takes effect only if the turn commits.
#[union]
pub enum TurnSessionStateWrite {
    Value(TurnSessionStateValueWrite),
    Delete(TurnSessionStateDeleteWrite),
}

#[choice]
pub enum RespondStructureAssistantRewriteStrategy {
    ToSystem,
    ToUserTranscript,
}

/// How the prompt's messages are reshaped, for this request only.
#[record]
pub struct RespondStructureOptions {
    pub mode: PromptRuntimeStructureMode,
    pub assistant_rewrite_strategy: Option<RespondStructureAssistantRewriteStrategy>,
    pub merge_adjacent_same_role: Option<bool>,
    pub preserve_system_messages: Option<bool>,
}

/// What the model provider can be sent, for this request only.
#[record]
pub struct RespondDeliveryOptions {
    pub allow_assistant_prefill: Option<bool>,
    pub no_assistant: Option<bool>,
    pub require_last_user: Option<bool>,
}

/// What respond, respondStream and regenerate share.
#[record(base)]
pub struct SessionTurnFields {
    pub config: Option<RespondTurnConfig>,
    #[empty_is_absent]
    pub debug_options: Option<PromptLiveDebugOptions>,
    #[empty_is_absent]
    pub generation_params: Option<RespondGenerationParams>,
    /// An empty list is not sent.
    #[empty_is_absent]
    pub prompt_runtime_injections: Option<Vec<PromptRuntimeInjectionInput>>,
    /// An empty list is not sent.
    #[empty_is_absent]
    pub session_state_writes: Option<Vec<TurnSessionStateWrite>>,
    pub delivery: Option<RespondDeliveryOptions>,
    pub structure: Option<RespondStructureOptions>,
}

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

#[choice]
pub enum RespondMemoryReceiptMode {
    Sync,
    Async,
}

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

#[record(base, on_read = count_tokens)]
pub struct RespondResult {
    pub branch_id: Option<String>,
    pub final_state: Option<RespondFinalState>,
    #[essential]
    pub floor_id: String,
    #[essential]
    pub floor_no: i64,
    /// "" when the wire has none.
    #[default("")]
    pub generated_text: String,
    /// totalUsage.inputTokens, else totalUsage.promptTokens, else 0.
    #[local]
    pub input_tokens: i64,
    /// totalUsage.outputTokens, else totalUsage.completionTokens, else 0.
    #[local]
    pub output_tokens: i64,
    /// totalUsage.totalTokens, else the sum of the two above.
    #[local]
    pub total_tokens: i64,
    /// Only when the server keeps memories.
    pub memory: Option<RespondMemoryReceipt>,
    /// With debugOptions.includePromptSnapshot.
    pub prompt_snapshot: Option<PromptSnapshotPreview>,
    /// With debugOptions.includeRuntimeTrace.
    #[empty_is_absent]
    pub runtime_trace: Option<PromptRuntimeTrace>,
    /// Short summaries that the turn produced; `[]` when the wire has none.
    pub summaries: Vec<String>,
    /// {} when the wire has none.
    #[default({})]
    pub total_usage: ApiUsage,
}

/// The server sends no branch_id here.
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

// ---- Dry run: the prompt that a message would produce

#[record]
pub struct RespondDryRunDebugOptions {
    /// Fill assembly.worldbookMatches.
    pub include_worldbook_matches: Option<bool>,
}

#[choice]
pub enum RespondDryRunVisibilityMode {
    AllowAllExceptHidden,
    DenyAllExceptVisible,
}

/// Which earlier floors the prompt may draw on.
#[record]
pub struct RespondDryRunVisibility {
    pub hidden_floor_ids: Option<Vec<String>>,
    pub hidden_floor_ranges: Option<Vec<PromptRuntimeVisibilityRange>>,
    pub mode: Option<RespondDryRunVisibilityMode>,
    pub visible_floor_ranges: Option<Vec<PromptRuntimeVisibilityRange>>,
}

#[record]
pub struct RespondDryRunMessage {
    pub content: String,
    pub role: PresetEntryRole,
}

#[choice]
pub enum PromptAssemblyCompatMode {
    Preset,
    Fallback,
}

#[choice]
pub enum PromptAssemblyCompatNamesBehaviorApplied {
    Off,
    Always,
}

#[choice]
pub enum PromptAssemblyCompatReservedVariableCollisions {
    Char,
    User,
}

/// A summary of how the preset was applied; runtimeTrace has the same facts in more detail.
#[record]
pub struct PromptAssemblyCompat {
    /// A prefill is text that the reply must begin with.
    pub assistant_prefill_applied: bool,
    /// None also when the wire has no known value.
    #[default("none")]
    pub assistant_prefill_strategy: PromptRuntimeDeliveryTraceAssistantPrefillStrategy,
    /// The preset's instruction to go on with the last message was added.
    pub continue_nudge_applied: bool,
    pub continue_nudge_text: Nullable<String>,
    pub ignored_preset_fields: Vec<String>,
    pub ignored_prompt_order_character_ids: Vec<i64>,
    /// Preset entries placed inside the chat history.
    pub in_chat_inserted_entry_ids: Vec<String>,
    pub memory_summary_injected: bool,
    /// Fallback: no preset was used.
    pub mode: PromptAssemblyCompatMode,
    /// Whether speakers' names were put before messages; off also when the wire has no known value.
    #[default("off")]
    pub names_behavior_applied: PromptAssemblyCompatNamesBehaviorApplied,
    /// The message after the input regex rules.
    pub preprocessed_user_message: Nullable<String>,
    pub preset_used: bool,
    pub preset_warnings: Vec<String>,
    pub prompt_intent: PromptIntent,
    /// Names of the enabled rules, whether or not they matched.
    pub regex_post_rules: Vec<String>,
    pub regex_pre_rules: Vec<String>,
    /// Variables that have the name of a built-in macro.
    pub reserved_variable_collisions: Vec<PromptAssemblyCompatReservedVariableCollisions>,
    /// Which of the preset's prompt_order lists was used.
    pub selected_prompt_order_character_id: Nullable<i64>,
    /// Preset entries left out because they are for another promptIntent.
    pub trigger_filtered_entry_ids: Vec<String>,
    pub unresolved_preset_markers: Vec<String>,
    pub unsupported_preset_fields: Vec<String>,
    pub worldbook_hits: i64,
    pub worldbook_matches: Option<Vec<PromptRuntimeWorldbookMatchDetail>>,
}

#[alias]
pub type RespondDryRunAssembly = PromptAssemblyCompat;

#[alias]
pub type RespondDryRunPromptSnapshot = PromptSnapshotPreview;

#[record]
pub struct RespondDryRunResult {
    pub assembly: RespondDryRunAssembly,
    /// Tokens left for the reply.
    pub available_for_reply: i64,
    pub memory: Option<PromptRuntimeMemoryTrace>,
    /// The memory text that went into the prompt.
    pub memory_summary: Nullable<String>,
    /// What the model would be sent.
    pub messages: Vec<RespondDryRunMessage>,
    pub prompt_snapshot: RespondDryRunPromptSnapshot,
    #[empty_is_absent]
    pub runtime_trace: Option<PromptRuntimeTrace>,
    pub token_estimate: i64,
}

/// What `sessions.respondDryRun` takes.
#[record]
pub struct SessionsRespondDryRunInput {
    pub message: String,
    /// Left out when no field is set.
    #[empty_is_absent]
    pub budget: Option<PromptRuntimeBudgetPolicy>,
    #[empty_is_absent]
    pub debug_options: Option<RespondDryRunDebugOptions>,
    pub prompt_intent: Option<PromptIntent>,
    /// An empty list is not sent.
    #[empty_is_absent]
    pub prompt_runtime_injections: Option<Vec<PromptRuntimeInjectionInput>>,
    /// Left out when no field is set.
    #[empty_is_absent]
    pub source_selection: Option<PromptRuntimeSourceSelectionPolicy>,
    pub delivery: Option<RespondDeliveryOptions>,
    pub structure: Option<RespondStructureOptions>,
    pub visibility: Option<RespondDryRunVisibility>,
}

// ---- What is running

#[record]
pub struct SessionActiveRunSummary {
    pub active_run_id: Option<String>,
    pub active_run_type: Option<TavernRespondRunType>,
    pub branch_id: String,
    pub busy: bool,
    /// The floor being generated.
    pub latest_floor_id: Option<String>,
    pub public_phase: Option<TavernRespondRunPublicPhase>,
    pub updated_at: i64,
}

#[record]
pub struct SessionActiveRunRecord {
    /// Null when nothing is running.
    pub active_run: Nullable<SessionActiveRunSummary>,
    pub session_id: String,
}

// ---- The timeline

#[record]
pub struct TimelineMessage {
    pub content: String,
    /// Such as text or markdown; "text" when the wire has none.
    #[default("text")]
    pub content_format: String,
    pub id: String,
    pub role: String,
    /// The order within the page.
    pub seq: i64,
}

#[record]
pub struct TimelinePage {
    pub id: String,
    /// is_active, and true when that is absent, as it always is in active_pages and active_page.
    #[default(true)]
    pub is_active: bool,
    pub messages: Vec<TimelineMessage>,
    /// Such as input or output.
    pub page_kind: String,
    pub page_no: i64,
    /// From 1; versions of one page share its pageNo, and one of them is active.
    pub version: i64,
}

/// The current server sends pages, active_pages, active_page and messages. Older servers send active_page
/// alone, hence these rules.
#[record(on_read = complete_pages)]
pub struct TimelineFloor {
    /// The only member of activePages, and null when that has none or several (as in a turn with input and
    /// output).
    pub active_page: Nullable<TimelinePage>,
    /// `[active_page]` when the wire has that and no pages; else active_pages; when that is empty or absent,
    /// those of pages that are active.
    pub active_pages: Vec<TimelinePage>,
    pub created_at: i64,
    pub floor_no: i64,
    pub id: String,
    /// The wire's messages; when that is empty or absent, the messages of activePages in order.
    pub messages: Vec<TimelineMessage>,
    /// Inactive versions included, so it can exceed the length of pages.
    pub page_count: i64,
    /// The wire's pages; when that is empty or absent, `[active_page]`, or `[]` without one.
    pub pages: Vec<TimelinePage>,
    pub state: String,
    pub token_in: i64,
    pub token_out: i64,
}

#[record]
pub struct SessionTimeline {
    pub branch_id: Option<String>,
    #[items]
    pub floors: Vec<TimelineFloor>,
    pub session_id: Option<String>,
}

/// What `sessions.timeline` takes.
#[record]
pub struct SessionsTimelineQuery {
    #[default("main")]
    pub branch_id: Option<String>,
    /// 1 to 200.
    #[default(200)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
}

// ---- Branches

#[record]
pub struct SessionBranchSummary {
    pub branch_id: String,
    pub floor_count: i64,
    /// The three latest fields are null for a branch without floors.
    pub latest_floor_id: Nullable<String>,
    pub latest_floor_no: Nullable<i64>,
    pub latest_state: Nullable<String>,
    pub updated_at: i64,
}

#[choice]
pub enum SessionsListBranchesSortBy {
    BranchId,
    FloorCount,
    LatestFloorNo,
    UpdatedAt,
}

/// What `sessions.listBranches` takes.
#[record]
pub struct SessionsListBranchesQuery {
    /// 1 to 100.
    #[default(50)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("updated_at")]
    pub sort_by: Option<SessionsListBranchesSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// The server writes these rows in camelCase; the client takes branch_id and floor_no as well.
#[record(camel)]
pub struct SessionBranchFloorSummary {
    pub branch_id: String,
    pub floor_no: i64,
    pub id: String,
    pub state: String,
}

#[record]
pub struct SessionBranchDiff {
    pub base_branch_id: String,
    pub base_only_floors: Vec<SessionBranchFloorSummary>,
    /// The last floor that both have; null when they share none.
    pub fork_floor_no: Nullable<i64>,
    pub session_id: String,
    /// Ascending.
    pub shared_floor_nos: Vec<i64>,
    pub target_branch_id: String,
    pub target_only_floors: Vec<SessionBranchFloorSummary>,
}

/// What `sessions.diffBranches` takes.
#[record]
pub struct SessionsDiffBranchesQuery {
    #[default("main")]
    pub base_branch_id: Option<String>,
    pub target_branch_id: String,
}

#[record]
pub struct SessionBranchResetResult {
    pub branch_id: String,
    pub expected_head_floor_id: String,
    pub session_id: String,
    pub superseded_count: i64,
    pub superseded_floor_ids: Vec<String>,
    pub target_floor_id: String,
}

/// What `sessions.resetBranch` takes.
#[record]
pub struct SessionsResetBranchInput {
    /// The branch's last floor as the caller knows it.
    pub expected_head_floor_id: String,
    /// A committed floor of the branch, which becomes its last.
    pub target_floor_id: String,
}

/// no_op: the target already has everything.
#[choice]
pub enum SessionBranchMergeStrategy {
    FastForward,
    NoOp,
    Blocked,
}

#[record]
pub struct SessionBranchMergeConflict {
    /// same_branch, source_branch_not_found, target_branch_not_found, no_common_ancestor, target_diverged,
    /// source_floor_not_committed, source_branch_busy or target_branch_busy.
    pub code: String,
    pub message: String,
    /// Branch, floor, state or run.
    pub scope: String,
    pub source_floor_id: Option<String>,
    pub target_floor_id: Option<String>,
}

/// snake_case on the wire, unlike the rows of a diff.
#[record]
pub struct SessionBranchMergeFloorSummary {
    pub branch_id: String,
    pub floor_no: i64,
    pub id: String,
    pub parent_floor_id: Nullable<String>,
    pub state: String,
}

#[record]
pub struct SessionBranchMergePreview {
    pub can_merge: bool,
    pub conflicts: Vec<SessionBranchMergeConflict>,
    /// The last floor that both have.
    pub fork_floor_id: Nullable<String>,
    pub session_id: String,
    pub shared_floor_ids: Vec<String>,
    pub source_branch_id: String,
    pub source_head_floor_id: Nullable<String>,
    pub source_only_floors: Vec<SessionBranchMergeFloorSummary>,
    pub strategy: SessionBranchMergeStrategy,
    pub target_branch_id: String,
    /// Pass it to merge as expectedTargetHeadFloorId.
    pub target_head_floor_id: Nullable<String>,
    pub target_only_floors: Vec<SessionBranchMergeFloorSummary>,
}

#[record]
pub struct SessionBranchMergeResult {
    pub merged_count: i64,
    /// The copies, in the target branch.
    pub merged_floor_ids: Vec<String>,
    /// The entry in the operation log.
    pub operation_id: String,
    pub preview: SessionBranchMergePreview,
    pub session_id: String,
    pub source_branch_id: String,
    pub strategy: SessionBranchMergeStrategy,
    pub target_branch_id: String,
}

/// What `sessions.mergePreview` takes.
#[record]
pub struct SessionsMergePreviewInput {
    pub target_branch_id: String,
}

/// What `sessions.merge` takes.
#[record]
pub struct SessionsMergeInput {
    /// The target's last floor as the caller knows it.
    pub expected_target_head_floor_id: String,
    pub target_branch_id: String,
}

// ---- Tools

/// Only what has been set is there.
#[record]
pub struct SessionToolPermissions {
    /// Allow tools whose effects cannot be undone.
    pub allow_irreversible: Option<bool>,
    pub enabled: Option<bool>,
    pub max_calls_per_turn: Option<i64>,
    pub max_steps_per_generation: Option<i64>,
    /// Tool names for each model slot (narrator, director, verifier, memory).
    pub slot_allow_list: Option<HashMap<String, Vec<String>>>,
    pub slot_deny_list: Option<HashMap<String, Vec<String>>>,
}

#[choice]
pub enum SessionRuntimeToolProviderType {
    Builtin,
    Preset,
    Mcp,
}

#[choice]
pub enum SessionRuntimeToolSource {
    Builtin,
    Resource,
    Custom,
    Preset,
    Character,
    Mcp,
}

#[choice]
pub enum SessionRuntimeToolAvailability {
    Available,
    Unavailable,
    Conflict,
}

#[choice]
pub enum SessionRuntimeToolReplaySafety {
    Safe,
    ConfirmOnReplay,
    NeverAutoReplay,
    Uncertain,
}

#[choice]
pub enum SessionRuntimeToolSlot {
    Narrator,
    Director,
    Verifier,
    Memory,
}

/// Whether the call can be left to a background job.
#[choice]
pub enum SessionRuntimeToolAsyncCapability {
    InlineOnly,
    DeferredOk,
}

#[choice]
pub enum SessionRuntimeToolDeliveryMode {
    Inline,
    AsyncJob,
}

/// The model sees the result, or only that a job was accepted.
#[choice]
pub enum SessionRuntimeToolResultVisibility {
    Immediate,
    DeferredReceipt,
}

/// Where an MCP server's list of tools came from.
#[choice]
pub enum SessionRuntimeToolCatalogSource {
    Live,
    Cached,
    Unavailable,
}

/// How the server came by a fact about a tool.
#[choice]
pub enum SessionRuntimeToolMetadataBasis {
    ToolDeclared,
    AccountOverride,
    ServerDefault,
    PlatformDefault,
    InferredFromExecutionPolicy,
    ShallowSchemaProjection,
}

#[choice]
pub enum SessionRuntimeToolMetadataScope {
    Tool,
    Server,
    Platform,
    Local,
    Projection,
    Inference,
}

#[choice]
pub enum SessionRuntimeToolExposureScope {
    Legacy,
    ProjectBinding,
}

#[choice]
pub enum SessionRuntimeToolExposureServerState {
    Enabled,
    Disabled,
}

#[choice]
pub enum SessionRuntimeToolExposureAllowedToolsMode {
    All,
    AllowList,
}

#[record]
pub struct SessionRuntimeToolMetadataBasisEntry {
    pub basis: SessionRuntimeToolMetadataBasis,
    pub scope: SessionRuntimeToolMetadataScope,
}

#[record]
pub struct SessionRuntimeToolMetadataBasisDetail {
    pub allowed_slots: Option<SessionRuntimeToolMetadataBasisEntry>,
    pub parameter_schema: Option<SessionRuntimeToolMetadataBasisEntry>,
    pub replay_safety: Option<SessionRuntimeToolMetadataBasisEntry>,
    pub side_effect_level: Option<SessionRuntimeToolMetadataBasisEntry>,
}

/// Why an MCP tool reaches this session.
#[record]
pub struct SessionRuntimeToolExposure {
    pub allowed_tools: Vec<String>,
    pub allowed_tools_mode: SessionRuntimeToolExposureAllowedToolsMode,
    pub scope: SessionRuntimeToolExposureScope,
    pub server_state: SessionRuntimeToolExposureServerState,
}

/// A nullable field that the wire leaves out is null.
#[record]
pub struct SessionRuntimeToolCatalogEntry {
    pub allowed_slots: Vec<SessionRuntimeToolSlot>,
    pub allowed_slots_basis: Nullable<SessionRuntimeToolMetadataBasis>,
    pub async_capability: SessionRuntimeToolAsyncCapability,
    pub availability: SessionRuntimeToolAvailability,
    pub availability_reason: Nullable<String>,
    pub catalog_source: Nullable<SessionRuntimeToolCatalogSource>,
    pub default_delivery_mode: SessionRuntimeToolDeliveryMode,
    pub exposure: Nullable<SessionRuntimeToolExposure>,
    pub metadata_basis_detail: Nullable<SessionRuntimeToolMetadataBasisDetail>,
    pub name: String,
    pub parameter_schema_basis: Nullable<SessionRuntimeToolMetadataBasis>,
    pub provider_id: String,
    pub provider_type: SessionRuntimeToolProviderType,
    pub replay_safety: SessionRuntimeToolReplaySafety,
    pub replay_safety_basis: Nullable<SessionRuntimeToolMetadataBasis>,
    pub result_visibility: SessionRuntimeToolResultVisibility,
    pub side_effect_level: McpDefaultSideEffectLevel,
    pub side_effect_level_basis: Nullable<SessionRuntimeToolMetadataBasis>,
    pub source: SessionRuntimeToolSource,
}

/// Several providers offer a tool of one name.
#[record]
pub struct SessionRuntimeToolCatalogConflict {
    pub provider_ids: Vec<String>,
    #[literal("name_conflict")]
    pub reason: String,
    pub tool_name: String,
}

#[record]
pub struct SessionRuntimeToolCatalog {
    pub conflicts: Vec<SessionRuntimeToolCatalogConflict>,
    pub generated_at: i64,
    pub session_id: String,
    pub tools: Vec<SessionRuntimeToolCatalogEntry>,
}

// ---- Scope and effective configuration: neither answer has a data envelope

#[record]
pub struct SessionScopeResult {
    pub project_id: String,
    pub session_id: String,
    pub workspace_id: String,
}

/// The level whose setting won.
#[choice]
pub enum SessionEffectiveConfigSource {
    Workspace,
    Project,
    Session,
}

#[record(camel)]
pub struct SessionEffectiveLlmProfile {
    pub r#override: Nullable<JsonObject>,
    pub profile_id: Nullable<String>,
    pub source: SessionEffectiveConfigSource,
}

#[record(camel)]
pub struct SessionEffectiveToolPolicyOverride {
    pub base_policy_id: String,
    pub created_at: i64,
    pub id: String,
    pub override_json: JsonObject,
    pub project_id: String,
    pub status: SessionStatus,
    pub updated_at: i64,
    pub workspace_id: String,
}

#[record(camel)]
pub struct SessionEffectiveToolPolicies {
    pub overrides: Vec<SessionEffectiveToolPolicyOverride>,
}

#[record(camel)]
pub struct SessionEffectiveMcpBinding {
    pub allowed_tools: Vec<String>,
    pub config_override_json: JsonObject,
    pub created_at: i64,
    pub id: String,
    pub mcp_server_id: String,
    pub project_id: String,
    pub status: SessionRuntimeToolExposureServerState,
    pub updated_at: i64,
    pub workspace_id: String,
}

#[record(camel)]
pub struct SessionEffectiveMcp {
    pub bindings: Vec<SessionEffectiveMcpBinding>,
    pub source: SessionEffectiveConfigSource,
}

/// What the session itself sets.
#[record(camel)]
pub struct SessionEffectiveOverrides {
    pub llm_profile: Nullable<SessionEffectiveLlmProfile>,
}

/// Of the model.
#[record(camel)]
pub struct SessionEffectiveToolTransportCapabilities {
    pub supports_function_call: bool,
    pub supports_streaming_tool_call: bool,
    pub supports_tool_choice: bool,
}

#[choice]
pub enum SessionEffectiveToolTransportAvailable {
    NativeFunctionCall,
    TextProtocol,
}

/// How tool calls travel: by the model's own function calling, or written into the text.
#[record(camel)]
pub struct SessionEffectiveToolTransport {
    pub available: Vec<SessionEffectiveToolTransportAvailable>,
    pub capabilities: SessionEffectiveToolTransportCapabilities,
    pub reason_code: PromptRuntimeToolTransportReasonCode,
    pub selected: PromptRuntimeToolTransportKind,
}

/// camelCase on the wire throughout.
#[record(camel)]
pub struct SessionEffectiveConfigView {
    pub llm_profile: SessionEffectiveLlmProfile,
    pub mcp: SessionEffectiveMcp,
    pub project_id: String,
    pub session_id: String,
    pub session_overrides: SessionEffectiveOverrides,
    pub tool_policies: SessionEffectiveToolPolicies,
    pub tool_transport: SessionEffectiveToolTransport,
    pub workspace_id: String,
}

// ---- Temporary conversations

/// Older servers send `active_page` alone, and some send only `pages`.
fn complete_pages(floor: &mut Fields<'_>) -> Result<(), Mismatch> {
    if !floor.has("pages")
        && let Some(page) = floor.get("activePage")
    {
        let pages = JsonText::list([page]);
        floor.set("pages", &pages);
        floor.set("activePages", pages);
    } else if !floor.has("activePages") {
        let is_active = |page: &JsonText<'_>| page.get("isActive").is_some_and(JsonText::is_true);
        floor.set("activePages", JsonText::list(floor.items("pages").filter(is_active)));
    }
    if !floor.has("messages") {
        let messages =
            floor.items("activePages").filter_map(|page| page.get("messages")).flat_map(JsonText::items);
        floor.set("messages", JsonText::list(messages));
    }
    match floor.get("activePages").and_then(JsonText::sole_item) {
        page if page == floor.get("activePage") => {}
        page => floor.set("activePage", page.map_or(b"null".to_vec(), |page| page.0.to_vec())),
    }
    Ok(())
}
