use std::collections::BTreeSet;

use tavern_embedded::Embedded;
use tavern_kit::{api::operations, transport::Request};

use crate::tavern::*;

/// Each step is an operation, its success status, its input, and names for parts of its result, which later
/// inputs use as "$name".
fn tour() -> Value {
    json!([
        ["health.get", 200, {}],
        ["health.getVersion", 200, {}],
        ["imports.character", 201, { "payload": { "name": "Ira", "first_mes": "Hello" }, "create_session": false },
            { "$character": "/character_id", "$version": "/character_version_id" }],
        ["characters.createVersion", 201, { "character_id": "$character", "snapshot": { "name": "Iris" } }],
        ["characters.rollbackVersion", 201, { "character_id": "$character", "version_id": "$version" }],
        ["characters.remove", 200, { "character_id": "$character" }],
        ["characters.restore", 200, { "character_id": "$character" }],
        ["characters.list", 200, {}],
        ["characters.getDetail", 200, { "character_id": "$character" }],
        ["characters.listVersions", 200, { "character_id": "$character" }],
        ["exports.character", 200, { "character_id": "$character" }],
        ["sessions.create", 201, { "character_id": "$character", "user_snapshot": { "name": "Bo" } }, { "$session": "/id" }],
        ["sessions.update", 200, { "session_id": "$session", "title": "Dusk", "metadata": { "a_b": 1 } }],
        ["sessions.syncCharacter", 200, { "session_id": "$session", "force": true }],
        ["sessions.list", 200, {}],
        ["sessions.getDetail", 200, { "session_id": "$session" }],
        ["sessions.respondDryRun", 200, { "session_id": "$session", "message": "Hi" }],
        ["sessions.respond", 200, { "session_id": "$session", "message": "Hi", "debug_options": { "include_prompt_snapshot": true } }],
        ["sessions.regenerate", 200, { "session_id": "$session" }, { "$floor": "/floor_id" }],
        ["floors.retry", 200, { "floor_id": "$floor" }],
        ["floors.retryStep", 200, { "floor_id": "$floor", "from_step_index": 1 }],
        ["sessions.getActiveRun", 200, { "session_id": "$session" }],
        ["sessions.timeline", 200, { "session_id": "$session" },
            { "$said": "/floors/1/messages/0/id", "$reply": "/floors/1/pages/1/id" }],
        ["floors.getRun", 200, { "floor_id": "$floor" }],
        ["floors.getResult", 200, { "floor_id": "$floor" }],
        ["messages.createManualRevision", 200, { "message_id": "$said", "content": "Hey", "expected_latest_revision_no": 0 }],
        ["messages.getManualRevisions", 200, { "message_id": "$said" }],
        ["pages.createManualRevision", 200, { "page_id": "$reply", "content": "Ho", "expected_latest_revision_no": 0 }],
        ["pages.getManualRevisions", 200, { "page_id": "$reply" }],
        ["messages.editAndRegenerate", 200, { "message_id": "$said", "content": "Yo" }],
        ["floors.branch", 201, { "floor_id": "$floor", "branch_id": "side" }],
        ["sessions.respond", 200, { "session_id": "$session", "message": "On", "branch_id": "side" }],
        ["sessions.listBranches", 200, { "session_id": "$session" }],
        ["sessions.diffBranches", 200, { "session_id": "$session", "target_branch_id": "side" }],
        ["sessions.mergePreview", 200, { "session_id": "$session", "branch_id": "side", "target_branch_id": "main" }],
        ["sessions.merge", 200,
            { "session_id": "$session", "branch_id": "side", "target_branch_id": "main", "expected_target_head_floor_id": "$floor" },
            { "$merged": "/merged_floor_ids/0" }],
        ["sessions.resetBranch", 200,
            { "session_id": "$session", "branch_id": "main", "target_floor_id": "$floor", "expected_head_floor_id": "$merged" }],
        ["branches.remove", 200, { "branch_id": "side" }],
        ["floors.create", 201, { "session_id": "$session", "branch_id": "main", "floor_no": 7 }, { "$draft": "/id" }],
        ["floors.update", 200, { "floor_id": "$draft", "floor_no": 8 }],
        ["floors.list", 200, {}],
        ["floors.getDetail", 200, { "floor_id": "$draft" }],
        ["pages.create", 201, { "floor_id": "$draft", "page_no": 0, "page_kind": "output" }, { "$page": "/id" }],
        ["pages.update", 200, { "page_id": "$page", "checksum": "c" }],
        ["pages.activate", 200, { "page_id": "$page" }],
        ["pages.list", 200, {}],
        ["pages.getDetail", 200, { "page_id": "$page" }],
        ["messages.create", 201, { "page_id": "$page", "seq": 0, "role": "narrator", "content": "Rain" }, { "$message": "/id" }],
        ["messages.update", 200, { "message_id": "$message", "content": "Snow" }],
        ["messages.batchUpdateVisibility", 200, { "ids": ["$message", "none"], "is_hidden": true }],
        ["messages.list", 200, {}],
        ["messages.getDetail", 200, { "message_id": "$message" }],
        ["messages.remove", 200, { "message_id": "$message" }],
        ["messages.batchDelete", 200, { "ids": ["$message"] }],
        ["pages.remove", 200, { "page_id": "$page" }],
        ["pages.batchDelete", 200, { "ids": ["$page"] }],
        ["floors.remove", 200, { "floor_id": "$draft" }],
        ["sessions.getScope", 200, { "session_id": "$session" }, { "$project": "/project_id" }],
        ["projects.list", 200, {}],
        ["projects.get", 200, { "project_id": "$project" }],
        ["projects.listSessions", 200, { "project_id": "$project" }],
        ["projects.listEvents", 200, { "project_id": "$project" }],
        ["projects.createTemporaryConversation", 201, { "project_id": "$project", "purpose": "p" }, { "$talk": "/id" }],
        ["temporaryConversations.discard", 200, { "conversation_id": "$talk" }],
        ["sessions.createTemporaryConversation", 201, { "session_id": "$session", "purpose": "p" }, { "$talk": "/id" }],
        ["temporaryConversations.cancel", 200, { "conversation_id": "$talk" }],
        ["sessions.createTemporaryConversation", 201, { "session_id": "$session", "purpose": "p" }, { "$talk": "/id" }],
        ["temporaryConversations.appendMessage", 200, { "conversation_id": "$talk", "role": "user", "content": "Hi" }],
        ["temporaryConversations.respond", 200, { "conversation_id": "$talk" }, { "$aside": "/floor_id" }],
        ["temporaryConversations.retry", 200, { "conversation_id": "$talk", "floor_id": "$aside" }],
        ["temporaryConversations.retryStep", 200, { "conversation_id": "$talk", "floor_id": "$aside", "from_step_index": 1 }],
        ["temporaryConversations.exportToPageStagedWrite", 200, { "conversation_id": "$talk", "target_page_id": "$reply" }],
        ["temporaryConversations.getTranscript", 200, { "conversation_id": "$talk" }],
        ["temporaryConversations.inspect", 200, { "conversation_id": "$talk" }],
        ["temporaryConversations.finalize", 200, { "conversation_id": "$talk" }],
        ["temporaryConversations.getDetail", 200, { "conversation_id": "$talk" }],
        ["exports.chat", 200, { "session_id": "$session" }],
        ["imports.chat", 201, { "data": "{\"name\":\"Bo\",\"is_user\":true,\"mes\":\"Hi\"}" }, { "$import": "/session_id" }],
        ["sessions.batchUpdateStatus", 200, { "ids": ["$import", "none"], "status": "archived" }],
        ["sessions.remove", 200, { "session_id": "$import" }],
        ["sessions.batchDelete", 200, { "ids": ["$session", "none"] }],
    ])
}

