use std::fmt::Write;

use grep_regex::RegexMatcherBuilder;
use grep_searcher::{BinaryDetection, SearcherBuilder, sinks::Lossy};
use serde_json::json;

use super::{FileCall, LONGEST_OUTPUT, arguments_schema, path_schema, walk};
use crate::tool::{BoxError, ToolDefinition, text::shortened};

const USUAL_RESULTS: usize = 100;
const LONGEST_SHOWN_LINE: usize = 500;
const LONGEST_SEARCHED_LINE: usize = 64 << 20;

pub(super) fn definition() -> ToolDefinition {
    let properties = json!({
        "pattern": {"type": "string", "minLength": 1, "maxLength": 4096, "description": "A regular expression for one line."},
        "path": path_schema("A file or folder. Default: the working folder."),
        "glob": {"type": "string", "maxLength": 1024, "description": "Only files like this, such as *.md"},
        "output_mode": {
            "type": "string",
            "enum": ["files_with_matches", "content", "count"],
            "description": "File names (the default), matching lines, or the number of them in each file.",
        },
        "ignore_case": {"type": "boolean"},
        "limit": {"type": "integer", "minimum": 1, "maximum": 1000, "description": "How many results. Default 100."},
    });
    let description = "Searches the text of files. Ignored, binary and secret files are left out.";
    let schema = arguments_schema(&["pattern"], properties);
    ToolDefinition { timeout_ms: 15_000, ..ToolDefinition::readonly("Grep", description, schema) }
}

pub(super) fn run(call: &FileCall) -> Result<String, BoxError> {
    let mut matcher = RegexMatcherBuilder::new();
    let matcher = matcher.case_insensitive(call.flag("ignore_case")).multi_line(true).crlf(true);
    let matcher = matcher.line_terminator(Some(b'\n')).build(call.text("pattern"))?;
    let mut searcher = SearcherBuilder::new()
        .binary_detection(BinaryDetection::quit(0))
        .heap_limit(Some(LONGEST_SEARCHED_LINE))
        .build();
    let pattern = match call.text("glob") {
        "" => None,
        glob if glob.contains('/') => Some(walk::Pattern::new(glob, call.path)?),
        name => Some(walk::Pattern::new(&format!("**/{name}"), call.path)?),
    };
    let mode = call.text("output_mode");
    let mut results = Results::new(call.number("limit").unwrap_or(USUAL_RESULTS));
    let (mut withheld, mut unreadable) = (0, 0);
    for path in walk::files(call, pattern)? {
        call.go_on()?;
        if call.workspace.is_guarded(&path) || call.workspace.hides("Grep", &path) {
            withheld += 1;
            continue;
        }
        let (mut name, mut count) = (None, 0);
        let found = Lossy(|number, line| {
            let name = name.get_or_insert_with(|| call.workspace.shown(&path));
            count += 1;
            Ok(match mode {
                "content" => {
                    let line = call.context.mask(line.trim_end_matches(['\r', '\n']).into());
                    results.add(format!("{name}:{number}:{}", shortened(&line, LONGEST_SHOWN_LINE)))
                }
                "count" => !call.context.cancel().is_cancelled(),
                _ => false,
            })
        });
        unreadable += usize::from(searcher.search_path(&matcher, &path, found).is_err());
        match (name, mode) {
            (None, _) | (_, "content") => true,
            (Some(name), "count") => results.add(format!("{name}:{count}")),
            (Some(name), _) => results.add(name),
        };
        if results.is_truncated {
            break;
        }
    }
    call.go_on()?;
    let mut shown = if results.text.is_empty() { "[Nothing matches.]\n".into() } else { results.text };
    if results.is_truncated {
        shown += "[Truncated: there are more results. Narrow the search or raise `limit`.]\n";
    }
    for (count, what) in [(withheld, "secret or restricted"), (unreadable, "unreadable")] {
        if count > 0 {
            writeln!(shown, "[Files not searched because they are {what}: {count}.]")?;
        }
    }
    Ok(shown)
}

struct Results {
    text: String,
    room: usize,
    is_truncated: bool,
}

impl Results {
    fn new(limit: usize) -> Self {
        Self { text: String::new(), room: limit, is_truncated: false }
    }

    /// Says whether there was room.
    fn add(&mut self, line: String) -> bool {
        self.is_truncated = self.room == 0 || self.text.len() > LONGEST_OUTPUT;
        if !self.is_truncated {
            self.room -= 1;
            self.text.extend([&line, "\n"]);
        }
        !self.is_truncated
    }
}
