//! What the socket adds to the embedded server: who may call, limits, hanging up and shutting down.

use std::{sync::Arc, time::Duration};

use futures_util::TryStreamExt;
use tavern_embedded::{Embedded, ModelOptions};
use tavern_kit::{Client, ErrorKind, api::*};
use tavern_server::{Options, ServeError, Server};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    sync::Notify,
    time::{sleep, timeout},
};

const PATIENCE: Duration = Duration::from_secs(60);

struct Running {
    url: String,
    stop: Arc<Notify>,
}

/// Its model never gets to a first word.
async fn bind(options: Options) -> Result<Server, ServeError> {
    let model = ModelOptions { offline_pace: Some(PATIENCE * 10), ..Default::default() }.build().ok();
    Server::bind(Embedded::open(tavern_embedded::Options { model, ..Default::default() }).unwrap(), options)
        .await
}

async fn serve(options: Options) -> Running {
    let server = bind(Options { address: "127.0.0.1:0".parse().unwrap(), ..options }).await.unwrap();
    let (url, stop) = (server.url(), Arc::new(Notify::new()));
    tokio::spawn(server.serve(stop.clone().notified_owned()));
    Running { url, stop }
}

impl Running {
    /// The whole response, in lower case.
    async fn ask(&self, line: &str, headers: &[&str], body: &str) -> String {
        let mut socket = TcpStream::connect(self.url.trim_start_matches("http://")).await.unwrap();
        let host =
            if headers.iter().any(|header| header.starts_with("host:")) { "" } else { "host: localhost\r\n" };
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let length = body.len();
        let request = format!(
            "{line} HTTP/1.1\r\n{host}{headers}connection: close\r\ncontent-length: {length}\r\n\r\n{body}"
        );
        socket.write_all(request.as_bytes()).await.unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).await.unwrap();
        response.to_lowercase()
    }

    async fn status(&self, line: &str, headers: &[&str]) -> u16 {
        self.ask(line, headers, "").await[9..12].parse().unwrap()
    }
}

#[tokio::test]
async fn without_a_key_it_answers_only_to_loopback_names() {
    let server = serve(Options::default()).await;
    for (host, status) in [
        ("localhost:3000", 200),
        ("127.0.0.1", 200),
        ("[::1]:3000", 200),
        ("chat.example", 403),
        ("localhost.chat.example", 403),
        ("127.0.0.1.chat.example", 403),
    ] {
        assert_eq!(server.status("GET /sessions", &[&format!("host: {host}")]).await, status, "{host}");
    }
}

#[tokio::test]
async fn only_local_and_named_pages_may_call() {
    let server =
        serve(Options { origins: vec!["https://Chat.example:443/".into()], ..Default::default() }).await;
    for origin in ["https://other.example", "http://chat.example", "null"] {
        assert_eq!(server.status("POST /sessions", &[&format!("origin: {origin}")]).await, 403);
    }
    for origin in ["http://localhost:5173", "https://chat.example"] {
        let response = server.ask("GET /sessions", &[&format!("origin: {origin}")], "").await;
        assert!(response.contains(&format!("access-control-allow-origin: {origin}\r\n")), "{response}");
        assert!(response.contains("\"total\":0"), "{response}");
    }
    let preflight = server.ask("OPTIONS /sessions", &["origin: https://chat.example"], "").await;
    assert!(preflight.starts_with("http/1.1 204") && preflight.contains("x-api-key"), "{preflight}");
    assert!(!preflight.contains("last-event-id"));
}

#[tokio::test]
async fn a_key_guards_all_but_the_public_routes() {
    let server = serve(Options { key: Some("s3cret".into()), ..Default::default() }).await;
    for (line, header, status) in [
        ("GET /health", "accept: */*", 200),
        ("GET /sessions", "accept: */*", 401),
        ("GET /health/../sessions", "accept: */*", 401),
        ("GET /sessions", "x-api-key: s3cre", 403),
        ("GET /sessions", "x-api-key: s3cret", 200),
        ("GET /sessions", "authorization: Bearer s3cret", 200),
    ] {
        assert_eq!(server.status(line, &[header]).await, status, "{line} with {header}");
    }
}

#[tokio::test]
async fn unsafe_or_mistaken_settings_are_refused_before_listening() {
    assert!(Options::default().address.ip().is_loopback());
    let everywhere = Options { address: "0.0.0.0:0".parse().unwrap(), ..Default::default() };
    assert!(matches!(bind(everywhere.clone()).await, Err(ServeError::KeyNeeded(_))));
    assert!(matches!(
        bind(Options { key: Some(String::new()), ..everywhere }).await,
        Err(ServeError::InvalidKey)
    ));
    let any_page =
        Options { address: "127.0.0.1:0".parse().unwrap(), origins: vec!["*".into()], ..Default::default() };
    assert!(matches!(bind(any_page).await, Err(ServeError::InvalidOrigin(_))));
}

#[tokio::test]
async fn a_body_past_the_limit_gets_a_readable_refusal() {
    let server = serve(Options::default()).await;
    let response =
        server.ask("POST /sessions", &["content-type: application/json"], &"x".repeat((1 << 20) + 1)).await;
    assert!(response.starts_with("http/1.1 413") && response.contains("payload_too_large"), "{response}");
}

#[tokio::test]
async fn hanging_up_on_a_silent_stream_cancels_its_turn_and_shutting_down_ends_one() -> tavern_kit::Result<()>
{
    let server = serve(Options::default()).await;
    let sessions = Client::new(&server.url)?.sessions();
    let id = sessions.create(Default::default()).await?.id;
    let turn = SessionRespondFields { message: "Hi".into(), ..Default::default() };
    drop(sessions.respond_stream(&id, turn.clone()).await?);
    let idle = async {
        while sessions.get_active_run(&id).await.unwrap().active_run.is_some() {
            sleep(Duration::from_millis(5)).await;
        }
    };
    timeout(PATIENCE, idle).await.unwrap();

    let reply = sessions.respond_stream(&id, turn).await?;
    server.stop.notify_one();
    let ending = timeout(PATIENCE, reply.try_collect::<Vec<_>>()).await.unwrap();
    assert_eq!(ending.unwrap_err().kind, ErrorKind::Incomplete);
    Ok(())
}
