//! The client's exports, beside those of the port.

use tavern_wasm_port::BRIDGE;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn operations() -> String {
    tavern_bridge::operation_table()
}

#[wasm_bindgen(js_name = resolvePath)]
pub fn resolve_path(base_url: &str, path: &str) -> String {
    tavern_kit::resolve_path(base_url, path)
}

#[wasm_bindgen]
pub fn start(command: String, input: String, file: Option<Vec<u8>>) -> u32 {
    BRIDGE.with(|bridge| bridge.start(command, input, file))
}
