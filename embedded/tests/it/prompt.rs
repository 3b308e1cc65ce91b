use crate::tavern::*;

#[tokio::test]
async fn the_prompt_has_the_card_and_the_lore_that_the_chat_calls_for() {
    let tavern = Tavern::new();
    let entries = json!([
        { "id": 7, "keys": ["cat"], "content": "{{char}} owns a cat." },
        { "id": 8, "keys": ["ship"], "content": "Nothing sails." },
        { "id": 9, "keys": ["龙"], "content": "Dragons sleep.", "position": "after_char" },
    ]);
    let data = json!({
        "name": "Ira",
        "description": "{{Char}} trusts {{user}}.",
        "system_prompt": "Be brief.",
        "mes_example": "<START>\n{{user}}: Hm?",
        "post_history_instructions": "Stay {{char}}.",
        "character_book": { "entries": entries },
    });
    let import = json!({ "payload": { "spec": "chara_card_v2", "data": data }, "create_session": false });
    let character = tavern.ok("imports.character", import).await["character_id"].take();
    let session = tavern
        .id("sessions.create", json!({ "character_id": character, "user_snapshot": { "name": "Bo" } }))
        .await;

    let message = "A Cat, a friendship, 一条龙 and {{char}}";
    let dry = tavern.ok("sessions.respondDryRun", json!({ "session_id": session, "message": message })).await;
    let card =
        "Be brief.\n\nIra owns a cat.\n\nIra trusts Bo.\n\nDragons sleep.\n\nExample dialogue:\nBo: Hm?";
    assert_eq!(each(&dry["messages"], "content"), [card, message, "Stay Ira."]);
    assert_eq!(dry["prompt_snapshot"]["worldbook_activated_entry_uids"], json!([7, 9]));
    assert_eq!(tavern.ok("floors.list", json!({})).await, json!([]));
    tavern.say(&session, message).await;
    assert_eq!(each(&dry["messages"], "content"), tavern.model.last_prompt());
}

#[tokio::test]
async fn the_oldest_history_gives_way() {
    let tavern = Tavern::new();
    let messages = ["a", "b", "c"].map(|letter| letter.repeat(6000));
    let session = tavern.session(&messages.each_ref().map(String::as_str)).await;
    tavern.say(&session, "Last").await;
    let starts: Vec<_> = tavern.model.last_prompt()[1..].iter().map(|text| format!("{text:.5}")).collect();
    assert_eq!(starts, ["bbbbb", "Re: b", "ccccc", "Re: c", "Last"]);
}
