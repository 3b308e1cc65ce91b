//! The stream of a project's events: the stored ones after the cursor, then each as it is committed.

use std::{sync::Arc, time::Duration};

use futures_util::stream;
use serde_json::json;
use tavern_kit::transport::Response;
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

use super::events::Selection;
use crate::{
    database::{Access, Store},
    embedded::Instance,
    error::Result,
    wire::{self, Call, Wire},
};

const PAGE: i64 = 500;
/// Another process's writes give no signal.
const POLL: Duration = Duration::from_millis(250);

type Frames = mpsc::Sender<Vec<u8>>;

pub(crate) async fn stream(instance: Arc<Instance>, call: Call) -> Result<Response> {
    let after = call.parameter("after").or_else(|| call.headers.get("last-event-id").map(Into::into));
    let selection =
        instance.database.transact(Access::Read, move |store| Selection::new(store, &call, after)).await?;
    let (frames, mut queue) = mpsc::channel(2);
    instance.spawn(|instance, mut closing| async move {
        let serving = async {
            let error = tokio::select! {
                Err(error) = follow(&instance, selection, &frames) => error,
                () = beat(instance.options.heartbeat, &frames) => return,
            };
            let payload = json!({ "code": "project_event_stream_error", "message": error.message });
            let _ = frames.send(Wire::plain(&payload).event("error")).await;
            // After an error the server falls silent, and leaves the closing to the client.
            std::future::pending().await
        };
        tokio::select! {
            () = serving => {}
            () = frames.closed() => {}
            () = closing.requested() => {}
        }
    });
    Ok(wire::event_stream(stream::poll_fn(move |context| queue.poll_recv(context))))
}

async fn beat(interval: Duration, frames: &Frames) {
    loop {
        sleep(interval).await;
        if frames.send(b": heartbeat\n\n".into()).await.is_err() {
            return;
        }
    }
}

async fn follow(instance: &Instance, mut selection: Selection, frames: &Frames) -> Result<()> {
    let mut writes = instance.database.writes();
    loop {
        writes.mark_unchanged();
        let page;
        (page, selection) =
            instance.database.transact(Access::Read, move |store| next_page(store, selection)).await?;
        if page.is_empty() {
            let _ = timeout(POLL, writes.changed()).await;
        } else if frames.send(page).await.is_err() {
            return Ok(());
        }
    }
}

/// The next events as frames, and what is wanted after them.
fn next_page(store: &Store, mut selection: Selection) -> Result<(Vec<u8>, Selection)> {
    let events = selection.read(store, PAGE)?;
    let mut page = Vec::new();
    for event in &events {
        page.extend(format!("id: {}\n", event.sequence).bytes());
        page.extend(Wire::of(event)?.event(&event.r#type));
    }
    // Past what the filters hide too, or each write would scan it again.
    let latest = "SELECT max(coalesce(max(sequence), 0), ?2) FROM events WHERE project_id = ?1";
    selection.after = match events.get(PAGE as usize - 1) {
        Some(last) => last.sequence,
        None => store.value(latest, (&selection.project_id, selection.after))?,
    };
    Ok((page, selection))
}
