//! A preset is a SillyTavern prompt layout with its generation settings. New presets come from
//! imports.preset; presetEntries edits one prompt at a time. All times are Unix milliseconds. Every write may
//! answer 503 resource_busy.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("presets")]
impl PresetsResource {
    /// Not paged.
    #[get("/presets")]
    pub fn list() -> Vec<PresetListItem>;

    /// 404 not_found.
    #[get("/presets/{preset_id}")]
    pub fn get_detail(preset_id: &str) -> PresetDetail;

    /// The preset in one structured form, whichever shape it is stored in.
    ///
    /// 404 preset_not_found. 422 preset_unsupported_shape when the stored data cannot be put in this form.
    #[get("/presets/{preset_id}/editor")]
    pub fn get_editor(preset_id: &str) -> PresetEditorDetail;

    /// Replaces the whole preset.
    ///
    /// 400 validation_error without expectedVersion or expectedUpdatedAt; 400 preset_validation_error for a
    /// document that makes no valid preset.
    ///
    /// 404 preset_not_found. 409 preset_conflict.
    #[put("/presets/{preset_id}")]
    pub fn update(preset_id: &str, #[body] options: PresetsUpdateInput) -> PresetListItem;

    /// Without expectedVersion it succeeds even when there is no such preset. With it: 404 preset_not_found,
    /// 409 preset_conflict.
    #[delete("/presets/{preset_id}")]
    pub fn remove(preset_id: &str, #[query] options: PresetsRemoveQuery);

    /// Not paged; each record carries its whole snapshot. 404 preset_not_found.
    #[get("/presets/{preset_id}/versions")]
    pub fn list_versions(preset_id: &str) -> Vec<PromptAssetVersionRecord>;

    /// 404 asset_version_not_found.
    #[get("/presets/{preset_id}/versions/{version_id}")]
    pub fn get_version(preset_id: &str, version_id: &str) -> PromptAssetVersionRecord;

    /// Changes nothing. 404 asset_version_not_found.
    #[post("/presets/{preset_id}/versions/compare")]
    pub fn compare_versions(
        preset_id: &str,
        #[body] options: PromptAssetVersionCompareInput,
    ) -> PromptAssetVersionCompareResult;

    /// Writes the old version's content as a new version. The name stays as it is.
    ///
    /// 400 validation_error without expectedVersion or expectedUpdatedAt. 404 preset_not_found or
    /// asset_version_not_found. 409 preset_conflict.
    #[post("/presets/{preset_id}/versions/{version_id}/rollback")]
    pub fn rollback_version(
        preset_id: &str,
        version_id: &str,
        #[body] options: PromptAssetWriteGuard,
    ) -> PromptAssetRollbackResult;
}

#[record(base)]
pub struct PresetListItem {
    pub id: String,
    pub name: String,
    /// Where it came from, such as "sillytavern".
    pub source: String,
    /// Counts writes, from 1; pass it back as expectedVersion.
    pub version: i64,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record(extends = PresetListItem)]
pub struct PresetDetail {
    /// The SillyTavern preset as stored: prompts, prompt_order and the rest.
    pub data: JsonObject,
}

/// The same fields as a preset entry.
#[record(extends = PresetEntryRecord)]
pub struct PresetEditorEntry {}

#[record]
pub struct PresetEditorOrderItem {
    pub identifier: String,
    pub enabled: bool,
}

/// One ordering of the prompts.
#[record]
pub struct PresetEditorOrderContext {
    /// SillyTavern's own number for the ordering, not the id of a character here.
    pub character_id: i64,
    pub order: Vec<PresetEditorOrderItem>,
    pub extra: JsonObject,
}

#[choice]
pub enum PresetEditorDocumentFormat {
    #[wire("legacy-compact")]
    LegacyCompact,
    #[wire("st-raw")]
    StRaw,
}

#[record]
pub struct PresetEditorDocument {
    /// The shape the stored preset has; read as "st-raw" when the server leaves it out.
    #[default("st-raw")]
    pub format: PresetEditorDocumentFormat,
    /// Which of orderContexts is the default; usually 100000.
    pub default_character_id: i64,
    pub entries: Vec<PresetEditorEntry>,
    pub order_contexts: Vec<PresetEditorOrderContext>,
    /// The preset's other settings, such as temperature.
    pub top_level: JsonObject,
}

#[record(extends = PresetListItem)]
pub struct PresetEditorDetail {
    pub editor: PresetEditorDocument,
}

/// The caller writes this in the wire's spelling, and it is sent untouched. It is not the
/// PresetEditorDocument that getEditor returns.
#[record(snake)]
pub struct PresetEditorUpdateDocument {
    pub default_character_id: i64,
    /// Each a PresetEditorEntry with snake_case keys; only identifier is required.
    pub entries: Vec<JsonObject>,
    /// Each {character_id, order: [{identifier, enabled}], extra}; only character_id is required.
    pub order_contexts: Vec<JsonObject>,
    pub top_level: JsonObject,
}

/// What `presets.update` takes.
#[record(extends = PromptAssetWriteGuard)]
pub struct PresetsUpdateInput {
    /// Not blank.
    pub name: String,
    pub editor: PresetEditorUpdateDocument,
}

/// What `presets.remove` takes.
#[record]
pub struct PresetsRemoveQuery {
    pub expected_version: Option<i64>,
}
