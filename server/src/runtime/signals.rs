//! Wakes those in this process who wait for something in the store. A signal says only "look again".

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize};
use tavern_engine::id::SessionId;
use tokio::sync::watch;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Topic {
    /// A session waits for a worker.
    Work,
    /// A command has changed a session that has one.
    Post(SessionId),
    Events(SessionId),
}

#[derive(Clone, Default)]
pub(crate) struct Signals(Arc<Mutex<HashMap<Topic, watch::Sender<()>>>>);

pub(crate) struct Subscription {
    signals: Signals,
    topic: Topic,
    raised: watch::Receiver<()>,
}

impl Signals {
    pub fn subscribe(&self, topic: Topic) -> Subscription {
        let raised = self.topics().entry(topic.clone()).or_default().subscribe();
        Subscription { signals: self.clone(), topic, raised }
    }

    pub fn raise(&self, topic: &Topic) {
        self.topics().get(topic).into_iter().for_each(|sender| sender.send_replace(()));
    }

    /// For when some may have been missed.
    pub fn raise_all(&self) {
        self.topics().values().for_each(|sender| sender.send_replace(()));
    }

    fn topics(&self) -> MutexGuard<'_, HashMap<Topic, watch::Sender<()>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Subscription {
    /// At once, if it has been since the last call.
    pub async fn raised(&mut self) {
        let _ = self.raised.changed().await;
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut topics = self.signals.topics();
        // Let go under the lock, so that of two that leave together one sees that it is the last.
        self.raised = watch::channel(()).1;
        if topics.get(&self.topic).is_some_and(|sender| sender.receiver_count() == 0) {
            topics.remove(&self.topic);
        }
    }
}
