//! Which layer gave each value of a resolved policy.

use tavern_kit_macros::{choice, record};

/// The layer that gave a policy one of its values.
#[choice]
pub enum PromptRuntimePolicySource {
    SystemDefault,
    AssetDefault,
    SessionPolicy,
    BranchPolicy,
    RequestOverride,
    ProviderConstraint,
}

/// Where the history was read: the branch itself, the floor that it forks from, or "main".
#[choice]
pub enum PromptRuntimeHistorySourceMode {
    ExistingBranch,
    SourceFloorBranch,
    MainFallback,
}

/// The layer behind each value of the structure policy.
#[record]
pub struct PromptRuntimeStructureSources {
    pub mode: Option<PromptRuntimePolicySource>,
    pub merge_adjacent_same_role: Option<PromptRuntimePolicySource>,
    pub preserve_system_messages: Option<PromptRuntimePolicySource>,
    pub assistant_rewrite_strategy: Option<PromptRuntimePolicySource>,
}

/// The layer behind each value of the delivery policy.
#[record]
pub struct PromptRuntimeDeliverySources {
    pub allow_assistant_prefill: Option<PromptRuntimePolicySource>,
    pub require_last_user: Option<PromptRuntimePolicySource>,
    pub no_assistant: Option<PromptRuntimePolicySource>,
}

/// The layer behind each value of the budget.
#[record]
pub struct PromptRuntimeBudgetSources {
    pub max_input_tokens: Option<PromptRuntimePolicySource>,
    pub reserved_completion_tokens: Option<PromptRuntimePolicySource>,
}

/// The layer that switched one kind of material on or off.
#[record]
pub struct PromptRuntimeToggleSources {
    pub enabled: Option<PromptRuntimePolicySource>,
}

/// The layer behind each value of the history's selection.
#[record]
pub struct PromptRuntimeHistorySelectionSources {
    pub mode: Option<PromptRuntimePolicySource>,
    pub max_messages: Option<PromptRuntimePolicySource>,
}

/// The layer behind each value of the selection of material.
#[record]
pub struct PromptRuntimeSourceSelectionSources {
    pub history: Option<PromptRuntimeHistorySelectionSources>,
    pub memory: Option<PromptRuntimeToggleSources>,
    pub worldbook: Option<PromptRuntimeToggleSources>,
    pub examples: Option<PromptRuntimeToggleSources>,
}

/// The layer behind each value of the visibility policy.
#[record]
pub struct PromptRuntimeVisibilitySources {
    pub mode: Option<PromptRuntimePolicySource>,
    pub hidden_floor_ids: Option<PromptRuntimePolicySource>,
    pub hidden_floor_ranges: Option<PromptRuntimePolicySource>,
    pub visible_floor_ranges: Option<PromptRuntimePolicySource>,
}

/// The layer behind each debugging switch.
#[record]
pub struct PromptRuntimeDebugSources {
    pub include_prompt_snapshot: Option<PromptRuntimePolicySource>,
    pub include_runtime_trace: Option<PromptRuntimePolicySource>,
    pub include_worldbook_matches: Option<PromptRuntimePolicySource>,
}

/// The branch that the history was read from.
#[record]
pub struct PromptRuntimeHistoryOrigin {
    pub source_branch_id: Option<String>,
    pub source_mode: Option<PromptRuntimeHistorySourceMode>,
}

/// Which layer gave each value of a resolved policy. A section with nothing in it is absent.
#[record]
pub struct PromptRuntimeSourceMap {
    #[empty_is_absent]
    pub structure: Option<PromptRuntimeStructureSources>,
    #[empty_is_absent]
    pub delivery: Option<PromptRuntimeDeliverySources>,
    #[empty_is_absent]
    pub budget: Option<PromptRuntimeBudgetSources>,
    #[empty_is_absent]
    pub source_selection: Option<PromptRuntimeSourceSelectionSources>,
    #[empty_is_absent]
    pub visibility: Option<PromptRuntimeVisibilitySources>,
    #[empty_is_absent]
    pub debug: Option<PromptRuntimeDebugSources>,
    #[empty_is_absent]
    pub history: Option<PromptRuntimeHistoryOrigin>,
}
