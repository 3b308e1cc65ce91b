//! Branches: lines of floors. A branch holds only its own floors, and the first names its parent in another.

pub(crate) mod merge;

use tavern_kit::{api::*, transport::Response};

use crate::{
    ApiError,
    database::{Store, new_id, row},
    error::Result,
    floors,
    sessions::Session,
    turn::run,
    wire::{Call, Filter, Listing, Wire, check},
};

pub(crate) const MAIN: &str = "main";

const SUMMARIES: &str = "(
    SELECT b.id, b.id AS branch_id, b.session_id, head.id AS latest_floor_id, head.floor_no AS latest_floor_no,
           head.state AS latest_state, coalesce(head.updated_at, b.created_at) AS updated_at,
           (SELECT count(*) FROM floors WHERE session_id = b.session_id AND branch_id = b.id AND superseded_at IS NULL)
               AS floor_count
    FROM branches b LEFT JOIN floors head ON head.id = (
        SELECT id FROM floors WHERE session_id = b.session_id AND branch_id = b.id AND superseded_at IS NULL
        ORDER BY floor_no DESC LIMIT 1))";

pub(crate) fn list(store: &Store, call: &Call) -> Result<Response> {
    let listing = Listing::new(call, &["updated_at", "branch_id", "floor_count", "latest_floor_no"])?;
    Session::project_of(store, call.id())?;
    listing.answer::<SessionBranchSummary>(
        store,
        SUMMARIES,
        Filter::default().and_text("session_id = ?", Some(call.id())),
    )
}

pub(crate) fn create(store: &Store, call: &Call) -> Result<Response> {
    let input: FloorsBranchInput = call.body()?;
    let source = floors::find(store, call.id())?;
    Session::project_of(store, &source.session_id)?;
    if !floors::is_shown(&source) {
        return Err(ApiError::conflict("invalid_state", "A branch can only fork at a live, committed floor"));
    }
    let branch_id = free_id(store, &source.session_id, input.branch_id)?;
    register(store, &source.session_id, &branch_id, Some(&source.id))?;
    let FloorRecord { session_id, id: source_floor_id, floor_no: source_floor_no, .. } = source;
    Ok(Wire::of(&FloorBranchResult { branch_id, session_id, source_floor_id, source_floor_no })?.created())
}

pub(crate) fn reset(store: &Store, call: &Call) -> Result<Response> {
    let SessionsResetBranchInput { expected_head_floor_id, target_floor_id } = call.body()?;
    let (session_id, branch_id) = (call.id(), call.second_id());
    Session::project_of(store, session_id)?;
    run::require_idle(store, session_id, Some(branch_id), "session_busy")?;
    let target = floors::lookup(store, &target_floor_id)?.filter(|floor| floor.session_id == session_id);
    let target =
        target.ok_or_else(|| ApiError::not_found("Floor", &target_floor_id).with_code("floor_not_found"))?;
    if target.branch_id != branch_id {
        return Err(ApiError::conflict("invalid_reset_target", "The floor is on another branch"));
    }
    if !floors::is_shown(&target) {
        return Err(ApiError::conflict(
            "invalid_state",
            "A branch can only be reset to a live, committed floor",
        ));
    }
    require_head(floors::head(store, session_id, branch_id)?.map(|head| head.id), &expected_head_floor_id)?;
    let sql = "SELECT id FROM floors WHERE session_id = ? AND branch_id = ? AND floor_no > ? AND superseded_at IS NULL
               ORDER BY floor_no";
    let later: Vec<String> = store.all(sql, (session_id, branch_id, target.floor_no), row::first)?;
    later.iter().try_for_each(|id| floors::supersede(store, id, Some(&target.id)))?;
    let result = SessionBranchResetResult {
        branch_id: target.branch_id,
        expected_head_floor_id,
        session_id: target.session_id,
        superseded_count: later.len() as i64,
        superseded_floor_ids: later,
        target_floor_id,
    };
    Ok(Wire::of(&result)?.ok())
}

