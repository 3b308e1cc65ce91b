use std::fmt::Write;

use serde_json::json;

use super::{FileCall, arguments_schema, path_schema, walk};
use crate::tool::{BoxError, ToolDefinition};

const USUAL_MATCHES: usize = 100;

pub(super) fn definition() -> ToolDefinition {
    let properties = json!({
        "pattern": {"type": "string", "minLength": 1, "maxLength": 1024, "description": "Such as src/**/*.{ts,tsx}"},
        "path": path_schema("The folder where the pattern starts. Default: the working folder."),
        "limit": {"type": "integer", "minimum": 1, "maximum": 1000, "description": "How many files. Default 100."},
    });
    let description =
        "Finds files by name. * stays in one folder and ** crosses folders. Ignored files are left out.";
    ToolDefinition::readonly("Glob", description, arguments_schema(&["pattern"], properties))
}

pub(super) fn run(call: &FileCall) -> Result<String, BoxError> {
    if call.path.is_file() {
        return Err("it is a file, not a folder".into());
    }
    let limit = call.number("limit").unwrap_or(USUAL_MATCHES);
    let files = walk::files(call, Some(walk::Pattern::new(call.text("pattern"), call.path)?))?;
    let mut files = files.filter(|path| !call.workspace.hides("Glob", path));
    let mut shown = String::new();
    for path in files.by_ref().take(limit) {
        writeln!(shown, "{}", call.workspace.shown(&path))?;
    }
    if files.next().is_some() {
        writeln!(
            shown,
            "[Truncated: these are the first {limit} files. Narrow the pattern or raise `limit`.]"
        )?;
    }
    call.go_on()?;
    Ok(if shown.is_empty() { "[No file matches.]".into() } else { shown })
}
