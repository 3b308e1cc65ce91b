//! The two streams as Rust values.

use std::{
    collections::VecDeque,
    future::poll_fn,
    marker::PhantomData,
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_util::Stream;
use serde::de::DeserializeOwned;

use super::{EventKind, Progress, ProjectFrame, ProjectReader, RespondFrame, RespondReader};
use crate::{
    Error, Result,
    api::{ProjectEventRecord, TavernRespondChunkPayload, TavernRespondStreamEvent},
    call::{Invocation, Operation, Output, Returns},
    codec::from_public,
    portable::BoxFuture,
    shape::Described,
};

/// In a batch. More would not stay in the processor's cache.
pub(crate) const MOST_ITEMS: usize = 1024;

/// The events of a turn, up to `done`, and then its [`result`](Self::result). Dropping it cancels the turn.
pub struct RespondStream<T> {
    reader: RespondReader,
    events: Backlog<Waiting>,
    result: PhantomData<fn() -> T>,
}

/// An event is several hundred bytes wide, and a burst holds thousands of chunks.
enum Waiting {
    Chunk(String),
    Other(Box<TavernRespondStreamEvent>),
}

impl Waiting {
    fn into_text(self) -> Option<String> {
        if let Self::Chunk(text) = self { Some(text) } else { None }
    }
}

impl From<Waiting> for TavernRespondStreamEvent {
    fn from(event: Waiting) -> Self {
        match event {
            Waiting::Chunk(chunk) => Self::Chunk(TavernRespondChunkPayload { chunk }),
            Waiting::Other(event) => *event,
        }
    }
}

/// A project's events, for as long as one connection lasts. Heartbeats are left out.
pub struct ProjectEventStream {
    reader: ProjectReader,
    events: Backlog<ProjectEventRecord>,
}

/// Events that have been read and not yet taken, and then how the stream ended.
struct Backlog<Event> {
    events: VecDeque<Event>,
    end: Option<Result<()>>,
    end_taken: bool,
}

impl<T> RespondStream<T> {
    /// The events that have arrived, up to 1,024, or `None` after the last.
    pub async fn next_batch(&mut self) -> Result<Option<Vec<TavernRespondStreamEvent>>> {
        poll_fn(|context| self.poll_fill(context)).await;
        self.events.take_batch()
    }

    /// The pieces of the reply's text that have arrived, or `None` after the last. It passes over other events.
    pub async fn next_text(&mut self) -> Result<Option<Vec<String>>> {
        let mut pieces: Vec<_> = self.events.events.drain(..).filter_map(Waiting::into_text).collect();
        let operation = self.reader.operation();
        while pieces.is_empty() && self.events.end.is_none() {
            let read = self.reader.read(|frame| {
                if frame.kind() == EventKind::Chunk {
                    pieces.extend(typed_event(frame, operation)?.and_then(Waiting::into_text));
                }
                Ok(())
            });
            self.events.note(read.await);
        }
        if pieces.is_empty() { self.events.ending() } else { Ok(Some(pieces)) }
    }

    /// The reply as far as it has streamed.
    pub fn partial_text(&self) -> String {
        self.reader.partial_text()
    }

    /// Passes over the remaining events, and gives the outcome of the turn.
    pub async fn result(&mut self) -> Result<T>
    where
        T: DeserializeOwned,
    {
        self.events.events.clear();
        while self.events.end.is_none() {
            self.events.note(self.reader.read(|_| Ok(())).await);
        }
        self.events.end.clone().transpose()?;
        from_public(&self.reader.result()?).map_err(|mismatch| self.reader.operation().unreadable(&mismatch))
    }

    fn poll_fill(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let operation = self.reader.operation();
        self.events.poll_fill(|events| {
            self.reader.poll_read(context, &mut |frame| {
                events.extend(typed_event(frame, operation)?);
                Ok(())
            })
        })
    }
}

fn typed_event(frame: RespondFrame<'_>, operation: &Operation) -> Result<Option<Waiting>> {
    use TavernRespondStreamEvent as Event;
    let event = match frame {
        RespondFrame::Text(text) => from_public(text.0).map(Waiting::Chunk),
        RespondFrame::Event(event) => {
            let Some(json) = &event.decode()? else { return Ok(None) };
            let event = match event.kind {
                EventKind::Start => from_public(json).map(Event::Start),
                EventKind::Chunk => from_public(json).map(Event::Chunk),
                EventKind::Reasoning => from_public(json).map(Event::Reasoning),
                EventKind::StepNarration => from_public(json).map(Event::StepNarration),
                EventKind::Run => from_public(json).map(Event::Run),
                EventKind::Summary => from_public(json).map(Event::Summary),
                EventKind::Tool => from_public(json).map(Event::Tool),
                EventKind::Error => from_public(json).map(Event::Error),
                EventKind::Done => from_public(json).map(Event::Done),
            };
            event.map(|event| match event {
                Event::Chunk(payload) => Waiting::Chunk(payload.chunk),
                other => Waiting::Other(Box::new(other)),
            })
        }
    };
    event.map(Some).map_err(|mismatch| operation.unreadable(&mismatch))
}

impl<T> Stream for RespondStream<T> {
    type Item = Result<TavernRespondStreamEvent>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.poll_fill(context).map(|()| self.events.take_one())
    }
}

