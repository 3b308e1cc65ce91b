use serde_json::{Value, json};
use tavern_kit::transport::Headers;

use crate::model::{ContentBlock, ModelMessage, ModelProviderOptions, ModelRequest, Role, endpoint::body};

/// The API has no default, and every current model can write this much.
const USUAL_OUTPUT_TOKENS: u32 = 8192;

#[derive(Clone, Debug, Default)]
pub struct AnthropicDialect {
    /// Laid over every request's body. A null removes the field.
    pub extra_body: ModelProviderOptions,
    /// Laid over every request's headers.
    pub extra_headers: Headers,
}

impl AnthropicDialect {
    pub(super) fn body(&self, model: &str, request: &ModelRequest) -> Value {
        let params = &request.params;
        let (system, dialogue): (Vec<_>, Vec<_>) =
            request.messages.iter().partition(|message| message.role == Role::System);
        let tools = request.tools.iter().map(|tool| {
            json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters })
        });
        // The limit includes the thinking.
        let usual_limit = USUAL_OUTPUT_TOKENS.saturating_add(params.thinking_budget.unwrap_or(0));
        let list = |items: Vec<Value>| if items.is_empty() { Value::Null } else { items.into() };
        let fields = [
            ("model", model.into()),
            ("max_tokens", params.max_output_tokens.unwrap_or(usual_limit).into()),
            ("tools", list(tools.collect())),
            ("system", list(system.into_iter().flat_map(blocks).collect())),
            ("messages", messages(dialogue)),
            ("stream", true.into()),
            ("temperature", params.temperature.into()),
            ("top_p", params.top_p.into()),
            ("top_k", params.top_k.into()),
            ("stop_sequences", list(params.stop_sequences.iter().map(|stop| json!(stop)).collect())),
            (
                "thinking",
                params
                    .thinking_budget
                    .map(|budget| json!({ "type": "enabled", "budget_tokens": budget }))
                    .into(),
            ),
            (
                "output_config",
                params.reasoning_effort.as_ref().map(|effort| json!({ "effort": effort })).into(),
            ),
        ];
        body(fields, Some(&self.extra_body))
    }
}

/// The API wants the two sides to take turns, beginning with the user, and no message to be empty.
fn messages(dialogue: Vec<&ModelMessage>) -> Value {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in dialogue {
        let role = if message.role == Role::Assistant { "assistant" } else { "user" };
        match (turns.last_mut(), blocks(message)) {
            (_, blocks) if blocks.is_empty() => {}
            (Some((last, content)), blocks) if *last == role => content.extend(blocks),
            (_, blocks) => turns.push((role, blocks)),
        }
    }
    if turns.first().is_none_or(|(role, _)| *role != "user") {
        turns.insert(0, ("user", vec![json!({ "type": "text", "text": "(The conversation begins.)" })]));
    }
    turns
        .into_iter()
        .map(|(role, content)| body([("role", role.into()), ("content", content.into())], None))
        .collect()
}

/// A message's options go on its last block, which is where `cache_control` belongs.
fn blocks(message: &ModelMessage) -> Vec<Value> {
    let mut blocks: Vec<Value> = message.content.iter().filter_map(block).collect();
    if let (Some(Value::Object(last)), Some(options)) = (blocks.last_mut(), &message.provider_options) {
        last.extend(options.clone());
    }
    blocks
}

fn block(block: &ContentBlock) -> Option<Value> {
    Some(match block {
        ContentBlock::Text { text } if text.trim().is_empty() => return None,
        ContentBlock::Text { text } => json!({ "type": "text", "text": text }),
        ContentBlock::Image { media_type, data } => {
            json!({ "type": "image", "source": { "type": "base64", "media_type": media_type, "data": data } })
        }
        ContentBlock::Thinking { text, signature } => {
            json!({ "type": "thinking", "thinking": text, "signature": signature.as_ref()? })
        }
        ContentBlock::RedactedThinking { data } => json!({ "type": "redacted_thinking", "data": data }),
        ContentBlock::ToolCall(call) => {
            let input = if call.args.is_object() { &call.args } else { &json!({}) };
            json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": input })
        }
        ContentBlock::ToolResult { id, text, is_error } => {
            json!({ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error })
        }
    })
}
