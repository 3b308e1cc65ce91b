//! A model server on a real socket that says what it is told to, and a way to hear a whole reply.

use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};
use tavern_engine::model::*;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc,
};

pub const KEY: &str = "sk-test-0123456789abcdef";
pub const STREAM_HEAD: &str =
    "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n";
pub const DONE: &str = "data: [DONE]\n\n";

pub struct Provider {
    pub url: String,
    requests: mpsc::UnboundedReceiver<Received>,
}

pub struct Received {
    pub head: String,
    pub body: Value,
    /// Still open, for a provider that stalls.
    pub socket: TcpStream,
}

impl Provider {
    /// Gives each request the next response, and hangs up.
    pub async fn answering(responses: &[String]) -> Self {
        Self::start(responses.to_vec(), true).await
    }

    /// Writes `start` and then says nothing.
    pub async fn stalling(start: String) -> Self {
        Self::start(vec![start], false).await
    }

    async fn start(responses: Vec<String>, hangs_up: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            for response in responses.iter().cycle() {
                let mut socket = BufReader::new(listener.accept().await.unwrap().0);
                let mut head = String::new();
                while socket.read_line(&mut head).await.unwrap() > 2 {}
                let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
                let mut body = vec![0; length.parse().unwrap()];
                socket.read_exact(&mut body).await.unwrap();
                let mut socket = socket.into_inner();
                socket.write_all(response.as_bytes()).await.unwrap();
                if hangs_up {
                    socket.shutdown().await.unwrap();
                }
                let _ = sender.send(Received { head, body: serde_json::from_slice(&body).unwrap(), socket });
            }
        });
        Self { url, requests }
    }

    pub fn model(&self) -> OpenAiCompatible {
        OpenAiCompatible::new(&self.url, "tiny", Some(KEY)).unwrap()
    }

    pub async fn received(&mut self) -> Received {
        tokio::time::timeout(Duration::from_secs(10), self.requests.recv()).await.unwrap().unwrap()
    }

    pub fn request_count(&self) -> usize {
        self.requests.len()
    }
}

pub fn response(status: u16, content_type: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\ncontent-type: {content_type}\r\nconnection: close\r\n\r\n{body}")
}

pub fn event(data: Value) -> String {
    format!("data: {data}\n\n")
}

pub fn delta(delta: Value) -> String {
    event(json!({ "choices": [{ "delta": delta }] }))
}

pub fn content(text: &str) -> String {
    delta(json!({ "content": text }))
}

pub fn finish(reason: &str) -> String {
    event(json!({ "choices": [{ "delta": {}, "finish_reason": reason }] }))
}

pub fn hello() -> ModelRequest {
    ModelRequest::new([ModelMessage::user("Hello")])
}

#[derive(Debug, Default, PartialEq)]
pub struct Heard {
    pub text: String,
    pub reasoning: String,
    pub reason: Option<FinishReason>,
    pub usage: Option<ModelUsage>,
}

pub async fn hear(model: &dyn Model, request: ModelRequest) -> Result<Heard, ModelError> {
    let mut items: Vec<_> = model.stream(request).collect().await;
    let last = items.pop().expect("an ending");
    let mut heard = Heard::default();
    for item in items {
        match item {
            Ok(ModelEvent::Text(piece)) if !piece.is_empty() => heard.text += &piece,
            Ok(ModelEvent::Reasoning(piece)) if !piece.is_empty() => heard.reasoning += &piece,
            other => panic!("{other:?} before the end"),
        }
    }
    let ending = last.inspect_err(|error| assert_eq!(error.partial_text, heard.text))?;
    let ModelEvent::Finished { reason, usage, .. } = ending else { panic!("the last item is {ending:?}") };
    Ok(Heard { reason, usage, ..heard })
}

/// What comes of a stream with these events.
pub async fn streamed(events: &[&str]) -> Result<Heard, ModelError> {
    hear(&Provider::answering(&[STREAM_HEAD.to_owned() + &events.concat()]).await.model(), hello()).await
}

/// The blocks of a whole reply, as JSON.
pub async fn blocks(model: &dyn Model) -> Result<Value, ModelError> {
    match model.stream(hello()).collect::<Vec<_>>().await.pop().expect("an ending")? {
        ModelEvent::Finished { content, .. } => Ok(json!(content)),
        other => panic!("the last item is {other:?}"),
    }
}
