use std::sync::Arc;

use serde_json::json;
use tavern_engine::{ErrorCode, id::*, journal::*, model::*, session::*, store::*};

use crate::script::*;

fn is_summary(request: &ModelRequest) -> bool {
    request.messages.last().unwrap().text().contains("<transcript>")
}

/// As a tokenizer might count.
fn tokens(request: &ModelRequest) -> usize {
    let text = request.messages.iter().map(shown).collect::<String>();
    text.chars().map(|letter| if letter.is_ascii() { 1 } else { 4 }).sum::<usize>() / 4
}

/// Refuses what is over `window`. A prompt that is a number has it read that many characters, twice.
fn reader(window: usize, summary: Lines) -> (Script, SessionOptions) {
    let model = Script::by(move |request| match request.messages.last().unwrap().text().parse::<usize>() {
        _ if tokens(request) > window => fail(FailureCode::ContextWindow),
        _ if is_summary(request) => summary.clone(),
        Ok(size) => call(&[("a", "read", json!({ "size": size })), ("b", "read", json!({ "size": size }))]),
        Err(_) => say("Read it"),
    });
    let read = tool(pure("read"), async |args| "word ".repeat(args["size"].as_u64().unwrap() as usize / 5));
    let options = model.options_with([read]);
    (model, options)
}

async fn after_turns(options: SessionOptions, count: usize) -> Session {
    let session = open(options).await;
    for number in 0..count {
        turn(&session, &format!("Turn {number} {}", "and so on ".repeat(10))).await;
    }
    session
}

#[tokio::test]
async fn random_conversations_stay_paired_and_within_the_window() {
    let mut random = fastrand::Rng::with_seed(3);
    for is_known in [true, false] {
        let (model, mut options) = reader(3000, say("Summary"));
        let store = MemoryStore::new();
        (options.source.context_window, options.store) =
            (is_known.then_some(3000), Some(store.clone().into()));
        let session = open(options).await;
        for _ in 0..60 {
            let prompt = if random.bool() {
                random.usize(..4000).to_string()
            } else {
                "龙".repeat(random.usize(1..500))
            };
            let report = turn(&session, &prompt).await;
            assert_eq!((report.outcome, report.failure), (TurnOutcome::Done, None));
        }
        let requests = model.requests();
        let asked: Vec<_> = requests.iter().filter(|request| !is_summary(request)).collect();
        assert!(
            asked.len() < requests.len()
                && asked.iter().all(|request| request.messages[0] == asked[0].messages[0])
        );
        assert!(!is_known || requests.iter().all(|request| tokens(request) <= 3000), "none is refused");
        assert!(!json!(asked).to_string().contains("outcome unknown"), "no cut parts a call from its result");
        let journal = store.read_events(session.id().clone(), EventSequence(0), usize::MAX).await.unwrap();
        assert_eq!(
            journal.iter().filter(|it| matches!(it.event, DurableEvent::InputAccepted(_))).count(),
            60,
            "the originals stay"
        );
    }
}

#[tokio::test]
async fn old_results_become_previews_before_anything_is_summarised() {
    let (model, mut options) = reader(usize::MAX, say("Summary"));
    options.source.context_window = Some(8000);
    let session = open(options).await;
    for prompt in ["4000", "2000", "Hello", "2000"] {
        turn(&session, prompt).await;
    }
    let sent = model.last_request();
    assert!(
        sent[2].contains("Shortened to save room") && !sent.last().unwrap().contains("Shortened"),
        "{sent:#?}"
    );
    assert!(!model.requests().iter().any(is_summary));
}

#[tokio::test]
async fn a_huge_result_is_capped_and_an_overflow_is_retried_once() {
    let (model, options) = reader(3000, say("Summary"));
    let session = after_turns(options, 4).await;
    assert_eq!(turn(&session, "2000000").await.outcome, TurnOutcome::Done);
    let requests = model.requests();
    let refused: Vec<_> = requests.iter().filter(|request| tokens(request) > 3000).collect();
    assert!(refused.len() == 1 && shown(refused[0].messages.last().unwrap()).contains("Truncated"));

    assert_eq!(turn(&session, &"龙".repeat(4000)).await.failure.unwrap().code, "context_window");
    assert_eq!(model.requests().iter().filter(|request| tokens(request) > 3000).count(), 3);
    assert_eq!(turn(&session, "Sorry").await.outcome, TurnOutcome::Done, "the session is not spoilt");
}

