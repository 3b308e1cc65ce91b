//! The client with its default transport, against sockets that misbehave on cue.

mod answers;
mod credentials;
mod downloads;
mod limits;
mod network;
mod paging;
mod raw;
mod redirects;
mod refusals;
mod retries;
mod server;
mod streams;
mod timeouts;
mod timers;
