//! The core as JavaScript sees it, the same through wasm and through the Node addon.
//!
//! JavaScript starts a *call* with a command, and the call's task posts messages to an outbox. JavaScript takes
//! the whole outbox at once and reads it with one `JSON.parse`, however many calls and events it holds. What a
//! task needs of the host (a `fetch`, a timer, credentials) it asks for with a message, and the replies come
//! back to a mailbox. `js/src/bridge` is the other end.

mod chat;
mod command;
mod host;
mod link;
mod operation;
mod raw;
mod watch;

use std::{panic::AssertUnwindSafe, sync::Arc};

use futures_util::{FutureExt, future::abortable};
pub use host::HostFetch;
pub use link::{Link, Mailbox, Message};
pub use operation::operation_table;
use tavern_kit::{
    ClientBuilder, Error, ErrorKind, Result,
    portable::{BoxFuture, MaybeSend, MaybeSync},
};

use self::{command::Command, link::Switchboard};

/// What differs between wasm and the addon.
pub trait Platform: MaybeSend + MaybeSync + 'static {
    fn spawn(&self, task: BoxFuture<'static, ()>);

    /// The outbox is no longer empty.
    fn wake(&self);

    /// Gives a call's client its timer, and the transport of that name.
    fn equip(&self, client: ClientBuilder, transport: &str, link: &Link) -> Result<ClientBuilder>;
}

pub struct Bridge(Arc<Switchboard>);

impl Bridge {
    pub fn new(platform: impl Platform) -> Self {
        Self(Arc::new(Switchboard::new(Box::new(platform))))
    }

    /// Starts a command of the client, and gives its call's id.
    pub fn start(&self, command: String, arguments: String, file: Option<Vec<u8>>) -> u32 {
        self.spawn(
            |link, mailbox| async move { Command::run(command, arguments, file, &link, mailbox).await },
        )
    }

    /// Starts a call and gives its id. Its last message is `value`, with the JSON that `work` gives, or `error`.
    pub fn spawn<Work>(&self, work: impl FnOnce(Link, Mailbox) -> Work) -> u32
    where
        Work: Future<Output = Result<Vec<u8>>> + MaybeSend + 'static,
    {
        let (link, mailbox) = Link::open(&self.0);
        let (id, work) = (link.id(), AssertUnwindSafe(work(link.clone(), mailbox)).catch_unwind());
        let (task, abort) = abortable(work.map(move |outcome| {
            match outcome.unwrap_or_else(|_| Err(Error::new(ErrorKind::Decode, "Tavern Kit has panicked"))) {
                Ok(value) => link.post("value", &value),
                Err(error) => link.post("error", &serde_json::to_vec(&*error).unwrap_or_default()),
            }
            link.forget();
        }));
        self.0.register(id, abort);
        self.0.platform.spawn(Box::pin(task.map(drop)));
        id
    }

    /// A call with no task and no end, for asking things of JavaScript.
    pub fn open_link(&self) -> Link {
        Link::open(&self.0).0
    }

    /// Delivers to a call's own mailbox, or to that of something it has asked for.
    pub fn send(&self, mailbox: u32, message: Message) {
        self.0.deliver(mailbox, message);
    }

    /// Drops a call's task, which closes its connection.
    pub fn cancel(&self, call: u32) {
        self.0.cancel(call);
    }

    /// The waiting messages, as one flat JSON list of `call, topic, mailbox, payload`.
    pub fn take(&self) -> Option<Vec<u8>> {
        self.0.take()
    }

    /// The bytes of the oldest `bytes` message that has not been given its own.
    pub fn take_bytes(&self) -> tavern_kit::transport::Bytes {
        self.0.take_bytes()
    }
}

/// Nobody is left to hear of the calls, as when a worker thread ends.
impl Drop for Bridge {
    fn drop(&mut self) {
        self.0.cancel_all();
    }
}
