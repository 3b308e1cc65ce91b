//! A server's tools, as tools of ours.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use serde_json::json;
use tavern_kit::{Json, portable::BoxFuture};

use super::{declaration, server::Server};
use crate::tool::{
    BoxError, Handler, Schema, Tool, ToolContext, ToolDefinition, ToolErrorKind, ToolResult, text::shortened,
};

const LONGEST_DESCRIPTION: usize = 4_000;

pub(super) struct Listing {
    /// By name, whatever order the server gave them in.
    pub tools: Vec<Tool>,
    /// Why each of the others is left out.
    pub skipped: Vec<String>,
}

struct RemoteTool {
    server: Weak<Server>,
    own_name: String,
}

impl Listing {
    pub fn new(server: &Arc<Server>, described: Vec<Json>) -> Self {
        let (mut tools, mut skipped) = (BTreeMap::new(), Vec::new());
        for tool in &described {
            let own_name = tool["name"].as_str().unwrap_or_default();
            let name = declaration::name(&server.name, own_name);
            let allowlist = server.options.tool_allowlist.as_ref();
            if tools.contains_key(&name)
                || allowlist.is_some_and(|list| list.iter().all(|one| one != own_name))
            {
                continue;
            }
            match adopt(server, &name, own_name, tool) {
                Ok(tool) => drop(tools.insert(name, tool)),
                Err(cause) => {
                    skipped.push(server.failure(&format!("has a tool {own_name:?} that is skipped: {cause}")))
                }
            }
        }
        Self { tools: tools.into_values().collect(), skipped }
    }
}

/// What a server claims of a tool's effects is not believed.
fn adopt(server: &Arc<Server>, name: &str, own_name: &str, tool: &Json) -> Result<Tool, String> {
    if own_name.is_empty() {
        return Err("it has no name".into());
    }
    let own_schema =
        Some(tool["inputSchema"].clone()).filter(|schema| !schema.is_null()).unwrap_or(json!({}));
    let unusable = |cause: String| format!("its schema cannot be used: {}", shortened(&cause, 300));
    let enforced = Schema::lenient(&own_schema).map_err(unusable)?;
    let description = shortened(tool["description"].as_str().unwrap_or(own_name), LONGEST_DESCRIPTION);
    let shown = declaration::shown_schema(&own_schema).map_err(unusable)?;
    let definition = ToolDefinition::new(name, server.mask().text(description), shown);
    let definition = ToolDefinition { timeout_ms: server.options.timeouts.call_ms, ..definition };
    let handler = RemoteTool { server: Arc::downgrade(server), own_name: own_name.into() };
    Ok(Tool::assemble(definition, enforced, Box::new(handler)))
}

impl Handler for RemoteTool {
    fn run(&self, context: ToolContext) -> BoxFuture<'_, Result<ToolResult, BoxError>> {
        Box::pin(async move {
            if !context.call().args().is_object() {
                return Ok(ToolResult::error(ToolErrorKind::InvalidArgs, "The arguments must be an object"));
            }
            let server = self.server.upgrade().ok_or("The MCP host has been closed")?;
            let (connection, name) = (server.ready().await?.connection, self.own_name.clone());
            let answer = server.runtime.handle().spawn(async move { connection.call(&name, &context).await });
            Ok(result_of(answer.await?.map_err(|cause| server.failure(&cause))?))
        })
    }
}

/// The model gets the text, and the application the whole answer.
fn result_of(answer: Json) -> ToolResult {
    let blocks = answer["content"].as_array().into_iter().flatten().map(|block| {
        let held = block.get("resource").unwrap_or(block);
        let about = [&block["type"], &held["mimeType"], &held["uri"]].into_iter().filter_map(Json::as_str);
        let stand_in = || format!("[Not shown: {}]", about.collect::<Vec<_>>().join(", "));
        held["text"].as_str().map_or_else(stand_in, str::to_owned)
    });
    let text = match (blocks.collect::<Vec<_>>().join("\n"), answer.get("structuredContent")) {
        (text, _) if !text.is_empty() => text,
        (_, Some(structured)) => structured.to_string(),
        (_, None) => "[No content.]".into(),
    };
    let is_error = answer["isError"] == true;
    if is_error { ToolResult::error(ToolErrorKind::ExecutionFailed, text) } else { text.into() }
        .with_data(answer)
}
