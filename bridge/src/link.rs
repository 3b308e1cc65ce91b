//! A call's line to JavaScript.

use std::{
    collections::{HashMap, VecDeque},
    future::poll_fn,
    io::Write,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Poll, Waker},
};

use futures_util::future::AbortHandle;
use tavern_kit::transport::Bytes;

use crate::Platform;

/// How far a call may get ahead of its reader.
const WINDOW_BYTES: usize = 512 * 1024;

pub enum Message {
    Json(Vec<u8>),
    Bytes(Bytes),
}

pub(crate) struct Switchboard {
    pub platform: Box<dyn Platform>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    last_id: u32,
    /// An unclosed JSON list, or nothing.
    outbox: Vec<u8>,
    outgoing_bytes: VecDeque<Bytes>,
    slots: HashMap<u32, Slot>,
}

/// A mailbox's contents. That of a call also has the means to cancel it.
#[derive(Default)]
struct Slot {
    messages: VecDeque<Message>,
    reader: Option<Waker>,
    abort: Option<AbortHandle>,
}

#[derive(Clone)]
pub struct Link {
    switchboard: Arc<Switchboard>,
    call: u32,
}

/// Where JavaScript's messages arrive. Dropping one that was asked for tells JavaScript to let go.
pub struct Mailbox {
    link: Link,
    id: u32,
}

impl Link {
    pub(crate) fn open(switchboard: &Arc<Switchboard>) -> (Self, Mailbox) {
        let link = Self { switchboard: switchboard.clone(), call: switchboard.open_slot() };
        (link.clone(), Mailbox { id: link.call, link })
    }

    pub fn id(&self) -> u32 {
        self.call
    }

    pub(crate) fn platform(&self) -> &dyn Platform {
        &*self.switchboard.platform
    }

    pub(crate) fn forget(&self) {
        self.switchboard.lock().slots.remove(&self.call);
    }

    pub fn post(&self, topic: &str, json: &[u8]) {
        self.post_for(self.call, topic, json);
    }

    /// Posts a `bytes` message, for which JavaScript calls `take_bytes`.
    pub fn post_bytes(&self, bytes: Bytes) {
        self.switchboard.lock().outgoing_bytes.push_back(bytes);
        self.post("bytes", b"null");
    }

    /// Posts a message that JavaScript answers.
    pub fn ask(&self, topic: &str, json: &[u8]) -> Mailbox {
        let id = self.switchboard.open_slot();
        self.post_for(id, topic, json);
        Mailbox { link: self.clone(), id }
    }

    /// Waits until the reader has taken all that was posted.
    pub async fn drained(&self) {
        self.ask("drain", b"null").next().await;
    }

    /// Counts what was posted in `ahead`, and waits for the reader whenever that fills the window. A reader that
    /// keeps up thus costs no message for each batch, and a slow one slows the socket.
    pub async fn pace(&self, ahead: &mut usize, posted: usize) {
        *ahead += posted;
        if *ahead >= WINDOW_BYTES {
            *ahead = 0;
            self.drained().await;
        }
    }

    fn post_for(&self, mailbox: u32, topic: &str, json: &[u8]) {
        let mut state = self.switchboard.lock();
        let was_empty = state.outbox.is_empty();
        state.outbox.reserve(json.len() + 64);
        state.outbox.push(if was_empty { b'[' } else { b',' });
        // Writing to a vector cannot fail.
        let _ = write!(state.outbox, "{},\"{topic}\",{mailbox},", self.call);
        state.outbox.extend_from_slice(json);
        drop(state);
        if was_empty {
            self.platform().wake();
        }
    }
}

impl Mailbox {
    /// Never ends by itself: when JavaScript has lost interest, it cancels the call.
    pub async fn next(&mut self) -> Message {
        poll_fn(|context| {
            let mut state = self.link.switchboard.lock();
            let Some(slot) = state.slots.get_mut(&self.id) else { return Poll::Pending };
            let message = slot.messages.pop_front();
            slot.reader = message.is_none().then(|| context.waker().clone());
            message.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// As `next`, where only JSON is expected.
    pub async fn next_json(&mut self) -> Vec<u8> {
        match self.next().await {
            Message::Json(json) => json,
            Message::Bytes(_) => b"null".into(),
        }
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        if self.id != self.link.call {
            self.link.switchboard.lock().slots.remove(&self.id);
            self.link.post_for(self.id, "release", b"null");
        }
    }
}

impl Switchboard {
    pub fn new(platform: Box<dyn Platform>) -> Self {
        Self { platform, state: Mutex::default() }
    }

    pub fn register(&self, call: u32, abort: AbortHandle) {
        self.lock().slots.entry(call).or_default().abort = Some(abort);
    }

    pub fn deliver(&self, mailbox: u32, message: Message) {
        let reader = self.lock().slots.get_mut(&mailbox).and_then(|slot| {
            slot.messages.push_back(message);
            slot.reader.take()
        });
        reader.into_iter().for_each(Waker::wake);
    }

    pub fn cancel(&self, call: u32) {
        let slot = self.lock().slots.remove(&call);
        slot.and_then(|slot| slot.abort).iter().for_each(AbortHandle::abort);
    }

    pub fn cancel_all(&self) {
        let slots = std::mem::take(&mut self.lock().slots);
        slots.values().flat_map(|slot| &slot.abort).for_each(AbortHandle::abort);
    }

    pub fn take(&self) -> Option<Vec<u8>> {
        let mut json = Some(std::mem::take(&mut self.lock().outbox)).filter(|json| !json.is_empty())?;
        json.push(b']');
        Some(json)
    }

    pub fn take_bytes(&self) -> Bytes {
        self.lock().outgoing_bytes.pop_front().unwrap_or_default()
    }

    fn open_slot(&self) -> u32 {
        let mut state = self.lock();
        let id = state.last_id.wrapping_add(1);
        state.last_id = id;
        state.slots.insert(id, Slot::default());
        id
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
