use super::server::{Reply, Server, hello};

fn redirect(status: u16, location: &str) -> Reply {
    Reply::status(status).header("location", location)
}

#[tokio::test]
async fn a_redirect_within_the_origin_keeps_the_credentials() {
    let server =
        Server::answering([redirect(301, "/v2/health"), redirect(302, "check?x=1"), Reply::healthy()]).await;
    server.builder().api_key("key").build().unwrap().health().get().await.unwrap();
    assert_eq!(server.targets(), ["/health", "/v2/health", "/v2/check?x=1"]);
    assert_eq!(server.requests()[2].headers.get("authorization"), Some("Bearer key"));
}

#[tokio::test]
async fn no_credential_follows_to_another_origin() {
    let other = Server::answering([redirect(307, "/further"), Reply::turn()]).await;
    let server = Server::answering([redirect(308, &other.url)]).await;
    let client = server.builder().api_key("secret").header("x-api-key", "secret").build().unwrap();
    client.sessions().respond("s1", hello()).account_id("secret").await.unwrap();
    assert_eq!(other.targets(), ["/", "/further"]);
    for request in other.requests() {
        assert!(request.headers.iter().all(|(_, value)| !value.contains("secret")), "{request:?}");
        assert_eq!((&*request.method, &request.json()["message"]), ("POST", &"Hello".into()));
    }
}

#[tokio::test]
async fn a_write_is_never_turned_into_a_read() {
    let server = Server::answering([redirect(302, "/login"), Reply::turn()]).await;
    let error = server.client().sessions().respond("s1", hello()).await.unwrap_err();
    assert_eq!(error.message, format!("The server redirects to {}/login: use that address", server.url));
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn a_loop_ends() {
    let server = Server::answering([redirect(302, "/health")]).await;
    let error = server.client().health().get().await.unwrap_err();
    assert!(error.message.ends_with("redirects more than 5 times"), "{error}");
    assert_eq!(server.requests().len(), 6);
}
