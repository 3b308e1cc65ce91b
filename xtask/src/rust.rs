//! The checks of the Rust crates.

use anyhow::Result;

use crate::{
    folder::sync,
    process::Run,
    toolchain,
    workspace::{self, VERSION, cargo, cargo_on_native_crates},
};

const CRATES: &[&str] = &[
    "tavern-kit-macros",
    "tavern-kit",
    "tavern-sqlite",
    "tavern-engine",
    "tavern-embedded",
    "tavern-server",
    "tavern-cli",
];

pub fn test() -> Result<()> {
    cargo_on_native_crates("test").arg("--no-fail-fast").run()
}

/// Checks the core as phones build it: without reqwest, whose TLS needs each platform's C compiler.
pub fn check_mobile() -> Result<()> {
    let mut check = toolchain::mobile_cargo("check")?;
    check.args(["--package", "tavern-kit", "--no-default-features", "--features", "tokio"]).run()
}

/// The crates as they would be published, in dist/crates. Cargo builds each from its own archive.
pub fn dist() -> Result<()> {
    let mut package = cargo(["package", "--locked", "--allow-dirty"]);
    package.args(CRATES.iter().flat_map(|name| ["--package", name])).run()?;
    CRATES.iter().map(|name| format!("{name}-{VERSION}.crate")).try_for_each(|file| {
        sync(&workspace::target().join("package").join(&file), &workspace::dist().join("crates").join(&file))
    })
}

pub fn check_format() -> Result<()> {
    cargo(["fmt", "--all", "--check"]).run()
}

pub fn clippy() -> Result<()> {
    const DENY: [&str; 3] = ["--", "-D", "warnings"];
    // With the bindings' features, the core's code for Kotlin and Swift is checked too.
    cargo(["clippy", "--workspace", "--all-targets", "--all-features"]).args(DENY).run()?;
    // In the profile of the modules' build, whose macros it then shares.
    let mut wasm = toolchain::wasm_cargo("clippy")?;
    wasm.args(["--profile", "wasm", "--package", "tavern-wasm*"]).args(DENY);
    // Those `Arc`s are for native builds, where what they hold is `Send`.
    wasm.args(["-A", "clippy::arc_with_non_send_sync"]).run()
}
