//! The engine as JavaScript sees it. `js/src/engine` is the other end.
//!
//! JavaScript calls a method by name, with JSON arguments. The method acts at once, and gives a value or a call of
//! the [`Bridge`] that will. Rust's objects cross as handles, and JavaScript's functions as numbers within a scope.

mod adapters;
mod batch;
mod host;
mod methods;
mod objects;
mod options;
mod reply;
mod request;

use std::{panic::AssertUnwindSafe, sync::Arc};

use serde_json::json;
use tavern_bridge::{Bridge, Link};
use tavern_engine::{EngineError, ErrorCode, Platform};

use self::{objects::Objects, reply::Failure, request::Request};

pub struct Engine(Context);

/// What every method can reach.
#[derive(Clone)]
struct Context {
    /// The one call that never ends, through which JavaScript's functions are called.
    link: Link,
    platform: Platform,
    objects: Arc<Objects>,
}

impl Engine {
    pub fn new(link: Link, platform: Platform) -> Self {
        Self(Context { link, platform, objects: Arc::default() })
    }

    pub fn link_id(&self) -> u32 {
        self.0.link.id()
    }

    /// Gives `{value}`, `{error}`, or `{call}` whose own value is one of the other two.
    pub fn call(&self, bridge: &Bridge, method: &str, scope: u32, arguments: &str) -> String {
        let dispatch = || methods::dispatch(method, Request::new(self.0.clone(), scope, arguments)?);
        let panicked =
            |_| Err(Failure::from(EngineError::new(ErrorCode::HostFailed, "Tavern Kit has panicked")));
        match std::panic::catch_unwind(AssertUnwindSafe(dispatch)).unwrap_or_else(panicked) {
            Ok(reply) => reply.begin(bridge),
            Err(failure) => json!({ "error": failure }).to_string(),
        }
    }
}

/// Objects can hold the context, and so themselves.
impl Drop for Engine {
    fn drop(&mut self) {
        self.0.objects.clear();
    }
}
