//! Which memories were chosen.

use tavern_kit_macros::{choice, record};

use super::*;

/// Whether memory is off, written during a turn, or written by a job afterwards.
#[choice]
pub enum PromptRuntimeMemoryRuntimeMode {
    Disabled,
    LegacySync,
    AsyncPrimary,
}

/// The form in which memories enter a prompt.
#[choice]
pub enum PromptRuntimeMemoryStrategy {
    None,
    SingleSummary,
    DualSummary,
    DirectItems,
}

/// What a chosen memory is.
#[choice]
pub enum PromptRuntimeMemorySelectedItemKind {
    Fact,
    MicroSummary,
    MacroSummary,
    Summary,
    OpenLoop,
}

/// Where a chosen memory was found.
#[choice]
pub enum PromptRuntimeMemorySelectedItemSource {
    Store,
    Summary,
    OpenLoop,
    Fallback,
}

/// How the scopes to search were decided.
#[choice]
pub enum PromptRuntimeMemoryScopeResolutionMode {
    BranchAware,
    ExplicitScope,
    Fallback,
    StrictEmpty,
    ResolverError,
    LegacyDirect,
}

/// What became of a turn's proposals to memory.
#[choice]
pub enum PromptRuntimeMemoryProposalStatus {
    NotRequested,
    SkippedByRequest,
    Proposed,
    Promoted,
    Rejected,
    Superseded,
}

/// Whether a turn's proposals became memories.
#[choice]
pub enum PromptRuntimeMemoryPromotionStatus {
    NotRequested,
    Promoted,
    Rejected,
    Superseded,
}

/// A memory that was chosen for a prompt, without its text.
#[record]
pub struct PromptRuntimeMemorySelectedItemTrace {
    pub memory_id: String,
    pub scope: MemoryScope,
    pub scope_id: String,
    pub branch_id: Option<Nullable<String>>,
    pub kind: PromptRuntimeMemorySelectedItemKind,
    pub source: Option<PromptRuntimeMemorySelectedItemSource>,
    pub score: Option<Nullable<f64>>,
    pub token_count: Option<Nullable<i64>>,
    pub selected_reason: Option<Nullable<String>>,
}

/// The tokens that memory took up in a prompt.
#[record]
pub struct PromptRuntimeMemoryTokenStats {
    pub budget: Option<Nullable<i64>>,
    pub used: i64,
    pub micro_summary: i64,
    pub macro_summary: i64,
    pub direct_items: i64,
}

/// Which memory scopes were searched.
#[record]
pub struct PromptRuntimeMemoryScopeResolutionTrace {
    pub mode: PromptRuntimeMemoryScopeResolutionMode,
    pub strict: Option<bool>,
    pub requested_scopes: Vec<MemoryScope>,
    pub resolved_scopes: Vec<MemoryScope>,
    pub requested_branch_id: Option<Nullable<String>>,
    pub resolved_branch_id: Option<Nullable<String>>,
    pub fallback_reason: Option<Nullable<String>>,
}

/// What a turn read from memory, and proposed to it.
#[record]
pub struct PromptRuntimeMemoryTrace {
    pub summary_injected: bool,
    pub runtime_mode: Option<PromptRuntimeMemoryRuntimeMode>,
    /// The turn asked for memory to be written.
    pub requested_write: Option<bool>,
    /// It was asked for, and the server's settings allow it.
    pub effective_write: Option<bool>,
    pub strategy: Option<PromptRuntimeMemoryStrategy>,
    pub summary_text: Option<String>,
    pub summary_text_hash: Option<Nullable<String>>,
    pub selected_items: Option<Vec<PromptRuntimeMemorySelectedItemTrace>>,
    pub token_stats: Option<PromptRuntimeMemoryTokenStats>,
    pub scope_resolution: Option<PromptRuntimeMemoryScopeResolutionTrace>,
    /// The output page that proposed new memories.
    pub page_id: Option<String>,
    pub proposal_batch_id: Option<String>,
    pub proposal_status: Option<PromptRuntimeMemoryProposalStatus>,
    pub promotion_status: Option<PromptRuntimeMemoryPromotionStatus>,
}

/// How the scopes of the chosen memories were decided.
#[choice]
pub enum PromptRuntimeMemoryInjectionScopeResolutionMode {
    VisibleRefs,
    ExplicitScope,
    DirectScopeFallback,
    StrictEmpty,
    ResolverError,
}

/// One memory scope.
#[record]
pub struct PromptRuntimeMemoryInjectionScopeRef {
    pub scope: MemoryScope,
    #[wire("scopeId")]
    pub scope_id: String,
}

/// Why the scopes could not be resolved.
#[record]
pub struct PromptRuntimeMemoryInjectionError {
    pub name: String,
    pub message: String,
}

/// The scopes that the chosen memories come from.
#[record]
pub struct PromptRuntimeMemoryInjectionScopeResolution {
    pub mode: PromptRuntimeMemoryInjectionScopeResolutionMode,
    pub strict: bool,
    pub scope_refs: Option<Vec<PromptRuntimeMemoryInjectionScopeRef>>,
    pub explicit_scope: Option<PromptRuntimeMemoryInjectionScopeRef>,
    pub fallback_scope_id: Option<String>,
    pub error: Option<PromptRuntimeMemoryInjectionError>,
}

/// A memory that was chosen for a prompt, with its text.
#[record]
pub struct PromptRuntimeMemoryInjectionItem {
    pub id: String,
    pub scope: MemoryScope,
    pub scope_id: String,
    pub r#type: MemoryType,
    pub summary_tier: Nullable<MemorySummaryTier>,
    pub content: String,
    pub fact_key: Nullable<String>,
    pub importance: f64,
    pub confidence: f64,
    pub source_floor_id: Nullable<String>,
    pub source_message_id: Nullable<String>,
    pub status: MemoryStatus,
    pub token_count_estimate: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// The memories chosen for a prompt, in full.
#[record]
pub struct PromptRuntimeMemoryInjectionResult {
    pub items: Vec<PromptRuntimeMemoryInjectionItem>,
    /// As it appears in the prompt.
    pub formatted_text: String,
    pub token_count: i64,
    pub scope_resolution: Nullable<PromptRuntimeMemoryInjectionScopeResolution>,
}
