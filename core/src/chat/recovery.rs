//! Finding out about a turn without its stream: one that was interrupted, or that someone else has sent.

use std::{
    future::poll_fn,
    pin::{Pin, pin},
    task::Poll,
};

use futures_util::future::{Either, select};

use super::{
    ChatPending, ChatStatus, ChatTurn,
    members::{number_of, text_of},
    remote::Running,
    store::Store,
};
use crate::{Error, ErrorKind, Result, codec::JsonText};

const FIRST_POLL_MS: u64 = 50;
const POLL_MS: u64 = 500;
/// How long a request that broke off may still be on its way to the server.
const GRACE_MS: u64 = 1_000;
/// A turn's stream has no heartbeat. After this much silence the server is asked whether the turn is over.
const SILENCE_MS: u64 = 15_000;

enum Sighting {
    Saved,
    /// With the server's reason.
    Failed(Option<Error>),
    /// With a number that changes as it goes on.
    Running(i64),
    Absent,
}

impl Store {
    /// Ends this chat's turn in one of three ways: saved, given back, or unconfirmed.
    pub async fn recover(&self, cause: Option<Error>) -> Result<()> {
        let turn = self.view().turn().cloned().unwrap_or_default();
        // An `error` event before `start` is a refusal too.
        let was_refused = cause.as_ref().is_some_and(|cause| {
            !cause.may_have_run
                || (cause.kind == ErrorKind::Api && cause.status == Some(200) && turn.floor_id.is_none())
        });
        let mut sighting = Ok(Sighting::Absent);
        if turn.after_floor_no.is_some() && !was_refused {
            // After a stop, or the server's own word of a failure, no connection has been lost.
            let is_lost =
                cause.as_ref().is_none_or(|cause| cause.kind != ErrorKind::Cancelled && cause.code.is_none());
            let status = if is_lost { ChatStatus::Reconnecting } else { self.view().status() };
            self.view().set_status(status, false);
            sighting = self.settle(&turn).await;
        }
        let mut view = self.view();
        let partial_text = view.partial_text();
        let (error, may_have_run) = match sighting {
            Ok(Sighting::Saved) => {
                view.rest();
                return Ok(());
            }
            Ok(sighting) => {
                turn.input.into_iter().for_each(|input| view.give_back(input, partial_text.clone()));
                view.rest();
                let reason = if let Sighting::Failed(reason) = sighting { reason } else { None };
                let unknown =
                    || Error::new(ErrorKind::Incomplete, "The turn ended before its reply was saved");
                (cause.or(reason).unwrap_or_else(unknown), false)
            }
            Err(error) => {
                view.leave_turn(ChatStatus::Unconfirmed);
                (error, true)
            }
        };
        Err(error.with(|error| (error.may_have_run, error.partial_text) = (may_have_run, Some(partial_text))))
    }

    /// Looks until the turn is over, for as long as there is news of it.
    async fn settle(&self, turn: &ChatTurn) -> Result<Sighting> {
        let (mut wait_ms, mut moved_at, mut was_absent, mut failure) = (0, None, false, None);
        loop {
            let news = async {
                loop {
                    if wait_ms > 0 {
                        self.sleep(wait_ms).await;
                    }
                    wait_ms = (wait_ms * 2).clamp(FIRST_POLL_MS, POLL_MS);
                    match self.look_for(turn, true).await {
                        Ok(Sighting::Absent) if !was_absent => {
                            (was_absent, wait_ms) = (true, GRACE_MS.min(self.confirm_within_ms / 4));
                        }
                        Ok(Sighting::Running(at)) if moved_at == Some(at) => {
                            (was_absent, failure) = (false, None)
                        }
                        Ok(sighting) => return sighting,
                        Err(error) => failure = Some(error),
                    }
                }
            };
            let news = self.patiently(pin!(news)).await;
            match news {
                Ok(Sighting::Running(at)) => (moved_at, was_absent, failure) = (Some(at), false, None),
                sighting => return sighting.map_err(|late| failure.unwrap_or(late)),
            }
        }
    }

    pub async fn patiently<T>(&self, work: Pin<&mut impl Future<Output = T>>) -> Result<T> {
        match select(work, self.sleep(self.confirm_within_ms)).await {
            Either::Left((done, _)) => Ok(done),
            Either::Right(_) => {
                let message =
                    format!("The server gave no news of the turn for {} ms", self.confirm_within_ms);
                Err(Error::new(ErrorKind::Timeout, message))
            }
        }
    }

