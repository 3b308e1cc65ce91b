use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OptionalExtension, Params, Row, types::FromSql};

use super::Presence;
use crate::{Options, error::Result};

/// The database inside a transaction.
pub(crate) struct Store<'a> {
    connection: &'a Connection,
    pub presence: &'a Presence,
    pub options: &'a Options,
    /// The time of everything that the transaction writes.
    pub now: i64,
}

impl<'a> Store<'a> {
    pub(super) fn new(connection: &'a Connection, presence: &'a Presence, options: &'a Options) -> Self {
        Self { connection, presence, options, now: now() }
    }

    /// Gives the number of rows changed.
    pub fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    /// The one value of a query that always has a row.
    pub fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
    }

    pub fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    pub fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    /// Reads rows for as long as `visit` says true, and tells whether it did to the end.
    pub fn scan(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row) -> rusqlite::Result<bool>,
    ) -> Result<bool> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            if !visit(row)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Ids rise with time, so indexes grow at their end and rows of one millisecond keep their order.
pub(crate) fn new_id() -> String {
    uuid::Uuid::now_v7().simple().to_string()
}

/// Capped far below overflow, so that it can be added to a time.
pub(crate) fn millis(duration: Duration) -> i64 {
    duration.as_millis().min(1 << 52) as i64
}

pub(crate) fn now() -> i64 {
    millis(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}
