//! The servers of a host, as one session has loaded them.

use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use serde_json::json;
use tavern_kit::Json;

use super::{Mcp, McpHost, McpLoad, declaration, remote_tool::Listing, server::Server};
use crate::{
    Result,
    model::ToolCall,
    platform::lock,
    tool::{Surroundings, Tool, ToolContext, ToolDefinition, ToolNotice},
};

const DISCOVER: &str = "McpDiscover";

#[derive(Clone)]
pub(crate) struct SessionServers {
    host: McpHost,
    is_own: bool,
    loads: Arc<Mutex<Loads>>,
}

#[derive(Default)]
struct Loads {
    /// To be loaded before the next model call.
    due: Vec<Arc<Server>>,
    /// In the order of loading, so that new tools come after those that a provider has cached.
    done: Vec<Loaded>,
    has_changed: bool,
}

struct Loaded {
    server: Arc<Server>,
    listing: Arc<Listing>,
    is_connected: bool,
}

impl SessionServers {
    pub fn new(mcp: Mcp) -> Result<Self> {
        let (host, is_own) = match mcp {
            Mcp::Servers(options) => (McpHost::new(options)?, true),
            Mcp::Host(host) => (host, false),
        };
        let due =
            host.servers().iter().filter(|server| server.options.load == McpLoad::Eager).cloned().collect();
        Ok(Self { host, is_own, loads: Arc::new(Mutex::new(Loads { due, ..Loads::default() })) })
    }

    pub fn secrets(&self) -> impl Iterator<Item = String> {
        self.host.servers().iter().flat_map(|server| server.secrets.clone())
    }

    pub fn catalog(&self) -> Option<String> {
        let entries = self.lazy().map(|server| match &server.options.tool_allowlist {
            Some(tools) => format!("\n- {} ({})", server.name, tools.join(", ")),
            None => format!("\n- {}", server.name),
        });
        let entries: String = entries.collect();
        let heading = "# MCP servers\nThese have more tools. Load a server's tools with McpDiscover.";
        (!entries.is_empty()).then(|| format!("{heading}{entries}"))
    }

    pub fn discover_tool(&self) -> Result<Option<Tool>> {
        let names: Vec<_> = self.lazy().map(|server| &server.name).collect();
        if names.is_empty() {
            return Ok(None);
        }
        let schema = json!({
            "type": "object",
            "properties": {"server": {"type": "string", "enum": names}},
            "required": ["server"],
            "additionalProperties": false,
        });
        let definition = ToolDefinition::readonly(
            DISCOVER,
            "Loads an MCP server's tools, so that you can call them.",
            schema,
        );
        let servers = self.clone();
        let discover = move |args: Json, context: ToolContext| {
            let servers = servers.clone();
            async move {
                let server =
                    servers.lazy().find(|server| args["server"] == server.name).ok_or("No such server")?;
                let listing = servers.adopt(
                    server,
                    server.ready().await.map(|ready| ready.listing),
                    &context.surroundings,
                )?;
                let names: Vec<_> = listing.tools.iter().map(Tool::name).collect();
                Ok(format!("Loaded {} tools: {}", names.len(), names.join(", ")))
            }
        };
        Tool::define(definition, discover).map(Some)
    }

    pub fn recall(&self, call: &ToolCall) {
        let is_used = |server: &&Arc<Server>| {
            call.name.starts_with(&declaration::prefix(&server.name))
                || call.name == DISCOVER && call.args["server"] == server.name
        };
        let Some(server) = self.lazy().find(is_used) else { return };
        let mut loads = lock(&self.loads);
        let mut known = loads.due.iter().chain(loads.done.iter().map(|loaded| &loaded.server));
        if !known.any(|known| Arc::ptr_eq(known, server)) {
            loads.due.push(server.clone());
        }
    }

    /// Loads what is due. Gives all the loaded tools, if they are not those that it last gave.
    pub async fn changed_tools(&self, surroundings: &Surroundings) -> Option<Vec<Tool>> {
        // They stay due until they are loaded, since this future may be dropped.
        let due = lock(&self.loads).due.clone();
        for (server, ready) in due.iter().zip(join_all(due.iter().map(Server::ready)).await) {
            self.adopt(server, ready.map(|ready| ready.listing), surroundings).ok();
        }
        let loaded: Vec<_> = lock(&self.loads).done.iter().map(|loaded| loaded.server.clone()).collect();
        for server in &loaded {
            match server.listing() {
                Some(listing) => drop(self.adopt(server, Ok(listing), surroundings)),
                None => self.mark_closed(server, surroundings),
            }
        }
        let mut loads = lock(&self.loads);
        let has_changed = std::mem::take(&mut loads.has_changed);
        has_changed.then(|| loads.done.iter().flat_map(|loaded| loaded.listing.tools.clone()).collect())
    }

    pub async fn close(&self, surroundings: &Surroundings) {
        if self.is_own {
            self.host.dispose().await;
            self.host.servers().iter().for_each(|server| self.mark_closed(server, surroundings));
        }
    }

    fn lazy(&self) -> impl Iterator<Item = &Arc<Server>> {
        self.host.servers().iter().filter(|server| server.options.load == McpLoad::Lazy)
    }

    fn adopt(
        &self,
        server: &Arc<Server>,
        listing: Result<Arc<Listing>, String>,
        surroundings: &Surroundings,
    ) -> Result<Arc<Listing>, String> {
        let (name, notify) = (|| server.name.clone(), &*surroundings.notify);
        lock(&self.loads).due.retain(|due| !Arc::ptr_eq(due, server));
        let listing = listing.inspect_err(|cause| {
            notify(ToolNotice::McpConnectFailed { server: name(), message: cause.clone() })
        })?;
        {
            let mut loads = lock(&self.loads);
            let fresh = Loaded { server: server.clone(), listing: listing.clone(), is_connected: true };
            match loads.done.iter_mut().find(|loaded| Arc::ptr_eq(&loaded.server, server)) {
                Some(loaded) if Arc::ptr_eq(&loaded.listing, &listing) => return Ok(listing),
                Some(loaded) => *loaded = fresh,
                None => loads.done.push(fresh),
            }
            loads.has_changed = true;
        }
        notify(ToolNotice::McpConnected { server: name() });
        for message in listing.skipped.iter().cloned() {
            notify(ToolNotice::Warning { scope: "mcp", code: "tool_skipped", message });
        }
        let tools = listing.tools.iter().map(|tool| tool.name().into()).collect();
        notify(ToolNotice::McpDiscovered { server: name(), tools });
        Ok(listing)
    }

    /// Its tools stay, since calling one connects again.
    fn mark_closed(&self, server: &Arc<Server>, surroundings: &Surroundings) {
        let was_connected = (lock(&self.loads).done.iter_mut())
            .any(|loaded| Arc::ptr_eq(&loaded.server, server) && std::mem::take(&mut loaded.is_connected));
        if was_connected {
            (surroundings.notify)(ToolNotice::McpClosed { server: server.name.clone() });
        }
    }
}
