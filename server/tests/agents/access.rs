use serde_json::json;
use tavern_embedded::Embedded;
use tavern_kit::RawRequest;
use tavern_server::{Scope::*, *};

use crate::stage::*;

#[tokio::test]
async fn every_command_and_stream_refuses_other_tenants_missing_scopes_and_expired_tokens() {
    let stage = Stage::in_memory(Default::default()).await;
    let id = stage.client("own").create_session(None).await.unwrap().session_id;
    let of_session = json!({ "sessionId": id });
    let requests: [(RawRequest, &[Scope], bool); 11] = [
        (command("initialize", json!({})), &[], false),
        (command("session.create", json!({})), &[CreateSessions], false),
        (command("session.list", json!({})), &[ReadSessions], false),
        (command("session.read", of_session.clone()), &[ReadSessions], true),
        (events_of(&id), &[ReadSessions], true),
        (command("session.fork", of_session.clone()), &[ReadSessions, CreateSessions], true),
        (command("input.submit", json!({ "sessionId": id, "input": "Hi" })), &[WriteSessions], true),
        (command("request.abort", of_session.clone()), &[WriteSessions], true),
        (command("session.close", of_session.clone()), &[WriteSessions], true),
        (command("session.resume", of_session), &[WriteSessions], true),
        (
            command(
                "permission.resolve",
                json!({ "sessionId": id, "permissionRequestId": "p", "approved": true }),
            ),
            &[ResolvePermissions],
            true,
        ),
    ];
    for (request, needed, names_session) in requests {
        let refusal = async |token: String| {
            let (status, body) = stage.json(&token, request.clone()).await;
            format!("{status} {}", body["error"]["code"].as_str().unwrap_or_default())
        };
        let (good, forged) = (token("own", "ann", needed, 60_000), token("other", "ann", &[Admin], 60_000));
        let forged = format!("{}.{}", forged.rsplit_once('.').unwrap().0, good.rsplit_once('.').unwrap().1);
        for stranger in [token("own", "ann", &ALL, -1), forged, "wrong".into()] {
            assert_eq!(refusal(stranger).await, "401 UNAUTHENTICATED", "{request:?}");
        }
        for missing in needed {
            let others: Vec<_> = ALL.into_iter().filter(|scope| scope != missing).collect();
            assert_eq!(refusal(token("own", "ann", &others, 60_000)).await, "403 FORBIDDEN", "{request:?}");
        }
        if names_session {
            assert_eq!(
                refusal(token("other", "ann", &[Admin], 60_000)).await,
                "404 SESSION_NOT_FOUND",
                "{request:?}"
            );
        }
        if needed == [ResolvePermissions] {
            assert_eq!(refusal(good).await, "404 PERMISSION_NOT_FOUND");
        } else {
            assert_eq!(stage.fetch(&good, request.clone()).await.status, 200, "{request:?}");
        }
    }
    assert!(stage.client("other").list_sessions(None).await.unwrap().items.is_empty());
}

#[tokio::test]
async fn a_stream_ends_with_its_token() {
    let stage = Stage::in_memory(Default::default()).await;
    let id = stage.client("own").create_session(None).await.unwrap().session_id;
    let mut stream = stage.fetch(&token("own", "ann", &ALL, 1_500), events_of(&id)).await;
    assert_eq!((stream.status, soon(stream.bytes()).await.unwrap()), (200, b":\n\n".into()));
}

#[tokio::test]
async fn only_the_key_mints_tokens_and_they_open_nothing_else() {
    let stage = Stage::in_memory(Default::default()).await;
    let order = |more: serde_json::Value| {
        let mut order = json!({ "tenantId": "t", "subject": "s", "scopes": ["session:admin"] });
        order.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        RawRequest::post("/v1/tokens", &order)
    };
    let (_, minted) = stage.json(KEY, order(json!({ "models": ["cheap"] }))).await;
    let token = minted["token"].as_str().unwrap();
    assert_eq!(stage.json(token, command("initialize", json!({}))).await.1["data"]["tenantId"], "t");
    assert_eq!(stage.json(token, command("session.create", json!({}))).await.1["data"]["model"], "cheap");
    for request in [
        order(json!({})),
        RawRequest::get("/sessions"),
        command("session.create", json!({ "model": "dear" })),
    ] {
        assert_eq!(stage.fetch(token, request).await.status, 403);
    }
    for fault in
        [json!({ "ttlMs": 1e9 as u64 }), json!({ "scopes": ["token:mint"] }), json!({ "model": ["cheap"] })]
    {
        assert_eq!(stage.fetch(KEY, order(fault)).await.status, 400);
    }
    for path in ["/healthz", "/readyz"] {
        assert_eq!(stage.fetch("nobody", RawRequest::get(path)).await.status, 200);
    }
}

#[tokio::test]
async fn without_a_key_there_is_only_loopback_and_no_tokens() {
    for (address, tokens) in [([0, 0, 0, 0], None), ([127, 0, 0, 1], Tokens::new(SECRET).ok())] {
        let hosting = Hosting {
            store: RuntimeStore::memory().unwrap(),
            options: AgentServerOptions { tokens, ..Default::default() },
        };
        let options = Options { address: (address, 0).into(), hosting: Some(hosting), ..Default::default() };
        assert!(
            Server::bind(Embedded::open(Default::default()).unwrap(), options)
                .await
                .err()
                .unwrap()
                .to_string()
                .contains("key")
        );
    }
}
