//! The Maven artifacts, and the Kotlin suite, which uses the JAR as an app would.

use std::{env::consts, fs, path::Path, process::Command};

use anyhow::{Context, Result};

use crate::{
    bench,
    folder::{remove, sync},
    foreign::{self, Bindings, PHONE_PROFILE},
    process::Run,
    toolchain::{self, Unavailable},
    workspace::{self, VERSION, cargo},
};

/// Not the suite, which Maven compiles again whenever the JAR has been deployed.
pub fn build_jar() -> Result<()> {
    toolchain::maven()?;
    deploy_for_consumers(Bindings::for_tests()?)
}

pub fn test() -> Result<()> {
    foreign::for_suite(suite()?.arg("test"))?.run()?;
    let mut example = consumer(Bindings::for_tests()?, "examples/kotlin")?;
    foreign::check_example(example.args(["--quiet", "compile", "exec:java"]))
}

/// Maven on the suite, with the JAR built.
fn suite() -> Result<Command> {
    build_jar()?;
    let bindings = Bindings::for_tests()?;
    let tests = "bindings/kotlin-tests";
    sync(&bindings.code.join("Calls.kt"), &bindings.scratch.join(tests).join("generated/Calls.kt"))?;
    consumer(bindings, tests)
}

pub fn bench() -> Result<()> {
    let bindings = Bindings::for_desktop()?;
    deploy_for_consumers(bindings)?;
    let server = bench::mock_server()?;
    consumer(bindings, "bench/kotlin")?
        .args(["--quiet", "compile", "exec:exec"])
        .env("SERVER", &server.url)
        .run()
}

fn deploy_for_consumers(bindings: &Bindings) -> Result<()> {
    deploy_jar(bindings, &bindings.scratch.join("maven"))?;
    // Maven takes a version that it has once fetched to be final.
    remove(&toolchain::cache().join("maven-repository/tavernkit"))
}

/// Maven on a copy of a project that depends on the JAR.
fn consumer(bindings: &Bindings, folder: &str) -> Result<Command> {
    let project = bindings.scratch.join(folder);
    sync(&workspace::root().join(folder), &project)?;
    let mut maven = maven(&project)?;
    maven.arg(format!("-Dtavern.repository=file:{}", bindings.scratch.join("maven").display()));
    Ok(maven)
}

/// A Maven repository in dist/maven. The JAR also gets other platforms' libraries from dist/native.
pub fn dist() -> Result<()> {
    toolchain::maven()?;
    let bindings = Bindings::for_desktop()?;
    let (other_platforms, build) = (workspace::dist().join("native"), bindings.scratch.join("jar"));
    // No library of an earlier build may get into the JAR.
    for platform in fs::read_dir(build.join("native")).into_iter().flatten().flatten() {
        remove(&build.join("classes").join(platform.file_name()))?;
        remove(&platform.path())?;
    }
    if other_platforms.exists() {
        sync(&other_platforms, &build.join("native"))?;
    }
    deploy_jar(bindings, &workspace::dist().join("maven"))
}

/// This machine's library in dist/native, for a JAR that is made on another.
pub fn dist_library() -> Result<()> {
    place_library(Bindings::for_desktop()?, &workspace::dist())
}

/// Adds the Android library to dist/maven.
pub fn dist_aar() -> Result<()> {
    toolchain::on_path("cargo-ndk").context(Unavailable("cargo-ndk, with the Android NDK,".into()))?;
    let bindings = Bindings::for_phones()?;
    let (build, content) = (bindings.scratch.join("android"), bindings.scratch.join("aar"));
    remove(&content)?;
    sync(&workspace::root().join("bindings/android/aar"), &content)?;

    let mut ndk = cargo(["ndk", "-t", "arm64-v8a", "-t", "armeabi-v7a", "-t", "x86_64"]);
    ndk.args(["--platform", "21", "-o"]).arg(content.join("jni"));
    ndk.args(["build", "--package", "tavern-bindings", "--profile", PHONE_PROFILE]);
    ndk.args(["--features", &foreign::phone_features()]).run()?;

    library(&bindings, &build)?.arg("package").run()?;
    sync(&build.join(format!("tavern-kit-{VERSION}.jar")), &content.join("classes.jar"))?;
    let aar = build.join("tavern-kit.aar");
    Command::new("jar").arg("cfM").arg(&aar).arg("-C").arg(&content).arg(".").run()?;

    let mut deploy = library(&bindings, &build)?;
    deploy.args(["deploy:deploy-file", "-DpomFile=../android/pom.xml"]);
    deploy.arg(format!("-Dfile={}", aar.display()));
    deploy.arg(format!("-Durl=file:{}", workspace::dist().join("maven").display())).run()
}

fn deploy_jar(bindings: &Bindings, repository: &Path) -> Result<()> {
    let build = bindings.scratch.join("jar");
    place_library(bindings, &build)?;
    let destination = format!("-DaltDeploymentRepository=dist::file:{}", repository.display());
    library(bindings, &build)?.args(["deploy", &destination]).run()
}

/// Maven on the library's project, with the generated code in place.
fn library(bindings: &Bindings, build: &Path) -> Result<Command> {
    sync(&bindings.code.join("tavernkit"), &build.join("generated"))?;
    let mut maven = maven(&workspace::root().join("bindings/kotlin"))?;
    maven.arg(format!("-Dtavern.output={}", build.display()));
    Ok(maven)
}

fn maven(project: &Path) -> Result<Command> {
    let mut maven = toolchain::maven()?;
    maven.current_dir(project).args(["--batch-mode", "--no-transfer-progress"]);
    maven.arg(format!("-Dmaven.repo.local={}", toolchain::cache().join("maven-repository").display()));
    Ok(maven)
}

/// Puts the library in `folder`/native, under the name that JNA gives this machine.
fn place_library(bindings: &Bindings, folder: &Path) -> Result<()> {
    let system = match consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    bindings.copy_library(&folder.join(format!("native/{system}-{}", consts::ARCH.replace('_', "-"))))
}
