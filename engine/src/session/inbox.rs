//! The work that a session has been given, in order of arrival.

use std::{
    collections::VecDeque,
    pin::Pin,
    task::{Context, Poll, Waker},
};

use futures_channel::oneshot;
use futures_util::FutureExt;
use serde::Serialize;
use tavern_kit::portable::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::{SendOptions, TurnRequest};
use crate::{
    EngineError, ErrorCode, Result,
    id::{InputId, RequestId},
    provider::ModelChoice,
    turn::TurnReport,
};

/// The answer to a call that is already under way. Dropping it cancels nothing.
pub struct Pending<T>(oneshot::Receiver<Result<T>>);

pub(super) type Answer<T> = oneshot::Sender<Result<T>>;

/// Input that is in the store, if there is one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SendReceipt {
    pub status: SendStatus,
    pub input_id: InputId,
    /// The turn that it began, or that was running.
    pub request_id: RequestId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SendStatus {
    Started,
    Steered,
    Queued,
}

#[derive(Default)]
pub(super) struct Inbox {
    pub jobs: VecDeque<Job>,
    /// Turn jobs that wait or run.
    pub turns: usize,
    /// A task is working through the jobs.
    pub is_working: bool,
    pub is_closed: bool,
    /// The parent of every job's signal, until the next interruption.
    pub cancel: CancellationToken,
    /// The running turn, waiting for input.
    pub listener: Option<Waker>,
    pub idlers: Vec<oneshot::Sender<()>>,
}

pub(super) enum Job {
    Turn(Box<TurnJob>),
    /// Work that needs the session idle.
    Chore(BoxFuture<'static, ()>),
}

pub(super) struct TurnJob {
    pub request: TurnRequest,
    pub options: SendOptions,
    pub model: ModelChoice,
    pub cancel: CancellationToken,
    pub caller: Caller,
}

pub(super) enum Caller {
    /// Waits until the input is accepted, perhaps by a turn that is running.
    Sender(Answer<SendReceipt>),
    /// Waits for the whole turn.
    Waiter(Answer<TurnReport>),
    /// The turn before, which left input over.
    Chain,
}

impl Inbox {
    pub fn check_open(&self) -> Result<()> {
        if self.is_closed {
            Err(EngineError::new(ErrorCode::SessionClosed, "The session is closed"))
        } else {
            Ok(())
        }
    }

    pub fn check_idle(&self) -> Result<()> {
        self.check_open()?;
        if self.turns > 0 {
            Err(EngineError::new(ErrorCode::TurnRunning, "A turn is running"))
        } else {
            Ok(())
        }
    }

    /// The next job, if it is input that a running turn can take.
    pub fn poll_input(&mut self, context: &Context<'_>) -> Poll<Box<TurnJob>> {
        match self.jobs.pop_front() {
            Some(Job::Turn(job)) if matches!(job.caller, Caller::Sender(_)) => {
                self.turns -= 1;
                return Poll::Ready(job);
            }
            other => other.into_iter().for_each(|job| self.jobs.push_front(job)),
        }
        self.listener = Some(context.waker().clone());
        Poll::Pending
    }
}

impl<T> Pending<T> {
    pub(super) fn channel() -> (Answer<T>, Self) {
        let (answer, receiver) = oneshot::channel();
        (answer, Self(receiver))
    }

    pub(super) fn ready(result: Result<T>) -> Self {
        let (answer, pending) = Self::channel();
        let _ = answer.send(result);
        pending
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let dropped = |_| {
            Err(EngineError::new(
                ErrorCode::HostFailed,
                "The session's task panicked, or its runtime stopped",
            ))
        };
        self.0.poll_unpin(context).map(|answer| answer.unwrap_or_else(dropped))
    }
}
