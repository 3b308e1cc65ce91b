//! Workspaces, and the agent types (templates for background agents) that a workspace offers to its projects.
//! No `data` envelope here: one record is the whole body, a list lies at `items`. Only an account may call
//! these routes; a client key gets 403 agent_type_account_only or 403 workspace_account_only.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("workspaces.agentTypes")]
impl WorkspacesAgentTypesResource {
    /// Not paged.
    #[get(
        "/workspaces/{workspace_id}/agent-types",
        at = "items",
        positional(workspace_id),
        js_options = "WorkspaceAgentTypesListOptions"
    )]
    pub fn list(workspace_id: &str) -> Vec<AgentTypeRecord>;

    /// 404 agent_type_not_found.
    #[get(
        "/workspaces/{workspace_id}/agent-types/{agent_type_id}",
        bare,
        positional(workspace_id, agent_type_id),
        js_options = "WorkspaceAgentTypesRequestOptions"
    )]
    pub fn get(workspace_id: &str, agent_type_id: &str) -> AgentTypeRecord;

    /// A type does nothing until a project binds it (projects.agentBindings.create).
    ///
    /// 409 agent_type_key_conflict. 403 agent_allowed_output_target_forbidden when the grants name a refused
    /// target.
    #[post("/workspaces/{workspace_id}/agent-types", bare, positional(workspace_id, input))]
    pub fn create(workspace_id: &str, #[body] input: WorkspaceAgentTypesCreateInput) -> AgentTypeRecord;

    /// 404 agent_type_not_found. 403 agent_allowed_output_target_forbidden.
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

    /// Types cannot be deleted, only disabled. 409 agent_type_in_use while an enabled binding refers to it.
    #[post(
        "/workspaces/{workspace_id}/agent-types/{agent_type_id}/disable",
        bare,
        positional(workspace_id, agent_type_id)
    )]
    pub fn disable(workspace_id: &str, agent_type_id: &str) -> AgentTypeRecord;

    #[post(
        "/workspaces/{workspace_id}/agent-types/{agent_type_id}/enable",
        bare,
        positional(workspace_id, agent_type_id)
    )]
    pub fn enable(workspace_id: &str, agent_type_id: &str) -> AgentTypeRecord;
}

#[resource("workspaces")]
impl WorkspacesResource {
    #[get("/workspaces", at = "items")]
    pub fn list(#[query] options: WorkspacesListQuery) -> Vec<WorkspaceRecord>;

    /// 404 workspace_not_found, also for a workspace of another account.
    #[get("/workspaces/{workspace_id}", bare, positional(workspace_id))]
    pub fn get(workspace_id: &str) -> WorkspaceRecord;

    /// The new workspace is always "manual". 400 workspace_name_required. 404 account_not_found.
    #[post("/workspaces", bare, positional(input))]
    pub fn create(#[body] input: WorkspacesCreateInput) -> WorkspaceRecord;

    /// 400 workspace_update_empty with no field, 400 workspace_name_required. 404 workspace_not_found.
    #[patch("/workspaces/{workspace_id}", bare, positional(workspace_id, input))]
    pub fn update(workspace_id: &str, #[body] input: WorkspacesUpdateInput) -> WorkspaceRecord;

    /// 409 workspace_default_immutable for the default workspace, 409 workspace_already_archived.
    #[post("/workspaces/{workspace_id}/archive", bare, positional(workspace_id))]
    pub fn archive(workspace_id: &str) -> WorkspaceRecord;

    /// 409 workspace_not_archived.
    #[post("/workspaces/{workspace_id}/restore", bare, positional(workspace_id))]
    pub fn restore(workspace_id: &str) -> WorkspaceRecord;
}

#[choice]
pub enum AgentScopeKind {
    Floor,
    Session,
    Project,
    Workspace,
}

#[choice]
pub enum AgentTypeStatus {
    Active,
    Disabled,
}

/// What `grants.allowed_output_targets` may list. Agents never write the main story directly: the server
/// refuses session_messages, floor, page_active, variable_live, memory_live and session_state_live_head.
#[choice]
pub enum AgentOutputTarget {
    PageStagedWrite,
    DerivedOutput,
    ProjectInbox,
    SessionStateProposal,
    ClientData,
    PluginData,
}

#[record]
pub struct AgentMcpBindingEntry {
    pub mcp_server_id: String,
    /// Null when no list was given (@tavern/sdk declares null but turns it into `[]`).
    pub allowed_tools: Nullable<Vec<String>>,
    pub config_override_json: Nullable<JsonObject>,
}

#[record]
pub struct AgentEventSubscription {
    /// A project event type, such as floor.committed.
    pub r#type: String,
    pub filter_json: Nullable<JsonObject>,
}

#[record]
pub struct AgentMcpBindingEntryInput {
    pub mcp_server_id: String,
    pub allowed_tools: Option<Vec<String>>,
    /// Null and absent mean the same to the server (@tavern/sdk leaves a null out).
    pub config_override_json: Option<Nullable<JsonObject>>,
}

#[record]
pub struct AgentEventSubscriptionInput {
    pub r#type: String,
    /// Null and absent mean the same to the server (@tavern/sdk leaves a null out).
    pub filter_json: Option<Nullable<JsonObject>>,
}

/// Also the most that a project's binding may ask for.
#[record]
pub struct AgentTypeDefaults {
    pub llm_profile_id: Nullable<String>,
    pub tool_policy_id: Nullable<String>,
    pub mcp_bindings: Vec<AgentMcpBindingEntry>,
    pub event_subscriptions: Vec<AgentEventSubscription>,
    /// For example {"allowed_output_targets":["derived_output"]}.
    pub grants: JsonObject,
    pub metadata: JsonObject,
}

/// With no field set, `defaults` is left out of the request altogether.
#[record]
pub struct AgentTypeDefaultsInput {
    pub llm_profile_id: Option<TextPatch>,
    pub tool_policy_id: Option<TextPatch>,
    pub mcp_bindings: Option<Vec<AgentMcpBindingEntryInput>>,
    pub event_subscriptions: Option<Vec<AgentEventSubscriptionInput>>,
    pub grants: Option<JsonObject>,
    pub metadata: Option<JsonObject>,
}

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

#[record]
pub struct WorkspaceAgentTypesUpdateInput {
    pub name: Option<String>,
    pub status: Option<AgentTypeStatus>,
    /// Replaces all the defaults: the server resets a field that is left out to null or empty.
    #[empty_is_absent]
    pub defaults: Option<AgentTypeDefaultsInput>,
}

#[choice]
pub enum WorkspaceKind {
    Default,
    Manual,
}

#[choice]
pub enum WorkspaceStatus {
    Active,
    Archived,
}

#[record]
pub struct WorkspaceRecord {
    pub id: String,
    pub account_id: String,
    pub name: String,
    /// Every account has exactly one "default", made by the server.
    pub kind: WorkspaceKind,
    pub is_default: bool,
    pub status: WorkspaceStatus,
    pub settings: JsonObject,
    pub archived_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct WorkspacesCreateInput {
    /// 1 to 200 characters, trimmed.
    pub name: String,
    /// {} when absent.
    pub settings: Option<JsonObject>,
}

#[record]
pub struct WorkspacesUpdateInput {
    pub name: Option<String>,
    /// Replaces the whole object; null makes it {}.
    pub settings: Option<ObjectPatch>,
}

/// What `workspaces.list` takes.
#[record]
pub struct WorkspacesListQuery {
    /// Only this status, whatever includeArchived says.
    pub status: Option<WorkspaceStatus>,
    /// Without it, only active workspaces are listed.
    pub include_archived: Option<bool>,
}
