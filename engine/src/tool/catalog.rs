//! The tools that a session has now, in a stable order.

use std::sync::{Arc, Mutex};

use super::{Surroundings, Tool};
#[cfg(feature = "mcp")]
use crate::mcp::SessionServers;
use crate::{
    model::{ModelToolDefinition, ToolCall},
    platform::lock,
};

pub(super) struct Catalog {
    #[cfg_attr(not(feature = "mcp"), allow(dead_code))]
    fixed: Vec<Tool>,
    pub prompt: String,
    /// The fixed tools, then those of MCP servers, as the model was last shown them.
    shown: Mutex<Shown>,
    #[cfg(feature = "mcp")]
    servers: Option<SessionServers>,
}

struct Shown {
    tools: Vec<Tool>,
    declarations: Arc<[ModelToolDefinition]>,
}

impl Shown {
    fn new(tools: Vec<Tool>) -> Self {
        Self { declarations: tools.iter().map(|tool| tool.declaration().clone()).collect(), tools }
    }
}

impl Catalog {
    pub fn new(fixed: Vec<Tool>, prompt: String) -> Self {
        Self {
            shown: Mutex::new(Shown::new(fixed.clone())),
            fixed,
            prompt,
            #[cfg(feature = "mcp")]
            servers: None,
        }
    }

    pub fn find(&self, name: &str) -> Option<Tool> {
        lock(&self.shown).tools.iter().find(|tool| tool.name() == name).cloned()
    }

    pub fn declarations(&self) -> Arc<[ModelToolDefinition]> {
        lock(&self.shown).declarations.clone()
    }
}

#[cfg(feature = "mcp")]
impl Catalog {
    pub fn with_servers(self, servers: Option<SessionServers>) -> Self {
        Self { servers, ..self }
    }

    pub async fn refresh(&self, surroundings: &Surroundings) {
        if let Some(servers) = &self.servers
            && let Some(tools) = servers.changed_tools(surroundings).await
        {
            *lock(&self.shown) = Shown::new([self.fixed.clone(), tools].concat());
        }
    }

    pub fn recall(&self, call: &ToolCall) {
        self.servers.iter().for_each(|servers| servers.recall(call));
    }

    pub async fn close(&self, surroundings: &Surroundings) {
        if let Some(servers) = &self.servers {
            servers.close(surroundings).await;
        }
    }
}

#[cfg(not(feature = "mcp"))]
impl Catalog {
    pub async fn refresh(&self, _: &Surroundings) {}

    pub fn recall(&self, _: &ToolCall) {}

    pub async fn close(&self, _: &Surroundings) {}
}
