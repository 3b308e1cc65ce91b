//! One server's life: connecting on first use, and again when the connection is lost.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tavern_kit::{Backoff, Runtime, Timer, transport::Transport};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{
    McpServer, McpTransport,
    connection::{Connection, Endpoint, Link},
    http::HttpClient,
    remote_tool::Listing,
};
use crate::tool::{Mask, is_name_character};

/// So that `mcp__<server>__` is never what a long tool name loses, and rules can rely on it.
const LONGEST_NAME: usize = 32;

pub(super) struct Server {
    pub name: String,
    pub options: McpServer,
    pub secrets: Vec<String>,
    pub runtime: Runtime,
    endpoint: Endpoint,
    closing: CancellationToken,
    state: watch::Sender<State>,
}

#[derive(Clone)]
pub(super) struct Ready {
    pub connection: Connection,
    pub listing: Arc<Listing>,
}

#[derive(Clone)]
enum State {
    Unused,
    Connecting,
    Ready(Ready),
    /// The next use tries again.
    Failed(String),
    /// Lost, with reconnecting turned off.
    Abandoned(String),
}

impl Server {
    pub fn new(
        name: &str,
        mut options: McpServer,
        http: Option<Arc<dyn Transport>>,
        runtime: Runtime,
        closing: CancellationToken,
    ) -> Result<Arc<Self>, String> {
        if name.len() > LONGEST_NAME
            || !name.chars().all(is_name_character)
            || name.split('_').any(str::is_empty)
        {
            return Err(
                "its name must be 1 to 32 letters, digits and `-`, with `_` only singly between them".into(),
            );
        }
        let secrets = options.transport.resolve()?;
        let endpoint = match options.transport.clone() {
            McpTransport::Stdio { command, args, env, cwd } => Endpoint::Stdio { command, args, env, cwd },
            McpTransport::Http { url, headers } => Endpoint::Http(HttpClient::new(url, &headers, http)?),
        };
        let state = watch::Sender::new(State::Unused);
        Ok(Arc::new(Self { name: name.into(), options, secrets, runtime, endpoint, closing, state }))
    }

    /// Concurrent callers share one attempt.
    pub async fn ready(self: &Arc<Self>) -> Result<Ready, String> {
        let mut states = self.state.subscribe();
        let is_ours = self.state.send_if_modified(|state| {
            let is_due = matches!(state, State::Unused | State::Failed(_)) && !self.closing.is_cancelled();
            if is_due {
                *state = State::Connecting;
            }
            is_due
        });
        if is_ours {
            self.runtime.handle().spawn(self.clone().supervise());
        }
        let is_settled = |state: &State| match state {
            State::Ready(ready) => !ready.connection.is_lost(),
            State::Connecting => false,
            State::Unused | State::Failed(_) | State::Abandoned(_) => true,
        };
        match states.wait_for(is_settled).await.as_deref() {
            Ok(State::Ready(ready)) if !self.closing.is_cancelled() => Ok(ready.clone()),
            Ok(State::Failed(cause) | State::Abandoned(cause)) if !self.closing.is_cancelled() => {
                Err(cause.clone())
            }
            _ => Err(self.failure("has been closed")),
        }
    }

    /// Its tools, if it is connected now.
    pub fn listing(&self) -> Option<Arc<Listing>> {
        if let State::Ready(ready) = &*self.state.borrow() { Some(ready.listing.clone()) } else { None }
    }

    pub async fn closed(&self) {
        self.state
            .subscribe()
            .wait_for(|state| !matches!(state, State::Connecting | State::Ready(_)))
            .await
            .ok();
    }

    pub fn failure(&self, what: &str) -> String {
        self.mask().text(format!("The MCP server {} {what}", self.name))
    }

    pub fn mask(&self) -> Mask {
        Mask::new(self.secrets.iter().cloned())
    }

    async fn supervise(self: Arc<Self>) {
        let policy = self.options.reconnect;
        let fresh =
            || (0, Backoff::new(policy.initial_backoff_ms, policy.max_backoff_ms, self.runtime.now()));
        let mut retries = None;
        let last = loop {
            let (served, cause) = self.serve().await;
            let cause = self.failure(&cause);
            tracing::info!(server = self.name, "an MCP connection ended");
            // A server that connects and dies at once must not be restarted for ever.
            match served {
                Some(time) if time > Duration::from_millis(policy.max_backoff_ms.into()) => {
                    retries = Some(fresh())
                }
                Some(_) => retries = retries.or_else(|| Some(fresh())),
                None => {}
            }
            let Some((attempts, backoff)) = &mut retries else { break State::Failed(cause) };
            if !policy.enabled {
                break State::Abandoned(cause);
            }
            *attempts += 1;
            self.state.send_replace(State::Connecting);
            let pause = self.closing.run_until_cancelled(self.runtime.sleep(backoff.next_wait()));
            if *attempts > policy.max_attempts || pause.await.is_none() {
                break State::Failed(cause);
            }
        };
        self.state.send_replace(last);
    }

    /// One connection, from start to end. Gives how long it served, if it did, and why it ended.
    async fn serve(self: &Arc<Self>) -> (Option<Duration>, String) {
        let mut link = Link::default();
        let mut since = None;
        let serving = async {
            let (connection, tools) = link.open(&self.endpoint, self.options.timeouts, self.mask()).await?;
            since = Some(Instant::now());
            self.state
                .send_replace(State::Ready(Ready { connection, listing: Listing::new(self, tools).into() }));
            link.lost().await;
            Ok("was disconnected".into())
        };
        let ended = self.closing.run_until_cancelled(serving).await.unwrap_or(Ok("has been closed".into()));
        let (Ok(cause) | Err(cause)) = ended;
        (since.map(|since| since.elapsed()), link.close(cause).await)
    }
}
