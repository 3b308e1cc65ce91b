use crate::tavern::*;

async fn export(tavern: &Tavern, input: Value) -> Value {
    serde_json::from_str(&text(tavern.send("exports.character", input, &[]).await).await).unwrap()
}

#[tokio::test]
async fn a_card_comes_back_with_every_field() {
    let tavern = Tavern::new();
    let data = json!({ "name": "伊拉", "nickname": "I", "assets": [{ "type": "icon", "x": 1 }], "extensions": { "a_b": [0.1] }, "odd": null });
    let payload = json!({ "spec": "chara_card_v3", "spec_version": "3.0", "data": data, "outer": true });
    let id = tavern.ok("imports.character", json!({ "payload": payload, "create_session": false })).await["character_id"].take();
    let input = json!({ "character_id": id, "format": "v3" });
    let card = export(&tavern, input.clone()).await;
    assert_eq!(card["outer"], true);
    data.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(card["data"].get(key), Some(value)));
    assert_eq!(
        tavern.send("exports.character", input, &[]).await.headers.get("content-disposition"),
        Some("attachment; filename=\"__.json\"; filename*=UTF-8''%E4%BC%8A%E6%8B%89%2Ejson")
    );
}

#[tokio::test]
async fn a_card_that_is_broken_or_too_large_is_refused_whole() {
    let tavern = Tavern::new();
    let sized = |bytes: usize| json!({ "payload": { "name": "Ira", "description": "x".repeat(bytes - 31) } });
    tavern.refuses("imports.character", sized(200_001), "413 import_payload_too_large").await;
    tavern
        .refuses("imports.character", json!({ "payload": { "temperature": 1 } }), "400 import_parse_error")
        .await;
    assert_eq!(tavern.ok("characters.list", json!({})).await, json!([]));
    tavern.ok("imports.character", sized(200_000)).await;
}

#[tokio::test]
async fn edits_add_versions_under_an_optimistic_lock() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    let id = tavern.ok("characters.list", json!({})).await[0]["id"].take();
    let first =
        tavern.ok("characters.getDetail", json!({ "character_id": id })).await["latest_version"].take();
    let mut snapshot = first["snapshot"].clone();
    (snapshot["name"], snapshot["greeting"]) = (json!("Iris"), json!("Well?"));
    let edit = json!({ "character_id": id, "snapshot": snapshot, "expected_revision": 0 });
    assert_eq!(tavern.ok("characters.createVersion", edit.clone()).await["version_no"], 2);
    tavern.refuses("characters.createVersion", edit, "409 character_revision_conflict").await;
    assert_eq!(export(&tavern, json!({ "character_id": id })).await["data"]["first_mes"], "Well?");

    tavern
        .refuses("sessions.syncCharacter", json!({ "session_id": session }), "409 character_sync_blocked")
        .await;
    let synced = tavern.ok("sessions.syncCharacter", json!({ "session_id": session, "force": true })).await;
    assert_eq!(synced["character_binding"]["snapshot_summary"]["name"], "Iris");

    let rollback = json!({ "character_id": id, "version_id": first["id"] });
    assert_eq!(
        tavern.ok("characters.rollbackVersion", rollback.clone()).await["content_hash"],
        first["content_hash"]
    );
    tavern.ok("characters.remove", json!({ "character_id": id })).await;
    tavern.refuses("characters.rollbackVersion", rollback, "409 character_deleted").await;
    tavern.refuses("sessions.create", json!({ "character_id": id }), "404 character_not_found").await;
    assert_eq!(each(&tavern.ok("characters.list", json!({ "status": "deleted" })).await, "name"), ["Ira"]);
}