#[tokio::test]
async fn a_request_that_cannot_fit_is_not_sent() {
    let (model, mut options) = reader(1000, say("Summary"));
    options.source.context_window = Some(1000);
    assert_eq!(turn(&open(options).await, &"龙".repeat(900)).await.failure.unwrap().code, "context_window");
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn a_summary_that_fails_or_frees_nothing_leaves_the_history() {
    for summary in [fail(FailureCode::Transport), say(" "), say(&"long ".repeat(500))] {
        let options =
            SessionOptions { store: Some(MemoryStore::new().into()), ..reader(usize::MAX, summary).1 };
        let session = after_turns(options, 4).await;
        let before = session.messages();
        assert!(matches!(
            session.compact(Default::default()).await.unwrap(),
            CompactResult::Failed { checkpoint_id: Some(_), .. }
        ));
        assert_eq!((session.messages(), session.list_checkpoints().await.unwrap().len()), (before, 1));
    }
}

#[tokio::test]
async fn compact_restore_and_fork_run_in_the_order_of_their_calls() {
    let (model, mut options) = reader(usize::MAX, say("Summary"));
    let store = Storage::from(MemoryStore::new());
    (options.store, options.checkpoints.max) = (Some(store.clone().into()), Some(2));
    let session = after_turns(options.clone(), 4).await;
    let before = session.messages();
    let mark = session.checkpoint(Some("before".into()));
    let compacted =
        session.compact(CompactOptions { instructions: Some("Keep the names".into()), checkpoint: None });
    turn(&session, "After").await;
    assert!(matches!(compacted.await.unwrap(), CompactResult::Compacted { removed_range: [1, 4], .. }));
    assert!(
        model.last_request()[1].ends_with("Summary")
            && model.requests()[4].messages[0].text().ends_with("Keep the names")
    );

    let mark = mark.await.unwrap().checkpoint_id;
    let fork = session.fork(mark.clone()).await.unwrap();
    assert_eq!(store.load(&fork.session_id).await.unwrap().messages, before);
    let stranger = open(options).await;
    assert_eq!(
        stranger.restore(mark.clone()).await.unwrap(),
        RestoreResult::Rejected { reason: RestoreRefusal::SessionMismatch }
    );
    assert_eq!(
        stranger.compact(Default::default()).await.unwrap(),
        CompactResult::Rejected { reason: CompactRefusal::EmptyHistory }
    );

    assert!(matches!(
        session.restore(mark.clone()).await.unwrap(),
        RestoreResult::Restored { from_messages: 8, to_messages: 8, .. }
    ));
    assert_eq!(store.load(session.id()).await.unwrap().messages, before);
    let triggers: Vec<_> =
        session.list_checkpoints().await.unwrap().iter().map(|info| info.trigger).collect();
    assert_eq!(
        triggers,
        [CheckpointTrigger::PreCompaction, CheckpointTrigger::PreRestore],
        "the oldest is evicted"
    );
    assert_eq!(session.fork(mark.clone()).await.unwrap_err().code, ErrorCode::CheckpointNotFound);
    session.delete_checkpoint(mark).await.unwrap();
}

#[tokio::test]
async fn checkpoints_need_a_place() {
    let (model, folder) = (Script::new([]), tempfile::tempdir().unwrap());
    assert_eq!(
        open(model.options()).await.checkpoint(None).await.unwrap_err().code,
        ErrorCode::CheckpointsNotWired
    );
    for (dir, store) in [(Some(folder.path().into()), None), (None, Some(Arc::new(MemoryStore::new()) as _))]
    {
        let session = open(SessionOptions {
            checkpoints: CheckpointOptions { dir, store, max: None },
            ..model.options()
        })
        .await;
        assert_eq!([session.checkpoint(None).await.unwrap()], *session.list_checkpoints().await.unwrap());
    }
}
