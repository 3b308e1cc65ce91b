use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering},
};

use futures_util::stream;
use serde_json::{Value, json};
use tavern_engine::{
    ErrorCode,
    model::{FailureCode, Model, ModelError, ModelEvent, ModelRequest, ModelStream},
    permission::{Adjudicator, Approval, Approver},
    tool::{CancellationToken, Invocation, ToolErrorKind::*},
};

use super::rig::{Rig, Site, assert_has, refusal, until};

fn write(path: &str) -> Value {
    json!({"file_path": path, "content": "x"})
}

fn asking(site: &Site, approver: impl Approver) -> Rig {
    let mut options = site.options(json!({"permission": {"rules": {"deny": ["Write(./locked)"]}}}));
    options.permission.ask_user = Some(Arc::new(approver));
    Rig::new(options)
}

#[test]
fn what_is_not_granted_cannot_be_named() {
    let site = Site::new();
    let skill = json!({"name": "a", "description": "b", "instructions": "c"});
    for (capability, mut options) in [
        ("shell", json!({"tools": {"builtin": ["shell"]}})),
        ("skills", json!({"tools": {}, "skills": {"custom": [skill]}})),
        ("mcp", json!({"tools": {}, "mcp": {"servers": {}}})),
    ] {
        site.rig(options.clone());
        options["capabilities"] = json!({});
        let error = refusal(site.options(options.clone()));
        assert_eq!(error.code, ErrorCode::CapabilityDisabled);
        assert_has(&error.message, capability);
        options["capabilities"] = json!({capability: true});
        site.rig(options);
    }
}

#[test]
fn a_malformed_rule_fails_at_construction() {
    let site = Site::new();
    for rule in [
        "",
        "Read(",
        "Read()",
        "Read([)",
        "Read(~/x)",
        "shell",
        "Bash(ls)",
        "a b",
        "mcp__lore",
        "Shell(a && b)",
    ] {
        let error = refusal(site.options(json!({"permission": {"rules": {"deny": [rule]}}})));
        assert_eq!(error.code, ErrorCode::InvalidOptions);
        assert_has(&error.message, &format!("{rule:?}"));
    }
}

