//! Templates for background agents.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// The templates for background agents that a workspace offers to its projects. A client key gets 403
/// `agent_type_account_only`.
#[resource("workspaces.agentTypes")]
impl WorkspacesAgentTypesResource {
    /// Every agent type of a workspace.
    #[get(
        "/workspaces/{workspace_id}/agent-types",
        at = "items",
        positional(workspace_id),
        js_options = "WorkspaceAgentTypesListOptions"
    )]
    pub fn list(workspace_id: &str) -> Vec<AgentTypeRecord>;

    /// One agent type.
    ///
    /// Errors: 404 `agent_type_not_found`.
    #[get(
        "/workspaces/{workspace_id}/agent-types/{agent_type_id}",
        bare,
        positional(workspace_id, agent_type_id),
        js_options = "WorkspaceAgentTypesRequestOptions"
    )]
    pub fn get(workspace_id: &str, agent_type_id: &str) -> AgentTypeRecord;

    /// Defines an agent type. It does nothing until a project binds it with `projects.agentBindings.create`.
    ///
    /// Errors: 409 `agent_type_key_conflict`. 403 `agent_allowed_output_target_forbidden` when the grants
    /// name a refused target.
    #[post("/workspaces/{workspace_id}/agent-types", bare, positional(workspace_id, input))]
    pub fn create(workspace_id: &str, #[body] input: WorkspaceAgentTypesCreateInput) -> AgentTypeRecord;

    /// Changes an agent type's name, status or defaults.
    ///
    /// Errors: 404 `agent_type_not_found`. 403 `agent_allowed_output_target_forbidden`.
    #[patch(
        "/workspaces/{workspace_id}/agent-types/{agent_type_id}",
        bare,
        positional(workspace_id, agent_type_id, input)
    )]
    pub fn update(
        workspace_id: &str,
        agent_type_id: &str,
        #[body] input: WorkspaceAgentTypesUpdateInput,
    ) -> AgentTypeRecord;

    /// Disables an agent type. Types cannot be deleted.
    ///
    /// Errors: 409 `agent_type_in_use` while an enabled binding refers to it.
    #[post(
        "/workspaces/{workspace_id}/agent-types/{agent_type_id}/disable",
        bare,
        positional(workspace_id, agent_type_id)
    )]
    pub fn disable(workspace_id: &str, agent_type_id: &str) -> AgentTypeRecord;

    /// Lets projects bind and run an agent type again.
    #[post(
        "/workspaces/{workspace_id}/agent-types/{agent_type_id}/enable",
        bare,
        positional(workspace_id, agent_type_id)
    )]
    pub fn enable(workspace_id: &str, agent_type_id: &str) -> AgentTypeRecord;
}

/// How much an agent works on at a time.
#[choice]
pub enum AgentScopeKind {
    Floor,
    Session,
    Project,
    Workspace,
}

/// A disabled agent type can be neither bound nor run.
#[choice]
pub enum AgentTypeStatus {
    Active,
    Disabled,
}

/// What `grants.allowed_output_targets` may list. Agents never write the main story directly: the server
/// refuses `session_messages`, floor, `page_active`, `variable_live`, `memory_live` and
/// `session_state_live_head`.
#[choice]
pub enum AgentOutputTarget {
    PageStagedWrite,
    DerivedOutput,
    ProjectInbox,
    SessionStateProposal,
    ClientData,
    PluginData,
}

/// A tool server that an agent may use.
#[record]
pub struct AgentMcpBindingEntry {
    pub mcp_server_id: String,
    /// Null when no list was given.
    pub allowed_tools: Nullable<Vec<String>>,
    pub config_override_json: Nullable<JsonObject>,
}

/// A kind of project event that sets an agent off.
#[record]
pub struct AgentEventSubscription {
    /// A project event type, such as `floor.committed`.
    pub r#type: String,
    pub filter_json: Nullable<JsonObject>,
}

/// A tool server to let an agent use.
#[record]
pub struct AgentMcpBindingEntryInput {
    pub mcp_server_id: String,
    pub allowed_tools: Option<Vec<String>>,
    pub config_override_json: Option<Nullable<JsonObject>>,
}

/// A kind of project event that should set an agent off.
#[record]
pub struct AgentEventSubscriptionInput {
    pub r#type: String,
    pub filter_json: Option<Nullable<JsonObject>>,
}

/// An agent type's settings, which are also the most that a project's binding may ask for.
#[record]
pub struct AgentTypeDefaults {
    pub llm_profile_id: Nullable<String>,
    pub tool_policy_id: Nullable<String>,
    pub mcp_bindings: Vec<AgentMcpBindingEntry>,
    pub event_subscriptions: Vec<AgentEventSubscription>,
    /// For example `{"allowed_output_targets":["derived_output"]}`.
    pub grants: JsonObject,
    pub metadata: JsonObject,
}

/// The settings to give an agent type.
#[record]
pub struct AgentTypeDefaultsInput {
    pub llm_profile_id: Option<TextPatch>,
    pub tool_policy_id: Option<TextPatch>,
    pub mcp_bindings: Option<Vec<AgentMcpBindingEntryInput>>,
    pub event_subscriptions: Option<Vec<AgentEventSubscriptionInput>>,
    pub grants: Option<JsonObject>,
    pub metadata: Option<JsonObject>,
}

/// A template for a background agent.
#[record]
pub struct AgentTypeRecord {
    pub id: String,
    pub workspace_id: String,
    pub account_id: String,
    /// Unique within the workspace.
    pub key: String,
    pub name: String,
    pub scope_kind: AgentScopeKind,
    pub status: AgentTypeStatus,
    pub defaults: AgentTypeDefaults,
    pub created_at: i64,
    pub updated_at: i64,
}

/// An agent type to define.
#[record]
pub struct WorkspaceAgentTypesCreateInput {
    /// 1 to 120 characters; cannot be changed later.
    pub key: String,
    /// 1 to 200 characters.
    pub name: String,
    /// Cannot be changed later.
    pub scope_kind: AgentScopeKind,
    #[empty_is_absent]
    pub defaults: Option<AgentTypeDefaultsInput>,
}

/// The changes to an agent type.
#[record]
pub struct WorkspaceAgentTypesUpdateInput {
    pub name: Option<String>,
    pub status: Option<AgentTypeStatus>,
    /// Replaces all the defaults: the server resets a field that is left out to null or empty.
    #[empty_is_absent]
    pub defaults: Option<AgentTypeDefaultsInput>,
}
