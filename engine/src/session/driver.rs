//! Works through a session's inbox, one job at a time. An idle session has no task and no timer.

use std::{
    future::poll_fn,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex},
};

use futures_util::{FutureExt, future::join};
use tavern_kit::portable::MaybeSend;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{
    Pending, SendOptions, SendReceipt, SendStatus, TurnRequest,
    checkpoints::Checkpoints,
    inbox::{Caller, Inbox, Job, TurnJob},
};
use crate::{
    EngineError, ErrorCode, Result,
    event::AgentEvent,
    id::InputId,
    journal::{PendingInput, Priority, TurnOutcome, TurnSettings},
    message::UserMessageContent,
    model::{ContentBlock, ModelMessage, Role},
    platform::{lock, unless},
    provider::ModelChoice,
    store::{CommitMeta, HistoryObserver},
    tool::{HookEvent, HookInput, TurnControl},
    turn::{Opening, Runner, Turn, TurnReport},
};

pub(super) struct Driver {
    pub runner: Runner,
    pub inbox: Mutex<Inbox>,
    /// For the next turn.
    pub model: Mutex<ModelChoice>,
    pub checkpoints: Option<Checkpoints>,
    pub closed: CancellationToken,
    observer: Option<Arc<dyn HistoryObserver>>,
    /// How often the history that the observer holds had been rewritten. Unknown after it has failed.
    observed_rewrites: Mutex<Option<u64>>,
}

impl Driver {
    pub fn new(
        runner: Runner,
        model: ModelChoice,
        checkpoints: Option<Checkpoints>,
        observer: Option<Arc<dyn HistoryObserver>>,
    ) -> Self {
        let observed_rewrites = Mutex::new(Some(runner.journal.read(|state| state.projection.rewrites)));
        let (inbox, closed) = Default::default();
        Self { runner, inbox, model: Mutex::new(model), checkpoints, closed, observer, observed_rewrites }
    }

    pub fn add_turn(
        self: &Arc<Self>,
        request: TurnRequest,
        options: SendOptions,
        caller: Caller,
    ) -> Result<()> {
        check(&request)?;
        let model = lock(&self.model).clone();
        self.add(|inbox| {
            if matches!(caller, Caller::Sender(_)) {
                inbox.check_open()?
            } else {
                inbox.check_idle()?
            }
            inbox.turns += 1;
            Ok(Job::Turn(Box::new(TurnJob {
                request,
                options,
                model,
                cancel: inbox.cancel.child_token(),
                caller,
            })))
        })
    }

    /// `admit` can refuse the chore. Otherwise it runs when all that came before it is done.
    pub fn add_chore<T: MaybeSend + 'static, Work: Future<Output = Result<T>> + MaybeSend + 'static>(
        self: &Arc<Self>,
        admit: impl FnOnce(&mut Inbox) -> Result<()>,
        chore: impl FnOnce(Arc<Self>, CancellationToken) -> Work,
    ) -> Result<Pending<T>> {
        let (answer, pending) = Pending::channel();
        self.add(|inbox| {
            admit(inbox)?;
            let work = chore(self.clone(), inbox.cancel.child_token());
            Ok(Job::Chore(Box::pin(work.map(|result| _ = answer.send(result)))))
        })?;
        Ok(pending)
    }

    pub fn interrupt(&self) {
        let running = std::mem::take(&mut lock(&self.inbox).cancel);
        running.cancel();
    }

    pub fn close(self: &Arc<Self>) {
        let shut = |inbox: &mut Inbox| inbox.check_open().map(|()| inbox.is_closed = true);
        let _ = self.add_chore(shut, |driver, _| async move {
            let Runner { toolbox, events, id, .. } = &driver.runner;
            toolbox.hooks().run(HookInput::SessionEnd { session_id: id.clone() }).await;
            toolbox.close().await;
            events.emit(AgentEvent::SessionEnded);
            Ok(())
        });
        self.interrupt();
        self.closed.cancel();
    }

