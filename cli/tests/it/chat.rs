use serde_json::json;
use tavern_engine::model::OfflineModel;
use tavern_kit::api::ImportChatInput;

use crate::{peer::*, program::*};

#[test]
fn one_message_prints_only_the_reply() {
    let finished = Tavern::offline().run(&["chat", "-m", "Hello 龙"]);
    assert_eq!(finished.stderr, "");
    assert_eq!(finished.output(), OfflineModel::reply_to("Hello 龙") + "\n");
}

#[tokio::test]
async fn continue_returns_to_the_last_real_chat() {
    let model = Peer::model([reply(&["Welcome."]), reply(&["Soup."]), reply(&["Hm."]), reply(&["Bread."])]);
    let tavern = Tavern::with_model(&model.url);
    tavern.save(
        "ira.json",
        json!({ "name": "Ira", "description": "A smuggler.", "first_mes": "Psst, {{user}}." }),
    );
    tavern.run(&["chat", "--card", "ira.json", "--name", "Sam", "-m", "Hello"]).output();
    tavern.run(&["chat"]).output();

    let shown = tavern.run_typing(&["chat", "--continue"], "\nFood?\n/quit\nUnsent\n").output();
    assert_in_order(&shown, &["Ira\nPsst, Sam.", "> Hello", "Ira\nWelcome.", "Food?", "Ira\nSoup."]);
    assert_in_order(
        &model.requests.try_iter().last().unwrap().body,
        &["A smuggler.", "Hello", "Welcome.", "Food?"],
    );

    tavern.run(&["chat", "-m", "Another chat"]).output();
    tavern.run(&["chat", "--continue", "--card", "ira.json", "-m", "More?"]).output();
    let sessions = tavern.sessions().await;
    let with_ira = sessions.iter().find(|session| session.title.as_deref() == Some("Ira")).unwrap();
    assert_in_order(
        &tavern.run(&["chat", "--session", &with_ira.id]).output(),
        &["Soup.", "> More?", "Bread."],
    );

    let characters = tavern.stored().characters().list(Default::default()).await.unwrap();
    assert_eq!((sessions.len(), characters.len()), (3, 2), "a card is imported once");
}

#[test]
fn a_card_without_a_greeting_leaves_the_first_word_to_the_user() {
    let tavern = Tavern::offline();
    tavern.save("ira.json", json!({ "name": "Ira", "tags": "a, b" }));
    let finished = tavern.run_typing(&["chat", "--card", "ira.json", "--continue"], "Hello\n");
    assert_in_order(&finished.stderr, &["tags", "no chat to continue", "Ira has no greeting"]);
    assert_in_order(&finished.output(), &["Ira\nYou said: \"Hello\""]);
}

#[test]
fn chats_with_a_server_whether_or_not_it_streams() {
    for flags in [&["--key", "sesame"][..], &["--key", "sesame", "--no-streaming"]] {
        let tavern = Tavern::offline();
        let server = tavern.serve(flags);
        let chat = |key| tavern.run(&["chat", "--server", &server.url, "--key", key, "-m", "Hi"]);
        assert_eq!(chat("sesame").output(), OfflineModel::reply_to("Hi") + "\n");
        chat("barley").assert_failed(&["--key", "auth_invalid_credentials"]);
    }
}

#[test]
fn a_card_over_the_servers_limit_loses_only_what_a_chat_does_not_read() {
    let model = Peer::start(|_| reply(&["Hm."]));
    let tavern = Tavern::with_model(&model.url);
    let server = tavern.serve(&["--memory"]);
    let card = |picture: usize, lore: usize| {
        let entries = json!([{ "keys": ["inn"], "content": "It leaks." }, { "content": "x".repeat(lore) }]);
        let assets = json!([{ "type": "icon", "uri": "x".repeat(picture) }]);
        json!({ "spec": "chara_card_v3", "data": { "name": "Ira", "assets": assets, "character_book": { "entries": entries } } })
    };
    let remotely = ["chat", "--card", "ira.json", "-m", "The inn?", "--server", &server.url];

    tavern.save("ira.json", card(3_000_000, 0));
    let finished = tavern.run(&remotely);
    assert_in_order(&finished.stderr, &["too large", "pictures"]);
    assert_eq!(finished.output(), "Hm.\n");
    assert_in_order(&model.next_request().body, &["It leaks."]);

    tavern.save("ira.json", card(0, 3_000_000));
    tavern.run(&remotely).assert_failed(&[
        "too large for this server",
        "the lorebook has 3000",
        "without --server",
    ]);
    assert_eq!(tavern.run(&remotely[..5]).output(), "Hm.\n");
}

#[test]
fn cards_models_and_errors_cannot_send_terminal_escapes() {
    let failure = json(400, json!({ "error": { "message": "no\u{1b}[2J\nerror: forged" } }));
    let model = Peer::model([reply(&["a\u{1b}", "]52;c;eA==\u{7}\r\u{9b}2J\u{8}b"]), failure]);
    let tavern = Tavern::with_model(&model.url);
    let hostile = "\u{1b}]0;title\u{7}\u{9b}2J";
    tavern
        .save("ira.json", json!({ "name": format!("Ira{hostile}"), "first_mes": hostile, "tags": hostile }));
    let first = tavern.run_typing(&["chat", "--card", "ira.json"], "One\nTwo\n");
    let again = tavern.run(&["chat", "--continue"]);
    first.assert_failed(&["no\u{FFFD}[2J error: forged"]);
    assert_in_order(&again.stdout, &["a\u{FFFD}]52;c;eA==\u{FFFD}\u{FFFD}2J\u{FFFD}b"]);
    let shown = [first.stdout, first.stderr, again.stdout, again.stderr].concat();
    assert!(shown.chars().all(|character| character == '\n' || !character.is_control()), "{shown:?}");
}

