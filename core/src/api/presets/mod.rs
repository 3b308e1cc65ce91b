//! Presets.

mod entries;

use tavern_kit_macros::{choice, record, resource};

pub use self::entries::*;
use super::*;

/// Presets: SillyTavern prompt layouts with their generation settings. New ones come from `imports.preset`,
/// and `presetEntries` edits one prompt at a time.
#[resource("presets")]
impl PresetsResource {
    /// Every preset, without its content.
    #[get("/presets")]
    pub fn list() -> Vec<PromptAssetSummary>;

    /// A preset as it is stored.
    ///
    /// Errors: 404 `not_found`.
    #[get("/presets/{preset_id}")]
    pub fn get_detail(preset_id: &str) -> PresetDetail;

    /// The preset in one structured form, whichever shape it is stored in.
    ///
    /// Errors: 404 `preset_not_found`. 422 `preset_unsupported_shape` when the stored data cannot be put in
    /// this form.
    #[get("/presets/{preset_id}/editor")]
    pub fn get_editor(preset_id: &str) -> PresetEditorDetail;

    /// Replaces the whole preset.
    ///
    /// Errors: 400 `validation_error` without `expectedVersion` or `expectedUpdatedAt`; 400
    /// `preset_validation_error` for a document that makes no valid preset. 404 `preset_not_found`. 409
    /// `preset_conflict`.
    #[put("/presets/{preset_id}")]
    pub fn update(preset_id: &str, #[body] options: PresetsUpdateInput) -> PromptAssetSummary;

    /// Deletes a preset. Without `expectedVersion` it succeeds even when there is none.
    ///
    /// Errors: 404 `preset_not_found`. 409 `preset_conflict`.
    #[delete("/presets/{preset_id}")]
    pub fn remove(preset_id: &str, #[query] options: VersionGuard);

    /// Every version of a preset, each with its whole content.
    ///
    /// Errors: 404 `preset_not_found`.
    #[get("/presets/{preset_id}/versions")]
    pub fn list_versions(preset_id: &str) -> Vec<PromptAssetVersionRecord>;

    /// One version of a preset.
    ///
    /// Errors: 404 `asset_version_not_found`.
    #[get("/presets/{preset_id}/versions/{version_id}")]
    pub fn get_version(preset_id: &str, version_id: &str) -> PromptAssetVersionRecord;

    /// What differs between two versions.
    ///
    /// Errors: 404 `asset_version_not_found`.
    #[post("/presets/{preset_id}/versions/compare")]
    pub fn compare_versions(
        preset_id: &str,
        #[body] options: PromptAssetVersionCompareInput,
    ) -> PromptAssetVersionCompareResult;

    /// Writes the old version's content as a new version. The name stays as it is.
    ///
    /// Errors: 400 `validation_error` without `expectedVersion` or `expectedUpdatedAt`. 404
    /// `preset_not_found` or `asset_version_not_found`. 409 `preset_conflict`.
    #[post("/presets/{preset_id}/versions/{version_id}/rollback")]
    pub fn rollback_version(
        preset_id: &str,
        version_id: &str,
        #[body] options: PromptAssetWriteGuard,
    ) -> PromptAssetRollbackResult;
}

/// A preset with its content.
#[record(extends = PromptAssetSummary)]
pub struct PresetDetail {
    /// The SillyTavern preset as stored: prompts, `prompt_order` and the rest.
    pub data: JsonObject,
}

/// One prompt in a preset's editor document.
#[record(extends = PresetEntryRecord)]
pub struct PresetEditorEntry {}

/// A prompt's place in an ordering.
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

/// The two shapes in which a preset may be stored.
#[choice]
pub enum PresetEditorDocumentFormat {
    #[wire("legacy-compact")]
    LegacyCompact,
    #[wire("st-raw")]
    StRaw,
}

/// A preset in one structured form, for an editor.
#[record]
pub struct PresetEditorDocument {
    /// The shape that the stored preset has.
    #[default("st-raw")]
    pub format: PresetEditorDocumentFormat,
    /// Which of `orderContexts` is the default; usually 100000.
    pub default_character_id: i64,
    pub entries: Vec<PresetEditorEntry>,
    pub order_contexts: Vec<PresetEditorOrderContext>,
    /// The preset's other settings, such as temperature.
    pub top_level: JsonObject,
}

/// A preset with its editor document.
#[record(extends = PromptAssetSummary)]
pub struct PresetEditorDetail {
    pub editor: PresetEditorDocument,
}

/// A whole preset to store. Unlike the document that `presets.getEditor` gives, its keys are snake_case in
/// JavaScript too.
#[record(snake)]
pub struct PresetEditorUpdateDocument {
    pub default_character_id: i64,
    /// Each a `PresetEditorEntry` with snake_case keys; only identifier is required.
    pub entries: Vec<JsonObject>,
    /// Each is `{character_id, order: [{identifier, enabled}], extra}`, of which only the first is required.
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
