//! A session's options. What is plain data is read as it is, once the functions and handles have been taken out.

use std::sync::Arc;

use futures_util::TryFutureExt;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use tavern_engine::{
    EngineError, Result,
    provider::{ModelSource, Token},
    session::{Resume, SessionOptions},
    tool::Tool,
};
use tavern_kit::Json;

use crate::{
    adapters::{model, store, tool},
    request::{Request, parse, take},
};

pub(crate) fn session(request: &Request, options: Json) -> Result<SessionOptions> {
    around_session(request, options, |options| options)
}

/// For options that hold a session's, flattened.
pub(crate) fn around_session<T: DeserializeOwned>(
    request: &Request,
    mut json: Json,
    session: fn(&mut T) -> &mut SessionOptions,
) -> Result<T> {
    let source = take_source(request, &mut json)?;
    let custom = take_tools(request, &mut json, "/tools/custom")?;
    let hooks = take(&mut json, "/hooks").map(|hooks| tool::hooks(request, hooks)).transpose()?;
    let ask_user = request.take_function(&mut json, "/permission/askUser")?;
    let on_commit = request.take_function(&mut json, "/onHistoryCommit")?;
    let checkpoints =
        take(&mut json, "/checkpoints/store").map(|port| store::checkpoints(request, port)).transpose()?;
    let saved_to = take(&mut json, "/store").map(|given| store::store(request, given)).transpose()?;
    let resume = take(&mut json, "/resume").map(|given| resume(request, given)).transpose()?;
    #[cfg(feature = "node")]
    let mcp_host =
        json.pointer("/mcp/handle").is_some().then(|| request.object_at(json["mcp"].take())).transpose()?;

    let mut whole = parse(json)?;
    let options = session(&mut whole);
    source(&mut options.source);
    (options.store, options.resume, options.checkpoints.store) = (saved_to, resume, checkpoints);
    (options.toolbox.tools.custom, options.toolbox.hooks) = (custom, hooks.unwrap_or_default());
    options.toolbox.permission.ask_user = ask_user.map(tool::approver);
    options.on_history_commit = on_commit
        .map(|hear| Arc::new(move |history, meta| hear.call((history, meta)).map_ok(|IgnoredAny| ())) as _);
    options.platform = Some(request.context.platform.clone());
    #[cfg(feature = "node")]
    if let Some(host) = mcp_host {
        options.toolbox.mcp = Some(tavern_engine::mcp::Mcp::Host(host));
    }
    Ok(whole)
}

/// Gives what puts the client and the token's getter back, once the rest has been read.
pub(crate) fn take_source(
    request: &Request,
    json: &mut Json,
) -> Result<impl FnOnce(&mut ModelSource) + use<>> {
    let client = model::take_client(request, json)?;
    let token = take_token_getter(request, json)?;
    Ok(move |source: &mut ModelSource| {
        (source.client, source.token) = (client, token.or(source.token.take()))
    })
}

/// A token that is a string stays where it is.
pub(crate) fn take_token_getter(request: &Request, json: &mut Json) -> Result<Option<Token>> {
    let getter = if json["token"].is_object() { request.take_function(json, "/token")? } else { None };
    Ok(getter
        .map(|getter| Token::from_provider(move |rejected| getter.call((json!({ "rejected": rejected }),)))))
}

pub(crate) fn take_tools(request: &Request, json: &mut Json, pointer: &str) -> Result<Vec<Tool>> {
    let definitions: Vec<Json> = take(json, pointer).map(parse).transpose()?.unwrap_or_default();
    definitions.into_iter().map(|definition| tool::tool(request, definition)).collect()
}

fn resume(request: &Request, mut given: Json) -> Result<Resume> {
    let both = take(&mut given, "/sessionId").zip(take(&mut given, "/store"));
    let (session_id, store) =
        both.ok_or_else(|| EngineError::invalid_options("`resume` needs `sessionId` and `store`"))?;
    Ok(Resume { session_id: parse(session_id)?, store: store::store(request, store)? })
}
