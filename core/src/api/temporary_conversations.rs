//! Temporary conversations: a scratch chat for drafts and side reasoning that leaves the main story
//! untouched. One is created by sessions.createTemporaryConversation or projects.createTemporaryConversation.
//! There is no list, search or branching, and the sessions routes never show one. The lifecycle and the
//! errors common to all routes are noted on getDetail.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("temporaryConversations")]
impl TemporaryConversationsResource {
    /// Lifecycle: a conversation starts "active" and ends once, as "finalized" (done), "discarded" (result
    /// not wanted), "cancelled" (broken off) or "expired". Nothing reopens it.
    ///
    /// Only an active one can be appended to, answered, retried, exported or ended; otherwise 409
    /// conversation_not_active. So export before finalizing. getDetail, getTranscript and inspect work in
    /// every status.
    ///
    /// Expiry: under "ttl", expiresAt is createdAt plus ttlSeconds. The status turns to "expired" at the
    /// first read or write after that time, or when the server's maintenance task (off by default) finds it.
    ///
    /// Retention: under "delete_on_finalize" and "ttl", the maintenance task purges the message texts of an
    /// ended conversation after a grace period (0 by default) and sets cleanedAt; the record, floors and
    /// pages remain. Under "keep_for_debug" nothing is purged.
    ///
    /// Errors of every route here: 404 conversation_not_found (also for a caller who is no member of the
    /// project and, except in inspect, for an "internal" conversation), 403 project_access_denied, 409
    /// project_archived, 400 validation_error.
    ///
    /// Errors of creation: 400 validation_error, invalid_retention_policy, ttl_required or
    /// invalid_ttl_seconds; 404 source_session_not_found or source_project_not_found.
    #[get("/temporary-conversations/{conversation_id}", js_options = "TemporaryConversationsRequestOptions")]
    pub fn get_detail(conversation_id: &str) -> TemporaryConversationRecord;

