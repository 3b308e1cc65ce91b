//! What generating a page proposed to memory and wrote to session state.

use tavern_kit_macros::{choice, record};

use super::*;

/// Who asked for a write.
#[choice]
pub enum PageInspectionSourceKind {
    Unknown,
    Macro,
    Tool,
    Agent,
    MemoryRuntime,
}

/// Why a write was or was not made lasting.
#[choice]
pub enum PageInspectionDecisionCode {
    SourcePageMissing,
    SourcePageNotOutput,
    SourcePageNotActive,
    SourcePageSuperseded,
    SourcePageScopeMismatch,
    ReroutedToSessionState,
    PolicyForbidden,
    PromotionAllowed,
}

/// What has become of a proposed change to memory.
#[choice]
pub enum PageMemoryProposalStatus {
    Proposed,
    Promoted,
    Rejected,
    Superseded,
}

/// The page that a snapshot is about, and where it lies.
#[record(base)]
pub struct PageInspectionContext {
    pub page_id: String,
    pub floor_id: String,
    pub session_id: String,
    pub branch_id: String,
}

/// The change that a proposal would make.
#[choice]
pub enum PageMemoryProposalItemOperationKind {
    AddFact,
    UpdateFact,
    DeprecateFact,
    AddOpenLoop,
    ResolveOpenLoop,
    RefreshSummary,
}

/// One proposed change to memory.
#[record]
pub struct PageMemoryProposalItem {
    pub id: String,
    pub memory_kind: MemoryType,
    pub operation_kind: PageMemoryProposalItemOperationKind,
    pub target_scope: MemoryScope,
    pub payload: JsonObject,
    pub importance: Nullable<f64>,
    pub reason: Nullable<String>,
    pub evidence_json: JsonObject,
    pub status: PageMemoryProposalStatus,
    pub created_at: i64,
    pub updated_at: i64,
}

/// The tokens that memory took up in the page's prompt.
#[record]
pub struct PageMemoryProposalTokenStats {
    pub budget: Nullable<i64>,
    pub used: i64,
    pub micro_summary: i64,
    pub macro_summary: i64,
    pub direct_items: i64,
}

/// Which memory scopes were searched for the page's prompt.
#[record]
pub struct PageMemoryProposalScopeResolution {
    pub mode: String,
    pub strict: Option<bool>,
    pub requested_scopes: Vec<String>,
    pub resolved_scopes: Vec<String>,
    pub requested_branch_id: Nullable<String>,
    pub resolved_branch_id: Nullable<String>,
    pub fallback_reason: Nullable<String>,
}

/// Whether memory was written during the turn or by a job afterwards.
#[choice]
pub enum PageMemoryProposalBatchRuntimeMode {
    LegacySync,
    AsyncPrimary,
}

/// How a batch of proposals was decided.
#[choice]
pub enum PageMemoryProposalBatchPromotionStatus {
    Promoted,
    Rejected,
    Superseded,
}

/// The changes to memory that one generation proposed.
#[record]
pub struct PageMemoryProposalBatch {
    pub id: String,
    pub proposal_batch_id: String,
    pub runtime_mode: PageMemoryProposalBatchRuntimeMode,
    pub strategy: Option<Nullable<PromptRuntimeMemoryStrategy>>,
    pub source_kind: PageInspectionSourceKind,
    pub actor_client_id: Nullable<String>,
    pub source_json: JsonObject,
    pub evidence_json: JsonObject,
    pub proposal_status: PageMemoryProposalStatus,
    /// Null until decided.
    pub promotion_status: Nullable<PageMemoryProposalBatchPromotionStatus>,
    pub decision_reason: Nullable<String>,
    pub decision_code: Nullable<PageInspectionDecisionCode>,
    pub summary_text_hash: Nullable<String>,
    pub token_stats: Nullable<PageMemoryProposalTokenStats>,
    pub scope_resolution: Nullable<PageMemoryProposalScopeResolution>,
    pub created_at: i64,
    pub updated_at: i64,
    pub decided_at: Nullable<i64>,
    pub items: Vec<PageMemoryProposalItem>,
}

/// A page's proposals to memory.
#[record(extends = PageInspectionContext)]
pub struct PageMemoryProposalSnapshot {
    pub items: Vec<PageMemoryProposalBatch>,
}

/// What has become of a write to session state.
#[choice]
pub enum PageSessionStateMutationStatus {
    Staged,
    Applied,
    Discarded,
    Blocked,
    Uncertain,
}

/// How a write reached session state: directly, with a turn, or in place of a variable write.
#[choice]
pub enum PageSessionStateMutationCommitMode {
    DirectPublic,
    TurnBound,
    VariableReroute,
}

/// How a write to session state was decided.
#[choice]
pub enum PageSessionStateMutationDecisionStatus {
    Accepted,
    Discarded,
    Blocked,
    ReroutedToSessionState,
}

/// One write to session state by a page's turn.
#[record]
pub struct PageSessionStateMutation {
    pub id: String,
    pub page_id: String,
    pub floor_id: String,
    pub branch_id: String,
    pub state_namespace: String,
    pub target_slot: String,
    pub source_kind: Nullable<String>,
    pub actor_client_id: Nullable<String>,
    pub source_page_id: Option<Nullable<String>>,
    pub source_floor_id: Option<Nullable<String>>,
    pub source_branch_id: Option<Nullable<String>>,
    pub status: PageSessionStateMutationStatus,
    pub write_mode: Option<SessionStateWriteMode>,
    pub commit_mode: PageSessionStateMutationCommitMode,
    pub replay_safety: Option<SessionStateReplaySafety>,
    pub request_id: Option<Nullable<String>>,
    pub run_id: Option<Nullable<String>>,
    pub live_head_key: Option<Nullable<String>>,
    pub discard_reason: Option<Nullable<String>>,
    pub blocked_reason: Option<Nullable<String>>,
    pub payload_size_bytes: Option<i64>,
    pub payload_present: Option<bool>,
    pub payload_preview: Option<String>,
    pub decision_status: PageSessionStateMutationDecisionStatus,
    pub decision_reason: Nullable<String>,
    pub decision_code: Nullable<String>,
    /// The staged variable write that was rerouted here.
    pub linked_variable_stage_id: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub applied_at: Nullable<i64>,
}

/// The writes to session state that belong to a page's turn.
#[record(extends = PageInspectionContext)]
pub struct PageSessionStateMutationSnapshot {
    /// Oldest first.
    pub items: Vec<PageSessionStateMutation>,
}
