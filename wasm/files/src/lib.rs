//! The wasm module of `tavern-kit/files`. It is apart from the client's, so that only a page that reads cards
//! or chats downloads it. Records cross as JSON, and a failure is thrown as its message.

// wasm-bindgen's expansions are `unsafe` inside.
#![allow(unsafe_code)]
#![cfg(target_family = "wasm")]

mod card;
mod chat_log;

type Result<T> = std::result::Result<T, String>;

/// Grows the memory once for the records that so much JSON becomes. Left alone, the allocator grows it 64 KiB at
/// a time, and V8 collects garbage at many of those steps. Pages that are never touched cost nothing.
fn make_room_for(json_bytes: usize) {
    let mut room = Vec::<u8>::new();
    if room.try_reserve_exact(json_bytes.saturating_mul(6)).is_ok() {
        std::hint::black_box(&room);
    }
}

fn message(error: impl ToString) -> String {
    error.to_string()
}

fn to_json(record: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(record).map_err(message)
}
