//! What the Kotlin and Swift packages are both made from: the native library, and the code generated for it.

use std::{
    env::{self, consts},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::{
    folder::sync,
    process::Run,
    workspace::{self, cargo},
};

/// Cargo's profile for the suites.
pub const FOR_TESTS: &str = "foreign";

pub const DESKTOP_FEATURES: &str = "embedded,reqwest";

/// reqwest ignores a phone's network policy, and its certificate check panics on Android.
pub const PHONE_FEATURES: &str = "embedded";

pub struct Bindings {
    library: PathBuf,
    /// The generator's output.
    pub code: PathBuf,
    /// Where each language builds its package.
    pub scratch: PathBuf,
}

impl Bindings {
    /// With every feature, whatever `TAVERN_KIT_FEATURES` says.
    pub fn for_tests() -> Result<Self> {
        Self::build(FOR_TESTS, DESKTOP_FEATURES)
    }

    pub fn for_release(default_features: &str) -> Result<Self> {
        Self::build("release", &features(default_features))
    }

    pub fn copy_library(&self, folder: &Path) -> Result<()> {
        sync(&self.library, &folder.join(self.library.file_name().unwrap_or_default()))
    }

    fn build(profile: &str, features: &str) -> Result<Self> {
        cargo(["build", "--package", "tavern-bindings", "--profile", profile, "--features", features])
            .run()?;
        let output = workspace::target().join(profile);
        let library = output.join(format!("{}tavern_kit{}", consts::DLL_PREFIX, consts::DLL_SUFFIX));
        let scratch = output.join("bindings");
        let code = scratch.join("code");

        let mut generate = cargo(["run", "--package", "tavern-bindings-generator", "--profile", FOR_TESTS]);
        generate.arg(&library).args(["bindings/uniffi.toml", "conformance"]).arg(&code).run()?;
        Ok(Self { library, code, scratch })
    }
}

/// The Cargo features of a package. `TAVERN_KIT_FEATURES=` makes one that is only the client.
pub fn features(default: &str) -> String {
    env::var("TAVERN_KIT_FEATURES").unwrap_or(default.into())
}

/// Gives a suite its cases, and the server to start.
pub fn for_suite(command: &mut Command) -> Result<&mut Command> {
    command.env("TAVERN", workspace::tavern()?).env("TAVERN_CASES", workspace::root().join("conformance"));
    Ok(without_model(command))
}

/// Runs an example, which streams a reply from the server in its own process.
pub fn check_example(command: &mut Command) -> Result<()> {
    let printed = without_model(command).env_remove("TAVERN_URL").read()?;
    ensure!(printed.contains("You said"), "the example printed no reply:\n{printed}");
    Ok(())
}

fn without_model(command: &mut Command) -> &mut Command {
    command.env_remove("TAVERN_MODEL_URL").env_remove("TAVERN_MODEL").env_remove("TAVERN_MODEL_KEY")
}