#[tokio::test]
async fn a_broken_card_is_named_and_starts_nothing() {
    let tavern = Tavern::offline();
    tavern.save("cut.json", "{\"name\":\n\"Ir");
    tavern.run(&["chat", "--card", "cut.json"]).assert_failed(&["cut.json", "not valid JSON", "line 2"]);
    tavern.run(&["chat", "--card", "gone.png"]).assert_failed(&["Cannot read gone.png"]);
    assert_eq!(tavern.sessions().await, []);
}

#[test]
fn a_wrong_server_or_session_is_named() {
    let tavern = Tavern::offline();
    let chat = |url| tavern.run(&["chat", "--server", url, "-m", "Hi"]);
    let (dead, _reserved) = dead_address();
    chat(&dead).assert_failed(&[&dead, "could not connect"]);
    let site = Peer::start(|_| page("<h1>My blog</h1>"));
    chat(&site.url).assert_failed(&[&site.url, "text/html", "My blog"]);
    chat("no-scheme").assert_failed(&["no-scheme", "http://"]);
    tavern.run(&["chat", "--session", "nope"]).assert_failed(&["nope", "not_found"]);
}

#[tokio::test]
async fn a_dead_model_is_named_and_leaves_no_half_turn() {
    let (dead, _reserved) = dead_address();
    let tavern = Tavern::with_model(&dead);
    let finished = tavern.run(&["chat", "-m", "Hi"]);
    finished.assert_failed(&["tiny", &dead, "could not connect"]);
    assert_eq!(finished.stdout, "");
    assert_eq!(tavern.roles().await, ["assistant"]);
}

#[tokio::test]
async fn a_model_that_fails_leaves_no_half_turn_and_its_key_nowhere() {
    const KEY: &str = "sk-test-0123456789";
    for (answer, cause) in [
        (Answer::Whole(pieces(&["The door op"])), "ended before the reply did"),
        (json(401, json!({ "error": { "message": format!("Wrong key {KEY}") } })), "Wrong key ***"),
        (page("<h1>Welcome</h1>"), "not a chat completion"),
    ] {
        let model = Peer::model([answer]);
        let mut tavern = Tavern::with_model(&model.url);
        tavern.variables.push(("TAVERN_MODEL_KEY", KEY.into()));
        let finished = tavern.run(&["chat", "-m", "Hi"]);
        finished.assert_failed(&[&model.url, cause]);
        assert!(!format!("{finished:?}").contains(KEY));
        assert_eq!(tavern.roles().await, ["assistant"]);
    }
}

#[test]
fn commands_choose_a_greeting_and_another_reply() {
    let model = Peer::model([reply(&["\n Soup. ", "\n"]), reply(&["Bread."])]);
    let tavern = Tavern::with_model(&model.url);
    tavern
        .save("ira.json", json!({ "name": "Ira", "first_mes": "Who?", "alternate_greetings": ["At last!"] }));
    let finished = tavern.run_typing(&["chat", "--card", "ira.json"], "/next\n/nxet\n/etc/food?\n/retry\n");
    assert_in_order(&finished.stderr, &["/next shows another", "/retry  "]);
    assert!(!finished.stderr.contains("rewritten"), "trimming is no change worth showing");
    assert_in_order(&finished.output(), &["1/2\nWho?", "2/2\nAt last!", "Ira\nSoup.", "Bread."]);
    assert_in_order(&model.next_request().body, &["At last!", "/etc/food?"]);

    let history = tavern.run(&["chat", "--continue"]).output();
    assert_eq!(history, "\nIra  2/2\nAt last!\n\n> /etc/food?\n\nIra\nBread.\n\n");
}

#[tokio::test]
async fn a_long_chat_opens_on_its_end() {
    let tavern = Tavern::offline();
    let line = |index| format!("{}\n", json!({ "mes": format!("<{index}>"), "is_user": index % 2 == 0 }));
    let data = format!("{}\n{}", json!({ "character_name": "Ira" }), (0..60).map(line).collect::<String>());
    tavern.stored().imports().chat(ImportChatInput { data, ..Default::default() }).await.unwrap();

    let shown = tavern.run_typing(&["chat", "--continue"], "/earlier\n").output();
    let (opening, after_earlier) = shown.split_once("<59>").unwrap();
    assert!(opening.starts_with("> <20>"), "{opening}");
    assert_in_order(after_earlier, &["<0>", "<20>", "<59>"]);
}

#[tokio::test]
async fn a_greeting_that_was_stored_with_macros_is_shown_with_names() {
    let tavern = Tavern::offline();
    let (greeting, answer) =
        (json!({ "mes": "{{Char}} greets <USER>." }), json!({ "mes": "{{user}}?", "is_user": true }));
    let data = format!("{}\n{greeting}\n{answer}", json!({ "character_name": "Ira" }));
    tavern.stored().imports().chat(ImportChatInput { data, ..Default::default() }).await.unwrap();
    assert_in_order(&tavern.run(&["chat", "--continue"]).output(), &["Ira greets User.", "> {{user}}?"]);
}
