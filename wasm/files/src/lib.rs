//! The wasm module of `tavern-kit/files`. It is apart from the client's, so that only a page that reads cards
//! or chats downloads it. Records cross as JSON, and a failure is thrown as its message.

// wasm-bindgen's expansions are `unsafe` inside.
#![allow(unsafe_code)]
#![cfg(target_family = "wasm")]

mod card;
mod chat_log;

type Result<T> = std::result::Result<T, String>;

fn message(error: impl ToString) -> String {
    error.to_string()
}

fn to_json(record: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(record).map_err(message)
}
