//! What the Kotlin and Swift packages are both made from: the native library, and the code generated for it.

use std::{
    env::{
        self,
        consts::{DLL_PREFIX, DLL_SUFFIX},
    },
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use anyhow::{Result, ensure};

use crate::{
    folder::sync,
    process::Run,
    workspace::{self, cargo},
};

/// Cargo's profile for the suites and the generator.
const TEST_PROFILE: &str = "foreign";

pub const PHONE_PROFILE: &str = "phone";

const GENERATOR: &str = "tavern-bindings-generator";

const DESKTOP_FEATURES: &str = "embedded,engine,reqwest";

pub struct Bindings {
    library: PathBuf,
    /// The generator's output.
    pub code: PathBuf,
    /// Where each language builds its package. All profiles share it, since their code is the same.
    pub scratch: PathBuf,
}

impl Bindings {
    /// With every feature, whatever `TAVERN_KIT_FEATURES` says.
    pub fn for_tests() -> Result<&'static Self> {
        static BUILT: OnceLock<Bindings> = OnceLock::new();
        once(&BUILT, || {
            // In one build, the generator takes the core that the library leaves idle.
            build_library(TEST_PROFILE, DESKTOP_FEATURES).args(["--package", GENERATOR]).run()?;
            Self::generate(TEST_PROFILE)
        })
    }

    pub fn for_desktop() -> Result<&'static Self> {
        static BUILT: OnceLock<Bindings> = OnceLock::new();
        once(&BUILT, || Self::for_release(&features(DESKTOP_FEATURES)))
    }

    /// The code for a phone's library, which is read from this machine's with the same features.
    pub fn for_phones() -> Result<Self> {
        Self::for_release(&phone_features())
    }

    pub fn copy_library(&self, folder: &Path) -> Result<()> {
        sync(&self.library, &folder.join(self.library.file_name().unwrap_or_default()))
    }

    fn for_release(features: &str) -> Result<Self> {
        build_library("release", features).run()?;
        cargo(["build", "--package", GENERATOR, "--profile", TEST_PROFILE]).run()?;
        Self::generate("release")
    }

    fn generate(profile: &str) -> Result<Self> {
        let (target, root) = (workspace::target(), workspace::root());
        let library = target.join(profile).join(format!("{DLL_PREFIX}tavern_kit{DLL_SUFFIX}"));
        let scratch = target.join(TEST_PROFILE).join("bindings");
        let code = scratch.join("code");
        let mut generator = Command::new(target.join(TEST_PROFILE).join(GENERATOR));
        generator
            .args([&library, &root.join("bindings/uniffi.toml"), &root.join("conformance"), &code])
            .run()?;
        Ok(Self { library, code, scratch })
    }
}

fn build_library(profile: &str, features: &str) -> Command {
    cargo(["build", "--package", "tavern-bindings", "--profile", profile, "--features", features])
}

/// So that both languages get the same build.
fn once(cell: &OnceLock<Bindings>, build: impl FnOnce() -> Result<Bindings>) -> Result<&Bindings> {
    cell.get().map_or_else(|| build().map(|built| cell.get_or_init(|| built)), Ok)
}

/// Without reqwest, which ignores a phone's network policy, and whose certificate check panics on Android.
pub fn phone_features() -> String {
    features("embedded,engine")
}

/// The Cargo features of a package. `TAVERN_KIT_FEATURES=` makes one that is only the client.
fn features(default: &str) -> String {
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
