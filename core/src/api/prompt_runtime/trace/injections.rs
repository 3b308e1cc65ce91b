//! What became of the injections.

use tavern_kit_macros::{choice, record};

use super::*;

/// Who may see an injection's title and origin. It follows from who made it.
#[choice]
pub enum PromptRuntimeInjectionVisibility {
    Client,
    AgentPrivate,
    Debug,
    System,
}

/// Whether an injection fitted the limits on tokens.
#[choice]
pub enum PromptRuntimeInjectionBudgetStatus {
    WithinBudget,
    RejectedByItemLimit,
    RejectedByTotalLimit,
}

/// Why an injection stayed out of the prompt.
#[choice]
pub enum PromptRuntimeInjectionNotAppliedReason {
    PlacementNotAvailableInMode,
    UnknownPlacement,
    EmptyTitleOrContent,
    PromptSectionAbsent,
    Disabled,
    ModeScopeMismatch,
    Expired,
    ScopeQuotaExceeded,
    ContentLengthExceeded,
    ContentTokenLimitExceeded,
    TotalTokenLimitExceeded,
    MissingPlacementParams,
    InvalidPlacementParams,
    FloorNoOutOfHistoryWindow,
    FloorOffsetOutOfHistoryWindow,
}

/// The kinds of place that a placement can come to mean.
#[choice]
pub enum PromptRuntimeInjectionAnchorKind {
    Section,
    FloorByNo,
    FloorFromEnd,
    WorldbookDepth,
    WorldbookEdge,
    WorldbookAuthorNoteTop,
    ContributorBlock,
}

/// On which side of its anchor an injection goes.
#[choice]
pub enum PromptRuntimeInjectionAnchorEdge {
    Before,
    After,
}

/// The place that a placement came to mean.
#[record]
pub struct PromptRuntimeInjectionAnchor {
    pub kind: PromptRuntimeInjectionAnchorKind,
    /// For the kind "section".
    pub internal_key: Option<String>,
    /// For `floor_by_no`.
    pub floor_no: Option<i64>,
    /// For `floor_from_end`.
    pub offset: Option<i64>,
    /// For `worldbook_depth`.
    pub depth: Option<i64>,
    /// For a floor, the worldbook's edge and a contributor block.
    pub edge: Option<PromptRuntimeInjectionAnchorEdge>,
    /// For `floor_by_no`: that floor as a depth in the history.
    pub resolved_depth: Option<i64>,
}

/// Who made an injection that is not the client's.
#[record]
pub struct PromptRuntimeInjectionSourceChain {
    pub agent_type_id: Option<String>,
    pub agent_run_id: Option<String>,
    pub temporary_conversation_id: Option<String>,
    pub debug_session_tag: Option<String>,
}

/// What became of one injection.
#[record(on_read = drop_unrestricted)]
pub struct PromptRuntimeInjectionResult {
    pub request_index: i64,
    /// The stored record, for session and branch injections.
    pub injection_id: Option<String>,
    /// For a stored injection.
    pub enabled: Option<bool>,
    pub source_kind: String,
    pub visibility: PromptRuntimeInjectionVisibility,
    pub scope: PromptRuntimeInjectionScope,
    pub placement_requested: String,
    #[empty_is_absent]
    pub placement_params_requested: Option<PromptRuntimeInjectionPlacementParams>,
    pub order_requested: i64,
    /// Null when restricted.
    pub title: Nullable<String>,
    pub content_length: i64,
    pub token_count: Option<i64>,
    pub budget_group: Option<String>,
    /// Absent when it was refused before the budget check.
    pub budget_status: Option<PromptRuntimeInjectionBudgetStatus>,
    pub applied: bool,
    pub not_applied_reason: Option<PromptRuntimeInjectionNotAppliedReason>,
    /// Such as `history.before`.
    pub placement_resolved: Option<String>,
    pub anchor_resolved: Option<PromptRuntimeInjectionAnchor>,
    #[empty_is_absent]
    pub source_chain: Option<PromptRuntimeInjectionSourceChain>,
    /// True when `title` and `sourceChain` were withheld, and otherwise absent.
    pub restricted: Option<bool>,
}

fn drop_unrestricted(injection: &mut Fields<'_>) -> Result<(), Mismatch> {
    injection.keep_only_if_true("restricted");
    Ok(())
}

/// What became of a prompt's injections.
#[record]
pub struct PromptRuntimeInjectionTrace {
    pub items: Vec<PromptRuntimeInjectionResult>,
    pub requested_count: Option<i64>,
    pub applied_count: Option<i64>,
    pub rejected_count: Option<i64>,
    /// Of the applied items.
    pub token_count: Option<i64>,
    pub budget_group: Option<String>,
}
