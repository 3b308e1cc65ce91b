//! An entry is one prompt of a preset, known by its identifier. expectedVersion is always the version of the
//! PRESET; a stale one gives 409 preset_conflict. No response here reports the new version: read it with
//! presets.getDetail or presets.list. Every operation answers 404 not_found for an unknown preset. Every
//! write may answer 400 preset_validation_error (the preset would no longer be valid) or 503 resource_busy.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("presetEntries")]
impl PresetEntriesResource {
    /// Not paged.
    #[get("/presets/{preset_id}/entries")]
    pub fn list(preset_id: &str, #[query] options: PresetEntriesListQuery) -> PresetEntriesListResult;

    /// 404 entry_not_found.
    #[get("/presets/{preset_id}/entries/{identifier}")]
    pub fn get_detail(preset_id: &str, identifier: &str) -> PresetEntryRecord;

    /// 409 identifier_conflict when the preset already has that identifier.
    #[post("/presets/{preset_id}/entries")]
    pub fn create(preset_id: &str, #[body] options: PresetEntriesCreateInput) -> PresetEntryRecord;

    /// Changes only the fields given; 400 validation_error when there are none. 404 entry_not_found.
    #[patch("/presets/{preset_id}/entries/{identifier}")]
    pub fn update(
        preset_id: &str,
        identifier: &str,
        #[body] options: PresetEntriesUpdateInput,
    ) -> PresetEntryRecord;

    /// Also takes it out of every ordering.
    ///
    /// 404 entry_not_found.
    #[delete("/presets/{preset_id}/entries/{identifier}")]
    pub fn remove(
        preset_id: &str,
        identifier: &str,
        #[query] options: PresetEntriesRemoveQuery,
    ) -> PresetEntryDeleteResult;

    #[put("/presets/{preset_id}/entries/reorder")]
    pub fn reorder(preset_id: &str, #[body] options: PresetEntriesReorderInput) -> PresetEntriesListResult;

    /// Makes the same change to several entries.
    ///
    /// An unknown identifier does not fail the call: its item says "not_found".
    #[patch("/presets/{preset_id}/entries/batch/update")]
    pub fn batch_update(
        preset_id: &str,
        #[body] options: PresetEntriesBatchUpdateInput,
    ) -> PresetEntriesBatchUpdateResult;

    /// An unknown identifier does not fail the call: its item says "not_found".
    #[post("/presets/{preset_id}/entries/batch/delete")]
    pub fn batch_delete(
        preset_id: &str,
        #[body] options: PresetEntriesBatchDeleteInput,
    ) -> PresetEntriesBatchDeleteResult;
}

#[choice]
pub enum PresetEntryRole {
    Assistant,
    System,
    User,
}

#[record(base)]
pub struct PresetEntryRecord {
    pub identifier: String,
    pub name: String,
    pub role: PresetEntryRole,
    pub content: String,
    pub system_prompt: bool,
    /// A placeholder, such as chatHistory, that is filled when the prompt is built.
    pub marker: bool,
    /// SillyTavern's numbering: 0 at its place in the order, 1 inside the chat at injectionDepth.
    pub injection_position: i64,
    pub injection_depth: Option<i64>,
    pub injection_order: Option<i64>,
    pub forbid_overrides: Option<bool>,
    pub injection_trigger: Option<Vec<Json>>,
    /// In the preset's default ordering.
    pub enabled: bool,
    /// SillyTavern keys that have no field here.
    pub extra: JsonObject,
}

/// The comments give what create assumes.
#[record(base)]
pub struct PresetEntryFields {
    /// "".
    pub name: Option<String>,
    /// "system".
    pub role: Option<PresetEntryRole>,
    /// "".
    pub content: Option<String>,
    /// False.
    pub system_prompt: Option<bool>,
    /// False.
    pub marker: Option<bool>,
    /// 0.
    pub injection_position: Option<i64>,
    pub injection_depth: Option<i64>,
    pub injection_order: Option<i64>,
    pub forbid_overrides: Option<bool>,
    pub injection_trigger: Option<Vec<Json>>,
    /// True.
    pub enabled: Option<bool>,
    /// {}.
    pub extra: Option<JsonObject>,
}

/// PresetEntryFields as batchUpdate takes it: the caller writes the wire's spelling.
#[record(snake)]
pub struct PresetEntryBatchFields {
    pub name: Option<String>,
    pub role: Option<PresetEntryRole>,
    pub content: Option<String>,
    pub system_prompt: Option<bool>,
    pub marker: Option<bool>,
    pub injection_position: Option<i64>,
    pub injection_depth: Option<i64>,
    pub injection_order: Option<i64>,
    pub forbid_overrides: Option<bool>,
    pub injection_trigger: Option<Vec<Json>>,
    pub enabled: Option<bool>,
    pub extra: Option<JsonObject>,
}

#[record]
pub struct PresetEntriesListResult {
    pub preset_id: String,
    /// SillyTavern's number for the default ordering; usually 100000.
    pub default_character_id: i64,
    /// In the default ordering.
    pub entries: Vec<PresetEntryRecord>,
}

#[record]
pub struct PresetEntryDeleteResult {
    pub identifier: String,
    pub deleted: bool,
}

#[record(base)]
pub struct PresetEntriesBatchItem {
    /// The place of this identifier in the request.
    pub index: i64,
    pub identifier: String,
    /// "updated" or "deleted", or "not_found".
    pub action: String,
}

#[record(extends = PresetEntriesBatchItem)]
pub struct PresetEntriesBatchUpdateItem {
    /// The entry after the change; absent when not found.
    pub data: Option<PresetEntryRecord>,
}

#[record]
pub struct PresetEntriesBatchUpdateMeta {
    pub total: i64,
    pub updated: i64,
    pub not_found: i64,
}

#[record]
pub struct PresetEntriesBatchUpdateResult {
    pub results: Vec<PresetEntriesBatchUpdateItem>,
    pub meta: PresetEntriesBatchUpdateMeta,
}

#[record]
pub struct PresetEntriesBatchDeleteMeta {
    pub total: i64,
    pub deleted: i64,
    pub not_found: i64,
}

#[record]
pub struct PresetEntriesBatchDeleteResult {
    pub results: Vec<PresetEntriesBatchItem>,
    pub meta: PresetEntriesBatchDeleteMeta,
}

/// What `presetEntries.list` takes.
#[record]
pub struct PresetEntriesListQuery {
    pub enabled: Option<bool>,
    pub marker: Option<bool>,
}

/// What `presetEntries.create` takes.
#[record(extends = PresetEntryFields)]
pub struct PresetEntriesCreateInput {
    /// 1 to 64 of A-Z a-z 0-9 _ -.
    pub identifier: String,
    pub expected_version: Option<i64>,
}

/// What `presetEntries.update` takes.
#[record(extends = PresetEntryFields)]
pub struct PresetEntriesUpdateInput {
    pub expected_version: Option<i64>,
}

/// What `presetEntries.remove` takes.
#[record]
pub struct PresetEntriesRemoveQuery {
    pub expected_version: Option<i64>,
}

/// What `presetEntries.reorder` takes.
#[record]
pub struct PresetEntriesReorderInput {
    /// The new default ordering; entries not named follow at the end.
    pub identifiers: Vec<String>,
    pub expected_version: Option<i64>,
}

/// What `presetEntries.batchUpdate` takes.
#[record]
pub struct PresetEntriesBatchUpdateInput {
    pub identifiers: Vec<String>,
    pub fields: PresetEntryBatchFields,
    pub expected_version: Option<i64>,
}

/// What `presetEntries.batchDelete` takes.
#[record]
pub struct PresetEntriesBatchDeleteInput {
    pub identifiers: Vec<String>,
    pub expected_version: Option<i64>,
}
