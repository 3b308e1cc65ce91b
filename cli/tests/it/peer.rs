//! A scripted HTTP server on loopback, to stand for a model or for a server that has drifted.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tokio::net::TcpSocket;

pub const PATIENCE: Duration = Duration::from_secs(30);

pub struct Peer {
    pub url: String,
    pub requests: Receiver<Request>,
}

pub struct Request {
    /// Such as `GET /health`, without the query.
    pub route: String,
    pub body: String,
    socket: TcpStream,
}

pub enum Answer {
    Whole(String),
    /// Followed by silence, with the connection open.
    Stalled(String),
}

impl Peer {
    pub fn start(mut answer: impl FnMut(&Request) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::channel();
        thread::spawn(move || {
            for request in listener.incoming().map(|socket| Request::read(socket.unwrap())) {
                let answer = answer(&request);
                let mut socket = request.socket.try_clone().unwrap();
                let _ = sender.send(request);
                let _ = match answer {
                    Answer::Whole(text) => {
                        socket.write_all(text.as_bytes()).and(socket.shutdown(Shutdown::Write))
                    }
                    Answer::Stalled(text) => socket.write_all(text.as_bytes()),
                };
            }
        });
        Self { url, requests }
    }

    /// A model that gives these answers in turn.
    pub fn model(answers: impl IntoIterator<Item = Answer, IntoIter: Send + 'static>) -> Self {
        let mut answers = answers.into_iter();
        Self::start(move |_| answers.next().expect("no further call to the model"))
    }

    pub fn next_request(&self) -> Request {
        self.requests.recv_timeout(PATIENCE).unwrap()
    }
}

impl Request {
    fn read(socket: TcpStream) -> Self {
        let (mut reader, mut head, mut body) = (BufReader::new(socket), String::new(), String::new());
        while reader.read_line(&mut head).unwrap() > 2 {}
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        reader.by_ref().take(length.unwrap_or(0)).read_to_string(&mut body).unwrap();
        let route = head.split([' ', '?']).take(2).collect::<Vec<_>>().join(" ");
        Self { route, body, socket: reader.into_inner() }
    }

    #[track_caller]
    pub fn assert_hung_up(mut self) {
        self.socket.set_read_timeout(Some(PATIENCE)).unwrap();
        assert_eq!(self.socket.read(&mut [0]).unwrap(), 0);
    }
}

fn response(status: u16, content_type: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\ncontent-type: {content_type}\r\nconnection: close\r\n\r\n{body}")
}

pub fn page(body: &str) -> Answer {
    Answer::Whole(response(200, "text/html", body))
}

pub fn json(status: u16, body: Value) -> Answer {
    Answer::Whole(response(status, "application/json", &body.to_string()))
}

/// The start of a model's reply.
pub fn pieces(pieces: &[&str]) -> String {
    let event = |piece| format!("data: {}\n\n", json!({ "choices": [{ "delta": { "content": piece } }] }));
    response(200, "text/event-stream", &pieces.iter().map(event).collect::<String>())
}

pub fn reply(text: &[&str]) -> Answer {
    Answer::Whole(pieces(text) + "data: [DONE]\n\n")
}

/// An address that refuses connections for as long as the socket is kept.
pub fn dead_address() -> (String, TcpSocket) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    (format!("http://{}", socket.local_addr().unwrap()), socket)
}
