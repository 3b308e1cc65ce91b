//! Making a reply part of the story, in one transaction.

use serde_json::json;
use tavern_engine::model::ModelUsage;
use tavern_kit::{api::*, transport::Response};

use super::Turn;
use crate::{
    ApiError,
    database::Store,
    error::Result,
    floors, messages, pages,
    projects::events::Event,
    prompt::estimate_tokens,
    temporary,
    wire::{Call, Wire, check},
};

#[derive(Clone, Default)]
pub(super) struct Reply {
    pub text: String,
    pub reasoning: String,
    pub usage: Option<ModelUsage>,
}

/// Gives the call's result.
pub(super) fn commit(store: &Store, turn: Turn, reply: &Reply) -> Result<Wire> {
    let (floor, text) = (&turn.floor, reply.text.trim());
    turn.run.save(store, "")?;
    if turn.is_temporary {
        temporary::touch(store, &floor.session_id)?;
        pages::clear_slot(store, &floor.id, turn.slot)?;
    } else {
        store.execute(
            "DELETE FROM pages WHERE floor_id = ? AND page_no = ? AND is_active",
            (&floor.id, turn.slot),
        )?;
        store.execute("UPDATE sessions SET updated_at = ? WHERE id = ?", (store.now, &floor.session_id))?;
    }
    let page_id = pages::add(store, &floor.id, turn.slot, PageKind::Output)?;
    let message_id = messages::add(store, &page_id, "assistant", text, "narrator")?.id;

    let reported = reply
        .usage
        .map(|usage| [usage.input_tokens, usage.output_tokens].map(|n| n.min(check::ANY as u64) as i64));
    let [token_in, token_out] = reported.unwrap_or([turn.prompt_tokens, estimate_tokens(text)]);
    let sql =
        "UPDATE floors SET state = 'committed', token_in = ?, token_out = ?, updated_at = ? WHERE id = ?";
    store.execute(sql, (token_in, token_out, store.now, &floor.id))?;
    let reasoning = Some(&reply.reasoning).filter(|reasoning| !reasoning.is_empty());
    let sql = "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)";
    store.execute(sql, (&floor.id, &page_id, &message_id, store.now, text, reasoning))?;
    let payload = json!({ "floor_id": floor.id, "floor_no": floor.floor_no, "branch_id": floor.branch_id });
    Event::on_page("floor.committed", floor, &page_id, &message_id, payload).record(store)?;
    result(turn, page_id, text.into(), usage(token_in, token_out))
}

pub(crate) fn get_result(store: &Store, call: &Call) -> Result<Response> {
    let floor = floors::find(store, call.id())?;
    if floor.state != FloorState::Committed {
        return Err(ApiError::conflict("invalid_state", format!("Floor '{}' is not committed", floor.id)));
    }
    let sql = "SELECT page_id, message_id, text, committed_at FROM results WHERE floor_id = ?";
    let stored = store.first(sql, [&floor.id], |row| row.try_into())?;
    let (output_page_id, assistant_message_id, generated_text, committed_at) =
        stored.ok_or_else(|| ApiError::not_found("The result of floor", &floor.id))?;
    let result = FloorCommittedResultSnapshot {
        total_usage: usage(floor.token_in, floor.token_out),
        floor_id: floor.id,
        output_page_id,
        assistant_message_id,
        generated_text,
        committed_at,
        ..Default::default()
    };
    Ok(Wire::of(&result)?.ok())
}

fn result(turn: Turn, page_id: String, generated_text: String, total_usage: ApiUsage) -> Result<Wire> {
    let FloorRecord { id: floor_id, floor_no, branch_id, session_id, .. } = turn.floor;
    let result = if turn.is_temporary {
        Wire::of(&TemporaryConversationResult {
            conversation_id: session_id,
            branch_id,
            floor_id,
            floor_no,
            page_id,
            generated_text,
            total_usage,
            final_state: Some(RespondFinalState::Committed.to_string()),
            ..Default::default()
        })
    } else {
        Wire::of(&RespondResult {
            branch_id: turn.names_branch.then_some(branch_id),
            floor_id,
            floor_no,
            generated_text,
            total_usage,
            final_state: Some(RespondFinalState::Committed),
            prompt_snapshot: turn.snapshot,
            ..Default::default()
        })
    };
    Ok(turn.told.iter().fold(result?, |result, (key, value)| result.with(key, value)))
}

fn usage(token_in: i64, token_out: i64) -> ApiUsage {
    ApiUsage {
        prompt_tokens: Some(token_in),
        completion_tokens: Some(token_out),
        total_tokens: Some(token_in + token_out),
        ..Default::default()
    }
}
