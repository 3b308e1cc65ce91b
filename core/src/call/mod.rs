//! Calling an operation: its description, the untyped call that does the work, and the typed face on it.

mod invocation;
mod operation;
mod paging;
pub(crate) mod target;
mod typed;

pub use invocation::Invocation;
pub use operation::{About, Input, Operation, Resource, Returns};
pub use paging::Pager;
pub use typed::{Call, Download, Output};
