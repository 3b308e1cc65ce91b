//! What a model is told and what it says, in no provider's terms.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::id::ToolUseId;

/// Fields for one provider, which its adapter lays over what it sends.
pub type ModelProviderOptions = Map<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelMessage {
    pub role: Role,
    /// In JSON, a plain string is read as one text block.
    #[serde(deserialize_with = "blocks_or_text")]
    pub content: Vec<ContentBlock>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider_options: Option<ModelProviderOptions>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    User,
    Assistant,
    /// Holds the results of the calls in the assistant's message before it.
    Tool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum ContentBlock {
    Text {
        text: String,
    },
    Image {
        /// Such as `image/png`.
        media_type: String,
        /// In base64.
        data: String,
    },
    /// What the model thought. It goes back only to the same model, and only if its provider wants it.
    Thinking {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        signature: Option<String>,
    },
    /// Thinking that only the provider can read.
    RedactedThinking {
        data: String,
    },
    ToolCall(ToolCall),
    ToolResult {
        id: ToolUseId,
        text: String,
        #[serde(default)]
        is_error: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    pub id: ToolUseId,
    pub name: String,
    #[serde(default)]
    pub args: Value,
    /// What the model wrote in place of `args`, when that is not JSON. Such a call never runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub malformed_args: Option<String>,
    /// Fields that the provider wants back with the call, such as Gemini's signature.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider_options: Option<ModelProviderOptions>,
}

impl ToolCall {
    pub fn new(id: ToolUseId, name: impl Into<String>, args: Value) -> Self {
        Self { id, name: name.into(), args, malformed_args: None, provider_options: None }
    }
}

impl ContentBlock {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }
}

impl ModelMessage {
    pub fn of(role: Role, content: Vec<ContentBlock>) -> Self {
        Self { role, content, provider_options: None }
    }

    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self::of(role, vec![ContentBlock::text(text)])
    }

    pub fn system(text: impl Into<String>) -> Self {
        Self::new(Role::System, text)
    }

    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text)
    }

    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text)
    }

    /// The text blocks, joined.
    pub fn text(&self) -> String {
        self.joined(|block| if let ContentBlock::Text { text } = block { text } else { "" })
    }

    /// The thinking blocks, joined.
    pub fn reasoning(&self) -> String {
        self.joined(|block| if let ContentBlock::Thinking { text, .. } = block { text } else { "" })
    }

    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.content.iter().filter_map(|block| match block {
            ContentBlock::ToolCall(call) => Some(call),
            _ => None,
        })
    }

    fn joined(&self, part: fn(&ContentBlock) -> &str) -> String {
        self.content.iter().map(part).collect()
    }
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
        }
    }
}

pub(crate) fn blocks_or_text<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<ContentBlock>, D::Error> {
    match Value::deserialize(json)? {
        Value::String(text) => Ok(vec![ContentBlock::Text { text }]),
        blocks => serde_json::from_value(blocks).map_err(serde::de::Error::custom),
    }
}
