use std::{
    future::poll_fn,
    sync::{Mutex, MutexGuard, PoisonError},
    task::{Context, Poll, Waker},
};

/// Work that a reader polls, and that any thread can end at once, without waiting for a pending read.
///
/// Kotlin and Swift free an object when they please, so dropping it cannot be what closes its connection.
pub(super) struct Shared<T> {
    slot: Mutex<(T, Option<Waker>)>,
    /// The work remembers one waker, so its readers take turns.
    turn: futures_util::lock::Mutex<()>,
}

impl<T> Shared<T> {
    pub fn new(work: T) -> Self {
        Self { slot: Mutex::new((work, None)), turn: Default::default() }
    }

    pub async fn poll<R>(&self, mut poll: impl FnMut(&mut T, &mut Context<'_>) -> Poll<R>) -> R {
        let _turn = self.turn.lock().await;
        poll_fn(|context| {
            let (work, reader) = &mut *self.slot();
            let progress = poll(work, context);
            *reader = progress.is_pending().then(|| context.waker().clone());
            progress
        })
        .await
    }

    /// Changes the work, and has a waiting reader look at it again.
    pub fn change(&self, change: impl FnOnce(&mut T)) {
        let reader = {
            let (work, reader) = &mut *self.slot();
            change(work);
            reader.take()
        };
        reader.into_iter().for_each(Waker::wake);
    }

    fn slot(&self) -> MutexGuard<'_, (T, Option<Waker>)> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
