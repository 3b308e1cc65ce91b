use futures_util::future::join_all;
use serde_json::json;
use tavern_engine::remote::{AgentClient, AgentErrorCode};
use tavern_kit::{Client, RawRequest};
use tavern_server::*;

use crate::stage::*;

async fn limited(limits: serde_json::Value) -> Stage {
    Stage::in_memory(AgentServerOptions {
        limits: serde_json::from_value(limits).unwrap(),
        ..Default::default()
    })
    .await
}

#[tokio::test]
async fn a_body_is_taken_up_to_its_limit() {
    let stage = limited(json!({})).await;
    for (size, status) in [(4 << 20, 200), ((4 << 20) + 1, 413)] {
        let mut request = command("initialize", json!({}));
        request.body = request.body.map(|body| " ".repeat(size - body.len()) + &body);
        assert_eq!(stage.fetch(KEY, request).await.status, status);
    }
}

#[tokio::test]
async fn a_command_is_read_strictly() {
    let stage = limited(json!({})).await;
    for (body, code, cause) in [
        (
            json!({ "protocolVersion": 2, "commandId": "c", "type": "initialize" }),
            "PROTOCOL_VERSION_UNSUPPORTED",
            "protocolVersion",
        ),
        (json!({ "protocolVersion": 1, "type": "initialize" }), "INVALID_COMMAND", "commandId"),
        (
            json!({ "protocolVersion": 1, "commandId": "c", "type": "session.create", "data": { "tenantId": "x" } }),
            "INVALID_COMMAND",
            "tenantId",
        ),
        (
            json!({ "protocolVersion": 1, "commandId": "c", "type": "session.list", "data": { "limit": 201 } }),
            "INVALID_COMMAND",
            "limit",
        ),
    ] {
        let (status, answer) = stage.json(KEY, RawRequest::post("/v1/agent/commands", &body)).await;
        assert!(
            status == 400
                && answer["error"]["code"] == code
                && answer["error"]["message"].as_str().unwrap().contains(cause),
            "{answer}"
        );
    }
}

#[tokio::test]
async fn a_flood_is_refused_and_costs_other_tenants_nothing() {
    let stage = limited(json!({ "requestsPerMinute": 5 })).await;
    let flooder = stage.client("flood");
    let refusals: Vec<_> = join_all((0..50).map(|_| flooder.list_sessions(None)))
        .await
        .into_iter()
        .filter_map(Result::err)
        .collect();
    assert_eq!(refusals.len(), 45);
    assert!(
        refusals
            .iter()
            .all(|error| error.code == AgentErrorCode::RateLimited && error.retry_after_ms.is_some()),
        "{refusals:?}"
    );
    stage.client("calm").list_sessions(None).await.unwrap();
}

#[tokio::test]
async fn sessions_input_and_streams_have_a_ceiling() {
    let stage = limited(json!({ "activeSessions": 1, "openStreams": 1 })).await;
    let (client, key) = (stage.client("own"), token("own", "ann", &ALL, 60_000));
    let [first, second] = [client.create_session(None).await, client.create_session(None).await]
        .map(|it| it.unwrap().session_id);
    for _ in 0..64 {
        client.send(&first, "Hi").await.unwrap();
    }
    for id in [&first, &second] {
        assert_eq!(client.send(id, "Hi").await.unwrap_err().code, AgentErrorCode::Overloaded);
    }
    let open = stage.fetch(&key, events_of(&first)).await;
    assert_eq!((open.status, stage.fetch(&key, events_of(&first)).await.status), (200, 503));
    drop(open);
    soon(async { while stage.fetch(&key, events_of(&first)).await.status != 200 {} }).await;
}

#[tokio::test]
async fn a_reader_that_stalls_is_given_nothing_ahead() {
    let stage = Stage::new(RuntimeStore::memory().unwrap().keeping_events(10), Default::default()).await;
    stage.worker(Default::default());
    // In process there is no socket's buffer between the server and its reader.
    let server =
        AgentServer::new(stage.store.clone(), Tokens::new(SECRET).unwrap(), Default::default()).unwrap();
    let http = || {
        Client::builder("http://agents").api_key(&token("own", "ann", &ALL, 60_000)).transport(server.clone())
    };
    let client = AgentClient::new(http()).unwrap();
    let (id, mut after) = (stage.client("own").create_session(None).await.unwrap().session_id, 0);
    let mut stalled = http().build().unwrap().fetch(events_of(&id), &Default::default()).await.unwrap();
    for _ in 0..5 {
        client.send(&id, "Hi").await.unwrap();
        after = cursor(&until(&client, &id, after, "turn.completed").await);
    }
    assert_eq!(soon(stalled.bytes()).await.unwrap(), b":\n\n", "what it missed was not kept for it");
}
