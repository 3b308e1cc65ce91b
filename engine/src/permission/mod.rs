//! Capabilities decide which tools a session can have. Rules, the mode and people decide each call.

mod adjudicator;
mod approval;
mod capabilities;
mod command_line;
mod gate;
pub(crate) mod location;
mod policy;
mod rule;
#[cfg(feature = "shell")]
mod shell_syntax;

pub use adjudicator::Adjudicator;
pub use approval::{Approval, Approver};
pub use capabilities::Capabilities;
pub(crate) use command_line::CommandLine;
pub(crate) use gate::Gate;
pub use gate::{Approved, Authorization, Decision, DecisionSource, PermissionRequest};
pub(crate) use policy::Policy;
pub use policy::{PermissionMode, PermissionOptions, PermissionRules};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engine/permissions.md")]
struct Guide;
