//! Projects: a group of sessions with its members, event log, derived outputs, inbox, agents and setting
//! overrides. Except for createTemporaryConversation there is no `data` envelope: a result is the whole body,
//! or lies at `item` or `items`. Errors common to every route under /projects/{projectId}: 404
//! project_not_found (also for a caller who is no member), 403 project_access_denied (the role is too weak),
//! 409 project_archived. A bad `cursor` gives 400 invalid_cursor. Older servers omit the fields that end in
//! ClientId, and `clientId`; they are then null.

use tavern_kit_macros::{choice, record, resource, union};

use super::*;

#[resource("projects")]
impl ProjectsResource {
    /// Projects the caller owns or is an active member of, the most recently updated first.
    #[get("/projects", bare)]
    pub fn list(#[query] options: ProjectsListQuery) -> ProjectsListResult;

    #[get("/projects/{project_id}", bare)]
    pub fn get(project_id: &str) -> ProjectRecord;

    /// The most recently updated first.
    #[get("/projects/{project_id}/sessions", bare)]
    pub fn list_sessions(
        project_id: &str,
        #[query] options: ProjectsListSessionsQuery,
    ) -> ProjectsListSessionsResult;

    /// The conversation starts with no character, user or preset, and its sourceSessionId is null. See
    /// temporary-conversations.api.
    ///
    /// 400 validation_error, invalid_retention_policy, ttl_required, invalid_ttl_seconds. 404
    /// source_project_not_found.
    #[post("/projects/{project_id}/temporary-conversations")]
    pub fn create_temporary_conversation(
        project_id: &str,
        #[body] input: TemporaryConversationCreateInput,
    ) -> TemporaryConversationRecord;

    /// Passing nextAfter as the next `after` neither skips nor repeats an event. Visibility is as for
    /// streamEvents.
    ///
    /// Known types include floor.committed, session.updated, session.archived, message.created,
    /// derived_output.created / updated / archived, project_inbox.item.created / accepted / rejected /
    /// archived and project.lifecycle.created / updated / archived / restored.
    ///
    /// 400 invalid_event_cursor unless `after` is a whole number of at least 0. 400 validation_error for more
    /// than 20 types. 400 session_project_mismatch when the session is unknown or belongs elsewhere.
    #[get("/projects/{project_id}/events", bare)]
    pub fn list_events(
        project_id: &str,
        #[query] options: ProjectsListEventsQuery,
    ) -> ProjectsListEventsResult;

    /// Request: Accept: text/event-stream. There is no `limit`.
    ///
    /// Opening: 200 with Content-Type: text/event-stream; charset=utf-8, Cache-Control: no-cache,
    /// no-transform, Connection: keep-alive and X-Accel-Buffering: no. The headers are flushed at once. No
    /// greeting and no `retry:` line follow, so a quiet project sends no byte until the first heartbeat.
    ///
    /// Framing: each event is exactly "id: SEQUENCE\nevent: TYPE\ndata: JSON\n\n", with LF line ends. JSON is
    /// one line: the wire form of ProjectEventRecord, with no envelope. The `id` line holds the decimal
    /// sequence, not the event's string id. The event name is the record's `type`, never "message".
    ///
    /// Cursor: the query's `after` if present, else the Last-Event-ID header, else 0. It is exclusive and is
    /// judged as in listEvents.
    ///
    /// Replay: there is no window and no expiry of a cursor. The server first sends every stored event after
    /// the cursor that passes the filters (it reads them 500 at a time), so without a cursor the whole
    /// history arrives. Live events follow with no marker in between; those committed during the replay are
    /// queued and sent after it. To start at the present, find the latest sequence with listEvents first.
    ///
    /// Order: on one connection sequences only ever increase and none repeats. A cursor beyond the latest
    /// sequence is no error: nothing is sent until the project's sequence passes it.
    ///
    /// Gaps: one counter numbers all of a project's events, whoever may see them. An owner receives
    /// visibility "project" and "owner"; an observer or deriver only "project"; nobody receives "internal".
    /// `types` and `sessionId` hide more. So a jump in the sequence is normal, is no sign of loss, and must
    /// not cause a refetch or an error.
    ///
    /// Heartbeat: the comment ": heartbeat\n\n" every 15 seconds from the opening, whether or not events
    /// flow. It has no id and leaves the cursor alone.
    ///
    /// Errors before the stream are ordinary JSON errors: the 400s of listEvents, 403 project_access_denied,
    /// 404 project_not_found, 409 project_archived, and 503 feature_unavailable when the server has streaming
    /// off. Access is checked at the opening only.
    ///
    /// Errors within the stream: "event: error\ndata:
    /// {"code":"project_event_stream_error","message":"..."}\n\n", with no id. After it the server sends
    /// nothing more, not even heartbeats, but does not close the connection: the client has to.
    ///
    /// End: the server has no final event and never ends a healthy stream. It lasts until the client aborts
    /// or the connection drops.
    ///
    /// Callbacks in options: onEvent(event) gets each ProjectEventRecord itself, in order and not wrapped;
    /// onHeartbeat() is called with no argument for each comment whose trimmed text is "heartbeat". Other
    /// comments are ignored. There is no onError.
    ///
    /// The promise resolves to undefined when the body ends. It rejects on `signal`, on an HTTP error, and on
    /// an error frame, which gives a TavernApiError with status 200 and the frame's code and message (default
    /// message: "Project event stream failed").
    ///
    /// @tavern/sdk never reconnects and ignores the `id` line: the caller resumes by passing the last event's
    /// sequence. It accepts CRLF, joins several data lines with "\n", and skips a frame whose data is not a
    /// JSON object.
    #[get("/projects/{project_id}/events/stream")]
    pub fn stream_events(project_id: &str, #[query] options: ProjectsStreamEventsQuery)
    -> ProjectEventStream;

    #[get("/projects/{project_id}/members", at = "items")]
    pub fn list_members(project_id: &str) -> Vec<ProjectMember>;

    /// For the owner only. Ownership cannot be granted this way.
    ///
    /// 400 project_member_role_not_supported, 400 project_member_owner_role_conflict, 409
    /// project_member_role_conflict when the subject already holds a role.
    #[post(
        "/projects/{project_id}/members",
        at = "item",
        positional(project_id, input),
        js_options = "ProjectsMemberMutationOptions"
    )]
    pub fn add_member(project_id: &str, #[body] input: ProjectsAddMemberInput) -> ProjectMember;

    #[post("/projects/{project_id}/members", at = "item", fixed(role = "observer"))]
    pub fn add_observer(project_id: &str, #[body] options: ProjectsAddObserverInput) -> ProjectMember;

    #[post(
        "/projects/{project_id}/members",
        at = "item",
        positional(project_id, deriver_account_id),
        fixed(role = "deriver"),
        js_options = "ProjectsMemberMutationOptions"
    )]
    pub fn add_deriver(project_id: &str, #[body] options: ProjectsAddDeriverInput) -> ProjectMember;

    /// Result: with status "removed".
    ///
    /// 400 project_member_owner_remove_not_supported. 404 project_member_not_found.
    #[delete("/projects/{project_id}/members/{member_account_id}", at = "item")]
    pub fn remove_member(project_id: &str, member_account_id: &str) -> ProjectMember;

    /// The only way to make a client a member.
    ///
    /// The errors of addMember, and 400 project_member_subject_invalid, 400
    /// project_member_default_client_owner_conflict, and project_member_client_not_found (404 for an unknown
    /// client, 409 for a disabled one).
    #[post("/projects/{project_id}/members", at = "item", positional(project_id, input))]
    pub fn add_member_by_subject(
        project_id: &str,
        #[body] input: ProjectsAddMemberBySubjectInput,
    ) -> ProjectMember;

    #[delete(
        "/projects/{project_id}/members/{subject_type}/{subject_id}",
        at = "item",
        positional(project_id, subject_type, subject_id)
    )]
    pub fn remove_member_by_subject(
        project_id: &str,
        subject_type: ProjectMemberSubjectType,
        subject_id: &str,
    ) -> ProjectMember;

    #[get(
        "/projects/{project_id}/effective-config",
        bare,
        positional(project_id),
        js_options = "ProjectsSettingsRequestOptions"
    )]
    pub fn get_effective_config(project_id: &str) -> ProjectEffectiveConfigView;

    /// The new project is always "manual". 400 project_name_required. 404 workspace_not_found. 409
    /// workspace_archived.
    #[post("/projects", bare, positional(input))]
    pub fn create(#[body] input: ProjectsCreateInput) -> ProjectRecord;

    /// 400 project_update_empty with no field, 400 project_name_required.
    #[patch("/projects/{project_id}", bare, positional(project_id, input))]
    pub fn update(project_id: &str, #[body] input: ProjectsUpdateInput) -> ProjectRecord;

    /// 409 project_session_default_immutable for a "session_default" project.
    #[post("/projects/{project_id}/archive", bare, positional(project_id))]
    pub fn archive(project_id: &str) -> ProjectRecord;

    /// 409 project_not_archived.
    #[post("/projects/{project_id}/restore", bare, positional(project_id))]
    pub fn restore(project_id: &str) -> ProjectRecord;

    /// Copies the name, description and settings into a new active project in the same workspace, without
    /// sessions, events or members. The source may be archived.
    #[post("/projects/{project_id}/duplicate", bare, positional(project_id, input))]
    pub fn duplicate(project_id: &str, #[body] input: ProjectsDuplicateInput) -> ProjectRecord;
}

#[resource("projects.derivedOutputs")]
impl ProjectsDerivedOutputsResource {
    #[get("/projects/{project_id}/derived-outputs", bare, positional(project_id))]
    pub fn list(
        project_id: &str,
        #[query] options: ProjectsDerivedOutputsListQuery,
    ) -> ProjectsDerivedOutputsListResult;

    /// 404 derived_output_not_found.
    #[get(
        "/projects/{project_id}/derived-outputs/{item_id}",
        at = "item",
        positional(project_id, item_id),
        js_options = "ProjectsDerivedOutputsRequestOptions"
    )]
    pub fn get(project_id: &str, item_id: &str) -> DerivedOutputRecord;

    /// 403 derived_output_write_denied. 400 derived_output_payload_invalid. 413
    /// derived_output_payload_too_large.
    ///
    /// For a source: 404 session_not_found, floor_not_found or page_not_found; 409
    /// derived_output_source_scope_mismatch when it lies in another project.
    #[post("/projects/{project_id}/derived-outputs", at = "item", positional(project_id, input))]
    pub fn create(project_id: &str, #[body] input: ProjectsCreateDerivedOutputInput) -> DerivedOutputRecord;

    /// At least one field is required (400). The status only moves forward: draft, published, archived (400
    /// derived_output_invalid_status).
    ///
    /// 403 derived_output_forbidden_for_role for another's output. 409 derived_output_archived_immutable. 413
    /// derived_output_payload_too_large.
    #[patch(
        "/projects/{project_id}/derived-outputs/{item_id}",
        at = "item",
        positional(project_id, item_id, input)
    )]
    pub fn update(
        project_id: &str,
        item_id: &str,
        #[body] input: ProjectsUpdateDerivedOutputInput,
    ) -> DerivedOutputRecord;

    /// Result: nothing is deleted: the status becomes "archived".
    #[delete(
        "/projects/{project_id}/derived-outputs/{item_id}",
        at = "item",
        positional(project_id, item_id)
    )]
    pub fn archive(project_id: &str, item_id: &str) -> DerivedOutputRecord;
}

