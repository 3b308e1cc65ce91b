//! The npm package: building, testing, packing and timing it.

mod addon;
mod pack;
mod wasm;

use std::{
    fs,
    path::PathBuf,
    process::Command,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::Result;
pub use pack::dist;
pub use wasm::build as build_wasm;

use self::addon::Profile;
use crate::{
    npm::npm,
    process::Run,
    toolchain,
    workspace::{self, root, target},
};

/// What Rust makes for the package's build.
fn generated() -> Result<PathBuf> {
    let folder = root().join("js/generated");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Writes the TypeScript declarations of the API, and docs/api.md.
pub fn build_declarations() -> Result<()> {
    let mut write = Command::new(workspace::debug_build()?.join("tavern-declarations"));
    write.arg(generated()?.join("api.ts")).arg(root().join("docs/api.md")).run()
}

pub fn build_addon() -> Result<()> {
    addon::build(Profile::Debug).map(drop)
}

pub fn bundle() -> Result<()> {
    npm(["run", "build", "--workspace", "tavern-kit"])?.run()
}

/// All of the package but the addon, once for all the suites that need it.
pub fn build_portable() -> Result<()> {
    static IS_BUILT: AtomicBool = AtomicBool::new(false);
    if !IS_BUILT.load(Relaxed) {
        build_declarations()?;
        build_wasm()?;
        bundle()?;
        IS_BUILT.store(true, Relaxed);
    }
    Ok(())
}

pub fn lint() -> Result<()> {
    build_portable()?;
    npm(["run", "lint"])?.run()
}

pub fn test() -> Result<()> {
    build_portable()?;
    build_addon()?;
    with_peers(npm(["test", "--workspace", "tavern-kit"])?)?.run()
}

/// Installs the packed package into throwaway projects.
pub fn test_packaging() -> Result<()> {
    let tarballs = target().join("npm-debug");
    pack::pack(Profile::Debug, &tarballs)?;
    with_peers(npm(["run", "test:packaging", "--workspace", "tavern-kit"])?)?.env("TARBALLS", tarballs).run()
}

/// Tells tests where the server and the browser are.
pub fn with_peers(mut tests: Command) -> Result<Command> {
    tests.env("TAVERN", workspace::tavern()?).env("CHROMIUM", toolchain::chromium()?);
    Ok(tests)
}
