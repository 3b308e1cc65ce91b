use serde_json::json;
use tavern_kit::{CallOptions, RawRequest};

use super::server::{Reply, Server};

#[tokio::test]
async fn it_renames_nothing_and_escapes_every_value() {
    let server = Server::answering([Reply::json(json!({ "snake_key": 1 }))]).await;
    let request = RawRequest {
        method: Some("put".into()),
        path_values: Some([("id".into(), "a/b?c".into())].into()),
        query_json: Some(json!({ "tag": ["x&y", "龙"], "none": null, "pageSize": 2 }).to_string()),
        ..RawRequest::post("/graphs/{id}?v=1", &json!({ "camelKey": null }))
    };
    let client = server.builder().api_key("key").build().unwrap();
    let mut answer = client.fetch(request, &CallOptions::default()).await.unwrap();
    assert_eq!(answer.bytes().await.unwrap(), br#"{"snake_key":1}"#);

    let sent = &server.requests()[0];
    assert_eq!(
        (&*sent.method, &*sent.target),
        ("PUT", "/graphs/a%2Fb%3Fc?v=1&tag=x%26y&tag=%E9%BE%99&pageSize=2")
    );
    assert_eq!(sent.json(), json!({ "camelKey": null }));
    assert_eq!(sent.headers.get("content-type"), Some("application/json"));
    assert_eq!(sent.headers.get("authorization"), Some("Bearer key"));
}

#[tokio::test]
async fn a_failed_status_is_an_answer_until_it_is_asked_for_its_error() {
    let server = Server::answering([Reply::status(503), Reply::error(404, "not_found")]).await;
    let fetch =
        async || server.client().fetch(RawRequest::get("graphs"), &CallOptions::default()).await.unwrap();
    let mut answer = fetch().await;
    assert_eq!((answer.status, server.requests().len()), (404, 2));
    assert!(answer.bytes().await.unwrap().starts_with(br#"{"error""#));
    assert_eq!(fetch().await.or_error().await.unwrap_err().code.as_deref(), Some("not_found"));
}

#[tokio::test]
async fn a_placeholder_needs_a_value() {
    let server = Server::answering([Reply::status(204)]).await;
    let request = RawRequest { path_values: Some([].into()), ..RawRequest::get("/graphs/{id}") };
    let error = server.client().fetch(request, &CallOptions::default()).await.unwrap_err();
    assert_eq!((&*error.message, server.requests().len()), ("Missing path parameter: id", 0));
}

#[tokio::test]
async fn a_query_that_is_no_json_object_is_refused() {
    let server = Server::answering([Reply::status(204)]).await;
    for query in ["dry_run=true", "[1]", "{\"dry_run\":true,"] {
        let request = RawRequest { query_json: Some(query.into()), ..RawRequest::get("/graphs") };
        let error = server.client().fetch(request, &CallOptions::default()).await.unwrap_err();
        assert_eq!((&*error.message, server.requests().len()), ("The query must be a JSON object", 0));
    }
}
