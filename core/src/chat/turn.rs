//! Sending a message or a regeneration, once.

use std::{future::poll_fn, pin::pin, sync::atomic::Ordering::Relaxed, task::Poll};

use futures_util::future::{Either, select};

use super::{
    ChatPending, ChatStatus, ChatTurn, Promise,
    floor::{Floor, Stage},
    members::{number_of, text_of},
    store::Store,
};
use crate::{Error, ErrorKind, Result, arguments::Arguments, codec::JsonText};

impl Store {
    /// Shows the turn at once, though it may have to wait for the chat to load. Without an input it is a
    /// regeneration.
    pub fn accept(&self, input: Option<String>) -> Result<()> {
        let mut view = self.view();
        if input.as_ref().is_some_and(|input| input.trim().is_empty()) {
            return Err(Error::invalid_input("The message is empty"));
        }
        if view.pending().is_some() {
            input.into_iter().for_each(|input| view.give_back(input, String::new()));
            return Err(refusal("chat_busy", "The last turn is not over yet"));
        }
        if input.is_some() {
            view.clear_unsent();
        }
        view.begin_pending(ChatPending { input: input.clone(), ..ChatPending::default() });
        let (chat_id, branch_id) = (self.remote.chat_id.clone(), self.remote.branch_id.clone());
        let can_stop = self.streams(input.is_some());
        view.set_turn(Some(ChatTurn { format: 1, chat_id, branch_id, input, ..ChatTurn::default() }));
        view.set_status(ChatStatus::Waiting, can_stop);
        Ok(())
    }

    /// Carries out the turn that was accepted.
    pub async fn run_turn(&self, options: &[u8], promise: Promise) {
        let input = self.view().turn().and_then(|turn| turn.input.clone());
        let stopped = poll_fn(|_| {
            if self.view().status() == ChatStatus::Stopping { Poll::Ready(()) } else { Poll::Pending }
        });
        // The request is dropped at the end of this statement, which is what stops the server.
        let ending = match select(
            pin!(stopped),
            select(pin!(self.generate(input.as_deref(), options)), pin!(self.outlast())),
        )
        .await
        {
            Either::Left(_) => Err(Some(Error::new(ErrorKind::Cancelled, "The turn was stopped"))),
            Either::Right((Either::Left((result, _)), _)) => result.map_err(Some),
            Either::Right((Either::Right(_), _)) => Err(None),
        };
        let result = match ending {
            Ok(result) => {
                self.show_saved(input, JsonText(&result)).await;
                Ok(())
            }
            Err(cause) => self.recover(cause).await,
        };
        let code = result.as_ref().err().and_then(|error| error.code.as_deref());
        let is_conflict = matches!(code, Some("generation_conflict" | "conversation_busy"));
        self.view().resolve(Some(promise), result);
        if is_conflict {
            let running = self.history.lock().await.look(self).await;
            self.follow(running.unwrap_or(None)).await;
        }
    }

    fn streams(&self, is_message: bool) -> bool {
        self.remote.is_temporary || (is_message && !self.cannot_stream.load(Relaxed))
    }

    /// Gives the operation's result.
    async fn generate(&self, input: Option<&str>, options: &[u8]) -> Result<Vec<u8>> {
        let (remote, arguments) = (&self.remote, self.remote.defaults.overlaid(options));
        let (name, arguments) = match (input, self.find_place(input.is_some()).await?) {
            (Some(input), _) if remote.is_temporary => {
                let message = Arguments::new().with_text("role", "user").with_text("content", input);
                ("temporaryConversations.respondStream", arguments.with("inputMessage", message.json().0))
            }
            (Some(input), _) => ("sessions.respondStream", arguments.with_text("message", input)),
            (None, floor_id) if remote.is_temporary => {
                ("temporaryConversations.retryStream", arguments.with_text("floorId", &floor_id))
            }
            (None, _) => ("sessions.regenerate", arguments),
        };
        let is_unknown = |result: &Result<_>| result.as_ref().is_err_and(|error| error.status == Some(404));
        if self.streams(input.is_some()) {
            let result = self.stream_reply(remote.invocation(name, &arguments)?).await;
            if remote.is_temporary || !is_unknown(&result) {
                return result;
            }
            self.view().set_status(ChatStatus::Waiting, false);
        }
        let result = remote.call(name.trim_end_matches("Stream"), &arguments, None).await;
        // The same 404 from both routes is about the session.
        if input.is_some() && !is_unknown(&result) {
            self.cannot_stream.store(true, Relaxed);
        }
        result
    }

    /// Notes where the turn will go, by which it can be found again. Gives the floor that a regeneration replaces.
    async fn find_place(&self, is_message: bool) -> Result<String> {
        let mut history = self.history.lock().await;
        let seen = history.last_saved().map(|floor| floor.id.clone());
        if !is_message || (!history.is_sound && seen.is_none()) {
            history.catch_up(self).await?;
            // The chat may have failed to open after this turn was accepted.
            self.view().set_error(None);
        }
        let (last, mut view) = (history.last_saved(), self.view());
        if is_message {
            view.change_turn(|turn| turn.after_floor_no = Some(last.map_or(-1, |floor| floor.number)));
            return Ok(String::new());
        }
        let floor = match last {
            _ if self.remote.branch_id != "main" => {
                Err(refusal("chat_branch", "Only the main branch can be regenerated"))
            }
            None => Err(refusal("chat_empty", "There is no reply to regenerate")),
            // The server regenerates its own last floor, which the user has not even seen.
            Some(floor) if seen.is_some_and(|seen| seen != floor.id) => {
                Err(refusal("chat_moved", "The chat has gone on elsewhere, so nothing was regenerated"))
            }
            Some(floor) => Ok(floor),
        }?;
        view.change_pending(|pending| pending.replaces_floor_id = Some(floor.id.clone()));
        view.change_turn(|turn| {
            (turn.after_floor_no, turn.replaces_floor_id) = (Some(floor.number - 1), Some(floor.id.clone()));
            turn.replaces_page_id = floor.last_page().cloned();
        });
        Ok(floor.id.clone())
    }

    async fn show_saved(&self, input: Option<String>, result: JsonText<'_>) {
        let status = self.view().status();
        self.view().set_status(status, false);
        let mut history = self.history.lock().await;
        let read = self.patiently(pin!(history.catch_up(self))).await;
        if let Err(error) = read.and_then(|read| read) {
            let (id, number) = (text_of(result, "floorId"), number_of(result, "floorNo"));
            let floor = Floor { id, number, stage: Stage::Saved, messages: Vec::new() };
            history.assume(floor, input, text_of(result, "generatedText"), self);
            self.view().set_error(Some(error));
        }
        self.view().rest();
    }
}

fn refusal(code: &str, message: &str) -> Error {
    Error::invalid_input(message).with(|error| error.code = Some(code.into()))
}
