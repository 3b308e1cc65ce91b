//! Proxies and certificates. Both are set through the environment, so a child process makes those calls.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::Command,
    sync::Arc,
};

use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};
use tavern_kit::{Client, ErrorKind, transport::ReqwestTransport};

use super::server::{Reply, Server};

#[tokio::test]
#[ignore = "run by the other tests, in a process of its own"]
async fn child() {
    let Ok(url) = env::var("CHILD_URL") else { return };
    let outcome = Client::new(url).unwrap().health().get().await;
    println!("<{}>", outcome.map_or_else(|error| error.to_string(), |health| health.database.unwrap()));
}

/// What `health.get` gives in a process with just this environment.
async fn health_with(url: &str, variable: &str, value: &str) -> String {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", "client::network::child", "--ignored", "--nocapture"]);
    child.env_clear().env("CHILD_URL", url).env(variable, value);
    let output = tokio::task::spawn_blocking(move || child.output()).await.unwrap().unwrap();
    String::from_utf8(output.stdout).unwrap().split(['<', '>']).nth(1).unwrap().to_owned()
}

/// The URL of a healthy server, and its self-signed certificate.
#[allow(deprecated, reason = "rustls is built with ring alone, so there is no provider to choose")]
fn secure_server() -> (String, String) {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
    let config = ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.der().clone()], key);
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming() {
            let mut tls = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket.unwrap());
            if BufReader::new(&mut tls).lines().map_while(Result::ok).any(|line| line.is_empty()) {
                write!(tls, "HTTP/1.1 200 OK\r\ncontent-length: 20\r\n\r\n{{\"database\":\"ready\"}}")
                    .unwrap();
            }
        }
    });
    (url, identity.cert.pem())
}

#[tokio::test]
async fn a_proxy_is_used_but_not_for_loopback() {
    let (proxy, server) =
        (Server::answering([Reply::healthy()]).await, Server::answering([Reply::healthy()]).await);
    for url in ["http://tavern.invalid", &server.url, &server.url.replace("127.0.0.1", "localhost")] {
        assert_eq!(health_with(url, "HTTP_PROXY", &proxy.url).await, "ready");
    }
    assert_eq!(proxy.targets(), ["http://tavern.invalid/health"]);
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn a_proxy_that_refuses_is_named_as_the_cause() {
    let proxy = Server::answering([Reply::status(407)]).await;
    let error = health_with("https://tavern.invalid", "HTTPS_PROXY", &proxy.url).await;
    assert!(error.contains("could not connect") && error.contains("proxy"), "{error}");
}

#[tokio::test]
async fn an_unknown_certificate_is_refused_until_it_is_trusted() {
    let (url, pem) = secure_server();
    let error = Client::new(&url).unwrap().health().get().await.unwrap_err();
    assert_eq!((error.kind, error.may_have_run), (ErrorKind::Network, false));
    assert!(error.message.contains("certificate"), "{error}");

    let transport = ReqwestTransport::new().unwrap().trusting(pem.as_bytes()).unwrap();
    Client::builder(url).transport(transport).build().unwrap().health().get().await.unwrap();
    assert!(
        ReqwestTransport::new()
            .unwrap()
            .trusting(b"text")
            .unwrap_err()
            .message
            .contains("no PEM certificate")
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_systems_roots_are_trusted() {
    let ((url, pem), mut store) = (secure_server(), tempfile::NamedTempFile::new().unwrap());
    store.write_all(pem.as_bytes()).unwrap();
    assert_eq!(health_with(&url, "SSL_CERT_FILE", store.path().to_str().unwrap()).await, "ready");
}
