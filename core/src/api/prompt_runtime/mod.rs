//! How prompts are assembled.

mod capabilities;
mod explain;
mod governance;
mod injections;
mod inspect;
mod messages;
mod mode;
mod overview;
mod policy;
mod policy_sources;
mod preview;
mod snapshot;
mod trace;

use tavern_kit_macros::resource;

pub use self::{
    capabilities::*, explain::*, governance::*, injections::*, inspect::*, messages::*, mode::*, overview::*,
    policy::*, policy_sources::*, preview::*, snapshot::*, trace::*,
};
use super::*;

/// The rules by which a session's prompt is assembled, and ways to look at the outcome without generating.
#[resource("promptRuntime")]
impl PromptRuntimeResource {
    /// How a session's prompts are assembled, and where that choice comes from.
    #[get("/sessions/{session_id}/prompt-runtime/mode", positional(session_id))]
    pub fn get_mode(session_id: &str) -> PromptRuntimeModeView;

    /// Sets the session's `promptMode`. A branch or a single request cannot have its own.
    #[patch("/sessions/{session_id}/prompt-runtime/mode", positional(session_id, input))]
    pub fn update_mode(
        session_id: &str,
        #[body] input: PromptRuntimeUpdateModeRequest,
    ) -> PromptRuntimeModeView;

    /// The session's own policy, and the one that results from it.
    ///
    /// Errors: 404 `not_found` for an unknown session.
    #[get("/sessions/{session_id}/prompt-runtime/policy")]
    pub fn get_policy(session_id: &str) -> PromptRuntimePolicyView;

    /// Changes sections of the session's policy.
    ///
    /// Errors: 400 `validation_error` unless at least one section is given; 404 `not_found`.
    #[patch("/sessions/{session_id}/prompt-runtime/policy")]
    pub fn patch_policy(
        session_id: &str,
        #[body] options: PromptRuntimePolicyPatch,
    ) -> PromptRuntimePolicyView;

    /// A branch's own policy, and the one that results from laying it over the session's.
    ///
    /// Errors: 404 `branch_not_found` when the branch does not exist yet.
    #[get("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/policy")]
    pub fn get_branch_policy(session_id: &str, branch_id: &str) -> PromptRuntimePolicyView;

    /// Changes sections of a branch's policy.
    ///
    /// Errors: 400 `validation_error` unless at least one section is given; 404 `not_found`,
    /// `branch_not_found`.
    #[patch("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/policy")]
    pub fn patch_branch_policy(
        session_id: &str,
        branch_id: &str,
        #[body] options: PromptRuntimePolicyPatch,
    ) -> PromptRuntimePolicyView;

    /// An overview of all that shapes a branch's prompt: mode, policies, assets and injections.
    ///
    /// Errors: 404 `not_found` for an unknown session.
    #[get("/sessions/{session_id}/prompt-runtime", js_options = "PromptRuntimeGetResolvedStateOptions")]
    pub fn get_session(
        session_id: &str,
        #[query] options: PromptRuntimeGetSessionQuery,
    ) -> PromptRuntimeResolvedState;

    /// The preset, card, worldbook and regex profile that a session uses.
    ///
    /// Errors: 404 `not_found` for an unknown session.
    #[get("/sessions/{session_id}/prompt-runtime/assets")]
    pub fn get_assets(session_id: &str) -> PromptRuntimeAssetsView;

    /// Every injection that is stored for the whole session.
    ///
    /// Errors: 404 `session_not_found`; 404 `not_found` when the server has injections turned off.
    #[get("/sessions/{session_id}/prompt-runtime/injections")]
    pub fn list_session_injections(session_id: &str) -> Vec<PromptRuntimePersistedInjectionRecord>;

