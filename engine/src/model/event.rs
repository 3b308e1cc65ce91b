use serde::{Deserialize, Serialize};

use super::ContentBlock;

#[derive(Clone, Debug, PartialEq)]
pub enum ModelEvent {
    /// The next piece of the reply. It is never empty.
    Text(String),
    /// The next piece of what the model thinks, which is no part of the reply.
    Reasoning(String),
    /// The reply is whole. Some servers give no reason, and some no usage.
    Finished {
        reason: Option<FinishReason>,
        usage: Option<ModelUsage>,
        /// The reply's blocks in order, with its tool calls and signatures. If it has no text block, or no
        /// thinking block, what was streamed stands for that.
        content: Vec<ContentBlock>,
    },
}

impl ModelEvent {
    /// An ending with nothing to report.
    pub fn finished() -> Self {
        Self::Finished { reason: None, usage: None, content: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FinishReason {
    Stop,
    /// The reply reached its token limit.
    Length,
    ContentFilter,
    /// In the provider's own word.
    Other(String),
}

/// Token counts as the provider reported them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelUsage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The part of the input that came from the provider's cache.
    pub cached_input_tokens: u64,
    /// The part of the input that was written to the provider's cache.
    pub cache_write_tokens: u64,
    /// The part of the output that was reasoning.
    pub reasoning_tokens: u64,
}

impl FinishReason {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Stop => "stop",
            Self::Length => "length",
            Self::ContentFilter => "content_filter",
            Self::Other(word) => word,
        }
    }
}

impl From<&str> for FinishReason {
    fn from(word: &str) -> Self {
        let known = [Self::Stop, Self::Length, Self::ContentFilter];
        known.into_iter().find(|reason| reason.as_str() == word).unwrap_or_else(|| Self::Other(word.into()))
    }
}
