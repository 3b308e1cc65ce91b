//! Memories.

mod edges;
mod jobs;
mod scopes;

use tavern_kit_macros::{choice, record, resource, union};

pub use self::{edges::*, jobs::*, scopes::*};
use super::*;

/// What the server remembers of a story: facts, summaries and open threads.
#[resource("memories")]
impl MemoriesResource {
    /// A page of memories.
    #[get("/memories")]
    pub fn list(#[query] options: MemoriesListOptions) -> Vec<MemoryRecord>;

    /// Counts and averages over the memories that match.
    #[get("/memories/stats")]
    pub fn get_stats(#[query] options: MemoriesGetStatsQuery) -> MemoryStats;

    /// One memory.
    ///
    /// Errors: 404 when there is no such memory.
    #[get("/memories/{memory_id}")]
    pub fn get_detail(memory_id: &str) -> MemoryRecord;

    /// Adds a memory by hand.
    #[post("/memories")]
    pub fn create(#[body] options: MemoriesCreateInput) -> MemoryRecord;

    /// Changes the fields that are given. Setting `status` also moves `lifecycleStatus`, but not the other
    /// way round.
    ///
    /// Errors: 404 when there is no such memory.
    #[patch("/memories/{memory_id}")]
    pub fn update(memory_id: &str, #[body] options: MemoriesUpdateInput) -> MemoryRecord;

    /// Deletes a memory.
    ///
    /// Errors: 404 when there is no such memory.
    #[delete("/memories/{memory_id}", at = "data.deleted")]
    pub fn remove(memory_id: &str) -> bool;

    /// Makes up to 100 memories active or deprecated.
    #[patch("/memories/batch/status")]
    pub fn batch_update_status(
        #[body] options: MemoriesBatchUpdateStatusInput,
    ) -> MemoriesBatchUpdateStatusResult;

    /// Deletes up to 100 memories for good.
    #[post("/memories/batch/delete")]
    pub fn batch_delete(#[body] options: BatchDeleteInput) -> BatchDeleteResult;
}

/// How widely a memory holds. "chat" is a whole session. For "branch", the scope's id is the JSON text of
/// `[sessionId, branchId]`.
#[choice]
pub enum MemoryScope {
    Global,
    Chat,
    Branch,
    Floor,
}

/// A fact, a summary of some floors, or a thread that the story has left open.
#[choice]
pub enum MemoryType {
    Fact,
    Summary,
    OpenLoop,
}

/// A deprecated memory stays out of prompts.
#[choice]
pub enum MemoryStatus {
    Active,
    Deprecated,
}

/// A micro summary covers a turn, and a macro summary is compacted from several of those.
#[choice]
pub enum MemorySummaryTier {
    Micro,
    Macro,
}

/// A memory's status, which also tells when it has been compacted into a macro summary.
#[choice]
pub enum MemoryLifecycleStatus {
    Active,
    Compacted,
    Deprecated,
}

/// What a memory says. Any other value that a server gives is read as its JSON text.
#[union]
pub enum MemoryContent {
    Plain(String),
    Text(MemoryTextContent),
}

/// A memory's text, wrapped in an object.
#[record]
pub struct MemoryTextContent {
    pub text: String,
}

/// One thing that is remembered.
#[record(on_read = complete_memory)]
pub struct MemoryRecord {
    pub id: String,
    pub scope: MemoryScope,
    pub scope_id: String,
    pub r#type: MemoryType,
    /// Summaries only.
    pub summary_tier: Nullable<MemorySummaryTier>,
    pub content: MemoryContent,
    /// Facts only; stored in lower case.
    pub fact_key: Nullable<String>,
    /// 0 to 1.
    pub importance: f64,
    /// 0 to 1.
    pub confidence: f64,
    pub source_floor_id: Nullable<String>,
    pub source_message_id: Nullable<String>,
    /// The memory job that wrote it.
    pub source_job_id: Nullable<String>,
    /// The older, coarser state.
    pub status: MemoryStatus,
    pub lifecycle_status: MemoryLifecycleStatus,
    pub token_count_estimate: Nullable<i64>,
    /// When it last went into a prompt.
    pub last_used_at: Nullable<i64>,
    /// The first floor that a summary covers.
    pub coverage_start_floor_no: Nullable<i64>,
    pub coverage_end_floor_no: Nullable<i64>,
    /// How many memories a summary was made from.
    pub derived_from_count: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

fn complete_memory(memory: &mut Fields<'_>) -> Result<(), Mismatch> {
    memory.fall_back("lifecycleStatus", &["status"]);
    let is_text = |value: JsonText<'_>| value.0.starts_with(b"\"");
    let content = memory.get("content").unwrap_or(JsonText(b"null"));
    if !is_text(content) && !content.get("text").is_some_and(is_text) {
        memory.set("content", quoted(&content.to_plain_text()));
    }
    Ok(())
}

/// How many memories there are of each type.
#[record]
pub struct MemoryStatsByType {
    pub fact: i64,
    pub summary: i64,
    pub open_loop: i64,
}

/// Counts and averages over some memories.
#[record]
pub struct MemoryStats {
    pub total: i64,
    pub active: i64,
    pub deprecated: i64,
    pub by_type: MemoryStatsByType,
    pub avg_importance: f64,
    pub avg_confidence: f64,
    pub estimated_tokens: i64,
}

/// What became of one memory.
#[record]
pub struct MemoriesBatchUpdateStatusItem {
    /// Position in ids.
    pub index: i64,
    pub id: String,
    pub action: BatchUpdateAction,
    /// Only when updated.
    pub data: Option<MemoryRecord>,
}

/// The totals of a change of status.
#[record(on_read = repeat_status)]
pub struct MemoriesBatchUpdateStatusMeta {
    pub total: i64,
    pub updated: i64,
    pub not_found: i64,
    /// How many were `project_access_denied`.
    pub access_denied: Option<i64>,
    /// The status that was asked for.
    pub status: MemoryStatus,
}

/// Older servers do not say which status they set.
fn repeat_status(meta: &mut Fields<'_>) -> Result<(), Mismatch> {
    if let (false, Some(asked)) = (meta.has("status"), meta.call_input.get("status")) {
        meta.set("status", asked.0);
    }
    Ok(())
}

/// The outcome of a change of status, for each memory and in total.
#[record]
pub struct MemoriesBatchUpdateStatusResult {
    pub results: Vec<MemoriesBatchUpdateStatusItem>,
    pub meta: MemoriesBatchUpdateStatusMeta,
}

/// Which memories to look at.
#[record(base)]
pub struct MemoriesFilter {
    pub scope: Option<MemoryScope>,
    pub scope_id: Option<String>,
    pub r#type: Option<MemoryType>,
    pub summary_tier: Option<MemorySummaryTier>,
    pub status: Option<MemoryStatus>,
    pub lifecycle_status: Option<MemoryLifecycleStatus>,
    pub fact_key: Option<String>,
    pub source_floor_id: Option<String>,
    pub source_message_id: Option<String>,
    pub created_from: Option<i64>,
    pub created_to: Option<i64>,
    pub updated_from: Option<i64>,
    pub updated_to: Option<i64>,
    pub importance_min: Option<f64>,
    pub importance_max: Option<f64>,
    pub confidence_min: Option<f64>,
    pub confidence_max: Option<f64>,
    /// Searches the content.
    pub q: Option<String>,
}

/// What memories can be sorted by.
#[choice]
pub enum MemoriesSortBy {
    Confidence,
    CreatedAt,
    Importance,
    UpdatedAt,
}

/// Which memories to list.
#[record(extends = MemoriesFilter)]
pub struct MemoriesListOptions {
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("updated_at")]
    pub sort_by: Option<MemoriesSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// What `memories.getStats` takes.
#[record(extends = MemoriesFilter)]
pub struct MemoriesGetStatsQuery {
    /// Accepted, so that a list's options can be passed whole. Paging and order are not sent.
    #[local]
    pub limit: Option<i64>,
    #[local]
    pub offset: Option<i64>,
    #[local]
    pub sort_by: Option<MemoriesSortBy>,
    #[local]
    pub sort_order: Option<SortOrder>,
}

/// What `memories.create` takes.
#[record]
pub struct MemoriesCreateInput {
    pub scope: MemoryScope,
    pub scope_id: String,
    pub r#type: MemoryType,
    pub content: MemoryContent,
    /// Dropped by the server unless the type is summary.
    pub summary_tier: Option<MemorySummaryTier>,
    pub fact_key: Option<TextPatch>,
    /// The server's default is 0.5.
    pub importance: Option<f64>,
    /// The server's default is 1.
    pub confidence: Option<f64>,
    pub source_floor_id: Option<String>,
    pub source_message_id: Option<String>,
    pub status: Option<MemoryStatus>,
    pub lifecycle_status: Option<MemoryLifecycleStatus>,
}

/// What `memories.update` takes.
#[record]
pub struct MemoriesUpdateInput {
    pub scope: Option<MemoryScope>,
    pub scope_id: Option<String>,
    pub r#type: Option<MemoryType>,
    pub content: Option<MemoryContent>,
    pub summary_tier: Option<MemorySummaryTier>,
    pub fact_key: Option<TextPatch>,
    pub importance: Option<f64>,
    pub confidence: Option<f64>,
    pub source_floor_id: Option<String>,
    pub source_message_id: Option<String>,
    pub status: Option<MemoryStatus>,
    pub lifecycle_status: Option<MemoryLifecycleStatus>,
}

/// What `memories.batchUpdateStatus` takes.
#[record]
pub struct MemoriesBatchUpdateStatusInput {
    /// 1 to 100, none twice.
    pub ids: Vec<String>,
    pub status: MemoryStatus,
}
