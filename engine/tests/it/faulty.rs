//! A real backend whose writes can be held up, failed or lost.

use std::sync::Arc;

use tavern_engine::{
    id::{EventSequence, SessionId},
    journal::DurableEventEnvelope,
    store::*,
};

type Around<Given, Gives> = Box<dyn Fn(Given, Storage) -> Outcome<'static, Gives> + Send + Sync>;

pub struct Faulty {
    pub inner: Storage,
    pub append: Around<Append, EventSequence>,
    pub renew: Around<Lease, ()>,
}

impl Faulty {
    pub fn over(inner: impl Into<Storage>) -> Self {
        Self {
            inner: inner.into(),
            append: Box::new(|append, inner| Box::pin(async move { inner.events().append(append).await })),
            renew: Box::new(|lease, inner| Box::pin(async move { inner.events().renew(lease).await })),
        }
    }

    pub fn read_by(self, repository: impl SessionRepository) -> Option<Store> {
        Some(Storage::new(Arc::new(repository), Arc::new(self), None).unwrap().into())
    }
}

impl SessionEventStore for Faulty {
    fn backend(&self) -> String {
        self.inner.events().backend()
    }

    fn create(&self, summary: SessionSummary, events: Vec<DurableEventEnvelope>) -> Outcome<'_, ()> {
        self.inner.events().create(summary, events)
    }

    fn append(&self, append: Append) -> Outcome<'_, EventSequence> {
        (self.append)(append, self.inner.clone())
    }

    fn update(&self, id: SessionId, revision: u64, patch: SessionPatch) -> Outcome<'_, SessionSummary> {
        self.inner.events().update(id, revision, patch)
    }

    fn acquire(&self, claim: LeaseClaim) -> Outcome<'_, Lease> {
        self.inner.events().acquire(claim)
    }

    fn renew(&self, lease: Lease) -> Outcome<'_, ()> {
        (self.renew)(lease, self.inner.clone())
    }

    fn release(&self, lease: Lease) -> Outcome<'_, ()> {
        self.inner.events().release(lease)
    }
}
