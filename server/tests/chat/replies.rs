//! How a reply is shown while it streams, and what is sent for it.

use serde_json::{Value, from_value, json};
use tavern_embedded::Options;
use tavern_kit::{ErrorKind, chat::*};
use tokio::sync::mpsc::UnboundedSender;

use crate::{
    history::long_session,
    screen::Screen,
    stage::{Stage, event, events, next_write},
};

/// A chat in the middle of a turn, whose events the test writes.
async fn streaming(stage: &Stage, options: ChatOptions) -> (Screen, UnboundedSender<String>) {
    let (server, fate) = events();
    stage.rule(next_write(fate));
    let screen = Screen::open(&stage.client(), options).await;
    screen.say("Hello");
    (screen, server)
}

fn chunk(text: &str) -> String {
    event("chunk", json!({ "chunk": text }))
}

fn run(attempt: u32, phase: &str, state: &str, text: &str) -> String {
    let output = json!({ "attempt_no": attempt, "state": state, "text": text });
    event("run", json!({ "attempt_no": attempt, "public_phase": phase, "pending_output": output }))
}

#[tokio::test]
async fn text_never_jumps_back_until_a_new_attempt() {
    let stage = Stage::new();
    let (screen, server) = streaming(&stage, stage.session().await).await;
    let tool = |id, phase| {
        event(
            "tool",
            json!({ "execution_id": id, "tool_name": "roll", "phase": phase, "replay_safety": "safe" }),
        )
    };
    server
        .send(chunk("The ") + &chunk("door") + &run(1, "generating", "streaming", "The") + &chunk(" \"op\""))
        .unwrap();
    server
        .send(
            event("reasoning", json!({ "delta": "hm" }))
                + &tool("a", "start")
                + &tool("b", "start")
                + &tool("a", "success"),
        )
        .unwrap();
    server
        .send(
            run(1, "verifying", "generated", "The door")
                + "event: chunk\ndata: {\"chunk\":\"\\ud83d\\udc09\"}\n\n",
        )
        .unwrap();
    let snapshot = screen.until_text("The door \"op\"🐉").await;
    let pending = snapshot.pending.unwrap();
    let tools: Vec<_> = pending.tools.iter().map(|tool| (&*tool.execution_id, tool.phase.as_str())).collect();
    assert_eq!((snapshot.status, snapshot.can_stop), (ChatStatus::Streaming, true));
    assert_eq!(
        (&*pending.reasoning, pending.phase.unwrap().as_str(), tools),
        ("hm", "verifying", vec![("a", "success"), ("b", "start")])
    );

    server.send(chunk("stale") + &run(2, "generating", "draft", "") + &chunk("A gate")).unwrap();
    assert_eq!(screen.until_text("A gate").await.pending.unwrap().reasoning, "");
    server.send("event: chunk\ndata: {\"chunk\":\" \\ud83d!\"}\n\n".into()).unwrap();
    screen.until_text("A gate \u{fffd}!").await;
    // A model that does not stream sends no chunks.
    server.send(run(3, "verifying", "generated", "All at once")).unwrap();
    screen.until_text("All at once").await;
}

#[tokio::test]
async fn a_burst_is_one_patch_and_a_chunk_the_same_in_a_long_chat_as_in_an_empty_one() {
    let stage = Stage::new();
    for options in [stage.session().await, long_session(&stage, 5_000).await] {
        let (screen, server) = streaming(&stage, options).await;
        server.send(chunk("!")).unwrap();
        screen.until_text("!").await;
        screen.take_batches();
        server.send(chunk("a").repeat(3_000)).unwrap();
        server.send(chunk("z")).unwrap();
        screen.until_text(&format!("!{}z", "a".repeat(3_000))).await;
        let append = |text: String| vec![ChatPatch::Append { text, reasoning: String::new() }];
        assert_eq!(screen.take_batches(), [append("a".repeat(3_000)), append("z".into())]);
    }
}

