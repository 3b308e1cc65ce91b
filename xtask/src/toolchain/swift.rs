//! Swift from PATH, or else Debian 13's, in a system of its own under the cache.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::{Unavailable, cache, from_apt, on_path};
use crate::{process::Run, workspace};

/// Enters the system `$1` in the folder `$2`, seeing the host's `$3` and `$4` at their own paths. The mounts
/// are private to the process, so none is left behind however it ends.
const ENTER: &str = r#"set -e
system=$1 folder=$2
for shared in /proc /dev "$3" "$4"; do mkdir -p "$system$shared"; mount --rbind "$shared" "$system$shared"; done
shift 4
exec chroot "$system" env --chdir="$folder" "$@""#;

pub enum Swift {
    OnPath,
    InSystem(PathBuf),
}

impl Swift {
    pub fn find() -> Result<Self> {
        if on_path("swift").is_some() {
            return Ok(Self::OnPath);
        }
        let system = cache().join("swift-root");
        if !system.exists() {
            install(&system).context(Unavailable("Swift".into()))?;
        }
        Ok(Self::InSystem(system))
    }

    /// `program` in `folder`, where Swift's tools and libraries are at hand. It can see the checkout and
    /// Cargo's output.
    pub fn command(&self, program: impl AsRef<Path>, folder: &Path) -> Command {
        let mut command = match self {
            Self::OnPath => Command::new(program.as_ref()),
            Self::InSystem(system) => {
                let mut enter = Command::new("unshare");
                enter.args(["--mount", "sh", "-c", ENTER, "sh"]);
                enter.args([system, folder, &workspace::root(), &workspace::target(), program.as_ref()]);
                enter
            }
        };
        command.current_dir(folder);
        command
    }
}

fn install(system: &Path) -> Result<()> {
    let mut debootstrap = Command::new(from_apt("debootstrap", || on_path("debootstrap"))?);
    let mirrors = ["indextargets", "--format", "$(REPO_URI)", "Label: Debian"];
    let mirrors = Command::new("apt-get").args(mirrors).read()?;
    let unfinished = system.with_extension("partial");
    if unfinished.exists() {
        fs::remove_dir_all(&unfinished)?;
    }
    fs::create_dir_all(&unfinished)?;
    debootstrap.args([
        "--variant=minbase",
        "--include=swiftlang,libc6-dev,libstdc++-14-dev,git,ca-certificates",
        "trixie",
    ]);
    // With no Debian mirror in apt's settings, debootstrap uses its own default.
    debootstrap.arg(&unfinished).args(mirrors.lines().next()).read()?;
    Ok(fs::rename(unfinished, system)?)
}
