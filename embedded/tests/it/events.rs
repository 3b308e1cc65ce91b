use std::time::Duration;

use crate::tavern::*;

async fn project_of(tavern: &Tavern, session: &Value) -> Value {
    tavern.ok("sessions.getScope", json!({ "session_id": session })).await["project_id"].take()
}

#[tokio::test]
async fn the_list_pages_by_sequence_and_filters() {
    let tavern = Tavern::new();
    let session = tavern.session(&["Secret", "b"]).await;
    let project = project_of(&tavern, &session).await;
    let other = tavern.id("sessions.create", json!({ "project_id": project })).await;
    tavern.ok("sessions.update", json!({ "session_id": other, "status": "archived" })).await;
    tavern.ok("sessions.update", json!({ "session_id": session, "title": "Dusk" })).await;
    for (mut query, sequences, next_after, has_more) in [
        (json!({ "limit": 2 }), &[1, 2][..], 2, true),
        (json!({ "after": 2, "limit": 2 }), &[3, 4], 4, true),
        (json!({ "after": 3 }), &[4, 5], 5, false),
        (json!({ "after": 9 }), &[], 9, false),
        (json!({ "types": "session.archived,,session.created" }), &[3, 4], 4, false),
        (json!({ "session_id": session }), &[1, 2, 5], 5, false),
    ] {
        query["project_id"] = project.clone();
        let page = tavern.ok("projects.listEvents", query).await;
        assert_eq!(each(&page["items"], "sequence"), sequences);
        assert_eq!((&page["next_after"], &page["has_more"]), (&json!(next_after), &json!(has_more)));
        assert!(!page.to_string().contains("Secret"));
    }
    for name in ["projects.listEvents", "projects.streamEvents"] {
        tavern.refuses(name, json!({ "project_id": "none" }), "404 project_not_found").await;
        tavern.refuses(name, json!({ "project_id": project, "after": -1 }), "400 invalid_event_cursor").await;
        tavern
            .refuses(
                name,
                json!({ "project_id": project, "session_id": "none" }),
                "400 session_project_mismatch",
            )
            .await;
    }
}

#[tokio::test]
async fn the_stream_replays_and_goes_live_without_a_gap_or_a_repeat() {
    let tavern = Tavern::with(Options { heartbeat: PATIENCE * 10, ..Default::default() });
    let session = tavern.session(&[]).await;
    let rename = async |times| {
        for _ in 0..times {
            tavern.ok("sessions.update", json!({ "session_id": session, "title": "Dusk" })).await;
        }
    };
    rename(520).await;
    let input = json!({ "project_id": project_of(&tavern, &session).await });
    let mut events = Events::of(tavern.send("projects.streamEvents", input, &[("last-event-id", "5")]).await);
    let reading = async {
        for sequence in 6..=560 {
            assert_eq!(events.next().await.unwrap().1["sequence"], sequence);
        }
    };
    tokio::join!(rename(40), reading);
}

#[tokio::test]
async fn a_quiet_stream_has_heartbeats_and_ends_when_the_server_closes() {
    let tavern = Tavern::with(Options { heartbeat: Duration::from_millis(5), ..Default::default() });
    let session = tavern.session(&["Hi"]).await;
    let input = json!({ "project_id": project_of(&tavern, &session).await, "after": 1 });
    let mut events = tavern.stream("projects.streamEvents", input).await;
    for _ in 0..3 {
        assert_eq!(events.next().await.unwrap().0, ": heartbeat");
    }
    tavern.embedded.close().await;
    assert!(events.rest().await.iter().all(|(name, _)| name == ": heartbeat"));
}

#[tokio::test]
async fn projects_page_by_cursor() {
    let tavern = Tavern::new();
    for title in ["a", "b", "c"] {
        tavern.ok("sessions.create", json!({ "title": title })).await;
    }
    let first = tavern.ok("projects.list", json!({ "limit": 2 })).await;
    let last = tavern.ok("projects.list", json!({ "limit": 2, "cursor": first["next_cursor"] })).await;
    assert_eq!([each(&first["items"], "name"), each(&last["items"], "name")].concat(), ["c", "b", "a"]);
    assert_eq!(last["next_cursor"], Value::Null);
    tavern.refuses("projects.list", json!({ "cursor": "nonsense" }), "400 invalid_cursor").await;
}
