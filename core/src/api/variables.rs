//! Variables: JSON values by key, in five scopes. Where a key is set in several, the order of precedence is
//! page, floor, branch, chat, global.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("variables")]
impl VariablesResource {
    /// The client sends no defaults. The server's are limit 50, offset 0, updated_at, desc.
    #[get("/variables")]
    pub fn list(#[query] options: VariablesListQuery) -> Vec<VariableRecord>;

    #[get("/variables/{variable_id}")]
    pub fn get_detail(variable_id: &str) -> VariableRecord;

    /// The status is 201 for a new variable and 200 for a replaced one. A variable is identified by account,
    /// scope, scopeId and key.
    ///
    /// 404 when the session, branch, floor or page is unknown (a branch must be registered, but may be
    /// empty); 409 for the floor or page scope of a committed floor.
    #[put("/variables")]
    pub fn upsert(#[body] options: VariableWriteInput) -> VariableRecord;

    /// 1 to 100 items. 400 when two name the same variable, however its scope is spelt. 404 and 409 as for
    /// upsert.
    #[put("/variables/batch")]
    pub fn upsert_many(#[body] options: VariablesUpsertManyInput) -> VariablesUpsertManyResult;

    /// Result: where the response lacks it: whether the status was 200.
    ///
    /// 409 for the floor or page scope of a committed floor.
    #[delete("/variables/{variable_id}", at = "data.deleted")]
    pub fn remove(variable_id: &str) -> bool;

    /// The variables visible from one place in a session. A page implies its floor and a floor its branch;
    /// 400 when the ids given disagree.
    #[get("/variables/resolve")]
    pub fn resolve_context(#[query] options: VariablesResolveContextQuery) -> ResolvedVariablesSnapshot;

    /// The variable writes made while this page was generated, and what became of each.
    #[get("/pages/{page_id}/variables/staged")]
    pub fn get_page_staged_writes(page_id: &str) -> PageStagedVariableWriteSnapshot;

    /// The values that were promoted from this page to a lasting scope.
    #[get("/pages/{page_id}/variables/promotions")]
    pub fn get_page_promotions(page_id: &str) -> PageVariablePromotionTraceSnapshot;
}

/// Chat is one session.
#[choice]
pub enum VariableScope {
    Global,
    Chat,
    Floor,
    Branch,
    Page,
}

#[choice]
pub enum VariableSortBy {
    Key,
    UpdatedAt,
}

/// A branch scope, spelt out.
#[record]
pub struct BranchVariableScopeRef {
    pub session_id: String,
    pub branch_id: String,
}

#[record]
pub struct VariableRecord {
    pub id: String,
    pub scope: VariableScope,
    /// "global", the id of a session, floor or page, or "branch:SESSION:BRANCH".
    pub scope_id: String,
    /// Branch scope only.
    pub scope_ref: Option<BranchVariableScopeRef>,
    pub key: String,
    pub value: Json,
    pub updated_at: i64,
}

#[record]
pub struct VariableWriteInput {
    pub scope: VariableScope,
    /// Needed for every scope but branch; for global the server replaces it with "global".
    pub scope_id: Option<String>,
    /// With branchId, names a branch scope; must agree with scopeId if both are given.
    pub session_id: Option<String>,
    pub branch_id: Option<String>,
    /// Not empty.
    pub key: String,
    /// Null is a value, and is sent.
    pub value: Json,
}

#[choice]
pub enum VariablesUpsertManyItemAction {
    Created,
    Updated,
}

#[record]
pub struct VariablesUpsertManyItem {
    /// Position in the request's items.
    pub index: i64,
    pub action: VariablesUpsertManyItemAction,
    pub data: VariableRecord,
}

#[record]
pub struct VariablesUpsertManyMeta {
    pub total: i64,
    pub created: i64,
    pub updated: i64,
}

#[record]
pub struct VariablesUpsertManyResult {
    pub results: Vec<VariablesUpsertManyItem>,
    pub meta: VariablesUpsertManyMeta,
}

/// The winning value of one key.
#[record]
pub struct ResolvedVariableRecord {
    pub key: String,
    pub value: Json,
    pub source_scope: VariableScope,
    pub source_scope_id: String,
    /// Branch scope only.
    pub source_scope_ref: Option<BranchVariableScopeRef>,
    pub updated_at: i64,
}

/// All that one scope holds, winning or not.
#[record]
pub struct VariableLayerSnapshot {
    pub scope: VariableScope,
    pub scope_id: String,
    pub scope_ref: Option<BranchVariableScopeRef>,
    pub items: Vec<VariableRecord>,
}

#[record]
pub struct VariableLayers {
    pub global: Option<VariableLayerSnapshot>,
    pub chat: Option<VariableLayerSnapshot>,
    pub branch: Option<VariableLayerSnapshot>,
    pub floor: Option<VariableLayerSnapshot>,
    pub page: Option<VariableLayerSnapshot>,
}

#[record]
pub struct ResolvedVariablesContext {
    pub account_id: String,
    pub session_id: String,
    /// Also filled in from the floor or page.
    pub branch_id: Option<String>,
    pub floor_id: Option<String>,
    pub page_id: Option<String>,
    /// "global".
    pub global_scope_id: String,
}

#[record]
pub struct ResolvedVariablesSnapshot {
    pub context: ResolvedVariablesContext,
    /// Sorted by key.
    pub resolved: Vec<ResolvedVariableRecord>,
    /// Only with includeLayers; @tavern/sdk drops it when it holds no layer.
    pub layers: Option<VariableLayers>,
}

// ---- Writes made while a page is generated are staged on the page, and may be promoted to a wider scope
// when the page is accepted.

/// What a promotion does when the target has the key.
#[choice]
pub enum VariableConflictPolicy {
    Replace,
    IfAbsent,
}

#[choice]
pub enum PageStagedVariableWriteIntent {
    PageOnly,
    PromoteToFloorOnAccept,
}

#[choice]
pub enum PageStagedVariableWriteStatus {
    Staged,
    AcceptedPageOnly,
    Promoted,
    Rejected,
    Discarded,
    ReroutedToSessionState,
}

#[choice]
pub enum PageStagedVariableWriteOp {
    Set,
    Delete,
}

/// The wire repeats source and evidence as source_json and evidence_json.
#[record]
pub struct PageStagedVariableWriteRecord {
    pub id: String,
    pub key: String,
    pub op: PageStagedVariableWriteOp,
    /// Null when the wire has none.
    pub value: Json,
    pub intent: PageStagedVariableWriteIntent,
    pub conflict_policy: VariableConflictPolicy,
    /// For example builtin:set_variable.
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

#[record(extends = PageInspectionContext)]
pub struct PageStagedVariableWriteSnapshot {
    pub items: Vec<PageStagedVariableWriteRecord>,
}

#[choice]
pub enum VariablePromotionTraceFromScope {
    Page,
    Floor,
    Branch,
    Chat,
}

#[choice]
pub enum VariablePromotionTraceToScope {
    Floor,
    Branch,
    Chat,
    Global,
    SessionState,
}

/// One value copied to a wider scope; the wire repeats source and evidence as source_json and evidence_json.
#[record]
pub struct VariablePromotionTraceRecord {
    pub id: String,
    pub staged_write_id: Nullable<String>,
    pub key: String,
    pub from_scope: VariablePromotionTraceFromScope,
    pub from_scope_id: String,
    /// The type in @tavern/sdk lacks session_state but lets it through.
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

#[record(extends = PageInspectionContext)]
pub struct PageVariablePromotionTraceSnapshot {
    pub items: Vec<VariablePromotionTraceRecord>,
}

/// What `variables.list` takes.
#[record]
pub struct VariablesListQuery {
    pub scope: Option<VariableScope>,
    pub scope_id: Option<String>,
    /// With branchId, and only for scope branch.
    pub session_id: Option<String>,
    pub branch_id: Option<String>,
    pub key: Option<String>,
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    pub sort_by: Option<VariableSortBy>,
    pub sort_order: Option<SortOrder>,
}

/// What `variables.upsertMany` takes.
#[record]
pub struct VariablesUpsertManyInput {
    pub items: Vec<VariableWriteInput>,
}

/// What `variables.resolveContext` takes.
#[record]
pub struct VariablesResolveContextQuery {
    pub session_id: String,
    pub branch_id: Option<String>,
    pub floor_id: Option<String>,
    pub page_id: Option<String>,
    #[default(false)]
    pub include_layers: Option<bool>,
}
