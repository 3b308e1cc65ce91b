//! Tells a turn that another process is running from one that a dead process left behind.
//!
//! Each open instance holds a lock on a file of its own, which the system frees however the process ends.
//! The file is an empty database, because SQLite's locks work on every platform and within one process.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, TransactionBehavior};

use crate::{
    OpenError,
    database::{is_busy, open_existing, open_private},
};

pub struct Presence {
    pub id: String,
    lock: Option<(PathBuf, Connection)>,
}

impl Presence {
    /// Locks the file `id` in `folder`, and sweeps away those of the dead. A database in memory has no folder.
    pub fn announce(id: String, folder: Option<&Path>, database: &mut Connection) -> Result<Self, OpenError> {
        let Some(folder) = folder else { return Ok(Self { id, lock: None }) };
        let path = std::path::absolute(folder)?.join(&id);
        // With the database's write lock, nobody sweeps away a file that is about to be locked.
        let _alone = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let lock = open_private(&path)?;
        lock.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")?;
        for other in
            fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|other| !is_locked(other))
        {
            let _ = fs::remove_file(other);
        }
        Ok(Self { id, lock: Some((path, lock)) })
    }

    pub fn is_alive(&self, id: &str) -> bool {
        id == self.id || self.lock.as_ref().is_some_and(|(own, _)| is_locked(&own.with_file_name(id)))
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        if let Some((path, lock)) = self.lock.take() {
            drop(lock);
            let _ = fs::remove_file(path);
        }
    }
}

fn is_locked(path: &Path) -> bool {
    // A file that is there and cannot be opened, for want of handles say, proves no death.
    let Ok(probe) = open_existing(path) else { return path.exists() };
    let read = probe.busy_timeout(Duration::ZERO).and_then(|()| probe.execute_batch("PRAGMA schema_version"));
    read.is_err_and(|cause| is_busy(&cause))
}
