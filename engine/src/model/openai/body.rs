use serde_json::{Map, Value, json};
use tavern_kit::transport::Headers;

use crate::model::{InlineThinking, ModelMessage, ModelRequest};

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
        let is_openai = base_url.starts_with("https://api.openai.com/");
        let usual_limit_field = if is_openai { "max_completion_tokens" } else { "max_tokens" };
        let params = &request.params;
        let fields = [
            ("model", model.into()),
            ("messages", request.messages.iter().map(|message| self.message(message)).collect()),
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
        let mut body: Map<String, Value> =
            fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
        body.extend(self.extra_body.clone());
        body.retain(|_, value| !value.is_null());
        body.into()
    }

    fn message(&self, message: &ModelMessage) -> Value {
        let mut json = json!({ "role": message.role.as_str(), "content": message.text() });
        if let Some(field) = &self.reasoning_echo_field
            && let reasoning = message.reasoning()
            && !reasoning.is_empty()
        {
            json[field] = reasoning.into();
        }
        json
    }
}
