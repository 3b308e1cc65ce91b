//! One worker's time with one session: from its claim until the session is idle, handed off or lost.

use std::{sync::Arc, time::Duration};

use futures_util::FutureExt;
use tavern_engine::{
    EngineError, ErrorCode, Platform, Result,
    event::{AgentEvent, CompletionReason, Events, SessionStreamEvent},
    id::MessageId,
    journal::TurnOutcome,
    message::ConversationMessage,
    model::Role,
    remote::RouteState,
    session::{Resume, SendOptions, Session},
};
use tokio::{sync::watch, time::sleep};

use super::{
    AgentWorker, HostedSession, approvals::RemoteApprover, journal::HeldJournal, reporter::Reporter,
};
use crate::runtime::{Letter, Post, Route, Topic};

/// A turn that this many workers in a row have not survived is left alone.
const MOST_RECOVERIES: u32 = 20;

struct Tenure<'a> {
    reporter: &'a mut Reporter,
    /// As it was last seen.
    route: watch::Sender<Route>,
    approver: Arc<RemoteApprover>,
    session: Session,
    events: Events,
}

#[tracing::instrument(name = "session", skip_all, fields(session = %route.session.session_id))]
pub(super) async fn serve(worker: Arc<AgentWorker>, route: Route) {
    let (session_id, fencing_token, lease_ms) =
        (route.session.session_id.clone(), route.fencing_token, worker.claimant.lease_ms);
    let new_reporter = || Reporter {
        store: worker.store.clone(),
        session_id: session_id.clone(),
        fencing_token,
        lease_ms,
        reports: 0,
    };
    let (mut reporter, renewer) = (new_reporter(), new_reporter());
    let (journal, mut opened) = (std::sync::OnceLock::new(), None);
    let working = async {
        let held = HeldJournal::take(worker.store.sessions(), &session_id, &worker.claimant).await?;
        let tenure = Tenure::open(&worker, &mut reporter, journal.get_or_init(|| held)).await?;
        opened = Some(tenure.session.clone());
        tenure.work().await
    };
    let renewing = async {
        loop {
            sleep(Duration::from_millis(lease_ms / 3)).await;
            renewer.renew().await?;
            if let Some(journal) = journal.get() {
                journal.keep().await?;
            }
        }
    };
    let outcome: Result<()> = tokio::select! {
        biased;
        outcome = working => outcome,
        lost = renewing => lost,
        () = worker.hand_off.cancelled() => Err(EngineError::new(ErrorCode::LeaseLost, "The worker is shutting down")),
    };

    if let Some(journal) = journal.get() {
        journal.cut_off();
        opened.iter().for_each(Session::close);
        journal.let_go().await;
    }
    if let Err(error) = outcome {
        tracing::warn!(%error, "a session was given up");
        // If this fails too, the claim runs out.
        let _ = reporter.report(move |route, now| give_up(route, &error, now)).await;
    }
    if let Some(session) = opened {
        session.close_async().await;
    }
}

fn give_up(route: &mut Route, error: &EngineError, now: u64) {
    if is_passing(error.code) {
        return route.release(RouteState::Suspended, now);
    }
    let failure = AgentEvent::TurnError {
        scope: "worker".into(),
        code: error.code.to_string(),
        message: String::new(),
        recoverable: false,
    };
    route.relay(SessionStreamEvent::new(failure, route.session.session_id.clone(), 0, now), None, now);
    // Whoever resumes it must look for a turn that is open.
    route.recoveries = 1;
    route.release(RouteState::Failed, now);
}

/// Whether another worker, or this one a little later, may well succeed.
fn is_passing(code: ErrorCode) -> bool {
    matches!(code, ErrorCode::StoreFailed | ErrorCode::LeaseLost | ErrorCode::HeadConflict)
}

