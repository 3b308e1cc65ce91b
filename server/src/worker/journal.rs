//! A session's journal, leased for as long as its route is claimed. So what the worker reads of the session stays
//! true between turns, and cutting it off leaves its turn open for the next worker.

use std::{future::ready, sync::Arc, time::Duration};

use tavern_engine::{
    EngineError, ErrorCode, Platform, Result,
    id::{EventSequence, ExecutionLeaseId, SessionId},
    journal::DurableEventEnvelope,
    store::{Append, Lease, LeaseClaim, Outcome, SessionEventStore, SessionPatch, SessionSummary, Storage},
};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::reporter::persistently;
use crate::runtime::Claimant;

/// The worker before may be about to let go.
const CONFLICT_WAIT: Duration = Duration::from_millis(25);

#[derive(Clone)]
pub(super) struct HeldJournal {
    storage: Storage,
    lease: Lease,
    cut_off: CancellationToken,
}

impl HeldJournal {
    /// Waits for as long as another has it, and creates it for a session's first turn.
    pub async fn take(storage: &Storage, id: &SessionId, claimant: &Claimant) -> Result<Self> {
        let (platform, events) = (Platform::shared()?, storage.events());
        let (host, stale_ms) = (claimant.worker_id.to_string(), claimant.lease_ms);
        let claim = LeaseClaim {
            session_id: id.clone(),
            owner: ExecutionLeaseId::generate(&platform),
            host,
            stale_ms,
        };
        loop {
            match persistently(stale_ms, || events.acquire(claim.clone())).await {
                Ok(lease) => {
                    return Ok(Self { storage: storage.clone(), lease, cut_off: CancellationToken::new() });
                }
                Err(error) if error.code == ErrorCode::LeaseConflict => sleep(CONFLICT_WAIT).await,
                Err(error) if error.code == ErrorCode::SessionNotFound => {
                    let created =
                        events.create(SessionSummary::new(id.clone(), platform.now_ms()), Vec::new()).await;
                    created.or_else(|error| {
                        if error.code == ErrorCode::SessionExists { Ok(()) } else { Err(error) }
                    })?;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// For the session, whose turns all get the one lease.
    pub fn storage(&self) -> Storage {
        self.storage.clone().writing_through(Arc::new(self.clone()))
    }

    pub async fn keep(&self) -> Result<()> {
        persistently(self.lease.claim.stale_ms, || self.storage.events().renew(self.lease.clone())).await
    }

    /// From now on, nothing is written.
    pub fn cut_off(&self) {
        self.cut_off.cancel();
    }

    /// A lease that cannot be released goes stale by itself.
    pub async fn let_go(&self) {
        let _ = self.storage.events().release(self.lease.clone()).await;
    }
}

impl SessionEventStore for HeldJournal {
    fn backend(&self) -> String {
        self.storage.events().backend()
    }

    fn create(&self, summary: SessionSummary, events: Vec<DurableEventEnvelope>) -> Outcome<'_, ()> {
        self.storage.events().create(summary, events)
    }

    /// If an attempt that seemed to fail had landed, the session finds that out by reading back.
    fn append(&self, append: Append) -> Outcome<'_, EventSequence> {
        Box::pin(async move {
            let appending =
                persistently(self.lease.claim.stale_ms, || self.storage.events().append(append.clone()));
            let cut_off =
                || Err(EngineError::new(ErrorCode::LeaseLost, "The worker has let go of the session"));
            self.cut_off.run_until_cancelled(appending).await.unwrap_or_else(cut_off)
        })
    }

    fn update(&self, id: SessionId, revision: u64, patch: SessionPatch) -> Outcome<'_, SessionSummary> {
        self.storage.events().update(id, revision, patch)
    }

    fn acquire(&self, _: LeaseClaim) -> Outcome<'_, Lease> {
        Box::pin(ready(Ok(self.lease.clone())))
    }

    fn renew(&self, _: Lease) -> Outcome<'_, ()> {
        Box::pin(ready(Ok(())))
    }

    fn release(&self, _: Lease) -> Outcome<'_, ()> {
        Box::pin(ready(Ok(())))
    }
}