#[resource("projects.inbox")]
impl ProjectsInboxResource {
    /// 403 project_inbox_read_denied.
    #[get("/projects/{project_id}/inbox", bare, positional(project_id))]
    pub fn list(project_id: &str, #[query] options: ProjectsInboxListQuery) -> ProjectsInboxListResult;

    /// 404 project_inbox_item_not_found, also when a deriver asks for another sender's item.
    #[get(
        "/projects/{project_id}/inbox/{item_id}",
        at = "item",
        positional(project_id, item_id),
        js_options = "ProjectsInboxRequestOptions"
    )]
    pub fn get(project_id: &str, item_id: &str) -> ProjectInboxItem;

    /// 403 project_inbox_write_denied. 400 project_inbox_payload_invalid. 413
    /// project_inbox_payload_too_large.
    ///
    /// For a source: 404 session_not_found, floor_not_found or page_not_found; 409
    /// project_inbox_source_scope_mismatch when it lies in another project.
    #[post("/projects/{project_id}/inbox", at = "item", positional(project_id, input))]
    pub fn create(project_id: &str, #[body] input: ProjectsCreateInboxItemInput) -> ProjectInboxItem;

    /// Only a pending item can be accepted or rejected: otherwise 409 project_inbox_invalid_transition. 403
    /// project_inbox_decide_denied.
    #[patch(
        "/projects/{project_id}/inbox/{item_id}",
        at = "item",
        positional(project_id, item_id),
        fixed(decision = "accept"),
        js_options = "ProjectsInboxDecisionOptions"
    )]
    pub fn accept(
        project_id: &str,
        item_id: &str,
        #[body] options: ProjectsInboxAcceptInput,
    ) -> ProjectInboxItem;

    #[patch(
        "/projects/{project_id}/inbox/{item_id}",
        at = "item",
        positional(project_id, item_id),
        fixed(decision = "reject")
    )]
    pub fn reject(
        project_id: &str,
        item_id: &str,
        #[body] options: ProjectsInboxRejectInput,
    ) -> ProjectInboxItem;

    /// Allowed from any status; an item that is already archived comes back unchanged.
    #[patch(
        "/projects/{project_id}/inbox/{item_id}",
        at = "item",
        positional(project_id, item_id),
        fixed(decision = "archive")
    )]
    pub fn archive(
        project_id: &str,
        item_id: &str,
        #[body] options: ProjectsInboxArchiveInput,
    ) -> ProjectInboxItem;
}

