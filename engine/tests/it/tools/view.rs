use serde_json::{Value, json};
use tavern_engine::{
    event::SessionStreamEvent,
    message::ConversationMessage,
    view::{
        Delivery, Narrator, Verbosity, ViewPatch, ViewReducer, ViewState, ViewStatus, view_state_from_history,
    },
};

/// An event of this type, with these fields and dull values for the rest.
fn event(kind: &str, fields: Value) -> SessionStreamEvent {
    let mut event = json!({
        "type": kind, "sessionId": "s", "seq": 1, "ts": 2, "v": 1, "source": "session", "model": "m", "messageId": "m1",
        "index": 0, "kind": "text", "text": "ab", "id": "c1", "name": "Roll", "args": {}, "permissionRequestId": "p",
        "decision": "allow", "decidedBy": "user", "resultText": "6", "durationMs": 3, "errorType": "denied", "errorMessage": "no",
        "message": "hm", "scope": "model", "code": "quota", "recoverable": false, "reason": "done", "steps": 1, "usage": {},
        "turnTokens": 5, "sessionTokens": 9, "requests": 2, "trigger": "auto", "count": 4, "server": "a",
    });
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(event).unwrap()
}

fn plain<const N: usize>(kinds: [&str; N]) -> [SessionStreamEvent; N] {
    kinds.map(|kind| event(kind, json!({})))
}

fn delivery(text: &str, thinking: &str) -> Delivery {
    serde_json::from_value(json!({"text": text, "thinking": thinking})).unwrap()
}

fn parts(view: &ViewReducer) -> Value {
    json!(view.state().messages.iter().flat_map(|message| &message.parts).collect::<Vec<_>>())
}

#[test]
fn a_turn_with_a_tool() {
    let mut view = ViewReducer::default();
    view.append_user_message("Roll");
    for (kind, status) in [
        ("turn.started", "thinking"),
        ("session.compacting", "compacting"),
        ("turn.started", "thinking"),
        ("msg.block.start", "responding"),
        ("msg.text.delta", "responding"),
        ("msg.block.end", "responding"),
        ("cost.usage.updated", "responding"),
        ("tool.proposed", "tooling"),
        ("tool.permission.requested", "awaiting_permission"),
        ("tool.permission.decided", "tooling"),
        ("tool.started", "tooling"),
        ("tool.completed", "thinking"),
        ("turn.completed", "idle"),
    ] {
        view.reduce(&plain([kind]));
        assert_eq!(json!(view.state().status), status, "after {kind}");
    }
    let call = json!({"type": "toolCall", "id": "c1", "name": "Roll", "args": {}, "status": "completed", "resultText": "6", "durationMs": 3});
    let expected = json!({
        "status": "idle", "activeTools": [], "notices": [], "usage": {"turnTokens": 5, "sessionTokens": 9, "requests": 2},
        "messages": [
            {"id": "user-1", "role": "user", "parts": [{"type": "text", "text": "Roll"}]},
            {"id": "m1", "role": "assistant", "parts": [{"type": "text", "text": "ab"}, call]},
        ],
    });
    assert_eq!(json!(view.state()), expected);
    assert_eq!(
        view.reduce(&plain(["mcp.connected", "from.the.future", "cost.usage.updated", "tool.progress"])),
        []
    );
}

#[test]
fn a_burst_of_deltas_is_one_small_patch() {
    let mut view = ViewReducer::default();
    view.reduce(&plain(["msg.block.start", "msg.text.delta"]));
    let burst = vec![event("msg.text.delta", json!({"text": "x"})); 3000];
    assert_eq!(view.reduce(&burst), [ViewPatch::Append { message: 0, part: 0, text: "x".repeat(3000) }]);
}

#[test]
fn errors_notices_and_unfinished_calls() {
    let mut view = ViewReducer::default();
    view.reduce(&plain(["turn.started", "tool.proposed", "tool.failed"]));
    view.reduce(&[event("tool.proposed", json!({"messageId": "m2"}))]);
    view.reduce(
        &["🐉".repeat(4000), "end".into()].map(|text| event("tool.output.delta", json!({"text": text}))),
    );
    assert_eq!(view.state().active_tools[0].output_tail, "🐉".repeat(3997) + "end");
    (0..25).for_each(|seq| _ = view.reduce(&[event("turn.error", json!({"recoverable": true, "seq": seq}))]));
    assert_eq!(
        (view.state().notices.len(), view.state().notices[0].seq, view.state().status),
        (20, 5, ViewStatus::Tooling)
    );
    view.reduce(&plain(["turn.error"]));
    assert_eq!([&parts(&view)[0]["status"], &parts(&view)[1]["status"]], ["denied", "aborted"]);
    assert_eq!((view.state().status, view.state().active_tools.len()), (ViewStatus::Error, 0));
    view.reduce(&plain(["turn.started"]));
    assert_eq!(view.state().last_error, None);
}

