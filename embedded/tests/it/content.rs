use crate::tavern::*;

#[tokio::test]
async fn a_committed_floor_is_read_only() {
    let tavern = Tavern::new();
    let floor = tavern.floors(&tavern.session(&["Hi"]).await).await[1].take();
    let (page, message) = (&floor["pages"][0]["id"], &floor["messages"][0]["id"]);
    for (name, input) in [
        ("pages.create", json!({ "floor_id": floor["id"], "page_no": 2, "page_kind": "output" })),
        ("pages.update", json!({ "page_id": page, "version": 2 })),
        ("pages.remove", json!({ "page_id": page })),
        ("messages.create", json!({ "page_id": page, "seq": 1, "role": "user", "content": "x" })),
        ("messages.update", json!({ "message_id": message, "content": "x" })),
        ("messages.remove", json!({ "message_id": message })),
        ("messages.batchUpdateVisibility", json!({ "ids": [message], "is_hidden": true })),
    ] {
        tavern.refuses(name, input, "409 content_target_locked").await;
    }
    tavern.refuses("pages.activate", json!({ "page_id": page }), "409 page_activation_not_allowed").await;
}

#[tokio::test]
async fn a_draft_floor_keeps_its_places_unique() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    let floor = tavern
        .id("floors.create", json!({ "session_id": session, "branch_id": "main", "floor_no": 1 }))
        .await;
    let mut page = json!({ "floor_id": floor, "page_no": 0, "page_kind": "output" });
    let first = tavern.ok("pages.create", page.clone()).await;
    tavern.refuses("pages.create", page.clone(), "409 page_conflict").await;
    page["version"] = json!(2);
    assert_eq!(
        [&first["is_active"], &tavern.ok("pages.create", page.clone()).await["is_active"]],
        [true, false]
    );
    page["is_active"] = json!(true);
    tavern.refuses("pages.create", page, "400 validation_error").await;

    let message = json!({ "page_id": first["id"], "seq": 0, "role": "user", "content": "x" });
    let id = tavern.id("messages.create", message.clone()).await;
    tavern.refuses("messages.create", message, "409 message_conflict").await;
    let error = tavern
        .refuses(
            "messages.getManualRevisions",
            json!({ "message_id": id }),
            "409 manual_revision_invalid_state",
        )
        .await;
    assert_eq!(error["details"]["reason"], "floor_not_committed");
    for (changes, refusal) in [
        (json!({ "floor_id": floor, "state": "committed" }), "400 floor_patch_restricted_field"),
        (json!({ "floor_id": floor, "token_in": 1, "floor_no": 2 }), "400 floor_patch_mixed_fields"),
        (json!({ "floor_id": floor, "parent_floor_id": floor }), "400 floor_patch_topology_invalid"),
        (json!({ "floor_id": floor, "floor_no": 0 }), "409 constraint_error"),
    ] {
        tavern.refuses("floors.update", changes, refusal).await;
    }
}

#[tokio::test]
async fn a_revision_changes_the_story_but_not_the_result() {
    let tavern = Tavern::new();
    let session = tavern.session(&["Hi"]).await;
    let floor = tavern.floors(&session).await[1].take();
    let (page, message) = (&floor["pages"][1]["id"], &floor["messages"][1]["id"]);
    let edit = |content: &str| json!({ "message_id": message, "content": content, "expected_latest_revision_no": 0 });
    tavern.ok("messages.createManualRevision", edit("One")).await;
    let error =
        tavern.refuses("messages.createManualRevision", edit("Rival"), "409 manual_revision_conflict").await;
    assert_eq!(
        (&error["details"]["current_content"], &error["details"]["current_latest_revision_no"]),
        (&json!("One"), &json!(1))
    );

    let by_page =
        json!({ "page_id": page, "content": "Two", "expected_latest_revision_no": 1, "reason": "tone" });
    let items = tavern.ok("pages.createManualRevision", by_page).await["items"].take();
    assert_eq!(each(&items, "original_content"), ["Re: Hi", "Re: Hi"]);
    assert_eq!(each(&items, "previous_content"), ["Re: Hi", "One"]);
    assert_eq!(each(&items, "requested_target_id"), [message.clone(), page.clone()]);
    assert_eq!(
        tavern.ok("floors.getResult", json!({ "floor_id": floor["id"] })).await["generated_text"],
        "Re: Hi"
    );
    assert_eq!(tavern.story(&session).await, ["Hello", "Hi", "Two"]);

    tavern.ok("sessions.regenerate", json!({ "session_id": session })).await;
    let error = tavern
        .refuses("messages.createManualRevision", edit("Late"), "409 manual_revision_invalid_state")
        .await;
    assert_eq!(error["details"]["reason"], "floor_superseded");
}
