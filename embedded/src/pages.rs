//! Pages: the versions of a floor's slots, of which one in each slot is active.

use rusqlite::params;
use tavern_kit::{api::*, transport::Response};

use crate::{
    ApiError,
    database::{Store, new_id, row},
    error::Result,
    floors,
    wire::{self, Batch, Call, Filter, Listing, Wire, check},
};

pub(crate) fn list(store: &Store, call: &Call) -> Result<Response> {
    let query: PagesListQuery = call.query()?;
    let of_sessions =
        "floor_id IN (SELECT f.id FROM floors f JOIN sessions s ON s.id = session_id AND is_temporary = ?)";
    let filter = Filter::default()
        .and(of_sessions, query.floor_id.is_none().then_some(false))
        .and("floor_id = ?", query.floor_id)
        .and("is_active = ?", query.is_active)
        .and_text("page_kind = ?", check::word("page_kind", query.page_kind.as_ref())?);
    Listing::new(call, &["created_at", "page_no", "updated_at", "version"])?
        .answer::<PageRecord>(store, "pages", filter)
}

pub(crate) fn get(store: &Store, call: &Call) -> Result<Response> {
    Ok(Wire::of(&find(store, call.id())?)?.ok())
}

pub(crate) fn create(store: &Store, call: &Call) -> Result<Response> {
    let PagesCreateInput { floor_id, page_no, page_kind, version, checksum } = call.body()?;
    if call.member("is_active").is_some() {
        return Err(ApiError::invalid("is_active", "cannot be set: activate the page"));
    }
    let page =
        PageRecord { version: version.unwrap_or(1), checksum, ..new(store, &floor_id, page_no, page_kind)? };
    check_slot(store, &page)?;
    insert(store, &page)?;
    Ok(Wire::of(&page)?.created())
}

pub(crate) fn update(store: &Store, call: &Call) -> Result<Response> {
    let input: PagesUpdateInput = call.changes()?;
    let before = find(store, call.id())?;
    let page = PageRecord {
        page_no: input.page_no.unwrap_or(before.page_no),
        page_kind: input.page_kind.unwrap_or(before.page_kind),
        version: input.version.unwrap_or(before.version),
        checksum: input.checksum.or(before.checksum),
        updated_at: store.now,
        ..before
    };
    check_slot(store, &page)?;
    let sql =
        "UPDATE pages SET page_no = ?, page_kind = ?, version = ?, checksum = ?, updated_at = ? WHERE id = ?";
    store.execute(
        sql,
        (page.page_no, page.page_kind.as_str(), page.version, &page.checksum, store.now, &page.id),
    )?;
    Ok(Wire::of(&page)?.ok())
}

pub(crate) fn activate(store: &Store, call: &Call) -> Result<Response> {
    let page = find(store, call.id())?;
    if floors::find(store, &page.floor_id)?.superseded_at.is_some() {
        return Err(ApiError::conflict("content_target_locked", "A superseded floor is read-only"));
    }
    if page.page_kind == PageKind::Input {
        return Err(ApiError::conflict("page_activation_not_allowed", "An input page cannot be activated"));
    }
    clear_slot(store, &page.floor_id, page.page_no)?;
    store.execute("UPDATE pages SET is_active = TRUE, updated_at = ? WHERE id = ?", (store.now, &page.id))?;
    get(store, call)
}

pub(crate) fn remove(store: &Store, call: &Call) -> Result<Response> {
    delete(store, call.id()).map(|()| wire::deleted(call.id()))
}

pub(crate) fn remove_many(store: &Store, call: &Call) -> Result<Response> {
    let BatchDeleteInput { ids } = call.body()?;
    Ok(Batch::run(&ids, "deleted", |id| delete(store, id).map(|()| None))?.reply())
}

pub(crate) fn find(store: &Store, id: &str) -> Result<PageRecord> {
    store
        .first("SELECT * FROM pages WHERE id = ?", [id], row::record)?
        .ok_or_else(|| ApiError::not_found("Page", id))
}

pub(crate) fn floor_of(store: &Store, id: &str) -> Result<FloorRecord> {
    floors::find(store, &find(store, id)?.floor_id)
}

/// Adds the slot's next version, which is active if no other is.
pub(crate) fn add(store: &Store, floor_id: &str, page_no: i64, kind: PageKind) -> Result<String> {
    let page = new(store, floor_id, page_no, kind)?;
    insert(store, &page).map(|()| page.id)
}

/// Leaves the slot without an active version.
pub(crate) fn clear_slot(store: &Store, floor_id: &str, page_no: i64) -> Result<()> {
    let sql =
        "UPDATE pages SET is_active = FALSE, updated_at = ? WHERE floor_id = ? AND page_no = ? AND is_active";
    store.execute(sql, (store.now, floor_id, page_no)).map(drop)
}

pub(crate) fn insert(store: &Store, page: &PageRecord) -> Result<()> {
    let values = params![
        page.id,
        page.floor_id,
        page.page_no,
        page.page_kind.as_str(),
        page.version,
        page.is_active,
        page.checksum,
        page.created_at,
        page.updated_at,
    ];
    store.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", values).map(drop)
}

fn new(store: &Store, floor_id: &str, page_no: i64, page_kind: PageKind) -> Result<PageRecord> {
    let slot = (floor_id, page_no);
    let version = "SELECT coalesce(max(version), 0) + 1 FROM pages WHERE floor_id = ? AND page_no = ?";
    let is_empty = "SELECT count(*) = 0 FROM pages WHERE floor_id = ? AND page_no = ? AND is_active";
    Ok(PageRecord {
        id: new_id(),
        floor_id: floor_id.into(),
        page_no,
        page_kind,
        version: store.value(version, slot)?,
        is_active: store.value(is_empty, slot)?,
        checksum: None,
        created_at: store.now,
        updated_at: store.now,
    })
}

fn delete(store: &Store, id: &str) -> Result<()> {
    floors::require_unlocked(&floor_of(store, id)?)?;
    store.execute("DELETE FROM pages WHERE id = ?", [id]).map(drop)
}

fn check_slot(store: &Store, page: &PageRecord) -> Result<()> {
    check::number("page_no", Some(page.page_no), 0..=check::ANY)?;
    check::number("version", Some(page.version), 1..=check::ANY)?;
    check::word("page_kind", Some(&page.page_kind))?;
    floors::require_unlocked(&floors::find(store, &page.floor_id)?)?;
    let sql = "SELECT count(*) FROM pages
               WHERE floor_id = ? AND page_no = ? AND id != ? AND (version = ? OR is_active AND ?)";
    if store.value(sql, (&page.floor_id, page.page_no, &page.id, page.version, page.is_active))? {
        return Err(ApiError::conflict(
            "page_conflict",
            "The slot already has that version, or an active one",
        ));
    }
    Ok(())
}
