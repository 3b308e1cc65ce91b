//! Where each generation parameter came from.

use tavern_kit_macros::{choice, record};

/// The generation parameters that a trace follows.
#[choice]
pub enum PromptRuntimeGenerationParamName {
    #[wire("maxContextTokens")]
    MaxContextTokens,
    #[wire("maxOutputTokens")]
    MaxOutputTokens,
    Temperature,
    #[wire("topP")]
    TopP,
    #[wire("topK")]
    TopK,
    #[wire("frequencyPenalty")]
    FrequencyPenalty,
    #[wire("presencePenalty")]
    PresencePenalty,
    #[wire("stopSequences")]
    StopSequences,
    Stream,
    #[wire("timeoutMs")]
    TimeoutMs,
    #[wire("maxRetries")]
    MaxRetries,
    #[wire("reasoningEffort")]
    ReasoningEffort,
    Seed,
    #[wire("repetitionPenalty")]
    RepetitionPenalty,
    #[wire("minP")]
    MinP,
    #[wire("logitBias")]
    LogitBias,
    #[wire("responseFormat")]
    ResponseFormat,
}

/// What became of a parameter. It is "cancelled" when a layer set it to null, and "filtered" when the model
/// does not support it.
#[choice]
pub enum PromptRuntimeGenerationParamFinalState {
    Sent,
    Absent,
    Cancelled,
    Filtered,
}

/// The layer that decided what became of a parameter, if any did.
#[choice]
pub enum PromptRuntimeGenerationParamOrigin {
    Profile,
    Instance,
    Request,
    Default,
    Absent,
}

/// The layers that can set or cancel a parameter, weakest first.
#[choice]
pub enum PromptRuntimeGenerationParamLayer {
    Profile,
    Instance,
    Request,
}

/// Where a parameter's value came from.
#[choice]
pub enum PromptRuntimeGenerationParamResolutionValueFrom {
    Profile,
    Instance,
    Request,
    Default,
}

/// Whether one generation parameter was sent, and which layer decided that.
#[record]
pub struct PromptRuntimeGenerationParamResolution {
    pub name: PromptRuntimeGenerationParamName,
    pub final_state: PromptRuntimeGenerationParamFinalState,
    /// The layer that decided the final state.
    pub origin: PromptRuntimeGenerationParamOrigin,
    /// A layer, not a time.
    pub cancelled_at: Option<PromptRuntimeGenerationParamLayer>,
    pub value_from: Option<PromptRuntimeGenerationParamResolutionValueFrom>,
    /// With `finalState` filtered, such as `field_not_supported_by_provider`.
    pub filter_reason: Option<String>,
}
