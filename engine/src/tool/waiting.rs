//! Waiting for the host's code, which may hang or panic.

use std::{panic::AssertUnwindSafe, pin::pin, task::Poll, time::Duration};

use futures_util::{FutureExt, future::poll_fn};
use tavern_kit::Timer;
use tokio_util::sync::CancellationToken;

use super::{ToolErrorKind, ToolResult};

pub(crate) struct Patience<'a> {
    pub timer: &'a dyn Timer,
    pub cancel: &'a CancellationToken,
    pub limit: Option<Duration>,
}

/// Why work was dropped before its end.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cut {
    Cancelled,
    TimedOut(Duration),
    Panicked,
}

impl Patience<'_> {
    /// Work is never begun after a cancellation, but a result that is ready counts.
    pub async fn wait<T>(self, work: impl Future<Output = T>) -> Result<T, Cut> {
        if self.cancel.is_cancelled() {
            return Err(Cut::Cancelled);
        }
        let mut work = pin!(AssertUnwindSafe(work).catch_unwind());
        let mut cancelled = pin!(self.cancel.cancelled());
        let mut alarm = None;
        poll_fn(|task| {
            if let Poll::Ready(outcome) = work.as_mut().poll(task) {
                return Poll::Ready(outcome.map_err(|_| Cut::Panicked));
            }
            if cancelled.as_mut().poll(task).is_ready() {
                return Poll::Ready(Err(Cut::Cancelled));
            }
            let Some(limit) = self.limit else { return Poll::Pending };
            let alarm = alarm.get_or_insert_with(|| self.timer.sleep(limit));
            alarm.as_mut().poll(task).map(|()| Err(Cut::TimedOut(limit)))
        })
        .await
    }
}

impl Cut {
    pub fn describe(self, subject: &str) -> String {
        match self {
            Self::Cancelled => format!("{subject} was stopped"),
            Self::TimedOut(limit) => format!("{subject} did not finish within {limit:?}"),
            Self::Panicked => format!("{subject} panicked"),
        }
    }

    pub fn result(self, message: String) -> ToolResult {
        let kind = match self {
            Self::Cancelled => ToolErrorKind::Aborted,
            Self::TimedOut(_) => ToolErrorKind::Timeout,
            Self::Panicked => ToolErrorKind::ExecutionFailed,
        };
        ToolResult::error(kind, message)
    }
}
