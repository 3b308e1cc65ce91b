//! Runs. A run is one attempt to generate a floor, and its progress is finer than the floor's state.

use tavern_kit_macros::{choice, record};

use super::*;

/// The operation that began a run.
#[choice]
pub enum FloorRunType {
    Respond,
    RegeneratePage,
    RetryTurn,
    RetryStep,
    EditAndRegenerate,
}

/// Whether a run is going on, and otherwise how it ended.
#[choice]
pub enum FloorRunStatus {
    Running,
    Completed,
    Failed,
    Cancelled,
}

/// The steps of a run, in order.
#[choice]
pub enum FloorRunPhase {
    InputRecorded,
    SemanticResolved,
    Prechecked,
    PromptAssembled,
    PageGenerating,
    CandidateGenerated,
    VerifierChecked,
    TransactionPrepared,
    TransactionCommitted,
    PostCommitScheduled,
}

/// The steps of a run, coarsened for showing to users.
#[choice]
pub enum FloorRunPublicPhase {
    Preparing,
    Generating,
    Verifying,
    Committing,
    PostProcessing,
}

/// How far a candidate reply has come.
#[choice]
pub enum FloorRunPendingOutputState {
    Draft,
    Streaming,
    Generated,
    Failed,
}

/// The verifier's verdict on a candidate reply.
#[choice]
pub enum FloorRunVerifierStatus {
    Pending,
    Passed,
    Warned,
    Blocked,
    Skipped,
}

/// A reply before it is committed.
#[record]
pub struct FloorRunPendingOutput {
    /// Names this candidate; each attempt has a new one.
    pub temp_id: String,
    pub attempt_no: i64,
    pub state: FloorRunPendingOutputState,
    /// All the text of this attempt so far.
    pub text: String,
    #[empty_is_absent]
    pub error: Nullable<String>,
    pub started_at: i64,
    pub updated_at: i64,
}

/// How much the verifier minds an issue.
#[choice]
pub enum FloorRunVerifierIssueSeverity {
    Warning,
    Error,
}

/// Something that the verifier objects to.
#[record]
pub struct FloorRunVerifierIssue {
    pub description: String,
    pub severity: FloorRunVerifierIssueSeverity,
}

/// What the verifier, a second model that checks the reply, found.
#[record]
pub struct FloorRunVerifierSnapshot {
    pub status: FloorRunVerifierStatus,
    #[empty_is_absent]
    pub suggestion: Nullable<String>,
    pub issues: Vec<FloorRunVerifierIssue>,
}

/// Why a run failed.
#[record]
pub struct FloorRunError {
    pub code: String,
    pub message: String,
}

/// The progress of a run, which is one attempt to generate a floor.
#[record]
pub struct FloorRunSnapshot {
    pub run_id: String,
    pub run_type: FloorRunType,
    pub status: FloorRunStatus,
    pub phase: FloorRunPhase,
    pub public_phase: FloorRunPublicPhase,
    /// Grows as the run advances, so that snapshots can be ordered.
    pub phase_seq: i64,
    /// From 1.
    pub attempt_no: i64,
    pub started_at: i64,
    pub updated_at: i64,
    pub completed_at: Nullable<i64>,
    pub pending_output: Nullable<FloorRunPendingOutput>,
    pub verifier: Nullable<FloorRunVerifierSnapshot>,
    pub error: Nullable<FloorRunError>,
}

/// A floor's state, with its latest run.
#[record]
pub struct FloorRunRecord {
    pub floor_id: String,
    pub state: FloorState,
    /// The latest run; null if the floor never had one.
    pub run: Nullable<FloorRunSnapshot>,
}
