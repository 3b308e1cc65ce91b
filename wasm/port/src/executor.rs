//! Runs tasks until all of them wait. They wait only for JavaScript, which then calls in again, so no promise or
//! microtask stands between an arriving chunk and its callback.

use std::{
    cell::RefCell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll, Wake, Waker},
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tavern_kit::portable::BoxFuture;

thread_local! {
    static TASKS: RefCell<FuturesUnordered<BoxFuture<'static, ()>>> = RefCell::default();
    /// Apart, since a running task can spawn another.
    static SPAWNED: RefCell<Vec<BoxFuture<'static, ()>>> = RefCell::default();
    static WOKEN: Arc<Flag> = Arc::default();
}

#[derive(Default)]
struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

pub fn spawn(task: BoxFuture<'static, ()>) {
    SPAWNED.with_borrow_mut(|spawned| spawned.push(task));
    WOKEN.with(Wake::wake_by_ref);
}

pub fn run_until_stalled() {
    let woken = WOKEN.with(Arc::clone);
    let waker = Waker::from(woken.clone());
    TASKS.with_borrow_mut(|tasks| {
        loop {
            woken.0.store(false, Relaxed);
            SPAWNED.with_borrow_mut(|spawned| tasks.extend(spawned.drain(..)));
            let has_ended_one =
                tasks.poll_next_unpin(&mut Context::from_waker(&waker)) == Poll::Ready(Some(()));
            if !has_ended_one && !woken.0.load(Relaxed) {
                return;
            }
        }
    });
}
