//! From events to patches.

mod blocks;
mod calls;

use blocks::OpenBlock;
pub use blocks::{Delivery, TextDelivery, ThinkingDelivery};
use serde::{Deserialize, Serialize};

use super::{
    ToolCallPart, ToolCallStatus, ViewError, ViewMessage, ViewPart, ViewPatch, ViewState, ViewStatus,
    ViewUsage, view_state_from_history,
};
use crate::{
    event::{AgentEvent, BlockKind, SessionStreamEvent},
    message::ConversationMessage,
    model::Role,
    tool::text::tail,
};

const KEPT_OUTPUT: usize = 4_000;
const KEPT_NOTICES: usize = 20;

/// Keeps a [`ViewState`], and gives each change to it as patches. No patches means that nothing changed.
/// It reads no clock and does no I/O, and it is plain data itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ViewReducer {
    state: ViewState,
    delivery: Delivery,
    block: Option<OpenBlock>,
    is_in_turn: bool,
    is_responding: bool,
    is_compacting: bool,
    user_messages: u64,
    #[serde(skip)]
    patches: Vec<ViewPatch>,
}

impl ViewReducer {
    pub fn new(state: ViewState, delivery: Delivery) -> Self {
        Self { user_messages: state.messages.len() as u64, state, delivery, ..Self::default() }
    }

    pub fn state(&self) -> &ViewState {
        &self.state
    }

