//! Files and folders for this user alone.

use std::{fs, io, path::Path, sync::Mutex};

/// Makes the folder and its parents.
pub fn private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Makes the file and its folder, unless it is there.
pub(crate) fn private_file(path: &Path) -> io::Result<()> {
    path.parent().into_iter().try_for_each(private_folder)?;
    // Closing any handle on a file drops all of this process's locks on it, SQLite's too. So a file that
    // exists is never opened here, and no thread goes on to lock a new one before it is closed.
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock();
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => Err(cause),
        _ => Ok(()),
    }
}