    /// Adds a message and generates nothing. 400 invalid_message_role or empty_message_content. 409
    /// conversation_not_active.
    #[post(
        "/temporary-conversations/{conversation_id}/messages",
        js_options = "TemporaryConversationAppendMessageOptions"
    )]
    pub fn append_message(
        conversation_id: &str,
        #[body] options: TemporaryConversationMessageInput,
    ) -> TemporaryConversationMessageRef;

    /// The reply is only returned and kept in this conversation; exportToPageStagedWrite is the one way into
    /// a real page. With no options set the body is {}.
    ///
    /// toolTransportPreference matters only when the purpose is "graph-assistant": "auto" goes by the model's
    /// abilities, "native" asks for function calling and quietly falls back to the text protocol,
    /// "text_protocol" forces that. (@tavern/sdk is documented to leave "auto" out but sends it; the server
    /// treats both alike.).
    ///
    /// 400 invalid_message_role or empty_message_content. 409 conversation_not_active, conversation_busy (a
    /// generation is under way), no_pending_input (nothing to answer) or missing_effective_user_tail (the
    /// last turn is not the user's).
    #[post(
        "/temporary-conversations/{conversation_id}/respond",
        generates,
        js_options = "TemporaryConversationRespondOptions"
    )]
    pub fn respond(
        conversation_id: &str,
        #[body] options: TemporaryConversationRespondInput,
    ) -> TemporaryConversationResult;

    /// Result: from the data of the done event.
    ///
    /// The same route as respond: Accept: text/event-stream alone selects streaming.
    ///
    /// Callbacks in options: onStart, onChunk, onReasoning, onStepNarration, onTool, onRun, onSummary,
    /// onError and onEvent.
    ///
    /// The server sends start {floor_id, floor_no, branch_id}; then any of chunk {chunk}, reasoning {delta},
    /// step_narration {step_index, text, created_at}, tool and run; and last done or error {code, message}.
    /// It sends no summary event.
    ///
    /// Done holds the fields of the JSON result, without an envelope, and an empty `summaries`. A done
    /// without conversation_id, branch_id or page_id is an error.
    ///
    /// step_narration comes only for a step that both shows text and calls a tool, never for the closing
    /// step, and so far only under "graph-assistant".
    ///
    /// A tool event with phase "awaiting_confirmation" carries call_id and args: the tool has not run, yet
    /// the turn still ends in done with final_state "committed". The routes that list and settle such calls
    /// (/temporary-conversations/{id}/pending-tool-calls) are outside the SDK.
    ///
    /// Access and validation errors are HTTP errors. What fails later, the 409 codes of respond included,
    /// arrives as an error event under status 200. Closing the connection aborts the generation.
    #[post(
        "/temporary-conversations/{conversation_id}/respond",
        js_options = "TemporaryConversationRespondStreamOptions"
    )]
    pub fn respond_stream(
        conversation_id: &str,
        #[body] options: TemporaryConversationRespondInput,
    ) -> RespondStream<TemporaryConversationResult>;

    /// Generates the floor's reply again as a new version of its output page: floorId stays, pageId is new,
    /// and the old page is kept.
    ///
    /// 404 retry_target_not_found. 409 conversation_not_active, conversation_busy or
    /// missing_effective_user_tail.
    #[post(
        "/temporary-conversations/{conversation_id}/retry",
        generates,
        js_options = "TemporaryConversationRetryOptions"
    )]
    pub fn retry(
        conversation_id: &str,
        #[body] options: TemporaryConversationRetryInput,
    ) -> TemporaryConversationResult;

    /// Result: from the data of the done event.
    ///
    /// Callbacks and events as for respondStream, except that done has no `summaries`.
    #[post(
        "/temporary-conversations/{conversation_id}/retry",
        js_options = "TemporaryConversationRetryStreamOptions"
    )]
    pub fn retry_stream(
        conversation_id: &str,
        #[body] options: TemporaryConversationRetryInput,
    ) -> RespondStream<TemporaryConversationResult>;

    /// Like retry, but keeps the tool results of the steps before fromStepIndex and generates that step and
    /// the later ones again.
    ///
    /// 409 step_retry_blocked_side_effect when a tool of that step wrote something. 400
    /// invalid_from_step_index when there is no such step. Otherwise the errors of retry.
    #[post(
        "/temporary-conversations/{conversation_id}/retry-step",
        generates,
        js_options = "TemporaryConversationRetryStepOptions"
    )]
    pub fn retry_step(
        conversation_id: &str,
        #[body] options: TemporaryConversationRetryStepInput,
    ) -> TemporaryConversationRetryStepResult;

    /// Result: from the data of the done event.
    ///
    /// As retryStream; done also holds discarded_from_step_index and irreversible_side_effects.
    #[post(
        "/temporary-conversations/{conversation_id}/retry-step",
        js_options = "TemporaryConversationRetryStepStreamOptions"
    )]
    pub fn retry_step_stream(
        conversation_id: &str,
        #[body] options: TemporaryConversationRetryStepInput,
    ) -> RespondStream<TemporaryConversationRetryStepResult>;

    #[get("/temporary-conversations/{conversation_id}/transcript")]
    pub fn get_transcript(conversation_id: &str) -> TemporaryConversationTranscript;

    /// A view for debugging and audits, and the only route that reaches an "internal" conversation.
    ///
    /// For an agent-private conversation the structure is shown but texts, reasoning, tool data and
    /// agentOrigin are withheld. includeAgentPrivate lifts that for the project's owner, and is logged; for
    /// anyone else it is ignored without an error.
    #[get(
        "/temporary-conversations/{conversation_id}/inspect",
        js_options = "TemporaryConversationInspectOptions"
    )]
    pub fn inspect(
        conversation_id: &str,
        #[query] options: TemporaryConversationsInspectQuery,
    ) -> TemporaryConversationInspect;

    /// Sets status "finalized" and finalizedAt. Nothing is exported. 409 conversation_not_active.
    #[post("/temporary-conversations/{conversation_id}/finalize")]
    pub fn finalize(conversation_id: &str) -> TemporaryConversationRecord;

    /// Sets status "discarded" and discardedAt. 409 conversation_not_active.
    #[post("/temporary-conversations/{conversation_id}/discard")]
    pub fn discard(conversation_id: &str) -> TemporaryConversationRecord;

    /// Sets status "cancelled" and cancelledAt. 409 conversation_not_active.
    #[post("/temporary-conversations/{conversation_id}/cancel")]
    pub fn cancel(conversation_id: &str) -> TemporaryConversationRecord;

    /// Only records a candidate for the target page: no page is activated, no floor committed, and no
    /// variable, memory or session state written.
    ///
    /// 400 unsupported_export_target or invalid_source_output_page. 404 source_output_page_not_found or
    /// target_page_not_found. 403 project_access_denied also when the target page is not writable. 409
    /// conversation_not_active.
    #[post(
        "/temporary-conversations/{conversation_id}/export",
        fixed(target = "page_staged_write"),
        js_options = "TemporaryConversationExportToPageStagedWriteOptions"
    )]
    pub fn export_to_page_staged_write(
        conversation_id: &str,
        #[body] options: TemporaryConversationsExportToPageStagedWriteInput,
    ) -> TemporaryConversationExportResult;
}

