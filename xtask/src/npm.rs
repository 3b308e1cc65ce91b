//! The npm workspace at the root of the checkout.

use std::{fs, path::Path, process::Command};

use anyhow::Result;

use crate::{process::Run, toolchain, workspace::root};

/// npm with these arguments, in the checkout, with the workspace's packages installed.
pub fn npm<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Result<Command> {
    install()?;
    let mut npm = toolchain::node("npm")?;
    npm.args(arguments).current_dir(root());
    Ok(npm)
}

pub fn install() -> Result<()> {
    if is_older(&root().join("node_modules/.package-lock.json"), &root().join("package-lock.json")) {
        toolchain::node("npm")?
            .args(["ci", "--no-audit", "--no-fund", "--loglevel=error"])
            .current_dir(root())
            .run()?;
    }
    Ok(())
}

/// A file that is missing is older than any other.
pub fn is_older(file: &Path, other: &Path) -> bool {
    let modified = |path| fs::metadata(path).and_then(|file| file.modified()).ok();
    modified(file) < modified(other)
}
