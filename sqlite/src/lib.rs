//! What the embedded server, the engine and the agent server need of a SQLite file: it is private to its user,
//! has a versioned format, and can be shared by processes that may die.

mod database;
mod presence;
mod private;

pub use database::{OpenError, Schema};
pub use presence::Presence;
pub use private::private_folder;
