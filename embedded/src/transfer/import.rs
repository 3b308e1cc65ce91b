//! A chat file as a new session.

use std::{collections::HashMap, mem};

use serde_json::Value;
use tavern_kit::{JsonObject, api::*, files::ChatLog, transport::Response};

use super::{
    sillytavern,
    thchat::{self, Chat, Floor, ORIGINAL_ID, Page},
    unreadable,
};
use crate::{
    ApiError, characters,
    database::{Store, new_id, row},
    error::Result,
    floors, messages, pages,
    sessions::Session,
    wire::{Call, Wire, check},
};

pub(crate) fn chat(store: &Store, call: &Call) -> Result<Response> {
    let input: ImportChatInput = call.body()?;
    check::filled("data", Some(&input.data))?;
    check::text("title", input.title.as_ref(), 200)?;
    let (mut chat, skipped_lines) = match thchat::read(&input.data) {
        Some(chat) => (chat?, None),
        None => {
            let log = ChatLog::read(input.data.as_bytes()).map_err(unreadable)?;
            if log.messages.is_empty() {
                return Err(ApiError::new(400, "import_empty", "The chat has no messages"));
            }
            let skipped_lines = log.skipped.len();
            (sillytavern::to_chat(log, store.now), Some(skipped_lines))
        }
    };
    let session = add_session(store, &mut chat, input)?;
    let stored = add_floors(store, session.id(), &chat.floors);
    stored.map_err(|error| {
        if error.code == "constraint_error" { unreadable("two of its records have one place") } else { error }
    })?;

    let pages = || chat.floors.iter().flat_map(|floor| &floor.pages);
    let count = |list: &Value| list.as_array().map_or(0, Vec::len);
    let result = Wire::of(&ImportedChatBase {
        title: session.record.title.unwrap_or_default(),
        session_id: session.record.id,
        floor_count: chat.floors.len() as i64,
        message_count: pages().map(|page| page.messages.len() as i64).sum(),
        skipped_lines: skipped_lines.unwrap_or(0) as i64,
    })?;
    let (format, result) = if skipped_lines.is_some() {
        ("sillytavern_jsonl", result.with("swipe_count", &pages().filter(|page| !page.is_active).count()))
    } else {
        let extra = Value::Object(mem::take(&mut chat.extra));
        let result = result.with("variable_count", &count(&extra["variables"]));
        let result = result.with("memory_item_count", &count(&extra["memories"]["items"]));
        let result = result.with("memory_edge_count", &count(&extra["memories"]["edges"]));
        ("thchat", result.with("page_count", &pages().count()))
    };
    Ok(result.with("format", &format).with("import_source", &format).created())
}

fn add_session(store: &Store, chat: &mut Chat, input: ImportChatInput) -> Result<Session> {
    let mut session = Session::new(store);
    session.record = SessionRecord {
        title: input.title.or(chat.title.take()).or(Some("Imported Chat".into())),
        status: chat.status.to_string(),
        created_at: chat.created_at,
        prompt_mode: chat.prompt_mode.take(),
        model_provider: chat.model_provider.take(),
        model_name: chat.model_name.take(),
        model_params: chat.model_params.take(),
        metadata: chat.metadata.take(),
        ..session.record
    };
    match (input.character_id, chat.character_snapshot.take()) {
        (Some(id), _) if characters::is_active(store, id.as_str())? => {
            session.bind_version(characters::version(store, &id, None)?)?
        }
        (Some(id), _) => {
            return Err(ApiError::new(400, "character_not_found", format!("Character '{id}' was not found")));
        }
        (None, Some(snapshot)) => session.bind_character(snapshot, None)?,
        (None, None) => {}
    }
    if let Some(binding) = &mut session.record.character_binding {
        binding.sync_policy = chat.character_sync_policy.clone();
    }
    chat.user_snapshot.take().map(|snapshot| session.bind_user(snapshot)).transpose()?;
    session.insert(store)?;
    store.execute("INSERT INTO session_extras VALUES (?, ?)", (session.id(), row::to_json(&chat.extra)))?;
    Ok(session)
}

fn add_floors(store: &Store, session_id: &str, floors: &[Floor]) -> Result<()> {
    let ids: Vec<String> = floors.iter().map(|_| new_id()).collect();
    let originals =
        floors.iter().zip(&ids).filter_map(|(floor, id)| Some((floor.extra.get(ORIGINAL_ID)?.as_str()?, id)));
    let by_original: HashMap<&str, &String> = originals.collect();
    let resolve = |reference: &Option<String>| Some((*by_original.get(reference.as_deref()?)?).clone());
    for (floor, id) in floors.iter().zip(&ids) {
        let record = FloorRecord {
            id: id.clone(),
            session_id: session_id.into(),
            branch_id: floor.branch_id.clone(),
            floor_no: floor.floor_no,
            parent_floor_id: resolve(&floor.parent_floor_id_ref),
            // Its run did not come with it.
            state: if floor.state == FloorState::Generating {
                FloorState::Failed
            } else {
                floor.state.clone()
            },
            superseded_at: floor.superseded_at,
            superseded_by_floor_id: resolve(&floor.superseded_by_floor_id_ref),
            token_in: floor.token_in,
            token_out: floor.token_out,
            created_at: floor.created_at,
            updated_at: floor.updated_at,
        };
        floors::insert(store, &record)?;
        keep(store, "UPDATE floors SET extra = ? WHERE id = ?", id, &floor.extra)?;
        floor.pages.iter().try_for_each(|page| add_page(store, id, page))?;
    }
    Ok(())
}

fn add_page(store: &Store, floor_id: &str, page: &Page) -> Result<()> {
    let record = PageRecord {
        id: new_id(),
        floor_id: floor_id.into(),
        page_no: page.page_no,
        page_kind: page.page_kind.clone(),
        version: page.version,
        is_active: page.is_active,
        checksum: page.checksum.clone(),
        created_at: page.created_at,
        updated_at: page.updated_at,
    };
    pages::insert(store, &record)?;
    keep(store, "UPDATE pages SET extra = ? WHERE id = ?", &record.id, &page.extra)?;
    for message in &page.messages {
        let stored = MessageRecord {
            id: new_id(),
            page_id: record.id.clone(),
            seq: message.seq,
            role: message.role.clone(),
            content: message.content.clone(),
            content_format: message.content_format.clone(),
            token_count: message.token_count,
            is_hidden: message.is_hidden,
            source: message.source.clone(),
            created_at: message.created_at,
        };
        messages::insert(store, &stored)?;
        keep(store, "UPDATE messages SET extra = ? WHERE id = ?", &stored.id, &message.extra)?;
    }
    Ok(())
}

fn keep(store: &Store, sql: &str, id: &str, extra: &JsonObject) -> Result<()> {
    if extra.is_empty() { Ok(()) } else { store.execute(sql, (row::to_json(extra), id)).map(drop) }
}