#[resource("projects.agentBindings")]
impl ProjectsAgentBindingsResource {
    #[get("/projects/{project_id}/agent-bindings", at = "items", positional(project_id))]
    pub fn list(project_id: &str) -> Vec<ProjectAgentBindingRecord>;

    /// 404 binding_not_found.
    #[get(
        "/projects/{project_id}/agent-bindings/{binding_id}",
        bare,
        positional(project_id, binding_id),
        js_options = "ProjectsAgentBindingsRequestOptions"
    )]
    pub fn get(project_id: &str, binding_id: &str) -> ProjectAgentBindingRecord;

    /// A binding may only narrow its type's defaults: 403 agent_override_expands_grants,
    /// agent_override_expands_output_targets, agent_override_expands_subscriptions or
    /// agent_override_expands_mcp.
    ///
    /// 409 agent_type_disabled. 409 agent_type_workspace_mismatch when the scope or the workspace does not
    /// fit.
    #[post("/projects/{project_id}/agent-bindings", bare, positional(project_id, input))]
    pub fn create(
        project_id: &str,
        #[body] input: ProjectsAgentBindingsCreateInput,
    ) -> ProjectAgentBindingRecord;

    /// Narrowing is checked as in create. The route reads an absent llmProfileId or toolPolicyId as null, so
    /// give them again to keep them; other absent fields stay as they are.
    #[patch(
        "/projects/{project_id}/agent-bindings/{binding_id}",
        bare,
        positional(project_id, binding_id, input)
    )]
    pub fn update(
        project_id: &str,
        binding_id: &str,
        #[body] input: ProjectsAgentBindingsUpdateInput,
    ) -> ProjectAgentBindingRecord;

    #[post(
        "/projects/{project_id}/agent-bindings/{binding_id}/disable",
        bare,
        positional(project_id, binding_id)
    )]
    pub fn disable(project_id: &str, binding_id: &str) -> ProjectAgentBindingRecord;

    #[post(
        "/projects/{project_id}/agent-bindings/{binding_id}/enable",
        bare,
        positional(project_id, binding_id)
    )]
    pub fn enable(project_id: &str, binding_id: &str) -> ProjectAgentBindingRecord;

    /// Queues an agent.run background job and returns at once. Without input the body is {}. On older servers
    /// the job's processor is a placeholder and the job ends as dead_letter.
    ///
    /// 409 binding_disabled. 409 agent_type_disabled.
    #[post(
        "/projects/{project_id}/agent-bindings/{binding_id}/run",
        bare,
        positional(project_id, binding_id, input)
    )]
    pub fn run(
        project_id: &str,
        binding_id: &str,
        #[body] input: ProjectsAgentBindingsRunInput,
    ) -> ProjectAgentBindingRunResult;
}

