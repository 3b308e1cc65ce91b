//! The Swift package, and the Swift suite, which uses the package as an app would.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::{
    bench,
    folder::{remove, sync},
    foreign::{self, Bindings, PHONE_PROFILE},
    process::Run,
    toolchain::{self, Swift, Unavailable},
    workspace::{self, cargo},
};

/// The slices of the XCFramework: phones, the simulator and Macs.
const APPLE_SLICES: &[&[&str]] = &[
    &["aarch64-apple-ios"],
    &["aarch64-apple-ios-sim", "x86_64-apple-ios"],
    &["aarch64-apple-darwin", "x86_64-apple-darwin"],
];

pub fn build_tests() -> Result<()> {
    consumer("build", "bindings/swift-tests")?.arg("--build-tests").run()
}

pub fn test() -> Result<()> {
    foreign::for_suite(&mut consumer("test", "bindings/swift-tests")?)?.run()?;
    foreign::check_example(&mut consumer("run", "examples/swift")?)
}

/// `swift ACTION` on a copy of a project that depends on the package.
fn consumer(action: &str, folder: &str) -> Result<Command> {
    let (swift, bindings) = (Swift::find()?, Bindings::for_tests()?);
    let (package, project) = (bindings.scratch.join("TavernKit"), bindings.scratch.join(folder));
    assemble_for_host(bindings, &package)?;
    sync(&workspace::root().join(folder), &project)?;
    if project.join("Tests").exists() {
        sync(&bindings.code.join("Calls.swift"), &project.join("Tests/Generated/Calls.swift"))?;
    }
    let mut command = swift.command("swift", &project);
    // All consumers build in one folder, so that the package is compiled once.
    command.args([action, "-debug-info-format", "none", "--scratch-path"]);
    command.arg(bindings.scratch.join("swift")).env("TAVERN_KIT_PACKAGE", package);
    Ok(command)
}

pub fn bench() -> Result<()> {
    let (swift, bindings) = (Swift::find()?, Bindings::for_desktop()?);
    let (package, project) =
        (bindings.scratch.join("release/TavernKit"), bindings.scratch.join("bench/swift"));
    assemble_for_host(bindings, &package)?;
    sync(&workspace::root().join("bench/swift"), &project)?;
    let server = bench::mock_server()?;
    let mut run = swift.command("swift", &project);
    run.args(["run", "--configuration", "release", "-debug-info-format", "none"]);
    run.env("TAVERN_KIT_PACKAGE", package).env("SERVER", &server.url).run()
}

/// dist/TavernKit, for this machine.
pub fn dist() -> Result<()> {
    let bindings = Bindings::for_desktop()?;
    assemble_for_host(bindings, &fresh_package()?)
}

/// dist/TavernKit, for iOS and macOS.
pub fn dist_xcframework() -> Result<()> {
    toolchain::on_path("xcodebuild").context(Unavailable("Xcode".into()))?;
    let (bindings, package) = (Bindings::for_phones()?, fresh_package()?);
    assemble_sources(&bindings, &package)?;

    let mut create = Command::new("xcodebuild");
    create.arg("-create-xcframework");
    for targets in APPLE_SLICES {
        let mut merge = Command::new("lipo");
        for target in *targets {
            Command::new("rustup").args(["target", "add", target]).run()?;
            let mut build = cargo([
                "rustc",
                "--profile",
                PHONE_PROFILE,
                "--package",
                "tavern-bindings",
                "--crate-type",
                "staticlib",
            ]);
            build.args(["--target", target, "--features", &foreign::phone_features()]);
            build.env("IPHONEOS_DEPLOYMENT_TARGET", "15.0").env("MACOSX_DEPLOYMENT_TARGET", "12.0").run()?;
            merge.arg(workspace::target().join(target).join(PHONE_PROFILE).join("libtavern_kit.a"));
        }
        let slice = bindings.scratch.join(format!("libtavern_kit-{}.a", targets[0]));
        merge.args(["-create", "-output"]).arg(&slice).run()?;
        create.arg("-library").arg(slice).arg("-headers").arg(package.join("Sources/TavernKitFFI"));
    }
    create.arg("-output").arg(package.join("TavernKitFFI.xcframework")).run()
}

fn fresh_package() -> Result<PathBuf> {
    let package = workspace::dist().join("TavernKit");
    remove(&package).map(|()| package)
}

fn assemble_for_host(bindings: &Bindings, package: &Path) -> Result<()> {
    assemble_sources(bindings, package)?;
    bindings.copy_library(&package.join("lib"))
}

fn assemble_sources(bindings: &Bindings, package: &Path) -> Result<()> {
    sync(&workspace::root().join("bindings/swift"), package)?;
    sync(&workspace::root().join("LICENSE"), &package.join("LICENSE"))?;
    for file in ["TavernKit.swift", "Engine.swift"] {
        sync(&bindings.code.join(file), &package.join("Sources/TavernKit/Generated").join(file))?;
    }
    sync(
        &bindings.code.join("TavernKitFFI.h"),
        &package.join("Sources/TavernKitFFI/Generated/TavernKitFFI.h"),
    )
}
