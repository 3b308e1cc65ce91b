use serde_json::json;
use tavern_engine::{
    skill::{Skill, SkillDefinition},
    tool::ToolErrorKind::*,
};

use super::rig::{Rig, Site, assert_has};

const CLEAN: &str =
    "---\nname: review\ndescription: 合同 review\nwhen_to_use: On request\n---\n# Steps\nList the facts.\n";

fn rig(site: &Site) -> Rig {
    site.rig(json!({"tools": {"builtin": []}, "skills": {"dirs": ["skills"]}}))
}

#[tokio::test]
async fn a_skill_loads_the_same_however_it_was_saved() {
    let site = Site::new();
    let forms = [
        CLEAN.into(),
        format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")).into(),
        format!("\n{}", CLEAN.replace("---", "--- ").replace("when_to_use", "whenToUse")).into(),
        CLEAN
            .replace("description: 合同 review", "tags: [a, {name: b}]\ndescription: >\n  合同\n  review")
            .into(),
        format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(),
    ];
    for bytes in forms {
        site.put("skills/review/SKILL.md", bytes);
        let rig = rig(&site);
        assert!(
            rig.toolbox.prompt().ends_with("\n- review: 合同 review (When to use: On request)"),
            "{:?}",
            rig.complaints()
        );
        assert_eq!(rig.ok("Skill", json!({"name": "review"})).await, "# Steps\nList the facts.");
    }
}

#[tokio::test]
async fn a_bad_skill_is_skipped_with_the_reason() {
    let site = Site::new();
    site.put("skills/review/SKILL.md", CLEAN).put("SKILL.md", CLEAN.replace("review", "stray"));
    for (content, reason) in [
        ("# Steps".to_owned(), "between two `---` lines"),
        (CLEAN.replace("name: review", "name: My Skill"), "lower-case"),
        (CLEAN.replace("description", "about"), "no `description`"),
        (CLEAN.replace("合同 review", "Use when: asked"), "line 3"),
        (CLEAN.replace("合同", &"x".repeat(1024)), "1,024"),
        (CLEAN.to_owned() + &"x".repeat(1 << 20), "the limit is"),
        (CLEAN.to_owned(), "already a skill named review"),
    ] {
        site.put("skills/second/SKILL.md", content);
        let rig = rig(&site);
        let [complaint] = &rig.complaints()[..] else { panic!("{:?}", rig.complaints()) };
        assert_has(complaint, "second");
        assert_has(complaint, reason);
        assert_eq!(rig.toolbox.prompt().matches("\n- ").count(), 1);
    }
}

#[tokio::test]
async fn the_inline_skill_wins_and_is_checked_at_once() {
    let site = Site::new();
    site.put("skills/review/SKILL.md", CLEAN);
    let inline = json!({"name": "review", "description": "Ours", "instructions": "Inline."});
    let rig = site.rig(json!({"skills": {"custom": [inline], "dirs": ["skills"]}}));
    assert_eq!(rig.ok("Skill", json!({"name": "review"})).await, "Inline.");
    assert!(!rig.toolbox.prompt().contains("Inline."));
    rig.fails("Skill", json!({"name": "other"}), InvalidArgs).await;
    Skill::define(SkillDefinition { name: "a--b".into(), ..serde_json::from_value(inline).unwrap() })
        .unwrap_err();
}

#[tokio::test]
async fn only_the_files_beside_a_skill_can_be_read() {
    let site = Site::new();
    site.put("skills/review/SKILL.md", CLEAN).put("skills/review/more/list.md", "More.");
    site.put("skills/review/.env", "PRIVATE")
        .put("private", "PRIVATE")
        .link("skills/review/link", "../../private");
    let rig = rig(&site);
    assert_eq!(rig.ok("Skill", json!({"name": "review", "file": "more/list.md"})).await, "More.");
    for file in [json!("../../private"), json!("link"), json!(".env"), json!(site.root.join("private"))] {
        rig.fails("Skill", json!({"name": "review", "file": file}), ExecutionFailed).await;
    }
}
