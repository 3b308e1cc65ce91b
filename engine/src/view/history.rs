use super::{Delivery, ThinkingDelivery, ToolCallPart, ToolCallStatus, ViewMessage, ViewPart, ViewState};
use crate::{
    message::{ConversationMessage, Provenance},
    model::{ContentBlock, Role},
};

/// Where the view of a resumed session starts. System messages and summaries are not shown.
pub fn view_state_from_history<'a>(
    history: impl IntoIterator<Item = &'a ConversationMessage>,
    delivery: Delivery,
) -> ViewState {
    let mut state = ViewState::default();
    for (position, message) in history.into_iter().enumerate() {
        if message.role == Role::System || message.provenance == Some(Provenance::CompactionSummary) {
            continue;
        }
        let mut parts = Vec::new();
        for block in &message.content {
            match block {
                ContentBlock::Text { text } if !text.is_empty() => {
                    parts.push(ViewPart::Text { text: text.clone() })
                }
                ContentBlock::Thinking { text, .. }
                    if !text.is_empty() && delivery.thinking != ThinkingDelivery::Off =>
                {
                    parts.push(ViewPart::Thinking { text: text.clone() });
                }
                ContentBlock::ToolCall(call) => {
                    let unanswered =
                        ToolCallPart::new(&call.id, &call.name, &call.args, ToolCallStatus::Aborted);
                    parts.push(ViewPart::ToolCall(unanswered.into()));
                }
                ContentBlock::ToolResult { id, text, is_error } => {
                    let Some((holder, part, call)) = state.find_call(id) else { continue };
                    let (call, text) = (call.clone(), Some(text.clone()));
                    let answered = match (is_error, message.provenance) {
                        (false, _) => {
                            ToolCallPart { status: ToolCallStatus::Completed, result_text: text, ..call }
                        }
                        (true, Some(Provenance::Interrupted)) => ToolCallPart { error_message: text, ..call },
                        (true, _) => {
                            ToolCallPart { status: ToolCallStatus::Failed, error_message: text, ..call }
                        }
                    };
                    state.messages[holder].parts[part] = ViewPart::ToolCall(answered.into());
                }
                _ => {}
            }
        }
        if !parts.is_empty() {
            let id = message.id.as_ref().map_or_else(|| format!("history-{position}"), ToString::to_string);
            state.messages.push(ViewMessage { id, role: message.role, parts });
        }
    }
    state
}
