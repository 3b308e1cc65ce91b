use std::{
    fmt::Write,
    io::{BufRead, BufReader, Cursor, Read},
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::json;

use super::{FileCall, LONGEST_OUTPUT, arguments_schema, path_schema, text_file};
use crate::tool::{BoxError, ToolDefinition, text::head};

const USUAL_LINES: usize = 2_000;
const LONGEST_LINE: usize = 2_000;
/// Enough for the longest line in any script, and for a credential that lies across its end.
const LINE_BYTES: u64 = 16 << 10;

pub(super) fn definition() -> ToolDefinition {
    let properties = json!({
        "file_path": path_schema("The file, absolute or relative to the working folder."),
        "offset": {"type": "integer", "minimum": 0, "description": "The first line to read, counting from 1."},
        "limit": {"type": "integer", "minimum": 1, "maximum": 10_000, "description": "How many lines. Default 2000."},
    });
    let description =
        "Reads a text file. Each line comes after its number and a tab, which are not part of it.";
    ToolDefinition::readonly("Read", description, arguments_schema(&["file_path"], properties))
}

pub(super) fn run(call: &FileCall) -> Result<String, BoxError> {
    let (mut file, length) = text_file::open(call.path)?;
    let source: Box<dyn Read> = if length > text_file::LARGEST {
        Box::new(file)
    } else {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        call.workspace.remember(call.path, &bytes);
        Box::new(Cursor::new(bytes))
    };
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let mut text = BufReader::with_capacity(64 << 10, decoded);

    let first = call.number("offset").unwrap_or(1).max(1);
    for passed in 0..first - 1 {
        call.go_on()?;
        let lines = passed + usize::from(text.skip_until(b'\n')? > 0);
        if text.fill_buf()?.is_empty() {
            return Ok(format!("[The file ends at line {lines}.]"));
        }
    }
    let (mut shown, mut line, mut is_lossy) = (String::new(), Vec::new(), false);
    let mut number = first;
    while number - first < call.number("limit").unwrap_or(USUAL_LINES) && shown.len() < LONGEST_OUTPUT {
        line.clear();
        if text.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if line.contains(&0) {
            return Ok(format!("[This is a binary file of {length} bytes, so it is not shown.]"));
        }
        if !line.ends_with(b"\n") {
            text.skip_until(b'\n')?;
        }
        let bare = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(&line);
        is_lossy |=
            str::from_utf8(bare).is_err_and(|fault| fault.error_len().is_some() || bare.len() < LONGEST_LINE);
        let whole = call.context.mask(String::from_utf8_lossy(bare).into_owned());
        let kept = head(&whole, LONGEST_LINE);
        let ending = if kept.len() < whole.len() { " [The rest of this line is truncated.]" } else { "" };
        writeln!(shown, "{number}\t{kept}{ending}")?;
        number += 1;
    }
    if is_lossy {
        shown += "[The file is not UTF-8. What could not be read is shown as \u{FFFD}.]\n";
    }
    if !text.fill_buf()?.is_empty() {
        writeln!(shown, "[Truncated: there is more. Read on with offset {number}.]")?;
    }
    Ok(if shown.is_empty() { "[The file is empty.]".into() } else { shown })
}
