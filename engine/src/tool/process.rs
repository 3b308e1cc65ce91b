//! Child processes, which get no credential and leave nothing behind.

use std::{collections::BTreeMap, env, io, process::ExitStatus, process::Stdio};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::{ChildStderr, ChildStdin, ChildStdout, Command},
};

use super::Mask;

/// What programs need to find their way. The second line is for Windows.
const INHERITED: &str = "HOME LANG LC_ALL LC_CTYPE LOGNAME PATH SHELL TERM TMPDIR TZ USER \
    APPDATA COMSPEC LOCALAPPDATA PATHEXT PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE";

/// A child and whatever it starts: a process group, or on Windows a job. Dropping it kills them all.
pub(crate) struct ProcessTree {
    child: Box<dyn ChildWrapper>,
    is_killed: bool,
}

impl ProcessTree {
    /// Must be called on a Tokio runtime. Its stdout and stderr are pipes.
    pub fn spawn(mut command: Command, variables: &BTreeMap<String, String>) -> io::Result<Self> {
        let inherited = INHERITED.split_whitespace().filter_map(|name| Some((name, env::var_os(name)?)));
        command.env_clear().envs(inherited).envs(variables).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        // A session of its own also keeps it from prompting on the host's terminal.
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        Ok(Self { child: command.spawn()?, is_killed: false })
    }

    pub fn pipes(&mut self) -> (Option<ChildStdin>, ChildStdout, ChildStderr) {
        let (stdout, stderr) = (self.child.stdout().take(), self.child.stderr().take());
        let (stdout, stderr) = stdout.zip(stderr).expect("the pipes are made by `spawn`, and taken once");
        (self.child.stdin().take(), stdout, stderr)
    }

    /// Waits for the child itself, then kills what it left running.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.inner_mut().wait().await;
        self.kill();
        status
    }

    /// Asks the processes to end, where the system has a way to.
    #[cfg(feature = "mcp")]
    pub fn terminate(&self) {
        #[cfg(unix)]
        if !self.is_killed {
            const SIGTERM: i32 = 15;
            self.child.signal(SIGTERM).ok();
        }
    }

    /// Only once, since the system may give the group's number to another.
    pub fn kill(&mut self) {
        if !std::mem::replace(&mut self.is_killed, true) {
            self.child.start_kill().ok();
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Reads a pipe to its end, and gives its text as it comes, masked. Only the start of a character or of a
/// credential is held back for the next read.
pub(crate) async fn drain(mut pipe: impl AsyncRead + Unpin, mask: &Mask, hear: impl Fn(String)) {
    let (mut bytes, mut text) = (Vec::with_capacity(64 << 10), String::new());
    loop {
        let is_last = !matches!(pipe.read_buf(&mut bytes).await, Ok(1..));
        let unfinished =
            bytes.utf8_chunks().last().filter(|_| !is_last).map_or(0, |last| last.invalid().len());
        let whole = bytes.len() - unfinished;
        text = mask.text(text + &String::from_utf8_lossy(&bytes[..whole]));
        bytes.drain(..whole);
        let held = text.split_off(text.len() - if is_last { 0 } else { mask.unfinished(&text) });
        if !text.is_empty() {
            hear(text);
        }
        if is_last {
            return;
        }
        text = held;
    }
}
