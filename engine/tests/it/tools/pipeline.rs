use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tavern_engine::{
    model::ToolCall,
    tool::{
        ArtifactSink, HookEvent, HookInput, HookOutput, Hooks, Tool, ToolDefinition, ToolErrorKind::*,
        ToolboxOptions,
    },
};
use tavern_kit::portable::BoxFuture;

use super::rig::{Rig, Site, assert_has, call, refusal};

fn define(schema: Value) -> tavern_engine::Result<Tool> {
    Tool::define(ToolDefinition::readonly("echo", "", schema), |args: Value, _| async { Ok(args) })
}

fn with(tool: Tool) -> ToolboxOptions {
    let mut options = ToolboxOptions::default();
    options.tools.custom.push(tool);
    options
}

fn hooked(site: &Site, event: HookEvent, output: Value) -> Rig {
    let mut options =
        site.options(json!({"permission": {"rules": {"deny": ["Read(./locked)", "Write(./locked)"]}}}));
    let hook = move |_| std::future::ready(serde_json::from_value(output.clone()).map_err(Into::into));
    options.hooks = Hooks::default().on(event, hook);
    Rig::new(options)
}

#[tokio::test]
async fn the_schema_that_is_shown_is_enforced() {
    let schema = json!({"type": "object", "required": ["sides"], "additionalProperties": false, "properties": {
        "sides": {"type": "integer", "minimum": 2, "default": 6, "x-note": 1},
        "day": {"type": "string", "format": "date"},
        "pair": {"type": "array", "items": [{"type": "string"}], "additionalItems": false},
    }});
    let rig = Rig::new(with(define(schema.clone()).unwrap()));
    assert_eq!(rig.toolbox.declarations().await[0].parameters, schema);
    let fine = json!({"sides": 6, "day": "2024-02-29", "pair": ["a"]});
    assert_eq!(rig.call("echo", fine.clone()).await.data, Some(fine));
    for (args, place) in [
        (json!(null), "sides"),
        (json!([]), "object"),
        (json!({"sides": 1}), "arguments/sides"),
        (json!({"sides": 6, "day": "soon"}), "arguments/day"),
        (json!({"sides": 6, "pair": [1]}), "arguments/pair/0"),
        (json!({"sides": 6, "more": 1}), "more"),
    ] {
        assert_has(&rig.fails("echo", args, InvalidArgs).await, place);
    }
    assert_has(&rig.fails("ehco", json!({}), UnknownTool).await, "[echo]");
}

