//! Values that follow a session's branches.

use tavern_kit_macros::{alias, choice, record, resource, union};

use super::*;

/// Named JSON values (slots, grouped in namespaces) that follow a session's branches and are saved at each
/// floor. A server with client data turned off answers 404, or 503 `feature_unavailable`.
#[resource("sessionState")]
impl SessionStateResource {
    /// The session's built-in and custom namespaces, with their slots.
    #[get("/sessions/{session_id}/state/namespaces")]
    pub fn list_namespaces(session_id: &str) -> Vec<SessionStateNamespaceDefinition>;

    /// Registers a namespace, so that the client can write to it.
    ///
    /// Errors: 409 `session_state_namespace_reserved` (`game_state` and anything under it),
    /// `session_state_namespace_already_registered`, `session_state_namespace_count_limit_exceeded`.
    #[post("/sessions/{session_id}/state/namespaces")]
    pub fn register_namespace(
        session_id: &str,
        #[body] options: SessionStateRegisterNamespaceInput,
    ) -> SessionStateCustomNamespaceDefinition;

    /// Sets a slot on a branch, at once and outside any turn.
    ///
    /// Errors: 404 `session_state_namespace_not_registered`; 409 `session_state_public_write_forbidden` (a
    /// built-in namespace), `session_state_payload_too_large`. 409 when storage is full:
    /// `session_state_namespace_item_limit_exceeded`, `session_state_namespace_byte_limit_exceeded`,
    /// `session_state_account_item_limit_exceeded`, `session_state_account_byte_limit_exceeded`.
    #[post("/sessions/{session_id}/state/values/write")]
    pub fn write_value(
        session_id: &str,
        #[body] options: SessionStateWriteValueInput,
    ) -> SessionStateResolvedValue;

    /// Makes a slot read as not present. The slot and its history remain.
    ///
    /// Errors: 404 `session_state_namespace_not_registered`; 409 `session_state_public_write_forbidden`.
    #[delete("/sessions/{session_id}/state/values")]
    pub fn delete_value(
        session_id: &str,
        #[body] options: SessionStateDeleteValueInput,
    ) -> SessionStateResolvedValue;

    /// The values of a branch, now or as of a floor. A slot without a value is listed too, with `present`
    /// false.
    #[get("/sessions/{session_id}/state/resolve")]
    pub fn resolve(
        session_id: &str,
        #[query] options: SessionStateResolveQuery,
    ) -> Vec<SessionStateResolvedValue>;

    /// The values that were saved when a floor committed.
    #[get("/sessions/{session_id}/state/floors/{floor_id}/snapshot")]
    pub fn get_floor_snapshots(
        session_id: &str,
        floor_id: &str,
        #[query] options: SessionStateFilter,
    ) -> Vec<SessionStateSnapshotValue>;

