//! Watches and steers the jobs that imports.chatJob and exports.chatJob create. All times are Unix
//! milliseconds. Progress is learnt by polling getDetail. The FINAL states are succeeded, dead_letter and
//! cancelled; keep polling on pending, leased, running and retry_waiting. A job stays pending for ever unless
//! the server runs a chat transfer worker. After succeeded, an export's file comes from downloadFile, and an
//! import's new session is `resultSessionId`. After dead_letter, `lastError` says why.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("chatTransferJobs")]
impl ChatTransferJobsResource {
    #[get("/chat-transfer-jobs", bare)]
    pub fn list(#[query] options: ChatTransferJobsListOptions) -> ChatTransferJobsListResult;

    /// `jobId`: it contains colons, which the path encodes.
    ///
    /// 404 not_found.
    #[get("/chat-transfer-jobs/{job_id}")]
    pub fn get_detail(job_id: &str) -> ChatTransferJobRecord;

    /// No body is sent.
    ///
    /// Only a pending or retry_waiting job, which becomes cancelled; otherwise 409 invalid_state. 404
    /// not_found.
    #[post("/chat-transfer-jobs/{job_id}/cancel")]
    pub fn cancel(job_id: &str) -> ChatTransferJobMutationResult;

    /// No body is sent.
    ///
    /// Only a dead_letter or cancelled job, which becomes retry_waiting; otherwise 409 invalid_state. 404
    /// not_found.
    #[post("/chat-transfer-jobs/{job_id}/retry")]
    pub fn retry(job_id: &str) -> ChatTransferJobMutationResult;

    /// The body is the exported file itself, with no `data` envelope: application/json for thchat,
    /// application/x-ndjson for st_jsonl, named in Content-Disposition.
    ///
    /// Only for an export_chat job that has succeeded, and only until its outputExpiresAt.
    ///
    /// 404 not_found, or artifact_not_found when the file is gone. 409 invalid_state before success, or
    /// artifact_unavailable when the job has no file. 410 artifact_expired.
    ///
    /// @tavern/sdk hands back the response for an error status too, without throwing: its callers check `ok`.
    #[get("/chat-transfer-jobs/{job_id}/file")]
    pub fn download_file(job_id: &str) -> Download;
}

#[choice]
pub enum ChatTransferJobKind {
    ImportChat,
    ExportChat,
}

/// Pending: queued. leased: taken by a worker. retry_waiting: will be tried again. dead_letter: failed for
/// the last time.
#[choice]
pub enum ChatTransferJobStatus {
    Pending,
    Leased,
    Running,
    RetryWaiting,
    Succeeded,
    DeadLetter,
    Cancelled,
}

/// An import passes queued, parsing, normalizing, publishing, completed. An export passes queued,
/// snapshotting, rendering, writing_artifact, completed. finalizing may also be seen.
#[choice]
pub enum ChatTransferJobPhase {
    Queued,
    Parsing,
    Normalizing,
    Publishing,
    Snapshotting,
    Rendering,
    WritingArtifact,
    Finalizing,
    Completed,
}

/// SillyTavern's format is sillytavern_jsonl in an import and st_jsonl in an export.
#[choice]
pub enum ChatTransferFormat {
    Thchat,
    SillytavernJsonl,
    StJsonl,
}

#[record]
pub struct ChatTransferJobRecord {
    pub id: String,
    pub job_kind: ChatTransferJobKind,
    /// Null while an import's format is unknown.
    pub format: Nullable<ChatTransferFormat>,
    pub status: ChatTransferJobStatus,
    pub phase: ChatTransferJobPhase,
    /// The session an export reads.
    pub requested_session_id: Nullable<String>,
    /// The session an import made.
    pub result_session_id: Nullable<String>,
    /// camelCase on the wire already; an export has {sessionId, format, includeVariables, includeMemories}.
    pub request: Json,
    /// Null until there is one; an export has {fileName, contentType, byteLength}.
    pub result: Json,
    /// This and the next two are places in the server's own store, not URLs.
    pub input_artifact_path: Nullable<String>,
    pub normalized_artifact_path: Nullable<String>,
    pub output_artifact_path: Nullable<String>,
    /// The file cannot be downloaded after this (CHAT_EXPORT_ARTIFACT_TTL_MS).
    pub output_expires_at: Nullable<i64>,
    pub progress_current: i64,
    pub progress_total: Nullable<i64>,
    pub progress_message: Nullable<String>,
    pub attempt_count: i64,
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
pub struct ChatTransferJobsListOptions {
    pub job_kind: Option<ChatTransferJobKind>,
    pub status: Option<ChatTransferJobStatus>,
    pub format: Option<ChatTransferFormat>,
    pub requested_session_id: Option<String>,
    pub result_session_id: Option<String>,
    /// Bounds on createdAt.
    pub created_from: Option<i64>,
    pub created_to: Option<i64>,
    /// Bounds on availableAt.
    pub available_from: Option<i64>,
    pub available_to: Option<i64>,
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
pub struct ChatTransferJobsListMeta {
    pub total: i64,
    pub limit: i64,
    pub offset: i64,
    pub has_more: bool,
    pub sort_by: String,
    pub sort_order: SortOrder,
}

#[record]
pub struct ChatTransferJobsListResult {
    #[wire("data")]
    #[items]
    pub jobs: Vec<ChatTransferJobRecord>,
    pub meta: ChatTransferJobsListMeta,
}

#[record]
pub struct ChatTransferJobMutationResult {
    pub job_id: String,
    pub status: ChatTransferJobStatus,
}