#[tokio::test]
async fn deny_beats_ask_beats_allow_beats_the_mode() {
    let calls = [
        ("Read", json!({"file_path": "a/f.md"})),
        ("Write", write("a/f.md")),
        ("Shell", json!({"command": "git log"})),
    ];
    // Each rule, and which of the calls it covers.
    let pool = [
        ("*", "111"),
        ("Read", "100"),
        ("Read(a)", "100"),
        ("Read(./*.md)", "000"),
        ("Wr*", "010"),
        ("Write(**/*.md)", "010"),
        ("Write(./b/**)", "000"),
        ("Shell(git *)", "001"),
        ("Shell(git)", "000"),
        ("Shell(* log)", "001"),
        ("mcp__x__*", "000"),
    ];
    let modes = [
        ("default", ["allow", "ask", "ask"]),
        ("acceptEdits", ["allow", "allow", "ask"]),
        ("plan", ["allow", "deny", "deny"]),
        ("dontAsk", ["allow", "ask", "ask"]),
        ("bypassPermissions", ["allow"; 3]),
    ];
    let (site, mut random) = (Site::new(), fastrand::Rng::with_seed(10));
    for _ in 0..120 {
        let [deny, ask, allow] = [2, 3, 4].map(|most| {
            (0..random.usize(..most)).map(|_| pool[random.usize(..pool.len())]).collect::<Vec<_>>()
        });
        let (mode, fallbacks) = modes[random.usize(..modes.len())];
        let texts = |rules: &[(&'static str, &str)]| rules.iter().map(|rule| rule.0).collect::<Vec<_>>();
        let permission = json!({"mode": mode, "rules": {"deny": texts(&deny), "ask": texts(&ask), "allow": texts(&allow)}});
        let rig =
            site.rig(json!({"permission": permission, "tools": {"builtin": ["read", "write", "shell"]}}));
        for (at, (name, args)) in calls.iter().enumerate() {
            let ruled = [("deny", &deny), ("ask", &ask), ("allow", &allow)];
            let ruled =
                ruled.iter().find(|(_, rules)| rules.iter().any(|rule| rule.1.as_bytes()[at] == b'1'));
            let expected = ruled.map_or(fallbacks[at], |ruled| ruled.0);
            let expected = if (mode, expected) == ("dontAsk", "ask") { "deny" } else { expected };
            assert_eq!(rig.verdict(name, args.clone()).await, expected, "{name} under {permission}");
        }
    }
}

#[tokio::test]
async fn path_rules_see_through_spellings_and_links() {
    let site = Site::new();
    site.put("vault/f", "PRIVATE").put("real/f", "PRIVATE").put("open", "PUBLIC").put("docs/a", "");
    site.link("alias", "vault/f").link("named", "real").link("docs/trap", "../open");
    let rules = json!({"deny": ["Read(./vault/**)", "Read(named)"], "allow": ["Write(docs/*)"]});
    let rig = site.rig(json!({"permission": {"rules": rules}}));
    for path in ["vault/f", "./docs/../vault//f", "VAULT/f", "alias", "named/f", "real/f"] {
        assert_eq!(rig.verdict("Read", json!({"file_path": path})).await, "deny", "{path}");
    }
    let found = rig.ok("Grep", json!({"pattern": "P"})).await;
    assert_eq!(found, "open\n[Files not searched because they are secret or restricted: 2.]\n");
    for (path, expected) in
        [("docs/new", "allow"), ("docs/deep/new", "ask"), ("docs/trap", "ask"), ("docs/../new", "ask")]
    {
        assert_eq!(rig.verdict("Write", write(path)).await, expected, "{path}");
    }
}

#[tokio::test]
async fn only_a_clear_yes_approves() {
    let site = Site::new();
    for answer in [json!("deny"), json!("yes"), json!(true), json!(null), json!({"approved": "true"})] {
        let rig = asking(&site, move |_, _| std::future::ready(Ok(Approval::from(answer.clone()))));
        rig.fails("Write", write("f"), Denied).await;
    }
    let rig = asking(&site, |_, _| async { Ok(json!({"approved": false, "reason": "not today"}).into()) });
    assert_has(&rig.fails("Write", write("f"), Denied).await, "not today");
    assert_has(
        &asking(&site, |_, _| async { Err("no window".into()) }).fails("Write", write("f"), Denied).await,
        "no window",
    );
    asking(&site, |_, _| async { panic!("expected") }).fails("Write", write("f"), Denied).await;
    assert_eq!(site.get("f"), "");
    let rig =
        asking(&site, |call: Invocation, _| async move { Ok((call.args()["file_path"] == "f").into()) });
    rig.ok("Write", write("f")).await;
    assert_eq!(site.get("f"), "x");
}

#[tokio::test]
async fn changed_arguments_are_checked_again() {
    let site = Site::new();
    let changing =
        |args: Value| asking(&site, move |_, _| std::future::ready(Ok(Approval::AllowWith(args.clone()))));
    changing(write("locked")).fails("Write", write("f"), Denied).await;
    changing(write("../f")).fails("Write", write("f"), Denied).await;
    changing(json!({})).fails("Write", write("f"), InvalidArgs).await;
    changing(write("other")).ok("Write", write("f")).await;
    assert_eq!(site.unguarded().ok("List", json!({})).await, "other\n");
}

#[tokio::test]
async fn stopping_the_turn_withdraws_the_question() {
    let (site, signal) = (Site::new(), Arc::new(Mutex::new(None::<CancellationToken>)));
    let kept = signal.clone();
    let rig = asking(&site, move |_, cancel: CancellationToken| {
        *kept.lock().unwrap() = Some(cancel.clone());
        async move {
            cancel.cancelled().await;
            Ok(Approval::Allow)
        }
    });
    let stop = async {
        until(|| signal.lock().unwrap().is_some()).await;
        rig.turn.cancel.cancel();
    };
    tokio::join!(rig.fails("Write", write("f"), Aborted), stop);
    assert!(signal.lock().unwrap().as_ref().unwrap().is_cancelled());
    assert_eq!(site.get("f"), "");
}

/// Answers with the name of the file that is to be written.
#[derive(Default)]
struct Judge(AtomicUsize);

impl Model for Judge {
    fn name(&self) -> &str {
        "judge"
    }

    fn provider(&self) -> &str {
        "test"
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        self.0.fetch_add(1, Ordering::Relaxed);
        let case: Value = serde_json::from_str(&request.messages[1].text()).unwrap();
        Box::pin(stream::iter([match case["arguments"]["file_path"].as_str().unwrap() {
            "broken" => Err(ModelError::new(FailureCode::Transport, "offline")),
            verdict => Ok(ModelEvent::Text(verdict.into())),
        }]))
    }
}

#[tokio::test]
async fn the_adjudicator_answers_only_for_the_mode_and_only_so_often() {
    let (site, judge) = (Site::new(), Arc::new(Judge::default()));
    let mut options = site.options(json!({"permission": {"rules": {"ask": ["Write(safe.)"]}}}));
    options.adjudicator = Some(Adjudicator::new(judge.clone()));
    let rig = Rig::new(options);
    for (path, expected) in [
        ("SAFE", "allow"),
        ("ASK", "ask"),
        ("not SAFE", "ask"),
        ("broken", "ask"),
        ("SAFE.", "ask"),
        (".env", "ask"),
    ] {
        assert_eq!(rig.verdict("Write", write(path)).await, expected, "{path}");
    }
    assert_eq!(judge.0.load(Ordering::Relaxed), 4);
    for consultation in 5..=202 {
        assert_eq!(rig.verdict("Write", write("SAFE")).await == "allow", consultation <= 200);
    }
    assert_eq!(
        rig.complaints(),
        ["The adjudicator failed: offline", "The adjudicator has had its 200 cases"]
    );
}

#[tokio::test]
async fn a_mode_excludes_an_adjudicator() {
    let site = Site::new();
    let mut options = site.options(json!({"permission": {"mode": "default"}}));
    options.adjudicator = Some(Adjudicator::new(Arc::new(Judge::default())));
    assert_eq!(refusal(options.clone()).code, ErrorCode::InvalidOptions);
    options.adjudicator = options.adjudicator.map(Adjudicator::appointed);
    let rig = Rig::new(options);
    assert_eq!((rig.verdict("Write", write("SAFE")).await, rig.complaints().len()), ("ask", 1));
}
