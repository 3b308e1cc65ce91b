//! Cargo for targets other than this machine.

use std::{path::Path, process::Command, time::Duration};

use anyhow::Result;

use super::{cache, from_conda, put_first_on_path};
use crate::{process::Run, workspace};

const WASM_TARGETS: &[&str] = &["wasm32-unknown-unknown"];
const MOBILE_TARGETS: &[&str] = &["aarch64-apple-ios", "aarch64-linux-android"];

/// `cargo ACTION` for the browser. Its output goes to `TARGET/rust-wasm`.
pub fn wasm_cargo(action: &str) -> Result<Command> {
    cargo_for(action, WASM_TARGETS, "rust-wasm", "1.96.0")
}

/// `cargo ACTION` for iOS and Android.
pub fn mobile_cargo(action: &str) -> Result<Command> {
    cargo_for(action, MOBILE_TARGETS, "rust-mobile", "1.93.1")
}

/// Where rustup cannot supply the `targets`, conda-forge does. `conda_version` is its newest Rust that has them all.
fn cargo_for(action: &str, targets: &[&str], folder: &str, conda_version: &str) -> Result<Command> {
    let mut cargo = workspace::cargo([action]);
    cargo.args(targets.iter().flat_map(|target| ["--target", target]));
    // Two compilers that shared an output folder would keep rebuilding each other's macros.
    cargo.env("CARGO_TARGET_DIR", workspace::target().join(folder));
    if targets.iter().all(|target| is_installed(target)) || add_with_rustup(targets).is_ok() {
        return Ok(cargo);
    }

    let mut packages = vec![format!("rust={conda_version}")];
    packages.extend(targets.iter().map(|target| format!("rust-std-{target}={conda_version}")));
    from_conda("cargo", folder, &packages.iter().map(String::as_str).collect::<Vec<_>>())?;
    put_first_on_path(&mut cargo, &cache().join(folder).join("bin"));
    // conda's Rust expects conda's C compiler, and rustup points the loader at its own libraries.
    for host in ["X86_64", "AARCH64"] {
        cargo.env(format!("CARGO_TARGET_{host}_UNKNOWN_LINUX_GNU_LINKER"), "cc");
    }
    cargo.env_remove("LD_LIBRARY_PATH").env_remove("CARGO").arg("--ignore-rust-version");
    Ok(cargo)
}

fn is_installed(target: &str) -> bool {
    let libraries = Command::new("rustc").args(["--print", "target-libdir", "--target", target]).read();
    libraries.is_ok_and(|folder| Path::new(&folder).exists())
}

fn add_with_rustup(targets: &[&str]) -> Result<()> {
    // rustup waits for ever on a network that drops its requests.
    Command::new("rustup").args(["target", "add"]).args(targets).run_within(Duration::from_secs(120))
}
