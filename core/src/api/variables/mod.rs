//! Variables.

mod staging;

use tavern_kit_macros::{choice, record, resource};

pub use self::staging::*;
use super::*;

/// Variables: JSON values by key, in five scopes. Where a key is set in several, the narrowest wins: page,
/// floor, branch, chat, global.
#[resource("variables")]
impl VariablesResource {
    /// A page of variables: by default 50, the most recently updated first.
    #[get("/variables")]
    pub fn list(#[query] options: VariablesListQuery) -> Vec<VariableRecord>;

    /// One variable.
    #[get("/variables/{variable_id}")]
    pub fn get_detail(variable_id: &str) -> VariableRecord;

    /// Sets a variable, which is identified by its scope, `scopeId` and key.
    ///
    /// Errors: 404 when the session, branch, floor or page is unknown (a branch must be registered, but may
    /// be empty); 409 for the floor or page scope of a committed floor.
    #[put("/variables")]
    pub fn upsert(#[body] options: VariableWriteInput) -> VariableRecord;

    /// Sets up to 100 variables.
    ///
    /// Errors: 400 when two name the same variable, however its scope is spelled. Otherwise those of
    /// `variables.upsert`.
    #[put("/variables/batch")]
    pub fn upsert_many(#[body] options: VariablesUpsertManyInput) -> VariablesUpsertManyResult;

    /// Deletes a variable.
    ///
    /// Errors: 409 for the floor or page scope of a committed floor.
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

/// How widely a variable holds. "chat" is one session.
#[choice]
pub enum VariableScope {
    Global,
    Chat,
    Floor,
    Branch,
    Page,
}

/// What variables can be sorted by.
#[choice]
pub enum VariableSortBy {
    Key,
    UpdatedAt,
}

/// The session and the branch that a branch scope stands for.
#[record]
pub struct BranchVariableScopeRef {
    pub session_id: String,
    pub branch_id: String,
}

/// A JSON value under a key, in one scope.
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

/// A variable to set.
#[record]
pub struct VariableWriteInput {
    pub scope: VariableScope,
    /// Needed for every scope but branch; for global the server replaces it with "global".
    pub scope_id: Option<String>,
    /// With `branchId`, names a branch scope; must agree with `scopeId` if both are given.
    pub session_id: Option<String>,
    pub branch_id: Option<String>,
    /// Not empty.
    pub key: String,
    /// Null is a value, and is sent.
    pub value: Json,
}

/// What became of one variable.
#[record]
pub struct VariablesUpsertManyItem {
    /// Position in the request's items.
    pub index: i64,
    pub action: UpsertAction,
    pub data: VariableRecord,
}

/// How many variables were created and how many replaced.
#[record]
pub struct VariablesUpsertManyMeta {
    pub total: i64,
    pub created: i64,
    pub updated: i64,
}

/// The outcome of setting several variables, for each and in total.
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

/// What each of the five scopes holds.
#[record]
pub struct VariableLayers {
    pub global: Option<VariableLayerSnapshot>,
    pub chat: Option<VariableLayerSnapshot>,
    pub branch: Option<VariableLayerSnapshot>,
    pub floor: Option<VariableLayerSnapshot>,
    pub page: Option<VariableLayerSnapshot>,
}

/// The place in a session from which variables are seen.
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

/// The variables that are seen from one place in a session.
#[record]
pub struct ResolvedVariablesSnapshot {
    pub context: ResolvedVariablesContext,
    /// Sorted by key.
    pub resolved: Vec<ResolvedVariableRecord>,
    /// Only with `includeLayers`, and when a scope holds anything.
    #[empty_is_absent]
    pub layers: Option<VariableLayers>,
}

/// What `variables.list` takes.
#[record]
pub struct VariablesListQuery {
    pub scope: Option<VariableScope>,
    pub scope_id: Option<String>,
    /// With `branchId`, and only for scope branch.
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
