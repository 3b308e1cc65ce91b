use crate::tavern::*;

#[tokio::test]
async fn each_greeting_is_a_version_of_floor_zero() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    let floor = tavern.floors(&session).await[0].take();
    assert_eq!((&floor["page_count"], floor["pages"].as_array().unwrap().len()), (&json!(2), 1));
    assert_eq!(
        (&floor["active_page"], floor["active_page"].get("is_active")),
        (&floor["active_pages"][0], None)
    );

    let others = tavern.ok("pages.list", json!({ "floor_id": floor["id"], "is_active": false })).await;
    tavern.ok("pages.activate", json!({ "page_id": others[0]["id"] })).await;
    tavern.say(&session, "Hi").await;
    assert_eq!(tavern.model.last_prompt()[1..], ["Welcome, User", "Hi"]);
    assert_eq!(tavern.floors(&session).await[1]["active_page"], Value::Null);
}

#[tokio::test]
async fn the_timeline_is_cut_at_its_newest_end() {
    let tavern = Tavern::new();
    let session = tavern.session(&["a", "b", "c"]).await;
    let (_, page) =
        tavern.call("sessions.timeline", json!({ "session_id": session, "limit": 2, "offset": 1 })).await;
    assert_eq!(each(&page["data"]["floors"], "floor_no"), [1, 2]);
    let meta = json!({ "total": 4, "limit": 2, "offset": 1, "has_more": true, "sort_by": "floor_no", "sort_order": "asc" });
    assert_eq!(page["meta"], meta);
    tavern
        .refuses("sessions.timeline", json!({ "session_id": session, "limit": 201 }), "400 validation_error")
        .await;
}

#[tokio::test]
async fn lists_filter_sort_and_page() {
    let tavern = Tavern::new();
    for (title, status) in [("Dawn", "active"), ("100% dusk", "archived"), ("Dusk's end", "active")] {
        tavern.ok("sessions.create", json!({ "title": title, "status": status })).await;
    }
    for (query, titles) in [
        (json!({}), &["Dusk's end", "100% dusk", "Dawn"][..]),
        (json!({ "sort_order": "asc", "limit": 1, "offset": 1 }), &["100% dusk"]),
        (json!({ "keyword": "DUSK", "status": "active" }), &["Dusk's end"]),
        (json!({ "keyword": "%" }), &["100% dusk"]),
    ] {
        assert_eq!(each(&tavern.ok("sessions.list", query).await, "title"), titles);
    }
    for query in [
        json!({ "limit": 101 }),
        json!({ "offset": -1 }),
        json!({ "sort_by": "title" }),
        json!({ "status": "new" }),
    ] {
        tavern.refuses("sessions.list", query, "400 validation_error").await;
    }
}

#[tokio::test]
async fn an_update_keeps_what_is_absent_and_clears_what_is_null() {
    let tavern = Tavern::new();
    let id = tavern
        .id("sessions.create", json!({ "title": "Dawn", "tool_preset_key": "k", "metadata": { "a_b": 1.5 } }))
        .await;
    tavern.ok("sessions.update", json!({ "session_id": id, "tool_preset_key": null })).await;
    let session = tavern.ok("sessions.getDetail", json!({ "session_id": id })).await;
    assert_eq!((&session["title"], session.get("tool_preset_key")), (&json!("Dawn"), Some(&Value::Null)));
    assert_eq!(session["metadata"], json!({ "a_b": 1.5 }));
    for (mut changes, refusal) in [
        (json!({}), "400 validation_error"),
        (json!({ "title": "🐉".repeat(101) }), "400 validation_error"),
        (json!({ "character_snapshot": {} }), "400 validation_error"),
        (json!({ "character_id": "none" }), "404 character_not_found"),
        (json!({ "preset_id": "none" }), "404 preset_not_found"),
    ] {
        changes["session_id"] = id.clone();
        tavern.refuses("sessions.update", changes, refusal).await;
    }
}

#[tokio::test]
async fn deleting_takes_all_that_a_session_holds() {
    let tavern = Tavern::new();
    let session = tavern.session(&["Hi"]).await;
    tavern
        .refuses("sessions.batchDelete", json!({ "ids": [session, session] }), "400 validation_error")
        .await;
    let batch = tavern.ok("sessions.batchDelete", json!({ "ids": ["none", session] })).await;
    assert_eq!(each(&batch["results"], "action"), ["not_found", "deleted"]);
    for list in ["sessions.list", "floors.list", "pages.list", "messages.list"] {
        assert_eq!(tavern.ok(list, json!({})).await, json!([]));
    }
}
