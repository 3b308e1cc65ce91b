//! The agents of a project.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// The agent types that are switched on in a project. Every member may read them; the owner manages and runs
/// them.
#[resource("projects.agentBindings")]
impl ProjectsAgentBindingsResource {
    /// Every binding of a project.
    #[get("/projects/{project_id}/agent-bindings", at = "items", positional(project_id))]
    pub fn list(project_id: &str) -> Vec<ProjectAgentBindingRecord>;

    /// One binding.
    ///
    /// Errors: 404 `binding_not_found`.
    #[get(
        "/projects/{project_id}/agent-bindings/{binding_id}",
        bare,
        positional(project_id, binding_id),
        js_options = "ProjectsAgentBindingsRequestOptions"
    )]
    pub fn get(project_id: &str, binding_id: &str) -> ProjectAgentBindingRecord;

    /// Switches an agent type on in a project. A binding may only narrow its type's defaults.
    ///
    /// Errors: 403 `agent_override_expands_grants`, `agent_override_expands_output_targets`,
    /// `agent_override_expands_subscriptions`, `agent_override_expands_mcp`. 409 `agent_type_disabled`, or
    /// `agent_type_workspace_mismatch` when the scope or the workspace does not fit.
    #[post("/projects/{project_id}/agent-bindings", bare, positional(project_id, input))]
    pub fn create(
        project_id: &str,
        #[body] input: ProjectsAgentBindingsCreateInput,
    ) -> ProjectAgentBindingRecord;

    /// Changes a binding, within its type's defaults. The server reads an absent `llmProfileId` or
    /// `toolPolicyId` as null, so give them again to keep them.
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

    /// Stops a binding from running.
    #[post(
        "/projects/{project_id}/agent-bindings/{binding_id}/disable",
        bare,
        positional(project_id, binding_id)
    )]
    pub fn disable(project_id: &str, binding_id: &str) -> ProjectAgentBindingRecord;

    /// Lets a binding run again.
    #[post(
        "/projects/{project_id}/agent-bindings/{binding_id}/enable",
        bare,
        positional(project_id, binding_id)
    )]
    pub fn enable(project_id: &str, binding_id: &str) -> ProjectAgentBindingRecord;

    /// Queues one run of the agent, and returns at once. On older servers the job has no processor, and ends
    /// as `dead_letter`.
    ///
    /// Errors: 409 `binding_disabled`. 409 `agent_type_disabled`.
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

/// Only an enabled binding runs.
#[choice]
pub enum AgentBindingStatus {
    Enabled,
    Disabled,
    Error,
}

/// An agent type as it is switched on in one project.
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

/// The agent type to bind, and what to narrow of its defaults.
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

/// The changes to a binding.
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

/// How to run an agent once.
#[record]
pub struct ProjectsAgentBindingsRunInput {
    pub trigger_reason: Option<Nullable<String>>,
    /// The server's default is true: rehearse and write nothing.
    pub dry_run: Option<bool>,
    pub input_json: Option<JsonObject>,
}

/// An agent's run that has just been queued.
#[record]
pub struct ProjectAgentBindingRunResult {
    pub job_id: String,
    /// False when an existing job with the same `dedupeKey` was reused.
    pub created: bool,
    pub agent_binding_id: String,
    pub dedupe_key: Nullable<String>,
}
