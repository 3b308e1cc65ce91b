use crate::tavern::*;

#[tokio::test]
async fn a_branch_goes_on_from_its_fork_and_lists_only_its_own_floors() {
    let tavern = Tavern::new();
    let session = tavern.session(&["a", "b"]).await;
    let fork = json!({ "floor_id": tavern.floors(&session).await[1]["id"], "branch_id": "a/b c" });
    tavern.ok("floors.branch", fork.clone()).await;
    tavern.refuses("floors.branch", fork, "409 branch_exists").await;
    for message in ["x", "y"] {
        tavern
            .ok(
                "sessions.respond",
                json!({ "session_id": session, "branch_id": "a/b c", "message": message }),
            )
            .await;
    }
    assert_eq!(tavern.model.last_prompt()[1..], ["Hello", "a", "Re: a", "x", "Re: x", "y"]);
    let timeline =
        tavern.ok("sessions.timeline", json!({ "session_id": session, "branch_id": "a/b c" })).await;
    assert_eq!(each(&timeline["floors"], "floor_no"), [2, 3]);

    let pair = json!({ "session_id": session, "branch_id": "a/b c", "target_branch_id": "main" });
    let preview = tavern.ok("sessions.mergePreview", pair).await;
    assert_eq!(
        (&preview["strategy"], each(&preview["conflicts"], "code")),
        (&json!("blocked"), vec![json!("target_diverged")])
    );
    let diff = tavern
        .ok("sessions.diffBranches", json!({ "session_id": session, "target_branch_id": "a/b c" }))
        .await;
    assert_eq!(diff["shared_floor_nos"], json!([0, 1]));
    assert_eq!(each(&diff["target_only_floors"], "floorNo"), [2, 3]);

    tavern.refuses("branches.remove", json!({ "branch_id": "main" }), "409 protected_branch").await;
    assert_eq!(tavern.ok("branches.remove", json!({ "branch_id": "a/b c" })).await["deleted_floor_count"], 2);
    assert_eq!(
        each(&tavern.ok("sessions.listBranches", json!({ "session_id": session })).await, "floor_count"),
        [3]
    );
}

#[tokio::test]
async fn editing_forks_beside_the_edited_floor() {
    let tavern = Tavern::new();
    let session = tavern.session(&["a", "b"]).await;
    let messages = tavern.floors(&session).await[1]["messages"].take();
    let edit = |index: usize| json!({ "message_id": messages[index]["id"], "content": "A" });
    tavern.refuses("messages.editAndRegenerate", edit(1), "400 invalid_message_role").await;
    let result = tavern.ok("messages.editAndRegenerate", edit(0)).await;
    assert_eq!((&result["floor_no"], &result["source_message_id"]), (&json!(1), &messages[0]["id"]));
    assert_eq!(tavern.model.last_prompt()[1..], ["Hello", "A"]);
    assert_eq!(tavern.story(&session).await, ["Hello", "a", "Re: a", "b", "Re: b"]);
}

#[tokio::test]
async fn merging_and_resetting_need_the_head_that_the_caller_saw() {
    let tavern = Tavern::new();
    let session = tavern.session(&["a"]).await;
    let ids = each(&tavern.floors(&session).await, "id");
    tavern
        .ok("sessions.respond", json!({ "session_id": session, "branch_id": "side", "message": "x" }))
        .await;
    let merge = |head: &Value| json!({ "session_id": session, "branch_id": "side", "target_branch_id": "main", "expected_target_head_floor_id": head });
    tavern.refuses("sessions.merge", merge(&ids[0]), "409 branch_head_conflict").await;
    let merged = tavern.ok("sessions.merge", merge(&ids[1])).await["merged_floor_ids"][0].take();
    assert_eq!(tavern.story(&session).await, ["Hello", "a", "Re: a", "x", "Re: x"]);

    let reset = |head: &Value| json!({ "session_id": session, "branch_id": "main", "target_floor_id": ids[0], "expected_head_floor_id": head });
    tavern.refuses("sessions.resetBranch", reset(&ids[1]), "409 branch_head_conflict").await;
    assert_eq!(tavern.ok("sessions.resetBranch", reset(&merged)).await["superseded_count"], 2);
    assert_eq!(tavern.say(&session, "z").await["floor_no"], 1);
    assert_eq!(tavern.story(&session).await, ["Hello", "z", "Re: z"]);
}

#[tokio::test]
async fn a_branch_keeps_its_past_when_main_is_rewritten() {
    let tavern = Tavern::new();
    let session = tavern.session(&["a", "b"]).await;
    let ids = each(&tavern.floors(&session).await, "id");
    let aside = json!({ "session_id": session, "branch_id": "side", "message": "x" });
    tavern.ok("sessions.respond", aside.clone()).await;
    let reset = json!({ "session_id": session, "branch_id": "main", "target_floor_id": ids[0], "expected_head_floor_id": ids[2] });
    tavern.ok("sessions.resetBranch", reset).await;
    tavern.say(&session, "z").await;
    tavern.ok("sessions.respond", aside).await;
    assert_eq!(tavern.model.last_prompt()[1..], ["Hello", "a", "Re: a", "b", "Re: b", "x", "Re: x", "x"]);
}
