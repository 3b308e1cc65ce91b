//! External tool servers (Model Context Protocol): their stored settings and their live connections.
//! Connections need ENABLE_MCP=true on the server. Another account's server, like an unknown one, answers 404
//! not_found.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("mcp")]
impl McpResource {
    /// The server repeats sortBy and sortOrder in meta but always orders by creation time.
    #[get("/mcp/servers", bare)]
    pub fn list_servers(#[query] options: McpListServersQuery) -> McpServersListResult;

    #[get("/mcp/servers/{server_id}")]
    pub fn get_server(server_id: &str) -> McpServerRecord;

    /// 409 name_conflict. 503 secret_unavailable when env or headers are given and the server has no
    /// APP_SECRETS_MASTER_KEY.
    #[post("/mcp/servers")]
    pub fn create_server(#[body] options: McpCreateServerInput) -> McpServerRecord;

    /// The server wants at least one field, and reloads the live connection. Use toggleServer for enabled.
    ///
    /// 409 name_conflict, 500 secret_invalid_format, 503 secret_unavailable.
    #[patch("/mcp/servers/{server_id}")]
    pub fn update_server(server_id: &str, #[body] options: McpUpdateServerInput) -> McpServerRecord;

    #[patch("/mcp/servers/{server_id}/toggle")]
    pub fn toggle_server(server_id: &str, #[body] options: McpToggleServerInput) -> McpServerRecord;

    /// A 200 response without that flag counts as true.
    #[delete("/mcp/servers/{server_id}", at = "data.deleted")]
    pub fn remove_server(server_id: &str) -> bool;

    /// A stored server that is not loaded still answers 200, with attached false and a reason.
    #[get("/mcp/servers/{server_id}/status")]
    pub fn get_server_status(server_id: &str) -> McpServerStatus;

    /// Only the account's servers that are loaded.
    #[get("/mcp/statuses")]
    pub fn list_statuses() -> Vec<McpServerStatus>;

    /// Connects, or connects anew. 409 mcp_server_disabled, with live_status in the error's details.
    #[post("/mcp/servers/{server_id}/connect")]
    pub fn connect_server(server_id: &str) -> McpServerStatus;

    /// 409 mcp_runtime_not_attached when the server is switched on but not loaded.
    #[post("/mcp/servers/{server_id}/disconnect")]
    pub fn disconnect_server(server_id: &str) -> McpServerStatus;

    /// 409 mcp_server_disabled, 409 mcp_runtime_not_attached, 503 mcp_runtime_unavailable; each has
    /// live_status in its details.
    #[get("/mcp/servers/{server_id}/tools")]
    pub fn list_server_tools(server_id: &str) -> Vec<McpServerToolRecord>;

    /// Tries a throwaway connection and leaves the live one alone. A failed try is a 200 with success false.
    #[post("/mcp/servers/{server_id}/test")]
    pub fn test_server(server_id: &str) -> McpTestResult;
}

#[choice]
pub enum McpTransport {
    Stdio,
    Http,
}

#[choice]
pub enum McpConnectionState {
    Disconnected,
    Connecting,
    Connected,
    ReconnectRequired,
    Error,
}

#[choice]
pub enum McpDefaultSideEffectLevel {
    None,
    Sandbox,
    Irreversible,
}

/// Why there is no live connection: switched off; MCP is off on the server; switched on but not loaded.
#[choice]
pub enum McpServerLiveStatusReason {
    Disabled,
    ManagerUnavailable,
    NotAttached,
}

#[record]
pub struct McpListMeta {
    pub total: i64,
    pub limit: i64,
    pub offset: i64,
    pub has_more: bool,
    pub sort_by: String,
    pub sort_order: SortOrder,
}

/// A child process that the server starts.
#[record]
pub struct McpStdioConfig {
    pub command: String,
    pub args: Option<Vec<String>>,
    pub cwd: Option<String>,
    /// Secret: comes back only masked.
    pub env: Option<HashMap<String, String>>,
}

#[record]
pub struct McpHttpConfig {
    pub url: String,
    /// Secret: comes back only masked.
    pub headers: Option<HashMap<String, String>>,
}

#[record]
pub struct McpMaskedStdioConfig {
    pub command: String,
    /// The wire's args, or an empty list when that key is missing.
    pub args: Vec<String>,
    pub cwd: Option<String>,
    pub env_masked: Option<HashMap<String, String>>,
}

#[record]
pub struct McpMaskedHttpConfig {
    pub url: String,
    pub headers_masked: Option<HashMap<String, String>>,
}

/// The account's own correction to what one tool says of itself. It needs at least one field besides
/// toolName.
#[record]
pub struct McpToolMetadataOverride {
    /// 1 to 200 characters.
    pub tool_name: String,
    pub side_effect_level: Option<McpDefaultSideEffectLevel>,
    /// Not empty.
    pub allowed_slots: Option<Vec<SessionRuntimeToolSlot>>,
    /// A shallow JSON Schema of type "object".
    pub parameter_schema: Option<JsonObject>,
    pub replay_safety: Option<ToolExecutionReplaySafety>,
}

#[record(on_read = infer_reconnect)]
pub struct McpServerLiveStatus {
    /// The running server has loaded these settings.
    pub attached: bool,
    /// Null when attached.
    pub reason: Nullable<McpServerLiveStatusReason>,
    pub state: McpConnectionState,
    pub tool_count: i64,
    pub connected_at: Nullable<i64>,
    pub tools_refreshed_at: Nullable<i64>,
    pub error: Nullable<String>,
    /// When the key is missing: whether state is "reconnect_required".
    pub reconnect_required: bool,
    pub last_timeout_at: Nullable<i64>,
}

#[record]
pub struct McpServerRecord {
    pub id: String,
    pub name: String,
    pub transport: McpTransport,
    /// The wire's stdio; the server leaves the key out for an http server, which gives null.
    pub stdio: Nullable<McpMaskedStdioConfig>,
    /// The wire's http; the server leaves the key out for a stdio server, which gives null.
    pub http: Nullable<McpMaskedHttpConfig>,
    /// Put before each tool's name, to keep servers apart.
    pub tool_prefix: Nullable<String>,
    pub enabled: bool,
    pub connect_timeout_ms: i64,
    pub call_timeout_ms: i64,
    /// 0 means never.
    pub tool_refresh_interval_ms: i64,
    pub default_side_effect_level: McpDefaultSideEffectLevel,
    pub metadata_overrides: Option<Vec<McpToolMetadataOverride>>,
    /// Absent, never null, when an older server sends none.
    pub live_status: Option<McpServerLiveStatus>,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct McpServersListResult {
    #[wire("data")]
    #[items]
    pub servers: Vec<McpServerRecord>,
    pub meta: McpListMeta,
}

#[record(on_read = infer_reconnect)]
pub struct McpServerStatus {
    pub server_id: String,
    pub server_name: String,
    pub transport: McpTransport,
    pub state: McpConnectionState,
    pub tool_count: i64,
    pub connected_at: Nullable<i64>,
    pub tools_refreshed_at: Nullable<i64>,
    pub error: Nullable<String>,
    /// Set after a call timed out; when the key is missing: whether state is "reconnect_required".
    pub reconnect_required: bool,
    pub last_timeout_at: Nullable<i64>,
    /// Absent only from an older server.
    pub attached: Option<bool>,
    /// Absent only from an older server.
    pub reason: Option<Nullable<McpServerLiveStatusReason>>,
}

/// A tool as its MCP server announces it, before any session's permissions apply.
#[record]
pub struct McpServerToolRecord {
    pub name: String,
    pub description: String,
    pub parameters: JsonObject,
    /// None, sandbox or irreversible.
    pub side_effect_level: String,
    /// "mcp".
    pub source: String,
}

#[record]
pub struct McpTestResult {
    pub success: bool,
    pub tool_count: i64,
    pub duration_ms: i64,
    pub error: Nullable<String>,
}

#[choice]
pub enum McpListServersSortBy {
    CreatedAt,
    Name,
}

/// What `mcp.listServers` takes.
#[record]
pub struct McpListServersQuery {
    pub enabled: Option<bool>,
    /// 1 to 100; the server's default is 50.
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    pub sort_by: Option<McpListServersSortBy>,
    pub sort_order: Option<SortOrder>,
}

/// What `mcp.createServer` takes.
#[record]
pub struct McpCreateServerInput {
    /// 1 to 200 characters, unique in the account.
    pub name: String,
    pub transport: McpTransport,
    /// The server needs it for the stdio transport.
    pub stdio: Option<McpStdioConfig>,
    /// The server needs it for the http transport.
    pub http: Option<McpHttpConfig>,
    /// At most 50 characters.
    pub tool_prefix: Option<String>,
    /// The server's default is true.
    pub enabled: Option<bool>,
    /// 1000 to 300000; the server's default is 30000.
    pub connect_timeout_ms: Option<i64>,
    /// 1000 to 600000; the server's default is 60000.
    pub call_timeout_ms: Option<i64>,
    /// 0 to 3600000; the server's default is 300000.
    pub tool_refresh_interval_ms: Option<i64>,
    /// The server's default is irreversible, which a session must permit before it can call the tools.
    pub default_side_effect_level: Option<McpDefaultSideEffectLevel>,
    pub metadata_overrides: Option<Vec<McpToolMetadataOverride>>,
}

/// What `mcp.updateServer` takes.
#[record]
pub struct McpUpdateServerInput {
    pub name: Option<String>,
    pub transport: Option<McpTransport>,
    pub stdio: Option<McpStdioConfig>,
    pub http: Option<McpHttpConfig>,
    pub tool_prefix: Option<TextPatch>,
    pub connect_timeout_ms: Option<i64>,
    pub call_timeout_ms: Option<i64>,
    pub tool_refresh_interval_ms: Option<i64>,
    pub default_side_effect_level: Option<McpDefaultSideEffectLevel>,
    pub metadata_overrides: Option<Vec<McpToolMetadataOverride>>,
}

/// What `mcp.toggleServer` takes.
#[record]
pub struct McpToggleServerInput {
    pub enabled: bool,
}

fn infer_reconnect(status: &mut Fields<'_>) -> Result<(), Mismatch> {
    if !status.has("reconnectRequired") {
        status.set("reconnectRequired", status.is("state", "reconnect_required").to_string());
    }
    Ok(())
}
