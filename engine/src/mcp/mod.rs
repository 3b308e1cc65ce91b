//! Tools from MCP servers, over stdio and Streamable HTTP.

mod connection;
mod declaration;
mod host;
mod http;
mod options;
mod remote_tool;
mod server;
mod session;
mod stdio;

pub use host::{Mcp, McpHost};
pub use options::{McpLoad, McpOptions, McpReconnect, McpServer, McpTimeouts, McpTransport};
pub(crate) use session::SessionServers;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engine/mcp.md")]
struct Guide;
