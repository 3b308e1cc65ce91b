use futures_util::{FutureExt, stream};
use serde_json::json;
use tavern_engine::{EngineError, session::Session};
use tavern_kit::Json;

use super::unknown;
use crate::{
    adapters::model,
    batch, options,
    reply::{Answer, Failure, batches, later, now, when},
    request::{Request, parse},
};

pub(super) fn dispatch(method: &str, mut request: Request) -> Answer {
    if method == "create" {
        let options = request.json();
        let creating = Session::create(options::session(&request, options)?);
        return later(creating.map(move |created| created.map(|session| described(&request, session))));
    }
    let session: Session = request.object()?;
    match method {
        "events" => batches(stream::unfold(session.events(), |mut events| async {
            Some((Ok::<_, Failure>(batch::pack(events.next_batch().await?)), events))
        })),
        "send" => later(session.send_with(
            request.value::<tavern_engine::message::UserMessageContent>()?,
            request.or_default()?,
        )?),
        "continue" => later(session.continue_turn()),
        "idle" => when(async move { session.idle().await }),
        "interrupt" => {
            session.interrupt();
            now(())
        }
        "close" => {
            session.close();
            when(async move { session.idle().await })
        }
        "setModel" => now(set_model(&session, request)?),
        "messages" => now(session.messages()),
        "history" => {
            now(session.history(request.or_default()?, request.value::<Option<_>>()?.unwrap_or(usize::MAX)))
        }
        "projection" => now(session.projection()),
        "reconcileToolOutcome" => later(session.reconcile_tool_outcome(request.value()?)),
        "compact" => later(session.compact(request.or_default()?)),
        "checkpoint" => later(session.checkpoint(request.value()?)),
        "restore" => later(session.restore(request.value()?)),
        "fork" => later(session.fork(request.value()?)),
        "listCheckpoints" => later(async move { session.list_checkpoints().await }),
        "deleteCheckpoint" => later(async move { session.delete_checkpoint(request.value()?).await }),
        _ => unknown(method),
    }
}

pub(super) fn described(request: &Request, session: Session) -> Json {
    json!({ "sessionId": session.id().clone(), "session": request.keep(session) })
}

fn set_model(session: &Session, mut request: Request) -> Result<(), EngineError> {
    let mut choice = request.json();
    match model::take_client(&request, &mut choice)? {
        Some(client) => session.set_client(client),
        None => session.set_model(&parse::<String>(choice)?),
    }
}
