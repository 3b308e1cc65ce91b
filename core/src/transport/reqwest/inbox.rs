//! Runs one exchange on the I/O runtime and gathers what arrives, so that a reader on any thread gets all
//! of it at once. hyper by itself hands over one HTTP chunk at a time, and servers write two for each event.

use std::{
    future::poll_fn,
    pin::{Pin, pin},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Context, Poll, Waker},
};

use bytes::{Bytes, BytesMut};
use futures_util::Stream;
use tokio::{runtime::Handle, task::JoinHandle};

use crate::transport::{Failure, Headers, Response, TransportError};

/// With this much unread, the socket is left alone, so a slow reader slows the server.
const CAPACITY: usize = 256 * 1024;

pub struct Inbox {
    shared: Arc<Shared>,
    task: JoinHandle<()>,
}

#[derive(Default)]
struct Shared(Mutex<State>);

#[derive(Default)]
struct State {
    head: Option<(u16, Headers)>,
    unread: BytesMut,
    end: Option<Result<(), TransportError>>,
    reader: Option<Waker>,
    writer: Option<Waker>,
}

impl Inbox {
    pub fn start(runtime: &Handle, request: reqwest::RequestBuilder) -> Self {
        let shared = Arc::<Shared>::default();
        let writer = Writer(shared.clone());
        let task = runtime.spawn(async move {
            let end = writer.exchange(request).await;
            writer.0.lock().end = Some(end.map_err(TransportError::from));
        });
        Self { shared, task }
    }

    pub async fn response(self) -> Result<Response, TransportError> {
        let (status, headers) = poll_fn(|context| {
            let mut state = self.shared.lock();
            match (state.head.take(), &state.end) {
                (Some(head), _) => Poll::Ready(Ok(head)),
                (None, Some(Err(error))) => Poll::Ready(Err(error.clone())),
                (None, _) => state.wait(context),
            }
        })
        .await?;
        Ok(Response { status, headers, body: Box::pin(self) })
    }
}

impl Stream for Inbox {
    type Item = Result<Bytes, TransportError>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut state = self.shared.lock();
        if !state.unread.is_empty() {
            state.writer.take().into_iter().for_each(Waker::wake);
            return Poll::Ready(Some(Ok(state.unread.split().freeze())));
        }
        match &mut state.end {
            Some(end) => Poll::Ready(std::mem::replace(end, Ok(())).err().map(Err)),
            None => state.wait(context),
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct Writer(Arc<Shared>);

impl Writer {
    async fn exchange(&self, request: reqwest::RequestBuilder) -> reqwest::Result<()> {
        let mut response = request.send().await?;
        let headers =
            response.headers().iter().map(|(name, value)| (name, String::from_utf8_lossy(value.as_bytes())));
        self.0.lock().head = Some((response.status().as_u16(), headers.collect()));
        while let Some(chunk) = self.publishing_when_idle(response.chunk()).await? {
            self.0.lock().unread.extend_from_slice(&chunk);
            poll_fn(|context| self.poll_room(context)).await;
        }
        Ok(())
    }

    /// Wakes the reader only once the connection's task has had a turn and found nothing more.
    async fn publishing_when_idle<T>(&self, next: impl Future<Output = T>) -> T {
        let (mut next, mut yielded) = (pin!(next), false);
        poll_fn(|context| {
            let polled = next.as_mut().poll(context);
            if polled.is_pending() && std::mem::replace(&mut yielded, true) {
                self.0.publish();
            } else if polled.is_pending() {
                context.waker().wake_by_ref();
            }
            polled
        })
        .await
    }

    fn poll_room(&self, context: &mut Context<'_>) -> Poll<()> {
        let mut state = self.0.lock();
        if state.unread.len() < CAPACITY {
            return Poll::Ready(());
        }
        state.writer = Some(context.waker().clone());
        drop(state);
        self.0.publish();
        Poll::Pending
    }
}

/// Also reached when the runtime shuts down under the exchange, whose reader must not wait for ever.
impl Drop for Writer {
    fn drop(&mut self) {
        let stopped = || Err(TransportError::new(Failure::Interrupted, "the I/O runtime has stopped"));
        self.0.lock().end.get_or_insert_with(stopped);
        self.0.publish();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self) {
        let reader = self.lock().reader.take();
        reader.into_iter().for_each(Waker::wake);
    }
}

impl State {
    fn wait<T>(&mut self, context: &Context<'_>) -> Poll<T> {
        self.reader = Some(context.waker().clone());
        Poll::Pending
    }
}
