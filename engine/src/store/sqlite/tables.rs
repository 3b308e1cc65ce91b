//! The rows of sessions and events, within one transaction.

use rusqlite::{Connection, Params, Row, params};
use serde::de::DeserializeOwned;
use tavern_sqlite::Presence;

use super::database::Fault;
use crate::{
    id::{CommandId, EventSequence, SessionId},
    journal::DurableEventEnvelope,
    store::{SessionRecord, not_found},
};

pub(super) struct Tables<'a> {
    pub sql: &'a Connection,
    pub presence: &'a Presence,
    pub now: u64,
}

pub(super) struct SessionRow {
    key: i64,
    pub presence: Option<String>,
    pub record: SessionRecord,
}

impl Tables<'_> {
    pub fn execute(&self, sql: &str, values: impl Params) -> Result<(), Fault> {
        Ok(self.sql.prepare_cached(sql)?.execute(values).map(drop)?)
    }

    pub fn select<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: fn(&Row<'_>) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        self.sql.prepare_cached(sql)?.query_and_then(values, read)?.collect()
    }

    /// `clauses` follow `FROM sessions`.
    pub fn sessions(&self, clauses: &str, values: impl Params) -> Result<Vec<SessionRow>, Fault> {
        self.select(&format!("SELECT key, presence, record FROM sessions {clauses}"), values, |row| {
            Ok(SessionRow { key: row.get(0)?, presence: row.get(1)?, record: json(row, 2)? })
        })
    }

    pub fn find(&self, id: &SessionId) -> Result<Option<SessionRow>, Fault> {
        Ok(self.sessions("WHERE id = ?", [id.as_str()])?.pop())
    }

    pub fn get(&self, id: &SessionId) -> Result<SessionRow, Fault> {
        Ok(self.find(id)?.ok_or_else(|| not_found(id))?)
    }

    pub fn insert(&self, record: SessionRecord) -> Result<SessionRow, Fault> {
        let blank = "INSERT INTO sessions (id, archived, pinned, updated_at, record) VALUES (?, 0, 0, 0, '')";
        self.execute(blank, [record.summary.id.as_str()])?;
        let row = SessionRow { key: self.sql.last_insert_rowid(), presence: None, record };
        self.save(&row).map(|()| row)
    }

    /// Loads the row, lets `change` at it, and saves it.
    pub fn change<T>(
        &self,
        id: &SessionId,
        change: impl FnOnce(&mut SessionRow) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut row = self.get(id)?;
        let result = change(&mut row)?;
        self.save(&row).map(|()| result)
    }

    pub fn remove(&self, row: &SessionRow) -> Result<(), Fault> {
        self.execute("DELETE FROM events WHERE position > ? AND position <= ?", row.span(EventSequence(0)))?;
        self.execute("DELETE FROM checkpoints WHERE session = ?", [row.record.summary.id.as_str()])?;
        self.execute("DELETE FROM sessions WHERE key = ?", [row.key])
    }

    /// Frees at once a session whose holder has died.
    pub fn forget_dead_holder(&self, row: &mut SessionRow) {
        row.record.lease.take_if(|_| row.presence.as_ref().is_some_and(|id| !self.presence.is_alive(id)));
    }

    pub fn events(
        &self,
        row: &SessionRow,
        after: EventSequence,
        limit: usize,
    ) -> Result<Vec<DurableEventEnvelope>, Fault> {
        let ([after, last], limit) = (row.span(after), i64::try_from(limit).unwrap_or(i64::MAX));
        let sql =
            "SELECT envelope FROM events WHERE position > ? AND position <= ? ORDER BY position LIMIT ?";
        self.select(sql, [after, last, limit], |row| json(row, 0))
    }

    pub fn events_of(
        &self,
        row: &SessionRow,
        command: &CommandId,
    ) -> Result<Vec<DurableEventEnvelope>, Fault> {
        let [after, last] = row.span(EventSequence(0));
        let sql = "SELECT envelope FROM events WHERE command = ? AND position > ? AND position <= ? ORDER BY position";
        self.select(sql, params![command.as_str(), after, last], |row| json(row, 0))
    }

    pub fn add_events(&self, row: &SessionRow, events: &[DurableEventEnvelope]) -> Result<(), Fault> {
        events.iter().try_for_each(|event| {
            let (position, command) =
                (row.position(event.sequence), event.command_id.as_ref().map(CommandId::as_str));
            self.execute(
                "INSERT INTO events VALUES (?, ?, ?)",
                params![position, command, serde_json::to_string(event)?],
            )
        })
    }

    fn save(&self, SessionRow { key, presence, record }: &SessionRow) -> Result<(), Fault> {
        let summary = &record.summary;
        self.execute(
            "UPDATE sessions SET presence = ?, record = ? WHERE key = ?",
            params![presence, serde_json::to_string(record)?, key],
        )?;
        // Apart, since setting an indexed column writes the index even when nothing changes.
        self.execute(
            "UPDATE sessions SET (archived, pinned, updated_at) = (?1, ?2, ?3)
             WHERE key = ?4 AND (archived, pinned, updated_at) != (?1, ?2, ?3)",
            params![summary.archived, summary.pinned, summary.updated_at as i64, key],
        )
    }
}

impl SessionRow {
    fn position(&self, sequence: EventSequence) -> i64 {
        self.key << 32 | sequence.0.min(u32::MAX.into()) as i64
    }

    fn span(&self, after: EventSequence) -> [i64; 2] {
        [self.position(after), self.position(EventSequence(u64::MAX))]
    }
}

pub(super) fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T, Fault> {
    Ok(serde_json::from_slice(row.get_ref(column)?.as_bytes().unwrap_or_default())?)
}
