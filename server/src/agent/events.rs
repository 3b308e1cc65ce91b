//! A session's event stream. It reads from the store only as its client reads, so one that stalls holds a page.

use std::{fmt::Write, sync::Arc, time::Duration};

use axum::{extract::Query, http::request::Parts, response::Response};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use tavern_engine::{
    id::SessionId,
    remote::{AgentError, AgentErrorCode, RouteState},
};
use tokio::time::{sleep, timeout};

use super::{Principal, Refusal, Scope, Service, admission::Place, answer};
use crate::runtime::{Subscription, Topic};

const PAGE: u32 = 64;
/// Also how long a lost signal can delay an event.
const HEARTBEAT: Duration = Duration::from_secs(15);

#[derive(Deserialize)]
struct Cursor {
    after: Option<u64>,
}

struct Reader {
    service: Arc<Service>,
    session_id: SessionId,
    after: u64,
    news: Subscription,
    is_caught_up: bool,
    /// The event with which the session has closed.
    last: Option<u64>,
    _place: Place,
}

pub(super) async fn open(
    service: Arc<Service>,
    principal: Principal,
    id: &str,
    head: &Parts,
) -> Result<Response, Refusal> {
    principal.require(Scope::ReadSessions)?;
    let place = service.admission.open_stream(&principal.tenant_id)?;
    let (session_id, after) = (SessionId::new(id).map_err(|_| Refusal::no_session())?, cursor(head)?);
    let news = service.store.backend.signals().subscribe(Topic::Events(session_id.clone()));
    let route = service
        .store
        .for_tenant(&principal.tenant_id)
        .route(&session_id)
        .await?
        .ok_or_else(Refusal::no_session)?;
    if !(route.forgotten..=route.head).contains(&after) {
        let message = format!(
            "This session replays only after events {} to {}. Read it again",
            route.forgotten, route.head
        );
        return Err(AgentError::new(AgentErrorCode::StaleCursor, message).into());
    }
    let life = principal
        .expires_at
        .map_or(Duration::MAX, |end| Duration::from_millis(end.saturating_sub(service.platform.now_ms())));
    let draining = service.draining.clone();
    let stop = async move { draining.run_until_cancelled(sleep(life)).await };
    let last = (route.session.state == RouteState::Completed).then_some(route.head);
    let reader = Reader { service, session_id, after, news, is_caught_up: false, last, _place: place };
    // The first comment carries the head through proxies that wait for a body.
    let frames = stream::iter([":\n\n".to_owned()]).chain(stream::unfold(reader, Reader::next_frames));
    Ok(answer::event_stream(frames.take_until(stop).map(|frames| Ok(frames.into()))))
}

fn cursor(head: &Parts) -> Result<u64, AgentError> {
    let invalid = || AgentError::invalid("The cursor must be a whole number");
    let Query(Cursor { after }) = Query::try_from_uri(&head.uri).map_err(|_| invalid())?;
    let resumed = head.headers.get("last-event-id").map(|id| id.to_str().ok()?.parse().ok());
    after.or(resumed.unwrap_or(Some(0))).ok_or_else(invalid)
}

impl Reader {
    /// After a failure or a gap the stream just ends, and the client hears why when it reconnects.
    async fn next_frames(mut self) -> Option<(String, Self)> {
        while self.last.is_none_or(|last| self.after < last) {
            let is_quiet = self.is_caught_up && timeout(HEARTBEAT, self.news.raised()).await.is_err();
            let page =
                self.service.store.backend.events(self.session_id.clone(), self.after, PAGE).await.ok()?;
            self.is_caught_up = page.len() < PAGE as usize;
            let mut frames = String::from(if is_quiet { ":\n\n" } else { "" });
            for event in page {
                self.after = Some(event.sequence).filter(|sequence| *sequence == self.after + 1)?;
                let _ = write!(frames, "id: {}\ndata: {}\n\n", event.sequence, event.json);
            }
            if !frames.is_empty() {
                return Some((frames, self));
            }
        }
        None
    }
}
