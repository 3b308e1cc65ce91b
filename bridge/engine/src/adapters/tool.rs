//! Tools, hooks and approvers.

use std::sync::Arc;

use futures_util::TryFutureExt;
use serde::Deserialize;
use serde_json::json;
use tavern_engine::{
    Result,
    permission::Approver,
    tool::{BoxError, HookOutput, Hooks, Tool, ToolContext, ToolResult},
};
use tavern_kit::{Json, JsonObject};

use crate::{
    host::Function,
    request::{Request, parse},
};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Report {
    Progress(String),
    Output(String),
}

/// `{result}` is a whole [`ToolResult`], and `{value}` a success.
#[derive(Deserialize)]
struct Returned {
    result: Option<ToolResult>,
    #[serde(default)]
    value: Json,
}

pub(crate) fn tool(request: &Request, mut definition: Json) -> Result<Tool> {
    let execute = request.take_function(&mut definition, "/execute")?;
    let execute =
        execute.ok_or_else(|| tavern_engine::EngineError::invalid_options("A tool needs `execute`"))?;
    Tool::define(parse(definition)?, move |arguments, context| run(execute.clone(), arguments, context))
}

async fn run(execute: Function, arguments: Json, context: ToolContext) -> Result<ToolResult, BoxError> {
    let errand =
        execute.start((arguments, json!({ "sessionId": context.session_id(), "id": context.call().id() })));
    let (returned, _) = errand
        .finish(|item| match serde_json::from_value(item) {
            Ok(Report::Progress(message)) => context.progress(message),
            Ok(Report::Output(text)) => context.output(text),
            Err(_) => {}
        })
        .await?;
    let Returned { result, value } = serde_json::from_value(returned)?;
    Ok(result.unwrap_or_else(|| if value.is_null() { ToolResult::success("") } else { value.into() }))
}

/// From lists of functions, by event.
pub(crate) fn hooks(request: &Request, by_event: Json) -> Result<Hooks> {
    let mut hooks = Hooks::default();
    for (event, markers) in parse::<JsonObject>(by_event)? {
        for marker in parse::<Vec<Json>>(markers)? {
            let hook = request.function_at(&marker)?;
            let call = move |input| {
                hook.call::<Option<HookOutput>, _>((input,)).map_ok(Option::unwrap_or_default).err_into()
            };
            hooks = hooks.on(parse(event.clone().into())?, call);
        }
    }
    Ok(hooks)
}

pub(crate) fn approver(ask: Function) -> Arc<dyn Approver> {
    Arc::new(move |call, _| ask.call((call,)).err_into())
}