    /// Ends when the turn is over though its connection has not said so, as when a phone has slept.
    pub async fn outlast(&self) {
        let shown = || self.view().pending().map(|pending| pending.text.len() + pending.reasoning.len());
        self.view().is_suspicious = false;
        loop {
            let before = shown();
            let asked = poll_fn(|_| {
                if std::mem::take(&mut self.view().is_suspicious) { Poll::Ready(()) } else { Poll::Pending }
            });
            let was_asked = matches!(select(pin!(asked), self.sleep(SILENCE_MS)).await, Either::Left(_));
            let turn = self.view().turn().filter(|turn| turn.after_floor_no.is_some()).cloned();
            if let Some(turn) = turn.filter(|_| was_asked || shown() == before)
                && let Ok(Sighting::Saved | Sighting::Failed(_)) = self.look_for(&turn, false).await
            {
                return;
            }
        }
    }

    /// `shows_text` must be false while chunks may still come.
    async fn look_for(&self, turn: &ChatTurn, shows_text: bool) -> Result<Sighting> {
        if !self.remote.is_temporary {
            if let Some(floor_id) = &turn.floor_id {
                let sighting = self.look_at_run(floor_id, shows_text).await?;
                if shows_text && !matches!(sighting, Sighting::Running(_)) {
                    self.history.lock().await.catch_up(self).await?;
                }
                return Ok(sighting);
            }
            // While a floor is regenerated, the timeline has neither it nor its successor.
            if turn.input.is_none()
                && let Some(running) = self.remote.active_run().await?
            {
                return Ok(Sighting::Running(running.moved_at));
            }
        }
        let mut history = self.history.lock().await;
        let running = history.look(self).await?;
        history.reach_back(turn.after_floor_no.unwrap_or(-1), self).await?;
        Ok(match running {
            _ if history.holds(turn) => Sighting::Saved,
            Some(running) if turn.floor_id.is_none() || turn.floor_id == running.floor_id => {
                Sighting::Running(running.moved_at)
            }
            _ if turn.floor_id.is_some() && turn.input.is_some() => Sighting::Failed(None),
            _ => Sighting::Absent,
        })
    }

    async fn look_at_run(&self, floor_id: &str, shows_text: bool) -> Result<Sighting> {
        let answer = match self
            .remote
            .call("floors.getRun", &self.remote.defaults.with_text("floorId", floor_id), None)
            .await
        {
            Err(error) if error.code.as_deref() == Some("not_found") => return Ok(Sighting::Failed(None)),
            answer => answer?,
        };
        let (state, run) =
            (text_of(JsonText(&answer), "state"), JsonText(&answer).get("run").unwrap_or(JsonText(b"")));
        if state == "committed" {
            return Ok(Sighting::Saved);
        }
        if state == "failed" || matches!(&*text_of(run, "status"), "failed" | "cancelled") {
            return Ok(Sighting::Failed(run.get("error").map(|reason| {
                let error = Error::new(ErrorKind::Api, text_of(reason, "message"));
                error.with(|error| (error.status, error.code) = (Some(200), Some(text_of(reason, "code"))))
            })));
        }
        if shows_text {
            let mut view = self.view();
            view.note_run(number_of(run, "attemptNo") as u32, &text_of(run, "publicPhase"));
            view.note_output(
                number_of(run, "pendingOutput.attemptNo") as u32,
                &text_of(run, "pendingOutput.text"),
            );
        }
        Ok(Sighting::Running(number_of(run, "updatedAt")))
    }

    /// Shows the turns that others are running, until there is none. A turn of this chat's own goes first.
    pub async fn follow(&self, mut running: Option<Running>) {
        let mut shown = None;
        while let Some(Running { floor_id: Some(floor_id), input, .. }) = running {
            // A run lasts a little longer than its commit.
            if self.history.lock().await.has_saved(&floor_id) || self.view().turn().is_some() {
                break;
            }
            if shown.replace(floor_id.clone()).as_ref() != Some(&floor_id) {
                let mut view = self.view();
                view.begin_pending(ChatPending { input, ..ChatPending::default() });
                view.set_status(ChatStatus::Waiting, false);
            }
            running = self.await_change(&floor_id).await.unwrap_or_else(|error| {
                self.view().set_error(Some(error));
                None
            });
        }
        let mut view = self.view();
        if view.turn().is_none() {
            view.rest();
        }
    }

    async fn await_change(&self, floor_id: &str) -> Result<Option<Running>> {
        // Only asking for the active run makes the server close one that has died.
        for poll in 0..20 {
            let is_over = self.remote.is_temporary
                || !matches!(self.look_at_run(floor_id, true).await?, Sighting::Running(_));
            if poll == 0 || !is_over {
                self.sleep(POLL_MS).await;
            }
            if is_over {
                break;
            }
        }
        self.history.lock().await.look(self).await
    }
}
