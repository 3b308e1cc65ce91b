//! Tool definitions.

mod executions;

use tavern_kit_macros::{choice, record, resource};

pub use self::executions::*;
use super::*;

/// Tool definitions, and the record of tool runs. A session's permissions and its catalog of tools belong to
/// `sessions`.
#[resource("tools")]
impl ToolsResource {
    /// The built-in tools that need no session. `sessions.getRuntimeToolCatalog` gives all that a session can
    /// call.
    #[get("/tools/builtin")]
    pub fn list_builtin() -> Vec<BuiltinToolRecord>;

    /// A page of the tools that presets, characters and the account define.
    #[get("/tools/definitions", bare)]
    pub fn list_definitions(#[query] options: ToolsListDefinitionsQuery) -> ToolDefinitionsListResult;

    /// One tool definition.
    ///
    /// Errors: 404 `not_found`.
    #[get("/tools/definitions/{definition_id}")]
    pub fn get_definition(definition_id: &str) -> ToolDefinitionRecord;

    /// Defines a tool that runs a script.
    ///
    /// Errors: 403 `tool_script_handler_disabled` unless the server runs with
    /// `ENABLE_UNSAFE_SCRIPT_HANDLER=true`. 409 `tool_definition_conflict` when the account already has that
    /// name, source and `sourceId` together.
    #[post("/tools/definitions")]
    pub fn create_definition(#[body] options: ToolsCreateDefinitionInput) -> ToolDefinitionRecord;

    /// Changes the fields that are given, of which there must be one. `tools.toggleDefinition` switches a
    /// tool on or off.
    ///
    /// Errors: 403 `tool_script_handler_disabled`, 404 `not_found`, 409 `tool_definition_conflict`.
    #[patch("/tools/definitions/{definition_id}")]
    pub fn update_definition(
        definition_id: &str,
        #[body] options: ToolsUpdateDefinitionInput,
    ) -> ToolDefinitionRecord;

    /// Switches a tool on or off.
    ///
    /// Errors: 403 `tool_script_handler_disabled` when switching on while script handlers are off. 404
    /// `not_found`.
    #[patch("/tools/definitions/{definition_id}/toggle")]
    pub fn toggle_definition(
        definition_id: &str,
        #[body] options: ToolsToggleDefinitionInput,
    ) -> ToolDefinitionRecord;

    /// Deletes a tool definition.
    ///
    /// Errors: 404 `not_found`.
    #[delete("/tools/definitions/{definition_id}", at = "data.deleted")]
    pub fn remove_definition(definition_id: &str) -> bool;

    /// A page of the tool calls of a page or a floor, in their older form. It needs `pageId` or `floorId`.
    /// `tools.listExecutions` tells more.
    #[get("/tools/call-records", bare, js_options = "ToolCallRecordsListOptions")]
    pub fn list_call_records(#[query] options: ToolCallRecordsListOptions) -> ToolCallRecordsListResult;

    /// A page of tool runs. It needs `sessionId`, `floorId` or `runId`; with `floorId`, the server ignores
    /// `sessionId`.
    #[get(
        "/tool-executions",
        bare,
        scoped = "/floors/{floor_id}/tool-executions",
        js_options = "ToolExecutionsListOptions"
    )]
    pub fn list_executions(#[query] options: ToolsListExecutionsQuery) -> ToolExecutionsListResult;
}

/// What a tool can change: nothing, only what can be undone, or things for good.
#[choice]
pub enum ToolSideEffectLevel {
    None,
    Sandbox,
    Irreversible,
}

/// What a tool definition belongs to.
#[choice]
pub enum ToolDefinitionSource {
    Preset,
    Character,
    Custom,
}

/// How a defined tool is run.
#[choice]
pub enum ToolHandlerType {
    Script,
}

/// A tool that comes with the server.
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

/// A tool that a preset, a character or the account defines.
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

/// A page of tool definitions.
#[record]
pub struct ToolDefinitionsListResult {
    #[wire("data")]
    #[items]
    pub definitions: Vec<ToolDefinitionRecord>,
    pub meta: ListMeta,
}

/// What tool definitions can be sorted by.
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
    /// The server's default is `updated_at`.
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
