//! What a journal's events add up to.

use serde::{Deserialize, Serialize};

use super::{
    DurableEvent, DurableEventEnvelope, PendingInput, Reconciliation, SCHEMA_VERSION, TurnOutcome,
    TurnSettings,
};
use crate::{
    EngineError, ErrorCode, Result,
    id::{EventSequence, InputId, PermissionRequestId, RequestId, ToolAttemptId, ToolUseId},
    message::{ConversationMessage, UserMessageContent},
    model::{ContentBlock, Role, ToolCall},
    tool::SideEffect,
    usage::{TokenUsage, normalize_model_usage},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionState {
    /// The last event that it includes.
    pub head: EventSequence,
    /// The context: what the model is given.
    pub messages: Vec<ConversationMessage>,
    pub projection: DurableSessionProjection,
}

/// What is unfinished in a session, and its totals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DurableSessionProjection {
    pub pending_inputs: Vec<PendingInput>,
    /// The input that was accepted last.
    pub last_input_id: Option<InputId>,
    /// The turn that is running, or that a crash cut off.
    pub open_turn: Option<OpenTurn>,
    /// Calls of the last reply that have no result.
    pub open_calls: Vec<OpenCall>,
    pub reconciled: Vec<Reconciliation>,
    /// What the last turn began with.
    pub last_prompt: Option<UserMessageContent>,
    pub last_outcome: Option<TurnOutcome>,
    pub measure: Option<Measure>,
    pub usage: TokenUsage,
    /// Model calls.
    pub requests: u64,
    /// How often the context has been replaced.
    pub rewrites: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OpenTurn {
    pub request_id: RequestId,
    pub settings: TurnSettings,
    pub has_messages: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenCall {
    pub call: ToolCall,
    #[serde(flatten)]
    pub stage: CallStage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "stage", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum CallStage {
    Scheduled,
    AwaitingPermission { permission_request_id: PermissionRequestId },
    Started { tool_attempt_id: ToolAttemptId, side_effect: SideEffect },
}

/// The provider counted `tokens` for the system prompt, the tools and the first `messages` of the context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Measure {
    pub messages: usize,
    pub tokens: u64,
}

impl OpenCall {
    /// Its attempt, once it has started.
    pub fn attempt(&self) -> Option<&ToolAttemptId> {
        if let CallStage::Started { tool_attempt_id, .. } = &self.stage {
            Some(tool_attempt_id)
        } else {
            None
        }
    }

    /// The attempt, if it may have taken effect and must never be repeated.
    pub fn unknown_outcome(&self) -> Option<&ToolAttemptId> {
        match &self.stage {
            CallStage::Started { tool_attempt_id, side_effect: SideEffect::NonIdempotent } => {
                Some(tool_attempt_id)
            }
            _ => None,
        }
    }
}

impl SessionState {
    /// Adds events that were read from `source`, which must lead without a gap to `head`.
    pub fn catch_up(
        &mut self,
        events: Vec<DurableEventEnvelope>,
        head: EventSequence,
        source: &str,
    ) -> Result<()> {
        let damaged = |fault: String| {
            EngineError::new(
                ErrorCode::SessionStoreCorrupted,
                format!("A session in {source} cannot be loaded: {fault}"),
            )
        };
        for envelope in events {
            if envelope.schema_version > SCHEMA_VERSION {
                return Err(damaged(format!(
                    "it is in format {}, from a newer engine",
                    envelope.schema_version
                )));
            }
            if envelope.sequence != self.head.next() && !envelope.is_base() {
                break;
            }
            self.head = envelope.sequence;
            self.apply(envelope.event);
        }
        if self.head == head {
            Ok(())
        } else {
            Err(damaged(format!("event {} is missing", self.head.next().0)))
        }
    }

    pub(super) fn apply(&mut self, event: DurableEvent) {
        let projection = &mut self.projection;
        match event {
            DurableEvent::InputAccepted(input) => {
                projection.last_input_id = Some(input.input_id.clone());
                projection.pending_inputs.push(input);
            }
            DurableEvent::TurnStarted { request_id, settings } => {
                projection.open_turn = Some(OpenTurn { request_id, settings, has_messages: false });
            }
            DurableEvent::MessageAdded(message) => {
                projection.take_in(&message, self.messages.len() + 1);
                self.messages.push(message);
            }
            DurableEvent::PermissionRequested { id, permission_request_id, .. } => {
                projection.advance(&id, CallStage::AwaitingPermission { permission_request_id });
            }
            DurableEvent::PermissionDecided { id, .. } => projection.advance(&id, CallStage::Scheduled),
            DurableEvent::ToolStarted { id, tool_attempt_id, side_effect, .. } => {
                projection.advance(&id, CallStage::Started { tool_attempt_id, side_effect });
            }
            DurableEvent::ToolReconciled(reconciliation) => projection.reconciled.push(reconciliation),
            DurableEvent::ContextReplaced { messages, projection, .. } => {
                (self.messages, self.projection) = (messages, *projection);
            }
            DurableEvent::TurnEnded { outcome, .. } => {
                (projection.open_turn, projection.last_outcome) = (None, Some(outcome));
            }
        }
    }
}

impl DurableSessionProjection {
    /// `count` is the length of the context with this message.
    fn take_in(&mut self, message: &ConversationMessage, count: usize) {
        let is_first =
            self.open_turn.as_mut().is_some_and(|turn| !std::mem::replace(&mut turn.has_messages, true));
        if is_first && message.role == Role::User {
            self.last_prompt = Some(message.content.clone().into());
        }
        if let Some(input_id) = message.correlation.as_ref().and_then(|origin| origin.input_id.as_ref()) {
            self.pending_inputs.retain(|input| input.input_id != *input_id);
        }
        for block in &message.content {
            match block {
                ContentBlock::ToolCall(call) => {
                    self.open_calls.push(OpenCall { call: call.clone(), stage: CallStage::Scheduled });
                }
                ContentBlock::ToolResult { id, .. } => self.open_calls.retain(|open| open.call.id != *id),
                _ => {}
            }
        }
        if let Some(telemetry) = &message.telemetry {
            self.requests += 1;
            if let Some(usage) = telemetry.usage.map(normalize_model_usage) {
                self.usage += usage;
                let tokens = usage.total_tokens.saturating_sub(usage.reasoning_tokens);
                self.measure =
                    (usage.total_tokens > usage.output_tokens).then_some(Measure { messages: count, tokens });
            }
        }
    }

    fn advance(&mut self, id: &ToolUseId, stage: CallStage) {
        if let Some(open) = self.open_calls.iter_mut().find(|open| open.call.id == *id) {
            open.stage = stage;
        }
    }
}
