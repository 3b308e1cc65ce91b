//! A message as a session keeps it.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    EngineError, Result,
    id::{InputId, MessageId, RequestId},
    model::{ContentBlock, ModelMessage, ModelUsage, blocks_or_text},
};

/// A [`ModelMessage`], to which it dereferences, and what is known about it. Only the former reaches a provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConversationMessage {
    /// A session gives one to each message that it takes in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<MessageId>,
    #[serde(flatten)]
    pub message: ModelMessage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub correlation: Option<Correlation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub telemetry: Option<Telemetry>,
    /// The application's own. It is stored and returned, and the engine never reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extensions: Option<Value>,
}

/// Where a message came from, when it is not simply what someone said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "snake_case")]
pub enum Provenance {
    CompactionSummary,
    /// A reply that was cut off, or a result that stands in for one that never came.
    Interrupted,
    /// A result that the host recorded after a crash.
    Reconciled,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Correlation {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input_id: Option<InputId>,
    pub request_id: RequestId,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Telemetry {
    /// The provider's name for the model that wrote the message.
    pub model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<ModelUsage>,
}

/// What a user says: text, or text and images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UserMessageContent(#[serde(deserialize_with = "blocks_or_text")] pub Vec<ContentBlock>);

impl UserMessageContent {
    /// Refuses what no session would take.
    pub fn check(&self) -> Result<()> {
        let is_blank =
            |block: &ContentBlock| matches!(block, ContentBlock::Text { text } if text.trim().is_empty());
        let is_allowed =
            |block: &ContentBlock| matches!(block, ContentBlock::Text { .. } | ContentBlock::Image { .. });
        if self.0.iter().all(is_blank) {
            Err(EngineError::invalid_options("The message is empty"))
        } else if !self.0.iter().all(is_allowed) {
            Err(EngineError::invalid_options("A user's message holds only text and images"))
        } else {
            Ok(())
        }
    }
}

impl From<ModelMessage> for ConversationMessage {
    fn from(message: ModelMessage) -> Self {
        Self { id: None, message, provenance: None, correlation: None, telemetry: None, extensions: None }
    }
}

impl Deref for ConversationMessage {
    type Target = ModelMessage;

    fn deref(&self) -> &ModelMessage {
        &self.message
    }
}

impl From<String> for UserMessageContent {
    fn from(text: String) -> Self {
        Self(vec![ContentBlock::Text { text }])
    }
}

impl From<&str> for UserMessageContent {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Vec<ContentBlock>> for UserMessageContent {
    fn from(blocks: Vec<ContentBlock>) -> Self {
        Self(blocks)
    }
}
