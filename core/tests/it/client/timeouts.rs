use serde_json::json;
use tavern_kit::{Client, ErrorKind, RetryPolicy, Timeouts};
use tokio::net::TcpListener;

use super::{
    server::{DONE, Reply, Server, chunk, hello},
    timers::TestTimer,
};

const ONCE: RetryPolicy =
    RetryPolicy { max_retries: Some(0), base_delay_ms: None, max_delay_ms: None, resend_statuses: None };

#[tokio::test]
async fn a_server_that_never_answers_times_out_after_a_minute() {
    let server = Server::answering([Reply::nothing().then_stall()]).await;
    let client = server.builder().timer(TestTimer::instant()).retry(ONCE).build().unwrap();
    let error = client.health().get().await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Timeout);
    assert_eq!(error.message, format!("GET {}/health had no answer within 60000 ms", server.url));
}

#[tokio::test]
async fn a_json_body_that_stalls_times_out_and_is_closed() {
    let server = Server::answering([Reply::text(200, "application/json", "{\"serv").then_stall()]).await;
    let timeouts = Timeouts { idle_ms: Some(20), ..Default::default() };
    let error = server.client().health().get().timeouts(timeouts).retry(ONCE).await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Timeout);
    assert!(error.message.ends_with("was silent for 20 ms"), "{error}");
    server.until(|seen| seen.hang_ups == 1).await;
}

#[tokio::test]
async fn a_limit_that_was_set_holds_for_a_turn_too() {
    let server = Server::answering([Reply::events("").then_stall()]).await;
    let client =
        server.builder().timeouts(Timeouts { idle_ms: Some(20), ..Default::default() }).build().unwrap();
    let mut stream = client.sessions().respond_stream("s1", hello()).await.unwrap();
    let error = stream.result().await.unwrap_err();
    assert_eq!((error.kind, error.may_have_run, server.requests().len()), (ErrorKind::Timeout, true, 1));
}

#[tokio::test]
async fn by_default_a_turn_may_be_silent_for_ever() {
    let server = Server::answering([Reply::turn(), Reply::events(chunk("All")).then(DONE)]).await;
    let timer = TestTimer::instant();
    let sessions = server.builder().timer(timer.clone()).build().unwrap().sessions();
    sessions.respond("s1", hello()).await.unwrap();
    sessions.respond_stream("s1", hello()).await.unwrap().result().await.unwrap();
    assert!(timer.asked_ms().is_empty());
}

#[tokio::test]
async fn zero_on_a_call_lifts_the_clients_limit() {
    let (server, timer) = (Server::answering([Reply::healthy()]).await, TestTimer::instant());
    let limits = |ms| Timeouts { first_byte_ms: Some(ms), idle_ms: Some(ms), connect_ms: None };
    let client = server.builder().timer(timer.clone()).timeouts(limits(1)).build().unwrap();
    client.health().get().timeouts(limits(0)).await.unwrap();
    assert!(timer.asked_ms().is_empty());
}

#[tokio::test]
async fn a_handshake_that_never_ends_is_a_timeout_that_cannot_have_run() {
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client =
        Client::builder(format!("https://{}", mute.local_addr().unwrap())).retry(ONCE).build().unwrap();
    let timeouts = Timeouts { connect_ms: Some(50), ..Default::default() };
    let error = client.sessions().respond("s1", hello()).timeouts(timeouts).await.unwrap_err();
    assert_eq!((error.kind, error.may_have_run), (ErrorKind::Timeout, false), "{error}");
}

#[tokio::test]
async fn no_timer_or_socket_outlives_its_call() {
    let server = Server::new(|request| match &*request.method {
        "GET" => Reply::data(json!([])),
        _ => Reply::events(chunk("The")).then_stall(),
    })
    .await;
    let (timer, timeouts) = (TestTimer::frozen(), Timeouts { idle_ms: Some(1000), ..Default::default() });
    let sessions = server.builder().timer(timer.clone()).timeouts(timeouts).build().unwrap().sessions();
    for _ in 0..100 {
        sessions.list(Default::default()).await.unwrap();
        sessions.respond_stream("s1", hello()).await.unwrap().next_batch().await.unwrap();
    }
    assert!(timer.asked_ms().len() >= 100);
    assert_eq!(timer.sleeping(), 0);
    server.until(|seen| seen.hang_ups == 100).await;
}
