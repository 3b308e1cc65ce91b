//! The file tools.

mod edit;
mod glob;
mod grep;
mod list;
mod read;
pub(crate) mod secret_files;
pub(crate) mod text_file;
mod walk;
mod workspace;
mod write;

use std::{path::Path, sync::Arc};

use serde_json::json;
use tavern_kit::{Json, Runtime, portable::BoxFuture};
pub(super) use workspace::Workspace;

use super::Builtin;
use crate::tool::{BoxError, Handler, Target, Tool, ToolContext, ToolDefinition, ToolKind, ToolResult};

/// A tool stops short of this many bytes, and says how to get the rest, rather than have its result cut.
const LONGEST_OUTPUT: usize = 90_000;

type Operation = fn(&FileCall) -> Result<String, BoxError>;

/// An approved call, on a thread where it may block.
struct FileCall<'a> {
    workspace: &'a Workspace,
    context: &'a ToolContext,
    /// Inside the roots, and without links.
    path: &'a Path,
}

struct FileTool {
    workspace: Arc<Workspace>,
    /// The argument that names the file or folder.
    path_argument: &'static str,
    kind: ToolKind,
    operation: Operation,
}

pub(super) fn tool(builtin: Builtin, workspace: Arc<Workspace>) -> crate::Result<Tool> {
    let (definition, path_argument, operation): (_, _, Operation) = match builtin {
        Builtin::Read => (read::definition(), "file_path", read::run),
        Builtin::List => (list::definition(), "path", list::run),
        Builtin::Glob => (glob::definition(), "path", glob::run),
        Builtin::Grep => (grep::definition(), "path", grep::run),
        Builtin::Write => (write::definition(), "file_path", write::run),
        Builtin::Edit => (edit::definition(), "file_path", edit::run),
        Builtin::Shell => unreachable!("Shell is no file tool"),
    };
    let ToolDefinition { kind, .. } = definition;
    Tool::with_handler(definition, FileTool { workspace, path_argument, kind, operation })
}

impl Handler for FileTool {
    fn target(&self, arguments: &Json) -> Result<Target, ToolResult> {
        self.workspace.locate(arguments[self.path_argument].as_str().unwrap_or("."), self.kind)
    }

    fn run(&self, context: ToolContext) -> BoxFuture<'_, Result<ToolResult, BoxError>> {
        Box::pin(async move {
            let target = self.target(context.call().args());
            let path = match target {
                Ok(ref now @ Target::Path { ref real, .. }) if now == context.call().target() => real.clone(),
                _ => return Err("The path now leads somewhere else than when it was approved".into()),
            };
            let (workspace, operation) = (self.workspace.clone(), self.operation);
            let work = move || {
                let call = FileCall { workspace: &workspace, context: &context, path: &path };
                operation(&call).map_err(|cause| format!("{}: {cause}", workspace.shown(&path)))
            };
            Ok(Runtime::shared()?.handle().spawn_blocking(work).await??.into())
        })
    }
}

impl FileCall<'_> {
    fn text(&self, name: &str) -> &str {
        self.context.call().args()[name].as_str().unwrap_or_default()
    }

    fn flag(&self, name: &str) -> bool {
        self.context.call().args()[name] == true
    }

    /// To JSON Schema, `2.0` is an integer too.
    fn number(&self, name: &str) -> Option<usize> {
        self.context.call().args()[name].as_f64().map(|number| number as usize)
    }

    fn go_on(&self) -> Result<(), BoxError> {
        if self.context.cancel().is_cancelled() { Err("it was stopped".into()) } else { Ok(()) }
    }
}

fn path_schema(description: &str) -> Json {
    json!({"type": "string", "maxLength": 4096, "description": description})
}

fn arguments_schema(required: &[&str], properties: Json) -> Json {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
