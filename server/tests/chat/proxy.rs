//! A TCP proxy that cuts connections, and asks for a token that keeps expiring.

use std::{
    io,
    net::SocketAddr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

use tavern_kit::{Client, transport::Headers};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use crate::stage::hurried;

const REQUESTS_A_TOKEN: usize = 17;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    Never,
    BeforeServer,
    /// After so many events have passed.
    AtEvent(usize),
    /// After so many bytes of the response, its head included.
    AtByte(usize),
}

pub struct Proxy {
    pub client: Client,
    pub renewals: Arc<AtomicUsize>,
}

impl Proxy {
    /// `plan` is given the first line of each request.
    pub async fn start(server: SocketAddr, plan: impl FnMut(&str) -> Cut + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (plan, requests) = (Arc::new(Mutex::new(plan)), Arc::new(AtomicUsize::new(0)));
        let counted = requests.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                let (plan, token) = (plan.clone(), counted.fetch_add(1, SeqCst) / REQUESTS_A_TOKEN);
                tokio::spawn(relay(socket, server, token, move |line| plan.lock().unwrap()(line)));
            }
        });

        let (token, renewals) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
        let renewed = renewals.clone();
        let credentials = move |rejected| {
            if rejected {
                token.store(requests.load(SeqCst) / REQUESTS_A_TOKEN, SeqCst);
                renewed.fetch_add(1, SeqCst);
            }
            std::future::ready(Ok(Headers::from_iter([("x-api-key", token.load(SeqCst).to_string())])))
        };
        Self { client: hurried(&url).header_provider(credentials).build().unwrap(), renewals }
    }
}

/// One request for each connection.
async fn relay(
    socket: TcpStream,
    server: SocketAddr,
    token: usize,
    plan: impl FnOnce(&str) -> Cut,
) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let (mut client, mut head) = (BufReader::new(socket), String::new());
    while !head.ends_with("\r\n\r\n") {
        if client.read_line(&mut head).await? == 0 {
            return Ok(());
        }
    }
    let header = |name| head.lines().find_map(|line| line.strip_prefix(name)?.parse::<usize>().ok());
    let mut body = vec![0; header("content-length: ").unwrap_or(0)];
    client.read_exact(&mut body).await?;
    if header("x-api-key: ") != Some(token) {
        let error = r#"{"error":{"code":"auth_invalid_token","message":"Expired"}}"#;
        let head = "HTTP/1.1 403 Forbidden\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n";
        return client.write_all([head, error].concat().as_bytes()).await;
    }
    let cut = plan(head.lines().next().unwrap());
    if cut == Cut::BeforeServer {
        return Ok(());
    }
    let mut upstream = TcpStream::connect(server).await?;
    upstream
        .write_all(&[head.trim_end().as_bytes(), b"\r\nconnection: close\r\n\r\n", &body].concat())
        .await?;

    let (mut response, mut sent) = (Vec::new(), 0);
    loop {
        let has_ended = upstream.read_buf(&mut response).await? == 0;
        let mut boundaries =
            response.windows(2).enumerate().filter(|(_, pair)| pair == b"\n\n").map(|(at, _)| at + 2);
        // The client's waits are shortened, and the server's are not: it must have begun before the cut is seen.
        if !has_ended && boundaries.clone().next().is_none() {
            continue;
        }
        let end = match cut {
            Cut::AtEvent(0) => response.windows(4).position(|four| four == b"\r\n\r\n").map(|at| at + 4),
            Cut::AtEvent(count) => boundaries.nth(count - 1),
            Cut::AtByte(count) => Some(count).filter(|&count| count <= response.len()),
            Cut::Never | Cut::BeforeServer => None,
        };
        client.write_all(&response[sent..end.unwrap_or(response.len())]).await?;
        sent = response.len();
        if has_ended || end.is_some() {
            return Ok(());
        }
    }
}
