//! The embedded server. A client reaches one by giving its name as that of a transport.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use napi::{Env, Result, Task, bindgen_prelude::AsyncTask};
use napi_derive::napi;
use tavern_embedded::{Embedded, ModelOptions, Options};
use tavern_kit::{Error, Runtime};

use crate::platform;

static OPENED: AtomicU64 = AtomicU64::new(0);
static SERVERS: Mutex<BTreeMap<String, Embedded>> = Mutex::new(BTreeMap::new());

/// `js/src/embedded.ts` says what each means.
#[napi(object)]
pub struct EmbeddedOptions {
    pub folder: Option<String>,
    pub model_url: Option<String>,
    pub model: Option<String>,
    pub model_key: Option<String>,
    pub context_window: Option<u32>,
    pub offline_pace_ms: Option<u32>,
    pub streaming: Option<bool>,
    pub max_card_bytes: Option<u32>,
    pub max_chat_bytes: Option<u32>,
}

#[napi]
pub struct EmbeddedServer {
    name: String,
}

#[napi]
impl EmbeddedServer {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: EmbeddedOptions) -> Result<Self> {
        let server = Embedded::open(options.resolve().map_err(to_js)?).map_err(to_js)?;
        let name = format!("embedded {}", OPENED.fetch_add(1, Ordering::Relaxed));
        servers().insert(name.clone(), server);
        Ok(Self { name })
    }

    #[napi(getter)]
    pub fn name(&self) -> String {
        self.name.clone()
    }

    #[napi]
    pub fn close(&self) -> Result<AsyncTask<Close>> {
        Ok(AsyncTask::new(Close(find(&self.name).map_err(to_js)?)))
    }
}

impl Drop for EmbeddedServer {
    fn drop(&mut self) {
        // Closing waits for the disk, so it is not done under the lock.
        let server = servers().remove(&self.name);
        drop(server);
    }
}

pub struct Close(Embedded);

impl Task for Close {
    type Output = ();
    type JsValue = ();

    fn compute(&mut self) -> Result<()> {
        Runtime::shared().map(|runtime| runtime.handle().block_on(self.0.close())).map_err(to_js)
    }

    fn resolve(&mut self, _: Env, (): ()) -> Result<()> {
        Ok(())
    }
}

impl EmbeddedOptions {
    fn resolve(self) -> tavern_kit::Result<Options> {
        let model = ModelOptions {
            url: self.model_url,
            model: self.model,
            key: self.model_key,
            context_window: self.context_window,
            offline_pace: self.offline_pace_ms.map(|pace| Duration::from_millis(pace.into())),
            transport: Some(Arc::new(platform::http(&Runtime::shared()?))),
        };
        let defaults = Options::default();
        Ok(Options {
            folder: self.folder.map(Into::into),
            model: Some(model.or_env()?.build()?),
            streaming: self.streaming.unwrap_or(defaults.streaming),
            max_card_bytes: self.max_card_bytes.map_or(defaults.max_card_bytes, |bytes| bytes as usize),
            max_chat_bytes: self.max_chat_bytes.map_or(defaults.max_chat_bytes, |bytes| bytes as usize),
            ..defaults
        })
    }
}

pub fn find(name: &str) -> tavern_kit::Result<Embedded> {
    servers().get(name).cloned().ok_or_else(|| Error::invalid_input("The embedded server has been closed"))
}

fn servers() -> MutexGuard<'static, BTreeMap<String, Embedded>> {
    SERVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn to_js(cause: impl ToString) -> napi::Error {
    napi::Error::from_reason(cause.to_string())
}
