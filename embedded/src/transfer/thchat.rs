//! TavernHeadless's own chat file. Whatever the store has no column for, such as variables, memories and
//! the ids that they refer to, travels in `extra`.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tavern_kit::{
    JsonObject,
    api::{
        FloorState, MessageContentFormat, MessageRole, PageKind, SessionCharacterSyncPolicy, SessionStatus,
    },
    json_text,
};

use crate::{ApiError, error::Result, wire::check};

const SPEC: &str = "tavern_headless_chat";
/// The key by which the file's records refer to each other.
pub(super) const ORIGINAL_ID: &str = "_original_id";

#[derive(Serialize, Deserialize)]
struct File {
    spec: String,
    spec_version: String,
    #[serde(default)]
    exported_at: i64,
    data: Chat,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Chat {
    pub title: Option<String>,
    pub status: SessionStatus,
    pub created_at: i64,
    pub updated_at: i64,
    pub character_snapshot: Option<JsonObject>,
    pub user_snapshot: Option<JsonObject>,
    pub character_sync_policy: SessionCharacterSyncPolicy,
    pub prompt_mode: Option<String>,
    pub model_provider: Option<String>,
    pub model_name: Option<String>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub model_params: Value,
    #[serde(default)]
    pub metadata: Value,
    pub floors: Vec<Floor>,
    #[serde(flatten)]
    pub extra: JsonObject,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Floor {
    pub floor_no: i64,
    pub branch_id: String,
    pub parent_floor_id_ref: Option<String>,
    pub state: FloorState,
    pub token_in: i64,
    pub token_out: i64,
    pub superseded_at: Option<i64>,
    pub superseded_by_floor_id_ref: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub pages: Vec<Page>,
    #[serde(flatten)]
    pub extra: JsonObject,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Page {
    pub page_no: i64,
    pub page_kind: PageKind,
    pub is_active: bool,
    pub version: i64,
    pub checksum: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub messages: Vec<Message>,
    #[serde(flatten)]
    pub extra: JsonObject,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Message {
    pub seq: i64,
    pub role: MessageRole,
    pub content: String,
    pub content_format: MessageContentFormat,
    pub token_count: i64,
    pub is_hidden: bool,
    pub source: Option<String>,
    pub created_at: i64,
    #[serde(flatten)]
    pub extra: JsonObject,
}

/// None when the text is not meant to be such a file.
pub(super) fn read(text: &str) -> Option<Result<Chat>> {
    #[derive(Deserialize)]
    struct Head {
        spec: String,
        #[serde(default)]
        spec_version: String,
    }

    let text = text.trim_start_matches('\u{feff}');
    let version = match json_text::parse::<Head>(text.as_bytes()) {
        Ok(head) if head.spec == SPEC => head.spec_version,
        // A damaged one still names itself at its start.
        Err(_) if text.find(&format!("\"{SPEC}\"")).is_some_and(|at| at < 40) => "1".into(),
        _ => return None,
    };
    if version.split('.').next() != Some("1") {
        let message = format!("The chat file has version {version:?}, and only version 1 can be read");
        return Some(Err(ApiError::new(400, "import_unsupported_version", message)));
    }
    let file = json_text::parse::<File>(text.as_bytes()).map_err(super::unreadable);
    Some(file.and_then(|file| {
        check_values(&file.data).map_err(|error| super::unreadable(error.message)).map(|()| file.data)
    }))
}

pub(super) fn write(data: Chat, exported_at: i64) -> Result<Vec<u8>> {
    let file = File { spec: SPEC.into(), spec_version: "1.0.0".into(), exported_at, data };
    serde_json::to_vec(&file).map_err(ApiError::internal)
}

fn check_values(chat: &Chat) -> Result<()> {
    let count = |(name, value)| check::number(name, Some(value), 0..=check::ANY);
    check::word("status", Some(&chat.status))?;
    check::word("character_sync_policy", Some(&chat.character_sync_policy))?;
    for floor in &chat.floors {
        check::word("state", Some(&floor.state))?;
        [("floor_no", floor.floor_no), ("token_in", floor.token_in), ("token_out", floor.token_out)]
            .into_iter()
            .try_for_each(count)?;
        for page in &floor.pages {
            check::word("page_kind", Some(&page.page_kind))?;
            [("page_no", page.page_no), ("version", page.version)].into_iter().try_for_each(count)?;
            for message in &page.messages {
                count(("seq", message.seq))?;
                check::word("role", Some(&message.role))?;
                check::word("content_format", Some(&message.content_format))?;
            }
        }
    }
    Ok(())
}
