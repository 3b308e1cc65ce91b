use crate::tavern::*;

async fn import(tavern: &Tavern, data: &str) -> Value {
    tavern.ok("imports.chat", json!({ "data": data })).await
}

async fn export(tavern: &Tavern, session: &Value, format: &str) -> Vec<Value> {
    let file =
        text(tavern.send("exports.chat", json!({ "session_id": session, "format": format }), &[]).await)
            .await;
    file.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn random_chat(random: &mut fastrand::Rng) -> Vec<Value> {
    let texts = ["", "Hi", " two\r\nlines ", "龙🐉\u{2028}", "{{char}} \"said\" \\", "a\0b"];
    let dates = [
        json!("March 3, 2024 9:05pm"),
        json!("2024-3-3 @21h 05m 07s 120ms"),
        json!(1709499907120_i64),
        json!("soon"),
    ];
    let mut lines =
        vec![json!({ "user_name": "Bo", "character_name": "Ira", "chat_metadata": { "note_prompt": 0.1 } })];
    for _ in 0..random.usize(1..12) {
        let name = random.choice(["Bo", "Ira", "Wren"]);
        let mut line = json!({ "name": name, "is_user": random.bool(), "mes": random.choice(texts) });
        if random.bool() {
            let swipes: Vec<_> = (0..random.usize(1..4)).map(|_| random.choice(texts)).collect();
            let shown = random.usize(..swipes.len());
            (line["mes"], line["swipes"], line["swipe_id"]) =
                (json!(swipes[shown]), json!(swipes), json!(shown));
        }
        let optional = [
            ("send_date", json!(random.choice(&dates))),
            ("is_system", json!(true)),
            ("extra", json!({ "a_b": [null] })),
        ];
        line.as_object_mut()
            .unwrap()
            .extend(optional.into_iter().filter(|_| random.bool()).map(|(key, value)| (key.into(), value)));
        lines.push(line);
    }
    lines.split_off(random.usize(..2))
}

#[tokio::test]
async fn a_sillytavern_chat_comes_back_as_it_went_in_even_through_the_native_format() {
    let tavern = Tavern::new();
    for seed in 0..60 {
        let lines = random_chat(&mut fastrand::Rng::with_seed(seed));
        let session = import(&tavern, &jsonl(&lines)).await["session_id"].take();
        assert_eq!(export(&tavern, &session, "st_jsonl").await, lines, "seed {seed}");
        let copy =
            import(&tavern, &jsonl(&export(&tavern, &session, "thchat").await)).await["session_id"].take();
        assert_eq!(export(&tavern, &copy, "st_jsonl").await, lines, "seed {seed}");
    }
}

#[tokio::test]
async fn a_chat_as_people_save_it_becomes_floors_and_goes_on() {
    let tavern = Tavern::new();
    let lines = [
        json!({ "user_name": "Bo", "character_name": "Ira" }),
        json!({ "name": "Ira", "is_user": false, "mes": "b", "swipes": ["a", "b"], "swipe_id": 1 }),
        json!({ "name": "Bo", "is_user": true, "mes": "Hi" }),
        json!({ "name": "System", "is_user": false, "is_system": true, "mes": "Hidden" }),
        json!({ "name": "Ira", "is_user": false, "mes": "Ho" }),
    ];
    let saved = format!("\u{feff}{}{{\"mes\": \"cut", jsonl(&lines).replace('\n', "\r\n\r\n"));
    let imported = import(&tavern, &saved).await;
    assert_eq!([&imported["floor_count"], &imported["swipe_count"], &imported["skipped_lines"]], [2, 1, 1]);
    let session = &imported["session_id"];
    let notes =
        tavern.ok("sessions.getDetail", json!({ "session_id": session })).await["metadata"]["import"].take();
    assert_eq!(each(&notes["skipped"], "line"), [11]);

    tavern.say(session, "On").await;
    assert_eq!(tavern.model.last_prompt()[1..], ["b", "Hi", "Ho", "On"]);
    let first = tavern
        .ok("pages.list", json!({ "floor_id": tavern.floors(session).await[0]["id"], "is_active": false }))
        .await;
    tavern.ok("pages.activate", json!({ "page_id": first[0]["id"] })).await;
    let exported = json!(export(&tavern, session, "st_jsonl").await[1..]);
    assert_eq!(each(&exported, "mes"), ["a", "Hi", "Hidden", "Ho", "On", "Re: On"]);
    assert_eq!((&exported[0]["swipe_id"], &exported[4]["name"]), (&json!(0), &json!("Bo")));
}

#[tokio::test]
async fn the_native_format_keeps_branches_and_what_the_server_does_not_use() {
    let tavern = Tavern::new();
    let session = tavern.session(&["a"]).await;
    tavern.ok("sessions.regenerate", json!({ "session_id": session })).await;
    tavern
        .ok("sessions.respond", json!({ "session_id": session, "branch_id": "side", "message": "x" }))
        .await;
    let mut file = export(&tavern, &session, "thchat").await.remove(0);
    file["data"]["variables"] = json!([{ "key": "gold", "value": 3 }]);

    let imported = import(&tavern, &format!("{file:#}")).await;
    assert_eq!([&imported["floor_count"], &imported["variable_count"]], [4, 1]);
    let mut again = export(&tavern, &imported["session_id"], "thchat").await.remove(0);
    again["data"]["updated_at"] = file["data"]["updated_at"].clone();
    assert_eq!(again["data"], file["data"]);
    tavern
        .ok(
            "sessions.respond",
            json!({ "session_id": imported["session_id"], "branch_id": "side", "message": "y" }),
        )
        .await;
    assert_eq!(tavern.model.last_prompt()[1..], ["Hello", "a", "Re: a", "x", "Re: x", "y"]);
}

#[tokio::test]
async fn a_file_that_cannot_be_read_leaves_nothing_behind() {
    let tavern = Tavern::new();
    let file = export(&tavern, &tavern.session(&["a"]).await, "thchat").await[0].to_string();
    for (data, refusal) in [
        ("not a chat".into(), "400 import_parse_error"),
        (r#"{"user_name":"Bo","character_name":"Ira"}"#.into(), "400 import_empty"),
        (file.replace("1.0.0", "2.0.0"), "400 import_unsupported_version"),
        (file[..file.len() / 2].into(), "400 import_parse_error"),
        (file.replace("\"floor_no\":1", "\"floor_no\":0"), "400 import_parse_error"),
        (file.replace("\"floor_no\":1", "\"floor_no\":9223372036854775807"), "400 import_parse_error"),
        (file.replace("\"assistant\"", "\"wizard\""), "400 import_parse_error"),
        ("x".repeat(1 << 20), "413 payload_too_large"),
    ] {
        tavern.refuses("imports.chat", json!({ "data": data }), refusal).await;
    }
    assert_eq!(each(&tavern.ok("sessions.list", json!({})).await, "title"), ["Ira"]);
}
