//! A session's events, as the state of a screen and as lines of a log.

mod history;
mod narrator;
mod patch;
mod reducer;
mod state;

pub use history::view_state_from_history;
pub use narrator::{Narrator, Verbosity};
pub use patch::ViewPatch;
pub use reducer::{Delivery, TextDelivery, ThinkingDelivery, ViewReducer};
pub use state::{
    ActiveTool, ToolCallPart, ToolCallStatus, ViewError, ViewMessage, ViewPart, ViewState, ViewStatus,
    ViewUsage,
};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engine/view.md")]
struct Guide;
