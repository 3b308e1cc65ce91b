//! Token counts, by whichever names the provider gave them.

use tavern_kit_macros::record;

use crate::{Json, api::ApiUsage};

/// Token counts with the three that a screen shows filled in.
#[record]
pub struct NormalizedUsage {
    pub input_tokens: i64,
    pub output_tokens: i64,
    pub total_tokens: i64,
    pub prompt_tokens: Option<i64>,
    pub completion_tokens: Option<i64>,
    /// The counts as they were given.
    pub usage: ApiUsage,
}

/// Reads the counts from any JSON value, in camelCase or else snake_case, and leaves out what is not a number.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn to_api_usage(usage: &Json) -> ApiUsage {
    let count = |name: &str| {
        let camel = usage.get(format!("{name}Tokens")).filter(|count| !count.is_null());
        Some(camel.or(usage.get(format!("{name}_tokens")))?.as_f64()? as i64)
    };
    ApiUsage {
        completion_tokens: count("completion"),
        input_tokens: count("input"),
        output_tokens: count("output"),
        prompt_tokens: count("prompt"),
        total_tokens: count("total"),
    }
}

/// Fills in the input, output and total counts from those that are there.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn resolve_usage(usage: &ApiUsage) -> NormalizedUsage {
    NormalizedUsage {
        input_tokens: usage.input(),
        output_tokens: usage.output(),
        total_tokens: usage.total(),
        prompt_tokens: usage.prompt_tokens,
        completion_tokens: usage.completion_tokens,
        usage: usage.clone(),
    }
}
