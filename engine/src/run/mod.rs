//! Turns that outlive the request which began them: replay from a cursor, cancel, approve.

#[cfg(feature = "conversation")]
mod handle;
mod item;
#[cfg(feature = "conversation")]
mod service;

#[cfg(feature = "conversation")]
pub use handle::{PendingApproval, Run, RunEvents};
pub use item::{PublicError, RunItem, RunItemKind};
#[cfg(feature = "conversation")]
pub use service::{
    ConversationRunService, ErrorProjection, ReplayOptions, ResultProjection, RunAddress, RunRequest,
};