#[test]
fn delivery_changes_from_the_next_block_but_off_removes_thinking_at_once() {
    let mut view = ViewReducer::default();
    view.reduce(&[event("msg.block.start", json!({"kind": "thinking"}))]);
    view.reduce(&plain(["msg.thinking.delta", "msg.block.end", "msg.block.start", "msg.text.delta"]));
    view.set_delivery(delivery("final", "off"));
    view.reduce(&plain([
        "msg.text.delta",
        "msg.block.end",
        "msg.thinking.delta",
        "msg.block.start",
        "msg.text.delta",
    ]));
    assert_eq!(parts(&view), json!([{"type": "text", "text": "abab"}]));
    view.reduce(&plain(["turn.aborted"]));
    assert_eq!(parts(&view)[1]["text"], "ab");
}

#[test]
fn patches_rebuild_the_state_whatever_the_order_of_events() {
    let kinds = "turn.started turn.completed turn.error msg.block.start msg.block.end msg.text.delta msg.text.delta \
        msg.thinking.delta msg.thinking.delta tool.proposed tool.permission.requested tool.started tool.output.delta \
        tool.completed tool.failed session.events_dropped";
    let kinds: Vec<_> = kinds.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(12);
    for _ in 0..60 {
        let (mut view, mut copy, mut written) = (ViewReducer::default(), ViewState::default(), 0);
        for _ in 0..60 {
            let kind = kinds[random.usize(..kinds.len())];
            let fields = json!({"id": random.u8(..2).to_string(), "messageId": random.u8(..2).to_string(), "text": "§"});
            let patches = match random.u8(..12) {
                0 => view.append_user_message("hi"),
                1 => view.set_delivery(delivery(
                    ["stream", "final"][random.usize(..2)],
                    ["stream", "final", "off"][random.usize(..3)],
                )),
                _ => {
                    written += usize::from(kind == "msg.text.delta");
                    view.reduce(&[event(kind, fields)])
                }
            };
            patches.iter().for_each(|patch| copy.apply(&serde_json::from_value(json!(patch)).unwrap()));
            assert_eq!(&copy, view.state());
        }
        view.reduce(&plain(["session.ended"]));
        let texts = parts(&view)
            .as_array()
            .unwrap()
            .iter()
            .filter(|part| part["type"] == "text")
            .map(Value::to_string)
            .collect::<String>();
        assert_eq!((texts.matches('§').count(), view.state().active_tools.len()), (written, 0));
    }
}

#[test]
fn a_history_shows_each_call_with_its_result() {
    let roll = json!({"type": "toolCall", "id": "c", "name": "Roll", "args": {}});
    let history: Vec<ConversationMessage> = serde_json::from_value(json!([
        {"role": "user", "content": "Earlier", "provenance": {"source": "compaction_summary"}},
        {"role": "user", "content": "Roll"},
        {"role": "assistant", "content": [{"type": "thinking", "text": "hm"}, roll]},
        {"role": "tool", "content": [{"type": "toolResult", "id": "c", "text": "6"}]},
        {"role": "assistant", "content": [roll]},
    ]))
    .unwrap();
    let hidden = delivery("stream", "off");
    let shown = parts(&ViewReducer::new(view_state_from_history(&history, hidden), hidden));
    assert_eq!([&shown[0]["text"], &shown[1]["resultText"], &shown[2]["status"]], ["Roll", "6", "aborted"]);
}

#[test]
fn the_narrator_says_more_as_asked_and_keeps_to_one_line() {
    let mut events = plain([
        "turn.started",
        "msg.text.delta",
        "msg.text.delta",
        "msg.block.end",
        "tool.started",
        "tool.failed",
    ]);
    events[1] = event("msg.text.delta", json!({"text": "a\n\u{1b}[2J"}));
    let lines = |verbosity| {
        let mut narrator = Narrator::new(verbosity);
        events.iter().filter_map(|heard| narrator.line(&heard.event)).collect::<Vec<_>>()
    };
    assert_eq!(lines(Verbosity::Quiet), ["Roll failed (denied): no"]);
    assert_eq!(lines(Verbosity::Normal)[..3], ["Turn started with m", "Reply: a  [2Jab", "Roll started"]);
    assert_eq!(lines(Verbosity::Verbose)[2], "Roll started: {}");
}
