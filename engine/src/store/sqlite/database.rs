//! The connection: its transactions, and what its failures mean.

use std::{io, path::Path};

use rusqlite::{Connection, ErrorCode as SqliteCode, TransactionBehavior};
use tavern_sqlite::{OpenError, Presence, Schema};

use super::tables::Tables;
use crate::{EngineError, ErrorCode, Platform};

pub(super) const FILE_NAME: &str = "sessions.db";
const SCHEMA: Schema = Schema { application_id: 0, migrations: &[include_str!("schema.sql")] };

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
        let mut connection = SCHEMA.open(Some(&folder.join(FILE_NAME)))?;
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        let presence =
            Presence::announce(platform.unique("store"), Some(&folder.join("presence")), &mut connection)?;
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

impl From<OpenError> for Fault {
    fn from(cause: OpenError) -> Self {
        if let OpenError::Sql(cause) = cause { cause.into() } else { Self::Failed(cause.to_string()) }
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