impl<'a> Tenure<'a> {
    async fn open(worker: &AgentWorker, reporter: &'a mut Reporter, journal: &HeldJournal) -> Result<Self> {
        // With the journal held and the claim still good, no other worker can write either.
        let route = reporter.read().await?;
        if route.recoveries > MOST_RECOVERIES {
            return Err(EngineError::new(ErrorCode::TurnFailed, "The turn has been cut off too often"));
        }
        let (session_id, model) = (route.session.session_id.clone(), route.session.model.clone());
        let hosted = HostedSession {
            tenant_id: route.tenant_id.clone(),
            session_id: session_id.clone(),
            model: model.clone(),
        };
        let mut options = worker.runner.options(hosted).await?;
        let route = watch::Sender::new(route);
        let approver = Arc::new(RemoteApprover::new(
            route.subscribe(),
            Duration::from_millis(worker.options.approval_timeout_ms),
        ));
        options.toolbox.permission.ask_user.get_or_insert(approver.clone());
        (options.store, options.resume) =
            (Some(journal.storage().into()), Some(Resume { session_id, store: journal.storage().into() }));
        options.platform.get_or_insert_with(|| Platform::on(tokio::runtime::Handle::current()));
        let session = Session::create(options).await?;
        model.map_or(Ok(()), |alias| session.set_model(&alias))?;
        Ok(Self { reporter, route, approver, events: session.events(), session })
    }

    async fn work(mut self) -> Result<()> {
        let mut post =
            self.reporter.store.backend.signals().subscribe(Topic::Post(self.reporter.session_id.clone()));
        self.recover().await?;
        // A signal can be lost with its connection, so the route is also read now and then.
        let mut looking = tokio::time::interval(Duration::from_millis(self.reporter.lease_ms / 3));
        loop {
            self.deliver_letters().await?;
            tokio::select! {
                biased;
                Some(batch) = self.events.next_batch() => self.publish(batch).await?,
                () = self.session.idle() => {
                    // The turn's last events may have come since the first branch was tried.
                    if let Some(Some(batch)) = self.events.next_batch().now_or_never() {
                        self.publish(batch).await?;
                    } else if self.try_release().await? {
                        return Ok(());
                    }
                }
                () = async { tokio::select! { () = post.raised() => {}, _ = looking.tick() => {} } } => {
                    self.route.send_replace(self.reporter.read().await?);
                }
            }
        }
    }

    /// Tells clients how things stand after another worker's end, and picks its turn up.
    async fn recover(&mut self) -> Result<()> {
        let route = self.route.borrow().clone();
        if route.recoveries == 0 {
            return Ok(());
        }
        let (projection, mut messages) = (self.session.projection(), self.session.messages());
        let delivered =
            route.inbox.first().filter(|letter| Some(&letter.id) == projection.last_input_id.as_ref());
        if let Some(letter) = delivered {
            self.acknowledge(letter.clone()).await?;
        }
        let has_more = projection.open_turn.is_some()
            || (!projection.pending_inputs.is_empty() && projection.last_outcome == Some(TurnOutcome::Done));
        let goes_on = has_more && !route.is_closed;
        let is_end_untold = !goes_on && (route.session.request_id.is_some() || delivered.is_some());
        let ending =
            is_end_untold.then(|| ending_of(projection.last_outcome.filter(|_| !has_more), &messages));
        let unheard = route.unheard(&messages, &projection.pending_inputs);
        messages.extend(unheard);
        let told = [AgentEvent::SessionReloaded { messages }].into_iter().chain(ending);
        let now = Platform::shared()?.now_ms();
        self.publish(
            told.map(|event| SessionStreamEvent::new(event, self.session.id().clone(), 0, now)).collect(),
        )
        .await?;
        if goes_on {
            // Its events tell how it goes.
            drop(self.session.continue_turn());
        }
        Ok(())
    }

    /// One at a time, so that only the first in the inbox can ever be in the journal too.
    async fn deliver_letters(&mut self) -> Result<()> {
        loop {
            let (is_closed, letter) = {
                let route = self.route.borrow();
                (route.is_closed, route.inbox.first().cloned())
            };
            if is_closed {
                self.session.interrupt();
                return Ok(());
            }
            let Some(letter) = letter else { return Ok(()) };
            match letter.post.clone() {
                Post::Input { content, priority, expected_request_id } => {
                    let options = SendOptions {
                        priority,
                        expected_request_id,
                        input_id: Some(letter.id.clone()),
                        extensions: None,
                    };
                    // Any other refusal is final, and is among the events.
                    if let Some(error) = self
                        .session
                        .send_with(content, options)?
                        .await
                        .err()
                        .filter(|error| is_passing(error.code))
                    {
                        return Err(error);
                    }
                }
                Post::Abort { request_id } => {
                    if request_id.is_none()
                        || request_id == self.session.projection().open_turn.map(|turn| turn.request_id)
                    {
                        self.session.interrupt();
                    }
                }
            }
            self.acknowledge(letter).await?;
        }
    }

