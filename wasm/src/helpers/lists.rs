//! The rules over whole lists. Texts come row by row, with a number for each row beside them.

use tavern_kit::helpers::rules::{
    client_data,
    floor_steps::{self, StepTimes},
    order, project_events, tools,
    variables::{self, Change, Layer, Scoped},
};
use wasm_bindgen::prelude::*;

use super::packed;

#[wasm_bindgen(js_name = groupByKey)]
pub fn group_by_key(keys: &str, lengths: &[u32]) -> Vec<usize> {
    packed::groups(order::groups(&packed::texts(keys, lengths)))
}

/// The ids of `items` items, and then those of the collections. An unknown collection is at a position
/// past the last.
#[wasm_bindgen(js_name = findCollections)]
pub fn find_collections(ids: &str, lengths: &[u32], items: usize) -> Vec<usize> {
    let ids = packed::texts(ids, lengths);
    let (wanted, known) = ids.split_at(items);
    client_data::find_collections(wanted, known).iter().map(|found| found.unwrap_or(known.len())).collect()
}

#[wasm_bindgen(js_name = firstAppearances)]
pub fn first_appearances(projects: &str, lengths: &[u32], sequences: &[f64]) -> Vec<usize> {
    let sequences = sequences.iter().map(|&sequence| sequence as i64);
    project_events::first_appearances(packed::texts(projects, lengths).into_iter().zip(sequences))
}

/// A row is a tool's availability and its replay safety. The counts come in the order of the summary's fields.
#[wasm_bindgen(js_name = summarizeTools)]
pub fn summarize_tools(rows: &str, lengths: &[u32], conflicts: usize) -> Vec<usize> {
    let summary = tools::summarize(packed::texts(rows, lengths).as_chunks().0, conflicts);
    let counts = [
        summary.total_tools,
        summary.available_tools,
        summary.unavailable_tools,
        summary.conflict_tools,
        summary.safe_tools,
        summary.confirm_on_replay_tools,
        summary.never_auto_replay_tools,
        summary.uncertain_tools,
        summary.replay_warnings,
        summary.conflict_records,
    ];
    counts.iter().map(|&count| count as usize).collect()
}

#[wasm_bindgen(js_name = orderSteps)]
pub fn order_steps(narrations: &[f64], tools: &[f64], answers: &[f64]) -> Vec<usize> {
    let (narrations, answers) = (narrations.as_chunks().0, answers.as_chunks().0);
    floor_steps::order_steps(StepTimes { narrations, tools, answers })
}

#[wasm_bindgen(js_name = segmentLengths)]
pub fn segment_lengths(is_tool: &[u8]) -> Vec<usize> {
    floor_steps::segment_lengths(&Vec::from_iter(is_tool.iter().map(|&flag| flag != 0)))
}

#[wasm_bindgen(js_name = orderVariableRows)]
pub fn order_variable_rows(rows: &str, lengths: &[u32], times: &[f64]) -> Vec<usize> {
    variables::order_rows(&scoped(rows, lengths, times))
}

/// A layer is twice its position, plus one if it wins.
#[wasm_bindgen(js_name = layersOfRows)]
pub fn layers_of_rows(values: &str, lengths: &[u32], times: &[f64], rows: usize) -> Vec<usize> {
    let pack = |layer: &Layer| layer.position * 2 + usize::from(layer.is_winning);
    let layers = variables::layers_of_rows(&scoped(values, lengths, times), rows);
    packed::groups(layers.iter().map(|row| row.iter().map(pack).collect()).collect())
}

#[wasm_bindgen(js_name = orderStagedWrites)]
pub fn order_staged_writes(rows: &str, lengths: &[u32], times: &[f64]) -> Vec<usize> {
    variables::order_staged_writes(&changes(rows, lengths, times))
}

#[wasm_bindgen(js_name = groupPromotions)]
pub fn group_promotions(rows: &str, lengths: &[u32], times: &[f64]) -> Vec<usize> {
    packed::groups(variables::group_promotions(&changes(rows, lengths, times)))
}

fn scoped<'a>(rows: &'a str, lengths: &[u32], times: &[f64]) -> Vec<Scoped<'a>> {
    let texts = packed::texts(rows, lengths);
    let rows = texts.as_chunks().0.iter().zip(times);
    rows.map(|(&[key, scope, scope_id], &updated_at)| Scoped { key, scope, scope_id, updated_at }).collect()
}

fn changes<'a>(rows: &'a str, lengths: &[u32], times: &[f64]) -> Vec<Change<'a>> {
    let texts = packed::texts(rows, lengths);
    let rows = texts.as_chunks().0.iter().zip(times);
    rows.map(|(&[key, id], &created_at)| Change { key, id, created_at }).collect()
}
