use serde_json::json;
use tavern_kit::{Client, Json, RawRequest};

use crate::program::*;

#[tokio::test]
async fn serves_the_chats_in_home_until_its_input_closes() {
    let tavern = Tavern::offline();
    let (mut stored, in_memory) = (tavern.serve(&[]), tavern.serve(&["--memory"]));
    tavern.run(&["chat"]).output();
    for (server, count) in [(&stored, 1), (&in_memory, 0)] {
        let sessions = Client::new(&server.url).unwrap().sessions().list(Default::default()).await.unwrap();
        assert_eq!(sessions.len(), count);
    }
    drop(stored.process.stdin.take());
    assert!(stored.process.wait().unwrap().success());
}

#[test]
fn says_why_it_cannot_start() {
    let mut tavern = Tavern::offline();
    let server = tavern.serve(&["--memory"]);
    let port = server.url.rsplit(':').next().unwrap();
    tavern.run(&["serve", "--exit-with-stdin", "--port", port]).assert_failed(&["Cannot listen", port]);

    tavern.variables.push(("TAVERN_MODEL", "tiny".into()));
    tavern.run(&["serve", "--exit-with-stdin", "--port", "0"]).assert_failed(&["TAVERN_MODEL_URL"]);
}

#[tokio::test]
async fn the_gateway_offers_the_model_of_the_settings_file() {
    let tavern = Tavern::offline();
    let settings =
        json!({"session": {"model": "tiny", "baseUrl": "http://127.0.0.1:9/v1", "contextWindow": 4096}});
    // As Windows PowerShell saves it.
    let utf16: Vec<u8> = format!("\u{FEFF}{settings}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, utf16).unwrap();

    let server = tavern.serve(&["--memory", "--config", file.path().to_str().unwrap()]);
    let client = Client::new(&server.url).unwrap();
    let mut answer = client.fetch(RawRequest::get("/v1/gateway/config"), &Default::default()).await.unwrap();
    let config: Json = serde_json::from_slice(&answer.bytes().await.unwrap()).unwrap();
    assert_eq!(config["models"]["main"]["contextWindow"], 4096, "{config}");
}

#[test]
fn a_misspelt_setting_stops_it() {
    let tavern = Tavern::offline();
    for (settings, name) in [
        (json!({"session": {"permissions": {}}}), "`permissions`"),
        (json!({"worker": {"lease_ms": 100}}), "`lease_ms`"),
    ] {
        tavern.save("tavern.json", settings);
        let arguments = ["serve", "--exit-with-stdin", "--port", "0", "--config", "tavern.json"];
        tavern.run(&arguments).assert_failed(&["tavern.json", name]);
    }
}
