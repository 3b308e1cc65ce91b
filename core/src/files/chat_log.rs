use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::{JsonObject, MAX_CHAT_FILE_BYTES, MAX_CHAT_LINES, check_size, date, excerpt, parse_json, repair};
use crate::{Error, Result};

/// A SillyTavern chat file: JSON Lines, with a header and then one message a line.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChatLog {
    /// The first line as it came. Older group chats have none.
    pub header: Option<JsonObject>,
    /// In the file's order, whatever their dates.
    pub messages: Vec<LoggedMessage>,
    /// Lines that gave no message.
    pub skipped: Vec<LineNote>,
    /// Doubts about lines that did give a message.
    pub warnings: Vec<LineNote>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LoggedMessage {
    /// Who speaks, which in a group chat differs from line to line.
    pub name: String,
    pub is_user: bool,
    /// Hidden from the model.
    pub is_system: bool,
    /// The message's swipes. One that was read has at least one version.
    pub versions: Vec<String>,
    /// The index of the version that is shown.
    pub active: usize,
    /// Unix milliseconds.
    pub sent_at: Option<i64>,
    /// The line as it came. Writing changes in it only what the fields above have changed.
    pub source: JsonObject,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LineNote {
    /// From 1, with blank lines counted, as an editor shows it.
    pub line: usize,
    pub message: String,
}

impl ChatLog {
    /// An empty chat with a header. `created_at` is in Unix milliseconds.
    pub fn new(user_name: &str, character_name: &str, created_at: i64) -> Self {
        let header = JsonObject::from_iter([
            ("user_name".into(), user_name.into()),
            ("character_name".into(), character_name.into()),
            ("create_date".into(), date::write(created_at)),
            ("chat_metadata".into(), JsonObject::new().into()),
        ]);
        Self { header: Some(header), ..Self::default() }
    }

    /// Keeps every good line. It fails only for a file that is past a limit or has no good line at all.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        check_size("The chat file", bytes.len(), MAX_CHAT_FILE_BYTES)?;
        let (text, is_malformed) = super::text::decode(bytes);
        let lines = || text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
        if lines().nth(MAX_CHAT_LINES).is_some() {
            return Err(Error::invalid_input(format!("The chat file has more than {MAX_CHAT_LINES} lines")));
        }
        let mut log = Self::default();
        for (line, text) in (1..).zip(lines().map(str::trim)).filter(|(_, text)| !text.is_empty()) {
            let outcome = if is_malformed && text.contains(char::REPLACEMENT_CHARACTER) {
                Err("not UTF-8 text".into())
            } else {
                log.read_line(line, text)
            };
            log.skipped.extend(outcome.err().map(|message| LineNote { line, message }));
        }
        if log.header.is_none() && log.messages.is_empty() {
            let cause = match log.skipped.first() {
                None => "it is empty".into(),
                Some(_) if text.trim_start().starts_with('[') => {
                    "it is one list, not a message a line".into()
                }
                Some(first) => first.to_string(),
            };
            return Err(Error::invalid_input(format!("The file is not a chat in JSON Lines: {cause}")));
        }
        Ok(log)
    }

    pub fn user_name(&self) -> Option<&str> {
        self.speaker("user_name", true)
    }

    /// In a group chat, the first character to speak.
    pub fn character_name(&self) -> Option<&str> {
        self.speaker("character_name", false)
    }

    pub fn to_jsonl(&self) -> String {
        let lines = self.header.iter().cloned().chain(self.messages.iter().map(LoggedMessage::to_json));
        lines.map(|line| Value::Object(line).to_string() + "\n").collect()
    }

    fn read_line(&mut self, line: usize, text: &str) -> Result<(), String> {
        let json =
            parse_json(text).map_err(|cause| cause.replacen(" at line 1 column ", " at column ", 1))?;
        let Value::Object(source) = json else {
            return Err(format!("{} is not a JSON object", excerpt(&json)));
        };
        let mut warn = |message| self.warnings.push(LineNote { line, message });
        if let Some(message) = LoggedMessage::read(&source, &mut warn) {
            self.messages.push(LoggedMessage { source, ..message });
            return Ok(());
        }
        let is_header =
            ["user_name", "character_name", "chat_metadata"].iter().any(|key| source.contains_key(*key));
        if is_header && self.header.is_none() && self.messages.is_empty() {
            self.header = Some(source);
            return Ok(());
        }
        Err(if is_header {
            "a header after the start of the chat"
        } else {
            "it has no mes, a message's text"
        }
        .into())
    }

    /// Newer versions of SillyTavern write `unused` for both names in the header.
    fn speaker(&self, header_key: &str, is_user: bool) -> Option<&str> {
        let in_header = self.header.as_ref().and_then(|header| header.get(header_key)?.as_str());
        let spoken = self.messages.iter().filter(|message| message.is_user == is_user && !message.is_system);
        let in_header = in_header.filter(|name| *name != "unused");
        let names = in_header.into_iter().chain(spoken.map(|message| message.name.as_str()));
        names.map(str::trim).find(|name| !name.is_empty())
    }
}

