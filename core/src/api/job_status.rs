//! What all background jobs share.

use tavern_kit_macros::{choice, record};

/// What a list of jobs can be sorted by.
#[choice]
pub enum JobsSortBy {
    AvailableAt,
    CreatedAt,
    UpdatedAt,
}

/// A job's state after it was cancelled or queued again.
#[record]
pub struct JobMutationResult {
    pub job_id: String,
    pub status: JobStatus,
}

/// Where a background job stands. It is "pending" in the queue and "leased" once a worker has taken it. It
/// ends as "succeeded", "cancelled" or "dead_letter", which means that its last attempt has failed.
#[choice]
pub enum JobStatus {
    Pending,
    Leased,
    Running,
    RetryWaiting,
    Succeeded,
    DeadLetter,
    Cancelled,
}
