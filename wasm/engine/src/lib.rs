//! The engine's wasm module. Its other exports are those of the port.

// wasm-bindgen's expansions are `unsafe` inside.
#![allow(unsafe_code)]
#![cfg(target_family = "wasm")]

use tavern_bridge::{Bridge, HostFetch};
use tavern_engine::Platform;
use tavern_engine_bridge::Engine;
use tavern_wasm_port::{BRIDGE, HostTimer, spawn};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Math)]
    fn random() -> f64;
}

thread_local! {
    static ENGINE: Engine = {
        let link = BRIDGE.with(Bridge::open_link);
        let platform = Platform::new(HostTimer(link.clone()), spawn, random().to_bits());
        Engine::new(link.clone(), platform.with_transport(HostFetch(link)))
    };
}

#[wasm_bindgen(js_name = openEngine)]
pub fn open_engine() -> u32 {
    ENGINE.with(Engine::link_id)
}

#[wasm_bindgen(js_name = callEngine)]
pub fn call_engine(method: &str, scope: u32, input: &str) -> String {
    BRIDGE.with(|bridge| ENGINE.with(|engine| engine.call(bridge, method, scope, input)))
}
