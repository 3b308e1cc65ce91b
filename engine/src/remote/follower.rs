//! Reads numbered items over connections that break: each once, and in order.

use std::time::Duration;

use futures_util::{Stream, StreamExt, stream};
use tavern_kit::{
    Backoff, Timer,
    portable::{BoxStream, MaybeSend, MaybeSync},
};

use super::{AgentError, AgentErrorCode};
use crate::Platform;

const FIRST_WAIT_MS: u32 = 250;
const LONGEST_WAIT_MS: u32 = 5_000;
/// A server that asks for more is not waited for.
const LONGEST_ASKED_WAIT_MS: u64 = 60_000;

pub trait Sequenced {
    fn sequence(&self) -> u64;

    fn is_last(&self) -> bool;
}

type Connection<Item> = BoxStream<'static, Result<Vec<Item>, AgentError>>;

/// Opens a stream of the items after that one. Any closure of this shape is one.
pub trait Connect<Item>: Fn(u64) -> Connection<Item> + MaybeSend + MaybeSync + 'static {}

impl<Item, F: Fn(u64) -> Connection<Item> + MaybeSend + MaybeSync + 'static> Connect<Item> for F {}

/// Drops repeats, reconnects after a break, and fails at a gap.
pub struct Follower<Item> {
    connect: Box<dyn Connect<Item>>,
    connection: Option<Connection<Item>>,
    attempts: Attempts,
    after: u64,
    /// `Ok` once the last item is out.
    ending: Option<Result<(), AgentError>>,
}

/// The waits between failures in a row.
pub(super) struct Attempts {
    platform: Platform,
    backoff: Backoff,
    most: u32,
    failed: u32,
}

impl<Item: Sequenced + 'static> Follower<Item> {
    /// It gives up after `most_attempts` failures in a row.
    pub fn new(connect: impl Connect<Item>, after: u64, most_attempts: u32, platform: Platform) -> Self {
        Self {
            connect: Box::new(connect),
            connection: None,
            attempts: Attempts::new(platform, most_attempts),
            after,
            ending: None,
        }
    }

    /// All that has arrived, which is never nothing, or `None` at the end.
    pub async fn next_batch(&mut self) -> Result<Option<Vec<Item>>, AgentError> {
        while self.ending.is_none() {
            let connection = self.connection.get_or_insert_with(|| (self.connect)(self.after));
            let ended =
                || Err(AgentError::new(AgentErrorCode::Unreachable, "The stream ended before its last item"));
            match connection.next().await.unwrap_or_else(ended) {
                Ok(batch) => {
                    let fresh = self.admit(batch);
                    if !fresh.is_empty() {
                        self.attempts = Attempts::new(self.attempts.platform.clone(), self.attempts.most);
                        return Ok(Some(fresh));
                    }
                }
                Err(error) => {
                    self.connection = None;
                    self.ending = self.attempts.wait_after(error).await.err().map(Err);
                }
            }
        }
        self.ending.clone().transpose().map(|_| None)
    }

    pub fn into_batches(self) -> impl Stream<Item = Result<Vec<Item>, AgentError>> {
        stream::try_unfold(self, |mut follower| async {
            Ok(follower.next_batch().await?.map(|batch| (batch, follower)))
        })
    }

    fn admit(&mut self, mut batch: Vec<Item>) -> Vec<Item> {
        batch.retain(|item| {
            let is_next = self.ending.is_none() && item.sequence() == self.after + 1;
            if is_next {
                (self.after, self.ending) = (item.sequence(), item.is_last().then_some(Ok(())));
            } else if item.sequence() > self.after {
                let gap = format!("The items from {} to {} are missing", self.after + 1, item.sequence() - 1);
                self.ending.get_or_insert(Err(AgentError::new(AgentErrorCode::StaleCursor, gap)));
            }
            is_next
        });
        self.connection.take_if(|_| self.ending.is_some());
        batch
    }
}

impl Attempts {
    pub fn new(platform: Platform, most: u32) -> Self {
        Self {
            backoff: Backoff::new(FIRST_WAIT_MS, LONGEST_WAIT_MS, platform.now()),
            platform,
            most,
            failed: 0,
        }
    }

    /// Gives the error back if there is to be no other attempt.
    pub async fn wait_after(&mut self, error: AgentError) -> Result<(), AgentError> {
        self.failed = self.failed.saturating_add(1);
        let asked_ms = error.retry_after_ms.unwrap_or(0);
        if !error.retryable || self.failed >= self.most || asked_ms > LONGEST_ASKED_WAIT_MS {
            return Err(error);
        }
        self.platform.sleep(self.backoff.next_wait().max(Duration::from_millis(asked_ms))).await;
        Ok(())
    }
}
