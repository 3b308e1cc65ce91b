//! The wasm module of the npm package: the bridge, driven by JavaScript's calls into it.

// wasm-bindgen's expansions are `unsafe` inside.
#![allow(unsafe_code)]
#![cfg(target_family = "wasm")]

mod client;
mod executor;
mod helpers;
