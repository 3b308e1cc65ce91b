//! How firmly each source is kept when the budget is short.

use tavern_kit_macros::{choice, record};

/// How firmly a source is meant to be kept when the budget is short.
#[choice]
pub enum PromptRuntimeSourceGovernanceLevel {
    HardRequired,
    SoftRequired,
    BudgetPrunable,
}

/// How firmly a source was kept.
#[choice]
pub enum PromptRuntimeGovernanceRetention {
    Fixed,
    SoftRequired,
    BudgetPrunable,
    Mixed,
}

/// The ways in which a source's treatment can differ from what was declared.
#[choice]
pub enum PromptRuntimeGovernanceMismatchCode {
    DeclaredBudgetPrunableButEffectivelyFixed,
    DeclaredSoftRequiredButEffectivelyBudgetPrunable,
    UnregisteredGovernedSource,
    MixedEffectiveRetention,
}

/// How one source fared under the budget.
#[record]
pub struct PromptRuntimeGovernanceEntry {
    pub source_kind: String,
    /// What the source is meant to get.
    pub declared_level: Nullable<PromptRuntimeSourceGovernanceLevel>,
    pub registered: bool,
    /// What it got in this prompt.
    pub effective_retention: PromptRuntimeGovernanceRetention,
    pub pinned: Nullable<bool>,
    pub prunable: Nullable<bool>,
    pub budget_groups: Vec<String>,
    pub section_names: Vec<String>,
    pub token_count: i64,
    pub retained_token_count: i64,
    pub pruned_token_count: i64,
}

/// A source that was not treated as declared.
#[record]
pub struct PromptRuntimeGovernanceMismatch {
    pub code: PromptRuntimeGovernanceMismatchCode,
    pub source_kind: String,
    pub declared_level: Nullable<PromptRuntimeSourceGovernanceLevel>,
    pub effective_retention: PromptRuntimeGovernanceRetention,
    pub budget_groups: Vec<String>,
    pub message: String,
}

/// How firmly each source of a prompt was kept.
#[record]
pub struct PromptRuntimeGovernanceView {
    pub entries: Vec<PromptRuntimeGovernanceEntry>,
    pub mismatches: Vec<PromptRuntimeGovernanceMismatch>,
    pub limitations: Vec<String>,
}

/// The size of one section of a prompt.
#[record]
pub struct PromptRuntimeSectionStat {
    pub section_name: String,
    pub token_count: i64,
}
