//! The prompt that a message would produce.

use tavern_kit_macros::{alias, choice, record};

use super::*;

/// What to add to a dry run's result.
#[record]
pub struct RespondDryRunDebugOptions {
    /// Fill `assembly.worldbookMatches`.
    pub include_worldbook_matches: Option<bool>,
}

/// Whether a prompt was laid out by a preset or by the server's fallback.
#[choice]
pub enum PromptAssemblyCompatMode {
    Preset,
    Fallback,
}

/// The built-in macros whose name a variable can collide with.
#[choice]
pub enum PromptReservedVariable {
    Char,
    User,
}

/// A summary of how the preset was applied; `runtimeTrace` has the same facts in more detail.
#[record]
pub struct PromptAssemblyCompat {
    /// A prefill is text that the reply must begin with.
    pub assistant_prefill_applied: bool,
    #[default("none")]
    pub assistant_prefill_strategy: PromptPrefillStrategy,
    /// The preset's instruction to go on with the last message was added.
    pub continue_nudge_applied: bool,
    pub continue_nudge_text: Nullable<String>,
    pub ignored_preset_fields: Vec<String>,
    pub ignored_prompt_order_character_ids: Vec<i64>,
    /// Preset entries placed inside the chat history.
    pub in_chat_inserted_entry_ids: Vec<String>,
    pub memory_summary_injected: bool,
    pub mode: PromptAssemblyCompatMode,
    #[default("off")]
    pub names_behavior_applied: PromptNamesBehavior,
    /// The message after the input regex rules.
    pub preprocessed_user_message: Nullable<String>,
    pub preset_used: bool,
    pub preset_warnings: Vec<String>,
    pub prompt_intent: PromptIntent,
    /// Names of the enabled rules, whether or not they matched.
    pub regex_post_rules: Vec<String>,
    pub regex_pre_rules: Vec<String>,
    /// Variables that have the name of a built-in macro.
    pub reserved_variable_collisions: Vec<PromptReservedVariable>,
    /// Which of the preset's `prompt_order` lists was used.
    pub selected_prompt_order_character_id: Nullable<i64>,
    /// Preset entries left out because they are for another `promptIntent`.
    pub trigger_filtered_entry_ids: Vec<String>,
    pub unresolved_preset_markers: Vec<String>,
    pub unsupported_preset_fields: Vec<String>,
    pub worldbook_hits: i64,
    pub worldbook_matches: Option<Vec<PromptRuntimeWorldbookMatchDetail>>,
}

/// How a dry run applied the preset.
#[alias]
pub type RespondDryRunAssembly = PromptAssemblyCompat;

/// The assets that made a dry run's prompt.
#[alias]
pub type RespondDryRunPromptSnapshot = PromptSnapshotPreview;

/// The prompt that a message would produce.
#[record]
pub struct RespondDryRunResult {
    pub assembly: RespondDryRunAssembly,
    /// Tokens left for the reply.
    pub available_for_reply: i64,
    pub memory: Option<PromptRuntimeMemoryTrace>,
    /// The memory text that went into the prompt.
    pub memory_summary: Nullable<String>,
    /// What the model would be sent.
    pub messages: Vec<PromptMessage>,
    pub prompt_snapshot: RespondDryRunPromptSnapshot,
    #[empty_is_absent]
    pub runtime_trace: Option<PromptRuntimeTrace>,
    pub token_estimate: i64,
}

/// What `sessions.respondDryRun` takes.
#[record]
pub struct SessionsRespondDryRunInput {
    pub message: String,
    #[empty_is_absent]
    pub budget: Option<PromptRuntimeBudgetPolicy>,
    #[empty_is_absent]
    pub debug_options: Option<RespondDryRunDebugOptions>,
    pub prompt_intent: Option<PromptIntent>,
    #[empty_is_absent]
    pub prompt_runtime_injections: Option<Vec<PromptRuntimeInjectionInput>>,
    #[empty_is_absent]
    pub source_selection: Option<PromptRuntimeSourceSelectionPolicy>,
    pub delivery: Option<PromptRuntimePersistentDeliveryPolicy>,
    pub structure: Option<PromptRuntimePersistentStructurePolicy>,
    pub visibility: Option<PromptRuntimeVisibilityPolicy>,
}
