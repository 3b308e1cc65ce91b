//! What a project overrides of its workspace's configuration.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// What a project overrides of its workspace's configuration. Each update replaces one record whole.
#[resource("projects.settings")]
impl ProjectsSettingsResource {
    /// The project's model override, or null when it has none.
    #[get(
        "/projects/{project_id}/settings/llm-profile-override",
        at = "item",
        positional(project_id),
        js_options = "ProjectsSettingsRequestOptions"
    )]
    pub fn get_llm(project_id: &str) -> Nullable<ProjectLlmProfileOverrideRecord>;

    /// Sets the model profile that the project uses, and what it changes of it.
    #[put("/projects/{project_id}/settings/llm-profile-override", bare, positional(project_id, input))]
    pub fn update_llm(
        project_id: &str,
        #[body] input: ProjectsUpdateLlmInput,
    ) -> ProjectLlmProfileOverrideRecord;

    /// The tool servers that are bound to the project.
    #[get("/projects/{project_id}/settings/mcp-bindings", at = "items", positional(project_id))]
    pub fn get_mcp(project_id: &str) -> Vec<ProjectMcpBindingRecord>;

    /// Binds a tool server to the project, or replaces its binding.
    #[put("/projects/{project_id}/settings/mcp-bindings", bare, positional(project_id, input))]
    pub fn update_mcp(project_id: &str, #[body] input: ProjectsUpdateMcpInput) -> ProjectMcpBindingRecord;

    /// The project's overrides of tool policies.
    #[get("/projects/{project_id}/settings/tool-policy-overrides", at = "items", positional(project_id))]
    pub fn get_tool_policy(project_id: &str) -> Vec<ProjectToolPolicyOverrideRecord>;

    /// Sets what the project changes of one tool policy.
    #[put("/projects/{project_id}/settings/tool-policy-overrides", bare, positional(project_id, input))]
    pub fn update_tool_policy(
        project_id: &str,
        #[body] input: ProjectsUpdateToolPolicyInput,
    ) -> ProjectToolPolicyOverrideRecord;
}

/// The model profile that a project uses, and what it changes of it.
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

/// Whether a project's sessions get a tool server's tools.
#[choice]
pub enum ProjectMcpBindingStatus {
    Enabled,
    Disabled,
}

/// A tool server as it is bound to one project.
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

/// What a project changes of one tool policy.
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

/// A project's model override.
#[record]
pub struct ProjectsUpdateLlmInput {
    pub base_profile_id: String,
    /// `{}` when absent.
    pub override_json: Option<JsonObject>,
}

/// A project's binding of one tool server.
#[record]
pub struct ProjectsUpdateMcpInput {
    /// A project has one record for each server.
    pub mcp_server_id: String,
    /// `[]` when absent.
    pub allowed_tools: Option<Vec<String>>,
    /// `{}` when absent.
    pub config_override_json: Option<JsonObject>,
    /// "enabled" when absent.
    pub status: Option<ProjectMcpBindingStatus>,
}

/// A project's override of one tool policy.
#[record]
pub struct ProjectsUpdateToolPolicyInput {
    /// A project has one record for each policy.
    pub base_policy_id: String,
    /// `{}` when absent.
    pub override_json: Option<JsonObject>,
    /// "active" when absent.
    pub status: Option<ProjectStatus>,
}
