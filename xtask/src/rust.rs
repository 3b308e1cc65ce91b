//! The checks of the Rust crates.

use anyhow::Result;

use crate::{process::Run, toolchain, workspace::cargo};

/// Tests the default members, as a bare `cargo test` does.
pub fn test() -> Result<()> {
    cargo(["test"]).run()
}

/// Checks the core as phones build it: without reqwest, whose TLS needs each platform's C compiler.
pub fn check_mobile() -> Result<()> {
    let mut check = toolchain::mobile_cargo()?;
    check.args(["check", "--package", "tavern-kit", "--no-default-features", "--features", "tokio"]);
    check.args(toolchain::MOBILE_TARGETS.iter().flat_map(|target| ["--target", target])).run()
}

pub fn check_format() -> Result<()> {
    cargo(["fmt", "--all", "--check"]).run()
}

pub fn clippy() -> Result<()> {
    cargo(["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]).run()
}
