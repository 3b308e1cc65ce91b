//! Floors: one for each turn of a branch.

use rusqlite::params;
use tavern_kit::{api::*, transport::Response};

use crate::{
    ApiError, branches,
    database::{Store, new_id, row},
    error::Result,
    sessions::Session,
    turn::run,
    wire::{self, Call, Filter, Listing, Wire, check},
};

pub(crate) fn list(store: &Store, call: &Call) -> Result<Response> {
    let query: FloorsListQuery = call.query()?;
    let filter = Filter::default()
        .and(
            "session_id IN (SELECT id FROM sessions WHERE is_temporary = ?)",
            query.session_id.is_none().then_some(false),
        )
        .and("session_id = ?", query.session_id)
        .and("branch_id = ?", query.branch_id)
        .and_text("state = ?", check::word("state", query.state.as_ref())?);
    let live = "(SELECT * FROM floors WHERE superseded_at IS NULL)";
    Listing::new(call, &["created_at", "floor_no", "updated_at"])?.answer::<FloorRecord>(store, live, filter)
}

pub(crate) fn get(store: &Store, call: &Call) -> Result<Response> {
    Ok(Wire::of(&find(store, call.id())?)?.ok())
}

pub(crate) fn create(store: &Store, call: &Call) -> Result<Response> {
    let input: FloorsCreateInput = call.body()?;
    let branch_id = input.branch_id.ok_or_else(|| ApiError::invalid("branch_id", "is missing"))?;
    check::word("state", input.state.as_ref())?;
    check::number("token_in", input.token_in, 0..=check::ANY)?;
    check::number("token_out", input.token_out, 0..=check::ANY)?;
    Session::project_of(store, &input.session_id)?;
    let floor = FloorRecord {
        floor_no: input.floor_no,
        parent_floor_id: input.parent_floor_id,
        state: input.state.unwrap_or(FloorState::Draft),
        token_in: input.token_in.unwrap_or(0),
        token_out: input.token_out.unwrap_or(0),
        ..new(store, &input.session_id, &branch_id)
    };
    check_place(store, &floor)?;
    insert(store, &floor)?;
    Ok(Wire::of(&floor)?.created())
}

pub(crate) fn update(store: &Store, call: &Call) -> Result<Response> {
    let input: FloorsUpdateInput = call.changes()?;
    if input.state.is_some() || input.token_in.or(input.token_out).is_some() {
        let moves = input.floor_no.is_some() || input.branch_id.is_some() || input.parent_floor_id.is_some();
        let code = if moves { "floor_patch_mixed_fields" } else { "floor_patch_restricted_field" };
        return Err(ApiError::new(400, code, "Only a turn changes a floor's state and token counts"));
    }
    let before = find_idle(store, call.id())?;
    let floor = FloorRecord {
        floor_no: input.floor_no.unwrap_or(before.floor_no),
        branch_id: input.branch_id.unwrap_or(before.branch_id),
        parent_floor_id: input.parent_floor_id.or(before.parent_floor_id),
        updated_at: store.now,
        ..before
    };
    if check_place(store, &floor)?
        .is_some_and(|parent| parent.id == floor.id || parent.floor_no >= floor.floor_no)
    {
        return Err(ApiError::new(
            400,
            "floor_patch_topology_invalid",
            "A floor's parent must have a lower number",
        ));
    }
    run::require_idle(store, &floor.session_id, Some(&floor.branch_id), "active_run_in_progress")?;
    branches::register(store, &floor.session_id, &floor.branch_id, None)?;
    let sql =
        "UPDATE floors SET floor_no = ?, branch_id = ?, parent_floor_id = ?, updated_at = ? WHERE id = ?";
    store.execute(sql, (floor.floor_no, &floor.branch_id, &floor.parent_floor_id, store.now, &floor.id))?;
    Ok(Wire::of(&floor)?.ok())
}

pub(crate) fn remove(store: &Store, call: &Call) -> Result<Response> {
    let floor = find_idle(store, call.id())?;
    // What followed it keeps the story before it.
    let sql = "UPDATE floors SET parent_floor_id = ?3 WHERE session_id = ?1 AND parent_floor_id = ?2";
    store.execute(sql, (&floor.session_id, &floor.id, &floor.parent_floor_id))?;
    store.execute("DELETE FROM floors WHERE id = ?", [&floor.id])?;
    Ok(wire::deleted(&floor.id))
}

