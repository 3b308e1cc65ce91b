//! Token counts.

use tavern_kit_macros::record;

use super::*;

/// Token counts as the model's provider reported them. "input" and "output" are other providers' words for
/// "prompt" and "completion".
#[record(on_read = keep_numbers)]
pub struct ApiUsage {
    /// Written by the model.
    pub completion_tokens: Option<i64>,
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
    /// Sent to the model.
    pub prompt_tokens: Option<i64>,
    pub total_tokens: Option<i64>,
}

fn keep_numbers(usage: &mut Fields<'_>) -> Result<(), Mismatch> {
    for count in ["completionTokens", "inputTokens", "outputTokens", "promptTokens", "totalTokens"] {
        if usage.get(count).is_some_and(|value| value.number().is_none()) {
            usage.remove(count);
        }
    }
    Ok(())
}

impl ApiUsage {
    /// The tokens sent to the model, by either name.
    pub fn input(&self) -> i64 {
        self.input_tokens.or(self.prompt_tokens).unwrap_or(0)
    }

    /// The tokens that the model wrote, by either name.
    pub fn output(&self) -> i64 {
        self.output_tokens.or(self.completion_tokens).unwrap_or(0)
    }

    /// A total that was given is never corrected.
    pub fn total(&self) -> i64 {
        self.total_tokens.unwrap_or(self.input().saturating_add(self.output()))
    }
}

/// Gives a result its three plain counts.
pub(super) fn count_tokens(result: &mut Fields<'_>) -> Result<(), Mismatch> {
    let count = |name| result.get("totalUsage")?.get(name)?.parse();
    let usage = ApiUsage {
        completion_tokens: count("completionTokens"),
        input_tokens: count("inputTokens"),
        output_tokens: count("outputTokens"),
        prompt_tokens: count("promptTokens"),
        total_tokens: count("totalTokens"),
    };
    for (name, count) in
        [("inputTokens", usage.input()), ("outputTokens", usage.output()), ("totalTokens", usage.total())]
    {
        result.set(name, count.to_string());
    }
    Ok(())
}