#[tokio::test]
async fn broken_json_never_runs() {
    let rig = Rig::new(with(define(json!({"type": "object"})).unwrap()));
    let cut = ToolCall { malformed_args: Some(r#"{"path":"no"#.into()), ..call("echo", json!({})) };
    assert_eq!(rig.toolbox.call(&cut, &rig.turn).await.error_kind(), Some(InvalidArgs));
}

#[test]
fn what_cannot_be_enforced_is_refused_at_definition() {
    for (property, cause) in [
        (json!({"minLenght": 1}), "minLenght"),
        (json!({"anyOf": [{"nullable": true}]}), "nullable"),
        (json!({"format": "postcode"}), "postcode"),
        (json!({"type": "Date"}), "Date"),
        (json!({"$ref": "elsewhere.json"}), "elsewhere.json"),
    ] {
        assert_has(
            &define(json!({"type": "object", "properties": {"a": property}})).unwrap_err().message,
            cause,
        );
    }
    define(json!({"type": "string"})).unwrap_err();
    let named = |name: &str| {
        Tool::define(ToolDefinition { name: name.into(), ..Default::default() }, |_: Value, _| async {
            Ok("")
        })
    };
    named("a b").unwrap_err();
    assert_has(&refusal(with(named("mcp__a__b").unwrap())).message, "reserved");
    let mut twice = with(named("a").unwrap());
    twice.tools.custom.push(named("a").unwrap());
    assert_has(&refusal(twice).message, "Two tools");
}

#[tokio::test]
async fn failures_panics_and_timeouts_are_results() {
    let definition =
        ToolDefinition { timeout_ms: 20, ..ToolDefinition::readonly("t", "", json!({"type": "object"})) };
    let tool = Tool::define(definition, |args: Value, _| async move {
        match args["do"].as_str().unwrap() {
            "fail" => Err("no luck".into()),
            "hang" => std::future::pending().await,
            _ => Ok("fine"),
        }
    });
    let rig = Rig::new(with(tool.unwrap()));
    assert_eq!(rig.fails("t", json!({"do": "fail"}), ExecutionFailed).await, "no luck");
    assert_eq!(rig.fails("t", json!({}), ExecutionFailed).await, "t panicked");
    assert_eq!(rig.fails("t", json!({"do": "hang"}), Timeout).await, "t did not finish within 20ms");
    rig.turn.cancel.cancel();
    rig.fails("t", json!({"do": "well"}), Aborted).await;
}

#[derive(Default)]
struct Shelf(Mutex<String>);

impl ArtifactSink for Shelf {
    fn save(&self, _: String, content: String) -> BoxFuture<'_, Result<String, String>> {
        *self.0.lock().unwrap() = content;
        Box::pin(async { Ok("art_1".into()) })
    }
}

#[tokio::test]
async fn an_oversized_result_becomes_an_artifact_and_a_preview() {
    let definition = ToolDefinition::readonly("t", "", json!({"type": "object"}));
    let tool = Tool::define(definition, |args: Value, _| async move {
        Ok("🐉".repeat(args["n"].as_u64().unwrap() as usize))
    });
    let shelf = Arc::new(Shelf::default());
    let rig = Rig::with(with(tool.unwrap()), |services| services.artifacts = Some(shelf.clone())).unwrap();
    assert_eq!(rig.ok("t", json!({"n": 100_000})).await.chars().count(), 100_000);
    assert_has(
        &rig.ok("t", json!({"n": 100_001})).await,
        "92001 characters are left out here. The whole result is artifact art_1.",
    );
    assert_eq!(shelf.0.lock().unwrap().chars().count(), 100_001);
}

#[tokio::test]
async fn a_hook_cannot_steer_a_call_past_the_checks() {
    let site = Site::new();
    site.put("a", "A").put("b", "B").put("locked", "L");
    let read = |path: &str| json!({"file_path": path});
    let before = |output| hooked(&site, HookEvent::PreToolUse, output);
    assert_eq!(before(json!({"args": read("b")})).ok("Read", read("a")).await, "1\tB\n");
    before(json!({"args": read("locked")})).fails("Read", read("a"), Denied).await;
    before(json!({"args": read("../x")})).fails("Read", read("a"), Denied).await;
    before(json!({"args": {}})).fails("Read", read("a"), InvalidArgs).await;
    assert_has(&before(json!({"block": "not now"})).fails("Read", read("a"), Denied).await, "not now");
    assert_has(&before(json!({"typo": 1})).fails("Read", read("a"), Denied).await, "hook failed");

    let write = |path: &str| json!({"file_path": path, "content": "x"});
    before(json!({"allow": true})).fails("Write", write("new"), Denied).await;
    let asked = |output| hooked(&site, HookEvent::PermissionRequest, output);
    asked(json!({"args": write("other")})).fails("Write", write("new"), Denied).await;
    asked(json!({"allow": true, "args": write("locked")})).fails("Write", write("new"), Denied).await;
    asked(json!({"allow": true})).ok("Write", write("new")).await;
}

#[tokio::test]
async fn hooks_after_a_call_change_or_withhold_its_result() {
    let site = Site::new();
    site.put("a", "A");
    let after = |output| hooked(&site, HookEvent::PostToolUse, output);
    assert_eq!(
        after(json!({"model": "B", "context": "C"})).ok("Read", json!({"file_path": "a"})).await,
        "B\n\nC"
    );
    let withheld =
        after(json!({"block": "private"})).fails("Read", json!({"file_path": "a"}), ExecutionFailed).await;
    assert_eq!(withheld, "Read ran, but its result is withheld: private");
    let failing = hooked(&site, HookEvent::PostToolUseFailure, json!({"context": "Try List."}));
    assert!(failing.fails("Read", json!({"file_path": "b"}), ExecutionFailed).await.ends_with("Try List."));

    let shout = |input| async move {
        let HookInput::UserPromptSubmit { prompt, .. } = input else { unreachable!() };
        Ok(HookOutput { prompt: Some(prompt + "!"), ..Default::default() })
    };
    let hooks =
        Hooks::default().on(HookEvent::UserPromptSubmit, shout).on(HookEvent::UserPromptSubmit, shout);
    let input =
        HookInput::UserPromptSubmit { session_id: "s".to_owned().try_into().unwrap(), prompt: "hi".into() };
    assert_eq!(hooks.run(input).await.prompt.unwrap(), "hi!!");
}
