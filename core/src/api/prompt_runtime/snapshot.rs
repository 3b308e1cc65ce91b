//! Which assets, at which versions, made a prompt.

use tavern_kit_macros::{choice, record};

use super::*;

/// The worldbook that is bound to the session, or the one inside the character's card.
#[choice]
pub enum PromptRuntimeWorldbookSourceKind {
    SessionWorldbook,
    CharacterBook,
}

/// Where an entry is put. "an" is the author's note, and "em" the example messages.
#[choice]
pub enum PromptRuntimeWorldbookPosition {
    Before,
    After,
    AnTop,
    AnBottom,
    EmTop,
    EmBottom,
    AtDepth,
    Outlet,
}

/// The book that an activated entry comes from.
#[record]
pub struct PromptSnapshotWorldbookActivationSource {
    pub kind: PromptRuntimeWorldbookSourceKind,
    pub worldbook_id: Nullable<String>,
    pub worldbook_name: String,
    /// Tells books apart when their entries share a uid.
    pub asset_scope_id: String,
}

/// Where an entry was put in the prompt.
#[record]
pub struct PromptSnapshotWorldbookInsertion {
    pub position: PromptRuntimeWorldbookPosition,
    /// For `at_depth`: messages back from the end of the chat.
    pub depth: Option<i64>,
    /// For outlet.
    pub outlet_name: Option<String>,
    pub role: Option<PromptRuntimeMessageRole>,
}

/// A worldbook entry that went into a prompt.
#[record]
pub struct PromptSnapshotWorldbookActivation {
    pub uid: i64,
    /// Identifies the entry across all books of the prompt.
    pub activation_key: String,
    pub source: PromptSnapshotWorldbookActivationSource,
    pub insertion: PromptSnapshotWorldbookInsertion,
}

/// Which assets, at which versions, made a prompt.
#[record]
pub struct PromptSnapshotPreview {
    pub preset_id: Nullable<String>,
    pub preset_updated_at: Nullable<i64>,
    pub preset_version: Nullable<i64>,
    pub preset_version_id: Option<Nullable<String>>,
    pub preset_content_hash: Option<Nullable<String>>,
    pub worldbook_id: Nullable<String>,
    pub worldbook_updated_at: Nullable<i64>,
    pub worldbook_version: Nullable<i64>,
    pub worldbook_version_id: Option<Nullable<String>>,
    pub worldbook_content_hash: Option<Nullable<String>>,
    pub regex_profile_id: Nullable<String>,
    pub regex_profile_updated_at: Nullable<i64>,
    pub regex_profile_version: Nullable<i64>,
    pub regex_profile_version_id: Option<Nullable<String>>,
    pub regex_profile_content_hash: Option<Nullable<String>>,
    pub character_id: Option<Nullable<String>>,
    pub character_version_id: Option<Nullable<String>>,
    pub character_imported_format: Option<Nullable<String>>,
    pub character_content_hash: Option<Nullable<String>>,
    pub worldbook_activated_entry_uids: Vec<i64>,
    pub worldbook_activated_entries: Option<Vec<PromptSnapshotWorldbookActivation>>,
    /// Rules for the user's input.
    pub regex_pre_rule_names: Vec<String>,
    /// Rules for the model's output.
    pub regex_post_rule_names: Vec<String>,
    pub prompt_mode: PromptSnapshotMode,
    /// Hash over the set of assets used.
    pub asset_manifest_digest: Option<Nullable<String>>,
    /// Hash of the assembled messages.
    pub prompt_digest: String,
    pub token_estimate: i64,
}
