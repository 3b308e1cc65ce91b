#[cfg(feature = "files")]
mod cards;
#[cfg(feature = "files")]
mod chat_logs;
