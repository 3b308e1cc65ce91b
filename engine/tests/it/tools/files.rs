use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;
use tavern_engine::tool::ToolErrorKind::{ExecutionFailed, InvalidArgs};

use super::rig::{Site, assert_has};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[tokio::test]
async fn text_reads_and_searches_the_same_however_it_was_saved() {
    let site = Site::new();
    let rig = site.unguarded();
    let forms =
        ["龙 a\nb\n".into(), "龙 a\r\nb\r\n".into(), "\u{FEFF}龙 a\nb".into(), utf16("龙 a\r\nb\r\n")];
    for bytes in forms {
        site.put("f.txt", bytes);
        assert_eq!(rig.ok("Read", json!({"file_path": "f.txt"})).await, "1\t龙 a\n2\tb\n");
        let found = rig.ok("Grep", json!({"pattern": "^龙 a$", "output_mode": "content"})).await;
        assert_eq!(found, "f.txt:1:龙 a\n");
    }
}

#[tokio::test]
async fn read_states_what_it_leaves_out() {
    let site = Site::new();
    site.put("long", (1..=2500).map(|n| format!("l{n}\n")).collect::<String>());
    site.put("wide", "🐉".repeat(9000) + "\nnext").put("binary", b"\x89PNG\0\x01").put("empty", "");
    site.put("latin", b"caf\xE9\n").put("heavy", format!("{}\n", "x".repeat(1999)).repeat(100));
    let rig = site.unguarded();
    let read = |args| rig.ok("Read", args);
    assert!(
        read(json!({"file_path": "long"}))
            .await
            .ends_with("2000\tl2000\n[Truncated: there is more. Read on with offset 2001.]\n")
    );
    assert_eq!(
        read(json!({"file_path": "long", "offset": 2499.0, "limit": 2})).await,
        "2499\tl2499\n2500\tl2500\n"
    );
    assert_eq!(read(json!({"file_path": "long", "offset": 2501})).await, "[The file ends at line 2500.]");
    let wide = format!("1\t{} [The rest of this line is truncated.]\n2\tnext\n", "🐉".repeat(2000));
    assert_eq!(read(json!({"file_path": "wide"})).await, wide);
    assert_has(&read(json!({"file_path": "heavy"})).await, "Read on with offset 46");
    assert_has(&read(json!({"file_path": "binary"})).await, "binary file of 6 bytes");
    assert_has(&read(json!({"file_path": "latin"})).await, "not UTF-8");
    assert_eq!(read(json!({"file_path": "empty"})).await, "[The file is empty.]");
    rig.fails("Read", json!({"file_path": "long", "limit": 10_001}), InvalidArgs).await;
    assert_eq!(
        rig.fails("Read", json!({"file_path": "no"}), ExecutionFailed).await,
        "no: there is no such file"
    );
    rig.ok("Shell", json!({"command": "mkfifo pipe"})).await;
    assert_has(&rig.fails("Read", json!({"file_path": "pipe"}), ExecutionFailed).await, "not a regular file");
}

#[tokio::test]
async fn an_edit_changes_no_other_byte() {
    let site = Site::new();
    let rig = site.unguarded();
    let cases: [(Vec<u8>, Vec<u8>); 5] = [
        ("a\r\nb\r\n".into(), "x\r\ny\r\n".into()),
        ("a\nb".into(), "x\ny".into()),
        ("1\n2\r\na\r\nb\n3\r".into(), "1\n2\r\nx\r\ny\n3\r".into()),
        ("\u{FEFF}a\r\nb".into(), "\u{FEFF}x\r\ny".into()),
        (utf16("龙\r\na\r\nb\r\n"), utf16("龙\r\nx\r\ny\r\n")),
    ];
    for (before, after) in cases {
        site.put("f", before);
        rig.ok("Read", json!({"file_path": "f"})).await;
        rig.ok("Edit", json!({"file_path": "f", "old_string": "a\nb", "new_string": "x\ny"})).await;
        assert_eq!(fs::read(site.root.join("f")).unwrap(), after);
    }
}

#[tokio::test]
async fn editing_a_windows_file_is_editing_its_unix_twin() {
    let (site, mut random) = (Site::new(), fastrand::Rng::with_seed(6));
    let rig = site.unguarded();
    let mut text =
        |length| (0..random.usize(length)).map(|_| ["a", "龙", "\n"][random.usize(..3)]).collect::<String>();
    for _ in 0..60 {
        let (before, old, new) = (text(0..20) + "\n", text(1..4), text(0..4));
        site.put("f", before.replace('\n', "\r\n"));
        rig.ok("Read", json!({"file_path": "f"})).await;
        rig.call(
            "Edit",
            json!({"file_path": "f", "old_string": old, "new_string": new, "replace_all": true}),
        )
        .await;
        assert_eq!(
            site.get("f"),
            before.replace(&old, &new).replace('\n', "\r\n"),
            "{before:?} {old:?} {new:?}"
        );
    }
}

