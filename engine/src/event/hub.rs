//! Stamps events and hands them to each subscriber.

use std::{
    collections::{BTreeMap, VecDeque},
    future::poll_fn,
    pin::{Pin, pin},
    sync::{Arc, Mutex},
    task::{Context, Poll, Waker, ready},
    time::Duration,
};

use futures_util::Stream;

use super::{AgentEvent, SessionStreamEvent, queue::Queue};
use crate::{
    Platform,
    id::{RequestId, SessionId},
    platform::lock,
};

/// How long a burst waits for a subscriber before counting it as slow.
const PATIENCE: Duration = Duration::from_millis(200);

/// The sending end of a session's events.
#[derive(Clone)]
pub struct Emitter {
    session_id: SessionId,
    platform: Platform,
    hub: Arc<Mutex<Hub>>,
}

/// One subscriber's cursor. It is a `Stream`, which ends after `session.ended`.
pub struct Events {
    hub: Arc<Mutex<Hub>>,
    key: u64,
    taken: VecDeque<SessionStreamEvent>,
}

#[derive(Default)]
struct Hub {
    seq: u64,
    turn_id: Option<RequestId>,
    /// Key 0 is the backlog, which waits for the first subscriber.
    queues: BTreeMap<u64, Queue>,
    subscribers: u64,
    waiting_for_room: Option<Waker>,
    has_ended: bool,
}

impl Emitter {
    pub fn new(session_id: SessionId, platform: Platform) -> Self {
        let hub = Hub { queues: [(0, Queue::default())].into(), ..Hub::default() };
        Self { session_id, platform, hub: Arc::new(Mutex::new(hub)) }
    }

    pub fn emit(&self, event: AgentEvent) {
        self.emit_in_burst(event);
    }

    /// The first subscriber gets the backlog, and later ones start from now.
    pub fn subscribe(&self) -> Events {
        let mut hub = lock(&self.hub);
        let key = hub.subscribers;
        hub.subscribers += 1;
        hub.queues.entry(key).or_default();
        Events { hub: self.hub.clone(), key, taken: VecDeque::new() }
    }

    /// Lets subscribers that are reading keep up with a burst, so that they miss nothing.
    pub(crate) async fn wait_for_readers(&self) {
        if self.platform.within(PATIENCE, self.room()).await.is_none() {
            lock(&self.hub).queues.values_mut().for_each(|queue| queue.is_lagging |= queue.is_crowded());
        }
    }

    /// Events carry this id until the one that ends the turn.
    pub(crate) fn enter_turn(&self, turn_id: RequestId) {
        lock(&self.hub).turn_id = Some(turn_id);
    }

    /// True if it is time to [`wait_for_readers`](Self::wait_for_readers).
    pub(crate) fn emit_in_burst(&self, event: AgentEvent) -> bool {
        let ts = self.platform.now_ms();
        let hub = &mut *lock(&self.hub);
        if hub.has_ended {
            return false;
        }
        hub.seq += 1;
        hub.has_ended = matches!(event, AgentEvent::SessionEnded);
        let turn_id = if event.ends_turn() { hub.turn_id.take() } else { hub.turn_id.clone() };
        let event = SessionStreamEvent {
            turn_id,
            ..SessionStreamEvent::new(event, self.session_id.clone(), hub.seq, ts)
        };
        let copies = std::iter::repeat_n(event, hub.queues.len());
        for (queue, event) in hub.queues.values_mut().zip(copies) {
            queue.push(event);
            queue.reader.take().into_iter().for_each(Waker::wake);
        }
        hub.is_crowded()
    }

    async fn room(&self) {
        poll_fn(|context| {
            let mut hub = lock(&self.hub);
            hub.waiting_for_room = hub.is_crowded().then(|| context.waker().clone());
            if hub.waiting_for_room.is_some() { Poll::Pending } else { Poll::Ready(()) }
        })
        .await;
    }
}

impl Hub {
    fn is_crowded(&self) -> bool {
        self.subscribers > 0 && self.queues.values().any(|queue| queue.is_crowded() && !queue.is_lagging)
    }

    fn made_room(&mut self) {
        self.waiting_for_room.take().into_iter().for_each(Waker::wake);
    }
}

impl Events {
    /// All that has arrived, which is never nothing, or `None` at the end.
    pub async fn next_batch(&mut self) -> Option<Vec<SessionStreamEvent>> {
        poll_fn(|context| self.poll_fill(context)).await;
        Some(Vec::from(std::mem::take(&mut self.taken))).filter(|batch| !batch.is_empty())
    }

    /// Hands `hear` each batch until `work` is done, with all that `work` emitted before it was.
    pub async fn follow<T>(
        mut self,
        work: impl Future<Output = T>,
        mut hear: impl FnMut(Vec<SessionStreamEvent>),
    ) -> T {
        let mut work = pin!(work);
        poll_fn(|context| {
            let done = work.as_mut().poll(context);
            while self.poll_fill(context).is_ready() && !self.taken.is_empty() {
                hear(std::mem::take(&mut self.taken).into());
            }
            done
        })
        .await
    }

    fn poll_fill(&mut self, context: &Context<'_>) -> Poll<()> {
        if !self.taken.is_empty() {
            return Poll::Ready(());
        }
        let hub = &mut *lock(&self.hub);
        let queue = hub.queues.entry(self.key).or_default();
        self.taken = queue.take();
        if self.taken.is_empty() && !hub.has_ended {
            queue.reader = Some(context.waker().clone());
            return Poll::Pending;
        }
        hub.made_room();
        Poll::Ready(())
    }
}

impl Stream for Events {
    type Item = SessionStreamEvent;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<SessionStreamEvent>> {
        ready!(self.poll_fill(context));
        Poll::Ready(self.taken.pop_front())
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        let mut hub = lock(&self.hub);
        hub.queues.remove(&self.key);
        hub.made_room();
    }
}
