//! The package that holds the Node addon for one platform.

use std::{
    env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS},
    fs,
    path::PathBuf,
};

use anyhow::Result;
use serde_json::json;

use crate::workspace::{VERSION, debug_build, release_build, root};

/// As Node's `process.platform` and `process.arch` name them. Anywhere else the package runs on wasm.
pub const PLATFORMS: &[&str] = &["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
}

/// Builds this machine's package, and puts it where the checkout's own `tavern-kit` finds it.
pub fn build(profile: Profile) -> Result<PathBuf> {
    let output = match profile {
        Profile::Debug => debug_build()?,
        Profile::Release => release_build()?,
    };

    let os = OS.replace("macos", "darwin").replace("windows", "win32");
    let cpu = ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    let name = format!("tavern-kit-{os}-{cpu}");
    let mut manifest = json!({
        "name": name,
        "version": VERSION,
        "description": format!("The Node addon of tavern-kit for {os} on {cpu}."),
        "license": "MIT",
        "main": "tavern.node",
        "os": [os],
        "cpu": [cpu],
    });
    if OS == "linux" {
        manifest["libc"] = json!(["glibc"]);
    }

    // Beside the bundle, where npm does not prune it.
    let package = root().join("js/dist/node_modules").join(name);
    fs::create_dir_all(&package)?;
    fs::write(package.join("package.json"), format!("{manifest:#}\n"))?;
    // Writing over a library would crash a program that has it loaded.
    fs::copy(output.join(format!("{DLL_PREFIX}tavern_node{DLL_SUFFIX}")), package.join("next"))?;
    fs::rename(package.join("next"), package.join("tavern.node"))?;
    Ok(package)
}
