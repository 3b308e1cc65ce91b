use std::{sync::Arc, time::Duration};

use futures_util::{TryStreamExt, stream};
use serde_json::{Value, json};
use tavern_engine::{
    EngineError, ErrorCode, Platform, id::*, model::FailureCode, permission::Approval, remote::*, run::*,
};

use crate::{conversations::*, script::*};

async fn request_for(model: &Script) -> (tempfile::TempDir, RunRequest) {
    let folder = tempfile::tempdir().unwrap();
    let engine =
        engine_in(folder.path(), model.options_with([tool(effectful("charge"), async |_| "paid".into())]));
    let (session_id, address) =
        (new_session(&engine).await, RunAddress { scope_id: "ann".into(), session_id: "chat".into() });
    let prompt = Some("Go".into());
    (
        folder,
        RunRequest {
            address,
            engine,
            session_id,
            prompt,
            turn: Default::default(),
            project_result: None,
            project_error: None,
        },
    )
}

fn service() -> ConversationRunService {
    ConversationRunService::new(Default::default()).unwrap()
}

async fn all(mut events: RunEvents) -> Vec<RunItem> {
    let mut items = Vec::new();
    while let Some(batch) = soon(events.next_batch()).await.unwrap() {
        items.extend(batch);
    }
    items
}

async fn ending(run: &Run) -> Value {
    json!(all(run.events(0).unwrap()).await.pop())
}

async fn question(run: &Run) -> PermissionRequestId {
    soon(async {
        loop {
            match run.pending_approval() {
                Some(pending) => return pending.request_id,
                None => tokio::time::sleep(Duration::from_millis(2)).await,
            }
        }
    })
    .await
}

#[tokio::test]
async fn a_run_replays_from_any_cursor_and_only_at_its_address() {
    let ((_folder, request), runs) = (request_for(&Script::new([])).await, service());
    let run = runs.start(request.clone()).unwrap();
    drop(runs.subscribe(&request.address, run.id(), 0));
    let items = all(run.events(0).unwrap()).await;
    assert!(items.iter().map(|item| item.sequence).eq(1..=items.len() as u64));
    assert_eq!(ending(&run).await["result"], json!({ "outcome": "done", "summary": "ok" }));
    for after in 0..=items.len() {
        assert_eq!(
            all(runs.subscribe(&request.address, run.id(), after as u64).unwrap()).await,
            items[after..]
        );
    }
    let stranger = RunAddress { scope_id: "bob".into(), ..request.address.clone() };
    assert_eq!(runs.subscribe(&stranger, run.id(), 0).err().unwrap().code, ErrorCode::RunNotFound);
    assert!(runs.active_run(&request.address).is_none() && !run.cancel());
}

#[tokio::test]
async fn the_buffer_and_its_retention_are_bounded() {
    let (_folder, request) = request_for(&Script::new([])).await;
    let runs = ConversationRunService::new(ReplayOptions { max_events_per_run: 2, retention_ms: 1 }).unwrap();
    let run = runs.start(request.clone()).unwrap();
    run.result().await.unwrap();
    assert_eq!(run.events(0).err().unwrap().code, ErrorCode::StaleCursor);
    soon(async {
        while runs.retained_run(&request.address, run.id()).is_some() {
            tokio::time::sleep(Duration::from_millis(2)).await
        }
    })
    .await;
}

#[tokio::test]
async fn a_late_answer_approves_nothing_and_cancelling_denies() {
    let charge = || call(&[("a", "charge", json!({}))]);
    let (model, runs) = (Script::new([charge(), charge()]), service());
    let (_folder, request) = request_for(&model).await;
    let run = runs.start(request.clone()).unwrap();
    let first = question(&run).await;
    assert_eq!(runs.start(request).err().unwrap().code, ErrorCode::RunConflict);
    assert!(run.resolve_approval(&first, Approval::Allow));
    let second = question(&run).await;
    assert!(
        !run.resolve_approval(&first, Approval::Allow)
            && run.cancel()
            && !run.resolve_approval(&second, Approval::Allow)
    );
    assert_eq!(
        (ending(&run).await["kind"].as_str(), run.result().await.unwrap_err().code),
        (Some("cancelled"), ErrorCode::RunCancelled)
    );
    assert_eq!(json!(all(run.events(0).unwrap()).await).to_string().matches("tool.completed").count(), 1);
}

#[tokio::test]
async fn subscribers_hear_no_failures_own_words() {
    let (_folder, mut request) = request_for(&Script::new([fail(FailureCode::Quota)])).await;
    request.project_result =
        Some(Arc::new(|_| Box::pin(async { Err(EngineError::new(ErrorCode::HostFailed, "refused")) })));
    let run = service().start(request).unwrap();
    assert_eq!(ending(&run).await["error"]["code"], "run_failed");
    assert!(!json!(all(run.events(0).unwrap()).await).to_string().contains("refused"));
}

#[tokio::test]
async fn a_follower_drops_repeats_reconnects_and_reports_a_gap() {
    let item = |sequence| RunItem {
        run_id: ExecutionId::new("r").unwrap(),
        sequence,
        timestamp: 0,
        kind: RunItemKind::Cancelled,
    };
    let (_folder, request) = request_for(&Script::new([])).await;
    let items = all(service().start(request).unwrap().events(0).unwrap()).await;
    let follow = |source: Vec<RunItem>| {
        // Each connection starts too early, and breaks after four items.
        let connect = move |after: u64| -> tavern_kit::portable::BoxStream<'static, _> {
            Box::pin(stream::iter([Ok(source
                .iter()
                .skip(after.saturating_sub(1) as usize)
                .take(4)
                .cloned()
                .collect())]))
        };
        Follower::new(connect, 0, 3, Platform::shared().unwrap()).into_batches().try_concat()
    };
    assert_eq!(follow(items.clone()).await.unwrap(), items);
    assert_eq!(follow(vec![items[0].clone(), item(3)]).await.unwrap_err().code, AgentErrorCode::StaleCursor);
}
