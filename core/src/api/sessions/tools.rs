//! The tools that a session has, and may call.

use tavern_kit_macros::{choice, record};

use super::*;

/// Which tools a session's models may call, and how often. It holds only what has been set.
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

/// The part of the server that runs a tool.
#[choice]
pub enum SessionRuntimeToolProviderType {
    Builtin,
    Preset,
    Mcp,
}

/// Where a tool is defined.
#[choice]
pub enum SessionRuntimeToolSource {
    Builtin,
    Resource,
    Custom,
    Preset,
    Character,
    Mcp,
}

/// Whether a tool can be called now.
#[choice]
pub enum SessionRuntimeToolAvailability {
    Available,
    Unavailable,
    Conflict,
}

/// The models of a turn that can call tools.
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

/// The level at which a fact about a tool was settled.
#[choice]
pub enum SessionRuntimeToolMetadataScope {
    Tool,
    Server,
    Platform,
    Local,
    Projection,
    Inference,
}

/// Whether a tool server reaches a session through its project's binding, or the older, account-wide way.
#[choice]
pub enum SessionRuntimeToolExposureScope {
    Legacy,
    ProjectBinding,
}

/// Whether a session gets all of a server's tools or only listed ones.
#[choice]
pub enum SessionRuntimeToolExposureAllowedToolsMode {
    All,
    AllowList,
}

/// How, and at which level, one fact about a tool was settled.
#[record]
pub struct SessionRuntimeToolMetadataBasisEntry {
    pub basis: SessionRuntimeToolMetadataBasis,
    pub scope: SessionRuntimeToolMetadataScope,
}

/// How each fact about a tool was settled.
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
    pub server_state: ProjectMcpBindingStatus,
}

/// A tool as one session has it.
#[record]
pub struct SessionRuntimeToolCatalogEntry {
    pub allowed_slots: Vec<SessionRuntimeToolSlot>,
    pub allowed_slots_basis: Nullable<SessionRuntimeToolMetadataBasis>,
    pub async_capability: SessionRuntimeToolAsyncCapability,
    pub availability: SessionRuntimeToolAvailability,
    pub availability_reason: Nullable<String>,
    pub catalog_source: Nullable<SessionRuntimeToolCatalogSource>,
    pub default_delivery_mode: ToolExecutionDeliveryMode,
    pub exposure: Nullable<SessionRuntimeToolExposure>,
    pub metadata_basis_detail: Nullable<SessionRuntimeToolMetadataBasisDetail>,
    pub name: String,
    pub parameter_schema_basis: Nullable<SessionRuntimeToolMetadataBasis>,
    pub provider_id: String,
    pub provider_type: SessionRuntimeToolProviderType,
    pub replay_safety: ToolExecutionReplaySafety,
    pub replay_safety_basis: Nullable<SessionRuntimeToolMetadataBasis>,
    pub result_visibility: SessionRuntimeToolResultVisibility,
    pub side_effect_level: ToolSideEffectLevel,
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

/// The tools that a session has, from every source.
#[record]
pub struct SessionRuntimeToolCatalog {
    pub conflicts: Vec<SessionRuntimeToolCatalogConflict>,
    pub generated_at: i64,
    pub session_id: String,
    pub tools: Vec<SessionRuntimeToolCatalogEntry>,
}
