use std::time::Duration;

use crate::tavern::*;

async fn converse(tavern: &Tavern, session: &Value, mut input: Value) -> Value {
    (input["session_id"], input["purpose"]) = (session.clone(), json!("draft"));
    tavern.id("sessions.createTemporaryConversation", input).await
}

fn turn(id: &Value, content: &str) -> Value {
    json!({ "conversation_id": id, "input_message": { "role": "user", "content": content } })
}

async fn transcript(tavern: &Tavern, id: &Value) -> Value {
    tavern.ok("temporaryConversations.getTranscript", json!({ "conversation_id": id })).await["floors"].take()
}

#[tokio::test]
async fn it_has_the_character_and_leaves_no_trace_in_the_session() {
    let tavern = Tavern::new();
    let session = tavern.session(&["Hi"]).await;
    let project = json!({ "project_id": tavern.ok("sessions.getScope", json!({ "session_id": session })).await["project_id"] });
    let lists = async || {
        let mut lists = Vec::new();
        for name in [
            "sessions.list",
            "floors.list",
            "pages.list",
            "messages.list",
            "projects.listSessions",
            "projects.listEvents",
        ] {
            lists.push(tavern.ok(name, project.clone()).await);
        }
        lists
    };
    let before = lists().await;
    let id = converse(&tavern, &session, json!({})).await;
    let mut input = turn(&id, "Aside");
    input["dynamic_context"] = json!("It rains.");
    tavern.ok("temporaryConversations.respond", input).await;
    let [system, said] = &tavern.model.last_prompt()[..] else { panic!("the session's story was sent") };
    assert!(system.contains("Ira") && system.ends_with("It rains.") && said == "Aside");
    assert_eq!(lists().await, before);
    tavern.refuses("sessions.timeline", json!({ "session_id": id }), "404 not_found").await;
    tavern
        .refuses(
            "temporaryConversations.getDetail",
            json!({ "conversation_id": session }),
            "404 conversation_not_found",
        )
        .await;
}

#[tokio::test]
async fn it_answers_only_a_waiting_user() {
    let tavern = Tavern::new();
    let id = converse(&tavern, &tavern.session(&[]).await, json!({})).await;
    let (respond, append) = ("temporaryConversations.respond", "temporaryConversations.appendMessage");
    let message =
        |role: &str, content: &str| json!({ "conversation_id": id, "role": role, "content": content });
    tavern.refuses(respond, json!({ "conversation_id": id }), "409 no_pending_input").await;
    tavern.refuses(append, message("user", ""), "400 validation_error").await;
    tavern.ok(append, message("system", "Rhyme.")).await;
    tavern.refuses(respond, json!({ "conversation_id": id }), "409 missing_effective_user_tail").await;

    tavern.model.will([Step::Wait, say("Done")]);
    let mut events = tavern.stream(respond, turn(&id, "Go")).await;
    events.until("start").await;
    tavern.refuses(respond, turn(&id, "Too"), "409 conversation_busy").await;
    tavern.model.release();
    let done = events.until("done").await;
    assert_eq!((&done["summaries"], &done["floor_no"]), (&json!([]), &json!(1)));
    assert_eq!(tavern.model.last_prompt()[1..], ["Rhyme.", "Go"]);
}

