//! A session's chat store, run one order at a time.

use std::io;

use anyhow::{Context, Result};
use futures_util::StreamExt;
use tavern_kit::{
    Client, Error, ErrorKind,
    api::SessionRecord,
    chat::{Chat, ChatMessage, ChatOptions, ChatPatches, ChatSnapshot, ChatStatus, Receipt},
};

use super::{cast::Cast, transcript::Reply};
use crate::terminal;

/// How many turns are shown when a chat is taken up again, and how many more for each `/earlier`.
const SHOWN_FLOORS: u32 = 20;

pub struct Conversation {
    chat: Chat,
    patches: ChatPatches,
    pub snapshot: ChatSnapshot,
    pub cast: Cast,
}

pub enum Outcome {
    Replied,
    /// Nothing was saved.
    Stopped,
    /// The user would not wait, and the turn may yet be saved.
    Left,
    Failed(Error),
}

impl Conversation {
    pub async fn open(client: &Client, session: &SessionRecord) -> Result<Self> {
        let options = ChatOptions { page_size: Some(SHOWN_FLOORS), ..ChatOptions::session(&session.id) };
        let (chat, mut patches) = client.chat(options)?;
        let mut snapshot = ChatSnapshot::default();
        while snapshot.status == ChatStatus::Loading {
            snapshot.extend(patches.next().await.context("The chat closed as it opened")?);
        }
        if let Some(error) = snapshot.error {
            return Err(Error::from(error).into());
        }
        Ok(Self { chat, patches, snapshot, cast: Cast::of(session) })
    }

    /// Waits for a turn that another client is running, or that was left in doubt. Gives the messages that came.
    pub async fn catch_up(&mut self) -> Vec<ChatMessage> {
        let known = self.snapshot.messages.len();
        if self.snapshot.pending.is_some() {
            terminal::note("Waiting for the turn before this one");
            // If it is still not over, the next order fails and says so.
            tokio::select! {
                _ = self.finish(self.chat.refresh()) => {}
                _ = tokio::signal::ctrl_c() => {}
            }
        }
        self.snapshot.messages.get(known..).unwrap_or_default().to_vec()
    }

    pub async fn send(&mut self, message: &str, reply: Reply) -> io::Result<Outcome> {
        self.follow(self.chat.send(message, Default::default()), reply).await
    }

    pub async fn regenerate(&mut self, reply: Reply) -> io::Result<Outcome> {
        self.follow(self.chat.regenerate(Default::default()), reply).await
    }

    /// Chooses the next of the last message's greetings or swipes, if it has any.
    pub async fn next_version(&mut self) -> Result<Option<&ChatMessage>, Error> {
        let Some(last) = self.snapshot.messages.last().filter(|last| last.version_count > 1) else {
            return Ok(None);
        };
        self.finish(self.chat.select_page(&last.floor_id, last.version % last.version_count + 1)).await?;
        Ok(self.snapshot.messages.last())
    }

    pub async fn load_earlier(&mut self) -> Result<(), Error> {
        self.finish(self.chat.load_earlier()).await
    }

    async fn finish(&mut self, mut receipt: Receipt) -> Result<(), Error> {
        loop {
            tokio::select! {
                Some(batch) = self.patches.next() => self.snapshot.extend(batch),
                result = &mut receipt => return result,
            }
        }
    }

    async fn follow(&mut self, mut receipt: Receipt, mut reply: Reply) -> io::Result<Outcome> {
        let mut interrupts = terminal::interrupts()?;
        let mut was_interrupted = false;
        let outcome = loop {
            tokio::select! {
                Some(batch) = self.patches.next() => {
                    self.snapshot.extend(batch);
                    reply.update(&self.snapshot)?;
                }
                result = &mut receipt => break match result {
                    Ok(()) => Outcome::Replied,
                    Err(error) if error.kind == ErrorKind::Cancelled => Outcome::Stopped,
                    Err(error) => Outcome::Failed(error),
                },
                _ = interrupts.recv() => {
                    if std::mem::replace(&mut was_interrupted, true) {
                        break Outcome::Left;
                    } else if self.snapshot.can_stop {
                        self.chat.stop();
                    } else {
                        reply.remark("This reply cannot be stopped. Ctrl-C again leaves the chat")?;
                    }
                }
            }
        };
        let saved = self.snapshot.messages.last().filter(|_| matches!(outcome, Outcome::Replied));
        reply.finish(saved.map(|saved| &*saved.content))?;
        Ok(outcome)
    }
}
