//! The tools that the tasks need. What is on PATH comes first, and what is missing is installed once into
//! [`cache`]. A tool that cannot be had is an [`Unavailable`] error.

mod cross;
mod swift;

use std::{
    env, fmt,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
pub use cross::{mobile_cargo, wasm_cargo};
pub use swift::Swift;

use crate::process::Run;

/// Marks an error as a missing tool, which skips a task where any other error fails it.
#[derive(Debug)]
pub struct Unavailable(pub String);

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is not installed and could not be", self.0)
    }
}

/// `TAVERN_KIT_CACHE`, or `~/.cache/tavern-kit`.
pub fn cache() -> PathBuf {
    let default = || env::home_dir().unwrap_or_else(env::temp_dir).join(".cache/tavern-kit");
    env::var_os("TAVERN_KIT_CACHE").map_or_else(default, PathBuf::from)
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let names = if cfg!(windows) {
        vec![format!("{program}.exe"), format!("{program}.cmd")]
    } else {
        vec![program.into()]
    };
    let path = env::var_os("PATH")?;
    env::split_paths(&path)
        .flat_map(|folder| names.iter().map(move |name| folder.join(name)))
        .find(|file| file.is_file())
}

/// A command for a program that finds its neighbours on PATH, as npm finds node and mvn finds java.
pub fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    put_first_on_path(&mut command, program.parent().unwrap_or(program));
    command
}

fn put_first_on_path(command: &mut Command, folder: &Path) {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = [folder.to_owned()].into_iter().chain(env::split_paths(&path));
    command.env("PATH", env::join_paths(folders).unwrap_or(path.clone()));
}

/// `program` from PATH, or else from conda-forge's `packages`, which go into `folder` of the cache.
pub fn program(program: &str, folder: &str, packages: &[&str]) -> Result<PathBuf> {
    on_path(program).map_or_else(|| from_conda(program, folder, packages), Ok)
}

fn conda() -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"].into_iter().find_map(on_path)
}

fn from_conda(program: &str, folder: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = cache().join(folder);
    let installed = prefix.join("bin").join(program);
    if !installed.exists() {
        let install = || {
            let mut create = Command::new(conda().context("installing it needs micromamba, mamba or conda")?);
            create.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]);
            create.arg("--prefix").arg(&prefix).args(packages).run()
        };
        install().context(Unavailable(program.into()))?;
    }
    Ok(installed)
}

/// What `find` finds, or else the same once Debian's `package` is in, which only root can install.
fn from_apt(package: &str, find: impl Fn() -> Option<PathBuf>) -> Result<PathBuf> {
    let install = || {
        let apt = || {
            let mut apt = Command::new("apt-get");
            apt.args(["--quiet=2", "--yes"]).env("DEBIAN_FRONTEND", "noninteractive");
            apt
        };
        // One source that cannot be reached fails the update, though the others were read.
        let _ = apt().arg("update").run();
        apt().args(["install", "--no-install-recommends", package]).run()?;
        find().context("its package did not bring it")
    };
    find().map_or_else(install, Ok).context(Unavailable(package.into()))
}

pub fn wasm_opt() -> Result<Command> {
    program("wasm-opt", "binaryen", &["binaryen"]).map(Command::new)
}

/// One of Node's programs: `node`, `npm` or `npx`.
pub fn node(name: &str) -> Result<Command> {
    Ok(command(&program(name, "node", &["nodejs=26"])?))
}

/// The browser's executable. `CHROMIUM` names one that is not on PATH.
pub fn chromium() -> Result<PathBuf> {
    let chosen = env::var_os("CHROMIUM").map(PathBuf::from);
    let found = || ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(on_path);
    chosen.map_or_else(|| from_apt("chromium", found), Ok)
}

/// Maven, with a JDK.
pub fn maven() -> Result<Command> {
    if let (Some(maven), Some(_)) = (on_path("mvn"), on_path("javac")) {
        return Ok(Command::new(maven));
    }
    let mut maven = command(&from_conda("mvn", "maven", &["maven", "openjdk=25"])?);
    maven.env("JAVA_HOME", cache().join("maven/lib/jvm"));
    Ok(maven)
}

/// The folder of PostgreSQL's programs.
pub fn postgres() -> Result<PathBuf> {
    let of_debian = || {
        std::fs::read_dir("/usr/lib/postgresql")
            .ok()?
            .flatten()
            .map(|version| version.path().join("bin/initdb"))
            .find(|file| file.exists())
    };
    let found = || of_debian().or_else(|| on_path("initdb"));
    // It runs as another user, who cannot read root's cache.
    let initdb = if is_root() {
        from_apt("postgresql", found)
    } else {
        found().map_or_else(|| from_conda("initdb", "postgres", &["postgresql"]), Ok)
    };
    Ok(initdb?.with_file_name(""))
}

pub fn is_root() -> bool {
    Command::new("id").arg("-u").read().is_ok_and(|id| id == "0")
}
