//! The one loop. A turn asks the model, runs the calls in its reply, and asks again until there are none.

mod calls;
mod opening;
mod outgoing;
mod reply;
mod report;

use std::sync::Mutex;

pub(crate) use opening::{Opening, result_message};
pub use report::{ToolRecord, TurnFailure, TurnReport};
use tokio_util::sync::CancellationToken;

use self::reply::Reply;
use crate::{
    Platform, Result,
    compaction::{CompactionOptions, Compactor},
    event::{AgentEvent, Emitter},
    id::{RequestId, SessionId},
    journal::{DurableEvent, Entry, Journal, PendingInput, Priority, TurnOutcome},
    message::ConversationMessage,
    model::{FailureCode, GenerationParams, ModelRequest, ToolCall},
    platform::lock,
    provider::{ModelCatalog, ModelChoice},
    session::{Budget, BudgetAction, Recovery},
    tool::{Toolbox, TurnControl},
    usage::normalize_model_usage,
};

/// What all the turns of one session share.
pub(crate) struct Runner {
    pub id: SessionId,
    pub platform: Platform,
    pub journal: Journal,
    pub events: Emitter,
    pub toolbox: Toolbox,
    pub models: ModelCatalog,
    pub system: String,
    pub params: GenerationParams,
    pub max_steps: u32,
    pub budget: Budget,
    pub compaction: CompactionOptions,
    pub recovery: Recovery,
}

pub(crate) struct Turn<'a> {
    runner: &'a Runner,
    pub id: RequestId,
    model: ModelChoice,
    max_steps: u32,
    control: TurnControl,
    /// Cancels what an urgent input may cut short in this step.
    steer: Mutex<CancellationToken>,
    report: Mutex<TurnReport>,
}

/// How a turn ends, with the reply that is written together with that.
struct Ending(TurnOutcome, Option<ConversationMessage>);

impl Runner {
    pub fn params_for(&self, model: &ModelChoice) -> GenerationParams {
        let limits = self.params.max_output_tokens.into_iter().chain(model.limits.max_output_tokens);
        GenerationParams { max_output_tokens: limits.min(), ..self.params.clone() }
    }
}

