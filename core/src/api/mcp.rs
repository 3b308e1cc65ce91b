//! External tool servers.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// External tool servers (Model Context Protocol): their stored settings and their live connections.
/// Connections need `ENABLE_MCP=true` on the server.
#[resource("mcp")]
impl McpResource {
    /// A page of tool servers, by the time of their creation whatever `sortBy` says.
    #[get("/mcp/servers", bare)]
    pub fn list_servers(#[query] options: McpListServersQuery) -> McpServersListResult;

    /// A tool server's settings, with its secrets masked.
    #[get("/mcp/servers/{server_id}")]
    pub fn get_server(server_id: &str) -> McpServerRecord;

    /// Stores the settings of a tool server.
    ///
    /// Errors: 409 `name_conflict`. 503 `secret_unavailable` when env or headers are given and the server has
    /// no `APP_SECRETS_MASTER_KEY`.
    #[post("/mcp/servers")]
    pub fn create_server(#[body] options: McpCreateServerInput) -> McpServerRecord;

    /// Changes the fields that are given, and reloads the connection. `mcp.toggleServer` switches a server on
    /// or off.
    ///
    /// Errors: 409 `name_conflict`, 500 `secret_invalid_format`, 503 `secret_unavailable`.
    #[patch("/mcp/servers/{server_id}")]
    pub fn update_server(server_id: &str, #[body] options: McpUpdateServerInput) -> McpServerRecord;

    /// Switches a tool server on or off.
    #[patch("/mcp/servers/{server_id}/toggle")]
    pub fn toggle_server(server_id: &str, #[body] options: McpToggleServerInput) -> McpServerRecord;

    /// Deletes a tool server's settings.
    #[delete("/mcp/servers/{server_id}", at = "data.deleted")]
    pub fn remove_server(server_id: &str) -> bool;

    /// The state of a connection. For a server that is not loaded, `attached` is false and `reason` says why.
    #[get("/mcp/servers/{server_id}/status")]
    pub fn get_server_status(server_id: &str) -> McpServerStatus;

    /// The state of each of the account's servers that is loaded.
    #[get("/mcp/statuses")]
    pub fn list_statuses() -> Vec<McpServerStatus>;

    /// Connects to a tool server, or connects anew.
    ///
    /// Errors: 409 `mcp_server_disabled`, with `live_status` in the error's details.
    #[post("/mcp/servers/{server_id}/connect")]
    pub fn connect_server(server_id: &str) -> McpServerStatus;

    /// Closes the connection to a tool server.
    ///
    /// Errors: 409 `mcp_runtime_not_attached` when the server is switched on but not loaded.
    #[post("/mcp/servers/{server_id}/disconnect")]
    pub fn disconnect_server(server_id: &str) -> McpServerStatus;

    /// The tools that a server announces.
    ///
    /// Errors: 409 `mcp_server_disabled`, 409 `mcp_runtime_not_attached`, 503 `mcp_runtime_unavailable`; each
    /// has `live_status` in its details.
    #[get("/mcp/servers/{server_id}/tools")]
    pub fn list_server_tools(server_id: &str) -> Vec<McpServerToolRecord>;

    /// Tries a connection of its own, and leaves the live one alone. A failed try is a result, with `success`
    /// false.
    #[post("/mcp/servers/{server_id}/test")]
    pub fn test_server(server_id: &str) -> McpTestResult;
}

/// Whether a tool server is a child process or is reached over HTTP.
#[choice]
pub enum McpTransport {
    Stdio,
    Http,
}

/// Where the connection to a tool server stands.
#[choice]
pub enum McpConnectionState {
    Disconnected,
    Connecting,
    Connected,
    ReconnectRequired,
    Error,
}

/// Why there is no connection: the tool server is switched off, MCP is off altogether, or the settings are
/// not loaded.
#[choice]
pub enum McpServerLiveStatusReason {
    Disabled,
    ManagerUnavailable,
    NotAttached,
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

/// A tool server that is reached over HTTP.
#[record]
pub struct McpHttpConfig {
    pub url: String,
    /// Secret: comes back only masked.
    pub headers: Option<HashMap<String, String>>,
}

/// A child process's settings as they come back, with its environment masked.
#[record]
pub struct McpMaskedStdioConfig {
    pub command: String,
    pub args: Vec<String>,
    pub cwd: Option<String>,
    pub env_masked: Option<HashMap<String, String>>,
}

/// An HTTP tool server's settings as they come back, with its headers masked.
#[record]
pub struct McpMaskedHttpConfig {
    pub url: String,
    pub headers_masked: Option<HashMap<String, String>>,
}

/// The account's own correction to what one tool says of itself. It needs at least one field besides
/// `toolName`.
#[record]
pub struct McpToolMetadataOverride {
    /// 1 to 200 characters.
    pub tool_name: String,
    pub side_effect_level: Option<ToolSideEffectLevel>,
    /// Not empty.
    pub allowed_slots: Option<Vec<SessionRuntimeToolSlot>>,
    /// A shallow JSON Schema of type "object".
    pub parameter_schema: Option<JsonObject>,
    pub replay_safety: Option<ToolExecutionReplaySafety>,
}

/// The connection behind a tool server's settings.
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
    /// Set after a call has timed out.
    pub reconnect_required: bool,
    pub last_timeout_at: Nullable<i64>,
}

/// The stored settings of a tool server.
#[record]
pub struct McpServerRecord {
    pub id: String,
    pub name: String,
    pub transport: McpTransport,
    /// Null for an HTTP server.
    pub stdio: Nullable<McpMaskedStdioConfig>,
    /// Null for a child process.
    pub http: Nullable<McpMaskedHttpConfig>,
    /// Put before each tool's name, to keep servers apart.
    pub tool_prefix: Nullable<String>,
    pub enabled: bool,
    pub connect_timeout_ms: i64,
    pub call_timeout_ms: i64,
    /// 0 means never.
    pub tool_refresh_interval_ms: i64,
    pub default_side_effect_level: ToolSideEffectLevel,
    pub metadata_overrides: Option<Vec<McpToolMetadataOverride>>,
    /// Absent only from an older server.
    pub live_status: Option<McpServerLiveStatus>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A page of tool servers.
#[record]
pub struct McpServersListResult {
    #[wire("data")]
    #[items]
    pub servers: Vec<McpServerRecord>,
    pub meta: ListMeta,
}

/// The state of the connection to a tool server.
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
    /// Set after a call has timed out.
    pub reconnect_required: bool,
    pub last_timeout_at: Nullable<i64>,
    /// Absent only from an older server.
    pub attached: Option<bool>,
    /// Absent only from an older server.
    pub reason: Option<Nullable<McpServerLiveStatusReason>>,
}

fn infer_reconnect(status: &mut Fields<'_>) -> Result<(), Mismatch> {
    if !status.has("reconnectRequired") {
        status.set("reconnectRequired", status.is("state", "reconnect_required").to_string());
    }
    Ok(())
}

/// A tool as its MCP server announces it, before any session's permissions apply.
#[record]
pub struct McpServerToolRecord {
    pub name: String,
    pub description: String,
    pub parameters: JsonObject,
    /// "none", "sandbox" or "irreversible".
    pub side_effect_level: String,
    /// "mcp".
    pub source: String,
}

/// How a trial connection went.
#[record]
pub struct McpTestResult {
    pub success: bool,
    pub tool_count: i64,
    pub duration_ms: i64,
    pub error: Nullable<String>,
}

/// What tool servers can be sorted by.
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
    pub default_side_effect_level: Option<ToolSideEffectLevel>,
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
    pub default_side_effect_level: Option<ToolSideEffectLevel>,
    pub metadata_overrides: Option<Vec<McpToolMetadataOverride>>,
}

/// What `mcp.toggleServer` takes.
#[record]
pub struct McpToggleServerInput {
    pub enabled: bool,
}
