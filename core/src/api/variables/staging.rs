//! Writes that are made while a page is generated. They are staged on the page, and may be promoted to a
//! wider scope when it is accepted.

use tavern_kit_macros::{choice, record};

use super::*;

/// What a promotion does when the target has the key.
#[choice]
pub enum VariableConflictPolicy {
    Replace,
    IfAbsent,
}

/// Whether a staged write stays on its page, or moves to the floor when the page is accepted.
#[choice]
pub enum PageStagedVariableWriteIntent {
    PageOnly,
    PromoteToFloorOnAccept,
}

/// What has become of a staged write.
#[choice]
pub enum PageStagedVariableWriteStatus {
    Staged,
    AcceptedPageOnly,
    Promoted,
    Rejected,
    Discarded,
    ReroutedToSessionState,
}

/// Whether a write sets a value or deletes it.
#[choice]
pub enum WriteOperation {
    Set,
    Delete,
}

/// A variable write that was made while a page was generated.
#[record]
pub struct PageStagedVariableWriteRecord {
    pub id: String,
    pub key: String,
    pub op: WriteOperation,
    pub value: Json,
    pub intent: PageStagedVariableWriteIntent,
    pub conflict_policy: VariableConflictPolicy,
    /// For example "builtin:set_variable".
    pub reason: String,
    /// Who wrote it, such as the tool's name.
    pub source: JsonObject,
    /// Which run and attempt wrote it.
    pub evidence: JsonObject,
    pub status: PageStagedVariableWriteStatus,
    pub decision_reason: Nullable<String>,
    pub created_at: i64,
    /// Null while staged.
    pub resolved_at: Nullable<i64>,
    pub source_kind: Option<PageInspectionSourceKind>,
    pub actor_client_id: Option<Nullable<String>>,
    pub decision_code: Option<Nullable<PageInspectionDecisionCode>>,
    /// Where in session state the write went instead.
    pub rerouted_target: Option<Nullable<JsonObject>>,
    pub linked_session_state_mutation_id: Option<Nullable<String>>,
}

/// The variable writes that are staged on a page.
#[record(extends = PageInspectionContext)]
pub struct PageStagedVariableWriteSnapshot {
    pub items: Vec<PageStagedVariableWriteRecord>,
}

/// The scopes that a value can be promoted from.
#[choice]
pub enum VariablePromotionTraceFromScope {
    Page,
    Floor,
    Branch,
    Chat,
}

/// Where a value can be promoted to.
#[choice]
pub enum VariablePromotionTraceToScope {
    Floor,
    Branch,
    Chat,
    Global,
    SessionState,
}

/// One value that was copied to a wider scope.
#[record]
pub struct VariablePromotionTraceRecord {
    pub id: String,
    pub staged_write_id: Nullable<String>,
    pub key: String,
    pub from_scope: VariablePromotionTraceFromScope,
    pub from_scope_id: String,
    pub to_scope: VariablePromotionTraceToScope,
    pub to_scope_id: String,
    pub conflict_policy: VariableConflictPolicy,
    pub source_variable_id: Nullable<String>,
    pub target_variable_id: Nullable<String>,
    pub value: Json,
    pub created_at: i64,
    pub source_kind: Option<PageInspectionSourceKind>,
    pub actor_client_id: Option<Nullable<String>>,
    pub source: Option<JsonObject>,
    pub evidence: Option<JsonObject>,
    pub decision_code: Option<Nullable<PageInspectionDecisionCode>>,
    pub decision_reason: Option<Nullable<String>>,
    pub rerouted_target: Option<Nullable<JsonObject>>,
    pub linked_session_state_mutation_id: Option<Nullable<String>>,
}

/// The values that were promoted from a page.
#[record(extends = PageInspectionContext)]
pub struct PageVariablePromotionTraceSnapshot {
    pub items: Vec<VariablePromotionTraceRecord>,
}
