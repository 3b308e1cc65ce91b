//! Watches and steers the jobs that `backup` creates. The types of a job are in backup-shared.api. Progress
//! is learnt by polling getDetail. The FINAL states are succeeded, dead_letter and cancelled; keep polling on
//! pending, leased, running and retry_waiting. A job stays pending for ever unless the server runs a backup
//! worker (ENABLE_BACKUP_WORKER). After succeeded, an export's file comes from downloadFile, and a restore's
//! outcome is in `result`. After dead_letter, `lastError` says why.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("backupJobs")]
impl BackupJobsResource {
    #[get("/backup-jobs", bare)]
    pub fn list(#[query] options: BackupJobsListOptions) -> BackupJobsListResult;

    /// 404 not_found.
    #[get("/backup-jobs/{job_id}")]
    pub fn get_detail(job_id: &str) -> BackupJobRecord;

    /// No body is sent.
    ///
    /// Only a pending or retry_waiting job, which becomes cancelled; otherwise 409 invalid_state. 404
    /// not_found.
    #[post("/backup-jobs/{job_id}/cancel")]
    pub fn cancel(job_id: &str) -> BackupJobMutationResult;

    /// No body is sent.
    ///
    /// Only a dead_letter or cancelled job, which becomes retry_waiting; otherwise 409 invalid_state. 404
    /// not_found.
    #[post("/backup-jobs/{job_id}/retry")]
    pub fn retry(job_id: &str) -> BackupJobMutationResult;

    /// The body is the .thbackup file itself (application/json; charset=utf-8, Content-Disposition:
    /// attachment), with no `data` envelope.
    ///
    /// Only for an export_core_assets job that has succeeded, and only until its outputExpiresAt.
    ///
    /// 404 not_found. 409 backup_artifact_unavailable when the job has no file to give. 410 artifact_expired.
    ///
    /// @tavern/sdk hands back the response for an error status too, without throwing: its callers check `ok`.
    #[get("/backup-jobs/{job_id}/file")]
    pub fn download_file(job_id: &str) -> Download;
}

#[choice]
pub enum BackupJobsSortBy {
    AvailableAt,
    CreatedAt,
    UpdatedAt,
}

#[record]
pub struct BackupJobsListOptions {
    pub job_kind: Option<BackupJobKind>,
    pub status: Option<BackupJobStatus>,
    /// At most 100.
    #[default(50)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("created_at")]
    pub sort_by: Option<BackupJobsSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

#[record]
pub struct BackupJobsListResult {
    #[wire("data")]
    #[items]
    pub jobs: Vec<BackupJobRecord>,
    pub meta: BackupJobsListMeta,
}

#[record]
pub struct BackupJobMutationResult {
    pub job_id: String,
    pub status: BackupJobStatus,
}