pub(crate) fn find(store: &Store, id: &str) -> Result<FloorRecord> {
    lookup(store, id)?.ok_or_else(|| ApiError::not_found("Floor", id))
}

pub(crate) fn lookup(store: &Store, id: &str) -> Result<Option<FloorRecord>> {
    store.first("SELECT * FROM floors WHERE id = ?", [id], row::record)
}

/// The branch's last live floor, in any state.
pub(crate) fn head(store: &Store, session_id: &str, branch_id: &str) -> Result<Option<FloorRecord>> {
    let sql = "SELECT * FROM floors WHERE session_id = ? AND branch_id = ? AND superseded_at IS NULL
               ORDER BY floor_no DESC LIMIT 1";
    store.first(sql, (session_id, branch_id), row::record)
}

pub(crate) fn last_committed(
    store: &Store,
    session_id: &str,
    branch_id: &str,
) -> Result<Option<FloorRecord>> {
    let sql = "SELECT * FROM floors WHERE session_id = ? AND branch_id = ? AND superseded_at IS NULL
               AND state = 'committed' ORDER BY floor_no DESC LIMIT 1";
    store.first(sql, (session_id, branch_id), row::record)
}

/// Whether the floor is part of its branch's story.
pub(crate) fn is_shown(floor: &FloorRecord) -> bool {
    floor.state == FloorState::Committed && floor.superseded_at.is_none()
}

/// Only a manual revision changes what a committed floor says.
pub(crate) fn require_unlocked(floor: &FloorRecord) -> Result<()> {
    if floor.state == FloorState::Committed || floor.superseded_at.is_some() {
        return Err(ApiError::conflict(
            "content_target_locked",
            "A committed or superseded floor is read-only",
        ));
    }
    Ok(())
}

/// A draft at the start of the branch, not yet stored.
pub(crate) fn new(store: &Store, session_id: &str, branch_id: &str) -> FloorRecord {
    FloorRecord {
        id: new_id(),
        session_id: session_id.into(),
        branch_id: branch_id.into(),
        state: FloorState::Draft,
        created_at: store.now,
        updated_at: store.now,
        ..Default::default()
    }
}

/// A draft in another floor's place, not yet stored.
pub(crate) fn beside(store: &Store, other: &FloorRecord, branch_id: &str) -> FloorRecord {
    let parent_floor_id = other.parent_floor_id.clone();
    FloorRecord { floor_no: other.floor_no, parent_floor_id, ..new(store, &other.session_id, branch_id) }
}

pub(crate) fn insert(store: &Store, floor: &FloorRecord) -> Result<()> {
    branches::register(store, &floor.session_id, &floor.branch_id, floor.parent_floor_id.as_deref())?;
    let values = params![
        floor.id,
        floor.session_id,
        floor.branch_id,
        floor.floor_no,
        floor.parent_floor_id,
        floor.state.as_str(),
        floor.superseded_at,
        floor.superseded_by_floor_id,
        floor.token_in,
        floor.token_out,
        floor.created_at,
        floor.updated_at,
    ];
    store.execute("INSERT INTO floors VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", values).map(drop)
}

pub(crate) fn set_state(store: &Store, id: &str, state: FloorState) -> Result<()> {
    store
        .execute("UPDATE floors SET state = ?, updated_at = ? WHERE id = ?", (state.as_str(), store.now, id))
        .map(drop)
}

pub(crate) fn supersede(store: &Store, id: &str, by: Option<&str>) -> Result<()> {
    let sql =
        "UPDATE floors SET superseded_at = ?2, superseded_by_floor_id = ?3, updated_at = ?2 WHERE id = ?1";
    store.execute(sql, (id, store.now, by)).map(drop)
}

fn find_idle(store: &Store, id: &str) -> Result<FloorRecord> {
    let floor = find(store, id)?;
    run::require_idle(store, &floor.session_id, Some(&floor.branch_id), "active_run_in_progress")
        .map(|()| floor)
}

/// Gives the floor's parent.
fn check_place(store: &Store, floor: &FloorRecord) -> Result<Option<FloorRecord>> {
    check::number("floor_no", Some(floor.floor_no), 0..=check::ANY)?;
    check::filled("branch_id", Some(&floor.branch_id))?;
    let parent = floor.parent_floor_id.as_ref().map(|id| find(store, id)).transpose()?;
    if parent.as_ref().is_some_and(|parent| parent.session_id != floor.session_id) {
        return Err(ApiError::conflict(
            "floor_parent_session_mismatch",
            "The parent floor is in another session",
        ));
    }
    Ok(parent)
}
