//! Tool calls as OpenAI-compatible servers really stream them.

use serde_json::{Value, json};
use tavern_engine::{journal::TurnOutcome, provider::ModelSource, session::*, store::*};

use crate::{provider::*, script::*};

fn stream_of(fragments: &[Value], reason: &str) -> String {
    let deltas: String =
        fragments.iter().map(|fragment| delta(json!({ "tool_calls": [fragment] }))).collect();
    [STREAM_HEAD, &deltas, &finish(reason), DONE].concat()
}

/// Each call's name and arguments.
async fn calls_in(fragments: &[Value], reason: &str) -> Vec<Value> {
    let heard = blocks(&Provider::answering(&[stream_of(fragments, reason)]).await.model()).await.unwrap();
    let calls = heard
        .as_array()
        .unwrap()
        .iter()
        .inspect(|call| assert!(call["id"].as_str().is_some_and(|id| !id.is_empty())));
    calls.map(|call| json!([call["name"], call.get("malformedArgs").unwrap_or(&call["args"])])).collect()
}

fn options_for(provider: &Provider, model: &str) -> SessionOptions {
    let mut options = Script::new([]).options_with([tool(pure("roll"), async |_| "7".into())]);
    options.source = ModelSource { base_url: Some(provider.url.clone()), ..ModelSource::named(model) };
    options
}

#[tokio::test]
async fn a_call_needs_no_index_id_or_finish_reason_of_its_own() {
    let fragments = [
        json!({ "function": { "name": "roll", "arguments": "{\"sides\"" } }),
        json!({ "function": { "arguments": ":6}" } }),
    ];
    assert_eq!(calls_in(&fragments, "stop").await, [json!(["roll", { "sides": 6 }])]);
}

#[tokio::test]
async fn parallel_calls_stay_apart() {
    let call = |index, id, arguments| json!({ "index": index, "id": id, "function": { "name": "roll", "arguments": arguments } });
    let more = |index, arguments| json!({ "index": index, "function": { "arguments": arguments } });
    assert_eq!(
        calls_in(&[call(0, "a", "{}"), call(0, "b", "{}")], "tool_calls").await,
        [json!(["roll", {}]), json!(["roll", {}])]
    );
    let alternating = [call(0, "a", "{\"n\":"), call(1, "b", "{\"n\":"), more(0, "1}"), more(1, "2}")];
    assert_eq!(
        calls_in(&alternating, "tool_calls").await,
        [json!(["roll", { "n": 1 }]), json!(["roll", { "n": 2 }])]
    );
}

#[tokio::test]
async fn odd_arguments_are_taken_and_broken_ones_marked() {
    for (arguments, reason, expected) in [
        (json!(""), "tool_calls", json!({})),
        (json!({ "sides": 6 }), "tool_calls", json!({ "sides": 6 })),
        (json!("\"{\\\"sides\\\":6}\""), "tool_calls", json!({ "sides": 6 })),
        (json!("{\"path\":\"no"), "length", json!("{\"path\":\"no")),
    ] {
        let fragment =
            json!({ "index": 0, "id": "a", "function": { "name": "roll", "arguments": arguments } });
        assert_eq!(calls_in(&[fragment], reason).await, [json!(["roll", expected])]);
    }
}

#[tokio::test]
async fn a_call_before_an_error_does_not_run() {
    let call =
        delta(json!({ "tool_calls": [{ "id": "a", "function": { "name": "roll", "arguments": "{}" } }] }));
    let provider = Provider::answering(&[[
        STREAM_HEAD,
        &content("Well"),
        &call,
        &event(json!({ "error": { "message": "overloaded" } })),
    ]
    .concat()])
    .await;
    let report = turn(&open(options_for(&provider, "tiny")).await, "Roll").await;
    assert_eq!((report.outcome, &*report.text, report.tool_results.len()), (TurnOutcome::Error, "Well", 0));
    assert!(report.failure.unwrap().message.contains("overloaded"));
}

#[tokio::test]
async fn a_calls_signature_survives_storage_and_goes_only_to_its_model() {
    let signature = json!({ "google": { "thought_signature": "s1" } });
    let call =
        json!({ "id": "a", "function": { "name": "roll", "arguments": "{}" }, "extra_content": signature });
    let said = [STREAM_HEAD, &content("Seven"), DONE].concat();
    let mut provider =
        Provider::answering(&[stream_of(&[call], "tool_calls"), said.clone(), said.clone(), said]).await;
    let store = Store::from(MemoryStore::new());
    let first = open(SessionOptions { store: Some(store.clone()), ..options_for(&provider, "tiny") }).await;
    turn(&first, "Roll").await;
    provider.received().await;
    provider.received().await;
    for (model, expected) in [("tiny", signature), ("other", Value::Null)] {
        let resume = Some(Resume { session_id: first.id().clone(), store: store.clone() });
        turn(&open(SessionOptions { resume, ..options_for(&provider, model) }).await, "Again").await;
        assert_eq!(provider.received().await.body["messages"][1]["tool_calls"][0]["extra_content"], expected);
    }
}
