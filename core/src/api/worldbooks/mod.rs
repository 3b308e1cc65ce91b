//! Worldbooks.

mod entries;

use tavern_kit_macros::{record, resource};

pub use self::entries::*;
use super::*;

/// Worldbooks: lore that enters the prompt when its keywords appear. New ones come from `imports.worldbook`,
/// and `worldbookEntries` edits one entry at a time.
#[resource("worldbooks")]
impl WorldbooksResource {
    /// Every worldbook, without its entries.
    #[get("/worldbooks")]
    pub fn list() -> Vec<PromptAssetSummary>;

    /// A worldbook with all its entries.
    ///
    /// Errors: 404 `not_found`.
    #[get("/worldbooks/{worldbook_id}")]
    pub fn get_detail(worldbook_id: &str) -> WorldbookDetail;

    /// Replaces the whole book, entries included.
    ///
    /// Errors: 400 `validation_error` without `expectedVersion` or `expectedUpdatedAt`; 400
    /// `worldbook_validation_error` for data that is no worldbook. 404 `worldbook_not_found`. 409
    /// `worldbook_conflict`.
    #[put("/worldbooks/{worldbook_id}")]
    pub fn update(worldbook_id: &str, #[body] options: WorldbooksUpdateInput) -> PromptAssetSummary;

    /// Deletes a worldbook and its entries. Without `expectedVersion` it succeeds even when there is none.
    ///
    /// Errors: 404 `worldbook_not_found`. 409 `worldbook_conflict`.
    #[delete("/worldbooks/{worldbook_id}")]
    pub fn remove(worldbook_id: &str, #[query] options: VersionGuard);

    /// Every version of a worldbook, each with its whole content.
    ///
    /// Errors: 404 `worldbook_not_found`.
    #[get("/worldbooks/{worldbook_id}/versions")]
    pub fn list_versions(worldbook_id: &str) -> Vec<PromptAssetVersionRecord>;

    /// One version of a worldbook.
    ///
    /// Errors: 404 `asset_version_not_found`.
    #[get("/worldbooks/{worldbook_id}/versions/{version_id}")]
    pub fn get_version(worldbook_id: &str, version_id: &str) -> PromptAssetVersionRecord;

    /// What differs between two versions.
    ///
    /// Errors: 404 `asset_version_not_found`.
    #[post("/worldbooks/{worldbook_id}/versions/compare")]
    pub fn compare_versions(
        worldbook_id: &str,
        #[body] options: PromptAssetVersionCompareInput,
    ) -> PromptAssetVersionCompareResult;

    /// Writes the old version's name, settings and entries as a new version. The present entries are deleted
    /// first.
    ///
    /// Errors: 400 `validation_error` without `expectedVersion` or `expectedUpdatedAt`. 404
    /// `worldbook_not_found` or `asset_version_not_found`. 409 `worldbook_conflict`.
    #[post("/worldbooks/{worldbook_id}/versions/{version_id}/rollback")]
    pub fn rollback_version(
        worldbook_id: &str,
        version_id: &str,
        #[body] options: PromptAssetWriteGuard,
    ) -> PromptAssetRollbackResult;
}

/// A worldbook with its entries.
#[record(extends = PromptAssetSummary)]
pub struct WorldbookDetail {
    /// The whole book, in SillyTavern's own spelling.
    pub data: JsonObject,
}

/// What `worldbooks.update` takes.
#[record(extends = PromptAssetWriteGuard)]
pub struct WorldbooksUpdateInput {
    /// Not blank.
    pub name: String,
    /// In SillyTavern's spelling, as `getDetail` gives it.
    pub data: JsonObject,
}
