use std::sync::{Arc, Mutex};

use serde_json::json;
use tavern_kit::{Client, Error, ErrorKind, LogEntryKind, api::SessionsListQuery, transport::Headers};

use super::server::{DONE, Reply, Server, hello};

/// Its token is `old` until the server has rejected it.
fn renewing(server: &Server) -> Client {
    let provider = |rejected| async move {
        Ok(Headers::from([("Authorization", if rejected { "new" } else { "old" })]))
    };
    server.builder().header_provider(provider).build().unwrap()
}

fn tokens(server: &Server) -> Vec<String> {
    server.requests().iter().map(|request| request.headers.get("authorization").unwrap().to_owned()).collect()
}

#[tokio::test]
async fn a_rejected_token_is_renewed_even_for_a_turn() {
    for (status, code) in
        [(401, "auth_required"), (403, "auth_invalid_token"), (403, "auth_invalid_credentials")]
    {
        let server = Server::answering([Reply::error(status, code), Reply::events(DONE)]).await;
        renewing(&server).sessions().respond_stream("s1", hello()).await.unwrap().result().await.unwrap();
        assert_eq!(tokens(&server), ["old", "new"]);
    }
}

#[tokio::test]
async fn a_token_is_renewed_only_once() {
    let server = Server::answering([Reply::error(403, "auth_invalid_token")]).await;
    assert_eq!(renewing(&server).health().get().await.unwrap_err().status, Some(403));
    assert_eq!(tokens(&server), ["old", "new"]);
}

#[tokio::test]
async fn a_missing_permission_is_no_reason_to_renew() {
    let server = Server::answering([Reply::error(403, "project_access_denied")]).await;
    renewing(&server).sessions().respond("s1", hello()).await.unwrap_err();
    assert_eq!(tokens(&server), ["old"]);
}

#[tokio::test]
async fn the_provider_is_asked_for_each_attempt() {
    let (server, count) = (Server::answering([Reply::status(503)]).await, Mutex::new(1..));
    let provider = move |_| {
        let token = count.lock().unwrap().next().unwrap().to_string();
        async move { Ok(Headers::from([("authorization", &*token)])) }
    };
    server.builder().header_provider(provider).build().unwrap().health().get().await.unwrap_err();
    assert_eq!(tokens(&server), ["1", "2", "3"]);
}

#[tokio::test]
async fn a_provider_that_fails_sends_nothing() {
    let server = Server::answering([Reply::turn()]).await;
    let provider = |_| async { Err(Error::new(ErrorKind::Network, "Signed out")) };
    let client = server.builder().header_provider(provider).build().unwrap();
    let error = client.sessions().respond("s1", hello()).await.unwrap_err();
    assert_eq!((&*error.message, error.may_have_run, server.requests().len()), ("Signed out", false, 0));
}

#[tokio::test]
async fn a_calls_headers_win_over_the_providers_and_those_over_the_clients() {
    let server = Server::answering([Reply::healthy()]).await;
    let keyed = server.builder().api_key("key\n").build().unwrap();
    let provided = renewing(&server).to_builder().api_key("key").build().unwrap();
    keyed.health().get().await.unwrap();
    provided.health().get().await.unwrap();
    provided.health().get().header("AUTHORIZATION", "own").await.unwrap();
    assert_eq!(tokens(&server), ["Bearer key", "old", "own"]);
}

#[tokio::test]
async fn a_header_cannot_smuggle_another() {
    let server = Server::answering([Reply::healthy()]).await;
    let error = server.client().health().get().account_id("secret\r\nx-admin: 1").await.unwrap_err();
    assert_eq!(error.message, "The header x-account-id has a character that HTTP cannot carry");
    assert_eq!((error.kind, server.requests().len()), (ErrorKind::InvalidInput, 0));
}

#[tokio::test]
async fn the_log_tells_each_step_and_no_secret() {
    let server =
        Server::answering([Reply::error(503, "resource_busy"), Reply::data(json!([])), Reply::nothing()])
            .await;
    let log = Arc::new(Mutex::new(Vec::new()));
    let kept = log.clone();
    let client = Client::builder(server.url.replace("://", "://user:secret@"))
        .api_key("secret")
        .header("x-own-token", "secret")
        .logger(move |entry| kept.lock().unwrap().push(entry))
        .build()
        .unwrap();
    client
        .sessions()
        .list(SessionsListQuery { keyword: Some("secret".into()), ..Default::default() })
        .await
        .unwrap();
    let error = client.sessions().respond("s1", hello()).await.unwrap_err();

    use LogEntryKind::{Failure, Request, Response, Retry};
    let log = log.lock().unwrap();
    let steps: Vec<_> = log.iter().map(|entry| (entry.kind.clone(), entry.attempt, entry.status)).collect();
    let read = [
        (Request, 1, None),
        (Response, 1, Some(503)),
        (Retry, 1, Some(503)),
        (Request, 2, None),
        (Response, 2, Some(200)),
    ];
    assert_eq!(steps, [&read[..], &[(Request, 1, None), (Failure, 1, None)]].concat());
    let sent = log[5].headers.as_ref().unwrap();
    assert_eq!((&*sent["authorization"], &*sent["content-type"]), ("***", "application/json"));
    let printed = format!("{log:?} {client:?} {error:?}");
    assert!(!printed.contains("secret") && !printed.contains("Hello"), "{printed}");
}
