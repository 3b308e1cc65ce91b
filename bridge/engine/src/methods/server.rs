//! The agent server, its workers and their store.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use axum::{
    body::{Body, BodyDataStream},
    http::request::Parts,
};
use futures_util::{StreamExt, TryFutureExt, lock::Mutex, stream};
use serde_json::json;
use tavern_engine::{EngineError, ErrorCode, Result, session::SessionOptions, tool::CancellationToken};
use tavern_kit::Json;
use tavern_server::{AgentServer, AgentServerOptions, AgentWorker, HostedSession, RuntimeStore, Tokens};

use super::unknown;
use crate::{
    host::Function,
    options,
    reply::{Answer, later, now, when},
    request::{Request, parse},
};

type ResponseBody = Arc<Mutex<BodyDataStream>>;

pub(super) fn dispatch(method: &str, mut request: Request) -> Answer {
    match method {
        "openStore" => {
            let store = match (request.value::<Option<String>>()?, request.value::<Option<PathBuf>>()?) {
                (Some(url), _) => RuntimeStore::postgres(&url),
                (None, Some(folder)) => RuntimeStore::open(folder),
                (None, None) => RuntimeStore::memory(),
            }?;
            let sessions = store.sessions().clone();
            now(
                json!([request.keep(store), { "backend": sessions.repository().backend(), "store": request.keep(sessions) }]),
            )
        }
        "session" | "sessions" | "delete" => of_tenant(method, request),
        "mintToken" => now(request.value::<Tokens>()?.mint(request.value()?)?),
        "open" => {
            let server = open(&mut request)?;
            now(request.keep(server))
        }
        "handle" => later(handle(request)),
        "read" => {
            let body: ResponseBody = request.object()?;
            later(async move {
                let piece = body.lock().await.next().await.transpose();
                let piece =
                    piece.map_err(|cause| EngineError::new(ErrorCode::HostFailed, cause.to_string()))?;
                // Each is whole JSON, or whole events.
                Ok::<_, EngineError>(piece.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
            })
        }
        "drain" => {
            request.object::<AgentServer>()?.drain();
            now(())
        }
        "work" => {
            let (store, stop, runner) =
                (request.object()?, request.object::<CancellationToken>()?, request.json());
            let runner = request.function_at(&runner)?;
            let worker = AgentWorker::new(
                store,
                move |session| session_options(runner.clone(), session),
                request.or_default()?,
            )?;
            when(worker.run(stop.cancelled_owned()))
        }
        _ => unknown(method),
    }
}

fn of_tenant(method: &str, mut request: Request) -> Answer {
    let tenant = request.object::<RuntimeStore>()?.for_tenant(request.value::<String>()?);
    match method {
        "session" => later(async move { tenant.session(&request.value()?).await }),
        "sessions" => later(async move { tenant.sessions(request.value()?, request.value()?).await }),
        _ => later(async move { tenant.delete(&request.value()?).await }),
    }
}

fn open(request: &mut Request) -> Result<AgentServer> {
    let (store, mut json) = (request.object()?, request.json());
    let authenticate = request.take_function(&mut json, "/authenticate")?;
    let options: AgentServerOptions = parse(json)?;
    let tokens = options.tokens.clone();
    if authenticate.is_none() && tokens.is_none() {
        return Err(EngineError::invalid_options("A server needs `authenticate`, `tokenSecret` or both"));
    }
    let authenticator = move |head: Parts| {
        let (tokens, authenticate) = (tokens.clone(), authenticate.clone());
        async move {
            match (tokens.and_then(|tokens| tokens.presented(&head.headers)), authenticate) {
                (None, Some(ask)) => {
                    ask.call((head.method.as_str(), head.uri.to_string(), pairs(&head.headers)))
                        .err_into()
                        .await
                }
                (principal, _) => Ok(principal),
            }
        }
    };
    AgentServer::new(store, authenticator, options)
}

/// The body is asked for a piece at a time, and only once the caller is known.
async fn handle(mut request: Request) -> Result<Json> {
    let (server, method, url) =
        (request.object::<AgentServer>()?, request.value::<String>()?, request.value::<String>()?);
    let (headers, read) = (request.value::<BTreeMap<String, String>>()?, request.json());
    let pieces = stream::try_unfold(request.function_at(&read)?, |read| async {
        Ok::<_, EngineError>(read.call::<Option<String>, _>([(); 0]).await?.map(|piece| (piece, read)))
    });
    let head = axum::extract::Request::builder().method(&*method).uri(url);
    let incoming = headers
        .into_iter()
        .fold(head, |head, (name, value)| head.header(name, value))
        .body(Body::from_stream(pieces));
    let (head, body) = server
        .handle(incoming.map_err(|cause| EngineError::invalid_options(cause.to_string()))?)
        .await
        .into_parts();
    let body = request.keep(ResponseBody::new(body.into_data_stream().into()));
    Ok(json!({ "status": head.status.as_u16(), "headers": pairs(&head.headers), "body": body }))
}

async fn session_options(runner: Function, session: HostedSession) -> Result<SessionOptions> {
    let (options, scope) = runner.start((session,)).finish(drop).await?;
    options::session(&Request::within(runner.scope.context.clone(), scope, Vec::new()), options)
}

fn pairs(headers: &axum::http::HeaderMap) -> Vec<(String, String)> {
    headers.iter().filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into()))).collect()
}
