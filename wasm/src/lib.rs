//! The wasm module of the client and the helpers.

// wasm-bindgen's expansions are `unsafe` inside.
#![allow(unsafe_code)]
#![cfg(target_family = "wasm")]

mod client;
mod helpers;
