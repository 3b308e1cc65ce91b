//! Pages. A floor has numbered slots (usually 0 for the input and 1 for the output). Each version of a slot
//! is a page, and one page of each slot is active.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("pages")]
impl PagesResource {
    /// Limit is 1 to 100. With floorId this gives every version of every slot, which is what a "swipe"
    /// control needs.
    #[get("/pages")]
    pub fn list(#[query] options: PagesListQuery) -> Vec<PageRecord>;

    #[get("/pages/{page_id}")]
    pub fn get_detail(page_id: &str) -> PageRecord;

    /// The page is active only if its slot had no active page. The server refuses is_active with 400
    /// validation_error, so it is never sent.
    ///
    /// 404 not_found for the floor; 409 page_conflict when the slot has this version; 409
    /// content_target_locked on a committed or superseded floor.
    #[post("/pages")]
    pub fn create(#[body] options: PagesCreateInput) -> PageRecord;

    /// Needs at least one field. 409 page_conflict; 409 content_target_locked on a committed or superseded
    /// floor (see createManualRevision).
    #[patch("/pages/{page_id}")]
    pub fn update(page_id: &str, #[body] options: PagesUpdateInput) -> PageRecord;

    /// Has no body. Makes this page the active one of its slot and leaves other slots alone. It works on
    /// committed floors too, but is refused for an input page.
    #[patch("/pages/{page_id}/activate")]
    pub fn activate(page_id: &str) -> PageRecord;

    /// Result: where the response lacks it: whether the status was 200.
    ///
    /// Also deletes the page's variables. 409 content_target_locked on a committed or superseded floor.
    #[delete("/pages/{page_id}", at = "data.deleted")]
    pub fn remove(page_id: &str) -> bool;

    /// Deletes for good. 1 to 100 ids, none twice, else 400. An unknown id is no error: its action is
    /// not_found.
    #[post("/pages/batch/delete")]
    pub fn batch_delete(#[body] options: PagesBatchDeleteInput) -> PagesBatchDeleteResult;

    /// The timeline of the page's one message. 409 manual_revision_shape_not_supported (details: page_id,
    /// message_count) unless the page has exactly one.
    ///
    /// 409 manual_revision_invalid_state as for messages.getManualRevisions.
    #[get("/pages/{page_id}/manual-revisions")]
    pub fn get_manual_revisions(page_id: &str) -> CommittedContentManualRevisionTimeline;

    /// Revises the page's one message. It fails as pages.getManualRevisions and messages.createManualRevision
    /// do.
    #[post("/pages/{page_id}/manual-revisions")]
    pub fn create_manual_revision(
        page_id: &str,
        #[body] options: ManualRevisionInput,
    ) -> CommittedContentManualRevisionTimeline;

    /// The changes to memory that this page's generation proposed.
    #[get("/pages/{page_id}/memory/proposals")]
    pub fn get_memory_proposals(page_id: &str) -> PageMemoryProposalSnapshot;

    /// Only the proposals that have been decided.
    #[get("/pages/{page_id}/memory/promotions")]
    pub fn get_memory_promotions(page_id: &str) -> PageMemoryProposalSnapshot;

    /// The session-state writes tied to this page's turn; direct public writes are left out. 503
    /// feature_unavailable when the server has client data turned off.
    #[get("/pages/{page_id}/session-state/mutations")]
    pub fn get_session_state_mutations(page_id: &str) -> PageSessionStateMutationSnapshot;
}

#[choice]
pub enum PageKind {
    Input,
    Output,
    Mixed,
}

#[choice]
pub enum PageSortBy {
    CreatedAt,
    PageNo,
    UpdatedAt,
    Version,
}

#[record]
pub struct PageRecord {
    pub id: String,
    pub floor_id: String,
    /// The slot.
    pub page_no: i64,
    pub page_kind: PageKind,
    /// From 1; unique in the slot.
    pub version: i64,
    /// The version of its slot that is shown and used in prompts.
    pub is_active: bool,
    pub checksum: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct PagesBatchDeleteItem {
    /// Position in the request's ids.
    pub index: i64,
    pub id: String,
    /// The last: the caller's project role may not write.
    pub action: MemoriesBatchDeleteItemAction,
}

#[record]
pub struct PagesBatchDeleteMeta {
    pub total: i64,
    pub deleted: i64,
    pub not_found: i64,
    /// How many were project_access_denied.
    pub access_denied: Option<i64>,
}

#[record]
pub struct PagesBatchDeleteResult {
    pub results: Vec<PagesBatchDeleteItem>,
    pub meta: PagesBatchDeleteMeta,
}

/// What `pages.list` takes.
#[record]
pub struct PagesListQuery {
    pub floor_id: Option<String>,
    pub page_kind: Option<PageKind>,
    pub is_active: Option<bool>,
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("created_at")]
    pub sort_by: Option<PageSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// What `pages.create` takes.
#[record]
pub struct PagesCreateInput {
    pub floor_id: String,
    pub page_no: i64,
    pub page_kind: PageKind,
    /// The server's default is 1.
    pub version: Option<i64>,
    pub checksum: Option<String>,
}

/// What `pages.update` takes.
#[record]
pub struct PagesUpdateInput {
    pub page_no: Option<i64>,
    pub page_kind: Option<PageKind>,
    pub version: Option<i64>,
    pub checksum: Option<String>,
}

/// What `pages.batchDelete` takes.
#[record]
pub struct PagesBatchDeleteInput {
    pub ids: Vec<String>,
}

// ---- What generating a page proposed to memory and wrote to session state. @tavern/sdk has no methods for
// these routes.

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

#[choice]
pub enum PageMemoryProposalItemOperationKind {
    AddFact,
    UpdateFact,
    DeprecateFact,
    AddOpenLoop,
    ResolveOpenLoop,
    RefreshSummary,
}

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

#[record]
pub struct PageMemoryProposalTokenStats {
    pub budget: Nullable<i64>,
    pub used: i64,
    pub micro_summary: i64,
    pub macro_summary: i64,
    pub direct_items: i64,
}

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

#[choice]
pub enum PageMemoryProposalBatchRuntimeMode {
    LegacySync,
    AsyncPrimary,
}

#[choice]
pub enum PageMemoryProposalBatchPromotionStatus {
    Promoted,
    Rejected,
    Superseded,
}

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

#[record(extends = PageInspectionContext)]
pub struct PageMemoryProposalSnapshot {
    pub items: Vec<PageMemoryProposalBatch>,
}

#[choice]
pub enum PageSessionStateMutationStatus {
    Staged,
    Applied,
    Discarded,
    Blocked,
    Uncertain,
}

#[choice]
pub enum PageSessionStateMutationWriteMode {
    Direct,
    CommitBound,
}

#[choice]
pub enum PageSessionStateMutationCommitMode {
    DirectPublic,
    TurnBound,
    VariableReroute,
}

#[choice]
pub enum PageSessionStateMutationDecisionStatus {
    Accepted,
    Discarded,
    Blocked,
    ReroutedToSessionState,
}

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
    pub write_mode: Option<PageSessionStateMutationWriteMode>,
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

#[record(extends = PageInspectionContext)]
pub struct PageSessionStateMutationSnapshot {
    /// Oldest first.
    pub items: Vec<PageSessionStateMutation>,
}
