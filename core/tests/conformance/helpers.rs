//! Runs `conformance/helpers.jsonl` through the typed helpers.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tavern_kit::{Client, Error, ErrorKind, api::*, helpers::*};

use crate::{
    case::Answer,
    matching::{Keys, differences},
    server::OneAnswer,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    r#fn: String,
    why: String,
    args: Vec<Value>,
    result: Value,
}

#[test]
fn the_typed_helpers_pass_every_case() {
    let mut failures = Vec::new();
    for line in include_str!("../../../conformance/helpers.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let (expected, actual) = (without_nulls(case.result.clone()), without_nulls(call(&case)));
        let problems = differences("result", &expected, &actual, Keys::Exactly);
        failures.extend(problems.iter().map(|problem| format!("{} ({}): {problem}", case.r#fn, case.why)));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[tokio::test]
async fn an_item_is_resolved_by_its_path() {
    let item = json!({
        "id": "i1", "domain_id": "d1", "collection_id": "c1", "item_key": "font", "value_json": 12,
        "byte_size": 2, "version": 1, "created_at": 1, "updated_at": 1,
    });
    let server =
        OneAnswer::new(&Answer::deserialize(json!({ "status": 200, "body": { "data": item } })).unwrap());
    let client = Client::builder(OneAnswer::URL).transport(server.clone()).build().unwrap();

    assert_eq!(resolve_item_by_path(&client, "d1", "prefs", "font").await.unwrap().value_json, 12);
    let sent = &server.requests()[0];
    assert_eq!(sent["path"], "/client-data/domains/d1/items/by-key");
    assert_eq!(sent["query"], json!({ "collection_name": "prefs", "item_key": "font" }));
}

fn call(case: &Case) -> Value {
    match &*case.r#fn {
        "toApiUsage" => json!(to_api_usage(&case.arg(0))),
        "resolveUsage" => json!(resolve_usage(&case.arg(0))),
        "resolveInputTokens" => json!(case.arg::<ApiUsage>(0).input()),
        "resolveOutputTokens" => json!(case.arg::<ApiUsage>(0).output()),
        "resolveTotalTokens" => json!(case.arg::<ApiUsage>(0).total()),
        "mapApiErrorToUiState" => json!(map_api_error_to_ui_state(&error(&case.args[0]))),
        "getActivePage" => json!(get_active_page(&case.arg(0))),
        "getDisplayPage" => json!(get_display_page(case.arg(0))),
        "buildTimelineMessages" => json!(build_timeline_messages(&case.list(0))),
        "createInitialRespondStreamState" => json!(create_initial_respond_stream_state()),
        "reduceRespondStream" => json!(reduce_respond_stream(case.arg(0), case.arg(1))),
        "isTerminalToolPhase" => json!(is_terminal_tool_phase(&case.arg(0))),
        "groupToolEventsByExecution" => json!(group_tool_events_by_execution(case.list(0))),
        "summarizeRuntimeToolCatalog" => json!(summarize_runtime_tool_catalog(&case.arg(0))),
        "buildFloorSteps" => json!(build_floor_steps(case.arg(0))),
        "buildFloorStepsFromTranscriptFloor" => json!(build_floor_steps_from_transcript_floor(case.arg(0))),
        "groupFloorStepsIntoSegments" => json!(group_floor_steps_into_segments(&case.list(0))),
        "canRetryFromStep" => json!(can_retry_from_step(&case.arg(0))),
        "collectIrreversibleSideEffectsBefore" => {
            json!(collect_irreversible_side_effects_before(&case.list(0), case.arg(1)))
        }
        "collectIrreversibleSideEffectsFrom" => {
            json!(collect_irreversible_side_effects_from(&case.list(0), case.arg(1)))
        }
        "formatVariablePreview" => json!(format_variable_preview(&case.arg(0))),
        "flattenVariableSnapshot" => json!(flatten_variable_snapshot(&case.arg(0))),
        "sortVariableInspectorRows" => json!(sort_variable_inspector_rows(case.list(0))),
        "flattenPageStagedVariableWrites" => json!(flatten_page_staged_variable_writes(case.arg(0))),
        "groupVariablePromotionTrace" => json!(group_variable_promotion_trace(case.arg(0))),
        "isProjectEvent" => json!(is_project_event(&case.arg(0))),
        "getProjectEventCursor" => json!(get_project_event_cursor(&case.arg(0))),
        "applyProjectEventCursor" => json!(apply_project_event_cursor(case.arg(0), &case.arg(1))),
        "dedupeProjectEvents" => json!(dedupe_project_events(case.list(0))),
        "buildPluginOwner" => json!(build_plugin_owner(&case.arg::<String>(0))),
        "buildApplicationOwner" => json!(build_application_owner(&case.arg::<String>(0))),
        "groupItemsByCollection" => json!(group_items_by_collection(case.list(0))),
        "organizeCollectionItems" => json!(organize_collection_items(case.list(0))),
        "toClientDataMap" => json!(to_client_data_map(&case.list(0), &case.list(1))),
        other => panic!("{other} is not a helper"),
    }
}

impl Case {
    fn arg<T: DeserializeOwned>(&self, position: usize) -> T {
        T::deserialize(&self.args[position]).unwrap_or_else(|error| panic!("{}: {error}", self.why))
    }

    fn list<T: DeserializeOwned>(&self, position: usize) -> Vec<T> {
        if position < self.args.len() { self.arg(position) } else { Vec::new() }
    }
}

fn error(info: &Value) -> Error {
    use ErrorKind::*;
    let kind =
        [Api, Network, Timeout, Cancelled, InvalidInput].into_iter().find(|kind| json!(kind) == info["kind"]);
    Error::new(kind.unwrap(), info["message"].as_str().unwrap()).with(|error| {
        error.status = Deserialize::deserialize(&info["status"]).unwrap();
        error.code = Deserialize::deserialize(&info["code"]).unwrap();
    })
}

/// Rust has one way to say null and absent.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(members) => {
            let present = members.into_iter().filter(|(_, member)| !member.is_null());
            present.map(|(key, member)| (key, without_nulls(member))).collect()
        }
        other => other,
    }
}
