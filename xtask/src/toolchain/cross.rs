//! Cargo for targets other than this machine.

use std::{path::Path, process::Command, time::Duration};

use anyhow::{Context, Result};

use super::{Unavailable, cache, conda, from_conda, put_first_on_path};
use crate::{process::Run, workspace};

pub const MOBILE_TARGETS: &[&str] = &["aarch64-apple-ios", "aarch64-linux-android"];

/// Cargo that can build for `wasm32-unknown-unknown`. Its output goes to `TARGET/rust-wasm`.
pub fn wasm_cargo() -> Result<Command> {
    cargo_for(&["wasm32-unknown-unknown"], "rust-wasm", "1.96.0")
}

/// Cargo that can check for [`MOBILE_TARGETS`].
pub fn mobile_cargo() -> Result<Command> {
    cargo_for(MOBILE_TARGETS, "rust-mobile", "1.93.1")
}

/// `conda_version` is a Rust release for which conda-forge has the standard library of all the `targets`.
fn cargo_for(targets: &[&str], folder: &str, conda_version: &str) -> Result<Command> {
    let mut cargo = workspace::cargo([]);
    // Two compilers that shared an output folder would keep rebuilding each other's macros.
    cargo.env("CARGO_TARGET_DIR", workspace::target().join(folder));
    if targets.iter().all(|target| is_installed(target)) {
        return Ok(cargo);
    }
    if conda().is_none() && !cache().join(folder).exists() {
        // rustup waits for ever on a network that drops its requests.
        let added =
            Command::new("rustup").args(["target", "add"]).args(targets).run_within(Duration::from_secs(180));
        return added.map(|()| cargo).context(Unavailable(format!("Rust for {}", targets.join(" and "))));
    }

    let mut packages = vec![format!("rust={conda_version}")];
    packages.extend(targets.iter().map(|target| format!("rust-std-{target}={conda_version}")));
    from_conda("cargo", folder, &packages.iter().map(String::as_str).collect::<Vec<_>>())?;
    put_first_on_path(&mut cargo, &cache().join(folder).join("bin"));
    // conda's Rust expects conda's C compiler, and rustup points the loader at its own libraries.
    for host in ["X86_64", "AARCH64"] {
        cargo.env(format!("CARGO_TARGET_{host}_UNKNOWN_LINUX_GNU_LINKER"), "cc");
    }
    cargo.env_remove("LD_LIBRARY_PATH").env_remove("CARGO");
    Ok(cargo)
}

fn is_installed(target: &str) -> bool {
    let libraries = Command::new("rustc").args(["--print", "target-libdir", "--target", target]).read();
    libraries.is_ok_and(|folder| Path::new(&folder).exists())
}
