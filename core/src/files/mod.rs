//! Readers and writers for the files that SillyTavern users have: character cards and chats.
//!
//! Both keep the JSON that they read, so writing a file again loses nothing.

mod card;
mod character;
mod chat_log;
mod date;
mod png;
mod repair;
mod text;

pub use card::{Card, CardSpec};
pub use character::{Character, LoreEntry, LorePosition, Lorebook};
pub use chat_log::{ChatLog, LineNote, LoggedMessage};

use crate::{
    Error, JsonObject, Result,
    codec::{self, Problem},
    json_text,
};

const MIB: usize = 1024 * 1024;

/// The largest card file, with its picture.
pub const MAX_CARD_FILE_BYTES: usize = 64 * MIB;
/// The largest card inside a PNG, as its chunk's text after decompression.
pub const MAX_CARD_CHUNK_BYTES: usize = 32 * MIB;
pub const MAX_CHAT_FILE_BYTES: usize = 128 * MIB;
pub const MAX_CHAT_LINES: usize = 1_000_000;
/// serde_json's limit, whose own error does not give it.
const MAX_JSON_LEVELS: usize = 127;

fn check_size(what: &str, size: usize, limit: usize) -> Result<()> {
    if size > limit { Err(too_large(what, limit)) } else { Ok(()) }
}

fn too_large(what: &str, limit: usize) -> Error {
    Error::invalid_input(format!("{what} is larger than the limit of {} MiB", limit / MIB))
}

/// The start of a value, for a message about it.
fn excerpt(value: &serde_json::Value) -> String {
    let text = value.to_string();
    text.char_indices().nth(40).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

/// Quotes where the JSON goes wrong, since "expected value" does not tell of a comment or a `NaN`.
fn parse_json(text: &str) -> Result<serde_json::Value, String> {
    json_text::parse(text.as_bytes()).map_err(|cause| {
        if codec::check(text.as_bytes(), MAX_JSON_LEVELS)
            .is_err_and(|fault| matches!(fault.problem(), Problem::TooDeep(_)))
        {
            return format!("nested deeper than the limit of {MAX_JSON_LEVELS} levels");
        }
        let line = text.split('\n').nth(cause.line().saturating_sub(1)).unwrap_or_default();
        let rest = line.get(cause.column().saturating_sub(1)..).filter(|_| !cause.is_eof());
        let found = rest.map_or(String::new(), |rest| format!(", at {}", excerpt(&rest.trim_end().into())));
        format!("not valid JSON: {cause}{found}")
    })
}
