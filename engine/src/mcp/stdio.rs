//! A server that is our child process.

use std::{
    collections::BTreeMap,
    path::Path,
    process::{ExitStatus, Stdio},
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{
    process::{ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

use crate::{
    platform::lock,
    tool::{
        Mask,
        process::{ProcessTree, drain},
        text::tail,
    },
};

const KEPT_STDERR: usize = 2_000;
/// How long it has to end by itself once its input is closed, and again once it is asked to.
const GRACE: Duration = Duration::from_secs(1);

pub(super) struct ServerProcess {
    tree: ProcessTree,
    stderr: Arc<Mutex<String>>,
    draining: JoinHandle<()>,
}

impl ServerProcess {
    pub fn spawn(
        program: &str,
        args: &[String],
        env: &BTreeMap<String, String>,
        cwd: Option<&Path>,
        mask: Mask,
    ) -> Result<(Self, (ChildStdout, ChildStdin)), String> {
        #[cfg(windows)]
        let mut command = Command::new(which::which(program).unwrap_or(program.into()));
        #[cfg(not(windows))]
        let mut command = Command::new(program);
        command.args(args).stdin(Stdio::piped());
        if let Some(cwd) = cwd {
            command.current_dir(cwd);
        }
        let mut tree = ProcessTree::spawn(command, env)
            .map_err(|cause| format!("could not be started: {program}: {cause}"))?;
        let (stdin, stdout, pipe) = tree.pipes();
        let stderr = Arc::new(Mutex::new(String::new()));
        let kept = stderr.clone();
        let keep = move |text: String| {
            let mut kept = lock(&kept);
            *kept = tail(&format!("{kept}{text}"), KEPT_STDERR).into();
        };
        let draining = tokio::spawn(async move { drain(pipe, &mask, keep).await });
        Ok((Self { tree, stderr, draining }, (stdout, stdin.ok_or("has no input")?)))
    }

    pub async fn exited(&mut self) -> Option<ExitStatus> {
        self.tree.wait().await.ok()
    }

    /// Ends the whole tree. Gives the sentences that say how it went.
    pub async fn end(mut self) -> String {
        let own_status = timeout(GRACE, self.exited()).await.ok().flatten();
        if own_status.is_none() {
            self.tree.terminate();
            if timeout(GRACE, self.exited()).await.is_err() {
                self.tree.kill();
                timeout(GRACE, self.exited()).await.ok();
            }
        }
        timeout(GRACE, &mut self.draining).await.ok();
        self.draining.abort();
        let status = own_status.map(|status| format!(". It ended with {status}")).unwrap_or_default();
        match lock(&self.stderr).trim() {
            "" => status,
            stderr => format!("{status}. Its stderr ends with:\n{stderr}"),
        }
    }
}
