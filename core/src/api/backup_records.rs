//! Types shared by backup and backupJobs. This file has no operations. All times are Unix milliseconds.

use tavern_kit_macros::{alias, choice, record, union};

use super::*;

#[choice]
pub enum BackupDomain {
    Characters,
    Presets,
    Worldbooks,
    RegexProfiles,
    Sessions,
}

/// Everything is restored under new ids; nothing is overwritten.
#[choice]
pub enum BackupRestoreMode {
    CreateCopy,
}

#[choice]
pub enum BackupJobKind {
    ExportCoreAssets,
    RestoreCoreAssets,
}

/// The parsed JSON of a .thbackup file. It keeps the file's snake_case keys in JavaScript too. At the top:
/// spec ("tavern_headless_backup"), spec_version ("1.1.0" is written; "1.0.0" is still restored), backup_kind
/// ("account_core_assets"), created_at, source {account_id, app_version?}, included_domains, options
/// {include_secrets}, resources {characters, presets, worldbooks, regex_profiles}, sessions, vc {tags,
/// operation_logs} (not in 1.0.0) and extensions.
#[alias]
pub type BackupFile = JsonObject;

/// Final: succeeded, dead_letter (failed for the last time) and cancelled. The last two can be queued again
/// by backupJobs.retry. Not final: pending (queued), leased (taken by a worker), running, retry_waiting (will
/// be tried again).
#[choice]
pub enum BackupJobStatus {
    Pending,
    Leased,
    Running,
    RetryWaiting,
    Succeeded,
    DeadLetter,
    Cancelled,
}

/// An export passes queued, collecting, serializing, writing_artifact, finalizing, completed. A restore
/// passes queued, validating, normalizing, remapping, publishing, rebuilding_runtime_state, finalizing,
/// completed.
#[choice]
pub enum BackupJobPhase {
    Queued,
    Collecting,
    Serializing,
    WritingArtifact,
    Validating,
    Normalizing,
    Remapping,
    Publishing,
    RebuildingRuntimeState,
    Finalizing,
    Completed,
}

/// No operation logs; those that the exported asset versions and tags refer to; or all that concern anything
/// exported.
#[choice]
pub enum BackupOperationLogIncludeMode {
    None,
    Referenced,
    SelectedScope,
}

/// How many of each thing; a count that an older server leaves out is read as 0.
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

#[record(extends = BackupCountSummary)]
pub struct BackupRestoreCreatedSummary {
    /// Memory bookkeeping that is rebuilt, not read from the file.
    pub runtime_scope_states: i64,
}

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

#[choice]
pub enum BackupRenamedResourceType {
    Character,
    Preset,
    Worldbook,
    RegexProfile,
    Session,
    VcTag,
}

/// Renamed because the account already has that name.
#[record]
pub struct BackupRenamedResource {
    pub r#type: BackupRenamedResourceType,
    pub old_name: String,
    pub new_name: String,
}

#[record]
pub struct BackupWarning {
    /// Such as "restore_drops_user_binding".
    pub code: String,
    pub message: String,
    pub session_id: Option<String>,
}

/// Who wrote the file.
#[record]
pub struct BackupFileSource {
    pub account_id: String,
    pub app_version: Option<String>,
}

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

/// What the export was asked for, with the server's defaults filled in.
#[record]
pub struct BackupExportJobRequest {
    pub domains: Nullable<Vec<BackupDomain>>,
    pub session_ids: Vec<String>,
    pub character_ids: Vec<String>,
    pub preset_ids: Vec<String>,
    pub worldbook_ids: Vec<String>,
    pub regex_profile_ids: Vec<String>,
    pub include_linked_assets: bool,
    /// Read as true when an older server leaves it out.
    #[default(true)]
    pub include_vc_tags: bool,
    /// Read as "none" when an older server leaves it out.
    #[default("none")]
    pub include_operation_logs: BackupOperationLogIncludeMode,
    pub include_secrets: bool,
}

/// The head of the file being restored, not its content.
#[record]
pub struct BackupRestoreJobRequest {
    pub mode: BackupRestoreMode,
    pub backup_kind: Nullable<String>,
    pub included_domains: Nullable<Vec<BackupDomain>>,
    /// When the file was written.
    pub created_at: Nullable<i64>,
    pub source: Nullable<BackupFileSource>,
}

#[record]
pub struct BackupExportJobResult {
    /// Core-assets-YYYYMMDD-HHmmss.thbackup, or core-assets-selection-... for part of an account.
    pub file_name: String,
    pub content_type: String,
    pub byte_length: i64,
    pub included_domains: Vec<BackupDomain>,
    pub counts: BackupCountSummary,
}

#[record]
pub struct BackupRestoreJobResult {
    pub mode: BackupRestoreMode,
    pub created: BackupRestoreCreatedSummary,
    pub renamed_resources: Vec<BackupRenamedResource>,
    pub dropped_bindings: BackupDroppedBindingSummary,
    pub warnings: Vec<BackupWarning>,
}

/// Told apart by their keys: only a restore has `mode`.
#[union]
pub enum BackupJobRequest {
    Export(BackupExportJobRequest),
    Restore(BackupRestoreJobRequest),
}

/// Told apart by their keys: only an export has `file_name`.
#[union]
pub enum BackupJobResult {
    Export(BackupExportJobResult),
    Restore(BackupRestoreJobResult),
}

#[record]
pub struct BackupJobHandle {
    /// Follow it with backupJobs; it contains colons, which a path must encode.
    pub job_id: String,
    pub job_kind: BackupJobKind,
    pub status: BackupJobStatus,
    pub phase: BackupJobPhase,
}

#[record]
pub struct BackupJobRecord {
    pub id: String,
    pub job_kind: BackupJobKind,
    pub status: BackupJobStatus,
    pub phase: BackupJobPhase,
    pub request: Nullable<BackupJobRequest>,
    /// Null until there is one.
    pub result: Nullable<BackupJobResult>,
    /// A place in the server's own store, not a URL: use backupJobs.downloadFile.
    pub output_artifact_path: Nullable<String>,
    /// The file cannot be downloaded after this.
    pub output_expires_at: Nullable<i64>,
    pub progress_current: i64,
    pub progress_total: Nullable<i64>,
    pub progress_message: Nullable<String>,
    pub attempt_count: i64,
    /// 5 for an export, 3 for a restore.
    pub max_attempts: i64,
    /// No worker takes the job before this.
    pub available_at: i64,
    /// The worker that holds the job.
    pub lease_owner: Nullable<String>,
    pub lease_until: Nullable<i64>,
    pub last_error: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub finished_at: Nullable<i64>,
}

#[record]
pub struct BackupJobsListMeta {
    pub total: i64,
    pub limit: i64,
    pub offset: i64,
    pub has_more: bool,
    pub sort_by: String,
    pub sort_order: SortOrder,
}
