//! A conversation's turns. Appended messages gather on a draft floor until a reply is asked for.

use tavern_kit::{api::*, transport::Response};

use super::touch;
use crate::{
    ApiError,
    branches::{self, MAIN},
    database::{Store, row},
    error::Result,
    floors, messages, pages,
    prompt::history,
    sessions::Session,
    turn::{Settings, Turn, run},
    wire::{Call, Wire, check},
};

pub(crate) fn append(store: &Store, call: &Call) -> Result<Response> {
    let input = checked(call.body()?)?;
    require_ready(store, call.id())?;
    Ok(Wire::of(&add(store, call.id(), input)?)?.ok())
}

pub(crate) fn respond(store: &Store, call: &Call) -> Result<Turn> {
    let input = call.body::<TemporaryConversationRespondInput>()?.input_message.map(checked).transpose()?;
    let settings = Settings::of_conversation(store, call)?;
    require_ready(store, call.id())?;
    input.map(|input| add(store, call.id(), input)).transpose()?;
    let floor = draft(store, call.id())?;
    let floor =
        floor.ok_or_else(|| ApiError::conflict("no_pending_input", "No message is waiting for a reply"))?;
    if history::within(store, &floor.id, 1)?.last().is_none_or(|line| line.role != "user") {
        return Err(ApiError::conflict("missing_effective_user_tail", "The last message is not the user's"));
    }
    Turn::start(store, &session(store, call.id())?, floor, FloorRunType::Respond, None, settings)
}

pub(crate) fn retry(store: &Store, call: &Call) -> Result<Turn> {
    retry_as(store, call, FloorRunType::RetryTurn)
}

pub(crate) fn retry_step(store: &Store, call: &Call) -> Result<Turn> {
    let input: TemporaryConversationRetryStepInput = call.body()?;
    retry_as(store, call, FloorRunType::RetryStep)?.at_step(input.from_step_index)
}

fn retry_as(store: &Store, call: &Call, kind: FloorRunType) -> Result<Turn> {
    let TemporaryConversationRetryInput { floor_id, .. } = call.body()?;
    let settings = Settings::of_conversation(store, call)?;
    require_ready(store, call.id())?;
    let floor =
        floors::lookup(store, &floor_id)?.filter(|it| it.session_id == call.id() && floors::is_shown(it));
    let floor =
        floor.ok_or_else(|| ApiError::not_found("Floor", &floor_id).with_code("retry_target_not_found"))?;
    Turn::start(store, &session(store, call.id())?, floor, kind, Some(floor_id), settings)
}

fn require_ready(store: &Store, id: &str) -> Result<()> {
    touch(store, id)?;
    run::require_idle(store, id, None, "conversation_busy")
}

fn checked(input: TemporaryConversationMessageInput) -> Result<TemporaryConversationMessageInput> {
    check::word("role", Some(&input.role))?;
    check::filled("content", Some(&input.content))?;
    Ok(input)
}

fn add(
    store: &Store,
    id: &str,
    input: TemporaryConversationMessageInput,
) -> Result<TemporaryConversationMessageRef> {
    let TemporaryConversationMessageInput { role, content } = input;
    let floor_id = match draft(store, id)? {
        Some(floor) => floor.id,
        None => {
            let mut floor = branches::next_floor(store, id, MAIN, None)?;
            // Unlike a session's, its floors count from 1.
            floor.floor_no = floor.floor_no.max(1);
            floors::insert(store, &floor).map(|()| floor.id)?
        }
    };
    let sql = "SELECT id FROM pages WHERE floor_id = ? AND page_no = 0 AND is_active";
    let page_id = store.first(sql, [&floor_id], row::first)?;
    let page_id = page_id.map_or_else(|| pages::add(store, &floor_id, 0, PageKind::Input), Ok)?;
    if role != TemporaryConversationMessageRole::User {
        store.execute("UPDATE pages SET page_kind = 'mixed' WHERE id = ?", [&page_id])?;
    }
    let MessageRecord { id: message_id, seq, .. } =
        messages::add(store, &page_id, role.as_str(), &content, "temporary_conversation")?;
    Ok(TemporaryConversationMessageRef {
        conversation_id: id.into(),
        floor_id,
        page_id,
        message_id,
        seq,
        role,
    })
}

fn draft(store: &Store, id: &str) -> Result<Option<FloorRecord>> {
    Ok(floors::head(store, id, MAIN)?.filter(|floor| floor.state == FloorState::Draft))
}

fn session(store: &Store, id: &str) -> Result<Session> {
    let found = store.first("SELECT * FROM sessions WHERE id = ?", [id], Session::read)?;
    found.ok_or_else(|| ApiError::not_found("Conversation", id))
}
