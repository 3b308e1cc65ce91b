//! Writing and restoring backups.

mod contents;
mod jobs;

use tavern_kit_macros::{record, resource};

pub use self::{contents::*, jobs::*};
use super::*;
use crate::Call;

/// Saves an account's characters, presets, worldbooks, regex profiles and sessions to one `.thbackup` file,
/// and restores them as copies. Users, secrets, global variables and global memories stay behind.
///
/// Both directions run as jobs, which `backupJobs` follows.
#[resource("backup")]
impl BackupResource {
    /// Starts writing a backup. With no domains and no ids it holds everything. Once the job has succeeded,
    /// `backupJobs.downloadFile` gives the file.
    ///
    /// Errors: 400 `backup_selection_not_found` for an unknown id; 400 `backup_incomplete_selection` when
    /// `includeLinkedAssets` is false and a chosen session uses an asset that was not chosen. 400
    /// `backup_secrets_unsupported` when `include_secrets` is true. 503 `resource_busy`.
    #[post("/backup/jobs/export")]
    pub fn create_export_job(#[body] options: BackupCreateExportJobInput) -> BackupJobHandle;

    /// Checks a backup and tells what restoring it would do. It writes nothing.
    ///
    /// Errors: 400 `backup_invalid_spec`, `backup_unsupported_version`, `backup_restore_mode_unsupported`,
    /// `backup_invalid_structure` or `backup_invalid_reference`. 413 `backup_payload_too_large` above
    /// `BACKUP_IMPORT_MAX_BYTES`, by default 50,000,000 bytes.
    #[post("/backup/restore/preview")]
    pub fn preview_restore(#[body] options: BackupRestoreInput) -> BackupRestorePreview;

    /// Starts restoring a backup. Everything gets a new id and clashing names are changed. Sessions lose
    /// their user binding, but keep their copy of the user's card.
    ///
    /// It fails as `backup.previewRestore` does.
    #[post("/backup/jobs/restore")]
    pub fn create_restore_job(#[body] options: BackupRestoreInput) -> BackupJobHandle;
}

impl BackupResource {
    /// As [`preview_restore`](Self::preview_restore), from the bytes of the file, which are never parsed into
    /// values and so are in memory once.
    pub fn preview_restore_from_bytes(
        &self,
        file: Vec<u8>,
        mode: Option<BackupRestoreMode>,
    ) -> Call<BackupRestorePreview> {
        self.preview_restore(BackupRestoreInput { mode, ..Default::default() }).with_file("data", file)
    }

    /// As [`create_restore_job`](Self::create_restore_job), from the bytes of the file.
    pub fn create_restore_job_from_bytes(
        &self,
        file: Vec<u8>,
        mode: Option<BackupRestoreMode>,
    ) -> Call<BackupJobHandle> {
        self.create_restore_job(BackupRestoreInput { mode, ..Default::default() }).with_file("data", file)
    }
}

/// A backup to preview or restore.
#[record]
pub struct BackupRestoreInput {
    /// The parsed file, which is sent as it is.
    pub data: BackupFile,
    /// The server assumes "create_copy".
    pub mode: Option<BackupRestoreMode>,
}

/// What `backup.createExportJob` takes.
#[record]
pub struct BackupCreateExportJobInput {
    /// Narrows a whole-account export; not empty.
    pub domains: Option<Vec<BackupDomain>>,
    pub session_ids: Option<Vec<String>>,
    pub character_ids: Option<Vec<String>>,
    pub preset_ids: Option<Vec<String>>,
    pub worldbook_ids: Option<Vec<String>>,
    pub regex_profile_ids: Option<Vec<String>>,
    /// Also exports what the chosen sessions use; the server assumes true.
    pub include_linked_assets: Option<bool>,
    /// Tags on exported floors and asset versions; the server assumes true.
    pub include_vc_tags: Option<bool>,
    /// The server assumes "none".
    pub include_operation_logs: Option<BackupOperationLogIncludeMode>,
    #[literal(false)]
    pub include_secrets: Option<bool>,
}
