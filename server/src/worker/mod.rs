//! Runs hosted sessions. Any number of workers can share a store, and any of them can die.

mod approvals;
mod journal;
mod reporter;
mod tenure;

use std::{pin::pin, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use tavern_engine::{
    EngineError, Platform, Result,
    id::{SessionId, WorkerId},
    session::SessionOptions,
    store::Outcome,
};
use tokio::{
    task::JoinSet,
    time::{interval, sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::runtime::{Claimant, RuntimeStore, Topic};

/// How long a command's id is remembered.
const RECEIPT_LIFE_MS: u64 = 24 * 3_600_000;
const TIDYING_INTERVAL: Duration = Duration::from_secs(600);

/// A session that a worker is about to open.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HostedSession {
    pub tenant_id: String,
    pub session_id: SessionId,
    /// The alias that it was created with.
    pub model: Option<String>,
}

/// Gives a session's model, tools and rules, each time that it has work. The worker supplies its storage, and
/// puts its questions to the remote client unless it has an `ask_user`. Any async closure is one.
pub trait SessionRunner: Send + Sync + 'static {
    fn options(&self, session: HostedSession) -> Outcome<'_, SessionOptions>;
}

impl<Run, Work> SessionRunner for Run
where
    Run: Fn(HostedSession) -> Work + Send + Sync + 'static,
    Work: Future<Output = Result<SessionOptions>> + Send + 'static,
{
    fn options(&self, session: HostedSession) -> Outcome<'_, SessionOptions> {
        Box::pin(self(session))
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct WorkerOptions {
    pub worker_id: Option<WorkerId>,
    /// Sessions at once: 64 by default.
    pub capacity: u32,
    /// How long its sessions wait if it falls silent: 15 seconds by default. It renews them three times as often.
    pub lease_ms: u64,
    /// Between looks for sessions whose worker has died: 250 by default. New work wakes it at once.
    pub poll_ms: u64,
    /// Until an unanswered approval is denied: 5 minutes by default.
    pub approval_timeout_ms: u64,
    /// How long a shutdown lets turns finish before it hands them off: 20 seconds by default.
    pub drain_ms: u64,
}

impl Default for WorkerOptions {
    fn default() -> Self {
        Self {
            worker_id: None,
            capacity: 64,
            lease_ms: 15_000,
            poll_ms: 250,
            approval_timeout_ms: 300_000,
            drain_ms: 20_000,
        }
    }
}

pub struct AgentWorker {
    store: RuntimeStore,
    runner: Box<dyn SessionRunner>,
    claimant: Claimant,
    options: WorkerOptions,
    hand_off: CancellationToken,
}

impl AgentWorker {
    pub fn new(store: RuntimeStore, runner: impl SessionRunner, options: WorkerOptions) -> Result<Self> {
        if options.capacity == 0 || options.poll_ms == 0 || options.lease_ms < 100 {
            return Err(EngineError::invalid_options(
                "`capacity` and `pollMs` must be at least 1, and `leaseMs` at least 100",
            ));
        }
        let worker_id = options.worker_id.clone().unwrap_or(WorkerId::generate(&Platform::shared()?));
        let claimant = Claimant { worker_id, lease_ms: options.lease_ms };
        Ok(Self { store, runner: Box::new(runner), claimant, options, hand_off: CancellationToken::new() })
    }

    /// Works on the current Tokio runtime until `shutdown` resolves, and then drains.
    pub async fn run(self, shutdown: impl Future<Output = ()>) {
        let (worker, mut tenures) = (Arc::new(self), JoinSet::new());
        let mut work = worker.store.backend.signals().subscribe(Topic::Work);
        let (mut shutdown, mut tidying) = (pin!(shutdown), interval(TIDYING_INTERVAL));
        loop {
            while tenures.try_join_next().is_some() {}
            let room = worker.options.capacity - tenures.len() as u32;
            if room > 0 {
                let claimed = worker.store.backend.claim(worker.claimant.clone(), room).await;
                for route in claimed
                    .inspect_err(|error| tracing::warn!(%error, "no session could be claimed"))
                    .unwrap_or_default()
                {
                    tenures.spawn(tenure::serve(worker.clone(), route));
                }
            }
            let is_full = tenures.len() == worker.options.capacity as usize;
            tokio::select! {
                () = &mut shutdown => break,
                () = work.raised() => {}
                () = sleep(Duration::from_millis(worker.options.poll_ms)) => {}
                _ = tenures.join_next(), if is_full => {}
                // What is not forgotten now is the next time.
                _ = tidying.tick() => drop(worker.store.backend.forget_receipts(RECEIPT_LIFE_MS).await),
            }
        }
        let _ = timeout(Duration::from_millis(worker.options.drain_ms), async {
            while tenures.join_next().await.is_some() {}
        })
        .await;
        worker.hand_off.cancel();
        while tenures.join_next().await.is_some() {}
    }
}