    /// Stores text to be put into each of the session's prompts. A session holds at most 128.
    ///
    /// Errors: 400 `invalid_injection_payload`; 403 without write access to the project; 404
    /// `session_not_found`.
    #[post("/sessions/{session_id}/prompt-runtime/injections")]
    pub fn create_session_injection(
        session_id: &str,
        #[body] options: PromptRuntimePersistedInjectionWriteInput,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// Changes the given fields of a session's injection.
    ///
    /// Errors: 400 `invalid_injection_payload`; 404 `session_not_found`, `injection_not_found`.
    #[patch("/sessions/{session_id}/prompt-runtime/injections/{injection_id}")]
    pub fn patch_session_injection(
        session_id: &str,
        injection_id: &str,
        #[body] options: PromptRuntimePersistedInjectionPatchInput,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// Deletes a session's injection, and gives it.
    ///
    /// Errors: 404 `session_not_found`, `injection_not_found`.
    #[delete("/sessions/{session_id}/prompt-runtime/injections/{injection_id}")]
    pub fn delete_session_injection(
        session_id: &str,
        injection_id: &str,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// Every injection that is stored for one branch, which must exist.
    ///
    /// Errors: 404 `session_not_found`, `branch_not_found`.
    #[get("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/injections")]
    pub fn list_branch_injections(
        session_id: &str,
        branch_id: &str,
    ) -> Vec<PromptRuntimePersistedInjectionRecord>;

    /// Stores text to be put into each of a branch's prompts. A branch holds at most 128.
    ///
    /// Errors: 400 `invalid_injection_payload`; 403 without write access to the project; 404
    /// `session_not_found`, `branch_not_found`.
    #[post("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/injections")]
    pub fn create_branch_injection(
        session_id: &str,
        branch_id: &str,
        #[body] options: PromptRuntimePersistedInjectionWriteInput,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// Changes the given fields of a branch's injection.
    ///
    /// Errors: 400 `invalid_injection_payload`; 404 `session_not_found`, `branch_not_found`,
    /// `injection_not_found`.
    #[patch("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/injections/{injection_id}")]
    pub fn patch_branch_injection(
        session_id: &str,
        branch_id: &str,
        injection_id: &str,
        #[body] options: PromptRuntimePersistedInjectionPatchInput,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// Deletes a branch's injection, and gives it.
    ///
    /// Errors: 404 `session_not_found`, `branch_not_found`, `injection_not_found`.
    #[delete("/sessions/{session_id}/prompt-runtime/branches/{branch_id}/injections/{injection_id}")]
    pub fn delete_branch_injection(
        session_id: &str,
        branch_id: &str,
        injection_id: &str,
    ) -> PromptRuntimePersistedInjectionRecord;

    /// Expands the macros of one text. It assembles no prompt, calls no model and stores nothing: variable
    /// writes are only listed.
    ///
    /// Errors: 404 `not_found` when the server has previews turned off.
    #[post("/sessions/{session_id}/prompt-runtime/preview", js_options = "PromptRuntimePreviewOptions")]
    pub fn preview_text(
        session_id: &str,
        #[body] options: PromptRuntimePreviewTextInput,
    ) -> PromptRuntimePreviewResult;

    /// Prepares a turn in full, and shows it. It calls no model, creates no floor and stores nothing.
    ///
    /// Errors: 404 `session_not_found`, `source_floor_not_found`, `not_found` (inspection is turned off); 409
    /// `session_archived`, `invalid_state`, `generation_target_stale`, `branch_local_snapshot_missing`; 503
    /// `feature_unavailable`.
    #[post("/sessions/{session_id}/prompt-runtime/inspect")]
    pub fn inspect(
        session_id: &str,
        #[body] options: PromptRuntimeInspectInput,
    ) -> PromptRuntimeInspectResult;

    /// How a committed floor's prompt was made, from what was stored at the commit.
    ///
    /// Errors: 404 `not_found`, `prompt_runtime_explain_not_found`; 409 `invalid_state` when the floor is not
    /// committed.
    #[get("/floors/{floor_id}/prompt-runtime/explain")]
    pub fn get_floor_explain(floor_id: &str) -> PromptRuntimeHistoricalExplain;

    /// What differed in the making of two committed floors' prompts.
    ///
    /// Errors: 404 `not_found` unless both floors are in the session; 409 `invalid_state` unless both are
    /// committed.
    #[post("/sessions/{session_id}/prompt-runtime/compare")]
    pub fn compare(session_id: &str, #[body] options: PromptRuntimeCompareInput) -> PromptRuntimeExplainDiff;

    /// Which modes, policies and ways of looking this server supports.
    #[get("/prompt-runtime/capabilities")]
    pub fn get_capabilities() -> PromptRuntimeCapabilities;
}
