use std::{
    fs,
    process::{self, Command},
};

use anyhow::Result;

use super::generated;
use crate::{
    npm::is_older,
    process::Run,
    toolchain,
    workspace::{debug_build, target},
};

/// Each crate, and what its files are called in js/generated.
const MODULES: &[(&str, &str)] =
    &[("tavern-wasm", "client"), ("tavern-wasm-files", "files"), ("tavern-wasm-engine", "engine")];

/// What Rust emits, with the flags in .cargo/config.toml.
const FEATURES: &[&str] = &[
    "--enable-bulk-memory",
    "--enable-multivalue",
    "--enable-mutable-globals",
    "--enable-nontrapping-float-to-int",
    "--enable-reference-types",
    "--enable-sign-ext",
    "--enable-simd",
];

pub fn build() -> Result<()> {
    MODULES.iter().try_for_each(|(package, name)| build_module(package, name))
}

fn build_module(package: &str, name: &str) -> Result<()> {
    toolchain::wasm_cargo("build")?.args(["--profile", "wasm", "--package", package]).run()?;
    let built =
        target().join("rust-wasm/wasm32-unknown-unknown/wasm").join(package.replace('-', "_") + ".wasm");
    let module = generated()?.join(format!("{name}_bg.wasm"));
    if !is_older(&module, &built) {
        return Ok(());
    }
    // Aside, so that a build that is stopped leaves no half-made module that looks new.
    let draft = target().join(format!("wasm-{}", process::id()));
    Command::new(debug_build()?.join("tavern-glue")).arg(built).arg(name).arg(&draft).run()?;
    let files = [format!("{name}.js"), format!("{name}.d.ts"), format!("{name}_bg.wasm")];
    let mut shrink = toolchain::wasm_opt()?;
    shrink.args(["-Os", "--zero-filled-memory", "--strip-debug", "--strip-producers"]).args(FEATURES);
    shrink.args([&files[2], "-o", &files[2]]).current_dir(&draft).run()?;
    for file in files {
        fs::copy(draft.join(&file), generated()?.join(file))?;
    }
    Ok(fs::remove_dir_all(draft)?)
}
