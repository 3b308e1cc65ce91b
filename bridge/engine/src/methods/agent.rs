use futures_util::stream;
use serde_json::json;
use tavern_engine::{
    Result,
    agent::{Agent, AgentOptions, AgentResponse, prompt},
    message::UserMessageContent,
};

use super::{session, unknown};
use crate::{
    batch, options,
    reply::{Answer, Failure, batches, later, now},
    request::{Request, parse, take},
};

pub(super) fn dispatch(method: &str, mut request: Request) -> Answer {
    match method {
        "create" => later(async move {
            let agent = Agent::create(agent_options(&mut request)?).await?;
            Ok::<_, Failure>(json!([
                session::described(&request, agent.session().clone()),
                request.keep(agent)
            ]))
        }),
        "prompt" => later(prompt(request.value::<UserMessageContent>()?, agent_options(&mut request)?)),
        "send" => {
            let response = request.object::<Agent>()?.send(request.value::<UserMessageContent>()?)?;
            now(request.keep(response))
        }
        "text" => {
            let response: AgentResponse = request.object()?;
            later(async move { response.text().await })
        }
        "events" => {
            batches(stream::unfold((request.object::<AgentResponse>()?, 0), |(response, read)| async move {
                let events = response.events_after(read).await?;
                let read = read + events.len();
                Some((Ok::<_, Failure>(batch::pack(events)), (response, read)))
            }))
        }
        "abort" => {
            request.object::<AgentResponse>()?.abort();
            now(())
        }
        _ => unknown(method),
    }
}

fn agent_options(request: &mut Request) -> Result<AgentOptions> {
    let mut json = request.json();
    let source = options::take_source(request, &mut json)?;
    let tools = options::take_tools(request, &mut json, "/tools")?;
    let advanced = options::session(request, take(&mut json, "/advanced").unwrap_or(json!({})))?;
    let mut options = AgentOptions { tools, advanced, ..parse(json)? };
    source(&mut options.source);
    Ok(options)
}
