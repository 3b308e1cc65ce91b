//! `tavern worker`: runs the agent sessions that servers on the same database have been given.

use std::io::{self, Write};

use anyhow::{Result, ensure};

use crate::{hosting, local, stop};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    hosting: hosting::Arguments,
    /// Stop when standard input closes, so that a test that dies leaves no worker behind
    #[arg(long, help_heading = "For tests")]
    exit_with_stdin: bool,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    ensure!(
        arguments.hosting.database_url.is_some(),
        "A worker needs --database-url, or TAVERN_DATABASE_URL"
    );
    let store = arguments.hosting.store(None).await?;
    let worker = arguments.hosting.config()?.worker(store, local::model(None)?).await?;
    writeln!(io::stdout(), "Waiting for work. Ctrl-C lets running turns finish, and then stops.")?;
    worker.run(stop::requested(arguments.exit_with_stdin)).await;
    Ok(())
}
