//! Models: what their profiles and their slots share.

mod instances;
mod profiles;

use tavern_kit_macros::{choice, record};

pub use self::{instances::*, profiles::*};
use super::*;

/// The session for which slots are resolved. Without one, only global settings count.
#[record]
pub struct LlmSessionQuery {
    pub session_id: Option<String>,
}

/// A role that a model plays in a turn. "*" stands in for any role without a setting of its own.
#[choice]
pub enum LlmInstanceSlot {
    #[wire("*")]
    All,
    Narrator,
    Director,
    Verifier,
    Memory,
}

/// Whether a setting holds for every session or for one.
#[choice]
pub enum LlmInstanceScope {
    Global,
    Session,
}

/// The API through which a model is called.
#[choice]
pub enum LlmProvider {
    Anthropic,
    Deepseek,
    Google,
    Openai,
    #[wire("openai-compatible")]
    OpenaiCompatible,
    Xai,
}

/// Only an active profile can be bound to a slot.
#[choice]
pub enum LlmProfileStatus {
    Active,
    Deleted,
    Disabled,
}

/// How long a model should think before it answers.
#[choice]
pub enum LlmReasoningEffort {
    Low,
    Medium,
    High,
}

/// Whether a model answers in free text or in JSON.
#[choice]
pub enum LlmResponseFormatType {
    Text,
    JsonObject,
    JsonSchema,
}

/// The form that a model's answer must take. Its keys are snake_case in JavaScript too.
#[record(snake)]
pub struct LlmResponseFormat {
    pub r#type: LlmResponseFormatType,
    pub json_schema: Option<JsonObject>,
}

/// Sampling settings for a profile binding or a slot. The keys are snake_case in JavaScript too. Null cancels
/// a parameter, so that neither a lower layer's value nor a default is used.
#[record(snake)]
pub struct LlmGenerationParams {
    /// At least 1.
    pub max_context_tokens: Option<IntPatch>,
    /// At least 1.
    pub max_output_tokens: Option<IntPatch>,
    /// 0 to 2.
    pub temperature: Option<NumberPatch>,
    /// 0 to 1.
    pub top_p: Option<NumberPatch>,
    /// At least 0.
    pub top_k: Option<IntPatch>,
    /// -2 to 2.
    pub frequency_penalty: Option<NumberPatch>,
    /// -2 to 2.
    pub presence_penalty: Option<NumberPatch>,
    /// At most 16, none empty.
    pub stop_sequences: Option<TextListPatch>,
    pub stream: Option<BoolPatch>,
    /// At least 1.
    pub timeout_ms: Option<IntPatch>,
    /// 0 to 10.
    pub max_retries: Option<IntPatch>,
    pub reasoning_effort: Option<LlmReasoningEffortPatch>,
    pub seed: Option<IntPatch>,
    /// Above 0, at most 2.
    pub repetition_penalty: Option<NumberPatch>,
    /// 0 to 1.
    pub min_p: Option<NumberPatch>,
    /// At most 256 entries, each -100 to 100.
    pub logit_bias: Option<NumberMapPatch>,
    pub response_format: Option<LlmResponseFormatPatch>,
}

/// What the model behind a slot can do.
#[record]
pub struct LlmInstanceCapabilities {
    /// False moves tool calls to the text protocol.
    #[default(true)]
    pub supports_function_call: bool,
    #[default(false)]
    pub supports_tool_choice: bool,
    #[default(false)]
    pub supports_streaming_tool_call: bool,
    /// Names in camelCase, such as "stopSequences". The server drops those that it does not know.
    pub unsupported_generation_params: Vec<String>,
}
