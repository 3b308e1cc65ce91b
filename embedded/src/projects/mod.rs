//! Projects. Each is the one that the server makes for a session, and all belong to one account.

pub(crate) mod events;
pub(crate) mod feed;

use serde::de::DeserializeOwned;
use tavern_kit::{api::*, shape::Described, transport::Response};

use crate::{
    ApiError,
    database::{Store, new_id, row},
    error::Result,
    sessions::{LISTED, Session},
    wire::{Call, Wire, check},
};

pub(crate) const ACCOUNT: &str = "default-admin";
pub(crate) const WORKSPACE: &str = "default-workspace";

pub(crate) fn scope(store: &Store, call: &Call) -> Result<Response> {
    let project_id = Session::project_of(store, call.id())?;
    Ok(Wire::of(&SessionScopeResult {
        project_id,
        session_id: call.id().into(),
        workspace_id: WORKSPACE.into(),
    })?
    .bare())
}

pub(crate) fn get(store: &Store, call: &Call) -> Result<Response> {
    Ok(Wire::of(&find(store, call.id())?)?.bare())
}

pub(crate) fn list(store: &Store, call: &Call) -> Result<Response> {
    let query: ProjectsListQuery = call.query()?;
    let role = check::word("role", query.role.as_ref())?;
    let status = check::word("status", query.status.as_ref())?;
    let rows = format!("{} WHERE role = coalesce(?4, role) AND status = coalesce(?5, status)", projects());
    let (items, next_cursor) = page(store, &rows, query.limit, query.cursor, [role, status])?;
    Ok(Wire::of(&ProjectsListResult { items, next_cursor })?.bare())
}

pub(crate) fn list_sessions(store: &Store, call: &Call) -> Result<Response> {
    let query: ProjectsListSessionsQuery = call.query()?;
    let status = check::word("status", query.status.as_ref())?;
    find(store, call.id())?;
    let rows = format!(
        "(SELECT *, '{WORKSPACE}' AS workspace_id FROM {LISTED})
         WHERE project_id = ?4 AND status = coalesce(?5, status)"
    );
    let (items, next_cursor) = page(store, &rows, query.limit, query.cursor, [Some(call.id()), status])?;
    Ok(Wire::of(&ProjectsListSessionsResult { items, next_cursor })?.bare())
}

pub(crate) fn find(store: &Store, id: &str) -> Result<ProjectRecord> {
    let found = store.first(&format!("SELECT * FROM {} WHERE id = ?", projects()), [id], row::record)?;
    found.ok_or_else(|| ApiError::not_found("Project", id).with_code("project_not_found"))
}

pub(crate) fn add(store: &Store, name: &str) -> Result<String> {
    let id = new_id();
    store.execute("INSERT INTO projects VALUES (?1, ?2, ?3, ?3)", (&id, name, store.now)).map(|_| id)
}

fn projects() -> String {
    format!(
        "(SELECT *, '{WORKSPACE}' AS workspace_id, '{ACCOUNT}' AS account_id, 'session_default' AS kind,
                 'active' AS status, 'owner' AS role FROM projects)"
    )
}

/// The most recently updated of `rows`, whose conditions use `?4` and `?5`, and the cursor for the next page.
fn page<T: Described + DeserializeOwned>(
    store: &Store,
    rows: &str,
    limit: Option<i64>,
    cursor: Option<String>,
    [first, second]: [Option<&str>; 2],
) -> Result<(Vec<T>, Option<String>)> {
    check::number("limit", limit, 1..=200)?;
    let limit = limit.unwrap_or(50);
    let place = match &cursor {
        Some(cursor) => cursor.split_once('_').and_then(|(time, id)| Some((time.parse().ok()?, id))),
        None => Some((i64::MAX, "")),
    };
    let (time, id) = place
        .ok_or_else(|| ApiError::new(400, "invalid_cursor", "The cursor is not one that a list gave"))?;
    let sql = format!(
        "SELECT updated_at || '_' || id, * FROM {rows} AND (updated_at, id) < (?1, ?2)
         ORDER BY updated_at DESC, id DESC LIMIT ?3 + 1"
    );
    let mut found: Vec<(String, T)> =
        store.all(&sql, (time, id, limit, first, second), |row| Ok((row.get(0)?, row::record(row)?)))?;
    let has_more = found.len() > limit as usize;
    found.truncate(limit as usize);
    let next_cursor = found.last().filter(|_| has_more).map(|(cursor, _)| cursor.clone());
    Ok((found.into_iter().map(|(_, item)| item).collect(), next_cursor))
}
