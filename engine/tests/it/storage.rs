use std::{
    fs,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use serde_json::json;
use tavern_engine::{
    EngineError, ErrorCode, Platform, id::*, journal::*, message::*, model::*, session::*, store::*,
};
use tokio::sync::Notify;

use crate::{faulty::Faulty, script::*};

fn resuming(model: &Script, session: &Session, store: impl Into<Store>) -> SessionOptions {
    let store = store.into();
    SessionOptions {
        resume: Some(Resume { session_id: session.id().clone(), store: store.clone() }),
        store: Some(store),
        ..model.options()
    }
}

fn broken() -> EngineError {
    EngineError::new(ErrorCode::StoreFailed, "The cable is out")
}

#[tokio::test]
async fn both_backends_conform() {
    let (platform, folder) = (Platform::shared().unwrap(), tempfile::tempdir().unwrap());
    conformance::check(&MemoryStore::new().into(), &platform).await.unwrap();
    conformance::check(&SqliteStore::open(folder.path()).unwrap().into(), &platform).await.unwrap();
    assert!(Storage::new(Arc::new(MemoryStore::new()), Arc::new(MemoryStore::new()), None).is_err());
}

#[tokio::test]
async fn loading_and_saving_are_separate_choices() {
    let (model, store) = (Script::new([]), MemoryStore::new());
    let first = open(SessionOptions { store: Some(store.clone().into()), ..model.options() }).await;
    first
        .send_with("one", SendOptions { extensions: Some(json!({ "mine": 1 })), ..Default::default() })
        .unwrap();
    first.idle().await;
    let unsaved = open(SessionOptions { store: None, ..resuming(&model, &first, store.clone()) }).await;
    turn(&unsaved, "lost").await;
    let second = open(resuming(&model, &first, store.clone())).await;
    turn(&second, "two").await;
    turn(&first, "three").await;
    assert_eq!(
        model.last_request(),
        ["user: one", "assistant: ok", "user: two", "assistant: ok", "user: three"]
    );
    assert_eq!(second.messages()[0].extensions, Some(json!({ "mine": 1 })));

    let code = async |options| Session::create(options).await.err().unwrap().code;
    assert_eq!(code(resuming(&model, &first, MemoryStore::new())).await, ErrorCode::SessionNotFound);
    let again = SessionOptions {
        resume: None,
        session_id: Some(first.id().clone()),
        ..resuming(&model, &first, store)
    };
    assert_eq!(code(again).await, ErrorCode::SessionExists);
}

#[tokio::test]
async fn a_five_method_store_keeps_a_session() {
    let model = Script::new([call(&[("a", "look", json!({}))])]);
    let store = Store::Simple(Arc::new(Storage::from(MemoryStore::new())));
    let options = model.options_with([tool(pure("look"), async |_| "seen".into())]);
    let session = open(SessionOptions { store: Some(store.clone()), ..options }).await;
    turn(&session, "one").await;
    session.checkpoint(None).await.unwrap();
    let resumed = open(resuming(&model, &session, store)).await;
    assert_eq!(history(&resumed), ["user: one", "assistant: look()", "tool: seen", "assistant: ok"]);
    resumed.continue_turn().await.unwrap();
    assert_eq!(model.last_request().last().unwrap(), "user: one");
}

#[tokio::test]
async fn the_callback_hears_of_rewrites_and_of_what_it_missed() {
    let commits = Arc::new(Mutex::new(Vec::new()));
    let heard = commits.clone();
    let observer = move |history: Vec<ConversationMessage>, meta: CommitMeta| {
        heard.lock().unwrap().push((history.len(), meta.rewritten));
        std::future::ready(if history.len() == 5 { Err(broken()) } else { Ok(()) })
    };
    let mut options =
        SessionOptions { on_history_commit: Some(Arc::new(observer)), ..Script::new([]).options() };
    options.initial_messages =
        serde_json::from_value(json!([{ "role": "assistant", "content": "Welcome" }])).unwrap();
    options.checkpoints.store = Some(Arc::new(MemoryStore::new()));
    let session = open(options).await;
    let mark = session.checkpoint(None).await.unwrap();
    for prompt in ["one", "two", "three", "four"] {
        assert_eq!(turn(&session, prompt).await.outcome, TurnOutcome::Done);
    }
    session.restore(mark.checkpoint_id).await.unwrap();
    assert_eq!(*commits.lock().unwrap(), [(3, false), (5, false), (7, true), (9, false), (1, true)]);
    assert_eq!(until(&mut session.events(), "turn.error").await.pop().unwrap()["recoverable"], true);
}

#[tokio::test]
async fn a_failed_write_fails_the_turn_unless_it_landed() {
    for (failing, lands) in (0..6).flat_map(|write| [(write, false), (write, true)]) {
        let (memory, writes, runs) = (MemoryStore::new(), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
        let mut faulty = Faulty::over(memory.clone());
        faulty.append = Box::new(move |append, inner| {
            let fails = writes.fetch_add(1, Ordering::SeqCst) == failing;
            Box::pin(async move {
                let head = if fails && !lands { Err(broken()) } else { inner.events().append(append).await };
                if fails { Err(broken()) } else { head }
            })
        });
        let model = Script::by(|request| {
            if request.messages.last().unwrap().text() == "pay" {
                call(&[("a", "charge", json!({}))])
            } else {
                say("ok")
            }
        });
        let counted = runs.clone();
        let charge = tool(effectful("charge"), move |_| {
            std::future::ready(counted.fetch_add(1, Ordering::SeqCst).to_string())
        });
        let session =
            open(SessionOptions { store: faulty.read_by(memory.clone()), ..model.options_with([charge]) })
                .await;
        session.send("pay").unwrap();
        let last = until(&mut session.events(), if lands { "turn.completed" } else { "turn.error" })
            .await
            .pop()
            .unwrap();
        assert!(lands || last["code"] == "store_failed");
        assert_eq!(
            runs.load(Ordering::SeqCst),
            usize::from(lands || failing > 3),
            "a tool runs only once its start is stored"
        );
        assert_eq!(turn(&session, "go on").await.outcome, TurnOutcome::Done);
        assert_eq!(open(resuming(&model, &session, memory)).await.messages(), session.messages());
        model.requests();
    }
}

#[tokio::test]
async fn a_holder_that_lost_its_lease_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [own, other] = [(); 2].map(|()| SqliteStore::open(folder.path()).unwrap());
    // It believes that it renews, as a process does that was paused.
    let mut faulty = Faulty::over(own.clone());
    faulty.renew = Box::new(|_, _| Box::pin(async { Ok(()) }));
    let (model, wake) = (
        Script::new([call(&[("a", "wait", json!({})), ("b", "charge", json!({}))])]),
        Arc::new(Notify::new()),
    );
    let woken = wake.clone();
    let wait = tool(pure("wait"), move |_| {
        futures_util::FutureExt::map(woken.clone().notified_owned(), |()| "late".into())
    });
    let charge = tool(effectful("charge"), async |_| unreachable!());
    let lease = LeaseTiming { renew_ms: 10, stale_ms: 20 };
    let paused =
        open(SessionOptions { store: faulty.read_by(own), lease, ..model.options_with([wait, charge]) })
            .await;
    let mut events = paused.events();
    paused.send("one").unwrap();
    until(&mut events, "tool.started").await;
    tokio::time::sleep(Duration::from_millis(30)).await;

    turn(&open(resuming(&model, &paused, other.clone())).await, "two").await;
    let before = other.summary(paused.id().clone()).await.unwrap();
    wake.notify_one();
    let after_waking = until(&mut events, "turn.error").await;
    assert_eq!((after_waking.len(), &after_waking[0]["code"]), (1, &json!("lease_lost")));
    assert_eq!(other.summary(paused.id().clone()).await.unwrap(), before);
}

#[tokio::test]
async fn a_silent_model_keeps_its_lease_until_renewing_fails() {
    let (memory, renewals) = (MemoryStore::new(), AtomicUsize::new(0));
    let mut faulty = Faulty::over(memory.clone());
    faulty.renew = Box::new(move |lease, inner| {
        let fails = renewals.fetch_add(1, Ordering::SeqCst) == 3;
        Box::pin(async move { if fails { Err(broken()) } else { inner.events().renew(lease).await } })
    });
    let model = Script::new([hang_after("Well")]);
    let lease = LeaseTiming { renew_ms: 5, ..Default::default() };
    let session =
        open(SessionOptions { store: faulty.read_by(memory.clone()), lease, ..model.options() }).await;
    assert_eq!(turn(&session, "one").await.failure.unwrap().code, "lease_lost");
    assert_eq!(history(&open(resuming(&model, &session, memory)).await), ["user: one"]);
}

#[tokio::test]
async fn damage_is_an_error_that_names_the_file() {
    let (model, folder) = (Script::new([]), tempfile::tempdir().unwrap());
    let (id, path) = (SessionId::new("s").unwrap(), folder.path().join("sessions.db"));
    let store = SqliteStore::open(folder.path()).unwrap();
    let session =
        open(SessionOptions { store: Some(store.into()), session_id: Some(id.clone()), ..model.options() })
            .await;
    turn(&session, "one").await;
    session.close_async().await;
    drop(session);
    while folder.path().join("sessions.db-wal").exists() {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    let whole = fs::read(&path).unwrap();
    let replaced = |old: &[u8], new: &[u8]| {
        let at = whole.windows(old.len()).position(|window| window == old).unwrap();
        [&whole[..at], new, &whole[at + new.len()..]].concat()
    };
    let damages = [
        replaced(b"SQLite format", b"Dear diary"),
        whole[..whole.len() / 2].to_vec(),
        replaced(b"\"message_added\"", b"{{"),
        replaced(b"\"sequence\":2", b"\"sequence\":7"),
        replaced(b"\"schemaVersion\":1", b"\"schemaVersion\":9"),
    ];
    for damaged in damages {
        fs::write(&path, damaged).unwrap();
        let error =
            async { Storage::from(SqliteStore::open(folder.path())?).load(&id).await }.await.unwrap_err();
        assert!(
            error.code == ErrorCode::SessionStoreCorrupted && error.message.contains("sessions.db"),
            "{error:?}"
        );
    }
}

#[tokio::test]
async fn input_that_was_only_accepted_waits_for_continue_with_its_limits() {
    let (model, store) = (Script::new([hang_after("Well")]), MemoryStore::new());
    let session =
        open(SessionOptions { store: Some(store.clone().into()), max_steps: Some(1), ..model.options() })
            .await;
    session.send("one").unwrap();
    until(&mut session.events(), "msg.text.delta").await;
    session
        .send_with("two", SendOptions { priority: Priority::Later, ..Default::default() })
        .unwrap()
        .await
        .unwrap();
    session.close_async().await;

    let model = Script::by(|request| {
        if request.messages.last().unwrap().role == Role::User {
            call(&[("a", "x", json!({}))])
        } else {
            say("ok")
        }
    });
    let resumed = open(resuming(&model, &session, store)).await;
    assert_eq!(resumed.projection().pending_inputs.len(), 1);
    assert_eq!(resumed.continue_turn().await.unwrap().outcome, TurnOutcome::MaxSteps);
    assert_eq!(model.last_request(), ["user: one", "assistant: Well", "user: two"]);
}
