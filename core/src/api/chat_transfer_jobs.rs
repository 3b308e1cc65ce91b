//! The jobs behind large imports and exports of chats.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// The jobs that `imports.chatJob` and `exports.chatJob` start. A job stays pending until the server runs a
/// chat transfer worker.
#[resource("chatTransferJobs")]
impl ChatTransferJobsResource {
    /// A page of import and export jobs.
    #[get("/chat-transfer-jobs", bare)]
    pub fn list(#[query] options: ChatTransferJobsListOptions) -> ChatTransferJobsListResult;

    /// A job's state and progress. An import that has succeeded names its session in `resultSessionId`.
    ///
    /// Errors: 404 `not_found`.
    #[get("/chat-transfer-jobs/{job_id}")]
    pub fn get_detail(job_id: &str) -> ChatTransferJobRecord;

    /// Cancels a job that is pending or waiting for a retry.
    ///
    /// Errors: 404 `not_found`. 409 `invalid_state` in any other state.
    #[post("/chat-transfer-jobs/{job_id}/cancel")]
    pub fn cancel(job_id: &str) -> JobMutationResult;

    /// Queues a dead or cancelled job again.
    ///
    /// Errors: 404 `not_found`. 409 `invalid_state` in any other state.
    #[post("/chat-transfer-jobs/{job_id}/retry")]
    pub fn retry(job_id: &str) -> JobMutationResult;

    /// The chat file of an export that has succeeded. It can be had until the job's `outputExpiresAt`.
    ///
    /// Errors: 404 `not_found`, or `artifact_not_found` when the file is gone. 409 `invalid_state` before
    /// success, or `artifact_unavailable` when the job has no file. 410 `artifact_expired`.
    #[get("/chat-transfer-jobs/{job_id}/file")]
    pub fn download_file(job_id: &str) -> Download;
}

/// Whether a job imports a chat or exports one.
#[choice]
pub enum ChatTransferJobKind {
    ImportChat,
    ExportChat,
}

/// What a job is doing. An import parses, normalizes and publishes; an export snapshots, renders and writes
/// its artifact.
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

/// A chat file's format. SillyTavern's is "sillytavern_jsonl" in an import and "st_jsonl" in an export.
#[choice]
pub enum ChatTransferFormat {
    Thchat,
    SillytavernJsonl,
    StJsonl,
}

/// A job that imports or exports a chat.
#[record]
pub struct ChatTransferJobRecord {
    pub id: String,
    pub job_kind: ChatTransferJobKind,
    /// Null while an import's format is unknown.
    pub format: Nullable<ChatTransferFormat>,
    pub status: JobStatus,
    pub phase: ChatTransferJobPhase,
    /// The session an export reads.
    pub requested_session_id: Nullable<String>,
    /// The session an import made.
    pub result_session_id: Nullable<String>,
    /// For an export, `{sessionId, format, includeVariables, includeMemories}`.
    pub request: Json,
    /// Null until there is one. For an export, `{fileName, contentType, byteLength}`.
    pub result: Json,
    /// Like the other two paths, a place in the server's own store, and not a URL.
    pub input_artifact_path: Nullable<String>,
    pub normalized_artifact_path: Nullable<String>,
    pub output_artifact_path: Nullable<String>,
    /// The file cannot be downloaded after this (`CHAT_EXPORT_ARTIFACT_TTL_MS`).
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

/// Which import and export jobs to list.
#[record]
pub struct ChatTransferJobsListOptions {
    pub job_kind: Option<ChatTransferJobKind>,
    pub status: Option<JobStatus>,
    pub format: Option<ChatTransferFormat>,
    pub requested_session_id: Option<String>,
    pub result_session_id: Option<String>,
    /// Bounds on `createdAt`.
    pub created_from: Option<i64>,
    pub created_to: Option<i64>,
    /// Bounds on `availableAt`.
    pub available_from: Option<i64>,
    pub available_to: Option<i64>,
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

/// A page of import and export jobs.
#[record]
pub struct ChatTransferJobsListResult {
    #[wire("data")]
    #[items]
    pub jobs: Vec<ChatTransferJobRecord>,
    pub meta: ListMeta,
}
