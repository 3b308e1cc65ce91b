//! The routes that make, list, change and delete sessions.

mod session;

use serde_json::json;
use tavern_kit::{api::*, transport::Response};

pub(crate) use self::session::Session;
use crate::{
    ApiError, characters,
    database::{Store, row},
    error::Result,
    projects::{self, events::Event},
    turn::run,
    wire::{self, Batch, Call, Filter, Listing, Wire, check},
};

/// Without the cards, which sorting would otherwise carry along.
pub(crate) const LISTED: &str = "(
    SELECT id, project_id, title, status, created_at, updated_at, character_binding, user_binding, deep_binding,
           prompt_mode, tool_preset_key, model_provider, model_name, model_params, metadata
    FROM sessions WHERE is_temporary = FALSE)";

pub(crate) fn create(store: &Store, call: &Call) -> Result<Response> {
    let mut session = Session::new(store);
    session.record.metadata = json!({});
    apply(store, &mut session, call.body()?)?;
    if let Some(project_id) = call.body::<SessionsCreateInput>()?.project_id {
        session.project_id = projects::find(store, &project_id)?.id;
    }
    session.insert(store)?;
    session.greet(store)?;
    announce(store, "session.created", &session.record)?;
    Ok(Wire::of(&session.record)?.created())
}

pub(crate) fn list(store: &Store, call: &Call) -> Result<Response> {
    let query: SessionsListQuery = call.query()?;
    check::text("keyword", query.keyword.as_ref(), 200)?;
    let filter = Filter::default()
        .and_text("status = ?", check::word("status", query.status.as_ref())?)
        .and("instr(lower(title), lower(?))", query.keyword);
    Listing::new(call, &["created_at", "updated_at"])?.answer::<SessionRecord>(store, LISTED, filter)
}

pub(crate) fn get(store: &Store, call: &Call) -> Result<Response> {
    Ok(Wire::of(&Session::find(store, call.id())?.record)?.ok())
}

pub(crate) fn update(store: &Store, call: &Call) -> Result<Response> {
    let changes = call.changes()?;
    Ok(Wire::of(&change(store, call.id(), changes)?)?.ok())
}

pub(crate) fn remove(store: &Store, call: &Call) -> Result<Response> {
    delete(store, call.id()).map(|()| wire::deleted(call.id()))
}

pub(crate) fn sync_character(store: &Store, call: &Call) -> Result<Response> {
    let input: SessionsSyncCharacterInput = call.body()?;
    let session = Session::find(store, call.id())?;
    let is_pinned = session.sync_policy() == SessionCharacterSyncPolicy::Pin;
    let character_id = session.record.character_binding.and_then(|binding| binding.character_id);
    if character_id.is_none() {
        return Err(ApiError::conflict(
            "character_binding_missing",
            "The session has no stored character to follow",
        ));
    }
    if is_pinned && input.force != Some(true) {
        return Err(ApiError::conflict(
            "character_sync_blocked",
            "The session pins its character: sync with force",
        ));
    }
    Ok(Wire::of(&change(store, call.id(), SessionWriteFields { character_id, ..Default::default() })?)?.ok())
}

pub(crate) fn set_statuses(store: &Store, call: &Call) -> Result<Response> {
    let SessionsBatchUpdateStatusInput { ids, status } = call.body()?;
    check::word("status", Some(&status))?;
    let changes = SessionWriteFields { status: Some(status.clone()), ..Default::default() };
    let mut batch = Batch::run(&ids, "updated", |id| change(store, id, changes.clone()).map(|_| None))?;
    batch.meta["status"] = status.as_str().into();
    Ok(batch.reply())
}

pub(crate) fn remove_many(store: &Store, call: &Call) -> Result<Response> {
    let BatchDeleteInput { ids } = call.body()?;
    let mut batch = Batch::run(&ids, "deleted", |id| delete(store, id).map(|()| None))?;
    batch.meta["conflicts"] = batch.count("conflict").into();
    Ok(batch.reply())
}

fn delete(store: &Store, id: &str) -> Result<()> {
    Session::project_of(store, id)?;
    run::require_idle(store, id, None, "active_run_in_progress")?;
    store.execute("DELETE FROM sessions WHERE id = ?", [id]).map(drop)
}

