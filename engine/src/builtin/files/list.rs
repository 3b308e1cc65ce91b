use std::{fmt::Write, fs};

use serde_json::json;

use super::{FileCall, arguments_schema, path_schema};
use crate::tool::{BoxError, ToolDefinition};

const MOST_ENTRIES: usize = 1_000;

pub(super) fn definition() -> ToolDefinition {
    let properties = json!({"path": path_schema("The folder. Default: the working folder.")});
    let description = "Lists one folder. Folders end with / and links with @.";
    ToolDefinition::readonly("List", description, arguments_schema(&[], properties))
}

pub(super) fn run(call: &FileCall) -> Result<String, BoxError> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(call.path)? {
        let entry = entry?;
        if !call.workspace.hides("List", &entry.path()) {
            entries.push((entry.file_name(), entry.file_type()?));
        }
    }
    entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
    let mut shown = String::new();
    for (name, kind) in entries.iter().take(MOST_ENTRIES) {
        let sign = if kind.is_dir() {
            "/"
        } else if kind.is_symlink() {
            "@"
        } else {
            ""
        };
        writeln!(shown, "{}{sign}", name.display())?;
    }
    if entries.len() > MOST_ENTRIES {
        writeln!(shown, "[Truncated: these are the first {MOST_ENTRIES} of {} entries.]", entries.len())?;
    }
    Ok(if shown.is_empty() { "[The folder is empty.]".into() } else { shown })
}
