//! What the engine remembers of a story: facts, summaries and open threads.

use tavern_kit_macros::{choice, record, resource, union};

use super::*;

#[resource("memories")]
impl MemoriesResource {
    /// The response also has the usual paging meta, which the result leaves out.
    #[get("/memories")]
    pub fn list(#[query] options: MemoriesListOptions) -> Vec<MemoryRecord>;

    #[get("/memories/stats")]
    pub fn get_stats(#[query] options: MemoriesGetStatsQuery) -> MemoryStats;

    /// 404 when there is no such memory.
    #[get("/memories/{memory_id}")]
    pub fn get_detail(memory_id: &str) -> MemoryRecord;

    #[post("/memories")]
    pub fn create(#[body] options: MemoriesCreateInput) -> MemoryRecord;

    /// The server wants at least one field. Setting status also moves lifecycleStatus, but not the other way
    /// round.
    ///
    /// 404 when there is no such memory.
    #[patch("/memories/{memory_id}")]
    pub fn update(memory_id: &str, #[body] options: MemoriesUpdateInput) -> MemoryRecord;

    /// A 200 response without that flag counts as true. 404 when there is no such memory.
    #[delete("/memories/{memory_id}", at = "data.deleted")]
    pub fn remove(memory_id: &str) -> bool;

    /// An unknown id is reported in the results and does not fail the call.
    #[patch("/memories/batch/status")]
    pub fn batch_update_status(
        #[body] options: MemoriesBatchUpdateStatusInput,
    ) -> MemoriesBatchUpdateStatusResult;

    /// Deletes for good. An unknown id is reported in the results and does not fail the call.
    #[post("/memories/batch/delete")]
    pub fn batch_delete(#[body] options: MemoriesBatchDeleteInput) -> MemoriesBatchDeleteResult;
}

/// "chat" is shared by a whole session. For "branch", the scope id is the JSON text of [sessionId, branchId].
#[choice]
pub enum MemoryScope {
    Global,
    Chat,
    Branch,
    Floor,
}

#[choice]
pub enum MemoryType {
    Fact,
    Summary,
    OpenLoop,
}

#[choice]
pub enum MemoryStatus {
    Active,
    Deprecated,
}

/// A macro summary is made by compacting several micro summaries.
#[choice]
pub enum MemorySummaryTier {
    Micro,
    Macro,
}

#[choice]
pub enum MemoryLifecycleStatus {
    Active,
    Compacted,
    Deprecated,
}

/// The server accepts nothing else. In a response, an object with a string text keeps only that key, and any
/// other value becomes its JSON text.
#[union]
pub enum MemoryContent {
    Plain(String),
    Text(MemoryTextContent),
}

#[record]
pub struct MemoryTextContent {
    pub text: String,
}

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
    /// The same as status when an older server sends none.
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

#[record]
pub struct MemoryStatsByType {
    pub fact: i64,
    pub summary: i64,
    pub open_loop: i64,
}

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

#[choice]
pub enum MemoriesBatchUpdateStatusItemAction {
    Updated,
    NotFound,
    ProjectAccessDenied,
}

#[record]
pub struct MemoriesBatchUpdateStatusItem {
    /// Position in ids.
    pub index: i64,
    pub id: String,
    /// The last: the caller's project role may not write.
    pub action: MemoriesBatchUpdateStatusItemAction,
    /// Only when updated.
    pub data: Option<MemoryRecord>,
}

#[record]
pub struct MemoriesBatchUpdateStatusMeta {
    pub total: i64,
    pub updated: i64,
    pub not_found: i64,
    /// How many were project_access_denied.
    pub access_denied: Option<i64>,
    /// The requested status when the response has none.
    pub status: MemoryStatus,
}

#[record]
pub struct MemoriesBatchUpdateStatusResult {
    pub results: Vec<MemoriesBatchUpdateStatusItem>,
    pub meta: MemoriesBatchUpdateStatusMeta,
}

#[choice]
pub enum MemoriesBatchDeleteItemAction {
    Deleted,
    NotFound,
    ProjectAccessDenied,
}

#[record]
pub struct MemoriesBatchDeleteItem {
    /// Position in ids.
    pub index: i64,
    pub id: String,
    /// The last: the caller's project role may not write.
    pub action: MemoriesBatchDeleteItemAction,
}

#[record]
pub struct MemoriesBatchDeleteMeta {
    pub total: i64,
    pub deleted: i64,
    pub not_found: i64,
    /// How many were project_access_denied.
    pub access_denied: Option<i64>,
}

#[record]
pub struct MemoriesBatchDeleteResult {
    pub results: Vec<MemoriesBatchDeleteItem>,
    pub meta: MemoriesBatchDeleteMeta,
}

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

#[choice]
pub enum MemoriesSortBy {
    Confidence,
    CreatedAt,
    Importance,
    UpdatedAt,
}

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
    /// The options of list are accepted whole; paging and order are not sent.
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

/// What `memories.batchDelete` takes.
#[record]
pub struct MemoriesBatchDeleteInput {
    /// 1 to 100, none twice.
    pub ids: Vec<String>,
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
