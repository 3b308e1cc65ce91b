mod error;
#[cfg(feature = "files")]
pub mod files;
pub mod json_text;
pub mod portable;
pub mod sse;
pub mod transport;

pub use error::{Error, ErrorInfo, ErrorKind, Result};
