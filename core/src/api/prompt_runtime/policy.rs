//! The policy for a prompt. Its layers, weakest first: the system's default, the session, the branch, the
//! request.

use tavern_kit_macros::{alias, choice, record};

use super::*;

/// How a prompt's messages are arranged. "flattened" turns the dialogue into one transcript.
#[choice]
pub enum PromptRuntimeStructureMode {
    Default,
    StrictAlternating,
    NoAssistant,
    Flattened,
}

/// What assistant messages become when a prompt may have none.
#[choice]
pub enum PromptRuntimeAssistantRewriteStrategy {
    ToSystem,
    ToUserTranscript,
}

/// Whether floors are seen unless hidden, or hidden unless listed as visible.
#[choice]
pub enum PromptRuntimeVisibilityMode {
    AllowAllExceptHidden,
    DenyAllExceptVisible,
}

/// Whether a prompt gets all the history, or only its latest messages.
#[choice]
pub enum PromptRuntimeHistoryMode {
    Full,
    Windowed,
}

/// How a prompt's messages are reshaped.
#[record]
pub struct PromptRuntimePersistentStructurePolicy {
    pub mode: PromptRuntimeStructureMode,
    pub merge_adjacent_same_role: Option<bool>,
    /// What assistant messages become in mode `no_assistant`.
    pub assistant_rewrite_strategy: Option<PromptRuntimeAssistantRewriteStrategy>,
    pub preserve_system_messages: Option<bool>,
}

/// What the model's provider can be sent.
#[record]
pub struct PromptRuntimePersistentDeliveryPolicy {
    pub allow_assistant_prefill: Option<bool>,
    /// The last message must be the user's.
    pub require_last_user: Option<bool>,
    pub no_assistant: Option<bool>,
}

/// How many tokens a prompt and its reply may take. Each is 1 or more.
#[record]
pub struct PromptRuntimeBudgetPolicy {
    pub max_input_tokens: Option<i64>,
    /// Kept free for the reply.
    pub reserved_completion_tokens: Option<i64>,
}

/// The budget that is in effect.
#[alias]
pub type PromptRuntimeResolvedBudgetPolicy = PromptRuntimeBudgetPolicy;

/// Which floors of the history the prompt may see.
#[record(base)]
pub struct PromptRuntimeVisibilityPolicy {
    pub mode: Option<PromptRuntimeVisibilityMode>,
    pub hidden_floor_ids: Option<Vec<String>>,
    pub hidden_floor_ranges: Option<Vec<PromptRuntimeVisibilityRange>>,
    pub visible_floor_ranges: Option<Vec<PromptRuntimeVisibilityRange>>,
}

/// Which floors a preview may see.
#[alias]
pub type PromptRuntimePreviewVisibility = PromptRuntimeVisibilityPolicy;

/// How a preview chooses the floors that it sees.
#[alias]
pub type PromptRuntimePreviewVisibilityMode = PromptRuntimeVisibilityMode;

/// Switches one kind of material on or off.
#[record]
pub struct PromptRuntimeSourceToggle {
    pub enabled: Option<bool>,
}

/// How much of the history a prompt gets.
#[record]
pub struct PromptRuntimeHistorySelection {
    pub mode: Option<PromptRuntimeHistoryMode>,
    /// For windowed; 1 or more.
    pub max_messages: Option<i64>,
}

/// Which kinds of material go into the prompt.
#[record]
pub struct PromptRuntimeSourceSelectionPolicy {
    pub history: Option<PromptRuntimeHistorySelection>,
    pub memory: Option<PromptRuntimeSourceToggle>,
    pub worldbook: Option<PromptRuntimeSourceToggle>,
    pub examples: Option<PromptRuntimeSourceToggle>,
}

/// One layer of policy, with only the values that it sets.
#[record(base)]
pub struct PromptRuntimePersistentPolicy {
    pub structure: Option<PromptRuntimePersistentStructurePolicy>,
    pub delivery: Option<PromptRuntimePersistentDeliveryPolicy>,
    pub budget: Option<PromptRuntimeBudgetPolicy>,
    pub source_selection: Option<PromptRuntimeSourceSelectionPolicy>,
    pub visibility: Option<PromptRuntimeVisibilityPolicy>,
}

