//! An HTTP server that follows a script, and keeps what it was sent.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::{Value, json};
use tavern_kit::{
    Client, ClientBuilder, RetryPolicy,
    api::SessionRespondFields,
    transport::{Bytes, Headers},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::watch,
};

pub const DONE: &str =
    "event: done\ndata: {\"floor_id\":\"f1\",\"floor_no\":1,\"generated_text\":\"All\"}\n\n";

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Received>>>,
    progress: watch::Sender<Progress>,
}

#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub requests: usize,
    pub bytes_sent: usize,
    /// Connections that the client closed before their reply had ended.
    pub hang_ups: usize,
}

#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    /// The path with its query.
    pub target: String,
    pub headers: Headers,
    pub body: Vec<u8>,
}

#[derive(Clone)]
pub struct Reply {
    /// Without one, not even a head is sent.
    status: Option<u16>,
    headers: Headers,
    pieces: Vec<Bytes>,
    ending: Ending,
}

#[derive(Clone, Copy)]
enum Ending {
    Whole,
    Cut,
    Stall,
}

impl Server {
    /// Gives the replies in turn, and the last one from then on.
    pub async fn answering(replies: impl IntoIterator<Item = Reply>) -> Self {
        let mut replies: Vec<_> = replies.into_iter().collect();
        Self::new(move |_| if replies.len() > 1 { replies.remove(0) } else { replies[0].clone() }).await
    }

    pub async fn new(mut reply_to: impl FnMut(&Received) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self { url, requests: Arc::default(), progress: watch::Sender::default() };
        let (requests, progress) = (server.requests.clone(), server.progress.clone());
        tokio::spawn(async move {
            loop {
                let mut socket = BufReader::new(listener.accept().await.unwrap().0);
                socket.get_ref().set_nodelay(true).unwrap();
                let Ok(request) = Received::read(&mut socket).await else { continue };
                let (reply, progress) = (reply_to(&request), progress.clone());
                requests.lock().unwrap().push(request);
                progress.send_modify(|progress| progress.requests += 1);
                tokio::spawn(async move {
                    if reply.write(socket.into_inner(), &progress).await.is_err() {
                        progress.send_modify(|progress| progress.hang_ups += 1);
                    }
                });
            }
        });
        server
    }

    /// With the default number of retries, but no waits between them.
    pub fn builder(&self) -> ClientBuilder {
        Client::builder(&self.url).retry(RetryPolicy { base_delay_ms: Some(0), ..Default::default() })
    }

    pub fn client(&self) -> Client {
        self.builder().build().unwrap()
    }

    pub fn requests(&self) -> Vec<Received> {
        self.requests.lock().unwrap().clone()
    }

    pub fn targets(&self) -> Vec<String> {
        self.requests().into_iter().map(|request| request.target).collect()
    }

    pub fn progress(&self) -> Progress {
        *self.progress.borrow()
    }

    pub async fn until(&self, condition: impl FnMut(&Progress) -> bool) {
        let mut progress = self.progress.subscribe();
        let met = tokio::time::timeout(Duration::from_secs(60), progress.wait_for(condition)).await;
        met.expect("the server never saw it").unwrap();
    }
}

impl Received {
    async fn read(socket: &mut BufReader<TcpStream>) -> std::io::Result<Self> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if socket.read_line(&mut head).await? == 0 {
                return Err(std::io::ErrorKind::UnexpectedEof.into());
            }
        }
        let headers: Headers = head.lines().skip(1).filter_map(|line| line.split_once(": ")).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        socket.read_exact(&mut body).await?;
        let mut words = head.split(' ').map(str::to_owned);
        Ok(Self { method: words.next().unwrap(), target: words.next().unwrap(), headers, body })
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn query(&self, key: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.target.split_once('?')?.1.as_bytes());
        pairs.find(|pair| pair.0 == key).map(|pair| pair.1.into_owned())
    }
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self { status: Some(status), ..Self::nothing() }
    }

    /// Closes the connection without a byte.
    pub fn nothing() -> Self {
        Self { status: None, headers: Headers::default(), pieces: Vec::new(), ending: Ending::Whole }
    }

    pub fn text(status: u16, content_type: &str, body: impl Into<Bytes>) -> Self {
        Self::status(status).header("content-type", content_type).then(body)
    }

    pub fn json(body: Value) -> Self {
        Self::text(200, "application/json", body.to_string())
    }

    pub fn data(data: Value) -> Self {
        Self::json(json!({ "data": data }))
    }

    pub fn healthy() -> Self {
        Self::json(json!({ "service": "tavern", "database": "ready" }))
    }

    pub fn turn() -> Self {
        Self::data(json!({ "floor_id": "f1", "floor_no": 1, "generated_text": "All" }))
    }

    pub fn error(status: u16, code: &str) -> Self {
        Self { status: Some(status), ..Self::json(json!({ "error": { "code": code, "message": "No" } })) }
    }

    pub fn events(text: impl Into<Bytes>) -> Self {
        Self::text(200, "text/event-stream", text)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.set(name, value);
        self
    }

    /// More of the body, in a write of its own.
    pub fn then(mut self, piece: impl Into<Bytes>) -> Self {
        self.pieces.push(piece.into());
        self
    }

    /// The connection closes before the body has ended.
    pub fn then_cut(self) -> Self {
        Self { ending: Ending::Cut, ..self }
    }

    /// The server falls silent until the client hangs up.
    pub fn then_stall(self) -> Self {
        Self { ending: Ending::Stall, ..self }
    }

    async fn write(self, mut socket: TcpStream, progress: &watch::Sender<Progress>) -> std::io::Result<()> {
        let chunked =
            self.status.is_some_and(|status| status != 204) && self.headers.get("content-length").is_none();
        if let Some(status) = self.status {
            let framing = chunked.then_some(("transfer-encoding", "chunked"));
            let headers =
                self.headers.iter().chain(framing).map(|(name, value)| format!("{name}: {value}\r\n"));
            let head =
                format!("HTTP/1.1 {status} -\r\nconnection: close\r\n{}\r\n", headers.collect::<String>());
            socket.write_all(head.as_bytes()).await?;
        }
        for piece in self.pieces.iter().filter(|piece| !piece.is_empty()) {
            let (start, end) =
                if chunked { (format!("{:x}\r\n", piece.len()), "\r\n") } else { Default::default() };
            socket.write_all(&[start.as_bytes(), piece, end.as_bytes()].concat()).await?;
            progress.send_modify(|progress| progress.bytes_sent += piece.len());
            tokio::task::yield_now().await;
        }
        match self.ending {
            Ending::Whole if chunked => socket.write_all(b"0\r\n\r\n").await,
            Ending::Whole | Ending::Cut => Ok(()),
            Ending::Stall => socket.read_u8().await.map(drop),
        }
    }
}

pub fn chunk(text: &str) -> String {
    format!("event: chunk\ndata: {}\n\n", json!({ "chunk": text }))
}

pub fn hello() -> SessionRespondFields {
    SessionRespondFields { message: "Hello".into(), ..Default::default() }
}
