//! The record of a session. Its messages, and all that recovery needs, are what its events add up to.

mod event;
mod state;
mod writer;

pub use event::{
    ContextChange, DurableEvent, DurableEventEnvelope, PendingInput, Priority, Reconciliation,
    SCHEMA_VERSION, TurnOutcome, TurnSettings,
};
pub use state::{CallStage, DurableSessionProjection, Measure, OpenCall, OpenTurn, SessionState};
pub use writer::{Durability, LeaseTiming};
pub(crate) use writer::{Entry, Journal};
