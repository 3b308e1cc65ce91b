use serde_json::json;
use tavern_engine::tool::{ToolErrorKind::*, ToolNotice};

use super::rig::{Site, assert_has, is_gone, until};

#[tokio::test]
async fn it_gives_output_and_the_exit_status() {
    let site = Site::new();
    let rig = site.unguarded();
    assert_eq!(rig.ok("Shell", json!({"command": "cat; pwd"})).await.trim(), site.root.to_str().unwrap());
    let failed = rig.call("Shell", json!({"command": "echo oops >&2; exit 3"})).await;
    assert_eq!(
        (&*failed.model, failed.data),
        ("oops\n[Failed with exit status: 3]", Some(json!({"exitCode": 3})))
    );
    assert!(matches!(rig.notices().last(), Some(ToolNotice::Output { text, .. }) if text == "oops\n"));
    rig.fails("Shell", json!({"command": "true", "timeout_ms": 300_001}), InvalidArgs).await;
}

#[tokio::test]
async fn long_output_keeps_its_head_and_tail() {
    let site = Site::new();
    site.put("long", format!("first{}last", "龙🐉".repeat(200_000)));
    let output = site.unguarded().ok("Shell", json!({"command": "cat long"})).await;
    assert!(output.starts_with("first龙") && output.ends_with("🐉last") && !output.contains('\u{FFFD}'));
    assert_has(&output, "[Truncated: 385209 characters are left out here.]");
    assert!(output.chars().count() <= 15_000);
}

#[tokio::test]
async fn nothing_outlives_the_call() {
    let site = Site::new();
    let rig = site.unguarded();
    rig.ok("Shell", json!({"command": "sleep 300 & echo $! > finished"})).await;
    until(|| is_gone(&site.get("finished"))).await;

    let late = rig.fails("Shell", json!({"command": "sleep 300", "timeout_ms": 20}), Timeout).await;
    assert_has(&late, "Killed after 20ms");

    let stop = async {
        until(|| site.get("stopped").ends_with('\n')).await;
        rig.turn.cancel.cancel();
    };
    let stubborn =
        json!({"command": "trap '' TERM; sleep 300 & echo $! > stopped; wait", "timeout_ms": 300_000});
    tokio::join!(rig.fails("Shell", stubborn, Aborted), stop);
    until(|| is_gone(&site.get("stopped"))).await;
}
