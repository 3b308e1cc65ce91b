//! Opening a database: its settings and its migrations.

use std::{
    fmt, io,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use crate::private::private_file;

const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Schema {
    pub application_id: i32,
    /// Each takes the database from the format before it. Add to the list, and never edit what is in it.
    pub migrations: &'static [&'static str],
}

/// Nothing that was stored has been changed.
#[derive(Debug)]
pub enum OpenError {
    NewerFormat { found: u32, supported: u32 },
    Foreign,
    Files(io::Error),
    Sql(rusqlite::Error),
}

impl Schema {
    /// Opens or makes the file, or without one a database in memory, and brings it to the latest format.
    pub fn open(&self, path: Option<&Path>) -> Result<Connection, OpenError> {
        let mut connection = match path {
            Some(path) => open_private(path)?,
            None => Connection::open_in_memory()?,
        };
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(256);
        // Before the first setting, which already writes.
        self.stored_format(&connection)?;
        enter_wal_mode(&connection)?;
        // Deleted text is overwritten. Android has no folder for temporary files.
        connection.execute_batch(
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY",
        )?;
        self.migrate(&mut connection)?;
        Ok(connection)
    }

    fn stored_format(&self, connection: &Connection) -> Result<u32, OpenError> {
        let sql = "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
                   FROM pragma_application_id, pragma_user_version";
        let supported = self.migrations.len() as u32;
        match connection.query_row(sql, [], |row| <(i32, u32, bool)>::try_from(row))? {
            (0, 0, false) => Ok(0),
            (id, format, _) if id != self.application_id || format == 0 => Err(OpenError::Foreign),
            (_, found, _) if found > supported => Err(OpenError::NewerFormat { found, supported }),
            (_, format, _) => Ok(format),
        }
    }

    fn migrate(&self, connection: &mut Connection) -> Result<(), OpenError> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let stored = self.stored_format(&transaction)?;
        for (format, migration) in (1..).zip(self.migrations).skip(stored as usize) {
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "application_id", self.application_id)?;
            transaction.pragma_update(None, "user_version", format)?;
        }
        Ok(transaction.commit()?)
    }
}

/// SQLite gives its other files this one's permissions.
pub(crate) fn open_private(path: &Path) -> Result<Connection, OpenError> {
    private_file(path)?;
    Ok(open_existing(path)?)
}

pub(crate) fn open_existing(path: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)
}

pub(crate) fn is_busy(cause: &rusqlite::Error) -> bool {
    cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

/// SQLite does not apply its busy timeout when two processes switch a new database at once.
fn enter_wal_mode(connection: &Connection) -> rusqlite::Result<()> {
    let start = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(cause) if is_busy(&cause) && start.elapsed() < BUSY_TIMEOUT => {
                thread::sleep(Duration::from_millis(5));
            }
            outcome => return outcome,
        }
    }
}

impl From<io::Error> for OpenError {
    fn from(cause: io::Error) -> Self {
        Self::Files(cause)
    }
}

impl From<rusqlite::Error> for OpenError {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Sql(cause)
    }
}

impl fmt::Display for OpenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NewerFormat { found, .. } => write!(f, "it is in format {found}, from a newer Tavern Kit"),
            Self::Foreign => f.write_str("it is another program's database"),
            Self::Files(cause) => cause.fmt(f),
            Self::Sql(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for OpenError {}
