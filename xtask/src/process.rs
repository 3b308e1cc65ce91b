//! Running programs so that a failure names the command.

use std::{
    process::{Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};

pub trait Run {
    /// Runs to the end, with its output shown.
    fn run(&mut self) -> Result<()>;
    /// As `run`, but ends the program once `limit` has passed.
    fn run_within(&mut self, limit: Duration) -> Result<()>;
    /// Runs to the end and gives its standard output, trimmed.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        eprintln!("$ {}", line(self));
        let status = self.status().with_context(|| cannot_start(self))?;
        succeeded(self, status)
    }

    fn run_within(&mut self, limit: Duration) -> Result<()> {
        eprintln!("$ {}", line(self));
        let deadline = Instant::now() + limit;
        let mut child = self.spawn().with_context(|| cannot_start(self))?;
        while Instant::now() < deadline {
            if let Some(status) = child.try_wait()? {
                return succeeded(self, status);
            }
            thread::sleep(Duration::from_millis(100));
        }
        child.kill()?;
        child.wait()?;
        bail!("`{}` did not finish in {} s", line(self), limit.as_secs())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output().with_context(|| cannot_start(self))?;
        succeeded(self, output.status)?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

fn succeeded(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "`{}` ended with {status}", line(command));
    Ok(())
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", line(command))
}

fn line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
