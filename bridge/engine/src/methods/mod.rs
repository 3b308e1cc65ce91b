//! The methods, each named `group.method`.

mod agent;
#[cfg(feature = "node")]
mod conversation;
mod remote;
#[cfg(feature = "node")]
mod run;
#[cfg(feature = "node")]
mod server;
mod session;
mod view;

use serde_json::json;
use tavern_engine::{
    EngineError,
    skill::Skill,
    store::{MemoryStore, Storage},
    usage::normalize_model_usage,
};
#[cfg(feature = "node")]
use tavern_engine::{
    mcp::McpHost,
    store::{SqliteStore, conformance},
};

use crate::{
    adapters::{store, tool},
    reply::{Answer, now},
    request::Request,
};

pub(crate) fn dispatch(name: &str, request: Request) -> Answer {
    match name.split_once('.').unwrap_or_default() {
        ("session", method) => session::dispatch(method, request),
        ("agent", method) => agent::dispatch(method, request),
        ("view", method) => view::dispatch(method, request),
        ("remote", method) => remote::dispatch(method, request),
        ("store", method) => store::serve_store(method, request),
        ("checkpoints", method) => store::serve_checkpoints(method, request),
        ("repository", method) => store::serve_repository(method, request),
        ("events", method) => store::serve_events(method, request),
        #[cfg(feature = "node")]
        ("conversation", method) => conversation::dispatch(method, request),
        #[cfg(feature = "node")]
        ("run", method) => run::dispatch(method, request),
        #[cfg(feature = "node")]
        ("server", method) => server::dispatch(method, request),
        _ => standalone(name, request),
    }
}

fn standalone(name: &str, mut request: Request) -> Answer {
    match name {
        "free" => {
            let handle = request.value()?;
            request.context.objects.free(handle);
            now(())
        }
        "checkTool" => {
            let definition = request.json();
            now(tool::tool(&request, definition).map(drop)?)
        }
        "checkSkill" => now(request.value::<Skill>()?.definition()),
        "normalizeUsage" => now(normalize_model_usage(request.value()?)),
        "openMemoryStore" => opened(&request, MemoryStore::on(request.context.platform.clone()).into()),
        #[cfg(feature = "node")]
        "openFileStore" => {
            let store = SqliteStore::open(request.value::<std::path::PathBuf>()?)?;
            opened(&request, store.into())
        }
        #[cfg(feature = "node")]
        "checkStorage" => {
            let ports = request.json();
            let storage = store::storage(&request, ports)?;
            crate::reply::later(async move { conformance::check(&storage, &request.context.platform).await })
        }
        #[cfg(feature = "node")]
        "openMcpHost" => {
            let host = McpHost::new(request.value()?)?;
            now(request.keep(host))
        }
        #[cfg(feature = "node")]
        "disposeMcpHost" => {
            let host: McpHost = request.object()?;
            crate::reply::when(async move { host.dispose().await })
        }
        _ => unknown(name),
    }
}

fn opened(request: &Request, storage: Storage) -> Answer {
    now(json!({ "backend": storage.repository().backend(), "store": request.keep(storage) }))
}

pub(crate) fn unknown(method: &str) -> Answer {
    Err(EngineError::invalid_options(format!("This build of the engine has no method `{method}`")).into())
}
