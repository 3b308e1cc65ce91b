use std::sync::atomic::Ordering;

use futures_util::future::join_all;
use serde_json::json;
use tavern_engine::{id::*, remote::*, view::*};
use tavern_server::WorkerOptions;

use crate::stage::*;

async fn started(client: &AgentClient, prompt: &str) -> SessionId {
    let id = client.create_session(None).await.unwrap().session_id;
    client.send(&id, prompt).await.unwrap();
    id
}

async fn question(client: &AgentClient, id: &SessionId, after: u64) -> (PermissionRequestId, u64) {
    let events = until(client, id, after, "permission.requested").await;
    (
        serde_json::from_value(events.last().unwrap()["data"]["permissionRequestId"].clone()).unwrap(),
        cursor(&events),
    )
}

pub async fn a_session_lives_its_life(stage: &Stage) {
    let client = stage.client("life");
    let id = started(&client, "one \0 龙").await;
    let first = until(&client, &id, 0, "turn.completed").await;
    assert!(first.iter().map(|event| event["sequence"].as_u64().unwrap()).eq(1..=first.len() as u64));
    assert_eq!(until(&client, &id, 2, "turn.completed").await, first[2..]);

    let fork = client.fork_session(&id).await.unwrap().session_id;
    client.send(&fork, "two").await.unwrap();
    until(&client, &fork, 0, "turn.completed").await;
    assert_eq!(texts(&client, &fork).await, ["one \0 龙", "<one \0 龙>", "two", "<two>"]);
    assert_eq!(texts(&client, &id).await.len(), 2);
    let page = stage.store.for_tenant("life").sessions(None, 1).await.unwrap();
    assert_eq!(
        (
            &page.items[0].session_id,
            &client.list_sessions(page.next_cursor).await.unwrap().items[0].session_id
        ),
        (&fork, &id)
    );

    client.close_session(&id).await.unwrap();
    until(&client, &id, cursor(&first), "session.closed").await;
    assert_eq!(client.send(&id, "late").await.unwrap_err().code, AgentErrorCode::SessionConflict);
    client.resume_session(&id).await.unwrap();
    let reopened = client.read_session(&id).await.unwrap().cursor;
    client.send(&id, "again").await.unwrap();
    until(&client, &id, reopened, "turn.completed").await;

    state_becomes(&client, &fork, RouteState::Idle).await;
    assert!(
        !stage.store.for_tenant("other").delete(&fork).await.unwrap()
            && stage.store.for_tenant("life").delete(&fork).await.unwrap()
    );
    assert_eq!(stage.store.sessions().repository().summary(fork).await.unwrap(), None);
}

pub async fn a_command_is_done_once(stage: &Stage) {
    let client = stage.client("once");
    let repeated = async |action: Action, name: &str| {
        let results =
            join_all((0..4).map(|_| client.execute(action.clone(), CommandId::new(name).ok()))).await;
        assert!(results.iter().all(|result| *result == results[0]), "{results:?}");
        results[0].clone()
    };
    let created = repeated(Action::CreateSession { name: None, model: None }, "create").await.unwrap();
    let id: SessionId = serde_json::from_value(created["sessionId"].clone()).unwrap();
    let saying = |text: &str| Action::SubmitInput {
        session_id: id.clone(),
        input: text.into(),
        priority: Default::default(),
        expected_request_id: None,
    };
    repeated(saying("one"), "say").await.unwrap();
    assert_eq!(repeated(saying("two"), "say").await.unwrap_err().code, AgentErrorCode::CommandConflict);
    state_becomes(&client, &id, RouteState::Idle).await;
    assert_eq!(texts(&client, &id).await, ["one", "<one>"]);

    let journals = async || stage.store.sessions().repository().statistics().await.unwrap().sessions;
    let before = journals().await;
    repeated(Action::ForkSession { session_id: id.clone() }, "fork").await.unwrap();
    assert_eq!((journals().await, client.list_sessions(None).await.unwrap().items.len()), (before + 1, 2));
}

