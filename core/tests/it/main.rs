#[cfg(feature = "files")]
mod cards;
#[cfg(feature = "files")]
mod chat_logs;
#[cfg(feature = "reqwest")]
mod client;
mod codec;
mod sse;
