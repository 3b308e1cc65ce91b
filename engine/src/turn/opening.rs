//! Beginning a turn, which first settles whatever a crash left open.

use std::sync::Mutex;

use super::{Runner, Turn, TurnReport};
use crate::{
    EngineError, ErrorCode, Platform, Result,
    event::AgentEvent,
    id::{InputId, MessageId, RequestId, ToolUseId},
    journal::{DurableEvent, OpenCall, PendingInput, Priority, SessionState, TurnOutcome, TurnSettings},
    message::{ConversationMessage, Correlation, Provenance},
    model::{ContentBlock, ModelMessage, Role},
    provider::ModelChoice,
    session::Recovery,
    tool::{ToolErrorKind, ToolResult, TurnControl},
};

pub(super) const INTERRUPTED: &str =
    "The call was interrupted, outcome unknown: it may or may not have taken effect.";

pub(crate) enum Opening {
    Input(PendingInput),
    /// With the input that the turn before did not get to.
    Leftover,
    /// Picks up what was cut off, or asks the last prompt again.
    Continue,
}

impl<'a> Turn<'a> {
    /// Journals the turn's beginning and emits `turn.started`. The session must be held.
    pub async fn open(
        runner: &'a Runner,
        opening: Opening,
        model: ModelChoice,
        max_steps: Option<u32>,
        control: TurnControl,
    ) -> Result<Self> {
        let stored = runner.journal.read(|SessionState { projection, .. }| {
            let cut_off = projection.open_turn.as_ref().map(|turn| &turn.settings);
            let settings = cut_off.or(projection.pending_inputs.first().map(|input| &input.settings));
            settings.filter(|_| matches!(opening, Opening::Continue)).cloned()
        });
        let id = RequestId::generate(&runner.platform);
        let turn = Self {
            runner,
            model: stored
                .as_ref()
                .and_then(|stored| runner.models.choose(&stored.model).ok())
                .unwrap_or(model),
            max_steps: max_steps.or(stored.map(|stored| stored.max_steps)).unwrap_or(runner.max_steps),
            steer: Mutex::new(control.cancel.child_token()),
            control,
            report: Mutex::new(TurnReport::new(id.clone())),
            id,
        };
        let events = runner.journal.read(|state| turn.first_events(state, opening))?;
        turn.record(events).await?;
        runner.events.enter_turn(turn.id.clone());
        turn.emit(AgentEvent::TurnStarted { model: turn.model.alias.clone() });
        Ok(turn)
    }

    pub fn settings(&self) -> TurnSettings {
        TurnSettings { model: self.model.alias.clone(), max_steps: self.max_steps }
    }

    pub(super) fn joined(&self, input: PendingInput) -> DurableEvent {
        DurableEvent::MessageAdded(ConversationMessage {
            id: Some(MessageId::generate(&self.runner.platform)),
            correlation: Some(Correlation { input_id: Some(input.input_id), request_id: self.id.clone() }),
            extensions: input.extensions,
            ..ModelMessage::of(Role::User, input.content.0).into()
        })
    }

    fn first_events(&self, state: &SessionState, opening: Opening) -> Result<Vec<DurableEvent>> {
        let projection = &state.projection;
        self.check_reconciled(&projection.open_calls)?;
        let is_continuing = matches!(opening, Opening::Continue);
        let abandoned =
            projection.open_calls.iter().filter(|open| !is_continuing || open.unknown_outcome().is_some());
        let mut events: Vec<_> = abandoned.map(|open| self.abandoned(&open.call.id)).collect();
        if projection.open_turn.is_some() {
            events.push(DurableEvent::TurnEnded {
                outcome: TurnOutcome::Interrupted,
                usage: Default::default(),
            });
        }

        let is_answered = state.messages.last().is_none_or(|last| last.role == Role::Assistant)
            && projection.open_calls.is_empty();
        let mut inputs = projection.pending_inputs.clone();
        let new_input = match opening {
            Opening::Input(input) => Some(input),
            // The loop picks up from the open calls, and joins any input after them.
            Opening::Continue if !is_answered && (projection.open_turn.is_some() || inputs.is_empty()) => {
                inputs.clear();
                None
            }
            Opening::Continue if inputs.is_empty() => Some(self.last_prompt_again(state)?),
            Opening::Continue | Opening::Leftover => None,
        };
        // What was said first is heard first, so new input takes all that waits along with it.
        inputs.truncate(if new_input.is_some() { usize::MAX } else { 1 });
        inputs.extend(new_input.clone());
        events.extend(new_input.map(DurableEvent::InputAccepted));
        if inputs.is_empty() && is_answered {
            return Err(nothing_to_continue());
        }
        events.push(DurableEvent::TurnStarted { request_id: self.id.clone(), settings: self.settings() });
        events.extend(inputs.into_iter().map(|input| self.joined(input)));
        Ok(events)
    }

    fn check_reconciled(&self, open_calls: &[OpenCall]) -> Result<()> {
        let unknown = open_calls.iter().find_map(|open| Some((&open.call.name, open.unknown_outcome()?)));
        let Some((name, attempt)) = unknown.filter(|_| self.runner.recovery == Recovery::Strict) else {
            return Ok(());
        };
        let message = format!("The outcome of {name} is unknown. Reconcile the attempt {attempt} first");
        Err(EngineError::new(ErrorCode::ReconciliationRequired, message))
    }

    fn last_prompt_again(&self, state: &SessionState) -> Result<PendingInput> {
        Ok(PendingInput {
            input_id: InputId::generate(&self.runner.platform),
            content: state.projection.last_prompt.clone().ok_or_else(nothing_to_continue)?,
            priority: Priority::Next,
            settings: self.settings(),
            extensions: None,
        })
    }

    fn abandoned(&self, id: &ToolUseId) -> DurableEvent {
        let result = ToolResult::error(ToolErrorKind::Interrupted, INTERRUPTED);
        let message = result_message(id, &result, &self.runner.platform);
        DurableEvent::MessageAdded(ConversationMessage {
            provenance: Some(Provenance::Interrupted),
            ..message
        })
    }
}

fn nothing_to_continue() -> EngineError {
    EngineError::new(ErrorCode::NothingToContinue, "This session has no earlier run to continue")
}

pub(crate) fn result_message(
    id: &ToolUseId,
    result: &ToolResult,
    platform: &Platform,
) -> ConversationMessage {
    let block =
        ContentBlock::ToolResult { id: id.clone(), text: result.model.clone(), is_error: result.is_error() };
    ConversationMessage {
        id: Some(MessageId::generate(platform)),
        ..ModelMessage::of(Role::Tool, vec![block]).into()
    }
}
