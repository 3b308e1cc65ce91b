use std::time::Duration;

use crate::tavern::*;

#[tokio::test]
async fn a_stream_has_the_real_order_and_whole_snapshots() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    let long = "é".repeat(1024);
    tavern.model.will([Step::Think("hm"), say(&long), say(" end  ")]);
    let events = tavern
        .stream("sessions.respondStream", json!({ "session_id": session, "message": "Hi" }))
        .await
        .rest()
        .await;

    let mut order: Vec<&str> =
        events.iter().map(|(name, data)| data["phase"].as_str().unwrap_or(name)).collect();
    // A slow machine adds snapshots.
    order.retain(|step| *step != "page_generating");
    assert_eq!(
        order.join(" "),
        "start semantic_resolved prechecked prompt_assembled chunk chunk candidate_generated verifier_checked \
         transaction_prepared transaction_committed post_commit_scheduled post_commit_scheduled done"
    );
    let runs: Vec<&Value> = events.iter().filter(|(name, _)| name == "run").map(|(_, run)| run).collect();
    assert!(runs.is_sorted_by(|a, b| a["phase_seq"].as_i64() < b["phase_seq"].as_i64()));
    assert!(runs.iter().any(|run| run["pending_output"]["text"] == long));
    let (last, done) = (runs.last().unwrap(), &events.last().unwrap().1);
    assert_eq!((&last["status"], &last["pending_output"]), (&json!("completed"), &Value::Null));
    assert_eq!(done["generated_text"], format!("{long} end"));
    assert_eq!(
        done["total_usage"],
        json!({ "prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11 })
    );
    let stored = tavern.ok("floors.getRun", json!({ "floor_id": done["floor_id"] })).await;
    assert_eq!((&stored["state"], &stored["run"]["phase_seq"]), (&json!("committed"), &last["phase_seq"]));
}

#[tokio::test]
async fn hanging_up_stops_the_model_and_leaves_a_failed_floor_outside_the_timeline() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    let (floor, events) = tavern.stalled(&session).await;
    let active = tavern.ok("sessions.getActiveRun", json!({ "session_id": session })).await;
    assert_eq!(active["active_run"]["latest_floor_id"], floor);
    drop(events);

    let run = tavern.wait_for("floors.getRun", json!({ "floor_id": floor }), "/state", json!("failed")).await
        ["run"]
        .take();
    assert_eq!(
        [&run["status"], &run["error"]["code"], &run["pending_output"]["text"]],
        ["failed", "generation_cancelled", "Once "]
    );
    assert!(!tavern.model.is_streaming());
    tavern.refuses("floors.getResult", json!({ "floor_id": floor }), "409 invalid_state").await;
    assert_eq!(tavern.say(&session, "Again").await["floor_no"], 2);
    assert_eq!(tavern.model.last_prompt()[1..], ["Hello", "Again"]);
    assert_eq!(tavern.story(&session).await, ["Hello", "Again", "Re: Again"]);
}

#[tokio::test]
async fn a_turn_that_does_not_stream_commits_without_its_caller() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    let input = json!({ "session_id": session });
    tavern.model.will([Step::Wait, say("Late")]);
    tokio::select! {
        _ = tavern.say(&session, "Hi") => panic!("the model has not been released"),
        _ = tavern.wait_for("sessions.getActiveRun", input.clone(), "/active_run/busy", json!(true)) => {}
    }
    tavern.model.release();
    tavern.wait_for("sessions.getActiveRun", input, "/active_run", Value::Null).await;
    assert_eq!(tavern.story(&session).await, ["Hello", "Hi", "Late"]);
}

#[tokio::test]
async fn a_running_turn_holds_its_branch_and_no_other() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    let (floor, mut events) = tavern.stalled(&session).await;
    let turn = json!({ "session_id": session, "message": "Too" });
    tavern.refuses("sessions.respond", turn.clone(), "409 generation_conflict").await;
    let refused = tavern.stream("sessions.respondStream", turn).await.rest().await;
    assert_eq!((refused.len(), &refused[0].1["code"]), (1, &json!("generation_conflict")));
    tavern.refuses("sessions.remove", json!({ "session_id": session }), "409 active_run_in_progress").await;
    tavern.refuses("floors.remove", json!({ "floor_id": floor }), "409 active_run_in_progress").await;
    assert_eq!(tavern.ok("sessions.batchDelete", json!({ "ids": [session] })).await["meta"]["conflicts"], 1);
    tavern
        .ok("sessions.respond", json!({ "session_id": session, "message": "Aside", "branch_id": "side" }))
        .await;

    tavern.model.release();
    assert_eq!(events.until("done").await["generated_text"], "Once more");
}

