mod chat;
mod doctor;
mod peer;
mod program;
mod scenario;
mod serve;
#[cfg(unix)]
mod terminal;
