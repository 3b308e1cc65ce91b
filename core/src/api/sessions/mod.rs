//! Sessions.

mod branches;
mod dry_run;
mod events;
mod records;
mod timeline;
mod tools;
mod turns;

use tavern_kit_macros::resource;

pub use self::{branches::*, dry_run::*, events::*, records::*, timeline::*, tools::*, turns::*};
use super::*;

/// Sessions: chats with their bindings, turns and branches.
///
/// A floor is one turn. It holds pages (the user's input, and each version of the reply), and a page holds
/// messages. A branch is a line of floors, and every session has the branch "main".
///
/// Errors of any operation on a session: 403 `project_access_denied` for a member who may not write. 404
/// `not_found`, also for a session that the caller may not see.
#[resource("sessions")]
impl SessionsResource {
    /// Creates a session. If its character has greetings, floor 0 gets a page for each, the first of them
    /// active.
    ///
    /// Errors: 400 `validation_error`, `character_version_mismatch`, `invalid_character_snapshot`,
    /// `invalid_user_snapshot`; 404 `character_not_found`, `user_not_found`; 409 `user_not_active`.
    #[post("/sessions")]
    pub fn create(#[body] options: SessionsCreateInput) -> SessionRecord;

    /// A page of sessions. Temporary conversations are not among them.
    #[get("/sessions")]
    pub fn list(#[query] options: SessionsListQuery) -> Vec<SessionRecord>;

    /// One session, without its floors.
    #[get("/sessions/{session_id}")]
    pub fn get_detail(session_id: &str) -> SessionDetail;

    /// Changes the fields that are given, of which there must be one. A new user binding is also written to
    /// the existing floors; a new character binding is not.
    ///
    /// Errors: those of `sessions.create`. 404 `preset_not_found`, `regex_profile_not_found`,
    /// `worldbook_not_found`, `asset_version_not_found`.
    #[patch("/sessions/{session_id}")]
    pub fn update(session_id: &str, #[body] options: SessionWriteFields) -> SessionRecord;

    /// Deletes a session for good, with all its floors, pages and messages.
    ///
    /// Errors: 409 `active_run_in_progress` while a turn is running.
    #[delete("/sessions/{session_id}", at = "data.deleted")]
    pub fn remove(session_id: &str) -> bool;

    /// Renews the session's copy of the character card from the card's newest version.
    #[post("/sessions/{session_id}/character/sync")]
    pub fn sync_character(session_id: &str, #[body] options: SessionsSyncCharacterInput) -> SessionDetail;

    /// Archives up to 100 sessions, or makes them active again.
    #[patch("/sessions/batch/status")]
    pub fn batch_update_status(
        #[body] options: SessionsBatchUpdateStatusInput,
    ) -> SessionsBatchUpdateStatusResult;

    /// Deletes up to 100 sessions for good. One with a running turn is kept.
    #[post("/sessions/batch/delete")]
    pub fn batch_delete(#[body] options: BatchDeleteInput) -> SessionsBatchDeleteResult;

    /// Sends the user's message, and waits for the whole reply. The turn goes on and commits even if the
    /// caller hangs up, and sending it again makes a second turn.
    ///
    /// Errors: 400 `validation_error`, `invalid_message_scope`. 404 `session_state_namespace_not_registered`.
    /// 409 `generation_conflict` while the branch has another turn running (unless the server queues them),
    /// `session_archived`, `commit_conflict`, `generation_target_stale`, `branch_local_snapshot_missing`, and
    /// those of `sessionState.writeValue`. 499 `generation_cancelled`. 500 `orchestration_failed`,
    /// `turn_commit_failed`, `session_state_stage_failed`. 503 `feature_unavailable`, `commit_busy`,
    /// `generation_queue_timeout`. 504 `generation_timeout`, after 60 seconds by default.
    ///
    /// Further codes: `source_floor_not_found`, `invalid_tool_mode`, `tool_replay_blocked`,
    /// `tool_catalog_conflict`, `profile_not_found`, `profile_disabled`, `instance_slot_disabled_required`.
    #[post("/sessions/{session_id}/respond", generates)]
    pub fn respond(session_id: &str, #[body] options: SessionRespondFields) -> RespondResult;

    /// Sends the user's message, and gives the reply as it is written. Closing the stream cancels the turn,
    /// unless the model has already finished.
    ///
    /// Errors: 404 `not_found` unless the server runs with `ENABLE_SSE_CHAT=true`, which is not its default.
    /// Those of `sessions.respond` arrive within the stream, with status 200.
    #[post("/sessions/{session_id}/respond/stream")]
    pub fn respond_stream(
        session_id: &str,
        #[body] options: SessionRespondFields,
    ) -> RespondStream<RespondResult>;

    /// Answers the last user message of "main" again, in a new floor with the same number. The old floor
    /// leaves the timeline but can be read by its id, and comes back if generation fails.
    ///
    /// Errors: 409 `tool_replay_confirmation_required`, `session_state_replay_confirmation_required` or
    /// `replay_confirmation_required`: the details list `blocking_executions` and
    /// `blocking_session_state_mutations`, whose ids a second call confirms. `tool_replay_blocked` and
    /// `session_state_replay_blocked` cannot be confirmed away. Otherwise those of `sessions.respond`.
    #[post("/sessions/{session_id}/regenerate", generates)]
    pub fn regenerate(session_id: &str, #[body] options: SessionsRegenerateInput) -> SessionRegenerateResult;

    /// The prompt that a message would produce. It calls no model and writes nothing.
    ///
    /// Errors: 404 `not_found` unless the server runs with `ENABLE_PROMPT_DRY_RUN=true`, which is not its
    /// default.
    #[post("/sessions/{session_id}/respond/dry-run")]
    pub fn respond_dry_run(
        session_id: &str,
        #[body] options: SessionsRespondDryRunInput,
    ) -> RespondDryRunResult;

    /// Of the running turns on all branches, the one that moved last. A run that has been silent for longer
    /// than the generation timeout is closed first and not reported.
    #[get("/sessions/{session_id}/active-run")]
    pub fn get_active_run(session_id: &str) -> SessionActiveRunRecord;

    /// A page of a branch's committed floors, oldest first, with their active pages and visible messages. The
    /// first page holds the oldest 200, so a longer chat has its newest floors on a later one.
    #[get("/sessions/{session_id}/timeline")]
    pub fn timeline(session_id: &str, #[query] options: SessionsTimelineQuery) -> SessionTimeline;

    /// A page of the session's branches. "main" is listed even before it has a floor.
    #[get("/sessions/{session_id}/branches")]
    pub fn list_branches(
        session_id: &str,
        #[query] options: SessionsListBranchesQuery,
    ) -> Vec<SessionBranchSummary>;

    /// Where two branches fork, and which floors each has alone.
    ///
    /// Errors: 404 `branch_not_found` for the target, `base_branch_not_found` for the base.
    #[get("/sessions/{session_id}/branches/diff")]
    pub fn diff_branches(session_id: &str, #[query] options: SessionsDiffBranchesQuery) -> SessionBranchDiff;

    /// Takes a branch back to one of its floors. The later floors are marked as superseded, not deleted.
    ///
    /// Errors: 404 `floor_not_found`; 409 `branch_head_conflict` (the last floor is another by now),
    /// `session_busy`, `invalid_state`, `invalid_reset_target`.
    #[post("/sessions/{session_id}/branches/{branch_id}/reset")]
    pub fn reset_branch(
        session_id: &str,
        branch_id: &str,
        #[body] options: SessionsResetBranchInput,
    ) -> SessionBranchResetResult;

    /// Tells whether this branch can be merged into a target, and changes nothing. When it cannot, the
    /// strategy is "blocked" and `conflicts` has the reasons.
    #[post("/sessions/{session_id}/branches/{branch_id}/merge/preview")]
    pub fn merge_preview(
        session_id: &str,
        branch_id: &str,
        #[body] options: SessionsMergePreviewInput,
    ) -> SessionBranchMergePreview;

    /// Copies the floors that only this branch has to the end of a target, which must not have moved on since
    /// the fork.
    ///
    /// Errors: 409 `branch_head_conflict`, `branch_merge_conflict`.
    #[post("/sessions/{session_id}/branches/{branch_id}/merge")]
    pub fn merge(
        session_id: &str,
        branch_id: &str,
        #[body] options: SessionsMergeInput,
    ) -> SessionBranchMergeResult;

    /// Which tools the session's models may call, and how often.
    #[get("/sessions/{session_id}/tool-permissions")]
    pub fn get_tool_permissions(session_id: &str) -> SessionToolPermissions;

    /// Replaces all the session's tool permissions.
    #[put("/sessions/{session_id}/tool-permissions")]
    pub fn put_tool_permissions(
        session_id: &str,
        #[body] permissions: SessionToolPermissions,
    ) -> SessionToolPermissions;

    /// Changes some tool permissions. The two lists are merged slot by slot, and any other field replaces the
    /// old value.
    #[patch("/sessions/{session_id}/tool-permissions")]
    pub fn patch_tool_permissions(
        session_id: &str,
        #[body] permissions: SessionToolPermissions,
    ) -> SessionToolPermissions;

    /// The tools that this session has, from every source.
    #[get("/sessions/{session_id}/tools/runtime")]
    pub fn get_runtime_tool_catalog(session_id: &str) -> SessionRuntimeToolCatalog;

    /// The project and the workspace that a session belongs to.
    #[get("/sessions/{session_id}/scope", bare)]
    pub fn get_scope(session_id: &str) -> SessionScopeResult;

    /// The workspace's, the project's and the session's settings laid over each other, as a view to read.
    #[get("/sessions/{session_id}/effective-config", bare)]
    pub fn get_effective_config(session_id: &str) -> SessionEffectiveConfigView;

    /// Opens a side conversation with a copy of this session's character, user, assets and model settings. It
    /// adds nothing to the story. `temporaryConversations` has the rest.
    #[post("/sessions/{session_id}/temporary-conversations")]
    pub fn create_temporary_conversation(
        session_id: &str,
        #[body] input: TemporaryConversationCreateInput,
    ) -> TemporaryConversationRecord;
}
