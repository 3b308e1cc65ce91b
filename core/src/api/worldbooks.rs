//! A worldbook holds lore entries that enter the prompt when their keywords appear. New worldbooks come from
//! imports.worldbook; worldbookEntries edits one entry at a time. All times are Unix milliseconds. Every
//! write may answer 503 resource_busy.

use tavern_kit_macros::{record, resource};

use super::*;

#[resource("worldbooks")]
impl WorldbooksResource {
    /// Not paged.
    #[get("/worldbooks")]
    pub fn list() -> Vec<WorldbookListItem>;

    /// 404 not_found.
    #[get("/worldbooks/{worldbook_id}")]
    pub fn get_detail(worldbook_id: &str) -> WorldbookDetail;

    /// Replaces the whole book, entries included.
    ///
    /// 400 validation_error without expectedVersion or expectedUpdatedAt; 400 worldbook_validation_error for
    /// data that is no worldbook.
    ///
    /// 404 worldbook_not_found. 409 worldbook_conflict.
    #[put("/worldbooks/{worldbook_id}")]
    pub fn update(worldbook_id: &str, #[body] options: WorldbooksUpdateInput) -> WorldbookListItem;

    /// Deletes its entries too.
    ///
    /// Without expectedVersion it succeeds even when there is no such worldbook. With it: 404
    /// worldbook_not_found, 409 worldbook_conflict.
    #[delete("/worldbooks/{worldbook_id}")]
    pub fn remove(worldbook_id: &str, #[query] options: WorldbooksRemoveQuery);

    /// Not paged; each record carries its whole snapshot. 404 worldbook_not_found.
    #[get("/worldbooks/{worldbook_id}/versions")]
    pub fn list_versions(worldbook_id: &str) -> Vec<PromptAssetVersionRecord>;

    /// 404 asset_version_not_found.
    #[get("/worldbooks/{worldbook_id}/versions/{version_id}")]
    pub fn get_version(worldbook_id: &str, version_id: &str) -> PromptAssetVersionRecord;

    /// Changes nothing. 404 asset_version_not_found.
    #[post("/worldbooks/{worldbook_id}/versions/compare")]
    pub fn compare_versions(
        worldbook_id: &str,
        #[body] options: PromptAssetVersionCompareInput,
    ) -> PromptAssetVersionCompareResult;

    /// Writes the old version's name, settings and entries as a new version. The present entries are deleted
    /// first.
    ///
    /// 400 validation_error without expectedVersion or expectedUpdatedAt. 404 worldbook_not_found or
    /// asset_version_not_found. 409 worldbook_conflict.
    #[post("/worldbooks/{worldbook_id}/versions/{version_id}/rollback")]
    pub fn rollback_version(
        worldbook_id: &str,
        version_id: &str,
        #[body] options: PromptAssetWriteGuard,
    ) -> PromptAssetRollbackResult;
}

#[record(base)]
pub struct WorldbookListItem {
    pub id: String,
    pub name: String,
    /// Where it came from, such as "sillytavern".
    pub source: String,
    /// Counts writes, from 1; pass it back as expectedVersion.
    pub version: i64,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record(extends = WorldbookListItem)]
pub struct WorldbookDetail {
    /// The whole book in SillyTavern's own spelling: entries[].key, keysecondary, selectiveLogic,
    /// scanDepth...
    pub data: JsonObject,
}

/// What `worldbooks.update` takes.
#[record(extends = PromptAssetWriteGuard)]
pub struct WorldbooksUpdateInput {
    /// Not blank.
    pub name: String,
    /// In SillyTavern's spelling, as getDetail gives it.
    pub data: JsonObject,
}

/// What `worldbooks.remove` takes.
#[record]
pub struct WorldbooksRemoveQuery {
    pub expected_version: Option<i64>,
}
