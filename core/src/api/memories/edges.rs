//! Links between memories.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// Directed links between two memories.
#[resource("memoryEdges")]
impl MemoryEdgesResource {
    /// A page of links.
    #[get("/memory-edges")]
    pub fn list(#[query] options: MemoryEdgesListQuery) -> Vec<MemoryEdgeRecord>;

    /// One link.
    ///
    /// Errors: 404 when there is no such link.
    #[get("/memory-edges/{edge_id}")]
    pub fn get_detail(edge_id: &str) -> MemoryEdgeRecord;

    /// Links two memories.
    ///
    /// Errors: 404 `memory_edge_node_not_found` unless both memories are the account's. 409
    /// `memory_edge_conflict` when the same link exists.
    #[post("/memory-edges")]
    pub fn create(#[body] options: MemoryEdgesCreateInput) -> MemoryEdgeRecord;

    /// Changes what a link says. Its two ends cannot change.
    ///
    /// Errors: 404 when the link or an end is gone. 409 `memory_edge_conflict` when it would repeat another
    /// link.
    #[patch("/memory-edges/{edge_id}")]
    pub fn update(edge_id: &str, #[body] options: MemoryEdgesUpdateInput) -> MemoryEdgeRecord;

    /// Deletes a link.
    ///
    /// Errors: 404 when there is no such link.
    #[delete("/memory-edges/{edge_id}", at = "data.deleted")]
    pub fn remove(edge_id: &str) -> bool;
}

/// What one memory is to another.
#[choice]
pub enum MemoryRelation {
    Supports,
    Contradicts,
    Updates,
    DerivedFrom,
    Compacts,
    Resolves,
}

/// A link from one memory to another.
#[record]
pub struct MemoryEdgeRecord {
    pub id: String,
    pub from_id: String,
    pub to_id: String,
    pub relation: MemoryRelation,
    pub created_at: i64,
}

/// What `memoryEdges.list` takes.
#[record]
pub struct MemoryEdgesListQuery {
    pub from_id: Option<String>,
    pub to_id: Option<String>,
    pub relation: Option<MemoryRelation>,
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[literal("created_at")]
    #[default("created_at")]
    pub sort_by: Option<String>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// What `memoryEdges.create` takes.
#[record]
pub struct MemoryEdgesCreateInput {
    pub from_id: String,
    pub to_id: String,
    pub relation: MemoryRelation,
}

/// What `memoryEdges.update` takes.
#[record]
pub struct MemoryEdgesUpdateInput {
    pub relation: MemoryRelation,
}
