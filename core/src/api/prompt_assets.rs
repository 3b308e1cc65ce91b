//! What presets, worldbooks and regex profiles share: each keeps a version of every write.

use tavern_kit_macros::{choice, record};

use super::*;

/// The three kinds of prompt asset that keep versions.
#[choice]
pub enum PromptAssetVersionKind {
    Preset,
    Worldbook,
    RegexProfile,
}

/// Whether a comparison shows short previews of the changed values, or the values themselves.
#[choice]
pub enum PromptAssetVersionCompareMode {
    Summary,
    Full,
}

/// A preset, worldbook or regex profile as it was after one write.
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

/// One value that differs between two versions.
#[record]
pub struct VcDiffChange {
    /// Such as `temperature`, `prompts[2].name` or `$[0].findRegex`, where `$` is the root.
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

/// The differences between two versions.
#[record]
pub struct VcDiff {
    pub mode: PromptAssetVersionCompareMode,
    pub changes: Vec<VcDiffChange>,
    /// Counted before truncation, so it may exceed the length of changes.
    pub total_changes: i64,
    /// The diff outgrew `maxBytes`: values and previews were dropped, then changes from the end.
    pub truncated: bool,
    /// The most that a diff may take: 16,000 bytes.
    pub max_bytes: Option<i64>,
}

/// The two versions to compare.
#[record]
pub struct PromptAssetVersionCompareInput {
    /// The "before" side.
    pub left_version_id: String,
    /// The "after" side.
    pub right_version_id: String,
    /// The server assumes "summary".
    pub mode: Option<PromptAssetVersionCompareMode>,
}

/// How two versions of an asset differ.
#[record]
pub struct PromptAssetVersionCompareResult {
    pub asset_id: String,
    pub kind: PromptAssetVersionKind,
    pub left_version_id: String,
    pub right_version_id: String,
    pub diff: VcDiff,
}

/// An asset after a rollback.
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

/// A preset, worldbook or regex profile, without its content.
#[record(base)]
pub struct PromptAssetSummary {
    pub id: String,
    pub name: String,
    /// Where it came from, such as "sillytavern".
    pub source: String,
    /// Counts writes, from 1; pass it back as `expectedVersion`.
    pub version: i64,
    pub created_at: i64,
    pub updated_at: i64,
}
