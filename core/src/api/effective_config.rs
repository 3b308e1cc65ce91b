//! The settings in effect for a project or a session. Unlike the rest of the API, they are camelCase on the
//! wire.

use tavern_kit_macros::{choice, record};

use super::*;

/// The level whose setting won.
#[choice]
pub enum EffectiveConfigSource {
    Workspace,
    Project,
    Session,
}

/// A project's binding of a tool server, within an effective configuration.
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

/// A project's override of a tool policy, within an effective configuration.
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

/// The model profile that is in effect.
#[record(camel)]
pub struct EffectiveLlmProfileView {
    pub source: EffectiveConfigSource,
    /// Null, like override, when the project overrides nothing.
    pub profile_id: Nullable<String>,
    pub r#override: Nullable<JsonObject>,
}

/// The overrides of tool policies that there are.
#[record(camel)]
pub struct EffectiveToolPoliciesView {
    /// Archived ones included.
    pub overrides: Vec<EffectiveToolPolicyOverrideRecord>,
}

/// The tool servers that are bound.
#[record(camel)]
pub struct EffectiveMcpBindingView {
    /// "project" as soon as it has one binding.
    pub source: EffectiveConfigSource,
    /// Disabled ones included.
    pub bindings: Vec<EffectiveMcpBindingRecord>,
}

/// The settings that are in effect for a project.
#[record(camel)]
pub struct ProjectEffectiveConfigView {
    pub project_id: String,
    pub workspace_id: String,
    pub llm_profile: EffectiveLlmProfileView,
    pub tool_policies: EffectiveToolPoliciesView,
    pub mcp: EffectiveMcpBindingView,
}

/// What the session itself sets.
#[record(camel)]
pub struct SessionEffectiveOverrides {
    pub llm_profile: Nullable<EffectiveLlmProfileView>,
}

/// What the session's model can do with tool calls.
#[record(camel)]
pub struct SessionEffectiveToolTransportCapabilities {
    pub supports_function_call: bool,
    pub supports_streaming_tool_call: bool,
    pub supports_tool_choice: bool,
}

/// A way in which tool calls can travel.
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

/// The settings that are in effect for a session.
#[record(camel)]
pub struct SessionEffectiveConfigView {
    pub llm_profile: EffectiveLlmProfileView,
    pub mcp: EffectiveMcpBindingView,
    pub project_id: String,
    pub session_id: String,
    pub session_overrides: SessionEffectiveOverrides,
    pub tool_policies: EffectiveToolPoliciesView,
    pub tool_transport: SessionEffectiveToolTransport,
    pub workspace_id: String,
}