pub(crate) fn remove(store: &Store, call: &Call) -> Result<Response> {
    let (branch_id, query) = (call.id(), call.query::<BranchesRemoveQuery>()?);
    if branch_id == MAIN {
        return Err(ApiError::conflict("protected_branch", "The main branch cannot be deleted"));
    }
    let sql =
        "SELECT session_id FROM branches WHERE id = ?1 AND session_id = coalesce(?2, session_id) LIMIT 2";
    let session_id = match &store.all::<String>(sql, (branch_id, query.session_id), row::first)?[..] {
        [] => return Err(ApiError::not_found("Branch", branch_id)),
        [only] => only.clone(),
        _ => {
            return Err(ApiError::conflict(
                "ambiguous_branch",
                "Several sessions have that branch: name one",
            ));
        }
    };
    run::require_idle(store, &session_id, Some(branch_id), "active_run_in_progress")?;
    let branch = (&session_id, branch_id);
    let deleted_floor_count =
        store.execute("DELETE FROM floors WHERE session_id = ? AND branch_id = ?", branch)? as i64;
    store.execute("DELETE FROM branches WHERE session_id = ? AND id = ?", branch)?;
    let sql = "UPDATE floors AS f SET parent_floor_id = NULL
               WHERE session_id = ? AND NOT EXISTS (SELECT 1 FROM floors WHERE id = f.parent_floor_id)";
    store.execute(sql, [&session_id])?;
    Ok(Wire::of(&BranchDeleteResult { branch_id: branch_id.into(), deleted_floor_count, session_id })?.ok())
}

/// Does nothing to a branch that exists.
pub(crate) fn register(
    store: &Store,
    session_id: &str,
    id: &str,
    source_floor_id: Option<&str>,
) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO branches VALUES (?, ?, ?, ?)";
    store.execute(sql, (session_id, id, source_floor_id, store.now)).map(drop)
}

/// The id that was asked for, if no branch has it, or one made up.
pub(crate) fn free_id(store: &Store, session_id: &str, asked: Option<String>) -> Result<String> {
    check::text("branch_id", asked.as_ref(), 100)?;
    let id = asked.unwrap_or_else(|| format!("branch-{}", new_id()));
    match source_of(store, session_id, &id)? {
        Some(_) => {
            Err(ApiError::conflict("branch_exists", format!("The session already has a branch '{id}'")))
        }
        None => Ok(id),
    }
}

/// A draft for the branch's next turn, not yet stored. A failed floor keeps its number.
pub(crate) fn next_floor(
    store: &Store,
    session_id: &str,
    id: &str,
    source_id: Option<&str>,
) -> Result<FloorRecord> {
    let (before, parent_floor_id) = match floors::head(store, session_id, id)? {
        Some(head) if floors::is_shown(&head) => (head.floor_no, Some(head.id)),
        Some(head) => {
            let parent = floors::last_committed(store, session_id, id)?.map(|floor| floor.id);
            (head.floor_no, parent.or(head.parent_floor_id))
        }
        None => {
            fork(store, session_id, id, source_id)?.map_or((-1, None), |fork| (fork.floor_no, Some(fork.id)))
        }
    };
    Ok(FloorRecord { floor_no: before + 1, parent_floor_id, ..floors::new(store, session_id, id) })
}

/// Where a branch without floors goes on from.
fn fork(store: &Store, session_id: &str, id: &str, source_id: Option<&str>) -> Result<Option<FloorRecord>> {
    if let Some(source_id) = source_id {
        let source = floors::lookup(store, source_id)?
            .filter(|it| it.session_id == session_id && floors::is_shown(it));
        return source
            .map(Some)
            .ok_or_else(|| ApiError::not_found("Floor", source_id).with_code("source_floor_not_found"));
    }
    match source_of(store, session_id, id)?.flatten() {
        Some(source_id) => floors::lookup(store, &source_id),
        None => floors::last_committed(store, session_id, MAIN),
    }
}

/// For a branch that exists, the floor that it forked at, if any.
fn source_of(store: &Store, session_id: &str, id: &str) -> Result<Option<Option<String>>> {
    store.first(
        "SELECT source_floor_id FROM branches WHERE session_id = ? AND id = ?",
        (session_id, id),
        row::first,
    )
}

fn require_head(head_id: Option<String>, expected: &str) -> Result<()> {
    if head_id.as_deref() == Some(expected) {
        return Ok(());
    }
    Err(ApiError::conflict("branch_head_conflict", format!("The branch's last floor is not '{expected}'")))
}