    /// Also publishes what has happened so far, so that the route never lacks both the letter and its turn.
    async fn acknowledge(&mut self, letter: Letter) -> Result<()> {
        let batch = self.events.next_batch().now_or_never().flatten().unwrap_or_default();
        self.report(batch, move |route| {
            route.inbox.retain(|waiting| waiting.id != letter.id);
            if matches!(letter.post, Post::Input { .. }) {
                route.speaker = letter.subject;
            }
        })
        .await
    }

    async fn publish(&mut self, batch: Vec<SessionStreamEvent>) -> Result<()> {
        self.report(batch, |_| ()).await
    }

    async fn report(
        &mut self,
        batch: Vec<SessionStreamEvent>,
        first: impl FnOnce(&mut Route) + Clone + Send + Sync + 'static,
    ) -> Result<()> {
        let mut told: Vec<(SessionStreamEvent, Option<MessageId>)> = Vec::new();
        for event in batch {
            match &event.event {
                // Each tenure opens the session, which is nothing to its clients.
                AgentEvent::SessionResumed { .. } => {}
                AgentEvent::TurnError { code, message, recoverable: false, .. }
                    if serde_json::from_value(code.as_str().into()).is_ok_and(is_passing) =>
                {
                    return Err(EngineError::new(ErrorCode::StoreFailed, message));
                }
                _ if told.last_mut().is_some_and(|(last, _)| last.absorb(&event)) => {}
                _ => {
                    let last_message = self.last_message_told_by(&event);
                    told.push((event, last_message));
                }
            }
        }
        let grants = self.approver.grants();
        let report = move |route: &mut Route, now| {
            first(route);
            route.grants.retain(|grant| !grants.contains(grant));
            route.grants.extend(grants);
            told.into_iter().for_each(|(event, last_message)| route.relay(event, last_message, now));
        };
        self.route.send_replace(self.reporter.report(report).await?);
        Ok(())
    }

    /// The next turn may have begun already.
    fn last_message_told_by(&self, event: &SessionStreamEvent) -> Option<MessageId> {
        match (&event.event, &event.turn_id) {
            (AgentEvent::SessionReloaded { messages }, _) => {
                messages.iter().rev().find_map(|message| message.id.clone())
            }
            (ending, Some(turn)) if ending.ends_turn() => {
                let is_of_turn = |message: &ConversationMessage| {
                    message.correlation.as_ref().is_some_and(|origin| origin.request_id == *turn)
                };
                self.session.messages().into_iter().rfind(is_of_turn)?.id
            }
            _ => None,
        }
    }

    /// False if more has come for the session.
    async fn try_release(&mut self) -> Result<bool> {
        let release = |route: &mut Route, now| {
            route.recoveries = 0;
            if route.inbox.is_empty() || route.is_closed {
                route.release(RouteState::Idle, now);
            }
        };
        let route = self.reporter.report(release).await?;
        let is_released = route.claim.is_none();
        self.route.send_replace(route);
        Ok(is_released)
    }
}

/// The last event of a turn that ended just before its worker did.
fn ending_of(outcome: Option<TurnOutcome>, history: &[ConversationMessage]) -> AgentEvent {
    let reason = match outcome {
        Some(TurnOutcome::Done) => CompletionReason::Done,
        Some(TurnOutcome::MaxSteps) => CompletionReason::MaxSteps,
        Some(TurnOutcome::BudgetExceeded) => CompletionReason::BudgetExceeded,
        Some(TurnOutcome::Error) => {
            return AgentEvent::TurnError {
                scope: "model".into(),
                code: "unknown".into(),
                message: String::new(),
                recoverable: false,
            };
        }
        Some(TurnOutcome::Interrupted) | None => return AgentEvent::TurnAborted,
    };
    let text = history
        .iter()
        .rfind(|message| message.role == Role::Assistant)
        .map(|reply| reply.text())
        .unwrap_or_default();
    AgentEvent::TurnCompleted { reason, text, steps: 0, usage: Default::default() }
}
