//! Tools, and the pipeline that every call goes through.
//!
//! A session has one [`Toolbox`]. A call is prepared, authorised and executed in separate steps, so that the
//! loop can journal between them, and each step takes only what the one before it gave.

mod assembly;
mod catalog;
mod context;
mod definition;
mod hooks;
mod invocation;
mod masking;
mod options;
mod pipeline;
#[cfg(feature = "processes")]
pub(crate) mod process;
mod result;
mod schema;
pub(crate) mod text;
mod waiting;

pub(crate) use context::Surroundings;
pub use context::{ArtifactSink, NoticeListener, ToolContext, ToolNotice, TurnControl};
#[cfg(any(feature = "files", feature = "processes"))]
pub(crate) use definition::Handler;
#[cfg(feature = "mcp")]
pub(crate) use definition::LONGEST_NAME;
pub(crate) use definition::is_name_character;
pub use definition::{InterruptBehavior, SideEffect, Tool, ToolBehavior, ToolDefinition, ToolKind};
pub use hooks::{Hook, HookEvent, HookInput, HookOutput, Hooks};
pub use invocation::Invocation;
pub(crate) use invocation::Target;
pub(crate) use masking::Mask;
#[cfg(not(all(feature = "files", feature = "mcp", feature = "shell")))]
pub(crate) use options::not_built;
pub use options::{ToolSelection, ToolboxOptions, ToolboxServices};
pub use pipeline::Toolbox;
pub use result::{BoxError, ToolError, ToolErrorKind, ToolResult, ToolStatus};
#[cfg(feature = "mcp")]
pub(crate) use schema::Schema;
pub use tokio_util::sync::CancellationToken;
pub(crate) use waiting::{Cut, Patience};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engine/tools.md")]
struct Guide;
