//! Guesses at token counts, for what no provider has counted yet.

use crate::{
    journal::SessionState,
    message::ConversationMessage,
    model::{ContentBlock, ModelToolDefinition},
};

const MESSAGE_TOKENS: u64 = 4;
const IMAGE_TOKENS: u64 = 1200;

/// In quarters of a token: about four ASCII characters make a token, two of most other alphabets, and one of CJK.
pub(super) fn quarters(letter: char) -> u64 {
    [1, 2, 4, 8][letter.len_utf8() - 1]
}

pub(super) fn text(text: &str) -> u64 {
    if text.is_ascii() { text.len() as u64 } else { text.chars().map(quarters).sum() }.div_ceil(4)
}

/// JSON has more tokens than prose of its length.
fn json(value: &serde_json::Value) -> u64 {
    text(&value.to_string()) * 4 / 3
}

pub(super) fn messages(messages: &[ConversationMessage]) -> u64 {
    let block = |block: &ContentBlock| match block {
        ContentBlock::Text { text: words } | ContentBlock::Thinking { text: words, .. } => text(words),
        ContentBlock::RedactedThinking { data } => text(data),
        ContentBlock::Image { .. } => IMAGE_TOKENS,
        ContentBlock::ToolCall(call) => MESSAGE_TOKENS + text(&call.name) + json(&call.args),
        ContentBlock::ToolResult { text: words, .. } => MESSAGE_TOKENS + text(words),
    };
    messages.iter().map(|message| MESSAGE_TOKENS + message.content.iter().map(block).sum::<u64>()).sum()
}

/// What the provider last counted, and an estimate for the rest.
pub(super) fn request(system: &str, tools: &[ModelToolDefinition], state: &SessionState) -> u64 {
    let counted = state
        .projection
        .measure
        .and_then(|measure| Some((measure.tokens, state.messages.get(measure.messages..)?)));
    let (tokens, newer) = counted.unwrap_or_else(|| {
        let tools =
            tools.iter().map(|tool| text(&tool.name) + text(&tool.description) + json(&tool.parameters));
        (text(system) + tools.sum::<u64>(), &state.messages)
    });
    tokens.saturating_add(messages(newer))
}
