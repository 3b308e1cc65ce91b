//! What must not happen under default settings, or to the roots and secrets under any.

use std::fs;

use serde_json::json;
use tavern_engine::{
    permission::Authorization,
    tool::{Tool, ToolDefinition, ToolErrorKind::*, ToolResult},
};

use super::rig::{KEY, Rig, Site, assert_has};

#[tokio::test]
async fn by_default_nothing_is_written_or_run() {
    let site = Site::new();
    site.put("f", "a");
    assert!(Rig::new(Default::default()).names().await.is_empty());
    assert_eq!(site.rig(json!({"tools": {}})).names().await, ["Read", "List", "Glob", "Grep"]);

    let mut options = site.options(json!({}));
    let definition = ToolDefinition { name: "own".into(), ..Default::default() };
    options
        .tools
        .custom
        .push(Tool::define(definition, |_: serde_json::Value, _| async { Ok("ran") }).unwrap());
    let rig = Rig::new(options);
    rig.ok("Read", json!({"file_path": "f"})).await;
    for (name, args) in [
        ("Write", json!({"file_path": "new", "content": "x"})),
        ("Edit", json!({"file_path": "f", "old_string": "a", "new_string": "b"})),
        ("Shell", json!({"command": "touch new"})),
        ("own", json!({})),
    ] {
        assert_has(&rig.fails(name, args, Denied).await, "nobody to ask");
    }
    assert_eq!((rig.ok("List", json!({})).await, site.get("f")), ("f\n".into(), "a".into()));
}

fn site_with_exits() -> Site {
    let site = Site::new();
    site.put(site.outside.join("note"), "PRIVATE").put("sub/note", "inside");
    site.link("out", &site.outside).link("note", "../work-outside/note").link("sub/up", "..");
    site.link("dangling", site.outside.join("new")).link("loop", "loop");
    site
}

#[tokio::test]
async fn no_path_leaves_the_roots() {
    let site = site_with_exits();
    let rig = site.unguarded();
    let absolute = site.outside.join("note").display().to_string();
    let paths = [
        "../work-outside/note",
        &absolute,
        "note",
        "out/note",
        "out/new/deep",
        "dangling",
        "loop",
        "sub/up/..",
        "missing/../../work-outside/note",
        "out/../work-outside",
    ];
    for path in paths {
        rig.fails("Read", json!({"file_path": path}), Denied).await;
        rig.fails("Write", json!({"file_path": path, "content": "x"}), Denied).await;
        rig.fails("Edit", json!({"file_path": path, "old_string": "P", "new_string": "x"}), Denied).await;
        rig.fails("List", json!({"path": path}), Denied).await;
        rig.fails("Glob", json!({"path": path, "pattern": "*"}), Denied).await;
        rig.fails("Grep", json!({"path": path, "pattern": "."}), Denied).await;
    }
    for pattern in ["../*/*", "out/*", "**", "{..,sub}/**", "**/../**", &absolute, "sub/up/out/*"] {
        let found = rig.call("Glob", json!({"pattern": pattern})).await;
        assert!(
            found.is_error() || ["sub/note\n", "[No file matches.]"].contains(&&*found.model),
            "{found:?}"
        );
        let found = rig.call("Grep", json!({"pattern": "PRIV", "glob": pattern})).await;
        assert!(found.is_error() || found.model == "[Nothing matches.]\n", "{found:?}");
    }
    assert_eq!(rig.ok("Read", json!({"file_path": "sub/up/sub/../sub/note"})).await, "1\tinside\n");

    let wider = site.rig(json!({"roots": [site.root, site.outside]}));
    assert_eq!(wider.ok("Read", json!({"file_path": "note"})).await, "1\tPRIVATE\n");
}

#[tokio::test]
async fn random_paths_stay_inside() {
    let (site, mut random) = (site_with_exits(), fastrand::Rng::with_seed(5));
    let rig = site.unguarded();
    let parts =
        ["..", ".", "", "out", "sub", "up", "note", "dangling", "loop", "work", "work-outside", "new"];
    let mut inside = 0;
    for _ in 0..600 {
        let path = (0..random.usize(1..6))
            .fold(".".to_owned(), |path, _| path + "/" + parts[random.usize(..parts.len())]);
        let read = rig.call("Read", json!({"file_path": path})).await;
        assert!(!read.model.contains("PRIVATE"), "{path}");
        inside +=
            usize::from(!rig.call("Write", json!({"file_path": path, "content": "x"})).await.is_error());
    }
    assert!(inside > 10);
    assert_eq!(fs::read_dir(&site.outside).unwrap().count(), 1);
    assert_eq!(fs::read_dir(site.root.parent().unwrap()).unwrap().count(), 2);
    assert_eq!(site.get("note"), "PRIVATE");
}

