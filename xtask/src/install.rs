//! The crates as a user gets them: from the last commit, through git, outside the checkout.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Result, ensure};

use crate::{
    process::Run,
    server::Server,
    workspace::{cargo, root, target},
};

pub fn test() -> Result<()> {
    let folder = env::temp_dir().join(format!("tavern-kit-install-{}", std::process::id()));
    fs::create_dir_all(folder.join("src"))?;
    let outcome = install_and_depend(&folder);
    fs::remove_dir_all(&folder)?;
    outcome
}

fn install_and_depend(folder: &Path) -> Result<()> {
    let repository = format!("file://{}", root().display());
    let cargo_outside = |arguments: &[&'static str]| {
        let mut cargo = cargo(arguments.iter().copied());
        cargo.current_dir(folder).env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo.arg("--target-dir").arg(target().join("outside"));
        cargo
    };

    let mut install = cargo_outside(&["install", "--locked", "--debug", "tavern-cli"]);
    install.args(["--git", &repository, "--root"]).arg(folder).run()?;
    let tavern = folder.join(format!("bin/tavern{}", env::consts::EXE_SUFFIX));
    let server = Server::for_test(&tavern)?;
    assert_replies(Command::new(&tavern).args(["chat", "-m", "Hello", "--server", &server.url]))?;

    let manifest = fs::read_to_string(root().join("examples/rust/Cargo.toml"))?;
    let manifest = manifest.replace(r#"path = "../../core""#, &format!("git = {repository:?}"));
    ensure!(manifest.contains(&repository), "the example no longer names the core by its path");
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(root().join("examples/rust/src/main.rs"), folder.join("src/main.rs"))?;
    assert_replies(cargo_outside(&["run"]).args(["--", &server.url]))
}

fn assert_replies(program: &mut Command) -> Result<()> {
    let reply = program.read()?;
    eprintln!("{reply}");
    ensure!(reply.starts_with("You said: "), "that is not the offline model's reply");
    Ok(())
}
