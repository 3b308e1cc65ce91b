//! What all lists by offset share.

use tavern_kit_macros::{choice, record};

/// Where a page lies in its list.
#[record]
pub struct ListMeta {
    pub total: i64,
    pub limit: i64,
    pub offset: i64,
    /// Whether another page follows.
    pub has_more: bool,
    pub sort_by: String,
    pub sort_order: SortOrder,
}

/// Ascending or descending.
#[choice]
pub enum SortOrder {
    Asc,
    Desc,
}
