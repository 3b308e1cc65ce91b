//! Which floors are shown, and what that costs.

use serde_json::json;
use tavern_kit::{ErrorKind, api::*, chat::*};

use crate::{
    screen::Screen,
    stage::{self, Fate, Stage, patient},
};

/// A session whose floor N has the messages `Q N` and `A N`.
pub async fn long_session(stage: &Stage, floors: usize) -> ChatOptions {
    let line =
        |is_user, text: String| json!({ "name": "Ira", "is_user": is_user, "mes": text }).to_string() + "\n";
    let turns =
        (0..floors).map(|number| line(true, format!("Q {number}")) + &line(false, format!("A {number}")));
    let data = turns
        .fold(json!({ "user_name": "Me", "character_name": "Ira" }).to_string() + "\n", |file, turn| {
            file + &turn
        });
    let imported =
        stage.embedded.client().imports().chat(ImportChatInput { data, ..Default::default() }).await.unwrap();
    let ImportedChat::Jsonl(imported) = imported else { panic!("{imported:?}") };
    assert_eq!(imported.floor_count, floors as i64);
    patient(ChatOptions::session(imported.session_id))
}

fn splices(screen: &Screen) -> Vec<(u32, u32, usize)> {
    let splice = |patch| {
        if let ChatPatch::Messages { start, removed, added } = patch {
            Some((start, removed, added.len()))
        } else {
            None
        }
    };
    screen.take_batches().into_iter().flatten().filter_map(splice).collect()
}

#[tokio::test]
async fn five_thousand_floors_open_in_three_requests_and_cost_a_turn_nothing() {
    let stage = Stage::new();
    let screen = Screen::open(&stage.client(), long_session(&stage, 5_000).await).await;
    assert_eq!(stage.take_requests().len(), 3);
    let contents = screen.contents();
    assert_eq!(
        (contents.len(), &*contents[0], &*contents[99], screen.now().has_earlier),
        (100, "Q 4950", "A 4999", true)
    );

    screen.load_earlier().await.unwrap();
    assert_eq!((stage.take_requests().len(), &*screen.contents()[0]), (1, "Q 4900"));
    assert_eq!(splices(&screen), [(0, 0, 100), (0, 0, 100)]);

    screen.say("Hello").await.unwrap();
    assert_eq!(splices(&screen), [(200, 0, 2)]);
    let requests = stage.take_requests();
    assert!(requests.len() == 2 && requests[1].url.contains("offset=4998"), "{requests:?}");
}

#[tokio::test]
async fn refreshing_patches_only_what_has_changed() {
    let stage = Stage::new();
    let options = long_session(&stage, 3).await;
    let screen = Screen::open(&stage.client(), options.clone()).await;
    screen.take_batches();
    screen.refresh().await.unwrap();
    assert!(screen.take_batches().is_empty());

    let revision = ManualRevisionInput {
        content: "Revised".into(),
        expected_latest_revision_no: 0,
        ..Default::default()
    };
    stage
        .embedded
        .client()
        .messages()
        .create_manual_revision(&screen.now().messages[1].id, revision)
        .await
        .unwrap();
    stage.respond(&options, "New").await.unwrap();
    screen.refresh().await.unwrap();
    assert_eq!(splices(&screen), [(1, 1, 1), (6, 0, 2)]);
    assert_eq!(screen.contents(), ["Q 0", "Revised", "Q 1", "A 1", "Q 2", "A 2", "New", "Re: New"]);
}

#[tokio::test]
async fn a_branch_that_was_reset_elsewhere_is_read_again() {
    let stage = Stage::new();
    let options = ChatOptions { page_size: Some(4), ..long_session(&stage, 12).await };
    let (client, id) = (stage.embedded.client(), options.session_id.clone().unwrap());
    let (screen, pager) = (
        Screen::open(&stage.client(), options.clone()).await,
        Screen::open(&stage.client(), options.clone()).await,
    );
    let floors = client.sessions().timeline(&id, Default::default()).await.unwrap().floors;
    let reset = SessionsResetBranchInput {
        expected_head_floor_id: floors[11].id.clone(),
        target_floor_id: floors[5].id.clone(),
    };
    client.sessions().reset_branch(&id, "main", reset).await.unwrap();

    screen.say("Again").await.unwrap();
    assert_eq!(screen.contents(), ["Q 3", "A 3", "Q 4", "A 4", "Q 5", "A 5", "Again", "Re: Again"]);
    pager.load_earlier().await.unwrap();
    let saved: Vec<_> = stage.saved(&options).await.into_iter().map(|message| message.1).collect();
    assert_eq!((pager.contents(), pager.now().has_earlier), (saved, false));
}

