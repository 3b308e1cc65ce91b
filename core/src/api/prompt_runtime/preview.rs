//! Previewing the macros of one text.

use tavern_kit_macros::record;

use super::*;

/// A text with its macros expanded, and how that went.
#[record]
pub struct PromptRuntimePreviewResult {
    /// With its macros expanded.
    pub text: String,
    pub scope: PromptRuntimeScopeRef,
    pub policy: PromptRuntimeResolvedPolicy,
    pub source_map: Option<PromptRuntimeSourceMap>,
    #[default({})]
    pub runtime_trace: PromptRuntimePreviewTrace,
    pub memory: Option<PromptRuntimeMemoryTrace>,
    pub memory_injection: Option<PromptRuntimeMemoryInjectionResult>,
    pub diagnostics: Option<Vec<PromptRuntimeDiagnostic>>,
    pub limitations: Option<Vec<String>>,
}

/// What `promptRuntime.previewText` takes.
#[record(extends = PromptRuntimePersistentPolicy)]
pub struct PromptRuntimePreviewTextInput {
    /// Not empty.
    pub text: String,
    pub branch_id: Option<String>,
    /// Where a branch that does not exist yet would start.
    pub source_floor_id: Option<String>,
    /// Only reported in the trace, never put into the text.
    #[empty_is_absent]
    pub prompt_runtime_injections: Option<Vec<PromptRuntimeInjectionInput>>,
    #[empty_is_absent]
    pub budget: Option<PromptRuntimeBudgetPolicy>,
    #[empty_is_absent]
    pub source_selection: Option<PromptRuntimeSourceSelectionPolicy>,
    #[empty_is_absent]
    pub visibility: Option<PromptRuntimeVisibilityPolicy>,
}
