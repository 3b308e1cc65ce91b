//! The messages that a model is sent.

use tavern_kit_macros::{choice, record};

/// One message of an assembled prompt.
#[record]
pub struct PromptMessage {
    pub role: PromptRuntimeMessageRole,
    pub content: String,
}

/// Who speaks in a message of a prompt.
#[choice]
pub enum PromptRuntimeMessageRole {
    System,
    User,
    Assistant,
}
