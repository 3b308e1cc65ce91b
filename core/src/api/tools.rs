//! Tool definitions and the record of tool runs. A session's tool permissions and its runtime tool catalog
//! belong to the sessions resource. Paged lists here: the client adds no defaults; the server uses limit 50
//! (1 to 100), offset 0 and order desc.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("tools")]
impl ToolsResource {
    /// Only the built-in tools that need no session. sessions.getRuntimeToolCatalog gives all that a session
    /// can call.
    #[get("/tools/builtin")]
    pub fn list_builtin() -> Vec<BuiltinToolRecord>;

    /// @tavern/sdk leaves out a row whose handler_type is not "script"; the server has no other kind.
    #[get("/tools/definitions", bare)]
    pub fn list_definitions(#[query] options: ToolsListDefinitionsQuery) -> ToolDefinitionsListResult;

    /// 404 not_found.
    #[get("/tools/definitions/{definition_id}")]
    pub fn get_definition(definition_id: &str) -> ToolDefinitionRecord;

    /// 403 tool_script_handler_disabled unless the server runs with ENABLE_UNSAFE_SCRIPT_HANDLER=true.
    ///
    /// 409 tool_definition_conflict when the account already has that name, source and sourceId together.
    #[post("/tools/definitions")]
    pub fn create_definition(#[body] options: ToolsCreateDefinitionInput) -> ToolDefinitionRecord;

    /// The server wants at least one field (400 validation_error). Use toggleDefinition for enabled.
    ///
    /// 403 tool_script_handler_disabled, 404 not_found, 409 tool_definition_conflict.
    #[patch("/tools/definitions/{definition_id}")]
    pub fn update_definition(
        definition_id: &str,
        #[body] options: ToolsUpdateDefinitionInput,
    ) -> ToolDefinitionRecord;

    /// 403 tool_script_handler_disabled when switching on while script handlers are off. 404 not_found.
    #[patch("/tools/definitions/{definition_id}/toggle")]
    pub fn toggle_definition(
        definition_id: &str,
        #[body] options: ToolsToggleDefinitionInput,
    ) -> ToolDefinitionRecord;

    /// A 200 response without that flag counts as true. 404 not_found.
    #[delete("/tools/definitions/{definition_id}", at = "data.deleted")]
    pub fn remove_definition(definition_id: &str) -> bool;

    /// Result: mapped as declared; but without a non-empty pageId or floorId the call fails with a plain
    /// Error and sends nothing.
    ///
    /// Kept for older programs; listExecutions tells more.
    #[get("/tools/call-records", bare)]
    pub fn list_call_records(#[query] options: ToolCallRecordsListOptions) -> ToolCallRecordsListResult;

    /// Result: mapped as declared, with the fallbacks below; without a non-empty sessionId, floorId or runId
    /// the call fails with a plain Error and sends nothing.
    ///
    /// For keys that an older server leaves out: executionId is id; deliveryMode is "inline"; runtimeJobId,
    /// replaySafety, replayReason and policy are null; runtimeJob has every field null; provenance has
    /// triggerScope "unknown" and the rest null; roundtrip has every flag false.
    ///
    /// The floor route has no session_id filter, though the key is still sent when the caller gives both.
    ///
    /// One edition of the reference also lists call_id, generation_attempt_no, generation_step_no and
    /// accepted_page_id (each may be null) on a record. @tavern/sdk does not read them.
    #[get("/tool-executions", bare, scoped = "/floors/{floor_id}/tool-executions")]
    pub fn list_executions(#[query] options: ToolsListExecutionsQuery) -> ToolExecutionsListResult;
}

#[choice]
pub enum ToolSideEffectLevel {
    None,
    Sandbox,
    Irreversible,
}

#[choice]
pub enum ToolDefinitionSource {
    Preset,
    Character,
    Custom,
}

#[choice]
pub enum ToolHandlerType {
    Script,
}

#[choice]
pub enum ToolCallRecordStatus {
    Success,
    Error,
    Denied,
    Queued,
    Running,
}

#[choice]
pub enum ToolExecutionStatus {
    Success,
    Error,
    Denied,
    Queued,
    Running,
    Timeout,
    Uncertain,
    Blocked,
}

#[choice]
pub enum ToolExecutionLifecycleState {
    Opened,
    Finished,
}

#[choice]
pub enum ToolExecutionCommitOutcome {
    Pending,
    Committed,
    Discarded,
    ReplayBlocked,
    Uncertain,
}

#[choice]
pub enum ToolExecutionProviderType {
    Builtin,
    Preset,
    Mcp,
    Unknown,
}

#[choice]
pub enum ToolExecutionDeliveryMode {
    Inline,
    AsyncJob,
}

#[choice]
pub enum ToolExecutionReplaySafety {
    Safe,
    ConfirmOnReplay,
    NeverAutoReplay,
    Uncertain,
}

#[choice]
pub enum ToolExecutionTriggerScope {
    ChatTurn,
    Manual,
    AgentStep,
    Unknown,
}

#[choice]
pub enum ToolRuntimeJobStatus {
    Pending,
    Leased,
    Running,
    RetryWaiting,
    Succeeded,
    DeadLetter,
    Cancelled,
}

#[record]
pub struct ToolsListMeta {
    pub total: i64,
    pub limit: i64,
    pub offset: i64,
    pub has_more: bool,
    pub sort_by: String,
    pub sort_order: SortOrder,
}

#[record]
pub struct BuiltinToolRecord {
    pub name: String,
    pub description: String,
    /// A JSON Schema for the arguments.
    pub parameters: JsonObject,
    pub side_effect_level: ToolSideEffectLevel,
    /// The LLM slots that may call it; empty means all.
    pub allowed_slots: Vec<String>,
    /// "builtin".
    pub source: String,
}

#[record]
pub struct ToolDefinitionRecord {
    pub id: String,
    pub name: String,
    pub description: String,
    /// A JSON Schema for the arguments.
    pub parameters: JsonObject,
    pub side_effect_level: ToolSideEffectLevel,
    pub allowed_slots: Vec<String>,
    pub source: ToolDefinitionSource,
    /// The preset or character that it comes from.
    pub source_id: Nullable<String>,
    pub enabled: bool,
    pub handler_type: ToolHandlerType,
    /// The handler's settings, such as its script text.
    pub handler: JsonObject,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct ToolDefinitionsListResult {
    #[wire("data")]
    #[items]
    pub definitions: Vec<ToolDefinitionRecord>,
    pub meta: ToolsListMeta,
}

/// The older, per-page view of a tool run. Timeouts and uncertain runs show as "error", blocked ones as
/// "denied".
#[record]
pub struct ToolCallRecord {
    pub id: String,
    pub page_id: String,
    /// Position within the page, from 0.
    pub seq: i64,
    pub caller_slot: String,
    pub tool_name: String,
    pub args: Json,
    pub result: Json,
    pub status: ToolCallRecordStatus,
    pub duration_ms: i64,
    pub created_at: i64,
}

#[record]
pub struct ToolCallRecordsListResult {
    #[wire("data")]
    #[items]
    pub records: Vec<ToolCallRecord>,
    pub meta: ToolsListMeta,
}

/// The background job behind a deferred run. For an inline run the object is there and every field is null.
#[record]
pub struct ToolRoundtripRuntimeJob {
    pub id: Nullable<String>,
    pub job_type: Nullable<String>,
    pub status: Nullable<ToolRuntimeJobStatus>,
    pub phase: Nullable<String>,
    pub attempt_count: Nullable<i64>,
    pub max_attempts: Nullable<i64>,
    pub available_at: Nullable<i64>,
    pub started_at: Nullable<i64>,
    pub finished_at: Nullable<i64>,
    pub last_error: Nullable<String>,
}

/// The rules that a deferred run was queued under.
#[record]
pub struct ToolExecutionPolicySnapshot {
    pub enable_deferred_irreversible_tools: bool,
    pub deferred_tool_allowlist: Vec<String>,
    pub timeout_ms: Nullable<i64>,
    pub max_attempts: Nullable<i64>,
    pub retryable_statuses: Vec<ToolExecutionStatus>,
    pub max_deferred_jobs_per_run: Nullable<i64>,
    pub max_irreversible_calls_per_run: Nullable<i64>,
}

/// What set the run off.
#[record]
pub struct ToolExecutionProvenance {
    #[default("unknown")]
    pub trigger_scope: ToolExecutionTriggerScope,
    pub step_id: Nullable<String>,
    pub parent_run_job_id: Nullable<String>,
    pub agent_binding_id: Nullable<String>,
    pub source_event_id: Nullable<String>,
}

/// How far the run got. Unlike its neighbours, this object is camelCase on the wire.
#[record(camel)]
pub struct ToolExecutionRoundtrip {
    /// False when denied or blocked.
    #[default(false)]
    pub was_accepted: bool,
    /// A background job was attached.
    #[default(false)]
    pub was_enqueued: bool,
    #[default(false)]
    pub was_started: bool,
    /// The run or its job ended.
    #[default(false)]
    pub was_completed: bool,
    /// The status or the commit outcome is "uncertain".
    #[default(false)]
    pub was_uncertain: bool,
}

/// One run of one tool: the authoritative audit record. @tavern/sdk's declarations mark the last six fields
/// optional, yet its results always carry them.
#[record(on_read = infer_execution_id)]
pub struct ToolExecutionRecord {
    /// The same value as id.
    pub execution_id: String,
    pub id: String,
    /// The floor run that made the call.
    pub run_id: String,
    pub floor_id: String,
    /// Null until a page is linked.
    pub page_id: Nullable<String>,
    /// Narrator, director, verifier or memory.
    pub caller_slot: String,
    /// Such as "builtin" or "mcp:" followed by a server id.
    pub provider_id: String,
    pub provider_type: ToolExecutionProviderType,
    pub tool_name: String,
    pub args: Json,
    /// For a deferred run, at first only a receipt.
    pub result: Json,
    /// "uncertain": nobody knows whether the effect happened.
    pub status: ToolExecutionStatus,
    pub lifecycle_state: ToolExecutionLifecycleState,
    /// What became of the run when its turn was committed or dropped.
    pub commit_outcome: ToolExecutionCommitOutcome,
    pub side_effect_level: Nullable<ToolSideEffectLevel>,
    #[default("inline")]
    pub delivery_mode: ToolExecutionDeliveryMode,
    pub error_message: Nullable<String>,
    pub duration_ms: i64,
    /// From 1.
    pub attempt_no: i64,
    pub runtime_job_id: Nullable<String>,
    /// The earlier run that this one repeats.
    pub replay_parent_execution_id: Nullable<String>,
    pub started_at: i64,
    pub finished_at: Nullable<i64>,
    pub created_at: i64,
    /// Whether a retry may run it again; null only from an older server.
    pub replay_safety: Nullable<ToolExecutionReplaySafety>,
    /// A code that explains replaySafety; null only from an older server.
    pub replay_reason: Nullable<String>,
    #[default({})]
    pub runtime_job: ToolRoundtripRuntimeJob,
    /// Null for an inline run.
    pub policy: Nullable<ToolExecutionPolicySnapshot>,
    #[default({})]
    pub provenance: ToolExecutionProvenance,
    #[default({})]
    pub roundtrip: ToolExecutionRoundtrip,
}

#[record]
pub struct ToolExecutionsListResult {
    #[wire("data")]
    #[items]
    pub records: Vec<ToolExecutionRecord>,
    pub meta: ToolsListMeta,
}

#[choice]
pub enum ToolCallRecordsSortBy {
    Seq,
    CreatedAt,
}

#[record(on_write = require_page_or_floor)]
pub struct ToolCallRecordsListOptions {
    pub page_id: Option<String>,
    /// Every page of that floor.
    pub floor_id: Option<String>,
    pub caller_slot: Option<String>,
    pub status: Option<ToolCallRecordStatus>,
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    /// The server's default is seq.
    pub sort_by: Option<ToolCallRecordsSortBy>,
    pub sort_order: Option<SortOrder>,
}

#[choice]
pub enum ToolExecutionsSortBy {
    CreatedAt,
    StartedAt,
    FinishedAt,
}

/// With floorId, these are the fields of @tavern/sdk's ToolExecutionsListOptions.
#[record(base)]
pub struct ToolExecutionsFilter {
    pub session_id: Option<String>,
    pub run_id: Option<String>,
    /// Narrator, director, verifier or memory.
    pub caller_slot: Option<String>,
    pub tool_name: Option<String>,
    pub status: Option<ToolExecutionStatus>,
    pub lifecycle_state: Option<ToolExecutionLifecycleState>,
    pub commit_outcome: Option<ToolExecutionCommitOutcome>,
    pub provider_type: Option<ToolExecutionProviderType>,
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    /// The server's default is started_at.
    pub sort_by: Option<ToolExecutionsSortBy>,
    pub sort_order: Option<SortOrder>,
}

#[choice]
pub enum ToolsListDefinitionsSortBy {
    UpdatedAt,
    Name,
}

/// What `tools.listDefinitions` takes.
#[record]
pub struct ToolsListDefinitionsQuery {
    pub source: Option<ToolDefinitionSource>,
    pub source_id: Option<String>,
    pub enabled: Option<bool>,
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    /// The server's default is updated_at.
    pub sort_by: Option<ToolsListDefinitionsSortBy>,
    pub sort_order: Option<SortOrder>,
}

/// What `tools.createDefinition` takes.
#[record]
pub struct ToolsCreateDefinitionInput {
    /// 1 to 200 characters.
    pub name: String,
    /// At most 2000 characters; the server's default is empty.
    pub description: Option<String>,
    /// The server's default is an object schema with no properties.
    pub parameters: Option<JsonObject>,
    /// The server's default is none.
    pub side_effect_level: Option<ToolSideEffectLevel>,
    pub allowed_slots: Option<Vec<String>>,
    /// The server's default is custom.
    pub source: Option<ToolDefinitionSource>,
    pub source_id: Option<TextPatch>,
    /// The server's default is true.
    pub enabled: Option<bool>,
    pub handler_type: Option<ToolHandlerType>,
    pub handler: Option<JsonObject>,
}

/// What `tools.updateDefinition` takes.
#[record]
pub struct ToolsUpdateDefinitionInput {
    pub name: Option<String>,
    pub description: Option<String>,
    pub parameters: Option<JsonObject>,
    pub side_effect_level: Option<ToolSideEffectLevel>,
    pub allowed_slots: Option<Vec<String>>,
    pub source: Option<ToolDefinitionSource>,
    pub source_id: Option<TextPatch>,
    pub handler_type: Option<ToolHandlerType>,
    pub handler: Option<JsonObject>,
}

/// What `tools.toggleDefinition` takes.
#[record]
pub struct ToolsToggleDefinitionInput {
    pub enabled: bool,
}

/// What `tools.listExecutions` takes.
#[record(extends = ToolExecutionsFilter, on_write = require_execution_scope)]
pub struct ToolsListExecutionsQuery {
    /// When non-empty, the path is /floors/{floorId}/tool-executions and the query is unchanged; it is never
    /// a query key.
    pub floor_id: Option<String>,
}

fn require_page_or_floor(query: &mut Fields<'_>) -> Result<(), Mismatch> {
    if !query.has("page_id") && !query.has("floor_id") {
        return Err(Problem::Refused("pageId or floorId is needed").into());
    }
    Ok(())
}

fn require_execution_scope(query: &mut Fields<'_>) -> Result<(), Mismatch> {
    if !["session_id", "floor_id", "run_id"].iter().any(|key| query.has(key)) {
        return Err(Problem::Refused("sessionId, floorId or runId is needed").into());
    }
    // It goes in the path.
    query.remove("floor_id");
    Ok(())
}

fn infer_execution_id(execution: &mut Fields<'_>) -> Result<(), Mismatch> {
    execution.fall_back("executionId", &["id"]);
    Ok(())
}
