use std::time::Duration;

use futures_util::StreamExt;
use serde_json::json;
use tavern_engine::model::*;
use tavern_kit::{ErrorKind, RetryPolicy, Timeouts};
use tokio::{io::AsyncReadExt, net::TcpSocket, time::timeout};

use crate::provider::*;

/// The error from a model that is not tried twice.
async fn failure_at(url: &str, timeouts: Timeouts) -> ModelError {
    let once = RetryPolicy { max_retries: Some(0), ..Default::default() };
    let client = OpenAiCompatible::client(url).retry(once).timeouts(timeouts);
    hear(&OpenAiCompatible::on_client(client, "tiny", Some(KEY)).unwrap(), hello()).await.unwrap_err()
}

async fn failure(response: String) -> ModelError {
    failure_at(&Provider::answering(&[response]).await.url, Timeouts::default()).await
}

fn refusal(status: u16, message: &str, code: &str) -> String {
    response(
        status,
        "application/json",
        &json!({ "error": { "message": message, "code": code } }).to_string(),
    )
}

#[tokio::test]
async fn a_stream_cut_short_is_incomplete_and_keeps_its_text() {
    for rest in ["", "data: {\"choices\":[{\"del"] {
        let mut provider =
            Provider::answering(&[[STREAM_HEAD, &content("The door op"), rest].concat()]).await;
        let error = hear(&provider.model(), hello()).await.unwrap_err();
        assert_eq!((error.cause.unwrap().kind, &*error.partial_text), (ErrorKind::Incomplete, "The door op"));
        provider.received().await;
        assert_eq!(provider.request_count(), 0, "nothing is retried once output has begun");
    }
}

#[tokio::test]
async fn an_error_inside_the_stream_fails_the_reply() {
    for (ending, cause) in [
        (event(json!({ "error": { "message": "overloaded" } })), "overloaded"),
        (event(json!({ "error": "overloaded" })), "overloaded"),
        ("event: error\ndata: overloaded\n\n".into(), "overloaded"),
        (finish("error"), "ended the reply with an error"),
        ("data: {oops}\n\n".into(), "not valid JSON"),
    ] {
        let error = streamed(&[&content("The door"), &ending, DONE]).await.unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(error.partial_text, "The door");
    }
}

#[tokio::test]
async fn a_reply_that_is_all_reasoning_is_empty() {
    let error = streamed(&[&content("<think>Let me see"), &finish("length")]).await.unwrap_err();
    assert_eq!(error.code, FailureCode::EmptyResponse);
    assert!(error.message.contains("length"), "{error}");
}

#[tokio::test]
async fn silence_is_a_timeout_when_a_limit_is_set() {
    let before_head = Provider::stalling(String::new()).await;
    assert!(
        failure_at(&before_head.url, Timeouts { first_byte_ms: Some(50), ..Default::default() })
            .await
            .is_timeout()
    );

    let in_body = Provider::stalling([STREAM_HEAD, &content("The")].concat()).await;
    let error = failure_at(&in_body.url, Timeouts { idle_ms: Some(300), ..Default::default() }).await;
    assert_eq!((error.is_timeout(), &*error.partial_text), (true, "The"));
}

#[tokio::test]
async fn dropping_the_stream_closes_the_socket() {
    let mut provider = Provider::stalling([STREAM_HEAD, &content("The")].concat()).await;
    let mut reply = provider.model().stream(hello());
    assert_eq!(reply.next().await, Some(Ok(ModelEvent::Text("The".into()))));
    drop(reply);
    let mut socket = provider.received().await.socket;
    assert_eq!(timeout(Duration::from_secs(10), socket.read(&mut [0])).await.unwrap().unwrap(), 0);
}

#[tokio::test]
async fn what_is_not_the_api_is_described() {
    for (status, content_type, body) in [
        (502, "text/html", "<html>Gateway down</html>"),
        (200, "text/html", "<html>Welcome</html>"),
        (200, "application/json", r#"{"error":"no such route"}"#),
        (404, "text/plain", "404 page not found"),
    ] {
        let provider = Provider::answering(&[response(status, content_type, body)]).await;
        let url = provider.url.trim_end_matches("/v1");
        let message = failure_at(url, Timeouts::default()).await.message;
        for part in [&status.to_string(), url, content_type, body] {
            assert!(message.contains(part), "{message} lacks {part}");
        }
        assert_eq!(message.contains("end in /v1"), status != 502, "{message}");
    }
}

#[tokio::test]
async fn a_dead_server_is_named() {
    let unlistening = TcpSocket::new_v4().unwrap();
    unlistening.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = unlistening.local_addr().unwrap().to_string();
    let error = failure_at(&format!("http://me:hunter2@{address}/v1"), Timeouts::default()).await;
    assert_eq!(error.code, FailureCode::Transport);
    assert!(error.message.contains(&address) && error.message.contains("could not connect"), "{error}");
    assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
}

#[tokio::test]
async fn refusals_get_a_code_and_keep_the_providers_words() {
    for (status, message, code, expected) in [
        (401, "Wrong key", "", FailureCode::Authentication),
        (403, "Not in your region", "", FailureCode::Permission),
        (429, "Slow down", "", FailureCode::RateLimit),
        (429, "Check your plan", "insufficient_quota", FailureCode::Quota),
        (400, "The request exceeds the available context size", "", FailureCode::ContextWindow),
        (404, "model 'tiny' not found", "", FailureCode::Request),
        (500, "Oops", "", FailureCode::Unknown),
    ] {
        let error = failure(refusal(status, message, code)).await;
        assert!(error.code == expected && error.message.contains(message), "{error:?}");
    }
}

#[tokio::test]
async fn a_busy_server_is_tried_again_but_not_a_spent_account() {
    let busy =
        Provider::answering(&[refusal(503, "Loading", ""), [STREAM_HEAD, &content("Hi"), DONE].concat()])
            .await;
    assert_eq!(hear(&busy.model(), hello()).await.unwrap().text, "Hi");

    let far_off = refusal(429, "Credit spent", "").replacen("\r\n", "\r\nretry-after: 900000\r\n", 1);
    for (refusal, wait) in [(far_off, Some(900_000_000)), (refusal(429, "No", "insufficient_quota"), None)] {
        let spent = Provider::answering(&[refusal, [STREAM_HEAD, &content("Hi"), DONE].concat()]).await;
        let error = hear(&spent.model(), hello()).await.unwrap_err();
        assert_eq!((error.code, error.cause.unwrap().retry_after_ms), (FailureCode::Quota, wait));
    }
}

#[tokio::test]
async fn the_key_is_in_no_error_even_where_it_is_quoted_or_cut() {
    let at_the_cut = format!("{}{KEY}", "x".repeat(185));
    for response in [
        refusal(401, &format!("Wrong key {KEY}."), KEY),
        response(502, "text/plain", &at_the_cut),
        response(200, "text/html", &at_the_cut),
        [STREAM_HEAD, &event(json!({ "error": { "key": KEY } }))].concat(),
    ] {
        let shown = format!("{:?}", failure(response).await);
        assert!(shown.contains("***") && !shown.contains("sk-test") && !shown.contains("0123456"), "{shown}");
    }
}
