//! Answers that are not the usual ones: from something other than the API, empty, or from another version of it.

use serde_json::json;
use tavern_kit::{Client, ErrorKind, api::*};

use super::server::{Reply, Server, hello};

#[tokio::test]
async fn an_api_error_has_all_that_the_server_said() {
    let body = json!({ "error": { "code": "not_found", "message": "No such session", "details": { "session_id": "s1" } } });
    let reply = Reply::text(404, "application/json", body.to_string()).header("x-request-id", "r1");
    let error = Server::answering([reply]).await.client().sessions().get_detail("s1").await.unwrap_err();
    assert_eq!((error.kind, error.status, error.may_have_run), (ErrorKind::Api, Some(404), false));
    assert_eq!(error.to_string(), "No such session (not_found)");
    assert_eq!(error.details(), Some(json!({ "session_id": "s1" })));
    assert_eq!(
        (error.request_id.as_deref(), error.operation.as_deref()),
        (Some("r1"), Some("sessions.getDetail"))
    );
}

#[tokio::test]
async fn a_gateways_page_is_shown_for_what_it_is() {
    let server =
        Server::answering([Reply::text(502, "text/html; charset=utf-8", "<html>Gateway down</html>")]).await;
    let error = server.client().sessions().list(Default::default()).await.unwrap_err();
    let expected = format!(
        "Request failed with status 502 ({}/sessions gave text/html: <html>Gateway down</html>)",
        server.url
    );
    assert_eq!((error.status, error.to_string()), (Some(502), expected));
}

#[tokio::test]
async fn a_success_from_something_else_never_passes_for_a_result() {
    for (content_type, body) in
        [("text/html", "<html>Welcome</html>"), ("application/json", r#"{"error":"no such route"}"#)]
    {
        let server = Server::answering([Reply::text(200, content_type, body)]).await;
        let client = server.client();
        let outcomes = [
            client.health().get().await.map(drop),
            client.sessions().list(Default::default()).await.map(drop),
            client.sessions().remove("s1").await.map(drop),
            client.sessions().respond("s1", hello()).await.map(drop),
            client.sessions().respond_stream("s1", hello()).await.map(drop),
            client.projects().list(Default::default()).await.map(drop),
            client.projects().settings().get_llm("p1").await.map(drop),
            client.presets().remove("p1", Default::default()).await,
        ];
        for error in outcomes.map(Result::unwrap_err) {
            assert_eq!((error.kind, error.status), (ErrorKind::Decode, Some(200)), "{error}");
            assert!(
                [&server.url, content_type, body].iter().all(|part| error.message.contains(part)),
                "{error}"
            );
        }
    }
}

#[tokio::test]
async fn an_excerpt_is_short_and_ends_on_a_whole_character() {
    let server = Server::answering([Reply::text(400, "text/plain", format!("x{}", "🐉".repeat(5000)))]).await;
    let error = server.client().health().get().await.unwrap_err();
    assert_eq!(error.strange_answer.as_ref().unwrap().excerpt, format!("x{}", "🐉".repeat(199)));
}

#[tokio::test]
async fn a_base_url_joins_the_same_with_or_without_its_slash() {
    let server = Server::answering([Reply::healthy()]).await;
    for prefix in ["", "/", "/api", "/api/"] {
        Client::new(format!("{}{prefix}", server.url)).unwrap().health().get().await.unwrap();
    }
    assert_eq!(server.targets(), ["/health", "/health", "/api/health", "/api/health"]);
}

#[tokio::test]
async fn no_body_means_no_content_type_and_an_empty_answer_is_not_parsed() {
    let server = Server::answering([Reply::status(204)]).await;
    let client = server.client();
    assert!(client.regex_profiles().remove("r1", Default::default()).await.unwrap());
    client.characters().remove("c1", Default::default()).await.unwrap();
    let error = client.temporary_conversations().finalize("t1").await.unwrap_err();
    assert!(error.message.contains("data is missing in temporaryConversations.finalize"), "{error}");
    for request in server.requests() {
        assert_eq!((request.headers.get("content-type"), request.body.len()), (None, 0), "{request:?}");
    }
}

#[tokio::test]
async fn broken_text_costs_only_the_broken_characters() {
    let body = b"\xEF\xBB\xBF{\"data\":{\"floor_id\":\"f\xFF\",\"floor_no\":1,\"generated_text\":\"hi \\ud83d there\"}}";
    let server = Server::answering([Reply::text(200, "application/json", &body[..])]).await;
    let turn = server.client().sessions().respond("s1", hello()).await.unwrap();
    assert_eq!((&*turn.floor_id, &*turn.generated_text), ("f\u{fffd}", "hi \u{fffd} there"));
}

#[tokio::test]
async fn a_newer_server_fails_nothing_and_a_misfit_names_its_place() {
    let edge =
        json!({ "id": "e1", "from_id": "a", "to_id": "b", "relation": "haunts", "created_at": 1, "new": [] });
    let server = Server::answering([json!([edge]), json!([edge, { "id": 7 }])].map(Reply::data)).await;
    let edges = server.client().memory_edges();
    assert_eq!(
        edges.list(Default::default()).await.unwrap()[0].relation,
        MemoryRelation::Unrecognized("haunts".into())
    );
    let error = edges.list(Default::default()).await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Decode);
    assert!(error.message.contains("data[1].id must be a string in memoryEdges.list"), "{error}");
}
