//! No input may panic a parser, and each has a property that must hold. `FUZZ_TARGET` names the one to run.

#![no_main]

use std::sync::{Arc, LazyLock};

use futures_util::FutureExt;
use serde_json::{Value, json};
use tavern_engine::{
    Platform,
    id::{SessionId, ToolUseId},
    model::ToolCall,
    permission::Authorization,
    remote::{AgentCommand, AgentCommandResult, AgentServerEvent},
    tool::{Toolbox, ToolboxServices, TurnControl},
    view::ViewReducer,
};
use tavern_kit::{
    api,
    call::Returns,
    codec::{self, Mode},
    files::{Card, ChatLog},
    json_text,
    shape::Shape,
    sse,
};

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("sse") => any_cut_gives_the_same_events,
    Ok("codec") => the_transcoder_writes_json,
    Ok("cards") => a_card_reads_back,
    Ok("chats") => a_chat_reads_back,
    Ok("rules") => a_denial_beats_any_allowance,
    Ok("protocol") => a_command_reads_back,
    other => panic!("there is no target {other:?}"),
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));

fn any_cut_gives_the_same_events(input: &[u8]) {
    let items = |length: usize| {
        let (mut parser, mut items) = (sse::Parser::new(1 << 20), Vec::new());
        let mut keep = |item: sse::Item<'_>| {
            items.push(format!("{item:?}"));
            Ok(())
        };
        input
            .chunks(length)
            .try_for_each(|read| parser.feed(read, &mut keep))
            .and_then(|()| parser.finish(&mut keep))
            .ok();
        items
    };
    assert_eq!(items(usize::MAX), items(1 + input.len() % 7));
}

/// The first two bytes choose an operation's input or result.
fn the_transcoder_writes_json(input: &[u8]) {
    static SHAPES: LazyLock<Vec<(&Shape, Mode)>> = LazyLock::new(|| {
        let inputs = api::operations().filter_map(|operation| Some((operation.input?.shape, Mode::TO_WIRE)));
        let results = api::operations().filter_map(|operation| match operation.returns {
            Returns::Value(shape) | Returns::RespondStream(shape) => Some((shape, Mode::FROM_WIRE)),
            _ => None,
        });
        inputs.chain(results).collect()
    });
    let Some((choice, text)) = input.split_first_chunk() else { return };
    let (shape, mode) = SHAPES[usize::from(u16::from_le_bytes(*choice)) % SHAPES.len()];
    for written in
        [true, false].into_iter().flat_map(|strict| codec::transcode(shape, text, Mode { strict, ..mode }))
    {
        let written = String::from_utf8_lossy(&written);
        serde_json::from_str::<&serde_json::value::RawValue>(&written)
            .unwrap_or_else(|cause| panic!("{cause}: {written}"));
    }
}

fn a_card_reads_back(input: &[u8]) {
    let Ok(card) = Card::read(input) else { return };
    let again = Card::from_json(card.to_spec(card.spec()).into()).expect("a card that was written");
    assert_eq!(again.payload(), card.payload());
    if let Ok(png) = card.to_png(input) {
        assert_eq!(
            Card::read(&png).expect("a picture that was written").character().name,
            card.character().name
        );
    }
}

fn a_chat_reads_back(input: &[u8]) {
    let Ok(written) = ChatLog::read(input).map(|chat| chat.to_jsonl()) else { return };
    assert_eq!(ChatLog::read(written.as_bytes()).expect("a chat that was written").to_jsonl(), written);
}

/// The first line is a rule, and the rest a command.
fn a_denial_beats_any_allowance(input: &[u8]) {
    let Some((rule, command)) = str::from_utf8(input).ok().and_then(|text| text.split_once('\n')) else {
        return;
    };
    let is_allowed = |rules: Value| {
        let options =
            json!({ "cwd": ".", "tools": { "builtin": ["shell"] }, "permission": { "rules": rules } });
        let services = ToolboxServices::new(SessionId::new("s").ok()?, Arc::new(Platform::shared().ok()?));
        let (toolbox, turn) =
            (Toolbox::new(serde_json::from_value(options).ok()?, services).ok()?, TurnControl::default());
        let call = ToolCall::new(ToolUseId::new("a").ok()?, "Shell", json!({ "command": command }));
        let ruling =
            async { Some(toolbox.authorize(toolbox.prepare(&call, &turn).await.ok()?, &turn).await) }
                .now_or_never()??;
        Some(matches!(ruling, Authorization::Decided(decision) if decision.outcome.is_ok()))
    };
    if is_allowed(json!({ "allow": [rule] })) == Some(true) {
        assert_eq!(is_allowed(json!({ "allow": [rule], "deny": [rule] })), Some(false));
    }
}

fn a_command_reads_back(input: &[u8]) {
    if let Ok(command) = AgentCommand::parse(input) {
        assert_eq!(AgentCommand::parse(json!(command).to_string().as_bytes()), Ok(command));
    }
    json_text::parse::<AgentCommandResult>(input).ok();
    let events = input.split(|byte| *byte == b'\n').flat_map(json_text::parse::<AgentServerEvent>);
    let events: Vec<_> =
        events.flat_map(|event| serde_json::from_value(json!(event)["data"].take())).collect();
    ViewReducer::default().reduce(&events);
}
