//! The chat store, the watch and the job wait, against the embedded backend.

mod bad_network;
mod history;
mod jobs;
mod proxy;
mod recovery;
mod replies;
mod scenario;
mod screen;
mod stage;
mod watch;
