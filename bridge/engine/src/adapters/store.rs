//! Stores in both directions: the application's own as the engine's ports, and the engine's as methods.

use std::{collections::HashMap, sync::Arc};

use serde::de::DeserializeOwned;
use tavern_engine::{
    EngineError, ErrorCode, Result,
    id::{EventSequence, ExecutionCheckpointId, SessionId},
    journal::DurableEventEnvelope,
    message::ConversationMessage,
    store::{
        Append, CatalogPage, CatalogQuery, Checkpoint, CheckpointInfo, CheckpointStore, CommitMeta, Lease,
        LeaseClaim, Outcome, SessionEventStore, SessionLog, SessionPatch, SessionRepository, SessionStore,
        SessionSummary, Storage, Store, StoreStatistics, StoredSession,
    },
};
use tavern_kit::Json;

use crate::{
    host::Function,
    reply::{Answer, later},
    request::{Request, take},
};

/// One port of the application's.
struct HostPort {
    backend: String,
    methods: HashMap<String, Function>,
    checkpoints: Option<Arc<dyn CheckpointStore>>,
}

/// Implements a port for [`HostPort`], and makes a function that calls a method of the engine's own by name.
macro_rules! port {
    ($port:ident, $serve:ident, |$storage:ident| $own:expr, { $($other:item)* } $($name:literal $method:ident($($argument:ident: $type:ty),*) -> $gives:ty;)*) => {
        impl $port for HostPort {
            $($other)*
            $(fn $method(&self, $($argument: $type),*) -> Outcome<'_, $gives> {
                self.call($name, vec![$(serde_json::json!($argument)),*])
            })*
        }

        pub(crate) fn $serve(method: &str, mut request: Request) -> Answer {
            let $storage: Storage = request.object()?;
            match method {
                $($name => {
                    $(let $argument: $type = request.value()?;)*
                    later(async move { $port::$method($own, $($argument),*).await })
                })*
                _ => crate::methods::unknown(method),
            }
        }
    };
}

port! {
    SessionStore, serve_store, |storage| &storage, {
        fn checkpoints(&self) -> Option<Arc<dyn CheckpointStore>> {
            self.checkpoints.clone()
        }
    }
    "create" create(summary: SessionSummary) -> ();
    "get" get(id: SessionId) -> Option<StoredSession>;
    "list" list() -> Vec<SessionSummary>;
    "commit" commit(id: SessionId, history: Vec<ConversationMessage>, meta: CommitMeta) -> ();
    "delete" delete(id: SessionId) -> bool;
}

port! {
    CheckpointStore, serve_checkpoints, |storage| &*storage.checkpoints().expect("the engine's own stores have them"), {}
    "save" save_checkpoint(checkpoint: Checkpoint) -> ();
    "list" list_checkpoints(session_id: SessionId) -> Vec<CheckpointInfo>;
    "load" load_checkpoint(id: ExecutionCheckpointId) -> Option<Checkpoint>;
    "delete" delete_checkpoint(id: ExecutionCheckpointId) -> ();
}

port! {
    SessionRepository, serve_repository, |storage| storage.repository(), {
        fn backend(&self) -> String {
            self.backend.clone()
        }
    }
    "initialize" initialize() -> ();
    "summary" summary(id: SessionId) -> Option<SessionSummary>;
    "read" read(id: SessionId, after: EventSequence) -> Option<SessionLog>;
    "readEvents" read_events(id: SessionId, after: EventSequence, limit: usize) -> Vec<DurableEventEnvelope>;
    "list" list(query: CatalogQuery) -> CatalogPage;
    "delete" delete(id: SessionId) -> bool;
    "cleanUp" clean_up(before_ms: u64) -> u64;
    "statistics" statistics() -> StoreStatistics;
    "health" health() -> ();
}

port! {
    SessionEventStore, serve_events, |storage| storage.events(), {
        fn backend(&self) -> String {
            self.backend.clone()
        }
    }
    "create" create(summary: SessionSummary, events: Vec<DurableEventEnvelope>) -> ();
    "append" append(append: Append) -> EventSequence;
    "update" update(id: SessionId, revision: u64, patch: SessionPatch) -> SessionSummary;
    "acquire" acquire(claim: LeaseClaim) -> Lease;
    "renew" renew(lease: Lease) -> ();
    "release" release(lease: Lease) -> ();
}

/// A handle, the two ports, or the five methods.
pub(crate) fn store(request: &Request, store: Json) -> Result<Store> {
    if store.get("handle").or(store.get("repository")).is_some() {
        return storage(request, store).map(Store::Ports);
    }
    Ok(Store::Simple(HostPort::new(request, store)?))
}

pub(crate) fn storage(request: &Request, mut ports: Json) -> Result<Storage> {
    if ports.get("handle").is_some() {
        return request.object_at(ports);
    }
    let checkpoints = take(&mut ports, "/checkpoints").map(|port| checkpoints(request, port)).transpose()?;
    let (repository, events) = take(&mut ports, "/repository")
        .zip(take(&mut ports, "/events"))
        .ok_or_else(|| EngineError::invalid_options("Storage needs both `repository` and `events`"))?;
    Storage::new(HostPort::new(request, repository)?, HostPort::new(request, events)?, checkpoints)
}

pub(crate) fn checkpoints(request: &Request, port: Json) -> Result<Arc<dyn CheckpointStore>> {
    Ok(HostPort::new(request, port)?)
}

impl HostPort {
    fn new(request: &Request, mut port: Json) -> Result<Arc<Self>> {
        let checkpoints =
            take(&mut port, "/checkpoints").map(|port| checkpoints(request, port)).transpose()?;
        let members = port.as_object().into_iter().flatten();
        let methods = members
            .filter_map(|(name, marker)| Some((name.clone(), request.function_at(marker).ok()?)))
            .collect();
        Ok(Arc::new(Self {
            backend: port["backend"].as_str().unwrap_or("the application's store").into(),
            methods,
            checkpoints,
        }))
    }

    fn call<T: DeserializeOwned>(&self, name: &'static str, arguments: Vec<Json>) -> Outcome<'_, T> {
        Box::pin(async move {
            let method = self
                .methods
                .get(name)
                .ok_or_else(|| EngineError::invalid_options(format!("The store has no method `{name}`")))?;
            let given: Json = method.call(arguments).await.map_err(|error| match error.code {
                ErrorCode::HostFailed => {
                    EngineError::new(ErrorCode::StoreFailed, format!("The store's `{name}` failed: {error}"))
                }
                _ => error,
            })?;
            // A method that need give nothing may give anything, such as its driver's result.
            serde_json::from_value(if size_of::<T>() == 0 { Json::Null } else { given }).map_err(|cause| {
                EngineError::new(
                    ErrorCode::SessionStoreCorrupted,
                    format!("What the store's `{name}` gave is refused: {cause}"),
                )
            })
        })
    }
}
