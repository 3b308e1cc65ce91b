use serde_json::json;

use crate::{peer::*, program::*};

fn doctor(url: &str, key: &[&str]) -> Finished {
    Tavern::offline().run(&[&["doctor", "--server", url], key].concat())
}

#[test]
fn our_own_server_is_healthy_and_lacks_what_it_does_not_embed() {
    let tavern = Tavern::offline();
    let server = tavern.serve(&["--memory"]);
    tavern.run(&["chat", "--server", &server.url, "-m", "Hi"]).output();
    let report = doctor(&server.url, &[]).output();
    let findings =
        ["ok    server", "ok    key", "ok    streaming", "warn  routes", "mcp: all", "ok    lists"];
    assert_in_order(&report, &findings);
    assert!(!report.contains("sessions.respond"), "{report}");
}

#[test]
fn tells_of_a_wrong_key_and_of_streaming_that_is_off() {
    let tavern = Tavern::offline();
    let server = tavern.serve(&["--memory", "--key", "sesame", "--no-streaming"]);
    for key in [&[][..], &["--key", "barley"]] {
        let refused = doctor(&server.url, key);
        assert_in_order(&refused.stdout, &["ok    server", "FAIL  key", "TAVERN_KEY"]);
        assert_eq!(refused.code, Some(1));
    }
    assert_in_order(
        &doctor(&server.url, &["--key", "sesame"]).output(),
        &["accepted", "warn  streaming  off"],
    );
}

#[test]
fn tells_of_a_server_that_is_absent_or_something_else() {
    let (dead, _reserved) = dead_address();
    let site = Peer::start(|_| page("<h1>My blog</h1>"));
    for (url, cause) in [(&dead, "could not connect"), (&site.url, "My blog")] {
        let report = doctor(url, &[]);
        assert_in_order(&report.stdout, &["FAIL  server", url, cause]);
        assert_eq!((report.code, report.stdout.lines().count()), (Some(1), 1));
    }
}

#[test]
fn finds_drift_by_reading_alone() {
    let server = Peer::start(|request| {
        let paths = json!({ "/sessions/": { "get": {} }, "/characters": { "get": {} }, "/characters/{id}/versions": { "get": {} } });
        let character = json!({ "id": "c1", "name": "Ira", "source": "x", "status": "active", "revision": 0, "created_at": 1, "updated_at": 1 });
        let version = json!({ "id": "v1", "character_id": "c1", "version_no": "first", "content_hash": "h", "created_at": 1 });
        match &*request.route {
            "GET /health" => json(200, json!({ "ok": true })),
            "GET /openapi.json" => json(200, json!({ "paths": paths })),
            "GET /sessions" => json(200, json!({ "data": [] })),
            "GET /characters" => json(200, json!({ "data": [character] })),
            "GET /characters/c1/versions" => json(200, json!({ "data": [version] })),
            _ => json(404, json!({ "error": { "code": "not_found", "message": "No such route" } })),
        }
    });
    let report = doctor(&server.url, &[]);
    let findings = [
        "streaming  not known",
        "sessions.create: POST /sessions",
        "FAIL  lists      2 of 3",
        "characters.listVersions",
        "data[0].version_no must be a whole number",
    ];
    assert_in_order(&report.stdout, &findings);
    assert!(!report.stdout.contains("sessions.list:"), "{report:?}");
    assert_eq!(report.code, Some(1));
    assert!(server.requests.try_iter().all(|request| request.route.starts_with("GET ")));
}
