//! Where a path really leads.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use crate::EngineError;

const MOST_LINKS: u32 = 40;

pub(crate) fn existing_folder(folder: &Path) -> Result<PathBuf, EngineError> {
    let refused = |cause| {
        EngineError::invalid_options(format!("The folder {} cannot be used: {cause}", folder.display()))
    };
    match fs::canonicalize(folder) {
        Ok(real) if real.is_dir() => Ok(real),
        Ok(_) => Err(refused("it is a file".into())),
        Err(cause) => Err(refused(cause.to_string())),
    }
}

/// Resolves every link in an absolute path, also where the end of it, or of a link, does not exist yet.
/// There is no answer for a loop of links, or for `..` after a missing folder.
pub(crate) fn real(path: &Path) -> Option<PathBuf> {
    let (mut known, mut missing, mut links) = (path.to_owned(), Vec::new(), 0);
    loop {
        if let Ok(real) = fs::canonicalize(&known) {
            return Some(missing.iter().rev().fold(real, |path, name| path.join(name)));
        }
        let name = known.file_name()?.to_owned();
        known.pop();
        match fs::read_link(known.join(&name)) {
            Ok(_) if links == MOST_LINKS => return None,
            Ok(target) => (known, links) = (known.join(target), links + 1),
            Err(_) => missing.push(name),
        }
    }
}

/// Removes `.` and `..` without looking at the disk.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            component => normal.push(component),
        }
    }
    normal
}
