//! The copy of a history that goes to a model. Whatever is stored, this is one that providers accept: each
//! call has a unique, legal id and exactly one result straight after it, and nothing is empty.

use std::collections::HashSet;

use super::opening::INTERRUPTED;
use crate::{
    id::ToolUseId,
    message::ConversationMessage,
    model::{ContentBlock, ModelMessage, Role, ToolCall},
    provider::ModelChoice,
    tool::is_name_character,
};

/// OpenAI's limit.
const LONGEST_ID: usize = 40;

pub(super) fn messages(
    system: &str,
    history: &[ConversationMessage],
    model: &ModelChoice,
) -> Vec<ModelMessage> {
    let mut sent = Vec::from_iter((!system.is_empty()).then(|| ModelMessage::system(system)));
    let mut ids = HashSet::new();
    for group in history.chunk_by(|_, next| next.role != Role::Assistant) {
        for stored in group.iter().filter(|message| message.role != Role::Tool) {
            let is_own = stored.telemetry.as_ref().is_some_and(|it| it.model == model.model.name());
            let mut content: Vec<_> =
                stored.content.iter().filter_map(|block| kept(block, stored.role, is_own, model)).collect();
            let mut results = Vec::new();
            for block in &mut content {
                if let ContentBlock::ToolCall(call) = block {
                    let (text, is_error) = result_of(&call.id, group);
                    call.id = unused_id(&call.id, is_own, &mut ids);
                    results.push(ContentBlock::ToolResult {
                        id: call.id.clone(),
                        text: text.into(),
                        is_error,
                    });
                }
            }
            if !content.iter().all(is_thinking) {
                sent.push(ModelMessage {
                    role: stored.role,
                    content,
                    provider_options: stored.provider_options.clone(),
                });
            }
            sent.extend((!results.is_empty()).then(|| ModelMessage::of(Role::Tool, results)));
        }
    }
    sent
}

/// Thinking and signatures go back only to the model that wrote them.
fn kept(block: &ContentBlock, role: Role, is_own: bool, model: &ModelChoice) -> Option<ContentBlock> {
    match block {
        ContentBlock::Text { text } if text.trim().is_empty() => None,
        ContentBlock::Image { .. } if model.limits.text_only => {
            Some(ContentBlock::text("[An image, which this model cannot see]"))
        }
        ContentBlock::ToolCall(_) if role != Role::Assistant => None,
        ContentBlock::ToolCall(call) if !is_own => {
            Some(ContentBlock::ToolCall(ToolCall { provider_options: None, ..call.clone() }))
        }
        ContentBlock::ToolResult { .. } => None,
        _ => (is_own || !is_thinking(block)).then(|| block.clone()),
    }
}

fn is_thinking(block: &ContentBlock) -> bool {
    matches!(block, ContentBlock::Thinking { .. } | ContentBlock::RedactedThinking { .. })
}

fn result_of<'a>(call: &ToolUseId, group: &'a [ConversationMessage]) -> (&'a str, bool) {
    let found = group.iter().flat_map(|message| &message.content).find_map(|block| match block {
        ContentBlock::ToolResult { id, text, is_error } if id == call => {
            Some((if text.trim().is_empty() { "(no output)" } else { text }, *is_error))
        }
        _ => None,
    });
    found.unwrap_or((INTERRUPTED, true))
}

/// It depends only on what comes before, so requests keep their prefix. A model's own ids suit it as they are.
fn unused_id(id: &ToolUseId, is_own: bool, used: &mut HashSet<ToolUseId>) -> ToolUseId {
    let is_fit = is_own || (id.as_str().len() <= LONGEST_ID && id.as_str().chars().all(is_name_character));
    if is_fit && used.insert(id.clone()) {
        return id.clone();
    }
    let mut candidates = (used.len()..).flat_map(|number| ToolUseId::new(&format!("call_{number}")));
    candidates.find(|candidate| used.insert(candidate.clone())).expect("numbers do not run out")
}
