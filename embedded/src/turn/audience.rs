//! The reader of a turn's events. The turn never waits for it.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use futures_util::stream;
use tavern_kit::transport::Response;
use tokio::sync::mpsc;

use crate::wire::{self, Wire};

const MAX_BACKLOG_BYTES: usize = 8 * 1024 * 1024;

/// The default is nobody, for a turn that does not stream.
#[derive(Default)]
pub(super) struct Audience {
    frames: Option<mpsc::UnboundedSender<Vec<u8>>>,
    backlog: Arc<AtomicUsize>,
}

impl Audience {
    pub fn new() -> (Self, Response) {
        let (frames, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        let audience = Self { frames: Some(frames), backlog: Arc::default() };
        let backlog = audience.backlog.clone();
        let frames = stream::poll_fn(move |context| {
            queue
                .poll_recv(context)
                .map(|frame| frame.inspect(|frame| _ = backlog.fetch_sub(frame.len(), Relaxed)))
        });
        (audience, wire::event_stream(frames))
    }

    pub fn is_present(&self) -> bool {
        self.frames.is_some()
    }

    /// Such a reader is spared the snapshots of progress, whose bytes grow with the square of the reply.
    pub fn is_far_behind(&self) -> bool {
        self.backlog.load(Relaxed) > MAX_BACKLOG_BYTES
    }

    pub fn tell(&self, event: &str, payload: &Wire) {
        if let Some(frames) = &self.frames {
            let frame = payload.event(event);
            self.backlog.fetch_add(frame.len(), Relaxed);
            let _ = frames.send(frame);
        }
    }

    pub async fn left(&self) {
        match &self.frames {
            Some(frames) => frames.closed().await,
            None => std::future::pending().await,
        }
    }
}