    /// A run of deltas makes one patch, so give it all the events that have arrived.
    pub fn reduce<'a>(&mut self, events: impl IntoIterator<Item = &'a SessionStreamEvent>) -> Vec<ViewPatch> {
        let mut events = events.into_iter().peekable();
        if events.peek().is_some() {
            events.for_each(|event| self.hear(event));
            let status = self.status();
            if status != self.state.status {
                self.change(ViewPatch::Status { status });
            }
        }
        std::mem::take(&mut self.patches)
    }

    /// Events do not carry what the user said.
    pub fn append_user_message(&mut self, text: impl Into<String>) -> Vec<ViewPatch> {
        self.user_messages += 1;
        let (id, parts) =
            (format!("user-{}", self.user_messages), vec![ViewPart::Text { text: text.into() }]);
        self.add_message(ViewMessage { id, role: Role::User, parts });
        std::mem::take(&mut self.patches)
    }

    /// Applies from the next block, except that `Off` also removes the thinking that is shown.
    pub fn set_delivery(&mut self, delivery: Delivery) -> Vec<ViewPatch> {
        self.delivery = delivery;
        if delivery.thinking == ThinkingDelivery::Off {
            self.remove_thinking();
        }
        std::mem::take(&mut self.patches)
    }

    fn hear(&mut self, heard: &SessionStreamEvent) {
        let error = |scope: &str, code: &str, message: String| ViewError {
            seq: heard.seq,
            scope: scope.into(),
            code: code.into(),
            message,
            at: heard.ts,
        };
        match &heard.event {
            AgentEvent::TurnStarted { .. } => self.start_turn(),
            AgentEvent::TurnCompleted { .. } | AgentEvent::TurnAborted | AgentEvent::SessionEnded => {
                self.end_turn()
            }
            AgentEvent::TurnError { scope, code, message, recoverable: true } => {
                self.is_compacting &= scope != "compaction";
                self.add_notice(error(scope, code, message.clone()));
            }
            AgentEvent::TurnError { scope, code, message, recoverable: false } => {
                self.end_turn();
                self.change(ViewPatch::LastError { last_error: Some(error(scope, code, message.clone())) });
            }
            AgentEvent::EventsDropped { count } => {
                self.close_block();
                self.add_notice(error("session", "events_dropped", format!("{count} events were missed")));
            }
            AgentEvent::SessionReloaded { messages } => self.reload(messages),
            AgentEvent::SessionCompacting { .. } => self.is_compacting = true,
            AgentEvent::SessionCompacted { .. } => self.is_compacting = false,
            AgentEvent::UsageUpdated { turn_tokens, session_tokens, requests, .. } => {
                self.set_usage(ViewUsage {
                    turn_tokens: *turn_tokens,
                    session_tokens: *session_tokens,
                    requests: *requests,
                });
            }

            AgentEvent::BlockStart { message_id, kind, .. } => self.open_block(message_id.to_string(), *kind),
            AgentEvent::BlockEnd { .. } => self.close_block(),
            AgentEvent::TextDelta { text } => self.add_text(BlockKind::Text, text, heard.seq),
            AgentEvent::ThinkingDelta { text } => self.add_text(BlockKind::Thinking, text, heard.seq),

            AgentEvent::ToolProposed { message_id, id, name, args } => {
                self.propose(
                    message_id.as_str(),
                    ToolCallPart::new(id, name, args, ToolCallStatus::Proposed),
                );
            }
            AgentEvent::PermissionRequested { id, args, permission_request_id, .. } => {
                self.update_call(id, |call| {
                    (call.status, call.args) = (ToolCallStatus::AwaitingPermission, args.clone())
                });
                self.update_active(id, |tool| {
                    tool.permission_request_id = Some(permission_request_id.clone())
                });
            }
            AgentEvent::PermissionDecided { id, .. } => {
                self.update_call(id, |call| call.status = ToolCallStatus::Proposed);
                self.update_active(id, |tool| tool.permission_request_id = None);
            }
            AgentEvent::ToolStarted { id, args, .. } => {
                self.update_call(id, |call| {
                    (call.status, call.args) = (ToolCallStatus::Running, args.clone())
                });
            }
            AgentEvent::ToolProgress { id, message } => {
                self.update_active(id, |tool| tool.progress_message = Some(message.clone()));
            }
            AgentEvent::ToolOutputDelta { id, text } => self.update_active(id, |tool| {
                tool.output_tail =
                    tail(&[&tool.output_tail, tail(text, KEPT_OUTPUT)].concat(), KEPT_OUTPUT).into();
            }),
            AgentEvent::ToolCompleted { id, result_text, result, duration_ms, .. } => {
                self.update_call(id, |call| {
                    (call.status, call.duration_ms) = (ToolCallStatus::Completed, Some(*duration_ms));
                    (call.result_text, call.result) = (Some(result_text.clone()), result.clone());
                })
            }
            AgentEvent::ToolFailed { id, error_type, error_message, duration_ms, .. } => {
                self.update_call(id, |call| {
                    call.status = match error_type.as_str() {
                        "denied" => ToolCallStatus::Denied,
                        "aborted" | "interrupted" => ToolCallStatus::Aborted,
                        _ => ToolCallStatus::Failed,
                    };
                    call.duration_ms = Some(*duration_ms);
                    (call.error_type, call.error_message) =
                        (Some(error_type.clone()), Some(error_message.clone()));
                })
            }
            _ => {}
        }
    }

    fn status(&self) -> ViewStatus {
        let tools = &self.state.active_tools;
        if self.is_compacting {
            ViewStatus::Compacting
        } else if tools.iter().any(|tool| tool.status == ToolCallStatus::AwaitingPermission) {
            ViewStatus::AwaitingPermission
        } else if !tools.is_empty() {
            ViewStatus::Tooling
        } else if self.is_responding {
            ViewStatus::Responding
        } else if self.is_in_turn {
            ViewStatus::Thinking
        } else if self.state.last_error.is_some() {
            ViewStatus::Error
        } else {
            ViewStatus::Idle
        }
    }

    fn change(&mut self, patch: ViewPatch) {
        self.state.apply(&patch);
        match (self.patches.last_mut(), patch) {
            (
                Some(ViewPatch::Append { message, part, text }),
                ViewPatch::Append { message: m, part: p, text: more },
            ) if (*message, *part) == (m, p) => {
                text.push_str(&more);
            }
            (_, patch) => self.patches.push(patch),
        }
    }

    fn reload(&mut self, history: &[ConversationMessage]) {
        self.end_turn();
        let added = view_state_from_history(history, self.delivery).messages;
        self.change(ViewPatch::Messages { start: 0, removed: self.state.messages.len(), added });
    }

    fn start_turn(&mut self) {
        self.end_turn();
        self.is_in_turn = true;
        self.set_usage(ViewUsage { turn_tokens: 0, ..self.state.usage });
        if self.state.last_error.is_some() {
            self.change(ViewPatch::LastError { last_error: None });
        }
    }

    fn end_turn(&mut self) {
        self.close_block();
        (self.is_in_turn, self.is_responding, self.is_compacting) = (false, false, false);
        for id in self.state.active_tools.iter().map(|tool| tool.id.clone()).collect::<Vec<_>>() {
            self.update_call(&id, |call| call.status = ToolCallStatus::Aborted);
        }
    }

    fn set_usage(&mut self, usage: ViewUsage) {
        if usage != self.state.usage {
            self.change(ViewPatch::Usage { usage });
        }
    }

    fn add_notice(&mut self, notice: ViewError) {
        if self.state.notices.len() >= KEPT_NOTICES {
            self.change(ViewPatch::Notices { start: 0, removed: 1, added: Vec::new() });
        }
        self.change(ViewPatch::Notices { start: self.state.notices.len(), removed: 0, added: vec![notice] });
    }

    fn add_message(&mut self, message: ViewMessage) {
        self.change(ViewPatch::Messages {
            start: self.state.messages.len(),
            removed: 0,
            added: vec![message],
        });
    }

    /// Adds to the assistant's latest message, or begins another. Gives the part's place.
    fn add_part(&mut self, message_id: &str, part: ViewPart) -> (usize, usize) {
        let messages = &self.state.messages;
        let latest = messages.iter().rposition(|message| message.role == Role::Assistant);
        let Some(message) = latest.filter(|&latest| messages[latest].id == message_id) else {
            self.add_message(ViewMessage { id: message_id.into(), role: Role::Assistant, parts: vec![part] });
            return (self.state.messages.len() - 1, 0);
        };
        let start = messages[message].parts.len();
        self.change(ViewPatch::Parts { message, start, removed: 0, added: vec![part] });
        (message, start)
    }
}
