//! A session itself, and its bindings.

use tavern_kit_macros::{alias, choice, record};

use super::*;

/// An archived session cannot generate.
#[choice]
pub enum SessionStatus {
    Active,
    Archived,
}

/// How the session's copy of the character card follows new versions; pin, the default, keeps the bound one.
#[choice]
pub enum SessionCharacterSyncPolicy {
    Pin,
    Manual,
    Force,
}

/// A character card that is given inline. It must have a `name`, and its keys (`primaryGreeting`,
/// `alternateGreetings`, `systemPrompt` and so on) are sent as they are.
#[alias]
pub type SessionCharacterSnapshotInput = JsonObject;

/// A user card given inline; it must have a string `name`.
#[alias]
pub type SessionUserSnapshotInput = JsonObject;

/// A little about the session's copy of its character's card.
#[record]
pub struct SessionCharacterSnapshotSummary {
    pub has_greeting: bool,
    pub name: String,
}

/// The character that a session talks to.
#[record]
pub struct SessionCharacterBinding {
    /// Null when the card was given inline.
    pub character_id: Nullable<String>,
    pub character_version_id: Nullable<String>,
    pub snapshot_summary: Nullable<SessionCharacterSnapshotSummary>,
    pub sync_policy: SessionCharacterSyncPolicy,
}

/// A little about the session's copy of its user's card.
#[record]
pub struct SessionUserSnapshotSummary {
    pub name: String,
}

/// The persona that the person plays in a session.
#[record]
pub struct SessionUserBinding {
    pub snapshot_summary: Nullable<SessionUserSnapshotSummary>,
    /// A user card (the player's persona), not an account.
    pub user_id: Nullable<String>,
}

/// A chat, with its character, user, assets and model settings. The optional fields are absent only from
/// older servers.
#[record]
pub struct SessionRecord {
    pub character_binding: Nullable<SessionCharacterBinding>,
    pub created_at: i64,
    /// True: generation reads the asset versions named below, not the assets' current content.
    pub deep_binding: Option<bool>,
    pub id: String,
    /// Null when there is none.
    pub metadata: Json,
    pub model_name: Nullable<String>,
    /// Null when there are none.
    pub model_params: Json,
    pub model_provider: Nullable<String>,
    pub preset_id: Nullable<String>,
    pub preset_version_id: Option<Nullable<String>>,
    /// A `PromptSnapshotMode`, or null for the default.
    pub prompt_mode: Nullable<String>,
    pub regex_profile_id: Nullable<String>,
    pub regex_profile_version_id: Option<Nullable<String>>,
    /// A `SessionStatus`.
    pub status: String,
    pub title: Nullable<String>,
    /// The project's tool policy preset that this session uses, such as regular-chat or asset-management.
    pub tool_preset_key: Option<Nullable<String>>,
    pub updated_at: i64,
    pub user_binding: Nullable<SessionUserBinding>,
    /// The id of a worldbook.
    pub worldbook_profile_id: Nullable<String>,
    pub worldbook_version_id: Option<Nullable<String>>,
}

/// A session as `sessions.getDetail` gives it.
#[alias]
pub type SessionDetail = SessionRecord;

/// The fields of a session that can be written. In an update, an absent field stays and null unbinds.
#[record(base)]
pub struct SessionWriteFields {
    pub character_id: Option<String>,
    pub character_snapshot: Option<SessionCharacterSnapshotInput>,
    pub character_sync_policy: Option<SessionCharacterSyncPolicy>,
    pub character_version_id: Option<String>,
    /// False clears the three version ids; true fills those not given with the assets' current versions.
    pub deep_binding: Option<bool>,
    pub metadata: Option<Json>,
    pub model_name: Option<String>,
    pub model_params: Option<Json>,
    pub model_provider: Option<String>,
    pub preset_id: Option<TextPatch>,
    pub preset_version_id: Option<TextPatch>,
    pub prompt_mode: Option<PromptSnapshotMode>,
    pub regex_profile_id: Option<TextPatch>,
    pub regex_profile_version_id: Option<TextPatch>,
    pub status: Option<SessionStatus>,
    /// 1 to 200 characters.
    pub title: Option<String>,
    pub tool_preset_key: Option<TextPatch>,
    pub user_id: Option<String>,
    pub user_snapshot: Option<SessionUserSnapshotInput>,
    pub worldbook_profile_id: Option<TextPatch>,
    pub worldbook_version_id: Option<TextPatch>,
}

/// What `sessions.create` takes.
#[record(extends = SessionWriteFields)]
pub struct SessionsCreateInput {
    /// Without it the server makes a project for the session, in the account's default workspace.
    pub project_id: Option<String>,
}

/// What sessions can be sorted by.
#[choice]
pub enum SessionsSortBy {
    CreatedAt,
    UpdatedAt,
}

/// What `sessions.list` takes.
#[record]
pub struct SessionsListQuery {
    /// A part of the title, 1 to 200 characters.
    pub keyword: Option<String>,
    /// 1 to 100; the server's default is 50.
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    /// The server's default is `created_at`.
    pub sort_by: Option<SessionsSortBy>,
    /// The server's default is desc.
    pub sort_order: Option<SortOrder>,
    pub status: Option<SessionStatus>,
}

/// What `sessions.syncCharacter` takes.
#[record]
pub struct SessionsSyncCharacterInput {
    /// Sync whatever the sync policy says.
    pub force: Option<bool>,
}

/// The totals of a change of status.
#[record]
pub struct SessionsBatchUpdateStatusMeta {
    pub not_found: i64,
    pub status: SessionStatus,
    pub total: i64,
    pub updated: i64,
    /// Only when above 0.
    pub access_denied: Option<i64>,
}

/// The outcome of a change of status, for each session and in total.
#[record]
pub struct SessionsBatchUpdateStatusResult {
    pub meta: SessionsBatchUpdateStatusMeta,
    pub results: Vec<BatchItem>,
}

/// The totals of a deletion of sessions.
#[record]
pub struct SessionsBatchDeleteMeta {
    pub deleted: i64,
    pub not_found: i64,
    pub total: i64,
    /// Sessions that were kept because a turn is running.
    pub conflicts: Option<i64>,
    /// Only when above 0.
    pub access_denied: Option<i64>,
}

/// The outcome of a deletion, for each session and in total.
#[record]
pub struct SessionsBatchDeleteResult {
    pub meta: SessionsBatchDeleteMeta,
    pub results: Vec<BatchItem>,
}

/// What `sessions.batchUpdateStatus` takes.
#[record]
pub struct SessionsBatchUpdateStatusInput {
    /// 1 to 100, none twice.
    pub ids: Vec<String>,
    pub status: SessionStatus,
}

/// Where a session belongs.
#[record]
pub struct SessionScopeResult {
    pub project_id: String,
    pub session_id: String,
    pub workspace_id: String,
}
