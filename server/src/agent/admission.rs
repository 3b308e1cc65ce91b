//! What one tenant may ask of one server at a time.

use std::{
    collections::HashMap,
    num::NonZeroU32,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter, clock::Clock};
use serde::Deserialize;
use tavern_engine::remote::{AgentError, AgentErrorCode};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

/// By then a quiet tenant has its whole allowance again, so it can be forgotten.
const WINDOW: Duration = Duration::from_secs(60);
const BUSY_WAIT_MS: u64 = 250;

/// Each server counts by itself, except for `active_sessions`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct TenantLimits {
    pub concurrent_commands: NonZeroU32,
    pub queued_commands: u32,
    /// Commands, new streams and model calls.
    pub requests_per_minute: NonZeroU32,
    /// Those that are running, or waiting for a worker.
    pub active_sessions: u64,
    /// Of events and of model calls.
    pub open_streams: u32,
}

impl Default for TenantLimits {
    fn default() -> Self {
        Self {
            concurrent_commands: NonZeroU32::new(8).expect("not zero"),
            queued_commands: 64,
            requests_per_minute: NonZeroU32::new(600).expect("not zero"),
            active_sessions: 100,
            open_streams: 2_000,
        }
    }
}

pub(super) struct Admission {
    pub limits: TenantLimits,
    tenants: Mutex<Tenants>,
}

struct Tenants {
    by_id: HashMap<String, (Arc<Tenant>, Instant)>,
    swept_at: Instant,
}

struct Tenant {
    rate: DefaultDirectRateLimiter,
    admitted: Arc<Semaphore>,
    running: Semaphore,
    streams: Arc<Semaphore>,
}

/// Dropping it makes room for another.
pub(super) struct Place {
    tenant: Arc<Tenant>,
    _permit: OwnedSemaphorePermit,
}

impl Admission {
    pub fn new(limits: TenantLimits) -> Self {
        Self { limits, tenants: Mutex::new(Tenants { by_id: HashMap::new(), swept_at: Instant::now() }) }
    }

    pub fn queue_command(&self, tenant_id: &str) -> Result<Place, AgentError> {
        self.admit(tenant_id, |tenant| &tenant.admitted, "This tenant has too many commands waiting")
    }

    pub fn open_stream(&self, tenant_id: &str) -> Result<Place, AgentError> {
        self.admit(tenant_id, |tenant| &tenant.streams, "This tenant has too many streams open")
    }

    fn admit(
        &self,
        tenant_id: &str,
        room: fn(&Tenant) -> &Arc<Semaphore>,
        crowded: &str,
    ) -> Result<Place, AgentError> {
        let tenant = self.tenant(tenant_id);
        let permit = room(&tenant).clone().try_acquire_owned().map_err(|_| busy(crowded))?;
        tenant.rate.check().map_err(|refusal| {
            let message =
                format!("This tenant is over {} requests a minute", self.limits.requests_per_minute);
            let wait = refusal.wait_time_from(tenant.rate.clock().now());
            AgentError {
                retry_after_ms: Some(wait.as_millis() as u64 + 1),
                ..AgentError::new(AgentErrorCode::RateLimited, message)
            }
        })?;
        Ok(Place { tenant, _permit: permit })
    }

    fn tenant(&self, id: &str) -> Arc<Tenant> {
        let (tenants, now) =
            (&mut *self.tenants.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        if now - tenants.swept_at > WINDOW {
            tenants.by_id.retain(|_, (tenant, seen)| Arc::strong_count(tenant) > 1 || now - *seen < WINDOW);
            tenants.swept_at = now;
        }
        let (tenant, seen) =
            tenants.by_id.entry(id.into()).or_insert_with(|| (Tenant::new(self.limits).into(), now));
        *seen = now;
        tenant.clone()
    }
}

impl Tenant {
    fn new(limits: TenantLimits) -> Self {
        let concurrent = limits.concurrent_commands.get() as usize;
        Self {
            rate: RateLimiter::direct(Quota::per_minute(limits.requests_per_minute)),
            admitted: Semaphore::new(concurrent + limits.queued_commands as usize).into(),
            running: Semaphore::new(concurrent),
            streams: Semaphore::new(limits.open_streams as usize).into(),
        }
    }
}

impl Place {
    /// Waits until the command may run.
    pub async fn turn(&self) -> SemaphorePermit<'_> {
        self.tenant.running.acquire().await.expect("it is never closed")
    }
}

pub(super) fn busy(message: &str) -> AgentError {
    AgentError { retry_after_ms: Some(BUSY_WAIT_MS), ..AgentError::new(AgentErrorCode::Overloaded, message) }
}
