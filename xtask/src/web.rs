//! The chat page in examples/web.

use anyhow::Result;

use crate::{js, npm::npm, process::Run, server::Server, workspace};

/// Serves the page, and a server for it, until Ctrl-C.
pub fn run() -> Result<()> {
    js::build_portable()?;
    let server = Server::for_user(&workspace::tavern()?)?;
    npm(["run", "dev", "--workspace", "examples/web"])?.env("VITE_TAVERN_URL", &server.url).run()
}

pub fn test() -> Result<()> {
    js::build_portable()?;
    js::with_peers(npm(["test", "--workspace", "examples/web"])?)?.run()
}
