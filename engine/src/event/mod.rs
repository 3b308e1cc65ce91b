//! What a session tells its subscribers.

mod hub;
mod kinds;
mod queue;

pub use hub::{Emitter, Events};
pub use kinds::{
    AgentEvent, BlockKind, CompactionTrigger, CompletionReason, EventSource, PermissionDecision,
    SessionStreamEvent,
};
