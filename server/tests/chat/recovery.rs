//! What becomes of a turn whose answer does not arrive.

use futures_util::{StreamExt, stream};
use serde_json::json;
use tavern_embedded::Options;
use tavern_kit::{ErrorKind, chat::*};

use crate::{
    screen::Screen,
    stage::{self, Fate, Stage, lose_answer, next_write},
};

/// The next write has this fate, and then the network is gone.
fn go_offline_after(stage: &Stage, fate: Fate) {
    let mut fate = Some(fate);
    stage.rule(move |request| match fate.take_if(|_| request.method == "POST") {
        Some(fate) => fate,
        None if fate.is_some() => Fate::Pass,
        None => Fate::Lose,
    });
}

/// As an app would keep it.
fn stored(screen: &Screen, options: ChatOptions) -> ChatOptions {
    let json = serde_json::to_string(&screen.now().unconfirmed.unwrap()).unwrap();
    ChatOptions { unconfirmed: serde_json::from_str(&json).unwrap(), ..options }
}

#[tokio::test]
async fn the_same_words_as_an_earlier_turn_are_not_taken_for_it() {
    let stage = Stage::new();
    for options in [stage.session().await, stage.conversation().await] {
        let screen = Screen::open(&stage.client(), options).await;
        screen.say("Go on").await.unwrap();
        stage.rule(next_write(Fate::Lose));
        assert_eq!(screen.say("Go on").await.unwrap_err().kind, ErrorKind::Network);
        assert_eq!((screen.contents().len(), &*screen.now().unsent.unwrap().input), (2, "Go on"));
        stage.rule(next_write(lose_answer()));
        screen.say("Go on").await.unwrap();
        assert_eq!((screen.contents().len(), screen.now().unsent, stage.take_writes().len()), (4, None, 3));
    }
}

#[tokio::test]
async fn an_unconfirmed_turn_is_settled_by_a_later_chat_however_far_back_it_lies() {
    for was_saved in [true, false] {
        let stage = Stage::new();
        let options = ChatOptions { page_size: Some(1), ..stage.session().await };
        let screen =
            Screen::open(&stage.client(), ChatOptions { confirm_within_ms: Some(200), ..options.clone() })
                .await;
        go_offline_after(&stage, if was_saved { lose_answer() } else { Fate::Lose });
        assert!(screen.say("Hello").await.unwrap_err().may_have_run);
        let snapshot = screen.now();
        assert_eq!(
            (snapshot.status, snapshot.unsent, snapshot.pending.unwrap().input),
            (ChatStatus::Unconfirmed, None, Some("Hello".into()))
        );

        for text in ["One", "Two", "Three"] {
            stage.respond(&options, text).await.unwrap();
        }
        stage.rule(|_| Fate::Pass);
        let later = Screen::open(&stage.client(), stored(&screen, options)).await;
        assert_eq!(later.contents().contains(&"Re: Hello".into()), was_saved);
        assert_eq!(later.now().unsent.map(|unsent| unsent.input), (!was_saved).then(|| "Hello".into()));
        assert_eq!((later.now().unconfirmed, stage.take_writes().len()), (None, 1));
    }
}

#[tokio::test]
async fn refreshing_settles_an_unconfirmed_turn() {
    let stage = Stage::new();
    let screen = Screen::open(
        &stage.client(),
        ChatOptions { confirm_within_ms: Some(2_000), ..stage.session().await },
    )
    .await;
    go_offline_after(&stage, lose_answer());
    screen.say("Hello").await.unwrap_err();
    assert_eq!(screen.now().status, ChatStatus::Unconfirmed);
    stage.rule(|_| Fate::Pass);
    while screen.refresh().await.is_err() {}
    assert_eq!(
        (screen.contents(), screen.now().status),
        (vec!["Hello".into(), "Re: Hello".into()], ChatStatus::Idle)
    );
}

#[tokio::test]
async fn a_reload_in_mid_reply_gives_the_text_back() {
    let stage = Stage::new();
    for options in [stage.session().await, stage.conversation().await] {
        let screen = Screen::new(&stage.client(), options.clone());
        screen.say("hold on");
        screen.until_text("Re: ").await;
        screen.dispose();
        screen.until_status(ChatStatus::Closed).await;
        let later = Screen::open(&stage.client(), stored(&screen, options)).await.now();
        assert_eq!(
            (later.unsent, later.messages),
            (Some(ChatUnsent { input: "hold on".into(), partial_text: "Re: ".into() }), vec![])
        );
    }
}

#[tokio::test]
async fn a_reload_during_a_turn_that_cannot_be_stopped_shows_its_reply() {
    let stage = Stage::with(Options { streaming: false, ..Default::default() });
    let options = stage.session().await;
    let screen = Screen::new(&stage.client(), options.clone());
    screen.say("hold on");
    until_running(&stage, &options).await;
    screen.dispose();
    screen.until_status(ChatStatus::Closed).await;
    let later = Screen::new(&stage.client(), stored(&screen, options));
    later.until_status(ChatStatus::Reconnecting).await;
    stage.let_go();
    assert_eq!(later.until_status(ChatStatus::Idle).await.unsent, None);
    assert_eq!(later.contents(), ["hold on", "Re: hold on"]);
}

