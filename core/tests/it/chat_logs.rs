use serde_json::{Value, json};
use tavern_kit::files::{ChatLog, LoggedMessage, MAX_CHAT_LINES};

const CHAT: &str = r#"{"user_name":"unused","character_name":"unused","chat_metadata":{"note":"x"}}
{"name":"Ira","is_user":false,"send_date":"March 3, 2024 9:05pm","mes":"Hi 🐉","extra":{"a":[0.1,null]}}
{"name":"Sam","is_user":true,"send_date":1709499907120,"mes":"Hello\nall"}
{"name":"Bo","mes":"edited","swipes":["a","b"],"swipe_id":1,"swipe_info":[{"n":1},{"n":2}]}
{"name":"Bo","is_system":true,"send_date":"soon","mes":"c","swipes":["a","b"],"swipe_id":7}
"#;

fn read(text: &str) -> ChatLog {
    ChatLog::read(text.as_bytes()).unwrap()
}

fn message(line: Value) -> LoggedMessage {
    read(&line.to_string()).messages.remove(0)
}

#[test]
fn speakers_come_from_the_messages() {
    let log = read(CHAT);
    let said: Vec<_> = log.messages.iter().map(|message| (&*message.name, message.text())).collect();
    assert_eq!(said, [("Ira", "Hi 🐉"), ("Sam", "Hello\nall"), ("Bo", "edited"), ("Bo", "c")]);
    assert_eq!((log.user_name(), log.character_name()), (Some("Sam"), Some("Ira")));
    assert_eq!(read(CHAT.split_once('\n').unwrap().1).messages, log.messages, "a chat needs no header");
}

#[test]
fn writing_what_was_read_gives_the_same_file() {
    assert_eq!(read(CHAT).to_jsonl(), CHAT);
}

#[test]
fn writing_a_changed_message_keeps_the_rest_of_its_line() {
    let mut log = read(CHAT);
    log.messages[2].versions.push("new".into());
    log.messages[2].active = 2;
    let line: Value = serde_json::from_str(log.to_jsonl().lines().nth(3).unwrap()).unwrap();
    let (swipes, details) = (["a", "edited", "new"], json!([{ "n": 1 }, { "n": 2 }, {}]));
    assert_eq!(
        line,
        json!({ "name": "Bo", "mes": "new", "swipes": swipes, "swipe_id": 2, "swipe_info": details })
    );
}

#[test]
fn any_new_chat_reads_back_as_it_was_written() {
    let mut random = fastrand::Rng::with_seed(11);
    let texts = ["", "a", "\r\n", "\u{2028}\u{85}", "\"\\", "龙🐉\u{FFFD}"];
    let mut log = ChatLog::new("Sam", "Ira", 0);
    for _ in 0..300 {
        let versions: Vec<String> =
            (0..random.usize(1..4)).map(|_| random.choice(texts).unwrap().into()).collect();
        log.messages.push(LoggedMessage {
            name: random.choice(texts).unwrap().into(),
            is_user: random.bool(),
            is_system: random.bool(),
            active: random.usize(..versions.len()),
            versions,
            sent_at: random.bool().then(|| random.i64(0..2_000_000_000_000)),
            ..LoggedMessage::default()
        });
    }
    let mut again = read(&log.to_jsonl());
    again.messages.iter_mut().for_each(|message| message.source.clear());
    assert_eq!(again, log);
}

#[test]
fn a_chat_as_editors_save_it_reads_as_a_clean_one() {
    let clean = read(CHAT).messages;
    for ending in ["\r\n", "\r", "\n\n", " \n\t\n"] {
        let text = format!("\u{FEFF}{}", CHAT.trim_end().replace('\n', ending));
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for file in [text.as_bytes(), &utf16] {
            let log = ChatLog::read(file).unwrap();
            assert_eq!((&log.messages, log.skipped), (&clean, vec![]));
        }
    }
}

