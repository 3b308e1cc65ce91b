//! Tells whether a lease's holder still lives. Each open store locks a file, which the system frees when its
//! process dies.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use super::database::{private_file, private_folder};

pub(super) struct Presence {
    folder: PathBuf,
    pub name: String,
    _lock: File,
}

impl Presence {
    /// The caller must keep others from doing this at the same time: a new file is unlocked for a moment.
    pub fn announce(folder: &Path, name: String) -> io::Result<Self> {
        private_folder(folder)?;
        for entry in fs::read_dir(folder)?.flatten().filter(|entry| is_abandoned(&entry.path())) {
            let _ = fs::remove_file(entry.path());
        }
        let lock = private_file(&folder.join(&name))?;
        // Where files cannot be locked, nobody can prove us dead either, and leases just go stale.
        let _ = lock.try_lock();
        Ok(Self { folder: folder.into(), name, _lock: lock })
    }

    pub fn knows_dead(&self, name: &str) -> bool {
        name != self.name && is_abandoned(&self.folder.join(name))
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(&self.name));
    }
}

fn is_abandoned(path: &Path) -> bool {
    File::open(path)
        .map_or_else(|cause| cause.kind() == io::ErrorKind::NotFound, |file| file.try_lock_shared().is_ok())
}
