//! The server keeps a character as a snapshot: its card's fields, under names of its own.

use serde_json::{Value, json};
use tavern_kit::{
    JsonObject,
    files::{Card, CardSpec, Character},
};

use crate::{ApiError, error::Result};

/// A card's name for a field, and a snapshot's. Other fields have the same name in both.
const NAMES: [(&str, &str); 11] = [
    ("first_mes", GREETING),
    ("mes_example", "exampleDialogue"),
    ("alternate_greetings", "alternateGreetings"),
    ("group_only_greetings", "groupOnlyGreetings"),
    ("system_prompt", "systemPrompt"),
    ("post_history_instructions", "postHistoryInstructions"),
    ("creator_notes", "creatorNotes"),
    ("character_book", "characterBook"),
    ("character_version", "characterVersion"),
    ("creation_date", "creationDate"),
    ("modification_date", "modificationDate"),
];
const GREETING: &str = "primaryGreeting";
/// What older servers call it. Clients read and write either.
const OLDER_GREETING: &str = "greeting";

pub(crate) fn of_card(card: &Card) -> JsonObject {
    let Some(Value::Object(fields)) = card.to_spec(CardSpec::V2).remove("data") else {
        return JsonObject::new();
    };
    let rename =
        |name: String| NAMES.iter().find(|names| names.0 == name).map_or(name, |names| names.1.into());
    let mut snapshot: JsonObject = fields.into_iter().map(|(name, value)| (rename(name), value)).collect();
    if let Some(greeting) = snapshot.get(GREETING).cloned() {
        snapshot.insert(OLDER_GREETING.into(), greeting);
    }
    snapshot
}

/// Lets an edit to either name of the greeting count.
pub(crate) fn reconcile_greeting(edited: &mut JsonObject, before: &JsonObject) {
    let (Some(greeting), Some(older)) = (edited.get(GREETING), edited.get(OLDER_GREETING)) else { return };
    let changed = if before.get(GREETING) == Some(greeting) { older } else { greeting }.clone();
    edited.extend([GREETING, OLDER_GREETING].map(|name| (name.into(), changed.clone())));
}

/// `card`, with the snapshot in place of its fields.
pub(crate) fn to_card(snapshot: &JsonObject, card: &Card) -> JsonObject {
    let mut edited = card.to_spec(if card.spec() == CardSpec::V3 { CardSpec::V3 } else { CardSpec::V2 });
    let fields = card_fields(snapshot);
    // A card may repeat its fields at the top, for V1 readers. Those copies follow the edit.
    for name in edited["data"].as_object().cloned().unwrap_or_default().keys() {
        match fields.get(name).filter(|_| edited.contains_key(name)) {
            Some(value) => edited.insert(name.clone(), value.clone()),
            None => edited.shift_remove(name),
        };
    }
    edited.insert("data".into(), fields.into());
    edited
}

pub(crate) fn character(snapshot: &JsonObject) -> Option<Character> {
    let card = Card::from_json(json!({ "spec": "chara_card_v2", "data": card_fields(snapshot) }));
    Some(card.ok()?.character().clone())
}

/// The one field that a character's or a user's snapshot must have.
pub(crate) fn name<'a>(snapshot: &'a JsonObject, path: &str) -> Result<&'a str> {
    let name = snapshot.get("name").and_then(Value::as_str).map(str::trim).filter(|name| !name.is_empty());
    name.ok_or_else(|| ApiError::invalid(&format!("{path}.name"), "must be text that is not blank"))
}

pub(crate) fn has_greeting(snapshot: &JsonObject) -> bool {
    let alternatives = snapshot.get("alternateGreetings").and_then(Value::as_array).into_iter().flatten();
    let all =
        [GREETING, OLDER_GREETING].into_iter().filter_map(|name| snapshot.get(name)).chain(alternatives);
    all.filter_map(Value::as_str).any(|greeting| !greeting.trim().is_empty())
}

/// The id of the lorebook entry at that index, or else the index.
pub(crate) fn lore_uid(snapshot: &JsonObject, index: usize) -> i64 {
    let id = snapshot.get("characterBook").and_then(|book| book["entries"][index]["id"].as_i64());
    id.unwrap_or(index as i64)
}

fn card_fields(snapshot: &JsonObject) -> JsonObject {
    let rename =
        |name: &str| NAMES.iter().find(|names| names.1 == name).map_or(name, |names| names.0).to_owned();
    let mut fields: JsonObject = snapshot.iter().map(|(name, value)| (rename(name), value.clone())).collect();
    if let Some(greeting) = fields.shift_remove(OLDER_GREETING) {
        fields.entry("first_mes").or_insert(greeting);
    }
    fields
}

/// SHA-256, in hexadecimal.
pub(crate) fn digest(text: &str) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
