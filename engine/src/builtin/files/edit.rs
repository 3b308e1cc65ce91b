use serde_json::json;

use super::{FileCall, arguments_schema, path_schema, text_file};
use crate::tool::{BoxError, ToolDefinition, ToolKind};

pub(super) fn definition() -> ToolDefinition {
    let properties = json!({
        "file_path": path_schema("The file, absolute or relative to the working folder."),
        "old_string": {"type": "string", "minLength": 1, "description": "The exact text, without line numbers."},
        "new_string": {"type": "string"},
        "replace_all": {"type": "boolean", "description": "Replace every match. Otherwise there must be just one."},
    });
    let schema = arguments_schema(&["file_path", "old_string", "new_string"], properties);
    let definition = ToolDefinition::new("Edit", "Replaces text in a file that you have Read.", schema);
    ToolDefinition { kind: ToolKind::Write, ..definition }
}

pub(super) fn run(call: &FileCall) -> Result<String, BoxError> {
    let bytes = text_file::load(call.path, text_file::LARGEST)?;
    call.workspace.check_seen(call.path, &bytes)?;
    let (text, mark) = text_file::decode(&bytes)?;
    let (edited, count) =
        replace(&text, call.text("old_string"), call.text("new_string"), call.flag("replace_all"))?;
    let bytes = text_file::encode(&edited, mark);
    call.go_on()?;
    text_file::save(call.path, &bytes, false)?;
    call.workspace.remember(call.path, &bytes);
    let matches = if count == 1 { "match" } else { "matches" };
    Ok(format!("Replaced {count} {matches} in {}.", call.workspace.shown(call.path)))
}

/// Matches whatever the line endings. New lines end as the line of the match does, and nothing else changes.
fn replace(text: &str, old: &str, new: &str, is_all: bool) -> Result<(String, usize), String> {
    let [plain, old, new] = [text, old, new].map(|text| text.replace("\r\n", "\n"));
    let starts: Vec<_> = plain.match_indices(&old).map(|(start, _)| start).collect();
    let Some(&first) = starts.first() else { return Err("`old_string` is not in the file".into()) };
    let after_first_character = first + old.chars().next().map_or(0, char::len_utf8);
    if !is_all && plain[after_first_character..].contains(&old) {
        let count = starts.len().max(2);
        return Err(format!(
            "`old_string` has {count} matches. Give more of the text around one, or `replace_all`"
        ));
    }
    if old == new {
        return Err("`old_string` and `new_string` are the same".into());
    }
    // Where in `plain` each line ends, and which of those ends lost a CR.
    let ends: Vec<_> = plain.match_indices('\n').map(|(at, _)| at).collect();
    let shortened: Vec<_> = text.match_indices("\r\n").enumerate().map(|(lost, (at, _))| at - lost).collect();
    let in_text = |at: usize| at + shortened.partition_point(|&end| end < at);
    let new_with_crlf = text_file::with_crlf(&new);

    let (mut edited, mut copied) = (String::new(), 0);
    for &start in &starts {
        let line_end = ends.get(ends.partition_point(|&end| end < start)).or(ends.last());
        let is_crlf = line_end.is_some_and(|end| shortened.binary_search(end).is_ok());
        edited.extend([&text[copied..in_text(start)], if is_crlf { &new_with_crlf } else { &new }]);
        copied = in_text(start + old.len());
        if edited.len() as u64 > 2 * text_file::LARGEST {
            return Err(format!("it would grow past the limit of {} bytes", text_file::LARGEST));
        }
    }
    Ok((edited + &text[copied..], starts.len()))
}