#[choice]
pub enum TemporaryConversationStatus {
    Active,
    Finalized,
    Discarded,
    Expired,
    Cancelled,
}

#[choice]
pub enum TemporaryConversationRetentionPolicy {
    DeleteOnFinalize,
    Ttl,
    KeepForDebug,
}

#[choice]
pub enum TemporaryConversationVisibility {
    Internal,
    ClientVisible,
}

#[choice]
pub enum TemporaryConversationMessageRole {
    User,
    Assistant,
    System,
}

/// An open set; digits alone give a thinking budget in tokens.
#[choice(open)]
pub enum TemporaryConversationReasoningEffort {
    Adaptive,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

#[choice]
pub enum TemporaryConversationToolTransportPreference {
    Auto,
    Native,
    TextProtocol,
}

#[record]
pub struct TemporaryConversationRecord {
    pub id: String,
    pub workspace_id: Nullable<String>,
    pub project_id: Nullable<String>,
    /// Null when created from a project.
    pub source_session_id: Nullable<String>,
    /// Always "main".
    pub branch_id: String,
    #[literal("temporary")]
    pub kind: String,
    pub title: Nullable<String>,
    pub purpose: Nullable<String>,
    pub status: TemporaryConversationStatus,
    pub retention_policy: TemporaryConversationRetentionPolicy,
    pub visibility: TemporaryConversationVisibility,
    pub created_at: i64,
    pub updated_at: i64,
    /// The latest message, generation, export or ending.
    pub last_activity_at: i64,
    /// Set under the "ttl" policy.
    pub expires_at: Nullable<i64>,
    pub finalized_at: Nullable<i64>,
    pub discarded_at: Nullable<i64>,
    pub cancelled_at: Nullable<i64>,
    /// When the message texts were purged; real servers may omit it, and it is then null.
    pub cleaned_at: Nullable<i64>,
}

#[record]
pub struct TemporaryConversationCreateInput {
    /// 1 to 200 characters.
    pub title: Option<String>,
    /// A label of 1 to 120 characters; "graph-assistant" switches on the node graph tools.
    pub purpose: String,
    /// The server's default is "delete_on_finalize".
    pub retention_policy: Option<TemporaryConversationRetentionPolicy>,
    /// 1 to 86400; required under "ttl" and refused (400) under any other policy.
    pub ttl_seconds: Option<i64>,
}

#[record]
pub struct TemporaryConversationMessageInput {
    pub role: TemporaryConversationMessageRole,
    /// Not empty.
    pub content: String,
}

#[record]
pub struct TemporaryConversationMessageRef {
    pub conversation_id: String,
    pub floor_id: String,
    pub page_id: String,
    pub message_id: String,
    /// The message's place within its page.
    pub seq: i64,
    pub role: TemporaryConversationMessageRole,
}

/// For one turn; with no field set, `generation_params` is left out of the request altogether.
#[record]
pub struct TemporaryConversationGenerationParams {
    /// 1 to 64 characters; the model may still give no reasoning.
    pub reasoning_effort: Option<TemporaryConversationReasoningEffort>,
    /// 0 to 2.
    #[range(0..=2)]
    pub temperature: Option<f64>,
    /// 0 to 1.
    #[range(0..=1)]
    pub top_p: Option<f64>,
    /// At least 1.
    #[range(1..)]
    pub max_output_tokens: Option<i64>,
    /// At least 1; the budget for assembling the prompt, not a setting of the model.
    #[range(1..)]
    pub max_context_tokens: Option<i64>,
}

#[record(on_write = drop_auto_transport)]
pub struct TemporaryConversationRespondInput {
    /// Appended first; without it the messages already appended are answered.
    pub input_message: Option<TemporaryConversationMessageInput>,
    /// At most 200000 characters, put into this turn's prompt and not into the transcript; the server ignores
    /// a blank one.
    pub dynamic_context: Option<String>,
    #[empty_is_absent]
    pub generation_params: Option<TemporaryConversationGenerationParams>,
    /// "native" and "text_protocol" are sent as they are; "auto", the server's default, is left out.
    pub tool_transport_preference: Option<TemporaryConversationToolTransportPreference>,
}

#[record(base)]
pub struct TemporaryConversationRetryInput {
    /// A committed floor of this conversation.
    pub floor_id: String,
    /// As for respond.
    pub dynamic_context: Option<String>,
    #[empty_is_absent]
    pub generation_params: Option<TemporaryConversationGenerationParams>,
    /// Tool executions that the caller allows to be replayed.
    pub confirmed_execution_ids: Option<Vec<String>>,
    /// Session state changes that the caller allows to be replayed.
    pub confirmed_session_state_mutation_ids: Option<Vec<String>>,
}

#[record(extends = TemporaryConversationRetryInput)]
pub struct TemporaryConversationRetryStepInput {
    /// The generation step to start again from, counted from 1.
    #[range(1..)]
    pub from_step_index: i64,
}

#[record(base, on_read = count_tokens)]
pub struct TemporaryConversationResult {
    #[essential]
    pub conversation_id: String,
    #[essential]
    pub branch_id: String,
    pub floor_id: String,
    pub floor_no: i64,
    /// The output page, which can be exported.
    #[essential]
    pub page_id: String,
    #[default("")]
    pub generated_text: String,
    /// totalUsage.inputTokens, else totalUsage.promptTokens, else 0.
    #[local]
    pub input_tokens: i64,
    /// totalUsage.outputTokens, else totalUsage.completionTokens, else 0.
    #[local]
    pub output_tokens: i64,
    /// totalUsage.totalTokens, else inputTokens + outputTokens.
    #[local]
    pub total_tokens: i64,
    #[default({})]
    pub total_usage: ApiUsage,
    /// The floor's state ("committed") or the model's finish reason; absent when the wire has null.
    pub final_state: Option<String>,
}

#[record]
pub struct TemporaryConversationIrreversibleSideEffect {
    pub execution_id: String,
    pub tool_name: String,
    pub side_effect_level: String,
    pub started_at: i64,
    /// Null also when the wire omits it.
    pub generation_step_no: Nullable<i64>,
}

#[record(extends = TemporaryConversationResult)]
pub struct TemporaryConversationRetryStepResult {
    /// The first step that was thrown away, counted from 1; 0 if the wire omits it.
    #[default(0)]
    pub discarded_from_step_index: i64,
    /// Writes by earlier steps, which are not undone.
    pub irreversible_side_effects: Vec<TemporaryConversationIrreversibleSideEffect>,
}

#[record]
pub struct TemporaryConversationTranscriptMessage {
    pub id: String,
    pub seq: i64,
    pub role: String,
    /// May be empty (@tavern/sdk drops such a message by mistake).
    pub content: String,
    pub content_format: String,
    pub is_hidden: bool,
    pub source: Nullable<String>,
    pub created_at: i64,
}

#[record]
pub struct TemporaryConversationTranscriptPage {
    pub id: String,
    pub page_no: i64,
    pub page_kind: String,
    /// The version in use; a retry adds a version and keeps the old one.
    pub is_active: bool,
    pub version: i64,
    pub checksum: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub messages: Vec<TemporaryConversationTranscriptMessage>,
}

#[record]
pub struct TemporaryConversationTranscriptToolExecution {
    pub id: String,
    pub tool_name: String,
    pub status: String,
    /// Null in a restricted inspection, like result and errorMessage.
    pub args: Json,
    pub result: Json,
    pub side_effect_level: Nullable<String>,
    pub commit_outcome: String,
    pub error_message: Nullable<String>,
    pub duration_ms: i64,
    pub started_at: i64,
    pub finished_at: Nullable<i64>,
    pub attempt_no: i64,
    pub replay_parent_execution_id: Nullable<String>,
    /// The step that called the tool, counted from 1, as fromStepIndex takes it; null in old data.
    pub generation_step_no: Nullable<i64>,
}

/// What the model said in a step that went on to call tools; never part of a prompt.
#[record]
pub struct TemporaryConversationTranscriptStepNarration {
    pub step_index: i64,
    /// "" in a restricted inspection, and when the wire has null.
    #[default("")]
    pub text: String,
    pub created_at: i64,
}

#[record]
pub struct TemporaryConversationTranscriptFloor {
    pub id: String,
    pub floor_no: i64,
    pub branch_id: String,
    pub parent_floor_id: Nullable<String>,
    pub state: String,
    pub token_in: i64,
    pub token_out: i64,
    pub created_at: i64,
    pub updated_at: i64,
    /// Null when the model gave none, the floor is not committed, or the wire omits it.
    pub reasoning_text: Nullable<String>,
    /// `[]` when the wire omits it.
    pub step_narrations: Vec<TemporaryConversationTranscriptStepNarration>,
    /// `[]` when the wire omits it.
    pub tool_executions: Vec<TemporaryConversationTranscriptToolExecution>,
    pub pages: Vec<TemporaryConversationTranscriptPage>,
}

#[record]
pub struct TemporaryConversationTranscript {
    pub conversation_id: String,
    pub branch_id: String,
    pub floors: Vec<TemporaryConversationTranscriptFloor>,
}

#[record]
pub struct TemporaryConversationInspectTranscriptMessage {
    pub id: String,
    pub seq: i64,
    pub role: String,
    /// Null when restricted.
    pub content: Nullable<String>,
    /// Given even when restricted.
    pub content_length: i64,
    pub content_format: String,
    pub is_hidden: bool,
    pub source: Nullable<String>,
    pub restricted: bool,
    pub created_at: i64,
}

#[record]
pub struct TemporaryConversationInspectTranscriptPage {
    pub id: String,
    pub page_no: i64,
    pub page_kind: String,
    pub is_active: bool,
    pub version: i64,
    pub checksum: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub messages: Vec<TemporaryConversationInspectTranscriptMessage>,
}

#[record]
pub struct TemporaryConversationInspectTranscriptFloor {
    pub id: String,
    pub floor_no: i64,
    pub branch_id: String,
    pub parent_floor_id: Nullable<String>,
    pub state: String,
    pub token_in: i64,
    pub token_out: i64,
    pub created_at: i64,
    pub updated_at: i64,
    /// Null also when restricted.
    pub reasoning_text: Nullable<String>,
    /// `[]` when the wire omits it.
    pub step_narrations: Vec<TemporaryConversationTranscriptStepNarration>,
    /// `[]` when the wire omits it, as all but the newest servers do.
    pub tool_executions: Vec<TemporaryConversationTranscriptToolExecution>,
    pub pages: Vec<TemporaryConversationInspectTranscriptPage>,
}

#[record]
pub struct TemporaryConversationInspectTranscript {
    pub conversation_id: String,
    pub branch_id: String,
    pub floors: Vec<TemporaryConversationInspectTranscriptFloor>,
}

#[record]
pub struct TemporaryConversationSourceSnapshot {
    /// A fingerprint of the configuration copied at creation.
    pub digest: Nullable<String>,
    pub source_session_id: Nullable<String>,
}

#[record]
pub struct TemporaryConversationCleanup {
    /// Whether the message texts have been purged.
    pub cleaned: bool,
    pub cleaned_at: Nullable<i64>,
    pub retention_policy: TemporaryConversationRetentionPolicy,
}

/// The agent run that opened the conversation.
#[record]
pub struct TemporaryConversationAgentOrigin {
    pub source_agent_run_id: Option<String>,
    pub parent_run_id: Option<String>,
    pub root_run_id: Option<String>,
    pub source_node_run_id: Option<String>,
    pub source_page_id: Option<String>,
    pub source_floor_id: Option<String>,
    pub source_session_id: Option<String>,
    pub source_attempt_no: Option<i64>,
}

#[record]
pub struct TemporaryConversationExportRecord {
    pub staged_write_id: String,
    /// "page_staged_write".
    pub delivery_target: String,
    pub target_session_id: String,
    pub target_page_id: String,
    pub source_page_id: Nullable<String>,
    /// "staged" at first.
    pub status: String,
    pub reason: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub applied_at: Nullable<i64>,
    pub discarded_at: Nullable<i64>,
}

#[record]
pub struct TemporaryConversationInspect {
    pub conversation: TemporaryConversationRecord,
    /// The conversation is "internal" or was opened by an agent.
    pub agent_private: bool,
    /// Texts have been withheld from this response.
    pub transcript_restricted: bool,
    pub source_snapshot: TemporaryConversationSourceSnapshot,
    /// Null when there is none, it is withheld, or the wire's object is empty.
    #[empty_is_absent]
    pub agent_origin: Nullable<TemporaryConversationAgentOrigin>,
    pub cleanup: TemporaryConversationCleanup,
    pub transcript: TemporaryConversationInspectTranscript,
    pub exports: Vec<TemporaryConversationExportRecord>,
}

#[record]
pub struct TemporaryConversationExportResult {
    pub conversation_id: String,
    #[literal("page_staged_write")]
    pub target: String,
    pub staged_write_id: String,
    pub target_page_id: String,
    pub source_page_id: String,
    pub created_at: i64,
    #[literal("staged")]
    pub status: String,
}

/// What `temporaryConversations.inspect` takes.
#[record(on_write = drop_false_flag)]
pub struct TemporaryConversationsInspectQuery {
    /// True is sent as include_agent_private=true; false is left out.
    pub include_agent_private: Option<bool>,
}

/// What `temporaryConversations.exportToPageStagedWrite` takes.
#[record]
pub struct TemporaryConversationsExportToPageStagedWriteInput {
    /// A page of a real session.
    pub target_page_id: String,
    /// The latest assistant output when absent.
    pub source_output_page_id: Option<String>,
    /// 1 to 500 characters.
    pub reason: Option<String>,
}

/// It is the server's default, and older servers do not know the field.
fn drop_auto_transport(body: &mut Fields<'_>) -> Result<(), Mismatch> {
    if body.is("tool_transport_preference", "auto") {
        body.remove("tool_transport_preference");
    }
    Ok(())
}

fn drop_false_flag(query: &mut Fields<'_>) -> Result<(), Mismatch> {
    query.keep_only_if_true("include_agent_private");
    Ok(())
}
