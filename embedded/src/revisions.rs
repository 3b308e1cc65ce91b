//! Manual revisions: the one way to change what a committed floor says.

use serde_json::json;
use tavern_kit::{api::*, transport::Response};

use crate::{
    ApiError,
    database::{Store, new_id, row},
    error::Result,
    messages, pages,
    projects::ACCOUNT,
    prompt::estimate_tokens,
    wire::{Call, Wire, check},
};

type Timeline = CommittedContentManualRevisionTimeline;

pub(crate) fn of_message(store: &Store, call: &Call) -> Result<Response> {
    Ok(Wire::of(&timeline(store, ManualRevisionTargetKind::Message, call.id())?)?.ok())
}

pub(crate) fn of_page(store: &Store, call: &Call) -> Result<Response> {
    Ok(Wire::of(&timeline(store, ManualRevisionTargetKind::Page, call.id())?)?.ok())
}

pub(crate) fn revise_message(store: &Store, call: &Call) -> Result<Response> {
    revise(store, call, ManualRevisionTargetKind::Message).and_then(|()| of_message(store, call))
}

pub(crate) fn revise_page(store: &Store, call: &Call) -> Result<Response> {
    revise(store, call, ManualRevisionTargetKind::Page).and_then(|()| of_page(store, call))
}

fn revise(store: &Store, call: &Call, kind: ManualRevisionTargetKind) -> Result<()> {
    let ManualRevisionInput { content, expected_latest_revision_no: expected, reason } = call.body()?;
    let reason = reason.map(|reason| reason.trim().to_owned());
    check::filled("content", Some(&content))?;
    check::filled("reason", reason.as_ref())?;
    check::number("expected_latest_revision_no", Some(expected), 0..=check::ANY)?;
    let before = timeline(store, kind, call.id())?;
    if expected != before.latest_revision_no {
        let details = json!({
            "current_content": before.current_content,
            "current_token_count": before.current_token_count,
            "current_latest_revision_no": before.latest_revision_no,
            "expected_latest_revision_no": expected,
            "message_id": before.message_id,
            "page_id": before.page_id,
            "floor_id": before.floor_id,
        });
        let message = format!("The latest revision is {}, not {expected}", before.latest_revision_no);
        return Err(ApiError::conflict("manual_revision_conflict", message).with_details(details));
    }
    let Timeline { message_id, target_kind, current_content, .. } = &before;
    store.execute(
        "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            new_id(),
            message_id,
            expected + 1,
            target_kind.as_str(),
            reason,
            store.now,
            current_content,
            &content,
        ),
    )?;
    let sql = "UPDATE messages SET content = ?, token_count = ? WHERE id = ?";
    store.execute(sql, (&content, estimate_tokens(&content), message_id)).map(drop)
}

fn timeline(store: &Store, target_kind: ManualRevisionTargetKind, target_id: &str) -> Result<Timeline> {
    let message = match target_kind {
        ManualRevisionTargetKind::Page => sole_message(store, target_id)?,
        _ => messages::find(store, target_id)?,
    };
    let floor = pages::floor_of(store, &message.page_id)?;
    require_revisable(&floor, &message)?;
    let sql =
        "SELECT *, ?2 AS session_id, ?3 AS branch_id, ?4 AS floor_id, ?5 AS page_id, id AS operation_log_id,
                   'account' AS actor_type, ?6 AS actor_id, ?6 AS actor_account_id,
                   iif(requested_target_kind = 'page', ?5, ?1) AS requested_target_id,
                   first_value(previous_content) OVER (ORDER BY revision_no) AS original_content
               FROM revisions WHERE message_id = ?1 ORDER BY revision_no";
    let place = (&message.id, &floor.session_id, &floor.branch_id, &floor.id, &message.page_id, ACCOUNT);
    let items = store.all(sql, place, row::record)?;
    Ok(Timeline {
        target_kind,
        target_id: target_id.into(),
        session_id: floor.session_id,
        branch_id: floor.branch_id,
        floor_id: floor.id,
        page_id: message.page_id,
        message_id: message.id,
        current_content: message.content,
        current_token_count: message.token_count,
        latest_revision_no: items.len() as i64,
        items,
    })
}

fn sole_message(store: &Store, page_id: &str) -> Result<MessageRecord> {
    let messages = messages::of_page(store, &pages::find(store, page_id)?.id)?;
    let [message] = <[_; 1]>::try_from(messages).map_err(|messages| {
        ApiError::conflict(
            "manual_revision_shape_not_supported",
            "Only a page with one message can be revised",
        )
        .with_details(json!({ "page_id": page_id, "message_count": messages.len() }))
    })?;
    Ok(message)
}

fn require_revisable(floor: &FloorRecord, message: &MessageRecord) -> Result<()> {
    let obstacles = [
        (floor.superseded_at.is_some(), "floor_superseded"),
        (floor.state != FloorState::Committed, "floor_not_committed"),
        (message.is_hidden, "message_hidden"),
        (message.role == MessageRole::System, "message_role_not_supported"),
    ];
    let Some((_, reason)) = obstacles.into_iter().find(|(holds, _)| *holds) else { return Ok(()) };
    let message = format!("The message cannot be revised: {}", reason.replace('_', " "));
    Err(ApiError::conflict("manual_revision_invalid_state", message)
        .with_details(json!({ "reason": reason })))
}
