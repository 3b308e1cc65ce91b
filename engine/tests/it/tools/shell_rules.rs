//! Rules about commands, checked against what the real shell does.

use std::{fs, process::Command};

use serde_json::json;

use super::rig::Site;

#[tokio::test]
async fn every_part_must_be_allowed_and_one_denied_part_denies() {
    let rules = json!({"allow": ["Shell(git *)", "Shell(wc -l)"], "ask": ["Shell(git push *)"], "deny": ["Shell(rm *)"]});
    let site = Site::new();
    let rig = site.rig(json!({"permission": {"rules": rules}}));
    let allowed = [
        "git",
        "git  status",
        "git log | wc -l",
        "git a && git b; git c\ngit d",
        "git commit -m 'a; rm b $(c)'",
        "'git' \"log\" 2>&1",
        "git log >/dev/null",
        "git add *.rs",
        "git commit -m \"龙 a\nb\"",
    ];
    let asked = [
        "gitk",
        "git log; ls",
        "git 'push' -f",
        "git $(git log)",
        "git `ls`",
        "git \"$(ls)\"",
        "git log > f",
        "git <(ls)",
        "git $X",
        "PATH=. git log",
        "./git log",
        "git 'open",
        "git log &&",
        "git log\rls",
        "wc -l f",
        "git log # a\nls",
        "git log >/dev/null push",
        "git <<E\n$(ls)\nE",
        "#",
    ];
    let denied = [
        "rm",
        "git log && rm -rf x",
        "git $(rm x)",
        "(rm x)",
        "if true; then rm x; fi",
        "/bin/rm x",
        "r'm' x",
        "\\rm x",
        "sudo -u me rm x",
        "A=1 rm x",
        "sh -c 'ls; rm x'",
        "eval rm x",
        "find . -exec rm {} +",
        "git log\nrm x",
        "ls | xargs rm",
    ];
    for (expected, commands) in [("allow", &allowed[..]), ("ask", &asked[..]), ("deny", &denied[..])] {
        for command in commands {
            assert_eq!(rig.verdict("Shell", json!({"command": command})).await, expected, "{command}");
        }
    }
}

#[tokio::test]
async fn what_cannot_be_read_is_never_waved_through() {
    let site = Site::new();
    let any = site.rig(json!({"permission": {"rules": {"allow": ["Shell"]}}}));
    let bypass =
        site.rig(json!({"permission": {"mode": "bypassPermissions", "rules": {"deny": ["Shell(rm *)"]}}}));
    for (command, by_any, by_bypass) in [
        ("for f in *; do echo $f > out; done", "allow", "allow"),
        ("echo $(date)", "ask", "allow"),
        ("$PROGRAM x", "ask", "ask"),
        ("echo x | sh", "ask", "ask"),
        ("echo 'open", "ask", "ask"),
    ] {
        assert_eq!(any.verdict("Shell", json!({"command": command})).await, by_any, "{command}");
        assert_eq!(bypass.verdict("Shell", json!({"command": command})).await, by_bypass, "{command}");
    }
    let nested = format!("echo {}x{}", "$(".repeat(5_000), ")".repeat(5_000));
    assert_eq!(any.verdict("Shell", json!({"command": nested})).await, "ask");
}

/// `good` and `bad` are functions here, so a command that the rules let by shows what it really runs.
#[tokio::test]
async fn the_shell_runs_only_what_the_rules_saw() {
    const PIECES: &[&str] = &[
        "good",
        "good ",
        " good ",
        "bad",
        " bad ",
        " ",
        " ",
        "x",
        "-",
        "=",
        ";",
        "&&",
        "||",
        "|",
        "\n",
        "\n",
        "'",
        "\"",
        "\\",
        "#",
        "$",
        "$(",
        "(",
        ")",
        "`",
        "{",
        "}",
        "[",
        "]",
        "!",
        "~",
        "\t",
        "\r",
        ">",
        "<",
        "2>&1",
        ">/dev/null",
        "${x:-",
        "<<x",
    ];
    let site = Site::new();
    let allowing = site.rig(json!({"permission": {"rules": {"allow": ["Shell(good *)"]}}}));
    let denying =
        site.rig(json!({"permission": {"mode": "bypassPermissions", "rules": {"deny": ["Shell(bad *)"]}}}));
    let seed = std::env::var("TAVERN_TEST_SEED").map_or(10, |seed| seed.parse().unwrap());
    let (mut random, mut allowed) = (fastrand::Rng::with_seed(seed), 0);
    for _ in 0..3_000 {
        let command = (0..random.usize(1..7))
            .fold("good ".to_owned(), |all, _| all + PIECES[random.usize(..PIECES.len())]);
        let is_allowed = allowing.verdict("Shell", json!({"command": command})).await == "allow";
        let is_let_by =
            command.contains("bad") && denying.verdict("Shell", json!({"command": command})).await == "allow";
        if !is_allowed && !is_let_by {
            continue;
        }
        let script = format!("exec 9>&2; good() {{ :; }}; bad() {{ echo RAN >&9; }}\n{command}");
        let ran = Command::new("/bin/sh")
            .args(["-c", &script])
            .env_clear()
            .env("PATH", &site.outside)
            .current_dir(&site.root)
            .output();
        let said = String::from_utf8_lossy(&ran.unwrap().stderr).into_owned();
        let files: Vec<_> = fs::read_dir(&site.root).unwrap().map(|file| file.unwrap().path()).collect();
        assert!(!said.contains("RAN"), "{command:?} ran the denied command");
        assert!(
            !is_allowed || !said.contains("not found") && files.is_empty(),
            "{command:?}: {said} {files:?}"
        );
        files.iter().for_each(|file| fs::remove_file(file).unwrap());
        allowed += usize::from(is_allowed);
    }
    assert!(allowed > 100, "only {allowed} commands were allowed");
}
