use tavern_kit::{Client, ErrorKind, RetryPolicy, Timeouts};
use tokio::net::TcpSocket;

use super::{
    server::{Reply, Server, hello},
    timers::TestTimer,
};

/// The default policy, and no time limits, so that each sleep is a wait between attempts.
fn client(url: &str, timer: &TestTimer) -> Client {
    let unlimited = Timeouts { first_byte_ms: Some(0), idle_ms: Some(0), connect_ms: None };
    Client::builder(url).timeouts(unlimited).timer(timer.clone()).build().unwrap()
}

#[tokio::test]
async fn a_read_is_retried_after_each_passing_failure() {
    let statuses = [408, 429, 500, 502, 503, 504].map(Reply::status);
    for failure in statuses.into_iter().chain([Reply::nothing(), Reply::healthy().then_cut()]) {
        let server = Server::answering([failure, Reply::healthy()]).await;
        assert_eq!(server.client().health().get().await.unwrap().database.unwrap(), "ready");
        assert_eq!(server.requests().len(), 2);
    }
}

#[tokio::test]
async fn a_lasting_failure_is_not_retried() {
    for status in [400, 401, 403, 404, 409, 501] {
        let server = Server::answering([Reply::error(status, "no")]).await;
        assert_eq!(server.client().health().get().await.unwrap_err().status, Some(status));
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn there_are_two_retries_with_growing_waits() {
    let (server, timer) =
        (Server::answering([Reply::error(503, "resource_busy")]).await, TestTimer::instant());
    let error = client(&server.url, &timer).health().get().await.unwrap_err();
    assert_eq!((error.code.as_deref(), server.requests().len()), (Some("resource_busy"), 3));
    assert!(matches!(timer.asked_ms()[..], [125..=250, 250..=500]), "{:?}", timer.asked_ms());
}

#[tokio::test]
async fn a_calls_policy_wins_and_its_waits_are_capped() {
    let (server, timer) = (Server::answering([Reply::status(503)]).await, TestTimer::instant());
    let policy = RetryPolicy { max_retries: Some(40), max_delay_ms: Some(600), ..Default::default() };
    client(&server.url, &timer).health().get().retry(policy).await.unwrap_err();
    assert_eq!(server.requests().len(), 41);
    assert!(timer.asked_ms()[2..].iter().all(|wait| (300..=600).contains(wait)), "{:?}", timer.asked_ms());
}

#[tokio::test]
async fn a_write_that_may_have_run_is_sent_once() {
    for failure in [
        Reply::nothing(),
        Reply::turn().then_cut(),
        Reply::status(500),
        Reply::status(503),
        Reply::status(504),
    ] {
        let server = Server::answering([failure, Reply::turn()]).await;
        let error = server.client().sessions().respond("s1", hello()).await.unwrap_err();
        assert_eq!((error.may_have_run, server.requests().len()), (true, 1), "{error}");
    }
}

#[tokio::test]
async fn a_write_that_timed_out_is_sent_once() {
    let server = Server::answering([Reply::status(200).then_stall(), Reply::turn()]).await;
    let timeouts = Timeouts { idle_ms: Some(20), ..Default::default() };
    let error = server.client().sessions().respond("s1", hello()).timeouts(timeouts).await.unwrap_err();
    assert_eq!((error.kind, error.may_have_run, server.requests().len()), (ErrorKind::Timeout, true, 1));
}

#[tokio::test]
async fn a_write_that_was_turned_away_is_resent_whole() {
    let server =
        Server::answering([Reply::status(429), Reply::turn(), Reply::status(503), Reply::turn()]).await;
    let sessions = server.client().sessions();
    sessions.respond("s1", hello()).await.unwrap();
    let policy = RetryPolicy { resend_statuses: Some(vec![503]), ..Default::default() };
    sessions.respond("s1", hello()).retry(policy).await.unwrap();
    let bodies: Vec<_> = server.requests().into_iter().map(|request| request.body).collect();
    assert_eq!(bodies, [br#"{"message":"Hello"}"#; 4]);
}

#[tokio::test]
async fn a_write_that_found_no_server_is_resent_and_names_the_cause() {
    // Bound, so that nobody else gets the port, but not listening.
    let (closed, timer) = (TcpSocket::new_v4().unwrap(), TestTimer::instant());
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let client = client(&format!("http://{}", closed.local_addr().unwrap()), &timer);
    let error = client.sessions().respond("s1", hello()).await.unwrap_err();
    assert_eq!((error.kind, error.may_have_run, timer.asked_ms().len()), (ErrorKind::Network, false, 2));
    assert!(error.message.contains("could not connect") && error.message.contains("refused"), "{error}");
}

#[tokio::test]
async fn retry_after_is_heeded_as_seconds_or_as_a_date() {
    let busy = |wait| Reply::status(429).header("retry-after", wait);
    let server =
        Server::answering([busy("30"), busy("Tue, 01 Jan 2030 12:00:07 GMT"), Reply::healthy()]).await;
    let timer = TestTimer::instant();
    client(&server.url, &timer).health().get().await.unwrap();
    assert_eq!(timer.asked_ms(), [30_000, 7000]);
}

#[tokio::test]
async fn a_hopeless_wait_fails_at_once_and_is_exposed() {
    for (reply, wait) in [
        (Reply::status(429).header("retry-after", "31"), Some(31_000)),
        (Reply::status(429).header("retry-after", "900000"), Some(900_000_000)),
        (Reply::error(429, "insufficient_quota"), None),
    ] {
        let server = Server::answering([reply]).await;
        let error = server.client().health().get().await.unwrap_err();
        assert_eq!((error.retry_after_ms, server.requests().len()), (wait, 1));
    }
}

#[tokio::test]
async fn a_wait_can_be_cancelled() {
    let (server, timer) = (Server::answering([Reply::status(503)]).await, TestTimer::frozen());
    let waiting = async {
        while timer.sleeping() == 0 {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        outcome = client(&server.url, &timer).health().get().into_future() => panic!("{outcome:?}"),
        () = waiting => {}
    }
    assert_eq!((timer.sleeping(), server.requests().len()), (0, 1));
}
