//! Carries out a chat's orders, and hands out the patches that they cause.

use std::{
    collections::VecDeque,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_channel::mpsc::UnboundedReceiver;
use futures_util::{Stream, StreamExt};

use super::{ChatPatch, ChatStatus, Promise, store::Store, view::Outcome};
use crate::portable::BoxFuture;

#[derive(Debug)]
pub(super) enum Command {
    Turn { input: Option<String>, options: Vec<u8> },
    Stop,
    SelectPage { floor_id: String, version: u32 },
    LoadEarlier,
    Refresh,
    Dispose,
    DisposeWhenDone,
}

/// The changes to a chat's snapshot, in batches. Polling it is what runs the chat, and dropping it closes every
/// connection. It ends when the chat is disposed of, or has nothing left to do and no [`Chat`](super::Chat).
#[must_use = "a chat does nothing unless its patches are polled"]
pub struct ChatPatches {
    store: Arc<Store>,
    /// Gone when no more are taken.
    commands: Option<UnboundedReceiver<(Command, Promise)>>,
    /// Orders run one after another, but earlier floors can load beside them.
    orders: Lane,
    paging: Lane,
    closes_after_turn: bool,
    /// Those that the last batch has shown.
    outcomes: Vec<Outcome>,
}

/// Only the first task is polled. That happens after every command, so a task that waits for one needs no waker.
#[derive(Default)]
struct Lane(VecDeque<BoxFuture<'static, ()>>);

impl Lane {
    fn advance(&mut self, context: &mut Context<'_>) {
        while self.0.front_mut().is_some_and(|task| task.as_mut().poll(context).is_ready()) {
            self.0.pop_front();
        }
    }
}

impl ChatPatches {
    pub(super) fn new(store: Store, commands: UnboundedReceiver<(Command, Promise)>) -> Self {
        let is_restored = store.view().turn().is_some();
        let mut patches = Self {
            store: Arc::new(store),
            commands: Some(commands),
            orders: Lane::default(),
            paging: Lane::default(),
            closes_after_turn: false,
            outcomes: Vec::new(),
        };
        patches.refresh(None, is_restored);
        patches
    }

    fn obey(&mut self, command: Command, promise: Promise) {
        let store = self.store.clone();
        if !matches!(command, Command::Stop | Command::Dispose | Command::DisposeWhenDone) {
            store.view().set_error(None);
        }
        match command {
            Command::Turn { input, options } => match store.accept(input) {
                Ok(()) => {
                    self.orders.0.push_back(Box::pin(async move { store.run_turn(&options, promise).await }))
                }
                refused => {
                    store.view().resolve(Some(promise), refused);
                    // The user is back, and so may the network be.
                    if store.view().status() == ChatStatus::Unconfirmed {
                        self.refresh(None, false);
                    }
                }
            },
            Command::Stop if store.view().can_stop() => store.view().set_status(ChatStatus::Stopping, false),
            Command::Stop => {}
            Command::SelectPage { floor_id, version } => self.orders.0.push_back(Box::pin(async move {
                let result = store.select_page(&floor_id, version).await;
                store.view().resolve(Some(promise), result);
            })),
            Command::LoadEarlier => self.paging.0.push_back(Box::pin(async move {
                let result = store.load_earlier().await;
                store.view().resolve(Some(promise), result);
            })),
            Command::Refresh => {
                store.view().is_suspicious = true;
                self.refresh(Some(promise), false);
            }
            Command::Dispose => self.close(),
            Command::DisposeWhenDone => self.closes_after_turn = true,
        }
    }

    fn refresh(&mut self, promise: Option<Promise>, is_restored: bool) {
        let store = self.store.clone();
        self.orders.0.push_back(Box::pin(async move { store.refresh(promise, is_restored).await }));
    }

    fn is_done(&self) -> bool {
        let view = self.store.view();
        let is_between_turns = view.turn().is_none() || view.status() == ChatStatus::Unconfirmed;
        let is_abandoned = self.commands.is_none() && self.orders.0.is_empty() && self.paging.0.is_empty();
        is_abandoned || (self.closes_after_turn && is_between_turns)
    }

    fn close(&mut self) {
        (self.commands, self.orders, self.paging) = Default::default();
        let mut view = self.store.view();
        if view.status() != ChatStatus::Closed {
            view.leave_turn(ChatStatus::Closed);
        }
    }
}

impl Stream for ChatPatches {
    type Item = Vec<ChatPatch>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.outcomes.clear();
        while let Some(Poll::Ready(next)) =
            self.commands.as_mut().map(|commands| commands.poll_next_unpin(context))
        {
            match next {
                Some((command, promise)) => self.obey(command, promise),
                None => self.commands = None,
            }
        }
        self.orders.advance(context);
        self.paging.advance(context);
        if self.is_done() {
            self.close();
        }
        let Self { store, outcomes, .. } = &mut *self;
        let mut view = store.view();
        if view.patches.is_empty() {
            view.outcomes.clear();
            return if view.status() == ChatStatus::Closed { Poll::Ready(None) } else { Poll::Pending };
        }
        std::mem::swap(outcomes, &mut view.outcomes);
        Poll::Ready(Some(std::mem::take(&mut view.patches)))
    }
}