#[tokio::test]
async fn stopping_closes_the_connection_and_keeps_both_texts() {
    let stage = Stage::new();
    let (screen, server) = streaming(&stage, stage.session().await).await;
    server.send(chunk("The door op")).unwrap();
    screen.until_text("The door op").await;
    screen.stop();
    server.closed().await;
    let snapshot = screen.until_status(ChatStatus::Idle).await;
    assert_eq!(
        snapshot.unsent,
        Some(ChatUnsent { input: "Hello".into(), partial_text: "The door op".into() })
    );
    assert_eq!((snapshot.error, snapshot.pending, stage.take_writes().len()), (None, None, 1));
}

#[tokio::test]
async fn a_turn_has_its_options_over_the_defaults() {
    let stage = Stage::new();
    let defaults =
        json!({ "generationParams": { "temperature": 0.5, "topP": 0.25 }, "headers": { "x-app": "a" } });
    let own = json!({ "generationParams": { "temperature": 1.5, "maxContextTokens": 900 }, "promptIntent": "normal", "dynamicContext": "Rain" });
    let session = json!({ "generation_params": { "temperature": 1.5, "top_p": 0.25 }, "prompt_intent": "normal", "message": "Hi", "branch_id": "main" });
    let conversation = json!({
        "generation_params": { "temperature": 1.5, "top_p": 0.25, "max_context_tokens": 900 },
        "dynamic_context": "Rain", "input_message": { "role": "user", "content": "Hi" },
    });
    for (options, body) in [(stage.session().await, session), (stage.conversation().await, conversation)] {
        let screen = Screen::new(
            &stage.client(),
            ChatOptions { defaults: from_value(defaults.clone()).unwrap(), ..options },
        );
        screen.send("Hi", from_value(own.clone()).unwrap()).await.unwrap();
        let requests = stage.take_requests();
        assert!(requests.iter().all(|request| request.headers.get("x-app") == Some("a")));
        let sent = requests.iter().find_map(|request| request.body.as_ref()).unwrap();
        assert_eq!(serde_json::from_slice::<Value>(sent).unwrap(), body);

        let error = screen
            .send("Hot", from_value(json!({ "generationParams": { "temperature": 3 } })).unwrap())
            .await
            .unwrap_err();
        assert!(error.kind == ErrorKind::InvalidInput && error.message.contains("temperature"), "{error}");
        assert_eq!((&*screen.now().unsent.unwrap().input, stage.take_requests().len()), ("Hot", 0));
    }
}

#[tokio::test]
async fn a_message_during_a_turn_comes_back_and_so_does_the_turns_own() {
    let stage = Stage::new();
    let screen = Screen::new(&stage.client(), stage.session().await);
    let first = screen.say("hold on");
    for _ in 0..2 {
        assert_eq!(screen.say("Second").await.unwrap_err().code.as_deref(), Some("chat_busy"));
    }
    screen.until_text("Re: ").await;
    screen.stop();
    assert_eq!(first.await.unwrap_err().kind, ErrorKind::Cancelled);
    assert_eq!((&*screen.now().unsent.unwrap().input, stage.take_writes().len()), ("hold on\n\nSecond", 1));
}

#[tokio::test]
async fn without_streaming_it_asks_once_and_then_uses_respond() {
    let stage = Stage::with(Options { streaming: false, ..Default::default() });
    let screen = Screen::open(&stage.client(), stage.session().await).await;
    screen.say("One").await.unwrap();
    let second = screen.say("hold two");
    assert!(!screen.until_status(ChatStatus::Waiting).await.can_stop);
    screen.stop();
    stage.let_go();
    second.await.unwrap();
    assert_eq!(screen.contents(), ["One", "Re: One", "hold two", "Re: hold two"]);
    assert_eq!(stage.take_writes(), ["stream", "respond", "respond"]);
}

#[tokio::test]
async fn disposing_can_let_the_turn_finish() {
    let stage = Stage::new();
    let options = stage.session().await;
    let screen = Screen::new(&stage.client(), options.clone());
    let sent = screen.say("hold on");
    screen.dispose_when_done();
    screen.until_text("Re: ").await;
    stage.let_go();
    sent.await.unwrap();
    assert_eq!(screen.until_status(ChatStatus::Closed).await.messages.len(), 2);
    assert_eq!(screen.say("Late").await.unwrap_err().kind, ErrorKind::Cancelled);
    assert_eq!(stage.saved(&options).await.len(), 2);
}
