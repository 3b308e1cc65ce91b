//! Offering a conversation's reply to a page of a session. The page itself does not change.

use tavern_kit::{api::*, transport::Response};

use crate::{
    ApiError,
    database::{Store, new_id, row},
    error::Result,
    messages, pages,
    sessions::Session,
    wire::{Call, Wire, check},
};

pub(crate) fn stage(store: &Store, call: &Call) -> Result<Response> {
    let TemporaryConversationsExportToPageStagedWriteInput { target_page_id, source_output_page_id, reason } =
        call.body()?;
    check::text("reason", reason.as_ref(), 500)?;
    if call.member("target").is_none_or(|target| target != b"\"page_staged_write\"") {
        return Err(ApiError::new(400, "unsupported_export_target", "The target must be page_staged_write"));
    }
    super::touch(store, call.id())?;
    let source = source_page(store, call.id(), source_output_page_id)?;
    let reply =
        messages::of_page(store, &source.id)?.into_iter().rfind(|it| it.role == MessageRole::Assistant);
    let reply =
        reply.ok_or_else(|| ApiError::new(400, "invalid_source_output_page", "The page holds no reply"))?;
    let target = pages::floor_of(store, &target_page_id);
    let target = target.and_then(|floor| Session::project_of(store, &floor.session_id).map(|_| floor));
    let target = target.map_err(|error| error.or_code("target_page_not_found"))?;

    let id = new_id();
    let values =
        (&id, call.id(), &source.id, target.session_id, &target_page_id, reason, store.now, reply.content);
    store.execute("INSERT INTO staged_writes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)?;
    let result = TemporaryConversationExportResult {
        conversation_id: call.id().into(),
        staged_write_id: id,
        target_page_id,
        source_page_id: source.id,
        created_at: store.now,
        ..Default::default()
    };
    Ok(Wire::of(&result)?.ok())
}

pub(super) fn list(store: &Store, conversation_id: &str) -> Result<Vec<TemporaryConversationExportRecord>> {
    let sql = "SELECT *, id AS staged_write_id, 'page_staged_write' AS delivery_target, 'staged' AS status,
                   created_at AS updated_at
               FROM staged_writes WHERE conversation_id = ? ORDER BY id";
    store.all(sql, [conversation_id], row::record)
}

/// That page of the conversation, or the one with its latest reply.
fn source_page(store: &Store, conversation_id: &str, id: Option<String>) -> Result<PageRecord> {
    let sql = "SELECT p.* FROM floors f JOIN pages p ON floor_id = f.id
               WHERE session_id = ?1 AND (p.id = ?2 OR ?2 IS NULL AND is_active AND EXISTS (
                   SELECT 1 FROM messages WHERE page_id = p.id AND role = 'assistant'))
               ORDER BY floor_no DESC, page_no DESC LIMIT 1";
    let page = store.first(sql, (conversation_id, id), row::record)?;
    page.ok_or_else(|| {
        ApiError::new(404, "source_output_page_not_found", "The conversation has no such reply")
    })
}
