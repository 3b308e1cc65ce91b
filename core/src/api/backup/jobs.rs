//! The jobs behind backups.

use tavern_kit_macros::{choice, record, resource, union};

use super::*;

/// The jobs that export and restore backups. A job stays pending until the server runs a backup worker
/// (`ENABLE_BACKUP_WORKER`).
#[resource("backupJobs")]
impl BackupJobsResource {
    /// A page of backup jobs.
    #[get("/backup-jobs", bare)]
    pub fn list(#[query] options: BackupJobsListOptions) -> BackupJobsListResult;

    /// A job's state and progress, and in the end its result or its `lastError`.
    ///
    /// Errors: 404 `not_found`.
    #[get("/backup-jobs/{job_id}")]
    pub fn get_detail(job_id: &str) -> BackupJobRecord;

    /// Cancels a job that is pending or waiting for a retry.
    ///
    /// Errors: 404 `not_found`. 409 `invalid_state` in any other state.
    #[post("/backup-jobs/{job_id}/cancel")]
    pub fn cancel(job_id: &str) -> JobMutationResult;

    /// Queues a dead or cancelled job again.
    ///
    /// Errors: 404 `not_found`. 409 `invalid_state` in any other state.
    #[post("/backup-jobs/{job_id}/retry")]
    pub fn retry(job_id: &str) -> JobMutationResult;

    /// The `.thbackup` file of an export that has succeeded. It can be had until the job's `outputExpiresAt`.
    ///
    /// Errors: 404 `not_found`. 409 `backup_artifact_unavailable` when the job has no file to give. 410
    /// `artifact_expired`.
    #[get("/backup-jobs/{job_id}/file")]
    pub fn download_file(job_id: &str) -> Download;
}

/// Which backup jobs to list.
#[record]
pub struct BackupJobsListOptions {
    pub job_kind: Option<BackupJobKind>,
    pub status: Option<JobStatus>,
    /// At most 100.
    #[default(50)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("created_at")]
    pub sort_by: Option<JobsSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// A page of backup jobs.
#[record]
pub struct BackupJobsListResult {
    #[wire("data")]
    #[items]
    pub jobs: Vec<BackupJobRecord>,
    pub meta: ListMeta,
}

/// Whether a job writes a backup or restores one.
#[choice]
pub enum BackupJobKind {
    ExportCoreAssets,
    RestoreCoreAssets,
}

/// What a job is doing. An export collects, serializes and writes its artifact; a restore validates,
/// normalizes, remaps, publishes and rebuilds.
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
    #[default(true)]
    pub include_vc_tags: bool,
    #[default("none")]
    pub include_operation_logs: BackupOperationLogIncludeMode,
    pub include_secrets: bool,
}

/// What a restore was asked for: the head of the file, without its content.
#[record]
pub struct BackupRestoreJobRequest {
    pub mode: BackupRestoreMode,
    pub backup_kind: Nullable<String>,
    pub included_domains: Nullable<Vec<BackupDomain>>,
    /// When the file was written.
    pub created_at: Nullable<i64>,
    pub source: Nullable<BackupFileSource>,
}

/// The file that an export wrote.
#[record]
pub struct BackupExportJobResult {
    /// Such as `core-assets-20300101-120000.thbackup`.
    pub file_name: String,
    pub content_type: String,
    pub byte_length: i64,
    pub included_domains: Vec<BackupDomain>,
    pub counts: BackupCountSummary,
}

/// What a restore did.
#[record]
pub struct BackupRestoreJobResult {
    pub mode: BackupRestoreMode,
    pub created: BackupRestoreCreatedSummary,
    pub renamed_resources: Vec<BackupRenamedResource>,
    pub dropped_bindings: BackupDroppedBindingSummary,
    pub warnings: Vec<BackupWarning>,
}

/// What a job was asked to do. Only a restore has `mode`.
#[union]
pub enum BackupJobRequest {
    Export(BackupExportJobRequest),
    Restore(BackupRestoreJobRequest),
}

/// What a job did. Only an export has `fileName`.
#[union]
pub enum BackupJobResult {
    Export(BackupExportJobResult),
    Restore(BackupRestoreJobResult),
}

/// A backup job that has just been queued.
#[record]
pub struct BackupJobHandle {
    /// Follow it with `backupJobs`.
    pub job_id: String,
    pub job_kind: BackupJobKind,
    pub status: JobStatus,
    pub phase: BackupJobPhase,
}

/// A job that writes or restores a backup.
#[record]
pub struct BackupJobRecord {
    pub id: String,
    pub job_kind: BackupJobKind,
    pub status: JobStatus,
    pub phase: BackupJobPhase,
    pub request: Nullable<BackupJobRequest>,
    /// Null until there is one.
    pub result: Nullable<BackupJobResult>,
    /// A place in the server's own store, not a URL: use `backupJobs.downloadFile`.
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