#[tokio::test]
async fn a_retry_adds_a_version_and_an_export_only_stages_it() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    let id = converse(&tavern, &session, json!({})).await;
    let target = tavern.floors(&session).await[0]["pages"][0]["id"].take();
    let (export, staging) = (
        "temporaryConversations.exportToPageStagedWrite",
        json!({ "conversation_id": id, "target_page_id": target }),
    );
    tavern.refuses(export, staging.clone(), "404 source_output_page_not_found").await;
    let first = tavern.ok("temporaryConversations.respond", turn(&id, "Hi")).await;
    let retry = json!({ "conversation_id": id, "floor_id": first["floor_id"] });

    tavern.model.will([Step::Think("hm"), say("Second")]);
    let mut events = tavern.stream("temporaryConversations.retry", retry.clone()).await;
    assert_eq!(events.until("reasoning").await["delta"], "hm");
    let second = events.until("done").await;
    assert_eq!((&second["floor_id"], second.get("summaries")), (&first["floor_id"], None));
    tavern.model.will([Step::Fail]);
    tavern.refuses("temporaryConversations.retry", retry, "500 orchestration_failed").await;
    let floor = transcript(&tavern, &id).await[0].take();
    assert_eq!([&floor["state"], &floor["reasoning_text"]], ["committed", "hm"]);
    assert_eq!(each(&floor["pages"], "id")[1..], [first["page_id"].clone(), second["page_id"].clone()]);
    assert_eq!(each(&floor["pages"], "is_active"), [true, false, true]);

    assert_eq!(tavern.ok(export, staging).await["source_page_id"], second["page_id"]);
    tavern
        .refuses(
            export,
            json!({ "conversation_id": id, "target_page_id": first["page_id"] }),
            "404 target_page_not_found",
        )
        .await;
    let inspection = tavern.ok("temporaryConversations.inspect", json!({ "conversation_id": id })).await;
    assert_eq!(each(&inspection["exports"], "target_page_id"), [target]);
    assert_eq!(tavern.story(&session).await, ["Hello"]);
}

#[tokio::test]
async fn it_ends_once_and_its_texts_are_purged_unless_kept() {
    let tavern = Tavern::with(Options { purge_delay: Duration::ZERO, ..Default::default() });
    let session = tavern.session(&[]).await;
    for (ending, stamp, policy, text) in [
        ("finalize", "finalized_at", "delete_on_finalize", ""),
        ("discard", "discarded_at", "delete_on_finalize", ""),
        ("cancel", "cancelled_at", "keep_for_debug", "Re: Secret"),
    ] {
        let id = converse(&tavern, &session, json!({ "retention_policy": policy })).await;
        tavern.ok("temporaryConversations.respond", turn(&id, "Secret")).await;
        let (end, input) = (format!("temporaryConversations.{ending}"), json!({ "conversation_id": id }));
        assert!(tavern.ok(&end, input.clone()).await[stamp].is_i64());
        tavern.refuses(&end, input, "409 conversation_not_active").await;
        let mut events = tavern.stream("temporaryConversations.respond", turn(&id, "More")).await;
        assert_eq!(events.until("error").await["code"], "conversation_not_active");
        assert_eq!(transcript(&tavern, &id).await[0]["pages"][1]["messages"][0]["content"], text);
    }
}

#[tokio::test]
async fn a_reply_is_not_stored_in_a_conversation_that_ended_meanwhile() {
    for purge_delay in [Duration::ZERO, PATIENCE] {
        let tavern = Tavern::with(Options { purge_delay, ..Default::default() });
        let id = converse(&tavern, &tavern.session(&[]).await, json!({})).await;
        tavern.model.will([Step::Wait, say("Late")]);
        let mut events = tavern.stream("temporaryConversations.respond", turn(&id, "Hi")).await;
        tavern.ok("temporaryConversations.cancel", json!({ "conversation_id": id })).await;
        tavern.model.release();
        events.until("error").await;
        let floor = transcript(&tavern, &id).await[0].take();
        assert_eq!(
            (&floor["state"], each(&floor["pages"], "page_kind")),
            (&json!("failed"), vec![json!("input")])
        );
    }
}

#[tokio::test]
async fn it_expires_when_its_time_is_up() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    let create = "sessions.createTemporaryConversation";
    tavern
        .refuses(
            create,
            json!({ "session_id": session, "purpose": "p", "retention_policy": "ttl" }),
            "400 ttl_required",
        )
        .await;
    tavern
        .refuses(
            create,
            json!({ "session_id": session, "purpose": "p", "ttl_seconds": 1 }),
            "400 validation_error",
        )
        .await;
    let id = converse(&tavern, &session, json!({ "retention_policy": "ttl", "ttl_seconds": 1 })).await;
    let record = tavern
        .wait_for(
            "temporaryConversations.getDetail",
            json!({ "conversation_id": id }),
            "/status",
            json!("expired"),
        )
        .await;
    assert_eq!(record["expires_at"], record["created_at"].as_i64().unwrap() + 1000);
    tavern.refuses("temporaryConversations.respond", turn(&id, "Hi"), "409 conversation_not_active").await;
}
