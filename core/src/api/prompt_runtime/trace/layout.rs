//! How the preset and the policies laid out the messages.

use tavern_kit_macros::{choice, record};

use super::*;

/// Whether speakers' names are put before their messages.
#[choice]
pub enum PromptNamesBehavior {
    Off,
    Always,
}

/// How the SillyTavern preset was interpreted.
#[record]
pub struct PromptRuntimePresetTrace {
    /// The `prompt_order` list that was used.
    pub selected_prompt_order_character_id: Nullable<i64>,
    pub ignored_prompt_order_character_ids: Vec<i64>,
    pub unsupported_fields: Vec<String>,
    pub ignored_fields: Vec<String>,
    pub unresolved_markers: Vec<String>,
    pub warnings: Vec<String>,
    /// Entries left out because their trigger is another kind of run.
    pub trigger_filtered_entry_ids: Vec<String>,
    /// Entries placed inside the chat history.
    pub in_chat_inserted_entry_ids: Vec<String>,
    pub continue_nudge_applied: bool,
    pub continue_nudge_text: Nullable<String>,
    pub names_behavior_applied: Nullable<PromptNamesBehavior>,
}

/// How a prompt's messages were reshaped.
#[record]
pub struct PromptRuntimeStructureTrace {
    pub mode: PromptRuntimeStructureMode,
    pub merge_adjacent_same_role: bool,
    /// Assistant messages that were given another role.
    pub assistant_rewrite_count: i64,
    pub assistant_rewrite_strategy: Nullable<PromptRuntimeAssistantRewriteStrategy>,
    /// The prompt ended with an assistant message.
    pub tail_assistant_detected: bool,
    /// The dialogue became one transcript.
    pub transcriptized: Option<bool>,
    pub transcript_message_count: Option<i64>,
    pub assistant_prefill_transcriptized: Option<bool>,
}

/// Why something that was asked for could not be sent.
#[choice]
pub enum PromptRuntimeDeliveryDegradeReason {
    AssistantPrefillDisabled,
    AssistantPrefillUnsupported,
    RequireLastUser,
    NoAssistantOverride,
}

/// How the text that a reply must begin with reaches the model.
#[choice]
pub enum PromptPrefillStrategy {
    ProviderNative,
    AssistantMessageFallback,
    TranscriptAppend,
    Unsupported,
    None,
}

/// The last adjustments before the messages go to the provider.
#[record]
pub struct PromptRuntimeDeliveryTrace {
    /// A prefill is text that the reply must begin with.
    pub assistant_prefill_requested: bool,
    pub assistant_prefill_applied: bool,
    pub assistant_prefill_strategy: Nullable<PromptPrefillStrategy>,
    pub allow_assistant_prefill: bool,
    pub require_last_user: bool,
    pub no_assistant: bool,
    pub last_message_role: Nullable<PromptRuntimeMessageRole>,
    pub ends_with_user: bool,
    /// Something that was asked for had to be dropped.
    pub degraded: bool,
    pub degrade_reasons: Vec<PromptRuntimeDeliveryDegradeReason>,
}