#[tokio::test]
async fn only_the_request_and_access_are_judged_before_a_stream() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    for (input, refusal) in [
        (json!({ "session_id": "none", "message": "Hi" }), "404 not_found"),
        (json!({ "session_id": session, "message": "" }), "400 validation_error"),
        (
            json!({ "session_id": session, "message": "Hi", "generation_params": { "temperature": 3 } }),
            "400 validation_error",
        ),
        (
            json!({ "session_id": session, "message": "Hi", "generation_params": { "top_k": 0 } }),
            "400 validation_error",
        ),
        (
            json!({ "session_id": session, "message": "Hi", "structure": { "mode": "flattened" } }),
            "501 not_supported_embedded",
        ),
    ] {
        tavern.refuses("sessions.respondStream", input, refusal).await;
    }
    tavern.ok("sessions.update", json!({ "session_id": session, "status": "archived" })).await;
    let mut events =
        tavern.stream("sessions.respondStream", json!({ "session_id": session, "message": "Hi" })).await;
    assert_eq!(events.until("error").await["code"], "session_archived");
}

#[tokio::test]
async fn a_dead_model_leaves_the_story_as_it_was() {
    let tavern = Tavern::new();
    let session = tavern.session(&["Hi"]).await;
    let before = tavern.floors(&session).await;
    for (name, input) in [
        ("sessions.respond", json!({ "session_id": session, "message": "More" })),
        ("sessions.regenerate", json!({ "session_id": session })),
        ("floors.retry", json!({ "floor_id": before[1]["id"] })),
    ] {
        tavern.model.will([say("Half"), Step::Fail]);
        let error = tavern.refuses(name, input.clone(), "500 orchestration_failed").await;
        assert_eq!(error["message"], "The puppet is dead");
        tavern.model.will([Step::Panic]);
        tavern.refuses(name, input, "500 internal_error").await;
        assert_eq!(tavern.floors(&session).await, before, "{name}");
    }
}

#[tokio::test]
async fn a_silent_model_times_out() {
    let tavern =
        Tavern::with(Options { generation_timeout: Duration::from_millis(20), ..Default::default() });
    tavern.model.will([Step::Wait]);
    let turn = json!({ "session_id": tavern.session(&[]).await, "message": "Hi" });
    tavern.refuses("sessions.respond", turn, "504 generation_timeout").await;
}

#[tokio::test]
async fn regenerating_supersedes_a_floor_and_retrying_erases_its_reply() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    tavern.refuses("sessions.regenerate", json!({ "session_id": session }), "404 no_user_message").await;
    let old = tavern.say(&session, "Hi").await["floor_id"].take();

    tavern.model.will([say("Second")]);
    let new = tavern.ok("sessions.regenerate", json!({ "session_id": session })).await;
    assert_eq!((&new["previous_floor_id"], &new["floor_no"], new.get("branch_id")), (&old, &json!(1), None));
    assert_eq!(tavern.model.last_prompt()[1..], ["Hello", "Hi"]);
    assert_eq!(
        tavern.ok("floors.getDetail", json!({ "floor_id": old })).await["superseded_by_floor_id"],
        new["floor_id"]
    );
    tavern.refuses("floors.retry", json!({ "floor_id": old }), "409 invalid_state").await;

    tavern.model.will([say("Third")]);
    tavern.ok("floors.retry", json!({ "floor_id": new["floor_id"] })).await;
    assert_eq!(tavern.model.last_prompt()[1..], ["Hello", "Hi"]);
    assert_eq!(tavern.story(&session).await, ["Hello", "Hi", "Third"]);
    assert_eq!(tavern.floors(&session).await[1]["page_count"], 2);
    let step = json!({ "floor_id": new["floor_id"], "from_step_index": 2 });
    tavern.refuses("floors.retryStep", step, "400 invalid_from_step_index").await;
}

#[tokio::test]
async fn generation_parameters_reach_the_model() {
    let tavern = Tavern::new();
    let params =
        json!({ "temperature": 0.5, "top_p": null, "max_output_tokens": 7, "stop_sequences": ["END"] });
    let turn =
        json!({ "session_id": tavern.session(&[]).await, "message": "Hi", "generation_params": params });
    tavern.ok("sessions.respond", turn).await;
    let sent = tavern.model.last_request.lock().unwrap().params.clone();
    assert_eq!((sent.temperature, sent.top_p, sent.max_output_tokens), (Some(0.5), None, Some(7)));
    assert_eq!(sent.stop_sequences, ["END"]);
}

#[tokio::test]
async fn a_reader_that_stalls_neither_holds_the_turn_nor_costs_its_square() {
    let tavern = Tavern::new();
    let session = tavern.session(&[]).await;
    tavern.model.will(vec![say(&"x".repeat(1024)); 400]);
    let unread =
        tavern.send("sessions.respondStream", json!({ "session_id": session, "message": "Hi" }), &[]).await;
    tavern
        .wait_for("sessions.getActiveRun", json!({ "session_id": session }), "/active_run", Value::Null)
        .await;
    let events = text(unread).await;
    assert_eq!((events.matches("event: chunk").count(), events.matches("event: done").count()), (400, 1));
    assert!(events.len() < 16 << 20, "all its snapshots would take 80 MiB");
}
