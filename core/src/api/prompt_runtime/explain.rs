//! Explaining and comparing committed floors, from what was stored at their commit.

use tavern_kit_macros::{choice, record};

use super::*;

/// The committed floor that is explained.
#[record]
pub struct PromptRuntimeHistoricalExplainFloor {
    pub id: String,
    pub session_id: String,
    pub floor_no: i64,
    pub branch_id: String,
    pub parent_floor_id: Nullable<String>,
    #[literal("committed")]
    pub state: String,
    pub prompt_snapshot_created_at: i64,
    pub committed_at: i64,
}

/// The tokens that a committed turn took.
#[record]
pub struct PromptRuntimeHistoricalExplainUsage {
    pub prompt_tokens: i64,
    pub completion_tokens: i64,
    pub total_tokens: i64,
}

/// What the verifier said of a committed reply.
#[record]
pub struct PromptRuntimeHistoricalExplainVerifier {
    pub status: String,
    pub suggestion: Nullable<String>,
    pub issues: Vec<FloorRunVerifierIssue>,
}

/// The reply that an explained prompt led to.
#[record]
pub struct PromptRuntimeHistoricalExplainCommittedResult {
    pub output_page_id: String,
    pub assistant_message_id: String,
    pub generated_text: String,
    pub summaries: Vec<String>,
    pub usage: PromptRuntimeHistoricalExplainUsage,
    pub verifier: Option<Nullable<PromptRuntimeHistoricalExplainVerifier>>,
    pub committed_at: i64,
}

/// How a committed floor's prompt was made.
#[record]
pub struct PromptRuntimeHistoricalExplain {
    pub floor: PromptRuntimeHistoricalExplainFloor,
    pub scope: PromptRuntimeScopeRef,
    /// False for a floor committed before these facts were kept; the nullable fields are then null.
    pub snapshot_available: bool,
    pub assets: Nullable<PromptRuntimeAssetsView>,
    pub prompt_snapshot: PromptSnapshotPreview,
    pub resolved_policy: Nullable<PromptRuntimeResolvedPolicy>,
    pub memory: Nullable<PromptRuntimeMemoryTrace>,
    pub governance: Nullable<PromptRuntimeGovernanceView>,
    pub source_map: Option<PromptRuntimeSourceMap>,
    pub trim_reasons: Nullable<Vec<PromptTrimReason>>,
    pub excluded_sources: Nullable<Vec<PromptSourceExclusionReason>>,
    pub section_stats: Nullable<Vec<PromptRuntimeSectionStat>>,
    pub diagnostics: Option<Vec<PromptRuntimeDiagnostic>>,
    pub limitations: Option<Vec<String>>,
    pub result: PromptRuntimeHistoricalExplainCommittedResult,
}

/// How a value differs between two floors.
#[choice]
pub enum PromptRuntimeDiffEntryChangeType {
    Added,
    Removed,
    Changed,
}

/// One value that differs between two floors.
#[record]
pub struct PromptRuntimeDiffEntry {
    /// In the server's spelling, such as `policy.resolved_policy.delivery.no_assistant`.
    pub path: String,
    pub change_type: PromptRuntimeDiffEntryChangeType,
    /// As sent: its keys stay snake_case.
    pub left: Option<Json>,
    pub right: Option<Json>,
}

/// One of the two floors that are compared.
#[record]
pub struct PromptRuntimeExplainDiffSide {
    pub floor_id: String,
    pub snapshot_available: bool,
}

/// What differed in the making of two floors' prompts.
#[record]
pub struct PromptRuntimeExplainDiff {
    pub left: PromptRuntimeExplainDiffSide,
    pub right: PromptRuntimeExplainDiffSide,
    pub scope_changes: Vec<PromptRuntimeDiffEntry>,
    pub policy_changes: Vec<PromptRuntimeDiffEntry>,
    pub asset_changes: Vec<PromptRuntimeDiffEntry>,
    pub diagnostics_changes: Vec<PromptRuntimeDiffEntry>,
    pub trim_changes: Vec<PromptRuntimeDiffEntry>,
    pub exclusion_changes: Vec<PromptRuntimeDiffEntry>,
    pub governance_changes: Vec<PromptRuntimeDiffEntry>,
    /// Says so when a side has no snapshot.
    pub limitations: Vec<String>,
}

/// What `promptRuntime.compare` takes.
#[record(on_write = nest_floor_ids)]
pub struct PromptRuntimeCompareInput {
    pub left_floor_id: String,
    pub right_floor_id: String,
}

fn nest_floor_ids(body: &mut Fields<'_>) -> Result<(), Mismatch> {
    for (side, key) in [("left", "left_floor_id"), ("right", "right_floor_id")] {
        let id = body.get(key).map_or(&b"null"[..], |id| id.0);
        body.set(side, [br#"{"floor_id":"#, id, b"}"].concat());
        body.remove(key);
    }
    Ok(())
}