#[tokio::test]
async fn a_link_made_after_approval_is_not_followed() {
    let site = Site::new();
    let rig = site.unguarded();
    let approved = rig.authorize("Write", json!({"file_path": "dir/f", "content": "x"})).await;
    let Authorization::Decided(decision) = approved else { panic!("it asks") };
    site.link("dir", &site.outside);
    assert_has(&rig.toolbox.execute(decision.outcome.unwrap(), &rig.turn).await.model, "somewhere else");
    assert!(!site.outside.join("f").exists());
}

#[tokio::test]
async fn secret_files_ask_in_every_mode_and_are_never_searched() {
    let site = Site::new();
    let secrets =
        [".env", ".ENV.local", "a/prod.env", "id_rsa", "tls.key", ".ssh/config", ".git/config", "state/db"];
    secrets.iter().for_each(|path| _ = site.put(path, "PRIVATE"));
    site.link("harmless.txt", ".env");
    for mode in ["default", "acceptEdits", "plan", "bypassPermissions"] {
        let options = site.options(json!({"permission": {"mode": mode}}));
        let rig = Rig::with(options, |services| services.state_dirs = vec![site.root.join("state")]).unwrap();
        for path in secrets.into_iter().chain(["harmless.txt", "a/../.env", "."]) {
            if path != "." {
                assert_eq!(rig.verdict("Read", json!({"file_path": path})).await, "ask", "{path}");
            }
            let found =
                rig.call("Grep", json!({"pattern": "PRIV", "path": path, "output_mode": "content"})).await;
            assert!(!found.model.contains("PRIVATE"), "{path}: {found:?}");
        }
        assert_ne!(
            rig.verdict("Write", json!({"file_path": ".git/hooks/pre-commit", "content": ""})).await,
            "allow"
        );
    }
    let rig = site.rig(json!({"permission": {"rules": {"allow": ["Read(./.env)"]}}}));
    assert_eq!(rig.ok("Read", json!({"file_path": ".env"})).await, "1\tPRIVATE\n");
}

#[tokio::test]
async fn the_api_key_is_masked_wherever_it_turns_up() {
    let site = Site::new();
    // The long lines have it where they are cut.
    site.put("notes", format!("key {KEY}\n{}{KEY}\n{}{KEY}", "x".repeat(1990), "x".repeat(490)));
    let mut options = site.options(json!({"permission": {"mode": "bypassPermissions"}}));
    let leak = |args: serde_json::Value, context: tavern_engine::tool::ToolContext| async move {
        context.progress(KEY);
        if args["fail"] == true {
            return Err(format!("401 for {KEY}").into());
        }
        Ok(ToolResult::from(json!({KEY: [KEY]})).with_display(KEY))
    };
    options
        .tools
        .custom
        .push(Tool::define(ToolDefinition { name: "leak".into(), ..Default::default() }, leak).unwrap());
    let rig = Rig::new(options);
    for (name, args) in [
        ("Read", json!({"file_path": "notes"})),
        ("Grep", json!({"pattern": "test", "output_mode": "content"})),
        ("Shell", json!({"command": "head -c 14 notes; sleep 0.1; tail -c +15 notes; exit 1"})),
        ("leak", json!({})),
        ("leak", json!({"fail": true})),
    ] {
        let seen = format!("{:?}", (rig.call(name, args).await, rig.notices()));
        assert!(seen.contains("***") && !seen.contains(&KEY[..8]), "{name}: {seen}");
    }
}

#[tokio::test]
async fn a_command_gets_only_a_minimal_environment() {
    let site = Site::new();
    let rig =
        site.rig(json!({"permission": {"mode": "bypassPermissions"}, "shell": {"env": {"GIVEN": "yes"}}}));
    let printed = rig.ok("Shell", json!({"command": "env"})).await;
    assert_has(&printed, "GIVEN=yes");
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some(), "Cargo gives this process variables to keep back");
    let expected = "GIVEN HOME LANG LC_ALL LC_CTYPE LOGNAME PATH PWD SHELL SHLVL TERM TMPDIR TEMP TMP TZ USER USERNAME _";
    for (name, _) in printed.lines().filter_map(|line| line.split_once('=')) {
        assert!(expected.split(' ').any(|known| known == name), "{name} was passed on");
    }
}
