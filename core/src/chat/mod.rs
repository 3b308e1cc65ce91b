//! The chat store: what a front end shows of a session or a temporary conversation, kept equal to the server's
//! through stops, broken connections and other writers.
//!
//! ```no_run
//! use futures_util::StreamExt;
//! use tavern_kit::{Client, chat::*};
//!
//! # async fn chat(client: Client) -> tavern_kit::Result<()> {
//! let (chat, mut patches) = client.chat(ChatOptions::session("session-id"))?;
//! chat.send("Hello", Default::default());
//! chat.dispose_when_done();
//! let mut snapshot = ChatSnapshot::default();
//! while let Some(batch) = patches.next().await {
//!     snapshot.extend(batch);
//!     println!("{:?}: {:?}", snapshot.status, snapshot.pending);
//! }
//! # Ok(()) }
//! ```

mod driver;
mod floor;
mod history;
mod members;
mod options;
mod recovery;
mod remote;
mod reply;
mod snapshot;
mod store;
mod turn;
mod view;

use std::{
    pin::Pin,
    task::{Context, Poll},
};

pub use driver::ChatPatches;
use futures_channel::{mpsc, oneshot};
use futures_util::FutureExt;
pub use options::{ChatGenerationParams, ChatOptions, ChatTurnOptions};
pub use snapshot::{
    ChatMessage, ChatPatch, ChatPending, ChatSnapshot, ChatStatus, ChatTool, ChatTurn, ChatUnsent,
};

use self::{driver::Command, store::Store};
use crate::{
    Client, Error, ErrorKind, Result,
    codec::{JsonText, to_public},
};

/// Gives a chat its orders. They are carried out while its [`ChatPatches`] are polled.
#[derive(Clone, Debug)]
pub struct Chat(mpsc::UnboundedSender<(Command, Promise)>);

/// How an order ended. It need not be awaited, since the snapshot tells the same, and dropping it cancels nothing.
///
/// It resolves once the patches that show the outcome have been taken, and more have been asked for.
#[derive(Debug)]
pub struct Receipt(oneshot::Receiver<Result<()>>);

type Promise = oneshot::Sender<Result<()>>;

impl Client {
    /// Opens a chat on its newest floors. Nothing is sent until the patches are polled.
    pub fn chat(&self, options: ChatOptions) -> Result<(Chat, ChatPatches)> {
        Chat::open_untyped(self, JsonText(&to_public(&options)))
    }
}

impl Chat {
    /// Sends the user's message, once. It ends among the `messages` with its reply, or comes back as `unsent`, or
    /// stays `unconfirmed`. While a turn is pending it comes back at once.
    pub fn send(&self, text: impl Into<String>, options: ChatTurnOptions) -> Receipt {
        self.begin_untyped(Some(text.into()), to_public(&options))
    }

    /// Answers the last message again. The old reply stays until the new one has been saved.
    pub fn regenerate(&self, options: ChatTurnOptions) -> Receipt {
        self.begin_untyped(None, to_public(&options))
    }

    /// Stops the turn, if the snapshot says that it can be.
    pub fn stop(&self) {
        self.order(Command::Stop);
    }

    /// Shows another version of a floor's reply, from 1 to its message's `version_count`.
    pub fn select_page(&self, floor_id: impl Into<String>, version: u32) -> Receipt {
        self.order(Command::SelectPage { floor_id: floor_id.into(), version })
    }

    pub fn load_earlier(&self) -> Receipt {
        self.order(Command::LoadEarlier)
    }

    /// Catches up with the server, as after a phone wakes or another tab writes, and looks again for a turn that
    /// is unconfirmed.
    pub fn refresh(&self) -> Receipt {
        self.order(Command::Refresh)
    }

    /// Closes every connection and ends the patches. A turn that was running is left `unconfirmed`.
    pub fn dispose(&self) {
        self.order(Command::Dispose);
    }

    /// As `dispose`, once the turn that this chat has sent is over.
    pub fn dispose_when_done(&self) {
        self.order(Command::DisposeWhenDone);
    }

    /// As [`Client::chat`], from [`ChatOptions`] as public JSON.
    pub fn open_untyped(client: &Client, options: JsonText<'_>) -> Result<(Self, ChatPatches)> {
        let (sender, receiver) = mpsc::unbounded();
        Ok((Self(sender), ChatPatches::new(Store::new(client, options)?, receiver)))
    }

    /// `send`, or without an input `regenerate`, from [`ChatTurnOptions`] as public JSON.
    pub fn begin_untyped(&self, input: Option<String>, options: Vec<u8>) -> Receipt {
        self.order(Command::Turn { input, options })
    }

    fn order(&self, command: Command) -> Receipt {
        let (promise, receipt) = oneshot::channel();
        // A closed chat drops the promise, which its receipt reports.
        let _ = self.0.unbounded_send((command, promise));
        Receipt(receipt)
    }
}

impl Future for Receipt {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let closed = |_| Err(Error::new(ErrorKind::Cancelled, "The chat has been disposed of"));
        self.0.poll_unpin(context).map(|outcome| outcome.unwrap_or_else(closed))
    }
}
