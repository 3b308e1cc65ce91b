//! Saves an account's characters, presets, worldbooks, regex profiles and sessions to one .thbackup file
//! (JSON), and restores them as copies. Users, secrets, global variables and global memories are not in the
//! file. The types are in backup-shared.api. To save: createExportJob, poll backupJobs.getDetail until the
//! status is final, then backupJobs.downloadFile. To restore: parse the file, previewRestore,
//! createRestoreJob, then poll backupJobs.getDetail.

use tavern_kit_macros::{record, resource};

use super::*;

#[resource("backup")]
impl BackupResource {
    /// With no domains and no ids, exports everything.
    ///
    /// 400 backup_selection_not_found for an unknown id; 400 backup_incomplete_selection when
    /// includeLinkedAssets is false and a chosen session uses an asset that was not chosen.
    ///
    /// 400 backup_secrets_unsupported when include_secrets is true. 503 resource_busy.
    #[post("/backup/jobs/export")]
    pub fn create_export_job(#[body] options: BackupCreateExportJobInput) -> BackupJobHandle;

    /// Checks the file and tells what a restore would do; writes nothing.
    ///
    /// 400 backup_invalid_spec, backup_unsupported_version, backup_restore_mode_unsupported,
    /// backup_invalid_structure or backup_invalid_reference.
    ///
    /// 413 backup_payload_too_large above BACKUP_IMPORT_MAX_BYTES, by default 50,000,000 bytes.
    #[post("/backup/restore/preview")]
    pub fn preview_restore(#[body] options: BackupRestoreInput) -> BackupRestorePreview;

    /// Everything gets a new id, clashing names are changed, and sessions lose their user binding but keep
    /// their copy of the user's card.
    ///
    /// The errors and the size limit of backup.previewRestore, and 503 resource_busy.
    #[post("/backup/jobs/restore")]
    pub fn create_restore_job(#[body] options: BackupRestoreInput) -> BackupJobHandle;
}

#[record]
pub struct BackupRestoreInput {
    /// The parsed file, sent untouched; the server takes no text or multipart form.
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
