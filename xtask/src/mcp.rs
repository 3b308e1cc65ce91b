//! The engine's MCP client against the protocol's reference servers.

use std::fs;

use anyhow::{Context, Result};

use crate::{
    process::Run,
    toolchain::{self, Unavailable},
    workspace::cargo_on_native_crates,
};

const VERSION: &str = "2026.8.31";

pub fn test() -> Result<()> {
    let folder = toolchain::cache().join(format!("mcp-servers-{VERSION}"));
    let installed = folder.join("installed");
    if !installed.exists() {
        let mut npm = toolchain::node("npm")?;
        npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--prefix"])
            .arg(&folder);
        npm.args(
            ["everything", "filesystem"].map(|name| format!("@modelcontextprotocol/server-{name}@{VERSION}")),
        );
        npm.run().context(Unavailable("the reference MCP servers".into()))?;
        fs::write(installed, "")?;
    }
    let mut test = cargo_on_native_crates("test");
    test.args(["--test", "it", "--", "--ignored", "mcp_reference"]);
    let node = toolchain::node("node")?;
    test.envs(node.get_envs().filter_map(|(name, value)| Some((name, value?))));
    test.env("TAVERN_MCP_SERVERS", folder).run()
}
