//! A thousand turns through a proxy that cuts them, beside a second writer.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, atomic::Ordering::SeqCst},
};

use futures_util::future::{join, join_all};
use tavern_embedded::Options;
use tavern_kit::chat::*;

use crate::{
    proxy::{Cut, Proxy},
    screen::Screen,
    stage::{Stage, serve},
};

const CHATS: u64 = 25;
const TURNS: usize = 40;
/// More than a turn has.
const EVENTS: usize = 20;

type Tally = Arc<Mutex<BTreeMap<&'static str, usize>>>;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn no_turn_is_doubled_and_no_text_lost() {
    let (streaming, plain) = (Stage::new(), Stage::with(Options { streaming: false, ..Default::default() }));
    let tally = Tally::default();
    let chats = (0..CHATS).map(|seed| {
        let (stage, tally) = (if seed % 5 == 4 { plain.clone() } else { streaming.clone() }, tally.clone());
        tokio::spawn(async move {
            let options = if seed % 5 == 3 { stage.conversation().await } else { stage.session().await };
            converse(stage, options, seed, tally).await;
        })
    });
    join_all(chats).await.into_iter().for_each(Result::unwrap);

    let tally = tally.lock().unwrap();
    println!("{tally:?}");
    assert_eq!(tally["saved"], 1_000);
    for case in ["saved though cut", "given back", "conflict", "renewal", "other writer"] {
        assert!(tally.get(case).is_some_and(|&count| count >= 10), "too little of {case}: {tally:?}");
    }
}

async fn converse(stage: Stage, options: ChatOptions, seed: u64, tally: Tally) {
    let count = |case, more| *tally.lock().unwrap().entry(case).or_default() += more;
    let (mut random, mut chance) = (fastrand::Rng::with_seed(seed), fastrand::Rng::with_seed(!seed));
    let mut boundaries = (0..EVENTS).cycle();
    let plan = move |request: &str| match (request.starts_with("POST"), chance.u8(..10)) {
        (true, 0..4) => Cut::AtEvent(boundaries.next().unwrap()),
        (true, 4..7) => Cut::AtByte(chance.usize(..5_000) >> chance.u8(..4)),
        (true, 7) => Cut::BeforeServer,
        (false, 0) => Cut::AtByte(chance.usize(..600)),
        _ => Cut::Never,
    };
    let proxy = Proxy::start(serve(&stage.embedded).await, plan).await;
    let screen = Screen::open(&proxy.client, ChatOptions { page_size: Some(100), ..options.clone() }).await;

    let mut said = BTreeSet::new();
    for turn in 0..TURNS {
        let text = format!("{} turn {turn} 龙🐉", if random.bool() { "slow" } else { "quick" });
        let mut other = (random.u8(..4) == 0).then(|| format!("slow other {turn} of many words"));
        // As a user would: send, and send again whatever comes back.
        loop {
            screen.until_status(ChatStatus::Idle).await;
            screen.take_batches();
            let other = other.take();
            let elsewhere = async { stage.respond(&options, other.as_ref()?).await.ok() };
            let (elsewhere, result) = join(elsewhere, screen.say(&text)).await;
            count("other writer", elsewhere.iter().count());
            said.extend(elsewhere.and(other.clone()));
            let Err(error) = result else {
                let was_cut =
                    |patch: &_| matches!(patch, ChatPatch::Status { status: ChatStatus::Reconnecting, .. });
                count("saved though cut", screen.take_batches().iter().flatten().any(was_cut).into());
                assert_eq!(
                    screen.contents().iter().filter(|content| **content == text).count(),
                    1,
                    "seed {seed}"
                );
                // Only another's turn, or an error that says so, excuses a difference.
                if other.is_none() && screen.now().error.is_none() {
                    assert_eq!(shown(&screen), stage.saved(&options).await, "seed {seed}, turn {turn}");
                }
                break;
            };
            assert!(!error.may_have_run, "seed {seed}: {error:?}");
            assert_eq!(screen.now().unsent.map(|unsent| unsent.input).as_ref(), Some(&text), "seed {seed}");
            let is_conflict =
                matches!(error.code.as_deref(), Some("generation_conflict" | "conversation_busy"));
            count(if is_conflict { "conflict" } else { "given back" }, 1);
        }
        count("saved", 1);
        said.insert(text);
    }

    while screen.refresh().await.is_err() {}
    let saved = stage.saved(&options).await;
    assert_eq!(shown(&screen), saved, "seed {seed}");
    assert_eq!(saved.len(), 2 * said.len(), "seed {seed}");
    for turn in saved.chunks(2) {
        assert!(said.remove(&turn[0].1), "seed {seed}: {} is doubled", turn[0].1);
        assert_eq!(turn[1].1, format!("Re: {}", turn[0].1));
    }
    count("renewal", proxy.renewals.load(SeqCst));
}

fn shown(screen: &Screen) -> Vec<(String, String)> {
    screen.now().messages.into_iter().map(|message| (message.id, message.content)).collect()
}
