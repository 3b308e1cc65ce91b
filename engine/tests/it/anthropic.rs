use serde_json::{Value, json};
use tavern_engine::{model::*, provider::*, session::*, store::*};

use crate::{provider::*, script::*};

/// Each block is its start, and then its deltas.
fn reply(blocks: &[&[Value]]) -> String {
    let usage = json!({ "input_tokens": 5, "cache_read_input_tokens": 4, "output_tokens": 1 });
    let mut events =
        vec![json!({ "type": "message_start", "message": { "usage": usage } }), json!({ "type": "ping" })];
    for (index, block) in blocks.iter().enumerate() {
        events.push(json!({ "type": "content_block_start", "index": index, "content_block": block[0] }));
        events.extend(
            block[1..]
                .iter()
                .map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta })),
        );
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    events.push(json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "output_tokens": 2 } }));
    events.push(json!({ "type": "message_stop" }));
    events.into_iter().map(event).fold(STREAM_HEAD.into(), |all, event| all + &event)
}

fn saying(text: &str) -> String {
    reply(&[&[json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": text })]])
}

fn options_for(provider: &Provider, model: &str) -> SessionOptions {
    let mut options = Script::new([]).options_with([tool(pure("roll"), async |_| "7".into())]);
    let (base_url, api_key) = (Some(provider.url.clone()), Some(KEY.into()));
    options.source = ModelSource {
        provider: Some(ProviderKind::Anthropic),
        base_url,
        api_key,
        ..ModelSource::named(model)
    };
    options
}

fn block_types(message: &Value) -> Vec<&str> {
    message["content"].as_array().unwrap().iter().map(|block| block["type"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn a_reply_has_its_text_and_usage() {
    let mut provider = Provider::answering(&[saying("龙")]).await;
    let heard = hear(&Anthropic::new(&provider.url, "claude", Some(KEY)).unwrap(), hello()).await.unwrap();
    let usage = heard.usage.unwrap();
    assert_eq!(
        (&*heard.text, usage.input_tokens, usage.cached_input_tokens, usage.output_tokens),
        ("龙", 9, 4, 2)
    );
    let head = provider.received().await.head;
    assert!(head.starts_with("POST /v1/messages") && head.contains(&format!("x-api-key: {KEY}")), "{head}");
}

#[tokio::test]
async fn an_error_event_fails_the_reply() {
    let error =
        event(json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } }));
    let provider = Provider::answering(&[STREAM_HEAD.to_owned() + &error]).await;
    assert!(
        hear(&Anthropic::new(&provider.url, "claude", None).unwrap(), hello())
            .await
            .unwrap_err()
            .message
            .contains("Overloaded")
    );
}

#[tokio::test]
async fn signed_thinking_survives_storage_and_goes_only_to_its_model() {
    let thinking = [
        json!({ "type": "thinking", "thinking": "" }),
        json!({ "type": "thinking_delta", "thinking": "hm" }),
    ];
    let first = reply(&[
        &[thinking[0].clone(), thinking[1].clone(), json!({ "type": "signature_delta", "signature": "s1" })],
        &[json!({ "type": "redacted_thinking", "data": "r1" })],
        &thinking,
        &[
            json!({ "type": "tool_use", "id": "a", "name": "roll", "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": "{\"n\":1}" }),
        ],
    ]);
    let mut provider = Provider::answering(&[first, saying("Seven"), saying("ok"), saying("ok")]).await;
    let folder = tempfile::tempdir().unwrap();
    let store = Store::from(SqliteStore::open(folder.path()).unwrap());
    let session =
        open(SessionOptions { store: Some(store.clone()), ..options_for(&provider, "claude") }).await;
    assert_eq!(turn(&session, "Roll").await.tool_results[0].args, json!({ "n": 1 }));
    provider.received().await;
    provider.received().await;
    for (model, expected) in
        [("claude", &["thinking", "redacted_thinking", "tool_use"][..]), ("other", &["tool_use"])]
    {
        let resume = Some(Resume { session_id: session.id().clone(), store: store.clone() });
        turn(&open(SessionOptions { resume, ..options_for(&provider, model) }).await, "Again").await;
        let sent = &provider.received().await.body["messages"][1];
        assert_eq!(block_types(sent), expected);
        assert!(
            model == "other"
                || (sent["content"][0]["signature"] == "s1" && sent["content"][1]["data"] == "r1")
        );
    }
}

#[tokio::test]
async fn a_history_from_elsewhere_is_made_acceptable_and_left_as_it_was() {
    let mut provider = Provider::answering(&[saying("ok")]).await;
    let exchange = json!([
        { "role": "user", "content": "Roll" },
        { "role": "assistant", "content": [{ "type": "text", "text": "" }, { "type": "toolCall", "id": "roll:0", "name": "roll", "args": {} }] },
        { "role": "tool", "content": [{ "type": "toolResult", "id": "roll:0", "text": "7" }] },
    ]);
    let initial_messages =
        [(); 2].iter().flat_map(|()| serde_json::from_value::<Vec<_>>(exchange.clone()).unwrap()).collect();
    let session = open(SessionOptions { initial_messages, ..options_for(&provider, "claude") }).await;
    turn(&session, "Go on").await;
    let sent = provider.received().await.body["messages"].take();
    let ids = [1, 3].map(|at| {
        assert_eq!(
            (block_types(&sent[at]), &sent[at]["content"][0]["id"]),
            (vec!["tool_use"], &sent[at + 1]["content"][0]["tool_use_id"])
        );
        sent[at]["content"][0]["id"].as_str().unwrap()
    });
    assert!(ids[0] != ids[1] && !ids.concat().contains(':'), "{ids:?}");
    assert_eq!(json!(session.messages()[4].content), exchange[1]["content"]);
}

#[test]
fn a_key_from_the_environment_never_goes_to_an_address_from_code() {
    let key_for = |model: &str, base_url: Option<&str>| {
        let connection =
            ProviderConnectionConfig { base_url: base_url.map(Into::into), ..Default::default() };
        ModelConfig { model: model.into(), connection, ..Default::default() }
            .resolve(|name| Some(name.into()))
            .unwrap()
            .api_key
    };
    assert_eq!(key_for("claude-x", None).as_deref(), Some("ANTHROPIC_API_KEY"));
    assert_eq!(key_for("gpt-x", None).as_deref(), Some("OPENAI_API_KEY"));
    assert_eq!(key_for("gpt-x", Some("http://localhost/v1")), None);
}
