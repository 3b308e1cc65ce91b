use std::sync::{Arc, Mutex};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
};
use serde_json::{Value, json};
use tavern_engine::{ErrorCode, provider::ModelSource, session::*};
use tavern_kit::RawRequest;
use tavern_server::*;

use crate::stage::*;

const PROVIDER_KEY: &str = "sk-provider-0123456789";

/// Its provider quotes the key in whatever it answers. It gives the bodies that the provider got.
async fn gateway() -> (Stage, Arc<Mutex<Vec<Value>>>) {
    let bodies = Arc::<Mutex<Vec<Value>>>::default();
    let heard = bodies.clone();
    let provider = Router::new().fallback(move |headers: HeaderMap, body: String| async move {
        let key = headers.get("authorization").or(headers.get("x-api-key")).unwrap().to_str().unwrap().to_owned();
        heard.lock().unwrap().push(serde_json::from_str(&body).unwrap());
        let events = match headers.contains_key("x-api-key") {
            true => vec![json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": key } }), json!({ "type": "message_stop" })],
            false => vec![json!({ "choices": [{ "delta": { "content": key }, "finish_reason": "stop" }] })],
        };
        let status = if body.contains("refuse") { StatusCode::UNAUTHORIZED } else { StatusCode::OK };
        (status, [("content-type", "text/event-stream")], events.iter().map(|event| format!("data: {event}\n\n")).collect::<String>())
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, provider).into_future());
    let model = |provider, name| json!({ "provider": provider, "model": name, "baseUrl": url, "apiKey": PROVIDER_KEY, "maxOutputTokens": 100 });
    let models =
        json!({ "main": model("openai-compatible", "small-1"), "dear": model("anthropic", "large-1") });
    (
        Stage::in_memory(serde_json::from_value(json!({ "gateway": { "models": models } })).unwrap()).await,
        bodies,
    )
}

fn device(stage: &Stage, token: String) -> SessionOptions {
    SessionOptions {
        source: ModelSource {
            token: Some(token.into()),
            base_url: Some(stage.url.clone()),
            ..Default::default()
        },
        ..Default::default()
    }
}

async fn say(session: &Session, text: &str) -> TurnReport {
    session.run(TurnRequest { prompt: Some(text.into()), ..Default::default() }).unwrap().await.unwrap()
}

#[tokio::test]
async fn a_device_streams_from_either_provider_and_never_sees_its_key() {
    let (stage, bodies) = gateway().await;
    let session =
        Session::create(device(&stage, token("t", "s", &[Scope::CallModels], 60_000))).await.unwrap();
    assert_eq!(say(&session, "Hi").await.text, "Bearer ***");
    session.set_model("dear").unwrap();
    assert_eq!(say(&session, "Hi").await.text, "***");
    assert_eq!(
        Vec::from_iter(bodies.lock().unwrap().iter().map(|body| body["model"].clone())),
        ["small-1", "large-1"]
    );
    let failure = say(&session, "refuse").await.failure.unwrap().message;
    assert!(failure.contains("authentication") && !failure.contains("sk-"), "{failure}");
}

#[tokio::test]
async fn a_token_bounds_models_capabilities_and_cost() {
    let (stage, bodies) = gateway().await;
    let order = json!({ "tenantId": "t", "subject": "s", "scopes": ["model:call"], "models": ["main"], "capabilities": { "read": false } });
    let narrow =
        stage.json(KEY, RawRequest::post("/v1/tokens", &order)).await.1["token"].as_str().unwrap().to_owned();
    let mut options = device(&stage, narrow.clone());
    assert_eq!(
        Session::create(options.clone()).await.unwrap().set_model("dear").unwrap_err().code,
        ErrorCode::AssemblyFailed
    );
    options.toolbox =
        serde_json::from_value(json!({ "cwd": ".", "tools": { "builtin": ["read"] } })).unwrap();
    assert_eq!(Session::create(options).await.err().unwrap().code, ErrorCode::CapabilityDisabled);

    let greedy = |route, model| {
        RawRequest::post(
            format!("/v1/gateway/{route}"),
            &json!({ "model": model, "messages": [], "n": 9, "max_tokens": 9999 }),
        )
    };
    assert_eq!(stage.fetch(&narrow, greedy("messages", "dear")).await.status, 403);
    for request in [
        greedy("chat/completions", "main"),
        greedy("messages", "dear"),
        RawRequest::get("/v1/gateway/config"),
    ] {
        assert_eq!(stage.fetch(&token("t", "s", &[Scope::Admin], 60_000), request.clone()).await.status, 403);
        assert_eq!(stage.fetch(&token("t", "s", &ALL, -1), request).await.status, 401);
    }
    assert_eq!(stage.fetch(&narrow, greedy("chat/completions", "main")).await.status, 200);
    assert_eq!(
        *bodies.lock().unwrap(),
        [json!({ "model": "small-1", "messages": [], "max_tokens": 100, "stream": true })]
    );
}
