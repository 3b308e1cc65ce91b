//! Temporary conversations: sessions that no list shows, and that end once.

pub(crate) mod export;
pub(crate) mod transcript;
pub(crate) mod turns;

use serde_json::json;
use tavern_kit::{api::*, transport::Response};

use crate::{
    ApiError,
    database::{Store, millis, row},
    error::Result,
    projects::{self, WORKSPACE},
    sessions::Session,
    snapshot,
    wire::{Call, Wire, check},
};

pub(crate) fn create_from_session(store: &Store, call: &Call) -> Result<Response> {
    let source =
        Session::find(store, call.id()).map_err(|error| error.or_code("source_session_not_found"))?;
    let SessionRecord { id, status, created_at, updated_at, .. } = Session::new(store).record;
    let record = SessionRecord { id, status, created_at, updated_at, ..source.record };
    create(store, call, Session { record, ..source }, Some(call.id()))
}

pub(crate) fn create_in_project(store: &Store, call: &Call) -> Result<Response> {
    let project = projects::find(store, call.id());
    let project = project.map_err(|error| {
        if error.status == 404 { error.with_code("source_project_not_found") } else { error }
    })?;
    let mut session = Session { project_id: project.id, ..Session::new(store) };
    session.record.title = Some(project.name);
    create(store, call, session, None)
}

pub(crate) fn get(store: &Store, call: &Call) -> Result<Response> {
    Ok(Wire::of(&find(store, call.id())?)?.ok())
}

pub(crate) fn end(store: &Store, call: &Call, status: &str) -> Result<Response> {
    touch(store, call.id())?;
    let sql = "UPDATE conversations SET status = ?2, ended_at = ?3, due_at = iif(retention_policy = 'keep_for_debug', NULL, ?4)
               WHERE id = ?1";
    store.execute(sql, (call.id(), status, store.now, store.now + millis(store.options.purge_delay)))?;
    get(store, call)
}

/// Notes activity, which only an active conversation can have.
pub(crate) fn touch(store: &Store, id: &str) -> Result<()> {
    let status = find(store, id)?.status;
    if status != TemporaryConversationStatus::Active {
        return Err(ApiError::conflict("conversation_not_active", format!("The conversation is {status}")));
    }
    store.execute("UPDATE conversations SET last_activity_at = ? WHERE id = ?", (store.now, id)).map(drop)
}

pub(crate) fn any_due(store: &Store) -> Result<bool> {
    store.value("SELECT EXISTS (SELECT 1 FROM conversations WHERE due_at <= ?)", [store.now])
}

pub(crate) fn expire_and_purge(store: &Store) -> Result<()> {
    let sql = "UPDATE conversations SET status = 'expired', ended_at = due_at, due_at = due_at + ?
               WHERE status = 'active' AND due_at <= ?";
    store.execute(sql, (millis(store.options.purge_delay), store.now))?;
    let floors =
        "SELECT f.id FROM conversations c CROSS JOIN floors f ON f.session_id = c.id WHERE due_at <= ?1";
    let pages = format!("SELECT id FROM pages WHERE floor_id IN ({floors})");
    let purge = [
        format!(
            "DELETE FROM revisions WHERE message_id IN (SELECT id FROM messages WHERE page_id IN ({pages}))"
        ),
        format!("UPDATE messages SET content = '', token_count = 0 WHERE page_id IN ({pages})"),
        format!("UPDATE results SET text = '', reasoning = NULL WHERE floor_id IN ({floors})"),
        // A turn that is still running finds that it has been closed, and stores no more.
        format!("UPDATE floors SET state = 'failed' WHERE state = 'generating' AND id IN ({floors})"),
        format!("DELETE FROM runs WHERE floor_id IN ({floors})"),
        "UPDATE conversations SET cleaned_at = ?1, due_at = NULL WHERE due_at <= ?1".into(),
    ];
    purge.iter().try_for_each(|sql| store.execute(sql, [store.now]).map(drop))
}

fn find(store: &Store, id: &str) -> Result<TemporaryConversationRecord> {
    let sql = "SELECT c.*, project_id, title, created_at, last_activity_at AS updated_at, ?2 AS workspace_id,
                   'main' AS branch_id, 'temporary' AS kind, 'client_visible' AS visibility,
                   iif(c.status = 'finalized', ended_at, NULL) AS finalized_at,
                   iif(c.status = 'discarded', ended_at, NULL) AS discarded_at,
                   iif(c.status = 'cancelled', ended_at, NULL) AS cancelled_at
               FROM conversations c JOIN sessions USING (id) WHERE id = ?1";
    let found = store.first(sql, (id, WORKSPACE), row::record)?;
    found.ok_or_else(|| ApiError::not_found("Conversation", id).with_code("conversation_not_found"))
}

fn create(store: &Store, call: &Call, mut session: Session, source_id: Option<&str>) -> Result<Response> {
    let TemporaryConversationCreateInput { title, purpose, retention_policy, ttl_seconds } = call.body()?;
    check::text("title", title.as_ref(), 200)?;
    check::text("purpose", Some(&purpose), 120)?;
    check::number("ttl_seconds", ttl_seconds, 1..=86_400)?;
    let policy = check::word("retention_policy", retention_policy.as_ref())?.unwrap_or("delete_on_finalize");
    let expires_at = match (policy, ttl_seconds) {
        ("ttl", None) => return Err(ApiError::new(400, "ttl_required", "The policy ttl needs ttl_seconds")),
        ("ttl", Some(seconds)) => Some(store.now + seconds * 1000),
        (_, Some(_)) => return Err(ApiError::invalid("ttl_seconds", "is only for the policy ttl")),
        (_, None) => None,
    };
    let digest =
        snapshot::digest(&json!([session.character, session.user, session.record.model_params]).to_string());
    session.is_temporary = true;
    let source_title = session.record.title.as_deref().unwrap_or("Temporary conversation");
    session.record.title = title.or(Some(format!("{source_title} · {purpose}").chars().take(200).collect()));
    session.insert(store)?;
    let sql = "INSERT INTO conversations VALUES (?1, ?2, ?3, ?4, 'active', ?5, ?6, ?7, NULL, NULL, ?7)";
    store.execute(sql, (session.id(), source_id, digest, purpose, policy, store.now, expires_at))?;
    Ok(Wire::of(&find(store, session.id())?)?.created())
}
