use std::{fmt, sync::Arc};

use futures_util::future::join_all;
use serde::Deserialize;
use tavern_kit::Runtime;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{McpOptions, server::Server};
use crate::{EngineError, ErrorCode, Result};

/// A session's MCP servers. From JSON, it is `{servers}`.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "McpOptions")]
pub enum Mcp {
    /// They close with the session.
    Servers(McpOptions),
    /// They outlive it.
    Host(McpHost),
}

/// Connections that sessions share. Each is made on first use. Dropping the last clone ends them too, but
/// only [`dispose`](Self::dispose) waits for that.
#[derive(Clone)]
pub struct McpHost(Arc<Shared>);

struct Shared {
    servers: Vec<Arc<Server>>,
    closing: CancellationToken,
    _closes_when_dropped: DropGuard,
}

impl McpHost {
    pub fn new(options: McpOptions) -> Result<Self> {
        let runtime =
            Runtime::shared().map_err(|cause| EngineError::new(ErrorCode::AssemblyFailed, &cause.message))?;
        let closing = CancellationToken::new();
        let enabled = options.servers.into_iter().filter(|(_, server)| server.enabled);
        let servers = enabled.map(|(name, server)| {
            Server::new(&name, server, options.http.clone(), runtime.clone(), closing.clone()).map_err(
                |cause| EngineError::invalid_options(format!("The MCP server {name:?} is refused: {cause}")),
            )
        });
        let servers = servers.collect::<Result<_>>()?;
        Ok(Self(Arc::new(Shared { servers, _closes_when_dropped: closing.clone().drop_guard(), closing })))
    }

    /// Closes every connection and ends every child process, within a few seconds. It is safe to repeat.
    pub async fn dispose(&self) {
        self.0.closing.cancel();
        join_all(self.0.servers.iter().map(|server| server.closed())).await;
    }

    pub(super) fn servers(&self) -> &[Arc<Server>] {
        &self.0.servers
    }
}

impl From<McpOptions> for Mcp {
    fn from(options: McpOptions) -> Self {
        Self::Servers(options)
    }
}

impl From<McpHost> for Mcp {
    fn from(host: McpHost) -> Self {
        Self::Host(host)
    }
}

impl fmt::Debug for McpHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.servers.iter().map(|server| &server.name)).finish()
    }
}