    pub async fn tell_observer(&self) {
        let Some(observer) = &self.observer else { return };
        let (history, rewrites) =
            self.runner.journal.read(|state| (state.messages.clone(), state.projection.rewrites));
        let rewritten = lock(&self.observed_rewrites).take() != Some(rewrites);
        let meta = CommitMeta { session_id: self.runner.id.clone(), rewritten, recovery: None };
        match observer.committed(history, meta).await {
            Ok(()) => *lock(&self.observed_rewrites) = Some(rewrites),
            Err(error) => self.runner.events.emit(AgentEvent::notice(
                "callback",
                "history_commit_failed",
                error.message,
            )),
        }
    }

    fn add(self: &Arc<Self>, job: impl FnOnce(&mut Inbox) -> Result<Job>) -> Result<()> {
        let mut inbox = lock(&self.inbox);
        let job = job(&mut inbox)?;
        inbox.jobs.push_back(job);
        let (was_working, listener) = (std::mem::replace(&mut inbox.is_working, true), inbox.listener.take());
        drop(inbox);
        listener.into_iter().for_each(|listener| listener.wake());
        if !was_working {
            self.runner.platform.spawn(self.clone().work());
        }
        Ok(())
    }

    async fn work(self: Arc<Self>) {
        while let Some(job) = self.next_job() {
            // The host's code runs in here, and its panic must not leave the session busy for ever.
            let _ = match job {
                Job::Chore(chore) => AssertUnwindSafe(chore).catch_unwind().await,
                Job::Turn(job) => AssertUnwindSafe(self.take_turn(*job)).catch_unwind().await,
            };
        }
    }

    fn next_job(&self) -> Option<Job> {
        let mut inbox = lock(&self.inbox);
        let job = inbox.jobs.pop_front();
        if job.is_none() {
            (inbox.is_working, inbox.turns) = (false, 0);
            inbox.idlers.clear();
        }
        job
    }

    async fn take_turn(&self, mut job: TurnJob) {
        let cancel = job.cancel.clone();
        let ran = self.runner.journal.hold(&cancel, self.open_and_run(&mut job)).await;
        let is_done = ran.as_ref().is_ok_and(|report| report.outcome == TurnOutcome::Done);
        if is_done
            && !cancel.is_cancelled()
            && self.runner.journal.read(|state| !state.projection.pending_inputs.is_empty())
        {
            let request = TurnRequest { approver: job.request.approver, ..Default::default() };
            let next = TurnJob {
                request,
                options: SendOptions::default(),
                model: lock(&self.model).clone(),
                cancel,
                caller: Caller::Chain,
            };
            lock(&self.inbox).jobs.push_front(Job::Turn(next.into()));
        } else {
            lock(&self.inbox).turns -= 1;
        }

        let has_run = ran.is_ok();
        self.runner
            .events
            .emit(ran.as_ref().map_or_else(|error| refusal(error, false), TurnReport::last_event));
        match (job.caller, ran) {
            (Caller::Waiter(answer), ran) => _ = answer.send(ran),
            (Caller::Sender(answer), Err(error)) => _ = answer.send(Err(error)),
            _ => {}
        }
        if has_run {
            self.tell_observer().await;
        }
    }

    async fn open_and_run(&self, job: &mut TurnJob) -> Result<TurnReport> {
        let settings = TurnSettings {
            model: job.model.alias.clone(),
            max_steps: job.request.max_steps.unwrap_or(self.runner.max_steps),
        };
        let input = self.input_of(job, settings, None).await?;
        let input_id = input.as_ref().map(|input| input.input_id.clone());
        let unprompted =
            if matches!(job.caller, Caller::Chain) { Opening::Leftover } else { Opening::Continue };
        let control = TurnControl { cancel: job.cancel.clone(), approver: job.request.approver.clone() };
        let opening = input.map_or(unprompted, Opening::Input);
        let turn =
            Turn::open(&self.runner, opening, job.model.clone(), job.request.max_steps, control).await?;
        match (std::mem::replace(&mut job.caller, Caller::Chain), input_id) {
            (Caller::Sender(answer), Some(input_id)) => {
                _ = answer.send(Ok(SendReceipt {
                    status: SendStatus::Started,
                    input_id,
                    request_id: turn.id.clone(),
                }));
            }
            (caller, _) => job.caller = caller,
        }

        // Input that comes once the turn is stopping is left for the next.
        let ending = job.cancel.child_token();
        let span = tracing::info_span!("turn", session = %self.runner.id, request = %turn.id);
        let running = turn.run().instrument(span).inspect(|_| ending.cancel());
        Ok(join(running, self.admit_input(&turn, &ending)).await.0)
    }