pub async fn approvals_belong_to_their_subject(stage: &Stage) {
    let (ann, bob) = (stage.client("shop"), stage.client_with(&token("shop", "bob", &ALL, 60_000)));
    let (id, before) = (started(&ann, "pay").await, stage.charges.load(Ordering::SeqCst));
    let (request, after) = question(&ann, &id, 0).await;
    let snapshot = ann.read_session(&id).await.unwrap();
    assert_eq!(
        (snapshot.session.state, &snapshot.pending_approvals[0].permission_request_id),
        (RouteState::WaitingApproval, &request)
    );
    assert_eq!(
        bob.resolve_permission(&id, &request, true).await.unwrap_err().code,
        AgentErrorCode::PermissionNotFound
    );
    let always = Action::ResolvePermission {
        session_id: id.clone(),
        permission_request_id: request.clone(),
        approved: true,
        reason: None,
        scope: ApprovalScope::Session,
    };
    ann.execute(always, None).await.unwrap();
    assert_eq!(
        ann.resolve_permission(&id, &request, true).await.unwrap_err().code,
        AgentErrorCode::PermissionNotFound
    );
    let after = cursor(&until(&ann, &id, after, "turn.completed").await);

    ann.send(&id, "pay").await.unwrap();
    let after = cursor(&until(&ann, &id, after, "turn.completed").await);
    bob.send(&id, "pay").await.unwrap();
    let (request, after) = question(&bob, &id, after).await;
    bob.resolve_permission(&id, &request, false).await.unwrap();
    until(&bob, &id, after, "turn.completed").await;
    assert_eq!(stage.charges.load(Ordering::SeqCst), before + 2);
}

pub async fn a_turn_is_aborted_and_a_failure_keeps_its_words(stage: &Stage) {
    let client = stage.client("abort");
    let id = started(&client, "hang").await;
    until(&client, &id, 0, "msg.text.delta").await;
    client.abort(&id).await.unwrap();
    let after = cursor(&until(&client, &id, 0, "turn.aborted").await);
    client.send(&id, "fail").await.unwrap();
    let failure = until(&client, &id, after, "turn.error").await.pop().unwrap();
    assert!(failure["data"]["code"] == "quota" && !failure.to_string().contains("account 42"), "{failure}");
}

pub async fn a_stale_cursor_leads_to_a_reload(stage: &Stage) {
    let client = stage.client("stale");
    let (id, mut after) = (client.create_session(None).await.unwrap().session_id, 0);
    for number in 0..10 {
        client.send(&id, number.to_string()).await.unwrap();
        after = cursor(&until(&client, &id, after, "turn.completed").await);
    }
    for cursor in [0, after + 100] {
        assert_eq!(
            client.events(&id, cursor).next_batch().await.unwrap_err().code,
            AgentErrorCode::StaleCursor
        );
    }
    let mut view = ViewReducer::default();
    view.reduce(&client.follow(&id).next_batch().await.unwrap().unwrap());
    assert_eq!(view.state().messages.len(), 20);
}

pub async fn a_turn_is_handed_from_worker_to_worker(stage: &Stage) {
    let (client, hasty) = (stage.client("hand-off"), WorkerOptions { drain_ms: 0, ..Default::default() });
    let id = started(&client, "pay").await;
    assert_eq!(
        (texts(&client, &id).await, client.read_session(&id).await.unwrap().session.state),
        (vec!["pay".into()], RouteState::Queued)
    );
    let (mut events, mut view) = (client.follow(&id), ViewReducer::default());
    view.reduce(&events.next_batch().await.unwrap().unwrap());

    let (stop, stopped) = stage.worker(hasty.clone());
    let (lapsed, after) = question(&client, &id, 0).await;
    stop.cancel();
    stopped.await.unwrap();
    assert_eq!(client.read_session(&id).await.unwrap().session.state, RouteState::Suspended);

    let (stop, stopped) = stage.worker(hasty);
    let (request, _) = question(&client, &id, after).await;
    assert_eq!(
        client.resolve_permission(&id, &lapsed, true).await.unwrap_err().code,
        AgentErrorCode::PermissionNotFound
    );
    client.resolve_permission(&id, &request, true).await.unwrap();
    state_becomes(&client, &id, RouteState::Idle).await;
    client.close_session(&id).await.unwrap();
    while let Some(batch) = soon(events.next_batch()).await.unwrap() {
        view.reduce(&batch);
    }
    let shown = json!(view.state().messages);
    let shown: Vec<_> = shown
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["parts"][0].get("text").unwrap_or(&it["parts"][0]["status"]))
        .collect();
    assert_eq!((json!(shown), stage.charges.load(Ordering::SeqCst)), (json!(["pay", "completed", "<>"]), 1));
    stop.cancel();
    stopped.await.unwrap();
}
