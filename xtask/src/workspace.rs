//! Where things are in the checkout and in Cargo's output.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::process::Run;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The checkout. Read at run time, since several checkouts can share one build of this program.
pub fn root() -> PathBuf {
    let manifest = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&manifest).parent().expect("xtask is a folder of the checkout").to_owned()
}

/// Cargo's output folder, wherever it is configured to be.
pub fn target() -> PathBuf {
    let xtask = env::current_exe().expect("a running program has a path");
    xtask.ancestors().nth(2).expect("Cargo runs xtask from TARGET/debug").to_owned()
}

/// Where installable packages go.
pub fn dist() -> PathBuf {
    root().join("dist")
}

/// Cargo with these arguments, in the checkout.
pub fn cargo<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args(arguments).current_dir(root());
    // `cargo run` describes xtask's own package in the environment. Build scripts that watch those
    // variables would take the difference from a plain `cargo build` as a reason to run again.
    let describes_xtask = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(describes_xtask)) {
        cargo.env_remove(name);
    }
    cargo
}

/// Cargo's `action` on every crate that the suites run natively. Naming the same ones each time gives
/// their dependencies the same features, so that each is compiled once.
pub fn cargo_on_native_crates(action: &str) -> Command {
    const BUILT_APART: &[&str] =
        &["xtask", "tavern-bench", "tavern-bindings*", "tavern-fuzz", "tavern-wasm*"];
    let mut cargo = cargo([action, "--workspace"]);
    cargo.args(BUILT_APART.iter().flat_map(|name| ["--exclude", name]));
    cargo
}

/// Builds the programs and libraries of the native crates, and gives their folder.
pub fn debug_build() -> Result<PathBuf> {
    // Examples bring in the features of dev-dependencies, as tests do.
    cargo_on_native_crates("build").args(["--lib", "--bins", "--examples"]).run()?;
    Ok(target().join("debug"))
}

/// As [`debug_build`], for the addon, `tavern` and the benchmarks, which share nearly all that they are made of.
pub fn release_build() -> Result<PathBuf> {
    cargo(["build", "--release"])
        .args(["tavern-node", "tavern-cli", "tavern-bench"].iter().flat_map(|name| ["--package", name]))
        .run()?;
    Ok(target().join("release"))
}

/// Builds the `tavern` program, whose `serve` the other languages' tests talk to.
pub fn tavern() -> Result<PathBuf> {
    Ok(debug_build()?.join(format!("tavern{}", env::consts::EXE_SUFFIX)))
}
