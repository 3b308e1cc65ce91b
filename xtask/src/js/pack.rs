//! The tarballs that are published.

use std::{fs, path::Path};

use anyhow::Result;
use serde_json::{Value, json};

use super::addon::{self, PLATFORMS, Profile};
use crate::{
    folder,
    npm::npm,
    process::Run,
    workspace::{self, VERSION, root, target},
};

pub fn dist() -> Result<()> {
    pack(Profile::Release, &workspace::dist())
}

pub(super) fn pack(profile: Profile, destination: &Path) -> Result<()> {
    super::build_portable()?;
    let addon = addon::build(profile)?;
    let package = target().join("npm-package");
    stage(&package)?;
    fs::create_dir_all(destination)?;
    let mut pack = npm(["pack", "--loglevel=warn", "--pack-destination"])?;
    pack.arg(destination).args([package, addon, root().join("js/alias")]).run()
}

/// The package as users get it. The checkout's own manifest cannot depend on addons that are yet to be published.
fn stage(package: &Path) -> Result<()> {
    folder::remove(package)?;
    folder::sync(&root().join("js/dist"), &package.join("dist"))?;
    folder::remove(&package.join("dist/node_modules"))?;
    fs::copy(root().join("LICENSE"), package.join("LICENSE"))?;
    fs::copy(root().join("node_modules/lzma1/LICENSE"), package.join("dist/lzma1.LICENSE"))?;
    fs::copy(root().join("docs/javascript.md"), package.join("README.md"))?;

    let mut manifest: serde_json::Map<String, Value> =
        serde_json::from_slice(&fs::read(root().join("js/package.json"))?)?;
    manifest.retain(|key, _| key != "scripts" && key != "devDependencies");
    let addons = PLATFORMS.iter().map(|platform| (format!("tavern-kit-{platform}"), json!(VERSION)));
    manifest.insert("optionalDependencies".into(), addons.collect());
    Ok(fs::write(package.join("package.json"), serde_json::to_vec_pretty(&manifest)?)?)
}