async fn until_running(stage: &Stage, options: &ChatOptions) {
    let sessions = stage.embedded.client().sessions();
    while sessions.get_active_run(options.session_id.as_ref().unwrap()).await.unwrap().active_run.is_none() {}
}

#[tokio::test]
async fn a_turn_that_is_already_running_is_picked_up() {
    let stage = Stage::new();
    for options in [stage.session().await, stage.conversation().await] {
        let writer = Screen::new(&stage.client(), options.clone());
        writer.say("hold on");
        writer.until_text("Re: ").await;
        let reader = Screen::new(&stage.client(), options);
        let snapshot = reader.until(|snapshot| snapshot.pending.is_some()).await;
        assert_eq!((snapshot.can_stop, snapshot.unconfirmed, snapshot.messages), (false, None, vec![]));
        stage.let_go();
        reader.until_status(ChatStatus::Idle).await;
        assert_eq!(reader.contents(), ["hold on", "Re: hold on"]);
    }
}

#[tokio::test]
async fn the_text_of_anothers_turn_grows_with_its_run() {
    let stage = Stage::new();
    let mut outputs = [(1, "The"), (1, "The door"), (1, "The d"), (2, "A gate")].into_iter();
    let mut is_running = true;
    stage.rule(move |request| match request.url.rsplit('/').next().unwrap() {
        "active-run" if is_running => stage::json(
            200,
            json!({ "data": { "active_run": { "branch_id": "main", "latest_floor_id": "f1" } } }),
        ),
        "run" => {
            let run = outputs.next().map(|(attempt, text)| {
                json!({ "attempt_no": attempt, "pending_output": { "attempt_no": attempt, "text": text } })
            });
            is_running = run.is_some();
            stage::json(
                200,
                json!({ "data": { "state": if is_running { "generating" } else { "failed" }, "run": run } }),
            )
        }
        _ => Fate::Pass,
    });
    let screen = Screen::open(&stage.client(), stage.session().await).await;
    let (mut snapshot, mut texts) = (ChatSnapshot::default(), Vec::new());
    for batch in screen.take_batches() {
        snapshot.extend(batch);
        texts.extend(
            snapshot.pending.iter().map(|pending| pending.text.clone()).filter(|text| !text.is_empty()),
        );
    }
    assert_eq!(texts, ["The", "The door", "A gate"]);
    assert_eq!((snapshot.unsent, snapshot.error), (None, None));
}

#[tokio::test]
async fn a_connection_that_died_in_silence_is_noticed() {
    let stage = Stage::new();
    let screen = Screen::open(&stage.client(), stage.session().await).await;
    for refreshes in [true, false] {
        let swallow = |body: tavern_kit::transport::Body| {
            stream::once(body.count()).flat_map(|_| stream::pending()).boxed()
        };
        stage.rule(next_write(Fate::Alter(Box::new(swallow))));
        let sent = screen.say("Hello");
        if refreshes {
            screen.refresh().await.unwrap();
        }
        sent.await.unwrap();
    }
    assert_eq!((screen.contents().len(), stage.take_writes().len()), (4, 2));
}

#[tokio::test]
async fn a_saved_reply_is_shown_though_its_floor_cannot_be_read() {
    let stage = Stage::new();
    let options = stage.session().await;
    let screen = Screen::open(&stage.client(), options.clone()).await;
    go_offline_after(&stage, Fate::Pass);
    screen.say("Hello").await.unwrap();
    assert_eq!(
        (screen.contents(), screen.now().error.unwrap().kind),
        (vec!["Hello".into(), "Re: Hello".into()], ErrorKind::Network)
    );
    stage.rule(|_| Fate::Pass);
    screen.say("Again").await.unwrap();
    let shown: Vec<_> =
        screen.now().messages.into_iter().map(|message| (message.id, message.content)).collect();
    assert_eq!(shown, stage.saved(&options).await);
}

#[tokio::test]
async fn a_regeneration_never_costs_the_old_reply() {
    let stage = Stage::new();
    for options in [stage.session().await, stage.conversation().await] {
        let screen = Screen::open(&stage.client(), options.clone()).await;
        stage.let_go();
        screen.say("hold on").await.unwrap();
        let old = screen.now().messages;

        stage.rule(next_write(Fate::Lose));
        screen.regenerate(Default::default()).await.unwrap_err();
        assert_eq!(screen.now().messages, old);
        if options.conversation_id.is_some() {
            let stopped = screen.regenerate(Default::default());
            assert_eq!(
                screen.until_text("Re: ").await.pending.unwrap().replaces_floor_id.as_ref(),
                Some(&old[1].floor_id)
            );
            screen.stop();
            assert_eq!(
                (stopped.await.unwrap_err().kind, &screen.now().messages),
                (ErrorKind::Cancelled, &old)
            );
        }

        stage.let_go();
        stage.rule(next_write(lose_answer()));
        screen.regenerate(Default::default()).await.unwrap();
        assert_eq!(screen.contents(), ["hold on", "Re: hold on"]);
        assert_ne!(screen.now().messages[1].page_id, old[1].page_id);

        stage.respond(&options, "Unseen").await.unwrap();
        stage.take_requests();
        assert_eq!(
            screen.regenerate(Default::default()).await.unwrap_err().code.as_deref(),
            Some("chat_moved")
        );
        assert_eq!((screen.contents().len(), stage.take_writes().len()), (4, 0));
    }
}
