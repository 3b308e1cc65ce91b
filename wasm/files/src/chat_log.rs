use serde::{Deserialize, Serialize};
use tavern_kit::{
    JsonObject,
    files::{ChatLog, LoggedMessage, MAX_CHAT_FILE_BYTES},
    json_text,
};
use wasm_bindgen::prelude::*;

use crate::{Result, make_room_for, message, to_json};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NamedLog<'a> {
    user_name: Option<&'a str>,
    character_name: Option<&'a str>,
    #[serde(flatten)]
    log: &'a ChatLog,
}

#[derive(Deserialize)]
struct LogToWrite {
    header: Option<JsonObject>,
    messages: Vec<MessageToWrite>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MessageToWrite {
    name: String,
    is_user: bool,
    #[serde(default)]
    is_system: bool,
    versions: Vec<String>,
    #[serde(default)]
    active: usize,
    sent_at: Option<i64>,
    #[serde(default)]
    source: JsonObject,
}

#[wasm_bindgen(js_name = maxChatBytes)]
pub fn max_chat_bytes() -> usize {
    MAX_CHAT_FILE_BYTES
}

#[wasm_bindgen(js_name = readChatLog)]
pub fn read_chat_log(file: &[u8]) -> Result<String> {
    make_room_for(file.len());
    named(&ChatLog::read(file).map_err(message)?)
}

#[wasm_bindgen(js_name = createChatLog)]
pub fn create_chat_log(user_name: &str, character_name: &str, created_at: f64) -> Result<String> {
    named(&ChatLog::new(user_name, character_name, created_at as i64))
}

#[wasm_bindgen(js_name = writeChatLog)]
pub fn write_chat_log(log: &str) -> Result<String> {
    make_room_for(log.len());
    let LogToWrite { header, messages } =
        json_text::parse(log.as_bytes()).map_err(|cause| format!("The chat cannot be written: {cause}"))?;
    let logged = |MessageToWrite { name, is_user, is_system, versions, active, sent_at, source }| {
        LoggedMessage { name, is_user, is_system, versions, active, sent_at, source }
    };
    Ok(ChatLog { header, messages: messages.into_iter().map(logged).collect(), ..Default::default() }
        .to_jsonl())
}

fn named(log: &ChatLog) -> Result<String> {
    to_json(&NamedLog { user_name: log.user_name(), character_name: log.character_name(), log })
}
