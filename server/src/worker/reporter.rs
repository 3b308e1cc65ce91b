//! A worker's writes to a route that it has claimed. Each checks the claim, and outlasts a short outage.

use std::time::Duration;

use tavern_engine::{ErrorCode, Result, id::SessionId, store::not_found};
use tavern_kit::Backoff;
use tokio::time::{Instant, sleep};

use crate::runtime::{Route, RuntimeStore};

pub(super) struct Reporter {
    pub store: RuntimeStore,
    pub session_id: SessionId,
    pub fencing_token: u64,
    pub lease_ms: u64,
    pub reports: u64,
}

impl Reporter {
    /// Applies `report` exactly once, even if it has to be sent again, and gives the route as it then is.
    pub async fn report(
        &mut self,
        report: impl FnOnce(&mut Route, u64) + Clone + Send + Sync + 'static,
    ) -> Result<Route> {
        self.reports += 1;
        let number = self.reports;
        self.fenced(move |route, now| {
            if route
                .claim
                .as_mut()
                .is_some_and(|claim| std::mem::replace(&mut claim.reports, number) < number)
            {
                report(route, now);
            }
        })
        .await
    }

    pub async fn renew(&self) -> Result<Route> {
        let lease_ms = self.lease_ms;
        self.fenced(move |route, now| route.claimable_at = Some(now + lease_ms)).await
    }

    pub async fn read(&self) -> Result<Route> {
        let route = persistently(self.lease_ms, || self.store.backend.route(self.session_id.clone())).await?;
        let mut route = route.ok_or_else(|| not_found(&self.session_id))?;
        route.claim_with(self.fencing_token)?;
        Ok(route)
    }

    async fn fenced(
        &self,
        change: impl FnOnce(&mut Route, u64) + Clone + Send + Sync + 'static,
    ) -> Result<Route> {
        let attempt = || {
            let (change, id, fencing_token) = (change.clone(), self.session_id.clone(), self.fencing_token);
            self.store.transact(&self.session_id, None, move |transaction| {
                let route = transaction.route.as_mut().ok_or_else(|| not_found(&id))?;
                route.claim_with(fencing_token)?;
                change(route, transaction.now);
                Ok(route.clone())
            })
        };
        persistently(self.lease_ms, attempt).await?
    }
}

/// Tries again while the store fails, for as long as a lease lasts.
pub(super) async fn persistently<T, Work: Future<Output = Result<T>>>(
    lease_ms: u64,
    attempt: impl Fn() -> Work,
) -> Result<T> {
    let deadline = Instant::now() + Duration::from_millis(lease_ms);
    let mut backoff = Backoff::new(50, 1_000, std::time::UNIX_EPOCH.elapsed().unwrap_or_default());
    loop {
        match attempt().await {
            Err(error) if error.code == ErrorCode::StoreFailed && Instant::now() < deadline => {
                sleep(backoff.next_wait()).await
            }
            outcome => return outcome,
        }
    }
}
