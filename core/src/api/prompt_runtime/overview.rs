//! The overview of what shapes a session's prompts.

use tavern_kit_macros::{choice, record};

use super::*;

/// How much a diagnostic matters.
#[choice]
pub enum PromptRuntimeDiagnosticSeverity {
    Info,
    Warning,
    Error,
}

/// What a diagnostic is about.
#[choice]
pub enum PromptRuntimeDiagnosticSource {
    Policy,
    Branch,
    Macro,
    Budget,
    SourceSelection,
    ProviderConstraint,
}

/// When a diagnostic arose.
#[choice]
pub enum PromptRuntimeDiagnosticPhase {
    Preview,
    DryRun,
    Assemble,
    CommitConsume,
    Explain,
}

/// The branch that a prompt is for, and the one that its history comes from.
#[record]
pub struct PromptRuntimeScopeRef {
    pub session_id: String,
    pub target_branch_id: String,
    /// False for a branch that the turn would create.
    pub branch_exists: bool,
    /// The floor that such a branch would start from.
    pub source_floor_id: Option<Nullable<String>>,
    pub history_source_branch_id: String,
    pub history_source_mode: PromptRuntimeHistorySourceMode,
}

/// Something that the server noticed about a prompt or its policy.
#[record]
pub struct PromptRuntimeDiagnostic {
    pub code: String,
    pub message: String,
    pub severity: PromptRuntimeDiagnosticSeverity,
    pub source: Option<PromptRuntimeDiagnosticSource>,
    pub field_path: Option<String>,
    pub phase: Option<PromptRuntimeDiagnosticPhase>,
}

/// An asset that a session uses, and its version.
#[record]
pub struct PromptRuntimeAssetSummary {
    pub id: String,
    pub name: Nullable<String>,
    pub version_id: Option<Nullable<String>>,
    pub version_no: Option<Nullable<i64>>,
    pub content_hash: Option<Nullable<String>>,
}

/// The assets that a session uses. Each is null where none is bound.
#[record]
pub struct PromptRuntimeAssetsView {
    pub preset: Nullable<PromptRuntimeAssetSummary>,
    pub character_card: Nullable<PromptRuntimeAssetSummary>,
    pub worldbook: Nullable<PromptRuntimeAssetSummary>,
    pub regex_profile: Nullable<PromptRuntimeAssetSummary>,
}

/// How many injections a session or a branch has stored.
#[record]
pub struct PromptRuntimeInjectionScopeSummary {
    #[default(0)]
    pub total: i64,
    /// How many of them are enabled.
    #[default(0)]
    pub enabled: i64,
}

/// How many injections are stored, for the session and for the branch.
#[record]
pub struct PromptRuntimeInjectionSummary {
    #[default({})]
    pub session: PromptRuntimeInjectionScopeSummary,
    #[default({})]
    pub branch: PromptRuntimeInjectionScopeSummary,
}

/// All that shapes the prompt of one branch.
#[record(on_read = null_empty_branch_policy)]
pub struct PromptRuntimeResolvedState {
    pub scope: PromptRuntimeScopeRef,
    pub mode: PromptRuntimeModeView,
    pub policy: PromptRuntimeResolvedPolicy,
    /// The session's layer; absent when it sets nothing.
    #[empty_is_absent]
    pub persistent_policy: Option<PromptRuntimePersistentPolicy>,
    pub persistent_policy_envelope: Option<Nullable<PromptRuntimePersistedPolicyEnvelope>>,
    /// The branch's layer; null when it sets nothing.
    pub branch_persistent_policy: Option<Nullable<PromptRuntimePersistentPolicy>>,
    pub branch_persistent_policy_envelope: Option<Nullable<PromptRuntimePersistedPolicyEnvelope>>,
    #[default({})]
    pub injections: PromptRuntimeInjectionSummary,
    pub assets: PromptRuntimeAssetsView,
    pub source_map: Option<PromptRuntimeSourceMap>,
    pub warnings: Vec<String>,
    pub diagnostics: Option<Vec<PromptRuntimeDiagnostic>>,
    /// Sentences on what this view cannot tell.
    pub limitations: Option<Vec<String>>,
}

fn null_empty_branch_policy(state: &mut Fields<'_>) -> Result<(), Mismatch> {
    state.null_if_empty("branchPersistentPolicy");
    Ok(())
}

/// What `promptRuntime.getSession` takes.
#[record]
pub struct PromptRuntimeGetSessionQuery {
    /// The server's default is "main".
    #[empty_is_absent]
    pub branch_id: Option<String>,
}