#[tokio::test]
async fn earlier_floors_load_while_a_reply_streams() {
    let stage = Stage::new();
    let screen =
        Screen::open(&stage.client(), ChatOptions { page_size: Some(1), ..long_session(&stage, 2).await })
            .await;
    let sent = screen.say("hold on");
    screen.until_text("Re: ").await;
    screen.load_earlier().await.unwrap();
    stage.let_go();
    sent.await.unwrap();
    assert_eq!(screen.contents(), ["Q 0", "A 0", "Q 1", "A 1", "hold on", "Re: hold on"]);
}

#[tokio::test]
async fn a_branch_has_its_own_floors_and_cannot_be_regenerated() {
    let stage = Stage::new();
    let main = long_session(&stage, 2).await;
    let fork = Screen::open(&stage.client(), main.clone()).await.now().messages[0].floor_id.clone();
    stage
        .embedded
        .client()
        .floors()
        .branch(&fork, FloorsBranchInput { branch_id: Some("side".into()) })
        .await
        .unwrap();
    let screen =
        Screen::open(&stage.client(), ChatOptions { branch_id: Some("side".into()), ..main.clone() }).await;
    screen
        .send("Aside", ChatTurnOptions { source_floor_id: Some(fork), ..Default::default() })
        .await
        .unwrap();
    assert!(screen.contents().ends_with(&["Aside".into(), "Re: Aside".into()]));
    assert_eq!(screen.regenerate(Default::default()).await.unwrap_err().code.as_deref(), Some("chat_branch"));
    assert_eq!((stage.saved(&main).await.len(), stage.take_writes()), (4, vec!["stream".to_owned()]));
}

#[tokio::test]
async fn a_chat_that_could_not_open_says_why_and_opens_with_the_next_message() {
    let stage = Stage::new();
    stage.rule(|_| Fate::Lose);
    let screen = Screen::open(&stage.client(), long_session(&stage, 1).await).await;
    assert_eq!(screen.now().error.unwrap().kind, ErrorKind::Network);
    screen.say("Lost?").await.unwrap_err();
    assert_eq!((&*screen.now().unsent.unwrap().input, stage.take_writes().len()), ("Lost?", 0));

    stage.rule(|_| Fate::Pass);
    screen.say("Found").await.unwrap();
    assert_eq!(
        (screen.contents(), screen.now().error),
        (["Q 0", "A 0", "Found", "Re: Found"].map(String::from).into(), None)
    );
}

#[tokio::test]
async fn a_message_sent_while_the_chat_fails_to_open_leaves_no_error() {
    let stage = Stage::new();
    let mut refusal = Some(stage::json(403, json!({})));
    stage.rule(move |_| refusal.take().unwrap_or(Fate::Pass));
    let screen = Screen::new(&stage.client(), stage.session().await);
    screen.say("Hello").await.unwrap();
    assert_eq!((screen.contents().len(), screen.now().error), (2, None));
}

#[tokio::test]
async fn options_that_make_no_sense_are_refused_by_name() {
    let client = Stage::new().client();
    let turn =
        ChatTurn { format: 1, chat_id: "other".into(), branch_id: "main".into(), ..Default::default() };
    let session = ChatOptions::session("s");
    for (options, words) in [
        (ChatOptions::default(), "sessionId or a conversationId"),
        (
            ChatOptions { conversation_id: Some("c".into()), ..session.clone() },
            "sessionId or a conversationId",
        ),
        (ChatOptions { page_size: Some(101), ..session.clone() }, "pageSize"),
        (
            ChatOptions { unconfirmed: Some(ChatTurn { format: 2, ..turn.clone() }), ..session.clone() },
            "format",
        ),
        (ChatOptions { unconfirmed: Some(turn), ..session }, "another chat"),
    ] {
        let error = client.chat(options).err().unwrap();
        assert!(error.kind == ErrorKind::InvalidInput && error.message.contains(words), "{error}");
    }
}
