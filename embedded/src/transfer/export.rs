//! A session as a chat file.

use std::collections::HashMap;

use rusqlite::Row;
use tavern_kit::{JsonObject, api::*, transport::Response};

use super::{
    sillytavern,
    thchat::{self, Chat, Floor, Message, ORIGINAL_ID, Page},
};
use crate::{
    database::{Store, row},
    error::Result,
    sessions::Session,
    wire::{self, Call, check},
};

pub(crate) fn chat(store: &Store, call: &Call) -> Result<Response> {
    let settings: ExportChatSettings = call.query()?;
    check::word("format", settings.format.as_ref())?;
    let session = Session::find(store, call.id()).map_err(|error| error.or_code("session_not_found"))?;
    let name = session.cast().character_name().to_owned();
    let mut chat = read_chat(store, session)?;
    if settings.format == Some(ExportChatFormat::StJsonl) {
        let file = sillytavern::from_chat(chat).to_jsonl().into_bytes();
        return Ok(wire::download(&name, "jsonl", "application/x-ndjson; charset=utf-8", file));
    }
    for (key, included) in
        [("variables", settings.include_variables), ("memories", settings.include_memories)]
    {
        if included == Some(false) {
            chat.extra.shift_remove(key);
        }
    }
    let title = chat.title.clone().unwrap_or_default();
    Ok(wire::download(&title, "thchat", "application/json; charset=utf-8", thchat::write(chat, store.now)?))
}

fn read_chat(store: &Store, session: Session) -> Result<Chat> {
    let sql = "SELECT extra FROM session_extras WHERE session_id = ?";
    Ok(Chat {
        floors: read_floors(store, session.id())?,
        extra: store.first(sql, [session.id()], |row| row::json(row, "extra"))?.unwrap_or_default(),
        character_sync_policy: session.sync_policy(),
        title: session.record.title,
        status: session.record.status.as_str().into(),
        created_at: session.record.created_at,
        updated_at: session.record.updated_at,
        character_snapshot: session.character,
        user_snapshot: session.user,
        prompt_mode: session.record.prompt_mode,
        model_provider: session.record.model_provider,
        model_name: session.record.model_name,
        model_params: session.record.model_params,
        metadata: session.record.metadata,
    })
}

fn read_floors(store: &Store, session_id: &str) -> Result<Vec<Floor>> {
    let sql = "SELECT * FROM floors WHERE session_id = ? ORDER BY floor_no, rowid";
    let floors: Vec<(FloorRecord, JsonObject)> =
        store.all(sql, [session_id], |row| Ok((row::record(row)?, extra(row)?)))?;
    let originals = floors.iter().map(|(floor, extra)| (&floor.id, extra[ORIGINAL_ID].as_str()));
    let originals: HashMap<&String, Option<&str>> = originals.collect();
    let reference = |id: &Option<String>| Some((*originals.get(id.as_ref()?)?)?.to_owned());
    let floors = floors.iter().map(|(floor, extra)| {
        Ok(Floor {
            floor_no: floor.floor_no,
            branch_id: floor.branch_id.clone(),
            parent_floor_id_ref: reference(&floor.parent_floor_id),
            state: floor.state.clone(),
            token_in: floor.token_in,
            token_out: floor.token_out,
            superseded_at: floor.superseded_at,
            superseded_by_floor_id_ref: reference(&floor.superseded_by_floor_id),
            created_at: floor.created_at,
            updated_at: floor.updated_at,
            pages: read_pages(store, &floor.id)?,
            extra: extra.clone(),
        })
    });
    floors.collect()
}

fn read_pages(store: &Store, floor_id: &str) -> Result<Vec<Page>> {
    let pages =
        store.all("SELECT * FROM pages WHERE floor_id = ? ORDER BY page_no, version", [floor_id], |row| {
            let PageRecord {
                id,
                page_no,
                page_kind,
                version,
                is_active,
                checksum,
                created_at,
                updated_at,
                ..
            } = row::record(row)?;
            let (messages, extra) = (Vec::new(), extra(row)?);
            Ok((
                id,
                Page {
                    page_no,
                    page_kind,
                    is_active,
                    version,
                    checksum,
                    created_at,
                    updated_at,
                    messages,
                    extra,
                },
            ))
        })?;
    let sql = "SELECT * FROM messages WHERE page_id = ? ORDER BY seq";
    pages
        .into_iter()
        .map(|(id, page)| Ok(Page { messages: store.all(sql, [id], read_message)?, ..page }))
        .collect()
}

fn read_message(row: &Row) -> rusqlite::Result<Message> {
    let MessageRecord {
        seq, role, content, content_format, token_count, is_hidden, source, created_at, ..
    } = row::record(row)?;
    Ok(Message {
        seq,
        role,
        content,
        content_format,
        token_count,
        is_hidden,
        source,
        created_at,
        extra: extra(row)?,
    })
}

/// A record keeps the id that it was imported with, since variables and memories refer to it.
fn extra(row: &Row) -> rusqlite::Result<JsonObject> {
    let mut extra: JsonObject = row::json(row, "extra")?;
    extra.entry(ORIGINAL_ID).or_insert(row.get::<_, String>("id")?.into());
    Ok(extra)
}
