//! SillyTavern's chat as floors, and back. Each user message starts a floor, each line has a slot of its
//! own, and its swipes are that slot's versions.

use serde_json::{Value, json};
use tavern_kit::{
    JsonObject,
    api::{
        FloorState, MessageContentFormat, MessageRole, PageKind, SessionCharacterSyncPolicy, SessionStatus,
    },
    files::{ChatLog, LoggedMessage},
};

use super::thchat::{Chat, Floor, Message, ORIGINAL_ID, Page};
use crate::{branches::MAIN, prompt::estimate_tokens};

/// The key in `extra` under which a header or a line is kept as it came.
const SOURCE: &str = "_sillytavern";
const MOST_NOTES: usize = 100;

pub(super) fn to_chat(log: ChatLog, now: i64) -> Chat {
    let snapshot = |name: &str| JsonObject::from_iter([("name".into(), name.into())]);
    let mut chat = Chat {
        title: log.character_name().map(Into::into),
        status: SessionStatus::Active,
        created_at: now,
        updated_at: now,
        character_snapshot: log.character_name().map(snapshot),
        user_snapshot: log.user_name().map(snapshot),
        character_sync_policy: SessionCharacterSyncPolicy::Pin,
        metadata: notes(&log),
        extra: kept(log.header.into()),
        ..Chat::default()
    };
    let mut sent_at = now;
    for line in log.messages {
        sent_at = line.sent_at.unwrap_or(sent_at);
        if line.is_user || chat.floors.is_empty() {
            chat.floors.push(new_floor(chat.floors.len() as i64, sent_at));
        }
        if let Some(floor) = chat.floors.last_mut() {
            let page_no = floor.pages.last().map_or(0, |page| page.page_no + 1);
            floor.pages.extend(to_pages(line, page_no, sent_at));
        }
    }
    chat
}

pub(super) fn from_chat(mut chat: Chat) -> ChatLog {
    let name = |snapshot: &Option<JsonObject>| Some(snapshot.as_ref()?.get("name")?.as_str()?.to_owned());
    let user = name(&chat.user_snapshot).unwrap_or("User".into());
    let character = name(&chat.character_snapshot).unwrap_or("Assistant".into());
    let mut log = ChatLog::new(&user, &character, chat.created_at);
    if let Some(header) = chat.extra.remove(SOURCE) {
        log.header = header.as_object().cloned();
    }
    let is_shown = |floor: &&Floor| {
        floor.branch_id == MAIN && floor.state == FloorState::Committed && floor.superseded_at.is_none()
    };
    let floors = chat.floors.iter().filter(is_shown);
    for versions in floors.flat_map(|floor| floor.pages.chunk_by(|a, b| a.page_no == b.page_no)) {
        log.messages.extend(to_lines(versions, &user, &character));
    }
    log
}

/// The import's answer has only a count, so the session's metadata says which lines, and why.
fn notes(log: &ChatLog) -> Value {
    if log.skipped.is_empty() && log.warnings.is_empty() {
        return Value::Null;
    }
    let [skipped, warnings] =
        [&log.skipped, &log.warnings].map(|notes| &notes[..notes.len().min(MOST_NOTES)]);
    json!({ "import": { "skipped": skipped, "warnings": warnings } })
}

fn kept(source: Value) -> JsonObject {
    JsonObject::from_iter([(SOURCE.into(), source)])
}

fn new_floor(floor_no: i64, created_at: i64) -> Floor {
    Floor {
        floor_no,
        branch_id: MAIN.into(),
        parent_floor_id_ref: (floor_no > 0).then(|| (floor_no - 1).to_string()),
        state: FloorState::Committed,
        created_at,
        updated_at: created_at,
        extra: JsonObject::from_iter([(ORIGINAL_ID.into(), floor_no.to_string().into())]),
        ..Floor::default()
    }
}

fn to_pages(line: LoggedMessage, page_no: i64, created_at: i64) -> impl Iterator<Item = Page> {
    let (page_kind, role) = match (line.is_user, line.is_system) {
        (true, _) => (PageKind::Input, MessageRole::User),
        (false, true) => (PageKind::Output, MessageRole::System),
        (false, false) => (PageKind::Output, MessageRole::Assistant),
    };
    // The line holds every swipe, so only the first version keeps it.
    let mut extra = kept(line.source.into());
    line.versions.into_iter().enumerate().map(move |(index, content)| Page {
        page_no,
        page_kind: page_kind.clone(),
        is_active: index == line.active,
        version: index as i64 + 1,
        created_at,
        updated_at: created_at,
        messages: vec![Message {
            role: role.clone(),
            content_format: MessageContentFormat::Text,
            token_count: estimate_tokens(&content),
            content,
            is_hidden: line.is_system,
            source: Some("st_import".into()),
            created_at,
            extra: std::mem::take(&mut extra),
            ..Message::default()
        }],
        ..Page::default()
    })
}

/// A line for each message of the active version, with the same message of the others as its swipes.
fn to_lines(versions: &[Page], user: &str, character: &str) -> Vec<LoggedMessage> {
    let Some(active) = versions.iter().position(|page| page.is_active) else { return Vec::new() };
    let line = |(index, shown): (usize, &Message)| {
        let swipes = |pages| swipes(pages, index);
        let source = swipes(versions).find_map(|message| message.extra.get(SOURCE)?.as_object());
        let is_user = shown.role == MessageRole::User;
        let name = match source.map(|source| source.get("name").unwrap_or(&Value::Null)) {
            None => (if is_user { user } else { character }).into(),
            Some(Value::String(name)) => name.clone(),
            Some(Value::Null) => String::new(),
            Some(other) => other.to_string(),
        };
        LoggedMessage {
            name,
            is_user,
            is_system: shown.is_hidden || shown.role == MessageRole::System,
            versions: swipes(versions).map(|message| message.content.clone()).collect(),
            active: swipes(&versions[..active]).count(),
            sent_at: source.is_none().then_some(shown.created_at),
            source: source.cloned().unwrap_or_default(),
        }
    };
    versions[active].messages.iter().enumerate().map(line).collect()
}

fn swipes(versions: &[Page], index: usize) -> impl Iterator<Item = &Message> {
    versions.iter().filter_map(move |page| page.messages.get(index))
}
