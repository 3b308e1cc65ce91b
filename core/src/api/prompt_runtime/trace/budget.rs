//! What was cut or left out.

use tavern_kit_macros::{choice, record};

/// Why part of a prompt was cut.
#[choice]
pub enum PromptTrimReasonCode {
    BudgetExceeded,
    GroupLimitExceeded,
    ProviderConstraint,
    PolicyDisabled,
}

/// The kinds of material in a prompt.
#[choice]
pub enum PromptRuntimeSourceKind {
    History,
    Summary,
    Memory,
    Worldbook,
    Examples,
    AuthorsNote,
}

/// Why a kind of material was left out.
#[choice]
pub enum PromptSourceExclusionReasonCode {
    DisabledByPolicy,
    BudgetTrimmed,
    ProviderConstraint,
    VisibilityFiltered,
    NotTriggered,
}

/// The tokens that one group of material wanted, was allowed and kept.
#[record]
pub struct PromptRuntimeBudgetGroupTrace {
    /// Such as history, worldbook, memory, injection.
    pub group: String,
    /// What stayed in the prompt.
    pub token_count: i64,
    /// Before trimming.
    pub estimated_token_count: Option<i64>,
    /// What the group was allowed.
    pub allocated_token_count: Option<i64>,
    pub pruned_token_count: Option<i64>,
}

/// A cut that was made to a prompt.
#[record]
pub struct PromptTrimReason {
    pub group: String,
    pub reason: PromptTrimReasonCode,
    pub detail: Option<String>,
    pub pruned_token_count: Option<i64>,
}

/// How the token budget was spent.
#[record]
pub struct PromptRuntimeBudgetTrace {
    pub by_group: Vec<PromptRuntimeBudgetGroupTrace>,
    pub trim_reasons: Option<Vec<PromptTrimReason>>,
}

/// A kind of material that was left out of a prompt.
#[record]
pub struct PromptSourceExclusionReason {
    pub source: PromptRuntimeSourceKind,
    pub reason: PromptSourceExclusionReasonCode,
    pub detail: Option<String>,
}

/// What was left out of a prompt.
#[record]
pub struct PromptRuntimeSourceSelectionTrace {
    pub excluded_sources: Vec<PromptSourceExclusionReason>,
}
