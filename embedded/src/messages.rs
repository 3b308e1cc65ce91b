//! Messages: what a page says.

use rusqlite::params;
use serde_json::json;
use tavern_kit::{api::*, transport::Response};

use crate::{
    ApiError,
    database::{Store, new_id, row},
    error::Result,
    floors, pages,
    projects::events::Event,
    prompt::estimate_tokens,
    wire::{self, Batch, Call, Filter, Listing, Wire, check},
};

pub(crate) fn list(store: &Store, call: &Call) -> Result<Response> {
    let query: MessagesListQuery = call.query()?;
    let of_sessions = "page_id IN (SELECT p.id FROM pages p JOIN floors f ON f.id = floor_id
                                   JOIN sessions s ON s.id = session_id AND is_temporary = ?)";
    let filter = Filter::default()
        .and(of_sessions, query.page_id.is_none().then_some(false))
        .and("page_id = ?", query.page_id)
        .and("is_hidden = ?", query.is_hidden)
        .and_text("role = ?", check::word("role", query.role.as_ref())?);
    Listing::new(call, &["created_at", "seq"])?.answer::<MessageRecord>(store, "messages", filter)
}

pub(crate) fn get(store: &Store, call: &Call) -> Result<Response> {
    Ok(Wire::of(&find(store, call.id())?)?.ok())
}

pub(crate) fn create(store: &Store, call: &Call) -> Result<Response> {
    let input: MessagesCreateInput = call.body()?;
    let message = MessageRecord {
        id: new_id(),
        page_id: input.page_id,
        seq: input.seq,
        role: input.role,
        content: input.content,
        content_format: input.content_format.unwrap_or(MessageContentFormat::Text),
        token_count: input.token_count.unwrap_or(0),
        is_hidden: input.is_hidden.unwrap_or(false),
        source: input.source,
        created_at: store.now,
    };
    let floor = check_place(store, &message)?;
    insert(store, &message)?;
    let payload = json!({ "message_id": message.id, "seq": message.seq, "role": message.role });
    Event::on_page("message.created", &floor, &message.page_id, &message.id, payload).record(store)?;
    Ok(Wire::of(&message)?.created())
}

pub(crate) fn update(store: &Store, call: &Call) -> Result<Response> {
    let changes = call.changes()?;
    Ok(change(store, call.id(), changes)?.ok())
}

pub(crate) fn remove(store: &Store, call: &Call) -> Result<Response> {
    delete(store, call.id()).map(|()| wire::deleted(call.id()))
}

pub(crate) fn set_visibility(store: &Store, call: &Call) -> Result<Response> {
    let MessagesBatchUpdateVisibilityInput { ids, is_hidden } = call.body()?;
    let changes = MessagesUpdateInput { is_hidden: Some(is_hidden), ..Default::default() };
    let mut batch =
        Batch::run(&ids, "updated", |id| change(store, id, changes.clone())?.to_value().map(Some))?;
    batch.meta["is_hidden"] = is_hidden.into();
    Ok(batch.reply())
}

pub(crate) fn remove_many(store: &Store, call: &Call) -> Result<Response> {
    let BatchDeleteInput { ids } = call.body()?;
    Ok(Batch::run(&ids, "deleted", |id| delete(store, id).map(|()| None))?.reply())
}

pub(crate) fn find(store: &Store, id: &str) -> Result<MessageRecord> {
    let found = store.first("SELECT * FROM messages WHERE id = ?", [id], row::record)?;
    found.ok_or_else(|| ApiError::not_found("Message", id))
}

pub(crate) fn of_page(store: &Store, page_id: &str) -> Result<Vec<MessageRecord>> {
    store.all("SELECT * FROM messages WHERE page_id = ? ORDER BY seq", [page_id], row::record)
}

/// Adds plain text at the page's end.
pub(crate) fn add(
    store: &Store,
    page_id: &str,
    role: &str,
    content: &str,
    source: &str,
) -> Result<MessageRecord> {
    let message = MessageRecord {
        id: new_id(),
        page_id: page_id.into(),
        seq: store.value("SELECT coalesce(max(seq) + 1, 0) FROM messages WHERE page_id = ?", [page_id])?,
        role: role.into(),
        content: content.into(),
        content_format: MessageContentFormat::Text,
        token_count: estimate_tokens(content),
        is_hidden: false,
        source: Some(source.into()),
        created_at: store.now,
    };
    insert(store, &message).map(|()| message)
}

pub(crate) fn insert(store: &Store, message: &MessageRecord) -> Result<()> {
    let values = params![
        message.id,
        message.page_id,
        message.seq,
        message.role.as_str(),
        message.content_format.as_str(),
        message.token_count,
        message.is_hidden,
        message.source,
        message.created_at,
        message.content,
    ];
    store.execute("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", values).map(drop)
}

fn change(store: &Store, id: &str, input: MessagesUpdateInput) -> Result<Wire> {
    let before = find(store, id)?;
    let message = MessageRecord {
        seq: input.seq.unwrap_or(before.seq),
        role: input.role.unwrap_or(before.role),
        content: input.content.unwrap_or(before.content),
        content_format: input.content_format.unwrap_or(before.content_format),
        token_count: input.token_count.unwrap_or(before.token_count),
        is_hidden: input.is_hidden.unwrap_or(before.is_hidden),
        source: input.source.or(before.source),
        ..before
    };
    check_place(store, &message)?;
    let sql = "UPDATE messages SET seq = ?, role = ?, content = ?, content_format = ?, token_count = ?, is_hidden = ?,
               source = ? WHERE id = ?";
    let MessageRecord { seq, role, content, content_format, token_count, is_hidden, source, .. } = &message;
    store.execute(
        sql,
        (seq, role.as_str(), content, content_format.as_str(), token_count, is_hidden, source, id),
    )?;
    Wire::of(&message)
}

fn delete(store: &Store, id: &str) -> Result<()> {
    floors::require_unlocked(&pages::floor_of(store, &find(store, id)?.page_id)?)?;
    store.execute("DELETE FROM messages WHERE id = ?", [id]).map(drop)
}

/// Gives the floor that the message can be written to.
fn check_place(store: &Store, message: &MessageRecord) -> Result<FloorRecord> {
    check::number("seq", Some(message.seq), 0..=check::ANY)?;
    check::number("token_count", Some(message.token_count), 0..=check::ANY)?;
    check::word("role", Some(&message.role))?;
    check::word("content_format", Some(&message.content_format))?;
    check::filled("content", Some(&message.content))?;
    let floor = pages::floor_of(store, &message.page_id)?;
    floors::require_unlocked(&floor)?;
    let sql = "SELECT count(*) FROM messages WHERE page_id = ? AND seq = ? AND id != ?";
    if store.value(sql, (&message.page_id, message.seq, &message.id))? {
        return Err(ApiError::conflict(
            "message_conflict",
            format!("The page already has a message {}", message.seq),
        ));
    }
    Ok(floor)
}
