//! Rows for a variable inspector.

use tavern_kit_macros::record;

use super::{
    format_variable_preview,
    rules::{
        order::by_position,
        variables::{
            Change, Scoped, group_promotions, latest_time, layers_of_rows, order_rows, order_staged_writes,
        },
    },
};
use crate::{
    Json, JsonObject,
    api::{
        BranchVariableScopeRef, PageStagedVariableWriteIntent, PageStagedVariableWriteSnapshot,
        PageStagedVariableWriteStatus, PageVariablePromotionTraceSnapshot, ResolvedVariablesSnapshot,
        VariablePromotionTraceRecord, VariableScope, WriteOperation,
    },
};

/// A variable's value in effect, and where it comes from.
#[record]
pub struct VariableInspectorRow {
    pub key: String,
    pub value: Json,
    pub preview: String,
    pub updated_at: i64,
    pub source_scope: VariableScope,
    pub source_scope_id: String,
    pub source_scope_ref: Option<BranchVariableScopeRef>,
    /// Its value in each scope that has one, the narrowest first.
    pub layers: Vec<VariableInspectorLayerValue>,
}

#[record]
pub struct VariableInspectorLayerValue {
    pub scope: VariableScope,
    pub scope_id: String,
    pub scope_ref: Option<BranchVariableScopeRef>,
    pub value: Json,
    pub preview: String,
    pub updated_at: i64,
    /// Whether this is the value in effect.
    pub is_winning: bool,
}

#[record]
pub struct FlattenedPageStagedVariableWrite {
    pub id: String,
    pub key: String,
    pub op: WriteOperation,
    pub value: Json,
    pub preview: String,
    pub intent: PageStagedVariableWriteIntent,
    pub reason: String,
    pub source: JsonObject,
    pub evidence: JsonObject,
    pub status: PageStagedVariableWriteStatus,
    pub decision_reason: Nullable<String>,
    pub created_at: i64,
    pub resolved_at: Nullable<i64>,
}

#[record]
pub struct GroupedVariablePromotionTrace {
    pub key: String,
    pub latest_created_at: i64,
    /// The newest first.
    pub items: Vec<VariablePromotionTraceRecord>,
}

/// One row for each resolved variable, in the order given.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn flatten_variable_snapshot(snapshot: &ResolvedVariablesSnapshot) -> Vec<VariableInspectorRow> {
    let resolved = snapshot.resolved.iter().map(|item| {
        let place = (&item.source_scope, &item.source_scope_id, &item.source_scope_ref);
        (&item.key, &item.value, item.updated_at, place)
    });
    let layers =
        snapshot.layers.iter().flat_map(|all| [&all.page, &all.floor, &all.branch, &all.chat, &all.global]);
    let stored = layers.flatten().flat_map(|layer| {
        let place = (&layer.scope, &layer.scope_id, &layer.scope_ref);
        layer.items.iter().map(move |item| (&item.key, &item.value, item.updated_at, place))
    });
    let values: Vec<_> = resolved.chain(stored).collect();
    let scoped = values.iter().map(|&(key, _, updated_at, (scope, scope_id, _))| Scoped {
        key,
        scope: scope.as_str(),
        scope_id,
        updated_at: updated_at as f64,
    });
    let layer_value = |position: usize, is_winning| {
        let (_, value, updated_at, (scope, scope_id, scope_ref)) = values[position];
        VariableInspectorLayerValue {
            scope: scope.clone(),
            scope_id: scope_id.clone(),
            scope_ref: scope_ref.clone(),
            value: value.clone(),
            preview: format_variable_preview(value),
            updated_at,
            is_winning,
        }
    };
    let rows = snapshot.resolved.iter().zip(layers_of_rows(&Vec::from_iter(scoped), snapshot.resolved.len()));
    rows.map(|(item, layers)| VariableInspectorRow {
        key: item.key.clone(),
        value: item.value.clone(),
        preview: format_variable_preview(&item.value),
        updated_at: item.updated_at,
        source_scope: item.source_scope.clone(),
        source_scope_id: item.source_scope_id.clone(),
        source_scope_ref: item.source_scope_ref.clone(),
        layers: layers.into_iter().map(|layer| layer_value(layer.position, layer.is_winning)).collect(),
    })
    .collect()
}

/// By key as people read it, then the narrowest scope, then the newest.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn sort_variable_inspector_rows(rows: Vec<VariableInspectorRow>) -> Vec<VariableInspectorRow> {
    let order = order_rows(&Vec::from_iter(rows.iter().map(|row| Scoped {
        key: &row.key,
        scope: row.source_scope.as_str(),
        scope_id: &row.source_scope_id,
        updated_at: row.updated_at as f64,
    })));
    order.into_iter().filter_map(by_position(rows)).collect()
}

/// A page's staged writes with their previews, the newest first.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn flatten_page_staged_variable_writes(
    snapshot: PageStagedVariableWriteSnapshot,
) -> Vec<FlattenedPageStagedVariableWrite> {
    let changes = snapshot.items.iter().map(|item| change(&item.key, &item.id, item.created_at));
    let order = order_staged_writes(&Vec::from_iter(changes));
    let writes = order.into_iter().filter_map(by_position(snapshot.items));
    let rows = writes.map(|write| FlattenedPageStagedVariableWrite {
        preview: format_variable_preview(&write.value),
        id: write.id,
        key: write.key,
        op: write.op,
        value: write.value,
        intent: write.intent,
        reason: write.reason,
        source: write.source,
        evidence: write.evidence,
        status: write.status,
        decision_reason: write.decision_reason,
        created_at: write.created_at,
        resolved_at: write.resolved_at,
    });
    rows.collect()
}

/// A page's promotions by key, with the key that changed last first.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn group_variable_promotion_trace(
    snapshot: PageVariablePromotionTraceSnapshot,
) -> Vec<GroupedVariablePromotionTrace> {
    let changes = snapshot.items.iter().map(|item| change(&item.key, &item.id, item.created_at));
    let groups = group_promotions(&Vec::from_iter(changes));
    let mut take = by_position(snapshot.items);
    let trace = |group: Vec<usize>| {
        let items: Vec<_> = group.into_iter().filter_map(&mut take).collect();
        let newest = items.first()?;
        let latest_created_at = latest_time(newest.created_at as f64) as i64;
        Some(GroupedVariablePromotionTrace { key: newest.key.clone(), latest_created_at, items })
    };
    groups.into_iter().filter_map(trace).collect()
}

fn change<'a>(key: &'a str, id: &'a str, created_at: i64) -> Change<'a> {
    Change { key, id, created_at: created_at as f64 }
}
