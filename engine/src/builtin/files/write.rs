use serde_json::json;

use super::{FileCall, arguments_schema, path_schema, text_file};
use crate::tool::{BoxError, ToolDefinition, ToolKind};

pub(super) fn definition() -> ToolDefinition {
    let properties = json!({
        "file_path": path_schema("The file, absolute or relative to the working folder."),
        "content": {"type": "string"},
    });
    let description = "Creates a file and its folders, or replaces all of a file that you have Read.";
    let schema = arguments_schema(&["file_path", "content"], properties);
    ToolDefinition { kind: ToolKind::Write, ..ToolDefinition::new("Write", description, schema) }
}

pub(super) fn run(call: &FileCall) -> Result<String, BoxError> {
    let (content, is_new) = (call.text("content"), !call.path.exists());
    let bytes = if is_new {
        content.into()
    } else {
        let old = text_file::load(call.path, text_file::LARGEST)?;
        call.workspace.check_seen(call.path, &old)?;
        // Read shows neither the encoding nor the line endings, so the model cannot mean to change them.
        let (old, mark) = text_file::decode(&old).unwrap_or_default();
        let is_crlf = old.matches("\r\n").count() * 2 > old.matches('\n').count();
        text_file::encode(&if is_crlf { text_file::with_crlf(content) } else { content.into() }, mark)
    };
    call.go_on()?;
    text_file::save(call.path, &bytes, is_new)?;
    call.workspace.remember(call.path, &bytes);
    let done = if is_new { "Created" } else { "Replaced" };
    Ok(format!("{done} {} ({} bytes).", call.workspace.shown(call.path), bytes.len()))
}
