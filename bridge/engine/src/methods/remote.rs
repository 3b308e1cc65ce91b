//! The clients of an agent server and of a hosted run.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use tavern_engine::{
    id::SessionId,
    provider::Token,
    remote::{AgentClient, AgentCommand, AgentError, AgentErrorCode, AgentServerEvent, Follower},
    run::RunItem,
};
use tavern_kit::{Client, ClientBuilder, portable::BoxStream};

use super::unknown;
use crate::{
    batch,
    host::{Errand, Word},
    options,
    reply::{Answer, Failure, batches, later, now},
    request::{Request, parse},
};

const USUAL_ATTEMPTS: u32 = 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClientOptions {
    base_url: String,
    token: Option<Token>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    max_attempts: Option<u32>,
}

pub(super) fn dispatch(method: &str, mut request: Request) -> Answer {
    match method {
        "connect" => {
            let client = connect(&mut request)?;
            now(request.keep(client))
        }
        "execute" => {
            let (client, action, command_id) =
                (request.object::<AgentClient>()?, request.value()?, request.value()?);
            later(async move { client.execute(action, command_id).await })
        }
        "events" => {
            let follower = request
                .object::<AgentClient>()?
                .events(&request.value::<SessionId>()?, request.or_default()?);
            batches(follower.into_batches())
        }
        "follow" => {
            let events = request.object::<AgentClient>()?.follow(&request.value::<SessionId>()?);
            batches(events.into_batches().map_ok(batch::pack))
        }
        "followRun" => {
            let marker = request.json();
            let open = request.function_at(&marker)?;
            let (after, attempts) =
                (request.or_default()?, request.value::<Option<_>>()?.unwrap_or(USUAL_ATTEMPTS));
            batches(
                Follower::new(
                    move |after| run_items(open.start((after,))),
                    after,
                    attempts,
                    request.context.platform,
                )
                .into_batches(),
            )
        }
        "parseCommand" => now(AgentCommand::parse(request.json().to_string().as_bytes())?),
        "parseEvent" => now(request.value::<AgentServerEvent>()?),
        _ => unknown(method),
    }
}

fn connect(request: &mut Request) -> Result<AgentClient, Failure> {
    let mut json = request.json();
    let getter = options::take_token_getter(request, &mut json)?;
    let ClientOptions { base_url, token, headers, max_attempts } = parse(json)?;
    let http = getter.or(token).into_iter().fold(Client::builder(base_url), ClientBuilder::header_provider);
    let http = headers.iter().fold(http, |http, (name, value)| http.header(name, value));
    let client = AgentClient::on(request.context.platform.clone(), http)?;
    Ok(max_attempts.into_iter().fold(client, AgentClient::with_attempts))
}

/// One connection of the application's own. A failure with one of the run service's codes is final.
fn run_items(errand: Errand) -> BoxStream<'static, Result<Vec<RunItem>, AgentError>> {
    let items = stream::unfold(errand, |mut errand| async {
        let item = match errand.next().await {
            Word::Item { item } => serde_json::from_value(item)
                .map_err(|cause| AgentError::invalid(format!("An item is refused: {cause}"))),
            Word::Value { .. } => return None,
            Word::Thrown { code, message } if code == "stale_cursor" => {
                Err(AgentError::new(AgentErrorCode::StaleCursor, message))
            }
            Word::Thrown { code, message } if code == "run_not_found" => {
                Err(AgentError::new(AgentErrorCode::SessionNotFound, message))
            }
            Word::Thrown { message, .. } => Err(AgentError::new(AgentErrorCode::Unreachable, message)),
        };
        Some((item, errand))
    });
    Box::pin(items.map(|item| item.map(|item| vec![item])))
}
