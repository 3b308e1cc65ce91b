//! A `tavern serve` that lasts as long as its handle.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result};

pub struct Server {
    pub url: String,
    process: Child,
}

impl Server {
    /// With the offline model and nothing on disk, whatever the user's settings.
    pub fn for_test(tavern: &Path) -> Result<Self> {
        let mut serve = Command::new(tavern);
        serve.args(["serve", "--memory"]).env("TAVERN_MODEL", "offline");
        Self::start(serve.env_remove("TAVERN_MODEL_URL"))
    }

    /// With the user's model and chats.
    pub fn for_user(tavern: &Path) -> Result<Self> {
        Self::start(Command::new(tavern).arg("serve"))
    }

    fn start(serve: &mut Command) -> Result<Self> {
        serve.args(["--port", "0", "--exit-with-stdin"]).env_remove("TAVERN_KEY");
        Self::announced_by(serve)
    }

    /// Any program whose first line is its URL, and which ends with its standard input.
    pub fn announced_by(serve: &mut Command) -> Result<Self> {
        let mut process = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let stdout = process.stdout.take().context("stdout is piped")?;
        let url = BufReader::new(stdout).lines().next().context("the server did not start")??;
        Ok(Self { url, process })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        let _ = self.process.wait();
    }
}
