//! The conversation engine and its text host.

use std::{
    io,
    sync::{Arc, Mutex},
};

use tavern_engine::{
    Result,
    conversation::{
        ConversationEngine, ConversationHost, ConversationOptions, Listener, NewSession, TextHost,
        TurnOptions,
    },
    id::SessionId,
    message::UserMessageContent,
    tool::CancellationToken,
};
use tavern_kit::Json;

use super::unknown;
use crate::{
    adapters::{store, tool},
    objects::lock,
    options,
    reply::{Answer, later, now, when},
    request::{Request, parse, take},
};

/// What a text host has written, and JavaScript has yet to.
#[derive(Clone, Default)]
struct Written(Arc<Mutex<Vec<u8>>>);

pub(super) fn dispatch(method: &str, mut request: Request) -> Answer {
    match method {
        "open" => {
            let mut json = request.json();
            let persistence =
                take(&mut json, "/persistence").map(|ports| store::storage(&request, ports)).transpose()?;
            let options = options::around_session(&request, json, |options: &mut ConversationOptions| {
                &mut options.session
            })?;
            now(request.keep(ConversationEngine::new(ConversationOptions { persistence, ..options })?))
        }
        "createSignal" => now(request.keep(CancellationToken::new())),
        "abort" => {
            request.object::<CancellationToken>()?.cancel();
            now(())
        }
        "createTextHost" => {
            let written = Written::default();
            let host = TextHost::new(request.or_default()?, written.clone());
            now(request.keep((host, written)))
        }
        "show" => show(request),
        _ => of_engine(method, request.object()?, request),
    }
}

fn of_engine(method: &str, engine: ConversationEngine, mut request: Request) -> Answer {
    match method {
        "create" => later(async move { engine.sessions().create(request.or_default()?).await }),
        "ensure" => {
            later(
                async move { engine.sessions().ensure(request.value()?, request.value::<NewSession>()?).await },
            )
        }
        "readExisting" => later(async move { engine.sessions().read_existing(&request.value()?).await }),
        "read" => later(async move { engine.sessions().read(&request.value()?).await }),
        "listCatalog" => later(async move { engine.sessions().list_catalog(request.or_default()?).await }),
        "rename" => {
            later(
                async move { engine.sessions().rename(&request.value()?, request.value::<String>()?).await },
            )
        }
        "setPinned" => {
            later(async move { engine.sessions().set_pinned(&request.value()?, request.value()?).await })
        }
        "setArchived" => {
            later(async move { engine.sessions().set_archived(&request.value()?, request.value()?).await })
        }
        "delete" => later(async move { engine.sessions().delete(&request.value()?).await }),
        "messages" => {
            later(async move { engine.storage().load(&request.value()?).await.map(|state| state.messages) })
        }
        "listArtifacts" => later(async move { engine.artifacts().list(&request.value()?).await }),
        "readArtifact" => later(async move { engine.artifacts().read(&request.value()?).await }),
        "submit" => later(async move {
            let (id, prompt): (SessionId, UserMessageContent) = (request.value()?, request.value()?);
            engine.turns().submit(&id, prompt, turn_options(&mut request)?).await
        }),
        "continue" => later(async move {
            engine.turns().continue_last(&request.value()?, turn_options(&mut request)?).await
        }),
        "close" => when(async move { engine.close().await }),
        _ => unknown(method),
    }
}

pub(super) fn turn_options(request: &mut Request) -> Result<TurnOptions> {
    let mut json = request.json();
    let listener = |json: &mut Json, pointer| -> Result<Option<Listener>> {
        Ok(request
            .take_function(json, pointer)?
            .map(|hear| Arc::new(move |event: &_| hear.tell((event,))) as Listener))
    };
    let host = ConversationHost {
        on_activity: listener(&mut json, "/onActivity")?,
        on_compaction: listener(&mut json, "/onCompaction")?,
        on_trace: listener(&mut json, "/onTrace")?,
        approver: request.take_function(&mut json, "/approve")?.map(tool::approver),
    };
    let signal =
        take(&mut json, "/signal").map(|handle| request.object_at(handle)).transpose()?.unwrap_or_default();
    Ok(TurnOptions { host, signal, ..parse(json)? })
}

/// Gives the text for an event or a result.
fn show(mut request: Request) -> Answer {
    let (text_host, written) = request.object::<(TextHost, Written)>()?;
    let ConversationHost { on_activity, on_compaction, on_trace, .. } = text_host.host();
    let listener = match &*request.value::<String>()? {
        "activity" => on_activity,
        "compaction" => on_compaction,
        "trace" => on_trace,
        _ => None,
    };
    match listener {
        Some(hear) => hear(&request.value()?),
        None => text_host.render_turn_result(&request.value()?),
    }
    now(String::from_utf8_lossy(&std::mem::take(&mut *lock(&written.0))))
}

impl io::Write for Written {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
