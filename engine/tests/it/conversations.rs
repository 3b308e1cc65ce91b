use std::{fs, path::Path, sync::Arc};

use futures_util::future::join_all;
use serde_json::json;
use tavern_engine::{
    ErrorCode, conversation::*, id::SessionId, journal::TurnOutcome, model::FailureCode,
    session::SessionOptions,
};
use tokio::sync::Notify;

use crate::script::*;

pub fn engine_in(folder: &Path, session: SessionOptions) -> ConversationEngine {
    ConversationEngine::new(ConversationOptions { state_root: folder.into(), session, ..Default::default() })
        .unwrap()
}

pub async fn new_session(engine: &ConversationEngine) -> SessionId {
    engine.sessions().create(Default::default()).await.unwrap().id
}

fn holds(folder: &Path, text: &str) -> bool {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| {
        if path.is_dir() {
            holds(&path, text)
        } else {
            String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text)
        }
    })
}

#[tokio::test]
async fn a_conversation_and_its_notes_outlive_the_engine() {
    let folder = tempfile::tempdir().unwrap();
    let save = call(&[("a", "MemorySave", json!({ "name": "tea", "content": "# Likes green tea" }))]);
    let model =
        Script::new([save, say("Noted"), call(&[("b", "MemorySearch", json!({ "query": "GREEN" }))])]);
    let first = engine_in(folder.path(), model.options());
    let id = new_session(&first).await;
    let result = first.turns().submit(&id, "I like tea", Default::default()).await.unwrap();
    assert_eq!(
        (result.outcome, &*result.summary, result.session.message_count),
        (TurnOutcome::Done, "Noted", 4)
    );
    assert!(fs::read_to_string(result.trace_file.unwrap()).unwrap().contains("tool.completed"));
    first.close().await;

    let second = engine_in(folder.path(), model.options());
    second.turns().submit(&id, "What do I like?", Default::default()).await.unwrap();
    let sent = model.last_request();
    assert_eq!(
        (&*sent[0], sent.last().unwrap().trim()),
        ("user: I like tea", "tool: tea: # Likes green tea")
    );
}

#[tokio::test]
async fn a_note_is_read_however_an_editor_saved_it() {
    let folder = tempfile::tempdir().unwrap();
    let model = Script::new([call(&[("a", "MemoryRead", json!({ "name": "tea" }))])]);
    let engine = engine_in(folder.path(), model.options());
    let utf16: Vec<u8> = "\u{FEFF}# 茶\r\nGreen".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::create_dir(folder.path().join("memory")).unwrap();
    fs::write(folder.path().join("memory/tea.md"), utf16).unwrap();
    engine.turns().submit(&new_session(&engine).await, "Tea?", Default::default()).await.unwrap();
    assert_eq!(model.last_request().last().unwrap(), "tool: # 茶\nGreen");
}

#[tokio::test]
async fn a_tool_saves_an_artifact() {
    let folder = tempfile::tempdir().unwrap();
    let save = |_: serde_json::Value, context: tavern_engine::tool::ToolContext| async move {
        context.save_artifact("map.txt".into(), "X marks it".into()).await
    };
    let model = Script::new([call(&[("a", "draw", json!({}))])]);
    let draw = tavern_engine::tool::Tool::define(pure("draw"), save).unwrap();
    let engine = engine_in(folder.path(), model.options_with([draw]));
    let result =
        engine.turns().submit(&new_session(&engine).await, "Draw", Default::default()).await.unwrap();
    let saved = engine.artifacts().read(&result.artifacts[0].id).await.unwrap().unwrap();
    assert_eq!((&*saved.artifact.name, &*saved.content), ("map.txt", "X marks it"));
}

#[tokio::test]
async fn only_read_makes_a_session_and_ensure_makes_one() {
    let folder = tempfile::tempdir().unwrap();
    let engines = [(); 4].map(|()| engine_in(folder.path(), Script::new([]).options()));
    let (sessions, id) = (engines[0].sessions(), SessionId::new("../龙").unwrap());
    assert!(sessions.read_existing(&id).await.unwrap().is_none() && !sessions.delete(&id).await.unwrap());
    assert!(sessions.list_catalog(Default::default()).await.unwrap().items.is_empty());
    assert!(sessions.read(&SessionId::new("session-1").unwrap()).await.unwrap().is_some());
    let ensured =
        join_all(engines.iter().map(|engine| engine.sessions().ensure(id.clone(), Default::default()))).await;
    assert_eq!(ensured.into_iter().filter(|it| it.as_ref().unwrap().created).count(), 1);
    assert_eq!(
        engines[0].turns().continue_last(&id, Default::default()).await.unwrap_err().code,
        ErrorCode::NothingToContinue
    );
    let trace = engines[0].turns().submit(&id, "Hi", Default::default()).await.unwrap().trace_file.unwrap();
    assert!(trace.canonicalize().unwrap().starts_with(folder.path().canonicalize().unwrap().join("traces")));
}

#[tokio::test]
async fn a_running_turn_refuses_another_and_deletion_but_not_a_new_name() {
    let (folder, model) = (tempfile::tempdir().unwrap(), Script::new([hang_after("Well")]));
    let [engine, other] = [(); 2].map(|()| engine_in(folder.path(), model.options()));
    let (id, begun) = (new_session(&engine).await, Arc::new(Notify::new()));
    let (mut options, heard) = (TurnOptions::default(), begun.clone());
    options.host.on_activity = Some(Arc::new(move |event| {
        if json!(event)["text"] == "Well" {
            heard.notify_one()
        }
    }));
    let signal = options.signal.clone();
    let meddling = async {
        begun.notified().await;
        for rival in [&engine, &other] {
            assert_eq!(
                rival.turns().submit(&id, "Me too", Default::default()).await.unwrap_err().code,
                ErrorCode::LeaseConflict
            );
            assert_eq!(rival.sessions().delete(&id).await.unwrap_err().code, ErrorCode::LeaseConflict);
        }
        other.sessions().rename(&id, "Busy").await.unwrap();
        signal.cancel();
    };
    let result =
        soon(async { tokio::join!(engine.turns().submit(&id, "Go", options), meddling).0 }).await.unwrap();
    assert_eq!((result.outcome, result.session.name.as_deref()), (TurnOutcome::Interrupted, Some("Busy")));
}

#[tokio::test]
async fn deleting_leaves_none_of_a_sessions_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let model = Script::new([call(&[("a", "dump", json!({}))]), fail(FailureCode::Quota)]);
    let engine = engine_in(
        folder.path(),
        model.options_with([tool(pure("dump"), async |_| "nightingale ".repeat(20_000))]),
    );
    let id = new_session(&engine).await;
    let result = engine.turns().submit(&id, "nightingale", Default::default()).await.unwrap();
    assert_eq!((result.outcome, &*result.failure.unwrap().code), (TurnOutcome::Error, "quota"));
    assert_eq!(engine.artifacts().list(&id).await.unwrap(), result.artifacts);
    assert_eq!(
        engine.artifacts().read(&result.artifacts[0].id).await.unwrap().unwrap().content.len(),
        240_000
    );
    assert!(holds(folder.path(), "nightingale") && engine.sessions().delete(&id).await.unwrap());
    assert!(!holds(folder.path(), "nightingale"));
}
