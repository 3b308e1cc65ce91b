//! Takes a reply's calls through the tool pipeline, journalling each step before it has any effect.

use futures_util::{StreamExt, stream};

use super::{ToolRecord, Turn, opening::INTERRUPTED, result_message};
use crate::{
    Result,
    event::{AgentEvent, PermissionDecision},
    id::{MessageId, PermissionRequestId, ToolAttemptId},
    journal::DurableEvent,
    model::{Role, ToolCall},
    permission::{Approved, Authorization, Decision},
    platform::lock,
    tool::{InterruptBehavior, Invocation, ToolErrorKind, ToolResult, TurnControl},
};

const CALLS_AT_ONCE: usize = 4;

impl Turn<'_> {
    /// Unless the store fails, every call has a result afterwards, even when the turn is stopped.
    pub(super) async fn run_open_calls(&self) -> Result<()> {
        let calls = self.open_calls();
        self.propose(&calls);
        let is_parallel = |call: &ToolCall| self.runner.toolbox.is_parallel_safe(&call.name);
        let batches: Vec<_> =
            calls.chunk_by(|first, second| is_parallel(first) && is_parallel(second)).collect();
        for batch in batches {
            // A failure stops the others through the signal: dropping one could cut a write in half.
            let runs: Vec<_> = batch.iter().map(|call| self.run_or_stop(call)).collect();
            let ended: Vec<_> = stream::iter(runs).buffer_unordered(CALLS_AT_ONCE).collect().await;
            ended.into_iter().collect::<Result<()>>()?;
        }
        Ok(())
    }

    fn propose(&self, calls: &[ToolCall]) {
        for ToolCall { id, name, args, .. } in calls.iter().cloned() {
            let reply_id = self
                .runner
                .journal
                .read(|state| state.messages.iter().rfind(|it| it.role == Role::Assistant)?.id.clone());
            let message_id = reply_id.unwrap_or_else(|| MessageId::generate(&self.runner.platform));
            self.emit(AgentEvent::ToolProposed { message_id, id, name, args });
        }
    }

    async fn run_or_stop(&self, call: &ToolCall) -> Result<()> {
        self.run_call(call).await.inspect_err(|_| self.control.cancel.cancel())
    }

    async fn run_call(&self, call: &ToolCall) -> Result<()> {
        let Turn { runner, control, .. } = self;
        if control.cancel.is_cancelled() {
            return self.settle(call, ToolResult::error(ToolErrorKind::Aborted, INTERRUPTED), 0).await;
        }
        let permitted = match runner.toolbox.prepare(call, control).await {
            Ok(invocation) => self.permit(call, invocation).await?,
            Err(refusal) => Err(refusal),
        };
        let approved = match permitted {
            Ok(approved) => approved,
            Err(refusal) => return self.settle(call, refusal, 0).await,
        };

        let invocation = approved.invocation();
        let call = ToolCall::new(call.id.clone(), invocation.name(), invocation.args().clone());
        let cancel = match invocation.behavior().interrupt_behavior {
            InterruptBehavior::Cancel => lock(&self.steer).clone(),
            InterruptBehavior::Block => control.cancel.clone(),
        };
        self.emit(AgentEvent::ToolStarted {
            id: call.id.clone(),
            name: call.name.clone(),
            args: call.args.clone(),
        });
        let began = runner.platform.now_ms();
        let result = runner.toolbox.execute(approved, &TurnControl { cancel, ..control.clone() }).await;
        self.settle(&call, result, runner.platform.now_ms().saturating_sub(began)).await
    }

    /// A call that may run is journalled as started, together with the decision.
    async fn permit(&self, call: &ToolCall, invocation: Invocation) -> Result<Result<Approved, ToolResult>> {
        let (permission_request_id, Decision { source, reason, outcome }) =
            self.decide(call, invocation).await?;
        let decision = if outcome.is_ok() { PermissionDecision::Allow } else { PermissionDecision::Deny };
        let (id, decided_by) = (call.id.clone(), source.as_str().to_owned());
        let decided =
            DurableEvent::PermissionDecided { id: id.clone(), decision, decided_by: decided_by.clone() };
        let started =
            outcome.as_ref().ok().map(Approved::invocation).map(|invocation| DurableEvent::ToolStarted {
                id: id.clone(),
                tool_attempt_id: ToolAttemptId::generate(&self.runner.platform),
                args: invocation.args().clone(),
                side_effect: invocation.behavior().side_effect,
            });
        self.record([decided].into_iter().chain(started)).await?;
        let name = call.name.clone();
        self.emit(AgentEvent::PermissionDecided {
            permission_request_id,
            id,
            name,
            decision,
            decided_by,
            reason,
        });
        Ok(outcome)
    }

    async fn decide(
        &self,
        call: &ToolCall,
        invocation: Invocation,
    ) -> Result<(Option<PermissionRequestId>, Decision)> {
        let toolbox = &self.runner.toolbox;
        let request = match toolbox.authorize(invocation, &self.control).await {
            Authorization::Decided(decision) => return Ok((None, decision)),
            Authorization::Ask(request) => request,
        };
        let asked = PermissionRequestId::generate(&self.runner.platform);
        let (id, name, args) = (call.id.clone(), call.name.clone(), request.invocation().args().clone());
        self.record([DurableEvent::PermissionRequested {
            id: id.clone(),
            permission_request_id: asked.clone(),
            args: args.clone(),
        }])
        .await?;
        self.emit(AgentEvent::PermissionRequested { permission_request_id: asked.clone(), id, name, args });
        Ok((Some(asked.clone()), toolbox.ask(request.with_id(asked), &self.control).await))
    }

    async fn settle(&self, call: &ToolCall, result: ToolResult, duration_ms: u64) -> Result<()> {
        self.record([DurableEvent::MessageAdded(result_message(&call.id, &result, &self.runner.platform))])
            .await?;
        let ToolCall { id, name, args, .. } = call.clone();
        let record =
            ToolRecord { id: id.clone(), name: name.clone(), args, result: result.clone(), duration_ms };
        lock(&self.report).tool_results.push(record);
        self.emit(if result.is_error() {
            let error_type = result.error_kind().unwrap_or(ToolErrorKind::ExecutionFailed).as_str().into();
            let error_message = result.error.map_or(result.model, |error| error.message);
            AgentEvent::ToolFailed { id, name, error_type, error_message, duration_ms }
        } else {
            let shown = result.data.or(result.display.map(Into::into));
            AgentEvent::ToolCompleted { id, name, result_text: result.model, result: shown, duration_ms }
        });
        Ok(())
    }
}