#[resource("projects.settings")]
impl ProjectsSettingsResource {
    /// Result: null when the project has no active override.
    #[get(
        "/projects/{project_id}/settings/llm-profile-override",
        at = "item",
        positional(project_id),
        js_options = "ProjectsSettingsRequestOptions"
    )]
    pub fn get_llm(project_id: &str) -> Nullable<ProjectLlmProfileOverrideRecord>;

    #[put("/projects/{project_id}/settings/llm-profile-override", bare, positional(project_id, input))]
    pub fn update_llm(
        project_id: &str,
        #[body] input: ProjectsUpdateLlmInput,
    ) -> ProjectLlmProfileOverrideRecord;

    #[get("/projects/{project_id}/settings/mcp-bindings", at = "items", positional(project_id))]
    pub fn get_mcp(project_id: &str) -> Vec<ProjectMcpBindingRecord>;

    #[put("/projects/{project_id}/settings/mcp-bindings", bare, positional(project_id, input))]
    pub fn update_mcp(project_id: &str, #[body] input: ProjectsUpdateMcpInput) -> ProjectMcpBindingRecord;

    #[get("/projects/{project_id}/settings/tool-policy-overrides", at = "items", positional(project_id))]
    pub fn get_tool_policy(project_id: &str) -> Vec<ProjectToolPolicyOverrideRecord>;

    #[put("/projects/{project_id}/settings/tool-policy-overrides", bare, positional(project_id, input))]
    pub fn update_tool_policy(
        project_id: &str,
        #[body] input: ProjectsUpdateToolPolicyInput,
    ) -> ProjectToolPolicyOverrideRecord;
}

#[resource("projects.agentJobs")]
impl ProjectsAgentJobsResource {
    #[get("/projects/{project_id}/agent-jobs", bare, positional(project_id))]
    pub fn list(
        project_id: &str,
        #[query] options: ProjectsAgentJobsListQuery,
    ) -> ProjectsAgentJobsListResult;

    /// 404 project_agent_job_not_found.
    #[get("/projects/{project_id}/agent-jobs/{job_id}", bare, positional(project_id, job_id))]
    pub fn get(project_id: &str, job_id: &str) -> ProjectAgentJobRecord;

    /// For the owner, while the job is pending or retry_waiting: otherwise 409
    /// project_agent_job_invalid_state.
    #[post("/projects/{project_id}/agent-jobs/{job_id}/cancel", bare, positional(project_id, job_id))]
    pub fn cancel(project_id: &str, job_id: &str) -> ProjectAgentJobRecord;
}

/// An observer only reads; a deriver also writes derived outputs and inbox items.
#[choice]
pub enum ProjectRole {
    Owner,
    Observer,
    Deriver,
}

#[choice]
pub enum ProjectAssignableMemberRole {
    Observer,
    Deriver,
}

#[choice]
pub enum ProjectStatus {
    Active,
    Archived,
}

/// session_default: made by the server for a session created without a project.
#[choice]
pub enum ProjectKind {
    SessionDefault,
    Manual,
}

