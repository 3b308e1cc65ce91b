//! The bridge in a wasm module, driven by JavaScript's calls into it.

// wasm-bindgen's expansions are `unsafe` inside.
#![allow(unsafe_code)]
#![cfg(target_family = "wasm")]

mod executor;

use std::time::Duration;

use tavern_bridge::{Bridge, HostFetch, Link, Message, Platform};
use tavern_kit::{ClientBuilder, Result, Timer, portable::BoxFuture};
use wasm_bindgen::prelude::*;

pub use self::executor::spawn;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Date)]
    fn now() -> f64;

    /// Is lent bytes that lie in the module's memory, so that reading them is the only copy.
    #[wasm_bindgen(typescript_type = "{ read(bytes: Uint8Array): void }")]
    pub type Reader;

    #[wasm_bindgen(method)]
    fn read(this: &Reader, bytes: &[u8]);
}

thread_local! {
    pub static BRIDGE: Bridge = Bridge::new(Wasm);
}

struct Wasm;

impl Platform for Wasm {
    fn spawn(&self, task: BoxFuture<'static, ()>) {
        spawn(task);
    }

    /// Tasks run only inside `take`.
    fn wake(&self) {}

    fn equip(&self, client: ClientBuilder, _: &str, link: &Link) -> Result<ClientBuilder> {
        Ok(client.transport(HostFetch(link.clone())).timer(HostTimer(link.clone())))
    }
}

pub struct HostTimer(pub Link);

impl Timer for HostTimer {
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        let mut ring = self.0.ask("sleep", (duration.as_millis() as u64).to_string().as_bytes());
        Box::pin(async move { drop(ring.next().await) })
    }

    fn now(&self) -> Duration {
        Duration::from_millis(now() as u64)
    }
}

#[wasm_bindgen]
pub fn send(mailbox: u32, json: String) {
    BRIDGE.with(|bridge| bridge.send(mailbox, Message::Json(json.into())));
}

#[wasm_bindgen(js_name = sendBytes)]
pub fn send_bytes(mailbox: u32, bytes: Vec<u8>) {
    BRIDGE.with(|bridge| bridge.send(mailbox, Message::Bytes(bytes.into())));
}

#[wasm_bindgen]
pub fn cancel(call: u32) {
    BRIDGE.with(|bridge| bridge.cancel(call));
}

/// Lets the tasks run, and shows `reader` the messages that they have posted, if any.
#[wasm_bindgen]
pub fn take(reader: &Reader) {
    executor::run_until_stalled();
    BRIDGE.with(Bridge::take).into_iter().for_each(|json| reader.read(&json));
}

#[wasm_bindgen(js_name = takeBytes)]
pub fn take_bytes(reader: &Reader) {
    reader.read(&BRIDGE.with(Bridge::take_bytes));
}
