//! Sessions on an agent server: the protocol, and its client.

mod client;
mod command;
mod error;
mod follower;
mod session;
mod stream;

pub use client::AgentClient;
pub use command::{Action, AgentCommand, AgentCommandResult, ApprovalScope, PROTOCOL_VERSION};
pub use error::{AgentError, AgentErrorCode};
pub use follower::{Connect, Follower, Sequenced};
pub use session::{ApprovalRequest, InputReceipt, RemoteSession, RouteState, SessionList, SessionSnapshot};
pub use stream::{AgentServerEvent, RemoteEvents, ServerEventBody};