#[test]
fn bad_lines_are_reported_by_number_and_cost_no_other() {
    let good = b"{\"name\":\"Ira\",\"mes\":\"hi \\ud83d\"}\r\n".repeat(100);
    let file =
        [&good[..], b"\n{\"mes\":\"cut\n[]\n{\"name\":\"Ira\"}\n{\"mes\":\"caf\xE9\"}\n", &good].concat();
    let log = ChatLog::read(&file).unwrap();
    assert_eq!(log.messages.len(), 200);
    assert_eq!(log.messages[199].text(), "hi \u{FFFD}");
    assert_eq!(
        log.skipped.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "line 102: not valid JSON: EOF while parsing a string at column 11",
            "line 103: [] is not a JSON object",
            "line 104: it has no mes, a message's text",
            "line 105: not UTF-8 text",
        ]
    );
}

#[test]
fn what_is_not_a_chat_is_refused_with_the_cause() {
    let refusal = |file: &str| ChatLog::read(file.as_bytes()).unwrap_err().to_string();
    assert!(refusal("\n").contains("empty"));
    assert!(refusal("[\n  {\n    \"mes\": \"Hi\"\n  }\n]").contains("one list"));
    assert!(refusal("\n<html>").contains("line 2: not valid JSON"));
    assert!(refusal(&"\n".repeat(MAX_CHAT_LINES + 1)).contains("more than 1000000 lines"));
}

#[test]
fn swipes_are_chosen_by_index() {
    let chosen = message(json!({ "mes": "a", "swipes": ["a", "b", "a"], "swipe_id": 2 }));
    assert_eq!((chosen.versions.join(""), chosen.active), ("aba".into(), 2));

    let log = read(CHAT);
    assert_eq!((log.messages[3].versions.join(""), log.messages[3].active), ("abc".into(), 2));
    assert_eq!(log.warnings[0].to_string(), "line 5: swipe_id 7 is not one of the 2 swipes, so mes is shown");
}

#[test]
fn dates_are_read_in_every_spelling() {
    const MINUTE: i64 = 1_709_499_900_000;
    const DAY: i64 = 86_400_000;
    for (date, expected) in [
        (json!("March 3, 2024 9:05pm"), Some(MINUTE)),
        (json!("Mar 3, 2024 9:05:07\u{202F}PM"), Some(MINUTE + 7000)),
        (json!("March 3, 2024 12:05am"), Some(MINUTE - 21 * 3_600_000)),
        (json!("2024-3-3 @21h 05m 07s 120ms"), Some(MINUTE + 7120)),
        (json!("2024-03-03@21h05m07s20ms"), Some(MINUTE + 7020)),
        (json!("2024-03-03@21h05m07s"), Some(MINUTE + 7000)),
        (json!(1_709_499_907_120_i64), Some(MINUTE + 7120)),
        (json!("1709499907120"), Some(MINUTE + 7120)),
        (json!(1_709_499_907), Some(MINUTE + 7000)),
        (json!("2024-03-03T21:05:07.120Z"), Some(MINUTE + 7120)),
        (json!("2024-03-04T05:05:07+08:00"), Some(MINUTE + 7000)),
        (json!("2024-03-03 21:05"), Some(MINUTE)),
        (json!("Sun, 03 Mar 2024 21:05:00 GMT"), Some(MINUTE)),
        (json!("March 3, 2024 at 9:05 PM"), Some(MINUTE)),
        (json!("3 Mar 2024 21:05:07"), Some(MINUTE + 7000)),
        (json!("2024/03/03"), Some(MINUTE - 1265 * 60_000)),
        (json!("04.03.2024 21:05"), Some(MINUTE + DAY)),
        (json!("13/03/2024, 21:05:00"), Some(MINUTE + 10 * DAY)),
        (json!("3/13/2024, 9:05:00 PM"), Some(MINUTE + 10 * DAY)),
        (json!("3/3/2024 21:05"), Some(MINUTE)),
        (json!("03/04/2024"), None),
        (json!("03/04/24"), None),
        (json!(1e300), None),
        (json!(null), None),
    ] {
        assert_eq!(message(json!({ "mes": "x", "send_date": date })).sent_at, expected, "{date}");
    }
    assert!(read(CHAT).warnings[1].to_string().starts_with("line 5: send_date \"soon\""));
}
