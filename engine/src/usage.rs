use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::model::ModelUsage;

/// Tokens as a budget counts them. The first four do not overlap, and add up to the total.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TokenUsage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    /// A part of the output.
    pub reasoning_tokens: u64,
    pub total_tokens: u64,
}

pub fn normalize_model_usage(usage: ModelUsage) -> TokenUsage {
    let cached = usage.cached_input_tokens.saturating_add(usage.cache_write_tokens);
    TokenUsage {
        input_tokens: usage.input_tokens.saturating_sub(cached),
        output_tokens: usage.output_tokens,
        cache_read_tokens: usage.cached_input_tokens,
        cache_write_tokens: usage.cache_write_tokens,
        reasoning_tokens: usage.reasoning_tokens,
        total_tokens: usage.input_tokens.max(cached).saturating_add(usage.output_tokens),
    }
}

impl AddAssign for TokenUsage {
    fn add_assign(&mut self, more: Self) {
        for (sum, count) in [
            (&mut self.input_tokens, more.input_tokens),
            (&mut self.output_tokens, more.output_tokens),
            (&mut self.cache_read_tokens, more.cache_read_tokens),
            (&mut self.cache_write_tokens, more.cache_write_tokens),
            (&mut self.reasoning_tokens, more.reasoning_tokens),
            (&mut self.total_tokens, more.total_tokens),
        ] {
            *sum = sum.saturating_add(count);
        }
    }
}
