//! Types shared by the version operations of presets, worldbooks and regexProfiles. This file has no
//! operations. A prompt asset keeps an immutable version for each of its writes. All times are Unix
//! milliseconds.

use tavern_kit_macros::{choice, record};

use super::*;

#[choice]
pub enum PromptAssetVersionKind {
    Preset,
    Worldbook,
    RegexProfile,
}

/// Short previews of the changed values, or the values themselves.
#[choice]
pub enum PromptAssetVersionCompareMode {
    Summary,
    Full,
}

#[record]
pub struct PromptAssetVersionRecord {
    pub id: String,
    /// The preset, worldbook or regex profile.
    pub asset_id: String,
    pub kind: PromptAssetVersionKind,
    /// The asset's `version` at that write, from 1.
    pub version_no: i64,
    pub parent_version_id: Nullable<String>,
    pub content_hash: String,
    /// The asset's content: an object, or a list of rules for a regex profile.
    pub snapshot: Json,
    /// The operation log entry of the write.
    pub created_by_operation_id: Nullable<String>,
    pub created_at: i64,
}

#[record]
pub struct VcDiffChange {
    /// Like temperature, prompts[2].name or $`[0]`.findRegex; $ is the root.
    pub path: String,
    /// "added", "removed" or "changed".
    pub change_type: String,
    /// Absent for an added value.
    pub before_hash: Option<String>,
    /// Absent for a removed value.
    pub after_hash: Option<String>,
    /// Summary mode: a number, bool or null as it is, anything else as text of at most 120 characters.
    pub before_preview: Option<Json>,
    pub after_preview: Option<Json>,
    /// Full mode; null is a value here, unlike absent.
    pub before_value: Option<Json>,
    pub after_value: Option<Json>,
    /// The path looks sensitive (content, prompt, token, secret...), so only hashes are given, in either
    /// mode.
    pub redacted: Option<bool>,
}

#[record]
pub struct VcDiff {
    pub mode: PromptAssetVersionCompareMode,
    pub changes: Vec<VcDiffChange>,
    /// Counted before truncation, so it may exceed the length of changes.
    pub total_changes: i64,
    /// The diff outgrew maxBytes: values and previews were dropped, then changes from the end.
    pub truncated: bool,
    /// 16000.
    pub max_bytes: Option<i64>,
}

#[record]
pub struct PromptAssetVersionCompareInput {
    /// The "before" side.
    pub left_version_id: String,
    /// The "after" side.
    pub right_version_id: String,
    /// The server assumes "summary".
    pub mode: Option<PromptAssetVersionCompareMode>,
}

#[record]
pub struct PromptAssetVersionCompareResult {
    pub asset_id: String,
    pub kind: PromptAssetVersionKind,
    pub left_version_id: String,
    pub right_version_id: String,
    pub diff: VcDiff,
}

/// Guards an update or a rollback against a concurrent write. The server wants one of the two (else 400
/// validation_error), and looks only at expectedVersion when both are given.
#[record(base)]
pub struct PromptAssetWriteGuard {
    /// The asset's current `version`.
    pub expected_version: Option<i64>,
    /// The older way: the asset's current `updatedAt`.
    pub expected_updated_at: Option<i64>,
}

#[record]
pub struct PromptAssetRollbackResult {
    /// The asset's id.
    pub id: String,
    pub name: String,
    pub source: String,
    /// The asset's new version number: a rollback adds a version and removes none.
    pub version: i64,
    /// The id of that new version.
    pub version_id: String,
    pub content_hash: String,
    /// The old version that was copied.
    pub rolled_back_from_version_id: String,
    pub created_at: i64,
    pub updated_at: i64,
}
