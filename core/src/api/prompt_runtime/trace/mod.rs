//! The trace of assembling one prompt, with a module for each of its sections.

mod budget;
mod generation_params;
mod history;
mod injections;
mod layout;
mod macros;
mod memory;
mod regex;
mod tool_transport;
mod worldbook;

use tavern_kit_macros::record;

pub use self::{
    budget::*, generation_params::*, history::*, injections::*, layout::*, macros::*, memory::*, regex::*,
    tool_transport::*, worldbook::*,
};
use super::*;

/// What to add to a turn's result, to see how its prompt was made.
#[record]
pub struct PromptLiveDebugOptions {
    /// Add `promptSnapshot` to the result.
    pub include_prompt_snapshot: Option<bool>,
    /// Add `runtimeTrace` to the result.
    pub include_runtime_trace: Option<bool>,
    /// Fill `runtimeTrace.worldbook.matches`; needs `includeRuntimeTrace`.
    pub include_worldbook_matches: Option<bool>,
}

/// The two optional debug parts of a generation result.
#[record]
pub struct PromptDebugPayload {
    pub prompt_snapshot: Option<PromptSnapshotPreview>,
    #[empty_is_absent]
    pub runtime_trace: Option<PromptRuntimeTrace>,
}

/// The sections that `promptRuntime.previewText` can give.
#[record(base)]
pub struct PromptRuntimePreviewTrace {
    pub r#macro: Option<PromptRuntimeMacroTrace>,
    pub source_selection: Option<PromptRuntimeSourceSelectionTrace>,
    pub visibility: Option<PromptRuntimeVisibilityTrace>,
    pub history_normalization: Option<PromptRuntimeHistoryNormalizationTrace>,
    #[empty_is_absent]
    pub generation_params_resolution: Option<Vec<PromptRuntimeGenerationParamResolution>>,
    pub tool_transport: Option<PromptRuntimeToolTransportTrace>,
    pub injection: Option<PromptRuntimeInjectionTrace>,
}

/// Each step of assembling one prompt. A trace with no section is read as no trace.
#[record(extends = PromptRuntimePreviewTrace)]
pub struct PromptRuntimeTrace {
    pub preset: Option<PromptRuntimePresetTrace>,
    pub worldbook: Option<PromptRuntimeWorldbookTrace>,
    pub regex: Option<PromptRuntimeRegexTrace>,
    pub budgets: Option<PromptRuntimeBudgetTrace>,
    pub structure: Option<PromptRuntimeStructureTrace>,
    pub memory: Option<PromptRuntimeMemoryTrace>,
    pub delivery: Option<PromptRuntimeDeliveryTrace>,
}
