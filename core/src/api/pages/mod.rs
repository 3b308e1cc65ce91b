//! Pages.

mod inspection;

use tavern_kit_macros::{choice, record, resource};

pub use self::inspection::*;
use super::*;

/// Pages. A floor has numbered slots, usually 0 for the input and 1 for the output. Each version of a slot is
/// a page, and one page of each slot is active.
#[resource("pages")]
impl PagesResource {
    /// Up to 100 pages. With `floorId` it gives every version of every slot, which is what a swipe control
    /// needs.
    #[get("/pages")]
    pub fn list(#[query] options: PagesListQuery) -> Vec<PageRecord>;

    /// One page, without its messages.
    #[get("/pages/{page_id}")]
    pub fn get_detail(page_id: &str) -> PageRecord;

    /// Adds a version to a slot. It is active only if the slot had no active page.
    ///
    /// Errors: 404 `not_found` for the floor; 409 `page_conflict` when the slot has this version; 409
    /// `content_target_locked` on a committed or superseded floor.
    #[post("/pages")]
    pub fn create(#[body] options: PagesCreateInput) -> PageRecord;

    /// Changes the fields that are given, of which there must be one.
    ///
    /// Errors: 409 `page_conflict`; 409 `content_target_locked` on a committed or superseded floor (see
    /// `createManualRevision`).
    #[patch("/pages/{page_id}")]
    pub fn update(page_id: &str, #[body] options: PagesUpdateInput) -> PageRecord;

    /// Makes a page the active one of its slot. It works on committed floors too, but not for an input page.
    #[patch("/pages/{page_id}/activate")]
    pub fn activate(page_id: &str) -> PageRecord;

    /// Deletes a page and its variables.
    ///
    /// Errors: 409 `content_target_locked` on a committed or superseded floor.
    #[delete("/pages/{page_id}", at = "data.deleted")]
    pub fn remove(page_id: &str) -> bool;

    /// Deletes up to 100 pages for good.
    #[post("/pages/batch/delete")]
    pub fn batch_delete(#[body] options: BatchDeleteInput) -> BatchDeleteResult;

    /// The current text of a page's one message, and every edit that led to it.
    ///
    /// Errors: 409 `manual_revision_shape_not_supported` (details: `page_id`, `message_count`) unless the
    /// page has exactly one. 409 `manual_revision_invalid_state` as for `messages.getManualRevisions`.
    #[get("/pages/{page_id}/manual-revisions")]
    pub fn get_manual_revisions(page_id: &str) -> CommittedContentManualRevisionTimeline;

    /// Revises the page's one message. It fails as `pages.getManualRevisions` and
    /// `messages.createManualRevision` do.
    #[post("/pages/{page_id}/manual-revisions")]
    pub fn create_manual_revision(
        page_id: &str,
        #[body] options: ManualRevisionInput,
    ) -> CommittedContentManualRevisionTimeline;

    /// The changes to memory that this page's generation proposed.
    #[get("/pages/{page_id}/memory/proposals")]
    pub fn get_memory_proposals(page_id: &str) -> PageMemoryProposalSnapshot;

    /// Those of a page's memory proposals that have been decided.
    #[get("/pages/{page_id}/memory/promotions")]
    pub fn get_memory_promotions(page_id: &str) -> PageMemoryProposalSnapshot;

    /// The session-state writes tied to this page's turn; direct public writes are left out.
    ///
    /// Errors: 503 `feature_unavailable` when the server has client data turned off.
    #[get("/pages/{page_id}/session-state/mutations")]
    pub fn get_session_state_mutations(page_id: &str) -> PageSessionStateMutationSnapshot;
}

/// Whether a page holds the user's input, the model's output, or both.
#[choice]
pub enum PageKind {
    Input,
    Output,
    Mixed,
}

/// What pages can be sorted by.
#[choice]
pub enum PageSortBy {
    CreatedAt,
    PageNo,
    UpdatedAt,
    Version,
}

/// One version of a slot of a floor.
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
