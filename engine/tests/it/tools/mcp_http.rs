use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tavern_engine::tool::ToolErrorKind::*;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
};

use super::{
    mcp_stdio::options,
    rig::{Rig, assert_has},
};

const TOKEN: &str = "tok-0123456789abcdef";

/// Each POST's method, and the session that it named.
type Heard = Arc<Mutex<Vec<(String, Option<String>)>>>;

enum Answer {
    Result(Value),
    Raw(u16, &'static str, String),
}

/// A server that greets by itself, giving sessions 1, 2 and so on, and leaves the rest to `answer`.
async fn serve(answer: impl Fn(&Value, &str) -> Answer + Send + 'static) -> (Rig, Heard) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let heard = Heard::default();
    let log = heard.clone();
    tokio::spawn(async move {
        let mut sessions = 0;
        loop {
            let (mut socket, mut head) = (BufReader::new(listener.accept().await.unwrap().0), String::new());
            while socket.read_line(&mut head).await.unwrap() > 2 {}
            let header =
                |name: &str| head.lines().find_map(|line| Some(line.strip_prefix(name)?[2..].to_owned()));
            let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
            socket.read_exact(&mut body).await.unwrap();
            let Ok(request) = serde_json::from_slice::<Value>(&body) else { continue };
            assert_eq!(header("authorization"), Some(format!("Bearer {TOKEN}")));
            let method = request["method"].as_str().unwrap();
            log.lock().unwrap().push((method.into(), header("mcp-session-id")));
            let answer = match method {
                "initialize" => {
                    sessions += 1;
                    let about = json!({"name": "test", "version": "1"});
                    Answer::Result(
                        json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}),
                    )
                }
                _ if request["id"].is_null() => Answer::Raw(202, "text/plain", String::new()),
                _ => answer(&request, &header("mcp-session-id").unwrap()),
            };
            let (status, kind, body) = match answer {
                Answer::Result(result) => (
                    200,
                    "application/json",
                    json!({"jsonrpc": "2.0", "id": request["id"], "result": result}).to_string(),
                ),
                Answer::Raw(status, kind, body) => (status, kind, body),
            };
            let head = format!(
                "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-type: {kind}\r\nmcp-session-id: {sessions}"
            );
            socket.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).await.unwrap();
        }
    });
    let server = json!({"transport": "http", "url": url, "load": "eager", "headers": {"Authorization": format!("Bearer {TOKEN}")}});
    (Rig::new(options(json!({"web": server}))), heard)
}

async fn serve_calls(answer: impl Fn(&str) -> Answer + Send + 'static) -> (Rig, Heard) {
    serve(
        move |request, session| {
            if request["method"] == "tools/list" { page(&["roll"], None) } else { answer(session) }
        },
    )
    .await
}

fn page(names: &[&str], next: Option<&str>) -> Answer {
    let tools: Vec<_> =
        names.iter().map(|name| json!({"name": name, "inputSchema": {"type": "object"}})).collect();
    Answer::Result(json!({"tools": tools, "nextCursor": next}))
}

fn sessions_of(heard: &Heard, method: &str) -> Vec<String> {
    let heard = heard.lock().unwrap();
    heard
        .iter()
        .filter(|(own, _)| own == method)
        .map(|(_, session)| session.clone().unwrap_or_default())
        .collect()
}

#[tokio::test]
async fn an_expired_session_is_renewed_and_the_call_resent_once() {
    let gone = || Answer::Raw(404, "text/plain", String::new());
    let six = || Answer::Result(json!({"content": [{"type": "text", "text": "6"}]}));
    let (rig, heard) = serve_calls(move |session| if session == "1" { gone() } else { six() }).await;
    assert_eq!(rig.ok("mcp__web__roll", json!({})).await, "6");
    assert_eq!(sessions_of(&heard, "initialize"), ["", ""]);
    assert_eq!(sessions_of(&heard, "tools/call"), ["1", "2"]);

    let (rig, heard) = serve_calls(move |_| gone()).await;
    assert_has(&rig.fails("mcp__web__roll", json!({}), ExecutionFailed).await, "404");
    assert_eq!(sessions_of(&heard, "tools/call"), ["1", "2"]);
}

#[tokio::test]
async fn every_page_is_read_and_a_repeated_cursor_ends_the_list() {
    for last_cursor in [None, Some("p2")] {
        let (rig, heard) = serve(move |request, _| match request["params"]["cursor"].as_str() {
            None => page(&["b"], Some("p2")),
            Some(_) => page(&["a", "b"], last_cursor),
        })
        .await;
        assert_eq!(rig.names().await, ["mcp__web__a", "mcp__web__b"]);
        assert_eq!(sessions_of(&heard, "tools/list").len(), 2);
    }
}

#[tokio::test]
async fn a_strange_or_broken_answer_fails_the_call_once_and_shows_no_credential() {
    for (status, kind, body, told) in [
        (401, "text/plain", format!("bad key {TOKEN}"), "HTTP 401: bad key ***"),
        (200, "text/html", "<html>Sign in</html>".into(), "HTTP 200: <html>Sign in"),
        (200, "text/event-stream", ": thinking\n\n".into(), "not sent again"),
        (200, "text/event-stream", "id: 1\ndata:\n\n".into(), "not sent again"),
    ] {
        let (rig, heard) = serve_calls(move |_| Answer::Raw(status, kind, body.clone())).await;
        assert_has(&rig.fails("mcp__web__roll", json!({}), ExecutionFailed).await, told);
        assert_eq!(sessions_of(&heard, "tools/call").len(), 1);
    }
}
