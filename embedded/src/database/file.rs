//! Opening the database: private files, settings and migrations.

use std::{
    error::Error,
    fs,
    path::Path,
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::Presence;
use crate::OpenError;

/// Each takes the database from the format before it. Add to the list, and never edit what is in it.
const MIGRATIONS: &[&str] = &[include_str!("1.sql")];
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Tvrn");
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

type Cause = Box<dyn Error + Send + Sync>;

pub(super) fn open(folder: Option<&Path>) -> Result<(Connection, Presence), OpenError> {
    let path = folder.map_or(":memory:".into(), |folder| folder.join("tavern.db"));
    let storage = |cause| OpenError::Storage { path: path.clone(), cause };
    let mut connection = connect(folder, &path).map_err(storage)?;
    let (found, supported) = (stored_format(&connection).map_err(storage)?, MIGRATIONS.len() as u32);
    if found > supported {
        return Err(OpenError::NewerFormat { path, found, supported });
    }
    let presence = prepare(&mut connection, folder).map_err(storage)?;
    Ok((connection, presence))
}

fn connect(folder: Option<&Path>, path: &Path) -> Result<Connection, Cause> {
    let connection = match folder {
        None => Connection::open_in_memory()?,
        Some(folder) => {
            create_private_folder(folder)?;
            create_private_file(path)?;
            open_existing(path)?
        }
    };
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(256);
    Ok(connection)
}

fn stored_format(connection: &Connection) -> Result<u32, Cause> {
    let sql = "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
               FROM pragma_application_id, pragma_user_version";
    match connection.query_row(sql, [], |row| row.try_into())? {
        (APPLICATION_ID, format, _) | (0, format @ 0, false) => Ok(format),
        _ => Err("it is another program's database".into()),
    }
}

fn prepare(connection: &mut Connection, folder: Option<&Path>) -> Result<Presence, Cause> {
    enter_wal_mode(connection)?;
    // Deleted text is overwritten. Android has no folder for temporary files.
    connection
        .execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let format = stored_format(&transaction)?;
    for (format, migration) in (1..).zip(MIGRATIONS).skip(format as usize) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", format)?;
    }
    let presence = Presence::announce(folder)?;
    transaction.commit()?;
    Ok(presence)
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

pub(super) fn is_busy(cause: &rusqlite::Error) -> bool {
    cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

pub(super) fn open_existing(path: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)
}

pub(super) fn create_private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// SQLite gives its other files the same permissions.
pub(super) fn create_private_file(path: &Path) -> std::io::Result<()> {
    // Closing any handle on a file drops all of this process's locks on it, SQLite's too. So a file that
    // exists is never opened here, and no thread goes on to lock a new one before it is closed.
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock();
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(cause) if cause.kind() != std::io::ErrorKind::AlreadyExists => Err(cause),
        _ => Ok(()),
    }
}