async fn raw(tavern: &Tavern, method: &str, path: &str, body: Option<(&str, String)>) -> (u16, Value) {
    let mut request = Request::new(method, format!("{}{path}", Embedded::URL));
    if let Some((content_type, body)) = body {
        request.headers.set("content-type", content_type);
        request.body = Some(body.into());
    }
    let response = tavern.embedded.answer(request).await;
    (response.status, serde_json::from_str(&text(response).await).unwrap())
}

async fn listed(tavern: &Tavern) -> BTreeSet<String> {
    let (_, document) = raw(tavern, "GET", "/openapi.json", None).await;
    let methods =
        document["paths"].as_object().unwrap().values().flat_map(|it| it.as_object().unwrap().values());
    methods.map(|method| method["operationId"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn every_listed_operation_answers_in_its_declared_form() {
    let (tavern, mut names) = (Tavern::new(), serde_json::Map::new());
    for step in tour().as_array().unwrap() {
        let fill = |input: String, (name, id): (&String, &Value)| {
            input.replace(&format!("\"{name}\""), &id.to_string())
        };
        let input = serde_json::from_str(&names.iter().fold(step[2].to_string(), fill)).unwrap();
        let (status, body) = tavern.call(step[0].as_str().unwrap(), input).await;
        assert_eq!(status, step[1], "{step}: {body}");
        for (name, pointer) in step[3].as_object().into_iter().flatten() {
            let result = body.get("data").unwrap_or(&body);
            names.insert(name.clone(), result.pointer(pointer.as_str().unwrap()).unwrap().clone());
        }
    }
    tavern.stalled(&tavern.session(&[]).await).await;
    tavern
        .stream("projects.streamEvents", json!({ "project_id": names["$project"] }))
        .await
        .until("floor.committed")
        .await;
    let listed = listed(&tavern).await;
    assert_eq!(*tavern.answered.lock().unwrap(), listed);
}

#[tokio::test]
async fn any_other_operation_is_not_supported() {
    let tavern = Tavern::new();
    let listed = listed(&tavern).await;
    let is_listed = |name: &String| listed.contains(name) || listed.contains(name.trim_end_matches("Stream"));
    for name in operations().map(|operation| operation.full_name()).filter(|name| !is_listed(name)) {
        tavern.refuses(&name, json!({}), "501 not_supported_embedded").await;
    }
    let error = tavern.refuses("presets.list", json!({}), "501 not_supported_embedded").await;
    assert!(error["message"].as_str().unwrap().starts_with("presets.list "));
    assert_eq!(raw(&tavern, "GET", "/api/sessions", None).await.0, 404);
}

#[tokio::test]
async fn bodies_are_judged_as_the_real_server_judges_them() {
    let tavern = Tavern::new();
    let json = "application/json";
    let sized = |bytes: usize| format!(r#"{{"metadata":"{}"}}"#, "x".repeat(bytes - 15));
    let nested =
        |depth: usize| format!(r#"{{"metadata":{}{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1));
    for (content_type, body, status) in [
        (json, sized(1 << 20), 201),
        (json, sized((1 << 20) + 1), 413),
        (json, nested(100), 201),
        (json, nested(101), 400),
        (json, r#"{"title":"cut \ud83d"}"#.into(), 201),
        (json, String::new(), 400),
        (json, "{".into(), 400),
        (json, "[]".into(), 400),
        (json, r#"{"title":7}"#.into(), 400),
        ("text/plain", "{}".into(), 415),
    ] {
        assert_eq!(
            raw(&tavern, "POST", "/sessions", Some((content_type, body.clone()))).await.0,
            status,
            "{body:.40}"
        );
    }
    let sessions = tavern.embedded.client().sessions().list(Default::default()).await.unwrap();
    assert_eq!((sessions.len(), sessions[0].title.as_deref()), (3, Some("cut \u{fffd}")));
}

#[tokio::test]
async fn streaming_and_dry_runs_can_be_off_as_on_a_default_server() {
    let tavern = Tavern::with(Options { streaming: false, dry_run: false, ..Default::default() });
    let turn = json!({ "session_id": tavern.session(&["Hi"]).await, "message": "Hi" });
    let error = tavern.refuses("sessions.respondStream", turn.clone(), "404 not_found").await;
    assert_eq!(error["message"], "Stream endpoint is disabled");
    tavern.refuses("sessions.respondDryRun", turn, "404 not_found").await;
    assert!(!listed(&tavern).await.contains("sessions.respondStream"));
}
