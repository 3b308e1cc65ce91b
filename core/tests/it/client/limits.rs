use serde_json::json;
use tavern_kit::{Error, ErrorKind, Json, Limits, api::*};

use super::server::{DONE, Reply, Server, hello};

/// JSON of exactly `size` bytes.
fn padded(start: &str, size: usize) -> String {
    format!("{start}\"{}\"}}", "x".repeat(size - start.len() - 3))
}

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

fn assert_refused(error: Error, reason: &str) {
    assert!(error.kind == ErrorKind::Decode && error.message.contains(reason), "{error}");
}

#[tokio::test]
async fn a_body_may_reach_the_limit_and_not_pass_it() {
    let body = |size| Reply::text(200, "application/json", padded("{\"service\":", size));
    let announced = |size: usize| body(size).header("content-length", &size.to_string());
    let server =
        Server::answering([body(1000), announced(1000), body(1001).then_stall(), announced(1001)]).await;
    let health = server
        .builder()
        .limits(Limits { max_body_bytes: Some(1000), ..Default::default() })
        .build()
        .unwrap()
        .health();
    for _ in 0..2 {
        assert_eq!(health.get().await.unwrap().service.unwrap().len(), 986);
    }
    for _ in 0..2 {
        assert_refused(health.get().await.unwrap_err(), "larger than the limit of 1000 bytes");
    }
    assert_eq!(server.requests().len(), 4, "a size is no passing failure");
}

#[tokio::test]
async fn a_body_announced_as_over_128_mib_is_refused_unread() {
    let reply = Reply::status(200).header("content-length", &((128 << 20) + 1).to_string()).then_stall();
    let server = Server::answering([reply]).await;
    assert_refused(server.client().health().get().await.unwrap_err(), "limit of 134217728 bytes");
    server.until(|seen| seen.hang_ups == 1).await;
}

#[tokio::test]
async fn an_event_may_have_16_mib_and_no_more() {
    let event = |size| Reply::events(format!("event: padding\ndata: {}\n\n{DONE}", padded("{\"x\":", size)));
    let endless = Reply::events("data: ").then(vec![b'x'; 17 << 20]).then_stall();
    let server = Server::answering([event(16 << 20), event((16 << 20) + 1), endless]).await;
    let turn = async || server.client().sessions().respond_stream("s1", hello()).await?.result().await;
    assert_eq!(turn().await.unwrap().generated_text, "All");
    for _ in 0..2 {
        assert_refused(turn().await.unwrap_err(), "An event is larger than the limit of 16777216 bytes");
    }
}

#[tokio::test]
async fn an_answer_may_nest_128_levels_and_no_more() {
    let variable = |levels: usize| {
        let fields = r#""id":"v1","scope":"chat","scope_id":"s1","key":"k","updated_at":1"#;
        Reply::text(
            200,
            "application/json",
            format!(r#"{{"data":{{{fields},"value":{}}}}}"#, nested(levels - 2)),
        )
    };
    let server = Server::answering([variable(128), variable(129), variable(1_000_000)]).await;
    let variables = server.client().variables();
    assert_eq!(variables.get_detail("v1").await.unwrap().value.to_string(), nested(126));
    for _ in 0..2 {
        assert_refused(
            variables.get_detail("v1").await.unwrap_err(),
            "data.value is nested deeper than the limit of 128",
        );
    }
}

#[tokio::test]
async fn an_argument_may_nest_128_levels_and_no_more() {
    let server = Server::answering([Reply::error(409, "sent")]).await;
    let send = |levels: usize| {
        let value = (1..levels).fold(Json::Null, |inner, _| json!([inner]));
        let input =
            VariableWriteInput { scope: VariableScope::Global, key: "k".into(), value, ..Default::default() };
        server.client().variables().upsert(input)
    };
    assert_eq!(send(128).await.unwrap_err().code.as_deref(), Some("sent"));
    assert_eq!(
        send(129).await.unwrap_err().message,
        "variables.upsert: value is nested deeper than the limit of 128 levels"
    );
}
