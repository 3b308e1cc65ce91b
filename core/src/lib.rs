mod error;
pub mod portable;
pub mod sse;
pub mod transport;

pub use error::{Error, ErrorInfo, ErrorKind, Result};
