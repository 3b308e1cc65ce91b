use serde_json::{Map, Value, json};
use tavern_kit::transport::Headers;

use crate::model::{
    ContentBlock, InlineThinking, ModelMessage, ModelRequest, Role, ToolCall, endpoint::body,
};

/// Where one OpenAI-compatible server differs from another. The default suits most.
#[derive(Clone, Debug, Default)]
pub struct OpenAiDialect {
    /// The field for the reply's token limit, where it is not `max_tokens`. OpenAI's own API, which wants
    /// `max_completion_tokens`, is recognised by its address.
    pub max_tokens_field: Option<String>,
    /// The field in which an earlier reply's reasoning is sent back, such as `reasoning_content`.
    pub reasoning_echo_field: Option<String>,
    pub inline_thinking: InlineThinking,
    /// Laid over every request's body. A null removes the field.
    pub extra_body: Map<String, Value>,
    /// Laid over every request's headers.
    pub extra_headers: Headers,
}

impl OpenAiDialect {
    pub(super) fn body(&self, base_url: &str, model: &str, request: &ModelRequest) -> Value {
        let usual_limit_field = super::OpenAiCompatible::max_tokens_field(base_url);
        let params = &request.params;
        let tools = request.tools.iter().map(|tool| json!({ "type": "function", "function": tool }));
        let fields = [
            ("model", model.into()),
            ("messages", request.messages.iter().flat_map(|message| self.messages(message)).collect()),
            ("tools", (!request.tools.is_empty()).then(|| Value::from_iter(tools)).into()),
            ("stream", true.into()),
            ("stream_options", json!({ "include_usage": true })),
            (self.max_tokens_field.as_deref().unwrap_or(usual_limit_field), params.max_output_tokens.into()),
            ("temperature", params.temperature.into()),
            ("top_p", params.top_p.into()),
            ("top_k", params.top_k.into()),
            ("frequency_penalty", params.frequency_penalty.into()),
            ("presence_penalty", params.presence_penalty.into()),
            ("stop", Some(params.stop_sequences.clone()).filter(|stops| !stops.is_empty()).into()),
            ("reasoning_effort", params.reasoning_effort.clone().into()),
        ];
        body(fields, Some(&self.extra_body))
    }

    /// Each tool result is a message of its own.
    fn messages(&self, message: &ModelMessage) -> Vec<Value> {
        if message.role == Role::Tool {
            return message.content.iter().filter_map(tool_result).collect();
        }
        let calls: Vec<_> = message.tool_calls().map(tool_call).collect();
        let reasoning = self.reasoning_echo_field.as_deref().map(|field| (field, message.reasoning()));
        let reasoning =
            reasoning.filter(|(_, text)| !text.is_empty()).map(|(field, text)| (field, text.into()));
        let fields = [
            ("role", message.role.as_str().into()),
            ("content", content(message)),
            ("tool_calls", (!calls.is_empty()).then_some(calls).into()),
        ];
        vec![body(fields.into_iter().chain(reasoning), message.provider_options.as_ref())]
    }
}

/// Plain text, which every server takes, unless there is an image.
fn content(message: &ModelMessage) -> Value {
    if !message.content.iter().any(|block| matches!(block, ContentBlock::Image { .. })) {
        return message.text().into();
    }
    let part = |block: &ContentBlock| match block {
        ContentBlock::Text { text } => Some(json!({ "type": "text", "text": text })),
        ContentBlock::Image { media_type, data } => Some(
            json!({ "type": "image_url", "image_url": { "url": format!("data:{media_type};base64,{data}") } }),
        ),
        _ => None,
    };
    message.content.iter().filter_map(part).collect()
}

/// Servers parse the arguments again, so malformed ones would fail every later request.
fn tool_call(call: &ToolCall) -> Value {
    let arguments = if call.args.is_object() { call.args.to_string() } else { "{}".into() };
    let function = json!({ "name": call.name, "arguments": arguments });
    let fields = [("id", call.id.as_str().into()), ("type", "function".into()), ("function", function)];
    body(fields, call.provider_options.as_ref())
}

fn tool_result(block: &ContentBlock) -> Option<Value> {
    let ContentBlock::ToolResult { id, text, .. } = block else { return None };
    Some(json!({ "role": "tool", "tool_call_id": id, "content": text }))
}