#[choice]
pub enum ProjectMemberStatus {
    Active,
    Removed,
}

#[choice]
pub enum ProjectMemberSubjectType {
    Account,
    Client,
}

#[choice]
pub enum ProjectEventVisibility {
    Project,
    Owner,
    Internal,
}

#[choice]
pub enum ProjectEventSource {
    Api,
    RuntimeJob,
    Migration,
    System,
}

#[choice]
pub enum DerivedOutputStatus {
    Draft,
    Published,
    Archived,
}

#[choice]
pub enum ProjectInboxItemStatus {
    Pending,
    Accepted,
    Rejected,
    Archived,
}

#[choice]
pub enum ProjectInboxDecision {
    Accept,
    Reject,
    Archive,
}

#[choice]
pub enum AgentBindingStatus {
    Enabled,
    Disabled,
    Error,
}

// ---- Projects and their sessions

#[record]
pub struct ProjectRecord {
    pub id: String,
    pub workspace_id: String,
    /// The owner.
    pub account_id: String,
    pub name: String,
    pub description: Nullable<String>,
    pub kind: ProjectKind,
    pub status: ProjectStatus,
    /// The caller's own role in this project.
    pub role: ProjectRole,
    pub settings_override: Json,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct ProjectSessionSummary {
    pub id: String,
    pub workspace_id: Nullable<String>,
    pub project_id: Nullable<String>,
    pub title: Nullable<String>,
    pub status: ProjectStatus,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct ProjectsListResult {
    #[items]
    pub items: Vec<ProjectRecord>,
    /// Null on the last page.
    pub next_cursor: Nullable<String>,
}

#[record]
pub struct ProjectsListSessionsResult {
    #[items]
    pub items: Vec<ProjectSessionSummary>,
    pub next_cursor: Nullable<String>,
}

/// What `projects.list` takes.
#[record]
pub struct ProjectsListQuery {
    pub role: Option<ProjectRole>,
    /// The server's default is "active".
    pub status: Option<ProjectStatus>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    /// nextCursor of the page before.
    pub cursor: Option<String>,
}

/// What `projects.listSessions` takes.
#[record]
pub struct ProjectsListSessionsQuery {
    /// Both when absent.
    pub status: Option<ProjectStatus>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    pub cursor: Option<String>,
}

// ---- Events

#[record]
pub struct ProjectEventRecord {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    /// Counts from 1 within the project; the cursor for polling and for resuming.
    pub sequence: i64,
    /// An open set: see listEvents.
    pub r#type: String,
    pub visibility: ProjectEventVisibility,
    pub source: ProjectEventSource,
    pub actor_account_id: Nullable<String>,
    pub actor_client_id: Nullable<String>,
    pub session_id: Nullable<String>,
    pub branch_id: Nullable<String>,
    pub floor_id: Nullable<String>,
    pub page_id: Nullable<String>,
    pub message_id: Nullable<String>,
    pub operation_log_id: Nullable<String>,
    /// Ties related events together; often the id of the request.
    pub correlation_id: Nullable<String>,
    /// The event that led to this one.
    pub causation_event_id: Nullable<String>,
    /// A short summary, never full text; its keys stay in snake_case.
    pub payload: Json,
    pub created_at: i64,
}

#[record]
pub struct ProjectsListEventsResult {
    /// By ascending sequence.
    #[items]
    pub items: Vec<ProjectEventRecord>,
    /// The last item's sequence; on an empty page the `after` that was asked for (0 without one).
    pub next_after: Nullable<i64>,
    pub has_more: bool,
}

/// What `projects.listEvents` takes.
#[record(on_write = write_event_filter)]
pub struct ProjectsListEventsQuery {
    /// Only events with a greater sequence; the server's default is 0.
    pub after: Option<ProjectEventPosition>,
    /// At most 20 exact names; empty entries are dropped, and the parameter too if nothing is left.
    pub types: Option<ProjectEventTypes>,
    pub session_id: Option<String>,
    /// 1 to 500; the server's default is 100.
    pub limit: Option<i64>,
}

/// What `projects.streamEvents` takes.
#[record(on_write = write_event_filter)]
pub struct ProjectsStreamEventsQuery {
    pub after: Option<ProjectEventPosition>,
    /// As for listEvents.
    pub types: Option<ProjectEventTypes>,
    pub session_id: Option<String>,
    /// Sent as Last-Event-ID, but only when `after` is absent (an `after` of 0 counts as given).
    #[wire("last-event-id")]
    #[header]
    pub last_event_id: Option<ProjectEventPosition>,
}

// ---- Members

#[record(on_read = infer_subject)]
pub struct ProjectMember {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    /// The member, or the account that the member client belongs to.
    pub account_id: String,
    pub role: ProjectRole,
    pub status: ProjectMemberStatus,
    /// "account" when an older server omits it.
    #[default("account")]
    pub subject_type: ProjectMemberSubjectType,
    /// The account's or client's id; accountId when an older server omits it.
    pub subject_id: String,
    /// Set when the member is a client.
    pub client_id: Nullable<String>,
    pub created_by_account_id: Nullable<String>,
    pub created_by_client_id: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct ProjectsAddMemberInput {
    /// The account to add, not the caller.
    pub account_id: String,
    pub role: ProjectAssignableMemberRole,
}

#[record]
pub struct ProjectsAddMemberBySubjectInput {
    pub subject_type: ProjectMemberSubjectType,
    pub subject_id: String,
    pub role: ProjectAssignableMemberRole,
}

/// What `projects.addObserver` takes.
#[record]
pub struct ProjectsAddObserverInput {
    #[wire("account_id")]
    pub observer_account_id: String,
}

/// What `projects.addDeriver` takes.
#[record]
pub struct ProjectsAddDeriverInput {
    #[wire("account_id")]
    pub deriver_account_id: String,
}

// ---- Derived outputs: JSON results kept beside the story. They never change a session, variable, memory or
// session state.

#[record]
pub struct DerivedOutputRecord {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    /// The project's owner.
    pub account_id: String,
    /// Who created this output.
    pub owner_account_id: String,
    pub owner_client_id: Nullable<String>,
    pub source_session_id: Nullable<String>,
    pub source_floor_id: Nullable<String>,
    pub source_page_id: Nullable<String>,
    /// The caller's own category, such as summary.candidate.
    pub domain: String,
    pub value: Json,
    pub status: DerivedOutputStatus,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct ProjectsDerivedOutputsListResult {
    #[items]
    pub items: Vec<DerivedOutputRecord>,
    pub next_cursor: Nullable<String>,
}

#[choice]
pub enum ProjectsCreateDerivedOutputStatus {
    Draft,
    Published,
}

#[record]
pub struct ProjectsCreateDerivedOutputInput {
    /// 1 to 128 characters.
    pub domain: String,
    /// A string is sent as it is; null is left out, as the server refuses it.
    pub source_session_id: Option<Nullable<String>>,
    /// Likewise.
    pub source_floor_id: Option<Nullable<String>>,
    /// Likewise.
    pub source_page_id: Option<Nullable<String>>,
    /// At most 256 KiB; the server's default is {}.
    pub value: Option<Json>,
    /// The server's default is "draft".
    pub status: Option<ProjectsCreateDerivedOutputStatus>,
}

#[record]
pub struct ProjectsUpdateDerivedOutputInput {
    /// Replaces the value.
    pub value: Option<Json>,
    pub status: Option<DerivedOutputStatus>,
}

/// What `projects.derivedOutputs.list` takes.
#[record]
pub struct ProjectsDerivedOutputsListQuery {
    pub domain: Option<String>,
    pub status: Option<DerivedOutputStatus>,
    pub source_session_id: Option<String>,
    pub owner_account_id: Option<String>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    pub cursor: Option<String>,
}

// ---- Inbox: proposals that wait for the owner. A decision is only recorded; accepting applies nothing.

#[record]
pub struct ProjectInboxItem {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    /// The project's owner.
    pub account_id: String,
    pub sender_account_id: String,
    pub sender_client_id: Nullable<String>,
    /// The sender's own category.
    pub r#type: String,
    pub title: Nullable<String>,
    pub payload: Json,
    pub source_event_id: Nullable<String>,
    pub source_session_id: Nullable<String>,
    pub source_floor_id: Nullable<String>,
    pub source_page_id: Nullable<String>,
    pub status: ProjectInboxItemStatus,
    pub decided_by_account_id: Nullable<String>,
    pub decided_by_client_id: Nullable<String>,
    pub decided_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct ProjectsInboxListResult {
    #[items]
    pub items: Vec<ProjectInboxItem>,
    pub next_cursor: Nullable<String>,
}

#[record]
pub struct ProjectsCreateInboxItemInput {
    /// 1 to 128 characters.
    pub r#type: String,
    /// At most 200 characters; null and absent mean the same to the server (@tavern/sdk leaves a null out).
    pub title: Option<Nullable<String>>,
    /// At most 256 KiB; the server's default is {}.
    pub payload: Option<Json>,
    /// A string is sent as it is; null is left out, as the server refuses it.
    pub source_event_id: Option<Nullable<String>>,
    /// Likewise.
    pub source_session_id: Option<Nullable<String>>,
    /// Likewise.
    pub source_floor_id: Option<Nullable<String>>,
    /// Likewise.
    pub source_page_id: Option<Nullable<String>>,
}

/// What `projects.inbox.list` takes.
#[record]
pub struct ProjectsInboxListQuery {
    pub status: Option<ProjectInboxItemStatus>,
    pub r#type: Option<String>,
    pub sender_account_id: Option<String>,
    pub source_session_id: Option<String>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    pub cursor: Option<String>,
}

/// What `projects.inbox.accept` takes.
#[record]
pub struct ProjectsInboxAcceptInput {
    /// At most 500 characters, kept only in the operation log; null and absent mean the same (@tavern/sdk
    /// leaves a null out).
    pub note: Option<Nullable<String>>,
}

/// What `projects.inbox.reject` takes.
#[record]
pub struct ProjectsInboxRejectInput {
    pub note: Option<TextPatch>,
}

/// What `projects.inbox.archive` takes.
#[record]
pub struct ProjectsInboxArchiveInput {
    pub note: Option<TextPatch>,
}

// ---- Agent bindings: an agent type (workspaces.api) switched on in this project. Every member reads; the
// owner manages and runs.

#[record]
pub struct ProjectAgentBindingRecord {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    pub account_id: String,
    pub agent_type_id: String,
    pub status: AgentBindingStatus,
    pub scope_kind: AgentScopeKind,
    pub llm_profile_id: Nullable<String>,
    pub tool_policy_id: Nullable<String>,
    pub mcp_bindings: Vec<AgentMcpBindingEntry>,
    pub event_subscriptions: Vec<AgentEventSubscription>,
    pub grants: JsonObject,
    pub metadata: JsonObject,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct ProjectsAgentBindingsCreateInput {
    pub agent_type_id: String,
    /// The agent type's when absent.
    pub scope_kind: Option<AgentScopeKind>,
    pub llm_profile_id: Option<TextPatch>,
    pub tool_policy_id: Option<TextPatch>,
    pub mcp_bindings: Option<Vec<AgentMcpBindingEntryInput>>,
    pub event_subscriptions: Option<Vec<AgentEventSubscriptionInput>>,
    pub grants: Option<JsonObject>,
    pub metadata: Option<JsonObject>,
}

#[record]
pub struct ProjectsAgentBindingsUpdateInput {
    pub scope_kind: Option<AgentScopeKind>,
    pub status: Option<AgentBindingStatus>,
    pub llm_profile_id: Option<TextPatch>,
    pub tool_policy_id: Option<TextPatch>,
    pub mcp_bindings: Option<Vec<AgentMcpBindingEntryInput>>,
    pub event_subscriptions: Option<Vec<AgentEventSubscriptionInput>>,
    pub grants: Option<JsonObject>,
    pub metadata: Option<JsonObject>,
}

#[record]
pub struct ProjectsAgentBindingsRunInput {
    /// Null and absent mean the same to the server (@tavern/sdk leaves a null out).
    pub trigger_reason: Option<Nullable<String>>,
    /// The server's default is true: rehearse and write nothing.
    pub dry_run: Option<bool>,
    pub input_json: Option<JsonObject>,
}

#[record]
pub struct ProjectAgentBindingRunResult {
    pub job_id: String,
    /// False when an existing job with the same dedupeKey was reused.
    pub created: bool,
    pub agent_binding_id: String,
    pub dedupe_key: Nullable<String>,
}

// ---- Settings: what the project overrides of its workspace's configuration. Each PUT replaces one record
// whole.

#[record]
pub struct ProjectLlmProfileOverrideRecord {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    pub base_profile_id: String,
    pub override_json: JsonObject,
    pub status: ProjectStatus,
    pub created_at: i64,
    pub updated_at: i64,
}

#[choice]
pub enum ProjectMcpBindingStatus {
    Enabled,
    Disabled,
}

#[record]
pub struct ProjectMcpBindingRecord {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    pub mcp_server_id: String,
    pub status: ProjectMcpBindingStatus,
    pub allowed_tools: Vec<String>,
    pub config_override_json: JsonObject,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct ProjectToolPolicyOverrideRecord {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    pub base_policy_id: String,
    pub override_json: JsonObject,
    pub status: ProjectStatus,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct ProjectsUpdateLlmInput {
    pub base_profile_id: String,
    /// {} when absent.
    pub override_json: Option<JsonObject>,
}

#[record]
pub struct ProjectsUpdateMcpInput {
    /// A project has one record for each server.
    pub mcp_server_id: String,
    /// `[]` when absent.
    pub allowed_tools: Option<Vec<String>>,
    /// {} when absent.
    pub config_override_json: Option<JsonObject>,
    /// "enabled" when absent.
    pub status: Option<ProjectMcpBindingStatus>,
}

#[record]
pub struct ProjectsUpdateToolPolicyInput {
    /// A project has one record for each policy.
    pub base_policy_id: String,
    /// {} when absent.
    pub override_json: Option<JsonObject>,
    /// "active" when absent.
    pub status: Option<ProjectStatus>,
}

// ---- Effective configuration: a read-only view. Alone among these routes it is camelCase on the wire, at
// every depth.

/// The layer that supplied the value.
#[choice]
pub enum EffectiveConfigSource {
    Workspace,
    Project,
    Session,
}

/// To a caller, a ProjectMcpBindingRecord.
#[record(camel)]
pub struct EffectiveMcpBindingRecord {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    pub mcp_server_id: String,
    pub status: ProjectMcpBindingStatus,
    pub allowed_tools: Vec<String>,
    pub config_override_json: JsonObject,
    pub created_at: i64,
    pub updated_at: i64,
}

/// To a caller, a ProjectToolPolicyOverrideRecord.
#[record(camel)]
pub struct EffectiveToolPolicyOverrideRecord {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    pub base_policy_id: String,
    pub override_json: JsonObject,
    pub status: ProjectStatus,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record(camel)]
pub struct EffectiveLlmProfileView {
    pub source: EffectiveConfigSource,
    /// Null, like override, when the project overrides nothing.
    pub profile_id: Nullable<String>,
    pub r#override: Nullable<JsonObject>,
}

#[record(camel)]
pub struct EffectiveToolPoliciesView {
    /// Archived ones included.
    pub overrides: Vec<EffectiveToolPolicyOverrideRecord>,
}

#[record(camel)]
pub struct EffectiveMcpBindingView {
    /// "project" as soon as it has one binding.
    pub source: EffectiveConfigSource,
    /// Disabled ones included.
    pub bindings: Vec<EffectiveMcpBindingRecord>,
}

#[record(camel)]
pub struct ProjectEffectiveConfigView {
    pub project_id: String,
    pub workspace_id: String,
    pub llm_profile: EffectiveLlmProfileView,
    pub tool_policies: EffectiveToolPoliciesView,
    pub mcp: EffectiveMcpBindingView,
}

// ---- The project's own lifecycle, for the owner. The server has these routes; @tavern/sdk does not, so the
// names are ours.

#[record]
pub struct ProjectsCreateInput {
    /// 1 to 200 characters, trimmed.
    pub name: String,
    /// The account's default workspace when absent.
    pub workspace_id: Option<String>,
    /// At most 2000 characters.
    pub description: Option<TextPatch>,
    /// Comes back as settingsOverride.
    pub settings: Option<ObjectPatch>,
}

#[record]
pub struct ProjectsUpdateInput {
    pub name: Option<String>,
    pub description: Option<TextPatch>,
    /// Replaces the whole object; null makes it {}.
    pub settings: Option<ObjectPatch>,
}

#[record]
pub struct ProjectsDuplicateInput {
    /// When absent, the source's name followed by " (副本)".
    pub name: Option<String>,
}

// ---- Agent jobs: the runs that bindings have queued. The server has these routes; @tavern/sdk does not, so
// the names are ours.

#[choice]
pub enum ProjectAgentJobStatus {
    Pending,
    Leased,
    Running,
    RetryWaiting,
    Succeeded,
    DeadLetter,
    Cancelled,
}

#[record]
pub struct ProjectAgentJobRecord {
    /// The jobId of agentBindings.run.
    pub id: String,
    /// dead_letter: failed for good.
    pub status: ProjectAgentJobStatus,
    pub phase: Nullable<String>,
    pub attempt_count: i64,
    pub max_attempts: i64,
    /// The earliest time of the next attempt.
    pub available_at: Nullable<i64>,
    pub started_at: Nullable<i64>,
    pub finished_at: Nullable<i64>,
    pub last_error: Nullable<String>,
    pub last_error_code: Nullable<String>,
    /// Such as fatal, retryable or uncertain.
    pub last_error_class: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub agent_type_id: Nullable<String>,
    pub agent_binding_id: Nullable<String>,
    /// Null for a manual run.
    pub source_event_id: Nullable<String>,
    /// Such as event or manual.
    pub trigger_type: Nullable<String>,
    pub dry_run: bool,
    /// The output targets that the job declares.
    pub delivery_targets: Vec<String>,
    pub result: Nullable<JsonObject>,
}

#[record]
pub struct ProjectsAgentJobsListResult {
    #[items]
    pub items: Vec<ProjectAgentJobRecord>,
    pub total: i64,
}

/// What `projects.agentJobs.list` takes.
#[record]
pub struct ProjectsAgentJobsListQuery {
    pub status: Option<ProjectAgentJobStatus>,
    /// At most 100.
    pub limit: Option<i64>,
    pub offset: Option<i64>,
}

/// The sequence of the last event that has been seen.
#[union]
pub enum ProjectEventPosition {
    Sequence(i64),
    Text(String),
}

/// Names of events: a list, or one text with commas.
#[union]
pub enum ProjectEventTypes {
    List(Vec<String>),
    Text(String),
}

fn write_event_filter(query: &mut Fields<'_>) -> Result<(), Mismatch> {
    let listed = query
        .items("types")
        .chain(query.get("types"))
        .filter_map(JsonText::text)
        .collect::<Vec<_>>()
        .join(",");
    match listed.split(',').map(str::trim).filter(|name| !name.is_empty()).collect::<Vec<_>>() {
        names if names.is_empty() => query.remove("types"),
        names => query.set("types", quoted(&names.join(","))),
    }
    if query.get("after").is_some() {
        query.remove("last-event-id");
    }
    Ok(())
}

fn infer_subject(member: &mut Fields<'_>) -> Result<(), Mismatch> {
    member.fall_back("subjectId", &["accountId"]);
    Ok(())
}
