//! The Node addon of the npm package: the bridge, with its tasks and sockets on the core's I/O thread.

// napi's expansions are `unsafe` inside.
#![allow(unsafe_code)]

mod embedded;
mod platform;

use napi::{
    Either, Result,
    bindgen_prelude::{BufferSlice, Env, Function, Uint8ArraySlice, Utf16String},
};
use napi_derive::napi;
use tavern_bridge::Message;
use tavern_engine_bridge::Engine;

use self::platform::Node;

/// Memory is made on one thread and freed on another, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[napi]
pub fn version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}

#[napi]
pub struct Bridge {
    calls: tavern_bridge::Bridge,
    engine: Engine,
}

#[napi]
impl Bridge {
    /// `wake` is called when there is something to `take`. It does not keep the process alive.
    #[napi(constructor, catch_unwind)]
    pub fn new(wake: Function<'_, (), ()>) -> Result<Self> {
        let wake = wake.build_threadsafe_function().weak::<true>().build()?;
        let platform = Node::new(wake).map_err(|error| napi::Error::from_reason(error.to_string()))?;
        let of_engine = platform.for_engine();
        let calls = tavern_bridge::Bridge::new(platform);
        Ok(Self { engine: Engine::new(calls.open_link(), of_engine), calls })
    }

    #[napi]
    pub fn open_engine(&self) -> u32 {
        self.engine.link_id()
    }

    #[napi]
    pub fn call_engine(&self, method: String, scope: u32, arguments: String) -> String {
        self.engine.call(&self.calls, &method, scope, &arguments)
    }

    #[napi]
    pub fn operations(&self) -> String {
        tavern_bridge::operation_table()
    }

    #[napi(catch_unwind)]
    pub fn start(&self, command: String, arguments: String, file: Option<Uint8ArraySlice<'_>>) -> u32 {
        self.calls.start(command, arguments, file.map(|file| file.to_vec()))
    }

    #[napi]
    pub fn send(&self, mailbox: u32, json: String) {
        self.calls.send(mailbox, Message::Json(json.into()));
    }

    #[napi]
    pub fn send_bytes(&self, mailbox: u32, bytes: Uint8ArraySlice<'_>) {
        self.calls.send(mailbox, Message::Bytes(bytes.to_vec().into()));
    }

    #[napi]
    pub fn cancel(&self, call: u32) {
        self.calls.cancel(call);
    }

    #[napi(catch_unwind)]
    pub fn take(&self) -> Option<Either<String, Utf16String>> {
        let json = self.calls.take()?;
        if json.is_ascii() {
            return String::from_utf8(json).ok().map(Either::A);
        }
        // V8 copies UTF-16 as it is, and decodes UTF-8 several times slower than this.
        let mut units = vec![0; json.len() + 1];
        let length = encoding_rs::mem::convert_utf8_to_utf16(&json, &mut units);
        units.truncate(length);
        Some(Either::B(units.into()))
    }

    /// A copy, since Electron forbids buffers that lie outside V8's memory.
    #[napi]
    pub fn take_bytes<'env>(&self, env: &'env Env) -> Result<BufferSlice<'env>> {
        BufferSlice::copy_from(env, self.calls.take_bytes())
    }
}