fn change(store: &Store, id: &str, changes: SessionWriteFields) -> Result<SessionRecord> {
    let mut session = Session::find(store, id)?;
    let archives = changes.status == Some(SessionStatus::Archived) && session.record.status != "archived";
    apply(store, &mut session, changes)?;
    session.record.updated_at = store.now;
    session.save(store)?;
    announce(store, if archives { "session.archived" } else { "session.updated" }, &session.record)?;
    Ok(session.record)
}

fn announce(store: &Store, kind: &str, session: &SessionRecord) -> Result<()> {
    let payload = json!({ "session_id": session.id, "title": session.title, "status": session.status });
    Event::new(kind, &session.id, payload).record(store)
}

fn apply(store: &Store, session: &mut Session, fields: SessionWriteFields) -> Result<()> {
    check::text("title", fields.title.as_ref(), 200)?;
    let status = check::word("status", fields.status.as_ref())?;
    let prompt_mode = check::word("prompt_mode", fields.prompt_mode.as_ref())?;
    check::word("character_sync_policy", fields.character_sync_policy.as_ref())?;
    refuse_assets(&fields)?;

    if let Some(version) = chosen_version(store, &fields)? {
        session.bind_version(version)?;
    } else if let Some(snapshot) = fields.character_snapshot {
        session.bind_character(snapshot, None)?;
    }
    if let Some(snapshot) = fields.user_snapshot {
        session.bind_user(snapshot)?;
    }
    let record = &mut session.record;
    if let (Some(binding), Some(policy)) = (&mut record.character_binding, fields.character_sync_policy) {
        binding.sync_policy = policy;
    }
    set(&mut record.status, status);
    set(&mut record.prompt_mode, prompt_mode.map(str::to_owned));
    set(&mut record.title, fields.title);
    set(&mut record.deep_binding, fields.deep_binding);
    set(&mut record.metadata, fields.metadata);
    set(&mut record.model_name, fields.model_name);
    set(&mut record.model_params, fields.model_params);
    set(&mut record.model_provider, fields.model_provider);
    set(&mut record.tool_preset_key, fields.tool_preset_key);
    Ok(())
}

fn set<T>(field: &mut T, value: Option<impl Into<T>>) {
    if let Some(value) = value {
        *field = value.into();
    }
}

/// None of these can be stored here, so no id names one.
fn refuse_assets(fields: &SessionWriteFields) -> Result<()> {
    let user_id = fields.user_id.clone().map(TextPatch::Set);
    let assets = [
        (&user_id, "User", "user_not_found"),
        (&fields.preset_id, "Preset", "preset_not_found"),
        (&fields.regex_profile_id, "Regex profile", "regex_profile_not_found"),
        (&fields.worldbook_profile_id, "Worldbook", "worldbook_not_found"),
        (&fields.preset_version_id, "Version", "asset_version_not_found"),
        (&fields.regex_profile_version_id, "Version", "asset_version_not_found"),
        (&fields.worldbook_version_id, "Version", "asset_version_not_found"),
    ];
    assets.into_iter().try_for_each(|(id, what, code)| match id {
        Some(TextPatch::Set(id)) => Err(ApiError::not_found(what, id).with_code(code)),
        _ => Ok(()),
    })
}

fn chosen_version(store: &Store, fields: &SessionWriteFields) -> Result<Option<CharacterVersion>> {
    let missing = |id| ApiError::not_found("Character", id).with_code("character_not_found");
    let character_id = match (&fields.character_id, &fields.character_version_id) {
        (None, None) => return Ok(None),
        (Some(id), None) => id.clone(),
        (named, Some(version_id)) => {
            let sql = "SELECT character_id FROM character_versions WHERE id = ?";
            let owner: String =
                store.first(sql, [version_id], row::first)?.ok_or_else(|| missing(version_id))?;
            if named.as_ref().is_some_and(|named| *named != owner) {
                return Err(ApiError::new(
                    400,
                    "character_version_mismatch",
                    "The version is another character's",
                ));
            }
            owner
        }
    };
    if !characters::is_active(store, &character_id)? {
        return Err(missing(&character_id));
    }
    characters::version(store, &character_id, fields.character_version_id.as_deref()).map(Some)
}
