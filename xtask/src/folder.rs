//! Putting packages together from folders.

use std::{fs, path::Path};

use anyhow::{Context, Result};

/// Makes `to` a copy of a file or a folder, though it may have further folders of its own. A file that is
/// already the same keeps its time, and is not compiled again.
pub fn sync(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        let content = fs::read(from)?;
        if fs::read(to).is_ok_and(|present| present == content) {
            return Ok(());
        }
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        return Ok(fs::write(to, content)?);
    }
    for present in fs::read_dir(to).into_iter().flatten().flatten() {
        if present.path().is_file() && !from.join(present.file_name()).exists() {
            fs::remove_file(present.path())?;
        }
    }
    for entry in fs::read_dir(from).with_context(|| format!("reading {}", from.display()))? {
        let name = entry?.file_name();
        sync(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

pub fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