impl<T: Described + 'static> Output for RespondStream<T> {
    const RETURNS: Returns = Returns::RespondStream(T::SHAPE);

    fn receive(invocation: Invocation) -> BoxFuture<'static, Result<Self>> {
        Box::pin(async {
            Ok(Self {
                reader: RespondReader::open(invocation).await?,
                events: Backlog::new(),
                result: PhantomData,
            })
        })
    }
}

impl ProjectEventStream {
    /// The events that have arrived, up to 1,024, or `None` once the server has closed the connection.
    pub async fn next_batch(&mut self) -> Result<Option<Vec<ProjectEventRecord>>> {
        poll_fn(|context| self.poll_fill(context)).await;
        self.events.take_batch()
    }

    fn poll_fill(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let operation = self.reader.operation();
        self.events.poll_fill(|events| {
            self.reader.poll_read(context, &mut |frame| {
                if let ProjectFrame::Event(json) = frame {
                    events
                        .push_back(from_public(json.0).map_err(|mismatch| operation.unreadable(&mismatch))?);
                }
                Ok(())
            })
        })
    }
}

impl Stream for ProjectEventStream {
    type Item = Result<ProjectEventRecord>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.poll_fill(context).map(|()| self.events.take_one())
    }
}

impl Output for ProjectEventStream {
    const RETURNS: Returns = Returns::ProjectEvents;

    fn receive(invocation: Invocation) -> BoxFuture<'static, Result<Self>> {
        Box::pin(async {
            Ok(Self { reader: ProjectReader::open(invocation).await?, events: Backlog::new() })
        })
    }
}

impl<Event> Backlog<Event> {
    fn new() -> Self {
        Self { events: VecDeque::new(), end: None, end_taken: false }
    }

    /// Reads until there is something to take.
    fn poll_fill(
        &mut self,
        mut read: impl FnMut(&mut VecDeque<Event>) -> Poll<Result<Progress>>,
    ) -> Poll<()> {
        while self.events.is_empty() && self.end.is_none() {
            let progress = ready!(read(&mut self.events));
            self.note(progress);
        }
        Poll::Ready(())
    }

    fn note(&mut self, progress: Result<Progress>) {
        if progress != Ok(Progress::More) {
            self.end = Some(progress.map(drop));
        }
    }

    fn take_one<Taken: From<Event>>(&mut self) -> Option<Result<Taken>> {
        self.events.pop_front().map(|event| Ok(event.into())).or_else(|| self.take_error().map(Err))
    }

    fn take_batch<Taken: From<Event>>(&mut self) -> Result<Option<Vec<Taken>>> {
        if self.events.is_empty() {
            self.ending()
        } else {
            Ok(Some(self.events.drain(..MOST_ITEMS.min(self.events.len())).map(Taken::from).collect()))
        }
    }

    fn ending<Batch>(&mut self) -> Result<Option<Batch>> {
        self.take_error().map_or(Ok(None), Err)
    }

    /// A stream gives its error once, and then ends.
    fn take_error(&mut self) -> Option<Error> {
        self.end.clone()?.err().filter(|_| !std::mem::replace(&mut self.end_taken, true))
    }
}
