//! The benchmarks. Each prints a Markdown table.

use std::process::Command;

use anyhow::Result;

use crate::{
    cluster::Postgres,
    js,
    npm::npm,
    process::Run,
    server::Server,
    toolchain,
    workspace::{self, release_build},
};

pub fn js() -> Result<()> {
    on_packed_package("start")?.env("CHROMIUM", toolchain::chromium()?).run()
}

pub fn rust() -> Result<()> {
    let programs = release_build()?;
    ["bench-sse", "bench-embedded"].iter().try_for_each(|name| Command::new(programs.join(name)).run())
}

pub fn server() -> Result<()> {
    let mut bench = on_packed_package("server")?;
    Postgres::start().and_then(|postgres| postgres.describe_to(&mut bench).run())
}

pub fn limits() -> Result<()> {
    on_packed_package("limits")?.run()
}

pub fn soak() -> Result<()> {
    on_packed_package("soak")?.run()
}

/// The server that the Kotlin and Swift benchmarks talk to.
pub fn mock_server() -> Result<Server> {
    Server::announced_by(toolchain::node("node")?.arg(workspace::root().join("bench/server.js")))
}

fn on_packed_package(script: &str) -> Result<Command> {
    js::dist()?;
    let mut bench = npm(["run", script, "--workspace", "bench"])?;
    bench.env("TARBALLS", workspace::dist()).env("TAVERN", release_build()?.join("tavern"));
    Ok(bench)
}