    async fn admit_input(&self, turn: &Turn<'_>, ending: &CancellationToken) {
        while let Some(mut job) =
            unless(ending.cancelled(), poll_fn(|context| lock(&self.inbox).poll_input(context))).await
        {
            let status = if job.options.priority == Priority::Later {
                SendStatus::Queued
            } else {
                SendStatus::Steered
            };
            let settings = TurnSettings { model: job.model.alias.clone(), max_steps: self.runner.max_steps };
            let admitted = async {
                let input = self.input_of(&mut job, settings, Some(turn)).await?.expect("a sender has input");
                let receipt =
                    SendReceipt { status, input_id: input.input_id.clone(), request_id: turn.id.clone() };
                turn.accept(input).await.map(|()| receipt)
            };
            let admitted = admitted.await.inspect_err(|error| self.runner.events.emit(refusal(error, true)));
            if let Caller::Sender(answer) = job.caller {
                let _ = answer.send(admitted);
            }
        }
    }

    async fn input_of(
        &self,
        job: &mut TurnJob,
        settings: TurnSettings,
        running: Option<&Turn<'_>>,
    ) -> Result<Option<PendingInput>> {
        let SendOptions { priority, expected_request_id, input_id, extensions } =
            std::mem::take(&mut job.options);
        if let Some(expected) =
            expected_request_id.filter(|expected| running.is_none_or(|turn| turn.id != *expected))
        {
            return Err(EngineError::new(
                ErrorCode::RequestMismatch,
                format!("The turn {expected} is not running"),
            ));
        }
        let Some(content) = job.request.prompt.take() else { return Ok(None) };
        let content = self.after_hooks(content, &job.cancel).await?;
        let input_id = input_id.unwrap_or_else(|| InputId::generate(&self.runner.platform));
        Ok(Some(PendingInput { input_id, content, priority, settings, extensions }))
    }

    async fn after_hooks(
        &self,
        content: UserMessageContent,
        cancel: &CancellationToken,
    ) -> Result<UserMessageContent> {
        let hooks = self.runner.toolbox.hooks();
        if !hooks.has(HookEvent::UserPromptSubmit) {
            return Ok(content);
        }
        let mut message = ModelMessage::of(Role::User, content.0);
        let asked = hooks
            .run(HookInput::UserPromptSubmit { session_id: self.runner.id.clone(), prompt: message.text() });
        let blocked = |reason: String| {
            EngineError::new(ErrorCode::HookBlocked, format!("A hook refused the prompt: {reason}"))
        };
        let output =
            unless(cancel.cancelled(), asked).await.ok_or_else(|| blocked("it was interrupted".into()))?;
        output.block.map_or(Ok(()), |reason| Err(blocked(reason)))?;
        if let Some(prompt) = output.prompt {
            message.content.retain(|block| !matches!(block, ContentBlock::Text { .. }));
            message.content.push(ContentBlock::text(prompt));
        }
        message.content.extend(output.context.map(|context| ContentBlock::text(format!("\n\n{context}"))));
        Ok(message.content.into())
    }
}

/// Input that was not taken is also an event, since nobody has to await `send`.
fn refusal(error: &EngineError, recoverable: bool) -> AgentEvent {
    AgentEvent::TurnError {
        scope: "input".into(),
        code: error.code.to_string(),
        message: error.message.clone(),
        recoverable,
    }
}

fn check(request: &TurnRequest) -> Result<()> {
    if request.max_steps == Some(0) {
        return Err(EngineError::invalid_options("`maxSteps` must be at least 1"));
    }
    request.prompt.iter().try_for_each(UserMessageContent::check)
}