impl LoggedMessage {
    /// The version that is shown.
    pub fn text(&self) -> &str {
        self.versions.get(self.active).map_or("", String::as_str)
    }

    /// Leaves `source` for the caller to fill in.
    fn read(line: &JsonObject, warn: &mut dyn FnMut(String)) -> Option<Self> {
        let field = |name| line.get(name).filter(|value| !value.is_null());
        let (versions, active) = read_versions(field("mes"), field("swipes"), field("swipe_id"), warn)?;
        let sent_at = field("send_date").filter(|value| *value != "").and_then(|value| {
            date::read(value).or_else(|| {
                warn(format!(
                    "send_date {} is unreadable or ambiguous, so the message has no date",
                    excerpt(value)
                ));
                None
            })
        });
        let flag = |name| field(name).and_then(repair::flag).unwrap_or_default();
        let name = field("name").and_then(repair::text).unwrap_or_default();
        let source = JsonObject::new();
        Some(Self {
            name,
            is_user: flag("is_user"),
            is_system: flag("is_system"),
            versions,
            active,
            sent_at,
            source,
        })
    }

    fn to_json(&self) -> JsonObject {
        let mut line = self.source.clone();
        let before = Self::read(&line, &mut drop);
        let changed =
            |is_same: fn(&Self, &Self) -> bool| !before.as_ref().is_some_and(|before| is_same(before, self));
        if changed(|a, b| a.name == b.name) {
            line.insert("name".into(), self.name.as_str().into());
        }
        if changed(|a, b| a.is_user == b.is_user) {
            line.insert("is_user".into(), self.is_user.into());
        }
        if changed(|a, b| a.is_system == b.is_system) {
            line.insert("is_system".into(), self.is_system.into());
        }
        if let Some(sent_at) = self.sent_at.filter(|_| changed(|a, b| a.sent_at == b.sent_at)) {
            line.insert("send_date".into(), date::write(sent_at));
        }
        if changed(|a, b| (&a.versions, a.active) == (&b.versions, b.active)) {
            self.write_versions(&mut line);
        }
        line
    }

    fn write_versions(&self, line: &mut JsonObject) {
        line.insert("mes".into(), self.text().into());
        if self.versions.len() > 1 || line.contains_key("swipes") {
            line.insert("swipe_id".into(), self.active.into());
            line.insert("swipes".into(), self.versions.clone().into());
        }
        // SillyTavern reads this list by the swipe's index.
        if let Some(Value::Array(details)) = line.get_mut("swipe_info") {
            details.resize(self.versions.len(), JsonObject::new().into());
        }
    }
}

/// `mes` is what the user last saw, so it wins over the swipe in its place, which an edit can leave stale.
fn read_versions(
    mes: Option<&Value>,
    swipes: Option<&Value>,
    swipe_id: Option<&Value>,
    warn: &mut dyn FnMut(String),
) -> Option<(Vec<String>, usize)> {
    // Chats exported from Chub wrap each text in an object.
    let text = |value: &Value| repair::text(value.get("message").unwrap_or(value));
    let shown = mes.and_then(text);
    let swipes = swipes.and_then(Value::as_array).into_iter().flatten();
    let mut versions: Vec<String> = swipes.map(|swipe| text(swipe).unwrap_or_default()).collect();
    if versions.is_empty() {
        return Some((vec![shown?], 0));
    }
    let is_index = |id: &f64| id.fract() == 0.0 && (0.0..versions.len() as f64).contains(id);
    if let Some(active) = swipe_id.and_then(repair::number).filter(is_index).map(|id| id as usize) {
        if let Some(shown) = shown {
            versions[active] = shown;
        }
        return Some((versions, active));
    }
    if let Some(id) = swipe_id {
        warn(format!(
            "swipe_id {} is not one of the {} swipes, so mes is shown",
            excerpt(id),
            versions.len()
        ));
    }
    let Some(shown) = shown else { return Some((versions, 0)) };
    let active = versions.iter().position(|version| *version == shown).unwrap_or_else(|| {
        versions.push(shown);
        versions.len() - 1
    });
    Some((versions, active))
}

impl fmt::Display for LineNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}
