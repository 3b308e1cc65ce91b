//! Characters: cards with a history of versions.

use serde_json::json;
use tavern_kit::{JsonObject, api::*, files::Card, transport::Response};

use crate::{
    ApiError,
    database::{Store, new_id, row},
    error::Result,
    snapshot,
    wire::{Call, Filter, Listing, Wire, check},
};

const CHARACTERS: &str = "(
    SELECT *, 'sillytavern' AS source, iif(deleted_at IS NULL, 'active', 'deleted') AS status,
           (SELECT max(version_no) FROM character_versions WHERE character_id = c.id) AS latest_version_no
    FROM characters c)";

pub(crate) fn list(store: &Store, call: &Call) -> Result<Response> {
    let query: CharactersListOptions = call.query()?;
    check::text("keyword", query.keyword.as_ref(), 200)?;
    if !matches!(query.status.as_deref(), None | Some("active" | "deleted")) {
        return Err(ApiError::invalid("status", "must be active or deleted"));
    }
    let filter =
        Filter::default().and("status = ?", query.status).and("instr(lower(name), lower(?))", query.keyword);
    Listing::new(call, &["updated_at", "created_at", "name"])?
        .answer::<CharacterListItem>(store, CHARACTERS, filter)
}

pub(crate) fn get(store: &Store, call: &Call) -> Result<Response> {
    let character = find(store, call.id())?;
    Ok(Wire::of(&CharacterDetail { latest_version: Some(version(store, call.id(), None)?), ..character })?
        .ok())
}

pub(crate) fn list_versions(store: &Store, call: &Call) -> Result<Response> {
    let listing = Listing::new(call, &["version_no", "created_at"])?;
    let filter = Filter::default().and("character_id = ?", Some(find(store, call.id())?.id));
    listing.answer::<CharacterVersion>(store, "character_versions", filter)
}

pub(crate) fn create_version(store: &Store, call: &Call) -> Result<Response> {
    let CharactersCreateVersionInput { mut snapshot, expected_revision } = call.body()?;
    snapshot::name(&snapshot, "snapshot")?;
    let revision = revise(store, call.id(), expected_revision)?;
    let latest = version(store, call.id(), None)?;
    snapshot::reconcile_greeting(&mut snapshot, &latest.snapshot.unwrap_or_default());
    let card = snapshot::to_card(&snapshot, &card(store, &latest.id)?);
    let added = add_version(store, call.id(), &snapshot, &card)?;
    Ok(Wire::of(&added)?.with("revision", &revision).created())
}

pub(crate) fn roll_back(store: &Store, call: &Call) -> Result<Response> {
    let revision = revise(store, call.id(), call.body::<RevisionGuard>()?.expected_revision)?;
    let old = version(store, call.id(), Some(call.second_id()))?;
    let added =
        add_version(store, call.id(), &old.snapshot.unwrap_or_default(), card(store, &old.id)?.source())?;
    Ok(Wire::of(&added)?.with("revision", &revision).with("rolled_back_from_version_id", &old.id).created())
}

pub(crate) fn remove(store: &Store, call: &Call) -> Result<Response> {
    set_deleted(store, call, Some(store.now))
}

pub(crate) fn restore(store: &Store, call: &Call) -> Result<Response> {
    set_deleted(store, call, None)
}

pub(crate) fn find(store: &Store, id: &str) -> Result<CharacterDetail> {
    let found = store.first(&format!("SELECT * FROM {CHARACTERS} WHERE id = ?"), [id], row::record)?;
    found.ok_or_else(|| ApiError::not_found("Character", id))
}

/// That version of the character, or its latest.
pub(crate) fn version(store: &Store, character_id: &str, id: Option<&str>) -> Result<CharacterVersion> {
    let sql = "SELECT * FROM character_versions WHERE character_id = ?1 AND id = coalesce(?2, id)
               ORDER BY version_no DESC LIMIT 1";
    let found = store.first(sql, (character_id, id), row::record)?;
    found.ok_or_else(|| ApiError::not_found("Character version", id.unwrap_or(character_id)))
}

pub(crate) fn card(store: &Store, version_id: &str) -> Result<Card> {
    let card: String = store.value("SELECT card FROM character_versions WHERE id = ?", [version_id])?;
    Ok(Card::from_json(serde_json::from_str(&card)?)?)
}

/// Gives its first version.
pub(crate) fn add(store: &Store, card: &Card) -> Result<CharacterVersion> {
    let id = new_id();
    store.execute("INSERT INTO characters VALUES (?1, '', 0, ?2, ?2, NULL)", (&id, store.now))?;
    add_version(store, &id, &snapshot::of_card(card), card.source())
}

fn add_version(
    store: &Store,
    id: &str,
    snapshot: &JsonObject,
    card: &JsonObject,
) -> Result<CharacterVersion> {
    store.execute(
        "UPDATE characters SET name = ?2 WHERE id = ?1",
        (id, snapshot::name(snapshot, "snapshot")?),
    )?;
    let (snapshot, card) = (serde_json::to_string(snapshot)?, serde_json::to_string(card)?);
    let sql = "INSERT INTO character_versions (id, character_id, version_no, content_hash, created_at, snapshot, card)
               SELECT ?1, ?2, count(*) + 1, ?3, ?4, ?5, ?6 FROM character_versions WHERE character_id = ?2";
    store.execute(sql, (new_id(), id, snapshot::digest(&snapshot), store.now, snapshot, card))?;
    version(store, id, None)
}

fn set_deleted(store: &Store, call: &Call, deleted_at: Option<i64>) -> Result<Response> {
    let before = find(store, call.id())?;
    check_revision(&before, call.body::<RevisionGuard>()?.expected_revision)?;
    if before.deleted_at.is_some() != deleted_at.is_some() {
        let sql =
            "UPDATE characters SET deleted_at = ?2, updated_at = ?3, revision = revision + 1 WHERE id = ?1";
        store.execute(sql, (call.id(), deleted_at, store.now))?;
    }
    let CharacterDetail { id, revision, status, deleted_at, updated_at, .. } = find(store, call.id())?;
    let state = json!({ "id": id, "revision": revision, "status": status, "deleted_at": deleted_at, "updated_at": updated_at });
    Ok(Wire::plain(&state).ok())
}

/// Counts a write, and gives the new revision.
fn revise(store: &Store, id: &str, expected: Option<i64>) -> Result<i64> {
    let character = find(store, id)?;
    check_revision(&character, expected)?;
    if character.deleted_at.is_some() {
        return Err(ApiError::conflict("character_deleted", format!("Character '{id}' is deleted")));
    }
    store.execute(
        "UPDATE characters SET revision = revision + 1, updated_at = ?2 WHERE id = ?1",
        (id, store.now),
    )?;
    Ok(character.revision + 1)
}

fn check_revision(character: &CharacterDetail, expected: Option<i64>) -> Result<()> {
    check::number("expected_revision", expected, 0..=check::ANY)?;
    if expected.is_none_or(|expected| expected == character.revision) {
        return Ok(());
    }
    let message = format!("The character has changed: its revision is {}", character.revision);
    Err(ApiError::conflict("character_revision_conflict", message))
}

pub(crate) fn is_active(store: &Store, id: &str) -> Result<bool> {
    store.value("SELECT count(*) FROM characters WHERE id = ? AND deleted_at IS NULL", [id])
}
