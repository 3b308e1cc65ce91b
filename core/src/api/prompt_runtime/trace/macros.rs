//! What the macros did.

use tavern_kit_macros::{choice, record};

use super::*;

/// A problem with a macro.
#[record]
pub struct PromptRuntimeMacroWarning {
    pub code: String,
    pub message: String,
    pub macro_name: Option<String>,
    pub raw_text: Option<String>,
}

/// The scopes of variable that a macro can write.
#[choice]
pub enum PromptRuntimeMacroMutationPreviewScope {
    Branch,
    Global,
}

/// A variable write that a macro would make.
#[record(base)]
pub struct PromptRuntimeMacroMutationPreview {
    pub kind: WriteOperation,
    pub scope: PromptRuntimeMacroMutationPreviewScope,
    pub key: String,
    /// An object comes as JSON text.
    pub value: Option<String>,
}

/// A write that waits for the floor's commit.
#[record(extends = PromptRuntimeMacroMutationPreview)]
pub struct PromptRuntimeMacroStagedMutation {
    pub source_macro: String,
}

/// One macro, and what it became.
#[record]
pub struct PromptRuntimeMacroTraceEntry {
    pub macro_name: String,
    pub raw_text: String,
    pub resolved_text: String,
    pub phase: Option<String>,
    pub source_kind: Option<String>,
    /// Which arm of an if block was taken.
    pub selected_branch: Option<String>,
}

/// What the macros of a prompt did.
#[record]
pub struct PromptRuntimeMacroTrace {
    pub warnings: Vec<PromptRuntimeMacroWarning>,
    pub used_names: Vec<String>,
    pub mutation_preview: Vec<PromptRuntimeMacroMutationPreview>,
    pub staged_mutations: Vec<PromptRuntimeMacroStagedMutation>,
    pub traces: Vec<PromptRuntimeMacroTraceEntry>,
}