    /// How a floor's values differ from another floor's, or from a branch's current ones.
    #[get("/sessions/{session_id}/state/diff")]
    pub fn diff(session_id: &str, #[query] options: SessionStateDiffQuery) -> Vec<SessionStateDiffEntry>;
}

/// Whether a namespace is the server's own or was registered by a client.
#[choice]
pub enum SessionStateOwnerKind {
    BuiltIn,
    Custom,
}

/// How public a slot is. Clients see only `public_stable` ones.
#[choice]
pub enum SessionStateExposureLifecycle {
    PublicStable,
    Candidate,
    InternalOnly,
}

/// How a slot's value follows branches. With `fork_on_branch`, a new branch starts from the value at its
/// source floor.
#[choice]
pub enum SessionStateVisibilityMode {
    SessionShared,
    BranchLocal,
    ForkOnBranch,
}

/// Whether a write takes effect at once, or only if the turn that it is sent with commits.
#[choice]
pub enum SessionStateWriteMode {
    Direct,
    CommitBound,
}

/// Whether a retry may repeat a write.
#[choice]
pub enum SessionStateReplaySafety {
    Safe,
    ConfirmOnReplay,
    NeverAutoReplay,
    Uncertain,
}

/// Where a slot's value was found.
#[choice]
pub enum SessionStateResolveSource {
    None,
    LiveHead,
    LatestBranchSnapshot,
    SourceFloorSnapshot,
    LatestMainSnapshot,
}

/// How a slot differs between the two sides.
#[choice]
pub enum SessionStateDiffChangeType {
    Added,
    Removed,
    Changed,
    Unchanged,
}

/// The kind of program that a namespace belongs to, such as "plugin".
#[alias]
pub type SessionStateLogicalOwnerType = String;

/// Where a namespace's rule for retries comes from.
#[alias]
pub type SessionStateReplayPolicySource = String;

/// What a client can do with a slot.
#[record]
pub struct SessionStateSlotCapabilities {
    pub client_readable: bool,
    pub client_writable: bool,
    pub allowed_write_modes: Vec<SessionStateWriteMode>,
    pub supports_snapshot: bool,
    pub supports_diff: bool,
}

/// A slot and its rules.
#[record]
pub struct SessionStateSlotDefinition {
    pub slot: String,
    pub exposure_lifecycle: SessionStateExposureLifecycle,
    pub visibility_mode: SessionStateVisibilityMode,
    pub default_write_mode: SessionStateWriteMode,
    pub default_replay_safety: SessionStateReplaySafety,
    pub schema_version: i64,
    /// The largest value it takes.
    pub size_budget_bytes: i64,
    pub capabilities: SessionStateSlotCapabilities,
}

/// The rules that every new slot of the namespace gets.
#[record]
pub struct SessionStateCustomNamespaceDefaultSlotTemplate {
    pub default_visibility_mode: SessionStateVisibilityMode,
    pub default_write_mode: SessionStateWriteMode,
    pub default_replay_safety: SessionStateReplaySafety,
    pub client_writable: bool,
    pub allowed_write_modes: Vec<SessionStateWriteMode>,
    pub supports_snapshot: bool,
    pub supports_diff: bool,
    /// Such as `system_default`.
    pub replay_policy_source: SessionStateReplayPolicySource,
}

/// The server's own namespace `game_state`, with the slots "scene" and "world". Clients can only read it.
#[record]
pub struct SessionStateBuiltInNamespaceDefinition {
    pub namespace: String,
    #[literal("built_in")]
    pub owner_kind: String,
    pub slots: Vec<SessionStateSlotDefinition>,
}

/// A namespace that a client has registered.
#[record]
pub struct SessionStateCustomNamespaceDefinition {
    pub namespace: String,
    #[literal("custom")]
    pub owner_kind: String,
    pub logical_owner_type: SessionStateLogicalOwnerType,
    pub logical_owner_id: String,
    pub default_slot_template: SessionStateCustomNamespaceDefaultSlotTemplate,
    /// A slot appears with its first write.
    pub slots: Vec<SessionStateSlotDefinition>,
}

/// A namespace, in the form that its `ownerKind` names.
#[union]
pub enum SessionStateNamespaceDefinition {
    BuiltIn(SessionStateBuiltInNamespaceDefinition),
    Custom(SessionStateCustomNamespaceDefinition),
}

/// A slot's value on a branch.
#[record]
pub struct SessionStateResolvedValue {
    pub namespace: String,
    pub slot: String,
    /// Where the value was found; none when the slot has never had one.
    pub source: SessionStateResolveSource,
    pub visibility_mode: SessionStateVisibilityMode,
    pub schema_version: Nullable<i64>,
    /// Tells a stored null from no value.
    pub present: bool,
    /// Null when not present.
    pub value: Json,
    pub session_id: String,
    pub branch_id: String,
    pub floor_id: Nullable<String>,
    /// The writes that made the value.
    pub source_mutation_ids: Vec<String>,
    pub updated_at: Nullable<i64>,
}

/// A slot's value as it was when a floor committed.
#[record]
pub struct SessionStateSnapshotValue {
    pub namespace: String,
    pub slot: String,
    pub visibility_mode: SessionStateVisibilityMode,
    pub schema_version: Nullable<i64>,
    pub present: bool,
    /// Null when not present.
    pub value: Json,
    pub session_id: String,
    pub branch_id: String,
    pub floor_id: String,
    pub source_mutation_ids: Vec<String>,
    pub committed_at: Nullable<i64>,
}

/// One slot on both sides of a comparison. Left is the `against` side, and right the floor.
#[record]
pub struct SessionStateDiffEntry {
    pub namespace: String,
    pub slot: String,
    pub change_type: SessionStateDiffChangeType,
    pub left_floor_id: Nullable<String>,
    pub right_floor_id: Nullable<String>,
    pub left_present: bool,
    pub right_present: bool,
    /// Null when not present.
    pub left_value: Json,
    pub right_value: Json,
}

/// The current values of a branch.
#[record]
pub struct SessionStateDiffAgainstLive {
    #[literal("live")]
    pub kind: String,
    pub branch_id: String,
}

/// The values that another floor had.
#[record]
pub struct SessionStateDiffAgainstFloor {
    #[literal("floor")]
    pub kind: String,
    pub floor_id: String,
}

/// What a floor's values are compared with.
#[union]
pub enum SessionStateDiffAgainst {
    Live(SessionStateDiffAgainstLive),
    Floor(SessionStateDiffAgainstFloor),
}

/// Which slots to look at. A slot needs its namespace.
#[record(base, on_write = require_namespace)]
pub struct SessionStateFilter {
    pub namespace: Option<String>,
    pub slot: Option<String>,
}

fn require_namespace(filter: &mut Fields<'_>) -> Result<(), Mismatch> {
    if filter.has("slot") && !filter.has("namespace") {
        return Err(Problem::Refused("a slot needs a namespace").into());
    }
    Ok(())
}

/// What `sessionState.registerNamespace` takes.
#[record]
pub struct SessionStateRegisterNamespaceInput {
    /// At most 128 characters: parts that match `[a-z][a-z0-9_]*`, joined with dots.
    pub namespace: String,
    /// Such as plugin; the same form as a namespace.
    pub logical_owner_type: SessionStateLogicalOwnerType,
    /// At most 256 characters, matching `[a-z0-9@][a-z0-9._:@/-]*`.
    pub logical_owner_id: String,
}

/// What `sessionState.writeValue` takes.
#[record]
pub struct SessionStateWriteValueInput {
    pub branch_id: String,
    pub namespace: String,
    /// 1 to 256 characters.
    pub slot: String,
    /// Null is a value too, and is sent.
    pub value: Json,
}

/// What `sessionState.deleteValue` takes.
#[record]
pub struct SessionStateDeleteValueInput {
    pub branch_id: String,
    pub namespace: String,
    pub slot: String,
}

/// What `sessionState.resolve` takes.
#[record(extends = SessionStateFilter)]
pub struct SessionStateResolveQuery {
    pub branch_id: String,
    /// Give the values as of that floor, not the current ones.
    pub source_floor_id: Option<String>,
}

/// What `sessionState.diff` takes.
#[record(extends = SessionStateFilter, on_write = write_against)]
pub struct SessionStateDiffQuery {
    pub floor_id: String,
    pub against: SessionStateDiffAgainst,
}

/// The server takes `against=live` with a `branch_id`, or `against=floor:ID`.
fn write_against(query: &mut Fields<'_>) -> Result<(), Mismatch> {
    query.fall_back("branch_id", &["against.branch_id"]);
    let floor = query.get("against.floor_id").map(|id| format!("floor:{}", id.to_plain_text()));
    query.set("against", quoted(floor.as_deref().unwrap_or("live")));
    require_namespace(query)
}
