//! What every exported stream is made of. The generator makes a `Flow` and an `AsyncSequence` of each object
//! that has `next_batch` and `cancel`.

use std::{
    pin::{Pin, pin},
    task::{Context, Poll, ready},
};

use futures_util::{FutureExt, StreamExt, stream::Peekable};

use super::{Result, shared::Shared};
use crate::{
    Error, ErrorKind,
    portable::{BoxFuture, BoxStream},
    stream::MOST_ITEMS,
};

pub trait Source: Send + 'static {
    type Item;

    /// It is started afresh for each poll, so it must keep its progress in `self`.
    fn next_batch(&mut self) -> impl Future<Output = crate::Result<Option<Vec<Self::Item>>>>;

    /// What readers get once it is cancelled, or nothing if it has ended and is worth keeping.
    fn cancelled(&mut self, error: Error) -> Option<Error> {
        Some(error)
    }
}

/// Any stream, taken as many items at a time as are ready.
pub struct Items<T>(Peekable<BoxStream<'static, crate::Result<T>>>);

impl<T> From<BoxStream<'static, crate::Result<T>>> for Items<T> {
    fn from(items: BoxStream<'static, crate::Result<T>>) -> Self {
        Self(items.peekable())
    }
}

impl<T: Send + 'static> Source for Items<T> {
    type Item = T;

    async fn next_batch(&mut self) -> crate::Result<Option<Vec<T>>> {
        let Some(first) = self.0.next().await.transpose()? else { return Ok(None) };
        // An error waits for the next batch, so that the items before it are not lost.
        let ready = || Pin::new(&mut self.0).next_if(crate::Result::is_ok).now_or_never()??.ok();
        Ok(Some(std::iter::once(first).chain(std::iter::from_fn(ready)).take(MOST_ITEMS).collect()))
    }
}

/// An exported stream. There is one for each type of item, since uniffi has no generics.
#[doc(hidden)]
#[macro_export]
macro_rules! stream_object {
    ($(#[$doc:meta])* $name:ident($source:ty) -> $item:ty) => {
        $(#[$doc])*
        #[derive(uniffi::Object)]
        pub struct $name(pub(crate) $crate::foreign::Batches<$source>);

        #[uniffi::export]
        impl $name {
            async fn next_batch(&self) -> $crate::foreign::Result<Option<Vec<$item>>> {
                self.0.next().await
            }

            fn cancel(&self) {
                self.0.cancel();
            }
        }
    };
}
pub use stream_object;

/// A stream whose request is sent by its first read.
pub struct Batches<S>(Shared<State<S>>);

enum State<S> {
    Opening(BoxFuture<'static, crate::Result<S>>),
    Open(S),
    Closed(Error),
}

impl<S: Source> Batches<S> {
    pub fn new(open: impl IntoFuture<Output = crate::Result<S>, IntoFuture: Send + 'static>) -> Self {
        Self(Shared::new(State::Opening(open.into_future().boxed())))
    }

    pub fn open(source: S) -> Self {
        Self(Shared::new(State::Open(source)))
    }

    pub async fn next(&self) -> Result<Option<Vec<S::Item>>> {
        self.read(|source, context| pin!(source.next_batch()).poll(context)).await
    }

    /// Polls the source once it is open. A read that is dropped, with its coroutine or task, cancels the stream.
    pub async fn read<R>(
        &self,
        mut poll: impl FnMut(&mut S, &mut Context<'_>) -> Poll<crate::Result<R>>,
    ) -> Result<R> {
        let guard = CancelOnDrop(self);
        let read = self.0.poll(|state, context| {
            loop {
                match state {
                    State::Opening(open) => {
                        *state = ready!(open.poll_unpin(context)).map_or_else(State::Closed, State::Open);
                    }
                    State::Open(source) => return poll(source, context),
                    State::Closed(error) => return Poll::Ready(Err(error.clone())),
                }
            }
        });
        let outcome = read.await;
        std::mem::forget(guard);
        Ok(outcome?)
    }

    pub fn cancel(&self) {
        self.0.change(|state| {
            let error = Error::new(ErrorKind::Cancelled, "The stream was cancelled");
            let error = match state {
                State::Opening(_) => Some(error),
                State::Open(source) => source.cancelled(error),
                State::Closed(_) => None,
            };
            if let Some(error) = error {
                *state = State::Closed(error);
            }
        });
    }
}

struct CancelOnDrop<'a, S: Source>(&'a Batches<S>);

impl<S: Source> Drop for CancelOnDrop<'_, S> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