#[tokio::test]
async fn only_what_was_read_and_is_unchanged_can_be_changed() {
    let site = Site::new();
    site.put("f", "aaa b").put("latin", b"caf\xE9 b");
    let rig = site.unguarded();
    let edit = |file: &str, old: &str| json!({"file_path": file, "old_string": old, "new_string": "z"});
    assert_has(&rig.fails("Edit", edit("f", "b"), ExecutionFailed).await, "Read it before");
    assert_has(
        &rig.fails("Write", json!({"file_path": "f", "content": ""}), ExecutionFailed).await,
        "Read it before",
    );
    rig.ok("Read", json!({"file_path": "f"})).await;
    assert_has(&rig.fails("Edit", edit("f", "a"), ExecutionFailed).await, "3 matches");
    assert_has(&rig.fails("Edit", edit("f", "aa"), ExecutionFailed).await, "2 matches");
    assert_has(&rig.fails("Edit", edit("f", "c"), ExecutionFailed).await, "not in the file");
    rig.ok("Edit", edit("f", "b")).await;
    rig.ok("Edit", edit("f", "aaa")).await;
    assert_eq!(site.get("f"), "z z");
    site.put("f", "z y");
    assert_has(&rig.fails("Edit", edit("f", "y"), ExecutionFailed).await, "has changed");
    rig.ok("Read", json!({"file_path": "latin"})).await;
    assert_has(&rig.fails("Edit", edit("latin", "b"), ExecutionFailed).await, "not text in UTF-8");
}

#[tokio::test]
async fn write_makes_folders_and_keeps_a_files_form() {
    let site = Site::new();
    site.put("run.bat", "\u{FEFF}a\r\n");
    let script = site.root.join("run.bat");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o750)).unwrap();
    let rig = site.unguarded();
    rig.ok("Write", json!({"file_path": "new/deep/f", "content": "x\n"})).await;
    rig.ok("Read", json!({"file_path": "run.bat"})).await;
    rig.ok("Write", json!({"file_path": "run.bat", "content": "b\nc\n"})).await;
    assert_eq!((site.get("new/deep/f"), site.get("run.bat")), ("x\n".into(), "\u{FEFF}b\r\nc\r\n".into()));
    assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(rig.ok("List", json!({})).await, "new/\nrun.bat\n");
}

#[tokio::test]
async fn searches_are_sorted_and_honour_ignore_files() {
    let site = Site::new();
    site.put(".gitignore", "\u{FEFF}built/\r\n*.log\r\n").put("built/x.rs", "fn a").put("src/x.log", "fn a");
    site.put("b.rs", "fn b\nfn c").put("a.rs", "FN a").put("src/c.rs", "fn c").put(".ci/d.md", "fn d");
    site.put("blob.rs", b"\0fn");
    let rig = site.unguarded();
    let glob = |args| rig.ok("Glob", args);
    assert_eq!(glob(json!({"pattern": "*.rs"})).await, "a.rs\nb.rs\nblob.rs\n");
    assert_eq!(glob(json!({"pattern": "**/{c,d,x}.*"})).await, ".ci/d.md\nsrc/c.rs\n");
    assert_eq!(glob(json!({"pattern": "*", "path": "src"})).await, "src/c.rs\n");
    assert_eq!(glob(json!({"pattern": site.root.join("src/*.rs")})).await, "src/c.rs\n");
    assert_has(&glob(json!({"pattern": "**", "limit": 2})).await, "first 2 files");
    let grep = |args| rig.ok("Grep", args);
    assert_eq!(grep(json!({"pattern": "fn"})).await, ".ci/d.md\nb.rs\nsrc/c.rs\n");
    let counts = json!({"pattern": "fn", "glob": "*.rs", "output_mode": "count", "ignore_case": true});
    assert_eq!(grep(counts).await, "a.rs:1\nb.rs:2\nsrc/c.rs:1\n");
    let first = grep(json!({"pattern": "fn", "path": "b.rs", "output_mode": "content", "limit": 1})).await;
    assert!(first.starts_with("b.rs:1:fn b\n[Truncated"), "{first}");
    assert_has(&rig.fails("Grep", json!({"pattern": "("}), ExecutionFailed).await, "unclosed group");
}

#[tokio::test]
async fn list_stops_at_a_thousand() {
    let site = Site::new();
    (0..1001).for_each(|n| _ = site.put(format!("{n:04}"), ""));
    let listed = site.unguarded().ok("List", json!({"path": "."})).await;
    assert!(listed.ends_with("0999\n[Truncated: these are the first 1000 of 1001 entries.]\n"));
}
