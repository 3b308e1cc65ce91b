//! The prompts of a preset.

use tavern_kit_macros::{record, resource};

use super::*;

/// The prompts of a preset, one at a time, each known by its identifier.
///
/// `expectedVersion` is always that of the preset, and a stale one gives 409 `preset_conflict`. No result
/// here has the new version: `presets.getDetail` does. A write that would spoil the preset gives 400
/// `preset_validation_error`.
#[resource("presetEntries")]
impl PresetEntriesResource {
    /// Every entry of a preset, in its default order.
    #[get("/presets/{preset_id}/entries")]
    pub fn list(preset_id: &str, #[query] options: PresetEntriesListQuery) -> PresetEntriesListResult;

    /// One entry.
    ///
    /// Errors: 404 `entry_not_found`.
    #[get("/presets/{preset_id}/entries/{identifier}")]
    pub fn get_detail(preset_id: &str, identifier: &str) -> PresetEntryRecord;

    /// Adds an entry.
    ///
    /// Errors: 409 `identifier_conflict` when the preset already has that identifier.
    #[post("/presets/{preset_id}/entries")]
    pub fn create(preset_id: &str, #[body] options: PresetEntriesCreateInput) -> PresetEntryRecord;

    /// Changes the fields that are given, of which there must be one.
    ///
    /// Errors: 404 `entry_not_found`.
    #[patch("/presets/{preset_id}/entries/{identifier}")]
    pub fn update(
        preset_id: &str,
        identifier: &str,
        #[body] options: PresetEntriesUpdateInput,
    ) -> PresetEntryRecord;

    /// Deletes an entry, and takes it out of every ordering.
    ///
    /// Errors: 404 `entry_not_found`.
    #[delete("/presets/{preset_id}/entries/{identifier}")]
    pub fn remove(
        preset_id: &str,
        identifier: &str,
        #[query] options: VersionGuard,
    ) -> PresetEntryDeleteResult;

    /// Sets the preset's default order.
    #[put("/presets/{preset_id}/entries/reorder")]
    pub fn reorder(preset_id: &str, #[body] options: PresetEntriesReorderInput) -> PresetEntriesListResult;

    /// Makes the same change to several entries.
    #[patch("/presets/{preset_id}/entries/batch/update")]
    pub fn batch_update(
        preset_id: &str,
        #[body] options: PresetEntriesBatchUpdateInput,
    ) -> PresetEntriesBatchUpdateResult;

    /// Deletes several entries.
    #[post("/presets/{preset_id}/entries/batch/delete")]
    pub fn batch_delete(
        preset_id: &str,
        #[body] options: PresetEntriesBatchDeleteInput,
    ) -> PresetEntriesBatchDeleteResult;
}

/// One prompt of a preset.
#[record(base)]
pub struct PresetEntryRecord {
    pub identifier: String,
    pub name: String,
    pub role: PromptRuntimeMessageRole,
    pub content: String,
    pub system_prompt: bool,
    /// A placeholder, such as `chatHistory`, that is filled when the prompt is built.
    pub marker: bool,
    /// SillyTavern's numbering: 0 at its place in the order, 1 inside the chat at `injectionDepth`.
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

/// The fields of an entry that can be written. Those left out of a new entry are empty, false or 0, unless
/// they say otherwise.
#[record(base)]
pub struct PresetEntryFields {
    pub name: Option<String>,
    /// "system" in a new entry.
    pub role: Option<PromptRuntimeMessageRole>,
    pub content: Option<String>,
    pub system_prompt: Option<bool>,
    pub marker: Option<bool>,
    pub injection_position: Option<i64>,
    pub injection_depth: Option<i64>,
    pub injection_order: Option<i64>,
    pub forbid_overrides: Option<bool>,
    pub injection_trigger: Option<Vec<Json>>,
    /// True in a new entry.
    pub enabled: Option<bool>,
    pub extra: Option<JsonObject>,
}

/// The change to make to several entries. Its keys are snake_case in JavaScript too.
#[record(snake, extends = PresetEntryFields)]
pub struct PresetEntryBatchFields {}

/// The entries of a preset.
#[record]
pub struct PresetEntriesListResult {
    pub preset_id: String,
    /// SillyTavern's number for the default ordering; usually 100000.
    pub default_character_id: i64,
    /// In the default ordering.
    pub entries: Vec<PresetEntryRecord>,
}

/// An entry that was deleted.
#[record]
pub struct PresetEntryDeleteResult {
    pub identifier: String,
    pub deleted: bool,
}

/// What became of one identifier.
#[record(base)]
pub struct PresetEntriesBatchItem {
    /// The place of this identifier in the request.
    pub index: i64,
    pub identifier: String,
    /// "updated" or "deleted", or "not_found".
    pub action: String,
}

/// What became of one identifier in an update.
#[record(extends = PresetEntriesBatchItem)]
pub struct PresetEntriesBatchUpdateItem {
    /// The entry after the change; absent when not found.
    pub data: Option<PresetEntryRecord>,
}

/// The outcome of an update, for each entry and in total.
#[record]
pub struct PresetEntriesBatchUpdateResult {
    pub results: Vec<PresetEntriesBatchUpdateItem>,
    pub meta: BatchUpdateMeta,
}

/// The outcome of a deletion, for each entry and in total.
#[record]
pub struct PresetEntriesBatchDeleteResult {
    pub results: Vec<PresetEntriesBatchItem>,
    pub meta: BatchDeleteMeta,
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
    /// 1 to 64 letters, digits, `_` and `-`.
    pub identifier: String,
    pub expected_version: Option<i64>,
}

/// What `presetEntries.update` takes.
#[record(extends = PresetEntryFields)]
pub struct PresetEntriesUpdateInput {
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
