//! `GET /v1/agent/sessions/:id/events`, as it is sent and as a session's own events.

use futures_util::{Stream, TryFutureExt, TryStreamExt, future::ready, stream};
use serde::{Deserialize, Serialize};
use tavern_kit::{CallOptions, Client, Error, ErrorKind, RawRequest, portable::BoxStream, sse};

use super::{
    AgentClient, AgentError, AgentErrorCode, ApprovalRequest, Follower, Sequenced, client::unreadable,
};
use crate::{
    event::{AgentEvent, SessionStreamEvent},
    id::{EventId, RequestId, SessionId},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentServerEvent {
    pub protocol_version: u32,
    pub event_id: EventId,
    /// From 1, without gaps, whichever server and worker a session has had.
    pub sequence: u64,
    pub session_id: SessionId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_id: Option<RequestId>,
    /// Milliseconds since the Unix epoch.
    pub occurred_at: u64,
    /// In JSON, `type` and `data`.
    #[serde(flatten)]
    pub body: ServerEventBody,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "data")]
pub enum ServerEventBody {
    #[serde(rename = "session.stream")]
    Stream(Box<SessionStreamEvent>),
    #[serde(rename = "permission.requested")]
    PermissionRequested(ApprovalRequest),
    #[serde(rename = "session.closed")]
    Closed {},
    /// From a newer server.
    #[serde(untagged)]
    Unknown {
        #[serde(rename = "type")]
        kind: String,
    },
}

/// A remote session's events as a local one gives them, for a view. The first is `session.reloaded`.
pub struct RemoteEvents {
    client: AgentClient,
    session_id: SessionId,
    follower: Option<Follower<AgentServerEvent>>,
}

impl Sequenced for AgentServerEvent {
    fn sequence(&self) -> u64 {
        self.sequence
    }

    fn is_last(&self) -> bool {
        matches!(self.body, ServerEventBody::Closed {})
    }
}

impl AgentClient {
    /// The events after that one, until the session closes. It reconnects for as long as it is read.
    pub fn events(&self, id: &SessionId, after: u64) -> Follower<AgentServerEvent> {
        let (http, id) = (self.http.clone(), id.clone());
        let connect = move |after| -> BoxStream<'static, _> {
            Box::pin(connect(http.clone(), id.clone(), after).try_flatten_stream())
        };
        Follower::new(connect, after, u32::MAX, self.platform.clone())
    }

    /// The session's history, then any turn that is running from its start, and then what happens.
    pub fn follow(&self, id: &SessionId) -> RemoteEvents {
        RemoteEvents { client: self.clone(), session_id: id.clone(), follower: None }
    }
}

impl RemoteEvents {
    pub fn into_batches(self) -> impl Stream<Item = Result<Vec<SessionStreamEvent>, AgentError>> {
        stream::try_unfold(self, |mut events| async {
            Ok(events.next_batch().await?.map(|batch| (batch, events)))
        })
    }

    /// All that has arrived, which is never nothing, or `None` once the session is closed.
    pub async fn next_batch(&mut self) -> Result<Option<Vec<SessionStreamEvent>>, AgentError> {
        while let Some(follower) = &mut self.follower {
            let batch: Vec<_> = match follower.next_batch().await {
                Ok(Some(batch)) => {
                    batch.into_iter().filter_map(AgentServerEvent::into_session_event).collect()
                }
                Err(error) if error.code == AgentErrorCode::StaleCursor => break,
                ended => return ended.map(|_| None),
            };
            if !batch.is_empty() {
                return Ok(Some(batch));
            }
        }
        let snapshot = self.client.read_session(&self.session_id).await?;
        self.follower = Some(self.client.events(&self.session_id, snapshot.cursor));
        let reloaded = AgentEvent::SessionReloaded { messages: snapshot.messages };
        Ok(Some(vec![SessionStreamEvent::new(
            reloaded,
            self.session_id.clone(),
            snapshot.cursor,
            self.client.platform.now_ms(),
        )]))
    }
}

impl AgentServerEvent {
    fn into_session_event(self) -> Option<SessionStreamEvent> {
        match self.body {
            ServerEventBody::Stream(event) => Some(*event),
            ServerEventBody::Closed {} => Some(SessionStreamEvent::new(
                AgentEvent::SessionEnded,
                self.session_id,
                self.sequence,
                self.occurred_at,
            )),
            _ => None,
        }
    }
}

async fn connect(
    http: Client,
    id: SessionId,
    after: u64,
) -> Result<BoxStream<'static, Result<Vec<AgentServerEvent>, AgentError>>, AgentError> {
    let path_values = Some([("id".into(), id.to_string())].into());
    let request = RawRequest {
        path_values,
        query_json: Some(format!(r#"{{"after":{after}}}"#)),
        ..RawRequest::get("/v1/agent/sessions/{id}/events")
    };
    let answer = http.fetch(request, &CallOptions::default()).await?.or_error().await?;
    if answer.headers.media_type() != "text/event-stream" {
        return Err(unreadable(format_args!("its events come as {:?}", answer.headers.media_type())));
    }
    let mut parser = sse::Parser::new(http.limits().event_bytes());
    Ok(Box::pin(answer.err_into().and_then(move |bytes| ready(read_events(&mut parser, &bytes)))))
}

fn read_events(parser: &mut sse::Parser, bytes: &[u8]) -> Result<Vec<AgentServerEvent>, AgentError> {
    let mut events = Vec::new();
    let fed = parser.feed(bytes, |item| {
        if let sse::Item::Event { data, .. } = item {
            events.push(
                serde_json::from_slice(data)
                    .map_err(|cause| Error::new(ErrorKind::Api, cause.to_string()))?,
            );
        }
        Ok(())
    });
    match fed {
        Ok(()) => Ok(events),
        Err(cause) if cause.kind == ErrorKind::Api => Err(unreadable(cause)),
        Err(cause) => Err(AgentError::new(AgentErrorCode::StreamFrameTooLarge, &cause.message)),
    }
}
