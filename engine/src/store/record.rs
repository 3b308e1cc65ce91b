//! The rules of a stored session, which every adapter shares.

use serde::{Deserialize, Serialize};

use super::{Append, Lease, LeaseClaim, SessionPatch, SessionSummary};
use crate::{
    EngineError, ErrorCode, Result,
    id::{EventSequence, SessionId},
    journal::DurableEventEnvelope,
};

/// All that is stored of a session beside its events. An adapter loads it, calls a method and saves it, in
/// one transaction. A method that fails has changed nothing. Times are the store's, in Unix milliseconds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionRecord {
    pub summary: SessionSummary,
    /// The latest event that holds the whole state, or 0.
    pub base: EventSequence,
    pub lease: Option<Lease>,
    pub last_seen: u64,
    /// That of the latest lease, also after its release.
    pub fencing_token: u64,
}

pub fn not_found(id: &SessionId) -> EngineError {
    EngineError::new(ErrorCode::SessionNotFound, format!("There is no session {id}"))
}

pub fn already_exists(id: &SessionId) -> EngineError {
    EngineError::new(ErrorCode::SessionExists, format!("There is a session {id} already"))
}

impl SessionRecord {
    pub fn new(summary: SessionSummary, events: &[DurableEventEnvelope]) -> Result<Self> {
        let summary = SessionSummary { head: EventSequence::default(), ..summary };
        let mut record =
            Self { summary, base: EventSequence::default(), lease: None, last_seen: 0, fencing_token: 0 };
        record.advance(events).map(|()| record)
    }

    /// The position after which [`read`](super::SessionRepository::read) begins.
    pub fn read_after(&self, known: EventSequence) -> EventSequence {
        known.max(EventSequence(self.base.0.saturating_sub(1)))
    }

    /// `earlier` are the stored events with the append's command id. False if there is nothing to write.
    pub fn append(&mut self, append: &Append, earlier: &[DurableEventEnvelope]) -> Result<bool> {
        match &append.lease {
            None if self.fencing_token == 0 => {}
            lease => self.check_fence(lease.as_ref())?,
        }
        if !earlier.is_empty() {
            let is_same = earlier.iter().map(|it| &it.event).eq(append.events.iter().map(|it| &it.event));
            let conflict = || {
                EngineError::new(
                    ErrorCode::CommandConflict,
                    "This command id came before, with other content",
                )
            };
            return is_same.then_some(false).ok_or_else(conflict);
        }
        let (expected, head) = (append.expected_head, self.summary.head);
        if expected != head {
            let message = format!("Session {} is at event {}, not {}", self.summary.id, head.0, expected.0);
            return Err(EngineError::new(ErrorCode::HeadConflict, message));
        }
        self.advance(&append.events)?;
        self.summary.message_count = append.message_count;
        Ok(true)
    }

    pub fn update(&mut self, revision: u64, patch: SessionPatch, now: u64) -> Result<SessionSummary> {
        let summary = &mut self.summary;
        if revision != summary.revision {
            let message =
                format!("Session {} is at revision {}, not {revision}", summary.id, summary.revision);
            return Err(EngineError::new(ErrorCode::RevisionConflict, message));
        }
        summary.name = patch.name.or(summary.name.take());
        summary.pinned = patch.pinned.unwrap_or(summary.pinned);
        summary.archived = patch.archived.unwrap_or(summary.archived);
        (summary.revision, summary.updated_at) = (revision + 1, now.max(summary.updated_at));
        Ok(summary.clone())
    }

    pub fn acquire(&mut self, claim: LeaseClaim, now: u64) -> Result<Lease> {
        self.check_free(now)?;
        (self.fencing_token, self.last_seen) = (self.fencing_token + 1, now);
        Ok(self.lease.insert(Lease { claim, fencing_token: self.fencing_token }).clone())
    }

    pub fn renew(&mut self, lease: &Lease, now: u64) -> Result<()> {
        self.check_fence(Some(lease)).map(|()| self.last_seen = now)
    }

    pub fn release(&mut self, lease: &Lease) {
        self.lease.take_if(|held| held == lease);
    }

    /// Fails, naming the holder, while there is a lease that is not stale.
    pub fn check_free(&self, now: u64) -> Result<()> {
        let Some(Lease { claim, .. }) = &self.lease else { return Ok(()) };
        if now.saturating_sub(self.last_seen) >= claim.stale_ms {
            return Ok(());
        }
        let message = format!("Session {} is in use by {} of {}", self.summary.id, claim.owner, claim.host);
        Err(EngineError::new(ErrorCode::LeaseConflict, message))
    }

    /// Whether [`clean_up`](super::SessionRepository::clean_up) removes it.
    pub fn is_disused(&self, before: u64, now: u64) -> bool {
        self.summary.updated_at < before && !self.summary.pinned && self.check_free(now).is_ok()
    }

    fn check_fence(&self, lease: Option<&Lease>) -> Result<()> {
        if lease.is_some() && lease == self.lease.as_ref() {
            return Ok(());
        }
        Err(EngineError::new(
            ErrorCode::LeaseLost,
            format!("This writer does not hold session {}", self.summary.id),
        ))
    }

    fn advance(&mut self, events: &[DurableEventEnvelope]) -> Result<()> {
        let summary = &mut self.summary;
        let follows = |(event, sequence): (&DurableEventEnvelope, u64)| {
            event.sequence.0 == sequence && event.session_id == summary.id
        };
        if !events.iter().zip(summary.head.next().0..).all(follows) {
            return Err(EngineError::invalid_options(format!(
                "These events do not follow those of session {}",
                summary.id
            )));
        }
        for event in events {
            (summary.head, summary.updated_at) = (event.sequence, event.recorded_at.max(summary.updated_at));
            self.base = if event.is_base() { event.sequence } else { self.base };
        }
        Ok(())
    }
}