impl Turn<'_> {
    /// Runs to the end and journals it. The caller emits the last event, once the session is free.
    pub async fn run(&self) -> TurnReport {
        let ended = async {
            let Ending(outcome, reply) = self.steps().await?;
            let usage = lock(&self.report).usage;
            self.record_reply(reply, Some(DurableEvent::TurnEnded { outcome, usage })).await.map(|()| outcome)
        };
        let ended = ended.await;
        let mut report = lock(&self.report).clone();
        match ended {
            Ok(outcome) => report.outcome = outcome,
            Err(error) => (report.outcome, report.failure) = (TurnOutcome::Error, Some(error.into())),
        }
        report
    }

    /// Takes input that was sent while the turn runs.
    pub async fn accept(&self, input: PendingInput) -> Result<()> {
        let (is_urgent, input_id) = (input.priority == Priority::Now, input.input_id.clone());
        self.record([DurableEvent::InputAccepted(input)]).await?;
        let pending = self
            .runner
            .journal
            .read(|state| state.projection.pending_inputs.iter().any(|it| it.input_id == input_id));
        if is_urgent && pending {
            lock(&self.steer).cancel();
        }
        Ok(())
    }

    async fn steps(&self) -> Result<Ending> {
        let mut compactor = Compactor::new(self.runner, &self.model, &self.control.cancel);
        let mut has_warned = false;
        loop {
            self.run_open_calls().await?;
            if let Some(outcome) = self.reason_to_stop(&mut has_warned) {
                return Ok(Ending(outcome, None));
            }
            let steer = self.begin_step().await?;
            let reply = self.ask(&mut compactor, &steer).await?;
            let message = self.take_note(&reply);
            match reply.ending {
                Some(Err(error)) => {
                    lock(&self.report).failure = Some(error.into());
                    return Ok(Ending(TurnOutcome::Error, message));
                }
                Some(Ok(_)) if message.iter().all(|message| message.tool_calls().next().is_none()) => {
                    return Ok(Ending(TurnOutcome::Done, message));
                }
                _ => self.record_reply(message, None).await?,
            }
        }
    }

    fn reason_to_stop(&self, has_warned: &mut bool) -> Option<TurnOutcome> {
        let Budget { max_total_tokens, on_exceeded } = self.runner.budget;
        let spent = self.runner.journal.read(|state| state.projection.usage.total_tokens);
        match max_total_tokens.filter(|budget| spent >= *budget) {
            _ if self.control.cancel.is_cancelled() => Some(TurnOutcome::Interrupted),
            _ if lock(&self.report).steps >= self.max_steps => Some(TurnOutcome::MaxSteps),
            Some(_) if on_exceeded == BudgetAction::Stop => Some(TurnOutcome::BudgetExceeded),
            Some(budget) if !std::mem::replace(has_warned, true) => {
                self.emit(AgentEvent::notice(
                    "budget",
                    "budget_exceeded",
                    format!("{spent} of {budget} tokens are spent"),
                ));
                None
            }
            _ => None,
        }
    }

    /// Joins the input that has come since the last step.
    async fn begin_step(&self) -> Result<CancellationToken> {
        let steer = self.control.cancel.child_token();
        *lock(&self.steer) = steer.clone();
        lock(&self.report).steps += 1;
        let joining: Vec<_> = self.runner.journal.read(|state| {
            let inputs =
                state.projection.pending_inputs.iter().filter(|input| input.priority != Priority::Later);
            inputs.map(|input| self.joined(input.clone())).collect()
        });
        self.record(joining).await.map(|()| steer)
    }

    /// If the provider finds the request too long, this compacts and asks once more.
    async fn ask(&self, compactor: &mut Compactor<'_>, steer: &CancellationToken) -> Result<Reply> {
        let Some(tools) = steer.run_until_cancelled(self.runner.toolbox.declarations()).await else {
            return Ok(Reply::unsent(None, &self.runner.platform));
        };
        if let Err(too_long) = compactor.make_room(&tools).await? {
            let ending = (!steer.is_cancelled()).then_some(Err(too_long));
            return Ok(Reply::unsent(ending, &self.runner.platform));
        }
        let hear = || {
            let messages = self
                .runner
                .journal
                .read(|state| outgoing::messages(&self.runner.system, &state.messages, &self.model));
            let request =
                ModelRequest { messages, tools: tools.clone(), params: self.runner.params_for(&self.model) };
            Reply::hear(self.runner, &*self.model.model, request, steer)
        };
        let reply = hear().await;
        let overflowed =
            matches!(&reply.ending, Some(Err(error)) if error.code == FailureCode::ContextWindow);
        if overflowed && reply.is_blank() && (compactor.force(&tools).await? || steer.is_cancelled()) {
            return Ok(hear().await);
        }
        Ok(reply)
    }

    /// Counts the reply, and gives the message to keep of it.
    fn take_note(&self, reply: &Reply) -> Option<ConversationMessage> {
        let message = reply.message(&self.id, self.model.model.name())?;
        reply.shortfall().into_iter().for_each(|notice| self.emit(notice));
        let mut report = lock(&self.report);
        report.text = message.text();
        report.usage += reply.usage().map(normalize_model_usage).unwrap_or_default();
        Some(message)
    }

    async fn record_reply(
        &self,
        reply: Option<ConversationMessage>,
        end: Option<DurableEvent>,
    ) -> Result<()> {
        let telemetry = reply.as_ref().and_then(|reply| reply.telemetry.as_ref());
        let usage = telemetry.map(|telemetry| telemetry.usage.map(normalize_model_usage).unwrap_or_default());
        self.record(reply.map(DurableEvent::MessageAdded).into_iter().chain(end)).await?;
        if let Some(usage) = usage {
            let turn_tokens = lock(&self.report).usage.total_tokens;
            let (session_tokens, requests) =
                self.runner.journal.read(|it| (it.projection.usage.total_tokens, it.projection.requests));
            self.emit(AgentEvent::UsageUpdated { usage, turn_tokens, session_tokens, requests });
        }
        Ok(())
    }

    fn open_calls(&self) -> Vec<ToolCall> {
        self.runner
            .journal
            .read(|state| state.projection.open_calls.iter().map(|open| open.call.clone()).collect())
    }

    fn record(&self, events: impl IntoIterator<Item = DurableEvent>) -> impl Future<Output = Result<()>> {
        let step = Some(lock(&self.report).steps).filter(|step| *step > 0);
        let events = events.into_iter().collect();
        self.runner.journal.append(Entry {
            events,
            request_id: Some(self.id.clone()),
            step,
            command_id: None,
        })
    }

    fn emit(&self, event: AgentEvent) {
        self.runner.events.emit(event);
    }
}
