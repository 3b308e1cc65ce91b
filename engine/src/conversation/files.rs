//! The files beside the database. They are private, and written whole or not at all.

use std::{
    fmt::Write as _,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use tavern_kit::Runtime;
use tavern_sqlite::private_folder;

use crate::{EngineError, ErrorCode, Result};

/// Well below what any file system allows a name.
const LONGEST_NAME: usize = 120;

/// A path below `folder` that is this id's alone, also where names ignore case.
pub(super) fn path_of(folder: &Path, id: &str) -> PathBuf {
    let (mut path, mut name) = (folder.to_owned(), String::new());
    for byte in id.bytes() {
        if name.len() >= LONGEST_NAME {
            path.push(std::mem::take(&mut name) + "+");
        }
        match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' => name.push(byte.into()),
            _ => _ = write!(name, "%{byte:02x}"),
        }
    }
    path.join(name)
}

pub(super) fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// The folder's entries in order. A missing folder has none.
pub(super) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = unless_missing(fs::read_dir(folder))?.into_iter().flatten();
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub(super) fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    result
        .map(Some)
        .or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(None) } else { Err(cause) })
}

/// Does `work` at `path` on a thread that may block.
pub(super) async fn at<T: Send + 'static>(
    path: PathBuf,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let shown = path.display().to_string();
    let done = async {
        Runtime::shared().map_err(io::Error::other)?.handle().spawn_blocking(move || work(&path)).await?
    };
    done.await
        .map_err(|cause| EngineError::new(ErrorCode::StoreFailed, format!("{shown} cannot be used: {cause}")))
}
