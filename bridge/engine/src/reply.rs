//! What a method gives: a value now, a value later, or batches.

use std::{mem, panic::AssertUnwindSafe, pin::pin};

use futures_util::{
    FutureExt, Stream, StreamExt, TryStreamExt,
    future::{Either, select},
};
use serde::Serialize;
use serde_json::json;
use tavern_bridge::{Bridge, Link, Mailbox};
use tavern_engine::{EngineError, ErrorCode, remote::AgentError};
use tavern_kit::portable::{BoxFuture, BoxStream, MaybeSend};

pub(crate) type Answer = Result<Reply, Failure>;

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Failure {
    Engine(EngineError),
    Remote(AgentError),
}

/// Each holds JSON text.
pub(crate) enum Reply {
    Now(String),
    Later(BoxFuture<'static, Result<String, Failure>>),
    Batches(BoxStream<'static, Result<String, Failure>>),
}

pub(crate) fn now(value: impl Serialize) -> Answer {
    Ok(Reply::Now(to_json(value)))
}

pub(crate) fn later<T: Serialize, E: Into<Failure>>(
    work: impl Future<Output = Result<T, E>> + MaybeSend + 'static,
) -> Answer {
    Ok(Reply::Later(Box::pin(work.map(|outcome| outcome.map(to_json).map_err(Into::into)))))
}

/// For work that cannot fail, and gives nothing.
pub(crate) fn when(work: impl Future<Output = ()> + MaybeSend + 'static) -> Answer {
    later(work.map(Ok::<_, Failure>))
}

pub(crate) fn batches<T: Serialize, E: Into<Failure>>(
    stream: impl Stream<Item = Result<T, E>> + MaybeSend + 'static,
) -> Answer {
    Ok(Reply::Batches(Box::pin(stream.map(|batch| batch.map(to_json).map_err(Into::into)))))
}

/// A path that is not Unicode is all that can fail.
pub(crate) fn to_json(value: impl Serialize) -> String {
    serde_json::to_string(&value).unwrap_or("null".into())
}

impl Reply {
    pub fn begin(self, bridge: &Bridge) -> String {
        let call = match self {
            Self::Now(json) => return outcome(Ok(json)),
            Self::Later(work) => bridge.spawn(|_, _| finish(work)),
            Self::Batches(stream) => bridge.spawn(|link, mailbox| finish(relay(stream, link, mailbox))),
        };
        json!({ "call": call }).to_string()
    }
}

/// Posts each `batch`, and `waiting` when there are no more for now: until then Node must not end. For each message
/// in the mailbox it posts `caughtUp`, after all that the stream had when that was sent.
async fn relay(
    mut stream: BoxStream<'static, Result<String, Failure>>,
    link: Link,
    mut mailbox: Mailbox,
) -> Result<String, Failure> {
    let (mut ahead, mut is_asked) = (0, false);
    loop {
        let next = match stream.try_next().now_or_never() {
            Some(ready) => ready,
            None => {
                link.post(if mem::take(&mut is_asked) { "caughtUp" } else { "waiting" }, b"null");
                match select(stream.try_next(), pin!(mailbox.next())).await {
                    Either::Left((next, _)) => next,
                    Either::Right(_) => {
                        is_asked = true;
                        continue;
                    }
                }
            }
        };
        let Some(batch) = next? else { return Ok("null".into()) };
        link.post("batch", batch.as_bytes());
        link.pace(&mut ahead, batch.len()).await;
    }
}

async fn finish(work: impl Future<Output = Result<String, Failure>>) -> tavern_kit::Result<Vec<u8>> {
    let panicked = |cause: Box<dyn std::any::Any + Send>| {
        let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref().copied());
        Err(EngineError::new(ErrorCode::HostFailed, message.unwrap_or("Tavern Kit has panicked")).into())
    };
    Ok(outcome(AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(panicked)).into())
}

fn outcome(result: Result<String, Failure>) -> String {
    result.map_or_else(
        |failure| json!({ "error": failure }).to_string(),
        |json| format!(r#"{{"value":{json}}}"#),
    )
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Self {
        Self::Engine(error)
    }
}

impl From<AgentError> for Failure {
    fn from(error: AgentError) -> Self {
        Self::Remote(error)
    }
}
