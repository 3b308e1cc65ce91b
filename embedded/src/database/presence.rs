//! Tells a turn that another process is running from one that a dead process left behind.
//!
//! Each open instance holds a lock on a file of its own, which the system frees however the process ends.
//! The file is an empty database, because SQLite's locks work on every platform and within one process.

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::Connection;

use super::{file, new_id};

pub(crate) struct Presence {
    pub id: String,
    lock: Option<(PathBuf, Connection)>,
}

impl Presence {
    /// The caller holds the database's write lock, so nobody sweeps away a file that is about to be locked.
    pub(super) fn announce(folder: Option<&Path>) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let id = new_id();
        let Some(folder) = folder else { return Ok(Self { id, lock: None }) };
        let folder = std::path::absolute(folder)?.join("tavern.locks");
        file::create_private_folder(&folder)?;
        for path in fs::read_dir(&folder)?.flatten().map(|entry| entry.path()).filter(|path| !is_locked(path))
        {
            let _ = fs::remove_file(path);
        }
        let path = folder.join(&id);
        file::create_private_file(&path)?;
        let lock = file::open_existing(&path)?;
        lock.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")?;
        Ok(Self { id, lock: Some((path, lock)) })
    }

    pub fn is_alive(&self, other: &str) -> bool {
        self.lock.as_ref().is_some_and(|(own, _)| is_locked(&own.with_file_name(other)))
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
    let Ok(probe) = file::open_existing(path) else { return path.exists() };
    let read = probe.busy_timeout(Duration::ZERO).and_then(|()| probe.execute_batch("PRAGMA schema_version"));
    read.is_err_and(|cause| file::is_busy(&cause))
}
