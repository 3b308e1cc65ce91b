//! The connection: opening, migrating, transactions, and what its failures mean.

use std::{
    fs::{DirBuilder, File, OpenOptions},
    io,
    path::Path,
    time::Duration,
};

use rusqlite::{Connection, ErrorCode as SqliteCode, TransactionBehavior};

use super::{presence::Presence, tables::Tables};
use crate::{EngineError, ErrorCode, Platform};

pub(super) const FILE_NAME: &str = "sessions.db";
/// The schema's version is the number of these that have run.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];
const BUSY_LIMIT: Duration = Duration::from_secs(10);

pub(super) struct Database {
    connection: Connection,
    presence: Presence,
    platform: Platform,
    is_syncing: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
    /// A write that must survive a power cut.
    Sync,
    /// A write after which the old text must be gone from the files.
    Erase,
}

pub(super) enum Fault {
    Refused(EngineError),
    Damaged(String),
    Failed(String),
}

impl Database {
    pub fn open(folder: &Path, platform: Platform) -> Result<Self, Fault> {
        // SQLite does not wait for another process that is also turning WAL on.
        let opening = private_file(&folder.join("opening.lock"))?;
        let _ = opening.lock();
        let presence = Presence::announce(&folder.join("presence"), platform.unique("store"))?;
        // SQLite gives its other files this one's permissions. Closing a file that is in use would drop its locks.
        let path = folder.join(FILE_NAME);
        if !path.exists() {
            private_file(&path)?;
        }
        let mut connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_LIMIT)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON",
        )?;
        migrate(&mut connection)?;
        Ok(Self { connection, presence, platform, is_syncing: false })
    }

    pub fn transact<T>(
        &mut self,
        access: Access,
        work: impl FnOnce(&Tables<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let syncs = matches!(access, Access::Sync | Access::Erase);
        if access != Access::Read && syncs != self.is_syncing {
            self.connection.pragma_update(None, "synchronous", if syncs { "FULL" } else { "NORMAL" })?;
            self.is_syncing = syncs;
        }
        let behavior = if access == Access::Read {
            TransactionBehavior::Deferred
        } else {
            TransactionBehavior::Immediate
        };
        let transaction = self.connection.transaction_with_behavior(behavior)?;
        let result =
            work(&Tables { sql: &transaction, presence: &self.presence, now: self.platform.now_ms() })?;
        transaction.commit()?;
        if access == Access::Erase {
            self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        }
        Ok(result)
    }
}

fn migrate(connection: &mut Connection) -> Result<(), Fault> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let newer = || Fault::Failed(format!("it is in format {version}, from a newer engine"));
    for (migration, version) in
        MIGRATIONS.get(version as usize..).ok_or_else(newer)?.iter().zip(version + 1..)
    {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", version)?;
        transaction.commit()?;
    }
    Ok(())
}

/// Makes the folder and its parents, for this user alone.
pub(crate) fn private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens the file for appending, or makes it for this user alone.
pub(super) fn private_file(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).read(true).append(true).open(path)
}

impl Fault {
    pub fn in_file(self, path: &Path) -> EngineError {
        let path = path.display();
        match self {
            Self::Refused(error) => error,
            Self::Damaged(cause) => {
                EngineError::new(ErrorCode::SessionStoreCorrupted, format!("{path} is damaged: {cause}"))
            }
            Self::Failed(cause) => {
                EngineError::new(ErrorCode::StoreFailed, format!("{path} cannot be used: {cause}"))
            }
        }
    }
}

impl From<EngineError> for Fault {
    fn from(error: EngineError) -> Self {
        Self::Refused(error)
    }
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        Self::Failed(cause.to_string())
    }
}

/// serde's own message can quote the conversation.
impl From<serde_json::Error> for Fault {
    fn from(cause: serde_json::Error) -> Self {
        Self::Damaged(format!("a record cannot be read past column {}", cause.column()))
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            Some(SqliteCode::DatabaseCorrupt | SqliteCode::NotADatabase) | None => {
                Self::Damaged(cause.to_string())
            }
            Some(_) => Self::Failed(cause.to_string()),
        }
    }
}
