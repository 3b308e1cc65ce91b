//! What has been shown. Every change to it is also a patch.

use super::{ChatPatch, ChatPending, ChatStatus, ChatTurn, ChatUnsent, Promise};
use crate::{Error, Result};

/// The parts of the snapshot that the store reads again. The messages are the history's.
#[derive(Default)]
pub(super) struct View {
    status: ChatStatus,
    can_stop: bool,
    pending: Option<ChatPending>,
    /// The server's count of its attempts at the pending reply.
    attempt: u32,
    turn: Option<ChatTurn>,
    unsent: Option<ChatUnsent>,
    has_error: bool,
    /// A refresh has asked that a silent stream be checked.
    pub is_suspicious: bool,
    pub patches: Vec<ChatPatch>,
    pub outcomes: Vec<Outcome>,
}

/// Resolves a receipt when it is dropped.
pub(super) struct Outcome(Option<(Promise, Result<()>)>);

impl Drop for Outcome {
    fn drop(&mut self) {
        if let Some((promise, result)) = self.0.take() {
            // The receipt may have been dropped.
            let _ = promise.send(result);
        }
    }
}

impl View {
    pub fn status(&self) -> ChatStatus {
        self.status
    }

    pub fn can_stop(&self) -> bool {
        self.can_stop
    }

    pub fn pending(&self) -> Option<&ChatPending> {
        self.pending.as_ref()
    }

    /// This chat's own turn, as long as its fate is not known.
    pub fn turn(&self) -> Option<&ChatTurn> {
        self.turn.as_ref()
    }

    pub fn partial_text(&self) -> String {
        self.pending().map(|pending| pending.text.clone()).unwrap_or_default()
    }

    pub fn set_status(&mut self, status: ChatStatus, can_stop: bool) {
        if (self.status, self.can_stop) != (status, can_stop) {
            (self.status, self.can_stop) = (status, can_stop);
            self.patches.push(ChatPatch::Status { status, can_stop });
        }
    }

    pub fn set_error(&mut self, error: Option<Error>) {
        if std::mem::replace(&mut self.has_error, error.is_some()) || self.has_error {
            self.patches.push(ChatPatch::Failure { error: error.map(Error::into_info) });
        }
    }

    /// Ends an order, and shows its error unless it is the user's own stop.
    pub fn resolve(&mut self, promise: Option<Promise>, result: Result<()>) {
        if let Some(error) = result.as_ref().err().filter(|error| error.kind != crate::ErrorKind::Cancelled) {
            self.set_error(Some(error.clone()));
        }
        self.outcomes.push(Outcome(promise.map(|promise| (promise, result))));
    }

    pub fn set_turn(&mut self, turn: Option<ChatTurn>) {
        self.turn.clone_from(&turn);
        self.patches.push(ChatPatch::Unconfirmed { unconfirmed: turn });
    }

    pub fn change_turn(&mut self, change: impl FnOnce(&mut ChatTurn)) {
        if let Some(mut turn) = self.turn.take() {
            change(&mut turn);
            self.set_turn(Some(turn));
        }
    }

    /// Leaves the turn for a later refresh, or a later chat.
    pub fn leave_turn(&mut self, status: ChatStatus) {
        let text = self.partial_text();
        self.change_turn(|turn| turn.partial_text = text);
        self.set_status(status, false);
    }

    pub fn begin_pending(&mut self, pending: ChatPending) {
        (self.pending, self.attempt) = (Some(pending), 1);
        self.show_pending();
    }

    pub fn change_pending(&mut self, change: impl FnOnce(&mut ChatPending)) {
        self.pending.as_mut().map(change);
        self.show_pending();
    }

    fn show_pending(&mut self) {
        // It holds the whole reply, so one in a batch is enough.
        self.patches.retain(|patch| !matches!(patch, ChatPatch::Pending { .. } | ChatPatch::Append { .. }));
        self.patches.push(ChatPatch::Pending { pending: self.pending.clone() });
    }

    /// No turn is running any more.
    pub fn rest(&mut self) {
        if self.pending.take().is_some() {
            self.show_pending();
        }
        if self.turn.is_some() {
            self.set_turn(None);
        }
        self.set_status(ChatStatus::Idle, false);
    }

    pub fn append(&mut self, text: String, reasoning: String) {
        let Some(pending) = self.pending.as_mut().filter(|_| !text.is_empty() || !reasoning.is_empty())
        else {
            return;
        };
        pending.text.push_str(&text);
        pending.reasoning.push_str(&reasoning);
        self.patches.push(ChatPatch::Append { text, reasoning });
        if self.status == ChatStatus::Waiting {
            self.set_status(ChatStatus::Streaming, self.can_stop);
        }
    }

    /// Takes in the numbers of a run, by which a new attempt starts the reply afresh.
    pub fn note_run(&mut self, attempt: u32, phase: &str) {
        let is_new = attempt > self.attempt;
        self.attempt = self.attempt.max(attempt);
        let shown = self.pending().and_then(|pending| pending.phase.as_ref());
        if is_new || shown.map_or("", |shown| shown.as_str()) != phase {
            self.change_pending(|pending| {
                pending.phase = (!phase.is_empty()).then(|| phase.into());
                if is_new {
                    pending.text.clear();
                    pending.reasoning.clear();
                }
            });
        }
    }

    /// Takes in a run's whole text, which counts only where it is ahead of what is shown.
    pub fn note_output(&mut self, attempt: u32, text: &str) {
        let rest = self.pending().and_then(|pending| text.strip_prefix(&*pending.text));
        if let Some(rest) = rest.filter(|_| attempt == self.attempt) {
            self.append(rest.into(), String::new());
        }
    }

    /// Text that has been given back before, and not been sent since, is kept after it.
    pub fn give_back(&mut self, mut input: String, partial_text: String) {
        if let Some(earlier) = self.unsent.take().filter(|earlier| earlier.input != input) {
            let is_repeated = earlier.input.split("\n\n").any(|part| part == input);
            input = if is_repeated { earlier.input } else { [input, earlier.input].join("\n\n") };
        }
        self.unsent = Some(ChatUnsent { input, partial_text });
        self.patches.push(ChatPatch::Unsent { unsent: self.unsent.clone() });
    }

    pub fn clear_unsent(&mut self) {
        if self.unsent.take().is_some() {
            self.patches.push(ChatPatch::Unsent { unsent: None });
        }
    }
}
