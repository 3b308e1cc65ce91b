//! What a backup holds, and what a restore makes of it.

use tavern_kit_macros::{alias, choice, record};

use super::*;

/// A kind of thing that a backup can hold.
#[choice]
pub enum BackupDomain {
    Characters,
    Presets,
    Worldbooks,
    RegexProfiles,
    Sessions,
}

/// How a backup is restored: under new ids, so that nothing is overwritten.
#[choice]
pub enum BackupRestoreMode {
    CreateCopy,
}

/// The parsed JSON of a `.thbackup` file, with the file's own keys. The server writes `spec_version` "1.1.0",
/// and also restores "1.0.0".
#[alias]
pub type BackupFile = JsonObject;

/// Which operation logs a backup holds: none, those that its versions and tags refer to, or all that concern
/// anything in it.
#[choice]
pub enum BackupOperationLogIncludeMode {
    None,
    Referenced,
    SelectedScope,
}

/// How many there are of each thing in a backup.
#[record(base)]
pub struct BackupCountSummary {
    #[default(0)]
    pub characters: i64,
    #[default(0)]
    pub character_versions: i64,
    #[default(0)]
    pub presets: i64,
    #[default(0)]
    pub preset_versions: i64,
    #[default(0)]
    pub worldbooks: i64,
    #[default(0)]
    pub worldbook_versions: i64,
    #[default(0)]
    pub worldbook_entries: i64,
    #[default(0)]
    pub regex_profiles: i64,
    #[default(0)]
    pub regex_profile_versions: i64,
    #[default(0)]
    pub sessions: i64,
    #[default(0)]
    pub session_branches: i64,
    #[default(0)]
    pub floors: i64,
    #[default(0)]
    pub pages: i64,
    #[default(0)]
    pub messages: i64,
    #[default(0)]
    pub variables: i64,
    #[default(0)]
    pub branch_local_variable_snapshots: i64,
    #[default(0)]
    pub memory_items: i64,
    #[default(0)]
    pub memory_edges: i64,
    #[default(0)]
    pub vc_tags: i64,
    #[default(0)]
    pub operation_logs: i64,
}

/// How many of each thing a restore created.
#[record(extends = BackupCountSummary)]
pub struct BackupRestoreCreatedSummary {
    /// Memory bookkeeping that is rebuilt, not read from the file.
    pub runtime_scope_states: i64,
}

/// How many resources a restore would create.
#[record]
pub struct BackupTopLevelCreateSummary {
    pub characters: i64,
    pub presets: i64,
    pub worldbooks: i64,
    pub regex_profiles: i64,
    pub sessions: i64,
}

/// How many sessions lose a binding because its target is not in the file.
#[record]
pub struct BackupDroppedBindingSummary {
    /// Users are never backed up.
    pub users: i64,
    pub presets: i64,
    pub regex_profiles: i64,
}

/// The kinds of thing that a restore may rename.
#[choice]
pub enum BackupRenamedResourceType {
    Character,
    Preset,
    Worldbook,
    RegexProfile,
    Session,
    VcTag,
}

/// Something that a restore renames, because the account already has its name.
#[record]
pub struct BackupRenamedResource {
    pub r#type: BackupRenamedResourceType,
    pub old_name: String,
    pub new_name: String,
}

/// Something that a restore cannot carry over.
#[record]
pub struct BackupWarning {
    /// Such as "restore_drops_user_binding".
    pub code: String,
    pub message: String,
    pub session_id: Option<String>,
}

/// Who wrote a backup.
#[record]
pub struct BackupFileSource {
    pub account_id: String,
    pub app_version: Option<String>,
}

/// What restoring a backup would do.
#[record]
pub struct BackupRestorePreview {
    pub backup_kind: String,
    pub restore_mode: BackupRestoreMode,
    pub included_domains: Vec<BackupDomain>,
    /// What the file holds.
    pub counts: BackupCountSummary,
    pub will_create: BackupTopLevelCreateSummary,
    pub renamed_resources: Vec<BackupRenamedResource>,
    pub dropped_bindings: BackupDroppedBindingSummary,
    pub warnings: Vec<BackupWarning>,
}
