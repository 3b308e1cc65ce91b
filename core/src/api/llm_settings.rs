//! Types that LLM profiles and LLM instances share.

use tavern_kit_macros::{choice, record};

use super::*;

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

#[choice]
pub enum LlmInstanceScope {
    Global,
    Session,
}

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

#[choice]
pub enum LlmProfileStatus {
    Active,
    Deleted,
    Disabled,
}

#[choice]
pub enum LlmReasoningEffort {
    Low,
    Medium,
    High,
}

#[choice]
pub enum LlmResponseFormatType {
    Text,
    JsonObject,
    JsonSchema,
}

#[record(snake)]
pub struct LlmResponseFormat {
    pub r#type: LlmResponseFormatType,
    pub json_schema: Option<JsonObject>,
}

/// These keys are snake_case in JavaScript too. The object passes untouched in both directions, unknown keys
/// included. A null value cancels that parameter: neither a lower layer's value nor a default is used.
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

/// What the model behind a slot can do. A key missing from a response takes the default named here.
#[record]
pub struct LlmInstanceCapabilities {
    /// Default true; false moves tool calls to the text protocol.
    #[default(true)]
    pub supports_function_call: bool,
    /// Default false.
    #[default(false)]
    pub supports_tool_choice: bool,
    /// Default false.
    #[default(false)]
    pub supports_streaming_tool_call: bool,
    /// Default empty; camelCase names such as "stopSequences" on the wire too, and the server drops names it
    /// does not know.
    pub unsupported_generation_params: Vec<String>,
}
