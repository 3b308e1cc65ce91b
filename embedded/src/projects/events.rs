//! A project's log of events. An event is written in the transaction of the change that it tells of.

use serde_json::Value;
use tavern_kit::{api::*, transport::Response};

use super::{ACCOUNT, WORKSPACE};
use crate::{
    ApiError,
    database::{Store, new_id, row},
    error::Result,
    wire::{Call, Wire, check},
};

pub(crate) struct Event<'a> {
    kind: &'a str,
    session_id: &'a str,
    /// The branch, floor, page and message.
    place: [Option<&'a str>; 4],
    payload: Value,
}

impl<'a> Event<'a> {
    pub fn new(kind: &'a str, session_id: &'a str, payload: Value) -> Self {
        Self { kind, session_id, place: [None; 4], payload }
    }

    pub fn on_page(
        kind: &'a str,
        floor: &'a FloorRecord,
        page_id: &'a str,
        message_id: &'a str,
        payload: Value,
    ) -> Self {
        let place = [&*floor.branch_id, &floor.id, page_id, message_id].map(Some);
        Self { place, ..Self::new(kind, &floor.session_id, payload) }
    }

    /// A temporary conversation leaves no trace in its project.
    pub fn record(self, store: &Store) -> Result<()> {
        let sql = "INSERT INTO events
                   SELECT project_id, (SELECT coalesce(max(sequence), 0) + 1 FROM events WHERE project_id = s.project_id),
                          ?, ?, id, ?, ?, ?, ?, ?, ?
                   FROM sessions s WHERE id = ? AND NOT is_temporary";
        let Self { kind, session_id, place: [branch_id, floor_id, page_id, message_id], payload } = self;
        let payload = payload.to_string();
        store
            .execute(
                sql,
                (new_id(), kind, branch_id, floor_id, page_id, message_id, payload, store.now, session_id),
            )
            .map(drop)
    }
}

/// Which events a reader wants next.
#[derive(Clone)]
pub(super) struct Selection {
    pub project_id: String,
    pub after: i64,
    /// A JSON list.
    types: Option<String>,
    session_id: Option<String>,
}

impl Selection {
    pub fn new(store: &Store, call: &Call, after: Option<String>) -> Result<Self> {
        let after = after.map_or(Some(0), |after| after.trim().parse().ok().filter(|after| *after >= 0));
        let message = "The cursor must be a whole number of at least 0";
        let after = after.ok_or_else(|| ApiError::new(400, "invalid_event_cursor", message))?;
        let types = call.parameter("types").unwrap_or_default();
        let types: Vec<&str> = types.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
        if types.len() > 20 {
            return Err(ApiError::invalid("types", "must have at most 20 names"));
        }
        let (project_id, session_id) = (super::find(store, call.id())?.id, call.parameter("session_id"));
        let sql = "SELECT ?1 IS NULL OR count(*) FROM sessions WHERE id = ?1 AND project_id = ?2 AND NOT is_temporary";
        if !store.value::<bool>(sql, (&session_id, &project_id))? {
            return Err(ApiError::new(400, "session_project_mismatch", "The project has no such session"));
        }
        Ok(Self { project_id, after, types: row::to_json(&types).filter(|_| !types.is_empty()), session_id })
    }

    pub fn read(&self, store: &Store, limit: i64) -> Result<Vec<ProjectEventRecord>> {
        let sql =
            "SELECT *, ?6 AS workspace_id, ?7 AS actor_account_id, 'project' AS visibility, 'api' AS source
                   FROM events WHERE project_id = ?1 AND sequence > ?2 AND (?3 IS NULL OR session_id = ?3)
                       AND (?4 IS NULL OR type IN (SELECT value FROM json_each(?4)))
                   ORDER BY sequence LIMIT ?5";
        let Self { project_id, after, types, session_id } = self;
        store.all(sql, (project_id, after, session_id, types, limit, WORKSPACE, ACCOUNT), row::record)
    }
}

pub(crate) fn list(store: &Store, call: &Call) -> Result<Response> {
    let limit = call.query::<ProjectsListEventsQuery>()?.limit.unwrap_or(100);
    check::number("limit", Some(limit), 1..=500)?;
    let selection = Selection::new(store, call, call.parameter("after"))?;
    let mut items = selection.read(store, limit + 1)?;
    let has_more = items.len() > limit as usize;
    items.truncate(limit as usize);
    let next_after = Some(items.last().map_or(selection.after, |event| event.sequence));
    Ok(Wire::of(&ProjectsListEventsResult { items, next_after, has_more })?.bare())
}