/// The changes to a stored policy. An object is merged into its section, and null clears the section.
#[record]
pub struct PromptRuntimePolicyPatch {
    pub structure: Option<PromptRuntimePersistentStructurePolicyPatch>,
    pub delivery: Option<PromptRuntimePersistentDeliveryPolicyPatch>,
    #[empty_is_absent]
    pub budget: Option<PromptRuntimeBudgetPolicyPatch>,
    #[empty_is_absent]
    pub source_selection: Option<PromptRuntimeSourceSelectionPolicyPatch>,
    #[empty_is_absent]
    pub visibility: Option<PromptRuntimeVisibilityPolicyPatch>,
}

/// A stored layer, with who changed it and when.
#[record]
pub struct PromptRuntimePersistedPolicyEnvelope {
    pub version: i64,
    pub updated_at: i64,
    pub updated_by: Option<Nullable<String>>,
    pub value: PromptRuntimePersistentPolicy,
}

/// The structure policy that is in effect.
#[record]
pub struct PromptRuntimeResolvedStructurePolicy {
    pub mode: PromptRuntimeStructureMode,
    pub merge_adjacent_same_role: bool,
    pub preserve_system_messages: bool,
    pub assistant_rewrite_strategy: Option<PromptRuntimeAssistantRewriteStrategy>,
}

/// The delivery policy that is in effect.
#[record]
pub struct PromptRuntimeResolvedDeliveryPolicy {
    pub allow_assistant_prefill: bool,
    pub require_last_user: bool,
    pub no_assistant: bool,
}

/// Whether one kind of material goes into the prompt.
#[record]
pub struct PromptRuntimeResolvedSourceToggle {
    pub enabled: bool,
}

/// How much of the history goes into the prompt.
#[record]
pub struct PromptRuntimeResolvedHistorySelection {
    pub mode: PromptRuntimeHistoryMode,
    pub max_messages: Option<i64>,
}

/// The selection of material that is in effect.
#[record]
pub struct PromptRuntimeResolvedSourceSelectionPolicy {
    pub history: PromptRuntimeResolvedHistorySelection,
    pub memory: PromptRuntimeResolvedSourceToggle,
    pub worldbook: PromptRuntimeResolvedSourceToggle,
    pub examples: PromptRuntimeResolvedSourceToggle,
}

/// The visibility policy that is in effect.
#[record(extends = PromptRuntimeVisibilityPolicy)]
pub struct PromptRuntimeResolvedVisibilityPolicy {
    #[default("allow_all_except_hidden")]
    pub mode: PromptRuntimeVisibilityMode,
}

/// Which debugging parts a turn's result has.
#[record]
pub struct PromptRuntimeDebugPolicy {
    pub include_prompt_snapshot: bool,
    pub include_runtime_trace: bool,
    pub include_worldbook_matches: bool,
}

/// The policy that is in effect, with all layers merged.
#[record]
pub struct PromptRuntimeResolvedPolicy {
    pub structure: PromptRuntimeResolvedStructurePolicy,
    pub delivery: PromptRuntimeResolvedDeliveryPolicy,
    pub budget: PromptRuntimeResolvedBudgetPolicy,
    pub source_selection: PromptRuntimeResolvedSourceSelectionPolicy,
    pub visibility: PromptRuntimeResolvedVisibilityPolicy,
    pub debug: PromptRuntimeDebugPolicy,
}

/// One stored layer, and the policy that results.
#[record]
pub struct PromptRuntimePolicyView {
    /// The layer that was asked about; absent when it sets nothing.
    #[empty_is_absent]
    pub persistent_policy: Option<PromptRuntimePersistentPolicy>,
    pub persistent_policy_envelope: Option<Nullable<PromptRuntimePersistedPolicyEnvelope>>,
    pub resolved_policy: PromptRuntimeResolvedPolicy,
    pub warnings: Vec<String>,
}

/// A run of floors, with both ends included.
#[record]
pub struct PromptRuntimeVisibilityRange {
    pub start_floor_no: i64,
    pub end_floor_no: i64,
}
